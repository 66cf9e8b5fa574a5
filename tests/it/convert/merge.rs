//! `convert --merge`.

use super::{CAUSEWAY, archives};
use crate::support::Tree;

const ASM: &str = "res/field/scripts/scripts_lighthouse.s";
const ROTOM: &str = "res/field/scripts/scripts_lighthouse.rotom";
const BASE: &str = "rotom-upstream/res/field/scripts/scripts_lighthouse.base";
const STYLES: [&[&str]; 4] = [&[], &["--flat"], &["--inline-text"], &["--readable"]];

fn kept(style: &[&str]) -> Tree {
    let tree = Tree::fixture("platinum");
    tree.ok(&[&["convert", "--keep", ASM], style].concat()).says("commit rotom-upstream");
    tree
}

/// What a teammate gets, which is no cache, no outputs and no backups.
fn clone_of(tree: &Tree) -> Tree {
    let clone = Tree::empty();
    let tracked =
        tree.contents().into_iter().filter(|(path, _)| !path.starts_with(".rotom") && !path.starts_with("build/"));
    tracked.for_each(|(path, bytes)| _ = clone.write(&path, bytes));
    clone
}

/// The old version of the script no longer compiles after this.
fn change_upstream(tree: &Tree) {
    tree.replace(ASM, "SPECIES_ROTOM, 15", "SPECIES_ROTOM, 20");
    for path in [ASM, "res/text/lighthouse.json"] {
        tree.replace(path, "Lighthouse_Text_Buzz", "Lighthouse_Text_Hum");
    }
}

#[test]
fn a_fresh_clone_gets_both_changes_in_every_style() {
    for style in STYLES {
        let (tree, expected) = (kept(style), Tree::fixture("platinum"));
        change_upstream(tree.replace(ROTOM, "PlaySE SE_CONFIRM_sseq_3\n", "Noop // Mine.\n"));
        let tree = clone_of(&tree);
        tree.run(&[]).says("convert --merge");
        let before = tree.contents();
        tree.ok(&["convert", "--merge", "--dry-run"]).says("Would merge 1 script");
        assert!(tree.contents() == before);
        tree.ok(&["convert", "--merge"]).says("Merged 1 script");

        change_upstream(&expected);
        expected.ok(&[&["convert", "--keep", ASM], style].concat());
        expected.replace(ROTOM, "PlaySE SE_CONFIRM_sseq_3\n", "Noop // Mine.\n");
        assert_eq!([ROTOM, BASE].map(|path| tree.text(path)), [ROTOM, BASE].map(|path| expected.text(path)));
        assert!(archives(&tree) == archives(&expected));
        tree.ok(&["convert", "--merge", ROTOM]).says("upstream has not changed it").says("Merged 0 scripts");
        assert!(tree.exists(&format!("{CAUSEWAY}.s")) && !tree.exists(&format!("{CAUSEWAY}.rotom")));
    }
}

#[test]
fn a_reworded_message_reaches_its_string() {
    let tree = kept(&["--readable"]);
    tree.replace("res/text/lighthouse.json", "Bless you.", "Thank you.").ok(&["convert", "--merge"]);
    assert!(tree.text(ROTOM).contains("Thank you.") && !tree.text(ROTOM).contains("Bless you."));
}

#[test]
fn a_place_that_both_changed_gets_conflict_markers() {
    let tree = kept(&["--readable"]);
    let mine = tree.replace(ROTOM, "SPECIES_ROTOM, 15", "SPECIES_ROTOM, 30").text(ROTOM);
    change_upstream(&tree);
    insta::assert_snapshot!(tree.fails(&["convert", "--merge"]).stderr);
    assert_eq!(tree.text(&format!(".rotom-backup/{ROTOM}")), mine);
    tree.fails(&[]).says("conflict-marker");
    tree.fails(&["convert", "--merge"]).says("conflict-marker");

    let battle = |level| format!("    StartWildBattle SPECIES_ROTOM, {level}\n");
    tree.replace(
        ROTOM,
        &format!("<<<<<<< yours\n{}=======\n{}>>>>>>> upstream\n", battle(30), battle(20)),
        &battle(25),
    );
    archives(&tree);
    tree.ok(&["convert", "--merge"]).says("Merged 0 scripts");
}

#[test]
fn line_ends_and_a_byte_order_mark_cause_no_conflict() {
    for saved in [ASM, ROTOM, BASE] {
        let tree = kept(&[]);
        change_upstream(&tree);
        tree.write(saved, format!("\u{FEFF}{}", tree.text(saved).replace('\n', "\r\n"))).ok(&["convert", "--merge"]);
        let text = tree.text(ROTOM);
        assert!(text.contains("SPECIES_ROTOM, 20"), "{saved}");
        assert_eq!(text.matches("\r\n").count(), if saved == ROTOM { text.lines().count() } else { 0 });
    }
}

#[test]
fn a_pair_with_no_base_gets_one_while_upstream_is_unchanged() {
    let tree = kept(&[]);
    let (base, rotom) = (tree.text(BASE), tree.text(ROTOM));
    tree.remove(BASE).ok(&["convert", "--merge"]).says("nothing was carried over");
    assert_eq!([tree.text(BASE), tree.text(ROTOM)], [base.clone(), rotom.clone()]);

    change_upstream(tree.remove(BASE));
    let mut said = tree.fails(&["convert", "--merge"]).stderr;
    for damaged in [base.replacen("base 1", "base 2", 1), base.replacen("exact", "", 1), String::new()] {
        said += &tree.write(BASE, damaged).fails(&["convert", "--merge"]).stderr;
    }
    assert_eq!(tree.text(ROTOM), rotom);
    insta::assert_snapshot!(said);
}

#[test]
fn the_base_goes_with_the_pair() {
    for arguments in [&["convert", ASM][..], &["convert", "--to", "asm", ROTOM]] {
        let tree = kept(&[]);
        tree.ok(arguments);
        assert!(!tree.exists(BASE), "{arguments:?}");
    }
}

#[test]
fn lines_that_merge_cleanly_and_clash_are_an_error() {
    let tree = kept(&["--readable"]);
    tree.replace(ROTOM, "script Lighthouse_Keeper", "script Mine #3:\n    End\n\nscript Lighthouse_Keeper");
    tree.replace(ASM, "    ScriptEntryEnd", "    ScriptEntry Theirs\n    ScriptEntryEnd")
        .append(ASM, "Theirs:\n    End\n");
    tree.fails(&["convert", "--merge"]).says("duplicate-slot");
}

#[test]
fn only_naming_the_original_gives_it_up() {
    let tree = kept(&[]);
    let before = tree.contents();
    tree.ok(&["convert", "--readable", ROTOM]).says("it is Rotom already");
    assert!(tree.contents() == before);
    tree.ok(&["convert", ASM]).says("no longer follows it");
}
