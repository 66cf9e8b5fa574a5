//! What one line of assembly does.

use super::definition::Block;
use super::{Assembler, Dialect};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Kind, Token, spell};
use crate::base::source::{Span, Symbol};
use crate::formats::bytecode::Width;

/// Tokens that one script may read and expand to in all. Real ones need a few percent.
const MAX_TOKENS: usize = 20_000_000;

const COMMON_DIRECTIVES: [&str; 16] = [
    ".balign", ".byte", ".else", ".endif", ".endm", ".error", ".if", ".ifdef", ".ifndef", ".include", ".long",
    ".macro", ".rodata", ".set", ".short", ".word",
];

impl Assembler<'_> {
    /// Counts work, in tokens, against the script's budget.
    pub fn spend(&mut self, tokens: usize, span: Span) -> Result<(), Diagnostic> {
        self.tokens_read = self.tokens_read.saturating_add(tokens);
        if self.tokens_read <= MAX_TOKENS {
            return Ok(());
        }
        Err(Diagnostic::new(Code::Limit, format!("This script expands to more than the limit of {MAX_TOKENS} tokens"))
            .at(span)
            .help("does a macro or an include repeat itself without end?"))
    }

    /// Leaves this many tokens to [`Assembler::spend`], whatever was spent so far.
    pub fn allow(&mut self, tokens: usize) {
        self.tokens_read = MAX_TOKENS.saturating_sub(tokens);
    }

    /// `line` has had its defines and parameters replaced.
    pub(super) fn line(&mut self, line: &[Token]) -> Result<(), Diagnostic> {
        let most = if self.dialect() == Dialect::Gnu { usize::MAX } else { 1 };
        for (number, statement) in line.split(|token| token.kind == Kind::Semicolon).take(most).enumerate() {
            self.statement(statement).map_err(|problem| {
                let may_be_comment = number > 0 && problem.code == Code::UnknownCommand
                    || statement.iter().any(|token| token.kind == Kind::Hash);
                let comment = char::from(self.dialect().comment());
                let problem = self.blame(problem, self.position);
                if may_be_comment && self.position.depth == 0 {
                    problem.help(format!("start a comment with '//' or '{comment}'"))
                } else {
                    problem
                }
            })?;
        }
        Ok(())
    }

    fn statement(&mut self, mut tokens: &[Token]) -> Result<(), Diagnostic> {
        if self.recording.is_some() {
            return self.record(tokens);
        }
        while let [label, Token { kind: Kind::Colon, .. }, rest @ ..] = tokens {
            if self.conditions.is_active() {
                self.written_label(label)?;
            }
            tokens = rest;
        }
        let [first, operands @ ..] = tokens else { return Ok(()) };
        let is_directive = first.kind == Kind::Name && first.text.as_str().starts_with('.');
        if is_directive && self.conditional(first, operands)? || !self.conditions.is_active() {
            return Ok(());
        }
        match (first.kind, operands) {
            (Kind::Name, [Token { kind: Kind::Assign, .. }, value @ ..]) => self.set(first, value, false),
            _ if is_directive => self.directive(first, operands),
            _ => self.command(first, operands),
        }
    }

    fn command(&mut self, name: &Token, operands: &[Token]) -> Result<(), Diagnostic> {
        let definition = self.find_macro(name.text).cloned().ok_or_else(|| self.unknown_command(name))?;
        self.expand_macro(&definition, operands)
    }

    fn directive(&mut self, directive: &Token, operands: &[Token]) -> Result<(), Diagnostic> {
        let span = directive.span;
        let text = || operands.first().and_then(Token::unquoted).map_or_else(|| spell(operands), str::to_owned);
        match directive.text.folded().as_str() {
            ".short" | ".hword" | ".2byte" => self.emit_list(Width::U16, operands),
            ".byte" => self.emit_list(Width::U8, operands),
            ".long" | ".word" | ".int" | ".4byte" => self.emit_list(Width::U32, operands),
            name @ (".set" | ".equ" | ".equiv") => {
                let (target, value) = name_and_rest(directive, operands)?;
                self.set(target, value, name == ".equiv")
            }
            ".balign" => self.align(operands, |bytes| bytes),
            ".p2align" => self.align(operands, |power| 1 << power.clamp(0, 62)),
            // Both assemblers read a bare `.align` as four bytes; GNU as counts in powers of two.
            ".align" if self.dialect() == Dialect::Gnu => {
                self.align(operands, |power| if power == 0 { 4 } else { 1 << power.clamp(0, 62) })
            }
            ".align" => self.align(operands, |bytes| if bytes == 0 { 4 } else { bytes }),
            ".even" => self.align(&[], |_| 2),
            ".org" => self.advance_to(operands),
            ".space" | ".skip" | ".zero" => self.space(operands),
            ".fill" => self.repeated(operands),
            name @ (".ascii" | ".asciz" | ".string") => self.ascii(operands, name != ".ascii"),
            ".incbin" => {
                self.spend(200, span)?;
                let bytes = self.search(&text(), true, span, |assembler, path| assembler.files.bytes(path))?;
                self.fill(bytes.len(), &bytes)
            }
            ".include" => {
                self.search_and_include(&text(), true, operands.first().map_or(span, |name| name.span));
                Ok(())
            }
            ".macro" => self.start_recording(Block::Macro, directive, operands),
            ".rept" => self.start_recording(Block::Repeat, directive, operands),
            ".irp" => self.start_recording(Block::Each, directive, operands),
            ".purgem" => {
                self.macros.set(name_and_rest(directive, operands)?.0.text.folded(), None);
                Ok(())
            }
            ".endm" | ".endr" | ".exitm" => {
                let message = format!("There is no open block for this '{}'", directive.text);
                Err(Diagnostic::new(Code::UnbalancedMacro, message).at(span))
            }
            ".error" | ".err" => {
                let message = if operands.is_empty() { "Reached an '.error'".into() } else { text() };
                Err(Diagnostic::new(Code::ErrorDirective, message).at(span))
            }
            ".warning" => {
                let warning = self.blame(Diagnostic::new(Code::WarningDirective, text()).at(span), self.position);
                self.report(warning);
                Ok(())
            }
            ".text" | ".data" | ".rodata" => self.enter_section(directive.text.folded(), span),
            ".section" => self.enter_section(name_and_rest(directive, operands)?.0.text, span),
            // These describe an object file or machine code, and a script is neither.
            ".global" | ".globl" | ".public" | ".extern" | ".type" | ".size" | ".option" | ".syntax" | ".arm" => Ok(()),
            _ if self.find_macro(directive.text).is_some() => self.command(directive, operands),
            _ => Err(Diagnostic::new(Code::UnknownDirective, format!("Unknown directive: '{}'", directive.text))
                .at(span)
                .suggest(directive.text.as_str(), COMMON_DIRECTIVES)),
        }
    }

    fn written_label(&mut self, label: &Token) -> Result<(), Diagnostic> {
        let name = match label.kind {
            Kind::Name => label.text,
            // A define that became a number is not spelled where the label is.
            Kind::Number if self.files.text(label.span.file).is_ok_and(|file| label.text == file.slice(label.span)) => {
                self.spend(64, label.span)?;
                let count = self.numeric_labels.entry(label.small).or_default();
                *count += 1;
                numeric_label(label.small, *count)
            }
            _ => {
                let error = Diagnostic::new(Code::InvalidLabel, "This cannot be a label").at(label.span);
                return Err(error.help("give it a name that no header defines, starting with a letter or '_'"));
            }
        };
        self.define_label(name, label.span)
    }

    /// The label that `1f` or `1b` means here.
    pub(super) fn numeric_reference(&self, token: &Token) -> Option<Symbol> {
        let text = token.text.as_str();
        let number = text.strip_suffix(['f', 'b'])?.parse().ok()?;
        let defined = self.numeric_labels.get(&number).copied().unwrap_or(0);
        Some(numeric_label(number, defined + u32::from(text.ends_with('f'))))
    }
}

fn numeric_label(number: i32, occurrence: u32) -> Symbol {
    Symbol::new(&format!("{number} (occurrence {occurrence})"))
}

/// Splits `name, rest`; the comma is optional.
pub(super) fn name_and_rest<'t>(
    directive: &Token,
    operands: &'t [Token],
) -> Result<(&'t Token, &'t [Token]), Diagnostic> {
    match operands {
        [name, Token { kind: Kind::Comma, .. }, rest @ ..] | [name, rest @ ..] if name.kind == Kind::Name => {
            Ok((name, rest))
        }
        _ => Err(Diagnostic::new(Code::InvalidDirective, format!("Expected a name after '{}'", directive.text))
            .at(operands.first().unwrap_or(directive).span)
            .help("use a name that no header defines")),
    }
}
