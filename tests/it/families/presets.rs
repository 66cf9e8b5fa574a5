//! Families other than the field scripts: the presets, and a user's own.

use super::members;
use crate::support::Tree;

const EMIT: &str = ".macro Emit value\n.byte \\value\n.endm\n";
const ANIMATIONS: &str = "build/res/moves/anim_scripts.narc";
const PARTICLES: &str = "res/graphics/battle/particles/battle_particles";
const ON: &str = "[families.move_animations]\nenabled = true\n";

fn script(macros: &str, value: impl std::fmt::Display) -> String {
    format!("#include \"macros/{macros}.inc\"\nEmit {value}\n")
}

/// The members of an archive whose scripts are each one byte.
fn bytes(tree: &Tree, archive: &str) -> Vec<u8> {
    members(tree, archive).concat()
}

/// Platinum with three moves, of which the last names a particle.
fn with_moves() -> Tree {
    let tree = Tree::fixture("platinum");
    tree.write("rotom.toml", ON).write("generated/moves.txt", "MOVE_NONE\nMOVE_SPLASH\nMOVE_BUBBLE\nMAX_MOVES\n");
    tree.write("asm/macros/btlanimcmd.inc", format!("#include \"{PARTICLES}.naix\"\n{EMIT}"));
    tree.write(&format!("{PARTICLES}.order"), "dust.spa\nfoam.spa\n");
    for (folder, value) in [("none", "10"), ("splash", "11"), ("bubble", "foam_spa")] {
        tree.write(&format!("res/moves/{folder}/anim.s"), script("btlanimcmd", value));
    }
    tree.write("res/moves/.shared/anim_spare.s", script("btlanimcmd", 99));
    let generator = r#"void extra(void) {
        for (size_t i = 3; i <= 4; i++) { order_subfile(".shared", "anim_spare", f); }
        order_subfile(".shared", "script_spare", g);
    }"#;
    tree.write("tools/dataproc/src/moveproc.c", generator);
    tree
}

#[test]
fn families_are_off_until_asked_for() {
    let (tree, folder) = (Tree::fixture("heartgold"), "files/battledata/script/subscript");
    tree.write("asm/macros/btlcmd.inc", EMIT);
    tree.write(&format!("{folder}/b.s"), ".include \"macros/btlcmd.inc\"\n.data\nEmit 2\n");
    tree.write(&format!("{folder}/a.s"), ".include \"macros/btlcmd.inc\"\n.data\nEmit 1\n").ok(&[]);
    assert!(!tree.exists(&format!("{folder}/a.bin")));
    tree.ok(&["--all-families"]);
    assert_eq!(bytes(&tree, &format!("{folder}.narc")), [1, 2]);
    assert!(tree.text(&format!("{folder}.naix")).contains("#define NARC_subscript_b_bin 1\n"));
}

#[test]
fn all_families_passes_over_those_that_a_tree_lacks() {
    for fixture in ["platinum", "heartgold"] {
        let run = Tree::fixture(fixture).ok(&["--all-families", "--message-format", "json"]);
        assert!(!run.stdout.contains("famil"), "{}", run.stdout);
    }
}

#[test]
fn the_order_of_moves_and_the_graphics_indexes_are_derived_and_never_stale() {
    let tree = with_moves();
    tree.ok(&["--deny-warnings"]);
    assert_eq!(bytes(&tree, ANIMATIONS), [10, 11, 1, 99, 99]);
    tree.write(&format!("{PARTICLES}.order"), "foam.spa\ndust.spa\n");
    tree.replace("generated/moves.txt", "MOVE_SPLASH\nMOVE_BUBBLE", "MOVE_BUBBLE\nMOVE_SPLASH");
    tree.replace("tools/dataproc/src/moveproc.c", "<= 4", "< 4").ok(&[]);
    assert_eq!(bytes(&tree, ANIMATIONS), [10, 0, 11, 99]);
}

#[test]
fn a_loop_of_unknown_length_in_the_generator_is_an_error() {
    let tree = with_moves();
    tree.replace("tools/dataproc/src/moveproc.c", "<= 4", "<= LAST").fails(&[]).says("order");
    assert!(!tree.exists(ANIMATIONS));
}

