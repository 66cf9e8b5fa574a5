//! DSPRE's scripts and project folders.

mod in_place;
mod project;
mod real;
mod syntax;

use crate::support::{Run, Tree, database, lines};

const BANNERS: [&str; 3] = ["//===== SCRIPTS =====//", "//===== FUNCTIONS =====//", "//===== ACTIONS =====//"];

/// A file as DSPRE saves it. A semicolon and a blank stand for the end of a line.
fn saved(sections: [&str; 3]) -> String {
    let sections = BANNERS.iter().zip(sections).map(|(banner, text)| format!("{banner}\n{}\n", lines(text)));
    format!("/*\n * DSPRE Script File\n */\n\n{}", sections.collect::<String>()).replace('\n', "\r\n")
}

/// A folder that holds a database and is no project.
fn alone() -> Tree {
    let tree = Tree::empty();
    tree.write("database.json", database());
    tree
}

fn compile(tree: &Tree, file: &str, text: impl AsRef<[u8]>, options: &[&str]) -> Run {
    let database: &[&str] = if tree.exists("database.json") { &["-d", "database.json"] } else { &[] };
    tree.write(file, text).run(&[&["compile", file, "-o", "out.bin", "-q"], database, options].concat())
}

/// Requires that there is no warning.
#[track_caller]
fn bytes(tree: &Tree, file: &str, text: impl AsRef<[u8]>) -> Vec<u8> {
    compile(tree, file, text, &["--deny-warnings"]).expect(0);
    tree.bytes("out.bin")
}
