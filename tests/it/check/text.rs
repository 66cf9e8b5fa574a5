//! Text that no script shows: banks with a box of their own, and banks that follow a list.

use serde_json::{Value, json};

use super::{CAFE_BANK, codes, report, with_script};
use crate::support::Tree;

const NONE: [&str; 0] = [];

/// The Platinum fixture, with a font for the menus in which every glyph is 8 px wide.
fn platinum() -> Tree {
    let tree = Tree::fixture("platinum");
    tree.write("res/fonts/font_system.json", json!({ "glyphWidths": vec![8; 509] }).to_string());
    tree
}

fn write_bank(tree: &Tree, name: &str, texts: &[&str]) {
    let path = format!("res/text/{name}.json");
    if !tree.exists(&path) {
        tree.append("generated/text_banks.txt", &format!("TEXT_BANK_{}\n", name.to_uppercase()));
    }
    let message = |(number, text)| format!("    {{ \"id\": \"{name}_{number}\", \"en_US\": {} }}", Value::from(text));
    let messages = Vec::from_iter(texts.iter().copied().enumerate().map(message));
    tree.write(&path, format!("{{ \"key\": 7, \"messages\": [\n{}\n] }}\n", messages.join(",\n")));
}

#[test]
fn a_name_is_measured_in_its_own_box_and_font() {
    let tree = platinum();
    write_bank(&tree, "ability_names", &["-", "Eleven long"]);
    assert_eq!(codes(&tree), NONE);
    write_bank(&tree, "ability_names", &["-", "Twelve glyph"]);
    insta::assert_snapshot!(report(&tree));
    tree.write("rotom.toml", "[text.boxes.ability_names]\nwidth = 96\n");
    assert_eq!(codes(&tree), NONE);
}

#[test]
fn a_description_has_so_many_lines_and_characters() {
    let tree = platinum();
    write_bank(&tree, "move_descriptions", &["1\n2\n3\n4\n5\n", "1\n2\n3\n4\n5\n6"]);
    assert_eq!(codes(&tree), ["too-many-lines"]);
    tree.write("rotom.toml", "[text.boxes.move_descriptions]\nlines = 6\nlength = 10\n");
    assert_eq!(codes(&tree), ["message-too-long"]);
}

#[test]
fn a_generated_bank_is_reported_where_its_text_is_written() {
    let tree = platinum();
    let item = |line: &str| {
        format!(
            "{{\r\n  \"name\": \"Kelp\",\r\n  \"description\": [\r\n    \"Salty.\\n\",\r\n    \"{line}\"\r\n  ]\r\n}}"
        )
    };
    tree.write("res/items/data/kelp.json", item("It is just as wide as this."));
    tree.write("res/items/data/unfinished.json", "{ \"name\": ");
    tree.write("res/moves/drip/data.json", "{ \"name\": \"Drip\", \"description\": null }");
    assert_eq!(codes(&tree), NONE);
    tree.write("res/items/data/kelp.json", item("It is a bit wider than that."));
    tree.write("res/moves/drip/data.json", "{ \"name\": \"Drip and drop\" }");
    insta::assert_snapshot!(report(&tree));
}

#[test]
fn a_placeholder_in_a_battle_line_counts_as_the_widest_name() {
    let tree = platinum();
    tree.write("rotom.toml", "[text.boxes]\nitem_names = \"\"\n");
    write_bank(&tree, "battle_strings", &["It clings to its very own {STRVAR_1 8, 0, 0}!"]);
    write_bank(&tree, "item_names", &["Kelp"]);
    tree.append("rotom.toml", "[text.lists]\nitem_names = \"\"\n");
    assert_eq!(codes(&tree), NONE);
    write_bank(&tree, "item_names", &["Kelp", "Enormous Whelk Shell"]);
    insta::assert_snapshot!(report(&tree));
}

