//! The requests that change nothing.

use super::*;

/// What is offered after `typed`, on a new line under the first `FacePlayer`.
fn offered(editor: &mut Editor, path: &str, typed: &str) -> Vec<String> {
    let original = editor.text(path);
    editor.edit(path, "FacePlayer\n", &format!("FacePlayer\n    {typed}\n"));
    let list = editor.ask("completion", path, &format!("FacePlayer\n    {typed}|"));
    editor.set(path, &original);
    each(&list["items"], "label")
}

#[track_caller]
fn assert_offers(offered: &[String], wanted: &[&str], unwanted: &[&str]) {
    let has = |name: &&str| offered.iter().any(|it| it == name);
    assert!(wanted.iter().all(has) && !unwanted.iter().any(has), "{offered:?}");
}

#[test]
fn completion_goes_by_kind_in_both_languages() {
    let (_tree, mut editor) = platinum();
    for (path, object, stranger, label) in [
        (ASSEMBLY, "LOCALID_KEEPER", "LOCALID_NET_MENDER", "Lighthouse_Refuse"),
        (ROTOM, "LOCALID_NET_MENDER", "LOCALID_KEEPER", "Goodbye"),
    ] {
        let items = offered(&mut editor, path, "AddItem ");
        assert!(items[0].starts_with("ITEM_"), "{items:?}");
        assert_offers(&items, &["ITEM_POTION", "VAR_RESULT"], &["SPECIES_ROTOM", "FLAG_NONE", "AddItem"]);
        assert_offers(&offered(&mut editor, path, "AddItem ITEM_POTION, 1, "), &["VAR_RESULT"], &["ITEM_POTION"]);
        assert_offers(&offered(&mut editor, path, "SetFlag lamp"), &["FLAG_LIGHTHOUSE_LAMP_LIT"], &["FLAG_NONE"]);
        assert_offers(&offered(&mut editor, path, "ApplyMovement "), &[object], &[stranger, "ITEM_POTION"]);
        assert_offers(&offered(&mut editor, path, "GoTo "), &[label], &["ITEM_POTION"]);
        assert_offers(&offered(&mut editor, path, ""), &["AddItem", "npc", "gift", "battle"], &["WalkNormalWest"]);
        assert_eq!(offered(&mut editor, path, "// Add"), [""; 0]);
    }
    assert!(offered(&mut editor, ASSEMBLY, "Message ")[0].starts_with("Lighthouse_Text_"));
    assert_offers(&offered(&mut editor, ROTOM, "if CheckItem("), &["ITEM_PEARL"], &["FLAG_NONE"]);
    assert_offers(&offered(&mut editor, ROTOM, "ApplyMovement 0, action("), &["WalkNormalWest"], &["AddItem"]);
    assert_offers(&offered(&mut editor, ROTOM, "Message \"Hi {"), &["COLOR", "PAUSE"], &["AddItem"]);
    for (path, place) in [(ASSEMBLY, "WalkNormalWest\n    |"), (ROTOM, "FetchFromTheEast:\n    |")] {
        assert_offers(&each(&editor.ask("completion", path, place)["items"], "label"), &["FaceEast"], &["AddItem"]);
    }
    let in_events = editor.open(EVENTS).ask("completion", EVENTS, "\"FLAG_|HIDE");
    assert_offers(&each(&in_events["items"], "label"), &["FLAG_NONE"], &["VAR_RESULT"]);
}

#[test]
fn the_snippets_compile_as_they_are_filled_in() {
    let (_tree, mut editor) = platinum();
    for path in [ASSEMBLY, ROTOM] {
        let original = editor.text(path);
        let list = editor.ask("completion", path, "FacePlayer\n|");
        let body = |name: &str| {
            let item = list["items"].as_array().unwrap().iter().find(|item| item["label"] == name).unwrap();
            let mut parts = item["textEdit"]["newText"].as_str().unwrap().split("${");
            let start = parts.next().unwrap().to_owned();
            start + &String::from_iter(parts.map(|part| part[2..].replacen('}', "", 1)))
        };
        let scene = (body("gift") + &body("battle")).replace("FLAG", "FLAG_UNUSED_0x0045").replace("TRAINER", "1");
        let text = original.replacen("FacePlayer\n", &format!("FacePlayer\n{scene}"), 1) + &body("npc");
        let found = editor.set(path, &text).diagnostics(path);
        assert!(found.iter().all(|it| it["severity"] != 1), "{text}{found:?}");
    }
}

