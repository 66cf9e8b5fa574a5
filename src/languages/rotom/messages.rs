//! Strings: whether each fits where it is shown, and which bank it belongs in.

use rustc_hash::FxHashMap;

use super::Host;
use super::blocks::{self, Block, Listing, Node};
use super::instruction::{Constant, Instruction, Operand, Value};
use super::link::{wide_form, widen};
use super::reporter::{Checked, Reporter};
use super::syntax::{Expr, ExprKind};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::effect::Effect;
use crate::base::flow::{Direction, Graph};
use crate::base::game::{BankId, PLAIN_SIGNPOST, VarId};
use crate::base::source::Span;
use crate::formats::text::{self, Literal, MenuLayout, Reach, Request, TextBox};
use crate::languages::commands::{Commands, Kind, MenuReader, Role, Text, TextBank, TextPlace};

/// A string as it was written. Which box it has to fit is not known yet.
#[derive(Clone)]
pub(super) struct StringLiteral {
    literal: Literal,
    /// It is written in `format(...)`.
    wraps: bool,
    pub placeholders: Vec<Placeholder>,
}

/// A place in a string, such as `{PLAYER}`, whose buffer the compiler fills.
#[derive(Clone, Copy)]
pub(super) struct Placeholder {
    /// Of its opening brace, in the string as it is written.
    pub offset: usize,
    /// The command that fills the buffer, and what that takes after the buffer's number.
    pub role: Role,
    pub value: Option<Constant>,
    /// The kind of its `STRVAR_1`, and its value if that is known while compiling.
    pub kind: u8,
    pub known: Option<u16>,
}

pub(super) fn is_string(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Text(_) => true,
        ExprKind::Call(call) => call.name.symbol == "format",
        _ => false,
    }
}

impl StringLiteral {
    pub fn new(literal: Literal, wraps: bool, placeholders: Vec<Placeholder>) -> StringLiteral {
        StringLiteral { literal, wraps, placeholders }
    }

    pub fn set_buffer(&mut self, placeholder: usize, buffer: u16) {
        self.literal.set_buffer(self.placeholders[placeholder].offset, buffer);
    }

    /// None outside a project.
    pub fn empty(span: Span, host: &dyn Host) -> Option<StringLiteral> {
        Some(StringLiteral::new(Literal::read("", span, host.text_box().ok()?.charmap).ok()?, false, Vec::new()))
    }
}

pub(super) struct Messages<'a> {
    pub commands: &'a Commands,
    pub host: &'a dyn Host,
    pub reporter: &'a mut Reporter,
}

