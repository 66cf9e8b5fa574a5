//! Constants of the wrong kind in `.s` files, and correcting what is known of a command.

use super::{CAFE, codes, report, with_script};
use crate::support::Tree;

const NONE: [&str; 0] = [];

#[test]
fn a_constant_of_the_wrong_kind_is_explained() {
    let tree = with_script(
        "AddItem 1, ITEM_POTION, VAR_RESULT | AddItem SPECIES_PSYDUCK, 1, VAR_RESULT | SetFlag TRAINER_SAILOR_BRINE \
         | PlayFanfare SE_DOOR_sseq | RemoveMoney VAR_0x8004 | SetFlag 9000 | SetFlag VAR_CAFE_VISITS \
         | SetVar VAR_CAFE_VISITS, 1 | End",
    );
    insta::assert_snapshot!(report(&tree));
}

#[test]
fn each_kind_is_told_from_where_it_is_defined() {
    for line in [
        "GivePokemon SPECIES_PSYDUCK, ITEM_POTION, 5, VAR_RESULT",
        "Warp TRAINER_SAILOR_BRINE, 1, 1, 0",
        "StartTrainerBattle SPECIES_PSYDUCK",
        "SetTrainerFlag FLAG_MET_HARBOR_MASTER",
        "GoToIfSet ITEM_POTION, Done",
        "LockObject ITEM_POTION",
        "#define GIFT ITEM_POTION | LockObject GIFT",
        "PlayCry LOCALID_PLAYER",
        "GiveMoney SaltmarshCafe_Text_ComeAgain",
        "CallCommonScript MAP_HEADER_LIGHTHOUSE",
    ] {
        let found = codes(&with_script(&format!("{line} | Done: | End")));
        assert!(found.contains(&"wrong-kind".into()), "{line}: {found:?}");
    }
}

#[test]
fn a_number_a_variable_and_the_right_kind_all_fit() {
    let body = "AddItem 17, 1, VAR_RESULT | AddItem VAR_0x8004, VAR_0x8005, VAR_RESULT | SetVar VAR_0x8004, ITEM_POTION \
                | BufferNumber 0, SPECIES_PSYDUCK | SetFlag 16390 | SetFlag 2911 | PlaySE SE_DOOR_sseq \
                | SetVar VAR_CAFE_VISITS, 1 | End";
    assert_eq!(codes(&with_script(body)), NONE);
}

#[test]
fn a_sound_is_a_jingle_by_its_player() {
    let tree = with_script("PlaySE SEQ_FANFA4_sseq | End");
    tree.replace(
        "res/sound/pl_sound_data.json",
        "FANFA4.sseq\", \"bank\": \"BANK_BASIC\", \"player\": \"PLAYER_FIELD",
        "FANFA4.sseq\", \"player\": \"PLAYER_ME",
    );
    tree.ok(&["check"]).says("is a jingle").says("use 'PlayFanfare'");
}

#[test]
fn a_macro_that_only_stores_its_argument_is_judged_by_its_parameters() {
    let tree = with_script("Present 1, ITEM_POTION | End");
    tree.append(
        "asm/macros/scrcmd.inc",
        ".macro Present item, quantity\nSetVar VAR_0x8004, \\item\nSetVar VAR_0x8005, \\quantity\n.endm\n",
    );
    assert_eq!(codes(&tree), ["wrong-kind"]);
}

#[test]
fn the_number_of_flags_is_the_trees_own() {
    let tree = with_script("SetFlag FLAG_LATE | SetFlag 3000 | End");
    tree.append("generated/vars_flags.txt", "FLAG_LATE\n");
    assert_eq!(codes(&tree), ["flag-out-of-range"; 2]);
    tree.write("include/vars_flags.h", "#define NUM_FLAGS (2912 + 96) // more\n");
    tree.ok(&["check"]).says("'FLAG_LATE' (32782) is past the last flag").says("1 warning");
}

/// A list whose entry is message 300 of the café's bank.
fn with_long_list() -> Tree {
    let tree = with_script("InitLocalTextListMenu 1, 1, 0, VAR_RESULT | AddListMenuEntry 300, 0 | ShowListMenu | End");
    let filler: String = (0..=300).map(|id| format!("{{\"id\": \"Filler{id}\", \"en_US\": \"Tea\"}},")).collect();
    tree.replace(super::CAFE_BANK, "\"messages\": [", &format!("\"messages\": [{filler}"));
    tree
}

#[test]
fn the_lines_that_a_finding_gives_correct_a_retail_command() {
    let tree = with_long_list();
    let said = tree.ok(&["check", "--message-format", "json"]).stdout;
    let finding: serde_json::Value = serde_json::from_str(said.lines().next().unwrap()).unwrap();
    assert_eq!(finding["code"], "message-out-of-range");
    let note = finding["notes"].as_array().unwrap().iter().find_map(|note| note.as_str()?.split_once("rotom.toml:\n"));
    tree.write("rotom.toml", note.unwrap().1);
    assert_eq!(codes(&tree), NONE);
    tree.ok(&["convert", CAFE]);
    assert_eq!(codes(&tree), NONE);
}

#[test]
fn a_cut_id_is_one_finding_in_rotom_too() {
    let tree = with_long_list();
    tree.remove(CAFE).write(
        &CAFE.replace(".s", ".rotom"),
        "script Main #[1-2]:\nInitLocalTextListMenu 1, 1, 0, VAR_RESULT\nAddListMenuEntry 300, 0\nShowListMenu\nEnd\n",
    );
    assert_eq!(codes(&tree), ["message-out-of-range"]);
}

#[test]
fn a_widened_handler_is_noticed_in_its_source() {
    let tree = with_long_list();
    let handler = |kind: &str, cast: &str| {
        format!(
            "static BOOL ScrCmd_AddListMenuEntry(Context *c);\nstatic BOOL ScrCmd_AddListMenuEntry(Context *c)\n{{\n    \
             {kind} label = GetVar(c);\n    u8 help = GetVar(c);\n    Add({cast}label, help);\n}}\n"
        )
    };
    for (kind, cast, count) in [("u8", "", 1), ("u16", "(u8) ", 1), ("u16", "", 0)] {
        tree.write("src/scrcmd.c", handler(kind, cast));
        assert_eq!(codes(&tree).len(), count, "{kind} {cast}");
    }
}

#[test]
fn any_fact_can_be_replaced() {
    let tree = with_script("LockAll | RemoveMoney VAR_0x8004 | PlayDefaultMusic | End");
    assert_eq!(codes(&tree), ["unread-variable", "unreleased-lock"]);
    let set = |money: &str| {
        let config =
            format!("[commands.custom]\nPlayDefaultMusic.facts = '() releases'\nRemoveMoney.facts = '{money}'\n");
        tree.write("rotom.toml", config);
    };
    set("(u32)");
    assert_eq!(codes(&tree), NONE);
    for (wrong, words) in [
        ("u32", "in parentheses"),
        ("(u33)", "'u33' has no meaning"),
        ("(u32:itme)", "'u32:itme' has no meaning"),
        ("(u32) wiats", "'wiats' has no meaning"),
        ("(u16)", "has the operands u32"),
        ("(u32) jump", "do not suit the role"),
    ] {
        set(wrong);
        tree.run(&["check"]).says(words).says("rotom.toml:3");
    }
}
