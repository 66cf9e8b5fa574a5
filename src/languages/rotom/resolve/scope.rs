//! What each name means at one point of a file.

use rustc_hash::{FxHashMap, FxHashSet};

use super::bindings::{Bindings, Bound};
use super::conditional::Decision;
use super::expansions::Expansions;
use super::labels::Labels;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{Condition, VarId};
use crate::base::source::{FilePath, Files, Span, Symbol};
use crate::formats::bytecode::{NameKind, NameUse};
use crate::languages::asm::Assembler;
use crate::languages::commands::{Command, Commands, Role, ValueKind};
use crate::languages::rotom::instruction::{Constant, ConstantKind};
use crate::languages::rotom::reporter::{Checked, Reporter};
use crate::languages::rotom::syntax::{Expr, Name, NodeKind, SyntaxTree};
use crate::languages::rotom::{Host, Job};

/// Something that gives the assembler names or macros.
pub(in crate::languages::rotom) enum Directive {
    Include {
        path: String,
        angled: bool,
        span: Span,
    },
    /// A header that the script needs and does not include.
    ImpliedInclude(FilePath),
    /// `rest` is all that follows the name.
    Define {
        name: Symbol,
        rest: String,
        span: Span,
    },
}

impl Directive {
    pub fn run(&self, assembler: &mut Assembler) -> Result<(), Diagnostic> {
        match self {
            Directive::Include { path, angled, span } => assembler.include(path, !angled, *span),
            Directive::ImpliedInclude(path) => assembler.include_path(*path),
            Directive::Define { name, rest, span } => return assembler.define(*name, rest, *span),
        }
        Ok(())
    }
}

pub(super) struct Alias {
    pub constant: Checked<Constant>,
    pub span: Span,
    pub is_used: bool,
    /// The header's constant that it is another name for.
    pub original: Option<Symbol>,
    /// For one that was written as a `#define`: the text that C would paste in its place.
    pub pasted: Option<String>,
}

/// A name is a binding, else an alias, else a constant of the headers, else one that the language or the database has.
/// Aliases hold to the end of the file, whichever block they stand in.
pub(in crate::languages::rotom) struct Scope<'a> {
    pub assembler: Assembler<'a>,
    pub commands: &'a Commands,
    pub host: &'a dyn Host,
    pub reporter: Reporter,
    /// None for a file that was not written in Rotom.
    pub syntax: Option<&'a SyntaxTree<'a>>,
    pub(super) labels: Labels,
    pub(super) bindings: Bindings,
    /// An `#if` or an `if` on a `const` has left out code, or a proc may never be called. Any alias may be used there.
    pub(super) has_skipped_code: bool,
    /// The outcome of each `#if` so far.
    pub decisions: Vec<Decision>,
    /// Outcomes that hold in place of the real ones.
    pub assumed: &'a [Decision],
    /// The file being compiled.
    pub(super) path: FilePath,
    /// The first definition of every alias in the file, to explain a use that comes too early.
    pub(super) declared_aliases: FxHashMap<Symbol, Span>,
    pub(super) expansions: Expansions,
    files: &'a dyn Files,
    aliases: FxHashMap<Symbol, Alias>,
    /// The names that have been looked up in the headers since the last directive, found or not.
    constants: FxHashMap<Symbol, Option<Constant>>,
    /// Kept, since each suggestion searches every name.
    undefined: FxHashMap<Symbol, Diagnostic>,
    /// Names for which the headers have been searched.
    searched: FxHashSet<Symbol>,
    directives: Vec<Directive>,
    uses: Option<Vec<NameUse>>,
}

/// What outlives the names of a file.
pub(in crate::languages::rotom) struct Finished<'a> {
    pub assembler: Assembler<'a>,
    pub reporter: Reporter,
    pub directives: Vec<Directive>,
    pub uses: Vec<NameUse>,
}

