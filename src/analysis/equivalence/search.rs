//! Following every path of both versions until nothing new is learnt at any point.

use std::collections::{BTreeMap, BTreeSet};

use super::code::{Address, Code};
use super::knowledge::Knowledge;
use super::silent::{self, Stop, Test};
use super::state::{Point, State, Thread};
use super::{Cause, ScriptFile, Surroundings, Unproved, Version, visible};
use crate::analysis::decode::Table;
use crate::base::game::Slot;
use crate::formats::bytecode::Offset;

struct Search<'a> {
    code: Code<'a>,
    /// What holds on every path so far, at each point where both versions have stopped at the same thing.
    reached: BTreeMap<Point, (Slot, Knowledge)>,
    /// The points whose knowledge has changed since it was last carried on.
    pending: BTreeSet<Point>,
}

pub(crate) fn prove(old: ScriptFile, new: ScriptFile, game: &Surroundings<'_>) -> Result<(), Unproved> {
    let in_table = |slot: usize, cause| Unproved { slot: Slot(slot as u16), old: Offset(0), new: Offset(0), cause };
    let entries = |file: &ScriptFile| {
        Table::read(&file.bytes).map(|table| table.entries).or(Err(in_table(1, Cause::Undecodable)))
    };
    let (old_entries, new_entries) = (entries(&old)?, entries(&new)?);
    if old_entries.len() != new_entries.len() {
        return Err(in_table(old_entries.len().min(new_entries.len()) + 1, Cause::Slots));
    }
    let mut search = Search { code: Code::new(game, [old, new]), reached: BTreeMap::new(), pending: BTreeSet::new() };
    for (slot, offsets) in (1..=u16::MAX).map(Slot).zip(old_entries.into_iter().zip(new_entries)) {
        let threads = [(0, offsets.0), (1, offsets.1)].map(|(file, offset)| Thread(vec![Address { file, offset }]));
        let point = Point { threads, ..Point::default() };
        search.follow(vec![State { slot, point, knowledge: Knowledge::default() }])?;
    }
    while let Some(point) = search.pending.pop_first() {
        let (slot, knowledge) = search.reached[&point].clone();
        let mut state = State { slot, point, knowledge };
        let next = search.stops(&mut state).and_then(|stops| search.step(&state, stops));
        search.follow(next.map_err(|cause| unproved(&state, cause))?)?;
    }
    Ok(())
}

fn unproved(state: &State, cause: Cause) -> Unproved {
    let own = |thread: &Thread| thread.0.iter().rfind(|it| !it.is_in_shared_script()).map(|it| it.offset);
    let [old, new] = state.point.threads.each_ref().map(|thread| own(thread).unwrap_or_default());
    Unproved { slot: state.slot, old, new, cause }
}

impl<'a> Search<'a> {
    fn stops(&mut self, state: &mut State) -> Result<[Stop<'a>; 2], Cause> {
        Ok([silent::run(&mut self.code, state, Version::Old)?, silent::run(&mut self.code, state, Version::New)?])
    }

    /// Carries each state on to where the versions are in step.
    fn follow(&mut self, mut states: Vec<State>) -> Result<(), Unproved> {
        while let Some(mut state) = states.pop() {
            let next = self.stops(&mut state).and_then(|stops| match stops {
                [Stop::Test(old), Stop::Test(new)] if old.compares_the_same(new) => self.arrive(&state),
                [Stop::Visible(_), Stop::Visible(_)] => self.arrive(&state),
                // One version is ahead, so a join here could lose what the other needs to catch up.
                stops => self.step(&state, stops),
            });
            states.extend(next.map_err(|cause| unproved(&state, cause))?);
        }
        Ok(())
    }

    fn arrive(&mut self, state: &State) -> Result<Vec<State>, Cause> {
        self.code.spend(state.knowledge.size())?;
        let before = self.reached.get(&state.point).map(|(_, before)| before);
        let joined = before.unwrap_or(&state.knowledge).clone().join(state.knowledge.clone());
        if before != Some(&joined) {
            self.reached.insert(state.point.clone(), (state.slot, joined));
            self.pending.insert(state.point.clone());
        }
        Ok(Vec::new())
    }

    fn step(&mut self, state: &State, stops: [Stop<'a>; 2]) -> Result<Vec<State>, Cause> {
        self.code.spend(state.knowledge.size())?;
        match stops {
            [Stop::Test(test), _] | [_, Stop::Test(test)] => Ok(split(state, test)),
            [Stop::Visible(old), Stop::Visible(new)] => visible::run(&mut self.code, state.clone(), [&old, &new]),
            [Stop::End(_), Stop::End(_)] => visible::require_same_game(&self.code, state).map(|()| Vec::new()),
            [Stop::Visible(old) | Stop::End(old), Stop::Visible(new) | Stop::End(new)] => {
                Err(Cause::Commands([old.command.name, new.command.name]))
            }
        }
    }
}

fn split(state: &State, Test { left, condition, right }: Test) -> Vec<State> {
    let assuming = |condition| {
        let mut state = state.clone();
        state.knowledge.assume(left, condition, right);
        state
    };
    vec![assuming(condition), assuming(condition.inverse())]
}
