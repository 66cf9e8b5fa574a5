//! Strings, their placeholders, and `Confirm`.

use super::argument::argument;
use super::arithmetic::{self, Computed};
use super::bindings::Bound;
use super::{Resolver, call};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{Condition, YES};
use crate::base::source::{Span, Symbol};
use crate::formats::text::{ControlCode, Literal};
use crate::languages::commands::{Context, Role};
use crate::languages::rotom::instruction::{Constant, Origin, Variable};
use crate::languages::rotom::messages::{Placeholder, StringLiteral, is_string};
use crate::languages::rotom::reporter::Checked;
use crate::languages::rotom::syntax::{Call, Expr, ExprKind, Name, parse_expression};
use crate::languages::rotom::typed::{Comparand, Comparison, ComparisonForm, StatementKind, Test};

/// Each word with the command that fills its buffer, the kind of its `STRVAR_1`, and an example of its value.
const PLACEHOLDERS: [(&str, Role, u8, Option<&str>); 6] = [
    ("PLAYER", Role::BufferPlayerName, 3, None),
    ("RIVAL", Role::BufferRivalName, 3, None),
    ("ITEM", Role::BufferItemName, 8, Some("ITEM_POTION")),
    ("SPECIES", Role::BufferSpeciesName, 0, Some("SPECIES_EEVEE")),
    ("MOVE", Role::BufferMoveName, 6, Some("MOVE_CUT")),
    ("NUMBER", Role::BufferNumber, 50, Some("count + 1")),
];
const COLORS: [&str; 3] = ["default", "red", "blue"];

/// None for an expression that is neither a string nor the name of one.
pub(super) fn string(resolver: &mut Resolver, expr: &Expr) -> Option<Checked<StringLiteral>> {
    let Some(name) = expr.as_name() else { return is_string(expr).then(|| read(resolver, expr, false)) };
    let string = match resolver.scope.bindings.get(name.symbol)?.bound.clone() {
        Bound::Text(text) => {
            // It may be written in a library, whose spans are no places in this file's tree.
            let syntax = resolver.scope.syntax.take();
            let string = read(resolver, &text, false);
            resolver.scope.syntax = syntax;
            string
        }
        Bound::String(string) => Ok((*string).clone()),
        _ => return None,
    };
    resolver.scope.note_constant(name);
    Some(string)
}

fn read(resolver: &mut Resolver, expr: &Expr, wraps: bool) -> Checked<StringLiteral> {
    match &expr.kind {
        ExprKind::Text(text) => literal(resolver, text, resolver.scope.reporter.span(expr.at), wraps),
        ExprKind::Call(call)
            if let ([text @ Expr { kind: ExprKind::Text(_), .. }], false) = (&call.arguments[..], wraps) =>
        {
            read(resolver, text, true)
        }
        _ => {
            let error = Diagnostic::new(Code::MisplacedString, "'format' takes one string");
            let help = "write format(\"Text\"); the width of the box is set in rotom.toml";
            resolver.scope.reporter.fail(error.help(help), expr.at)
        }
    }
}

