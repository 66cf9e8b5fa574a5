//! All that can change in a play. It is cheap to copy, since it holds only what differs from a shared start.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Belongings, Scenery};
use crate::analysis::simulate::memory::{Cell, Memory};
use crate::analysis::simulate::{Run, Subject};
use crate::base::game::{Engine, FlagId, MapId, ObjectId, ScriptId, VarId};
use crate::base::source::Symbol;
use crate::formats::matrix::Tile;

#[derive(Clone)]
pub(crate) struct State {
    pub(super) start: Arc<Start>,
    pub(super) memory: Memory,
    pub belongings: Belongings,
    /// Those that are on, by their names in order.
    pub(super) switches: Vec<Symbol>,
    /// None at the start, and after a blackout, which leads to wherever the player last rested.
    pub map: Option<MapId>,
    /// Those that are on the map.
    pub(super) objects: Vec<ObjectId>,
    /// Those that come along from their own map, as someone does who walks with the player.
    pub(super) followers: Vec<(MapId, ObjectId)>,
    /// None until a script has asked.
    pub gender: Option<u16>,
    pub(super) scene: Scene,
}

/// What a flag or a saved variable is until it is written. It has none that belongs to a map.
#[derive(Clone, Default)]
pub(super) struct Start {
    variables: FxHashMap<VarId, u16>,
    flags: FxHashSet<FlagId>,
}

/// What lasts only until the player can move again.
#[derive(Clone, Default, Hash)]
pub(super) struct Scene {
    /// What the engine has still to do. The last comes first.
    pub tasks: Vec<Task>,
    /// The script that the event started.
    pub script: Option<ScriptId>,
    /// Where the player stands, which is known only after a step or a warp.
    pub tile: Option<Tile>,
    pub has_won: Option<bool>,
    pub is_bag_full: Option<bool>,
}

#[derive(Clone, Hash)]
pub(super) enum Task {
    Start(ScriptId),
    Continue(Run),
    PlaceObjects,
    FindTrigger(Tile),
}

/// The script-local variables of a script that has been set aside.
#[derive(Clone, Default)]
pub(crate) struct Locals(BTreeMap<VarId, Cell>);

impl Start {
    pub fn variable(&self, id: VarId) -> u16 {
        self.variables.get(&id).copied().unwrap_or(0)
    }

    pub fn flag(&self, id: FlagId) -> bool {
        self.flags.contains(&id)
    }
}

impl State {
    /// Before the new-game script has run.
    pub fn blank(scenery: &dyn Scenery) -> State {
        let (start, memory, switches, objects, followers, scene) = Default::default();
        let belongings = Belongings::of_new_game(scenery.rules());
        State { start, memory, belongings, switches, map: None, objects, followers, gender: None, scene }
    }

    /// None while it holds a result that only the game knows.
    pub fn variable(&self, id: VarId) -> Option<u16> {
        self.cell(id).known()
    }

    pub(super) fn cell(&self, id: VarId) -> Cell {
        self.memory.variables.get(&id).copied().unwrap_or_else(|| Cell::Known(self.start.variable(id)))
    }

    pub fn flag(&self, id: FlagId) -> bool {
        self.memory.flags.get(&id).map_or_else(|| self.start.flag(id), |(is_set, _)| *is_set)
    }

    pub fn has_object(&self, id: ObjectId) -> bool {
        self.objects.contains(&id)
    }

    /// Whether a script is under way, or about to start.
    pub fn is_busy(&self) -> bool {
        !self.scene.tasks.is_empty()
    }

    pub fn swap_locals(&mut self, other: &mut Locals) {
        let own = self.memory.variables.split_off(&VarId::FIRST_LOCAL);
        self.memory.variables.extend(std::mem::replace(&mut other.0, own));
    }

    pub(super) fn forget_locals(&mut self) {
        self.memory.variables.retain(|id, _| *id < VarId::FIRST_LOCAL);
    }

    pub(super) fn leave_map(&mut self, engine: &Engine) {
        self.memory.flags.retain(|id, _| *id > engine.last_map_flag);
        self.memory.variables.retain(|id, _| *id > engine.last_map_variable);
        (self.map, self.scene.tile) = (None, None);
        self.objects.clear();
    }

    /// Moves what has been written into the shared start, so that copies made from now on are small.
    pub fn share(&mut self, engine: &Engine) {
        let start = Arc::make_mut(&mut self.start);
        for (id, (is_set, _)) in self.memory.flags.extract_if(.., |id, _| *id > engine.last_map_flag) {
            _ = if is_set { start.flags.insert(id) } else { start.flags.remove(&id) };
        }
        let is_saved = |id: VarId| id > engine.last_map_variable && id < VarId::FIRST_LOCAL;
        let known = self.memory.variables.extract_if(.., |id, cell| is_saved(*id) && cell.known().is_some());
        start.variables.extend(known.filter_map(|(id, cell)| Some((id, cell.known()?))));
    }

    /// States with the same start hash alike if they agree on what matters. `matters` gives None for a subject
    /// that does not, and for an amount the point from which more makes no difference.
    pub fn hash_what_matters(
        &self,
        scenery: &dyn Scenery,
        matters: impl Fn(Subject) -> Option<u32>,
        hasher: &mut impl Hasher,
    ) {
        // Each entry starts with its subject, so no two lists of entries give the same bytes.
        let mut add = |subject: Subject, value: u32| {
            if let Some(enough) = matters(subject) {
                (subject, value.min(enough)).hash(hasher);
            }
        };
        for (&id, &(is_set, _)) in &self.memory.flags {
            if is_set != self.start.flag(id) {
                add(Subject::Flag(id), 0);
            }
        }
        let Belongings { bag, money, badges, party } = &self.belongings;
        bag.iter().for_each(|(item, count)| add(Subject::Item(*item), (*count).into()));
        add(Subject::Money, *money);
        badges.iter().for_each(|badge| add(Subject::Badges, (*badge).into()));
        party.iter().for_each(|member| add(Subject::Party, u32::from(member.species) << 1 | u32::from(member.is_egg)));
        self.switches.iter().for_each(|name| add(Subject::Switch(*name), 0));
        for (&id, &cell) in &self.memory.variables {
            if cell != Cell::Known(self.start.variable(id))
                && (id >= VarId::FIRST_LOCAL || matters(Subject::Variable(id)).is_some())
            {
                (Subject::Variable(id), cell).hash(hasher);
            }
        }
        for object in self.map.and_then(|map| scenery.map(map)).iter().flat_map(|map| &map.objects) {
            if !self.has_object(object.id) && matters(object.subject()).is_some() {
                Subject::Object(object.id).hash(hasher);
            }
        }
        (Subject::Warp, self.map, &self.followers, self.gender, &self.scene).hash(hasher);
    }
}
