//! The shape that each structure compiles to.

use super::Script;

#[test]
fn conditions() {
    let script = Script::platinum();
    for (condition, skip) in [
        ("VAR_0x8000 == 5", "GoToIfNe VAR_0x8000, 5, Out"),
        ("5 > VAR_0x8000", "GoToIfGe VAR_0x8000, 5, Out"),
        ("VAR_0x8000 <= VAR_0x8001", "GoToIfGt VAR_0x8000, VAR_0x8001, Out"),
        ("VAR_0x8000 == 20000", "CompareVarToValue VAR_0x8000, 20000; GoToIf 5, Out"),
        ("VAR_0x8000", "GoToIfEq VAR_0x8000, 0, Out"),
        ("FLAG_UNUSED_0x0045", "GoToIfUnset 69, Out"),
        ("FLAG_UNUSED_0x0045 == 0", "GoToIfSet 69, Out"),
        ("not CheckTrainerFlag(1)", "GoToIfDefeated 1, Out"),
        ("CheckItem(17, 1)", "CheckItem 17, 1, VAR_RESULT; GoToIfNe VAR_RESULT, 1, Out"),
        ("GetRandom(4) < 3", "GetRandom VAR_RESULT, 4; GoToIfGe VAR_RESULT, 3, Out"),
        ("VAR_0x8000 and VAR_0x8001", "GoToIfEq VAR_0x8000, 0, Out; GoToIfEq VAR_0x8001, 0, Out"),
        ("VAR_0x8000 or VAR_0x8001", "GoToIfNe VAR_0x8000, 0, In; GoToIfEq VAR_0x8001, 0, Out; In:"),
        ("false", "GoTo Out"),
    ] {
        script.same(&format!("if {condition} then; LockAll; endif; End"), &format!("{skip}; LockAll; Out:; End"));
    }
}

#[test]
fn chains_and_loops() {
    let script = Script::heartgold();
    script.same(
        "if 0x8000 == 1 then; LockAll; else if FLAG_TRAINER(1) then; FacePlayer; else; ReleaseAll; endif; End",
        "Compare 0x8000, 1; GoToIfNe B; LockAll; GoTo Out; B:; GoToIfUnset 0x551, C; FacePlayer; GoTo Out; C:; ReleaseAll; Out:; End",
    );
    script.same(
        "while 0x8000 < 9 do; continue; break; endwhile; End",
        "Compare 0x8000, 9; GoToIfGe Out; GoTo Main; GoTo Out; GoTo Main; Out:; End",
    );
    script.same("while true do; WaitButton; endwhile", "WaitButton; GoTo Main");
}

#[test]
fn a_case_that_only_jumps_is_one_branch() {
    Script::platinum().same(
        "match VAR_RESULT with; case 0:; Jump Out; case 1, 2:; LockAll; else:; ReleaseAll; endmatch; Out:; End",
        "GoToIfEq VAR_RESULT, 0, Out; GoToIfEq VAR_RESULT, 1, In; GoToIfNe VAR_RESULT, 2, Else; In:; LockAll; GoTo Out; \
         Else:; ReleaseAll; Out:; End",
    );
}

#[test]
fn a_case_that_only_calls_is_short_where_no_later_case_can_match() {
    let script = Script::platinum();
    let choice = "match VAR_RESULT with; case 0:; Call Sub; case 1:; Call Sub; endmatch; End";
    let short = "CallIfEq VAR_RESULT, 0, Sub; CallIfEq VAR_RESULT, 1, Sub; End";
    let long = "GoToIfNe VAR_RESULT, 0, Next; Call Sub; GoTo Out; Next:; CallIfEq VAR_RESULT, 1, Sub; Out:; End";
    for (callee, expected) in [
        ("Message 1; SetVar VAR_0x8000, 1; Return", short),
        ("SetVar VAR_RESULT, 1; Return", long),
        ("Call Deeper; Return; Deeper:; ShowYesNoMenu VAR_RESULT; Return", long),
        ("LockAll; Below:; GetRandom VAR_RESULT, 2; Return", long),
        ("Common_GiveItemQuantity; Return", long),
    ] {
        script.same(&format!("{choice}; Sub:; {callee}"), &format!("{expected}; Sub:; {callee}"));
    }
    script.same(
        "match VAR_RESULT with; case 0:; Call Sub; else:; LockAll; endmatch; Sub:; Return",
        "GoToIfNe VAR_RESULT, 0, Else; Call Sub; GoTo Sub; Else:; LockAll; Sub:; Return",
    );
}
