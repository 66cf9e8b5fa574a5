//! Addresses as editors on Windows write them.

use super::*;

/// The finding needs the script's bank, and the unsaved bank has to stand in for the one on disk.
fn serves(root: &str, script: &str, bank: &str) {
    let mut editor = Editor::start(root.as_ref());
    assert_eq!(editor.open(script).open(bank).diagnostics(script), [Value::Null; 0]);
    let definition = editor.ask("definition", script, "Cannot|BlameYou\n    WaitButton");
    assert!(definition.to_string().contains(&editor.uri(bank)), "{definition}");
    editor.edit(bank, "CannotBlameYou", "Renamed").wait_for_codes(script, &["undefined-symbol"]);
}

#[test]
fn an_address_in_another_letter_case_names_the_same_file() {
    let tree = Tree::fixture("platinum");
    let root = tree.root().to_str().unwrap();
    // VS Code writes the drive's letter in lower case.
    serves(&(root[..1].to_lowercase() + &root[1..]), ASSEMBLY, BANK);
    serves(&root.to_uppercase(), &ASSEMBLY.to_uppercase(), &BANK.to_uppercase());
}

#[test]
#[ignore = "needs ROTOM_SHARE"]
fn a_project_on_a_share_is_served() {
    let tree = Tree::fixture("platinum").on_share();
    serves(tree.root().to_str().unwrap(), ASSEMBLY, BANK);
}
