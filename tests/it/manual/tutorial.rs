//! Follows the tutorial as a reader would.
//!
//! Each `console` block is run, and has to print what it shows. A comment `<!-- FILE | WHERE -->`
//! says where the reader is told to put the block that follows it.

use std::io::Read;
use std::path::Path;

use super::read;
use crate::support::{BINARY, Tree, repository};

const HOUSE: &str = "twinleaf_town_northeast_house";
/// As many lines as the real house's has, since the tutorial shows line numbers.
const HOUSE_SCRIPT: &str = r#"#include "macros/scrcmd.inc"
#include "res/text/bank/twinleaf_town_northeast_house.h"

    ScriptEntry House_Lodger
    ScriptEntryEnd

House_Lodger:
    LockAll
    GoToIfSet FLAG_LIGHTHOUSE_LAMP_LIT, House_Awake
    GoTo House_Asleep

House_Asleep:
    // The lodger talks in his sleep,
    // and does not turn to the player.
    Message House_Text_Hello
    WaitButton
    CloseMessage
    ReleaseAll
    End

House_Awake:
    FacePlayer
    Message House_Text_Hello
    WaitButton
    CloseMessage
    ReleaseAll
    End

    .balign 4, 0
"#;

/// The fixture, with a house that has the name of the tutorial's.
fn small_platinum() -> Tree {
    let (tree, upper) = (Tree::fixture("platinum"), HOUSE.to_uppercase());
    let header = format!(
        "[MAP_HEADER_{upper}] = {{ .scriptsArchiveID = scripts_{HOUSE}, \
         .msgArchiveID = TEXT_BANK_{upper}, .eventsArchiveID = events_{HOUSE} }},\n[MAP_HEADER_BOATHOUSE]"
    );
    let lodger = r#"{"id": "LOCALID_LODGER", "hidden_flag": "0", "script": 1, "x": 3, "z": 5, "y": 0}"#;
    let bank = r#"{"key": 1, "messages": [{"id": "House_Text_Hello", "en_US": "Wipe your feet."}]}"#;
    tree.write(&format!("res/field/scripts/scripts_{HOUSE}.s"), HOUSE_SCRIPT)
        .write(&format!("res/field/events/events_{HOUSE}.json"), format!("{{\"object_events\": [\n{lodger}]}}"))
        .write(&format!("res/text/{HOUSE}.json"), bank)
        .append("res/field/scripts/scripts.order", &format!("scripts_{HOUSE}\n"))
        .append("generated/text_banks.txt", &format!("TEXT_BANK_{upper}\n"))
        .replace("res/field/scripts/meson.build", "files(\n", &format!("files(\n    'scripts_{HOUSE}.s',\n"))
        .replace("generated/map_headers.txt", "MAP_HEADER_COUNT", &format!("MAP_HEADER_{upper}\nMAP_HEADER_COUNT"))
        .replace("include/data/map_headers.h", "[MAP_HEADER_BOATHOUSE]", &header);
    tree
}

fn edit(tree: &Tree, instruction: &str, block: &str) {
    let (file, place) = instruction.split_once(" | ").unwrap();
    match place.split_once(' ').unwrap() {
        ("at", "the end") => tree.append(file, &format!("\n{block}")),
        ("a", "new file") => tree.write(file, block),
        ("after", line) => tree.replace(file, &format!("{line}\n"), &format!("{line}\n{block}")),
        ("from", start) => tree.write(file, tree.text(file).split_once(start).unwrap().0.to_owned() + block),
        _ => panic!("{instruction}"),
    };
}

/// Both streams, as a terminal would show them.
fn output_of(tree: &Tree, line: &str) -> String {
    let arguments = Vec::from_iter(line.strip_prefix("$ rotom-build ").unwrap().split(' '));
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut command = tree.command(&arguments);
    command.env("PATH", Path::new(BINARY).parent().unwrap()).stdout(writer.try_clone().unwrap()).stderr(writer);
    let mut child = command.spawn().unwrap();
    // The command holds the pipe open.
    drop(command);
    let mut output = String::new();
    reader.read_to_string(&mut output).unwrap();
    assert!(child.wait().unwrap().success(), "{line}\n{output}");
    output
}

/// `comparable` takes out of an output what may differ from the page.
fn follow(tree: &Tree, comparable: impl Fn(&str) -> String) {
    let page = read(&repository().join("docs/tutorial.md"));
    let (parts, mut commands) = (Vec::from_iter(page.split("```")), 0);
    for [words, block] in parts.as_chunks().0 {
        let (language, block) = block.split_once('\n').unwrap();
        let instruction = words.strip_suffix(" -->\n").and_then(|words| words.rsplit_once("<!-- "));
        match (language, instruction) {
            (_, Some((_, instruction))) => edit(tree, instruction, block),
            ("console", None) => {
                let (line, shown) = block.split_once('\n').unwrap();
                let output = output_of(tree, line);
                assert!(comparable(&output) == comparable(shown), "{line}\nprints:\n{output}\nand not:\n{shown}");
                commands += 1;
            }
            _ => assert!(block.starts_with("pipx "), "nothing says what to do with:\n{block}"),
        }
    }
    assert!(commands >= 7);
    tree.ok(&["--deny-warnings"]);
}

/// Less the counts of the whole game.
fn without_counts(output: &str) -> String {
    let uncounted = |line: &str| match line.starts_with("Checked ") || line.starts_with("rotom-baseline.json") {
        true => line.replace(", 32 in the baseline", "").replace(|letter: char| letter.is_ascii_digit(), ""),
        false => line.to_owned(),
    };
    output.split_inclusive('\n').map(uncounted).collect()
}

#[test]
fn the_tutorial_prints_what_it_shows() {
    follow(&small_platinum(), without_counts);
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_platinum_prints_what_the_tutorial_shows() {
    follow(&Tree::real("pokeplatinum"), str::to_owned);
}
