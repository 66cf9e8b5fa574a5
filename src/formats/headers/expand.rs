//! Replacing defines in a line of tokens.

use std::cell::Cell;

use rustc_hash::FxHashSet;

use super::define::{Define, Origin, Parameters};
use super::{OpenFile, Table, relex};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Kind, Token, spell};
use crate::base::source::{Span, Symbol};

/// Tokens that the defines of one script and its headers may produce in all.
pub(super) const MAX_TOKENS: usize = 4_000_000;
const MAX_ARGUMENT_DEPTH: usize = 100;
const MAX_PASTED_BYTES: usize = 1024;

enum Pending {
    Token(Token),
    /// Past here the define may be used again.
    EndOf(Symbol),
}

/// What the expansions of one script share.
pub(super) struct Counters {
    /// The tokens that are left.
    pub budget: Cell<usize>,
    /// The next value of `__COUNTER__`.
    pub next_number: Cell<i64>,
}

/// What the tokens are.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    /// A value that is looked up from outside any file.
    Value,
    /// A line for the assembler.
    Line(&'a OpenFile),
    /// The test of an `#if`.
    Condition(&'a OpenFile),
}

pub(super) struct Expander<'a> {
    defines: &'a Table<Define>,
    counters: &'a Counters,
    purpose: Purpose<'a>,
    active: FxHashSet<Symbol>,
    /// The output has a [`Kind::Comment`].
    pub has_comment: bool,
}

