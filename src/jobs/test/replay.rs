//! Plays again what a search has found, and writes it down as a test's steps.

use std::collections::BTreeMap;

use super::record::{Record, comparable};
use super::session::entries_of;
use crate::analysis::simulate::Choice;
use crate::analysis::simulate::world::{Failure, Given, Input, Move, Play, Reply, Scenery, State, Wait};
use crate::base::source::Symbol;
use crate::workspace::model::Stage;

pub(super) struct Replay<'s, 'a> {
    pub stage: &'s Stage<'a>,
    pub state: State,
    pub record: Record<'s, 'a>,
    /// How the last input went.
    pub outcome: Result<Wait, Failure>,
    pub is_bag_full: Option<bool>,
}

/// The steps from one move up to the next.
#[derive(Default)]
struct Turn {
    /// For each command, the values of each of its results in turn. A test gives them before the move.
    given: BTreeMap<Symbol, Vec<Vec<u16>>>,
    fills_bag: bool,
    steps: Vec<String>,
}

impl Turn {
    fn lines(self) -> impl Iterator<Item = String> {
        let given = self.given.into_iter().map(|(command, results)| {
            let rounds = results.iter().map(Vec::len).max().unwrap_or(0);
            let value =
                |values: &Vec<u16>, round: usize| values.get(round).or(values.last()).copied().unwrap_or(0).to_string();
            let values = (0..rounds).flat_map(|round| results.iter().map(move |values| value(values, round)));
            format!("given {command} = {}", Vec::from_iter(values).join(", "))
        });
        let bag = |word: &str| self.fills_bag.then(|| format!("bag {word}"));
        given.chain(bag("full")).chain(self.steps).chain(bag("free"))
    }
}

impl Replay<'_, '_> {
    pub fn play(&mut self, inputs: &[Input]) -> Vec<String> {
        let (mut lines, mut turn) = (Vec::new(), Turn::default());
        for &input in inputs {
            match input {
                Input::Move(_) => lines.extend(std::mem::take(&mut turn).lines()),
                Input::Reply(Reply::Bag { is_full }) => turn.fills_bag |= is_full,
                Input::Reply(Reply::Result(question, value)) => {
                    let results = turn.given.entry(question.command).or_default();
                    results.resize(results.len().max(question.results.into()), Vec::new());
                    results[usize::from(question.position)].push(value);
                }
                Input::Reply(_) => {}
            }
            if let Some(step) = self.step(input) {
                self.record.step(None, Some(step.clone()));
                turn.steps.push(step);
            }
            let mut given = Given::default();
            given.is_bag_full = self.is_bag_full;
            self.outcome = Play::new(self.stage, &mut self.state, &mut given, &mut self.record).take(input);
        }
        lines.extend(turn.lines());
        lines
    }

    /// None for what a test gives beforehand.
    fn step(&self, input: Input) -> Option<String> {
        Some(match input {
            Input::Move(Move::Enter(map)) => format!("enter {}", self.stage.map_name(map)?),
            Input::Move(Move::Talk(id)) => {
                let name = self.stage.map(self.state.map?)?.object(id)?.name;
                format!("talk {}", name.map_or_else(|| id.to_string(), |name| name.to_string()))
            }
            Input::Move(Move::Step(tile)) => format!("step {}, {}", tile.x, tile.z),
            Input::Move(Move::Read(tile)) => format!("read {}, {}", tile.x, tile.z),
            Input::Reply(Reply::Choose(Choice::Cancel)) => "choose cancel".into(),
            Input::Reply(Reply::Choose(Choice::Entry(index))) => {
                let entries = entries_of(self.outcome.as_ref().ok()?, &self.record);
                let text = &entries[index];
                let is_unique = entries.iter().filter(|other| comparable(other) == comparable(text)).count() == 1;
                let is_plain = !text.is_empty() && !text.contains(['"', '\\', '{', '<']);
                if is_unique && is_plain { format!("choose \"{text}\"") } else { format!("choose {index}") }
            }
            Input::Reply(Reply::Battle { is_won }) => if is_won { "win" } else { "lose" }.into(),
            Input::Reply(Reply::Starter(species)) => {
                format!("choose {}", self.stage.rules().starters.iter().find(|(starter, _)| *starter == species)?.1)
            }
            Input::Reply(Reply::Result(..) | Reply::Bag { .. }) => return None,
        })
    }
}