/// `span` takes in the quotes.
fn literal(resolver: &mut Resolver, text: &str, span: Span, wraps: bool) -> Checked<StringLiteral> {
    let host = resolver.scope.host;
    let charmap = resolver.scope.reporter.check_once(host.text_box(), span)?.charmap;
    // A string from another format has no span of its own.
    let is_placed = span.range().len() == text.len() + 2;
    let part = |start: usize, length: usize| match span.range().start + 1 + start {
        start if is_placed => Span::new(span.file, start..start + length),
        _ => span,
    };
    let (mut codes, mut placeholders) = (Vec::new(), Vec::<Placeholder>::new());
    for (offset, _) in text.match_indices('{') {
        let rest = &text[offset + 1..];
        let Some(inside) = rest.find(['{', '}']).filter(|end| rest[*end..].starts_with('}')).map(|end| &rest[..end])
        else {
            continue;
        };
        let (word, operand) = inside.trim().split_once(char::is_whitespace).unwrap_or((inside.trim(), ""));
        let color = COLORS.iter().position(|color| word == "COLOR" && color.eq_ignore_ascii_case(operand.trim()));
        let known = PLACEHOLDERS.into_iter().find(|(name, ..)| *name == word);
        // What the tree's character map can read keeps its meaning.
        if color.is_none() && known.is_none() || Literal::read(&format!("{{{inside}}}"), span, charmap).is_ok() {
            continue;
        }
        let Some((_, role, mut kind, example)) = known else {
            codes.extend(color.map(|color| (offset, ControlCode::Color(color as u16))));
            continue;
        };
        let place = part(offset, inside.len() + 2);
        let written = parse_expression(operand.trim());
        if written.is_some() != example.is_some() || example.is_none() && !operand.is_empty() {
            let error = Diagnostic::new(Code::InvalidPlaceholder, format!("Malformed '{{{word}}}'"));
            let form = example.map_or(format!("{{{word}}}"), |value| format!("{{{word} {value}}}"));
            return resolver.scope.reporter.fail(error.help(format!("write it as in '{form}'")), place.into());
        }
        let (mut value, mut known) = (None, None);
        if let Some(written) = written {
            if arithmetic::calls(resolver, &written, |_| true) {
                keep_values(resolver, &mut placeholders)?;
            }
            let statement = std::mem::replace(&mut resolver.scope.reporter.here, place);
            let computed = arithmetic::number(resolver, &written);
            resolver.scope.reporter.here = statement;
            for name in operand.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|_| is_placed) {
                if name.starts_with(|first: char| !first.is_numeric()) {
                    let at = part(name.as_ptr().addr() - text.as_ptr().addr(), name.len()).into();
                    resolver.scope.note_use_of_any_kind(Name { symbol: Symbol::new(name), at });
                }
            }
            known = if let Computed::Known(number) = computed? { Some(number) } else { None };
            // The kinds from 50 up are numbers of one digit, of two, and so on.
            if role == Role::BufferNumber {
                kind += known.unwrap_or(u16::MAX).checked_ilog10().unwrap_or(0) as u8;
            }
            value = Some(arithmetic::flexible_operand(resolver, computed?)?);
        }
        codes.push((offset, ControlCode::Buffer { kind, buffer: 0 }));
        placeholders.push(Placeholder { offset, role, value, kind, known });
    }
    let literal = Literal::read_replacing(text, part(0, text.len()), charmap, &codes);
    Ok(StringLiteral::new(literal.map_err(|errors| resolver.scope.reporter.report_all(errors))?, wraps, placeholders))
}

/// Copies the game's variables that the placeholders show, since code that may change them runs first.
fn keep_values(resolver: &mut Resolver, placeholders: &mut [Placeholder]) -> Checked<()> {
    for value in placeholders.iter_mut().filter_map(|placeholder| placeholder.value.as_mut()) {
        if let Some(variable @ Variable::Game(_)) = arithmetic::variable_of(resolver.scope, *value) {
            *value = Constant::from(Variable::Local(arithmetic::temporary(resolver, Computed::Variable(variable))?));
        }
    }
    Ok(())
}

/// The string as a proc's argument, which is passed by value.
pub(super) fn with_values_kept(resolver: &mut Resolver, mut string: StringLiteral) -> Checked<StringLiteral> {
    keep_values(resolver, &mut string.placeholders).map(|()| string)
}

/// Emits the question, and gives the test for Yes.
pub(super) fn confirm(resolver: &mut Resolver, call: &Call) -> Checked<Test> {
    let span = resolver.scope.reporter.span(call.name.at);
    match &call.arguments[..] {
        [] => {}
        [question] => {
            let question = argument(resolver, question, Context::Code)?;
            let message = call::for_role(resolver, Role::Message, &[question])?;
            resolver.emit(StatementKind::Instructions(message));
        }
        [_, second, ..] => {
            let error = Diagnostic::new(Code::TooManyArguments, "'Confirm' takes one argument");
            return resolver.scope.reporter.fail(error.help("write Confirm(\"Question?\")"), second.at);
        }
    }
    let answer = Variable::Local(resolver.new_local(None));
    if resolver.scope.commands.engine().touch_menus {
        resolver.emit_command(Origin::MenuSetup, Role::TouchEnter, &[])?;
        resolver.emit_command(Origin::Plain, Role::TouchYesNo, &[answer.into()])?;
        resolver.emit_command(Origin::MenuSetup, Role::TouchLeave, &[])?;
    } else {
        resolver.emit_command(Origin::Plain, Role::YesNo, &[answer.into()])?;
    }
    let comparison =
        Comparison { subject: answer, other: Comparand::Value(YES.into()), span, form: ComparisonForm::Plain };
    Ok(Test::Compare { setup: Vec::new(), comparison, holds: Condition::Equal })
}
