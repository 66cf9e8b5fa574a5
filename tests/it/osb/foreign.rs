//! Files from writers that know nothing of Rotom.

use rotom_build::osb::{self, *};

use super::{VECTORS, comparison, file, integer, records};
use crate::support::Tree;

const STEM: &str = "res/field/scripts/scripts_lighthouse";

/// Both archives, with this file in place of one script.
#[track_caller]
fn built(extension: &str, content: impl AsRef<[u8]>) -> [Vec<u8>; 2] {
    let tree = Tree::fixture("platinum");
    tree.remove(&format!("{STEM}.s")).write(&format!("{STEM}.{extension}"), content).ok(&["build"]);
    ["field/scripts/scr_seq", "text/pl_msg"].map(|archive| tree.bytes(&format!("build/res/{archive}.narc")))
}

#[track_caller]
fn same(kinds: Vec<RecordKind>, rotom: &str) {
    let rotom = format!("script Main #1:\n{}\n", rotom.replace("; ", "\n"));
    assert!(built("osb", osb::write(&records(kinds)).unwrap()) == built("rotom", &rotom), "{rotom}");
}

fn text(text: &str) -> Argument {
    Argument::Text(text.into())
}

fn variable(name: &str) -> Argument {
    Argument::Variable(name.into())
}

fn set(name: &str, value: Argument) -> RecordKind {
    RecordKind::SetVariable { name: name.into(), value }
}

fn set_flag(flag: u16) -> Vec<Record> {
    records([RecordKind::NamedOpcode { name: "SetFlag".into(), values: vec![flag] }])
}

#[test]
fn opcodes_and_calls_are_commands_in_slot_one() {
    let parameters = [variable("ITEM_PEARL"), integer(2), Argument::Null];
    let parameters = parameters.map(|value| Parameter { name: " ".into(), value }).into();
    same(
        vec![
            RecordKind::Opcode { opcode: 30, values: vec![300] },
            RecordKind::OpcodeWithArguments { opcode: 3, arguments: vec![Argument::Float(8.0), integer(0x800C)] },
            RecordKind::NamedOpcode { name: "ClearFlag".into(), values: vec![65] },
            RecordKind::NamedOpcodeWithArguments { name: "LockAll".into(), arguments: vec![] },
            RecordKind::Call(Call { name: "AddItem".into(), parameters }),
        ],
        "SetFlag 300; WaitTime 8, 0x800C; ClearFlag 65; LockAll; AddItem ITEM_PEARL, 2, 0x800C; End",
    );
    same(vec![RecordKind::Opcode { opcode: 2, values: vec![] }], "End");
    same(vec![], "End");
}

#[test]
fn dialogue_is_a_message() {
    let pieces = vec![Piece::Literal("Take ".into()), Piece::Color("red".into()), Piece::Variable("count".into())];
    same(
        vec![
            RecordKind::Dialogue { speaker: "Odo".into(), text: text("Ahoy!\nCome in.") },
            set("who", text("Brine")),
            set("count", integer(3)),
            RecordKind::VariableDialogue { variable: "who".into(), text: Argument::LongText(pieces) },
            RecordKind::Dialogue { speaker: String::new(), text: variable("who") },
        ],
        r#"Message "Odo: Ahoy!\nCome in."; Message "Brine: Take {COLOR 1}3"; Message "Brine"; End"#,
    );
}

#[test]
fn a_meta_check_is_decided_while_compiling() {
    let wide = Argument::Integer { value: 2, format: IntegerFormat::Int32Be };
    let branch =
        |method, right, flag| Branch { test: comparison(variable("level"), method, right), body: set_flag(flag) };
    let check = |branches| RecordKind::If { branches, otherwise: Some(set_flag(9)) };
    same(
        vec![
            set("level", integer(2)),
            check(vec![
                branch(Method::Less, integer(2), 1),
                branch(Method::Equal, wide, 2),
                branch(Method::Greater, integer(0), 3),
            ]),
            check(vec![branch(Method::Equal, text("2"), 4)]),
        ],
        "SetFlag 2; SetFlag 9; End",
    );
}

#[test]
fn a_flag_check_has_chains_and_branches_over_aliases() {
    let is = |name, method, value| comparison(variable(name), method, integer(value));
    let rest = vec![(Logic::Or, is("y", Method::Greater, 2)), (Logic::And, is("x", Method::NotEqual, 3))];
    let flag = comparison(variable("FLAG_LIGHTHOUSE_LAMP_LIT"), Method::Equal, Argument::Boolean(true));
    let branches = vec![
        Branch { test: Chain { first: is("x", Method::LessOrEqual, 1), rest }, body: set_flag(1) },
        Branch { test: Chain { first: flag, rest: vec![] }, body: set_flag(2) },
    ];
    same(
        vec![
            set("x", integer(0x8004)),
            set("y", variable("VAR_CAFE_VISITS")),
            RecordKind::FlagCheck { branches, otherwise: Some(set_flag(3)) },
        ],
        "if 0x8004 <= 1 or (VAR_CAFE_VISITS > 2 and 0x8004 != 3) then; SetFlag 1; \
         else if FLAG_LIGHTHOUSE_LAMP_LIT then; SetFlag 2; else; SetFlag 3; endif; End",
    );
}

#[test]
fn a_record_with_no_meaning_is_named_with_its_offset() {
    let files = [
        VECTORS[5],
        "06 7F 00000000 06 83 00000000",
        "02 77686F00 62 486900",
        "03 5761697400 01 6E00 7001 71 03 01 7F 0000C03F 71 03 02 6F 7001",
        "04 6C7800 00 7001 00 00000000",
        "00 030000",
        "03 726F746F6D2E6D6F64756C6500 01 00 7002",
        "70 FF 00 72 4D657361676500 01 00",
    ];
    let tree = Tree::fixture("platinum");
    let shown =
        files.map(|hex| tree.write("a.osb", file(hex)).fails(&["compile", "a.osb", "-o", "a.bin", "-q"]).stderr);
    insta::assert_snapshot!(shown.concat());
}

#[test]
fn a_text_that_doubles_with_each_record_is_stopped() {
    let doubled = set("a", Argument::LongText(vec![Piece::Variable("a".into()); 2]));
    let kinds = std::iter::once(set("a", text("tide"))).chain(vec![doubled; 64]);
    let tree = Tree::fixture("platinum");
    tree.write("a.osb", osb::write(&records(kinds)).unwrap());
    tree.fails(&["compile", "a.osb", "-o", "a.bin"]).says("more than 16 MiB");
}

#[test]
fn records_that_no_source_could_give_are_not_decompiled() {
    let tree = Tree::fixture("platinum");
    let call = |name: &str, values: Vec<Argument>| {
        let parameters = values.into_iter().map(|value| osb::Parameter { name: String::new(), value }).collect();
        RecordKind::Call(osb::Call { name: name.into(), parameters })
    };
    let script = call("rotom.script", vec![Argument::Label("Pier".into())]);
    tree.write("a.osb", osb::write(&records([script])).unwrap());
    tree.fails(&["compile", "a.osb", "-o", "a.bin"]).says("not followed by a 'rotom.slot'");
    let define = call("rotom.define", vec![text("A"), text("1 /*")]);
    tree.write("a.osb", osb::write(&records([define])).unwrap());
    tree.fails(&["decompile", "a.osb", "-o", "a.rotom"]).says("cannot be written as Rotom");
    assert!(!tree.exists("a.rotom"));
}
