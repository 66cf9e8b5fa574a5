//! `rotom-build check`.

mod agreement;
mod assembly;
mod baseline;
mod events;
mod kinds;
mod mutants;
mod outline;
mod project;
mod real;
mod real_data;
mod real_story;
mod rotom;
mod scenes;
mod story;
mod text;

use crate::support::Tree;

const CAFE: &str = "res/field/scripts/scripts_saltmarsh_cafe.s";
const CAFE_BANK: &str = "res/text/saltmarsh_cafe.json";

/// The Platinum fixture, with `body` as both of the café's scripts. `|` separates its lines.
/// The café's dialogue ends in `\r`, so that a test of something else need not wait for it.
fn with_script(body: &str) -> Tree {
    let mut source = String::from(
        "#include \"macros/scrcmd.inc\"\n#include \"res/text/bank/saltmarsh_cafe.h\"\n\
         #include \"res/text/bank/lighthouse.h\"\n#include \"res/text/bank/menu_entries.h\"\n\
         #define HELLO SaltmarshCafe_Text_ComeAgain\n    ScriptEntry Main\n    ScriptEntry Main\n    ScriptEntryEnd\nMain:\n",
    );
    for line in body.split('|').map(str::trim) {
        source += &format!("{}{line}\n", if line.ends_with(':') { "" } else { "    " });
    }
    let tree = Tree::fixture("platinum");
    tree.write(CAFE, source);
    leave_the_story_to_the_engine(&tree);
    for end in ["thirsty.", "pearls.", "lighthouse."] {
        tree.replace(CAFE_BANK, &format!("{end}\""), &format!("{end}\\r\""));
    }
    tree
}

/// Lets the engine write the first flags and variables, so that a test of something else need not set what it tests.
fn leave_the_story_to_the_engine(tree: &Tree) {
    let flags = [1, 80, 160, 240]
        .map(|first| format!("VarsFlags_SetFlag(s, {first} + n); FieldSystem_FlagSet(s, {first} + n);\n"));
    let variables = [0x4000, 0x4040, 0x4070]
        .map(|first| format!("TrySetVarToValue(s, {first} + n, v); SetScriptVar(s, {first} + n, v);\n"));
    tree.write("src/story.c", flags.concat() + &variables.concat());
}

/// The codes of what `check` finds, in order.
#[track_caller]
fn codes(tree: &Tree) -> Vec<String> {
    let report = tree.ok(&["check", "--message-format", "short"]).stderr;
    report.lines().filter_map(|line| Some(line.split_once('[')?.1.split_once(']')?.0.to_owned())).collect()
}

#[track_caller]
fn finds(body: &str, expected: &[&str]) {
    assert_eq!(codes(&with_script(body)), expected, "{body}");
}

fn reports(bodies: &[&str]) -> String {
    bodies.iter().map(|body| report(&with_script(body))).inspect(|report| assert_ne!(report, "")).collect()
}

#[track_caller]
fn report(tree: &Tree) -> String {
    tree.ok(&["check", "--quiet"]).stderr
}
