//! Running one version through the instructions that leave no trace by themselves.

use std::rc::Rc;

use super::code::Code;
use super::knowledge::{BUFFER_PARTS, Knowledge, Place};
use super::state::{State, Thread};
use super::values::{Term, ValueSet};
use super::{Cause, Version};
use crate::analysis::decode::{Flow, Instruction, Stored};
use crate::base::effect::{Effect, Flag, Value};
use crate::base::game::{CALL_DEPTH, Condition, Engine, FlagId};
use crate::languages::commands::Role;

/// What a version cannot pass alone.
pub(super) enum Stop<'a> {
    /// A conditional jump or call that may go either way.
    Test(Test),
    Visible(Rc<Instruction<'a>>),
    End(Rc<Instruction<'a>>),
}

#[derive(Clone, Copy)]
pub(super) struct Test {
    pub left: Term,
    pub condition: Condition,
    pub right: Term,
}

impl Test {
    pub fn compares_the_same(self, other: Test) -> bool {
        [(other.left, other.right), (other.right, other.left)].contains(&(self.left, self.right))
    }
}

pub(super) fn run<'a>(code: &mut Code<'a>, state: &mut State, version: Version) -> Result<Stop<'a>, Cause> {
    let (thread, knowledge) = (&mut state.point.threads[version as usize], &mut state.knowledge);
    let engine = code.game.commands.engine();
    loop {
        let at = thread.at();
        let instruction = code.instruction(at)?;
        if at.is_in_shared_script() && instruction.has(Effect::ReturnShared) {
            return_from_shared(code, thread, &instruction)?;
            clear_comparison(knowledge, version);
            continue;
        }
        if !is_silent(&instruction, engine) {
            return Ok(Stop::Visible(instruction));
        }
        let mut is_taken = true;
        if let Some(condition) = instruction.condition() {
            let condition = Condition::from_code(condition.into()).ok_or(Cause::Undecodable)?;
            let [left, right] = [Place::Left, Place::Right].map(|place| knowledge.get(version, place));
            match knowledge.decide(left, condition, right) {
                Some(holds) => is_taken = holds,
                None => return Ok(Stop::Test(Test { left, condition, right })),
            }
        }
        execute(&instruction, knowledge, version, engine);
        match instruction.flow() {
            Flow::End => return Ok(Stop::End(instruction)),
            Flow::Return => {
                // With no call of its own to return to, a script ends.
                let Some(&call) = thread.callers().last().filter(|call| call.file == at.file) else {
                    return Ok(Stop::End(instruction));
                };
                thread.0.pop();
                thread.go_to(call.at(code.instruction(call)?.end));
            }
            Flow::Call(target) | Flow::CallIf(target) if is_taken && code.can_return(at.at(target))? => {
                if thread.callers().iter().filter(|call| call.file == at.file).count() >= CALL_DEPTH {
                    return Err(Cause::CallsTooDeep);
                }
                thread.0.push(at.at(target));
            }
            flow => thread.go_to(at.at(flow.target().filter(|_| is_taken).unwrap_or(instruction.end))),
        }
    }
}

/// A shared script and its caller each have a comparison of their own, which is not followed across the call.
pub(super) fn clear_comparison(knowledge: &mut Knowledge, version: Version) {
    for place in [Place::Left, Place::Right] {
        let term = knowledge.fresh(ValueSet::any());
        knowledge.set(version, place, term);
    }
}

/// A shared script that goes on after this would run beside its caller.
fn return_from_shared(code: &mut Code<'_>, thread: &mut Thread, instruction: &Instruction<'_>) -> Result<(), Cause> {
    let at = thread.at();
    if code.instruction(at.at(instruction.end))?.flow() != Flow::End {
        return Err(Cause::Unfollowable(instruction.command.name));
    }
    while thread.0.pop_if(|address| address.file == at.file).is_some() {}
    let call = thread.at();
    thread.go_to(call.at(code.instruction(call)?.end));
    Ok(())
}

