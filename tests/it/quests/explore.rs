//! `explore`.

use super::{BOATHOUSE, TESTS, assert_codes, codes_of, objects, play_of, whole, with_scripts, with_test};
use crate::support::Tree;

const SEARCH: &str = "explore MAP_HEADER_BOATHOUSE until FLAG_UNUSED_0x0047";
const WIN: &str = "FLAG_UNUSED_0x0047 = true";
const EVENTS: &str = "res/field/events/events_boathouse.json";

/// The search fails with this code and this play, and so does a test that takes the play first.
#[track_caller]
fn assert_fails(tree: &Tree, code: &str, play: &[&str]) {
    let found = objects(tree, &[]);
    assert_eq!((codes_of(&found), play_of(&found)), (vec![code], play.to_vec()), "{found:#?}");
    assert_codes(tree.replace(TESTS, "explore", &format!("{}\nexplore", play.join("\n"))), &[code]);
}

#[test]
fn a_pearl_that_is_lost_to_a_full_bag_is_a_dead_end() {
    let tree = with_test(SEARCH);
    assert_codes(&tree, &[]);
    tree.replace(BOATHOUSE, "Message \"Make some room", "SetVar QUEST, FOUND\nMessage \"Make some room");
    insta::assert_snapshot!(whole(tree.fails(&["test"])));
    let play = [
        "enter MAP_HEADER_BOATHOUSE",
        "talk LOCALID_BOATWRIGHT",
        "choose \"Yes\"",
        "given GetPlayerDir = 0",
        "bag full",
        "talk LOCALID_NET_MENDER",
        "bag free",
    ];
    assert_fails(&tree, "dead-end", &play);
}

#[test]
fn a_goal_that_nothing_reaches_fails() {
    with_scripts("", "", "", SEARCH).fails(&["test"]).says("No play on these maps makes this true");
}

#[test]
fn a_goal_that_says_nothing_is_pointed_out() {
    assert_codes(&with_test(&format!("{WIN}\n{SEARCH}")), &["constant-condition"]);
    assert_codes(&with_test("explore MAP_HEADER_BOATHOUSE until said \"pearl\""), &["invalid-test"]);
}

#[test]
fn losing_a_battle_and_leaving_the_map_are_tried() {
    let fight = format!(
        "if not FLAG_UNUSED_0x0045 then\nFLAG_UNUSED_0x0045 = true\nStartWildBattle SPECIES_KRABBY, 5\nif CheckWonBattle() then\n{WIN}\nendif\nendif"
    );
    assert_fails(
        &with_scripts(&fight, "", "", SEARCH),
        "dead-end",
        &["enter MAP_HEADER_BOATHOUSE", "talk LOCALID_BOATWRIGHT", "lose"],
    );
    let once = "if not FLAG_UNUSED_0x0045 then\nFLAG_UNUSED_0x0045 = true\nFLAG_MAP_LOCAL_0x01 = true\nendif";
    let tree = with_scripts(once, &format!("if FLAG_MAP_LOCAL_0x01 then\n{WIN}\nendif"), "", SEARCH);
    assert_fails(
        &tree,
        "dead-end",
        &["enter MAP_HEADER_BOATHOUSE", "talk LOCALID_BOATWRIGHT", "enter MAP_HEADER_BOATHOUSE"],
    );
}

#[test]
fn a_wall_keeps_the_player_from_a_dead_end() {
    let (first, second) = (format!("if VAR_CAFE_VISITS == 0 then\n{WIN}\nendif"), "VAR_CAFE_VISITS = 1");
    assert_codes(&with_scripts(&first, second, "", SEARCH), &["dead-end"]);
    let walled = format!("wall talk MAP_HEADER_BOATHOUSE, LOCALID_NET_MENDER unless FLAG_UNUSED_0x0047\n{SEARCH}");
    assert_codes(&with_scripts(&first, second, "", &walled), &[]);
    assert_codes(&with_scripts(WIN, "", "", &format!("wall enter MAP_HEADER_BOATHOUSE\n{SEARCH}")), &["dead-end"]);
    let shut_in =
        format!("enter MAP_HEADER_CAUSEWAY\nwall leave MAP_HEADER_CAUSEWAY unless VAR_CAFE_VISITS == 1\n{SEARCH}");
    let tree = with_scripts(WIN, "", "", &shut_in);
    assert_codes(&tree, &["dead-end"]);
    assert_codes(tree.replace(TESTS, "wall", "VAR_CAFE_VISITS = 1\nwall"), &[]);
}

