//! `rotom-build decompile`.

mod diamond;
mod random;

use std::collections::BTreeMap;

use crate::support::{Tree, database, narc_members};

const PLATINUM: (&str, &str) = ("build/res/field/scripts/scr_seq.narc", "res/field/scripts");
const HEARTGOLD: (&str, &str) = ("files/fielddata/script/scr_seq.narc", "files/fielddata/script/scr_seq");
const TABLE: [u8; 6] = [2, 0, 0, 0, 0x13, 0xFD];

/// No project, only `db.json`.
fn loose() -> Tree {
    let tree = Tree::empty();
    tree.write("db.json", database());
    tree
}

/// By the name of each, without its extension.
fn files_in(tree: &Tree, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let paths = tree.path(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.file_stem().unwrap().to_string_lossy().into(), std::fs::read(path).unwrap())).collect()
}

/// Replaces every source by its decompiled member, and requires the same archive and no data. Gives their number.
fn rebuild_from_archive(tree: &Tree, (archive, sources): (&str, &str)) -> usize {
    tree.ok(&["--only", "scripts"]);
    let before = tree.bytes(archive);
    tree.ok(&["decompile", archive, "-o", "out", "--deny-warnings"]);
    for entry in tree.path("out").read_dir().unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let text = tree.text(&format!("out/{name}"));
        assert!(!text.contains("#pragma u"), "{name} has data");
        for extension in ["s", "rotom", "json"] {
            _ = std::fs::remove_file(tree.path(&format!("{sources}/{name}")).with_extension(extension));
        }
        tree.write(&format!("{sources}/{name}"), text);
    }
    tree.remove(".rotom").remove(archive).ok(&["--only", "scripts", "--deny-warnings"]);
    assert!(tree.bytes(archive) == before);
    assert_eq!(files_in(tree, "out").len(), narc_members(&before).len());
    narc_members(&before).len()
}

