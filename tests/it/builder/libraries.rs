//! What a build does again when a library or a shared script changes.

use super::{LIGHTHOUSE, LIGHTHOUSE_MEMBER, rebuild};
use crate::support::Tree;

const SCRIPT: &str = "res/field/scripts/scripts_lighthouse.rotom";

#[test]
fn editing_a_library_rebuilds_exactly_its_importers() {
    let tree = Tree::fixture("platinum");
    tree.remove(LIGHTHOUSE).write(SCRIPT, "import \"lib/outer.rotom\"\nscript Main #[1-9]:\n    Pay\n    End\n");
    tree.write("res/field/scripts/lib/outer.rotom", "import \"inner.rotom\"\nproc Pay:\n    GiveMoney WAGE\nendproc\n");
    tree.write("res/field/scripts/lib/inner.rotom", "const WAGE = 5\n");
    tree.write("res/field/scripts/lib/unused.rotom", "const OTHER = 5\n").ok(&[]);
    let (rebuilt, _) = rebuild(tree.replace("res/field/scripts/lib/inner.rotom", "5", "60"), &[]);
    assert_eq!(rebuilt, ["scr_seq.narc", "scripts_lighthouse"]);
    let (rebuilt, _) = rebuild(tree.replace("res/field/scripts/lib/unused.rotom", "5", "60"), &[]);
    assert!(rebuilt.is_empty(), "{rebuilt:?}");
}

#[test]
fn a_local_moves_when_a_shared_script_begins_to_write_its_variable() {
    let tree = Tree::fixture("platinum");
    let source = "script Main #[1-9]:\n    var n = 7\n    CallCommonScript 2002\n    VAR_CAFE_VISITS = n\n    End\n";
    tree.remove(LIGHTHOUSE).write(SCRIPT, source).ok(&[]);
    let before = tree.bytes(LIGHTHOUSE_MEMBER);
    let clobber = "Common_BagIsFull:\n    SetVar VAR_0x800B, 1\n";
    tree.replace("res/field/scripts/scripts_common.s", "Common_BagIsFull:\n", clobber).ok(&[]);
    assert_ne!(tree.bytes(LIGHTHOUSE_MEMBER), before);
    assert!(tree.ok(&["run", SCRIPT, "--slot", "1"]).stdout.contains("VAR_CAFE_VISITS = 7"));
}

#[test]
fn checking_a_library_checks_its_importers() {
    let (tree, library) = (Tree::fixture("platinum"), "res/field/scripts/lib/pay.rotom");
    tree.remove(LIGHTHOUSE)
        .write(SCRIPT, "import \"lib/pay.rotom\"\nscript Main #[1-9]:\n    GiveMoney WAGE\n    End\n");
    tree.write(library, "const WAGE = 5\n").ok(&["check", library]).says("Checked 1 script ");
    tree.replace(library, "WAGE", "PAY").fails(&["check", library]).says("Undefined symbol: 'WAGE'");
}
