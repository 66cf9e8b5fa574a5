//! What an OSB file holds.

use serde::Serialize;

/// One instruction of a file.
#[derive(Clone, Debug, Serialize)]
pub struct Record {
    /// Where [`read`](super::read) found it, in bytes from the start of the file. Writing and
    /// comparing ignore it.
    pub offset: usize,
    /// What it says.
    #[serde(flatten)]
    pub kind: RecordKind,
}

impl PartialEq for Record {
    fn eq(&self, other: &Record) -> bool {
        self.kind == other.kind
    }
}

impl From<RecordKind> for Record {
    fn from(kind: RecordKind) -> Record {
        Record { offset: 0, kind }
    }
}

/// The thirteen opcodes of OSB 2.0.0.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "record", rename_all = "snake_case")]
#[non_exhaustive]
pub enum RecordKind {
    /// `00`: the version of the format.
    Version {
        /// The first of its three numbers.
        major: u8,
        /// The second.
        minor: u8,
        /// The third.
        patch: u8,
    },
    /// `01`: a line said by `speaker`.
    Dialogue {
        /// Who says it.
        speaker: String,
        /// What is said.
        text: Argument,
    },
    /// `02`: a line said by whoever `variable` names.
    VariableDialogue {
        /// The name of a compile-time variable.
        variable: String,
        /// What is said.
        text: Argument,
    },
    /// `03`: a function call.
    Call(Call),
    /// `04`: the first branch whose test holds while compiling, else `otherwise`.
    If {
        /// In the order in which they are tried.
        branches: Vec<Branch<Comparison>>,
        /// The else block.
        otherwise: Option<Vec<Record>>,
    },
    /// `05`: the first branch whose test holds in the game, else `otherwise`.
    FlagCheck {
        /// In the order in which they are tried.
        branches: Vec<Branch<Chain>>,
        /// The else block.
        otherwise: Option<Vec<Record>>,
    },
    /// `06`: records that belong together, in a way that `tree_type` names.
    Tree {
        /// The kind of group.
        tree_type: u8,
        /// The records in it.
        body: Vec<Record>,
    },
    /// `07`: load a map. A null `state` stands for 0, and a null `unknown` for 0xFF.
    LoadMap {
        /// Which map.
        map: Argument,
        /// The state to load it in.
        state: Argument,
        /// A value whose meaning the format does not give.
        unknown: Argument,
        /// The records that go with the map.
        body: Vec<Record>,
    },
    /// `70`: a command by number, with values up to 0x7FFF.
    Opcode {
        /// The command's number.
        opcode: u8,
        /// Its operands.
        values: Vec<u16>,
    },
    /// `71`: a command by number, with any arguments.
    OpcodeWithArguments {
        /// The command's number.
        opcode: u8,
        /// Its operands.
        arguments: Vec<Argument>,
    },
    /// `72`: a command by name, with values up to 0x7FFF.
    NamedOpcode {
        /// The command's name.
        name: String,
        /// Its operands.
        values: Vec<u16>,
    },
    /// `73`: a command by name, with any arguments.
    NamedOpcodeWithArguments {
        /// The command's name.
        name: String,
        /// Its operands.
        arguments: Vec<Argument>,
    },
    /// `8F`: give a compile-time variable a value.
    SetVariable {
        /// The variable's name.
        name: String,
        /// Its new value.
        value: Argument,
    },
}

impl RecordKind {
    /// The record's first byte.
    pub fn opcode(&self) -> u8 {
        match self {
            RecordKind::Version { .. } => 0x00,
            RecordKind::Dialogue { .. } => 0x01,
            RecordKind::VariableDialogue { .. } => 0x02,
            RecordKind::Call(_) => 0x03,
            RecordKind::If { .. } => 0x04,
            RecordKind::FlagCheck { .. } => 0x05,
            RecordKind::Tree { .. } => 0x06,
            RecordKind::LoadMap { .. } => 0x07,
            RecordKind::Opcode { .. } => 0x70,
            RecordKind::OpcodeWithArguments { .. } => 0x71,
            RecordKind::NamedOpcode { .. } => 0x72,
            RecordKind::NamedOpcodeWithArguments { .. } => 0x73,
            RecordKind::SetVariable { .. } => 0x8F,
        }
    }

    fn blocks(&self) -> Vec<&Vec<Record>> {
        match self {
            RecordKind::If { branches, otherwise } => branches.iter().map(|it| &it.body).chain(otherwise).collect(),
            RecordKind::FlagCheck { branches, otherwise } => {
                branches.iter().map(|it| &it.body).chain(otherwise).collect()
            }
            RecordKind::Tree { body, .. } | RecordKind::LoadMap { body, .. } => vec![body],
            _ => Vec::new(),
        }
    }
}

/// Every record in file order, those inside blocks included.
pub fn walk(records: &[Record]) -> impl Iterator<Item = &Record> {
    let mut pending: Vec<&Record> = records.iter().rev().collect();
    std::iter::from_fn(move || {
        let record = pending.pop()?;
        pending.extend(record.kind.blocks().into_iter().flatten().rev());
        Some(record)
    })
}

/// A test and the records that it guards.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Branch<Test> {
    /// What has to hold.
    pub test: Test,
    /// What runs then.
    pub body: Vec<Record>,
}

