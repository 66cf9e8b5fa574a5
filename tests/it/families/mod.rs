//! The families of scripts, the ages of each decomp, and the assembler beside GNU as.

mod ages;
mod gas;
mod presets;
mod random_assembly;
mod real;

use crate::support::{Tree, narc_members};

fn members(tree: &Tree, archive: &str) -> Vec<Vec<u8>> {
    narc_members(&tree.bytes(archive)).into_iter().map(Vec::from).collect()
}
