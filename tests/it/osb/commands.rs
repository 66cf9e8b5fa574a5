//! `osb encode` and `osb dump`, and how faults in an `.osb` are shown.

use serde_json::{Value, json};

use super::{VECTORS, file};
use crate::support::Tree;

const PIER: &str = "\
#include \"constants/items.h\"
alias 0x8004 as Count

script Pier #[1, 3-4]: // the sign too
    if Count < 2 and not CheckItem(ITEM_PEARL, 1) then
        Message \"Two
                 lines\"
    endif
    ApplyMovement Player, action(FaceNorth)
    End
";

#[test]
fn the_vectors_are_listed() {
    let tree = Tree::empty();
    let listings = VECTORS.map(|vector| tree.write("a.osb", file(vector)).ok(&["osb", "dump", "a.osb"]).stdout);
    insta::assert_snapshot!(listings.join("\n"));
}

#[test]
fn a_script_is_encoded_with_no_project() {
    let tree = Tree::empty();
    tree.write("pier.rotom", PIER).ok(&["osb", "encode", "pier.rotom", "-o", "out/pier.osb"]);
    insta::assert_snapshot!(tree.ok(&["osb", "dump", "out/pier.osb"]).stdout);

    tree.write("pier.rotom", format!("\u{FEFF}{}", PIER.replace('\n', "\r\n")));
    tree.ok(&["osb", "encode", "pier.rotom", "-o", "windows.osb"]);
    assert_eq!(tree.bytes("windows.osb"), tree.bytes("out/pier.osb"));
}

#[test]
fn json_has_a_line_for_each_record() {
    let tree = Tree::empty();
    tree.write("a.osb", file("06 05 04000000 70010107 8F 7600 7F 0000807F 8F 7600 72 0102"));
    let run = tree.ok(&["osb", "dump", "a.osb", "--message-format", "json"]);
    let lines: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let inner = json!({"offset": 10, "record": "opcode", "opcode": 1, "values": [7]});
    let integer = json!({"type": "integer", "value": {"value": 258, "format": "int16be"}});
    let expected = [
        json!({"offset": 4, "record": "tree", "tree_type": 5, "body": [inner]}),
        json!({"offset": 14, "record": "set_variable", "name": "v", "value": {"type": "float", "value": "inf"}}),
        json!({"offset": 22, "record": "set_variable", "name": "v", "value": integer}),
    ];
    assert_eq!(lines, expected);
}

#[test]
fn the_deepest_file_is_dumped_in_both_forms() {
    let tree = Tree::empty();
    tree.write("a.osb", file(&format!("8F 00 {} 6F", "6B 00 01 00".repeat(256))));
    for format in ["human", "json"] {
        tree.ok(&["osb", "dump", "a.osb", "--message-format", format]).says("null");
    }
}

#[test]
fn a_failed_encoding_writes_nothing() {
    let tree = Tree::empty();
    tree.write("a.rotom", "script Pier #1:\n    if 1 then\n").write("b.rotom", PIER).write("c.s", "End\n");
    let before = tree.contents();
    tree.fails(&["osb", "encode", "a.rotom", "-o", "a.osb"]).says("a.rotom:2:");
    tree.fails(&["osb", "encode", "gone.rotom", "-o", "a.osb"]).says("does not exist");
    tree.run(&["osb", "encode", "b.rotom", "-o", "b.rotom"]).expect(2).says("named like a source");
    tree.run(&["osb", "encode", "c.s", "-o", "a.osb"]).expect(2).says("convert");
    assert_eq!(tree.contents(), before);
}

#[test]
fn a_damaged_file_is_refused_by_every_command() {
    let tree = Tree::fixture("platinum");
    tree.write("a.osb", file("06 00 FFFFFF7F"));
    for command in
        [&["osb", "dump", "a.osb"][..], &["compile", "a.osb", "-o", "a.bin"], &["decompile", "a.osb", "-o", "a.rotom"]]
    {
        tree.fails(command).says("a.osb").says("claims 2147483647 bytes").says("offset 0x6");
    }
}

#[test]
fn a_compilers_error_names_the_record_and_its_origin() {
    let tree = Tree::fixture("platinum");
    tree.write("pier.rotom", "script Pier #1:\n    AddItem ITEM_PERL, 1\n    End\n");
    tree.ok(&["osb", "encode", "pier.rotom", "-o", "pier.osb"]);
    insta::assert_snapshot!(tree.fails(&["compile", "pier.osb", "-o", "a.bin", "-q"]).stderr);
}

#[test]
fn decompiling_gives_rotom_again() {
    let tree = Tree::empty();
    tree.write("pier.rotom", PIER).ok(&["osb", "encode", "pier.rotom", "-o", "pier.osb"]);
    tree.write("foreign.osb", file(VECTORS[4]));
    let sources = ["pier.osb", "foreign.osb"].map(|file| {
        tree.ok(&["decompile", file, "-o", &format!("{file}.rotom")]);
        tree.text(&format!("{file}.rotom"))
    });
    insta::assert_snapshot!(sources.join("\n"));
}
