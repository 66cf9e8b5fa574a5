//! A tree whose commands are not the retail ones.

use super::{CAFE, ROTOM, events, field, play, with_rotom};
use crate::support::Tree;

const TABLE: &str = "include/data/scripts/scrcmd.h";
const MACROS: &str = "asm/macros/scrcmd.inc";
const MEMBER: &str = "build/res/field/scripts/scr_seq.narc.p/scripts_saltmarsh_cafe";
const DUMMY: &str = "ScriptCommand(SCRCMD_DUMMY, ScrCmd_Dummy)\n";

const BRANCH: &str = "script Main #1:\nif 0x4000 == 5 then\nSetFlag 9\nendif\nEnd\n";

/// What `BRANCH` compiles to once every opcode from `End` on has moved by `shift`.
fn branch(shift: i8) -> Vec<u8> {
    let [end, compare, jump, set] = [2u8, 17, 28, 30].map(|opcode| opcode.wrapping_add_signed(shift));
    vec![2, 0, 0, 0, 0x13, 0xFD, compare, 0, 0, 0x40, 5, 0, jump, 0, 5, 4, 0, 0, 0, set, 0, 9, 0, end, 0, 0, 0, 0]
}

/// Puts a command with a message and a result at opcode 2.
fn add_riddle(tree: &Tree) {
    tree.replace(TABLE, DUMMY, &format!("{DUMMY}ScriptCommand(SCRCMD_RIDDLE, ScrCmd_Riddle)\n"));
    tree.append(
        MACROS,
        "\n.macro Riddle question, answer\n.short SCRCMD_RIDDLE\n.byte \\question\n.short \\answer\n.endm\n",
    );
}

fn member(tree: &Tree) -> Vec<u8> {
    tree.ok(&["--deny-warnings"]);
    tree.bytes(MEMBER)
}

#[test]
fn an_added_command_works_at_once_in_both_languages() {
    let tree = Tree::fixture("platinum");
    tree.ok(&[]);
    add_riddle(&tree);
    tree.write(CAFE, "#include \"macros/scrcmd.inc\"\nScriptEntry Main\nScriptEntryEnd\nMain:\nRiddle 1, VAR_RESULT\nEnd\n.balign 4, 0\n");
    let expected = [2, 0, 0, 0, 0x13, 0xFD, 2, 0, 1, 0x0C, 0x80, 3, 0, 0, 0, 0];
    assert_eq!(member(&tree), expected);
    tree.remove(CAFE).remove(MEMBER).write(ROTOM, "script Main #1:\nRiddle 1, VAR_RESULT\nEnd\n");
    assert_eq!(member(&tree), expected);
}

#[test]
fn an_if_follows_an_inserted_or_deleted_row() {
    let tree = with_rotom(BRANCH);
    assert_eq!(member(&tree), branch(0));
    let table = tree.text(TABLE);
    add_riddle(&tree);
    assert_eq!(member(&tree), branch(1));
    tree.write(TABLE, table.replace(DUMMY, ""));
    assert_eq!(member(&tree), branch(-1));
    play(&tree, ROTOM, "--set 0x4000=5").expect(0).says("flag:9 set");
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_if_follows_an_inserted_or_deleted_row() {
    let tree = Tree::real("pokeplatinum");
    let table = tree.text(TABLE);
    let row = table.lines().find(|line| line.contains("(SCRCMD_DUMMY,")).unwrap();
    tree.write("test.rotom", BRANCH);
    for (rows, shift) in
        [(row.to_owned(), 0), (format!("{row}\nScriptCommand(SCRCMD_NEW, ScrCmd_New)"), 1), (String::new(), -1)]
    {
        tree.write(TABLE, table.replace(row, &rows)).ok(&["compile", "test.rotom", "-o", "test.bin"]);
        assert_eq!(tree.bytes("test.bin"), branch(shift));
    }
}

#[test]
fn a_renamed_command_keeps_its_role_until_it_moves_too() {
    let tree = with_rotom(BRANCH);
    tree.write(MACROS, tree.text(MACROS).replace("GoToIf ", "Branch "));
    assert_eq!(member(&tree), branch(0));
    tree.replace(MACROS, ".short SCRCMD_GOTOIF\n", ".short 1000\n");
    tree.fails(&[]).says("commands.roles.jump-if");
    tree.write("rotom.toml", "[commands.roles]\njump-if = \"Branch\"\n");
    assert_eq!(member(&tree)[12..14], 1000u16.to_le_bytes());
    tree.write("rotom.toml", "[commands.roles]\njump_if = \"Branch\"\n");
    tree.fails(&[]).says("did you mean 'jump-if'?");
    tree.write("rotom.toml", "[commands.roles]\njump-if = \"Brunch\"\n");
    tree.fails(&[]).says("rotom.toml:2:1").says("did you mean 'Branch'?");
}

#[test]
fn a_described_command_takes_a_literal_and_is_a_condition() {
    let tree = with_rotom("script Main #1:\nif Riddle(\"What am I?\") == 2 then\nSetFlag 9\nendif\nEnd\n");
    add_riddle(&tree);
    tree.fails(&[]).says("commands.custom");
    tree.write("rotom.toml", "[commands.custom.Riddle]\ntext = \"question\"\nresult = \"answer\"\n");
    let events = events(&tree, ROTOM, "--set Riddle=2");
    assert_eq!(field(&events, "message", "text"), ["What am I?"]);
    assert_eq!(field(&events, "summary", "flags")[0]["flag:9"], true);
}

#[test]
fn an_undescribed_command_may_write_its_variables() {
    let tree = with_rotom("script Main #1:\nRiddle 1, VAR_RESULT\nif VAR_RESULT then\nSetFlag 9\nendif\nEnd\n");
    add_riddle(&tree);
    play(&tree, ROTOM, "").expect(1).says("what Riddle puts in VAR_RESULT");
}
