//! `convert`, in both directions.

mod fidelity;
mod merge;
mod readable;
mod real;
mod real_readable;
mod safety;
mod structure;
mod to_rotom;
mod way_back;

use std::collections::BTreeMap;

use crate::support::Tree;

const PLATINUM: &str = "res/field/scripts";
const HEARTGOLD: &str = "files/fielddata/script/scr_seq";

/// A script that HeartGold's fixture does not have, without its extension.
const EXTRA: &str = "files/fielddata/script/scr_seq/scr_seq_0009";
/// One of Platinum's that can be replaced.
const CAUSEWAY: &str = "res/field/scripts/scripts_causeway";

/// Builds with no cache and no warning, and gives the archives.
#[track_caller]
fn archives(tree: &Tree) -> BTreeMap<&'static str, Vec<u8>> {
    if tree.exists(".rotom") {
        tree.remove(".rotom");
    }
    tree.ok(&["build", "--deny-warnings"]);
    let paths = [
        "build/res/field/scripts/scr_seq.narc",
        "build/res/text/pl_msg.narc",
        "files/fielddata/script/scr_seq.narc",
        "files/msgdata/msg.narc",
    ];
    let built: BTreeMap<_, _> =
        paths.into_iter().filter(|path| tree.exists(path)).map(|path| (path, tree.bytes(path))).collect();
    assert!(!built.is_empty());
    built
}

/// The names of the files in a folder that end with this.
fn files_ending(tree: &Tree, folder: &str, ending: &str) -> Vec<String> {
    let names =
        std::fs::read_dir(tree.path(folder)).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.filter(|name| name.ends_with(ending)).collect();
    names.sort();
    names
}

/// A bar stands for the end of a line.
fn lines(text: &str) -> String {
    text.split('|').map(|line| format!("{}\n", line.trim())).collect()
}

/// A HeartGold script whose only slot starts with `code`.
fn heartgold_script(code: &str) -> String {
    let start =
        "#include \"constants/scrcmd.h\" | .include \"asm/macros/script.inc\" | .rodata | ScrDef Main | ScrDefEnd";
    lines(&format!("{start} | Main: | {code} | .balign 4, 0"))
}

/// A retail game that builds with no warning once it is converted.
fn quiet_game(name: &str) -> Tree {
    let tree = Tree::real(name);
    // HeartGold plays a sound effect as a jingle, and a conversion does not hide that.
    tree.write("rotom.toml", "[lints]\nwrong-kind = 'allow'\n");
    tree
}