impl<'a> Scope<'a> {
    pub fn new(mut job: Job<'a>, syntax: Option<&'a SyntaxTree<'a>>) -> Scope<'a> {
        job.assembler.include_prelude();
        Scope { syntax, ..Scope::around(job) }
    }

    /// With whatever the job's assembler has read.
    pub(super) fn around(Job { path, assembler, commands, host, files, records_uses }: Job<'a>) -> Scope<'a> {
        let mut reporter = Reporter::new(path);
        reporter.names_are_missing = assembler.is_incomplete();
        Scope {
            assembler,
            commands,
            host,
            reporter,
            syntax: None,
            labels: Labels::default(),
            bindings: Bindings::default(),
            has_skipped_code: false,
            decisions: Vec::new(),
            assumed: &[],
            path,
            declared_aliases: FxHashMap::default(),
            expansions: Expansions::default(),
            files,
            aliases: FxHashMap::default(),
            constants: FxHashMap::default(),
            undefined: FxHashMap::default(),
            searched: FxHashSet::default(),
            directives: Vec::new(),
            uses: records_uses.then(Vec::new),
        }
    }

    pub fn finish(mut self) -> Finished<'a> {
        // An error may have kept a use of an alias from being seen.
        if !self.reporter.has_errors() && !self.has_skipped_code {
            let mut unused: Vec<_> = self.aliases.iter().filter(|(_, alias)| !alias.is_used).collect();
            unused.sort_by_key(|(name, _)| **name);
            for (name, alias) in unused {
                let warning = Diagnostic::new(Code::UnusedAlias, format!("Alias '{name}' is never used"));
                self.reporter.report(warning.at(alias.span).help("remove it"));
            }
        }
        if let Some(tree) = self.syntax.filter(|_| self.uses.is_some()) {
            for span in tree.names_in_errors() {
                self.note_use_of_any_kind(Name { symbol: Symbol::new(tree.source.slice(span)), at: span.into() });
            }
        }
        let mut uses = self.uses.unwrap_or_default();
        uses.sort_by_key(|name| name.span.start);
        uses.dedup_by_key(|name| name.span);
        Finished { assembler: self.assembler, reporter: self.reporter, directives: self.directives, uses }
    }

    pub fn role(&mut self, role: Role) -> Checked<&'a Command> {
        self.reporter.check_once(self.commands.role(role), self.reporter.here)
    }

    /// The expression as its author wrote it.
    pub fn spelling(&self, expr: &Expr) -> String {
        let written = self.syntax.zip(expr.at.0).map(|(tree, span)| tree.source.slice(span).to_owned());
        written.unwrap_or_else(|| expr.to_string())
    }

    pub fn is_parenthesized(&self, expr: &Expr) -> bool {
        self.syntax.zip(expr.at.0).is_some_and(|(tree, span)| {
            tree.nodes_starting_at(span).any(|node| node.kind() == NodeKind::Parenthesized && node.span() == span)
        })
    }

    pub(super) fn run(&mut self, directive: Directive) {
        if let Err(problem) = directive.run(&mut self.assembler) {
            self.reporter.report(problem);
        }
        self.reporter.names_are_missing |= self.assembler.is_incomplete();
        self.constants.clear();
        self.expansions.clear();
        self.directives.push(directive);
    }

    pub fn include(&mut self, path: &str, angled: bool, span: Span) {
        // The macro file has been read, and not every one can be read twice.
        let is_read = |file: &FilePath| {
            file.as_str().strip_suffix(path).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
        };
        if !self.host.has_headers() || self.assembler.prelude().last().is_some_and(is_read) {
            return;
        }
        let before = self.assembler.offset();
        self.run(Directive::Include { path: path.to_owned(), angled, span });
        if self.assembler.offset() != before {
            let error = Diagnostic::new(Code::IncludeEmitsBytes, format!("'{path}' holds assembly, not just names"));
            let help = format!("if it is the jump table, write '#pragma table \"{path}\"'");
            self.reporter.report(error.at(span).help(help));
        }
    }

    pub(super) fn alias(&self, name: Symbol) -> Option<&Alias> {
        self.aliases.get(&name)
    }

    /// Gives the alias that the name had until now.
    pub(super) fn set_alias(&mut self, name: Symbol, alias: Option<Alias>) -> Option<Alias> {
        match alias {
            Some(alias) => self.aliases.insert(name, alias),
            None => self.aliases.remove(&name),
        }
    }

    /// With the file's constants, as if they were aliases too.
    pub(super) fn take_aliases(&mut self) -> Vec<(Symbol, Alias)> {
        let constants = self.bindings.take_constants().into_iter().filter_map(|(name, binding)| {
            let (constant, span, original) = (Ok(binding.constant()?), binding.span, binding.original);
            Some((name, Alias { constant, span, is_used: true, original, pasted: None }))
        });
        self.aliases.drain().chain(constants).collect()
    }

    /// Whether the name means something that the C preprocessor cannot see.
    pub(super) fn is_beyond_headers(&self, name: Symbol) -> bool {
        self.bindings.get(name).is_some()
            || self.aliases.contains_key(&name)
            || self.assembler.place_of(name).is_none() && self.built_in(name).is_some()
    }

    fn built_in(&self, name: Symbol) -> Option<i64> {
        let condition = Condition::from_name(name.as_str()).map(|condition| condition.code().into());
        condition.or_else(|| self.commands.constant(name))
    }

