//! Records to a Rotom tree: those that we write, and those of other writers that mean something here.

mod directive;
mod expression;
mod structure;
mod variables;

use super::mapping::{PREFIX, REVISION};
use super::{Argument, Call, Parameter, Record, RecordKind};
use crate::base::diagnostic::{Code, Diagnostic, MAX_ERRORS};
use crate::base::source::{FilePath, Span, Symbol};
use crate::languages::rotom::syntax::{
    At, Block, Expr, ExprKind, MAX_NESTING, Name, Pragma, Slots, Statement, StatementKind, is_name,
};
use directive::directive;
use expression::{decode_argument, decode_arguments, decode_call};
use structure::{choice, tree};
use variables::Variables;

/// The script in an `.osb` file. Its spans start at the offsets of records: see [`locate`](super::locate).
pub(crate) fn parse(path: FilePath, bytes: &[u8]) -> Result<Block, Vec<Diagnostic>> {
    let records = super::read(bytes).map_err(|error| error.in_file(path))?;
    let mut decoder = Decoder {
        record: Span::new(path, 0..0),
        depth: 0,
        variables: Variables::default(),
        has_module: false,
        errors: Vec::new(),
    };
    let mut script = decoder.block(&records);
    if !decoder.errors.is_empty() {
        super::position::locate_in(path, &records, &mut decoder.errors);
        return Err(decoder.errors);
    }
    if !decoder.has_module {
        make_first_slot(&mut script, Span::new(path, 0..0).into());
    }
    Ok(script)
}

/// Other writers know nothing of slots, nor that the game runs on past the end of a file.
fn make_first_slot(script: &mut Block, at: At) {
    use StatementKind::*;
    if script.iter().any(|statement| matches!(statement.kind, Script { .. } | Pragma(self::Pragma::Table(_)))) {
        return;
    }
    let is_code = |it: &Statement| !matches!(it.kind, Include { .. } | Define { .. } | Alias { .. } | Action { .. });
    let start = script.iter().position(is_code).unwrap_or(script.len());
    let slots = vec![Slots { first: 1, last: 1, at }];
    script.insert(start, Statement { kind: Script { name: Name { symbol: "script_1".into(), at }, slots }, at });
    let last = script.iter().rposition(is_code).unwrap_or(start);
    let endings = ["End", "Return", "Jump", "GoTo", "CMD_2", "CMD_22", "CMD_27"];
    let ends = |name: Name| endings.iter().any(|ending| name.symbol.as_str().eq_ignore_ascii_case(ending));
    if !matches!(&script[last].kind, Command(command) if ends(command.name)) {
        let end = StatementKind::command(Name { symbol: "End".into(), at }, Vec::new());
        script.insert(last + 1, Statement { kind: end, at });
    }
}

type Decoded<T> = Result<T, Diagnostic>;

struct Decoder {
    /// The record being decoded.
    record: Span,
    depth: usize,
    variables: Variables,
    /// Whether the file says that it follows our mapping.
    has_module: bool,
    errors: Vec<Diagnostic>,
}

/// A call of the mapping: its name after the prefix, and its values.
fn our_call(call: &Call) -> Option<(&str, Vec<&Argument>)> {
    let word = call.name.strip_prefix(PREFIX).filter(|_| call.parameters.iter().all(Parameter::is_positional))?;
    Some((word, call.parameters.iter().map(|parameter| &parameter.value).collect()))
}

fn our_record(record: &Record) -> Option<(&str, Vec<&Argument>)> {
    if let RecordKind::Call(call) = &record.kind { our_call(call) } else { None }
}

fn meaningless(what: impl std::fmt::Display, help: &str) -> Diagnostic {
    Diagnostic::new(Code::UnsupportedRecord, format!("{what} has no meaning in these games")).help(help)
}

fn misshapen(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::InvalidRecord, message).help("docs/osb.md gives the form of each record")
}

impl Decoder {
    fn block(&mut self, records: &[Record]) -> Block {
        let (mut block, enclosing) = (Block::new(), self.record);
        for record in records {
            if self.errors.len() >= MAX_ERRORS {
                break;
            }
            self.enter(record);
            if let Err(error) = self.nested(1, |this| this.statement(&record.kind, &mut block)) {
                self.errors.push(error.at(self.record));
            }
        }
        self.record = enclosing;
        let has_no_slot = |it: &&Statement| matches!(&it.kind, StatementKind::Script { slots, .. } if slots.is_empty());
        if let Some(script) = block.iter().find(has_no_slot).filter(|_| self.errors.is_empty()) {
            self.errors.push(
                misshapen("'rotom.script' is not followed by a 'rotom.slot'").at(script.at.0.unwrap_or(enclosing)),
            );
        }
        block
    }

    fn enter(&mut self, record: &Record) {
        self.record = Span::new(self.record.file, record.offset..record.offset);
    }

