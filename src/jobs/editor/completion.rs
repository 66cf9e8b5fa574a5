//! The names that fit at the cursor.

use rustc_hash::FxHashSet;

use super::cursor::{Cursor, Place};
use super::document::FileKind;
use super::libraries::{items_of, with_imports};
use super::outline::{ItemKind, items};
use super::scope::Scope;
use super::steps::{self, Wanted};
use super::tokens::Token;
use super::{Document, snippets};
use crate::base::source::{Span, Symbol};
use crate::languages::commands::{Context, Kind, Operand, ValueKind};
use crate::languages::rotom::STEPS;
use crate::languages::rotom::syntax::OBSERVATIONS;

/// A longer list is cut, and the editor asks again as the word grows.
const MOST_COMPLETIONS: usize = 600;

const STATEMENT_WORDS: &str = "script action alias if else endif while endwhile match case endmatch break continue \
    const enum text import var for endfor proc endproc menu cancel endmenu";
const EXPRESSION_WORDS: &str = "and or not true false then do with as format action";
const PLACEHOLDERS: [&str; 6] = ["PLAYER", "RIVAL", "ITEM", "SPECIES", "MOVE", "NUMBER"];
/// The fields of an event that take a constant, in any tree's spelling.
const EVENT_FIELDS: [(&str, ValueKind); 5] = [
    ("hidden_flag", ValueKind::Flag),
    ("eventFlag", ValueKind::Flag),
    ("var", ValueKind::Variable),
    ("dest_header_id", ValueKind::Map),
    ("header", ValueKind::Map),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CompletionKind {
    Command,
    Label,
    Variable,
    Constant,
    Keyword,
    ControlCode,
    Snippet,
}

pub(crate) struct Completion {
    pub name: String,
    pub kind: CompletionKind,
    pub detail: Option<String>,
    /// What a snippet inserts, with `${1:name}` where its user types.
    pub body: Option<String>,
}

pub(crate) struct Completions {
    /// What a completion replaces.
    pub word: Span,
    /// The best first.
    pub items: Vec<Completion>,
    /// An argument of a known kind belongs here, so the list is worth showing unasked.
    pub is_expected: bool,
}

/// Which names come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// Of the right kind, and of this script or its map.
    Own,
    Fitting,
    /// Another name for one that fits, such as the first of a group of items.
    Alias,
    Possible,
}

#[derive(Clone, Copy)]
struct Candidate {
    name: &'static str,
    kind: CompletionKind,
    rank: Rank,
}

pub(crate) fn complete(document: &Document<'_>, offset: usize) -> Completions {
    let (text, tokens) = (document.source.text.as_str(), document.tokens());
    let cursor = Cursor::at(offset, text, &tokens, document.is_rotom());
    let (before, typed) = (&text[..cursor.word.start], &text[cursor.word.start..offset]);
    let items = match (document.kind, cursor.place) {
        (FileKind::Bank, _) | (FileKind::Rotom, Place::Text) => control_codes(document, before),
        (FileKind::Data, _) => {
            let key =
                before.rsplit('"').nth(2).filter(|_| document.project().maps.is_events_file(document.source.path));
            let kind = EVENT_FIELDS.iter().find(|(field, _)| key == Some(*field)).map(|(_, kind)| *kind);
            let search = kind.and_then(|_| Search::new(document, &[], typed));
            search.map_or_else(Vec::new, |mut search| {
                search.constants(kind, false);
                search.finish(Vec::new())
            })
        }
        (_, Place::Nothing | Place::Text) => Vec::new(),
        (_, place) => Search::new(document, &tokens, typed)
            .map(|search| search.in_code(place, cursor.word.start))
            .unwrap_or_default(),
    };
    let is_expected = match cursor.place {
        Place::Argument(call) if document.is_code() && typed.is_empty() => {
            let parameters = Scope::of(document, &tokens).and_then(|mut scope| scope.parameters(call));
            let operand = parameters.and_then(|(_, parameters)| parameters.get(call.position)?.operand);
            operand.is_some_and(|it| it.kind.is_relative() || it.takes().is_some_and(|kind| kind != ValueKind::Number))
        }
        _ => false,
    };
    Completions { word: document.source.span(cursor.word), items, is_expected }
}

/// They are offered after a brace, and in Rotom anywhere in a string where no word is being typed.
fn control_codes(document: &Document<'_>, before: &str) -> Vec<Completion> {
    let Ok(charmap) = document.project().banks.charmap(document.disk()) else { return Vec::new() };
    let has_brace = before.ends_with('{');
    let placeholders = PLACEHOLDERS.into_iter().filter(|_| document.is_rotom());
    let mut names: Vec<_> = charmap.commands().map(|(name, _)| name).chain(placeholders).collect();
    names.sort_unstable();
    names.dedup();
    let completion = |name: &str| Completion {
        name: if has_brace { name.to_owned() } else { format!("{{{name}}}") },
        kind: CompletionKind::ControlCode,
        detail: Some("a control code".into()),
        body: None,
    };
    names.into_iter().filter(|_| has_brace || document.is_rotom()).map(completion).collect()
}

