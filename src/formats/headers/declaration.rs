//! Gathering the lines of a C declaration, of which only enums mean anything to a script.

use super::{Preprocessor, enums};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Kind, Token};
use crate::base::source::Span;

pub(crate) struct Declaration {
    start: Span,
    depth: usize,
    /// The tokens from `enum` on, while its braces may still come or are open.
    enumeration: Vec<Token>,
    is_function: bool,
    previous: Kind,
}

impl Declaration {
    pub fn new(start: Span) -> Declaration {
        Declaration { start, depth: 0, enumeration: Vec::new(), is_function: false, previous: Kind::Other }
    }

    /// Takes one expanded line and defines the members of any enum that it completes. True when the
    /// line ends the declaration.
    pub fn feed(&mut self, line: &[Token], preprocessor: &mut Preprocessor, problems: &mut Vec<Diagnostic>) -> bool {
        let mut ended = false;
        for token in line {
            let brace = if token.kind == Kind::Other { token.text.as_str() } else { "" };
            self.follow_enum(token, brace, preprocessor, problems);
            match brace {
                "{" if self.depth == 0 && self.previous == Kind::String => {
                    // `extern "C" {` encloses declarations and is none itself.
                    ended = true;
                    continue;
                }
                "{" => {
                    self.is_function |= self.depth == 0 && self.previous == Kind::Close;
                    self.depth += 1;
                }
                "}" if self.depth == 0 => self.is_function = true,
                "}" => self.depth -= 1,
                _ => {}
            }
            ended = self.depth == 0 && (token.kind == Kind::Semicolon || brace == "}" && self.is_function);
            self.is_function &= !ended;
            self.previous = token.kind;
        }
        ended
    }

    fn follow_enum(&mut self, token: &Token, brace: &str, defines: &mut Preprocessor, problems: &mut Vec<Diagnostic>) {
        let is_open = self.enumeration.iter().take(3).any(|earlier| earlier.text == "{");
        let continues = match self.enumeration.len() {
            0 => token.is_name("enum") && !self.is_function,
            1 => brace == "{" || token.kind == Kind::Name,
            _ => brace == "{" || is_open,
        };
        if !continues {
            return self.enumeration.clear();
        }
        self.enumeration.push(*token);
        if brace == "}" {
            match enums::members(&std::mem::take(&mut self.enumeration)) {
                Ok(members) => problems
                    .extend(members.iter().filter_map(|(name, value)| defines.define_member(name, *value).err())),
                Err(error) => problems.push(error),
            }
        }
    }

    pub fn unfinished(&self) -> Diagnostic {
        Diagnostic::new(Code::InvalidDeclaration, "This is neither a known command nor a whole C declaration")
            .at(self.start)
            .help("check the spelling of a command; end a declaration with ';'")
    }
}
