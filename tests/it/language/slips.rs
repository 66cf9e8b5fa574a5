//! Ordinary lines that would compile to something else than a reader expects, and the fixes for them.

use serde_json::Value;

use super::{Script, main_script};

const INIT_SCRIPT: &str = "res/field/scripts/scripts_init_lighthouse.s";

fn file(body: &str) -> String {
    main_script(&format!("{body}; End"))
}

/// The one diagnostic that a file gets.
#[track_caller]
fn diagnostic(script: &Script, source: &str) -> Value {
    let run = script.run_compiler("rotom", source.as_bytes(), &["--message-format", "json"]);
    let objects = run.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let mut found: Vec<_> = objects.filter(|object| object.get("code").is_some()).collect();
    assert_eq!(found.len(), 1, "{source}\n{found:#?}");
    found.remove(0)
}

fn with_first_fix(source: &str, diagnostic: &Value) -> String {
    let offset = |position: &Value| {
        let [line, column] = ["line", "column"].map(|key| position[key].as_u64().unwrap() as usize - 1);
        source.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column
    };
    let edits = diagnostic["fixes"][0]["edits"].as_array().unwrap_or_else(|| panic!("no fix in {diagnostic:#}"));
    let mut edits: Vec<_> =
        edits.iter().map(|edit| (offset(&edit["range"]["start"]), offset(&edit["range"]["end"]), edit)).collect();
    edits.sort_by_key(|(start, ..)| std::cmp::Reverse(*start));
    edits.into_iter().fold(source.to_owned(), |mut text, (start, end, edit)| {
        text.replace_range(start..end, edit["text"].as_str().unwrap());
        text
    })
}

/// Requires of each row that the slip gets that code alone, and that its fix gives a clean build of what was meant.
#[track_caller]
fn fixes(script: &Script, rows: &[(&str, &str, &str)]) {
    for (slip, code, meant) in rows {
        let source = file(slip);
        let found = diagnostic(script, &source);
        assert_eq!(found["code"], *code, "{slip}");
        let fixed = with_first_fix(&source, &found);
        let bytes = |source: &str| script.bytes_of("rotom", source.as_bytes());
        assert_eq!(bytes(&fixed), bytes(&file(meant)), "{fixed}");
    }
}

#[track_caller]
fn codes(script: &Script, rows: &[(&str, &[&str])]) {
    for (body, codes) in rows {
        assert_eq!(script.codes(&file(body)), *codes, "{body}");
    }
}

#[test]
fn a_script_id_is_no_distance_and_a_slot_is_no_id() {
    let script = Script::platinum();
    let (shared, other_map) = ("CommonScripts::Common_GiveItem", "scripts_saltmarsh_cafe::SaltmarshCafe_Regular");
    let meant = format!("CallCommonScript {shared}");
    fixes(
        &script,
        &[
            (&format!("Call {shared}"), "invalid-target", &meant),
            (&format!("alias {shared} as GIVE; Call(GIVE)"), "invalid-target", &meant),
            ("Call Common_GiveItemQuantity", "invalid-target", "Common_GiveItemQuantity"),
            ("ApplyMovement 0, WalkUp", "invalid-target", "ApplyMovement 0, action(WalkUp)"),
        ],
    );
    for (body, code) in [
        (format!("Jump {shared}"), "invalid-target"),
        (format!("GoToIfSet FLAG_MET_HARBOR_MASTER, {other_map}"), "invalid-target"),
        (format!("CallCommonScript {other_map}"), "script-of-other-map"),
        (format!("alias {other_map} as REGULAR; CallCommonScript REGULAR"), "script-of-other-map"),
    ] {
        assert_eq!(script.codes(&file(&body)), [code], "{body}");
        script.compile(&file(&body)).expect(1);
    }
    codes(&script, &[("Call 2", &["number-as-target"]), ("CallCommonScript scripts_lighthouse::Main", &[])]);
}

