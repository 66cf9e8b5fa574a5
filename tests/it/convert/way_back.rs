//! `convert --to asm`.

use std::process::Command;

use super::{CAUSEWAY, HEARTGOLD, PLATINUM, archives, files_ending, lines};
use crate::support::{Run, Tree};

/// What only Rotom can say, in names that both games have.
const HAND_WRITTEN: &str = r#"alias 0x8004 as TRIES
alias 2 + 1 as MOST
#define TWICE(n) ((n) * 2)

script Guess #[1, 2]:
    SetVar TRIES, TWICE(MOST) - (1 << 2 | 1)
    while TRIES < MOST and GetPlayerX() > 10 do // while on the pier
        AddVar TRIES, 1
        Message "Again?"
    endwhile
    alias 7 as MOST // allow(shadowed-alias)
    match TRIES with
        case 0:
            Jump Done?
        case MOST:
            Call Pace
    endmatch
    Menu("Tea" -> Done?, "Again?" -> Guess).prompt("What now?")

Pace:
    ApplyMovement Player, action(WalkDown)
    Return

Done?:
    MenuGlobal("Stay" -> Pace, "Row" -> Guess)
"#;

fn hand_written(game: &str) -> (Tree, String) {
    let script = if game == "platinum" { CAUSEWAY.into() } else { format!("{HEARTGOLD}/scr_seq_0002_T01R0101") };
    let tree = Tree::fixture(game);
    tree.remove(&format!("{script}.s")).write(&format!("{script}.rotom"), HAND_WRITTEN);
    (tree, script)
}

#[test]
fn a_converted_tree_comes_back_much_as_it_was() {
    let words = |text: &str| text.split_whitespace().filter(|word| !word.starts_with(['_', '.'])).collect::<String>();
    for (game, script) in [
        ("platinum", format!("{PLATINUM}/scripts_lighthouse.s")),
        ("heartgold", format!("{HEARTGOLD}/scr_seq_0003_R01.s")),
    ] {
        let tree = Tree::fixture(game);
        let (before, original) = (archives(&tree), tree.text(&script));
        tree.ok(&["convert"]);
        tree.ok(&["convert", "--to", "asm", "--deny-warnings"]);
        assert!(archives(&tree) == before);
        assert!(words(&tree.text(&script)).starts_with(&words(&original)), "{}", tree.text(&script));
    }
}

#[test]
fn structures_menus_and_strings_become_macros_and_messages() {
    for game in ["platinum", "heartgold"] {
        let (tree, script) = hand_written(game);
        let (built, before) = (archives(&tree), tree.contents());
        tree.ok(&["convert", "--to", "asm", &format!("{script}.rotom")]);
        let mut shown = tree.text(&format!("{script}.s"));
        for (path, old) in before.iter().filter(|(path, old)| tree.exists(path) && tree.bytes(path) != **old) {
            assert_eq!(tree.bytes(&format!(".rotom-backup/{path}")), *old);
            let difference = similar::TextDiff::from_lines(str::from_utf8(old).unwrap(), tree.text(path))
                .unified_diff()
                .context_radius(0)
                .to_string();
            shown += &format!("\n{path}\n{difference}");
        }
        assert!(archives(&tree) == built);
        insta::assert_snapshot!(format!("hand_written_{game}"), shown);
    }
}

#[test]
fn the_stock_build_gets_every_script_as_a_listed_file_of_assembly() {
    let tree = Tree::fixture("platinum");
    let json = r#"{"header_entries": [{"type": "on_load", "script_id": "Lighthouse_Rotom"}, {"type": "on_var_condition"}],
        "var_conditions": [{"var": "VAR_LIGHTHOUSE_STATE", "value": 0, "script_id": 1}], "extra_padding": 4}"#;
    let init = format!("{PLATINUM}/scripts_init_lighthouse");
    tree.remove(&format!("{init}.s")).write(&format!("{init}.json"), json);
    let before = archives(&tree);
    tree.ok(&["convert", "--to", "asm", "--deny-warnings"]);
    assert!(archives(&tree) == before);
    let list = tree.text(&format!("{PLATINUM}/meson.build"));
    for name in tree.text(&format!("{PLATINUM}/scripts.order")).lines() {
        assert!(list.contains(&format!("    '{name}.s',\n")) && tree.exists(&format!("{PLATINUM}/{name}.s")), "{name}");
    }
    assert!(files_ending(&tree, PLATINUM, ".rotom").is_empty() && files_ending(&tree, PLATINUM, ".json").is_empty());
    insta::assert_snapshot!(tree.text(&format!("{init}.s")));
}