fn is_silent(instruction: &Instruction<'_>, engine: &Engine) -> bool {
    use Role::*;
    let is_modelled = |effect: &Effect<Stored>| match *effect {
        Effect::Read(_) | Effect::Assign { .. } | Effect::Compare { .. } | Effect::TestCondition(_) => true,
        Effect::TestFlag(flag) | Effect::SetFlag { flag, .. } => flag.value().variable().is_none(),
        Effect::FillBuffer(Some(Value::Literal(buffer))) => {
            buffer.word() < engine.text_buffers && instruction.values.len() <= BUFFER_PARTS.into()
        }
        _ => false,
    };
    let does_nothing_else = instruction.role().is_some_and(|role| match role {
        End | Jump | Call | Return | JumpIf | CallIf => true,
        SetValue | CopyVariable | SetOrCopy | CompareValue | CompareVariables => true,
        SetFlag | ClearFlag | CheckFlag | SetTrainerFlag | ClearTrainerFlag | CheckTrainerFlag => true,
        BufferPlayerName | BufferRivalName | BufferItemName | BufferMoveName | BufferNumber | BufferSpeciesName => {
            instruction.effects.iter().any(|effect| matches!(effect, Effect::FillBuffer(_)))
        }
        _ => false,
    });
    does_nothing_else && instruction.effects.iter().all(is_modelled)
}

fn execute(instruction: &Instruction<'_>, knowledge: &mut Knowledge, version: Version, engine: &Engine) {
    let place_of = |flag: Flag<Stored>| {
        Some(flag.id(flag.value().operand().word(), engine)).filter(|id| *id != FlagId::NONE).map(Place::Flag)
    };
    for effect in &instruction.effects {
        match *effect {
            Effect::Assign { variable, value } => {
                let term = knowledge.value(version, value);
                knowledge.set(version, Place::Variable(variable.variable()), term);
            }
            Effect::Compare { left, right } => {
                for (place, value) in [(Place::Left, left), (Place::Right, right)] {
                    let term = knowledge.value(version, value);
                    knowledge.set(version, place, term);
                }
            }
            Effect::TestFlag(flag) => {
                let term = place_of(flag).map_or(Term::Known(0), |place| knowledge.get(version, place));
                knowledge.set(version, Place::Left, term);
                knowledge.set(version, Place::Right, Term::Known(1));
            }
            Effect::SetFlag { flag, to } if let Some(place) = place_of(flag) => {
                knowledge.set(version, place, Term::Known(to.into()));
            }
            Effect::FillBuffer(Some(buffer)) => fill(instruction, buffer.operand().word(), knowledge, version),
            _ => {}
        }
    }
}

fn fill(instruction: &Instruction<'_>, number: u16, knowledge: &mut Knowledge, version: Version) {
    let mut parts = vec![Term::Known(instruction.command.opcode.0.into())];
    if matches!(instruction.role(), Some(Role::BufferPlayerName | Role::BufferRivalName)) {
        parts.push(knowledge.get(version, Place::Names));
    }
    parts.extend((1..instruction.values.len()).map(|index| operand_value(instruction, index, knowledge, version)));
    for part in 0..BUFFER_PARTS {
        let term = parts.get(usize::from(part)).copied().unwrap_or(Term::Known(0));
        knowledge.set(version, Place::Buffer { number, part }, term);
    }
}

/// The number that the command works with: the operand itself, or what the variable that it names holds.
pub(super) fn operand_value(
    instruction: &Instruction<'_>,
    index: usize,
    knowledge: &mut Knowledge,
    version: Version,
) -> Term {
    let operand = Stored { offset: instruction.offset_of(index), value: instruction.values[index] };
    match instruction.has(Effect::Read(operand)) {
        true => knowledge.value(version, Value::Variable(operand)),
        false => Term::Known(operand.value),
    }
}