struct Search<'a> {
    document: &'a Document<'a>,
    tokens: &'a [Token<'a>],
    scope: Scope<'a>,
    typed: &'a str,
    found: Vec<Candidate>,
}

impl<'a> Search<'a> {
    fn new(document: &'a Document<'a>, tokens: &'a [Token<'a>], typed: &'a str) -> Option<Search<'a>> {
        Some(Search { document, tokens, scope: Scope::of(document, tokens)?, typed, found: Vec::new() })
    }

    fn in_code(mut self, place: Place<'_>, offset: usize) -> Vec<Completion> {
        let (is_rotom, mut snippets) = (self.document.is_rotom(), Vec::new());
        let is_test = self.document.project().is_test_file(self.document.source.path);
        let before = &self.tokens[..self.tokens.partition_point(|token| token.start < offset)];
        match place {
            Place::Argument(call) if let Some((words, wanted)) = steps::argument(call, before).filter(|_| is_test) => {
                self.add(words.split_whitespace().map(Symbol::new), CompletionKind::Keyword, Rank::Own);
                self.step_argument(wanted, before);
            }
            Place::Statement { is_movement, previous } => {
                let movements: FxHashSet<_> = self.scope.commands.names(Context::Action).map(Symbol::folded).collect();
                let goes_on_moving = |name: &str| {
                    movements.contains(&Symbol::new(name).folded()) && !name.eq_ignore_ascii_case("endmovement")
                };
                // Nothing tells a label of code from one of movements in assembly, until its first line.
                let moves = if is_rotom { Some(is_movement) } else { previous.map(goes_on_moving) };
                self.commands(moves, &movements);
                if is_test {
                    let words = STEPS.iter().map(|(word, _)| *word).chain(["test", "endtest", "until", "unless"]);
                    self.add(words.map(Symbol::new), CompletionKind::Keyword, Rank::Own);
                } else if moves != Some(true) && self.document.family().is_field() {
                    snippets = snippets::all(self.document, &self.scope);
                }
                if is_rotom && !is_movement {
                    self.keywords(STATEMENT_WORDS);
                    self.items(&[ItemKind::Proc, ItemKind::Variable], Rank::Own);
                    // An assignment starts with one of these.
                    if !self.typed.is_empty() {
                        self.constants(Some(ValueKind::Flag), true);
                    }
                }
            }
            Place::Argument(call) => {
                let parameters = self.scope.parameters(call).filter(|_| self.document.family().is_field());
                self.operand(parameters.and_then(|(_, parameters)| parameters.get(call.position)?.operand));
            }
            _ => {
                self.operand(None);
                self.keywords(EXPRESSION_WORDS);
                self.add(self.scope.commands.clone().names(Context::Code), CompletionKind::Command, Rank::Possible);
            }
        }
        self.finish(snippets)
    }

