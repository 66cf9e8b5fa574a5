//! Finding flags and variables in the engine's source, without compiling it.
//!
//! A use is a name, or a plain number that is given to one of the engine's functions for them.

use std::collections::BTreeSet;

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

use super::Vocabulary;
use crate::analysis::usage::{Action, Subject, Use};
use crate::base::diagnostic::Place;
use crate::base::expr::Token;
use crate::base::game::{FlagId, VarId};
use crate::base::source::{FilePath, Files, Source};
use crate::workspace::project::settings::Story;

const EXTENSIONS: [&str; 4] = ["c", "cpp", "h", "s"];
/// Also ends a loop of links.
const DEEPEST_FOLDER: usize = 12;
/// How far from a name its call is looked for, in bytes.
const LONGEST_CALL: usize = 300;
/// How many lines before an assembly call its argument is looked for.
const ARGUMENT_LINES: usize = 8;
/// Nearly every word of interest has one of these in it, so a file takes few searches.
const COMMON_PARTS: [&str; 4] = ["FLAG", "VAR", "Flag", "Var"];

/// The source files in and below `folders`.
pub(crate) fn code_files(folders: &[FilePath], files: &dyn Files) -> Vec<FilePath> {
    let (mut found, mut folders) = (Vec::new(), folders.to_vec());
    for _ in 0..DEEPEST_FOLDER {
        let entries: Vec<_> = folders.iter().flat_map(|folder| files.list(*folder).to_vec()).collect();
        found.extend(entries.iter().copied().filter(|path| EXTENSIONS.contains(&path.extension())));
        folders = entries.into_iter().filter(|path| path.extension().is_empty()).collect();
    }
    found.sort_unstable();
    found
}

/// Each whole word of `text` that has the finder's needle in it, as a range of bytes.
pub(crate) fn words_with<'a>(
    finder: &'a Finder<'_>,
    text: &'a [u8],
) -> impl Iterator<Item = std::ops::Range<usize>> + 'a {
    let mut end = 0;
    std::iter::from_fn(move || {
        let at = end + finder.find(text.get(end..)?)?;
        let start = at - text[..at].iter().rev().take_while(|byte| is_in_word(**byte)).count();
        end = at + 1 + text[at + 1..].iter().take_while(|byte| is_in_word(**byte)).count();
        Some(start..end)
    })
}

/// Every number in the file that could be a saved variable's, once.
pub(super) fn variables_in_binary(path: FilePath, bytes: &[u8]) -> impl Iterator<Item = Use> + use<> {
    let numbers = bytes.windows(2).map(|pair| u16::from_le_bytes([pair[0], pair[1]]));
    let variables: BTreeSet<_> =
        numbers.filter(|number| (VarId::FIRST.0..VarId::FIRST_LOCAL.0).contains(number)).map(VarId).collect();
    let (action, place) = (Action::InCode { may_write: true }, Place::File(path));
    variables.into_iter().map(move |variable| Use {
        subject: Subject::Variable(variable),
        action,
        place,
        is_base: false,
    })
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

#[derive(Clone, Copy)]
enum Word {
    Name(Subject),
    /// A function whose second argument is the number of something of this subject's kind.
    Function {
        of: Subject,
        may_write: bool,
    },
}

pub(super) struct Scanner {
    words: FxHashMap<Box<[u8]>, Word>,
    finders: Vec<Finder<'static>>,
}

impl Scanner {
    pub fn new(vocabulary: &Vocabulary, story: &Story) -> Scanner {
        let (flag, variable) = (Subject::Flag(FlagId::NONE), Subject::Variable(VarId::FIRST));
        let functions = [
            (&story.flag_readers, flag, false),
            (&story.flag_writers, flag, true),
            (&story.variable_readers, variable, false),
            (&story.variable_writers, variable, true),
        ];
        let functions = functions.into_iter().flat_map(|(names, of, may_write)| {
            names.iter().map(move |name| (name.as_str(), Word::Function { of, may_write }))
        });
        let names = vocabulary.subjects.iter().map(|(name, subject)| (name.as_str(), Word::Name(*subject)));
        let words: Vec<_> = names.chain(functions).filter(|(word, _)| !word.is_empty()).collect();
        let others =
            words.iter().map(|(word, _)| *word).filter(|word| COMMON_PARTS.iter().all(|it| !word.contains(it)));
        // Names that are alike share a search, by their first letters.
        let mut needles: Vec<_> = others.map(|word| &word[..word.floor_char_boundary(4)]).chain(COMMON_PARTS).collect();
        needles.sort_unstable();
        needles.dedup();
        Scanner {
            finders: needles.into_iter().map(|needle| Finder::new(needle).into_owned()).collect(),
            words: words.into_iter().map(|(word, meaning)| (word.as_bytes().into(), meaning)).collect(),
        }
    }

    fn words_in<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = (std::ops::Range<usize>, Word)> + 'a {
        self.finders.iter().flat_map(move |finder| words_with(finder, text)).filter_map(move |range| {
            let word = self.words.get(&text[range.clone()]).copied().or_else(|| own_define(text, &range))?;
            Some((range, word))
        })
    }

    pub fn scan(&self, path: FilePath, bytes: &[u8]) -> Vec<Use> {
        // Places count in the text as it is shown, and few files are worth decoding.
        if self.words_in(bytes).next().is_none() {
            return Vec::new();
        }
        let source = Source::new(path, bytes);
        let mut words: Vec<_> = self.words_in(source.text.as_bytes()).collect();
        words.sort_by_key(|(range, _)| range.start);
        words.dedup_by_key(|(range, _)| range.start);
        let uses = words.into_iter().filter_map(|(range, word)| {
            let text = source.text.as_str();
            let before = &text[text.ceil_char_boundary(range.start.saturating_sub(LONGEST_CALL))..range.start];
            let after = &text[range.end..text.floor_char_boundary(range.end + LONGEST_CALL)];
            let line = before.rsplit('\n').next().unwrap_or_default();
            if line.trim_start().starts_with("//") || line.contains(" //") {
                return None;
            }
            let (subject, may_write, is_base) = match word {
                Word::Name(subject) => {
                    let (subject, is_base) = sum(subject, before, after);
                    (subject, !self.is_only_read(before), is_base)
                }
                Word::Function { of, may_write } if line.trim() == "bl" => {
                    (of.numbered(second_register(before)?), may_write, false)
                }
                Word::Function { of, may_write } => {
                    let (number, rest) = leading_number(second_argument(after)?)?;
                    let (subject, is_base) = sum(of.numbered(number), "", rest);
                    (subject, may_write, is_base)
                }
            };
            Some(Use { is_base, ..Use::at(source.span(range), subject, Action::InCode { may_write }) })
        });
        uses.collect()
    }

    /// Whether the text ends inside a call of a function that only reads or clears.
    fn is_only_read(&self, before: &str) -> bool {
        let mut depth = 0;
        let open = before.bytes().rposition(|byte| {
            depth += i32::from(byte == b')') - i32::from(byte == b'(');
            depth < 0
        });
        let function = open.and_then(|at| before.as_bytes()[..at].rsplit(|byte| !is_in_word(*byte)).next());
        matches!(function.and_then(|name| self.words.get(name)), Some(Word::Function { may_write: false, .. }))
    }
}

