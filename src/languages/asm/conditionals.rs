//! `.if` and its kin.

use super::Assembler;
use super::arguments::{is_blank, scrubbed};
use super::statement::name_and_rest;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Kind, Token};

impl Assembler<'_> {
    /// False when `directive` is no part of a conditional.
    pub(super) fn conditional(&mut self, directive: &Token, operands: &[Token]) -> Result<bool, Diagnostic> {
        let span = directive.span;
        match directive.text.folded().as_str() {
            ".else" => self.conditions.otherwise(span)?,
            ".endif" => self.conditions.close(span)?,
            ".elseif" => {
                let test = self.conditions.is_seeking().then(|| self.test("", directive, operands)).transpose();
                self.conditions.else_if(*test.as_ref().unwrap_or(&None), span)?;
                test?;
            }
            name => {
                let Some(kind) = name.strip_prefix(".if") else { return Ok(false) };
                let test = self.conditions.is_active().then(|| self.test(kind, directive, operands)).transpose();
                self.conditions.open(*test.as_ref().unwrap_or(&None), span);
                test?;
            }
        }
        Ok(true)
    }

    fn test(&mut self, kind: &str, directive: &Token, operands: &[Token]) -> Result<bool, Diagnostic> {
        self.spend(operands.iter().map(|token| token.text.as_str().len() / 8).sum(), directive.span)?;
        let sides_match = || {
            let mut sides = operands.splitn(2, |token| token.kind == Kind::Comma).map(scrubbed);
            sides.next() == sides.next()
        };
        Ok(match kind {
            "" | "ne" => self.known(operands)? != 0,
            "eq" => self.known(operands)? == 0,
            "lt" => self.known(operands)? < 0,
            "le" => self.known(operands)? <= 0,
            "gt" => self.known(operands)? > 0,
            "ge" => self.known(operands)? >= 0,
            "b" => is_blank(operands),
            "nb" => !is_blank(operands),
            "c" | "eqs" => sides_match(),
            "nc" | "nes" => !sides_match(),
            "def" | "ndef" | "notdef" => {
                self.symbols.get(name_and_rest(directive, operands)?.0.text).is_some() == (kind == "def")
            }
            _ => {
                let message = format!("Unknown directive: '{}'", directive.text);
                return Err(Diagnostic::new(Code::UnknownDirective, message).at(directive.span));
            }
        })
    }
}
