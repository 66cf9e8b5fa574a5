//! Which names of the headers a `-D` option can change, read from their text with no branch left out.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::expr::{Binary, Kind, Token};
use crate::base::source::{FilePath, Files, SharedByPath, Symbol};
use crate::formats::headers::Lexer;
use crate::languages::asm::Dialect;
use crate::workspace::build::Disk;

/// Each header is read once, for all scripts.
#[derive(Default)]
pub(in crate::jobs::convert) struct Headers(SharedByPath<Header>);

#[derive(Default)]
pub(super) struct Header {
    /// The names that are defined or undefined under a condition.
    pub conditional: FxHashSet<Symbol>,
    pub meanings: FxHashMap<Symbol, Meaning>,
    /// The files that it includes under no condition.
    includes: Vec<FilePath>,
}

/// What a name is defined as, as far as it matters here.
#[derive(Clone, Default)]
pub(super) struct Meaning {
    pub names: Vec<Symbol>,
    pub compares: bool,
}

impl Meaning {
    pub fn of(tokens: &[Token]) -> Meaning {
        use Binary::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
        let compares = |token: &Token| {
            matches!(token.kind, Kind::Binary(Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual))
        };
        let names = tokens.iter().filter(|token| token.kind == Kind::Name).map(|token| token.text);
        Meaning { names: names.collect(), compares: tokens.iter().any(compares) }
    }
}

impl Headers {
    /// These files, and all that they include under no condition.
    pub(super) fn reached_from(&self, mut pending: Vec<FilePath>, disk: &Disk<'_>) -> Vec<Arc<Header>> {
        let (mut seen, mut headers) = (FxHashSet::default(), Vec::new());
        while let Some(path) = pending.pop() {
            if seen.insert(path) {
                let settings = &disk.project.field().environment.settings;
                let read = |files: &dyn Files| Header::read(path, &settings.include_path, settings.dialect, files);
                let header = self.0.get(path, disk, read);
                pending.extend(&header.includes);
                headers.push(header);
            }
        }
        headers
    }
}

/// The file that `from` includes by this name.
pub(super) fn find_include(name: &str, from: FilePath, folders: &[FilePath], files: &dyn Files) -> Option<FilePath> {
    [from.parent()].iter().chain(folders).map(|folder| folder.join(name)).find(|path| files.text(*path).is_ok())
}

/// The members of an enum so far.
#[derive(Default)]
struct Enumeration {
    is_open: bool,
    /// A conditional has come among them, which can move all that follow.
    is_conditional: bool,
    /// Of the last member with a value of its own, which the later ones count from.
    base: Meaning,
}

impl Header {
    fn read(path: FilePath, folders: &[FilePath], dialect: Dialect, files: &dyn Files) -> Header {
        let (mut header, Ok(source)) = (Header::default(), files.text(path)) else { return Header::default() };
        let mut lexer = Lexer::new(path, Some(dialect.comment()));
        let next_line = || {
            let mut tokens = Vec::new();
            (lexer.line(&source.text, &mut tokens).is_ok() && !tokens.is_empty()).then_some(tokens)
        };
        let lines: Vec<_> = std::iter::from_fn(next_line).collect();
        // For each conditional that is open: whether a `-D` can decide it.
        let (mut open, mut members) = (Vec::new(), None::<Enumeration>);
        for (index, line) in lines.iter().enumerate() {
            let is_conditional = open.contains(&true);
            match directive(line) {
                Some((word, test)) if word.starts_with("if") => {
                    open.push(is_setting(test) && !is_guard(word, test, lines.get(index + 1)));
                }
                Some(("elif" | "elseif", test)) => {
                    open.last_mut().into_iter().for_each(|last| *last |= is_setting(test))
                }
                Some(("endif", _)) => _ = open.pop(),
                Some(("define" | "undef" | "set" | "equ" | "equiv", [name, body @ ..])) => {
                    header.define(name.text, Meaning::of(body), is_conditional);
                }
                Some(("include", name)) if !is_conditional => {
                    let name = crate::base::expr::spell(name);
                    header.includes.extend(find_include(name.trim_matches(['"', '<', '>']), path, folders, files));
                }
                Some(_) => {}
                None => header.read_code(line, &mut members, is_conditional),
            }
        }
        header
    }

    fn read_code(&mut self, line: &[Token], members: &mut Option<Enumeration>, is_conditional: bool) {
        if let ([name, Token { kind: Kind::Assign, .. }, value @ ..], None) = (line, &members) {
            return self.define(name.text, Meaning::of(value), is_conditional);
        }
        for part in line.split_inclusive(|token| matches!(&*token.spelling(), "," | "{" | "}")) {
            if part.iter().any(|token| token.is_name("enum")) {
                *members = Some(Enumeration::default());
            }
            let Some(list) = members else { continue };
            list.is_conditional |= is_conditional;
            if let ([name, value @ ..], true) = (part, list.is_open)
                && name.kind == Kind::Name
            {
                if value.first().is_some_and(|first| first.kind == Kind::Assign) {
                    // The compiler of C works it out, so the assembler never sees a comparison in it.
                    list.base = Meaning { compares: false, ..Meaning::of(value) };
                }
                self.define(name.text, list.base.clone(), list.is_conditional);
            }
            match &*part[part.len() - 1].spelling() {
                "{" => list.is_open = true,
                "}" | ";" => *members = None,
                _ => {}
            }
        }
    }

    fn define(&mut self, name: Symbol, meaning: Meaning, is_conditional: bool) {
        self.conditional.extend(is_conditional.then_some(name));
        let known = self.meanings.entry(name).or_default();
        known.names.extend(meaning.names);
        known.compares |= meaning.compares;
    }
}

/// The word of a directive of the preprocessor or of the assembler, and what follows it.
fn directive(line: &[Token]) -> Option<(&'static str, &[Token])> {
    match line {
        [Token { kind: Kind::Hash, .. }, word, rest @ ..] => Some((word.text.as_str(), rest)),
        [first, rest @ ..] => Some((first.text.as_str().strip_prefix('.')?, rest)),
        [] => None,
    }
}

/// Whether a test has a name in it other than those which tell an assembler from a compiler.
fn is_setting(test: &[Token]) -> bool {
    let is_fixed = |name: &str| name == "defined" || name.starts_with("__") || name.ends_with("_ASM");
    Meaning::of(test).names.iter().any(|name| !is_fixed(name.as_str()))
}

/// `#ifndef NAME` above `#define NAME` with no value.
fn is_guard(word: &str, test: &[Token], next: Option<&Vec<Token>>) -> bool {
    let defined = match next.and_then(|line| directive(line)) {
        Some(("define", [name]) | ("set", [name, ..])) => Some(name.text),
        _ => None,
    };
    word == "ifndef" && defined.is_some() && test.first().map(|name| name.text) == defined
}
