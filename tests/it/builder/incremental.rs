//! What a second build does, and does not do.

use super::{
    LIGHTHOUSE, LIGHTHOUSE_BANK, LIGHTHOUSE_MEMBER, SCRIPT_ARCHIVE, TEXT_ARCHIVE, build_folder, built, rebuild,
};
use crate::support::{Tree, narc_members};

const NOTHING: [&str; 0] = [];

#[test]
fn both_fixtures_match_their_lists_with_no_warning() {
    for fixture in ["platinum", "heartgold"] {
        let tree = Tree::fixture(fixture);
        let before = tree.contents();
        assert_eq!(tree.ok(&["verify", "-q"]).stderr, "");
        assert_eq!(tree.contents(), before);
        assert_eq!(tree.ok(&["-q"]).stderr, "");
        tree.ok(&[]).says("Up to date");
    }
}

#[test]
fn verify_names_the_archive_and_the_member_that_differ() {
    let tree = Tree::fixture("heartgold");
    tree.append("files/fielddata/script/scr_seq/scr_seq_0003_R01.s", "\t.word 0\n");
    tree.fails(&["verify"])
        .says("scr_seq.narc' differs")
        .says("scr_seq_0003_R01.bin' differs")
        .says("Matching: msg.narc");
    tree.remove("scr_seq.sha1").remove("heartgold.us").fails(&["verify"]).says("nothing-to-verify");
}

#[test]
fn touching_every_file_rebuilds_nothing() {
    for fixture in ["platinum", "heartgold"] {
        let tree = built(fixture);
        for (path, content) in tree.contents() {
            tree.write(&path, content);
        }
        assert_eq!(rebuild(&tree, &[]), (vec![], vec![]));
    }
}

#[test]
fn the_quick_check_repeats_warnings_and_misses_no_change() {
    let changes: [fn(&Tree) -> &Tree; 4] = [
        |tree| tree.replace(LIGHTHOUSE, "ROTOM, 15", "ROTOM, 16"),
        |tree| tree.remove(LIGHTHOUSE_MEMBER),
        |tree| tree.write("res/field/scripts/macros/scrcmd.inc", ".error \"shadowed\""),
        |tree| tree.write("res/field/scripts/scripts_lighthouse.rotom", ""),
    ];
    for change in changes {
        let tree = Tree::fixture("platinum");
        tree.append(LIGHTHOUSE, "#warning unfinished\n");
        let is_quick = |_: &u32| {
            std::thread::sleep(std::time::Duration::from_millis(60));
            tree.ok(&["--timings"]).says("unfinished").stderr.contains("look for changes")
        };
        assert!((0..100).find(is_quick).is_some());
        tree.fails(&["--deny-warnings"]);
        assert!(!change(&tree).run(&[]).stderr.contains("Up to date"));
    }
}

#[test]
fn rewording_a_message_rebuilds_one_bank_and_its_archive() {
    let tree = built("platinum");
    let (rebuilt, written) = rebuild(tree.replace(LIGHTHOUSE_BANK, "Bless you", "Thank you"), &[]);
    assert_eq!(rebuilt, ["lighthouse", "pl_msg.narc"]);
    assert_eq!(written, rebuilt);
}

