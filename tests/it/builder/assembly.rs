//! Headers and the assembler, by the bytes that they give.

use super::{LIGHTHOUSE, LIGHTHOUSE_MEMBER, build_folder, built, lone_script};
use crate::support::{Tree, narc_members};

fn bytes(dialect: &str, source: &str) -> Vec<u8> {
    let tree = lone_script(dialect, source);
    assert_eq!(tree.ok(&["-q"]).stderr, "");
    tree.bytes("src/a.bin")
}

#[test]
fn the_preprocessor_has_every_directive() {
    let source = "#define TWICE(x) ((x) * 2)\n#define JOIN(a, b) a ## b\n#define AB 7\n.byte TWICE(1 + 2), JOIN(A, B)\n\
        #undef AB\n#ifdef AB\n.byte 0\n#elif defined(TWICE) && !defined JOINED\n.byte 1\n#else\n#error no\n#endif\n\
        #if 1 + 2 << 1 == 6\n.byte 2\n#endif\n#define LONG 1, \\\n 2\n.byte LONG /* gone\n too */ // and this\n";
    assert_eq!(bytes("gnu", source), [6, 7, 1, 2, 1, 2]);
}

#[test]
fn an_unsigned_number_makes_the_test_of_an_if_unsigned() {
    let cases = [
        ("-1 < 0", 1),
        ("-1 < 0u", 0),
        ("NAME - 1UL > 0", 1),
        ("0xFFFFFFFFFFFFFFFF > 0", 1),
        ("~0u >> 63 == 1", 1),
        ("-2 >> 1u == -1", 1),
        ("-2 / 2u > 0", 1),
        ("-1 % 10lu == 5", 1),
        ("(1u < 2) - 2 < 0", 1),
        ("!1u - 1 < 0", 1),
        ("(1 ? -1 : 0u) < 0", 0),
        ("'u' - 200 < 0", 1),
    ];
    let source = cases.map(|(test, _)| format!("#if {test}\n.byte 1\n#else\n.byte 0\n#endif\n")).concat();
    assert_eq!(bytes("gnu", &source), cases.map(|(_, holds)| holds));
}

#[test]
fn includes_follow_the_search_path_and_their_guards() {
    let tree = lone_script("gnu", "#include \"v.h\"\n#include \"v.h\"\n#include <v.h>\n");
    tree.write("src/v.h", "#pragma once\n.byte 1\n").write("include/v.h", ".byte 2\n").ok(&[]);
    assert_eq!(tree.bytes("src/a.bin"), [1, 2]);
}

#[test]
fn enums_count_on_and_use_the_precedence_of_c() {
    let tree = lone_script("gnu", "#include \"e.h\"\n.byte A, B, C, D, E\n");
    let header = "#define BASE 3\nenum Kind {\n A = BASE, B,\n C = 1 + 2 << 1, D = -(A + B) + 9 };\ntypedef enum { E = D } Other;\n";
    tree.write("include/e.h", header).ok(&[]);
    assert_eq!(tree.bytes("src/a.bin"), [3, 4, 6, 2, 2]);
}

#[test]
fn defines_from_the_command_line_reach_the_script() {
    let tree = lone_script("gnu", ".byte ON, LEVEL\n");
    tree.ok(&["-DON", "-D", "LEVEL=9"]);
    assert_eq!(tree.bytes("src/a.bin"), [1, 9]);
    tree.run(&["-D", "9=1"]).expect(2).says("NAME=VALUE");
}

#[test]
fn each_dialect_has_its_own_precedence_and_comments() {
    assert_eq!(bytes("gnu", ".byte 1 + 2 << 3; .byte 1 == 1 @ .byte 9\n"), [17, 0xFF]);
    assert_eq!(bytes("metrowerks", ".byte 1 + 2 << 3; .byte 9\n.byte 1 == 1\n"), [24, 1]);
}

#[test]
fn macros_take_defaults_keywords_and_any_case() {
    let macros = ".macro Pair a, b=5\n.byte \\a, \\b\n.endm\n";
    assert_eq!(bytes("gnu", &format!("{macros}Pair 1\npair 2 3\nPAIR b=1, a=4\n")), [1, 5, 2, 3, 4, 1]);
    assert_eq!(bytes("metrowerks", &format!("{macros}Pair 1 + 1, 3, 99\n")), [2, 3]);
}

#[test]
fn a_jump_counts_from_the_end_of_its_operand() {
    assert_eq!(
        bytes("gnu", "Back:\n.long On - . - 4\n.byte 7\nOn:\n.long Back - . - 4\n"),
        [1, 0, 0, 0, 7, 0xF7, 0xFF, 0xFF, 0xFF]
    );
}

#[test]
fn only_a_gnu_code_section_is_padded_at_its_end() {
    let body = ".balign 4, 0\n.byte 1\n";
    assert_eq!(bytes("gnu", body), [1, 0, 0, 0]);
    assert_eq!(bytes("gnu", &format!(".data\n{body}")), [1]);
    assert_eq!(bytes("gnu", ".byte 1\n"), [1]);
}

