//! From an assembly file to a flat Rotom tree, line for line.

use super::gather::{Item, gather};
use super::lines::{self, Line, span_of};
use super::operands::Operands;
use super::table::Entries;
use super::unconvertible;
use crate::base::diagnostic::Diagnostic;
use crate::base::expr::{Kind, Token, spell};
use crate::base::source::{Source, Span};
use crate::formats::bytecode::{Field, Program, Width};
use crate::languages::asm::{Assembler, Block as Recorded, Directive};
use crate::languages::commands::{Commands, Context};
use crate::languages::rotom::syntax::{
    At, Block, ConditionalBranch, DataSize, Expr, Pragma, Radix, StatementKind, parse,
};

const MAX_SPACE: i64 = 1 << 12;
const IN_A_HEADER: &str = "let a header choose the value of a define, and test that with Rotom's 'if'";

struct Lifter<'l, 'a> {
    program: &'l Program,
    commands: &'l Commands,
    assembler: Assembler<'a>,
    operands: Operands,
    entries: Entries,
    items: Vec<Item>,
    /// The `#if`s that are open, each with where among the items its last branch starts.
    conditionals: Vec<(usize, Vec<ConditionalBranch>)>,
    /// Before the first label, a call may be an entry of the jump table.
    is_in_code: bool,
}

/// What is left out gives no bytes to go by, so only lines whose meaning is plain from their text may be.
fn in_conditional(what: &str, span: Span) -> Diagnostic {
    unconvertible(&format!("{what} inside an '#if'"), span).help("keep only commands, includes and defines in it")
}

/// `assembler` has read `source`, and `program` is the mapped result.
pub(super) fn lift(
    source: &Source,
    program: &Program,
    assembler: Assembler<'_>,
    commands: &Commands,
) -> Result<Block, Diagnostic> {
    let dialect = assembler.dialect();
    let (operands, entries) = (Operands::new(dialect, &program.labels), Entries::read(source, program)?);
    let mut lifter = Lifter {
        program,
        commands,
        assembler,
        operands,
        entries,
        items: Vec::new(),
        conditionals: Vec::new(),
        is_in_code: false,
    };
    let own: Vec<_> = program.fields.iter().filter(|field| field.statement.file == source.path).copied().collect();
    for line in lines::read(source, dialect) {
        match line {
            Line::Trivia(trivia) => lifter.items.extend(lifter.entries.take_trivia(trivia).map(Item::Plain)),
            Line::Label(token) => lifter.label(token)?,
            Line::Statement(tokens) if matches!(Directive::named(tokens[0].text), Some(Directive::End)) => {
                // The assembler reads no further, so the rest is as good as a comment.
                for line in source.text[span_of(&tokens).range().end..].trim().lines() {
                    lifter
                        .push(StatementKind::Comment { text: format!("// {line}").trim_end().into(), trailing: false });
                }
                break;
            }
            Line::Statement(tokens) => {
                let span = span_of(&tokens);
                let rest = &own[own.partition_point(|field| field.statement.end <= span.start)..];
                let fields = &rest[..rest.partition_point(|field| field.statement.start <= span.start)];
                match lifter.entries.take_line(fields) {
                    Some(_) if !lifter.conditionals.is_empty() => {
                        return Err(in_conditional("a part of the jump table", span));
                    }
                    Some(pragmas) => lifter.items.extend(pragmas.into_iter().map(Item::Plain)),
                    None => lifter.statement(&tokens, fields, source)?,
                }
            }
        }
    }
    Ok(gather(lifter.items, program.bytes.len()))
}

/// A branch that is only to be printed, so its condition is not read.
fn branch(directive: &[Token]) -> ConditionalBranch {
    let directive = format!("#{}", spell(&directive[1..]));
    ConditionalBranch { directive, condition: None, body: Block::new(), at: At::default() }
}

impl Lifter<'_, '_> {
    fn push(&mut self, statement: StatementKind) {
        self.items.push(Item::Plain(statement));
    }

