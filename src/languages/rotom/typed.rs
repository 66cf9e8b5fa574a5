//! The typed tree: a file whose names are resolved and whose commands are expanded.
//!
//! Aliases and directives have done their work and are gone, and so is every statement with an error.

use super::instruction::{Instruction, Variable};
use super::messages::StringLiteral;
use super::steps::Tests;
use crate::base::game::Condition;
use crate::base::source::{Span, Symbol};

/// Starts each name that the compiler makes up, and no name that an author can write.
const GENERATED: char = '@';

#[derive(Default)]
pub(super) struct File {
    pub layout: Layout,
    pub body: Vec<Statement>,
    /// They are stored after the body.
    pub inline_actions: Vec<Action>,
    /// A [`LiteralId`](super::instruction::LiteralId) is a position in this list.
    pub strings: Vec<StringLiteral>,
    pub generated_labels: LabelMaker,
    /// A [`LocalId`](super::instruction::LocalId) is a position in this list.
    pub locals: Vec<Local>,
    pub tests: Tests,
}

#[derive(Clone, Copy)]
pub(super) struct Local {
    /// None for a temporary, which holds part of a calculation.
    pub name: Option<Symbol>,
    pub span: Span,
}

/// What stands before and after the code.
#[derive(Default)]
pub(super) struct Layout {
    /// The script of every slot of the jump table, from slot 1 up.
    pub slots: Vec<Label>,
    /// An assembly file that stands in for the jump table.
    pub table: Option<(String, Span)>,
    pub table_markers: Option<u8>,
    pub is_unpadded: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Label {
    pub name: Symbol,
    pub span: Span,
}

pub(super) fn is_generated(label: Symbol) -> bool {
    label.as_str().starts_with(GENERATED)
}

#[derive(Default)]
pub(super) struct LabelMaker(usize);

impl LabelMaker {
    /// A name that nothing else in the file has.
    pub fn fresh(&mut self) -> Symbol {
        self.0 += 1;
        Symbol::new(&format!("{GENERATED}{}", self.0))
    }
}

pub(super) struct Statement {
    pub kind: StatementKind,
    /// For a structure, its first line.
    pub span: Span,
}

pub(super) enum StatementKind {
    Label(Label),
    Action(Action),
    /// A command, which a macro may expand to several instructions, or raw data.
    Instructions(Vec<Instruction>),
    If {
        branches: Vec<Branch>,
        otherwise: Option<Vec<Statement>>,
    },
    While(Box<Branch>),
    Match(Box<Match>),
    Menu(Box<Menu>),
    Break,
    Continue,
    For(Box<For>),
    /// Code that stands in place of what was written: a proc's body, a `menu`, or the branch of an `if` on a `const`.
    Inline(Vec<Statement>),
    /// A jump to the end of a proc or a `menu`.
    Leave(Symbol),
}

pub(super) struct For {
    pub branch: Branch,
    /// What runs between two rounds.
    pub step: Vec<Statement>,
}

pub(super) struct Action {
    /// None where the name is taken already, which is an error.
    pub label: Option<Label>,
    pub header: Span,
    pub is_aligned: bool,
    /// They end with `EndMovement`.
    pub movements: Vec<Instruction>,
}

pub(super) struct Branch {
    pub test: Test,
    /// What the source map shows for the test.
    pub span: Span,
    pub body: Vec<Statement>,
}

/// A condition. Each `setup` is the commands that the condition calls, which run before it is tested.
pub(super) enum Test {
    /// Decided while compiling. A condition with an error counts as true.
    Known(bool),
    Not(Box<Test>),
    /// The statements work out what the test compares.
    After(Vec<Statement>, Box<Test>),
    And(Box<[Test; 2]>),
    Or(Box<[Test; 2]>),
    Compare {
        setup: Vec<Instruction>,
        comparison: Comparison,
        holds: Condition,
    },
    /// With no `flag`, the setup has tested one.
    Flag {
        setup: Vec<Instruction>,
        flag: Option<(i64, Span)>,
        is_set: bool,
    },
}

/// A variable against a value or another variable.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub subject: Variable,
    pub other: Comparand,
    /// Where `other` is written.
    pub span: Span,
    pub form: ComparisonForm,
}

#[derive(Clone, Copy)]
pub(super) enum Comparand {
    Value(i64),
    Variable(Variable),
}

/// How a comparison was written, which tells what its author expects of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ComparisonForm {
    Plain,
    /// It tests the result of a command that the condition calls.
    OfCall,
    /// It takes a variable for true or false.
    Truth(TruthTest),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct TruthTest {
    /// The word `true` or `false`, or else the variable that is a whole condition, with its `not`.
    pub span: Span,
    pub is_word: bool,
    /// What the variable is tested for.
    pub expects: bool,
}

pub(super) struct Match {
    pub setup: Vec<Instruction>,
    pub cases: Vec<Case>,
    pub otherwise: Option<Vec<Statement>>,
}

pub(super) struct Case {
    pub values: Vec<Comparison>,
    /// The first and the last value of each range.
    pub ranges: Vec<[Comparison; 2]>,
    /// One of its values can match when an earlier case's does.
    pub overlaps: bool,
    pub body: CaseBody,
}

pub(super) enum CaseBody {
    /// The case has one value, and only jumps.
    Jump(Label),
    /// The case has one value, and only calls. Its `match` has no `else`.
    Call(Label),
    Statements(Vec<Statement>),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum MenuStyle {
    #[default]
    Normal,
    List,
    Touch,
}

#[derive(Default)]
pub(super) struct MenuOptions {
    pub style: MenuStyle,
    /// Its entries come from the bank of global menus.
    pub is_global: bool,
    pub position: Option<(i64, i64)>,
    pub cursor: i64,
    pub columns: Option<i64>,
    pub width: Option<i64>,
    pub is_anchored_right: bool,
}

pub(super) struct Menu {
    pub options: MenuOptions,
    /// The command that shows the prompt.
    pub prompt: Vec<Instruction>,
    pub has_help: bool,
    /// The commands that add the entries.
    pub entries: Vec<Statement>,
    /// Where the game puts the choice.
    pub result: Variable,
    /// Where each entry leads.
    pub targets: Vec<Symbol>,
    /// Where B leads.
    pub cancel: Option<Symbol>,
}
