//! Which bank a literal joins, and how a command reaches it.

use super::{Script, main_script};

const PLATINUM_BANKS: &str = "build/res/text/pl_msg.narc.p";

/// Makes a Platinum bank longer by these entries, each the JSON after the id.
fn extend(script: &Script, bank: &str, entries: impl IntoIterator<Item = String>) {
    let path = format!("res/text/{bank}.json");
    let mut json: serde_json::Value = serde_json::from_str(&script.tree.text(&path)).unwrap();
    let messages = json["messages"].as_array_mut().unwrap();
    for text in entries {
        messages.push(serde_json::json!({"id": format!("{bank}_{}", messages.len()), "en_US": text}));
    }
    script.tree.write(&path, json.to_string());
}

fn built_bank(script: &Script, body: &str, bank: &str) -> Vec<u8> {
    script.tree.write(&script.path(), main_script(body)).ok(&["build", "--deny-warnings"]);
    script.tree.bytes(&format!("{PLATINUM_BANKS}/{bank}"))
}

#[test]
fn a_literal_is_stored_as_its_author_would_have_written_it_in_the_bank() {
    let (literals, by_hand) = (Script::platinum(), Script::platinum());
    let body =
        r#"Message "It's \"new['']\n{COLOR, 0, 1}{STRVAR_1 3, 0, 0}"; Message "one,;       two"; Message "one, two"; "#;
    let wrapped = r#"Message format("The lamp has been dark since the storm, and no boat will cross until it burns again."); End"#;
    let stored = [
        "It’s “new”\n{COLOR 1}{STRVAR_1 3, 0, 0}",
        "one, two",
        "The lamp has been dark since the storm,\nand no boat will cross until it burns\u{C}again.",
    ];
    extend(&by_hand, "lighthouse", stored.map(String::from));
    let expected = built_bank(&by_hand, "End", "lighthouse");
    assert_eq!(built_bank(&literals, &format!("{body}{wrapped}"), "lighthouse"), expected);
}

#[test]
fn a_literal_reuses_an_equal_message_or_follows_the_last() {
    Script::platinum().same(
        "Message \"New\"; Message \"I can't say that I blame you.\"; NPCMessage \"Newer\"; Message \"New\"; End",
        "Message 6; Message 2; NPCMessage 7; Message 6; End",
    );
}

#[test]
fn each_operand_has_its_own_bank() {
    Script::platinum().same(
        "MessageFromBank 6, \"Far\"; InitGlobalTextMenu 1, 1, 0, VAR_RESULT; Call Fill; ShowMenu; \
         InitLocalTextMenu 1, 1, 0, VAR_RESULT; AddMenuEntryImm \"EXIT\", 0; ShowMenu; End; Fill:; AddMenuEntryImm \"EXIT\", 0; Return",
        "MessageFromBank 6, 2; InitGlobalTextMenu 1, 1, 0, VAR_RESULT; Call Fill; ShowMenu; \
         InitLocalTextMenu 1, 1, 0, VAR_RESULT; AddMenuEntryImm 6, 0; ShowMenu; End; Fill:; AddMenuEntryImm 3, 0; Return",
    );
}

#[test]
fn an_id_past_a_byte_gets_the_command_that_names_its_bank() {
    Script::heartgold().same(
        "SimpleNPCMsg \"Hi\"; NonNPCMsg \"Ho\"; NPCMsg 259; NPCMsg \"Crate 7\"; End",
        "PlaySE SEQ_SE_DP_SELECT; LockAll; FacePlayer; MsgBoxExtern 3, 260; WaitButton; CloseMsg; ReleaseAll; \
         NonNPCMsgExtern 3, 261; MsgBoxExtern 3, 259; NPCMsg 7; End",
    );
}

#[test]
fn a_command_with_no_wide_form_takes_filler_until_there_is_none() {
    let script = Script::heartgold();
    script.same("GenderMsgBox \"He\", \"She\"; End", "GenderMsgBox 4, 5; End");
    let one_more = main_script("GenderMsgBox \"He\", \"She\"; TrainerTipsEx 2, \"Sign\"; End");
    assert_eq!(script.codes(&one_more), ["message-out-of-reach"]);
}

#[test]
fn a_full_menu_bank_serves_both_kinds_of_menu() {
    let script = Script::platinum();
    extend(&script, "menu_entries", (7..280).map(|number| format!("ENTRY {number}")));
    let jump = "CompareVarToValue VAR_RESULT, 0; GoToIf 1, Main";
    script.same(
        "MenuGlobal(\"NEW\" -> Main)",
        &format!("InitGlobalTextMenu 1, 1, 0, VAR_RESULT, 0; AddMenuEntry 280, 0; ShowMenu; {jump}"),
    );
    script.same(
        "MenuGlobal((\"NEW\", \"Help\") -> Done); Done:; End",
        &format!(
            "OpenMessage; InitGlobalTextListMenu 1, 1, 0, VAR_RESULT, 0; AddListMenuEntry 6, 0, 2; ShowListMenu; {}; Done:; End",
            jump.replace("Main", "Done")
        ),
    );
}

#[test]
fn a_sign_with_a_picture_has_less_room() {
    let script = Script::platinum();
    let text = "\"Saltmarsh Town is to the north of here\"";
    for (call, expected) in [
        (format!("ShowLandmarkSign {text}"), &[][..]),
        (format!("ShowArrowSign {text}"), &["line-too-long"]),
        (format!("ShowArrowSign format({text})"), &[]),
        (format!("Menu(\"{}\" -> Main)", "i".repeat(80)), &["message-too-long"]),
    ] {
        assert_eq!(script.codes(&main_script(&format!("{call}; End"))), expected, "{call}");
    }
}
