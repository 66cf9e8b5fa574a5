//! Records as text: a line for each, with its offset and opcode.

use std::fmt::{self, Display, Formatter};

use super::{Argument, Branch, Call, Chain, Comparison, Logic, Piece, Record, RecordKind};

pub(crate) fn listing(records: &[Record]) -> String {
    fmt::from_fn(|out| block(out, records, 0)).to_string()
}

fn block(out: &mut Formatter<'_>, records: &[Record], depth: usize) -> fmt::Result {
    for Record { offset, kind } in records {
        writeln!(out, "{offset:06X}  {:02X}  {:indent$}{}", kind.opcode(), "", heading(kind), indent = 2 * depth)?;
        match kind {
            RecordKind::If { branches, otherwise } => arms(out, branches, otherwise.as_deref(), comparison, depth),
            RecordKind::FlagCheck { branches, otherwise } => arms(out, branches, otherwise.as_deref(), chain, depth),
            RecordKind::Tree { body, .. } | RecordKind::LoadMap { body, .. } => block(out, body, depth + 1),
            _ => Ok(()),
        }?;
    }
    Ok(())
}

fn arms<Test>(
    out: &mut Formatter<'_>,
    branches: &[Branch<Test>],
    otherwise: Option<&[Record]>,
    test: fn(&Test) -> String,
    depth: usize,
) -> fmt::Result {
    let margin = " ".repeat(12 + 2 * depth);
    for (index, branch) in branches.iter().enumerate() {
        if index > 0 {
            writeln!(out, "{margin}else if {}", test(&branch.test))?;
        }
        block(out, &branch.body, depth + 1)?;
    }
    otherwise.map_or(Ok(()), |body| writeln!(out, "{margin}else").and_then(|()| block(out, body, depth + 1)))
}

/// A record without its blocks.
fn heading(kind: &RecordKind) -> String {
    match kind {
        RecordKind::Version { major, minor, patch } => format!("version {major}.{minor}.{patch}"),
        RecordKind::Dialogue { speaker, text } => format!("dialogue {speaker:?}: {}", argument(text)),
        RecordKind::VariableDialogue { variable, text } => format!("dialogue ${}: {}", name(variable), argument(text)),
        RecordKind::Call(function) => format!("call {}", call(function)),
        RecordKind::If { branches, .. } => format!("if {}", list(branches.first(), |it| comparison(&it.test))),
        RecordKind::FlagCheck { branches, .. } => format!("check {}", list(branches.first(), |it| chain(&it.test))),
        RecordKind::Tree { tree_type, .. } => format!("tree {tree_type:#04X}"),
        RecordKind::LoadMap { map, state, unknown, .. } => {
            format!("load map {}", list([map, state, unknown], argument))
        }
        RecordKind::Opcode { opcode, values } => format!("opcode {opcode}({})", list(values, |it| it)),
        RecordKind::OpcodeWithArguments { opcode, arguments } => {
            format!("opcode {opcode}({})", list(arguments, argument))
        }
        RecordKind::NamedOpcode { name: command, values } => {
            format!("opcode {}({})", name(command), list(values, |it| it))
        }
        RecordKind::NamedOpcodeWithArguments { name: command, arguments } => {
            format!("opcode {}({})", name(command), list(arguments, argument))
        }
        RecordKind::SetVariable { name: variable, value } => format!("set ${} = {}", name(variable), argument(value)),
    }
}

fn chain(chain: &Chain) -> String {
    let rest = chain.rest.iter().map(|(logic, next)| match logic {
        Logic::And => format!(" and {}", comparison(next)),
        Logic::Or => format!(" or {}", comparison(next)),
    });
    comparison(&chain.first) + &rest.collect::<String>()
}

fn comparison(test: &Comparison) -> String {
    format!("{} {} {}", argument(&test.left), test.method.symbol(), argument(&test.right))
}

fn call(call: &Call) -> impl Display {
    fmt::from_fn(|out| {
        write!(out, "{}(", name(&call.name))?;
        for (index, parameter) in call.parameters.iter().enumerate() {
            out.write_str(if index > 0 { ", " } else { "" })?;
            if !parameter.is_positional() {
                write!(out, "{}: ", name(&parameter.name))?;
            }
            write_argument(out, &parameter.value)?;
        }
        out.write_str(")")
    })
}

fn argument(argument: &Argument) -> impl Display {
    fmt::from_fn(|out| write_argument(out, argument))
}

fn write_argument(out: &mut Formatter<'_>, argument: &Argument) -> fmt::Result {
    match argument {
        Argument::Label(label) => write!(out, "label {}", name(label)),
        Argument::Parameter(text) => write!(out, "parameter {text:?}"),
        Argument::Text(text) => write!(out, "{text:?}"),
        Argument::LongLabel(pieces) => write!(out, "label [{}]", list(pieces, piece)),
        Argument::LongParameter(pieces) => write!(out, "parameter [{}]", list(pieces, piece)),
        Argument::LongText(pieces) => write!(out, "[{}]", list(pieces, piece)),
        Argument::Boolean(value) => write!(out, "{value}"),
        Argument::Call(function) => call(function).fmt(out),
        Argument::Variable(variable) => write!(out, "${}", name(variable)),
        Argument::Null => write!(out, "null"),
        Argument::Integer { value: value @ 0x4000.., .. } => write!(out, "{value:#X}"),
        Argument::Integer { value, .. } => write!(out, "{value}"),
        Argument::Float(value) => write!(out, "{value:?}"),
    }
}

fn piece(piece: &Piece) -> String {
    match piece {
        Piece::Literal(text) => format!("{text:?}"),
        Piece::Variable(variable) => format!("${}", name(variable)),
        Piece::Color(color) => format!("color {}", name(color)),
    }
}

/// In quotes unless it is plain, so that no name can break a line or pass for something else.
fn name(name: &str) -> String {
    let plain = |letter: char| letter.is_alphanumeric() || "_.+-*/%<>=!&|^~".contains(letter);
    let bare = name.starts_with(|first: char| !first.is_numeric()) && name.chars().all(plain);
    if bare { name.to_owned() } else { format!("{name:?}") }
}

fn list<T, Shown: Display>(items: impl IntoIterator<Item = T>, show: impl Fn(T) -> Shown) -> String {
    items.into_iter().map(|item| show(item).to_string()).collect::<Vec<_>>().join(", ")
}
