//! Init scripts in JSON.

use super::{PLATINUM_PREAMBLE, Script, codes};
use crate::support::Tree;

fn init_script() -> Script {
    Script::replacing(Tree::fixture("platinum"), "res/field/scripts/scripts_init_lighthouse", PLATINUM_PREAMBLE)
}

fn frame_table(variable: &str) -> String {
    let row = format!(r#"{{"var": {variable}, "value": 0, "script_id": 1}}"#);
    format!(r#"{{"header_entries": [{{"type": "on_var_condition"}}], "var_conditions": [{row}]}}"#)
}

#[test]
fn json_equals_the_macros_with_numbers_or_names() {
    let script = init_script();
    let expected = script.assembled(
        "InitScriptEntry_OnLoad 2002; InitScriptEntry_OnFrameTable Rows; InitScriptEntry_OnTransition 2; \
         InitScriptEntry_OnResume 1; InitScriptEntryEnd; Rows:; InitScriptGoToIfEqual 16450, 18, 1; \
         InitScriptFrameTableEnd; InitScriptEnd",
    );
    let names = ["CommonScripts::Common_BagIsFull", "Lighthouse_Rotom", "VAR_LIGHTHOUSE_STATE", "ITEM_POTION + 1"];
    for [shared, own, variable, value] in
        [["2002", "2", "16450", "18"].map(String::from), names.map(|name| format!("{name:?}"))]
    {
        let json = format!(
            r#"{{"header_entries": [{{"type": "on_load", "script_id": {shared}}}, {{"type": "on_var_condition"}},
                {{"type": "on_transition", "script_id": {own}}}, {{"type": "on_resume", "script_id": 1}}],
                "var_conditions": [{{"var": {variable}, "value": {value}, "script_id": 1}}]}}"#
        );
        assert_eq!(script.bytes_of("json", json.as_bytes()), expected);
    }
    assert_eq!(script.bytes_of("json", b"{}"), [0; 4]);
}

#[test]
fn only_heartgold_reads_a_variable_whose_low_byte_is_zero() {
    for (script, expected) in [
        (init_script(), &["invalid-init-script"][..]),
        (Script::diamond(), &["invalid-init-script"]),
        (Script::heartgold(), &[]),
    ] {
        let run = script.run_compiler("json", frame_table("16384").as_bytes(), &["--message-format", "short"]);
        assert_eq!(codes(&run), expected);
    }
}

#[test]
fn mistakes() {
    let script = init_script();
    let faulty = r#"{
  "header_entries": [
    {"type": "on_transtion", "script_id": 1},
    {"type": "on_load"},
    {"type": "on_load", "script_id": "Lighthouse_Keper"}
  ],
  "var_conditions": [
    {"var": "VAR_LIGHTHOUSE_STAT", "value": 70000, "script_id": 1.5}
  ]
}"#;
    let files = [faulty, "{\"header_entries\": [],}", "{\"headers\": []}"];
    let reports = files.map(|json| script.run_compiler("json", json.as_bytes(), &[]).expect(1).stderr);
    insta::assert_snapshot!(reports.concat());
}
