//! What each step does to the world.

use super::{BOATHOUSE, TESTS, assert_codes, one_test, with_scripts, with_test};
use crate::support::Tree;

const INIT: &str = "res/field/scripts/scripts_init_boathouse.json";
const EVENTS: &str = "res/field/events/events_boathouse.json";

#[test]
fn arriving_runs_the_init_scripts_in_the_engines_order() {
    let tree = with_test(
        "FLAG_MAP_LOCAL_0x01 = true\nVAR_MAP_LOCAL_0x01 = 7\nenter MAP_HEADER_BOATHOUSE\nexpect VAR_CAFE_VISITS == 1234\n\
        expect not FLAG_MAP_LOCAL_0x01 and VAR_MAP_LOCAL_0x01 == 1\n\
        expect not present LOCALID_BOATWRIGHT and present LOCALID_NET_MENDER\n\
        VAR_CAFE_VISITS = 0\ntalk LOCALID_NET_MENDER\nwin\nexpect VAR_CAFE_VISITS == 23",
    );
    let digit = |slot: u8, more: &str| {
        format!("script S{slot} #{}:\nVAR_CAFE_VISITS = VAR_CAFE_VISITS * 10 + {slot}\n{more}\nEnd\n", slot + 2)
    };
    let scripts = [
        digit(1, "FLAG_UNUSED_0x0045 = true"),
        digit(2, "FLAG_UNUSED_0x0046 = true"),
        digit(3, ""),
        digit(4, "VAR_MAP_LOCAL_0x01 += 1"),
    ];
    tree.write(BOATHOUSE, format!("script A #[1, 2]:\nStartWildBattle SPECIES_KRABBY, 5\nEnd\n{}", scripts.concat()));
    tree.write(
        INIT,
        r#"{"header_entries": [{"type": "on_var_condition"}, {"type": "on_resume", "script_id": 5},
            {"type": "on_load", "script_id": 4}, {"type": "on_transition", "script_id": 3}],
            "var_conditions": [{"var": "VAR_MAP_LOCAL_0x01", "value": 0, "script_id": 6}]}"#,
    );
    let events =
        tree.text(EVENTS).replacen("\"0\"", "\"FLAG_UNUSED_0x0045\"", 1).replacen("\"0\"", "\"FLAG_UNUSED_0x0046\"", 1);
    assert_codes(tree.write(EVENTS, events), &[]);
}

#[test]
fn a_warp_runs_the_new_maps_scripts() {
    let steps = "enter MAP_HEADER_CAUSEWAY\ntalk LOCALID_FERRYMAN\nexpect offered \"Lighthouse\" and not offered \"Moon\"\n\
        choose 0\nexpect at MAP_HEADER_SALTMARSH_TOWN and FLAG_MET_HARBOR_MASTER and CheckItem(ITEM_POTION, 1)";
    assert_codes(&with_test(steps), &[]);
}

#[test]
fn battles_remove_objects_or_black_the_player_out() {
    let fight = "enter MAP_HEADER_LIGHTHOUSE\ntalk LOCALID_ROTOM\n";
    assert_codes(
        &with_test(&format!(
            "{fight}lose\nexpect not FLAG_LIGHTHOUSE_LAMP_LIT\n{fight}win\nexpect FLAG_LIGHTHOUSE_LAMP_LIT"
        )),
        &[],
    );
    with_test(&format!("{fight}win\n{fight}")).fails(&["test"]).says("its hide flag FLAG_HIDE_LIGHTHOUSE_ROTOM is set");
    with_test(&format!("{fight}lose\ntalk LOCALID_KEEPER")).fails(&["test"]).says("is on no map");
}

