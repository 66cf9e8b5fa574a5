//! Rename, code actions and formatting.

use super::*;

#[test]
fn a_rename_reaches_every_file_and_keeps_every_byte() {
    const CAUSEWAY: &str = "res/field/scripts/scripts_causeway.s";
    let (tree, mut editor) = platinum();
    assert_eq!(editor.rename(ASSEMBLY, "FLAG_|HIDE", "FLAG_ROTOM_GONE").unwrap(), [FLAGS, EVENTS, ASSEMBLY]);
    assert_eq!(editor.rename(ASSEMBLY, "Lighthouse_|Rotom", "Lighthouse_Ghost").unwrap(), [ASSEMBLY]);
    assert_eq!(editor.rename(ASSEMBLY, "LOCALID_|KEEPER", "LOCALID_OLD_MAN").unwrap(), [EVENTS, ASSEMBLY]);
    assert!(editor.rename(ASSEMBLY, "VAR_|LIGHTHOUSE_STATE", "VAR_TOWER").unwrap().contains(&FLAGS.into()));
    assert_eq!(editor.rename(ROTOM, "as |QUEST", "PROGRESS").unwrap(), [ROTOM]);
    assert_eq!(editor.rename(ROTOM, "script |OnEnter", "OnArrival").unwrap().len(), 2);
    assert!(editor.rename(ROTOM, "Common_|GiveItem", "Common_Gift").unwrap().len() > 1);
    assert_eq!(editor.notices, [""; 0]);

    let changed = editor.open(CAUSEWAY).rename(CAUSEWAY, "Causeway_Text_|Sign", "Causeway_Text_Notice").unwrap();
    assert_eq!(changed, [CAUSEWAY, "res/text/causeway.json", "src/greeting.c"]);
    assert!(editor.notices[0].contains("1 use in C") && editor.notices[0].contains("src/greeting.c:8"));
    tree.ok(&["verify"]);
}

#[test]
fn a_rename_that_cannot_be_whole_is_refused() {
    let (_tree, mut editor) = platinum();
    let refused = |editor: &mut Editor, place: &str, new: &str, words: &str| {
        let reason = editor.rename(ASSEMBLY, place, new).unwrap_err();
        assert!(reason.contains(words), "{reason}");
    };
    refused(&mut editor, "FLAG_|HIDE", "two words", "cannot be a name");
    refused(&mut editor, "FLAG_|HIDE", "ITEM_POTION", "already has something called 'ITEM_POTION'");
    refused(&mut editor, "Lighthouse_|Refuse", "Lighthouse_Lost", "already has");
    refused(&mut editor, "Lock|All", "Freeze", "is a command");
    refused(&mut editor, "ROTOM, |15", "LEVEL", "no name here");
    editor.edit(
        ASSEMBLY,
        "SetFlag FLAG_LIGHTHOUSE_LAMP_LIT",
        "#define F(x) FLAG_##x\nSetFlag F(HIDE_LIGHTHOUSE_ROTOM)",
    );
    refused(&mut editor, "FLAG_|HIDE", "FLAG_GONE", "would change or break");
    editor.edit(ASSEMBLY, "WaitCry", "WaitCri");
    refused(&mut editor, "FLAG_|HIDE", "FLAG_GONE", "has errors");
    let range = editor.ask("prepareRename", ROTOM, "Jump |Reward");
    assert_eq!(editor.slice(ROTOM, &range), "Reward");
}

fn action(editor: &mut Editor, path: &str, place: &str, title: &str) -> Value {
    let actions = editor.ask("codeAction", path, place);
    let found = actions.as_array().unwrap().iter().find(|it| it["title"].as_str().unwrap().starts_with(title));
    found.unwrap_or_else(|| panic!("no {title:?} in {actions}")).clone()
}

#[test]
fn code_actions_mend_allow_and_wrap() {
    let (_tree, mut editor) = platinum();
    let original = editor.text(ASSEMBLY);
    let fix = action(editor.edit(ASSEMBLY, "WaitCry", "WaitCri"), ASSEMBLY, "WaitCri", "Write 'WaitCry'");
    editor.apply(&fix["edit"]);
    assert_eq!(editor.text(ASSEMBLY), original);

    let found = editor.edit(ASSEMBLY, "    WaitMovement\n", "").diagnostics(ASSEMBLY);
    let mut place = editor.at(ASSEMBLY, "");
    place["range"] = found[0]["range"].clone();
    let actions = editor.request("textDocument/codeAction", place).unwrap();
    editor.apply(&actions[each(&actions, "title").iter().position(|it| it.starts_with("Allow")).unwrap()]["edit"]);
    assert_eq!(editor.diagnostics(ASSEMBLY), [Value::Null; 0]);

    let wrap = action(&mut editor, ROTOM, "No pearl |yet", "Wrap in format()");
    editor.apply(&wrap["edit"]);
    assert!(editor.text(ROTOM).contains("Message format(\"No pearl yet?\")\n"));
    assert_eq!(editor.ask("codeAction", ROTOM, "No pearl |yet"), json!([]));
}

#[test]
fn a_saved_script_can_be_converted() {
    let (tree, mut editor) = platinum();
    let command = action(&mut editor, ASSEMBLY, "LockAll", "Convert")["command"].take();
    editor.edit(ASSEMBLY, "WaitCry", "WaitCry // unsaved");
    let refusal = editor.request("workspace/executeCommand", command.clone()).unwrap_err();
    assert_eq!(refusal["message"], "Save this file first, and then convert it.");
    editor.edit(ASSEMBLY, " // unsaved", "").request("workspace/executeCommand", command).unwrap();
    let converted = &ASSEMBLY.replace(".s", ".rotom");
    assert!(!tree.exists(ASSEMBLY));
    assert_eq!(editor.open(converted).diagnostics(converted), [Value::Null; 0]);
    tree.ok(&["verify"]);
}

#[test]
fn formatting_keeps_line_ends_and_leaves_errors_alone() {
    let (_tree, mut editor) = platinum();
    let edits = editor.set(ROTOM, "\u{FEFF}script  A #1 :\r\nEnd").ask("formatting", ROTOM, "");
    assert_eq!(editor.with_edits(ROTOM, &edits), "\u{FEFF}script A #1:\r\n    End\r\n");
    assert_eq!(editor.set(ROTOM, "script  A #1 :\nif").ask("formatting", ROTOM, ""), json!([]));
    assert_eq!(editor.ask("formatting", ASSEMBLY, ""), json!([]));
}
