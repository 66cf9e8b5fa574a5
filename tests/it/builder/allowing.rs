//! Errors that the stock tools pass over, and the ways to allow them.

use insta::assert_snapshot;

use super::{LIGHTHOUSE, LIGHTHOUSE_MEMBER, complaints, lone_script};
use crate::support::Tree;

const MACROS: &str = "asm/macros/scrcmd.inc";
const BOATHOUSE: &str = "res/field/scripts/scripts_boathouse.rotom";
const BOATHOUSE_MEMBER: &str = "build/res/field/scripts/scr_seq.narc.p/scripts_boathouse";
/// With one argument it is a whole `LockAll`.
const SHORTENED: &str = "\n.macro Freeze a, b\n.short SCRCMD_LOCKALL + \\a\n.long \\b\n.endm\n";
const ALLOW: &str = " // allow(missing-argument)";

fn with_short_calls(macro_text: &str, comment: &str) -> Tree {
    let tree = Tree::fixture("platinum");
    tree.append(MACROS, macro_text);
    for script in [LIGHTHOUSE, BOATHOUSE] {
        tree.write(script, tree.text(script).replacen("LockAll", &format!("Freeze 0{comment}"), 1));
    }
    tree
}

#[test]
fn the_error_says_how_to_allow_it() {
    assert_snapshot!(complaints(&with_short_calls(SHORTENED, "")));
}

#[test]
fn each_way_of_allowing_gives_the_stock_bytes_in_every_command() {
    let stock = Tree::fixture("platinum");
    stock.ok(&[]);
    let by_table = with_short_calls(SHORTENED, "");
    by_table.write("rotom.toml", "[lints]\nmissing-argument = 'allow'\n");
    let at_the_call = with_short_calls(SHORTENED, ALLOW);
    let on_the_line = with_short_calls(&SHORTENED.replace("\\b", &format!("\\b{ALLOW}")), "");
    let on_the_macro = with_short_calls(&SHORTENED.replace("a, b", &format!("a, b{ALLOW}")), "");
    for tree in [by_table, at_the_call, on_the_line, on_the_macro] {
        let commands: [&[&str]; 8] = [
            &["build"],
            &["verify"],
            &["check"],
            &["compile", LIGHTHOUSE, "-o", "one.bin"],
            &["preview", LIGHTHOUSE],
            &["run", LIGHTHOUSE, "--choose", "1"],
            &["convert", LIGHTHOUSE],
            &["build"],
        ];
        for command in commands {
            let said = tree.run(command).stderr;
            assert!(!said.contains("missing-argument") && !said.contains("conversion-differs"), "{command:?}: {said}");
        }
        assert!(!tree.exists(LIGHTHOUSE));
        assert_eq!(tree.bytes("one.bin"), stock.bytes(LIGHTHOUSE_MEMBER));
        for member in [LIGHTHOUSE_MEMBER, BOATHOUSE_MEMBER] {
            assert_eq!(tree.bytes(member), stock.bytes(member));
        }
    }
}

#[test]
fn warn_builds_and_keeps_saying_so() {
    let tree = with_short_calls(SHORTENED, "");
    tree.write("rotom.toml", "[lints]\nmissing-argument = 'warn'\n");
    let [cold, warm] = [(); 2].map(|()| tree.ok(&["-q", "--message-format", "short"]).stderr);
    assert_eq!((cold.matches("warning[missing-argument]").count(), &cold), (2, &warm));
    tree.write("rotom.toml", "").fails(&[]).says("error[missing-argument]");
}

#[test]
fn allowed_errors_do_not_count_towards_the_limit() {
    for (settings, comment) in [("lints.value-out-of-range = 'warn'", ""), ("", " @ allow(value-out-of-range)")] {
        let tree = lone_script("gnu", (0..300).map(|n| format!(".byte {}{comment}\n", 256 + n)).collect::<String>());
        tree.append("rotom.toml", settings).ok(&[]);
        assert_eq!(tree.bytes("src/a.bin"), (0..300).map(|n| n as u8).collect::<Vec<_>>());
    }
}

#[test]
fn an_allowed_error_in_the_prelude_hides_no_other() {
    let tree = Tree::fixture("platinum");
    tree.append(MACROS, "#defin SPARE 1 // allow(unknown-directive)\n");
    assert_eq!(tree.ok(&["-q"]).stderr, "");
    tree.append(LIGHTHOUSE, ".byte SPARE\n").fails(&[]).says("Undefined symbol: 'SPARE'");
    tree.replace(MACROS, " // allow(unknown-directive)", "").fails(&[]).says("error[unknown-directive]");
}

#[test]
fn an_undefined_name_can_be_allowed_only_where_the_stock_build_does_not_link() {
    let tree = lone_script("gnu", ".short 7, ABSENT\n");
    tree.append("rotom.toml", "lints.undefined-symbol = 'allow'\n").fails(&[]).says("[lints] has no effect here");
    tree.append("rotom.toml", "assembler.unlinked = true\n").ok(&[]);
    assert_eq!(tree.bytes("src/a.bin"), [7, 0, 0, 0]);
}

#[test]
fn naming_an_error_that_cannot_be_allowed_says_so() {
    let tree = lone_script("gnu", ".byte 1\n");
    tree.append("rotom.toml", "[lints]\nunknown-command = 'allow'\n");
    assert_snapshot!(tree.ok(&["-q"]).stderr);
}

#[test]
fn the_table_reaches_the_settings_and_the_notes_of_a_command() {
    let tree = Tree::fixture("platinum");
    tree.write("rotom.toml", "colour = 1\n").ok(&["convert", LIGHTHOUSE]).says("unknown-key").says("not-hooked-in");
    let tree = Tree::fixture("platinum");
    tree.write("rotom.toml", "colour = 1\n[lints]\nunknown-key = 'allow'\nnot-hooked-in = 'allow'\n");
    let said = tree.ok(&["convert", LIGHTHOUSE]).stderr + &tree.ok(&["--deny-warnings"]).stderr;
    assert!(!said.contains("unknown-key") && !said.contains("not-hooked-in"), "{said}");
}

#[test]
fn deny_acts_on_check_only() {
    let tree = Tree::fixture("platinum");
    tree.append(LIGHTHOUSE, "#warning soon\n").write("rotom.toml", "lints.warning-directive = 'deny'\n");
    tree.ok(&[]).says("warning[warning-directive]");
    tree.fails(&["check"]).says("error[warning-directive]");
}

#[test]
fn a_comment_above_a_string_allows_its_warning_and_words_inside_it_do_not() {
    let warns = |above: &str, inside: &str| {
        let tree = Tree::fixture("platinum");
        let long = "W".repeat(60);
        tree.append(BOATHOUSE, &format!("\nWide:\n    {above}\n    Message \"{inside}{long}\"\n    End\n"));
        ["build", "check"].map(|command| tree.run(&[command]).stderr.contains("line-too-long]"))
    };
    assert_eq!(warns("// allow(line-too-long)", ""), [false, false]);
    assert_eq!(warns("", "Yes/no: allow(line-too-long) allow(message-line-too-long) "), [true, true]);
}
