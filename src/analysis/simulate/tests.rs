use std::collections::BTreeSet;

use super::*;
use crate::analysis::decode::Table;
use crate::base::game::{FlagId, ScriptId, Slot, TrainerId, VarId};
use crate::formats::bytecode::InitScript;
use crate::languages::commands::real;

/// Plays at random, and lets every shared script do nothing.
struct Monkey {
    random: fastrand::Rng,
    shared: ScriptFile,
}

impl Host for Monkey {
    fn variable(&mut self, _: VarId) -> u16 {
        self.random.u16(..3)
    }

    fn flag(&mut self, _: FlagId, _: Option<TrainerId>) -> bool {
        self.random.bool()
    }

    fn event(&mut self, _: Place, _: Event<'_>) {}

    fn choose(&mut self, _: Place, menu: &Menu) -> Option<Choice> {
        let choices = (0..menu.entries.len()).filter(|index| menu.entries[*index].value.is_some());
        Some(Choice::Entry(self.random.choice(Vec::from_iter(choices)).unwrap_or_else(|| self.random.usize(..2))))
    }

    fn answer(&mut self, question: Question) -> Option<u16> {
        Some(self.random.u16(..if question.is_boolean { 2 } else { 4 }))
    }

    fn shared_script(&mut self, _: Place, _: ScriptId) -> Option<(ScriptFile, Slot)> {
        Some((self.shared.clone(), Slot(1)))
    }
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn plays_every_real_script() {
    for name in ["pokeplatinum", "pokeheartgold"] {
        let (commands, scripts) = real::tree(name);
        let shared = ScriptFile { number: FileNumber(1), bytes: [2, 0, 0, 0, 0x13, 0xFD, 21, 0, 2, 0].into() };
        let mut monkey = Monkey { random: fastrand::Rng::with_seed(1), shared };
        let (mut ended, mut looped) = (0, 0);
        for (script, bytes) in scripts.iter().filter(|(_, bytes)| InitScript::read(bytes).is_none()) {
            let (file, mut seen) =
                (ScriptFile { number: FileNumber(0), bytes: bytes.as_slice().into() }, BTreeSet::new());
            for (slot, _) in Table::read(bytes).unwrap().slots().filter(|(_, offset)| seen.insert(*offset)) {
                for _ in 0..10 {
                    match Machine::new(&commands, &mut monkey, 10_000).run(&file, slot) {
                        Ok(_) => ended += 1,
                        // Some loops wait for an answer that the monkey did not give.
                        Err(Halt { stop: Stop::StepLimit(_), .. }) => looped += 1,
                        Err(halt) => panic!("{script}, slot {slot}: {halt:?}"),
                    }
                }
            }
        }
        assert!(looped * 100 < ended, "{name}: {looped} looped, {ended} ended");
    }
}
