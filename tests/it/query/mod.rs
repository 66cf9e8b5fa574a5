//! `refs`, `find`, `free` and `describe`.

use serde_json::{Value, json};

use crate::support::{Run, Tree, decomp};

const TOWN: &str = "res/field/scripts/scripts_saltmarsh_town.s";
const EVENTS: &str = "res/field/events/events_causeway.json";

/// Each command, with its answer.
fn transcript(tree: &Tree, command: &str, questions: &[&str]) -> String {
    let answer = |question: &&str| format!("$ {command} {question}\n{}\n", tree.ok(&[command, question]).stdout);
    questions.iter().map(answer).collect()
}

fn objects(run: Run) -> Vec<Value> {
    run.expect(0).stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn json(tree: &Tree, arguments: &[&str]) -> Vec<Value> {
    objects(tree.run(&[arguments, &["--message-format", "json"]].concat()))
}

fn free(tree: &Tree, kind: &str) -> Vec<u64> {
    json(tree, &["free", kind]).iter().filter_map(|line| line["number"].as_u64()).collect()
}

#[test]
fn refs_groups_uses_by_what_they_do() {
    let tree = Tree::fixture("platinum");
    tree.write(
        "src/quest.c",
        "\u{FEFF}// é\r\nint State(void) { return Get(VAR_SALTMARSH_STATE, ITEM_LEMONADE); }\r\n",
    );
    tree.replace(TOWN, "    PlaySE", "    ClearFlag 0x44\n    Message 3\n    WaitButton\n    PlaySE");
    let names = [
        "VAR_SALTMARSH_STATE",
        "FLAG_HIDE_LIGHTHOUSE_ROTOM",
        "QUEST",
        "0x47",
        "FLAG_OBTAINED_HIDDEN_CAUSEWAY_NUGGET",
        "SaltmarshTown_Text_LampIsLit",
        "SaltmarshTown_OpenHarbor",
        "SaltmarshTown_Arrival",
        "SaltmarshTown_Movement_Greet",
        "Common_GiveItem",
        "ITEM_LEMONADE",
        "addvar",
    ];
    insta::assert_snapshot!(transcript(&tree, "refs", &names));

    let lines = json(&tree, &["refs", "VAR_SALTMARSH_STATE"]);
    let write = lines.iter().find(|line| line["action"] == "writes" && line["value"] == 2).unwrap();
    assert_eq!((&write["file"], &write["line"], &write["column"]), (&json!(TOWN), &json!(18), &json!(12)));
    assert_eq!(lines.last().unwrap()["uses"], 4);
    tree.fails(&["refs", "VAR_SALTMARSH_STAT"]).says("did you mean 'VAR_SALTMARSH_STATE'?");
    tree.append(TOWN, "    Nonsense\n")
        .ok(&["refs", "VAR_SALTMARSH_STATE"])
        .says("town.s:18:12")
        .says("does not compile");
}

#[test]
fn find_reads_across_breaks_and_names_the_scripts() {
    let questions =
        ["DARK FOR  three nights running. no", "can't launch a boat", "hurt pokemon", "skree!", "no such words"];
    let tree = Tree::fixture("platinum");
    insta::assert_snapshot!(transcript(&tree, "find", &questions));
    let found = &json(&tree, &["find", "mind", "the", "tide"])[0];
    assert_eq!((&found["id"], &found["shown_by"][0]["file"]), (&json!("SaltmarshTown_Text_Sign"), &json!(TOWN)));
    tree.fails(&["find", " "]).says("nothing to look for");
}

#[test]
fn free_never_offers_what_the_game_uses() {
    let (flags, variables) = {
        let tree = Tree::fixture("platinum");
        tree.ok(&["free", "flags"]).says("0x0045  FLAG_UNUSED_0x0045\n").says("0x0048 to 0x02D9  (no names)");
        (free(&tree, "flags"), free(&tree, "vars"))
    };
    // No flag, map-local, a Rotom alias, a hidden item, a trainer, daily, and past the last.
    assert!([0, 2, 0x47, 731, 1361, 2800, 2912].iter().all(|flag| !flags.contains(flag)));
    assert!([0x4001, 0x4020, 0x4040, 0x4044, 0x4120].iter().all(|variable| !variables.contains(variable)));

    let init = "res/field/scripts/scripts_init_saltmarsh_town.s";
    let trigger = r#""coord_events": [{"script": 1, "x": 1, "z": 1, "var": "16451", "value": 0}]"#;
    let cases: [(&str, &str, &str, &[u64]); 10] = [
        (TOWN, "PlaySE", "SetFlag 0x40 + 5\n    PlaySE", &[0x45]),
        (TOWN, "PlaySE", "SetTrainerFlag 700\n    PlaySE", &[2060]),
        (TOWN, "PlaySE", "BufferNumber 0, 0x4043\n    PlaySE", &[0x4043]),
        (init, "VAR_SALTMARSH_STATE", "0x4043", &[0x4043]),
        (EVENTS, "\"hidden_flag\": \"0\"", "\"hidden_flag\": \"70\"", &[0x46]),
        (EVENTS, "\"coord_events\": []", trigger, &[0x4043]),
        ("src/greeting.c", "\n", "\nint a = FLAG_UNUSED_0x0046;\n", &[0x46]),
        ("src/greeting.c", "\n", "\nint a = i + VAR_UNUSED_0x4043;\n", &[0x4043, 0x4050]),
        ("src/greeting.c", "\n", "\nvoid f() { FieldSystem_CheckFlag(field, 300 + i); }\n", &[300, 360]),
        ("src/greeting.c", "\n", "\n#define FLAG_MY_OWN (0x123)\n", &[0x123]),
    ];
    for (file, old, new, taken) in cases {
        let tree = Tree::fixture("platinum");
        let (kind, before) = if taken[0] < 0x4000 { ("flags", &flags) } else { ("vars", &variables) };
        let after = free(tree.replace(file, old, new), kind);
        assert!(taken.iter().all(|number| before.contains(number) && !after.contains(number)), "{new}");
    }

    let tree = Tree::fixture("platinum");
    tree.replace("generated/vars_flags.txt", "FLAG_UNUSED_0x0046", "QUEST_DONE")
        .append("src/greeting.c", "int a = QUEST_DONE;");
    assert!(!free(&tree, "flags").contains(&0x46));
    tree.append(TOWN, "    Nonsense\n").fails(&["free", "flags"]).says("scripts_saltmarsh_town.s' does not compile");
    Tree::fixture("heartgold").ok(&["free", "vars"]).says("0x4072  VAR_UNK_4072\n");
}

#[test]
fn describe_explains_each_kind_of_name() {
    let tree = Tree::fixture("platinum");
    tree.replace("asm/macros/scrcmd.inc", "    .macro AddItem", "    // Puts it in the Bag.\n    .macro AddItem");
    let names = [
        "additem",
        "GoToIfSet",
        "WalkFastEast",
        "ITEM_POTION",
        "FLAG_UNUSED_0x0045",
        "QUEST",
        "SEARCHING",
        "LOCALID_WINGULL",
        "SaltmarshTown_Text_LampIsDark",
        "SaltmarshTown_Text_Unused4",
        "Boatwright",
    ];
    insta::assert_snapshot!(transcript(&tree, "describe", &names));
    let command = &json(&tree, &["describe", "AddItem"])[0];
    assert_eq!(command["parameters"][0]["takes"], "an item, or a variable that holds one");
    assert_eq!(command["result"], command["parameters"][2]["name"]);
    tree.fails(&["describe", "unreleased-lok"]).says("did you mean 'unreleased-lock'?");
    Tree::empty().ok(&["describe", "unreleased-lock"]).says("a warning").says("Add 'ReleaseAll'.");
}

/// No offered name may stand in any script, events file or C file, which is decided here from the text alone.
#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn nothing_that_is_free_is_named_in_the_real_games() {
    let games =
        [("pokeplatinum", ["res/field", "src", "include"]), ("pokeheartgold", ["files/fielddata", "src", "asm"])];
    for (game, folders) in games {
        let files = folders.into_iter().flat_map(|folder| walkdir::WalkDir::new(decomp(game).join(folder)));
        let texts: Vec<_> = files.filter_map(|entry| std::fs::read_to_string(entry.unwrap().path()).ok()).collect();
        let words = texts.iter().flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        let named: std::collections::HashSet<_> =
            words.filter(|it| it.contains("FLAG_") || it.contains("VAR_")).collect();
        for kind in ["flags", "vars"] {
            let mut command = Tree::empty().command(&["free", kind, "--message-format", "json"]);
            let lines = objects(Run::of(command.current_dir(decomp(game))));
            let names = lines.iter().filter_map(|line| line["names"].as_array()).flatten().filter_map(Value::as_str);
            assert_eq!(Vec::from_iter(names.filter(|name| named.contains(name))), [""; 0], "{game}");
            assert!(lines.len() > 10, "{game} {kind}");
        }
    }
}

#[test]
fn a_proc_of_the_standard_library_is_described_from_that_library() {
    let tree = Tree::fixture("platinum");
    let script = "// My own words.\nimport \"std\"\nscript A #[1-2]:\n    if GiftItem(ITEM_POTION, 1) then\n    endif\n    End\n";
    tree.write("res/field/scripts/scripts_boathouse.rotom", script);
    let said = tree.ok(&["describe", "GiftItem"]).says("Call it as GiftItem(item, count)").says("Bag is full").stdout;
    assert!(!said.contains("My own words"), "{said}");
}
