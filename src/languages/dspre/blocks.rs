//! Lines gathered under their headers.

use std::collections::BTreeMap;

use super::command::{Meaning, Translator};
use super::lines::{Line, lines};
use super::words::{BlockId, BlockKind, unsigned};
use crate::base::diagnostic::{Code, Diagnostic, MAX_ERRORS};
use crate::base::source::{Source, Span};
use crate::languages::commands::Commands;
use crate::languages::rotom::syntax::{self, Statement, StatementKind};

pub(super) struct Block {
    pub id: BlockId,
    pub header: Span,
    /// The comments and blank lines above the header.
    pub preface: syntax::Block,
    pub body: syntax::Block,
    /// Set while a `UseScript_#N` is all that the block holds.
    pub shares: Option<(BlockId, Span)>,
    /// Whether one of its lines never goes on to the next.
    pub ends: bool,
}

pub(super) struct File<'a> {
    pub blocks: Vec<Block>,
    /// Comments and blank lines that nothing has followed yet.
    pub pending: syntax::Block,
    pub positions: BTreeMap<BlockId, usize>,
    pub translator: Translator<'a>,
    pub problems: Vec<Diagnostic>,
    /// Whether every header has been read.
    pub is_whole: bool,
}

pub(super) fn read<'a>(source: &'a Source, commands: &'a Commands) -> File<'a> {
    let translator = Translator::new(source, commands);
    let (blocks, pending, positions, problems) = Default::default();
    let mut file = File { blocks, pending, positions, translator, problems, is_whole: true };
    for line in lines(source) {
        match line {
            Ok(line) => file.line(source, line),
            Err(error) => file.stop(error),
        }
        if file.problems.len() >= MAX_ERRORS {
            let message = format!("Stopping this file after {MAX_ERRORS} errors");
            file.stop(Diagnostic::new(Code::Limit, message).in_file(source.path));
            break;
        }
    }
    file
}

impl File<'_> {
    fn stop(&mut self, error: Diagnostic) {
        self.problems.push(error);
        self.is_whole = false;
    }

    fn line(&mut self, source: &Source, Line { words, mut trivia }: Line) {
        let (Some(first), Some(last)) = (words.first(), words.last()) else {
            return self.pending.append(&mut trivia);
        };
        let span = source.span_of(first).to(source.span_of(last));
        let outcome = match header(&words) {
            Some((kind, number)) => self.open(kind, number, span),
            None => self.statement(&words, span),
        };
        self.problems.extend(outcome.err());
        self.blocks.last_mut().map_or(&mut self.pending, |block| &mut block.body).append(&mut trivia);
    }

    fn open(&mut self, kind: BlockKind, number: Option<u32>, header: Span) -> Result<(), Diagnostic> {
        let id = BlockId { kind, number: number.unwrap_or(0) };
        let preface = std::mem::take(&mut self.pending);
        self.blocks.push(Block { id, header, preface, body: Vec::new(), shares: None, ends: false });
        if id.number == 0 {
            self.is_whole = false;
            let error = Diagnostic::new(Code::InvalidHeader, "A header takes one number, from 1 up").at(header);
            return Err(error.help(format!("write it as '{} 1:', on a line of its own", kind.word())));
        }
        let first = *self.positions.entry(id).or_insert(self.blocks.len() - 1);
        if first == self.blocks.len() - 1 {
            return Ok(());
        }
        Err(Diagnostic::new(Code::DuplicateLabel, format!("{id} is defined twice"))
            .at(header)
            .also(self.blocks[first].header, "first defined here")
            .help("give one of them another number"))
    }

    fn statement(&mut self, words: &[&str], span: Span) -> Result<(), Diagnostic> {
        let Some(block) = self.blocks.last_mut() else {
            let error = Diagnostic::new(Code::OutsideBlock, "This line is in no script, function or action");
            return Err(error.at(span).help("put a header such as 'Script 1:' above it"));
        };
        let is_first = block.body.iter().rev().all(|statement| statement.kind.is_trivia());
        block.body.append(&mut self.pending);
        if block.id.kind == BlockKind::Action {
            if block.ends {
                let error = Diagnostic::new(Code::OutsideBlock, format!("{} has already ended", block.id));
                return Err(error.at(span).help("move this line above the action's 'End', or put a header above it"));
            }
            match self.translator.movement(words)? {
                Some(kind) => block.body.push(Statement { kind, at: span.into() }),
                None => block.ends = true,
            }
            return Ok(());
        }
        // A line that cannot be read may have been the ending.
        let Meaning { kind, ends, uses } = self.translator.command(words).inspect_err(|_| block.ends = true)?;
        block.shares = uses.filter(|_| is_first).map(|script| (script, span));
        block.ends |= ends;
        block.body.push(Statement { kind, at: span.into() });
        Ok(())
    }

    pub fn check_references(&mut self) {
        let undefined = self.translator.references.iter().filter(|(id, _)| !self.positions.contains_key(id));
        for (id, span) in undefined.take(MAX_ERRORS) {
            let error = Diagnostic::new(Code::UndefinedSymbol, format!("There is no {id} in this file"));
            self.problems.push(error.at(*span).help(format!("add a block that starts with '{id}:'")));
        }
    }
}

impl Block {
    pub fn heading(&self) -> Statement {
        let (name, at) = (self.id.name_at(self.header), self.header.into());
        let slots = vec![syntax::Slots { first: self.id.number, last: self.id.number, at }];
        let is_script = self.id.kind == BlockKind::Script;
        Statement {
            kind: if is_script { StatementKind::Script { name, slots } } else { StatementKind::Label(name) },
            at,
        }
    }
}

/// `Script 1:`, in any case, with or without the colon and the space. The number is None where
/// something else follows the word.
fn header(words: &[&str]) -> Option<(BlockKind, Option<u32>)> {
    let (word, rest) =
        words[0].split_at(words[0].find(|letter: char| !letter.is_alphabetic()).unwrap_or(words[0].len()));
    let kind = BlockKind::named(word).filter(|_| !rest.contains(char::is_alphabetic))?;
    let rest = [&[rest], &words[1..]].concat().join(" ");
    Some((kind, unsigned(rest.trim_start_matches([' ', '_', '#']).trim_end_matches([' ', ':']))))
}