    fn label(&mut self, token: Token) -> Result<(), Diagnostic> {
        if !self.conditionals.is_empty() {
            return Err(in_conditional("a label", token.span));
        }
        self.is_in_code = true;
        let labels = &self.program.labels;
        let label =
            labels.iter().find(|label| label.name == token.text && token.kind == Kind::Name).ok_or_else(|| {
                unconvertible("a label that is a number or a define", token.span)
                    .help("give the label a name of its own")
            })?;
        let name = self.operands.label(label.name);
        self.entries.leave();
        match self.entries.header(label.name, name) {
            Some(header) => self.items.extend(header.into_iter().map(Item::Plain)),
            None => self.items.push(Item::Label(name)),
        }
        Ok(())
    }

    fn statement(&mut self, tokens: &[Token], fields: &[Field], source: &Source) -> Result<(), Diagnostic> {
        let span = span_of(tokens);
        match tokens {
            [Token { kind: Kind::Hash, .. }, word, ..] if word.is_name("include") || word.is_name("define") => {
                let text = format!("#{}", spell(&tokens[1..]));
                let parsed = parse(&Source::new(source.path, text.as_bytes())).0.pop();
                match parsed.ok_or_else(|| unconvertible("this form of directive", span))?.kind {
                    StatementKind::Include { path, angled } => self.include(path, angled),
                    define => self.push(define),
                }
            }
            [Token { kind: Kind::Hash, .. }, word, ..] if matches!(word.text.as_str(), "if" | "ifdef" | "ifndef") => {
                self.conditionals.push((self.items.len(), vec![branch(tokens)]));
            }
            [Token { kind: Kind::Hash, .. }, word, ..] if matches!(word.text.as_str(), "elif" | "else" | "endif") => {
                self.end_branch(tokens)?;
            }
            [Token { kind: Kind::Hash, .. }, rest @ ..] => {
                let word = rest.first().map_or("", |word| word.text.as_str());
                return Err(unconvertible(&format!("'#{word}'"), span).help(IN_A_HEADER));
            }
            [name, Token { kind: Kind::Assign, .. }, value @ ..] => self.alias(name, value)?,
            [name, operands @ ..] if self.assembler.find_macro(name.text).is_some() => {
                self.command(name, operands, fields)?;
            }
            [name, ..] if !self.conditionals.is_empty() => {
                return Err(in_conditional(&format!("'{}'", name.text), span));
            }
            [name, operands @ ..] => self.directive(name, operands, fields, span)?,
            [] => {}
        }
        Ok(())
    }

    /// `directive` is an `#elif`, an `#else` or an `#endif`.
    fn end_branch(&mut self, directive: &[Token]) -> Result<(), Diagnostic> {
        let span = span_of(directive);
        let (start, mut branches) = self.conditionals.pop().ok_or_else(|| unconvertible("this directive", span))?;
        let body = self.items.drain(start..).map(|item| match item {
            Item::Plain(kind) if !matches!(kind, StatementKind::Pragma(_)) => Ok(kind.into()),
            _ => Err(in_conditional("a part of the jump table", span)),
        });
        branches.last_mut().expect("an '#if' starts a branch").body = body.collect::<Result<_, _>>()?;
        if directive[1].is_name("endif") {
            self.push(StatementKind::Conditional(branches));
        } else {
            branches.push(branch(directive));
            self.conditionals.push((start, branches));
        }
        Ok(())
    }

    fn include(&mut self, path: String, angled: bool) {
        self.push(match self.entries.comes_from(&path) {
            true => StatementKind::Pragma(Pragma::Table(path)),
            false => StatementKind::Include { path, angled },
        });
    }

    fn alias(&mut self, name: &Token, value: &[Token]) -> Result<(), Diagnostic> {
        let value = self.operands.expression(value)?;
        self.push(StatementKind::Alias { value, name: name.text.into() });
        Ok(())
    }

