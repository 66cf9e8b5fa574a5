//! Every script of the real trees, there and back.

use super::{HEARTGOLD, PLATINUM, archives, files_ending, quiet_game};
use crate::support::Tree;

/// Gives the share of conditional jumps that became structures.
fn there_and_back(name: &str, folder: &str, scripts: usize) -> f64 {
    let tree = quiet_game(name);
    let (retail, sources) = (archives(&tree), files_ending(&tree, folder, ".s"));
    let said = tree.ok(&["convert", "--deny-warnings", "--message-format", "json"]).stdout;
    assert_eq!(files_ending(&tree, folder, ".rotom").len(), scripts);
    assert_eq!(files_ending(&tree, folder, ".s").len(), sources.len() - scripts);
    assert!(archives(&tree) == retail);
    tree.ok(&["verify"]).says("Matching: scr_seq.narc");

    tree.ok(&["convert", "--to", "asm", "--deny-warnings"]);
    assert_eq!(files_ending(&tree, folder, ".s"), sources);
    assert!(files_ending(&tree, folder, ".rotom").is_empty() && archives(&tree) == retail);
    let summary: serde_json::Value = serde_json::from_str(said.lines().last().unwrap()).unwrap();
    summary["structured_jumps"].as_f64().unwrap() / summary["conditional_jumps"].as_f64().unwrap()
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_platinum() {
    there_and_back("pokeplatinum", PLATINUM, 575);
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_heartgold() {
    let share = there_and_back("pokeheartgold", HEARTGOLD, 497);
    assert!(share >= 0.7, "{share}");
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_older_trees() {
    there_and_back("pokeplatinum-2025-02", PLATINUM, 575);
    there_and_back("pokeplatinum-2026-02", PLATINUM, 575);
    there_and_back("pokeheartgold-2025-06", HEARTGOLD, 497);
}

/// As a new user would start: with no settings, and with warnings that are the hack's own.
fn adopts(name: &str, folder: &str, scripts: usize) -> Tree {
    let tree = Tree::real(name);
    let outputs = || {
        tree.ok(&[]);
        let mut all = tree.contents();
        all.retain(|path, _| path.ends_with(".narc") || path.contains(".narc.p/"));
        all
    };
    let before = outputs();
    assert!(before.keys().any(|path| path.ends_with("scr_seq.narc")));
    tree.ok(&["convert"]);
    assert_eq!(files_ending(&tree, folder, ".rotom").len(), scripts);
    assert!(outputs() == before);
    tree.ok(&["init"]).says("Hooked into");
    tree.ok(&["convert", "--to", "asm"]);
    assert!(outputs() == before);
    tree
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_plat_hack_decomp() {
    let tree = adopts("plat-hack-decomp", PLATINUM, 576);
    // One of its battle scripts leaves out an operand that the hack's handler does not read.
    tree.fails(&["--all-families"]).says("missing-argument");
    tree.append("rotom.toml", "[lints]\nmissing-argument = 'allow'\n").ok(&["--all-families"]);
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_hg_speedchoice() {
    adopts("hg-speedchoice", HEARTGOLD, 497).ok(&["--all-families"]).says("warning[missing-key]");
}
