//! The messages that a path shows: whether they exist, are the ones meant, and fit the box.

use super::TextBank as Bank;
use super::findings::{Finding, Findings};
use super::input::Site;
use super::step::Step;
use super::trail::Path;
use super::values::{Known, Origin};
use crate::analysis::decode::Stored;
use crate::analysis::simulate::is_beside_picture;
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::effect::{self, Text, TextPlace};
use crate::base::game::{BankId, NO_HOVER};
use crate::base::source::Span;
use crate::formats::text;
use crate::languages::commands::Command;

/// One message that a text operand can stand for.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    bank: &'a Bank<'a>,
    id: Known,
}

impl<'a> Candidate<'a> {
    /// None if the bank lacks it.
    pub fn message(self) -> Option<&'a text::Text> {
        self.bank.built.bank.messages.get(usize::from(self.id.value))
    }

    /// Where the bank's source has it. None for a string that a script wrote.
    pub fn written_at(self) -> Option<Span> {
        let is_literal = self.bank.built.added.binary_search(&self.id.value).is_ok();
        self.bank.written.messages.get(usize::from(self.id.value)).filter(|_| !is_literal).map(|it| it.text_span)
    }
}

/// Each id that is known to come about, in each bank that the game may read.
pub(super) fn candidates<'a>(text: Text<Stored>, step: Step<'a>) -> Vec<Candidate<'a>> {
    let Step { world, site, state, .. } = step;
    let named;
    let banks = match (text.bank, &state.menu) {
        (effect::Bank::Numbered(bank), _) => {
            named = state.value(bank, site).only().map(BankId);
            named.as_slice()
        }
        (effect::Bank::Menu, Some(menu)) if menu.is_global => world.menu_bank.as_slice(),
        (effect::Bank::Menu, Some(menu)) => &world.file(menu.start.file).banks,
        (effect::Bank::Menu, None) => &[],
        (effect::Bank::Local, _) => &world.file(site.file).banks,
    };
    let ids = state.value(text.id, site);
    let ids = ids.known().iter().filter(|id| text.place != TextPlace::Hover || id.value != NO_HOVER.0);
    ids.flat_map(|&id| banks.iter().filter_map(move |bank| Some(Candidate { bank: world.bank(*bank)?, id }))).collect()
}

/// Without `with_constants`, only the ids that come from variables.
pub(super) fn check(step: Step<'_>, with_constants: bool, findings: &mut Findings<'_>) {
    let Step { path, instruction, .. } = step;
    for text in instruction.texts().filter(|text| with_constants || text.id.variable().is_some()) {
        // A menu that was started for the wrong bank is one fault, however many entries it has.
        let operand = step.site.at(text.id.operand().offset);
        let menu = step.state.menu.as_ref().filter(|_| text.bank == effect::Bank::Menu);
        let chooser = menu.map_or(operand, |menu| menu.start);
        for candidate in candidates(text, step) {
            let Candidate { bank, id } = candidate;
            let shown = Shown { path, command: instruction.command, operand, text, bank, id };
            // The compiler has measured the strings that a script wrote.
            if !shown.is_from_other_bank(chooser, findings)
                && !shown.is_out_of_range(findings)
                && let Some(span) = candidate.written_at()
            {
                shown.check_length(span, findings);
                shown.check_fit(is_beside_picture(instruction, text.place), findings);
            }
        }
    }
}

struct Shown<'t> {
    path: Path<'t>,
    command: &'t Command,
    operand: Site,
    text: Text<Stored>,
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
                effect::Bank::Local => {
                    format!("copy the message to {}, or use a command that takes a bank", self.bank.written.path)
                }
                effect::Bank::Numbered(_) => format!("name the bank '{}' in this command", owner.name),
                effect::Bank::Menu => {
                    "name the entries in the bank that is read, or start the menu for the other".into()
                }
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
        let note = (self.number() < count && self.text.is_cut).then(|| self.command.widening_note());
        findings.report_operand(Code::MessageOutOfRange, self.operand, &message, |warning| {
            note.into_iter().fold(self.explain(warning), Diagnostic::note).help(fix)
        });
        true
    }

    /// A finding in the bank, which a comment on the command can allow.
    fn in_bank(&self, warning: Diagnostic) -> Finding {
        let diagnostic = self.explain(self.path.mention(warning, self.operand, "shown here"));
        Finding { diagnostic, line: self.path.world.statement(self.operand) }
    }

    fn check_length(&self, written: Span, findings: &mut Findings<'_>) {
        let (engine, length) =
            (self.path.world.commands.engine(), self.bank.built.bank.messages[self.number()].units());
        let (most, holder, fix) = match self.text.place {
            TextPlace::Dialog | TextPlace::Sign => (engine.message_length, "the game", "split it into two messages"),
            TextPlace::Entry => (engine.entry_length, "a menu", "shorten it"),
            TextPlace::Hover => (engine.help_length, "a menu", "shorten it"),
        };
        if length > most {
            let message = format!("This message has {length} characters, and {holder} has room for {most}");
            let warning = Diagnostic::new(Code::MessageTooLong, message).at(written).help(fix);
            findings.add((Code::MessageTooLong, self.operand, self.id.value), || vec![self.in_bank(warning)]);
        }
    }

    /// Entries are measured with their menu.
    fn check_fit(&self, has_picture: bool, findings: &mut Findings<'_>) {
        let (world, built) = (self.path.world, self.bank.built);
        let Some(text_box) = world.text_box else { return };
        if self.bank.has_own_box || self.text.place == TextPlace::Entry {
            return;
        }
        let text_box = if has_picture { text_box.beside_picture() } else { text_box };
        let text_box = if self.command.draws_at_once(self.text.place) { text_box.instant() } else { text_box };
        if !text_box.lines(&built.bank.messages[self.number()]).iter().any(|line| line.too_wide || line.too_low) {
            return;
        }
        let finding = |warning| self.in_bank(warning);
        let describe = || self.bank.written.overflows(self.number(), &text_box).into_iter().map(finding).collect();
        findings.add((Code::LineTooLong, self.operand, self.id.value), describe);
    }
}
