//! The assembler beside the real one.

use std::process::Command;

use super::random_assembly;
use crate::support::{Run, Tree};

const CONFIG: &str = "[families.field]\nsources = ['scripts']\noutputs = ['ours']\n";

/// The bytes, or the complaints.
type Built = Result<Vec<u8>, String>;

fn stock(tree: &Tree, name: &str, may_warn: bool) -> Built {
    let source = format!("scripts/{name}.s");
    let steps: [(&str, &[&str]); 2] = [
        ("arm-none-eabi-gcc", &["-c", "-x", "assembler-with-cpp", &source, "-o", "stock.o"]),
        ("arm-none-eabi-objcopy", &["-O", "binary", "--file-alignment", "4", "stock.o", "stock.bin"]),
    ];
    for (program, arguments) in steps {
        let run = Run::of(Command::new(program).args(arguments).current_dir(tree.root()));
        if run.status != Some(0) || !run.stderr.is_empty() && !may_warn {
            return Err(run.stderr);
        }
    }
    Ok(tree.bytes("stock.bin"))
}

fn tree_of(programs: &[String]) -> Tree {
    let tree = Tree::empty();
    for (number, program) in programs.iter().enumerate() {
        tree.write(&format!("scripts/{number}.s"), program);
    }
    tree
}

/// What we make of the first `count` programs of `tree`. `settings` go into its `rotom.toml`.
fn ours(tree: &Tree, count: usize, settings: &str) -> Vec<Built> {
    tree.write("rotom.toml", format!("{settings}\n{CONFIG}"));
    let said = tree.run(&["--message-format", "short"]).stderr;
    let built = |number: usize| {
        let (output, source) = (format!("ours/{number}.bin"), format!("scripts/{number}.s"));
        let errors = || said.lines().filter(|line| line.starts_with(&source)).collect();
        tree.exists(&output).then(|| tree.bytes(&output)).ok_or_else(errors)
    };
    (0..count).map(built).collect()
}

/// Builds all of `programs`, and gives what GNU as and we made of each.
fn both(programs: &[String]) -> Vec<(Built, Built)> {
    let tree = tree_of(programs);
    let ours = ours(&tree, programs.len(), "").into_iter().enumerate();
    ours.map(|(number, ours)| (stock(&tree, &number.to_string(), false), ours)).collect()
}

#[test]
#[ignore = "needs arm-none-eabi-gcc"]
fn tool_random_macros_and_expressions_give_the_bytes_of_gnu_as() {
    let programs: Vec<String> = (0..300).map(random_assembly::program).collect();
    for (seed, (stock, ours)) in both(&programs).into_iter().enumerate() {
        assert!(stock.is_ok() && stock == ours, "seed {seed}: {stock:?}, ours {ours:?}\n{}", programs[seed]);
    }
}

#[test]
#[ignore = "needs arm-none-eabi-gcc"]
fn tool_signed_and_unsigned_numbers_in_an_if_choose_as_in_gcc() {
    const NUMBERS: [&str; 6] = ["3", "3u", "-3", "-3u", "0xFFFFFFFFFFFFFFFD", "(2u > 1)"];
    let programs = ["/", "%", "*", "-", "&", "<", "<=", ">", ">=", "==", "&&", ">> 1 ^"].map(|operator| {
        let pairs = NUMBERS.iter().flat_map(|left| NUMBERS.map(|right| format!("({left} {operator} {right})")));
        let tests = pairs.flat_map(|value| ["< 0", "- 2 < 0", "& 1", "& 2"].map(|ask| format!("{value} {ask}")));
        tests.map(|test| format!("#if {test}\n.byte 1\n#else\n.byte 0\n#endif\n")).collect::<String>()
    });
    for (stock, ours) in both(&programs) {
        assert!(stock.is_ok() && stock == ours, "{stock:?}, ours {ours:?}");
    }
}

/// Shows how its arguments were split.
const SHOW: &str = ".macro Show a=91, b=92, c=93\n.byte \\a, \\b, \\c\n.endm\n.set x, 5\n.set y, 6\n";

/// A line of `gas_corners.txt`: a program, and the bytes that GNU as gives for it or the word `error`.
struct Corner {
    line: &'static str,
    program: String,
    bytes: Option<Vec<u8>>,
}

/// Those that we build as GNU as does; those that we build once their error is allowed; those that we refuse.
fn corners() -> [Vec<Corner>; 3] {
    let corner = |line: &'static str| {
        let (program, result) = line.split_once(" ⇒").unwrap();
        let bytes = result.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).ok()).collect();
        Corner { line, program: format!("{SHOW}{}\n", program.replace(" ⏎ ", "\n")), bytes }
    };
    let mut lines = include_str!("gas_corners.txt").lines();
    [(); 3].map(|()| lines.by_ref().take_while(|line| !line.is_empty()).map(corner).collect())
}

#[track_caller]
fn assert_built(corners: &[Corner], settings: &str, expected: fn(&Corner) -> Option<&Vec<u8>>) {
    let programs: Vec<_> = corners.iter().map(|corner| corner.program.clone()).collect();
    let built = corners.iter().zip(ours(&tree_of(&programs), programs.len(), settings));
    let wrong = built.filter(|(corner, ours)| ours.as_ref().ok() != expected(corner));
    let wrong: Vec<_> = wrong.map(|(corner, ours)| format!("{}, but ours is {ours:02x?}", corner.line)).collect();
    assert!(!corners.is_empty() && wrong.is_empty(), "{}", wrong.join("\n"));
}

/// The corners are not linked, as in older trees.
const UNLINKED: &str = "assembler.unlinked = true\n";
const ALLOWING_ALL: &str = "assembler.unlinked = true\n[lints]\ncomment-in-define = 'allow'\ndivision-by-zero = 'allow'\n\
    invalid-expression = 'allow'\ninvalid-label = 'allow'\nmissing-argument = 'allow'\nundefined-symbol = 'allow'\n\
    unknown-directive = 'allow'\nvalue-out-of-range = 'allow'\n";

#[test]
fn corners_of_the_syntax_give_the_bytes_of_gnu_as() {
    let [plain, ..] = corners();
    assert_built(&plain, UNLINKED, |corner| corner.bytes.as_ref());
    assert_built(&plain, ALLOWING_ALL, |corner| corner.bytes.as_ref());
}

#[test]
fn what_gnu_as_gets_wrong_in_silence_gives_its_bytes_once_allowed() {
    let [_, allowable, _] = corners();
    assert_built(&allowable, UNLINKED, |_| None);
    assert_built(&allowable, ALLOWING_ALL, |corner| corner.bytes.as_ref());
    assert_built(&allowable, &ALLOWING_ALL.replace("allow", "warn"), |corner| corner.bytes.as_ref());
}

#[test]
fn what_we_cannot_follow_is_never_given_other_bytes() {
    let [.., refused] = corners();
    assert_built(&refused, ALLOWING_ALL, |_| None);
}

#[test]
#[ignore = "needs arm-none-eabi-gcc"]
fn tool_the_corners_list_what_gnu_as_gives() {
    let corners: Vec<_> = corners().into_iter().flatten().collect();
    let tree = tree_of(&corners.iter().map(|corner| corner.program.clone()).collect::<Vec<_>>());
    for (number, corner) in corners.iter().enumerate() {
        assert_eq!(stock(&tree, &number.to_string(), true).ok(), corner.bytes, "{}", corner.line);
    }
}
