//! A mistake in a file that many scripts share is one error, at its cause.

use insta::assert_snapshot;
use serde_json::Value;

use super::{LIGHTHOUSE, complaints};
use crate::support::Tree;

const MACROS: &str = "asm/macros/scrcmd.inc";
const MENU: &str = "include/constants/menu.h";
const END: &str = ".macro End\n    .short SCRCMD_END\n    .endm";
const YES: &str = "#define MENU_YES    0";

fn diagnostics(tree: &Tree, arguments: &[&str]) -> Vec<Value> {
    let said = tree.fails(&[arguments, &["--message-format", "json"]].concat()).stdout;
    let lines = said.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.filter(|line| line["type"] == "diagnostic" && line["level"] != "note").collect()
}

/// Three more scripts use `MENU_YES`, by themselves and through macros, as the scripts of a game do.
fn shared_tree() -> Tree {
    let tree = Tree::fixture("platinum");
    tree.append(MACROS, ".macro SayYes\nGoToIfEq VAR_RESULT, MENU_YES, Spare\n.endm\n");
    for script in ["lighthouse", "causeway", "saltmarsh_town"] {
        let more = "Spare:\nSetVar VAR_RESULT, MENU_YES\nGoToIfEq VAR_RESULT, MENU_YES, Spare\nSayYes\nEnd\n";
        tree.append(&format!("res/field/scripts/scripts_{script}.s"), more);
    }
    tree
}

#[test]
fn each_mistake_in_a_shared_file_is_one_error_on_its_line() {
    let end = |old: &str, new: &str| (MACROS, END, END.replace(old, new), new.to_owned());
    let yes = |new: &str| (MENU, YES, new.to_owned(), new.lines().next().unwrap().to_owned());
    let mistakes = [
        end(".short", ".shrot"),
        end(".short", "Shrot"),
        end("SCRCMD_END", "SCRCMD_EDN"),
        end("SCRCMD_END", "(SCRCMD_END + 1"),
        end("SCRCMD_END", "SCRCMD_END +"),
        end("SCRCMD_END", "0x2G"),
        end("SCRCMD_END", "0x12345"),
        end("SCRCMD_END", "\\opcode"),
        end(".short SCRCMD_END", "SetFlag // short"),
        end(".short SCRCMD_END", "LockAll 1"),
        end(".short SCRCMD_END", ".if 0 // open"),
        end(".macro", ".macor"),
        end("End", "Ennd"),
        (MACROS, END, END.replace(".endm", ""), ".macro End".into()),
        (MACROS, ".short SCRCMD_GOTO\n", ".shrot SCRCMD_GOTO\n".into(), ".shrot".into()),
        yes("#define MENU_YES (0"),
        yes("#define MENU_YES 0;"),
        yes("#define MENU_YES = 0"),
        yes("#define MENU_YES 0O"),
        yes("#define MENU_YES 0x10000"),
        yes("#define MENU_YES // nothing"),
        ("generated/vars_flags.txt", "VAR_RESULT", "VAR_RESLT".into(), "VAR_RESLT".into()),
        yes("#define MENU_YES NOUGHT"),
        yes("#define MENU_YSE 0"),
        yes("#defnie MENU_YES 0"),
        yes("enum { MENU_YES 0 };"),
        yes("#include \"absent.h\""),
        yes("#if 0"),
        yes("/* open"),
        yes("<<<<<<< ours\n#define MENU_YES 0\n=======\n#define MENU_YES 1\n>>>>>>> theirs"),
        ("generated/species.txt", "SPECIES_NONE", "SPECIES_NONE,".into(), "SPECIES_NONE,".into()),
    ];
    let mut wrong = Vec::new();
    for (file, old, new, on_its_line) in mistakes {
        let tree = shared_tree();
        let found = diagnostics(tree.replace(file, old, &new), &[]);
        let is_at_cause = |error: &Value| {
            let line = error["line"]
                .as_u64()
                .and_then(|line| Some(tree.text(file).lines().nth(line as usize - 1)?.to_owned()));
            error["file"] == file && line.is_some_and(|line| line.contains(&on_its_line))
        };
        if !matches!(&found[..], [only] if is_at_cause(only) && only["affects"]["scripts"].as_u64() >= Some(2)) {
            wrong.push(format!("{new}\n{}", tree.fails(&["--message-format", "short"]).stderr));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn it_shows_the_cause_a_call_and_a_count() {
    assert_snapshot!(complaints(Tree::fixture("platinum").replace(MACROS, END, &END.replace(".short", ".shrot"))));
}

#[test]
fn every_command_and_every_build_says_the_same() {
    let tree = Tree::fixture("platinum");
    tree.ok(&[]);
    tree.replace(MACROS, END, &END.replace("SCRCMD_END", "SCRCMD_EDN"));
    let warm = diagnostics(&tree, &[]);
    for command in [&["--force", "-j", "1"][..], &["--force", "-j", "5"], &["check"], &["verify"]] {
        assert_eq!(diagnostics(&tree, command), warm, "{command:?}");
    }
    let converting = diagnostics(&tree, &["convert"]);
    assert_eq!((converting.len(), &converting[0]["range"]), (1, &warm[0]["range"]));
}

#[test]
fn every_call_is_counted_and_none_stops_the_file() {
    let calls = |more: usize, broken: &str| {
        let tree = Tree::fixture("platinum");
        tree.append(LIGHTHOUSE, &"End\n".repeat(more)).replace(MACROS, END, broken);
        let [only] = &diagnostics(&tree, &[])[..] else { panic!("{}", complaints(&tree)) };
        only["affects"]["calls"].as_u64().unwrap()
    };
    for broken in [END.replace(".short", ".shrot"), END.replace("End", "Ennd")] {
        assert_eq!(calls(250, &broken), calls(0, &broken) + 250);
    }
}

#[test]
fn the_mistakes_of_callers_stay_at_their_calls() {
    for call in ["SetFlag", "SetFlag 1 +", "SetFlag (1", "SetFlag 1, 2", "SetFlag 0x12345", "GoToIfEq 1, 2"] {
        let tree = Tree::fixture("platinum");
        let scripts =
            ["causeway", "lighthouse", "saltmarsh_town"].map(|it| format!("res/field/scripts/scripts_{it}.s"));
        for script in &scripts {
            tree.append(script, &format!("    {call}\n"));
        }
        let files: Vec<_> = diagnostics(&tree, &[]).iter().map(|error| error["file"].clone()).collect();
        assert_eq!(files, scripts, "{call}");
    }
}

#[test]
fn a_name_that_a_list_has_lost_is_one_error() {
    let found = diagnostics(shared_tree().replace(MENU, YES, ""), &[]);
    assert_eq!((found.len(), &found[0]["affects"]["scripts"]), (1, &4.into()));
}

/// Rotom calls `GoTo` by itself for an `else`, so no line of the script names the macro.
#[test]
fn a_broken_macro_that_rotom_relies_on_is_shown_at_the_macro() {
    let tree = Tree::fixture("platinum");
    tree.replace(MACROS, ".short SCRCMD_GOTO\n", ".short SCRCMD_GOOT\n");
    let found = diagnostics(&tree, &["compile", "res/field/scripts/scripts_boathouse.rotom", "-o", "one.bin"]);
    let shown: Vec<_> = found.iter().map(|error| (error["code"].as_str(), error["file"].as_str())).collect();
    assert_eq!(shown, [(Some("undefined-symbol"), Some(MACROS))]);
}