#[test]
fn signature_help_follows_the_argument() {
    let (_tree, mut editor) = platinum();
    let help = editor.ask("signatureHelp", ASSEMBLY, "SPECIES_ROTOM, |15");
    assert_eq!(help["signatures"][0]["label"], "StartWildBattle species, level");
    assert_eq!(
        (&help["activeParameter"], &help["signatures"][0]["parameters"][1]["label"]),
        (&json!(1), &json!([25, 30]))
    );
    let help = editor.ask("signatureHelp", ROTOM, "CheckItem(ITEM_|PEARL");
    assert_eq!(
        (&help["signatures"][0]["label"], &help["activeParameter"]),
        (&json!("CheckItem(item, count)"), &json!(0))
    );
}

#[test]
fn hover_describes_commands_constants_flags_and_messages() {
    let (tree, mut editor) = platinum();
    editor.open(BANK);
    for (path, place, words) in [
        (ASSEMBLY, "Start|WildBattle", "`species`: a species"),
        (ROTOM, "Check|Item", "a Rotom condition leaves it out"),
        (ROTOM, "ITEM_|PEARL", "This is an item. Its value is 88"),
        (ASSEMBLY, "FLAG_LIGHTHOUSE_|LAMP_LIT", "- Set at `scripts_lighthouse.s:"),
        (ROTOM, "if FLAG_|PEARL_RETURNED", "- Tested at `scripts_boathouse.rotom:18`"),
        (ASSEMBLY, "Text_|WillYouLook", "Something has moved into my lamp.\nWill you have a look?"),
        (BANK, "Bless |you", "Bless you."),
        (ROTOM, "A pearl? |Something", "A pearl? Something did rattle in\nthis morning’s catch."),
    ] {
        let hover = editor.ask("hover", path, place);
        assert!(hover["contents"]["value"].as_str().is_some_and(|it| it.contains(words)), "{place}: {hover}");
    }
    let mut editor = Editor::start_with(tree.root(), "utf-16", true);
    let hover = editor.open(ROTOM).ask("hover", ROTOM, "lucky pearl, |and it");
    assert!(hover["contents"]["value"].as_str().unwrap().contains("(data:image/png;base64,iVBORw0KGgo"), "{hover}");
}

#[test]
fn definitions_and_references_cross_every_kind_of_file() {
    const INIT: &str = "res/field/scripts/scripts_init_boathouse.json";
    let (_tree, mut editor) = platinum();
    editor.open(EVENTS).open(BANK).open(FLAGS).open(INIT);
    for (path, place, defined) in [
        (ASSEMBLY, "Lighthouse_|Refuse", "scripts_lighthouse.s Lighthouse_Refuse"),
        (ASSEMBLY, "Lock|All", "scrcmd.inc LockAll"),
        (ASSEMBLY, "MENU_|NO", "menu.h MENU_NO"),
        (ASSEMBLY, "Text_|Buzz", "lighthouse.json Lighthouse_Text_Buzz"),
        (ASSEMBLY, "LOCALID_|KEEPER", "events_lighthouse.json LOCALID_KEEPER"),
        (ROTOM, "ITEM_|PEARL", "items.txt ITEM_PEARL"),
        (ROTOM, "Common_|GiveItem", "scripts_common.s Common_GiveItem"),
        (EVENTS, "\"script\": |2", "scripts_lighthouse.s Lighthouse_Rotom"),
        (EVENTS, "FLAG_|HIDE", "vars_flags.txt FLAG_HIDE_LIGHTHOUSE_ROTOM"),
        (INIT, "On|Enter", "scripts_boathouse.rotom OnEnter"),
    ] {
        let found = editor.ask("definition", path, place);
        assert_eq!(editor.places(&found), [defined]);
    }
    let flag = "FLAG_HIDE_LIGHTHOUSE_ROTOM";
    for (path, place, uses) in [
        (
            ASSEMBLY,
            "Lighthouse_|Rotom:",
            vec!["events_lighthouse.json 2".into(), "scripts_lighthouse.s Lighthouse_Rotom".into()],
        ),
        (BANK, "Text_|Buzz", vec!["scripts_lighthouse.s Lighthouse_Text_Buzz".into()]),
        (FLAGS, flag, vec![format!("events_lighthouse.json {flag}"), format!("scripts_lighthouse.s {flag}")]),
    ] {
        let found = editor.ask("references", path, place);
        assert_eq!(editor.places(&found), uses);
    }
}

