//! What names mean at one point of a file, and the values of constant expressions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Host;
use super::syntax::{At, BinaryOp, Call, Expr, ExprKind, Name, UnaryOp, parse_expression};
use crate::base::diagnostic::{Code, Diagnostic, MAX_ERRORS};
use crate::base::game::Condition;
use crate::base::source::{FilePath, Span, Symbol};
use crate::languages::asm::Assembler;
use crate::languages::commands::{Command, Commands, Context, Role};

/// An error that has been recorded, here or where a name got its meaning.
#[derive(Clone, Copy)]
pub(super) struct Reported;

pub(super) type Checked<T> = Result<T, Reported>;

struct Alias {
    value: Checked<i64>,
    is_flag: bool,
    span: Span,
    used: bool,
}

pub(super) struct Scope<'a> {
    pub assembler: Assembler<'a>,
    pub commands: &'a Commands,
    pub host: &'a dyn Host,
    /// Stands in for a part of the tree that has no position.
    pub here: Span,
    /// The file's labels and all its aliases, only to explain a name that has no value here.
    pub labels: Vec<Symbol>,
    pub all_aliases: FxHashMap<Symbol, Span>,
    aliases: FxHashMap<Symbol, Alias>,
    /// Reported once, since each suggestion searches every name.
    undefined: FxHashMap<Symbol, Diagnostic>,
    searched: FxHashSet<Symbol>,
    said: FxHashSet<String>,
    problems: Vec<Diagnostic>,
    stopped: bool,
}

impl<'a> Scope<'a> {
    pub fn new(path: FilePath, mut assembler: Assembler<'a>, commands: &'a Commands, host: &'a dyn Host) -> Scope<'a> {
        assembler.include_prelude();
        Scope {
            assembler,
            commands,
            host,
            here: Span::new(path, 0..0),
            labels: Vec::new(),
            all_aliases: FxHashMap::default(),
            aliases: FxHashMap::default(),
            undefined: FxHashMap::default(),
            searched: FxHashSet::default(),
            said: FxHashSet::default(),
            problems: Vec::new(),
            stopped: false,
        }
    }

    pub fn span(&self, at: At) -> Span {
        at.0.unwrap_or(self.here)
    }

    pub fn problems(&self) -> &[Diagnostic] {
        &self.problems
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped
    }

    pub fn report(&mut self, problem: Diagnostic) -> Reported {
        let follows = self.assembler.is_incomplete()
            && matches!(problem.code, Code::UndefinedSymbol | Code::UnknownCommand | Code::UnboundRole);
        if follows || self.stopped || self.problems.last() == Some(&problem) {
            return Reported;
        }
        let (span, is_error) = (problem.span().unwrap_or(self.here), problem.is_error());
        self.stopped = problem.code == Code::Limit;
        self.problems.push(problem);
        // Warnings do not count, so the list is only searched for each of a bounded number of errors.
        if is_error && self.problems.iter().filter(|problem| problem.is_error()).count() >= MAX_ERRORS {
            self.problems
                .push(Diagnostic::new(Code::Limit, format!("Stopping this file after {MAX_ERRORS} errors")).at(span));
            self.stopped = true;
        }
        Reported
    }

    pub fn check<T>(&mut self, result: Result<T, Diagnostic>, span: Span) -> Checked<T> {
        result.map_err(|problem| self.report(if problem.span().is_some() { problem } else { problem.at(span) }))
    }

    /// For a fault of the project, which each use would only repeat.
    pub fn check_once<T>(&mut self, result: Result<T, Diagnostic>, span: Span) -> Checked<T> {
        match result {
            Err(problem) if !self.said.insert(problem.message.clone()) => Err(Reported),
            result => self.check(result, span),
        }
    }

    pub fn report_all(&mut self, problems: Vec<Diagnostic>) -> Reported {
        problems.into_iter().fold(Reported, |_, problem| self.report(problem))
    }

    pub fn role(&mut self, role: Role) -> Checked<&'a Command> {
        self.check_once(self.commands.role(role), self.here)
    }

