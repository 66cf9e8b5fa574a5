//! Random programs, whole and damaged.

use fastrand::Rng;

use super::{files_in, loose};
use crate::support::Tree;

const BLOCKS: usize = 5;
const ACTIONS: usize = 2;

fn condition(random: &mut Rng, depth: usize) -> String {
    match random.u8(..if depth == 0 { 2 } else { 4 }) {
        0 => format!("0x800{} {} {}", random.u8(..4), random.choice(["==", "!=", "<", ">="]).unwrap(), random.u8(..4)),
        1 => format!("{}FLAG_A", random.choice(["", "not "]).unwrap()),
        kind => format!(
            "({} {} {})",
            condition(random, depth - 1),
            ["and", "or"][usize::from(kind) - 2],
            condition(random, depth - 1)
        ),
    }
}

fn block(random: &mut Rng, depth: usize) -> String {
    let statement = |random: &mut Rng| {
        let body = |random: &mut Rng| block(random, depth - 1);
        match random.u8(..if depth == 0 { 9 } else { 13 }) {
            0 => format!("SetVar 0x800{}, {}\n", random.u8(..4), random.u16(..)),
            1 => format!("Message {}\n", random.u8(..)),
            2 => format!("SetFlag {}\n", random.u16(..)),
            3 => format!("Call block{}\n", random.usize(..BLOCKS)),
            4 => format!("Jump block{}\n", random.usize(..BLOCKS)),
            5 => format!("ApplyMovement {}, action{}\n", random.u8(..), random.usize(..ACTIONS)),
            6 => format!("ApplyMovement Player, action(WalkUp {})\n", random.u8(..3)),
            7 => "End\n".into(),
            8 => "Return\n".into(),
            9 => format!("if {} then\n{}endif\n", condition(random, 2), body(random)),
            10 => format!("if {} then\n{}else\n{}endif\n", condition(random, 1), body(random), body(random)),
            11 => format!("while {} do\n{}endwhile\n", condition(random, 1), body(random)),
            _ => format!("match 0x8000 with\ncase 0:\n{}case 1, 2:\n{}endmatch\n", body(random), body(random)),
        }
    };
    (0..random.usize(1..4)).map(|_| statement(random)).collect()
}

fn program(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let mut parts = Vec::new();
    for number in 0..BLOCKS {
        let header =
            if number < 2 { format!("script block{number} #{}:", number + 1) } else { format!("block{number}:") };
        parts.push(format!("{header}\n{}End\n", block(random, 2)));
    }
    parts.extend(
        (0..ACTIONS)
            .map(|number| format!("action action{number}:\nFaceLeft\nWalkDown {}\nEndMovement\n", random.u8(1..))),
    );
    random.shuffle(&mut parts);
    format!("alias 7 as FLAG_A\n{}", parts.concat())
}

/// With the programs compiled into `bin`.
fn compiled() -> Tree {
    let tree = loose();
    (0..150).for_each(|seed| _ = tree.write(&format!("src/{seed}.rotom"), program(seed)));
    tree.ok(&["compile", "src", "-o", "bin", "-d", "db.json"]);
    tree
}

#[test]
fn a_compiled_program_comes_back_with_no_data() {
    let tree = compiled();
    for (flag, has_structure) in [("-q", true), ("--flat", false)] {
        tree.ok(&["decompile", "bin", "-o", "out", "-d", "db.json", "--deny-warnings", flag]);
        tree.ok(&["compile", "out", "-o", "again", "-d", "db.json", "--deny-warnings"]);
        assert!(files_in(&tree, "again") == files_in(&tree, "bin"));
        let mut sources = files_in(&tree, "out").into_values().map(|text| String::from_utf8(text).unwrap());
        assert_eq!(sources.any(|text| text.contains("endif")), has_structure);
        tree.remove("out").remove("again");
    }
}

#[test]
fn a_changed_binary_comes_back_or_gets_an_offset() {
    let (tree, mut random) = (compiled(), Rng::with_seed(1));
    for (name, mut bytes) in files_in(&tree, "bin") {
        for _ in 0..random.u8(1..4) {
            let (at, any) = (random.usize(..bytes.len()), random.u8(..));
            bytes[at] = random.choice([0, 2, 22, 0xFE, bytes[at].wrapping_add(1), any]).unwrap();
        }
        tree.write(&format!("bin/{name}.bin"), bytes);
    }
    let run = tree.fails(&["decompile", "bin", "-o", "out", "-d", "db.json", "--message-format", "short"]);
    tree.ok(&["compile", "out", "-o", "again", "-d", "db.json"]);
    let again = files_in(&tree, "again");
    assert!(again.len() > 75, "{}", run.stderr);
    for (name, bytes) in files_in(&tree, "bin") {
        let is_refused =
            |line: &str| line.starts_with(&format!("bin/{name}.bin")) && line.contains("error[invalid-bytecode]");
        match again.get(&name) {
            Some(again) => assert!(*again == bytes, "{name}"),
            None => assert!(
                run.stderr.lines().any(|line| is_refused(line) && line.contains("offset")),
                "{name}: {}",
                run.stderr
            ),
        }
    }
}
