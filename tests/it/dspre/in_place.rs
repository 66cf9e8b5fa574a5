//! The reference compiler's command lines, as DSPRE calls them.

use serde_json::Value;

use super::{database, lines, saved};
use crate::support::{Run, Tree};

const SCRIPT: [u8; 12] = [2, 0, 0, 0, 0x13, 0xFD, 30, 0, 9, 0, 2, 0];
const LEVEL_SCRIPT: [u8; 8] = [2, 1, 0, 0, 0, 0, 0, 0];
const DATABASE: &str = ".rotom/command_database/platinum_v2.json";
const FIRST: &str = "expanded/scripts/0000.rotom";

/// As DSPRE leaves a ROM that it has opened, and its own folder.
fn unpacked() -> Tree {
    let tree = Tree::empty();
    tree.write("data/msgdata/pl_msg.narc", "")
        .write("unpacked/scripts/0000", SCRIPT)
        .write("unpacked/scripts/0001", LEVEL_SCRIPT)
        .write("user/DSPRE/databases/platinum_v2.json", database());
    std::fs::create_dir_all(tree.path("expanded/scripts")).unwrap();
    tree
}

pub(super) fn init(tree: &Tree) -> Run {
    let mut command = tree.command(&["init", "--non-interactive"]);
    Run::of(command.env("APPDATA", tree.path("user")).env_remove("HOME").env_remove("XDG_CONFIG_HOME")).expect(0)
}

fn decompiled() -> Tree {
    let tree = unpacked();
    init(&tree);
    tree.ok(&["decompile"]);
    tree
}

pub(super) fn document(run: &Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap_or_else(|error| panic!("{error}: {run:?}"))
}

#[test]
fn init_writes_what_the_reference_needs_and_copies_dspres_database() {
    let tree = unpacked();
    init(&tree);
    assert_eq!(tree.text(DATABASE), database());
    insta::assert_snapshot!(tree.text("rotom.toml"));
    tree.ok(&["--deny-warnings"]);

    let without = unpacked();
    init(without.remove("user")).says("copy platinum_v2.json to '.rotom/command_database'");
}

#[test]
fn every_layouts_settings_have_the_references_keys() {
    for (fixture, kind) in [("platinum", "decomp"), ("heartgold", "decomp"), ("hg-engine", "hge")] {
        let tree = Tree::fixture(fixture);
        tree.ok(&["init", ".", "--non-interactive"]);
        let text = tree.text("rotom.toml");
        let keys = ["format_version = 1", "name = ", "database_dir = ", "cache_dir = ", "status_dir = "];
        assert!(keys.iter().all(|key| text.lines().any(|line| line.starts_with(key))), "{text}");
        assert!(text.contains(&format!("project_type = \"{kind}\"")), "{text}");
        tree.ok(&["--deny-warnings"]);
    }
}

#[test]
fn decompile_alone_gives_each_binary_a_source_and_keeps_those_that_exist() {
    let tree = decompiled();
    assert!(tree.exists("expanded/scripts/0001.json"));
    let edited = tree.append(FIRST, "// mine\n").text(FIRST);
    tree.remove("expanded/scripts/0001.json").ok(&["decompile"]).says("Decompiled 1 script");
    assert_eq!(tree.text(FIRST), edited);
    let answer = document(&tree.ok(&["compile", "--json"]));
    assert_eq!(answer["successes"][0]["input"], FIRST);
    assert_eq!(
        (&answer["successes"][0]["output"], &answer["successes"][0]["size"]),
        (&"unpacked/scripts/0000".into(), &12.into())
    );
    assert_eq!(
        (tree.bytes("unpacked/scripts/0000"), tree.bytes("unpacked/scripts/0001")),
        (SCRIPT.into(), LEVEL_SCRIPT.into())
    );
    assert!(!tree.exists(".rotom-backup"));
}

#[test]
fn convert_takes_the_binaries_and_keeps_the_text() {
    let tree = unpacked();
    init(&tree);
    let text = saved(["Script 1:; SetFlag 9; End", "", ""]);
    tree.write("expanded/scripts/0000.script", &text).write("expanded/scripts/0001.script", saved(["", "", ""]));
    tree.ok(&["convert", "--non-interactive", "--dry-run"]);
    assert!(!tree.exists(FIRST));
    tree.ok(&["convert", "--non-interactive"]);
    let sources = tree.contents().into_keys().filter(|path| path.starts_with("expanded/"));
    assert_eq!(Vec::from_iter(sources), [FIRST, "expanded/scripts/0001.json"]);
    assert_eq!(tree.text(".rotom-backup/expanded/scripts/0000.script"), text);
    tree.ok(&["compile", "--force"]);
    assert_eq!(tree.bytes("unpacked/scripts/0000"), SCRIPT);
}

