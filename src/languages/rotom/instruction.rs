//! Instructions whose operands may still be labels or strings.

use super::host::ScriptHome;
use super::typed::ComparisonForm;
use crate::base::effect;
use crate::base::flow::Flow;
use crate::base::game::{MovementId, Opcode, VarId};
use crate::base::source::{Span, Symbol};
use crate::formats::bytecode::Width;
use crate::languages::asm::Argument;
use crate::languages::commands::{Command, Commands, Kind, Opaque, Piece, ValueKind};

/// A number that is known while compiling, with what it stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Constant {
    pub value: i64,
    pub kind: ConstantKind,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ConstantKind {
    Number,
    /// A condition tests the flag, and not its number.
    Flag,
    /// `Module::Label`.
    Script(ScriptHome),
    /// A variable, an item, a message and so on, going by where the name is defined.
    Named(ValueKind),
    /// The number itself, even where a variable has that number.
    Exact,
    /// Until variables are allocated, the value is only some variable's number, for a macro to see.
    Local(LocalId),
}

/// Which of the file's locals and temporaries, counted from 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct LocalId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Variable {
    Game(VarId),
    Local(LocalId),
}

impl From<Variable> for Constant {
    fn from(variable: Variable) -> Constant {
        match variable {
            Variable::Game(id) => Constant::number(id.0.into()),
            Variable::Local(id) => Constant { value: VarId::FIRST.0.into(), kind: ConstantKind::Local(id) },
        }
    }
}

impl Constant {
    pub fn number(value: i64) -> Constant {
        Constant { value, kind: ConstantKind::Number }
    }

    pub fn local(self) -> Option<LocalId> {
        if let ConstantKind::Local(id) = self.kind { Some(id) } else { None }
    }

    pub fn value_kind(self) -> Option<ValueKind> {
        match self.kind {
            ConstantKind::Number | ConstantKind::Exact => None,
            ConstantKind::Local(_) => Some(ValueKind::Variable),
            ConstantKind::Flag => Some(ValueKind::Flag),
            ConstantKind::Script(_) => Some(ValueKind::Script),
            ConstantKind::Named(kind) => Some(kind),
        }
    }
}

/// Which of the file's strings, counted from 0. Its message number is not known before linking.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LiteralId(pub usize);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Value {
    Constant(Constant),
    Label(Symbol),
    Literal(LiteralId),
    /// An argument that a macro fills in by itself.
    Omitted,
}

#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub value: Value,
    /// What the engine does with it.
    pub kind: Kind,
    /// The argument that it came from, else the statement.
    pub span: Span,
}

impl Operand {
    pub fn new(kind: Kind, argument: Argument, statement: Span) -> Operand {
        let (value, span) = match argument {
            Argument::Number(value, span) => (Value::Constant(Constant::number(value)), span),
            Argument::Name(name, span) => (Value::Label(name), span),
            Argument::Omitted => (Value::Omitted, statement),
        };
        Operand { value, kind, span }
    }

    pub fn constant(self) -> Option<i64> {
        match self.value {
            Value::Constant(constant) => Some(constant.value),
            _ => None,
        }
    }

    pub fn local(self) -> Option<LocalId> {
        if let Value::Constant(constant) = self.value { constant.local() } else { None }
    }

    /// For an operand that the engine takes for a variable.
    pub fn variable(self) -> Option<Variable> {
        let named = || Some(Variable::Game(VarId(self.constant()?.try_into().ok()?)));
        self.local().map(Variable::Local).or_else(named)
    }

    pub fn is(self, variable: VarId) -> bool {
        self.constant() == Some(variable.0.into())
    }

    /// Whether this is the argument that was handed to a macro.
    pub fn is_argument(self, argument: Argument) -> bool {
        !matches!(self.value, Value::Literal(_)) && self.argument() == argument
    }

    /// A string counts as message 0 until it has a number.
    pub fn argument(self) -> Argument {
        match self.value {
            Value::Constant(constant) => Argument::Number(constant.value, self.span),
            Value::Label(name) => Argument::Name(name, self.span),
            Value::Literal(_) => Argument::Number(0, self.span),
            Value::Omitted => Argument::Omitted,
        }
    }
}

impl effect::Operand for Operand {
    fn number(self) -> Option<u32> {
        self.constant()?.try_into().ok()
    }
}

