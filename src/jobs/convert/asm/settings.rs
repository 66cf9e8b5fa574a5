//! The names in a script that a `-D` option can change. Its assembly has to follow them as it does.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::headers::{Header, Meaning, find_include};
use super::listing::{Entry, Listing};
use super::words::Words;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Source, Span, Symbol};
use crate::formats::bytecode::Field;
use crate::formats::headers::relex;
use crate::languages::rotom::syntax::{
    Declaration, Expr, ExprKind, MenuEntry, Modifier, Pragma, Statement, StatementKind,
};
use crate::languages::rotom::{Decision, Names};

/// A place where the script uses such a name.
pub(super) struct Setting {
    name: Symbol,
    span: Span,
    /// Its value comes from a comparison, which is 1 in Rotom and -1 to GNU as.
    is_compared: bool,
}

/// The names that a script uses and defines, and the files that it includes.
#[derive(Default)]
struct Survey<'t> {
    /// Each with whether it is inside a comparison whose result is an operand.
    uses: Vec<(Symbol, Span, bool)>,
    meanings: FxHashMap<Symbol, Meaning>,
    includes: Vec<&'t str>,
    /// The names that an `#if` tests. Any of them may come from a `-D`, even if it is not defined now.
    switches: Vec<(Symbol, Span)>,
}

pub(super) fn in_rotom(
    file: &[Statement],
    libraries: &[Statement],
    decisions: &[Decision],
    words: &mut Words<'_>,
) -> Vec<Setting> {
    let mut survey = Survey::default();
    // Assembly has only the branch that such a condition took.
    for decision in decisions.iter().filter(|decision| decision.names == Names::Own) {
        survey.operand(&decision.condition, true, decision.span);
    }
    survey.block(file, words.here);
    survey.block(libraries, words.here);
    survey.settings(words)
}

/// For an init script, whose values are strings.
pub(super) fn in_json(source: &Source, words: &mut Words<'_>) -> Vec<Setting> {
    let values =
        source.text.split(':').skip(1).filter_map(|rest| rest.trim_start().strip_prefix('"')?.split('"').next());
    let uses = values.flat_map(|value| {
        let (span, meaning) = (source.span_of(value), Meaning::of(&relex(value, words.here)));
        meaning.names.into_iter().map(move |name| (name, span, meaning.compares))
    });
    Survey { uses: uses.collect(), ..Survey::default() }.settings(words)
}

impl<'t> Survey<'t> {
    fn block(&mut self, block: &'t [Statement], here: Span) {
        for statement in block {
            match &statement.kind {
                StatementKind::Include { path, .. } => self.includes.push(path),
                StatementKind::Define { name, body, .. } => self.define(name.symbol, body, here),
                StatementKind::Alias { name, value } => self.define(name.symbol, &value.to_string(), here),
                StatementKind::Command(call) => {
                    call.arguments.iter().for_each(|value| self.operand(value, false, here))
                }
                StatementKind::Pragma(Pragma::Data { values, .. }) => {
                    values.iter().for_each(|value| self.operand(value, false, here));
                }
                StatementKind::If { branches, .. } => {
                    branches.iter().for_each(|branch| self.test(&branch.condition, here))
                }
                StatementKind::While(branch) => self.test(&branch.condition, here),
                StatementKind::Match(choice) => {
                    let values = choice.cases.iter().flat_map(|case| &case.values);
                    values.chain([&choice.subject]).for_each(|value| self.operand(value, false, here));
                }
                StatementKind::Menu(menu) => {
                    let texts =
                        |entry: &'t MenuEntry| [&entry.text].into_iter().chain(&entry.hover).collect::<Vec<_>>();
                    let options = menu.modifiers.iter().flat_map(|modifier| match modifier {
                        Modifier::Plain(call) => call.arguments.iter().collect(),
                        Modifier::CancelEntry(entry) => texts(entry),
                    });
                    menu.entries
                        .iter()
                        .flat_map(texts)
                        .chain(options)
                        .for_each(|value| self.operand(value, false, here));
                }
                StatementKind::Declare { kind: Declaration::Const, name, value } => {
                    self.define(name.symbol, &value.to_string(), here)
                }
                StatementKind::Declare { value, .. } => self.operand(value, false, here),
                StatementKind::Enum(members) => {
                    members.iter().flat_map(|(_, value)| value).for_each(|value| self.operand(value, true, here))
                }
                StatementKind::Assign { target, value, .. } => {
                    [&**target, value].into_iter().for_each(|side| self.operand(side, false, here))
                }
                StatementKind::For(each) => self.operand(&each.range, false, here),
                StatementKind::Proc(proc) => self.block(&proc.body, here),
                StatementKind::MenuBlock(menu) => {
                    let parts = menu.cases.iter().flat_map(|case| [&case.text, &case.help, &case.guard]);
                    parts.chain([&menu.prompt]).flatten().for_each(|part| self.operand(part, false, here));
                }
                StatementKind::Conditional(branches) => {
                    for branch in branches {
                        let text = branch.condition.iter().map(Expr::to_string).collect::<String>();
                        let names = Meaning::of(&relex(&text, here)).names.into_iter();
                        let names = names.filter(|name| !matches!(name.as_str(), "defined" | "not" | "and" | "or"));
                        self.switches.extend(names.map(|name| (name, branch.at.0.unwrap_or(here))));
                    }
                }
                _ => {}
            }
            statement.blocks().into_iter().for_each(|inner| self.block(inner, here));
        }
    }

    fn define(&mut self, name: Symbol, text: &str, here: Span) {
        let (known, meaning) = (self.meanings.entry(name).or_default(), Meaning::of(&relex(text, here)));
        known.names.extend(meaning.names);
        known.compares |= meaning.compares;
    }

