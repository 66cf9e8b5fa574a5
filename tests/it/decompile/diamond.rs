//! A tree that has only binaries.

use super::{TABLE, database, files_in};
use crate::support::{Tree, decomp, narc_members};

const BINARIES: &str = "files/fielddata/script/scr_seq_release";
const SOURCES: &str = "files/fielddata/script/scr_seq";
const ARCHIVE: &str = "files/fielddata/script/scr_seq_release.narc";
const DATABASE: &str = ".rotom/command_database/diamond_pearl_v2.json";

/// One map, whose script shows its only message.
fn small_tree() -> Tree {
    let (tree, donor) = (Tree::empty(), Tree::fixture("heartgold"));
    let bank = |name: &str, text: &str| {
        let row = format!("<row id=\"{name}_00000\" index=\"0\"><language name=\"English\">{text}</language></row>");
        format!("<?xml version=\"1.0\"?>\n<body language=\"English\">\n{row}\n</body>\n")
    };
    let keys = (0..2).map(|number| format!("files/msgdata/msg/narc_000{number}.bin: MSGENCFLAGS = -k 0x1234\n"));
    tree.write("charmap.txt", donor.bytes("charmap.txt"))
        .write("files/graphic/font/narc_0001.bin", donor.bytes("files/graphic/font/font_00000001.bin"))
        .write("files/msgdata/msg.mk", keys.collect::<String>())
        .write("files/msgdata/msg/narc_0000.gmm", bank("narc_0000", "Elsewhere."))
        .write("files/msgdata/msg/narc_0001.gmm", bank("narc_0001", "Fine weather."))
        .write(
            "arm9/src/map_header.c",
            "{ 7, NARC_scr_seq_release_narc_0002_bin, NARC_scr_seq_release_narc_0003_bin, NARC_msg_narc_0001_bin },",
        )
        .write(&format!("{BINARIES}/narc_0002.bin"), [&TABLE[..], &[44, 0, 0, 2, 0, 0]].concat())
        .write(&format!("{BINARIES}/narc_0003.bin"), [2, 1, 0, 0, 0, 0, 0, 0])
        .write("db.json", database().replace("\"Platinum\"", "\"Diamond/Pearl\""));
    tree
}

#[test]
fn an_edited_source_reaches_the_tracked_binary_and_both_archives() {
    let tree = small_tree();
    let before = files_in(&tree, BINARIES);
    tree.ok(&["--deny-warnings"]);
    assert!(narc_members(&tree.bytes(ARCHIVE)).into_iter().eq(before.values()));
    assert!(tree.text(&ARCHIVE.replace(".narc", ".naix")).contains("NARC_scr_seq_release_narc_0003_bin = 1"));

    tree.ok(&["decompile", BINARIES, "-o", SOURCES, "-d", "db.json"]).says("default_file = \"db.json\"");
    tree.fails(&[]).says("database.default_file");
    tree.write(DATABASE, tree.bytes("db.json")).ok(&["--deny-warnings"]);
    assert_eq!(files_in(&tree, BINARIES), before);

    let text = tree.bytes("files/msgdata/msg.narc");
    let source = format!("{SOURCES}/narc_0002.rotom");
    tree.replace(&source, "Message 0 // Fine weather.", "Message \"Rain again.\"").ok(&["--deny-warnings"]);
    let edited = [&TABLE[..], &[44, 0, 1, 2, 0, 0]].concat();
    assert_eq!(narc_members(&tree.bytes(ARCHIVE))[0], edited);
    assert_ne!(tree.bytes("files/msgdata/msg.narc"), text);

    tree.remove(&source).ok(&[]);
    tree.ok(&["clean"]);
    assert_eq!(files_in(&tree, BINARIES)["narc_0002"], edited);
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_scripts_come_back_from_their_sources() {
    let tree = Tree::real("pokediamond");
    tree.write(DATABASE, std::fs::read(decomp("scrcmd-database").join("diamond_pearl_v2.json")).unwrap());
    let mut before = files_in(&tree, BINARIES);
    before.retain(|name, _| name.starts_with("narc_"));
    tree.ok(&["decompile", BINARIES, "-o", SOURCES, "--deny-warnings"]);
    assert!(files_in(&tree, SOURCES).values().all(|text| !String::from_utf8_lossy(text).contains("#pragma u")));
    before.keys().for_each(|name| _ = tree.remove(&format!("{BINARIES}/{name}.bin")));
    tree.ok(&["--deny-warnings"]).says("1051 scripts and 624 banks");
    assert!(narc_members(&tree.bytes(ARCHIVE)).into_iter().eq(before.values()));
}
