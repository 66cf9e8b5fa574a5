//! `rotom-build run`, and the commands of a hack.

mod hacks;

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Run, Tree, database};

const CAFE: &str = "res/field/scripts/scripts_saltmarsh_cafe.s";
const LIGHTHOUSE: &str = "res/field/scripts/scripts_lighthouse.s";
const TOWN: &str = "res/field/scripts/scripts_saltmarsh_town.s";
const ROTOM: &str = "res/field/scripts/scripts_saltmarsh_cafe.rotom";

/// The Platinum fixture with this in place of the café's script.
fn with_rotom(source: &str) -> Tree {
    let tree = Tree::fixture("platinum");
    tree.remove(CAFE).write(ROTOM, source);
    tree
}

fn arguments<'a>(file: &'a str, rest: &'a str) -> Vec<&'a str> {
    ["run", file].into_iter().chain(rest.split_whitespace()).collect()
}

fn play(tree: &Tree, file: &str, rest: &str) -> Run {
    tree.run(&arguments(file, rest))
}

/// The objects of a run that has to reach its end.
#[track_caller]
fn events(tree: &Tree, file: &str, rest: &str) -> Vec<Value> {
    let run = play(tree, file, &format!("{rest} --message-format json")).expect(0);
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn field<'a>(events: &'a [Value], kind: &str, key: &str) -> Vec<&'a Value> {
    events.iter().filter(|event| event["type"] == kind).map(|event| &event[key]).collect()
}

#[test]
fn a_heading_cannot_be_chosen() {
    let tree = with_rotom(
        "script Main #1:\n    InitLocalTextListMenu 1, 1, 0, VAR_CAFE_VISITS\n    AddListMenuEntry \"Drinks\", 0xFA\n    \
         AddListMenuEntry \"Tea\", 7\n    ShowListMenu\n    End\n",
    );
    let run = play(&tree, ROTOM, "--choose 1").expect(0);
    assert!(run.stdout.starts_with("  Drinks\n  [1] Tea\n> Tea\n") && run.stdout.contains("VAR_CAFE_VISITS = 7"));
    assert_eq!(field(&events(&tree, ROTOM, "--choose tea"), "menu", "headings"), [&json!([0])]);
    for heading in ["0", "drinks"] {
        play(&tree, ROTOM, &format!("--choose {heading}")).expect(1).says("a heading cannot be chosen");
    }
}

#[test]
fn a_trainers_flag_is_the_flag_of_that_number() {
    let script = |before: &str, test: &str| {
        with_rotom(&format!(
            "script Main #1:\n    {before}\n    if {test} then\n        FacePlayer\n    endif\n    End\n"
        ))
    };
    for (before, test, given, is_set) in [
        ("SetTrainerFlag 5", "CheckFlag(0x555)", "", true),
        ("SetFlag 0x555", "CheckTrainerFlag(5)", "", true),
        ("ClearTrainerFlag 5", "CheckFlag(0x555)", "--set flag:0x555=1", false),
        ("Noop", "CheckFlag(0x555)", "--set trainer:5=1", true),
        ("Noop", "CheckTrainerFlag(5)", "--set flag:0x555=1", true),
        ("SetTrainerFlag 4", "CheckFlag(0x555)", "", false),
        ("SetFlag 0", "CheckFlag(0)", "--set flag:0=1", false),
    ] {
        let run = play(&script(before, test), ROTOM, given).expect(0);
        assert_eq!(run.stdout.contains("FacePlayer"), is_set, "{before}, {test}, {given}");
    }
    let moved = script("SetTrainerFlag 5", "CheckFlag(105)");
    moved.write("rotom.toml", "commands.engine.first_trainer_flag = 100\n");
    assert!(play(&moved, ROTOM, "").expect(0).stdout.contains("FacePlayer"));
}

#[test]
fn a_variable_that_a_handler_overwrites_is_no_longer_known() {
    let tree = with_rotom(
        "script Main #1:\n    SetVar VAR_0x8004, 1\n    Scroll\n    if VAR_0x8004 == 1 then\n        FacePlayer\n    endif\n    End\n",
    );
    tree.append("asm/macros/scrcmd.inc", "\n.macro Scroll\n.short 61\n.byte 1, 1, 0, 1, 1, 0\n.endm\n");
    play(&tree, ROTOM, "").expect(1).says("Only the game knows what Scroll puts in VAR_0x8004");
}