impl Messages<'_> {
    /// What each string asks of its bank, in the order of `strings`. One with an error is left out.
    pub fn requests(&mut self, blocks: &[Block], strings: &[StringLiteral]) -> Vec<(BankId, Request)> {
        let starts_menu = |it: &Instruction| it.command(self.commands).and_then(|it| it.role?.starts_global_menu());
        if strings.is_empty() && !blocks::instructions(blocks).any(|instruction| starts_menu(instruction).is_some()) {
            return Vec::new();
        }
        let listing = Listing::new(blocks, self.commands);
        let mut shown = Vec::new();
        for (at, node) in listing.nodes.iter().enumerate() {
            for operand in node.operands() {
                if let (Value::Literal(id), Kind::Text(text), Some(instruction)) =
                    (operand.value, operand.kind, node.instruction)
                {
                    shown.push((id, at, instruction, text, operand.span));
                }
            }
        }
        shown.sort_by_key(|(id, ..)| *id);
        let (mut requests, mut menus, mut entries) = (Vec::new(), None, FxHashMap::default());
        for (id, at, instruction, text, span) in shown {
            let Ok(literal) = self.fit(strings[id.0].clone(), instruction, text.place, span) else { continue };
            entries.extend((text.place == TextPlace::Entry).then(|| (at, (literal.text.clone(), span))));
            let bank = match text.bank {
                TextBank::Local => self.host.bank(),
                TextBank::Operand => named_bank(instruction, self.host),
                TextBank::Menu => menus.get_or_insert_with(|| OpenMenus::new(&listing)).bank(at, self.host),
            };
            let Ok(bank) = self.reporter.check_once(bank, span) else { continue };
            requests.push((bank, Request { text: literal.text, reach: self.reach(instruction, text, bank), span }));
        }
        // A menu with an error has lost the part that was wrong.
        if !self.reporter.has_errors() {
            self.fit_menus(&listing, &entries);
        }
        requests
    }

    /// `entries` has the string of each node that adds one to a menu. Only `check` reads the named messages.
    fn fit_menus(&mut self, listing: &Listing, entries: &FxHashMap<usize, (text::Text, Span)>) {
        let mut reader = MenuReader::default();
        for (at, node) in listing.nodes.iter().enumerate() {
            let Some((command, span)) = node.command.zip(node.span()) else { continue };
            let constant = |index: usize| u8::try_from(node.operands().get(index)?.constant()?).ok();
            let label = || entries.get(&at).map(|(text, span)| (text, *span));
            let Some(menu) = reader.read(command, span, constant, label) else { continue };
            let Ok(dialog) = self.host.text_box() else { return };
            let font = self.host.menu_font(menu.layout == MenuLayout::Buttons);
            let text_box = TextBox { font: font.as_ref().unwrap_or(dialog.font), ..dialog };
            self.reporter.report_all(menu.layout.check(&menu.labels, &text_box, menu.start));
        }
    }

    /// Which numbers a string may get, for this instruction to be able to show it.
    fn reach(&self, instruction: &Instruction, text: Text, bank: BankId) -> Reach {
        match text.reach.0 {
            _ if wide_form(instruction, self.commands).is_some() => Reach::Any,
            ..0xFF => Reach::ByteButLast,
            0xFF => Reach::Byte,
            // Wide as it is, 255 still means no help text.
            _ if text.place == TextPlace::Hover && self.host.message_count(bank) <= Some(0xFF) => Reach::ByteButLast,
            _ => Reach::Any,
        }
    }

    /// Wraps the string if it asks for that, and measures it for the place where `instruction` shows it.
    fn fit(
        &mut self,
        string: StringLiteral,
        instruction: &Instruction,
        place: TextPlace,
        span: Span,
    ) -> Checked<Literal> {
        let mut text_box = self.reporter.check_once(self.host.text_box(), span)?;
        let signpost = constant_of_kind(instruction, Kind::Plain);
        if place == TextPlace::Sign && signpost.is_some_and(|kind| kind < PLAIN_SIGNPOST.into()) {
            text_box = text_box.beside_picture();
        }
        if instruction.command(self.commands).is_some_and(|command| command.draws_at_once(place)) {
            text_box = text_box.instant();
        }
        let StringLiteral { mut literal, wraps, placeholders } = string;
        let mut widths: Vec<_> =
            placeholders.iter().filter_map(|it| Some((self.name_width(it, wraps)?, it.kind))).collect();
        // Of several of one kind, the widest counts.
        widths.sort_unstable();
        widths.into_iter().for_each(|(width, kind)| text_box.metrics.set_placeholder_width(kind, width));
        if wraps {
            literal = literal.wrapped(&text_box).map_err(|errors| self.reporter.report_all(errors))?;
        }
        self.reporter.report_all(literal.warnings((place != TextPlace::Entry).then_some(&text_box)));
        let most = match place {
            TextPlace::Dialog | TextPlace::Sign => return Ok(literal),
            TextPlace::Entry => self.commands.engine().entry_length,
            TextPlace::Hover => self.commands.engine().help_length,
        };
        if literal.text.units() <= most {
            return Ok(literal);
        }
        let message = format!("This text has {} characters, and a menu has room for {most}", literal.text.units());
        self.reporter.fail(Diagnostic::error(Code::MessageTooLong, message).help("shorten it"), span.into())
    }

    /// The most that a placeholder's name can take. None leaves it to the settings' estimate.
    fn name_width(&self, placeholder: &Placeholder, wraps: bool) -> Option<u32> {
        let widths = placeholder.value.map(|_| self.host.name_widths(placeholder.kind))?;
        let widths = widths.as_ref().as_ref()?;
        let exact = placeholder.known.and_then(|number| widths.by_number.get(usize::from(number)).copied());
        // A constant's name is seldom the widest, so that is no ground for a warning.
        exact.or((wraps || placeholder.known.is_none()).then_some(widths.widest))
    }

    /// Widens each command that cannot reach the message whose number is written, or reports that it has no wide form.
    pub fn widen_for_written_numbers(&mut self, blocks: &mut [Block]) {
        for instruction in blocks.iter_mut().flat_map(|block| &mut block.instructions) {
            let too_high = instruction.operands.iter().find_map(|operand| match (operand.kind, operand.constant()?) {
                (Kind::Text(text), id) if (0x100..VarId::FIRST.0.into()).contains(&id) && id > text.reach.0.into() => {
                    Some((text, id, operand.span))
                }
                _ => None,
            });
            match too_high {
                Some((Text { flexible: true, .. }, id, span)) => {
                    let message = format!("The game cuts {id} down to {}", id & 0xFF);
                    let mut warning = Diagnostic::new(Code::MessageOutOfRange, message).at(span);
                    warning.notes.extend(instruction.command(self.commands).map(|command| command.widening_note()));
                    let help = "this command reaches the first 256 messages: write a string instead";
                    self.reporter.report(warning.help(help));
                }
                Some((Text { bank: TextBank::Menu, .. }, ..)) => widen(instruction, None, self.commands),
                // With no bank to ask, it is left to fail as too wide.
                Some((text, id, span)) => {
                    let bank = self.host.bank().ok().filter(|_| text.bank == TextBank::Local);
                    let Some(count) = bank.and_then(|bank| self.host.message_count(bank)) else { continue };
                    widen(instruction, bank, self.commands);
                    if id as usize >= count {
                        let message = format!("There is no message {id}: this script's bank has {count}");
                        let error = Diagnostic::error(Code::MessageOutOfRange, message).at(span);
                        self.reporter.report(error.help("use the name of a message, or write a string"));
                    }
                }
                None => {}
            }
        }
    }
}

