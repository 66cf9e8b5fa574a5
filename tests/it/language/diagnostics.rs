//! What an author sees after a mistake. Each file holds many, since one run reports them all.

use super::Script;

#[track_caller]
fn report(script: Script, source: &str, status: i32) -> String {
    script.compile(source.trim_start_matches('\n')).expect(status).stderr
}

#[test]
fn syntax() {
    insta::assert_snapshot!(report(
        Script::platinum(),
        r#"
script NoSlot:
    SetVar VAR_RESULT 1
    Message “Curly”
    Message 'single'
    Message "Say "no""
    elseif VAR_RESULT then
    if VAR_RESULT = 1 then
        PlaySE 12ab
    endif
    while VAR_RESULT
    endwhile
    endmatch
#undef DEBUG
script Open #2:
    if VAR_RESULT then
        Mesage 1
script Last #3:
    End
/* never closed
"#,
        1
    ));
}

#[test]
fn names() {
    insta::assert_snapshot!(report(
        Script::platinum(),
        r#"
alias 0x8000 as COUNT
script Main #1:
    SetVar VAR_RESLT, LATER
    SetVar COUNT, Helper
    Jump Helpr
    Jump COUNT
    Call Walk
    ApplyMovement 0, Helper
    Helper
    CallCommonScript CommonScripts::Common_GiveIten
    alias 1 as LATER
script Other #[0, 1]:
Helper:
Helper:
    Return
action Walk:
    WalkUp
EndMovement
"#,
        1
    ));
}

#[test]
fn calls() {
    insta::assert_snapshot!(report(
        Script::platinum(),
        r#"
script Main #1:
    Warp 1, 2
    LockAll 1
    BufferPlayerName 256
    PlaySE 1 / 0
    PlaySE GetRandom(4)
    WalkUp 2
    Call action(WalkUp)
    break
action Walk:
    LockAll
    alias 1 as ONE
EndMovement
"#,
        1
    ));
}

#[test]
fn conditions() {
    insta::assert_snapshot!(report(
        Script::platinum(),
        r#"
script Main #1:
    if VAR_0x8000 % 2 == 1 then
    else if FLAG_LIGHTHOUSE_LAMP_LIT > 0 then
    else if VAR_RESULT == GetRandom(3) then
    else if LockAll() then
    else if ShowYesNoMenu == 0 then
    else if GetRandom(VAR_0x8000, 2) then
    endif
    match 3 with
    endmatch
"#,
        1
    ));
}

#[test]
fn strings() {
    insta::assert_snapshot!(report(
        Script::platinum(),
        r#"
script Main #1:
    Message "A <sign>"
    Message "{COLOUR 1}"
    PlaySE "beep"
    SetVar VAR_RESULT, "one"
    Message format(1)
    Message format("Aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaah!")
    MessageFromBank VAR_RESULT, "Where?"
    AddMenuEntryImm "Lost", 0
    End
"#,
        1
    ));
}

#[test]
fn warnings() {
    insta::assert_snapshot!(report(
        Script::heartgold(),
        r#"
alias 1 as UNUSED
alias 0x8000 as COUNT
alias 0x8001 as COUNT
script Main #3:
    SetVar COUNT, VAR_RESULT
    AddVar COUNT, -1
    NPCMsgVar 258
    Message "This line goes on and on,
             far past the edge of the box."
    if ShowYesNoMenu() or 1 == 2 or COUNT < -1 then
        Menu(0 -> Main, 1 -> Last).cursor(1)
    endif
    match COUNT with
        case 1, 1:
            ApplyMovement 0, Walk
    endmatch
action Walk:
    WalkUp
EndMovement
Last:
    ReleaseAll
"#,
        0
    ));
}

#[test]
fn code_that_nothing_reaches_may_end_anywhere() {
    let script = Script::platinum();
    for ending in
        ["End; Unused:; LockAll", "Call Never; Never:; End; Unused:", "Jump B; A:; End; B:; Call A", "Menu(0 -> Main)"]
    {
        assert_eq!(script.codes(&super::main_script(ending)), [""; 0], "{ending}");
    }
    assert_eq!(script.codes(&super::main_script("End; LockAll")), ["unreachable-code"]);
    assert_eq!(script.codes(&super::main_script("Jump B; A:; Return; B:; Call A")), ["falls-off-end"]);
    assert_eq!(script.codes("Main:; End"), ["no-scripts"]);
}

#[test]
fn slips_that_compile_to_something_else_are_warned_of() {
    let script = Script::platinum();
    let codes = |body: &str| script.codes(&super::main_script(&format!("{body}; End")));
    assert_eq!(codes("SetVar VAR_0x8000, VAR_CAFE_VISITS + 1"), ["variable-arithmetic"]);
    assert_eq!(codes("SetFlag VAR_CAFE_VISITS"), ["not-a-flag"]);
    assert_eq!(codes("if DIR_SOUTH then; LockAll; endif"), ["constant-condition"]);
    for meant in ["SetVar VAR_0x8000, DIR_SOUTH + 1", "alias 1 as DEBUG; if DEBUG then; LockAll; endif"] {
        assert_eq!(codes(meant), [""; 0], "{meant}");
    }
}

#[test]
fn slips_are_explained_by_their_cause() {
    let script = Script::platinum();
    let compile = |body: &str| script.compile(&super::main_script(&format!("{body}; End"))).expect(1);
    compile("ApplyMovement 0, action(WalkUp FaceDown)").says("put each movement on a line of its own");
    compile("Message 999").says("There is no message 999");
    assert_eq!(script.codes(&super::main_script("Message 999; End")), ["message-out-of-range"]);
}
