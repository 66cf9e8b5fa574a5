//! Playing two versions of a script in the simulator, which shares no code with the prover but the commands' facts.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Pair, setting};
use crate::analysis::decode::{Action, Instruction, Script, Stored, Table};
use crate::analysis::simulate::{
    BankRef, Choice, Event, FileNumber, Host, Machine, Menu, Message, Place, Question, ScriptFile, Stop,
};
use crate::base::effect::{Effect, Outcome, Value};
use crate::base::game::{BankId, FlagId, ScriptId, Slot, TrainerId, VarId};
use crate::base::source::Symbol;
use crate::languages::commands::Kind;
use crate::workspace::drafting::Draft;

const STEPS: u64 = 3000;

pub(super) struct Game<'a> {
    pair: &'a Pair<'a>,
    /// The numbers that the old version compares with, and their neighbours, so that plays take its branches.
    numbers: Vec<u16>,
}

impl<'a> Game<'a> {
    pub fn of(pair: &'a Pair<'a>) -> Game<'a> {
        let script = Script::read(&pair.drafts.commands, &pair.old.program.bytes).unwrap();
        let effects = script.instructions.values().flat_map(|instruction| &instruction.effects);
        let compared = effects.filter_map(|effect| match effect {
            Effect::Compare { right: Value::Literal(number), .. } => Some(number.word()),
            _ => None,
        });
        let mut numbers: Vec<_> = compared.flat_map(|number| [number, number, number.wrapping_add(1)]).collect();
        numbers.extend([0, 1, 2]);
        Game { pair, numbers }
    }

    pub fn slots(&self) -> usize {
        Table::read(&self.pair.old.program.bytes).unwrap().entries.len()
    }

    /// The first thing that differs, in this many plays of each slot.
    pub fn difference(&self, new: &Draft, plays: u64) -> Option<String> {
        let (table, first) = (Table::read(&self.pair.old.program.bytes).unwrap(), setting("ROTOM_SEED", 0) << 32);
        let mut slots: Vec<_> = table.slots().collect();
        slots.dedup_by_key(|(_, entry)| *entry);
        let mut all = (first..first + plays).flat_map(|seed| slots.iter().map(move |(slot, _)| (seed, *slot)));
        all.find_map(|(seed, slot)| {
            let [(old, old_ended), (new, new_ended)] = [&self.pair.old, new].map(|draft| self.play(draft, slot, seed));
            // A play that was cut short agrees with any that starts with it.
            let compared = if old_ended || new_ended { old.len().max(new.len()) } else { old.len().min(new.len()) };
            let at = (0..compared).find(|at| old.get(*at) != new.get(*at))?;
            Some(format!("slot {slot}, seed {seed}: {:?} became {:?}", old.get(at), new.get(at)))
        })
    }

    /// What the player and the saved game see, and whether the script came to an end.
    fn play(&self, draft: &Draft, slot: Slot, seed: u64) -> (Vec<String>, bool) {
        let bytes: Arc<[u8]> = draft.program.bytes.as_slice().into();
        let files = vec![(bytes.clone(), self.pair.drafts.own_bank(self.pair.script.name))];
        let (buffers, runs, results) = Default::default();
        let mut player = Player { game: self, draft, seed, files, trace: Vec::new(), buffers, runs, results };
        let commands = &self.pair.drafts.commands;
        let mut machine = Machine::new(commands, &mut player, STEPS);
        let stop = machine.run(&ScriptFile { number: FileNumber(0), bytes }, slot).err().map(|halt| halt.stop);
        if matches!(stop, Some(Stop::StepLimit(_))) {
            return (player.trace, false);
        }
        let mut changes = machine.changes();
        changes
            .variables
            .retain(|id, value| commands.variables().saved.contains(&id.0) && *value != Some(player.variable(*id)));
        changes.flags.retain(|id, is_set| *is_set != player.flag(*id, None));
        player.trace.push(format!("{:?} {changes:?}", stop.as_ref().map(std::mem::discriminant)));
        (player.trace, true)
    }
}

/// Each answer follows from the seed and the question alone, so that the order of asking does not matter.
struct Player<'a> {
    game: &'a Game<'a>,
    draft: &'a Draft,
    seed: u64,
    files: Vec<(Arc<[u8]>, Option<BankId>)>,
    trace: Vec<String>,
    buffers: BTreeMap<u32, String>,
    /// How often each command has run.
    runs: FxHashMap<Symbol, u32>,
    /// For each instruction: which run of its command it last was, and how many results it can have.
    results: FxHashMap<Place, (u32, Option<u16>)>,
}

