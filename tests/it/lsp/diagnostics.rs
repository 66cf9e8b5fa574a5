//! What is underlined, and when.

use super::*;

const ENDING: &str = "CannotBlameYou\n    WaitButton\n    CloseMessage\n    ReleaseAll\n";
const UNRELEASED: &str = "CannotBlameYou\n    WaitButton\n    CloseMessage\n";

#[test]
fn a_finding_comes_as_you_type_with_its_path() {
    let (_tree, mut editor) = platinum();
    assert_eq!(editor.diagnostics(ASSEMBLY), [Value::Null; 0]);
    let found = editor.edit(ASSEMBLY, ENDING, UNRELEASED).diagnostics(ASSEMBLY);
    let [finding] = &found[..] else { panic!("{found:?}") };
    assert_eq!(finding["severity"], 2);
    let related = finding["relatedInformation"].as_array().unwrap().iter();
    let mut words: Vec<_> = related.map(|it| editor.slice(ASSEMBLY, &it["location"]["range"])).collect();
    words.push(editor.slice(ASSEMBLY, &finding["range"]));
    assert!(words.contains(&"LockAll".into()) && words.contains(&"End".into()), "{words:?}");
    assert_eq!(editor.edit(ASSEMBLY, UNRELEASED, ENDING).diagnostics(ASSEMBLY), [Value::Null; 0]);
}

#[test]
fn the_baseline_hides_only_what_it_holds() {
    let tree = Tree::fixture("platinum");
    tree.replace(ASSEMBLY, ENDING, UNRELEASED).ok(&["check", "--write-baseline"]);
    let mut editor = Editor::start(tree.root());
    assert_eq!(editor.open(ASSEMBLY).diagnostics(ASSEMBLY), [Value::Null; 0]);
    assert_eq!(editor.edit(ASSEMBLY, "    WaitMovement\n", "").diagnostics(ASSEMBLY).len(), 1);
}

#[test]
fn an_unsaved_list_or_bank_reaches_the_scripts_that_use_it() {
    let (_tree, mut editor) = platinum();
    editor.open(BANK).edit(BANK, "Text_Buzz", "Text_Hum");
    let found = editor.wait_for_codes(ASSEMBLY, &["undefined-symbol"]);
    assert_eq!(editor.slice(ASSEMBLY, &found[0]["range"]), "Lighthouse_Text_Buzz");
    editor.close(BANK);
    editor.wait_for_codes(ASSEMBLY, &[]);

    // An error stops the build, so it shows in a file that is not open too.
    editor.close(ASSEMBLY);
    editor.open(FLAGS).edit(FLAGS, "VAR_LIGHTHOUSE_STATE", "VAR_TOWER").wait_for_codes(ASSEMBLY, &["undefined-symbol"]);
}

#[test]
fn the_disk_and_the_settings_are_followed_unasked() {
    let (tree, mut editor) = platinum();
    let found = editor.edit(ASSEMBLY, ENDING, UNRELEASED).diagnostics(ASSEMBLY);
    let code = found[0]["code"].as_str().unwrap();
    tree.write("rotom.toml", format!("[lints]\n{code} = \"allow\"\n"));
    editor.wait_for_codes(ASSEMBLY, &[]);
    tree.write("rotom.toml", "[lints\n");
    editor.wait_for_codes("rotom.toml", &["invalid-config"]);
    tree.replace(BANK, "Text_Buzz", "Text_Hum");
    editor.wait_for_codes(ASSEMBLY, &["undefined-symbol"]);
}

#[test]
fn a_file_outside_any_project_gets_its_syntax_errors() {
    let tree = Tree::empty();
    let mut editor = Editor::start(tree.root());
    editor.set("loose.rotom", "script A #1:\n    if X then\n").wait_for_codes("loose.rotom", &["unclosed-block"]);
    assert_eq!(each(&editor.ask("documentSymbol", "loose.rotom", ""), "name"), ["A"]);
}
