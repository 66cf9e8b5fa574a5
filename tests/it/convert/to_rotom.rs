//! From assembly to Rotom.

use super::{CAUSEWAY, EXTRA, HEARTGOLD, PLATINUM, archives, files_ending, heartgold_script, lines};
use crate::support::Tree;

fn with_causeway(code: &str) -> Tree {
    let tree = Tree::fixture("platinum");
    tree.write(&format!("{CAUSEWAY}.s"), format!("#include \"macros/scrcmd.inc\"\n{code}"));
    tree
}

/// Converts there and back with the same archives throughout, and gives the Rotom.
#[track_caller]
fn converted(tree: &Tree, script: &str) -> String {
    let before = archives(tree);
    tree.ok(&["convert", "--flat", &format!("{script}.s")]);
    let rotom = tree.text(&format!("{script}.rotom"));
    assert!(archives(tree) == before, "{rotom}");
    tree.ok(&["convert", "--to", "asm", &format!("{script}.rotom")]);
    assert!(archives(tree) == before, "{}", tree.text(&format!("{script}.s")));
    rotom
}

#[test]
fn a_whole_tree_keeps_its_bytes_and_its_init_scripts() {
    for (name, folder, mark_of_init) in [("platinum", PLATINUM, "_init_"), ("heartgold", HEARTGOLD, "_hdr")] {
        let tree = Tree::fixture(name);
        let (before, sources) = (archives(&tree), files_ending(&tree, folder, ".s"));
        let originals = tree.contents();
        tree.ok(&["convert", "--deny-warnings"]).says("rotom-build init");
        assert!(archives(&tree) == before);
        let (init, code): (Vec<_>, Vec<_>) = sources.into_iter().partition(|name| name.contains(mark_of_init));
        assert_eq!(files_ending(&tree, folder, ".s"), init);
        for path in code.iter().map(|name| format!("{folder}/{name}")) {
            assert_eq!(tree.bytes(&format!(".rotom-backup/{path}")), originals[&path]);
            assert!(!tree.text(&path.replace(".s", ".rotom")).contains("converted_from"));
        }
        let after = tree.contents();
        tree.ok(&["convert"]).says("Converted 0 scripts");
        assert!(tree.contents() == after);
    }
}

#[test]
fn the_lists_of_files_follow() {
    let (platinum, list) = (Tree::fixture("platinum"), format!("{PLATINUM}/meson.build"));
    let before = platinum.text(&list);
    platinum.ok(&["convert", &format!("{CAUSEWAY}.s")]);
    assert_eq!(platinum.text(&list), before.replace("'scripts_causeway.s'", "'scripts_causeway.rotom'"));
    platinum.ok(&["convert", "--to", "asm", &format!("{CAUSEWAY}.rotom")]);
    assert_eq!(platinum.text(&list), before);

    let (heartgold, ignore) = (Tree::fixture("heartgold"), format!("{HEARTGOLD}/.narcignore"));
    heartgold.write(&ignore, "*.s\r\n*.h").ok(&["convert", HEARTGOLD]);
    assert_eq!(heartgold.text(&ignore), "*.s\r\n*.h\r\n*.rotom\r\n");
}

#[test]
fn a_tree_that_is_hooked_in_gets_no_advice_to_be() {
    let tree = Tree::fixture("heartgold");
    tree.ok(&["init"]);
    assert!(!tree.ok(&["convert"]).stderr.contains("rotom-build init"));
}

#[test]
fn names_comments_and_blank_lines_survive() {
    let tree = with_causeway(
        "#include \"res/text/bank/causeway.h\" // its text
#define FARE (0x0A * 2) /* in coins */

/* Who sails,
   and when. */
    ScriptEntry Ferryman @ by the pier
    // Read from either side.
    ScriptEntry Sign
    ScriptEntry Sign
    ScriptEntry Ferryman
    ScriptEntryEnd

Sign: ShowArrowSign Causeway_Text_Sign ; End

@ He talks first.
Ferryman:
    Message /* always */ Causeway_Text_WhereTo


    SetVar VAR_0x8004, FARE + 1 // rounded up
    GoToIfEq VAR_RESULT, TRUE, Sign
    ApplyMovement 0, Pace
    End

    .balign 4, 0 @ for the engine
Pace: @ to and fro
    WalkNormalWest 2
    // A rest.
    Delay8
    EndMovement @ done
",
    );
    insta::assert_snapshot!(converted(&tree, CAUSEWAY));
}

