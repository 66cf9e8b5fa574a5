//! The openings of the real games.

use super::{TESTS, assert_codes};
use crate::support::Tree;

pub(super) const PLATINUM_OPENING: &str = include_str!("platinum_opening.rotom");
pub(super) const PLATINUM_SEARCH: &str = include_str!("platinum_search.rotom");
const HEARTGOLD_OPENING: &str = include_str!("heartgold_opening.rotom");

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_openings_are_played_from_a_new_game() {
    assert_codes(Tree::real("pokeplatinum").write(TESTS, PLATINUM_OPENING), &[]);
    assert_codes(Tree::real("pokeheartgold").write(TESTS, HEARTGOLD_OPENING), &[]);
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_platinums_opening_has_no_dead_end() {
    assert_codes(Tree::real("pokeplatinum").write(TESTS, PLATINUM_SEARCH), &[]);
}
