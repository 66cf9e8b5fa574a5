//! The operands of an assembly statement, as Rotom expressions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::span_of;
use super::unconvertible;
use crate::base::diagnostic::Diagnostic;
use crate::base::expr::{self, Term, Token, Unary, spell};
use crate::base::source::Symbol;
use crate::formats::bytecode::Label;
use crate::languages::asm::{Dialect, Macro, bind_arguments, split_arguments};
use crate::languages::rotom::syntax::{
    BinaryOp, Expr, ExprKind, MAX_NESTING, Radix, UnaryOp, is_name, parse_expression,
};

pub(super) struct Operands {
    dialect: Dialect,
    /// The labels whose names Rotom does not allow.
    renamed: FxHashMap<Symbol, Symbol>,
}

impl Operands {
    pub fn new(dialect: Dialect, labels: &[Label]) -> Operands {
        let mut taken: FxHashSet<_> = labels.iter().map(|label| label.name).collect();
        let rename = |label: &Label| {
            let plain = label.name.as_str().trim_start_matches('.').replace(|c: char| !c.is_alphanumeric(), "_");
            let start = if is_name(&plain) { plain } else { format!("_{plain}") };
            let mut names = std::iter::successors(Some(start), |name| Some(format!("{name}_")));
            Some((label.name, names.find_map(|name| Some(Symbol::new(&name)).filter(|name| taken.insert(*name)))?))
        };
        let renamed = labels.iter().filter(|label| !is_name(label.name.as_str())).filter_map(rename).collect();
        Operands { dialect, renamed }
    }

    pub fn label(&self, name: Symbol) -> Symbol {
        self.renamed.get(&name).copied().unwrap_or(name)
    }

    /// In the order of the parameters, with what the assembler drops of a call that has too many.
    pub fn of_call(&self, definition: &Macro, tokens: &[Token]) -> Result<(Vec<Expr>, String), Diagnostic> {
        let mut values = bind_arguments(definition, tokens, self.dialect)?;
        let is_written = |value: &[Token]| value.first().is_some_and(|first| span_of(tokens).contains(first.span));
        while values.pop_if(|last| tokens.is_empty() || !is_written(last)).is_some() {}
        let mut surplus = split_arguments(tokens, self.dialect).nth(definition.parameters.len());
        if values.len() == definition.parameters.len() && definition.parameters.last().is_some_and(|last| last.variadic)
        {
            let rest = values.pop().unwrap_or_default();
            values.extend(split_arguments(rest, self.dialect).map(|range| &rest[range]));
            surplus = None;
        }
        let arguments = values.into_iter().map(|value| match value {
            [] => Err(unconvertible("a gap among the arguments", span_of(tokens)).help("write the missing one")),
            value => self.expression(value),
        });
        let dropped = surplus.map(|first| spell(&tokens[first.start..])).unwrap_or_default();
        Ok((arguments.collect::<Result<_, _>>()?, dropped))
    }

    pub fn expression(&self, tokens: &[Token]) -> Result<Expr, Diagnostic> {
        let is_constant = |expr: &Expr| !expr.any(&|part| matches!(part.kind, ExprKind::Text(_)));
        // Only Rotom's own parser reads a call of a function-like define.
        let read = || self.regrouped(tokens).or_else(|| parse_expression(&spell(tokens)).filter(is_constant));
        let is_plain = tokens.len() <= MAX_NESTING && !tokens.iter().any(|token| token.is_name("."));
        is_plain.then(read).flatten().ok_or_else(|| {
            unconvertible("this operand", span_of(tokens)).help("write a number, a constant or a named label")
        })
    }

    /// With the assembler's precedence, which need not be Rotom's.
    fn regrouped(&self, tokens: &[Token]) -> Option<Expr> {
        let (mut terms, mut stack) = (Vec::new(), Vec::new());
        expr::parse(tokens, self.dialect.syntax(), span_of(tokens), &mut terms).ok()?;
        let mut numbers = tokens.iter().filter(|token| token.value().is_some());
        for term in terms {
            let expr = match term {
                Term::Number(value) => Expr::number(value, radix(numbers.next()?.text.as_str())),
                Term::Name(name, _) => Expr::name(self.label(name)),
                Term::Unary(Unary::Negate) => Expr::unary(UnaryOp::Negate, stack.pop()?),
                Term::Unary(Unary::Complement) => Expr::unary(UnaryOp::Complement, stack.pop()?),
                Term::Unary(Unary::Not) => Expr::unary(UnaryOp::Not, stack.pop()?),
                Term::Binary(_, span) => {
                    let written = tokens.iter().find(|token| token.span == span)?.text;
                    let (operator, ..) = BinaryOp::ALL.into_iter().find(|(_, symbol, _)| written == *symbol)?;
                    let right = stack.pop()?;
                    Expr::binary(operator, stack.pop()?, right)
                }
                Term::Select => return None,
            };
            stack.push(expr);
        }
        stack.pop()
    }
}

fn radix(number: &str) -> Radix {
    match number.as_bytes() {
        [b'0', b'x' | b'X', digits @ ..] if matches!(digits, [b'0', _, ..]) => Radix::Hex(digits.len().min(16) as u8),
        [b'0', b'x' | b'X' | b'b' | b'B', ..] => Radix::Hex(0),
        _ => Radix::Decimal,
    }
}