#[test]
fn a_count_or_an_answer_is_not_true_or_false() {
    let script = Script::platinum();
    let test = |condition: &str| format!("if {condition} then; LockAll; endif");
    let (asked, yes) = (|condition: &str| format!("ShowYesNoMenu; {}", test(condition)), "VAR_RESULT == 0");
    fixes(
        &script,
        &[
            (&test("GetPartyCount()"), "bare-number", &test("GetPartyCount() != 0")),
            (&test("not GetPartyCount()"), "bare-number", &test("GetPartyCount() == 0")),
            (&test("!GetRandom(6)"), "bare-number", &test("GetRandom(6) == 0")),
            (&test("GetPartyCount() == true"), "bare-number", &test("GetPartyCount() != 0")),
            (&test("ShowYesNoMenu()"), "bare-yes-no", &test("ShowYesNoMenu() == 0")),
            (&test("not ShowYesNoMenu()"), "bare-yes-no", &test("ShowYesNoMenu() == 1")),
            (&test("ShowYesNoMenu() == true"), "bare-yes-no", &test("ShowYesNoMenu() == 0")),
            (&test("FALSE != ShowYesNoMenu()"), "bare-yes-no", &test("ShowYesNoMenu() != 1")),
            (&asked("VAR_RESULT == true"), "bare-yes-no", &asked(yes)),
            (&asked("VAR_RESULT"), "bare-yes-no", &asked(yes)),
            (
                "match ShowYesNoMenu() with; case true: LockAll; endmatch",
                "bare-yes-no",
                "match ShowYesNoMenu() with; case 0: LockAll; endmatch",
            ),
        ],
    );
    codes(
        &script,
        &[
            (&test("CheckItem(ITEM_POTION, 1) == 5"), &["constant-condition"]),
            (&test("VAR_0x8000 >= 0"), &["unsigned-comparison"]),
            (&test("CheckItem(ITEM_POTION, 1) and GetRandom(2) and GetPartyCount() == false"), &[]),
            (&format!("CheckItem ITEM_POTION, 1; {}", test("VAR_RESULT == true")), &[]),
        ],
    );
}

#[test]
fn a_result_that_is_left_out_does_not_silently_replace_another() {
    let script = Script::platinum();
    let between = |middle: &str| format!("ShowYesNoMenu; {middle}; if VAR_RESULT == 0 then; LockAll; endif");
    let in_routine = |wait: &str| format!("{}; End; Pause:; {wait}; Return", between("Call Pause"));
    let nested = |test: &str| format!("ShowYesNoMenu; {test} then; if VAR_RESULT == 0 then; LockAll; endif; endif");
    fixes(
        &script,
        &[
            (&between("WaitTime 15"), "result-overwritten", &between("WaitTime 15, VAR_0x800B")),
            (&between("GetRandom(6)"), "result-overwritten", &between("GetRandom VAR_0x800B, 6")),
            (&in_routine("WaitTime 15"), "result-overwritten", &in_routine("WaitTime 15, VAR_0x800B")),
            (
                &nested("if CheckItem(ITEM_POTION, 1)"),
                "result-overwritten",
                &nested("CheckItem ITEM_POTION, 1, VAR_0x800B; if VAR_0x800B"),
            ),
        ],
    );
    let chain = "if VAR_RESULT == 1 then; else if GetRandom(2) then; else if VAR_RESULT == 2 then; endif";
    let shared_routine = format!("WaitTime 1; Call Beep; End; B:; {}; End; Beep:; Return", between("Call Beep"));
    codes(
        &script,
        &[
            (chain, &["result-overwritten"]),
            ("SetVar VAR_0x800B, 1; if GetPlayerX() == VAR_0x800B then; endif", &["result-overwritten"]),
            ("WaitTime 15; ShowYesNoMenu; if VAR_RESULT == 0 then; WaitTime 15; endif", &[]),
            ("AddItem ITEM_POTION, 1; GetRandom 6; BufferNumber 0, VAR_RESULT", &[]),
            ("if GetPartyCount() > 1 then; BufferNumber 0, VAR_RESULT; endif", &[]),
            (&between("GetRandom VAR_RESULT, 6"), &[]),
            (&shared_routine, &[]),
        ],
    );
}

