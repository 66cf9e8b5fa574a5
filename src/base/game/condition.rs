//! What a conditional jump tests.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Condition {
    Less,
    Equal,
    Greater,
    LessEqual,
    GreaterEqual,
    Different,
}

use Condition::{Different, Equal, Greater, GreaterEqual, Less, LessEqual};

impl Condition {
    /// In the order of their codes.
    pub const ALL: [Condition; 6] = [Less, Equal, Greater, LessEqual, GreaterEqual, Different];
    /// A flag test leaves the flag's value where a comparison leaves its outcome.
    pub const FLAG_UNSET: Condition = Less;
    pub const FLAG_SET: Condition = Equal;

    pub fn code(self) -> u8 {
        self as u8
    }

    pub fn from_code(code: i64) -> Option<Condition> {
        Condition::ALL.get(usize::try_from(code).ok()?).copied()
    }

    pub fn name(self) -> &'static str {
        ["LESS", "EQUAL", "GREATER", "LESS_EQUAL", "GREATER_EQUAL", "DIFFERENT"][self as usize]
    }

    /// In any case, and with `_`, `/` or nothing between the words.
    pub fn from_name(name: &str) -> Option<Condition> {
        Condition::ALL.into_iter().find(|condition| match condition.name().split_once('_') {
            None => condition.name().eq_ignore_ascii_case(name),
            Some((first, second)) => name.split_at_checked(first.len()).is_some_and(|(head, tail)| {
                let tail = tail.strip_prefix(['_', '/']).unwrap_or(tail);
                head.eq_ignore_ascii_case(first) && tail.eq_ignore_ascii_case(second)
            }),
        })
    }

    pub fn operator(self) -> &'static str {
        ["<", "==", ">", "<=", ">=", "!="][self as usize]
    }

    /// Holds exactly when this one does not.
    pub fn inverse(self) -> Condition {
        [GreaterEqual, Different, LessEqual, Greater, Less, Equal][self as usize]
    }

    /// The same test with the operands exchanged.
    pub fn swapped(self) -> Condition {
        [Greater, Equal, Less, GreaterEqual, LessEqual, Different][self as usize]
    }

    /// `outcome` is the left operand against the right, both unsigned.
    pub fn holds(self, outcome: Ordering) -> bool {
        match self {
            Less => outcome.is_lt(),
            Equal => outcome.is_eq(),
            Greater => outcome.is_gt(),
            LessEqual => outcome.is_le(),
            GreaterEqual => outcome.is_ge(),
            Different => outcome.is_ne(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inverse_and_swap_agree_with_the_truth_table() {
        for condition in Condition::ALL {
            for outcome in [Ordering::Less, Ordering::Equal, Ordering::Greater] {
                assert_ne!(condition.holds(outcome), condition.inverse().holds(outcome));
                assert_eq!(condition.holds(outcome), condition.swapped().holds(outcome.reverse()));
            }
        }
    }

    #[test]
    fn reads_every_spelling() {
        for name in ["LESS_EQUAL", "lessequal", "LESS/EQUAL"] {
            assert_eq!(Condition::from_name(name), Some(LessEqual));
        }
        assert_eq!(Condition::from_name("LESS_"), None);
    }
}