    /// The comparisons at the top of a condition are the game's to make.
    fn test(&mut self, condition: &'t Expr, here: Span) {
        match &condition.kind {
            ExprKind::Binary(operator, left, right) if operator.condition().is_some() => {
                [left, right].into_iter().for_each(|side| self.operand(side, false, here));
            }
            ExprKind::Binary(_, left, right) => [left, right].into_iter().for_each(|side| self.test(side, here)),
            ExprKind::Unary(_, inner) => self.test(inner, here),
            _ => self.operand(condition, false, here),
        }
    }

    fn operand(&mut self, expr: &'t Expr, is_compared: bool, here: Span) {
        let span = expr.at.0.unwrap_or(here);
        match &expr.kind {
            ExprKind::Name(name) => self.uses.push((*name, span, is_compared)),
            ExprKind::Unary(_, inner) => self.operand(inner, is_compared, here),
            ExprKind::Binary(operator, left, right) => {
                let is_compared = is_compared || operator.condition().is_some();
                [left, right].into_iter().for_each(|side| self.operand(side, is_compared, here));
            }
            ExprKind::Call(call) => {
                self.uses.push((call.name.symbol, span, is_compared));
                call.arguments.iter().for_each(|argument| self.operand(argument, is_compared, here));
            }
            ExprKind::Action(body) => self.block(body, here),
            ExprKind::Range { first, end, .. } => {
                [first, end].into_iter().for_each(|bound| self.operand(bound, is_compared, here))
            }
            ExprKind::Text(text) => {
                let placeholders =
                    text.split('{').skip(1).filter_map(|rest| rest.split_once('}')?.0.trim().split_once(' '));
                let names = placeholders.flat_map(|(_, value)| Meaning::of(&relex(value, here)).names);
                self.uses.extend(names.map(|name| (name, span, is_compared)));
            }
            _ => {}
        }
    }

    fn settings(self, words: &mut Words<'_>) -> Vec<Setting> {
        let (disk, script) = (words.converter.disk, words.here.file);
        let used = self.uses.iter().map(|(name, ..)| name).chain(self.meanings.values().flat_map(|it| &it.names));
        for name in used.filter(|name| !self.meanings.contains_key(*name)).collect::<FxHashSet<_>>() {
            words.find_header_of(*name);
        }
        let environment = &disk.project.field().environment.settings;
        let written =
            self.includes.iter().filter_map(|name| find_include(name, script, &environment.include_path, disk));
        let roots: Vec<FilePath> =
            written.chain(environment.prelude.iter().chain(&words.implied_headers).copied()).collect();
        let headers = words.converter.headers.reached_from(roots, disk);
        let mut traced = FxHashMap::default();
        let setting = |&(name, span, is_compared): &(Symbol, Span, bool)| {
            let compares = (*traced.entry(name).or_insert_with(|| self.trace(name, &headers, words)))?;
            Some(Setting { name, span, is_compared: is_compared || compares })
        };
        let switches = self.switches.iter().map(|&(name, span)| Setting { name, span, is_compared: true });
        switches.chain(self.uses.iter().filter_map(setting)).collect()
    }

    /// None for a name that no `-D` changes. Otherwise, whether there is a comparison in its meaning.
    fn trace(&self, name: Symbol, headers: &[Arc<Header>], words: &Words<'_>) -> Option<bool> {
        let (mut pending, mut seen, mut varies, mut compares) = (vec![name], FxHashSet::default(), false, false);
        while let Some(name) = pending.pop() {
            if !seen.insert(name) {
                continue;
            }
            let all = headers.iter().map(|header| &header.meanings).chain([&self.meanings]);
            let meanings: Vec<_> = all.filter_map(|meanings| meanings.get(&name)).collect();
            // Such a name comes from the command line, or from a file that is included under a condition.
            varies |= meanings.is_empty() && words.is_defined(name);
            varies |= headers.iter().any(|header| header.conditional.contains(&name));
            compares |= meanings.iter().any(|meaning| meaning.compares);
            pending.extend(meanings.iter().flat_map(|meaning| &meaning.names));
        }
        varies.then_some(compares)
    }
}

impl Setting {
    pub fn is_named_in(&self, text: &str) -> bool {
        let mut names = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        names.any(|name| self.name == name)
    }

    /// Whether the line that this use became still has the name.
    fn survives_in(&self, listing: &Listing<'_>) -> bool {
        let is_here = |field: &Field| field.span.contains(self.span) || self.span.contains(field.span);
        !self.is_compared
            && listing.entries.iter().any(|entry| match entry {
                Entry::Code { forms, fields } => {
                    // A macro may use an argument only to choose what it emits.
                    let is_call =
                        || fields.iter().all(|field| field.statement.contains(self.span)) && forms[0].len() == 1;
                    forms[0].iter().any(|line| self.is_named_in(line)) && (fields.iter().any(is_here) || is_call())
                }
                Entry::Indented(line) => self.is_named_in(line),
                _ => false,
            })
    }
}

pub(super) fn require_all(settings: &[Setting], listing: &Listing<'_>) -> Result<(), Diagnostic> {
    let Some(Setting { name, span, .. }) = settings.iter().find(|setting| !setting.survives_in(listing)) else {
        return Ok(());
    };
    let message = format!("'{name}' can change with -D, and as assembly this line would not follow it");
    Err(Diagnostic::new(Code::Unconvertible, message)
        .at(*span)
        .note("the file is left as it is, and builds as before")
        .help(format!("let the game decide: put {name} in a variable with a command, and test that variable")))
}
