//! The messages that a path shows: whether they exist, are the ones meant, and fit the box.

use super::TextBank as Bank;
use super::findings::{Finding, Findings};
use super::input::Site;
use super::state::variable_at;
use super::trail::Path;
use super::values::{Known, Origin};
use super::walk::Cursor;
use crate::analysis::decode::Instruction;
use crate::analysis::simulate::is_beside_picture;
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::game::{BankId, NO_HOVER};
use crate::languages::commands::{Command, Kind, Text, TextBank, TextPlace};

/// Without `with_constants`, only the ids that come from variables.
pub(super) fn check(
    path: Path<'_>,
    instruction: &Instruction,
    cursor: &Cursor,
    with_constants: bool,
    findings: &mut Findings<'_>,
) {
    let (world, site, state) = (path.world, cursor.site, &cursor.state);
    let operands = &instruction.layout.operands;
    for (index, operand) in operands.iter().enumerate() {
        let Kind::Text(text) = operand.kind else { continue };
        if !with_constants && variable_at(instruction, index).is_none() {
            continue;
        }
        let named = operands.iter().position(|operand| operand.kind == Kind::Bank);
        let named = named.and_then(|index| state.operand(instruction, index, site).only()).map(BankId);
        let banks = match (text.bank, &state.menu) {
            (TextBank::Operand, _) => named.as_slice(),
            (TextBank::Menu, Some(menu)) if menu.is_global => world.menu_bank.as_slice(),
            (TextBank::Menu, Some(menu)) => &world.file(menu.start.file).banks,
            (TextBank::Menu, None) => &[],
            (TextBank::Local, _) => &world.file(site.file).banks,
        };
        // A menu that was started for the wrong bank is one fault, however many entries it has.
        let operand = site.at(instruction.offset_of(index));
        let chooser = state.menu.as_ref().filter(|_| text.bank == TextBank::Menu).map_or(operand, |menu| menu.start);
        for &id in state.operand(instruction, index, site).known() {
            if text.place == TextPlace::Hover && id.value == NO_HOVER.0 {
                continue;
            }
            for bank in banks.iter().filter_map(|bank| world.bank(*bank)) {
                let shown = Shown { path, command: instruction.command, operand, text, bank, id };
                if !shown.is_from_other_bank(chooser, findings) && !shown.is_out_of_range(findings) {
                    shown.check_fit(is_beside_picture(instruction, text), findings);
                }
            }
        }
    }
}

struct Shown<'t> {
    path: Path<'t>,
    command: &'t Command,
    operand: Site,
    text: Text,
    bank: &'t Bank<'t>,
    id: Known,
}

impl Shown<'_> {
    fn number(&self) -> usize {
        self.id.value.into()
    }

    /// Where the id is written, which is elsewhere when it comes through a variable.
    fn written_at(&self) -> Option<Site> {
        match self.id.origin {
            Origin::Operand(site) => Some(site),
            _ => None,
        }
    }

    fn explain(&self, warning: Diagnostic) -> Diagnostic {
        match self.written_at() {
            Some(site) if site == self.operand => self.path.show_labels(warning),
            Some(site) => self.path.show_labels(self.path.mention(warning, site, "the id is set here")),
            None => self.path.show(warning),
        }
    }

    fn is_from_other_bank(&self, chooser: Site, findings: &mut Findings<'_>) -> bool {
        let world = self.path.world;
        let Some(name) = self.written_at().and_then(|site| world.name_at(site)) else { return false };
        let has_it = |bank: &&Bank| bank.written.messages.get(self.number()).is_some_and(|message| message.id == name);
        let Some(owner) = (!has_it(&self.bank)).then(|| world.banks.iter().flatten().find(has_it)).flatten() else {
            return false;
        };
        let shown = self.bank.built.bank.messages.get(self.number());
        if shown == owner.built.bank.messages.get(self.number()) {
            return false;
        }
        let message = format!("'{name}' is in the bank '{}', but the game reads '{}'", owner.name, self.bank.name);
        let explain = |warning: Diagnostic| {
            let warning = match self.bank.written.messages.get(self.number()) {
                Some(instead) => warning.also(instead.id_span, "this is shown instead"),
                None => warning.label(format!("'{}' has no message {}", self.bank.name, self.id.value)),
            };
            let warning = self.path.mention(warning, chooser, "this chooses the bank for every entry of the menu");
            self.explain(warning).help(match self.text.bank {
                TextBank::Local => {
                    format!("copy the message to {}, or use a command that takes a bank", self.bank.written.path)
                }
                TextBank::Operand => format!("name the bank '{}' in this command", owner.name),
                TextBank::Menu => "name the entries in the bank that is read, or start the menu for the other".into(),
            })
        };
        let describe = || vec![Finding::at_operand(world, Code::WrongBank, self.operand, &message, explain)];
        findings.add((Code::WrongBank, chooser, 0), describe);
        true
    }

    fn is_out_of_range(&self, findings: &mut Findings<'_>) -> bool {
        let (id, count) = (self.id.value, self.bank.built.bank.messages.len());
        let (message, fix) = if self.number() >= count {
            let message =
                format!("There is no message {id}: the bank '{}' has {}", self.bank.name, counted(count, "message"));
            (message, format!("add the message to {}, or correct the id", self.bank.written.path))
        } else if id > self.text.reach.0 {
            let message = format!("This command cuts its id to a byte, so it shows message {} and not {id}", id & 0xFF);
            (message, "use a command that takes a bank, or move the message up in its bank".into())
        } else {
            return false;
        };
        let note = (self.number() < count && self.text.is_cut()).then(|| self.command.widening_note());
        findings.report_operand(Code::MessageOutOfRange, self.operand, &message, |warning| {
            note.into_iter().fold(self.explain(warning), Diagnostic::note).help(fix)
        });
        true
    }

    /// A menu grows to fit its entries, and the compiler has measured the literals.
    fn check_fit(&self, has_picture: bool, findings: &mut Findings<'_>) {
        let (world, built) = (self.path.world, self.bank.built);
        let Some(text_box) = world.text_box else { return };
        if self.text.place == TextPlace::Entry || built.added.binary_search(&self.id.value).is_ok() {
            return;
        }
        let text_box = if has_picture { text_box.beside_picture() } else { text_box };
        if !text_box.lines(&built.bank.messages[self.number()]).iter().any(|line| line.too_wide || line.too_low) {
            return;
        }
        let finding = |warning| Finding {
            diagnostic: self.explain(self.path.mention(warning, self.operand, "shown here")),
            line: world.statement(self.operand),
        };
        let describe = || self.bank.written.overflows(self.number(), &text_box).into_iter().map(finding).collect();
        findings.add((Code::LineTooLong, self.operand, self.id.value), describe);
    }
}