#[test]
fn a_fault_beside_the_story_is_found() {
    let script = "VAR_CAFE_VISITS += 1\nif VAR_CAFE_VISITS == 2 and GetPartyMonLevel(0) > 40 then\nAgain:\nCall Again\nendif\nif VAR_CAFE_VISITS > 2 then\nVAR_CAFE_VISITS = 0\nendif";
    let play = [
        "enter MAP_HEADER_BOATHOUSE",
        "talk LOCALID_NET_MENDER",
        "given GetPartyMonLevel = 41",
        "talk LOCALID_NET_MENDER",
    ];
    assert_fails(&with_scripts(WIN, script, "", SEARCH), "call-depth", &play);
    assert_codes(&with_scripts(WIN, script, "", &format!("given GetPartyMonLevel = 5, 40\n{SEARCH}")), &[]);
}

#[test]
fn a_script_that_never_lets_go_is_found() {
    let start = ["enter MAP_HEADER_BOATHOUSE", "talk LOCALID_NET_MENDER"];
    assert_fails(&with_scripts(WIN, "Again:\nShowYesNoMenu\nJump Again", "", SEARCH), "dead-end", &start);
    let tree = with_scripts(WIN, "while GetRandom(2) < 2 do\nendwhile", "", SEARCH);
    assert_fails(&tree, "step-limit", &[start[0], "given GetRandom = 0", start[1]]);
}

#[test]
fn a_result_with_nothing_to_try_is_asked_for() {
    let tree = with_scripts(WIN, "VAR_CAFE_VISITS = GetPartyMonLevel(0) + 1", "", SEARCH);
    assert_fails(&tree, "unknown-result", &["enter MAP_HEADER_BOATHOUSE", "talk LOCALID_NET_MENDER"]);
}

#[test]
fn endless_gifts_are_reported_and_sales_are_not() {
    let gift = "AddItem ITEM_POTION, 1";
    for endless in [
        gift.into(),
        format!("if not FLAG_MAP_LOCAL_0x01 then\nFLAG_MAP_LOCAL_0x01 = true\n{gift}\nendif"),
        "if GetPartyCount() < 6 then\nGivePokemon SPECIES_KRABBY, 5, ITEM_NONE\nendif".into(),
    ] {
        assert_codes(&with_scripts(WIN, &endless, "", SEARCH), &["endless-gift"]);
    }
    assert_codes(
        &with_scripts(gift, "", "", "explore MAP_HEADER_BOATHOUSE until CheckItem(ITEM_POTION, 1)"),
        &["endless-gift"],
    );
    for fair in [
        "if not FLAG_UNUSED_0x0045 then\nFLAG_UNUSED_0x0045 = AddItem(ITEM_POTION, 1)\nendif".into(),
        format!("if CheckMoney(500) then\nRemoveMoney 500\n{gift}\nendif"),
        format!("{gift} // allow(endless-gift)"),
    ] {
        assert_codes(&with_scripts(WIN, &fair, "", SEARCH), &[]);
    }
}

/// Sixteen people who each set a flag of their own. With `is_story`, the goal depends on all of them.
fn crowd(is_story: bool) -> Tree {
    let flags = Vec::from_iter((0..16).map(|person| format!("CheckFlag({})", 100 + person)));
    let first = if is_story { format!("if {} then\n{WIN}\nendif", flags.join(" and ")) } else { WIN.into() };
    let tree = with_scripts(&first, "", "", SEARCH);
    for (person, flag) in flags.iter().enumerate() {
        let slot = person + 4;
        tree.append(
            BOATHOUSE,
            &format!("script P{slot} #{slot}:\nif not {flag} then\nSetFlag {}\nendif\nEnd\n", 100 + person),
        );
        tree.replace(
            EVENTS,
            "\"object_events\": [",
            &format!("\"object_events\": [{{\"script\": {slot}, \"x\": 1, \"z\": 1}},"),
        );
    }
    tree
}

#[test]
fn errands_add_to_the_states_and_do_not_multiply_them() {
    let found = objects(&crowd(false), &["--states", "60"]);
    assert_eq!(found.last().unwrap()["passed"], 1, "{found:#?}");
    assert_eq!(codes_of(&objects(&crowd(true), &["--states", "60"])), ["unfinished-search"]);
}

#[test]
fn a_result_that_leaves_a_trigger_idle_is_a_dead_end() {
    let roll = "if not FLAG_UNUSED_0x0045 then\nFLAG_UNUSED_0x0045 = true\nGetRandom VAR_CAFE_VISITS, 2\nendif";
    let tree = with_scripts(roll, WIN, "", SEARCH);
    let trigger =
        r#"{"script": 2, "x": 1, "z": 1, "y": 0, "width": 1, "length": 1, "var": "VAR_CAFE_VISITS", "value": 1}"#;
    tree.replace(EVENTS, "\"script\": 2", "\"script\": 0");
    tree.replace(EVENTS, "\"coord_events\": []", &format!("\"coord_events\": [{trigger}]"));
    assert_codes(&tree, &["dead-end"]);
    assert_codes(tree.replace(TESTS, "explore", "given GetRandom = 1\nexplore"), &[]);
}
