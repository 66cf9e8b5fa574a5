//! The lints on Rotom.

use insta::assert_snapshot;

use super::{CAFE, codes, report};
use crate::support::Tree;

fn with_rotom(body: &str) -> Tree {
    let tree = Tree::fixture("platinum");
    let source = format!("script Regular #2:\n    End\n\nscript Barista #1:\n{body}");
    tree.remove(CAFE).write("res/field/scripts/scripts_saltmarsh_cafe.rotom", source);
    super::leave_the_story_to_the_engine(&tree);
    tree
}

const FORGETFUL: &str = r#"    LockAll
    Message "More tea?"
    if ShowYesNoMenu() == MENU_NO then
        CloseMessage
        End
    endif
    ApplyMovement LOCALID_PLAYER, action(WalkNormalWest 2)
    WaitMovement
    ReleaseAll
    End
"#;

#[test]
fn findings_point_into_rotom() {
    assert_snapshot!(report(&with_rotom(FORGETFUL)));
}

#[test]
fn a_comment_allows_one_lint() {
    let allowed = FORGETFUL.replace("    End\n", "    End // allow(unreleased-lock)\n");
    assert_eq!(codes(&with_rotom(&allowed)), ["open-message"]);
}

#[test]
fn a_match_may_list_every_value() {
    let case = |value| format!("    case {value}:\n        ReleaseAll\n");
    let script = |subject| {
        format!(
            "    LockAll\n    GetPlayerDir VAR_0x8004\n    match {subject} with\n{}{}    endmatch\n    End\n",
            case(0),
            case(1)
        )
    };
    assert_eq!(codes(&with_rotom(&script("VAR_CAFE_VISITS"))), [""; 0]);
    assert_eq!(codes(&with_rotom(&script("VAR_0x8004"))), ["unreleased-lock"]);
}

#[test]
fn what_the_compiler_finds_too_is_said_once() {
    let long = format!("    Message \"{}\"\n    WaitButton\n    CloseMessage\n    End\n", "W".repeat(40));
    for (body, code) in [
        ("    FacePlayer\n", "falls-off-end"),
        ("    ApplyMovement 0, Walk\n\naction Walk:\n    WalkNormalWest\n    EndMovement\n", "movement-as-code"),
        ("    BufferNumber 0, 20000\n    End\n", "not-a-variable"),
        (&long, "line-too-long"),
    ] {
        let tree = with_rotom(body);
        assert_eq!(codes(&tree), [code]);
        // A name from an earlier release still counts.
        let lint = code.replace("line-too-long", "message-line-too-long");
        tree.write("rotom.toml", format!("lints.{lint} = 'deny'\n")).fails(&["check"]).says(&format!("error[{code}]"));
    }
}

#[test]
fn two_faults_on_one_line_are_both_reported() {
    let tree = with_rotom(
        "    FadeScreenOut\n    ShowMoney\n    Message \"{STRVAR_1 3, 0, 0} {STRVAR_1 3, 1, 0}\\r\"\n    CloseMessage\n    End\n",
    );
    tree.append("asm/macros/scrcmd.inc", "\n.macro ShowMoney\n.short 114, 1, 1\n.endm\n");
    assert_eq!(codes(&tree), ["empty-buffer", "empty-buffer", "left-open", "left-open"]);
}
