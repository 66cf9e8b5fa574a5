//! Pairs of scripts that the prover has to accept or to reject. No command takes two scripts, so these use the library.

use std::path::Path;
use std::sync::Arc;

use super::Drafts;
use crate::analysis::equivalence::{Cause, Unproved};
use crate::base::diagnostic::has_errors;
use crate::base::game::{FlagId, Slot, VarId};
use crate::base::source::Source;
use crate::workspace::build::Disk;
use crate::workspace::project::{Language, Overrides, Project, ScriptEntry};

/// Each pair is the code of a first slot, in which a bar stands for the end of a line.
fn verdicts(pairs: &[[&str; 2]]) -> Vec<Result<(), Unproved>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/platinum");
    let project = Project::find(&root, &Overrides::default()).unwrap().unwrap();
    let disk = Disk::new(&project);
    let drafts = Drafts::new(&disk, project.commands(&disk).unwrap());
    let script = project.field().script_named("scripts_causeway", &disk).unwrap();
    let script = ScriptEntry { source: script.source.with_extension("rotom"), language: Language::Rotom, ..script };
    let compile = |code: &str| {
        let names =
            "alias 0x8004 as X|alias 0x8005 as Y|alias 0x4041 as SAVED|alias 0x45 as FLAG_A|alias 0x46 as FLAG_B";
        let text = format!("{names}|script Main #1:|{code}|").replace('|', "\n");
        let draft = drafts.compile(&script, Arc::new(Source { path: script.source, text }));
        assert!(!has_errors(&draft.diagnostics), "{code}: {:?}", draft.diagnostics);
        draft
    };
    pairs.iter().map(|[old, new]| drafts.prove(&script, &compile(old), &compile(new))).collect()
}

const GIVE: &str = "CallCommonScript CommonScripts::Common_GiveItem";

#[test]
fn sees_through_what_the_compiler_does_differently() {
    let gift = |start: &str| format!("{start}|X = 1|Y = 1|{GIVE}|if VAR_RESULT == 0 then|WaitButton|endif|End");
    let (asked, confirmed) = (gift("ShowYesNoMenu VAR_RESULT"), gift("if Confirm() then|endif"));
    let pairs = [
        // Moved and repeated code, and an inverted test.
        [
            "GoToIfSet FLAG_A, A|LockAll|GoTo B|A:|FacePlayer|B:|ReleaseAll|End",
            "if FLAG_A then|FacePlayer|ReleaseAll|End|endif|LockAll|ReleaseAll|End",
        ],
        ["if FLAG_A or X < 3 then|LockAll|endif|End", "if X >= 3 and not FLAG_A then|End|endif|LockAll|End"],
        [
            "if X < Y then|LockAll|else if X == Y then|FacePlayer|endif|End",
            "if Y == X then|FacePlayer|else if Y > X then|LockAll|endif|End",
        ],
        ["Call A|Call A|End|A:|LockAll|Return", "LockAll|LockAll|End"],
        ["A:|LockAll|CallIfSet FLAG_A, A|End", "LockAll|while FLAG_A do|LockAll|endwhile|End"],
        [
            "CallIfEq X, 1, A|CallIfEq X, 2, B|End|A:|WaitCry|Return|B:|LockAll|Return",
            "match X with|case 2:|LockAll|case 1:|WaitCry|endmatch|End",
        ],
        ["X = SAVED|GoToIfEq X, 1, A|End|A:|LockAll|End", "if SAVED == 1 then|LockAll|endif|End"],
        ["X = 0|A:|WaitButton|X += 1|GoToIfLt X, 9, A|End", "for round in 0..9 do|WaitButton|endfor|End"],
        ["GetPartyCount X|WaitButton|PlaySE X|End", "var count = GetPartyCount()|WaitButton|PlaySE count|End"],
        [
            "ApplyMovement 0, A|End|action A:|FaceUp|EndMovement",
            "ApplyMovement 0, B|End|action A:|FaceDown|EndMovement|action B:|FaceUp|EndMovement",
        ],
        [
            "Message Causeway_Text_WhereTo|ShowYesNoMenu VAR_RESULT|GoToIfEq VAR_RESULT, 0, A|GoToIfEq VAR_RESULT, 1, B|End|A:|LockAll|B:|FacePlayer|End",
            "if Confirm(\"I row for the fun of it. Where to?\") then|LockAll|endif|FacePlayer|End",
        ],
        [
            "InitLocalTextMenu 1, 1, 0, VAR_RESULT, 0|AddMenuEntryImm \"Tea\", 7|AddMenuEntryImm \"Go\", 3|ShowMenu|CloseMessage|GoToIfEq VAR_RESULT, 3, A|LockAll|A:|End",
            "menu with|case \"Tea\":|CloseMessage|LockAll|case \"Go\":|CloseMessage|endmenu|End",
        ],
        [
            "BufferPlayerName 0|BufferItemName 1, X|Message \"{STRVAR_1 3, 0, 0}!\"|WaitABPress|Message \"{STRVAR_1 3, 0, 0}: {STRVAR_1 1, 1, 0}\"|End",
            "Message \"{PLAYER}!\"|WaitABPress|Message \"{PLAYER}: {ITEM X}\"|End",
        ],
        ["Message \"One\"|Message \"Two\"|End", "GoTo A|B:|Message \"Two\"|End|A:|Message \"One\"|GoTo B"],
        [&asked, &confirmed],
    ];
    for (pair, verdict) in pairs.iter().zip(verdicts(&pairs)) {
        assert_eq!(verdict, Ok(()), "{pair:?}");
    }
}

