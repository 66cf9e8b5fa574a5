//! Layout, names and calls.

use super::{Script, lines, main_script};

#[test]
fn the_table_is_in_slot_order_and_the_code_in_source_order() {
    let script = Script::platinum();
    let rotom = "script B #[2, 4-5]:; script C #3:; LockAll; Shared:; ReleaseAll; End; script A #1:; script A #6:; Jump .Shared";
    let table =
        "ScriptEntry A; ScriptEntry B; ScriptEntry B; ScriptEntry B; ScriptEntry B; ScriptEntry A; ScriptEntryEnd";
    let code = "B:; LockAll; Shared:; ReleaseAll; End; A:; GoTo Shared";
    assert_eq!(script.bytes(&lines(rotom)), script.assembled(&format!("{table}; {code}")));
}

#[test]
fn a_gap_takes_the_next_script() {
    let script = Script::platinum();
    let gapped = script.bytes(&lines("script A #1:; End; script B #4: // allow(slot-gap); Return"));
    assert_eq!(gapped, script.bytes(&lines("script A #1:; End; script B #[2-4]:; Return")));
}

#[test]
fn an_empty_file_is_a_marker() {
    assert_eq!(Script::platinum().bytes(""), [0x13, 0xFD, 0, 0]);
}

#[test]
fn actions_are_aligned_and_inline_ones_come_last() {
    for script in [Script::platinum(), Script::heartgold()] {
        script.same(
            "ApplyMovement 1, action(WalkFastEast 2); ApplyMovement Player, Look; Message 0; \
             ApplyMovement 2, action(; WalkLeft; Delay8 4; EndMovement; ); End; \
             action Look:; FaceUp; EndMovement; Later:; End",
            "ApplyMovement 1, First; ApplyMovement 255, Look; .short MESSAGE; .byte 0; ApplyMovement 2, Second; End; \
             .balign 4, 0; Look:; FaceNorth; EndMovement; End; .balign 4, 0; First:; WalkFastEast 2; EndMovement; \
             Second:; WalkNormalWest; Delay8 4; EndMovement"
                .replace("MESSAGE", if script.stem.starts_with("res") { "44" } else { "45" })
                .as_str(),
        );
    }
}

#[test]
fn aliases_apply_from_where_they_stand() {
    Script::platinum().same(
        "alias 2 as N; alias N * 3 as M; #define K (M + 1); #define TWICE(x) ((x) * 2); PlaySE N; \
         alias 9 as N // allow(shadowed-alias); PlaySE N + K; PlaySE TWICE(N); alias 5 as ITEM_POTION; PlaySE ITEM_POTION; End",
        "PlaySE 2; PlaySE 16; PlaySE 18; PlaySE 5; End",
    );
}

#[test]
fn expressions_have_the_precedence_of_c() {
    Script::platinum().same(
        "PlaySE 2 + 3 * 4; PlaySE (2 + 3) * 4; PlaySE(1 << 2 + 1); PlaySE 6 & 3 | 8; CompareVarToValue 0x8000, -1; PlaySE 7 / 2 % 2; PlaySE true; End",
        "PlaySE 14; PlaySE 20; PlaySE 8; PlaySE 10; CompareVarToValue 0x8000, 0xFFFF; PlaySE 1; PlaySE 1; End",
    );
}

#[test]
fn a_label_and_a_constant_can_share_a_name() {
    Script::platinum().same("GoToIfEq VAR_RESULT, Left, Left; Left:; End", "GoToIfEq VAR_RESULT, 2, Next; Next:; End");
}

#[test]
fn a_result_variable_can_be_left_out_anywhere() {
    Script::platinum().same(
        "GetRandom 10; AddItem(ITEM_POTION, 1); ShowYesNoMenu; GetRandom VAR_0x8000, 3; End",
        "GetRandom VAR_RESULT, 10; AddItem ITEM_POTION, 1, VAR_RESULT; ShowYesNoMenu VAR_RESULT; GetRandom VAR_0x8000, 3; End",
    );
    Script::heartgold().same(
        "Random 10; AddItem 17, 1; ShowYesNoMenu; End",
        "Random VAR_SPECIAL_RESULT, 10; GiveItem 17, 1, VAR_SPECIAL_RESULT; YesNo VAR_SPECIAL_RESULT; End",
    );
}

#[test]
fn the_macro_file_may_be_included_and_other_headers_may_be_left_out() {
    let script = Script::platinum();
    let expected = script.bytes(&main_script("Message 3; RemoveObject 1; End"));
    let body = main_script("Message Lighthouse_Text_Buzz; RemoveObject LOCALID_ROTOM; End");
    let includes = ["macros/scrcmd.inc", "res/text/bank/lighthouse.h", "res/field/events/events_lighthouse.h"];
    assert_eq!(script.bytes(&(includes.map(|path| format!("#include \"{path}\"\n")).concat() + &body)), expected);
    assert_eq!(script.bytes(&body), expected);
}

#[test]
fn a_constant_is_found_in_the_header_that_alone_defines_it() {
    let script = Script::platinum();
    script.tree.write("generated/tides.txt", "TIDE_LOW\nTIDE_HIGH\n");
    script.tree.write("include/constants/sea/winds.h", "enum Wind { WIND_CALM, WIND_GALE = 4, WIND_STORM };\n");
    script.tree.write("include/constants/boats.h", "#define BOAT_OARS 2\n#define BOAT_LIMIT MIN(1, WIND_STORM)\n");
    script.same("PlaySE TIDE_HIGH; PlaySE WIND_STORM; PlaySE BOAT_OARS; End", "PlaySE 1; PlaySE 5; PlaySE 2; End");
    script.tree.write("include/constants/ships.h", "#define BOAT_OARS 40\n");
    assert_eq!(script.codes(&main_script("PlaySE BOAT_OARS; PlaySE BOAT_OARS; End")), ["ambiguous-symbol"]);
    script.same("#include \"constants/ships.h\"; PlaySE BOAT_OARS; End", "PlaySE 40; End");
}

