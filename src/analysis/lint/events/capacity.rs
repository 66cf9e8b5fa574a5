//! Whether the engine has room for a map's events and sprites.

use rustc_hash::FxHashSet;

use super::{MapData, MapEvents};
use crate::analysis::lint::World;
use crate::base::diagnostic::{Code, Diagnostic};

/// Sizes in the built file, which starts each of its four lists with a count.
const COUNTS_BYTES: usize = 16;
const SIGN_BYTES: usize = 20;
const OBJECT_BYTES: usize = 32;
const WARP_BYTES: usize = 12;
const TRIGGER_BYTES: usize = 16;

pub(super) fn check_size(world: &World<'_>, events: &MapEvents) -> Option<Diagnostic> {
    let bytes = COUNTS_BYTES
        + SIGN_BYTES * events.signs.len()
        + OBJECT_BYTES * events.objects.len()
        + WARP_BYTES * events.warps.len()
        + TRIGGER_BYTES * events.triggers.len();
    let room = world.commands.engine().events_bytes;
    (bytes > room).then(|| {
        let summary = format!("These events take {bytes} bytes, and the game has room for {room}");
        let sizes = format!(
            "an object takes {OBJECT_BYTES} bytes, a sign or hidden item {SIGN_BYTES}, a trigger {TRIGGER_BYTES} and a \
             warp {WARP_BYTES}"
        );
        let warning = Diagnostic::new(Code::TooManyEvents, summary).in_file(events.path);
        warning.note(sizes).help("remove some events, or split the map in two")
    })
}

pub(super) fn check_sprites(world: &World<'_>, map: &MapData, events: &MapEvents) -> Option<Diagnostic> {
    let (preloaded, special) = (map.preloaded_sprites.as_ref()?, &world.special_ids);
    let room = world.commands.engine().sprite_textures;
    let mut loaded: FxHashSet<_> = preloaded.iter().copied().collect();
    // The player's own sprite differs for a girl, on a bicycle and on the water.
    let (mut needed, mut first_too_many) = (preloaded.len() + 1, None);
    for sprite in events.objects.iter().filter_map(|object| object.sprite) {
        if special.changing_sprites.contains(&sprite.value)
            || (!special.untextured_sprites.contains(&sprite.value) && loaded.insert(sprite.value))
        {
            needed += 1;
            first_too_many = first_too_many.or((needed > room).then_some(sprite.span));
        }
    }
    let summary = format!("This map can need {needed} sprites at once, and the game has room for {room}");
    let count = format!(
        "the count is {} that the game loads with {}, one for the player, and {} for the objects, hidden or not",
        preloaded.len(),
        map.name,
        needed - preloaded.len() - 1
    );
    let warning =
        Diagnostic::new(Code::TooManySprites, summary).at(first_too_many?).label("this is the first too many");
    Some(warning.note(count).help("give some objects a sprite that the map has already"))
}