#[test]
fn a_script_that_runs_while_the_map_loads_has_no_result_variable() {
    let script = Script::platinum();
    let (slip, then) = ("if GetPartyCount() == 3 then", "SetFlag FLAG_MET_HARBOR_MASTER; endif");
    codes(&script, &[(&format!("{slip}; {then}"), &[])]);
    for trigger in ["OnTransition", "OnLoad", "OnResume"] {
        let entry = format!("InitScriptEntry_{trigger} 1");
        script.tree.write(
            INIT_SCRIPT,
            format!("#include \"macros/scrcmd.inc\"\n{entry}\nInitScriptEntryEnd\nInitScriptEnd\n"),
        );
        let meant = format!("GetPartyCount VAR_MAP_LOCAL_0x1F; if VAR_MAP_LOCAL_0x1F == 3 then; {then}");
        let [own, by_hand] =
            [&format!("{slip}; {then}"), &meant].map(|body| super::main_script(&format!("{body}; End")));
        assert_eq!(script.bytes(&own), script.bytes(&by_hand));
        fixes(&script, &[("GetPartyCount", "wrong-trigger", "GetPartyCount VAR_MAP_LOCAL_0x1F")]);
    }
    codes(&script, &[("Call A; End; A:; GetRandom 4", &["wrong-trigger"]), ("End; script B #2:; GetRandom 4", &[])]);
}

#[test]
fn several_values_are_not_one() {
    let script = Script::platinum();
    let cases = |cases: &str| format!("match VAR_0x8000 with; {cases}; LockAll; endmatch");
    let test = |condition: &str| format!("if {condition} then; LockAll; endif");
    let (flag, other) = ("FLAG_MET_HARBOR_MASTER", "FLAG_LIGHTHOUSE_LAMP_LIT");
    fixes(
        &script,
        &[
            (&cases("case 3-5:"), "several-values", &cases("case 3, 4, 5:")),
            (&cases("case 1 or 2:"), "several-values", &cases("case 1, 2:")),
            (&cases("case 8, 1 | 2 | 4:"), "several-values", &cases("case 8, 1, 2, 4:")),
            (&cases("case 1:; case 2:"), "empty-case", &cases("case 1, 2:")),
            (&cases("case 1: // falls through; case 2:"), "empty-case", &cases("case 1, 2:")),
            (&cases("case 1: ReleaseAll; default:"), "default-label", &cases("case 1: ReleaseAll; else:")),
            (&test("VAR_0x8000 == (1 or 2)"), "several-values", &test("VAR_0x8000 == 1 or VAR_0x8000 == 2")),
            (&test("VAR_0x8000 != (1 or 2)"), "several-values", &test("VAR_0x8000 != 1 and VAR_0x8000 != 2")),
            (&test("GetRandom(6) == 0 or 1"), "several-values", &test("GetRandom(6) == 0 or VAR_RESULT == 1")),
            (&test(&format!("{flag} & {other}")), "flag-arithmetic", &test(&format!("{flag} and {other}"))),
        ],
    );
    codes(
        &script,
        &[
            (&cases("case 1: // Nothing to say.; case 2:"), &[]),
            (&cases("case ITEM_POTION - 1, (1 | 2):"), &[]),
            (&format!("alias 0 as DEBUG; {}", test("VAR_0x8000 == 1 or DEBUG")), &[]),
            (&format!("alias VAR_0x8000 == 1 as DONE; {}", test("DONE")), &["variable-arithmetic"]),
            (&format!("#define DONE (VAR_0x8000 == 1); {}", test("DONE")), &["variable-arithmetic"]),
            ("#define TWICE(n) ((n) * 2); SetVar VAR_0x8000, TWICE(VAR_CAFE_VISITS)", &["variable-arithmetic"]),
            (&format!("SetFlag {flag} | {other}"), &["flag-arithmetic"]),
            (&format!("SetVar VAR_0x8000, not {flag}"), &["flag-arithmetic"]),
        ],
    );
}

