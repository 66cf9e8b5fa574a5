//! The language against the real games' macros, headers and banks.

use super::menus::{heartgold_forms, platinum_forms, top_screen_forms};
use super::{HEARTGOLD_PREAMBLE, PLATINUM_PREAMBLE, Script};
use crate::support::{Tree, decomp};

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_diamond_menus_equal_database_commands() {
    let database = std::fs::read_to_string(decomp("scrcmd-database").join("diamond_pearl_v2.json")).unwrap();
    top_screen_forms(&Script::alone(&database));
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_platinum_menus_equal_macros_and_reach_the_full_menu_bank() {
    let stem = "res/field/scripts/scripts_sandgem_town_house";
    let script = Script::replacing(Tree::real("pokeplatinum"), stem, PLATINUM_PREAMBLE);
    platinum_forms(&script);
    let bytes = script.bytes("script Main #1:\nMenuGlobal(\"A new entry\" -> Main).scrollable()\n");
    assert_eq!(bytes[14..16], [70, 0]);
    assert_eq!(bytes[17], 0, "a list cuts its ids to a byte");
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_heartgold_menus_equal_macros_and_strings_reach_the_shared_bank() {
    let stem = "files/fielddata/script/scr_seq/scr_seq_0139_EVERYWHERE";
    let script = Script::replacing(Tree::real("pokeheartgold"), stem, HEARTGOLD_PREAMBLE);
    heartgold_forms(&script);
    script.same(
        "SimpleNPCMsg \"Hi\"; End",
        "PlaySE SEQ_SE_DP_SELECT; LockAll; FacePlayer; MsgBoxExtern 3, 1404; WaitButton; CloseMsg; ReleaseAll; End",
    );
}