    /// The meaning that a name has now, if it has one. This reports nothing and reads no header.
    pub fn peek(&mut self, name: Symbol) -> Option<Constant> {
        if let Some(binding) = self.bindings.get(name) {
            return binding.constant();
        }
        match self.aliases.get(&name) {
            Some(alias) => alias.constant.ok(),
            None => self.header_constant(name, self.reporter.here)?.ok(),
        }
    }

    /// The meaning of a name that the script uses, or None when it has none yet.
    pub fn constant(&mut self, name: Symbol, span: Span) -> Option<Checked<Constant>> {
        if let Some(binding) = self.bindings.get(name) {
            let (code, what) = match binding.bound {
                Bound::Constant(constant) => return Some(constant),
                Bound::Text(_) | Bound::String(_) => (Code::MisplacedString, "a string"),
                Bound::Label(_) => (Code::LabelAsValue, "a label"),
                Bound::Action(_) => (Code::MisplacedAction, "an action"),
            };
            let error = Diagnostic::new(code, format!("'{name}' is {what}, but a number is needed here"));
            return Some(self.reporter.fail(error.help("check the order of the arguments"), span.into()));
        }
        if let Some(alias) = self.aliases.get_mut(&name) {
            alias.is_used = true;
            return Some(alias.constant);
        }
        let constant = self.header_constant(name, span)?;
        Some(self.reporter.check(constant, span))
    }

    fn header_constant(&mut self, name: Symbol, span: Span) -> Option<Result<Constant, Diagnostic>> {
        if let Some(known) = self.constants.get(&name) {
            return known.map(Ok);
        }
        let value = self.assembler.constant(name, span).or_else(|| self.built_in(name).map(Ok));
        let constant = match value.transpose() {
            Ok(value) => value.map(|value| Constant { value, kind: self.kind_of(name, value) }),
            Err(error) => return Some(Err(error)),
        };
        self.constants.insert(name, constant);
        constant.map(Ok)
    }

    fn kind_of(&self, name: Symbol, value: i64) -> ConstantKind {
        // Flags and small values look alike, so only a name can tell a condition which one it has.
        if self.assembler.alias_chain(name).any(|name| is_named_as_flag(name) || self.commands.is_flag(name)) {
            return ConstantKind::Flag;
        }
        let kind = self.commands.constant_kind(name, value, self.assembler.symbols(), self.files);
        kind.map_or_else(|| self.kind_by_name(name, value), ConstantKind::Named)
    }

    /// For a name that no list of the tree defines. A price may have a saved variable's number by chance.
    pub(super) fn kind_by_name(&self, name: Symbol, value: i64) -> ConstantKind {
        let variables = self.commands.variables();
        let is_meant = |id: VarId| name.as_str().starts_with("VAR_") || variables.local.contains(&id.0);
        match variables.get(value) {
            Some(variable) if is_meant(variable) => ConstantKind::Named(ValueKind::Variable),
            _ => ConstantKind::Number,
        }
    }

    /// Like [`Scope::constant`], but includes the header that defines the name if need be.
    pub fn find(&mut self, name: Symbol, span: Span) -> Option<Checked<Constant>> {
        self.constant(name, span).or_else(|| {
            if self.declared_aliases.contains_key(&name) || !self.searched.insert(name) {
                return None;
            }
            let (header, rival) = match self.host.headers_defining(name)[..] {
                [] => return None,
                [header] => (header, None),
                [header, rival, ..] => (header, Some(rival)),
            };
            self.run(Directive::ImpliedInclude(header));
            let Some(rival) = rival else { return self.constant(name, span) };
            let error =
                Diagnostic::new(Code::AmbiguousSymbol, format!("Both '{header}' and '{rival}' define '{name}'"));
            Some(self.reporter.fail(error.help("include the one that you mean"), span.into()))
        })
    }

    /// Why a name has no value here.
    pub fn undefined(&mut self, name: Symbol) -> Diagnostic {
        let error = Diagnostic::new(Code::UndefinedSymbol, format!("Undefined symbol: '{name}'"));
        if let Some(&span) = self.declared_aliases.get(&name) {
            return error.also(span, "defined only from here on").help("move the alias above its first use");
        }
        if self.labels.contains(name) {
            let error =
                Diagnostic::new(Code::LabelAsValue, format!("'{name}' is a label, but a number is needed here"));
            return error.help("check the order of the arguments; only jumps, calls and movements take labels");
        }
        if self.commands.has_command(name) {
            return error
                .help(format!("it is a command: in a condition, write '{name}(...)' with its arguments inside"));
        }
        if self.reporter.names_are_missing || self.reporter.is_stopped() {
            return error;
        }
        let known = self
            .aliases
            .keys()
            .copied()
            .chain(self.bindings.names())
            .chain(self.labels.names())
            .chain(self.assembler.constant_names());
        let known = known.chain(self.commands.constant_names()).map(Symbol::as_str);
        let help = match self.host.has_headers() {
            true if self.host.tested_folder().is_some() => {
                "a test cannot see what a map's script defines: move that to a library, and import it in both files"
            }
            true => "include the header that defines it, or write 'alias VALUE as NAME' above",
            false => "write 'alias VALUE as NAME' above: outside a project, headers are not read",
        };
        self.undefined.entry(name).or_insert_with(|| error.help(help).suggest(name.as_str(), known)).clone()
    }

