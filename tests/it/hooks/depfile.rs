//! The flags that other build systems use.

use super::{GOLD_SCRIPTS, ODD_FOLDER, fixture_in};
use crate::support::{Run, Tree};

#[test]
fn a_depfile_lists_what_exists_and_was_read() {
    let tree = Tree::fixture("platinum");
    tree.ok(&["--only", "scripts", "--depfile", "build/deep/scripts.d"]);
    let cold = tree.text("build/deep/scripts.d");
    let (target, inputs) = cold.split_once(':').unwrap();
    let inputs: Vec<_> = inputs.split_whitespace().filter(|word| *word != "\\" && !word.ends_with(':')).collect();
    assert_eq!(target, "build/res/field/scripts/scr_seq.narc");
    // A derived header counts as its origin.
    for input in ["asm/macros/scrcmd.inc", "generated/items.txt", "res/text/causeway.json", "res/field/scripts"] {
        assert!(inputs.contains(&input), "{input} is not in {inputs:?}");
    }
    assert!(inputs.iter().all(|input| tree.exists(input) && !input.starts_with("build")), "{inputs:?}");
    tree.ok(&["--only", "scripts", "--depfile", "build/deep/scripts.d"]).says("Up to date");
    assert_eq!(tree.text("build/deep/scripts.d"), cold);
}

#[test]
fn a_depfile_does_not_replace_a_source() {
    let (tree, source) = (Tree::fixture("platinum"), "res/field/scripts/scripts_lighthouse.s");
    let before = tree.bytes(source);
    tree.run(&["--depfile", source]).expect(2).says("named like a source");
    assert_eq!(tree.bytes(source), before);
}

#[test]
fn paths_in_a_depfile_stay_text() {
    let folder = ODD_FOLDER;
    let tree = fixture_in("heartgold", folder);
    tree.ok(&["-C", folder, "--depfile", "all.d"]);
    let text = tree.text(&format!("{folder}/all.d"));
    assert!(text.starts_with("My\\ Hacks/poké-plat\\ (v2)\\ \\#1\\ 50\\%\\ $$HOME/files/"), "{text}");
    assert!(text.contains("\n  My\\ Hacks/poké-plat\\ (v2)\\ \\#1\\ 50%\\ $$HOME/charmap.txt \\\n"), "{text}");

    let tree = fixture_in("heartgold", "a;b=c");
    tree.ok(&["-C", "a;b=c", "--depfile", "../all.d"]);
    assert!(!tree.text("all.d").contains([';', '=']));
}

#[test]
fn only_makes_own_letters_mean_a_dry_run() {
    let cases = [
        ("n", false),
        ("kn -j2", false),
        ("q", false),
        (" --no-print-directory", true),
        ("k -- X=n", true),
        ("X=n", true),
    ];
    for (flags, builds) in cases {
        let tree = Tree::fixture("heartgold");
        Run::of(tree.command(&[]).env("MAKEFLAGS", flags)).expect(0);
        assert_eq!(tree.exists(&format!("{GOLD_SCRIPTS}.narc")), builds, "{flags}");
    }
}

#[test]
fn a_named_family_is_built_with_the_others_or_alone() {
    let tree = Tree::fixture("heartgold");
    tree.write("rotom.toml", "[families.tunes]\nsources = ['tunes']\narchive = 'tunes.narc'\n");
    tree.write("tunes/first.s", ".byte 1\n").ok(&["--only", "scripts", "--family", "tunes"]).says("Built 1 script,");
    assert!(tree.exists("tunes.narc") && !tree.exists(&format!("{GOLD_SCRIPTS}.narc")));
    tree.ok(&["--family", "tunes"]).says("9 of 10 scripts");
    tree.run(&["--family", "tune"]).expect(2).says("tunes");
    tree.ok(&["init", "--all-families"]);
    assert!(tree.text("rotom.mk").contains("--family tunes"));
}

#[test]
fn the_two_halves_may_run_at_once() {
    let tree = Tree::fixture("platinum");
    let halves =
        ["scripts", "text", "scripts", "text"].map(|half| tree.command(&["-q", "--only", half]).spawn().unwrap());
    assert!(halves.map(|mut half| half.wait().unwrap().success()) == [true; 4]);
    tree.ok(&[]).says("Up to date");
}

#[test]
fn exec_runs_after_a_good_build_that_changed_something() {
    let tree = Tree::fixture("heartgold");
    let exec = ["--exec", "echo ran>> log"];
    tree.ok(&exec);
    tree.ok(&exec);
    assert_eq!(tree.text("log").lines().count(), 1);
    tree.remove(&format!("{GOLD_SCRIPTS}.narc")).fails(&["--exec", "exit 3"]).says("exec-failed");
    tree.append(&format!("{GOLD_SCRIPTS}/scr_seq_0000.s"), "\tNonsense\n").fails(&exec);
    assert_eq!(tree.text("log").lines().count(), 1);
}
