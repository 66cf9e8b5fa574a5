//! Finding whose mistake a problem is: that of the line being assembled, of a macro, or of a define.

use super::Symbols;
use super::definition::after_labels;
use crate::base::diagnostic::{Code, Diagnostic, Place};
use crate::base::expr::{self, Fault, Kind, STRING_HELP, Syntax, Token};
use crate::base::source::{FilePath, Files, Span, Symbol};
use crate::formats::headers::{Preprocessor, relex};

/// What is being assembled.
#[derive(Clone, Copy)]
pub(super) struct Position {
    /// The statement as the user wrote it.
    pub statement: Span,
    /// The innermost macro with the number of its expansion, and its current line.
    pub inside: Option<(Symbol, u32, Span)>,
    pub depth: usize,
}

impl Position {
    pub fn at(statement: Span) -> Position {
        Position { statement, inside: None, depth: 0 }
    }

    pub fn line(&self) -> Span {
        self.inside.map_or(self.statement, |(_, _, line)| line)
    }

    /// Whether the current line is a macro's, and no part of what the user wrote here.
    pub fn is_in_macro(&self) -> bool {
        !self.statement.contains(self.line())
    }
}

pub(super) struct Blame<'a> {
    pub symbols: &'a Symbols,
    pub files: &'a dyn Files,
    pub syntax: Syntax,
    pub position: Position,
    /// The macro that the statement calls.
    pub called: Option<Symbol>,
}

impl Blame<'_> {
    /// A definition's own mistake is shown there, with the call as an example. A caller's is shown at
    /// the call, with the macro's line after it. A problem that has its statement is placed already.
    pub fn place(&self, mut problem: Diagnostic) -> Diagnostic {
        let Position { statement, inside, .. } = self.position;
        if problem.statement.is_some() {
            return problem;
        }
        problem.statement = Some(statement);
        if let Some(mut cause) = self.malformed_define(&problem) {
            cause.statement = Some(statement);
            return cause.reached_from(statement);
        }
        if problem.reach.calls > 0 {
            return problem;
        }
        let line = self.position.line();
        let span = problem.span().unwrap_or(line);
        let is_written = statement.contains(span);
        let is_in_definition = !is_written && (span.file != statement.file || line.contains(span));
        if is_in_definition && problem.span().is_some() && is_about_its_words(problem.code) {
            return problem.reached_from(statement);
        }
        let Some((name, ..)) = inside else { return problem.at(span) };
        problem.place = Place::Text(if is_written { span } else { statement });
        // A macro's argument loses its quotes, so dialogue would be blamed on its words.
        let is_about_value = matches!(problem.code, Code::InvalidExpression | Code::UndefinedSymbol);
        if is_written && is_about_value && self.written(span).first().is_some_and(|first| first.kind == Kind::String) {
            problem = problem.help(STRING_HELP);
        }
        if statement.contains(line) {
            return problem;
        }
        problem.also(if is_written { line } else { span }, format!("in macro '{name}'"))
    }

    /// Moves an error about `name` to the define that brought the name in, if one did.
    pub fn trace_name(&self, problem: Diagnostic, name: Symbol) -> Diagnostic {
        let (written, statement) = (problem.span().map(|span| self.written(span)), self.position.statement);
        match mention_in_defines(&self.symbols.preprocessor, &written.unwrap_or_default(), name, statement.file) {
            Some(mention) => problem.at(mention).reached_from(statement),
            None => problem,
        }
    }

    /// Where the value at `span` is defined, if it is one name.
    pub fn definition_of(&self, span: Span) -> Option<Span> {
        let [name] = self.written(span)[..] else { return None };
        self.symbols.place_of(name.text)
    }

    /// A malformed define shows as any of these, depending on the command that it is given to.
    fn malformed_define(&self, problem: &Diagnostic) -> Option<Diagnostic> {
        use Code::*;
        let may_follow = matches!(
            problem.code,
            InvalidExpression | InvalidNumber | MissingArgument | TooManyArguments | UnexpectedToken | DivisionByZero
        );
        if !(may_follow && problem.is_error()) {
            return None;
        }
        let statement = self.position.statement;
        let among =
            |tokens: &[Token]| malformed_define(&self.symbols.preprocessor, tokens, self.syntax, statement.file);
        let in_operands = |line: Span| {
            let tokens = self.written(line);
            among(tokens.get(after_labels(&tokens) + 1..)?)
        };
        // A parameter's default is on no line of a body.
        let in_default = || {
            let words = self.written(problem.span().filter(|span| !statement.contains(*span))?);
            among(&words).filter(|_| words.len() == 1)
        };
        let mut lines = [statement, self.position.line()].into_iter().chain(self.lines_of_called_macros());
        lines.find_map(in_operands).or_else(in_default)
    }

    /// The lines of the macro that the statement calls, and of those that it calls in turn. Any of them
    /// may have passed a define on to the current line.
    fn lines_of_called_macros(&self) -> Vec<Span> {
        const MOST: usize = 64;
        let (mut names, mut lines) = (Vec::from_iter(self.called.filter(|_| self.position.is_in_macro())), Vec::new());
        while let Some(name) = names.pop() {
            for line in self.symbols.find_macro(name).iter().flat_map(|found| &found.body).take(MOST - lines.len()) {
                lines.push(line.span);
                names.push(line.tokens[0].text);
            }
        }
        lines
    }

    /// The tokens at `span` as its file has them, before any define was replaced.
    fn written(&self, span: Span) -> Vec<Token> {
        const LONGEST: usize = 1000;
        let source = self.files.text(span.file).ok().filter(|_| span.range().len() <= LONGEST);
        source.map(|source| relex(source.slice(span), span)).unwrap_or_default()
    }
}

