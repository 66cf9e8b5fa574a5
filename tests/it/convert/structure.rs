//! Recovering `if`, `while` and `match`.

use super::{EXTRA, HEARTGOLD, archives, heartgold_script, lines};
use crate::support::{Tree, repeats};

const NAMES: [(&str, &str); 4] =
    [("$A", "VAR_SPECIAL_x8004"), ("$B", "VAR_SPECIAL_x8005"), ("$R", "VAR_SPECIAL_RESULT"), ("$F", "FLAG_TEST")];

fn spelled(code: &str) -> String {
    NAMES.iter().fold(code.to_owned(), |code, (short, name)| code.replace(short, name))
}

/// Each case is assembly, and the Rotom that it has to become.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let tree = Tree::fixture("heartgold");
    let path = |number: usize, extension: &str| format!("{HEARTGOLD}/scr_seq_{:04}.{extension}", 9 + number);
    for (number, (code, _)) in cases.iter().enumerate() {
        tree.write(&path(number, "s"), format!("#define FLAG_TEST 100\n{}", heartgold_script(&spelled(code))));
    }
    let before = archives(&tree);
    tree.ok(&["convert"]);
    assert!(archives(&tree) == before);
    for (number, (_, expected)) in cases.iter().enumerate() {
        let rotom = tree.text(&path(number, "rotom"));
        let code = rotom.split_once("script Main #1:\n").unwrap().1.trim_end();
        assert_eq!(lines(&code.replace('\n', "|")), lines(&spelled(expected)), "case {number}");
    }
}

#[test]
fn conditions() {
    check(&[
        ("Compare $A, 1 | GoToIfNe _0010 | Noop | _0010: | End", "if $A == 1 then | Noop | endif | End"),
        ("Compare $A, $B | GoToIfLt _0010 | Noop | _0010: | End", "if $A >= $B then | Noop | endif | End"),
        ("GoToIfSet $F, _0010 | Noop | _0010: | End", "if not $F then | Noop | endif | End"),
        ("GoToIfUnset 77, _0010 | Noop | _0010: | End", "if CheckFlag(77) then | Noop | endif | End"),
        ("GoToIfDefeated 3, _0010 | Noop | _0010: | End", "if not CheckTrainerFlag(3) then | Noop | endif | End"),
        (
            "GoToIfUnset $F, _0020 | Compare $A, 1 | GoToIfEq _0010 | Compare $B, 2 | GoToIfLe _0020 | _0010: | Noop | _0020: | End",
            "if $F and ($A == 1 or $B > 2) then | Noop | endif | End",
        ),
        (
            "HasItem 4, 1, $R | Compare $R, TRUE | GoToIfNe _0010 | Noop | _0010: | End",
            "if HasItem(4, 1) == TRUE then | Noop | endif | End",
        ),
        // The result is used again, so its name has to be seen.
        (
            "Random $R, 4 | Compare $R, 0 | GoToIfEq _0010 | BufferInt 0, $R | _0010: | End",
            "Random $R, 4 | if $R != 0 then | BufferInt 0, $R | endif | End",
        ),
    ]);
}

#[test]
fn branches_loops_and_cases() {
    check(&[
        (
            "GoToIfUnset $F, _0010 | Noop | GoTo _0030 | | _0010: | Compare $A, 1 | GoToIfNe _0020 | Dummy | GoTo _0030 | | _0020: | LockAll | _0030: | End",
            "if $F then | Noop | else if $A == 1 then | Dummy | else | LockAll | endif | End",
        ),
        (
            "_0010: | Compare $A, 9 | GoToIfGe _0040 | GoToIfUnset $F, _0020 | GoTo _0040 | _0020: | Compare $B, 0 | GoToIfNe _0030 | GoTo _0010 | _0030: | AddVar $A, 1 | GoTo _0010 | _0040: | End",
            "while $A < 9 do | if $F then | break | endif | if $B == 0 then | continue | endif | AddVar $A, 1 | endwhile | End",
        ),
        (
            "Switch $A | Case 0, Main | Case 1, Other | GoTo Main | Other: | End",
            "Switch $A | match VAR_SPECIAL_x8008 with | case 0: | GoTo Main | case 1: | GoTo Other | else: | GoTo Main | endmatch | Other: | End",
        ),
        (
            "Compare $A, 0 | GoToIfNe _0010 | Noop | GoTo _0030 | _0010: | Compare $A, 1 | GoToIfNe _0020 | Dummy | GoTo _0030 | _0020: | Compare $A, 2 | GoToIfNe _0030 | LockAll | _0030: | End",
            "match $A with | case 0: | Noop | case 1: | Dummy | case 2: | LockAll | endmatch | End",
        ),
    ]);
}

