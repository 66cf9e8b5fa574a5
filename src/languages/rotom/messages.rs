//! String literals: which bank each belongs in, and commands that can reach its number.

use super::flow::Flow;
use super::lower::Lowered;
use super::scope::{Checked, Scope};
use super::step::{Op, Step, number};
use super::syntax::{Expr, ExprKind};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{BankId, Game, NO_HOVER, PLAIN_SIGNPOST, VarId};
use crate::base::source::Span;
use crate::formats::text::{Literal, Reach, Request};
use crate::languages::asm::Argument;
use crate::languages::commands::{Kind, Piece, Role, Text, TextBank, TextPlace};

/// A string as it was written. Which box it has to fit is not known yet.
#[derive(Clone)]
pub(super) struct Written {
    literal: Literal,
    wraps: bool,
}

/// A literal, and the operand that waits for its number.
pub(super) struct Message {
    pub step: usize,
    pub operand: usize,
    pub written: Written,
}

pub(super) fn is_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Text(_) => true,
        ExprKind::Call(call) => call.name.symbol == "format",
        _ => false,
    }
}

/// A string, or `format` of one.
pub(super) fn read(expr: &Expr, scope: &mut Scope) -> Checked<Written> {
    let (string, wraps) = match &expr.kind {
        ExprKind::Call(call) if call.arguments.len() == 1 => (&call.arguments[0], true),
        _ => (expr, false),
    };
    let ExprKind::Text(text) = &string.kind else {
        let error = Diagnostic::new(Code::MisplacedString, "'format' takes one string");
        return scope.fail(error.help("write format(\"Text\"); the width of the box is set in rotom.toml"), expr.at);
    };
    let span = scope.span(string.at);
    let text_box = scope.host.text_box();
    let text_box = scope.check_once(text_box, span)?;
    let quoted = span.range();
    let inside =
        if quoted.len() == text.len() + 2 { Span::new(span.file, quoted.start + 1..quoted.end - 1) } else { span };
    let literal = Literal::read(text, inside, text_box.charmap).map_err(|errors| scope.report_all(errors))?;
    Ok(Written { literal, wraps })
}

/// Puts in the numbers that the host has for the literals, and returns what to ask it for.
pub(super) fn number_literals<'a>(lowered: &mut Lowered<'a>, scope: &mut Scope<'a>) -> Vec<(BankId, Request)> {
    let (mut requests, mut menus) = (Vec::new(), None);
    for message in std::mem::take(&mut lowered.messages) {
        let step = &mut lowered.steps[message.step];
        let Some((Kind::Text(operand), Argument::Name(_, span))) = step.operands().nth(message.operand) else {
            continue;
        };
        step.arguments_mut()[message.operand] = Argument::Number(0, span);
        let Ok(literal) = fit(message.written, step, operand.place, span, scope) else { continue };
        let bank = match operand.bank {
            TextBank::Local => scope.host.bank(),
            TextBank::Operand => named_bank(&lowered.steps[message.step], scope),
            TextBank::Menu => menus.get_or_insert_with(|| Menus::new(&lowered.steps)).bank(message.step, scope),
        };
        let Ok(bank) = scope.check_once(bank, span) else { continue };
        let reach = match operand.reach.0 {
            _ if wide_form(&lowered.steps[message.step], scope).is_some() => Reach::Any,
            ..0xFF => Reach::ByteButLast,
            0xFF => Reach::Byte,
            // Wide as it is, 255 still means no help text.
            _ if operand.place == TextPlace::Hover && scope.host.message_count(bank) <= Some(0xFF) => {
                Reach::ByteButLast
            }
            _ => Reach::Any,
        };
        let id = scope.host.message_id(requests.len());
        requests.push((bank, Request { text: literal.text, reach, span }));
        let Some(id) = id else { continue };
        if id == NO_HOVER && operand.place == TextPlace::Hover {
            let error = Diagnostic::new(Code::MessageOutOfReach, "This help text is message 255, which means none");
            scope.report(error.at(span).help("reword it, so that it gets a number of its own"));
        }
        let step = &mut lowered.steps[message.step];
        step.arguments_mut()[message.operand] = Argument::Number(id.0.into(), span);
        if id > operand.reach {
            widen(step, Some(bank), scope);
        }
    }
    requests
}

/// Deals with written numbers that are past what their command can reach.
pub(super) fn check_numbers<'a>(steps: &mut [Step<'a>], scope: &mut Scope<'a>) {
    for step in steps {
        let too_high = step.operands().find_map(|operand| match operand {
            (Kind::Text(text), Argument::Number(id, span)) if (0x100..VarId::FIRST.0.into()).contains(&id) => {
                (id > text.reach.0.into()).then_some((text, id, span))
            }
            _ => None,
        });
        match too_high {
            Some((Text { flexible: true, .. }, id, span)) => {
                let warning =
                    Diagnostic::new(Code::MessageOutOfRange, format!("The game cuts {id} down to {}", id & 0xFF));
                scope.report(
                    warning.at(span).help("this command reaches the first 256 messages: write a string instead"),
                );
            }
            Some((Text { bank: TextBank::Menu, .. }, ..)) => widen(step, None, scope),
            // With no bank to ask, it is left to fail as too wide.
            Some((text, id, span)) => {
                let bank = scope.host.bank().ok().filter(|_| text.bank == TextBank::Local);
                let Some(count) = bank.and_then(|bank| scope.host.message_count(bank)) else { continue };
                widen(step, bank, scope);
                if id as usize >= count {
                    let message = format!("There is no message {id}: this script's bank has {count}");
                    let error = Diagnostic::error(Code::MessageOutOfRange, message).at(span);
                    scope.report(error.help("use the name of a message, or write a string"));
                }
            }
            None => {}
        }
    }
}