/// A hack may name a number in a header that no script includes: `#define FLAG_MINE 0x123`.
fn own_define(text: &[u8], word: &std::ops::Range<usize>) -> Option<Word> {
    let of = match &text[word.clone()] {
        name if name.starts_with(b"FLAG_") => Subject::Flag(FlagId::NONE),
        name if name.starts_with(b"VAR_") => Subject::Variable(VarId::FIRST),
        _ => return None,
    };
    text[..word.start].trim_ascii_end().strip_suffix(b"define")?;
    let line = text[word.end..].split(|byte| *byte == b'\n').next()?;
    let (number, rest) = leading_number(str::from_utf8(line).ok()?.trim_start().trim_start_matches('('))?;
    (!rest.contains("<<")).then_some(Word::Name(of.numbered(number)))
}

fn leading_number(text: &str) -> Option<(u16, &str)> {
    let text = text.trim_start();
    let (digits, rest) = text.split_at(text.bytes().take_while(|byte| is_in_word(*byte)).count());
    digits.starts_with(|first: char| first.is_ascii_digit()).then_some(())?;
    Some((Token::parse_number(digits)?.try_into().ok()?, rest))
}

/// The subject with the numbers that are added to it, and whether something unknown is added too.
fn sum(mut subject: Subject, before: &str, mut after: &str) -> (Subject, bool) {
    while let Some(rest) = after.trim_start().strip_prefix('+') {
        let term = leading_number(rest).filter(|(_, rest)| !rest.trim_start().starts_with(['*', '<']));
        let Some((amount, rest)) = term else { return (subject, true) };
        (subject, after) = (subject.numbered(subject.number().saturating_add(amount)), rest);
    }
    (subject, before.trim_end().ends_with('+') || before.trim_end().ends_with("+="))
}

/// The text from the second argument on. `call` starts after the function's name.
fn second_argument(call: &str) -> Option<&str> {
    let (arguments, mut depth) = (call.trim_start().strip_prefix('(')?, 0);
    let end = arguments.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth < 0 || depth == 0 && byte == b','
    });
    arguments[end?..].strip_prefix(',')
}

/// The number that disassembled code has put in `r1`, where a function finds its second argument.
fn second_register(before_call: &str) -> Option<u16> {
    let mut shift = 0;
    for line in before_call.lines().rev().skip(1).take(ARGUMENT_LINES) {
        let Some((instruction, source)) = line.trim().split_once(" r1, ") else { continue };
        let number = || Some(leading_number(source.rsplit(['#', '=']).next()?)?.0);
        match instruction {
            "lsl" if source.starts_with("r1, #") => shift += u32::from(number()?),
            "mov" if source.starts_with('#') => return number()?.checked_shl(shift),
            "ldr" if source.contains('=') => return number()?.checked_shl(shift),
            "cmp" | "str" | "strb" | "strh" => {}
            _ => return None,
        }
    }
    None
}
