//! The macro file and its headers, as one build keeps them for the next.

use std::path::PathBuf;
use std::time::SystemTime;

use super::{LIGHTHOUSE, build_folder, built};
use crate::support::Tree;

const HEADER: &str = "include/constants/menu.h";

fn saved_prelude(tree: &Tree) -> Option<PathBuf> {
    let mut files = std::fs::read_dir(tree.path(".rotom/build")).unwrap().map(|entry| entry.unwrap().path());
    files.find(|path| path.extension().is_some_and(|extension| extension == "prelude"))
}

/// Builds as a clean build would, and tells whether that meant reading the prelude, which saves it anew.
fn reads_prelude(tree: &Tree, flags: &[&str]) -> bool {
    let file = saved_prelude(tree).unwrap();
    std::fs::File::options().write(true).open(&file).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let warm = tree.run(&[&["-q"], flags].concat());
    let (has_read, outputs) =
        (file.metadata().unwrap().modified().unwrap() != SystemTime::UNIX_EPOCH, build_folder(tree));
    assert_eq!(warm.stderr, tree.run(&[&["-q", "--force"], flags].concat()).stderr);
    assert!(outputs == build_folder(tree));
    has_read
}

#[test]
fn an_edited_script_gets_the_same_bytes_and_messages_from_the_saved_one() {
    let edits = [
        ("", "WaitTime MENU_EXTRA, VAR_RESULT\n", ""),
        ("", "WaitTime MENU_EXTRO, VAR_RESULT\n", "did you mean 'MENU_EXTRA'?"),
        ("", "WaitTme 1, VAR_RESULT\n", "did you mean 'WaitTime'?"),
        ("", "#define MENU_EXTRA 9\n", HEADER),
        ("#define MENU_WIDE\n", "WaitTime MENU_EXTRA, VAR_RESULT\n", ""),
    ];
    for (before, after, says) in edits {
        let tree = Tree::fixture("platinum");
        tree.append(HEADER, "#ifdef MENU_WIDE\n#define MENU_EXTRA 8\n#else\n#define MENU_EXTRA 7\n#endif\n").ok(&[]);
        tree.write(LIGHTHOUSE, [before, &tree.text(LIGHTHOUSE), after].concat());
        assert!(!reads_prelude(&tree, &[]), "{after}");
        tree.run(&[]).expect(i32::from(says.starts_with("did"))).says(says);
    }
}

#[test]
fn it_is_read_again_when_it_could_differ() {
    let tree = built("platinum");
    assert!(reads_prelude(tree.append(HEADER, "#define MENU_EXTRA 7\n"), &[]));
    assert!(reads_prelude(tree.write("asm/macros/constants/menu.h", tree.text(HEADER)), &[]));
    let file = saved_prelude(&tree).unwrap();
    std::fs::write(&file, &std::fs::read(&file).unwrap()[1..]).unwrap();
    assert!(reads_prelude(tree.append(LIGHTHOUSE, "End\n"), &[]));
    assert!(reads_prelude(&tree, &["-DHARD"]));
}

#[test]
fn a_warning_in_a_header_is_not_forgotten() {
    let tree = Tree::fixture("platinum");
    tree.append(HEADER, "#warning unfinished\n").ok(&[]);
    assert!(reads_prelude(tree.append(LIGHTHOUSE, "End\n"), &[]));
    tree.ok(&[]).says("unfinished");
}

#[test]
fn a_huge_one_is_not_saved() {
    let tree = Tree::fixture("platinum");
    tree.append(HEADER, &format!("#define COMMAS {}\n", ",".repeat(1_000_000))).ok(&[]);
    assert_eq!(saved_prelude(&tree), None);
}

#[test]
fn clean_removes_it() {
    let tree = built("platinum");
    assert!(saved_prelude(&tree).is_some());
    tree.ok(&["clean"]);
    assert_eq!(saved_prelude(&tree), None);
}

#[test]
fn clean_removes_that_of_a_family_that_has_gone() {
    let tree = Tree::fixture("platinum");
    tree.write("rotom.toml", "families.extra.sources = ['extra']").write("extra/a.s", ".byte 1\n").ok(&[]);
    tree.write("rotom.toml", "").ok(&["clean"]);
    assert_eq!(saved_prelude(&tree), None);
}