#[test]
fn the_bag_the_money_and_the_party_keep_the_engines_limits() {
    let steps = "expect CheckMoney(3000) and not CheckMoney(3001)\nmoney 999000\nGiveMoney 5000\nexpect not CheckMoney(1000000)\n\
        money 100\nRemoveMoney 200\nexpect not CheckMoney(1)\n\
        give ITEM_POTION, 998\nexpect CanFitItem(ITEM_POTION, 1) and not CanFitItem(ITEM_POTION, 2)\n\
        expect not RemoveItem(ITEM_POTION, 999) and CheckItem(ITEM_POTION, 998)\n\
        give ITEM_ANTIDOTE\nexpect not CanFitItem(ITEM_LEMONADE, 1) and CanFitItem(ITEM_PEARL, 1)\n\
        RemoveItem ITEM_ANTIDOTE, 1\nexpect CanFitItem(ITEM_LEMONADE, 1)\n\
        for i in 0..6 do\ngive SPECIES_KRABBY\nendfor\nexpect GetPartyCount() == 6 and not GivePokemon(SPECIES_ROTOM, 5, ITEM_NONE)";
    let tree = with_test(steps);
    tree.write("include/bag.h", "#include <nitro.h>\n#define MEDICINE_POCKET_SIZE 2\n");
    tree.write(
        "res/items/pl_item_data.csv",
        "item,price,fieldPocket\r\nITEM_POTION,1,1\r\nITEM_ANTIDOTE,1,1\r\nITEM_PEARL,1,0\r\n",
    );
    assert_codes(tree.write("res/items/data/lemonade.json", r#"{"fieldPocket": "1"}"#), &[]);
}

#[test]
fn a_command_that_would_crash_on_a_missing_object_fails() {
    let steps = "enter MAP_HEADER_BOATHOUSE\ntalk LOCALID_NET_MENDER";
    let script = "RemoveObject LOCALID_BOATWRIGHT\nApplyMovement LOCALID_BOATWRIGHT, action(FaceUp)\nWaitMovement\n";
    assert_codes(&with_scripts("", script, "", steps), &[]);
    assert_codes(&with_scripts("", &format!("{script}LockObject LOCALID_BOATWRIGHT"), "", steps), &["missing-object"]);
    let is_back = format!("{script}AddObject LOCALID_BOATWRIGHT\nLockObject LOCALID_BOATWRIGHT");
    assert_codes(&with_scripts("", &is_back, "", steps), &[]);
}

#[test]
fn a_hidden_item_is_found_once() {
    let steps = "enter MAP_HEADER_CAUSEWAY\nread 5, 9\nread 5, 9\nexpect CheckItem(ITEM_NUGGET, 1) and not CheckItem(ITEM_NUGGET, 2)";
    assert_codes(&with_test(steps), &[]);
}

#[test]
fn a_trigger_fires_on_its_tiles_while_its_variable_fits() {
    let script = "ApplyMovement LOCALID_PLAYER, action(WalkLeft 2, FaceUp)\nWaitMovement\n\
        GetPlayerMapPos VAR_CAFE_VISITS, VAR_UNUSED_0x4043\nVAR_UNUSED_0x4044 += 1";
    let steps =
        "enter MAP_HEADER_BOATHOUSE\nstep 11, 20\nstep 10, 20\nexpect VAR_CAFE_VISITS == 9 and VAR_UNUSED_0x4043 == 20";
    let tree = with_scripts(script, "", "", steps);
    let trigger = r#""coord_events": [{"script": 1, "x": 10, "z": 20, "width": 2, "length": 1, "var": "VAR_UNUSED_0x4044", "value": 0}]"#;
    assert_codes(tree.replace(EVENTS, "\"coord_events\": []", trigger), &[]);
    tree.replace(TESTS, "step 11", "step 12").fails(&["test"]).says("it has them at (10, 20)");
}

#[test]
fn what_the_world_does_not_know_is_asked_for() {
    let script = "VAR_CAFE_VISITS = GetRandom(9) * 10 + GetRandom(9)";
    let tree = with_scripts(
        script,
        "",
        "",
        "enter MAP_HEADER_BOATHOUSE\ntalk 0\nexpect VAR_CAFE_VISITS == 35\ntalk 0\nexpect VAR_CAFE_VISITS == 55",
    );
    tree.fails(&["test"]).says("write 'given GetRandom = VALUE' before this step");
    assert_codes(tree.replace(TESTS, "enter", "given GetRandom = 3, 5\nenter"), &[]);
}

#[test]
fn a_hacks_own_command_can_join_the_world() {
    let tree = with_scripts("if HasTreasure(ITEM_PEARL, 2) then\nFLAG_UNUSED_0x0045 = true\nendif", "", "", "");
    tree.append(
        "asm/macros/scrcmd.inc",
        "\n.macro HasTreasure item, count, result\n.short 900\n.short \\item\n.short \\count\n.short \\result\n.endm\n",
    );
    tree.write("rotom.toml", "[commands.custom.HasTreasure]\nfacts = \"(flex:item flex bool)\"\n");
    tree.write(TESTS, one_test("give ITEM_PEARL, 2\nenter MAP_HEADER_BOATHOUSE\ntalk 0\nexpect FLAG_UNUSED_0x0045"));
    assert_codes(&tree, &["unknown-result"]);
    assert_codes(tree.append("rotom.toml", "[world.commands]\nHasTreasure = \"has-item\"\n"), &[]);
}

#[test]
fn steps_that_do_not_fit_the_moment_fail() {
    let at_menu = "enter MAP_HEADER_SALTMARSH_CAFE\ntalk LOCALID_BARISTA\n";
    for (steps, code) in [
        ("talk LOCALID_KEEPER".into(), "impossible-step"),
        ("enter MAP_HEADER_BOATHOUSE\ntalk LOCALID_KEEPER".into(), "impossible-step"),
        ("choose yes".into(), "impossible-step"),
        ("ShowYesNoMenu".into(), "impossible-step"),
        (format!("{at_menu}choose \"Tea\""), "invalid-choice"),
        (format!("{at_menu}win"), "no-choice"),
        (format!("{at_menu}talk LOCALID_REGULAR"), "no-choice"),
        (String::from(at_menu), "no-choice"),
    ] {
        assert_codes(&with_test(&steps), &[code]);
    }
}

#[test]
fn a_scripts_fault_fails_the_test() {
    let steps = "enter MAP_HEADER_BOATHOUSE\ntalk 0";
    for (script, code) in [
        ("Again:\nJump Again", "step-limit"),
        ("Again:\nCall Again", "call-depth"),
        ("CallCommonScript 2900", "missing-slot"),
        ("VAR_0x8000 = 200\nMessageVar VAR_0x8000", "message-out-of-range"),
        ("Warp 77, 0, 0, 0", "impossible-step"),
    ] {
        assert_codes(&with_scripts(script, "", "", steps), &[code]);
    }
    assert_codes(&with_scripts("NoSuchCommand", "", "", steps), &["unknown-command", "missing-script"]);
    let tree = with_test("enter MAP_HEADER_SALTMARSH_TOWN");
    tree.replace("res/field/scripts/scripts_saltmarsh_town.s", "SetVar VAR_SALTMARSH_STATE, 1", "");
    tree.fails(&["test"]).says("have every way through it change VAR_SALTMARSH_STATE");
}

#[test]
fn procs_take_objects_and_words_and_libraries_are_found_as_scripts_find_them() {
    let tree = with_test("Ask LOCALID_NET_MENDER, \"loop, KNOT\"\nAsk LOCALID_NET_MENDER, HUM");
    tree.write("res/field/scripts/lib/words.rotom", "text HUM = \"knot\"\n");
    tree.write(
        "rotom-tests/lib/ask.rotom",
        "proc Ask(who, words):\nenter MAP_HEADER_BOATHOUSE\ntalk who\nexpect said words\nendproc\n",
    );
    tree.write(TESTS, format!("import \"lib/words.rotom\"\nimport \"lib/ask.rotom\"\n{}", tree.text(TESTS)));
    assert_codes(&tree, &[]);
    tree.replace(TESTS, "loop, KNOT", "pearl").fails(&["test"]).says("in this call");
}

#[test]
fn heartgold_is_played_too() {
    let tree = Tree::fixture("heartgold");
    tree.write(TESTS, one_test("GiveItem ITEM_POTION, 2\nexpect HasItem(ITEM_POTION, 2)\nenter 0\nexpect at 0"));
    assert_codes(&tree, &[]);
}
