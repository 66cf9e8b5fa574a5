//! What each form of a `.script` compiles to.

use super::{alone, bytes, compile, lines, saved};
use crate::support::Tree;

#[track_caller]
fn same_in(tree: &Tree, dspre: [&str; 3], rotom: &str) {
    assert_eq!(bytes(tree, "a.script", saved(dspre)), bytes(tree, "b.rotom", lines(rotom)), "{dspre:?}");
}

#[track_caller]
fn same(dspre: [&str; 3], rotom: &str) {
    same_in(&alone(), dspre, rotom);
}

#[track_caller]
fn same_commands(dspre: &str, rotom: &str) {
    same([&format!("Script 1:; {dspre}; End"), "", ""], &format!("script Main #1:; {rotom}; End"));
}

#[test]
fn a_script_header_is_a_slot() {
    let tree = alone();
    let expected = [8, 0, 0, 0, 2, 0, 0, 0, 0x13, 0xFD, 27, 0, 2, 0, 0, 0];
    assert_eq!(bytes(&tree, "a.script", saved(["Script 2:; Return; Script 1:; End", "", ""])), expected);
}

#[test]
fn a_function_header_is_a_label() {
    same(["Script 1:; End", "Function 1:; LockAll; Return", ""], "script script_1 #1:; End; func_1:; LockAll; Return");
}

#[test]
fn an_action_header_is_an_action_that_end_closes() {
    same(
        ["Script 1:; Movement 0 Action#2; End", "", "Action 1:; End; Action 2:; WalkNorth8 0x2; FaceEast 0x1; End"],
        "script script_1 #1:; ApplyMovement 0, action_2; End; action action_1:; EndMovement; \
         action action_2:; WalkNormalNorth 2; FaceEast; EndMovement",
    );
}

#[test]
fn a_reference_to_a_script() {
    same(
        ["Script 1:; Call Script#2; End; Script 2:; Return", "Function 2:; End", ""],
        "script script_1 #1:; Call script_2; End; script script_2 #2:; Return; func_2:; End",
    );
}

#[test]
fn a_reference_to_a_function() {
    for reference in ["Function#7", "function#7", "Function_#7", "7"] {
        same(
            [&format!("Script 1:; Jump {reference}"), "Function 1:; End; Function 7:; Return", ""],
            "script script_1 #1:; Jump func_7; func_1:; End; func_7:; Return",
        );
    }
}

#[test]
fn use_script_after_other_commands_is_a_jump() {
    same(
        ["Script 1:; End; Script 2:; LockAll; UseScript_#1", "Function 1:; UseScript_#2; End", ""],
        "script script_1 #1:; End; script script_2 #2:; LockAll; Jump script_1; func_1:; Jump script_2; End",
    );
}

#[test]
fn a_block_that_is_only_use_script_shares_the_address() {
    same(
        [
            "Script 1:; UseScript_#4; Script 2:; Call Function#1; End; Script 3:; LockAll; End; Script 4:; UseScript_#3 // too",
            "Function 1:; // shared; UseScript_#1",
            "",
        ],
        "script Caller #2:; Call Shared; End; script Shared #[1, 3, 4]:; LockAll; End",
    );
}

#[test]
fn a_descriptor_is_stripped() {
    same_commands("WaitTime Overworld.0 0x800C; WaitTime Move.12 0x800C", "WaitTime 0, 0x800C; WaitTime 12, 0x800C");
}

#[test]
fn arguments_are_separated_by_blanks_or_commas() {
    for arguments in ["17 2 0x8004", "17\t 2   0X8004 ", "17, 2,0x8004"] {
        same_commands(&format!("GiveItem {arguments}"), "AddItem 17, 2, 0x8004");
    }
}