    pub fn fail<T>(&mut self, problem: Diagnostic, at: At) -> Checked<T> {
        let span = self.span(at);
        Err(self.report(problem.at(span)))
    }

    pub fn report_at(&mut self, problem: Diagnostic, at: At) {
        let span = self.span(at);
        self.report(problem.at(span));
    }

    /// Everything that went wrong, in the order of the source, and what was assembled.
    pub fn finish(mut self) -> (crate::formats::bytecode::Program, Vec<Diagnostic>) {
        // An error may have kept a use of an alias from being seen.
        if !crate::base::diagnostic::has_errors(&self.problems) {
            for (name, alias) in std::mem::take(&mut self.aliases) {
                self.warn_if_unused(name, &alias);
            }
        }
        let (mut program, mut problems) = self.assembler.finish();
        program.labels.retain(|label| !label.name.as_str().starts_with(super::step::GENERATED));
        problems.retain(|_| !self.stopped);
        problems.append(&mut self.problems);
        problems.sort_by_cached_key(|problem| {
            let span = problem.span().filter(|span| span.file == self.here.file);
            (span.map(|span| span.start), (problem.code == Code::UnusedAlias).then(|| problem.message.clone()))
        });
        (program, problems)
    }

    fn warn_if_unused(&mut self, name: Symbol, alias: &Alias) {
        if !alias.used {
            let warning = Diagnostic::new(Code::UnusedAlias, format!("Alias '{name}' is never used"));
            self.report(warning.at(alias.span).help("remove it"));
        }
    }

    pub fn alias(&mut self, name: Name, value: &Expr) {
        let is_flag = name.symbol.as_str().starts_with("FLAG_") || self.is_flag(value);
        let alias = Alias { value: self.number(value), is_flag, span: self.span(name.at), used: false };
        if let Some(old) = self.aliases.insert(name.symbol, alias) {
            let warning = Diagnostic::new(Code::ShadowedAlias, format!("Alias '{}' is defined again", name.symbol))
                .also(old.span, "it had this meaning until here")
                .help("rename one of them, or add '// allow(shadowed-alias)' if you mean it");
            self.report_at(warning, name.at);
        }
    }

    pub fn is_alias(&self, name: Symbol) -> bool {
        self.aliases.contains_key(&name)
    }

    pub fn include(&mut self, path: &str, angled: bool, span: Span) {
        // Not every macro file can be read twice.
        let is_read = |file: &FilePath| {
            file.as_str().strip_suffix(path).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
        };
        if !self.host.has_headers() || self.assembler.prelude().last().is_some_and(is_read) {
            return;
        }
        let before = self.assembler.offset();
        self.assembler.include(path, !angled, span);
        if self.assembler.offset() != before {
            let error = Diagnostic::new(Code::IncludeEmitsBytes, format!("'{path}' holds assembly, not just names"));
            self.report(error.at(span).help(format!("if it is the jump table, write '#pragma table \"{path}\"'")));
        }
    }

    pub fn define(&mut self, name: Name, parameters: Option<&[Symbol]>, body: &str) {
        let span = self.span(name.at);
        // The preprocessor knows neither aliases nor built-in names, so a body that uses one is an alias.
        if parameters.is_none()
            && let Some(value) = parse_expression(body)
            && value.any(&|part| self.is_beyond_headers(part))
        {
            self.here = span;
            self.aliases.remove(&name.symbol);
            self.alias(name, &value);
            self.aliases.entry(name.symbol).and_modify(|alias| alias.used = true);
            return;
        }
        self.aliases.remove(&name.symbol);
        let rest = match parameters {
            Some(names) => format!("({}) {body}", names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(",")),
            None => format!(" {body}"),
        };
        if let Err(problem) = self.assembler.define(name.symbol, &rest, span) {
            self.report(problem);
        }
    }

    fn is_beyond_headers(&self, expr: &Expr) -> bool {
        match expr.kind {
            ExprKind::Name(name) => {
                self.is_alias(name) || self.assembler.place_of(name).is_none() && self.built_in(name).is_some()
            }
            ExprKind::Bool(_) | ExprKind::Text(_) | ExprKind::External { .. } => true,
            _ => false,
        }
    }