#[test]
fn arguments_mean_what_they_did_to_gnu_as() {
    let tree = with_causeway(&lines(
        "ScriptEntry script | ScriptEntryEnd | .set STEP, 3 | script: | SetVar VAR_RESULT, 1 + 2 << 3
         SetVar VAR_RESULT, 6 + 1 & 3 | SetVar VAR_RESULT 010 | SetVar VAR_RESULT, 'A' | SetVar VAR_RESULT, -STEP
         FadeScreenOut , COLOR_WHITE | GoToIf offset=.Lend, condition=1 | .Lend: | GoTo script",
    ));
    insta::assert_snapshot!(converted(&tree, CAUSEWAY));
}

#[test]
fn what_a_match_needs_is_written_in_the_source() {
    let cases = [
        ("ScriptEntry A | A: | End | .balign 4, 0", "#pragma table_markers 0"),
        ("ScriptEntry A | ScriptEntryEnd | ScriptEntryEnd | A: | End | End", "#pragma table_markers 2"),
        ("ScriptEntry A | ScriptEntryEnd | End | A: | End", "#pragma no_final_padding"),
        ("ScriptEntry A | ScriptEntryEnd | A: | End | .balign 16, 0 | B: | End | End", "#pragma align 16"),
        ("ScriptEntry A | ScriptEntryEnd | A: | End | .byte 2 | .byte 0x0F, 0, 0", "#pragma u8 2, 0x0F, 0, 0"),
        ("ScriptEntry A | ScriptEntryEnd | A: | .short 22 | .long A - . - 4", "#pragma u32 A"),
        ("ScriptEntry A | ScriptEntryEnd | A: | End | .space 4", "#pragma u8 0, 0, 0, 0"),
        ("ScriptEntry A | ScriptEntryEnd | A: | End | End | M: | Delay8 | EndMovement", "#pragma unaligned\naction M:"),
        ("ScriptEntry A | ScriptEntryEnd | A: | End | M: | Delay8 2", "#pragma u16 63, 2 // Delay8 2"),
        (
            "ScriptEntry A | ScriptEntryEnd | A: | ApplyMovement 0, M | End | M: | N: | EndMovement",
            "N:\n    #pragma u16 254",
        ),
    ];
    for (code, expected) in cases {
        let rotom = converted(&with_causeway(&lines(code)), CAUSEWAY);
        assert!(rotom.contains(expected), "{rotom}");
    }
}

#[test]
fn a_generated_table_stays_generated() {
    let add_trainer = |tree: &Tree| {
        let list = tree.text("generated/trainers.txt");
        let (first, rest) = list.split_once('\n').unwrap();
        archives(tree.write("generated/trainers.txt", format!("{first}\nTRAINER_NEWCOMER\n{rest}")))
    };
    let (stock, tree) = (Tree::fixture("platinum"), Tree::fixture("platinum"));
    let before = archives(&stock);
    tree.ok(&["convert"]);
    let after = add_trainer(&tree);
    assert!(after != before && after == add_trainer(&stock));
    tree.ok(&["convert", "--to", "asm"]);
    assert!(
        tree.text(&format!("{PLATINUM}/scripts_battles.s")).contains("#include \"res/trainers/trainer_scripts.h\"")
    );
}

#[test]
fn an_argument_that_metrowerks_drops_becomes_a_comment() {
    let tree = Tree::fixture("heartgold");
    tree.write(&format!("{EXTRA}.s"), heartgold_script("NPCMsg 1, 2 ; it's the first | End"));
    assert!(converted(&tree, EXTRA).contains("NPCMsg 1 // never assembled: 2\n    // it's the first"));
}

#[test]
fn a_file_saved_on_windows_keeps_its_line_ends() {
    let (plain, windows) = (Tree::fixture("platinum"), Tree::fixture("platinum"));
    let [asm, rotom] = ["s", "rotom"].map(|extension| format!("{CAUSEWAY}.{extension}"));
    windows.write(&asm, format!("\u{FEFF}{}", windows.text(&asm).trim_end().replace('\n', " \r\n")));
    plain.ok(&["convert"]);
    windows.ok(&["convert"]);
    assert_eq!(windows.text(&rotom), plain.text(&rotom).replace('\n', "\r\n"));
}

