//! The calls that a file has made already. Most calls repeat an earlier one but for their labels, and copying
//! its instructions is much faster than expanding and checking the macro again.

use rustc_hash::FxHashMap;

use crate::base::source::{Span, Symbol};
use crate::languages::commands::{Context, Use};
use crate::languages::rotom::instruction::{Constant, Instruction, Op, Value};

/// Longer calls are too rare to be worth keeping.
pub(super) const MOST_ARGUMENTS: usize = 4;

/// All that decides what a call expands to, and what is reported about its constants.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct CallKey {
    pub command: Symbol,
    pub context: Context,
    pub usage: Use,
    pub arguments: [ArgumentKey; MOST_ARGUMENTS],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ArgumentKey {
    Absent,
    Constant {
        constant: Constant,
        is_named: bool,
    },
    /// A macro is expanded with a stand-in for each label, so it cannot tell them apart.
    Label,
}

/// Where a call and its arguments are written, and which labels it names.
#[derive(Clone, Copy)]
pub(super) struct CallSite {
    pub span: Span,
    pub arguments: [Option<(Span, Option<Symbol>)>; MOST_ARGUMENTS],
}

impl CallSite {
    fn argument_at(&self, span: Span) -> Option<usize> {
        self.arguments.iter().position(|argument| argument.is_some_and(|(at, _)| at == span))
    }
}

/// They hold until the next directive, which may change what a macro does.
#[derive(Default)]
pub(super) struct Expansions(FxHashMap<CallKey, (CallSite, Vec<Instruction>)>);

impl Expansions {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The instructions of an equal call, as if it stood at `site`.
    pub fn get(&self, key: &CallKey, site: &CallSite) -> Option<Vec<Instruction>> {
        let (earlier, instructions) = self.0.get(key)?;
        let mut instructions = instructions.clone();
        for instruction in &mut instructions {
            instruction.span = site.span;
            for operand in &mut instruction.operands {
                let argument = earlier.argument_at(operand.span).and_then(|index| site.arguments[index]);
                let (span, label) = argument.unwrap_or((site.span, None));
                (operand.span, operand.value) = (span, label.map_or(operand.value, Value::Label));
            }
        }
        Some(instructions)
    }

    /// Keeps a call that drew no diagnostic, if each of its operands can be traced to the call or to one argument.
    pub fn keep(&mut self, key: CallKey, site: CallSite, instructions: &[Instruction]) {
        let is_traced = |instruction: &Instruction| {
            !matches!(instruction.op, Op::Opaque(_))
                && instruction.operands.iter().all(|it| it.span == site.span || site.argument_at(it.span).is_some())
        };
        if instructions.iter().all(is_traced) {
            self.0.insert(key, (site, instructions.to_vec()));
        }
    }
}
