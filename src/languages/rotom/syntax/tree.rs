//! The tree of statements. Two trees are equal when they differ only in where their parts were written.

use crate::base::game::Condition;
use crate::base::source::{Span, Symbol};

/// Where a part of the tree was written; nowhere, by default, for a part that was built in code.
#[derive(Clone, Copy, Default)]
pub(crate) struct At(pub Option<Span>);

impl PartialEq for At {
    fn eq(&self, _: &At) -> bool {
        true
    }
}

impl std::fmt::Debug for At {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("_")
    }
}

impl From<Span> for At {
    fn from(span: Span) -> At {
        At(Some(span))
    }
}

/// A file or the body of a structure. Script headers and labels are statements like any other, so
/// stacked headers, fall-through and unlabelled code need no form of their own.
pub(crate) type Block = Vec<Statement>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Statement {
    pub kind: StatementKind,
    /// For a structure, its first line. Its [`Node`](super::Node) has the whole span.
    pub at: At,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StatementKind {
    Blank,
    /// `text` includes `//`, or `/*` and `*/`. A trailing comment ends the line printed before it,
    /// which for the first statement of a block is the line that opens the block.
    Comment {
        text: String,
        trailing: bool,
    },
    Include {
        path: String,
        angled: bool,
    },
    /// `body` is C tokens on one line.
    Define {
        name: Name,
        parameters: Option<Vec<Symbol>>,
        body: String,
    },
    Pragma(Pragma),
    Alias {
        value: Expr,
        name: Name,
    },
    Script {
        name: Name,
        slots: Vec<Slots>,
    },
    Label(Name),
    /// `body` leaves out the closing `EndMovement`.
    Action {
        name: Name,
        body: Block,
    },
    /// A command or a movement; `End`, `Return`, `Jump` and `Call` too.
    Command(Call),
    /// `branches` are the `if` and each `else if`.
    If {
        branches: Vec<Branch>,
        otherwise: Option<Block>,
    },
    While(Branch),
    Match(Box<Match>),
    Menu(Box<Menu>),
    Break,
    Continue,
    Declare {
        kind: Declaration,
        name: Name,
        value: Expr,
    },
    /// Each name, with the value that the count starts again from.
    Enum(Vec<(Name, Option<Expr>)>),
    Import(String),
    /// With an `operator`, this is `+=`, `-=` or `*=`.
    Assign {
        target: Box<Expr>,
        operator: Option<BinaryOp>,
        value: Expr,
    },
    For(Box<For>),
    Proc(Box<Proc>),
    /// Its steps are commands. `name` is what stands between the quotes.
    Test {
        name: String,
        body: Block,
    },
    MenuBlock(Box<MenuBlock>),
    /// From `#if` to `#endif`.
    Conditional(Vec<ConditionalBranch>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Declaration {
    Const,
    Text,
    Var,
}

impl Declaration {
    pub const ALL: [Declaration; 3] = [Declaration::Const, Declaration::Text, Declaration::Var];

    pub fn word(self) -> &'static str {
        ["const", "text", "var"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct For {
    pub counter: Name,
    /// An [`ExprKind::Range`].
    pub range: Expr,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Proc {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MenuBlock {
    pub prompt: Option<Expr>,
    /// Comments and blank lines before the first case.
    pub preface: Block,
    pub cases: Vec<MenuCase>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MenuCase {
    pub is_cancel: bool,
    /// Only `cancel` may have none.
    pub text: Option<Expr>,
    pub help: Option<Expr>,
    /// The entry is shown only if this holds.
    pub guard: Option<Expr>,
    pub body: Block,
    pub at: At,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ConditionalBranch {
    /// As it is written, such as `#ifdef DEBUG`.
    pub directive: String,
    /// None for `#else`. `#ifdef X` is `defined(X)`.
    pub condition: Option<Expr>,
    pub body: Block,
    pub at: At,
}

impl StatementKind {
    pub fn command(name: impl Into<Name>, arguments: Vec<Expr>) -> StatementKind {
        StatementKind::Command(Call { name: name.into(), arguments })
    }

    pub fn is_trivia(&self) -> bool {
        matches!(self, StatementKind::Blank | StatementKind::Comment { .. })
    }
}

impl From<StatementKind> for Statement {
    fn from(kind: StatementKind) -> Statement {
        Statement { kind, at: At::default() }
    }
}

impl Statement {
    /// The blocks directly inside this statement, in source order. Inline actions are not among them,
    /// and neither is the body of a proc, which is compiled where it is called.
    pub fn blocks(&self) -> Vec<&Block> {
        match &self.kind {
            StatementKind::Action { body, .. } | StatementKind::While(Branch { body, .. }) => vec![body],
            StatementKind::If { branches, otherwise } => {
                branches.iter().map(|branch| &branch.body).chain(otherwise).collect()
            }
            StatementKind::Match(choice) => {
                choice.cases.iter().map(|case| &case.body).chain(&choice.otherwise).collect()
            }
            StatementKind::Test { body, .. } => vec![body],
            StatementKind::For(repetition) => vec![&repetition.body],
            StatementKind::MenuBlock(menu) => menu.cases.iter().map(|case| &case.body).collect(),
            StatementKind::Conditional(branches) => branches.iter().map(|branch| &branch.body).collect(),
            _ => Vec::new(),
        }
    }

    /// As [`Statement::blocks`].
    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match &mut self.kind {
            StatementKind::Action { body, .. } | StatementKind::While(Branch { body, .. }) => vec![body],
            StatementKind::If { branches, otherwise } => {
                branches.iter_mut().map(|branch| &mut branch.body).chain(otherwise).collect()
            }
            StatementKind::Match(choice) => {
                let Match { cases, otherwise, .. } = &mut **choice;
                cases.iter_mut().map(|case| &mut case.body).chain(otherwise).collect()
            }
            StatementKind::For(repetition) => vec![&mut repetition.body],
            StatementKind::MenuBlock(menu) => menu.cases.iter_mut().map(|case| &mut case.body).collect(),
            StatementKind::Conditional(branches) => branches.iter_mut().map(|branch| &mut branch.body).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether `test` holds for this statement or for one in its blocks.
    pub fn any(&self, test: &mut dyn FnMut(&StatementKind) -> bool) -> bool {
        test(&self.kind) || self.blocks().into_iter().flatten().any(|inner| inner.any(test))
    }
}

/// What it takes to reproduce a binary that the language's own layout would not.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Pragma {
    /// `#pragma table_markers N`: how many `0xFD13` follow the jump table, in place of one.
    TableMarkers(u8),
    /// `#pragma table "PATH"`: this assembly file is the jump table, marker included.
    Table(String),
    /// `#pragma no_final_padding`: the file is not padded to a multiple of four bytes.
    NoFinalPadding,
    /// `#pragma align N`: zeros up to a multiple of N bytes.
    Align(Expr),
    /// `#pragma unaligned`: the next action starts where it stands.
    Unaligned,
    /// `#pragma u8 A, B`, and likewise `u16` and `u32`. A label among `u32` values is its distance
    /// from the end of the field, as in a jump.
    Data { size: DataSize, values: Vec<Expr> },
    /// `#pragma converted_from "FILE" "HASH"`
    ConvertedFrom { file: String, hash: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DataSize {
    U8,
    U16,
    U32,
}

impl DataSize {
    pub const ALL: [DataSize; 3] = [DataSize::U8, DataSize::U16, DataSize::U32];

    pub fn name(self) -> &'static str {
        match self {
            DataSize::U8 => "u8",
            DataSize::U16 => "u16",
            DataSize::U32 => "u32",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Name {
    pub symbol: Symbol,
    pub at: At,
}

impl<T: Into<Symbol>> From<T> for Name {
    fn from(name: T) -> Name {
        Name { symbol: name.into(), at: At::default() }
    }
}

/// An inclusive range of jump-table slots, which count from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Slots {
    pub first: u32,
    pub last: u32,
    pub at: At,
}

impl Slots {
    pub fn new(first: u32, last: u32) -> Slots {
        Slots { first, last, at: At::default() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Call {
    pub name: Name,
    pub arguments: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Branch {
    pub condition: Expr,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Match {
    pub subject: Expr,
    /// Comments and blank lines before the first case.
    pub preface: Block,
    pub cases: Vec<Case>,
    pub otherwise: Option<Block>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Case {
    pub values: Vec<Expr>,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Menu {
    pub global: bool,
    pub entries: Vec<MenuEntry>,
    pub modifiers: Vec<Modifier>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MenuEntry {
    pub text: Expr,
    pub hover: Option<Expr>,
    pub target: Name,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Modifier {
    /// `.name(arguments)`, `.cancel(target)` included.
    Plain(Call),
    /// `.cancel(text -> target)`
    CancelEntry(MenuEntry),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub at: At,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ExprKind {
    /// Never negative: a minus sign is an operator.
    Number(i64, Radix),
    Bool(bool),
    /// What stands between the quotes, with its escapes, line breaks and indentation.
    Text(String),
    Name(Symbol),
    /// `Module::Label`
    External {
        module: Name,
        label: Name,
    },
    /// `format(...)`, a header's function-like macro, or a command used as a condition.
    Call(Box<Call>),
    /// An inline action, without its `EndMovement`.
    Action(Block),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `first..end` or `first..=end`, which stands only in a `for` or a `case`.
    Range {
        first: Box<Expr>,
        end: Box<Expr>,
        is_inclusive: bool,
    },
}

impl From<ExprKind> for Expr {
    fn from(kind: ExprKind) -> Expr {
        Expr { kind, at: At::default() }
    }
}

impl Expr {
    /// Whether `test` holds for this expression or for an operand or argument inside it.
    pub fn any(&self, test: &dyn Fn(&Expr) -> bool) -> bool {
        test(self)
            || match &self.kind {
                ExprKind::Unary(_, operand) => operand.any(test),
                ExprKind::Binary(_, left, right) | ExprKind::Range { first: left, end: right, .. } => {
                    left.any(test) || right.any(test)
                }
                ExprKind::Call(call) => call.arguments.iter().any(|argument| argument.any(test)),
                _ => false,
            }
    }

    /// The name that is all there is to this expression.
    pub fn as_name(&self) -> Option<Name> {
        match self.kind {
            ExprKind::Name(symbol) => Some(Name { symbol, at: self.at }),
            _ => None,
        }
    }

    pub fn number(value: i64, radix: Radix) -> Expr {
        let magnitude = ExprKind::Number(value.saturating_abs(), radix).into();
        if value < 0 { Expr::unary(UnaryOp::Negate, magnitude) } else { magnitude }
    }

    pub fn name(name: impl Into<Symbol>) -> Expr {
        ExprKind::Name(name.into()).into()
    }

    pub fn call(name: impl Into<Name>, arguments: Vec<Expr>) -> Expr {
        ExprKind::Call(Box::new(Call { name: name.into(), arguments })).into()
    }

    pub fn unary(operator: UnaryOp, operand: Expr) -> Expr {
        ExprKind::Unary(operator, Box::new(operand)).into()
    }

    pub fn binary(operator: BinaryOp, left: Expr, right: Expr) -> Expr {
        ExprKind::Binary(operator, Box::new(left), Box::new(right)).into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Radix {
    Decimal,
    /// Padded with zeros to this many digits; 0 when the number was written with no leading zero.
    Hex(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Negate,
    Complement,
    Not,
}

impl UnaryOp {
    pub fn symbol(self) -> &'static str {
        match self {
            UnaryOp::Negate => "-",
            UnaryOp::Complement => "~",
            UnaryOp::Not => "not",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// How tightly the word `not` binds: between `and` and the operators of C.
pub(super) const NOT_PRECEDENCE: u8 = 3;
pub(super) const UNARY_PRECEDENCE: u8 = 12;

impl BinaryOp {
    /// Each operator with its spelling and precedence, in the order of the variants.
    pub const ALL: [(BinaryOp, &'static str, u8); 18] = [
        (BinaryOp::Or, "or", 1),
        (BinaryOp::And, "and", 2),
        (BinaryOp::BitOr, "|", 4),
        (BinaryOp::BitXor, "^", 5),
        (BinaryOp::BitAnd, "&", 6),
        (BinaryOp::Equal, "==", 7),
        (BinaryOp::NotEqual, "!=", 7),
        (BinaryOp::Less, "<", 8),
        (BinaryOp::LessEqual, "<=", 8),
        (BinaryOp::Greater, ">", 8),
        (BinaryOp::GreaterEqual, ">=", 8),
        (BinaryOp::ShiftLeft, "<<", 9),
        (BinaryOp::ShiftRight, ">>", 9),
        (BinaryOp::Add, "+", 10),
        (BinaryOp::Subtract, "-", 10),
        (BinaryOp::Multiply, "*", 11),
        (BinaryOp::Divide, "/", 11),
        (BinaryOp::Remainder, "%", 11),
    ];

    pub fn symbol(self) -> &'static str {
        BinaryOp::ALL[self as usize].1
    }

    /// For a comparison: when it holds.
    pub fn condition(self) -> Option<Condition> {
        Condition::ALL.into_iter().find(|condition| condition.operator() == self.symbol())
    }

    pub(super) fn precedence(self) -> u8 {
        BinaryOp::ALL[self as usize].2
    }
}