#[test]
fn conditionals_are_carried_over_and_follow_each_define() {
    let code = "ScriptEntry A | ScriptEntryEnd | A: | #ifdef HARD | GoToIfEq VAR_RESULT, 1, B | #if LEVEL > 1 | LockAll \
                | #endif | #elif defined(EASY) | GiveMoney 5 | #else | ReleaseAll | #endif | Noop | B: | End";
    let tree = with_causeway(&lines(code));
    let variants = |extension: &str| {
        let compile = |defines: &[&str]| {
            tree.ok(&[&["compile", &format!("{CAUSEWAY}.{extension}"), "-o", "out.bin"], defines].concat());
            tree.bytes("out.bin")
        };
        [compile(&[]), compile(&["-DHARD"]), compile(&["-DHARD", "-DLEVEL=2"]), compile(&["-DEASY"])]
    };
    let before = variants("s");
    assert!(before.windows(2).all(|pair| pair[0] != pair[1]));
    tree.ok(&["convert", &format!("{CAUSEWAY}.s")]);
    assert_eq!(variants("rotom"), before);

    let code =
        "#define LOOSE 1 + 2 | ScriptEntry A | ScriptEntryEnd | A: | #ifdef HARD | GiveMoney LOOSE * 2 | #endif | End";
    with_causeway(&lines(code)).fails(&["convert", &format!("{CAUSEWAY}.s")]).says("With HARD defined");
}

#[test]
fn a_file_that_cannot_be_converted_is_left_and_the_rest_are_done() {
    let mut said = String::new();
    for code in [
        "#ifdef HARD | B: | #endif",
        ".macro Twice | Noop | Noop | .endm | Twice",
        ".rept 2 | Noop | .endr",
        "1: | GoTo 1b",
        "SetVar VAR_RESULT, A",
        "#define LOOSE 1 + 2 | SetVar VAR_RESULT, LOOSE * 2",
        "Mesage 1",
    ] {
        let tree = with_causeway(&lines(&format!("ScriptEntry A | ScriptEntryEnd | A: | {code} | End")));
        let original = tree.bytes(&format!("{CAUSEWAY}.s"));
        said += &tree.fails(&["convert", "--quiet"]).stderr;
        assert_eq!(tree.bytes(&format!("{CAUSEWAY}.s")), original);
        assert!(!tree.exists(&format!("{CAUSEWAY}.rotom")));
        assert!(tree.exists(&format!("{PLATINUM}/scripts_lighthouse.rotom")));
        assert!(tree.text(&format!("{PLATINUM}/meson.build")).contains("'scripts_causeway.s'"));
    }
    insta::assert_snapshot!(said);
}

#[test]
fn a_dry_run_writes_nothing() {
    let tree = Tree::fixture("platinum");
    let before = tree.contents();
    let said =
        [&["convert", "--dry-run"][..], &["convert", "--dry-run", "--to", "asm"]].map(|line| tree.ok(line).stderr);
    assert!(tree.contents() == before && !tree.exists(".rotom"));
    insta::assert_snapshot!(said.join("\n"));
}

#[test]
fn a_kept_original_is_untouched_and_its_changes_are_noticed() {
    let tree = Tree::fixture("platinum");
    let [asm, rotom] = ["s", "rotom"].map(|extension| format!("{CAUSEWAY}.{extension}"));
    let (built, before) = (archives(&tree), tree.contents());
    tree.ok(&["convert", "--keep"]);
    tree.ok(&["convert"]).says("Converted 0 scripts");
    assert!(archives(&tree) == built);
    let after = tree.contents();
    assert!(before.iter().all(|(path, bytes)| after[path] == *bytes));

    tree.append(&asm, "    Noop\n");
    tree.ok(&["build"]).says("original-changed");
    tree.fails(&["convert", &asm]).says("original-changed");
    tree.fails(&["convert", "--to", "asm", &rotom]).says("original-changed");

    tree.write(&asm, &before[&asm]).ok(&["convert", &asm]);
    assert!(!tree.exists(&asm) && !tree.text(&rotom).contains("converted_from"));
    assert!(archives(&tree) == built);
}

#[test]
fn a_path_that_is_no_script_is_bad_usage() {
    let tree = Tree::fixture("platinum");
    let before = tree.contents();
    let said = ["res/field/scripts/scripts_causway.s", "res/text", "res/field/scripts/scripts_boathouse.s"]
        .map(|path| tree.run(&["convert", &format!("{CAUSEWAY}.s"), path]).expect(2).stderr);
    tree.ok(&["convert", &format!("{PLATINUM}/scripts_init_causeway.s")]).says("it is an init script");
    assert!(tree.contents() == before);
    insta::assert_snapshot!(said.concat());
}
