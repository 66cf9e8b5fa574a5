//! No source is lost, whatever happens to a run.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::{Duration, Instant};

use super::{CAUSEWAY, PLATINUM, archives};
use crate::support::{Tree, repeats};

fn sources(tree: &Tree) -> BTreeMap<String, Vec<u8>> {
    let mut contents = tree.contents();
    contents.retain(|path, _| !path.starts_with("build/") && !path.starts_with(".rotom-backup/"));
    contents
}

/// Starts a run, and returns once it has begun to write.
fn writing(tree: &Tree, arguments: &[&str]) -> std::process::Child {
    let mut child = tree.command(arguments).stderr(Stdio::null()).spawn().unwrap();
    while !tree.exists(".rotom-backup") && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(100));
    }
    child
}

fn survives_kills(start: &dyn Fn() -> Tree, arguments: &[&str]) {
    let clean = start();
    let (originals, built) = (sources(&clean), archives(&clean));
    let (mut child, began) = (writing(&clean, arguments), Instant::now());
    assert!(child.wait().unwrap().success());
    let (duration, result) = (began.elapsed(), sources(&clean));
    assert!(result != originals);

    for seed in 0..repeats(6) {
        let tree = start();
        let mut child = writing(&tree, arguments);
        // Writing comes first in that time, and the end of the process last.
        std::thread::sleep(duration.mul_f64(fastrand::Rng::with_seed(seed as u64).f64().powi(2)));
        child.kill().unwrap();
        child.wait().unwrap();
        let now = tree.contents();
        for (path, bytes) in originals.iter().filter(|(path, _)| !path.ends_with("meson.build")) {
            let copies = [path.clone(), format!(".rotom-backup/{path}")];
            assert!(copies.iter().any(|copy| now.get(copy) == Some(bytes)), "seed {seed}: {path} is lost");
        }
        assert!(archives(&tree) == built, "seed {seed}");
        tree.ok(arguments);
        let after = sources(&tree);
        let differing: Vec<_> =
            after.keys().chain(result.keys()).filter(|path| after.get(*path) != result.get(*path)).collect();
        assert!(differing.is_empty(), "seed {seed}: {differing:?}");
    }
}

#[test]
fn killed_on_the_way_to_rotom() {
    survives_kills(&|| Tree::fixture("platinum"), &["convert"]);
}

#[test]
fn killed_in_a_merge() {
    let changed = Tree::fixture("platinum");
    changed.ok(&["convert", "--keep", "--inline-text"]);
    for name in ["causeway", "lighthouse", "saltmarsh_cafe", "saltmarsh_town"] {
        changed.replace(&format!("{PLATINUM}/scripts_{name}.s"), "LockAll", "LockAll // Upstream's.");
    }
    let files = sources(&changed);
    changed.ok(&["convert", "--merge"]);
    let done = sources(&changed);
    for seed in 0..repeats(6) {
        let tree = Tree::empty();
        files.iter().for_each(|(path, bytes)| _ = tree.write(path, bytes));
        let mut child = writing(&tree, &["convert", "--merge"]);
        std::thread::sleep(Duration::from_micros(fastrand::Rng::with_seed(seed as u64).u64(..5000)));
        child.kill().and_then(|()| child.wait()).unwrap();
        tree.ok(&["convert", "--merge"]);
        assert!(sources(&tree) == done, "seed {seed}");
    }
}

#[test]
fn killed_on_the_way_back() {
    let converted = Tree::fixture("platinum");
    converted.ok(&["convert"]);
    let files = sources(&converted);
    let start = || {
        let tree = Tree::empty();
        files.iter().for_each(|(path, bytes)| _ = tree.write(path, bytes));
        tree
    };
    survives_kills(&start, &["convert", "--to", "asm"]);
}

