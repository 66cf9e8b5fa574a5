//! Whether two instructions show the same words, wherever those are stored and whichever buffers they read.

use super::code::Code;
use super::knowledge::{BUFFER_PARTS, Place};
use super::state::State;
use super::values::Term;
use super::visible::Pair;
use super::{Cause, Version};
use crate::analysis::decode::Stored;
use crate::base::effect::{Bank, Effect, Resource, Text, TextPlace};
use crate::base::game::{BankId, MessageId, NO_HOVER};
use crate::formats::text::{self, Charmap, Numbered};

pub(super) fn require_same(code: &mut Code<'_>, state: &mut State, [old, new]: Pair<'_, '_>) -> Result<(), Cause> {
    // A command that prints a text of its own may use any buffer.
    if old.has(Effect::EnsureOpen(Resource::Dialog)) && old.texts().next().is_none() {
        state.knowledge.require_equal(Place::is_buffer)?;
    }
    let is_same_command = old.command.opcode == new.command.opcode;
    old.texts().zip(new.texts()).try_for_each(|texts| same_text(code, state, texts.into(), is_same_command))
}

fn same_text(
    code: &mut Code<'_>,
    state: &mut State,
    texts: [Text<Stored>; 2],
    is_same_command: bool,
) -> Result<(), Cause> {
    let ids = Version::BOTH.map(|version| state.knowledge.value(version, texts[version as usize].id));
    let banks = Version::BOTH.map(|version| bank_of(code, state, version, texts[version as usize].bank));
    let load = |version: Version| match banks[version as usize] {
        Some(Term::Known(id)) => (code.game.bank)(version, BankId(id as u16)),
        _ => None,
    };
    let (Some(old), Some(new)) = (load(Version::Old), load(Version::New)) else {
        let files = state.point.threads.each_ref().map(|thread| thread.at());
        let is_same_file = files[0].file == files[1].file || !files.iter().any(|it| it.is_in_shared_script());
        if !is_same_command || !is_same_file || banks[0] != banks[1] || ids[0] != ids[1] {
            return Err(Cause::Text);
        }
        return state.knowledge.require_equal(Place::is_buffer);
    };
    let shown: Vec<[MessageId; 2]> = match ids {
        [Term::Known(old), Term::Known(new)] => vec![[texts[0].message(old as u16), texts[1].message(new as u16)]],
        [id, other] if id == other && is_same_command => {
            let values = state.knowledge.values_of(id);
            let is_cut = values.highest() > texts[0].reach.0.into() && texts[0].is_cut;
            let ids = (0..=u16::MAX).take(old.bank.messages.len()).filter(|id| is_cut || values.contains((*id).into()));
            ids.map(|id| [MessageId(id); 2]).collect()
        }
        _ => return Err(Cause::Text),
    };
    code.spend(shown.len())?;
    let is_help = texts[0].place == TextPlace::Hover;
    for ids in shown {
        let message = |bank: &'_ Numbered, id: MessageId| bank.bank.messages.get(usize::from(id.0)).cloned();
        match (message(&old, ids[0]), message(&new, ids[1])) {
            _ if is_help && ids == [NO_HOVER; 2] => {}
            _ if is_help && ids.contains(&NO_HOVER) => return Err(Cause::Text),
            (Some(old), Some(new)) => same_words(state, [&old, &new], is_help, code.game.charmap)?,
            (None, None) if banks[0] == banks[1] && ids[0] == ids[1] => {}
            _ => return Err(Cause::Text),
        }
    }
    Ok(())
}

/// The bank's number. None where it depends on what lies outside the script.
fn bank_of(code: &Code<'_>, state: &mut State, version: Version, bank: Bank<Stored>) -> Option<Term> {
    let own = code.file(state.point.threads[version as usize].at()).bank;
    let id = match bank {
        Bank::Numbered(bank) => return Some(state.knowledge.value(version, bank)),
        Bank::Menu if state.point.menu?.is_global => code.game.menu_bank,
        Bank::Menu | Bank::Local => own,
    };
    id.map(|id| Term::Known(id.0.into()))
}

fn same_words(state: &mut State, [old, new]: [&text::Text; 2], is_help: bool, charmap: &Charmap) -> Result<(), Cause> {
    if old != new && old.with_blank_placeholders(charmap) != new.with_blank_placeholders(charmap) {
        return Err(Cause::Text);
    }
    for (in_old, in_new) in old.buffers(charmap).zip(new.buffers(charmap)) {
        let is_same = |part| {
            let held = state.knowledge.get(Version::Old, Place::Buffer { number: in_old, part });
            held == state.knowledge.get(Version::New, Place::Buffer { number: in_new, part })
        };
        if !(0..BUFFER_PARTS).all(is_same) || is_help && in_old != in_new {
            return Err(Cause::Buffer(in_old));
        }
        if let Some(menu) = &mut state.point.menu {
            menu.shows_buffers |= is_help;
        }
    }
    Ok(())
}