fn constant_of_kind(instruction: &Instruction, kind: Kind) -> Option<i64> {
    instruction.operands.iter().copied().find(|operand| operand.kind == kind).and_then(Operand::constant)
}

fn named_bank(instruction: &Instruction, host: &dyn Host) -> Result<BankId, Diagnostic> {
    let bank = constant_of_kind(instruction, Kind::Bank).and_then(|bank| u16::try_from(bank).ok());
    let message = match bank.filter(|bank| *bank < VarId::FIRST.0).map(BankId) {
        Some(bank) if host.message_count(bank).is_some() => return Ok(bank),
        Some(bank) => format!("There is no bank {bank} that this string could be added to"),
        None => "A string needs a constant bank, not a variable".to_owned(),
    };
    Err(Diagnostic::new(Code::UnknownBank, message)
        .help("name a bank that has a source file, or give a message's number"))
}

/// For each node of a listing, whether a menu of each kind can be open there.
struct OpenMenus {
    global: Vec<bool>,
    local: Vec<bool>,
    /// Whether the last one started above it in the source is global.
    last_is_global: Vec<Option<bool>>,
}

fn starts_global_menu(node: Node) -> Option<bool> {
    node.effects().into_iter().find_map(|effect| match effect {
        Effect::OpenMenu { is_global, .. } => Some(is_global),
        _ => None,
    })
}

impl OpenMenus {
    fn new(listing: &Listing) -> OpenMenus {
        let graph = Graph::stepping_over_calls(&listing.flows);
        let starts: Vec<_> = listing.nodes.iter().map(|node| starts_global_menu(*node)).collect();
        let ends_menu = |at: usize| {
            let shows = |node: &Node| node.effects().iter().any(|effect| matches!(effect, Effect::ShowMenu { .. }));
            listing.nodes.get(at).is_none_or(shows) || starts[at].is_some()
        };
        let [global, local] = [true, false].map(|is_global| {
            let seeds = (0..starts.len()).filter(|at| starts[*at] == Some(is_global)).map(|at| at + 1);
            graph.reach(Direction::Forward, seeds, ends_menu)
        });
        let last_is_global = starts.iter().scan(None, |last, start| {
            *last = start.or(*last);
            Some(*last)
        });
        OpenMenus { global, local, last_is_global: last_is_global.collect() }
    }

    fn bank(&self, entry: usize, host: &dyn Host) -> Result<BankId, Diagnostic> {
        let unknown = |message: &str, help: &str| Err(Diagnostic::new(Code::UnknownBank, message).help(help));
        let is_global = match (self.global[entry], self.local[entry]) {
            (true, true) => {
                return unknown("This entry is added to a global menu and to a local one", "give each its own");
            }
            // A subroutine may have started the menu.
            (false, false) => self.last_is_global[entry],
            (global, _) => Some(global),
        };
        match is_global {
            Some(true) => host.menu_bank(),
            Some(false) => host.bank(),
            None => unknown("No menu has been started for this entry", "start one above it, or use 'Menu(...)'"),
        }
    }
}