#[test]
fn a_call_that_is_made_again_has_its_own_labels() {
    let script = Script::platinum();
    let calls = "GoToIfEq VAR_RESULT, 1, A; A:; GoToIfEq VAR_RESULT, 1, B; GoToIfEq VAR_RESULT, 2, A; B:; End";
    script.same(calls, calls);
    assert_eq!(script.codes("script A #1:; Call A; Call B; End; action B:; EndMovement"), ["invalid-target"]);
}

#[test]
fn pragmas_reproduce_odd_layouts() {
    let script = Script::platinum();
    let odd = "#pragma table_markers 2; #pragma no_final_padding; script A #1:; End; #pragma u8 7; #pragma unaligned; \
               action B:; EndMovement; #pragma u32 A; #pragma align 2; #pragma u16 -2; #pragma u8 1";
    let expected =
        [4, 0, 0, 0, 0x13, 0xFD, 0x13, 0xFD, 2, 0, 7, 0xFE, 0, 0, 0, 0xF5, 0xFF, 0xFF, 0xFF, 0, 0xFE, 0xFF, 1];
    assert_eq!(script.bytes(&lines(odd)), expected);
    assert_eq!(
        script.bytes(&lines("#pragma table_markers 0; script A #1:; Jump -6")),
        [0, 0, 0, 0, 22, 0, 0xFA, 255, 255, 255, 0, 0]
    );
}

#[test]
fn a_table_can_come_from_another_file() {
    let script = Script::platinum();
    script.tree.write("include/table.h", lines("ScriptEntry B; ScriptEntry A; ScriptEntryEnd"));
    let included = script.bytes(&lines("#pragma table \"table.h\"; A:; LockAll; B:; End"));
    assert_eq!(included, script.bytes(&lines("script A #2:; LockAll; script B #1:; End")));
}

#[test]
fn a_file_gives_the_same_bytes_however_it_was_saved() {
    let script = Script::platinum();
    let clean =
        main_script("if not FLAG_LIGHTHOUSE_LAMP_LIT then; Message \"Café,;    ho!\"; endif; Jump Out; Out:; End");
    let expected = script.bytes(&clean);
    let shouted = ["script", "if", "not", "then", "endif", "Jump", "End"];
    for saved in [
        clean.replace('\n', "\r\n"),
        format!("\u{FEFF}{clean}"),
        clean.trim_end().to_owned(),
        clean.replace("then\n", "then \t\n\t"),
        clean.replace('é', "e\u{301}"),
        shouted.iter().rev().fold(clean.clone(), |text, word| text.replace(word, &word.to_uppercase())),
    ] {
        assert_eq!(script.bytes(&saved), expected, "{saved:?}");
    }
}

#[test]
fn a_lone_file_needs_only_a_database() {
    let script = Script::diamond();
    let source = "#include \"nowhere.h\"; #define GIFT 17; script A #1:; AddItem GIFT, 1; ShowShelf 1, 2, 3; end";
    assert_eq!(script.bytes(&lines(source))[6..], [123, 0, 17, 0, 1, 0, 0x0C, 0x80, 0x84, 3, 10, 0, 3, 0, 2, 0, 0, 0]);
    assert_eq!(script.codes("script A #1:; Message \"Hi\"; Message format(\"Ho\"); End"), ["needs-project"]);
}

#[test]
fn a_shared_script_is_named_by_its_label_and_followed_when_it_moves() {
    let script = Script::platinum();
    let (tree, member) = (&script.tree, "build/res/field/scripts/scr_seq.narc.p/scripts_lighthouse");
    tree.write(
        &script.path(),
        main_script("alias CommonScripts::Common_BagIsFull as FULL; CallCommonScript FULL; End"),
    );
    let called = || {
        tree.ok(&["build", "--deny-warnings"]);
        u16::from_le_bytes(tree.bytes(member)[8..10].try_into().unwrap())
    };
    assert_eq!(called(), 2002);
    let common = "res/field/scripts/scripts_common";
    tree.replace(&format!("{common}.s"), "    ScriptEntry Common_Signpost\n", "");
    assert_eq!(called(), 2001);
    tree.remove(&format!("{common}.s"))
        .write(&format!("{common}.rotom"), lines("script Common_BagIsFull #1:; script Common_GiveItem #2:; End"));
    assert_eq!(called(), 2000);
}

#[test]
fn a_custom_command_takes_text_and_serves_as_a_condition() {
    let script = Script::platinum();
    script
        .tree
        .append("asm/macros/scrcmd.inc", ".macro Riddle answer, text\n.short 900, \\answer\n.byte \\text\n.endm\n");
    let body = "if Riddle(\"Who?\") == 2 then; LockAll; endif; End";
    assert_eq!(script.codes(&main_script(body)), ["invalid-condition"]);
    script.tree.write("rotom.toml", "[commands.custom.Riddle]\nresult = \"answer\"\ntext = \"text\"\n");
    script.same(body, "Riddle VAR_RESULT, 6; GoToIfNe VAR_RESULT, 2, Out; LockAll; Out:; End");
}
