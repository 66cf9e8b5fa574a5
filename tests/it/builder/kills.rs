//! The commands that rewrite a user's files one by one leave each of them old or new, wherever they are killed.
//! Builds and conversions promise more, and have tests of their own.

use std::process::Stdio;
use std::time::Instant;

use crate::support::{Tree, repeats};

const BOATHOUSE: &str = "res/field/scripts/scripts_boathouse.rotom";

fn survives_kills(prepare: impl Fn(&Tree), arguments: &[&str]) {
    let twin = Tree::fixture("platinum");
    prepare(&twin);
    let (before, started) = (twin.contents(), Instant::now());
    twin.ok(arguments);
    let (duration, after) = (started.elapsed(), twin.contents());
    assert!(before != after);

    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..repeats(2) {
        let tree = Tree::empty();
        before.iter().for_each(|(path, bytes)| _ = tree.write(path, bytes));
        let mut child = tree.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        // Writing comes late in a run.
        std::thread::sleep(duration.mul_f64(1.05 - random.f64().powi(2)));
        child.kill().and_then(|()| child.wait()).unwrap();
        let killed = tree.contents();
        for path in before.keys().chain(after.keys()) {
            assert!([before.get(path), after.get(path)].contains(&killed.get(path)), "{path} is torn in round {round}");
        }
        tree.ok(arguments);
        let mended = tree.contents();
        assert!(after.iter().all(|(path, bytes)| mended.get(path) == Some(bytes)), "round {round}");
    }
}

#[test]
fn formatting() {
    let scramble = |tree: &Tree| {
        let text = tree.text(BOATHOUSE).replace("\n    ", "\n  ");
        (0..20).for_each(|number| _ = tree.write(&format!("lib/copy_{number}.rotom"), &text));
    };
    survives_kills(scramble, &["fmt", "lib"]);
}

#[test]
fn hooking_in_and_out() {
    survives_kills(|_| {}, &["init"]);
    survives_kills(|tree| _ = tree.ok(&["init"]), &["init", "--undo"]);
}

#[test]
fn writing_a_baseline() {
    let plant = |tree: &Tree| _ = tree.replace("res/field/scripts/scripts_lighthouse.s", "    ReleaseAll\n", "");
    survives_kills(plant, &["check", "--write-baseline"]);
}

#[test]
fn dropping_messages() {
    let add = |tree: &Tree| {
        for bank in ["causeway", "lighthouse", "saltmarsh_cafe"].map(|name| format!("res/text/{name}.json")) {
            tree.replace(&bank, "\"messages\": [", "\"messages\": [{\"id\": \"Spare\", \"en_US\": \"Unsaid.\"},");
        }
    };
    survives_kills(add, &["free", "messages", "--drop"]);
}

#[test]
fn decompiling() {
    survives_kills(|tree| _ = tree.ok(&[]), &["decompile", "build/res/field/scripts/scr_seq.narc", "-o", "out"]);
}
