//! Input far past anything real gets one clear error.

use super::{Script, main_script};

#[test]
fn extreme_input_is_refused() {
    let script = Script::platinum();
    let doubling: String = (1..64).map(|n| format!("#define D{n} (D{0} + D{0})\n", n - 1)).collect();
    for source in [
        "script A #[1-4000000000]:\nEnd".to_owned(),
        "script A #99999999999:\nEnd".to_owned(),
        main_script(&format!("PlaySE {}1{}", "(".repeat(100_000), ")".repeat(100_000))),
        main_script(&format!("PlaySE 1{}", " + 1".repeat(100_000))),
        main_script(&"while true do\n".repeat(100_000)),
        main_script(&"match VAR_RESULT with\ncase 1:\n".repeat(100_000)),
        main_script(&format!("#define D0 1\n{doubling}PlaySE D63")),
        main_script(&format!("End\n{}", "#pragma u8 1\n#pragma align 65536\n".repeat(1000))),
    ] {
        assert_eq!(script.codes(&source), ["limit"], "{}", &source[..20]);
    }
}

#[test]
fn a_file_of_mistakes_is_given_up_on() {
    // All uses of one unknown name count as one mistake.
    let lines: String = (0..20_000).map(|number| format!("PlaySE nothing{number}\n")).collect();
    let codes = Script::platinum().codes(&main_script(&lines));
    assert_eq!((codes.len(), codes.iter().filter(|code| *code == "limit").count()), (101, 1));
}

#[test]
fn only_the_first_warnings_are_shown() {
    let aliases: String = (0..20_000).map(|number| format!("alias 1 as A{number}\n")).collect();
    assert_eq!(Script::platinum().codes(&aliases), ["unused-alias"; 200]);
}

#[test]
fn the_deepest_nesting_and_long_chains_compile() {
    let script = Script::platinum();
    let nested = format!("{}LockAll\n{}End", "if VAR_RESULT then\n".repeat(120), "endif\n".repeat(120));
    assert_eq!(script.bytes(&main_script(&nested)).len(), (6 + 120 * 13 + 4_usize).next_multiple_of(4));
    let chain = format!("if VAR_RESULT then\n{}endif\nEnd", "else if VAR_RESULT then\n".repeat(5000));
    assert_eq!(script.bytes(&main_script(&chain)).len(), (6 + 5001 * 13 + 5000 * 6 + 2_usize).next_multiple_of(4));
}
