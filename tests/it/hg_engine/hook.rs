//! The hook into hg-engine's makefile.

use super::*;

#[test]
fn undo_restores_the_tree() {
    let tree = Tree::fixture("hg-engine");
    let before = tree.contents();
    tree.ok(&["init"]).says("Hooked into make");
    assert!(tree.text("Makefile").contains("include rotom.mk"));
    tree.ok(&["init"]).says("Nothing to change");
    tree.ok(&["init", "--undo"]);
    assert_eq!(tree.contents(), before);
}

#[test]
fn a_makefile_of_another_shape_is_left_alone() {
    let tree = Tree::fixture("hg-engine");
    let makefile = tree.text("Makefile");
    tree.replace("narcs.mk", "a030.narc", "effects.narc").fails(&["init"]).says("a030.narc").says("Paste into");
    assert_eq!(tree.text("Makefile"), makefile);
}

#[cfg(unix)]
#[test]
#[ignore = "needs make"]
fn tool_make_installs_our_archives_and_never_builds_on_them() {
    let tree = with_rom();
    let make = || crate::support::Run::of(crate::hooks::tools::tool("make", &tree, true).arg("-j4")).expect(0);
    ["0/0", "3/0", "6/1"].iter().for_each(|archive| _ = tree.write(&format!("base/root/a/0/{archive}"), ""));
    let (scripts, text) = (tree.bytes(ROM_SCRIPTS), tree.bytes(ROM_TEXT));
    let changed = || (differences(&scripts, &tree.bytes(ROM_SCRIPTS)), differences(&text, &tree.bytes(ROM_TEXT)));
    tree.ok(&["init"]);
    for words in ["First", "Second"] {
        tree.write("data/scripts/5.rotom", map_script(&format!("Message \"{words}\"")));
        assert!(!make().stderr.contains("warning"));
        assert_eq!(changed(), (vec![3, 5], vec![3, 7, 40, 42]));
        assert_eq!(messages(&member(&tree, ROM_TEXT, 7)), ["A", words]);
    }
    assert_eq!(tree.bytes("base/root/a/0/0/0"), tree.bytes("build/narc/a000.narc"));
    tree.remove("data/scripts/5.rotom").ok(&[]);
    make();
    assert_eq!(changed(), (vec![3], vec![3, 40, 42]));

    // An archive that another program put there is the new base.
    tree.write(ROM_SCRIPTS, narc_of(&[b"edited"; 6]));
    make();
    assert_eq!(member(&tree, ROM_SCRIPTS, 5), b"edited");
}