    fn built_in(&self, name: Symbol) -> Option<i64> {
        let condition = Condition::from_name(name.as_str()).map(|condition| condition.code().into());
        condition.or_else(|| self.commands.constant(name))
    }

    /// Flags and small values look alike, so only a name can tell them apart.
    pub fn is_flag(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Name(name) => match self.aliases.get(name) {
                Some(alias) => alias.is_flag,
                None => self
                    .assembler
                    .alias_chain(*name)
                    .any(|name| name.as_str().starts_with("FLAG_") || self.commands.is_flag(name)),
            },
            ExprKind::Call(call) => call.name.symbol.as_str().starts_with("FLAG_"),
            ExprKind::Binary(BinaryOp::Add, left, right) => self.is_flag(left) != self.is_flag(right),
            ExprKind::Binary(BinaryOp::Subtract, left, right) => self.is_flag(left) && !self.is_flag(right),
            _ => false,
        }
    }

    /// The value of a name, or None when it has none.
    pub fn constant(&mut self, name: Symbol, span: Span) -> Option<Checked<i64>> {
        if let Some(alias) = self.aliases.get_mut(&name) {
            alias.used = true;
            return Some(alias.value);
        }
        match self.assembler.constant(name, span) {
            Some(value) => Some(self.check(value, span)),
            None => self.built_in(name).map(Ok),
        }
    }

    /// Like [`Scope::constant`], but includes the header that defines the name if need be.
    pub fn find(&mut self, name: Symbol, span: Span) -> Option<Checked<i64>> {
        self.constant(name, span).or_else(|| {
            if self.all_aliases.contains_key(&name) || !self.searched.insert(name) {
                return None;
            }
            let (header, rival) = match self.host.headers_defining(name)[..] {
                [] => return None,
                [header] => (header, None),
                [header, rival, ..] => (header, Some(rival)),
            };
            self.assembler.include_path(header);
            let Some(rival) = rival else { return self.constant(name, span) };
            let error =
                Diagnostic::new(Code::AmbiguousSymbol, format!("Both '{header}' and '{rival}' define '{name}'"));
            Some(self.fail(error.help("include the one that you mean"), span.into()))
        })
    }

    fn name(&mut self, name: Symbol, span: Span) -> Checked<i64> {
        self.find(name, span).unwrap_or_else(|| {
            let error = self.undefined(name);
            Err(self.report(error.at(span)))
        })
    }

    pub fn undefined(&mut self, name: Symbol) -> Diagnostic {
        let error = Diagnostic::new(Code::UndefinedSymbol, format!("Undefined symbol: '{name}'"));
        if let Some(&span) = self.all_aliases.get(&name) {
            return error.also(span, "defined only from here on").help("move the alias above its first use");
        }
        if self.labels.contains(&name) {
            let error =
                Diagnostic::new(Code::LabelAsValue, format!("'{name}' is a label, but a number is needed here"));
            return error.help("check the order of the arguments; only jumps, calls and movements take labels");
        }
        if self.commands.has_command(name) {
            return error
                .help(format!("it is a command: in a condition, write '{name}(...)' with its arguments inside"));
        }
        if self.assembler.is_incomplete() || self.stopped {
            return error;
        }
        let known = self.aliases.keys().chain(&self.labels).copied().chain(self.assembler.constant_names());
        let known = known.chain(self.commands.constant_names()).map(Symbol::as_str);
        let help = match self.host.has_headers() {
            true => "include the header that defines it, or write 'alias VALUE as NAME' above",
            false => "write 'alias VALUE as NAME' above: outside a project, headers are not read",
        };
        self.undefined.entry(name).or_insert_with(|| error.help(help).suggest(name.as_str(), known)).clone()
    }

    pub fn number(&mut self, expr: &Expr) -> Checked<i64> {
        let span = self.span(expr.at);
        let value = match &expr.kind {
            ExprKind::Number(value, _) => Some(*value),
            ExprKind::Bool(value) => Some((*value).into()),
            ExprKind::Name(name) => return self.name(*name, span),
            ExprKind::External { module, label } => {
                let script = self.host.script_id(Some(module.symbol), label.symbol);
                return Ok(self.check(script, span)?.0.into());
            }
            ExprKind::Call(call) if call.name.symbol != "format" => return self.function(call, span),
            ExprKind::Call(_) | ExprKind::Text(_) => {
                let error = Diagnostic::new(Code::MisplacedString, "A string cannot stand here");
                return self.fail(error.help("a string is a whole argument of a command that shows text"), expr.at);
            }
            ExprKind::Action(_) => {
                let error = Diagnostic::new(Code::MisplacedAction, "An action cannot stand here");
                return self.fail(error.help("pass it to a command that moves, such as 'ApplyMovement'"), expr.at);
            }
            ExprKind::Unary(UnaryOp::Negate, operand) => self.number(operand)?.checked_neg(),
            ExprKind::Unary(UnaryOp::Complement, operand) => Some(!self.number(operand)?),
            ExprKind::Unary(UnaryOp::Not, operand) => Some((self.number(operand)? == 0).into()),
            ExprKind::Binary(operator, left, right) => {
                let (left, divisor) = (self.number(left), self.number(right)?);
                if divisor == 0 && matches!(operator, BinaryOp::Divide | BinaryOp::Remainder) {
                    return self.fail(crate::base::expr::Fault::DivisionByZero(span).diagnostic(), right.at);
                }
                apply(*operator, left?, divisor)
            }
        };
        let overflow =
            || Diagnostic::new(Code::ValueOutOfRange, "This does not fit in 64 bits").help("use smaller numbers");
        self.check(value.ok_or_else(overflow), span)
    }

    /// A number from `first` to `last`, which `what` names in the error.
    pub fn number_in(&mut self, expr: &Expr, first: i64, last: i64, what: &str) -> Checked<i64> {
        match self.number(expr)? {
            value if (first..=last).contains(&value) => Ok(value),
            value => {
                let error = Diagnostic::new(Code::ValueOutOfRange, format!("{value} is out of range for {what}"));
                self.fail(error.help(format!("use a value from {first} to {last}")), expr.at)
            }
        }
    }

    fn function(&mut self, call: &Call, span: Span) -> Checked<i64> {
        let name = call.name.symbol;
        let arguments: Vec<_> = call.arguments.iter().map(|argument| self.number(argument)).collect();
        let arguments = arguments.into_iter().collect::<Checked<Vec<_>>>()?;
        if let Some(value) = self.assembler.function(name, &arguments, span) {
            return self.check(value, span);
        }
        let error = if self.commands.find(&mut self.assembler, name, Context::Code).is_some() {
            Diagnostic::new(Code::NotConstant, format!("'{name}' runs in the game, but a constant is needed here"))
                .help("run it on a line of its own and use its result variable, or compare it in an 'if'")
        } else {
            self.commands.unknown(&self.assembler, name, Context::Code)
        };
        self.fail(error, call.name.at)
    }
}

/// None on overflow.
fn apply(operator: BinaryOp, left: i64, right: i64) -> Option<i64> {
    let count = u32::try_from(right).ok();
    Some(match operator {
        BinaryOp::Add => left.checked_add(right)?,
        BinaryOp::Subtract => left.checked_sub(right)?,
        BinaryOp::Multiply => left.checked_mul(right)?,
        BinaryOp::Divide => left.checked_div(right)?,
        BinaryOp::Remainder => left.checked_rem(right)?,
        BinaryOp::ShiftLeft => left.checked_mul(2_i64.checked_pow(count?)?)?,
        BinaryOp::ShiftRight => left.checked_shr(count?)?,
        BinaryOp::BitAnd => left & right,
        BinaryOp::BitXor => left ^ right,
        BinaryOp::BitOr => left | right,
        BinaryOp::And => (left != 0 && right != 0).into(),
        BinaryOp::Or => (left != 0 || right != 0).into(),
        comparison => comparison.condition()?.holds(left.cmp(&right)).into(),
    })
}