#[test]
fn a_span_counts_the_bytes_of_the_file_as_it_is_saved() {
    let tree = decompiled();
    let source =
        lines("\u{FEFF}// Poke\u{301}mon; alias 3 as SPARE; script Main #1:; /* é e\u{301} */ SetFlag NOWHERE; End")
            .replace('\n', "\r\n");
    let answer = document(&tree.write(FIRST, &source).fails(&["compile", "--json"]));
    let (failure, at) = (&answer["failures"][0], |end: &Value| end.as_u64().unwrap() as usize);
    let span = &failure["error"]["details"]["span"];
    assert_eq!((&failure["path"], &failure["error"]["type"]), (&FIRST.into(), &"Analysis".into()));
    assert_eq!(&source[at(&span["start"])..at(&span["end"])], "NOWHERE");

    tree.replace(FIRST, "NOWHERE", "9");
    for _ in 0..2 {
        let answer = document(&tree.ok(&["compile", "--json"]));
        let warning = &answer["successes"][0]["warnings"][0];
        assert_eq!((&warning["type"], &warning["details"]["name"]), (&"UnusedAlias".into(), &"SPARE".into()));
    }
}

#[test]
fn broken_settings_are_a_failure_in_the_document_too() {
    let tree = decompiled();
    let answer = document(&tree.write("rotom.toml", "= 1").fails(&["compile", "--json"]));
    assert!(answer["failures"][0]["error"]["details"]["message"].as_str().unwrap().contains("TOML"));
}

#[test]
fn one_file_is_named_with_i() {
    let tree = decompiled();
    let old = tree.text(FIRST);
    tree.write("unpacked/scripts/0000", SCRIPT.map(|byte| if byte == 9 { 8 } else { byte }));
    tree.ok(&["decompile", "-i", "unpacked/scripts/0000", "-o", FIRST, "--database", DATABASE]);
    assert_ne!(tree.text(FIRST), old);
    assert_eq!(tree.text(&format!(".rotom-backup/{FIRST}")), old);

    let answer = document(&tree.write("a.rotom", old).ok(&["compile", "-d", DATABASE, "-i", "a.rotom", "--json"]));
    assert_eq!((&answer["successes"][0]["output"], tree.bytes("a.bin")), (&"a.bin".into(), SCRIPT.into()));
    for command in ["compile", "decompile", "init", "convert"] {
        let help = tree.ok(&[command, "--help"]).stdout;
        assert!(["--json", "--input", "--non-interactive"].iter().all(|flag| !help.contains(flag)), "{help}");
    }
}

#[test]
fn a_binary_that_another_program_changed_is_kept_and_reported() {
    let theirs = SCRIPT.map(|byte| if byte == 9 { 8 } else { byte });
    for has_built in [true, false] {
        let tree = decompiled();
        if has_built {
            tree.ok(&[]);
        } else {
            let long_ago = std::time::SystemTime::UNIX_EPOCH;
            std::fs::File::options().write(true).open(tree.path(FIRST)).unwrap().set_modified(long_ago).unwrap();
        }
        tree.write("unpacked/scripts/0000", theirs).ok(&[]).says("warning[changed-elsewhere]");
        assert_eq!(tree.bytes(".rotom-backup/unpacked/scripts/0000"), theirs);
        assert_eq!(tree.bytes("unpacked/scripts/0000"), SCRIPT);

        // What a build wrote needs no copy.
        let run = tree.remove(".rotom-backup").write(FIRST, lines("script Main #1:; End")).ok(&[]);
        assert!(!tree.exists(".rotom-backup"), "{run:?}");
    }
}

#[test]
fn a_gap_and_a_subfolder_are_reported() {
    let tree = decompiled();
    let script = tree.text(FIRST);
    tree.write("expanded/scripts/0002.rotom", &script).ok(&["--deny-warnings"]);
    tree.write("expanded/scripts/0005.rotom", &script).ok(&[]).says("number-gap").says("as member 3");
    tree.write("expanded/scripts/towns/east/0003.rotom", &script)
        .ok(&[])
        .says("unlisted-script")
        .says("towns/east/0003.rotom");
    tree.write("unpacked/textArchives/0000", "")
        .write("expanded/textArchives/0002.json", r#"{"key": 1, "messages": []}"#);
    tree.ok(&[]).says("as member 1");
}
