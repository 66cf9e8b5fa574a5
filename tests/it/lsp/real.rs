//! The server on a real game.

use super::*;

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_platinum_verifies_after_three_renames() {
    const SCRIPT: &str = "res/field/scripts/scripts_twinleaf_town.s";
    let tree = Tree::real("pokeplatinum");
    let mut editor = Editor::start(tree.root());
    editor.open(SCRIPT);
    for (place, new, fewest_files) in [
        ("|FLAG_HAS_POKEDEX", "FLAG_OWNS_A_DEX", 3),
        ("ScriptEntry |TwinleafTown_", "TwinleafTown_Renamed", 1),
        ("Message |TwinleafTown_Text_", "TwinleafTown_Text_Renamed", 2),
    ] {
        let changed = editor.rename(SCRIPT, place, new).unwrap();
        assert!(changed.len() >= fewest_files && tree.text(SCRIPT).contains(new), "{changed:?}");
    }
    tree.ok(&["verify"]);
}