#[test]
fn an_inline_action_is_listed_by_its_movements() {
    let tree = with_rotom(
        "script Main #1:\n    ApplyMovement 0, action(\n        WalkNormalWest 2\n        FaceEast\n    )\n    WaitMovement\n    End\n",
    );
    let listed = play(&tree, ROTOM, "").expect(0).stdout;
    assert!(listed.starts_with("    ApplyMovement 0, action(WalkNormalWest 2, FaceEast)\n"), "{listed}");
}

#[test]
fn shows_dialogue_menus_commands_and_changes() {
    let tree = Tree::fixture("platinum");
    let before = tree.contents();
    let run = play(&tree, CAFE, "--slot 1 --choose lemonade --set VAR_CAFE_VISITS=4 --set VAR_RESULT=true").expect(0);
    insta::assert_snapshot!(run.stdout);
    assert_eq!(run.stderr, "");
    assert!(tree.contents() == before);
}

#[test]
fn follows_a_shared_script_with_its_own_bank() {
    let tree = Tree::fixture("platinum");
    let events = events(&tree, TOWN, "--slot SaltmarshTown_Arrival --set AddItem=1");
    assert_eq!(field(&events, "message", "bank"), ["saltmarsh_town", "saltmarsh_town", "common_strings"]);
    assert_eq!(field(&events, "call", "script"), ["scripts_common"]);
    assert!(field(&events, "message", "text")[2].as_str().unwrap().contains("<ITEM_POTION>"));
    assert_eq!(field(&events, "summary", "flags"), [&json!({"FLAG_MET_HARBOR_MASTER": true})]);
    assert_eq!(field(&events, "summary", "variables"), [&json!({"VAR_SALTMARSH_STATE": 1})]);
}

#[test]
fn never_invents_a_result() {
    let tree = Tree::fixture("platinum");
    let run = play(&tree, LIGHTHOUSE, "--slot 2 -q").expect(1);
    insta::assert_snapshot!(run.stdout + &run.stderr);
    play(&tree, LIGHTHOUSE, "--slot 2 --set checkwonbattle=0").expect(0).says("BlackOutFromBattle");
    play(&tree, LIGHTHOUSE, "--slot 2 --set CheckWonBattle=1").expect(0).says("FLAG_LIGHTHOUSE_LAMP_LIT set");
}