#[test]
fn hints_symbols_folds_and_colours() {
    let (_tree, mut editor) = platinum();
    let mut lines = editor.at(ASSEMBLY, "Lighthouse_Refuse:");
    lines["range"]["end"] = editor.at(ASSEMBLY, "Lighthouse_Rotom:")["position"].take();
    let hints = editor.request("textDocument/inlayHint", lines).unwrap();
    assert_eq!(each(&hints, "label"), ["“I can’t say that I blame you.”"]);
    assert_eq!(hints[0]["position"], editor.at(ASSEMBLY, "CannotBlameYou|")["position"]);

    let symbols = editor.ask("documentSymbol", ASSEMBLY, "");
    assert_eq!(each(&symbols, "detail"), ["#1", "", "", "#2", "", ""]);
    assert!(editor.slice(ASSEMBLY, &symbols[2]["range"]).ends_with("WaitMovement\n    Return"));
    assert_eq!(each(&editor.ask("documentSymbol", ROTOM, ""), "name")[4..7], ["FOUND", "Boatwright", "Goodbye"]);
    let found = editor.request("workspace/symbol", json!({"query": "netmender"})).unwrap();
    assert_eq!(editor.places(&json!([found[0]["location"]])), ["scripts_boathouse.rotom NetMender"]);

    let line = |marked| editor.at(ROTOM, marked)["position"]["line"].clone();
    let fold = json!({"startLine": line("match Get"), "endLine": line("endmatch")});
    assert!(editor.ask("foldingRange", ROTOM, "").as_array().unwrap().contains(&fold));

    editor.set(ROTOM, "script A #1:\n    SetFlag FLAG_NONE\n    SetVar VAR_RESULT, ITEM_NONE\n");
    let expected =
        [[0, 7, 1, 1, 0], [1, 4, 7, 0, 0], [0, 8, 9, 3, 0], [1, 4, 6, 0, 0], [0, 7, 10, 2, 0], [0, 12, 9, 4, 0]];
    assert_eq!(editor.ask("semanticTokens/full", ROTOM, "")["data"], json!(expected.concat()));
}

#[test]
fn heartgold_is_served_in_its_own_dialect() {
    let tree = Tree::fixture("heartgold");
    let is_script = |path: &String| path.ends_with(".s") && tree.text(path).contains("\tSetFlag FLAG_");
    let path = &tree.contents().into_keys().find(is_script).unwrap();
    let mut editor = Editor::start(tree.root());
    let flags = each(&editor.open(path).ask("completion", path, "SetFlag |FLAG_")["items"], "label");
    assert!(flags.iter().any(|name| name.starts_with("FLAG_")) && !flags.iter().any(|name| name.starts_with("ITEM_")));
    assert!(editor.rename(path, "SetFlag |FLAG_", "FLAG_RENAMED").unwrap().len() > 1);
    tree.ok(&["verify"]);
}

#[test]
fn completion_offers_items_whose_header_nothing_includes() {
    let (tree, path) = (Tree::fixture("hg-engine"), "data/scripts/2_005.rotom");
    tree.write(path, "script Main #1:\n    FacePlayer\n    End\n");
    let mut editor = Editor::start(tree.root());
    assert_offers(&offered(editor.open(path), path, "giveitem "), &["ITEM_BRASS_COMPASS"], &["giveitem"]);
}