/// The command that does the same for any message.
fn wide_form(step: &Step, scope: &Scope) -> Option<Role> {
    let wide = match step.role()? {
        Role::Message => Role::MessageFromBank,
        Role::MessageInstant => Role::MessageFromBankInstant,
        Role::MenuEntry => Role::MenuEntryWide,
        _ => return None,
    };
    scope.commands.role(wide).is_ok().then_some(wide)
}

/// A menu entry needs no bank.
fn widen<'a>(step: &mut Step<'a>, bank: Option<BankId>, scope: &Scope<'a>) {
    let Some(command) = wide_form(step, scope).and_then(|role| scope.commands.role(role).ok()) else { return };
    let bank = bank.filter(|_| !command.is(Role::MenuEntryWide)).map(|bank| Argument::Number(bank.0.into(), step.span));
    let operands = bank.into_iter().chain(step.operands().map(|(_, operand)| operand)).collect();
    step.op = Op::Piece(Piece::Command(command, operands));
}

/// Wraps the string if it asks for that, and measures it for the place where `step` shows it.
fn fit(written: Written, step: &Step, place: TextPlace, span: Span, scope: &mut Scope) -> Checked<Literal> {
    let text_box = scope.host.text_box();
    let mut text_box = scope.check_once(text_box, span)?;
    let signpost = step.operands().find(|(kind, _)| *kind == Kind::Plain).and_then(|(_, kind)| number(kind));
    if place == TextPlace::Sign && signpost.is_some_and(|kind| kind < PLAIN_SIGNPOST.into()) {
        text_box = text_box.beside_picture();
    }
    let Written { mut literal, wraps } = written;
    if wraps {
        literal = literal.wrapped(&text_box).map_err(|errors| scope.report_all(errors))?;
    }
    scope.report_all(literal.warnings((place != TextPlace::Entry).then_some(&text_box)));
    // The engine's buffers, less the terminator.
    let most = match place {
        TextPlace::Dialog | TextPlace::Sign => return Ok(literal),
        TextPlace::Hover if scope.commands.game() == Game::HeartGold => 89,
        TextPlace::Entry | TextPlace::Hover => 79,
    };
    if literal.text.units() <= most {
        return Ok(literal);
    }
    let message = format!("This text has {} characters, and a menu has room for {most}", literal.text.units());
    scope.fail(Diagnostic::error(Code::MessageTooLong, message).help("shorten it"), span.into())
}

fn named_bank(step: &Step, scope: &Scope) -> Result<BankId, Diagnostic> {
    let operand = step.operands().find(|(kind, _)| *kind == Kind::Bank).and_then(|(_, bank)| number(bank));
    let bank = operand.and_then(|bank| u16::try_from(bank).ok()).filter(|bank| *bank < VarId::FIRST.0).map(BankId);
    let message = match bank {
        Some(bank) if scope.host.message_count(bank).is_some() => return Ok(bank),
        Some(bank) => format!("There is no bank {bank} that this string could be added to"),
        None => "A string needs a constant bank, not a variable".to_owned(),
    };
    Err(Diagnostic::new(Code::UnknownBank, message)
        .help("name a bank that has a source file, or give a message's number"))
}

/// For each step, whether a menu of each kind can be open there.
struct Menus {
    global: Vec<bool>,
    local: Vec<bool>,
    /// Whether the last one started above it in the source is global.
    last_is_global: Vec<Option<bool>>,
}

fn starts_global(step: &Step) -> Option<bool> {
    step.role()?.starts_global_menu()
}

impl Menus {
    fn new(steps: &[Step]) -> Menus {
        let flow = Flow::new(steps);
        let closes = |step: &Step| starts_global(step).is_some() || step.role().is_some_and(Role::shows_menu);
        let [global, local] =
            [true, false].map(|global| flow.after(|step| starts_global(step) == Some(global), closes));
        let last_is_global = steps.iter().scan(None, |last, step| {
            *last = starts_global(step).or(*last);
            Some(*last)
        });
        Menus { global, local, last_is_global: last_is_global.collect() }
    }

    fn bank(&self, entry: usize, scope: &Scope) -> Result<BankId, Diagnostic> {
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
            Some(true) => scope.host.menu_bank(),
            Some(false) => scope.host.bank(),
            None => unknown("No menu has been started for this entry", "start one above it, or use 'Menu(...)'"),
        }
    }
}
