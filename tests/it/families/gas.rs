//! The assembler beside the real one.

use std::process::Command;

use super::random_assembly;
use crate::support::{Run, Tree};

const CONFIG: &str = "[families.field]\nsources = ['scripts']\noutputs = ['ours']\n";

/// The bytes, or the complaints.
type Built = Result<Vec<u8>, String>;

fn stock(tree: &Tree, name: &str) -> Built {
    let source = format!("scripts/{name}.s");
    let steps: [(&str, &[&str]); 2] = [
        ("arm-none-eabi-gcc", &["-c", "-x", "assembler-with-cpp", &source, "-o", "stock.o"]),
        ("arm-none-eabi-objcopy", &["-O", "binary", "--file-alignment", "4", "stock.o", "stock.bin"]),
    ];
    for (program, arguments) in steps {
        let run = Run::of(Command::new(program).args(arguments).current_dir(tree.root()));
        if run.status != Some(0) || !run.stderr.is_empty() {
            return Err(run.stderr);
        }
    }
    Ok(tree.bytes("stock.bin"))
}

/// Builds all of `programs`, and gives what GNU as and we made of each.
fn both(programs: &[String]) -> Vec<(Built, Built)> {
    let tree = Tree::empty();
    tree.write("rotom.toml", CONFIG);
    for (number, program) in programs.iter().enumerate() {
        tree.write(&format!("scripts/{number}.s"), program);
    }
    let said = tree.run(&["--message-format", "short"]).stderr;
    let ours = |number: usize| {
        let (output, source) = (format!("ours/{number}.bin"), format!("scripts/{number}.s"));
        let errors = || said.lines().filter(|line| line.starts_with(&source)).collect();
        tree.exists(&output).then(|| tree.bytes(&output)).ok_or_else(errors)
    };
    (0..programs.len()).map(|number| (stock(&tree, &number.to_string()), ours(number))).collect()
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

/// The file has a program a line. We refuse those after its blank line, which GNU as accepts.
#[test]
#[ignore = "needs arm-none-eabi-gcc"]
fn tool_corners_of_the_syntax_give_the_bytes_of_gnu_as_or_an_error() {
    let mut lines = include_str!("gas_corners.txt").lines();
    let accepted: Vec<&str> = lines.by_ref().take_while(|line| !line.is_empty()).collect();
    let cases: Vec<&str> = accepted.iter().copied().chain(lines).collect();
    let programs: Vec<String> = cases.iter().map(|case| format!("{SHOW}{}\n", case.replace(" ⏎ ", "\n"))).collect();
    let mut differences = Vec::new();
    for (case, (stock, ours)) in cases.iter().zip(both(&programs)) {
        let is_right = if accepted.contains(case) {
            stock.as_ref().ok() == ours.as_ref().ok()
        } else {
            stock.is_ok() && ours.is_err()
        };
        differences.extend((!is_right).then(|| format!("{case}: {stock:?}, ours {ours:?}")));
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