#[test]
fn a_bank_that_scripts_show_can_have_a_box_too() {
    let tree = with_script("Message HELLO|WaitButton|CloseMessage|End");
    let before = tree.text(CAFE_BANK);
    tree.write(CAFE_BANK, before.replace("\"en_US\": \"", &format!("\"en_US\": \"{}", "W".repeat(40))));
    assert!(codes(&tree).contains(&"line-too-long".to_owned()));
    tree.write("rotom.toml", "[text.boxes.saltmarsh_cafe]\nwidth = 600\n");
    assert_eq!(codes(&tree), NONE);
}

#[test]
fn a_missing_font_and_a_bad_placeholder_name_their_setting() {
    let tree = Tree::fixture("platinum");
    write_bank(&tree, "ability_names", &["-"]);
    tree.ok(&["check"]).says("text.boxes.ability_names.font");
    tree.write("rotom.toml", "[text.placeholders]\nitem = \"item_names\"\n");
    tree.run(&["check"]).expect(2).says("a number from 0 to 31");
}

/// A fixture whose list of moves has four after `MOVE_NONE`.
fn with_moves() -> Tree {
    let tree = platinum();
    tree.write("generated/moves.txt", "MOVE_NONE\nMOVE_DRIP\nMOVE_BIG_DRIP\nMOVE_SPRAY\nMOVE_EBB_TIDE\nMAX_MOVES\n");
    tree
}

#[test]
fn a_bank_has_a_row_for_each_of_its_list() {
    let tree = with_moves();
    write_bank(&tree, "move_descriptions", &["-", "a", "b", "c", "d"]);
    assert_eq!(codes(&tree), NONE);
    write_bank(&tree, "move_descriptions", &["-", "a", "b", "c", "d", "e"]);
    let too_many = report(&tree);
    write_bank(&tree, "move_descriptions", &["-", "a", "b", "c", "d"]);
    let lines = ["!", "Drip!", "Big Drip!", "Spray!"].map(|line| [line; 3]).concat();
    write_bank(&tree, "moves_used_in_battle", &lines);
    insta::assert_snapshot!(too_many + &report(&tree));
}

#[test]
fn rows_that_have_slipped_are_one_finding() {
    let tree = with_moves();
    for (names, findings) in [
        (["-", "Drip", "Big Drip", "Spray", "Ebb Tide"], 0),
        (["-", "Dribble", "Torrent", "Mist", "Ebb"], 0),
        (["-", "Spray", "Big Drip", "Mist", "Ebb Tide"], 0),
        (["-", "Drip", "Big Drip", "Ebb Tide", "Spray"], 1),
        (["-", "New", "Drip", "Big Drip", "Spray"], 1),
    ] {
        write_bank(&tree, "move_names", &names);
        assert_eq!(codes(&tree), vec!["bank-out-of-step"; findings], "{names:?}");
    }
    insta::assert_snapshot!(report(&tree));
}

#[test]
fn heartgold_counts_the_defines_of_a_header() {
    let tree = Tree::fixture("heartgold");
    let header =
        "#define ABILITY_NONE 0\n#define ABILITY_DAMP_FUR 1\n#define ABILITY_FIRST 1\n#define ABILITY_ANY 0xFFFF\n";
    tree.write("include/constants/abilities.h", header);
    let row = |text| format!("<row id=\"a_{text}\" index=\"0\"><language name=\"English\">{text}</language></row>\n");
    tree.write("files/msgdata/msg/msg_0722.gmm", format!("<body>\n{}{}</body>\n", row("None"), row("Wet")));
    tree.write("files/graphic/font/font_00000000.bin", tree.bytes("files/graphic/font/font_00000001.bin"));
    tree.write("rotom.toml", "[text.bank_keys]\nmsg_0722 = 5\n");
    assert_eq!(codes(&tree), NONE);
    tree.append("include/constants/abilities.h", "#define ABILITY_DRY_FUR 2\n");
    tree.ok(&["check"]).says("short of ABILITY_DRY_FUR");
}