#[test]
fn asks_on_standard_input() {
    let tree = Tree::fixture("platinum");
    let mut command = tree.command(&arguments(LIGHTHOUSE, "--slot 1"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"perhaps\r\nY\r\nDIR_NORTH\r\n").unwrap();
    let output = child.wait_with_output().unwrap();
    let (stdout, stderr) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert!(output.status.success(), "{stderr}");
    assert!(stdout.contains("> Yes") && stdout.contains("Lighthouse_Movement_StepAside"), "{stdout}");
    assert_eq!(stderr.matches("Choose 0 to 1").count(), 2);
}

#[test]
fn takes_repeated_results_in_turn() {
    let tree = with_rotom(
        "alias VAR_UNUSED_0x4043 as ROLLS\nalias FLAG_UNUSED_0x0045 as LUCKY\nscript Dice #1:\n\
         while GetRandom(6) != 5 do\nAddVar ROLLS, 1\nendwhile\n\
         if LUCKY then\nBufferNumber 0, ROLLS\nMessage \"After {STRVAR_1 51, 0, 0}!\"\nendif\nEnd\n",
    );
    let events =
        events(&tree, ROTOM, "--set GetRandom=0 --set GetRandom=3 --set GetRandom=5 --set ROLLS=10 --set LUCKY=1");
    assert_eq!(field(&events, "message", "text"), ["After 12!"]);
    assert_eq!(field(&events, "message", "line"), [9]);
    play(&tree, ROTOM, "--set GetRandom=0 --steps 50").expect(1).says("still running after 50 commands");
}

#[test]
fn a_starting_value_is_not_a_result_too() {
    let tree = with_rotom(
        "script Main #1:\nif VAR_CAFE_VISITS == 3 then\nGetRandom VAR_CAFE_VISITS, 9\nendif\n\
         AddVar VAR_CAFE_VISITS, 1\nEnd\n",
    );
    play(&tree, ROTOM, "--set VAR_CAFE_VISITS=3").expect(1).says("unknown-result");
    play(&tree, ROTOM, "--set VAR_CAFE_VISITS=3 --set VAR_CAFE_VISITS=7").expect(0).says("VAR_CAFE_VISITS = 8");
}

#[test]
fn b_cancels_a_menu_and_picks_a_touch_menus_last_entry() {
    play(&Tree::fixture("platinum"), CAFE, "--slot 1 --choose b -v").expect(0).says("VAR_RESULT = 65534");
    let (tree, press) = (Tree::fixture("heartgold"), "files/fielddata/script/scr_seq/scr_seq_0002_T01R0101.s");
    let cancelled = events(&tree, press, "--choose B");
    assert_eq!(field(&cancelled, "message", "id"), [0, 6]);
    assert_eq!(field(&cancelled, "summary", "assumed"), [&json!(["FLAG_GOT_PRESS_SAMPLE"])]);
    assert_eq!(field(&events(&tree, press, "--set FLAG_GOT_PRESS_SAMPLE=1"), "message", "id"), [5]);
}

#[test]
fn a_result_can_be_given_by_its_commands_built_in_name() {
    let (tree, script) = (Tree::fixture("heartgold"), "files/fielddata/script/scr_seq/scr_seq_0002_T01R0101.rotom");
    tree.remove(&script.replace(".rotom", ".s"));
    tree.write(script, "script Main #1:\nif AddItem(1, 1) then\nSetFlag 9\nendif\nEnd\n");
    for name in ["AddItem", "GiveItem"] {
        play(&tree, script, &format!("--set {name}=1")).expect(0).says("GiveItem").says("flag:9 set");
    }
}

#[test]
fn plays_the_quest_to_each_of_its_endings() {
    play_the_quest(&Tree::fixture("platinum"));
}

#[test]
fn the_quest_with_locals_and_procs_plays_the_same_in_fewer_lines_and_is_hardly_larger() {
    const QUEST: &str = "res/field/scripts/scripts_boathouse.rotom";
    let tree = Tree::fixture("platinum");
    let size = || {
        tree.ok(&["compile", QUEST, "-o", "quest.bin", "--deny-warnings"]);
        tree.bytes("quest.bin").len()
    };
    let code_lines =
        || tree.text(QUEST).lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with("//")).count();
    let (before, lines_before) = (size(), code_lines());
    tree.write(QUEST, std::fs::read(crate::support::repository().join("fixtures/quest.rotom")).unwrap());
    println!("{before} bytes with labels, {} without", size());
    assert!(size() * 10 <= before * 11);
    assert!(code_lines() * 10 <= lines_before * 6, "{} lines of {lines_before}", code_lines());
    tree.ok(&["check", "--deny-warnings"]);
    play_the_quest(&tree);
}

fn play_the_quest(tree: &Tree) {
    let found = "--slot Boatwright --set QUEST=FOUND --set CheckItem=1";
    let (returned, nothing) = (json!({"FLAG_PEARL_RETURNED": true}), json!({}));
    for (rest, last_words, flags, variables) in [
        ("--slot Boatwright --choose no".to_owned(), "stay ashore", &nothing, json!({})),
        ("--slot Boatwright --choose yes".into(), "net-mender", &nothing, json!({"QUEST": 1})),
        ("--slot Boatwright --set QUEST=SEARCHING".into(), "No pearl yet", &nothing, json!({})),
        ("--slot NetMender".into(), "Knot, loop", &nothing, json!({})),
        ("--slot 2 --set QUEST=1 --set GetPlayerDir=DIR_WEST --set AddItem=0".into(), "some room", &nothing, json!({})),
        (
            "--slot 2 --set QUEST=1 --set GetPlayerDir=0 --set AddItem=1".into(),
            "back to her",
            &nothing,
            json!({"QUEST": 2}),
        ),
        (format!("{found} --choose 0 --set VAR_RESULT=1"), "<ITEM_POTION>", &returned, json!({})),
        (format!("{found} --choose 1 --set VAR_RESULT=1"), "<ITEM_RARE_CANDY>", &returned, json!({})),
        (format!("{found} --choose 1 --set CanFitItem=0"), "will fit", &nothing, json!({})),
        (format!("{found} --choose 2"), "Keep it safe", &nothing, json!({})),
        (format!("{found} --choose b"), "Keep it safe", &nothing, json!({})),
        ("--slot Boatwright --set FLAG_PEARL_RETURNED=1".into(), "Not one leak", &nothing, json!({})),
    ] {
        let events = events(tree, "res/field/scripts/scripts_boathouse.rotom", &rest);
        let last = field(&events, "message", "text").pop().unwrap();
        assert!(last.as_str().unwrap().contains(last_words), "{rest}: {last}");
        assert_eq!(field(&events, "summary", "flags"), [flags], "{rest}");
        assert_eq!(field(&events, "summary", "variables"), [&variables], "{rest}");
    }
}

