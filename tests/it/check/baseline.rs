//! Seeing only some findings: those of chosen files, those that are not in the baseline, and those of a save.

use serde_json::Value;

use super::{CAFE, CAFE_BANK, codes, with_script};
use crate::support::Tree;
use crate::watch::{Watch, edit};

const BASELINE: &str = "rotom-baseline.json";
const TOWN: &str = "res/field/scripts/scripts_saltmarsh_town.s";
const ONE_LEAK: &str = "LockAll | GoToIfSet FLAG_LIGHTHOUSE_LAMP_LIT, Leak | ReleaseAll | End | Leak: | End";
const NOTHING: [&str; 0] = [];

fn accepted(body: &str) -> Tree {
    let tree = with_script(body);
    tree.ok(&["check", "--write-baseline"]);
    tree
}

fn short(tree: &Tree, arguments: &[&str]) -> Vec<String> {
    let run = tree.ok(&[&["check", "--quiet", "--message-format", "short"], arguments].concat());
    run.stderr.lines().map(str::to_owned).collect()
}

#[test]
fn paths_give_the_findings_that_the_whole_check_has_there() {
    let tree = with_script("LockAll | Message HELLO | CloseMessage | End");
    let (common, events) = ("res/field/scripts/scripts_common.s", "res/field/events/events_causeway.json");
    tree.replace(TOWN, "    ReleaseAll\n", "").replace(events, "\"script\": 2,", "\"script\": 40,");
    tree.replace(CAFE_BANK, "thirsty.", &"W".repeat(40)).replace(common, "ReturnCommonScript", "End");
    let all = short(&tree, &[]);
    for file in [CAFE, TOWN, CAFE_BANK, common, events] {
        let own = |lines: &[String]| Vec::from_iter(lines.iter().filter(|line| line.starts_with(file)).cloned());
        assert_ne!(own(&all), NOTHING, "{file}");
        assert_eq!(own(&short(&tree, &[file])), own(&all));
    }
    assert!(short(&tree, &[CAFE]).iter().all(|line| !line.starts_with(TOWN)));
    assert_eq!(short(&tree, &["res"]), all);
    tree.ok(&["-C", "res/field", "check", "scripts/scripts_causeway.s"]).says("Checked 1 script and 0 banks");
    tree.run(&["check", "res/nothing.s"]).expect(2).says("'res/nothing.s' does not exist");
    tree.run(&["check", ".."]).expect(2).says("is not in the project");
}

#[test]
fn an_error_elsewhere_fails_a_path_only_if_it_keeps_it_from_compiling() {
    let tree = with_script("End");
    tree.append(TOWN, "    Nonsense\n").ok(&["check", CAFE]);
    tree.append("asm/macros/scrcmd.inc", "#error broken\n").fails(&["check", CAFE]).says("broken");
}

#[test]
fn a_baseline_hides_its_findings_and_no_others() {
    let tree = accepted(ONE_LEAK);
    insta::assert_snapshot!(tree.text(BASELINE));
    tree.ok(&["check", "--deny-warnings"]).says("banks, 1 in the baseline");
    tree.ok(&["check", "--no-baseline"]).says("unreleased-lock");
    tree.write("rotom.toml", "[lints]\nunreleased-lock = 'deny'\n").ok(&["check"]);

    // The same mistake with the same words, above the old one.
    tree.replace(CAFE, "    ReleaseAll\n", "");
    let run = tree.fails(&["check", "--message-format", "short"]);
    assert!(run.stderr.contains("cafe.s:12:5: error[unreleased-lock]") && run.stderr.contains(", 1 error,"), "{run:?}");
}

#[test]
fn a_baseline_survives_edits_a_new_label_name_and_convert() {
    let tree = accepted(ONE_LEAK);
    tree.replace(CAFE, "Main:\n", "// A comment.\n\nMain:\n    FacePlayer\n");
    tree.replace(CAFE, "Leak:\n    End", "Leak:\n\tFacePlayer\n\tEnd // never mind");
    assert_eq!(codes(&tree), NOTHING);
    tree.write(CAFE, tree.text(CAFE).replace("Leak", "Renamed").replace('\n', "\r\n"));
    tree.write(BASELINE, format!("\u{FEFF}{}", tree.text(BASELINE).replace('\n', "\r\n")));
    assert_eq!(codes(&tree), NOTHING);
    tree.ok(&["convert", CAFE]);
    assert!(!tree.exists(CAFE));
    assert_eq!(codes(&tree), NOTHING);
    tree.ok(&["check"]).says("1 in the baseline");
}