#[test]
fn each_fixture_is_rebuilt_from_its_archive() {
    let tree = Tree::fixture("platinum");
    rebuild_from_archive(&tree, PLATINUM);
    insta::assert_snapshot!(
        tree.text("out/scripts_lighthouse.rotom") + &tree.text("out/scripts_init_saltmarsh_town.json")
    );
    rebuild_from_archive(&Tree::fixture("heartgold"), HEARTGOLD);
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_trees_are_rebuilt_from_their_archives() {
    assert_eq!(rebuild_from_archive(&Tree::real("pokeplatinum"), PLATINUM), 1124);
    assert_eq!(rebuild_from_archive(&Tree::real("pokeheartgold"), HEARTGOLD), 965);
}

/// The source of these bytes and what was said, once it has compiled back to them without a warning.
#[track_caller]
fn round_trip(bytes: &[u8]) -> String {
    let tree = loose();
    let run = tree.write("a.bin", bytes).ok(&["decompile", "a.bin", "-o", "a.rotom", "-d", "db.json", "-q"]);
    tree.ok(&["compile", "a.rotom", "-o", "b.bin", "-d", "db.json", "--deny-warnings"]);
    assert_eq!(tree.bytes("b.bin"), bytes);
    tree.text("a.rotom") + &run.stderr
}

#[test]
fn keeps_every_oddity() {
    let code = |code: &[u8]| [&TABLE, code].concat();
    let cases = [
        ("empty", vec![]),
        ("no marker, and slots that share code", vec![4, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0]),
        ("two markers and no padding", vec![4, 0, 0, 0, 0x13, 0xFD, 0x13, 0xFD, 2, 0]),
        ("unreachable code and movements", code(&[2, 0, 30, 0, 9, 0, 27, 0, 0, 0, 12, 0, 2, 0, 0xFE, 0, 0, 0])),
        ("an unaligned action", code(&[94, 0, 255, 0, 4, 0, 0, 0, 2, 0, 2, 0, 0xFE, 0, 0, 0, 0, 0])),
        ("no End", code(&[96, 0])),
        ("an unknown opcode", code(&[30, 0, 9, 0, 0x39, 0x30, 1, 2, 2, 0])),
        ("a jump into a command", code(&[28, 0, 1, 2, 0, 0, 0, 30, 0, 2, 0, 2, 0, 0])),
        ("unreachable code whose action is the end of the file", code(&[2, 0, 94, 0, 255, 0, 4, 0, 0, 0, 2, 0, 0, 0])),
        ("an init script", vec![2, 1, 0, 0, 0, 0, 0, 0]),
    ];
    insta::assert_snapshot!(cases.map(|(what, bytes)| format!("--- {what}\n{}", round_trip(&bytes))).concat());
}

#[test]
fn a_damaged_file_gets_its_offset_and_spoils_no_other() {
    let tree = loose();
    tree.write("in/good.bin", [&TABLE[..], &[2, 0]].concat());
    tree.write("in/cut.bin", [&TABLE[..], &[30, 0, 9]].concat());
    tree.write("in/jump.bin", [&TABLE[..], &[22, 0, 0, 1, 0, 0]].concat());
    tree.write("in/text.bin", "Not a script at all.").write("in/notes.txt", "Passed over.");
    let run = tree.fails(&["decompile", "in", "-o", "out", "-d", "db.json", "--message-format", "short"]);
    insta::assert_snapshot!(run.stderr);
    assert!(files_in(&tree, "out").keys().eq(["good"]));
    tree.write("a.narc", b"NARC\xFE\xFF\x00\x01")
        .fails(&["decompile", "a.narc", "-o", "out", "-d", "db.json"])
        .says("offset");
    tree.write("big.bin", vec![0; 2 << 20])
        .fails(&["decompile", "big.bin", "-o", "out", "-d", "db.json"])
        .says("limit");
}

#[test]
fn never_loses_a_file() {
    let tree = loose();
    let decompile = ["decompile", "in", "-o", "out", "-d", "db.json"];
    tree.write("in/a.bin", [&TABLE[..], &[2, 0]].concat()).ok(&decompile);
    tree.ok(&decompile);
    tree.append("out/a.rotom", "// Mine.\n").fails(&decompile).says("--force");
    assert!(tree.text("out/a.rotom").contains("Mine"));
    tree.ok(&[&decompile[..], &["--force"]].concat());
    assert!(!tree.text("out/a.rotom").contains("Mine"));
    tree.write("mine.rotom", "// Mine.\n");
    tree.fails(&["decompile", "in/a.bin", "-o", "mine.rotom", "-d", "db.json"]).says("--force");
    assert_eq!(tree.text("mine.rotom"), "// Mine.\n");
    for output in ["in/a.bin", "a.s", "db.json"] {
        tree.run(&["decompile", "in/a.bin", "-o", output, "-d", "db.json"]).expect(2);
    }
    tree.fails(&["decompile", "in/a.bin", "-o", "a.json", "-d", "db.json"]).says("ends in .rotom");
    tree.fails(&["decompile", "out/a.rotom", "-o", "b.rotom"]).says("is a source");
    tree.fails(&["decompile", "in/a.bin", "-o", "b.rotom"]).says("-d");
}

#[test]
fn a_foreign_archive_is_read_with_the_current_projects_commands() {
    let (tree, elsewhere) = (Tree::fixture("platinum"), loose());
    tree.ok(&[]);
    elsewhere.write("rom.narc", tree.bytes(PLATINUM.0));
    tree.ok(&["decompile", elsewhere.path("rom.narc").to_str().unwrap(), "-o", "out"]);
    assert!(tree.text("out/scripts_lighthouse.rotom").contains("FLAG_LIGHTHOUSE_LAMP_LIT"));
    elsewhere.ok(&["decompile", "rom.narc", "-o", "out", "-d", "db.json"]);
    assert!(files_in(&elsewhere, "out").contains_key("0001"));
}
