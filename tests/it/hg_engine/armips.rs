//! The armips dialect. The expected bytes are those that armips itself gives.

use crate::support::{Run, Tree};

const SOURCE: &str = "armips/move/move_anim/002.s";

fn assemble(tree: &Tree, body: &str) -> Run {
    let source = format!(".nds\n.create \"build/move/move_anim/0_002\", 0\n{}\n.close\n", body.replace(" | ", "\n"));
    tree.write(SOURCE, source).run(&["compile", SOURCE, "-o", "out.bin", "-q"])
}

/// In a source, a bar between blanks stands for the end of a line.
const CASES: &[(&str, &[u8])] = &[
    (".byte 010, 10h, 0x10, 0b11, 11b, 0o17, 17o, 0bh, 'A'", &[10, 16, 16, 3, 3, 15, 15, 11, 65]),
    (".byte 1 ; one | .byte 2 :: .byte 3 // three \\ | .byte /* a | b */ 4, \\ | 5", &[1, 2, 3, 4, 5]),
    (".HalfWord 0x102 | .dh -2 | .dw 0xFEDCBA98 | .db \"a\\\\\"", &[2, 1, 254, 255, 0x98, 0xBA, 0xDC, 0xFE, 97, 92]),
    (".byte 1 + 2 << 1, 1|2 == 2, 3 > 2, 1 ? 7 : 8, -1 >> 60, -7 / 2", &[6, 1, 1, 7, 15, 253]),
    ("Sum equ 1 + 2 | .equ Whole, 1 + 2 | .byte SUM * 2, whole * 2", &[5, 6]),
    ("first equ second | second: equ 3 | .byte first", &[3]),
    (".byte Later, ., . | LATER: .byte .", &[3, 0, 0, 3]),
    (".byte size | last: | .definelabel size, last + 1", &[2]),
    ("one: .byte @@a | @@a: .byte 0 | two: .byte 0 | @@a: .byte @@a", &[1, 0, 0, 3]),
    (".macro twice,X | .byte x * 2 | .endmacro | TWICE 1 + 2 | twice (1 + 2)", &[5, 6]),
    (".macro hop | .byte over | over: | .endmacro | hop | hop", &[1, 2]),
    (".macro put,up | .byte up | .endmacro | Up equ 9 | put 1 | put up", &[1, 9]),
    (".macro mark,name | name: .byte 7 | .endmacro | .byte here | mark here", &[1, 7]),
    (".macro down,n | .if n > 0 | .byte n | down (n - 1) | .endif | .endmacro | down 3", &[3, 2, 1]),
    (".if 0 | .byte 1 | .elseif 2 | .byte 2 | .else | .byte 3 | .endif", &[2]),
    (".if last > 1 | .byte 9 | .endif | .byte 1, 2 | .fill 2 - (last & 1) * 0 | last: .byte last", &[9, 1, 2, 0, 0, 5]),
    (".definelabel known, 0 | .ifdef KNOWN | .byte 1 | .endif | .ifndef other | .byte 2 | .endif", &[1, 2]),
    (".definelabel known, 0 | .byte defined(known), defined(other)", &[1, 0]),
    (".byte 1 | .align | .byte 2 | .align 2, 9 | .fill 2, 7 | .fill 1", &[1, 0, 0, 0, 2, 9, 7, 7, 0]),
    (".word 0 | .org 1 | here: .byte here, . | .skip 2 | .byte 5 | .orga 0 | .byte 9", &[9, 1, 1, 0, 0, 5]),
];

#[test]
fn sources_give_the_bytes_that_armips_gives() {
    let tree = Tree::fixture("hg-engine");
    for (body, expected) in CASES {
        assemble(&tree, body).expect(0);
        assert_eq!(tree.bytes("out.bin"), *expected, "{body}");
    }
}

#[test]
fn addresses_count_from_the_one_that_the_file_is_created_with() {
    let tree = Tree::fixture("hg-engine");
    tree.write("a.s", ".create \"a.bin\", 0x102\n.align 4\nhere: .halfword here, .\n.org 0x102\n.byte 1\n.close\n");
    tree.ok(&["compile", "a.s", "-o", "out.bin"]);
    assert_eq!(tree.bytes("out.bin"), [1, 0, 4, 1, 4, 1]);
}

#[test]
fn mistakes_are_shown_where_they_stand() {
    let tree = Tree::fixture("hg-engine");
    let macros = ".include \"armips/include/animscriptcmd.s\"";
    let mistakes = [
        format!("{macros} | wiat 1 | wait | wait 1, 2 | jump Nowhere | effect 1, 1, 2"),
        ".halfwrod 1 | .byte 256 | .byte 1 / 0 | .byte 1.5 | .align 3 | .org -1".into(),
        "Name equ 1 | NAME: | .equ name, 2 | .include \"armips/include/flag.s\"".into(),
        ".byte 0 | .ifdef below | .byte 1 | .endif | below:".into(),
        ".if last == 0 | .byte 1 | .endif | last: | .if nowhere | .endif".into(),
        "a equ b | b equ a | .byte a".into(),
        ".macro again | again | .endmacro | again".into(),
        ".macro open | .byte 1".into(),
        ".if 1 | .close | .byte 1 | .byte 2".into(),
    ];
    let shown: Vec<_> = mistakes.iter().map(|body| assemble(&tree, body).expect(1).stderr).collect();
    insta::assert_snapshot!(shown.concat());
}
