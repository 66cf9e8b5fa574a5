//! Where a script's movements take the player.

use crate::analysis::decode::Step;
use crate::base::game::MovementId;
use crate::formats::matrix::Tile;

/// The movements that travel come in fours, in this order: north, south, west and east.
const DIRECTIONS: [(i32, i32); 4] = [(0, -1), (0, 1), (-1, 0), (1, 0)];

/// None after a movement whose distance is not known. No wall stops a scripted movement.
pub(super) fn destination(start: Tile, steps: &[Step]) -> Option<Tile> {
    steps.iter().try_fold(start, |tile, step| {
        let (x, z) = DIRECTIONS[usize::from(step.movement.0 % 4)];
        let distance = tiles(step.movement)? * i32::from(step.count);
        let moved = |at: u16, way: i32| u16::try_from(i32::from(at) + way * distance).ok();
        Some(Tile { x: moved(tile.x, x)?, z: moved(tile.z, z)? })
    })
}

/// The three games number these alike.
fn tiles(movement: MovementId) -> Option<i32> {
    match movement.0 {
        // Walks at each speed, short jumps, and running.
        4..=23 | 52..=55 | 76..=91 => Some(1),
        56..=59 => Some(2),
        // Turns, walks and jumps on the spot, pauses and emotes.
        0..=3 | 24..=51 | 60..=75 | 102..=104 => Some(0),
        _ => (movement == MovementId::END).then_some(0),
    }
}
