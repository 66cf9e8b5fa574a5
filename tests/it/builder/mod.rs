//! The incremental builder, `verify`, `clean` and `compile`.

mod allowing;
mod assembly;
mod config;
mod diagnostics;
mod incremental;
mod kills;
mod libraries;
mod limits;
mod model;
mod modules;
mod named_outputs;
mod one_cause;
mod prelude;
mod real;
mod safety;
mod saved_files;
mod unusable;

use std::collections::BTreeMap;

use crate::support::{Run, Tree};

const LIGHTHOUSE: &str = "res/field/scripts/scripts_lighthouse.s";
const LIGHTHOUSE_MEMBER: &str = "build/res/field/scripts/scr_seq.narc.p/scripts_lighthouse";
const LIGHTHOUSE_BANK: &str = "res/text/lighthouse.json";
const SCRIPT_ARCHIVE: &str = "build/res/field/scripts/scr_seq.narc";
const TEXT_ARCHIVE: &str = "build/res/text/pl_msg.narc";

fn built(fixture: &str) -> Tree {
    let tree = Tree::fixture(fixture);
    tree.ok(&[]);
    tree
}

/// The file of each JSON line of this type, by its last step.
fn files_of(run: &Run, kind: &str) -> Vec<String> {
    let lines = run.stdout.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let files = lines.filter(|line| line["type"] == kind).map(|line| line["file"].as_str().unwrap().to_owned());
    let mut names: Vec<_> = files.map(|file| file.rsplit('/').next().unwrap().to_owned()).collect();
    names.sort();
    names
}

/// Builds, and gives the outputs that were made again and those that were written.
fn rebuild(tree: &Tree, flags: &[&str]) -> (Vec<String>, Vec<String>) {
    let run = tree.ok(&[&["--explain", "-v", "--message-format", "json"], flags].concat());
    (files_of(&run, "explain"), files_of(&run, "wrote"))
}

/// Everything in Platinum's build folder.
fn build_folder(tree: &Tree) -> BTreeMap<String, Vec<u8>> {
    tree.contents().into_iter().filter(|(path, _)| path.starts_with("build/")).collect()
}

/// A tree with one script and nothing else, for the assembler's own behaviour.
fn lone_script(dialect: &str, source: impl AsRef<[u8]>) -> Tree {
    let tree = Tree::empty();
    let config = format!(
        "assembler.dialect = '{dialect}'\npaths.include_roots = ['include']\nfamilies.field.sources = ['src']\n"
    );
    tree.write("rotom.toml", config).write("src/a.s", source);
    tree
}

/// What a failed build says, less its last line, which has the time in it.
fn complaints(tree: &Tree) -> String {
    tree.fails(&["-q"]).stderr
}