#[test]
fn conditions_have_dspres_spellings() {
    for (code, name) in ["LESS", "EQUAL", "greater", "LESS/EQUAL", "Greater/Equal", "DIFFERENT"].iter().enumerate() {
        same(
            [&format!("Script 1:; JumpIf {name} Function#1; End"), "Function 1:; End", ""],
            &format!("script Main #1:; GoToIf {code}, There; End; There:; End"),
        );
    }
}

#[test]
fn legacy_names_win_in_any_case() {
    same_commands("PlayFanfare 1; playsound 2; WAITFANFARE 3; Menu", "CMD_73 1; CMD_78 2; CMD_75 3; CMD_60");
    same_commands("SetVar 0x8000 0x8001", "CMD_40 0x8000, 0x8001");
}

#[test]
fn commands_and_movements_go_by_number_too() {
    same_commands(
        "96; 0x61; CMD_669 1 2; CMD_104; CMD_29D 1 2; CMD_02C 5",
        "LockAll; ReleaseAll; AddMenuEntry 1, 2; FacePlayer; AddMenuEntry 1, 2; Message 5",
    );
    same(
        ["Script 1:; 94 0 1; 2", "", "Action 1:; 0010 0x3; 00A0 1; 00FE"],
        "script Main #1:; ApplyMovement 0, Walk; End; action Walk:; WalkFastNorth 3; CMD_160 1; EndMovement",
    );
}

#[test]
fn named_values_ignore_case_and_a_trainer_spells_out_its_number() {
    same_commands(
        "Warp player 0 CAMERA Following right; PlayFanfare seq_se_confirm; CheckTrainerFlag TRAINER_PIP_AND_POM_042; \
         CheckTrainerFlag TRAINER_NONE; CheckTrainerFlag TRAINER_A+B_007",
        "Warp 255, 0, 241, 253, 3; PlaySE 1500; CheckTrainerFlag 42; CheckTrainerFlag 0; CheckTrainerFlag 7",
    );
}

#[test]
fn a_first_operand_chooses_the_layout() {
    same_commands("Strength 0; Strength 2 0x800C", "DoStrengthFunc 0; DoStrengthFunc 2, 0x800C");
}

#[test]
fn operands_stay_in_binary_order_where_a_macro_has_another() {
    let dspre = "Script 1:; ListLocalText 1 2 0 1 0x800C; AddListOption 3 255 4; Warp 1 0 2 3 Up; Warp 1 9 2 3 Up; End";
    let expected = bytes(&alone(), "a.script", saved([dspre, "", ""]));
    for settings in ["", "[commands]\nprefer = 'database'"] {
        let tree = Tree::fixture("platinum");
        tree.write("database.json", super::database()).write("rotom.toml", settings);
        assert_eq!(bytes(&tree, "a.script", saved([dspre, "", ""])), expected);
    }
}

#[test]
fn a_decomp_needs_no_database_for_the_common_names() {
    same_in(
        &Tree::fixture("heartgold"),
        [
            "Script 1:; SetVar 0x8000 1; PlayFanfare 5; Message 0; Movement Player Action#1; JumpIf EQUAL Function#1; End",
            "Function 1:; UseScript_#1",
            "Action 1:; FaceNorth 0x1; End",
        ],
        "script Main #1:; CMD_41 0x8000, 1; CMD_73 5; CMD_45 0; CMD_94 255, Turn; CMD_28 1, Main; End; \
         action Turn:; FaceNorth; EndMovement",
    );
}

#[test]
fn how_the_file_was_saved_changes_nothing() {
    let clean =
        saved(["Script 1:; \tCall Function#1; End", "Function 1:; \tMovement 1 Action#1; Return", "Action 1:; End"]);
    let tree = alone();
    let expected = bytes(&tree, "a.script", &clean);
    let variants = [
        clean.replace("\r\n", "\n"),
        clean.replace("\r\n", "\r"),
        format!("\u{FEFF}{}", clean.trim_end()),
        clean.to_lowercase().replace(':', ""),
        clean.replace(":\r\n", " : // why\r\n\r\n").replace("Call ", "Call/* two\r\nlines */"),
        clean.lines().filter(|line| !line.contains("=====")).collect::<Vec<_>>().join("  \n"),
    ];
    for variant in variants {
        assert_eq!(bytes(&tree, "a.script", &variant), expected, "{variant}");
    }
    let wide: Vec<u8> = format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(bytes(&tree, "a.script", wide), expected);
}

