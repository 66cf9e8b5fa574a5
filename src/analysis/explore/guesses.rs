//! The values to try for a result that only the game knows.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::analysis::decode::{Flow, Instruction, Stored};
use crate::analysis::simulate::world::{Given, Handler, Scenery, State};
use crate::analysis::simulate::{Place, Question};
use crate::base::effect::{Effect, Outcome, Value};
use crate::base::game::{Condition, VarId};

/// A result with no more values than this is tried with each.
const FEW: u16 = 8;
/// So is one with no more than this that is not simply compared.
const MANY: u16 = 256;
/// The most instructions in which to look for comparisons.
const LONGEST_SEARCH: usize = 500;
const DIRECTIONS: u16 = 4;

/// `needed_at` is the instruction that reads the result. With no value to try, the test has to give one.
pub(super) fn values(
    question: Question,
    needed_at: Option<Place>,
    state: &State,
    scenery: &dyn Scenery,
    given: &Given,
) -> BTreeSet<u16> {
    let stated = given.values(question);
    if !stated.is_empty() {
        return stated.into_iter().collect();
    }
    let count = count_of_values(question, scenery);
    let compared =
        needed_at.filter(|_| count.is_none_or(|count| count > FEW)).and_then(|place| compared(place, state, scenery));
    match (compared, count) {
        (Some(values), _) => values
            .into_iter()
            .filter(|value| count.is_none_or(|count| *value < count))
            .chain(count.map(|_| 0))
            .collect(),
        (None, Some(count)) if count <= MANY => (0..count).collect(),
        (None, _) => BTreeSet::new(),
    }
}

/// Whether a player can get any of its values for nothing, by turning round, waiting or trying again.
pub(super) fn is_free(question: Question, scenery: &dyn Scenery) -> bool {
    !question.is_boolean && count_of_values(question, scenery).is_some()
}

/// For a result that is known to lie between 0 and this number less one.
fn count_of_values(question: Question, scenery: &dyn Scenery) -> Option<u16> {
    if question.is_boolean {
        return Some(2);
    }
    let instruction = scenery.instruction(question.place).ok()?;
    if let Some(Handler::GivesBelow(count)) = scenery.rules().handler(instruction.command) {
        return Some(count.max(1));
    }
    instruction.effects.iter().find_map(|effect| match effect {
        Effect::Write { outcome: Outcome::Facing, .. } => Some(DIRECTIONS),
        Effect::Write { outcome: Outcome::Below(Value::Literal(count)), .. } => Some(count.word().max(1)),
        _ => None,
    })
}

/// A value for each way that the comparisons from `start` on can go. None unless the instruction there is one.
fn compared(start: Place, state: &State, scenery: &dyn Scenery) -> Option<BTreeSet<u16>> {
    let at = |offset| scenery.instruction(Place { offset, ..start }).ok();
    let (subject, _) = comparison(at(start.offset)?, state)?;
    let (mut values, mut has_no_other_case) = (BTreeSet::new(), false);
    let (mut waiting, mut seen) = (vec![start.offset], FxHashSet::default());
    while let Some(offset) = waiting.pop().filter(|_| seen.len() < LONGEST_SEARCH) {
        let Some(instruction) = at(offset).filter(|_| seen.insert(offset)) else { continue };
        if instruction
            .effects
            .iter()
            .any(|effect| effect.written().is_some_and(|written| written.variable() == subject))
        {
            continue;
        }
        if let Some((_, value)) = comparison(instruction, state).filter(|(variable, _)| *variable == subject) {
            let jump = at(instruction.end);
            match jump.and_then(|jump| Condition::from_code(jump.condition()?.into())) {
                Some(Condition::Equal | Condition::Different) => values.extend([value]),
                _ => values.extend([value.saturating_sub(1), value, value.saturating_add(1)]),
            }
            has_no_other_case |= jump.and_then(|jump| at(jump.end)).is_some_and(|after| after.flow() == Flow::End);
        }
        waiting.extend(instruction.flow().target());
        waiting.extend(instruction.flow().continues().then_some(instruction.end));
    }
    // A script that just ends after its last case holds that there is no other.
    if !has_no_other_case || values.len() == 1 {
        values.extend((0..=u16::MAX).find(|value| !values.contains(value)));
    }
    Some(values)
}

/// The variable whose value is open, and what it is compared with.
fn comparison(instruction: &Instruction, state: &State) -> Option<(VarId, u16)> {
    let known = |value: Value<Stored>| match value {
        Value::Literal(literal) => Some(literal.word()),
        Value::Variable(variable) => state.variable(variable.variable()),
    };
    instruction.effects.iter().find_map(|effect| match *effect {
        Effect::Compare { left, right } => match (known(left), known(right)) {
            (None, Some(value)) => Some((left.variable()?.variable(), value)),
            (Some(value), None) => Some((right.variable()?.variable(), value)),
            _ => None,
        },
        _ => None,
    })
}
