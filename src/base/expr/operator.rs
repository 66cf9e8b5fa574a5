//! What each operator computes and how tightly it binds.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    C,
    /// Shifts bind like `*`, `| & ^` tighter than `+`, and a true comparison is -1.
    Gas,
    /// As C, but `>>` shifts in zeros.
    Armips,
}

/// Where two meet, C takes the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sign {
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Unary {
    Negate,
    Complement,
    Not,
}

impl Unary {
    pub fn apply(self, value: i64) -> i64 {
        match self {
            Unary::Negate => value.wrapping_neg(),
            Unary::Complement => !value,
            Unary::Not => i64::from(value == 0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Binary {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Xor,
    Or,
    LogicalAnd,
    LogicalOr,
}

impl Binary {
    /// Higher binds tighter. All are left-associative.
    pub fn precedence(self, syntax: Syntax) -> u8 {
        use Binary::*;
        match (syntax, self) {
            (_, Multiply | Divide | Remainder) | (Syntax::Gas, ShiftLeft | ShiftRight) => 11,
            (Syntax::Gas, And | Xor | Or) => 10,
            (_, Add | Subtract) => 9,
            (_, ShiftLeft | ShiftRight) => 8,
            (_, Less | LessEqual | Greater | GreaterEqual) | (Syntax::Gas, Equal | NotEqual) => 7,
            (_, Equal | NotEqual) => 6,
            (_, And) => 5,
            (_, Xor) => 4,
            (_, Or) => 3,
            (_, LogicalAnd) => 2,
            (_, LogicalOr) => 1,
        }
    }

    /// How C takes the operands, and the sign of the result.
    pub(super) fn signs(self, left: Sign, right: Sign) -> (Sign, Sign) {
        use Binary::*;
        let common = left.max(right);
        match self {
            ShiftLeft | ShiftRight => (left, left),
            Multiply | Divide | Remainder | Add | Subtract | And | Xor | Or => (common, common),
            Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual | LogicalAnd | LogicalOr => {
                (common, Sign::Signed)
            }
        }
    }

    pub(super) fn apply_unsigned(self, left: i64, right: i64) -> Option<i64> {
        use Binary::*;
        match self {
            Divide => left.cast_unsigned().checked_div(right.cast_unsigned()).map(u64::cast_signed),
            Remainder => left.cast_unsigned().checked_rem(right.cast_unsigned()).map(u64::cast_signed),
            // GNU as shifts in zeros too.
            ShiftRight => self.apply(left, right, Syntax::Gas),
            // Flipping the top bits turns the unsigned order into the signed one.
            Less | LessEqual | Greater | GreaterEqual => self.apply(left ^ i64::MIN, right ^ i64::MIN, Syntax::C),
            _ => self.apply(left, right, Syntax::C),
        }
    }

    /// Wraps at 64 bits. None for a division by zero.
    pub fn apply(self, left: i64, right: i64, syntax: Syntax) -> Option<i64> {
        use Binary::*;
        let truth = |holds: bool| if syntax == Syntax::Gas { -i64::from(holds) } else { i64::from(holds) };
        let count = u32::try_from(right).unwrap_or(u32::MAX);
        Some(match self {
            Divide | Remainder if right == 0 => return None,
            Multiply => left.wrapping_mul(right),
            Divide => left.wrapping_div(right),
            Remainder => left.wrapping_rem(right),
            Add => left.wrapping_add(right),
            Subtract => left.wrapping_sub(right),
            ShiftLeft => left.unbounded_shl(count),
            ShiftRight if syntax != Syntax::C => left.cast_unsigned().unbounded_shr(count).cast_signed(),
            ShiftRight => left.unbounded_shr(count),
            Less => truth(left < right),
            LessEqual => truth(left <= right),
            Greater => truth(left > right),
            GreaterEqual => truth(left >= right),
            Equal => truth(left == right),
            NotEqual => truth(left != right),
            And => left & right,
            Xor => left ^ right,
            Or => left | right,
            LogicalAnd => i64::from(left != 0 && right != 0),
            LogicalOr => i64::from(left != 0 || right != 0),
        })
    }
}
