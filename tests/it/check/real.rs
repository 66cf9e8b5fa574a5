//! The retail games: what `check` finds in them, and how many planted faults it finds.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::mutants::{KINDS, Kind, Message, Mutant, mutants};
use crate::support::{Run, Tree, decomp, repository};

struct Game {
    tree: &'static str,
    scripts: &'static str,
    banks: &'static str,
    /// Where the game says which scripts it loads.
    tables: [&'static str; 2],
    /// What stands before a message's id in a bank, and before its text.
    markers: [&'static str; 2],
}

const GAMES: [Game; 2] = [
    Game {
        tree: "pokeplatinum",
        scripts: "res/field/scripts",
        banks: "res/text",
        tables: ["include/data/map_headers.h", "src/script_manager.c"],
        markers: ["\"id\": \"", "\"en_US\":"],
    },
    Game {
        tree: "pokeheartgold",
        scripts: "files/fielddata/script/scr_seq",
        banks: "files/msgdata/msg",
        tables: ["src/data/map_headers.h", "src/script_manager.c"],
        markers: ["<row id=\"", "<language name=\"English\""],
    },
];

/// Each finding's file, line and code.
fn findings(run: Run) -> BTreeSet<(String, u64, String)> {
    let objects = run.expect(0).stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let found = objects.iter().filter(|object| object["type"] == "diagnostic");
    found.map(|found| (text(&found["file"]), found["line"].as_u64().unwrap(), text(&found["code"]))).collect()
}

const CHECK: [&str; 3] = ["check", "--message-format", "json"];

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn the_manual_lists_every_finding_in_the_real_games() {
    let manual = std::fs::read_to_string(repository().join("docs/evidence.md")).unwrap();
    for game in GAMES {
        let found = findings(Run::of(Tree::empty().command(&CHECK).current_dir(decomp(game.tree))));
        let mut false_alarms = 0;
        assert!(!found.is_empty());
        for (file, line, code) in found {
            let place = format!("`{}:{line}`", file.rsplit('/').next().unwrap());
            let row = manual.lines().find(|row| row.contains(&place) && row.contains(&code));
            false_alarms += usize::from(row.unwrap_or_else(|| panic!("{place} {code}")).contains("| False"));
        }
        assert!(false_alarms <= 10, "{}: {false_alarms}", game.tree);
    }
}

const SEED: u64 = 11;
/// Each script gets a mutant in each round, and so each kind twice.
const ROUNDS: usize = 2 * KINDS.len();

fn files_in(tree: &Tree, folder: &str, extensions: &[&str]) -> Vec<String> {
    let names = tree.path(folder).read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names: BTreeSet<_> = names.filter(|name| extensions.iter().any(|end| name.ends_with(end))).collect();
    names.into_iter().map(|name| format!("{folder}/{name}")).collect()
}

fn messages(tree: &Tree, game: &Game) -> HashMap<String, Message> {
    let [id_marker, text_marker] = game.markers;
    let mut messages = HashMap::new();
    for file in files_in(tree, game.banks, &[".json", ".gmm"]) {
        let text = tree.text(&file);
        let (lines, bank_size) = (Vec::from_iter(text.lines()), text.matches(id_marker).count());
        for (at, id) in lines.iter().enumerate().filter_map(|(at, line)| Some((at, line.split_once(id_marker)?.1))) {
            let entry = (at + 1..lines.len()).take_while(|line| !lines[*line].contains(id_marker));
            let is_filler = entry.clone().any(|line| lines[line].contains("garbage"));
            let mut starts = entry.clone().skip_while(|line| !lines[*line].contains(text_marker)).filter_map(|line| {
                let from = lines[line].find(text_marker).map_or(0, |start| start + text_marker.len());
                Some((line, from + lines[line][from..].find(['"', '>'])? + 1))
            });
            // At 6 px each, these alone are just wider than the box.
            let lengthened = starts.next().filter(|_| !is_filler).map(|(line, start)| {
                let text = [&lines[line][..start], &"W".repeat(37), &lines[line][start..]].concat();
                Mutant { kind: Kind::LengthenLine, file: file.clone(), line, text }
            });
            let text = entry.flat_map(|line| lines[line].split_whitespace()).collect();
            messages.insert(id.split('"').next().unwrap().to_owned(), Message { bank_size, lengthened, text });
        }
    }
    messages
}

/// The text of the init script that goes with a map's script, by the trees' ways of naming them.
fn init_script(tree: &Tree, files: &[String], stem: &str) -> String {
    let end = match stem.strip_prefix("scripts_") {
        Some(map) => format!("/scripts_init_{map}.s"),
        None => format!("_{}_hdr.s", stem.rsplit('_').next().unwrap()),
    };
    files.iter().find(|file| file.ends_with(&end)).map_or_else(String::new, |file| tree.text(file))
}

/// For each kind, how many were found and how many were planted.
fn detection(game: &Game) -> BTreeMap<Kind, (usize, usize)> {
    let tree = Tree::real(game.tree);
    let (retail, messages) = (findings(tree.run(&CHECK)), messages(&tree, game));
    let tables = game.tables.map(|table| tree.text(table)).concat();
    let mut scripts = Vec::new();
    let files = files_in(&tree, game.scripts, &[".s"]);
    for file in &files {
        let (stem, text) = (file.rsplit(['/', '.']).nth(1).unwrap(), tree.text(file));
        let is_loaded = [",", "_bin"].iter().any(|end| tables.contains(&format!("{stem}{end}")));
        // A fault in a script that others call would be put down to their mutants.
        if is_loaded && !text.contains("ReturnCommonScript") && !text.contains("RestartCurrentScript") {
            scripts.push(mutants(file, &text, &init_script(&tree, &files, stem), &messages));
        }
    }
    let (mut random, mut tried, mut tally) = (fastrand::Rng::with_seed(SEED), HashSet::new(), BTreeMap::new());
    for round in 0..ROUNDS {
        let mut planted: BTreeMap<&str, (&Mutant, String)> = BTreeMap::new();
        for (number, mutants) in scripts.iter().enumerate() {
            let kind = KINDS[(number + round) % KINDS.len()];
            let fresh =
                mutants.iter().filter(|it| it.kind == kind && !tried.contains(it) && !planted.contains_key(&*it.file));
            let Some(mutant) = random.choice(Vec::from_iter(fresh)) else { continue };
            let original = tree.text(&mutant.file);
            let mut lines = Vec::from_iter(original.lines());
            lines[mutant.line] = &mutant.text;
            tree.write(&mutant.file, lines.join("\n") + "\n");
            tried.insert(mutant);
            planted.insert(&mutant.file, (mutant, original));
        }
        let found = findings(tree.run(&CHECK));
        for (mutant, original) in planted.into_values() {
            let is_found =
                found.difference(&retail).any(|(file, _, code)| *file == mutant.file && mutant.kind.is_shown_by(code));
            let (detected, total) = tally.entry(mutant.kind).or_insert((0, 0));
            (*detected, *total) = (*detected + usize::from(is_found), *total + 1);
            if !is_found {
                println!("missed {:?} {}:{}", mutant.kind, mutant.file, mutant.line + 1);
            }
            tree.write(&mutant.file, original);
        }
    }
    tally
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn mutants_of_the_real_games_are_found() {
    let mut poor = Vec::new();
    for game in GAMES {
        let tally = detection(&game);
        for kind in KINDS {
            let (detected, total) = tally.get(&kind).copied().unwrap_or_default();
            let row = format!(
                "{} {kind:?}: {detected} of {total}, {:.1}%",
                game.tree,
                100.0 * detected as f64 / total as f64
            );
            println!("{row}");
            let (fewest, percent) = kind.floor();
            poor.extend((total < fewest || 100 * detected < percent * total).then_some(row));
        }
    }
    assert!(poor.is_empty(), "{poor:#?}");
}