#[test]
fn a_define_is_worked_out_before_it_is_used() {
    let script = Script::platinum();
    fixes(
        &script,
        &[
            ("#define BASE 10 + 5; GiveMoney BASE * 2", "ambiguous-define", "GiveMoney 30"),
            ("alias 10 as TEN; #define BASE TEN + 5; GiveMoney 50 - BASE", "ambiguous-define", "GiveMoney 35"),
            ("#define NEXT(n) n + 1; GiveMoney NEXT(4) * 2", "ambiguous-define", "GiveMoney 10"),
            ("#define TWICE(n) n * 2; GiveMoney TWICE(1 + 2)", "ambiguous-define", "GiveMoney 6"),
        ],
    );
    script
        .same("#define BASE 10 + 5; GiveMoney BASE + 2; GiveMoney (BASE) * 2; End", "GiveMoney 17; GiveMoney 30; End");
    script.same("alias 12 as DOZEN; #define DOZENS(n) ((n) * DOZEN); GiveMoney DOZENS(2); End", "GiveMoney 24; End");
    script
        .same("alias 1 as n; #define PICK n ? 4 : 5; #define SAME(n) n; GiveMoney SAME(PICK); End", "GiveMoney 4; End");
}

#[test]
fn a_constant_keeps_its_kind() {
    let script = Script::platinum();
    fixes(
        &script,
        &[
            ("SetVar VAR_0x8000, 16449", "number-is-variable", "SetVar VAR_0x8000, VAR_CAFE_VISITS"),
            ("AddVar VAR_0x8000, 16449", "number-is-variable", "AddVar VAR_0x8000, VAR_CAFE_VISITS"),
            ("if VAR_0x8000 > 16449 then; endif", "number-is-variable", "if VAR_0x8000 > 0x4041 then; endif"),
            ("AddItem 1, ITEM_POTION", "wrong-kind", "AddItem ITEM_POTION, 1"),
            (
                "alias ITEM_POTION as GIFT; if AddItem(1, GIFT) then; endif",
                "wrong-kind",
                "if AddItem(17, 1) then; endif",
            ),
        ],
    );
    codes(
        &script,
        &[
            ("AddItem SPECIES_PIKACHU, 1", &["wrong-kind"]),
            ("SetFlag TRAINER_SAILOR_BRINE", &["wrong-kind"]),
            ("PlayFanfare SEQ_SE_CONFIRM", &["wrong-kind"]),
            ("Menu(ITEM_NONE -> Main)", &["wrong-kind"]),
            ("ApplyMovement 0, action(WalkUp VAR_0x8004)", &["unread-variable"]),
            ("RemoveMoney VAR_0x8004", &["unread-variable"]),
            ("alias 0x8004 as COST; RemoveMoney COST", &["unread-variable"]),
            ("alias 16400 as PRICE; RemoveMoney PRICE; AddItem 25, 1", &[]),
            ("AddItem 25, 1; AddItem SPECIES_PIKACHU, 1; AddItem SPECIES_PIKACHU, 1", &["wrong-kind"; 2]),
            ("SetFlag 9000", &["flag-out-of-range"]),
            ("alias 9000 as FLAG_NEW; if FLAG_NEW then; endif", &["flag-out-of-range"]),
        ],
    );
    script.tree.append("generated/vars_flags.txt", "FLAG_ADDED_LAST\n");
    codes(&script, &[("SetFlag FLAG_ADDED_LAST", &["flag-out-of-range"])]);
    let heartgold = Script::heartgold();
    fixes(&heartgold, &[("SetVar 0x8000, VAR_RESULT", "stores-variable-id", "CopyVar 0x8000, VAR_RESULT")]);
}