#[test]
fn says_why_two_scripts_may_differ() {
    let (gift, other_gift) = (format!("X = 1|{GIVE}|End"), format!("X = 2|{GIVE}|End"));
    let commands = |old: &str, new: &str| Cause::Commands([old.into(), new.into()]);
    let cases = [
        (["if X < 3 then|LockAll|endif|End", "if X <= 3 then|LockAll|endif|End"], commands("End", "LockAll")),
        (["if FLAG_A then|LockAll|endif|End", "if FLAG_B then|LockAll|endif|End"], commands("End", "LockAll")),
        (["LockAll|FacePlayer|End", "FacePlayer|LockAll|End"], commands("LockAll", "FacePlayer")),
        // The routine changes what the second call tests.
        (
            [
                "CallIfEq X, 1, A|CallIfEq X, 2, B|End|A:|X = 2|Return|B:|LockAll|Return",
                "if X == 2 then|LockAll|endif|End",
            ],
            commands("LockAll", "End"),
        ),
        // A command with no role may change the saved game.
        (
            [
                "if FLAG_A then|WaitCry|if FLAG_A then|LockAll|endif|endif|End",
                "if FLAG_A then|WaitCry|LockAll|endif|End",
            ],
            commands("End", "LockAll"),
        ),
        (
            ["GetPartyCount X|if X == 0 then|LockAll|endif|End", "GetPartyCount X|if X != 1 then|LockAll|endif|End"],
            commands("End", "LockAll"),
        ),
        (["SAVED = 1|WaitButton|End", "WaitButton|SAVED = 1|End"], Cause::Variable(VarId(0x4041))),
        (["FLAG_A = true|End", "End"], Cause::Flag(FlagId(0x45))),
        (["GetPartyCount X|PlaySE X|End", "GetPartyCount Y|PlaySE X|End"], Cause::Operand("PlaySE".into())),
        (
            ["GetPartyCount X|ReturnCommonScript|End", "GetPartyCount Y|ReturnCommonScript|End"],
            Cause::Variable(VarId(0x8004)),
        ),
        ([&gift, &other_gift], Cause::Operand("".into())),
        (["ApplyMovement 0, action(FaceUp)|End", "ApplyMovement 0, action(FaceUp 2)|End"], Cause::Movements),
        (["Message \"One\"|End", "Message \"Two\"|End"], Cause::Text),
        (
            ["BufferItemName 0, X|X = 1|Message \"{STRVAR_1 8, 0, 0}\"|End", "X = 1|Message \"{ITEM X}\"|End"],
            Cause::Buffer(0),
        ),
        (
            [
                "BufferPlayerName 0|Message \"{STRVAR_1 3, 0, 0}\"|ReturnCommonScript|End",
                "Message \"{PLAYER}\"|ReturnCommonScript|End",
            ],
            Cause::Buffer(0),
        ),
        (["End", "script Other #2:|End"], Cause::Slots),
        (["A:|GoTo A", "End"], Cause::WorkLimit),
        (["A:|CallIfSet FLAG_A, A|Return", "End"], Cause::CallsTooDeep),
    ];
    let pairs: Vec<_> = cases.iter().map(|(pair, _)| *pair).collect();
    for ((pair, cause), verdict) in cases.iter().zip(verdicts(&pairs)) {
        let found = verdict.expect_err(pair[0]).cause;
        let is_same = match (found, *cause) {
            (Cause::Commands([a, b]), Cause::Commands(names)) => [[a, b], [b, a]].contains(&names),
            // Which command of the shared script meets the value first is no concern here.
            (Cause::Operand(_), Cause::Operand(name)) if name == "" => true,
            _ => found == *cause,
        };
        assert!(is_same, "{pair:?}: {found:?}");
    }
}

#[test]
fn says_where_the_proof_fails() {
    let [old, new] =
        ["End|script Second #2:|LockAll|PlaySE 1|End", "End|script Second #2:|GoTo A|A:|LockAll|PlaySE 2|End"];
    let unproved = verdicts(&[[old, new]])[0].unwrap_err();
    assert_eq!((unproved.slot, unproved.old.0, unproved.new.0), (Slot(2), 14, 20));
    assert_eq!(unproved.to_string(), "in slot 2, 'PlaySE' may get another value");
}