impl<'a> Expander<'a> {
    pub fn new(defines: &'a Table<Define>, counters: &'a Counters, purpose: Purpose<'a>) -> Expander<'a> {
        Expander { defines, counters, purpose, active: FxHashSet::default(), has_comment: false }
    }

    /// Whatever a define produces is blamed on the place where it was used.
    pub fn expand(&mut self, line: &[Token], depth: usize, out: &mut Vec<Token>) -> Result<(), Diagnostic> {
        let mut input = Input { pending: Vec::new(), rest: line };
        let is_condition = matches!(self.purpose, Purpose::Condition(_));
        while let Some(mut token) = self.next(&mut input) {
            if is_condition && (token.is_name("defined") || token.is_name("__has_include")) {
                out.push(token);
                self.copy_operand(&mut input, out);
                continue;
            }
            let usable = token.kind == Kind::Name && !token.painted;
            let Some(define) = usable.then(|| self.defines.get(token.text)).flatten() else {
                out.push(token);
                continue;
            };
            let is_commented = match define.origin {
                Origin::Enum if is_condition => {
                    out.push(token);
                    continue;
                }
                Origin::Directive | Origin::Enum => false,
                Origin::CommentedDirective => matches!(self.purpose, Purpose::Line(_)),
                built_in => {
                    out.push(self.built_in(built_in, token)?);
                    continue;
                }
            };
            let substituted;
            let body = match (&define.parameters, &*define.body) {
                (None, [number @ Token { kind: Kind::Number, .. }]) if !is_commented => {
                    out.push(Token { span: token.span, spaced: token.spaced, ..*number });
                    continue;
                }
                _ if self.active.contains(&token.text) => {
                    out.push(Token { painted: true, ..token });
                    continue;
                }
                (None, body) if !body.iter().any(|part| part.kind == Kind::Paste) => body,
                (None, body) => {
                    substituted = self.substitute(&token, body, &[], &[], depth)?;
                    &substituted
                }
                (Some(_), _) if !input.opens() => {
                    out.push(token);
                    continue;
                }
                (Some(parameters), body) => {
                    let (arguments, has_rest) = self.arguments(&mut token, parameters, &mut input)?;
                    let chosen = parameters.variadic.then(|| optional_parts(body, parameters, &arguments, has_rest));
                    let body = chosen.as_deref().unwrap_or(body);
                    substituted = self.substitute(&token, body, &parameters.names, &arguments, depth)?;
                    &substituted
                }
            };
            self.spend(body.len() + 1, token.span)?;
            self.active.insert(token.text);
            input.pending.push(Pending::EndOf(token.text));
            if is_commented {
                self.has_comment = true;
                input.pending.push(Pending::Token(Token { kind: Kind::Comment, ..token }));
            }
            input.pending.extend(body.iter().enumerate().rev().map(|(index, part)| {
                let span = if token.span.contains(part.span) { part.span } else { token.span };
                Pending::Token(Token { span, spaced: if index == 0 { token.spaced } else { part.spaced }, ..*part })
            }));
        }
        Ok(())
    }

    /// Passes on the name after `defined`, or all that is in parentheses, as it is written.
    fn copy_operand(&mut self, input: &mut Input<'_>, out: &mut Vec<Token>) {
        let is_enclosed = input.opens();
        while let Some(token) = self.next(input) {
            out.push(Token { painted: true, ..token });
            if !is_enclosed || token.kind == Kind::Close {
                break;
            }
        }
    }

    fn built_in(&self, origin: Origin, name: Token) -> Result<Token, Diagnostic> {
        let (Purpose::Line(file) | Purpose::Condition(file)) = self.purpose else { return Ok(name) };
        let value = match origin {
            Origin::Line => {
                // Counting lines reads the file up to here.
                self.spend(name.span.range().start / 1024, name.span)?;
                Token::number(file.line_of(name.span), name.span)
            }
            Origin::Counter => {
                Token::number(self.counters.next_number.replace(self.counters.next_number.get() + 1), name.span)
            }
            Origin::File => Token::new(Kind::String, Symbol::new(&format!("{:?}", name.span.file.as_str())), name.span),
            Origin::Directive | Origin::CommentedDirective | Origin::Enum | Origin::HasInclude => name,
        };
        Ok(Token { spaced: name.spaced, ..value })
    }

    fn next(&mut self, input: &mut Input<'_>) -> Option<Token> {
        loop {
            match input.pending.pop() {
                Some(Pending::Token(token)) => return Some(token),
                Some(Pending::EndOf(name)) => drop(self.active.remove(&name)),
                None => return input.rest.split_off_first().copied(),
            }
        }
    }

    fn spend(&self, tokens: usize, span: Span) -> Result<(), Diagnostic> {
        let left = self.counters.budget.get().checked_sub(tokens);
        self.counters.budget.set(left.unwrap_or(0));
        left.map(drop).ok_or_else(|| {
            Diagnostic::new(Code::Limit, format!("Defines expand to more than the limit of {MAX_TOKENS} tokens"))
                .at(span)
        })
    }

    /// Reads from `(` to `)`, and widens `name` to the whole call. Also tells whether a variadic
    /// parameter got an argument, if only an empty one.
    fn arguments(
        &mut self,
        name: &mut Token,
        parameters: &Parameters,
        input: &mut Input<'_>,
    ) -> Result<(Vec<Vec<Token>>, bool), Diagnostic> {
        let wanted = parameters.names.len();
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        self.next(input);
        loop {
            let token = self.next(input).ok_or_else(|| {
                Diagnostic::new(Code::InvalidExpression, format!("The arguments of '{}' are never closed", name.text))
                    .at(name.span)
                    .help("add a ')'")
            })?;
            self.spend(1, name.span)?;
            match token.kind {
                Kind::Close if depth == 0 => {
                    name.span = name.span.to(token.span);
                    break;
                }
                Kind::Comma if depth == 0 && !(parameters.variadic && arguments.len() + 1 == wanted) => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                Kind::Open => depth += 1,
                Kind::Close => depth -= 1,
                _ => {}
            }
            current.push(token);
        }
        if wanted > 0 || !current.is_empty() {
            arguments.push(current);
        }
        let has_rest = arguments.len() == wanted && (wanted > 1 || arguments.iter().any(|only| !only.is_empty()));
        if parameters.variadic && arguments.len() + 1 == wanted {
            arguments.push(Vec::new());
        }
        if arguments.len() != wanted {
            let code = if arguments.len() < wanted { Code::MissingArgument } else { Code::TooManyArguments };
            let takes = crate::base::diagnostic::counted(wanted, "argument");
            let message = format!("'{}' takes {takes}, but got {}", name.text, arguments.len());
            return Err(Diagnostic::new(code, message).at(name.span));
        }
        Ok((arguments, has_rest))
    }

    fn substitute(
        &mut self,
        call: &Token,
        body: &[Token],
        parameters: &[Symbol],
        arguments: &[Vec<Token>],
        depth: usize,
    ) -> Result<Vec<Token>, Diagnostic> {
        if depth > MAX_ARGUMENT_DEPTH {
            let message = format!("Define calls nest deeper than the limit of {MAX_ARGUMENT_DEPTH}");
            return Err(Diagnostic::new(Code::Limit, message).at(call.span));
        }
        self.spend(body.len(), call.span)?;
        let argument = |token: &Token| {
            let index = parameters.iter().position(|name| token.kind == Kind::Name && *name == token.text)?;
            Some(&arguments[index])
        };
        let mut out: Vec<Token> = Vec::new();
        // Where the operand left of a `##` starts; it may be empty.
        let mut operand = 0;
        let (mut parts, mut pasting) = (body.iter().peekable(), false);
        while let Some(part) = parts.next() {
            if part.kind == Kind::Paste {
                pasting = true;
                continue;
            }
            let start = out.len();
            let next = parts.peek().copied();
            match (argument(part), next.and_then(argument)) {
                (None, Some(quoted)) if part.kind == Kind::Hash => {
                    parts.next();
                    let text = spell(quoted);
                    out.push(Token::new(Kind::String, self.pasted(format!("{text:?}"), call)?, call.span));
                }
                (Some(raw), _) if pasting || next.is_some_and(|next| next.kind == Kind::Paste) => out.extend(raw),
                (Some(raw), _) => self.expand(raw, depth + 1, &mut out)?,
                (None, _) => out.push(*part),
            }
            self.spend(out.len() - start, call.span)?;
            if let Some(first) = out.get_mut(start) {
                first.spaced = part.spaced;
            }
            if !pasting {
                operand = start;
            } else if operand < start && start < out.len() {
                let (left, right) = (out[start - 1], out[start]);
                let text = self.pasted(format!("{}{}", left.spelling(), right.spelling()), call)?;
                let joined = relex(text.as_str(), call.span).into_iter();
                out.splice(start - 1..=start, joined.map(|token| Token { spaced: left.spaced, ..token }));
            }
            pasting = false;
        }
        Ok(out)
    }

    fn pasted(&self, text: String, call: &Token) -> Result<Symbol, Diagnostic> {
        if text.len() > MAX_PASTED_BYTES {
            let message = format!("A pasted token is longer than the limit of {MAX_PASTED_BYTES} bytes");
            return Err(Diagnostic::new(Code::Limit, message).at(call.span));
        }
        self.spend(text.len(), call.span)?;
        Ok(Symbol::new(&text))
    }
}

/// The body of a variadic define, less what only belongs with further arguments: the inside of
/// `__VA_OPT__(...)`, and the comma of `, ## __VA_ARGS__`.
fn optional_parts(mut body: &[Token], parameters: &Parameters, arguments: &[Vec<Token>], has_rest: bool) -> Vec<Token> {
    let is_rest = |token: &Token| parameters.names.last() == Some(&token.text);
    let mut kept = Vec::new();
    while let Some(token) = body.split_off_first() {
        match (token.kind, body) {
            (Kind::Comma, [Token { kind: Kind::Paste, .. }, rest, ..]) if is_rest(rest) => {
                kept.extend(has_rest.then_some(*token));
                body = &body[1..];
            }
            (Kind::Name, [Token { kind: Kind::Open, .. }, ..]) if token.text == "__VA_OPT__" => {
                let mut depth = 0;
                let close = body.iter().position(|part| {
                    depth += i32::from(part.kind == Kind::Open) - i32::from(part.kind == Kind::Close);
                    depth == 0
                });
                let close = close.unwrap_or(body.len());
                if arguments.last().is_some_and(|rest| !rest.is_empty()) {
                    kept.extend(&body[1..close]);
                } else {
                    // The empty argument keeps a `##` beside it from joining its neighbours.
                    kept.extend(parameters.names.last().map(|rest| Token { text: *rest, ..*token }));
                }
                body = body.get(close + 1..).unwrap_or_default();
            }
            _ => kept.push(*token),
        }
    }
    kept
}

struct Input<'a> {
    /// Produced by defines and not yet rescanned; the next is last.
    pending: Vec<Pending>,
    rest: &'a [Token],
}

impl Input<'_> {
    fn opens(&self) -> bool {
        let pending = self.pending.iter().rev().find_map(|item| match item {
            Pending::Token(token) => Some(token),
            Pending::EndOf(_) => None,
        });
        pending.or(self.rest.first()).is_some_and(|token| token.kind == Kind::Open)
    }
}