    fn command(&mut self, name: &Token, operands: &[Token], fields: &[Field]) -> Result<(), Diagnostic> {
        let Some(definition) = self.assembler.find_macro(name.text) else { return Ok(()) };
        let (arguments, dropped) = self.operands.of_call(definition, operands)?;
        let call = StatementKind::command(name.text, arguments);
        let mut is_known = |context| self.commands.find(&mut self.assembler, name.text, context).is_some();
        let is_movement = is_known(Context::Action) && !is_known(Context::Code);
        if !self.conditionals.is_empty() && (is_movement || !self.is_in_code) {
            return Err(in_conditional(if is_movement { "a movement" } else { "a part of the jump table" }, name.span));
        }
        if let (Some(first), true) = (fields.first(), is_movement) {
            let words = fields.iter().map(|field| field.width.read(&self.program.bytes[field.offset.index()..]));
            self.items.push(Item::Movement { call, offset: first.offset, words: words.flatten().collect() });
        } else {
            self.push(call);
        }
        if !dropped.is_empty() {
            self.push(StatementKind::Comment { text: format!("// never assembled: {dropped}"), trailing: true });
        }
        Ok(())
    }

    fn directive(&mut self, name: &Token, operands: &[Token], fields: &[Field], span: Span) -> Result<(), Diagnostic> {
        let values: Vec<_> = operands.split(|token| token.kind == Kind::Comma).collect();
        let number = |at: usize| match values.get(at) {
            None | Some([]) => Some(0),
            Some(tokens) => self.assembler.expression(&spell(tokens), span).ok(),
        };
        match (Directive::named(name.text), &values[..]) {
            // The converted script's bytes are compared, which catches a section that changes the padding.
            (Some(Directive::StandardSection | Directive::Section | Directive::InstructionSet { .. }), _) => {}
            (Some(Directive::Ignored), _) => {}
            (Some(Directive::Include), [[file]]) if let Some(path) = file.unquoted() => {
                if !self.assembler.prelude().last().is_some_and(|macros| macros.as_str().ends_with(path)) {
                    self.include(path.to_owned(), false);
                }
            }
            (Some(Directive::Assign(_)), [[name], value]) => {
                self.alias(name, value)?;
            }
            (Some(Directive::Align(kind, _)), _) if let (Some(amount), Some(0)) = (number(0), number(1)) => {
                let bytes = kind.bytes(amount, self.assembler.dialect());
                self.items.extend((bytes > 1).then_some(Item::Align(bytes)));
            }
            (Some(Directive::Data(_)), _) => {
                for (tokens, field) in values.iter().zip(fields) {
                    self.data(tokens, field)?;
                }
            }
            (Some(Directive::Space), _) if let (Some(length @ ..=MAX_SPACE), Some(byte)) = (number(0), number(1)) => {
                self.items.extend((0..length).map(|_| Item::Data(DataSize::U8, Expr::number(byte, Radix::Decimal))));
            }
            (Some(Directive::Open(Recorded::Macro)), _) => {
                return Err(unconvertible("'.macro'", span).help("move it to the tree's macro file"));
            }
            (Some(Directive::If(_)), _) => return Err(unconvertible("'.if'", span).help(IN_A_HEADER)),
            (Some(_), _) => return Err(unconvertible(&format!("this '{}'", name.text), span)),
            (None, _) if self.assembler.place_of(name.text).is_none() => {
                return Err(unconvertible("a C declaration", span).help("move it to a header, and include that"));
            }
            (None, _) => {
                return Err(unconvertible("a define that stands for a command", span).help("write the command"));
            }
        }
        Ok(())
    }

    fn data(&mut self, tokens: &[Token], field: &Field) -> Result<(), Diagnostic> {
        let size = match field.width {
            Width::U8 => DataSize::U8,
            Width::U16 => DataSize::U16,
            Width::U32 => DataSize::U32,
        };
        // `label - . - 4` is what a label alone means to `#pragma u32`.
        let is_distance = field.relative && size == DataSize::U32 && spell(&tokens[1..]).replace(' ', "") == "-.-4";
        let value = self.operands.expression(if is_distance { &tokens[..1] } else { tokens })?;
        self.items.push(Item::Data(size, value));
        Ok(())
    }
}