/// A folder in the place of a temporary file stops a run at a known step.
#[test]
fn a_run_that_cannot_write_stops_where_the_next_can_go_on() {
    let clean = Tree::fixture("platinum");
    let built = archives(&clean);
    clean.ok(&["convert"]);
    for obstacle in [
        ".rotom-backup/..gitignore.rotom-new",
        ".rotom-backup/res/field/scripts/.scripts_causeway.s.rotom-new",
        "res/field/scripts/.scripts_causeway.rotom.rotom-new",
        "res/field/scripts/.meson.build.rotom-new",
    ] {
        let tree = Tree::fixture("platinum");
        tree.write(&format!("{obstacle}/file"), "").fails(&["convert"]).says("cannot-write");
        assert!(tree.exists(&format!("{CAUSEWAY}.s")) && archives(&tree) == built, "{obstacle}");
        tree.remove(obstacle).ok(&["convert"]);
        assert!(sources(&tree) == sources(&clean), "{obstacle}");
    }
}

#[test]
fn the_way_back_goes_on_from_where_it_could_not_write() {
    let clean = Tree::fixture("platinum");
    let built = archives(&clean);
    clean.ok(&["convert", "--to", "asm"]);
    for file in ["scripts_boathouse.s", "scripts_init_boathouse.rotom", "scripts_init_boathouse.s", "meson.build"] {
        let (tree, obstacle) = (Tree::fixture("platinum"), format!("{PLATINUM}/.{file}.rotom-new"));
        tree.write(&format!("{obstacle}/file"), "").fails(&["convert", "--to", "asm"]).says("cannot-write");
        assert!(archives(&tree) == built, "{file}");
        tree.remove(&obstacle).ok(&["convert", "--to", "asm"]);
        // Scripts that were not listed are added in the order in which they are done.
        let [ours, theirs] = [&tree, &clean].map(|tree| {
            let mut files = sources(tree);
            files.entry(format!("{PLATINUM}/meson.build")).and_modify(|list| list.sort_unstable());
            files
        });
        assert!(ours == theirs, "{file}");
    }
}

#[test]
fn a_backup_is_never_replaced() {
    let (tree, asm) = (Tree::fixture("platinum"), format!("{CAUSEWAY}.s"));
    let first = tree.bytes(&asm);
    tree.ok(&["convert", &asm]);
    tree.ok(&["convert", "--to", "asm", &format!("{CAUSEWAY}.rotom")]);
    let second = tree.append(&asm, "// later\n").bytes(&asm);
    tree.ok(&["convert", &asm]);
    tree.ok(&["clean"]);
    tree.remove(".rotom");
    assert_eq!([".s", ".s.1"].map(|ending| tree.bytes(&format!(".rotom-backup/{CAUSEWAY}{ending}"))), [first, second]);
    assert_eq!(tree.text(".rotom-backup/.gitignore"), "*\n");
}

#[test]
fn another_source_of_the_same_name_is_never_replaced() {
    let tree = Tree::fixture("platinum");
    tree.write(&format!("{CAUSEWAY}.rotom"), "script Mine #1:\n    End\n");
    let before = [".s", ".rotom"].map(|ending| tree.bytes(&format!("{CAUSEWAY}{ending}")));
    for direction in ["rotom", "asm"] {
        tree.fails(&["convert", "--to", direction, PLATINUM]).says("duplicate-source");
        assert_eq!([".s", ".rotom"].map(|ending| tree.bytes(&format!("{CAUSEWAY}{ending}"))), before);
    }
}

#[test]
fn two_runs_at_once_give_the_result_of_one() {
    let (alone, tree) = (Tree::fixture("platinum"), Tree::fixture("platinum"));
    alone.ok(&["convert"]);
    let children = [(); 2].map(|()| tree.command(&["convert"]).stderr(Stdio::null()).spawn().unwrap());
    assert!(children.map(|mut child| child.wait().unwrap().success()) == [true; 2]);
    assert!(tree.contents() == alone.contents());
}