/// Whether the words that such an error points at are wrong, whatever the arguments of the call.
fn is_about_its_words(code: Code) -> bool {
    use Code::*;
    matches!(
        code,
        UnknownCommand
            | UnknownDirective
            | UnknownParameter
            | UnexpectedToken
            | UndefinedSymbol
            | InvalidNumber
            | InvalidDirective
            | InvalidLabel
            | IgnoredDirective
            | DuplicateDefinition
            | MissingInclude
            | UnbalancedConditional
            | UnbalancedMacro
    )
}

/// The defines that `tokens` use, directly or through others. Each comes after those that it uses.
fn defines_behind(preprocessor: &Preprocessor, tokens: &[Token]) -> Vec<Symbol> {
    const MOST: usize = 64;
    fn visit(preprocessor: &Preprocessor, tokens: &[Token], seen: &mut Vec<Symbol>, found: &mut Vec<Symbol>) {
        for token in tokens.iter().take(4 * MOST).filter(|token| token.kind == Kind::Name) {
            if let Some(body) = preprocessor.body_of(token.text)
                && seen.len() < MOST
                && !seen.contains(&token.text)
            {
                seen.push(token.text);
                visit(preprocessor, body, seen, found);
                found.push(token.text);
            }
        }
    }
    let mut found = Vec::new();
    visit(preprocessor, tokens, &mut Vec::new(), &mut found);
    found
}

/// Where a define behind `tokens` spells `name`, if that is in another file than `script`.
pub(super) fn mention_in_defines(
    preprocessor: &Preprocessor,
    tokens: &[Token],
    name: Symbol,
    script: FilePath,
) -> Option<Span> {
    if tokens.iter().any(|token| token.text == name) {
        return None;
    }
    let defines = defines_behind(preprocessor, tokens);
    let mut spelt = defines.iter().filter_map(|define| preprocessor.body_of(*define)).flatten();
    spelt.find(|token| token.text == name).map(|token| token.span).filter(|span| is_shared(*span, script))
}

/// The error of a define behind `tokens` that is no list of expressions, if it is in another file than `script`.
pub(super) fn malformed_define(
    preprocessor: &Preprocessor,
    tokens: &[Token],
    syntax: Syntax,
    script: FilePath,
) -> Option<Diagnostic> {
    defines_behind(preprocessor, tokens).into_iter().find_map(|name| {
        let (body, place) = (preprocessor.body_of(name)?, preprocessor.place_of(name)?);
        if !is_shared(place, script) || body.iter().any(|token| matches!(token.kind, Kind::Hash | Kind::Paste)) {
            return None;
        }
        let (mut expanded, mut terms) = (Vec::new(), Vec::new());
        preprocessor.expand(body, &mut expanded).ok()?;
        expanded.split(|token| token.kind == Kind::Comma).find_map(|value| {
            let fault = |terms: &[_]| expr::evaluate(terms, syntax, |_| None).err();
            match expr::parse(value, syntax, place, &mut terms) {
                Ok(()) => fault(&terms).filter(|it| matches!(it, Fault::DivisionByZero(_))).map(Fault::diagnostic),
                Err(error) => Some(error),
            }
        })
    })
}

/// A define from the command line has an empty span, and no line that could be shown.
fn is_shared(place: Span, script: FilePath) -> bool {
    place.file != script && !place.range().is_empty()
}