#[test]
fn a_mended_finding_does_not_excuse_a_new_one_elsewhere() {
    let tree = accepted(ONE_LEAK);
    tree.replace(CAFE, "    ReleaseAll\n", "").replace(CAFE, "Leak:\n", "Leak:\n    ReleaseAll\n");
    assert_eq!(codes(&tree), ["unreleased-lock", "stale-baseline"]);
}

#[test]
fn an_entry_that_is_no_longer_needed_is_named() {
    let tree = accepted(ONE_LEAK);
    tree.replace(CAFE, "Leak:\n", "Leak:\n    Nonsense\n");
    assert!(!tree.fails(&["check"]).stderr.contains("stale-baseline"));
    let before = tree.text(BASELINE);
    tree.fails(&["check", "--write-baseline"]).says("Left rotom-baseline.json as it was");
    assert_eq!(tree.text(BASELINE), before);

    tree.replace(CAFE, "Nonsense", "ReleaseAll");
    tree.ok(&["check", "--deny-warnings"]).says("note[stale-baseline]").says("rotom-baseline.json:4:5");
    assert_eq!(short(&tree, &[TOWN]), NOTHING);
    tree.ok(&["check", "--write-baseline"]).says("has 0 findings");
    assert_eq!(codes(&tree), NOTHING);
    assert!(!tree.exists(".rotom-backup"));
}

#[test]
fn writing_for_a_path_keeps_the_entries_of_other_files() {
    let tree = accepted(ONE_LEAK);
    tree.replace(TOWN, "    ReleaseAll\n", "").replace(CAFE, "    ReleaseAll\n", "");
    tree.ok(&["check", "--write-baseline", TOWN]).says("has 2 findings");
    let left = short(&tree, &[]);
    assert!(left.len() == 1 && left[0].starts_with(CAFE), "{left:?}");
}

#[test]
fn a_baseline_that_cannot_be_used_is_an_error_and_is_kept() {
    let conflict = "<<<<<<< ours\n{}\n=======\n{}\n>>>>>>> theirs\n";
    let huge = " ".repeat(9 << 20);
    let cases = [
        ("{\"version\": 1,\n \"findings\": [{\"file\": 3}]}", "rotom-baseline.json:2:"),
        ("{\"version\": 2, \"entries\": {}}", "baseline-version"),
        (conflict, "conflict-marker"),
        (&huge, "limit of 8 MiB"),
    ];
    for (text, words) in cases {
        let tree = with_script(ONE_LEAK);
        tree.write(BASELINE, text).fails(&["check"]).says(words).says(", 1 error");
        tree.ok(&["check", "--no-baseline"]);
        tree.ok(&["check", "--write-baseline"]).says("has 1 finding");
        assert!(tree.text(".rotom-backup/rotom-baseline.json") == text);
    }
}

/// The files of the diagnostics up to the next line of this type.
fn files_until(watch: &Watch, kind: &str) -> (Vec<Value>, Value) {
    let mut files = Vec::new();
    loop {
        match watch.until(|line| line["type"] == kind || line["type"] == "diagnostic") {
            line if line["type"] == kind => return (files, line),
            line => files.push(line["file"].clone()),
        }
    }
}

#[test]
fn a_watching_check_shows_what_is_new_and_what_was_saved() {
    let tree = with_script(ONE_LEAK);
    let watch = Watch::start(&tree, &["check", "--watch"]);
    edit(&tree, TOWN, "    ReleaseAll\n", "");
    let (files, summary) = files_until(&watch, "summary");
    assert_eq!((files, &summary["shown_before"]), (vec![TOWN.into()], &1.into()));
    edit(&tree, CAFE, "Main:\n", "Main:\n\n");
    assert_eq!(files_until(&watch, "summary").0, [CAFE]);
    let events = "res/field/events/events_causeway.json";
    edit(&tree, events, "\"script\": 2,", "\"script\": 40,");
    assert_eq!(files_until(&watch, "summary").0, [events]);
    tree.ok(&["check", "--write-baseline"]);
    assert_eq!(files_until(&watch, "summary").1["baselined"], 3);
}

#[test]
fn a_watching_build_shows_only_the_findings_that_a_save_brought() {
    let tree = with_script(ONE_LEAK);
    let watch = Watch::start(&tree, &["--watch"]);
    edit(&tree, CAFE, "Main:\n", "Main:\n    FacePlayer\n");
    watch.until(|line| line["type"] == "summary");
    edit(&tree, CAFE, "    ReleaseAll\n", "");
    let found = watch.until(|line| line["type"] == "diagnostic");
    assert_eq!((&found["code"], &found["line"]), (&"unreleased-lock".into(), &13.into()));
    assert_eq!(files_until(&watch, "checked").0, NOTHING);
}
