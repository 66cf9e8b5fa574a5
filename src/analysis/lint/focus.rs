//! The scripts and maps that have to be linted to get the findings of some files.

use rustc_hash::FxHashSet;

use super::{FileId, MapLinks, ScriptFile, World};
use crate::base::game::BankId;
use crate::base::source::{FilePath, Symbol};

pub(crate) struct Focus {
    pub(super) scripts: Vec<FileId>,
    /// Positions in [`World::maps`].
    pub(super) maps: Vec<usize>,
}

impl Focus {
    pub fn everything(world: &World<'_>) -> Focus {
        Focus { scripts: (0..world.scripts.len()).map(FileId).collect(), maps: (0..world.maps.len()).collect() }
    }

    /// `paths` are scripts, banks and events files.
    pub fn on(world: &World<'_>, paths: &[FilePath]) -> Focus {
        let banks = (0..=u16::MAX).map(BankId).zip(&world.banks).filter_map(|(id, bank)| Some((id, bank.as_ref()?)));
        let banks: Vec<_> = banks.filter(|(_, bank)| paths.contains(&bank.written.path)).collect();
        let is_chosen_bank = |id: &BankId| banks.iter().any(|(chosen, _)| chosen == id);
        let is_chosen = |file: &ScriptFile<'_>| paths.contains(&file.path) || file.banks.iter().any(is_chosen_bank);

        // Any script can call a shared one or open a global menu, and so lead to a finding there.
        let is_shared = world.shared.iter().filter_map(|range| range.file).any(|file| is_chosen(world.file(file)));
        if is_shared || world.menu_bank.iter().any(is_chosen_bank) {
            return Focus::everything(world);
        }
        let messages = banks.iter().flat_map(|(_, bank)| &bank.written.messages);
        let ids: FxHashSet<Symbol> = messages.map(|message| Symbol::new(&message.id)).collect();
        let names_a_message =
            |file: &ScriptFile<'_>| !ids.is_empty() && file.program.uses.iter().any(|used| ids.contains(&used.name));
        let files = (0..world.scripts.len()).map(FileId);
        let mut scripts: Vec<_> =
            files.filter(|file| is_chosen(world.file(*file)) || names_a_message(world.file(*file))).collect();

        let is_chosen_map = |map: &MapLinks| {
            map.script.iter().chain(&map.init).any(|file| paths.contains(&world.file(*file).path))
                || map.data.iter().flat_map(|data| &data.events).any(|events| paths.contains(&events.path))
                || map.events.first().is_some_and(|event| paths.contains(&event.span.file))
        };
        let maps: Vec<_> = (0..world.maps.len()).filter(|map| is_chosen_map(&world.maps[*map])).collect();
        // What starts a script decides what it may do, so a map's own script is judged with its events.
        scripts.extend(maps.iter().filter_map(|map| world.maps[*map].script));
        scripts.sort_unstable();
        scripts.dedup();
        Focus { scripts, maps }
    }
}