    /// Keeps the tree within the depth that the parser allows, which later stages rely on.
    fn nested<T>(&mut self, levels: usize, decode: impl FnOnce(&mut Self) -> Decoded<T>) -> Decoded<T> {
        // The parser does not count the file itself.
        if self.depth + levels > MAX_NESTING + 1 {
            let message = format!("Blocks and operators are nested more than {MAX_NESTING} deep");
            return Err(Diagnostic::new(Code::Limit, message).help("split the script or the condition"));
        }
        self.depth += levels;
        let decoded = decode(self);
        self.depth -= levels;
        decoded
    }

    fn statement(&mut self, record: &RecordKind, block: &mut Block) -> Decoded<()> {
        let at = self.record.into();
        let kind = match record {
            RecordKind::If { branches, otherwise } => {
                let taken = self.variables.choose(branches)?.or(otherwise.as_deref());
                block.extend(self.block(taken.unwrap_or_default()));
                None
            }
            RecordKind::FlagCheck { branches, otherwise } => Some(choice(self, branches, otherwise.as_deref())?),
            RecordKind::Tree { tree_type, body } => Some(tree(self, *tree_type, body)?),
            _ => self.flat_statement(record, block)?,
        };
        block.extend(kind.map(|kind| Statement { kind, at }));
        Ok(())
    }

    fn flat_statement(&mut self, record: &RecordKind, block: &mut Block) -> Decoded<Option<StatementKind>> {
        let integers = |values: &[u16]| values.iter().map(|it| Argument::integer((*it).into())).collect::<Vec<_>>();
        let command = match record {
            RecordKind::Version { major: 3.., .. } => {
                return Err(newer("This file is in a later version of OSB than 2"));
            }
            RecordKind::Version { .. } => return Ok(None),
            RecordKind::Dialogue { speaker, text } => self.dialogue(speaker, text),
            RecordKind::VariableDialogue { variable, text } => {
                let speaker = self.variables.spell(variable)?;
                self.dialogue(&speaker, text)
            }
            RecordKind::Call(call) if call.name.starts_with(PREFIX) => return directive(self, call, block),
            RecordKind::Call(call) => decode_call(self, call).map(StatementKind::Command),
            RecordKind::Opcode { opcode, values } => self.command(&format!("CMD_{opcode}"), &integers(values)),
            RecordKind::OpcodeWithArguments { opcode, arguments } => self.command(&format!("CMD_{opcode}"), arguments),
            RecordKind::NamedOpcode { name, values } => self.command(name, &integers(values)),
            RecordKind::NamedOpcodeWithArguments { name, arguments } => self.command(name, arguments),
            RecordKind::SetVariable { name, value } => return self.alias(name, value),
            RecordKind::LoadMap { .. } => Err(meaningless("Record 07 (load map)", "use the game's 'Warp' command")),
            RecordKind::If { .. } | RecordKind::FlagCheck { .. } | RecordKind::Tree { .. } => {
                unreachable!("`statement` deals with blocks")
            }
        };
        command.map(Some)
    }

    fn command(&mut self, name: &str, arguments: &[Argument]) -> Decoded<StatementKind> {
        Ok(StatementKind::command(self.name(name)?, decode_arguments(self, &Vec::from_iter(arguments))?))
    }

    fn dialogue(&mut self, speaker: &str, text: &Argument) -> Decoded<StatementKind> {
        let words = self.variables.text(text)?;
        let line = if speaker.is_empty() { words } else { format!("{speaker}: {words}") };
        let message = self.expr(ExprKind::Text(expression::quotable(&line)?));
        Ok(StatementKind::command(self.name("Message")?, vec![message]))
    }

    /// Only a number can be an alias. Any other value is put in where the variable is used.
    fn alias(&mut self, name: &str, value: &Argument) -> Decoded<Option<StatementKind>> {
        let known = self.variables.value(value)?;
        let alias = if known.is_alias() {
            Some(StatementKind::Alias { value: decode_argument(self, value)?, name: self.name(name)? })
        } else {
            None
        };
        self.variables.set(name, known);
        Ok(alias)
    }

    fn name(&self, name: &str) -> Decoded<Name> {
        let commands = ["End", "Return", "Jump", "Case", "EndMovement"];
        if is_name(name) || commands.iter().any(|command| name.eq_ignore_ascii_case(command)) {
            return Ok(Name { symbol: Symbol::new(name), at: self.record.into() });
        }
        let error = Diagnostic::new(Code::InvalidName, format!("'{}' cannot be a name", name.escape_debug()));
        Err(error.help("start it with a letter, go on with letters, digits and '_', and avoid Rotom's keywords"))
    }

    fn expr(&self, kind: ExprKind) -> Expr {
        Expr { kind, at: self.record.into() }
    }
}

fn newer(message: impl Into<String>) -> Diagnostic {
    let help = format!("this program reads OSB 2 with revision {REVISION} of the mapping: update it");
    Diagnostic::new(Code::UnsupportedVersion, message).help(help)
}