#[test]
fn code_with_no_way_to_it_is_reported_once() {
    let script = Script::platinum();
    let both_end = "if VAR_0x8000 then; End; else; Jump Main; endif";
    fixes(
        &script,
        &[
            ("End; LockAll; if VAR_0x8000 then; ReleaseAll; endif", "unreachable-code", "End"),
            (&format!("{both_end}; LockAll"), "unreachable-code", both_end),
            ("while true do; WaitButton; endwhile; LockAll", "unreachable-code", "while true do; WaitButton; endwhile"),
        ]
        .map(|(slip, code, meant)| (format!("{slip}; Next:"), code, format!("{meant}; Next:")))
        .each_ref()
        .map(|(slip, code, meant)| (slip.as_str(), *code, meant.as_str())),
    );
    codes(
        &script,
        &[
            ("Menu(0 -> Main); CloseMessage", &["unreachable-code"]),
            ("alias 1 as DEBUG; if DEBUG then; End; endif; LockAll", &[]),
            ("while true do; break; endwhile; LockAll; Return", &[]),
        ],
    );
    assert_eq!(script.codes("LockAll; script Main #1:; End"), ["unreachable-code"]);
}

#[test]
fn habits_from_elsewhere_get_the_rotom_for_them() {
    let script = Script::platinum();
    let chain = |word: &str| format!("if VAR_0x8000 then; LockAll; {word} VAR_0x8001 then; ReleaseAll; endif");
    fixes(
        &script,
        &[
            ("GiveItem ITEM_POTION, 1", "unknown-command", "AddItem ITEM_POTION, 1"),
            ("NPCMsg 1", "unknown-command", "Message 1"),
            ("msgbox(\"Hi\")", "unknown-command", "Message \"Hi\""),
            ("lock", "unknown-command", "LockAll"),
            ("release", "unknown-command", "ReleaseAll"),
            (&chain("elif"), "syntax", &chain("else if")),
        ],
    );
    script.compile(&file("switch VAR_0x8000")).says("match VARIABLE with");
    script.compile(&file("TouchscreenMenuHide")).says("is a command of HeartGold");
}

#[test]
fn a_menu_opens_the_dialog_box_only_where_it_is_closed() {
    let script = Script::platinum();
    let list = "InitLocalTextListMenu 1, 1, 0, VAR_RESULT, 0; AddListMenuEntry 3, 0, 4; ShowListMenu; \
                CompareVarToValue VAR_RESULT, 0; GoToIf 1, A";
    for (around, opening) in [
        ("Message 1; CloseMessage; MENU; A:; End", "OpenMessage; "),
        ("A:; Message 1; MENU", ""),
        ("Call Ask; MENU; A:; End; Ask:; Message 1; Return", ""),
        // Message 6 is the empty one that joins the bank.
        ("A:; MENU", "MessageInstant 6; "),
    ] {
        script.same(&around.replace("MENU", "Menu((3, 4) -> A)"), &around.replace("MENU", &format!("{opening}{list}")));
    }
}

#[test]
fn run_takes_any_name_that_the_script_can_use() {
    let script = Script::platinum();
    let names =
        "#define TWICE(n) ((n) * 2); alias VAR_0x8000 as COUNT; if true then; alias TWICE(Player) as MANY; endif";
    script.tree.write(&script.path(), file(&format!("{names}; AddVar COUNT, MANY; SetVar VAR_CAFE_VISITS, COUNT")));
    for (value, sum) in [("MANY", 1020), ("ITEM_POTION", 527), ("CommonScripts::Common_GiveItem", 2511)] {
        let run = script.tree.ok(&["run", &script.path(), "--set", &format!("COUNT={value}")]);
        assert!(run.stdout.contains(&format!("VAR_CAFE_VISITS = {sum}")), "{}", run.stdout);
    }
}