/// Two arguments and how they are to relate.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// The argument before the operator.
    pub left: Argument,
    /// The operator.
    pub method: Method,
    /// The argument after it.
    pub right: Argument,
}

/// Comparisons joined by `and` and `or`. The format has no grouping.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Chain {
    /// The leftmost comparison.
    pub first: Comparison,
    /// The others, each with the word before it.
    pub rest: Vec<(Logic, Comparison)>,
}

/// A way to compare. These are not the games' condition numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// `==`
    Equal = 0,
    /// `!=`
    NotEqual = 1,
    /// `<`
    Less = 2,
    /// `>`
    Greater = 3,
    /// `<=`
    LessOrEqual = 4,
    /// `>=`
    GreaterOrEqual = 5,
}

impl Method {
    pub(super) const ALL: [Method; 6] =
        [Method::Equal, Method::NotEqual, Method::Less, Method::Greater, Method::LessOrEqual, Method::GreaterOrEqual];

    pub(super) fn symbol(self) -> &'static str {
        ["==", "!=", "<", ">", "<=", ">="][self as usize]
    }
}

/// What joins a comparison to those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Logic {
    /// Both hold.
    And = 0,
    /// Either holds.
    Or = 1,
}

/// A function's name and what it is given.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Call {
    /// Which function.
    pub name: String,
    /// In the order of the file.
    pub parameters: Vec<Parameter>,
}

/// One value given to a function.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Parameter {
    /// Empty, or only white space, for a parameter that goes by its position.
    pub name: String,
    /// What is given.
    pub value: Argument,
}

impl Parameter {
    pub(super) fn is_positional(&self) -> bool {
        self.name.trim().is_empty()
    }
}

/// A value, in the form in which the file stores it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Argument {
    /// `60`
    Label(String),
    /// `61`
    Parameter(String),
    /// `62`
    Text(String),
    /// `63`
    LongLabel(Vec<Piece>),
    /// `64`
    LongParameter(Vec<Piece>),
    /// `65`, which the specification calls a long reference.
    LongText(Vec<Piece>),
    /// `6A`
    Boolean(bool),
    /// `6B`
    Call(Call),
    /// `6C`: the name of a variable.
    Variable(String),
    /// `6F`
    Null,
    /// `70` to `76`, and `7E`.
    Integer {
        /// The number, which `format` has to hold.
        value: i64,
        /// How it is stored.
        format: IntegerFormat,
    },
    /// `7F`
    Float(#[serde(serialize_with = "number_or_name")] f32),
}

impl Argument {
    /// `value` as an unsigned byte or word if it is one, else in 64 bits.
    pub fn integer(value: i64) -> Argument {
        let mut short = [IntegerFormat::Int8, IntegerFormat::Int16Le].into_iter();
        Argument::Integer { value, format: short.find(|format| format.holds(value)).unwrap_or(IntegerFormat::Int64Le) }
    }
}

/// JSON has no infinity and no NaN.
fn number_or_name<S: serde::Serializer>(value: &f32, serializer: S) -> Result<S::Ok, S::Error> {
    if value.is_finite() { serializer.serialize_f32(*value) } else { serializer.collect_str(value) }
}

/// How an integer is stored. Up to 24 bits it is unsigned, and from 32 bits signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum IntegerFormat {
    /// One byte.
    Int8 = 0x70,
    /// Two bytes, little-endian.
    Int16Le = 0x71,
    /// Two bytes, big-endian.
    Int16Be = 0x72,
    /// Three bytes, little-endian.
    Int24Le = 0x73,
    /// Three bytes, big-endian.
    Int24Be = 0x74,
    /// Four bytes, little-endian.
    Int32Le = 0x75,
    /// Four bytes, big-endian.
    Int32Be = 0x76,
    /// Eight bytes, little-endian.
    Int64Le = 0x7E,
}

impl IntegerFormat {
    pub(super) const ALL: [IntegerFormat; 8] = {
        use IntegerFormat::*;
        [Int8, Int16Le, Int16Be, Int24Le, Int24Be, Int32Le, Int32Be, Int64Le]
    };

    pub(super) fn size(self) -> usize {
        match self {
            IntegerFormat::Int8 => 1,
            IntegerFormat::Int16Le | IntegerFormat::Int16Be => 2,
            IntegerFormat::Int24Le | IntegerFormat::Int24Be => 3,
            IntegerFormat::Int32Le | IntegerFormat::Int32Be => 4,
            IntegerFormat::Int64Le => 8,
        }
    }

    pub(super) fn is_big_endian(self) -> bool {
        matches!(self, IntegerFormat::Int16Be | IntegerFormat::Int24Be | IntegerFormat::Int32Be)
    }

    /// The value that the low bytes of `bits` stand for.
    pub(super) fn narrow(self, bits: i64) -> i64 {
        match self.size() {
            8 => bits,
            4 => i64::from(bits as i32),
            size => bits & ((1 << (8 * size)) - 1),
        }
    }

    pub(super) fn holds(self, value: i64) -> bool {
        self.narrow(value) == value
    }
}

/// A part of a long argument. The parts are joined with nothing between.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Piece {
    /// `A0`: text as it stands.
    Literal(String),
    /// `A1`: the name of a variable whose value goes here.
    Variable(String),
    /// `A2`: the name of a colour for what follows.
    Color(String),
}
