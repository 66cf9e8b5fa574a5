//! The branches and messages that no test has reached.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::record::plain;
use crate::analysis::decode::{Flow, Instruction};
use crate::analysis::simulate::world::{Scenery, State, Witness};
use crate::analysis::simulate::{BankRef, FileNumber, Message, Place};
use crate::base::effect::{Bank, Effect, Value};
use crate::base::source::FilePath;
use crate::formats::bytecode::Offset;
use crate::workspace::model::Stage;

/// Each instruction that was carried out, with where its script went next. None where nobody has asked.
#[derive(Clone, Default)]
pub(super) struct Reached(pub Option<FxHashSet<(Place, Option<Offset>)>>);

impl Witness for Reached {
    fn executed(&mut self, place: Place, _: &Instruction, next: Option<Place>, _: &State) {
        if let Some(reached) = &mut self.0 {
            reached.insert((place, next.map(|next| next.offset)));
        }
    }
}

pub(crate) struct FileCoverage {
    pub path: FilePath,
    /// It holds the game's shared scripts.
    pub is_shared: bool,
    /// Each test of a condition has two.
    pub branches: Count,
    pub messages: Count,
    /// In order of line.
    pub missed: Vec<Missed>,
}

#[derive(Clone, Copy, Default, serde::Serialize)]
pub(crate) struct Count {
    pub reached: usize,
    pub total: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub(crate) struct Missed {
    pub line: Option<usize>,
    #[serde(flatten)]
    pub what: Unreached,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Unreached {
    Branch { to_line: Option<usize> },
    Message { text: Option<String> },
}

impl Count {
    /// Tells whether it was missed.
    fn add(&mut self, is_reached: bool) -> bool {
        self.total += 1;
        self.reached += usize::from(is_reached);
        !is_reached
    }
}

/// A command that ran, and the one that came next if the script went on.
type Edge = (Offset, Option<Offset>);

/// In order of path.
pub(super) fn of_files(reached: impl Iterator<Item = (Place, Option<Offset>)>, stage: &Stage<'_>) -> Vec<FileCoverage> {
    // A script that two maps load with different banks has two numbers.
    let mut files: BTreeMap<FilePath, (FileNumber, FxHashSet<Edge>)> = BTreeMap::new();
    for (place, next) in reached {
        if let Some(script) = stage.script(place.file) {
            let (file, edges) = files.entry(script.entry.source).or_insert((place.file, FxHashSet::default()));
            *file = place.file.min(*file);
            edges.insert((place.offset, next));
        }
    }
    files.into_iter().filter_map(|(path, (file, edges))| of_file(path, file, &edges, stage)).collect()
}

fn of_file(path: FilePath, file: FileNumber, edges: &FxHashSet<Edge>, stage: &Stage<'_>) -> Option<FileCoverage> {
    let (script, table) = (stage.script(file)?, stage.table(file)?.ok()?);
    let executed: FxHashSet<_> = edges.iter().map(|(offset, _)| *offset).collect();
    let (is_shared, (branches, messages, missed)) = (stage.is_shared(file), Default::default());
    let mut coverage = FileCoverage { path, is_shared, branches, messages, missed };
    // Most of a shared file has nothing to do with the quest.
    let mut waiting: Vec<_> =
        table.entries.iter().copied().filter(|entry| !is_shared || executed.contains(entry)).collect();
    let (mut seen, mut missed) = (FxHashSet::default(), BTreeSet::new());
    while let Some(offset) = waiting.pop() {
        let Some(instruction) = stage.instruction(Place { file, offset }).ok().filter(|_| seen.insert(offset)) else {
            continue;
        };
        let (flow, line) = (instruction.flow(), script.line(offset));
        if let Flow::Branch(target) | Flow::CallIf(target) = flow {
            for to in [target, instruction.end] {
                if coverage.branches.add(edges.contains(&(offset, Some(to)))) {
                    missed.insert(Missed { line, what: Unreached::Branch { to_line: script.line(to) } });
                }
            }
        }
        for effect in &instruction.effects {
            let (Effect::Show(text) | Effect::ShowByGender([text, _])) = *effect else { continue };
            if coverage.messages.add(executed.contains(&offset)) {
                let message = match (text.bank, text.id) {
                    (Bank::Local, Value::Literal(id)) => {
                        Some(Message { bank: BankRef::Local(file), id: text.message(id.word()) })
                    }
                    _ => None,
                };
                let text = message.and_then(|message| stage.text(message).ok()).map(|text| plain(&text));
                missed.insert(Missed { line, what: Unreached::Message { text } });
            }
        }
        waiting.extend(flow.target().into_iter().chain(flow.continues().then_some(instruction.end)));
    }
    Some(FileCoverage { missed: missed.into_iter().collect(), ..coverage })
}
