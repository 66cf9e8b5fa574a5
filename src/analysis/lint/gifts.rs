//! Gifts that can be lost, and gifts that can be taken again and again.

use super::findings::Findings;
use super::input::Site;
use super::step::Step;
use super::trail::Path;
use super::values::{Known, Origin};
use crate::analysis::decode::Stored;
use crate::base::diagnostic::Code;
use crate::base::effect::{Effect, Flag, Outcome, Value};
use crate::languages::commands::Role;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Gifts {
    /// The last gift, unless it is known to have failed.
    pub given: Option<Site>,
    /// The last gift, unless it is known to have fitted.
    pub doubtful: Option<Site>,
    /// A test has shown that a gift fits.
    has_room: bool,
    /// The path has changed or asked something that can keep it from being taken twice.
    is_guarded: bool,
    /// What notes the gift as taken: a flag that is set, or an object that is removed. One before the
    /// gift counts only if nothing was waited for in between.
    mark: Option<Site>,
}

impl Gifts {
    /// After code that cannot be seen.
    pub fn forget(&mut self) {
        *self = Gifts { has_room: true, is_guarded: true, ..Gifts::default() };
    }

    /// Makes this cover `other` too. Whether that changed it.
    pub fn join(&mut self, other: &Gifts) -> bool {
        let (has_room, is_guarded) = (self.has_room && other.has_room, self.is_guarded && other.is_guarded);
        std::mem::replace(self, Gifts { has_room, is_guarded, mark: self.mark.or(other.mark), ..*self }) != *self
    }

    pub fn step(&mut self, step: Step<'_>) {
        let commands = step.world.commands;
        let lasts = |variable: Stored| {
            commands.variables().saved.contains(&variable.word())
                && variable.variable() > commands.engine().last_map_variable
        };
        for effect in step.effects() {
            self.is_guarded |= effect.written().is_some_and(lasts);
            match effect {
                Effect::Unknown => self.forget(),
                Effect::Give { item, result } => {
                    self.given = Some(step.own_site);
                    if !self.has_room && result.is_some() && !item.is_some_and(|item| always_fits(item, step)) {
                        self.doubtful = Some(step.own_site);
                    }
                }
                // Which counts leave room is not known, so asking for one is taken to be enough.
                Effect::CheckRoom { answer: None } => self.has_room = true,
                Effect::SetFlag { flag, to } if is_remembered(flag, step) => {
                    self.is_guarded = true;
                    self.mark = if to { Some(step.own_site) } else { self.mark };
                }
                // An object named by a variable is most likely the ball that the player has picked up.
                Effect::RemoveObject(Value::Variable(_)) => (self.is_guarded, self.mark) = (true, Some(step.own_site)),
                Effect::RemoveObject(_) | Effect::Warp => self.is_guarded = true,
                Effect::Write { outcome: Outcome::Any | Outcome::Boolean | Outcome::Below(_), .. } => {
                    self.is_guarded |= may_guard(step);
                }
                Effect::Block if self.doubtful.is_none() => self.mark = None,
                _ => {}
            }
        }
    }

    /// A test has left only this value.
    pub fn learn(&mut self, Known { value, origin }: Known) {
        match (origin, value) {
            (Origin::Room, 1) => self.has_room = true,
            (Origin::Gift, 1) => self.doubtful = None,
            (Origin::Gift, _) => self.given = None,
            _ => {}
        }
    }

    /// The script ends at `end`.
    pub fn check_end(&self, path: Path<'_>, end: Site, findings: &mut Findings<'_>) {
        if let Some((gift, mark)) = self.doubtful.zip(self.mark) {
            findings.report(
                Code::LostGift,
                gift,
                "If there is no room for this gift, it is lost for good",
                |warning| {
                    path.show(path.mention(warning, mark, "this notes it as taken all the same"))
                        .help("test for room before giving it, or set the flag only if the command's result is 1")
                },
            );
        }
        if let Some(gift) = self.given.filter(|_| !self.is_guarded) {
            findings.report(Code::RepeatableGift, gift, "This gift can be taken again and again", |warning| {
                path.show(path.mention(warning, end, "the script ends having changed nothing lasting that it tests"))
                    .help("set a flag after the gift, and test that flag before it")
            });
        }
    }
}

fn always_fits(item: Value<Stored>, step: Step<'_>) -> bool {
    let (items, unique) = (step.state.value(item, step.site), &step.world.commands.engine().unique_items);
    let is_unique = |item: &Known| unique.iter().any(|[first, last]| (*first..=*last).contains(&item.value));
    !items.known().is_empty() && items.known().iter().all(is_unique)
}

/// Whether this flag outlasts the visit to the map, and the file that sets it also tests it.
fn is_remembered(flag: Flag<Stored>, step: Step<'_>) -> bool {
    let id = step.state.flag(flag, step.site, step.world);
    let tested = step.file.and_then(|file| file.tested_flags.as_ref());
    let lasts = |id| id > step.world.commands.engine().last_map_flag;
    id.is_none_or(|id| lasts(id) && tested.is_none_or(|tested| tested.contains(&id)))
}

/// Whether a command's result may tell if the gift is due, as a price or the date does.
fn may_guard(step: Step<'_>) -> bool {
    let is_understood =
        |effect| matches!(effect, Effect::Give { .. } | Effect::CheckRoom { .. } | Effect::ReadBattle { .. });
    !step.is_in_shared_call()
        && !step.effects().any(is_understood)
        && !matches!(step.instruction.role(), Some(Role::PlayerGender | Role::PlayerPosition))
}
