//! What `check` makes of banks, events, init scripts and settings.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{CAFE, CAFE_BANK, codes, report, with_script};
use crate::support::Tree;

const TOWN_INIT: &str = "res/field/scripts/scripts_init_saltmarsh_town.s";
const CAFE_EVENTS: &str = "res/field/events/events_saltmarsh_cafe.json";

#[test]
fn the_fixtures_are_clean_and_nothing_is_written() {
    for name in ["platinum", "heartgold"] {
        let tree = Tree::fixture(name);
        let before = tree.contents();
        tree.ok(&["check", "--deny-warnings"]).says("Checked");
        assert!(tree.contents() == before && !tree.exists(".rotom") && !tree.exists("build"));
    }
}

#[test]
fn text_that_a_script_shows_must_fit() {
    let tree = Tree::fixture("platinum");
    tree.replace(CAFE_BANK, "so far. Enjoy!", "so far, dear {STRVAR_1 3, 0, 0}. Enjoy it!")
        .replace(CAFE_BANK, "tide hides pearls", "tide\\nhides\\npearls")
        .replace(CAFE_BANK, "\"Water\"", &format!("\"{}\"", "W".repeat(37)));
    assert_snapshot!(report(&tree));
    tree.replace(CAFE, "Text_Enjoy", "Text_Enjoy @ allow(line-too-long)").replace(
        CAFE,
        "Text_GossipTide",
        "Text_GossipLamp",
    );
    assert_eq!(codes(&tree), [""; 0]);
}

#[test]
fn a_sign_with_a_picture_is_narrower() {
    for (sign, expected) in [("ShowLandmarkSign", &[][..]), ("ShowMapSign", &["line-too-long"])] {
        let tree = with_script(&format!("{sign} SaltmarshCafe_Text_Water | End"));
        assert_eq!(codes(tree.replace(CAFE_BANK, "\"Water\"", &format!("\"{}\"", "W".repeat(30)))), expected);
    }
}

#[test]
fn an_id_past_a_byte_is_cut() {
    let tree = with_script("MessageVar 300 | WaitButton | CloseMessage | End");
    let more: String = (0..300).map(|number| format!("{{\"id\": \"More_{number}\", \"en_US\": \"More\"}},")).collect();
    tree.replace(CAFE_BANK, "\"messages\": [", &format!("\"messages\": [{more}"));
    tree.ok(&["check"]).says("shows message 44 and not 300");
}

#[test]
fn events_and_init_scripts() {
    let tree = Tree::fixture("platinum");
    tree.replace(CAFE_EVENTS, "\"script\": 2", "\"script\": 3")
        .replace(TOWN_INIT, "OnTransition 1", "OnTransition 2060")
        .replace(TOWN_INIT, "Table:\n", "Table:\n    InitScriptGoToIfEqual VAR_MAP_LOCAL_0x00, 0, 99\n");
    assert_snapshot!(report(&tree));
}

#[test]
fn heartgold_events_are_expressions_and_its_init_rows_are_all_read() {
    let tree = Tree::fixture("heartgold");
    let init = "files/fielddata/script/scr_seq/scr_seq_0005_T01_hdr.s";
    tree.replace(init, "InitScriptGoToIfEqual", "InitScriptGoToIfEqual VAR_TEMP_x4000, 0, 3\n\tInitScriptGoToIfEqual");
    let script = "files/fielddata/script/scr_seq/scr_seq_0001_T01.s";
    tree.replace(script, "VILLAGE, 1", "VILLAGE, 1\n\tSetVar VAR_TEMP_x4000, 1");
    assert_eq!(codes(&tree), [""; 0]);
    tree.replace("files/fielddata/eventdata/zone_event/001_T01R0101.json", "_000 + 1", "_000 + 2");
    tree.ok(&["check"]).says("'scr_seq_0002_T01R0101.s' has no slot 2");
}

#[test]
fn rotom_toml_allows_and_denies() {
    let tree = with_script("LockAll | Message HELLO | End");
    tree.fails(&["check", "--deny-warnings"]);
    tree.write("rotom.toml", "[lints]\nopen-message = 'allow'\nunreleased-lock = 'deny'\ncall-dept = 'warn'\n");
    assert_snapshot!(tree.fails(&["check"]).stderr);
    tree.ok(&["build"]);
    tree.write("rotom.toml", "[lints]\nopen-message = 'never'\n").run(&["check"]).expect(2).says("allow");
}

#[test]
fn a_comment_works_however_the_file_is_saved() {
    let tree = with_script("LockAll | Message HELLO | // allow(open-message, unreleased-lock) | End");
    assert_eq!(codes(&tree), [""; 0]);
    tree.write(CAFE, format!("\u{FEFF}{}", tree.text(CAFE).replace('\n', "\r\n")));
    tree.write(CAFE_EVENTS, format!("\u{FEFF}{}", tree.text(CAFE_EVENTS).replace('\n', "\r\n")));
    assert_eq!(codes(&tree), [""; 0]);
}

#[test]
fn errors_elsewhere_do_not_stop_the_lints() {
    let tree = with_script("LockAll | End");
    tree.append("res/field/scripts/scripts_common.s", "    Mistake\n").write(CAFE_EVENTS, "{");
    let run = tree.fails(&["check", "--message-format", "json"]);
    let objects: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let (summary, reports) = objects.split_last().unwrap();
    let codes: Vec<_> = reports.iter().map(|report| report["code"].as_str().unwrap()).collect();
    assert_eq!(codes, ["invalid-json", "unknown-command", "unreleased-lock"]);
    assert_eq!((&summary["type"], &summary["success"]), (&json!("summary"), &json!(false)));
}

#[test]
fn a_command_of_a_hack_may_do_anything_until_it_is_described() {
    let tree = with_script("LockAll | Juggle | End");
    tree.append("asm/macros/scrcmd.inc", "\n    .macro Juggle\n    .short 900\n    .endm\n");
    assert_eq!(codes(&tree), [""; 0]);
    assert_eq!(codes(tree.write("rotom.toml", "[commands.custom.Juggle]\nwaits = true\n")), ["unreleased-lock"]);
}

#[test]
fn a_binary_is_checked_by_offset_and_random_bytes_do_no_harm() {
    let tree = with_script("LockAll | End");
    tree.ok(&["compile", CAFE, "-o", "cafe.bin"]);
    let binary = "built/scripts_saltmarsh_cafe";
    tree.remove(CAFE)
        .write(binary, tree.bytes("cafe.bin"))
        .write("rotom.toml", "families.field.binaries = ['built/{name}']\n");
    assert_snapshot!(report(&tree));
    let (mut random, original) = (fastrand::Rng::with_seed(1), tree.bytes(binary));
    for number in 0..300 {
        let words = (0..random.usize(..40)).flat_map(|_| [random.u8(..100) * random.u8(..2), 0]);
        tree.write(&format!("built/noise_{number}"), Vec::from_iter(original[..10].iter().copied().chain(words)));
        tree.append("res/field/scripts/scripts.order", &format!("noise_{number}\n"));
    }
    let one = tree.ok(&["check", "-j1"]).says("falls-off-end").stderr;
    assert_eq!(one, tree.ok(&["check", "-j4"]).stderr);
}