    fn step_argument(&mut self, wanted: Wanted, before: &[Token<'_>]) {
        let commands = self.scope.commands.clone();
        match wanted {
            Wanted::Constants(kinds) => {
                kinds.iter().for_each(|kind| self.constants(Some(*kind), false));
                self.items(&[ItemKind::Constant, ItemKind::Variable], Rank::Possible);
            }
            // A script may have taken the player back to a map that was named earlier.
            Wanted::Objects => {
                for (age, names) in steps::objects(self.document, before).into_iter().enumerate() {
                    self.add(
                        names.into_iter(),
                        CompletionKind::Constant,
                        if age == 0 { Rank::Own } else { Rank::Possible },
                    );
                }
            }
            Wanted::Commands => self.add(commands.names(Context::Code), CompletionKind::Command, Rank::Fitting),
            Wanted::Condition => {
                self.add(OBSERVATIONS.into_iter().map(Symbol::new), CompletionKind::Keyword, Rank::Own);
                self.keywords("and or not true false");
                self.operand(None);
                self.add(commands.names(Context::Code), CompletionKind::Command, Rank::Possible);
            }
            Wanted::Nothing => {}
        }
    }

    fn operand(&mut self, operand: Option<Operand>) {
        let labels = [ItemKind::Script, ItemKind::Label];
        match operand.map(|operand| (operand.kind, operand.takes(), operand.reads_variable())) {
            Some((Kind::Code, ..)) => self.items(&labels, Rank::Own),
            Some((Kind::Action, ..)) => {
                self.items(&[ItemKind::Action], Rank::Own);
                self.items(if self.document.is_rotom() { &[] } else { &labels[1..] }, Rank::Possible);
                self.keywords(if self.document.is_rotom() { "action" } else { "" });
            }
            Some((_, Some(kind), takes_variables)) if kind != ValueKind::Number => {
                self.constants(Some(kind), takes_variables);
                self.items(&[ItemKind::Constant, ItemKind::Variable], Rank::Possible);
            }
            _ => {
                self.constants(None, true);
                self.items(&[ItemKind::Constant, ItemKind::Variable, ItemKind::Proc], Rank::Own);
                self.items(&labels, Rank::Possible);
            }
        }
    }

    fn add(&mut self, names: impl Iterator<Item = Symbol>, kind: CompletionKind, rank: Rank) {
        let names = names.map(Symbol::as_str).filter(|name| matches(name, self.typed));
        self.found.extend(names.map(|name| Candidate { name, kind, rank }));
    }

    fn keywords(&mut self, words: &str) {
        self.add(words.split_whitespace().map(Symbol::new), CompletionKind::Keyword, Rank::Fitting);
    }

    /// With `moves` None, both commands and movements.
    fn commands(&mut self, moves: Option<bool>, movements: &FxHashSet<Symbol>) {
        let mut names: Vec<_> = self.scope.assembler.symbols().macros().map(|definition| definition.name).collect();
        if self.document.is_rotom() {
            names.extend([Context::Code, Context::Action].into_iter().flat_map(|it| self.scope.commands.names(it)));
        }
        let moves = moves.filter(|_| self.document.family().is_field());
        let fits = |name: &Symbol| moves.is_none_or(|moves| moves == movements.contains(&name.folded()));
        self.add(names.into_iter().filter(fits), CompletionKind::Command, Rank::Fitting);
    }

    /// What the file itself defines.
    fn items(&mut self, kinds: &[ItemKind], rank: Rank) {
        let document = self.document;
        let libraries = if document.is_rotom() { with_imports(document.source.clone(), document) } else { Vec::new() };
        let imported = libraries.iter().skip(1).flat_map(|library| items_of(library));
        let imported = imported.filter(|item| !matches!(item.kind, ItemKind::Variable | ItemKind::Label));
        for item in items(document, self.tokens).into_iter().chain(imported).filter(|item| kinds.contains(&item.kind)) {
            let kind = match item.kind {
                ItemKind::Script | ItemKind::Label | ItemKind::Action => CompletionKind::Label,
                ItemKind::Proc => CompletionKind::Command,
                ItemKind::Variable => CompletionKind::Variable,
                ItemKind::Constant => CompletionKind::Constant,
            };
            self.add([item.name].into_iter(), kind, rank);
        }
    }

    fn constants(&mut self, wanted: Option<ValueKind>, takes_variables: bool) {
        wanted.into_iter().for_each(|kind| self.scope.include_kind(kind));
        let (scope, symbols) = (&self.scope, self.scope.assembler.symbols());
        let built_in = scope.commands.constant_names().filter(|_| self.document.is_rotom());
        let names = symbols.constant_names().chain(built_in).filter(|name| matches(name.as_str(), self.typed));
        self.found.extend(names.filter(|name| !name.as_str().starts_with("__")).filter_map(|name| {
            let kind = scope.kind_of(name);
            let is_own = || symbols.place_of(name).is_some_and(|place| scope.own_headers.contains(&place.file));
            let rank = match (kind, wanted) {
                (Some(kind), Some(wanted)) if scope.commands.kind_fits(kind, wanted) && is_own() => Rank::Own,
                (Some(kind), Some(wanted)) if scope.commands.kind_fits(kind, wanted) => {
                    if symbols.alias_chain(name).nth(1).is_some() { Rank::Alias } else { Rank::Fitting }
                }
                (Some(ValueKind::Variable), Some(_)) if takes_variables => Rank::Possible,
                (_, Some(_)) => return None,
                (Some(ValueKind::Variable | ValueKind::Flag), None) => Rank::Fitting,
                (_, None) => Rank::Possible,
            };
            let is_variable = kind == Some(ValueKind::Variable);
            let kind = if is_variable { CompletionKind::Variable } else { CompletionKind::Constant };
            Some(Candidate { name: name.as_str(), kind, rank })
        }));
    }

    fn finish(mut self, mut snippets: Vec<Completion>) -> Vec<Completion> {
        let starts_otherwise =
            |name: &str| !name.get(..self.typed.len()).is_some_and(|it| it.eq_ignore_ascii_case(self.typed));
        self.found.sort_unstable_by_key(|found| (starts_otherwise(found.name), found.rank, found.name));
        let mut seen = FxHashSet::default();
        let best = self.found.iter().filter(|found| seen.insert(found.name)).take(MOST_COMPLETIONS);
        let mut items: Vec<_> = best.map(|found| self.completion(*found)).collect();
        snippets.retain(|snippet| matches(&snippet.name, self.typed));
        items.append(&mut snippets);
        items
    }

    fn completion(&self, Candidate { name, kind, .. }: Candidate) -> Completion {
        let symbol = Symbol::new(name);
        let detail = match kind {
            CompletionKind::Command => self.scope.assembler.symbols().find_macro(symbol).map(|it| it.signature()),
            CompletionKind::Constant | CompletionKind::Variable => self
                .scope
                .value_of(symbol)
                .map(|value| format!("{}, {value}", self.scope.kind_of(symbol).map_or("a constant", ValueKind::noun))),
            _ => None,
        };
        Completion { name: name.into(), kind, detail, body: None }
    }
}

/// Whether `name` has the typed letters in their order, in any case.
pub(super) fn matches(name: &str, typed: &str) -> bool {
    let mut letters = name.bytes();
    typed.bytes().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
}