#[test]
fn a_block_with_no_ending_runs_on_with_a_warning() {
    let tree = alone();
    let text = saved(["Script 1:; End; Script 2:; LockAll; Script 3:; UseScript_#1", "", ""]);
    compile(&tree, "a.script", text, &[]).expect(0).says("Script 2 does not end");
    let compiled = tree.bytes("out.bin");
    assert_eq!(compiled, bytes(&tree, "b.rotom", lines("script A #[1, 3]:; End; script B #2:; LockAll; Jump A")));
}

#[test]
fn mistakes_are_shown_where_they_stand() {
    let mistakes = [
        "LockAll; Script 1:; End",
        "Script one:; End; Script 0:; End",
        "Script 1:; End; Script 1:; End",
        "Script 1:; Call Function#2; Movement 0 Action#1; UseScript_#5",
        "Script 1:; UseScript_#2; Script 2:; UseScript_#1; Script 3:; UseScript",
        "Script 1:; GiveItem 17 1; LockAll now; JumpIf LESS/EQAL Script#1; Message 1+1; End",
        "Script 1:; Mesage 1; Message 256; Message ITEM_PEARL; Strength 5; 9999; End",
        "Script 1:; End; Action 1:; FaceNorth 1; Action 2:; End 1; End; FaceNorth 1",
        "Script 2:; Message 300; Action 1:; End",
        "Script 1:; End /* open",
    ];
    let tree = alone();
    let shown = mistakes.map(|text| compile(&tree, "a.script", lines(text), &[]).expect(1).stderr);
    assert!(!tree.exists("out.bin"));
    insta::assert_snapshot!(shown.concat());
}

#[test]
fn a_file_of_something_else_is_given_up_on() {
    let run = compile(&alone(), "a.script", "\u{0}\u{1} ?\n".repeat(100_000), &["--message-format", "short"]);
    assert!(run.expect(1).says("error[limit]").stderr.lines().count() < 110);
}

#[test]
fn a_long_chain_of_shared_addresses_is_followed() {
    let chain: String = (1..5000).map(|number| format!("Script {number}:\nUseScript_#{}\n", number + 1)).collect();
    same([&format!("{chain}Script 5000:; End"), "", ""], "script Main #[1-5000]:; End");
}

#[test]
fn any_jumble_of_words_is_compiled_or_refused() {
    let words = "Script 1:|Script 2|Function 1:|Action 1:|script|UseScript_#1|UseScript_#2|UseScript|End|End|Jump|Movement|\
        Strength|Function#1|Action#1|Script#2|0x|-9223372036854775808|4294967296|CMD_|CMD_é|é.1|TRAINER_é_001|/*|*/|//|#|:|2";
    let words: Vec<_> = words.split('|').collect();
    let (tree, mut rng) = (alone(), fastrand::Rng::with_seed(1));
    for file in 0..400 {
        let word = |_| [rng.choice(&words).unwrap(), rng.choice([" ", "\n", "\n", "\r", ""]).unwrap()].concat();
        tree.write(
            &format!("in/{file}.script"),
            format!("Script 1:\n{}", (0..file % 12).map(word).collect::<String>()),
        );
    }
    let run = tree.fails(&["compile", "in", "-o", "out", "-d", "database.json", "--message-format", "short"]);
    for file in 0..400 {
        let is_error = |line: &str| line.starts_with(&format!("in/{file}.script:")) && line.contains("error[");
        assert_ne!(tree.exists(&format!("out/{file}.bin")), run.stderr.lines().any(is_error), "{file}");
    }
}
