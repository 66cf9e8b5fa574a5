//! What `8F` records have set, for all that is decided while compiling.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::expression::quotable;
use super::{Decoded, meaningless};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::languages::osb::{Argument, Branch, Comparison, MAX_BYTES, Method, Piece, Record};

/// In the order of the games' `COLOR` command.
const COLORS: [&str; 4] = ["default", "red", "blue", "green"];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Integer(i64),
    /// A float that is not a whole number.
    Fraction(f32),
    Text(String),
    Null,
    /// A constant of the project or a sum, which only the compiler can work out.
    Unknown,
}

impl Value {
    pub fn is_alias(&self) -> bool {
        matches!(self, Value::Integer(_) | Value::Unknown)
    }
}

#[derive(Default)]
pub(super) struct Variables {
    values: BTreeMap<String, Value>,
    /// Bytes of text taken from variables so far. A text can double with each record.
    copied: usize,
}

impl Variables {
    pub fn set(&mut self, name: &str, value: Value) {
        self.values.insert(name.into(), value);
    }

    fn get(&mut self, name: &str) -> Decoded<Value> {
        let value = self.values.get(name).unwrap_or(&Value::Unknown);
        if let Value::Text(text) = value {
            self.copied += text.len();
            if self.copied > MAX_BYTES {
                let message = format!("Variables expand to more than {} MiB of text", MAX_BYTES >> 20);
                return Err(Diagnostic::new(Code::Limit, message).help("look for a variable that is built from itself"));
            }
        }
        Ok(value.clone())
    }

    pub fn value(&mut self, argument: &Argument) -> Decoded<Value> {
        Ok(match argument {
            Argument::Text(text) | Argument::Parameter(text) => Value::Text(text.clone()),
            Argument::LongText(pieces) | Argument::LongParameter(pieces) => Value::Text(self.join(pieces)?),
            Argument::Boolean(value) => Value::Integer((*value).into()),
            Argument::Integer { value, .. } => Value::Integer(*value),
            Argument::Float(value) if value.fract() == 0.0 => Value::Integer(*value as i64),
            Argument::Float(value) => Value::Fraction(*value),
            Argument::Null => Value::Null,
            Argument::Variable(name) => self.get(name)?,
            Argument::Label(_) | Argument::LongLabel(_) | Argument::Call(_) => Value::Unknown,
        })
    }

    /// The words that `argument` stands for.
    pub fn text(&mut self, argument: &Argument) -> Decoded<String> {
        match argument {
            Argument::Label(label) => Ok(label.clone()),
            Argument::LongLabel(pieces) => self.join(pieces),
            _ => match self.value(argument)? {
                Value::Text(text) => Ok(text),
                Value::Integer(value) => Ok(value.to_string()),
                Value::Fraction(value) => Ok(value.to_string()),
                Value::Null => Ok(String::new()),
                Value::Unknown => Err(self.unknown(argument)),
            },
        }
    }

    pub fn spell(&mut self, variable: &str) -> Decoded<String> {
        self.text(&Argument::Variable(variable.into()))
    }

    fn join(&mut self, pieces: &[Piece]) -> Decoded<String> {
        let spell = |piece: &Piece| match piece {
            Piece::Literal(text) => Ok(text.clone()),
            Piece::Variable(name) => self.spell(name),
            Piece::Color(name) => color(name).map(|number| format!("{{COLOR {number}}}")),
        };
        pieces.iter().map(spell).collect()
    }

    /// A long text between Rotom's quotes, with a new line wherever that reads the same as the
    /// space between two literals.
    pub fn lines(&mut self, pieces: &[Piece], indent: usize) -> Decoded<String> {
        let is_word = |edge: Option<char>| edge.is_some_and(|letter| !letter.is_whitespace() && letter != '\\');
        let same_line = |before: &Piece, after: &Piece| match (before, after) {
            (Piece::Literal(before), Piece::Literal(after)) => {
                !(is_word(before.strip_suffix(' ').and_then(|it| it.chars().next_back()))
                    && is_word(after.chars().next()))
            }
            _ => true,
        };
        let mut raw = String::new();
        for line in pieces.chunk_by(same_line) {
            if raw.pop().is_some() {
                raw += &format!("\n{:indent$}", "");
            }
            raw += &quotable(&self.join(line)?)?;
        }
        Ok(raw)
    }

    /// The block of the first branch whose test holds.
    pub fn choose<'a>(&mut self, branches: &'a [Branch<Comparison>]) -> Decoded<Option<&'a [Record]>> {
        for branch in branches {
            if self.holds(&branch.test)? {
                return Ok(Some(&branch.body));
            }
        }
        Ok(None)
    }

    fn holds(&mut self, Comparison { left, method, right }: &Comparison) -> Decoded<bool> {
        let order = match (self.value(left)?, self.value(right)?) {
            (Value::Unknown, _) => return Err(self.unknown(left)),
            (_, Value::Unknown) => return Err(self.unknown(right)),
            (Value::Integer(left), Value::Integer(right)) => left.partial_cmp(&right),
            (Value::Integer(left), Value::Fraction(right)) => (left as f64).partial_cmp(&right.into()),
            (Value::Fraction(left), Value::Integer(right)) => f64::from(left).partial_cmp(&(right as f64)),
            (Value::Fraction(left), Value::Fraction(right)) => left.partial_cmp(&right),
            (left, right) if matches!(method, Method::Equal | Method::NotEqual) => {
                (left == right).then_some(Ordering::Equal)
            }
            _ => {
                let what = format!("'{}' between values that are not both numbers", method.symbol());
                return Err(meaningless(what, "compare texts and nulls with '==' or '!='"));
            }
        };
        Ok(order.map_or(*method == Method::NotEqual, |order| match method {
            Method::Equal => order.is_eq(),
            Method::NotEqual => order.is_ne(),
            Method::Less => order.is_lt(),
            Method::Greater => order.is_gt(),
            Method::LessOrEqual => order.is_le(),
            Method::GreaterOrEqual => order.is_ge(),
        }))
    }

    fn unknown(&self, argument: &Argument) -> Diagnostic {
        let error = |what: String| {
            Diagnostic::new(Code::UnknownValue, format!("{what} has no value that is known while compiling"))
        };
        let help = "set it to a number or a text in an earlier 8F record; a test of the game's state is record 05";
        match argument {
            Argument::Variable(name) => {
                let others = self.values.keys().map(String::as_str).filter(|other| other != name);
                error(format!("'{}'", name.escape_debug())).help(help).suggest(name, others)
            }
            _ => error("A label or a call".into()).help("use a number, a text or a variable"),
        }
    }
}

fn color(name: &str) -> Decoded<u8> {
    let named = (0..).zip(COLORS).find(|(_, color)| name.eq_ignore_ascii_case(color));
    named.map(|(number, _)| number).or(name.parse().ok()).ok_or_else(|| {
        meaningless(format!("The colour '{}'", name.escape_debug()), &format!("use a number, or {}", COLORS.join(", ")))
    })
}
