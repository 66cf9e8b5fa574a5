//! The names and numbers with which a Rotom script is laid out in records.

use super::Method;
use crate::languages::rotom::syntax::BinaryOp;

/// Goes up when a file of ours would be misread by an older reader.
pub(super) const REVISION: i64 = 1;

/// Of the Rotom source in a `rotom.statement` call.
pub(super) const STATEMENT_REVISION: i64 = 1;

/// Starts the name of every call that is a part of the language and not a command.
pub(super) const PREFIX: &str = "rotom.";

/// Names the last parameter of an inline action that goes on past what one call holds.
pub(super) const MORE: &str = "more";

/// The call that stands for `Module::Label`.
pub(super) const PATH: &str = "::";

pub(super) const MAX_ARGUMENTS: usize = 255;
pub(super) const MAX_BRANCHES: usize = 128;

pub(super) mod tree {
    pub const ACTION: u8 = 0x80;
    pub const WHILE: u8 = 0x81;
    pub const MATCH: u8 = 0x82;
    pub const ARM: u8 = 0x83;
    pub const MENU: u8 = 0x84;
}

/// In the order of [`Method::ALL`].
const OPERATORS: [BinaryOp; 6] = {
    use BinaryOp::*;
    [Equal, NotEqual, Less, Greater, LessEqual, GreaterEqual]
};

pub(super) fn operator_of(method: Method) -> BinaryOp {
    OPERATORS[method as usize]
}

pub(super) fn method_of(operator: BinaryOp) -> Option<Method> {
    Method::ALL.into_iter().find(|method| operator_of(*method) == operator)
}