#[test]
fn a_rotom_file_takes_the_place_of_its_assembly() {
    let (assembly, rotom) = (Tree::fixture("platinum"), Tree::fixture("platinum"));
    let flat = "#include \"macros/scrcmd.inc\"\nScriptEntry Keeper\nScriptEntryEnd\nKeeper:\nLockAll\nSetVar VAR_RESULT, 3\nReleaseAll\nEnd\n.balign 4, 0\n";
    assembly.write(LIGHTHOUSE, flat).ok(&[]);
    let script =
        "alias 3 as THREE\nscript Keeper #1:\n    LockAll\n    SetVar VAR_RESULT, THREE\n    ReleaseAll\n    End\n";
    rotom.remove(LIGHTHOUSE).write(&LIGHTHOUSE.replace(".s", ".rotom"), script).ok(&[]);
    assert_eq!(build_folder(&rotom), build_folder(&assembly));
    assert_eq!(narc_members(&rotom.bytes(super::SCRIPT_ARCHIVE))[2], rotom.bytes(LIGHTHOUSE_MEMBER));
}

/// Each of these lines, put before the include, changes what the macro file would mean.
#[test]
fn sharing_the_prelude_changes_no_byte_and_no_message() {
    let preludes = [
        "",
        "#define VAR_RESULT 5\n",
        "#define Message MessageInstant\n",
        "#include \"constants/scrcmd.h\"\n",
        ".macro End\n.endm\n",
        ".set SCRCMD_END, 9\n",
        "_start:\n",
        ".long 1\n",
        ".data\n",
        "#include \"macros/scrcmd.inc\"\n",
        ".if 0\n",
    ];
    for prelude in preludes {
        let results = ["false", "true"].map(|unshared| {
            let tree = Tree::fixture("platinum");
            tree.write("rotom.toml", format!("assembler.unshared = {unshared}"));
            let run = tree.write(LIGHTHOUSE, prelude.to_owned() + &tree.text(LIGHTHOUSE)).run(&["-q"]);
            (run.status, run.stderr, build_folder(&tree))
        });
        assert!(results[0] == results[1], "{prelude}\n{}\n{}", results[0].1, results[1].1);
    }
}

#[test]
fn compile_gives_what_a_build_gives() {
    let tree = built("platinum");
    tree.ok(&["compile", LIGHTHOUSE, "-o", "one.bin"]);
    tree.ok(&["compile", "res/field/scripts", "-o", "all"]);
    assert_eq!(tree.bytes("one.bin"), tree.bytes(LIGHTHOUSE_MEMBER));
    assert_eq!(tree.bytes("all/scripts_lighthouse.bin"), tree.bytes(LIGHTHOUSE_MEMBER));
    for source in [LIGHTHOUSE, "include/constants/menu.h", "Rotom.TOML"] {
        tree.run(&["compile", LIGHTHOUSE, "-o", source]).expect(2).says("named like a source");
    }
}

#[test]
fn what_gnu_as_only_warns_of_is_a_warning() {
    let tree = lone_script("gnu", ".endm\n.space -1\n.byte 7\n");
    let said = tree.ok(&["-q", "--message-format", "short"]).stderr;
    assert_eq!((said.matches("warning[ignored-directive]").count(), tree.bytes("src/a.bin")), (2, vec![7]));
}

#[test]
fn warnings_never_stop_a_script() {
    let redefinitions: String = (0..700).map(|value| format!("#define A {value}\n")).collect();
    let tree = lone_script("gnu", redefinitions + ".short A\n");
    tree.ok(&[]);
    assert_eq!(tree.bytes("src/a.bin"), 699_u16.to_le_bytes());
}

#[test]
fn a_script_can_ask_for_files_and_for_parts_of_them() {
    let source = "#if __has_include(\"v.h\") && !__has_include(<w.h>)\n.incbin \"v.h\", 1, 2\n#endif\n.byte 9\n";
    let tree = lone_script("gnu", source);
    tree.write("include/v.h", "abcd").ok(&[]);
    assert_eq!(tree.bytes("src/a.bin"), b"bc\x09");
    tree.write("include/w.h", "").ok(&[]);
    assert_eq!(tree.bytes("src/a.bin"), [9]);
}

/// The preprocessor has finished before any tool reads the enum.
#[test]
fn an_if_does_not_know_the_members_of_an_enum() {
    let source = "enum { ONE = 1 };\n#if ONE || defined(ONE)\n.byte 0\n#endif\n#ifndef ONE\n.byte ONE\n#endif\n";
    assert_eq!(bytes("gnu", source), [1]);
}

#[test]
fn only_gnu_as_says_that_it_is() {
    let source = "#if defined __GNUC__ && __arm__\n.byte 1\n#endif\n.byte '\\0', __LINE__\n";
    assert_eq!((bytes("gnu", source), bytes("metrowerks", source)), (vec![1, b'0', 4], vec![0, 4]));
}