impl Player<'_> {
    fn random(&self, about: impl Hash) -> fastrand::Rng {
        fastrand::Rng::with_seed(FxBuildHasher.hash_one((self.seed, about)))
    }

    fn number(&self, about: impl Hash) -> u16 {
        self.game.numbers[self.random(about).usize(..self.game.numbers.len())]
    }

    /// With each placeholder as what its buffer holds.
    fn text(&self, Message { bank, id }: Message) -> String {
        let drafts = self.game.pair.drafts;
        let number = match bank {
            BankRef::Local(file) => self.files[file.0].1,
            BankRef::GlobalMenu => drafts.menu_bank(),
            BankRef::Bank(bank) => Some(bank),
        };
        let built = number.and_then(|bank| self.draft.banks.get(&bank).cloned().or_else(|| drafts.bank(bank)));
        let Some(text) = built.as_ref().and_then(|built| built.bank.messages.get(usize::from(id.0))) else {
            return format!("message {} of {number:?}", id.0);
        };
        let spelled = text.spelled(&drafts.disk.project.banks.charmap(drafts.disk).unwrap());
        let filled = |part: &str| {
            let (inside, rest) = part.strip_prefix("STRVAR_")?.split_once('}')?;
            let buffer = inside.split(", ").nth(1)?.parse().ok()?;
            Some(format!("{}}}{rest}", self.buffers.get(&buffer).map_or(inside, String::as_str)))
        };
        Vec::from_iter(spelled.split('{').map(|part| filled(part).unwrap_or_else(|| part.into()))).join("{")
    }

    /// Leaves out which variable gets a result or is read in place, since a compiler is free to choose.
    fn operands(&self, place: Place, instruction: &Instruction<'_>, values: &[u32]) -> Vec<String> {
        let (bytes, mut targets) = (&self.files[place.file.0].0, instruction.targets());
        let operands = instruction.operands().zip(values).enumerate().map(|(index, ((operand, value), known))| {
            let is_read = instruction.has(Effect::Read(Stored { offset: instruction.offset_of(index), value }));
            match operand.kind {
                kind if kind.is_written() || is_read && value == *known => "_".into(),
                kind if kind.is_relative() => match targets.next() {
                    Some((Kind::Action, at)) => {
                        format!("{:?}", Action::read(bytes, at).ok().map(|it| Vec::from_iter(it.steps(bytes))))
                    }
                    _ => "label".into(),
                },
                _ => known.to_string(),
            }
        });
        operands.collect()
    }
}

impl Host for Player<'_> {
    fn variable(&mut self, id: VarId) -> u16 {
        self.number(id)
    }

    fn flag(&mut self, id: FlagId, _: Option<TrainerId>) -> bool {
        self.random(id).bool()
    }

    fn event(&mut self, place: Place, event: Event<'_>) {
        let (instruction, values) = match event {
            Event::Message(message) => return self.trace.push(self.text(message)),
            Event::Command { instruction, values } => (instruction, values),
        };
        let (name, operands) = (instruction.command.name, self.operands(place, instruction, values));
        let count = instruction.effects.iter().find_map(|effect| match effect {
            Effect::Write { outcome: Outcome::Facing, .. } => Some(4),
            Effect::Write { outcome: Outcome::Below(Value::Literal(end)), .. } => Some(end.word().max(1)),
            _ => None,
        });
        let run = self.runs.entry(name).and_modify(|runs| *runs += 1).or_default();
        self.results.insert(place, (*run, count));
        match instruction.effects.iter().any(|effect| matches!(effect, Effect::FillBuffer(Some(_)))) {
            true => _ = self.buffers.insert(values[0], format!("{name} {:?}", &operands[1..])),
            false => self.trace.push(format!("{name} {operands:?}")),
        }
    }

    fn choose(&mut self, _: Place, menu: &Menu) -> Option<Choice> {
        let entries = menu.entries.iter().map(|entry| (self.text(entry.label), entry.hover.map(|it| self.text(it))));
        self.trace.push(format!("menu {:?} {}", Vec::from_iter(entries), menu.cancellable));
        let choosable = (0..menu.entries.len()).filter(|at| menu.entries[*at].value.is_some());
        let mut choices: Vec<_> = if menu.entries.is_empty() { vec![0, 1] } else { choosable.collect() }
            .into_iter()
            .map(Choice::Entry)
            .collect();
        choices.extend(menu.cancellable.then_some(Choice::Cancel));
        self.random(self.trace.len()).choice(choices)
    }

    fn answer(&mut self, question: Question) -> Option<u16> {
        let (run, count) = self.results.get(&question.place).copied().unwrap_or_default();
        let about = (question.command.as_str(), question.position, run);
        Some(match count.or(question.is_boolean.then_some(2)) {
            Some(count) => self.random(about).u16(..count),
            None => self.number(about),
        })
    }

    fn answers_at_once(&self) -> bool {
        true
    }

    fn shared_script(&mut self, _: Place, id: ScriptId) -> Option<(ScriptFile, Slot)> {
        let (file, slot) = self.game.pair.drafts.shared_script(id)?;
        self.files.push((file.bytes.clone(), file.bank));
        Some((ScriptFile { number: FileNumber(self.files.len() - 1), bytes: file.bytes }, slot))
    }
}