#[test]
fn a_header_that_cannot_be_derived_comes_from_the_build_folder_or_skips_its_family() {
    let tree = with_moves();
    let run = tree.remove(&format!("{PARTICLES}.order")).ok(&["--deny-warnings"]);
    let notes: Vec<_> = run.stderr.lines().filter(|line| line.contains("move_animations")).collect();
    insta::assert_snapshot!(notes.join("\n"));
    assert!(!tree.exists(ANIMATIONS) && tree.exists("build/res/field/scripts/scr_seq.narc"));
    tree.write(&format!("build/{PARTICLES}.naix"), "#define foam_spa 7\n").ok(&[]);
    assert_eq!(bytes(&tree, ANIMATIONS), [10, 11, 7, 99, 99]);
}

#[test]
fn moves_among_the_battle_files_are_followed_by_the_other_folders() {
    let tree = Tree::fixture("platinum");
    tree.write("rotom.toml", ON).write("generated/moves.txt", "MOVE_NONE\nMOVE_SPLASH\nMOVE_BUBBLE\n");
    tree.write("asm/macros/btlanimcmd.inc", EMIT).write("res/battle/scripts/moves/meson.build", "");
    for (folder, value) in ["0000", "splash", "bubble", "0003", "0004"].iter().zip(1..) {
        tree.write(&format!("res/battle/moves/{folder}/anim.s"), script("btlanimcmd", value));
    }
    tree.write("res/battle/moves/0005/data.json", "{}").ok(&["--deny-warnings"]);
    assert_eq!(bytes(&tree, "build/res/battle/moves/anim_scripts.narc"), [1, 2, 3, 4, 5]);
}

#[test]
fn frontier_scripts_include_the_checked_in_binaries() {
    let (tree, folder) = (Tree::fixture("platinum"), "res/field/frontier_scripts");
    tree.write("asm/macros/frscrcmd.inc", EMIT).write(&format!("{folder}/fr_script.order"), "spare.bin\nhall\n");
    tree.write(&format!("{folder}/hall.s"), script("frscrcmd", 5)).write(&format!("{folder}/spare.bin"), [9]);
    tree.ok(&["--all-families", "--deny-warnings"]);
    assert_eq!(bytes(&tree, &format!("build/{folder}/fr_script.narc")), [9, 5]);
}

#[test]
fn a_user_can_add_a_family() {
    let tree = Tree::fixture("platinum");
    let config = r#"[families.contests]
        enabled = true
        sources = ["res/contests/{name}"]
        macros = "asm/macros/contest.inc"
        order = "res/contests/contests.order"
        outputs = ["{out}/contests/{name}.bin"]
        archive = "{out}/contests.narc"
        index = "{out}/contests.naix"
        requires = ["{out}/judges.h"]"#;
    tree.write("rotom.toml", config).write("asm/macros/contest.inc", EMIT);
    tree.write("res/contests/cute.s", script("contest", 1)).write("res/contests/tough.s", script("contest", 2));
    tree.write("res/contests/contests.order", "tough.bin\ncute.bin\ntough.bin\n").ok(&[]).says("build/judges.h");
    tree.write("build/judges.h", "").ok(&[]);
    assert_eq!(bytes(&tree, "build/contests.narc"), [2, 1, 2]);
    assert!(tree.text("build/contests.naix").contains("#define cute_bin 1\n"));
}

#[test]
fn a_misspelled_family_is_an_error() {
    let tree = Tree::fixture("platinum");
    tree.write("rotom.toml", "families.batle_moves.enabled = true").fails(&[]).says("unknown-family");
}

#[test]
fn a_script_that_only_meson_names_is_packed_last() {
    let (tree, folder) = (Tree::fixture("platinum"), "res/field/scripts");
    for (name, value) in [("zoo", 3), ("draft", 2), ("attic", 1)] {
        tree.write(&format!("{folder}/scripts_{name}.s"), format!(".byte {value}\n"));
    }
    let declared = "'scripts_zoo.s',\n# 'scripts_draft.s',\n'scripts_attic.s',\n'scripts_lighthouse.s',";
    tree.replace(&format!("{folder}/meson.build"), "'scripts_lighthouse.s',", declared);
    let said = tree.ok(&["--message-format", "short"]).says("scripts_draft.s").stderr;
    assert_eq!(said.matches("unlisted-script").count(), 1, "{said}");
    let listed = tree.text(&format!("{folder}/scripts.order")).lines().count();
    assert_eq!(members(&tree, &format!("build/{folder}/scr_seq.narc"))[listed..], [[1], [3]]);
}