#[test]
fn comments_and_meaningful_labels_stay() {
    check(&[
        (
            "; why | Compare $A, 1 ; first | GoToIfNe _0010 | ; inside | Noop ; beside | _0010: ; after | End",
            "// why | if $A == 1 then // first | // inside | Noop // beside | endif | // after | End",
        ),
        ("GoToIfSet $F, Leave | Noop | Leave: | End", "if not $F then | Noop | endif | Leave: | End"),
        (
            "GoToIfSet $F, _0010 | Noop | _0010: | Dummy | GoTo _0010",
            "if not $F then | Noop | endif | _0010: | Dummy | GoTo _0010",
        ),
    ]);
}

#[test]
fn jumps_stay_where_a_structure_would_read_worse_or_compile_otherwise() {
    let flat = [
        "GoToIfSet $F, GiveReward | Noop | End | GiveReward: | End",
        "Compare $A, 1 | GoToIfEq Main | End",
        "GoToIfSet $F, _0020 | Call _0010 | End | _0010: | Return | _0020: | End",
        "CompareVarToValue $A, $B | GoToIfNe _0010 | Noop | _0010: | End",
        "Compare $A, $F | GoToIfNe _0010 | Noop | _0010: | End",
        "CheckFlag $F | GoToIfNe _0010 | Noop | _0010: | End",
    ];
    check(&flat.map(|code| (code, code)));
    // The assembly had this oddity already, so converting it adds no warning.
    check(&[(
        "GoTo _0010 | GoToIfSet $F, _0020 | Noop | _0010: | Dummy | _0020: | End",
        "GoTo _0010 | GoToIfSet $F, _0020 // allow(unreachable-code) | Noop | _0010: | Dummy | _0020: | End",
    )]);
}

#[test]
fn flat_turns_it_off() {
    let tree = Tree::fixture("heartgold");
    tree.write(&format!("{EXTRA}.s"), heartgold_script("GoToIfSet 100, _0010 | Noop | _0010: | End"))
        .ok(&["convert", "--flat"]);
    assert!(tree.text(&format!("{EXTRA}.rotom")).contains("GoToIfSet 100, _0010"));
}

fn random_condition(random: &mut fastrand::Rng, depth: usize) -> String {
    match random.usize(..if depth == 0 { 3 } else { 5 }) {
        0 => format!("{}CheckFlag({})", random.choice(["", "not "]).unwrap(), random.u8(1..)),
        1 => format!("$A {} {}", random.choice(["==", "!=", "<", ">="]).unwrap(), random.u8(..4)),
        2 => format!("Random({}) > $B", random.u8(2..)),
        kind => {
            let [left, right] = [(); 2].map(|()| random_condition(random, depth - 1));
            format!("({left} {} {right})", if kind == 3 { "and" } else { "or" })
        }
    }
}

fn random_block(random: &mut fastrand::Rng, depth: usize, in_loop: bool) -> String {
    let statement = |random: &mut fastrand::Rng| {
        let (kind, condition) = (random.usize(..if depth == 0 { 4 } else { 9 }), random_condition(random, 2));
        let mut inner = |in_loop| random_block(random, depth - 1, in_loop);
        match kind {
            0 if in_loop => "break".into(),
            0 => "Jump Main".into(),
            1 => "ApplyMovement 0, action(WalkDown 2) // in place".into(),
            2 | 3 => format!("AddVar $B, {kind}"),
            4 | 5 => format!("if {condition} then | {} | endif", inner(in_loop)),
            6 => format!("if {condition} then | {} | else | {} | endif", inner(in_loop), inner(in_loop)),
            7 => format!("while {condition} do | {} | endwhile", inner(true)),
            _ => format!("match $A with | case 0, 5: | {} | case 1: | {} | endmatch", inner(in_loop), inner(in_loop)),
        }
    };
    (0..random.usize(1..4)).map(|_| statement(random)).collect::<Vec<_>>().join(" | ")
}

#[test]
fn random_programs_go_to_assembly_and_back_with_their_bytes_and_most_of_their_shape() {
    let tree = Tree::fixture("heartgold");
    // A random program may have code after a `break` or an `End`, and may ask whether a variable is below 0.
    tree.write("rotom.toml", "[lints]\nunreachable-code = \"allow\"\nunsigned-comparison = \"allow\"\n");
    for seed in 0..repeats(30) {
        let code = random_block(&mut fastrand::Rng::with_seed(seed as u64), 3, false);
        tree.write(
            &format!("{HEARTGOLD}/scr_seq_{:04}.rotom", 9 + seed),
            lines(&spelled(&format!("script Main #1: | {code} | End"))),
        );
    }
    let before = archives(&tree);
    tree.ok(&["convert", "--to", "asm"]);
    assert!(archives(&tree) == before);
    let said = tree.ok(&["convert", HEARTGOLD, "--message-format", "json"]).stdout;
    assert!(archives(&tree) == before);
    let summary: serde_json::Value = serde_json::from_str(said.lines().last().unwrap()).unwrap();
    let [all, structured] = ["conditional_jumps", "structured_jumps"].map(|key| summary[key].as_u64().unwrap());
    assert!(all > 100 && structured * 4 > all * 3, "{summary}");
}
