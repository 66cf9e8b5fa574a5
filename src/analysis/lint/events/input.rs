//! What the lints know of a map besides its scripts.

use std::sync::Arc;

use crate::base::game::{FlagId, MapId, ObjectId, ScriptId, SpriteId};
use crate::base::source::{FilePath, Span, Symbol};
use crate::formats::matrix::{Matrix, Tile};

/// A field of an event, with its place in the events file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed<T> {
    pub value: T,
    pub span: Span,
}

/// A field is None where it is missing or its name has no value. The tree's own build reports that.
#[derive(Debug)]
pub(crate) struct MapEvents {
    pub path: FilePath,
    pub signs: Vec<SignEvent>,
    pub objects: Vec<ObjectEvent>,
    pub warps: Vec<WarpEvent>,
    pub triggers: Vec<TriggerEvent>,
}

#[derive(Debug)]
pub(crate) struct SignEvent {
    pub tile: Option<Tile>,
    pub script: Option<ScriptId>,
    pub is_hidden_item: bool,
}

#[derive(Debug)]
pub(crate) struct ObjectEvent {
    pub id: Option<ObjectId>,
    pub name: Option<Symbol>,
    pub script: Option<ScriptId>,
    /// How it moves by itself.
    pub movement: Option<u16>,
    pub sprite: Option<Placed<SpriteId>>,
    pub hide_flag: Option<Placed<FlagId>>,
    /// It only shows an object of a neighbouring map from afar, and scripts cannot name it.
    pub is_stand_in: bool,
}

#[derive(Debug)]
pub(crate) struct WarpEvent {
    pub tile: Option<Placed<Tile>>,
    pub to_map: Option<Placed<MapId>>,
    /// A position among the warps of `to_map`.
    pub to_warp: Option<Placed<u16>>,
}

#[derive(Debug)]
pub(crate) struct TriggerEvent {
    /// Its north-west corner.
    pub tile: Option<Placed<Tile>>,
    pub width: Option<Placed<u16>>,
    pub length: Option<Placed<u16>>,
    pub variable: Option<Placed<u16>>,
    pub value: Option<u16>,
    pub script: Option<ScriptId>,
}

#[derive(Clone)]
pub(crate) struct MapData {
    pub id: MapId,
    pub name: Symbol,
    /// The engine adds objects from tables of its own, and shifts the map within its matrix.
    pub is_arranged_by_engine: bool,
    /// None where they cannot be read, as in a tree that keeps them in binary files.
    pub events: Option<Arc<MapEvents>>,
    pub matrix: Option<Arc<Matrix>>,
    /// The sprites that the game loads with the map, whether or not it uses them.
    pub preloaded_sprites: Option<Vec<SpriteId>>,
}

impl MapData {
    pub(super) fn object(&self, id: ObjectId) -> Option<&ObjectEvent> {
        self.events.as_ref()?.objects.iter().find(|object| object.id == Some(id) && !object.is_stand_in)
    }
}

/// The ids to which the engine gives a meaning of its own.
#[derive(Clone, Default)]
pub(crate) struct SpecialIds {
    /// Objects that it makes itself, such as the player.
    pub objects: Vec<ObjectId>,
    /// Sprites that are drawn as models, or not at all.
    pub untextured_sprites: Vec<SpriteId>,
    /// Sprites that can look different on each object, as the soil of berries does.
    pub changing_sprites: Vec<SpriteId>,
}