#[test]
fn a_script_that_stays_rotom_keeps_the_numbers_of_its_strings() {
    let (tree, script) = hand_written("platinum");
    let other = format!("{PLATINUM}/scripts_lighthouse");
    let code = "script Lighthouse_Keeper #1: | script Lighthouse_Rotom #2: | MenuGlobal(\"Climb\" -> Out, \"Row\" -> Out) | Out: | End";
    tree.remove(&format!("{other}.s")).write(&format!("{other}.rotom"), lines(code));
    let before = archives(&tree);
    for leaving in [other, script] {
        tree.ok(&["convert", "--to", "asm", &format!("{leaving}.rotom")]);
        assert!(archives(&tree) == before);
    }
}

#[test]
fn a_kept_original_is_used_again_unless_the_rotom_has_moved_on() {
    let tree = Tree::fixture("platinum");
    let [asm, rotom] = ["s", "rotom"].map(|extension| format!("{CAUSEWAY}.{extension}"));
    let original = tree.append(&asm, "@ upstream's own\n").bytes(&asm);
    tree.ok(&["convert", "--keep", &asm]);
    tree.ok(&["convert", "--to", "asm", &rotom]);
    assert!(tree.bytes(&asm) == original && !tree.exists(&rotom));

    tree.ok(&["convert", "--keep", &asm]);
    let edited = archives(tree.replace(&rotom, "FacePlayer", "Noop"));
    tree.ok(&["convert", "--to", "asm", "--keep", &rotom]);
    assert!(archives(&tree) == edited && archives(tree.remove(&rotom)) == edited);
    assert_eq!(tree.bytes(&format!(".rotom-backup/{asm}")), original);
}

#[test]
fn a_script_with_errors_changes_nothing() {
    let (tree, script) = hand_written("platinum");
    let before = tree.append(&format!("{script}.rotom"), "    Jump Nowhere\n").contents();
    tree.fails(&["convert", "--to", "asm", &format!("{script}.rotom")]).says("Nowhere");
    assert!(tree.contents() == before);
}

/// What the decomp's own `enumproc` does between the preprocessor and the assembler.
fn without_enums(text: &str) -> String {
    let mut parts = text.split("enum ");
    let mut plain = parts.next().unwrap().to_owned();
    for part in parts {
        let (members, rest) = part.split_once('{').unwrap().1.split_once("};").unwrap();
        let mut next = "0".to_owned();
        for member in members.split(',').map(str::trim).filter(|member| !member.is_empty()) {
            let (name, value) = member.split_once('=').unwrap_or((member, &next));
            plain += &format!(".set {name}, {value}\n");
            next = format!("{name} + 1");
        }
        plain += rest;
    }
    plain
}

#[test]
#[ignore = "needs arm-none-eabi-gcc"]
fn tool_gnu_as_gives_the_same_bytes() {
    let (tree, _) = hand_written("platinum");
    tree.ok(&["convert"]);
    tree.ok(&["convert", "--to", "asm"]);
    archives(&tree);
    // Headers that the tree's own build would generate exist only in memory, where `.incbin` finds them.
    let lists = files_ending(&tree, "generated", ".txt")
        .into_iter()
        .map(|name| format!("generated/{}", name.replace(".txt", ".h")));
    let events = files_ending(&tree, "res/field/events", ".json")
        .into_iter()
        .map(|name| format!("res/field/events/{}", name.replace(".json", ".h")));
    let others = ["res/sound/pl_sound_data.naix", "res/trainers/trainer_scripts.h", "res/items/hidden_item_scripts.h"];
    for header in lists.chain(events).chain(others.map(String::from)) {
        tree.write("dump.s", format!(".incbin \"{header}\"\n")).ok(&["compile", "dump.s", "-o", "dump"]);
        tree.write(&format!("stock/{header}"), tree.bytes("dump")).remove("dump");
    }
    let run = |program: &str, arguments: &str| {
        let run = Run::of(Command::new(program).args(arguments.split(' ')).current_dir(tree.root())).expect(0);
        assert_eq!(run.stderr, "");
        run.stdout
    };
    for name in tree.text(&format!("{PLATINUM}/scripts.order")).lines() {
        let arguments = format!("-E -P -x assembler-with-cpp -Iinclude -Iasm -Ibuild -Istock {PLATINUM}/{name}.s");
        tree.write("plain.s", without_enums(&run("arm-none-eabi-gcc", &arguments)));
        run("arm-none-eabi-gcc", "-c plain.s -o stock.o");
        run("arm-none-eabi-objcopy", "-O binary --file-alignment 4 stock.o stock.bin");
        assert!(tree.bytes("stock.bin") == tree.bytes(&format!("build/{PLATINUM}/scr_seq.narc.p/{name}")), "{name}");
    }
}