#[derive(Clone)]
pub(super) struct Instruction {
    pub op: Op,
    /// In binary order.
    pub operands: Vec<Operand>,
    /// The statement that it came from, or the call in a condition.
    pub span: Span,
    pub origin: Origin,
}

#[derive(Clone)]
pub(super) enum Op {
    Command(Opcode),
    Movement(MovementId),
    /// A macro that emits something other than whole, known commands.
    Opaque(Box<Opaque>),
    /// One raw number. A label here is a distance, as in a jump.
    Data(Width),
    Align(usize),
    /// The jumps before it cover every case, so nothing gets here. It has no bytes.
    Unreachable,
}

/// What later passes need to know of how an instruction came about.
#[derive(Clone)]
pub(super) enum Origin {
    Plain,
    /// Its result variable was left out, so the compiler chose one.
    ImpliedResult(Box<ImpliedResult>),
    /// The comparison of a condition or a case.
    Comparison(ComparisonForm),
    /// A menu opens or closes something with it, unless the script has that open already.
    MenuSetup,
    /// It copies one variable to another, and is left out if both get the same variable.
    Copy,
    /// It jumps to the end of a proc or a menu, and is left out if that is the next place anyway.
    Leave,
    /// It fills the buffer for one of a string's placeholders. Which buffer is decided later.
    Placeholder {
        string: LiteralId,
        index: usize,
    },
    /// The `CallIf` of a case. It is right only if no later case can match once the callee returns.
    CaseCall {
        subject: VarId,
        next_case: Symbol,
        end: Symbol,
    },
}

#[derive(Clone)]
pub(super) struct ImpliedResult {
    /// As the author wrote it.
    pub command: Symbol,
    pub arguments: Vec<Span>,
    /// Where among the arguments the variable would stand.
    pub position: usize,
    pub is_condition: bool,
    /// The statement before which a condition's command could run as well, with no change of meaning.
    pub may_move_before: Option<Span>,
}

impl Instruction {
    pub fn new(op: Op, operands: Vec<Operand>, span: Span) -> Instruction {
        Instruction { op, operands, span, origin: Origin::Plain }
    }

    /// `arguments` are in binary order.
    pub fn of_command(command: &Command, arguments: &[Argument], span: Span) -> Instruction {
        let operands = command.operands().iter().zip(arguments);
        let operands = operands.map(|(operand, argument)| Operand::new(operand.kind, *argument, span)).collect();
        Instruction::new(Op::Command(command.opcode), operands, span)
    }

    /// `values` are in binary order. Operands past them are 0.
    pub fn of_values(command: &Command, values: &[Constant], span: Span) -> Instruction {
        let values = values.iter().copied().chain(std::iter::repeat(Constant::number(0)));
        let operands = command.operands().iter().zip(values);
        let operands = operands.map(|(it, value)| Operand { value: Value::Constant(value), kind: it.kind, span });
        Instruction::new(Op::Command(command.opcode), operands.collect(), span)
    }

    pub fn of_piece(piece: &Piece, span: Span) -> Instruction {
        let op = match piece {
            Piece::Command(command, _) => Op::Command(command.opcode),
            Piece::Movement(id, _) => Op::Movement(*id),
            Piece::Opaque(opaque) => Op::Opaque(Box::new(opaque.clone())),
        };
        Instruction::new(
            op,
            piece.operands().map(|(kind, argument)| Operand::new(kind, argument, span)).collect(),
            span,
        )
    }

    pub fn command<'c>(&self, commands: &'c Commands) -> Option<&'c Command> {
        match self.op {
            Op::Command(opcode) => commands.command(opcode),
            _ => None,
        }
    }

    /// Where the script goes after it. `command` is its own.
    pub fn flow(&self, command: Option<&Command>) -> Flow<Operand> {
        match (command, &self.op) {
            (Some(command), _) => command.flow(&self.operands),
            (_, Op::Opaque(_)) => {
                let target = self.operands.iter().find(|operand| operand.kind == Kind::Code);
                target.map_or(Flow::Next, |target| Flow::Branch(*target))
            }
            (_, Op::Align(_)) => Flow::Next,
            // Raw data may be any code, and so may lead back to a caller.
            (_, Op::Data(_)) => Flow::Return,
            _ => Flow::End,
        }
    }

    pub fn implied_result(&self) -> Option<&ImpliedResult> {
        match &self.origin {
            Origin::ImpliedResult(implied) => Some(implied),
            _ => None,
        }
    }
}