#[test]
fn explains_bad_arguments() {
    let tree = Tree::fixture("platinum");
    let cases = [
        ("", 2),
        ("--slot 0", 2),
        ("--slot 1 --set FLAG_MET_HARBOUR_MASTER=1", 2),
        ("--slot 1 --set FLAG_MET_HARBOR_MASTER", 2),
        ("--slot 1 --set FLAG_MET_HARBOR_MASTER=2", 2),
        ("--slot 1 --set 0x4000=65536", 2),
        ("--slot 1 --choose 3", 1),
        ("--slot 1", 1),
        ("--slot 1 --choose 2 --choose 0", 0),
    ];
    let errors = cases.map(|(rest, status)| format!("$ {rest}\n{}", play(&tree, CAFE, rest).expect(status).stderr));
    insta::assert_snapshot!(errors.concat());
    play(&tree, "res/field/scripts/scripts_init_lighthouse.s", "--slot 1").expect(1).says("no code to run");
    play(&tree, "missing.s", "--slot 1").expect(1).says("does not exist");
}

#[test]
fn stops_where_the_game_would_go_wrong() {
    let tree = Tree::fixture("platinum");
    for (code, error) in [
        ("Call Main", "call-depth"),
        ("GoTo Main", "step-limit"),
        ("LockAll", "invalid-bytecode"),
        ("AddVar 5, 1", "not-a-variable"),
        ("ShowMenu", "invalid-menu"),
        ("CallCommonScript 2400", "missing-slot"),
        ("Message 200\nEnd", "message-out-of-range"),
        ("Mesage 1", "unknown-command"),
    ] {
        tree.write(CAFE, format!("#include \"macros/scrcmd.inc\"\nScriptEntry Main\nScriptEntryEnd\nMain:\n{code}\n"));
        play(&tree, CAFE, "--message-format short").expect(1).says("cafe.s:5:").says(&format!("error[{error}]"));
    }
}

#[test]
fn plays_a_binary_with_only_a_database() {
    let tree = Tree::empty();
    tree.write("db.json", database());
    tree.write("a.rotom", "script A #1:\nCheckFlag 7\nGoToIf 1, B\nEnd\nB:\nMessage 3\nSetFlag 8\nEnd\n");
    tree.ok(&["compile", "a.rotom", "-o", "a.bin", "-d", "db.json"]);
    play(&tree, "a.bin", "-d db.json --set flag:7=1").expect(0).says("| <message 3>").says("flag:8 set");
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_guitarist_takes_each_of_his_four_branches() {
    let tree = Tree::real("pokeplatinum");
    let bank: Value = serde_json::from_str(&tree.text("res/text/twinleaf_town.json")).unwrap();
    for (state, message) in [
        ("", "RivalWasLookingForYou2"),
        ("--set FLAG_RIVAL_LEFT_HOME=1", "RivalWentTearingOff"),
        ("--set VAR_VISITED_LAKE_VERITY_WITH_RIVAL=1", "RivalWentTearingOffOuch"),
        ("--set FLAG_HAS_POKEDEX=1", "EveryoneGoesOnAdventures"),
    ] {
        let events = events(&tree, "res/field/scripts/scripts_twinleaf_town.s", &format!("--slot 3 {state}"));
        let [id] = field(&events, "message", "id")[..] else { panic!("{events:?}") };
        assert_eq!(bank["messages"][id.as_u64().unwrap() as usize]["id"], format!("TwinleafTown_Text_{message}"));
    }
}