#[test]
fn inserting_a_message_rebuilds_only_the_scripts_of_that_bank() {
    let tree = built("platinum");
    tree.replace(LIGHTHOUSE_BANK, "\"messages\": [", r#""messages": [{"id": "First", "en_US": "New."},"#);
    let (rebuilt, written) = rebuild(&tree, &[]);
    assert_eq!(rebuilt, ["lighthouse", "pl_msg.narc", "scr_seq.narc", "scripts_lighthouse"]);
    assert_eq!(written, ["lighthouse", "lighthouse.h", "pl_msg.narc", "scr_seq.narc", "scripts_lighthouse"]);
}

#[test]
fn a_comment_rebuilds_its_script_and_writes_nothing() {
    let tree = built("platinum");
    assert_eq!(rebuild(tree.append(LIGHTHOUSE, "// More.\n"), &[]), (vec!["scripts_lighthouse".into()], vec![]));
}

#[test]
fn force_rebuilds_all_and_touches_nothing() {
    let tree = built("platinum");
    let (rebuilt, written) = rebuild(&tree, &["--force"]);
    let headers = build_folder(&tree).keys().filter(|path| path.ends_with(".h")).count();
    assert_eq!(rebuilt.len(), build_folder(&tree).len() - headers);
    assert_eq!(written, NOTHING);
}

#[test]
fn explain_names_the_cause() {
    let tree = built("platinum");
    tree.append("include/constants/menu.h", "\n")
        .ok(&["--explain"])
        .says("scripts_lighthouse: include/constants/menu.h changed");
    tree.remove(LIGHTHOUSE_MEMBER).ok(&["--explain"]).says("scripts_lighthouse: the output is missing");
    tree.ok(&["--explain", "-DHARD", "--timings"])
        .says("the settings or defines changed")
        .says("ms  check and compile");
}

#[test]
fn an_error_keeps_the_old_output_and_both_archives() {
    let tree = built("platinum");
    let before = [LIGHTHOUSE_MEMBER, SCRIPT_ARCHIVE, TEXT_ARCHIVE].map(|path| tree.bytes(path));
    tree.replace(LIGHTHOUSE_BANK, "Bless you", "Thank you").append(LIGHTHOUSE, "Nonsense\n");
    for _ in 0..2 {
        tree.fails(&[]).says("Unknown command: 'Nonsense'");
        assert_eq!([LIGHTHOUSE_MEMBER, SCRIPT_ARCHIVE, TEXT_ARCHIVE].map(|path| tree.bytes(path)), before);
    }
    tree.replace(LIGHTHOUSE, "Nonsense\n", "").ok(&[]);
    assert_ne!(tree.bytes(TEXT_ARCHIVE), before[2]);
}

#[test]
fn a_warning_is_repeated_and_can_be_denied() {
    let tree = built("platinum");
    let archive = tree.bytes(SCRIPT_ARCHIVE);
    tree.append(LIGHTHOUSE, "#warning unfinished\n.long 0\n");
    tree.fails(&["--deny-warnings"]).says("error[warning-directive]");
    assert_eq!(tree.bytes(SCRIPT_ARCHIVE), archive);
    for _ in 0..2 {
        tree.ok(&[]).says("warning[warning-directive]").says("1 warning");
    }
}

#[test]
fn each_half_can_be_built_alone_and_elsewhere() {
    let (whole, tree) = (built("platinum"), Tree::fixture("platinum"));
    tree.ok(&["--only", "scripts", "--out-dir", "other"]);
    assert!(!tree.exists("other/res/text") && !tree.exists("build"));
    tree.ok(&["--only", "text", "--out-dir", "other"]);
    for (path, content) in build_folder(&whole) {
        assert_eq!(tree.bytes(&path.replacen("build", "other", 1)), content, "{path}");
    }
    assert_eq!(rebuild(&tree, &["--out-dir", "other"]).0, NOTHING);
}

#[test]
fn the_output_of_a_deleted_script_goes() {
    let tree = built("heartgold");
    let (stem, archive) =
        ("files/fielddata/script/scr_seq/scr_seq_0008_R01R0101_hdr", "files/fielddata/script/scr_seq.narc");
    let members = narc_members(&tree.bytes(archive)).len();
    tree.remove(&format!("{stem}.s")).ok(&[]).says("removed 1");
    assert!(!tree.exists(&format!("{stem}.bin")));
    assert_eq!(narc_members(&tree.bytes(archive)).len(), members - 1);
}

#[test]
fn a_bank_that_is_not_generated_yet_holds_back_only_the_text_archive() {
    let tree = Tree::fixture("platinum");
    tree.write("rotom.toml", "text.generated_by = ['banks.build']").write("banks.build", "['item_names.json']");
    tree.append("generated/text_banks.txt", "TEXT_BANK_ITEM_NAMES\n");
    tree.ok(&[]).says("note[missing-generated-banks]");
    assert!(tree.exists(SCRIPT_ARCHIVE) && !tree.exists(TEXT_ARCHIVE));
    tree.fails(&["--only", "text"]).says("error[missing-generated-banks]");

    let generated = "build/res/items/item_names.json";
    tree.write(generated, r#"{"key": 1, "messages": [{"id": "Twig", "en_US": "Twig"}]}"#).ok(&[]);
    assert!(tree.exists(TEXT_ARCHIVE));
    tree.remove(generated).ok(&[]).says("note[missing-generated-banks]");
    tree.replace(LIGHTHOUSE_BANK, "Bless you", "Thank you").fails(&[]).says("out of date");
}
