//! The game around the scripts: what the player owns, the map with its people and events, and the order in
//! which the engine starts scripts. What is not modelled here is asked for, and never made up.

mod answers;
mod belongings;
mod given;
mod input;
mod play;
mod rules;
mod scenery;
mod state;
mod walk;
mod witness;

pub(crate) use belongings::{Belongings, Transaction};
pub(crate) use given::Given;
pub(crate) use input::{Failure, Input, Move, Pause, Reply, Wait};
pub(crate) use play::Play;
pub(crate) use rules::{Handler, Rules};
pub(crate) use scenery::{Bytecode, HiddenItem, Items, Map, Object, Scenery, Sign, Trigger};
pub(crate) use state::{Locals, State};
pub(crate) use witness::{Happening, Witness};