    /// How a fix should write a variable: by the headers' name for it, else as a number.
    pub fn variable_name(&mut self, variable: VarId) -> String {
        let digits = format!("{:02X}", variable.0 & 0xFF);
        let is_candidate = |name: &Symbol| name.as_str().starts_with("VAR_") && name.as_str().ends_with(&digits);
        let candidates: Vec<_> = self.assembler.constant_names().filter(is_candidate).collect();
        let names =
            candidates.into_iter().filter(|name| self.peek(*name).is_some_and(|it| it.value == i64::from(variable.0)));
        names.min().map_or_else(|| variable.to_string(), |name| name.to_string())
    }

    /// Adds to the table of uses. `definition` is only asked for when that table is wanted.
    pub(super) fn note_use(&mut self, name: Name, definition: impl FnOnce(&Self) -> Option<(NameKind, Span)>) {
        let Some(mut span) = name.at.0.filter(|span| self.uses.is_some() && span.file == self.path) else { return };
        // An expression's span takes in the parentheses and the dot that may stand around a name.
        if let Some(start) = self.syntax.and_then(|tree| tree.source.slice(span).find(name.symbol.as_str())) {
            let start = span.range().start + start;
            span = Span::new(span.file, start..start + name.symbol.as_str().len());
        }
        let definition = definition(self);
        let as_defined =
            self.assembler.find_macro(name.symbol).filter(|_| matches!(definition, Some((NameKind::Macro, _))));
        let stands_for = self.stands_for(name.symbol).filter(|_| matches!(definition, Some((NameKind::Constant, _))));
        let name = as_defined.map_or(name.symbol, |definition| definition.name);
        self.uses.get_or_insert_default().push(NameUse { name, span, definition, stands_for });
    }

    pub(super) fn note_constant(&mut self, name: Name) {
        self.note_use(name, |scope| scope.constant_definition(name.symbol));
    }

    pub(super) fn note_label(&mut self, name: Name) {
        match self.bindings.get(name.symbol) {
            Some(_) => self.note_constant(name),
            None => self.note_use(name, |scope| scope.label_definition(name.symbol)),
        }
    }

    pub(super) fn note_command(&mut self, name: Name) {
        self.note_use(name, |scope| scope.macro_definition(name.symbol));
    }

    /// For a name whose place does not tell what it should be, as on a line with an error.
    pub(super) fn note_use_of_any_kind(&mut self, name: Name) {
        self.note_use(name, |scope| {
            let symbol = name.symbol;
            let label = scope.label_definition(symbol).filter(|_| scope.bindings.get(symbol).is_none());
            let own = label.or_else(|| scope.constant_definition(symbol));
            own.or_else(|| scope.macro_definition(symbol))
        });
    }

    /// For an alias or a define that is only another name: the last name of that chain, and where it is defined.
    fn stands_for(&self, name: Symbol) -> Option<(Symbol, Span)> {
        let last = match self.aliases.get(&name) {
            _ if let Some(binding) = self.bindings.get(name) => self.assembler.alias_chain(binding.original?).last(),
            Some(alias) => self.assembler.alias_chain(alias.original?).last(),
            None => self.assembler.alias_chain(name).skip(1).last(),
        }?;
        Some((last, self.assembler.place_of(last)?))
    }

    fn constant_definition(&self, name: Symbol) -> Option<(NameKind, Span)> {
        let bound = self.bindings.get(name).map(|binding| binding.span);
        let alias = bound.or_else(|| self.aliases.get(&name).map(|alias| alias.span));
        Some((NameKind::Constant, alias.or_else(|| self.assembler.place_of(name))?))
    }

    fn label_definition(&self, name: Symbol) -> Option<(NameKind, Span)> {
        Some((NameKind::Label, self.labels.get(name)?.span))
    }

    fn macro_definition(&self, name: Symbol) -> Option<(NameKind, Span)> {
        Some((NameKind::Macro, self.assembler.find_macro(name)?.span))
    }
}

pub(super) fn is_named_as_flag(name: Symbol) -> bool {
    name.as_str().starts_with("FLAG_")
}
