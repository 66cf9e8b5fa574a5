//! The functions of armips that scripts use, such as `defined(NAME)` and `readu16("file", 4)`.

use super::lexer::text_of;
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::expr::{Kind, Token};
use crate::base::source::{FilePath, ReadError, Span};
use crate::formats::bytecode::{self, Width};
use crate::languages::asm::unit::Unit;

#[derive(Clone, Copy)]
pub(super) enum Function {
    Defined,
    OfFile(FileQuery),
}

#[derive(Clone, Copy)]
pub(super) enum FileQuery {
    Exists,
    Size,
    Read(Width),
}

impl Function {
    fn named(name: &Token) -> Option<Function> {
        Some(Function::OfFile(match name.text.folded().as_str() {
            "defined" => return Some(Function::Defined),
            "fileexists" => FileQuery::Exists,
            "filesize" => FileQuery::Size,
            "readu8" => FileQuery::Read(Width::U8),
            "readu16" => FileQuery::Read(Width::U16),
            "readu32" => FileQuery::Read(Width::U32),
            _ => return None,
        }))
    }

    pub fn is_named(name: &Token) -> bool {
        Function::named(name).is_some()
    }

    /// The function that `name` calls, with what stands between the parentheses that `rest` starts with.
    pub fn called<'t>(name: &Token, rest: &'t [Token]) -> Option<(Function, &'t [Token])> {
        rest.first().filter(|next| next.kind == Kind::Open)?;
        let (function, mut depth) = (Function::named(name)?, 0);
        let close = rest.iter().position(|token| {
            depth += i32::from(token.kind == Kind::Open) - i32::from(token.kind == Kind::Close);
            depth == 0
        })?;
        Some((function, &rest[1..close]))
    }
}

impl FileQuery {
    /// `span` is the whole call.
    pub fn answer(self, arguments: &[Token], span: Span, unit: &mut Unit) -> Result<i64, Diagnostic> {
        unit.budget.spend(200, span)?;
        let mut arguments = arguments.splitn(2, |token| token.kind == Kind::Comma);
        let path = file_named(arguments.next().unwrap_or_default(), span)?;
        let bytes = match (self, unit.files.bytes(path)) {
            (FileQuery::Exists, Err(ReadError::Missing)) => return Ok(0),
            (_, bytes) => bytes.map_err(|error| Diagnostic::unreadable(path, &error).at(span))?,
        };
        let width = match self {
            FileQuery::Exists => return Ok(1),
            FileQuery::Size => return Ok(bytes.len() as i64),
            FileQuery::Read(width) => width,
        };
        let position = arguments.next().map_or(Ok(0), |position| unit.known(position))?;
        let value = usize::try_from(position).ok().and_then(|position| bytecode::read(&bytes, position, width));
        value.map(i64::from).ok_or_else(|| {
            let message = format!("Cannot read at {position}: '{path}' has {}", counted(bytes.len(), "byte"));
            Diagnostic::new(Code::InvalidExpression, message).at(span)
        })
    }
}

/// armips runs in the project's own folder, and takes every path from there.
pub(super) fn file_named(operand: &[Token], whole: Span) -> Result<FilePath, Diagnostic> {
    match operand {
        [only] if let Some(name) = text_of(only) => Ok(FilePath::new(&name)),
        _ => Err(Diagnostic::new(Code::InvalidDirective, "Expected the name of a file")
            .at(operand.first().map_or(whole, |first| first.span))
            .help("write it in straight double quotes, from the project's folder")),
    }
}
