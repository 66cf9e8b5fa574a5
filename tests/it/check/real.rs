//! The retail games: what `check` finds in them, and how many planted faults it finds.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::outline::Outline;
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
    let manual = std::fs::read_to_string(repository().join("docs/check.md")).unwrap();
    for game in GAMES {
        let found = findings(Run::of(Tree::empty().command(&CHECK).current_dir(decomp(game.tree))));
        assert!((1..=15).contains(&found.len()), "{found:#?}");
        for (file, line, code) in found {
            let place = format!("`{}:{line}`", file.rsplit('/').next().unwrap());
            assert!(manual.lines().any(|row| row.contains(&place) && row.contains(&code)), "{place} {code}");
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Kind {
    DropRelease,
    DropEnd,
    CodeForAction,
    ActionForCode,
    RaiseMessageId,
    LengthenLine,
}

use Kind::*;

const KINDS: [Kind; 6] = [DropRelease, DropEnd, CodeForAction, ActionForCode, RaiseMessageId, LengthenLine];
/// Each script gets a mutant in each round, and so each kind twice.
const ROUNDS: usize = 2 * KINDS.len();

impl Kind {
    fn is_shown_by(self, code: &str) -> bool {
        match self {
            DropRelease => code == "unreleased-lock",
            // What the script runs into can go wrong in any way.
            DropEnd => code != "line-too-long",
            CodeForAction => code == "code-as-movement",
            ActionForCode => code == "movement-as-code",
            RaiseMessageId => code == "message-out-of-range",
            LengthenLine => code == "line-too-long",
        }
    }
}

/// One line of one file, written anew. No line moves.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Mutant {
    kind: Kind,
    file: String,
    line: usize,
    text: String,
}

struct Message {
    bank_size: usize,
    lengthened: Option<Mutant>,
}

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
            let mut starts = entry.skip_while(|line| !lines[*line].contains(text_marker)).filter_map(|line| {
                let from = lines[line].find(text_marker).map_or(0, |start| start + text_marker.len());
                Some((line, from + lines[line][from..].find(['"', '>'])? + 1))
            });
            // At 6 px each, these alone are just wider than the box.
            let lengthened = starts.next().filter(|_| !is_filler).map(|(line, start)| {
                let text = [&lines[line][..start], &"W".repeat(37), &lines[line][start..]].concat();
                Mutant { kind: LengthenLine, file: file.clone(), line, text }
            });
            messages.insert(id.split('"').next().unwrap().to_owned(), Message { bank_size, lengthened });
        }
    }
    messages
}

fn frees_the_player(name: &str) -> bool {
    let is_battle = ["Start", "Trainer", "Wild", "Multi", "RocketTrap"].iter().any(|start| name.starts_with(start))
        && (name.ends_with("Battle") || name.ends_with("Encounter"));
    is_battle || name.contains("BlackOutFrom") || name.ends_with("WhiteOut") || matches!(name, "ReleaseAll" | "Warp")
}

/// Every faulty mutant of a script.
fn mutants(file: &str, text: &str, messages: &HashMap<String, Message>) -> Vec<Mutant> {
    let outline = Outline::new(text);
    let live = outline.live();
    let live = |names| outline.all(names).filter(|at| live[*at]).collect::<Vec<_>>();
    let mut mutants = Vec::new();
    let mut add = |kind, at: usize, text: String| {
        mutants.push(Mutant { kind, file: file.to_owned(), line: outline.statements[at].line, text });
    };
    let locked = outline.reach(live(&["LockAll"]), frees_the_player);
    for at in live(&["ReleaseAll"]).into_iter().filter(|at| locked[*at]) {
        let after = outline.reach([at + 1], frees_the_player);
        if outline.all(&["End"]).any(|end| after[end]) {
            add(DropRelease, at, String::new());
        }
    }
    for at in live(&["End"]) {
        let follows_dispatch = ["GoToIf", "Case"].iter().any(|start| outline.name(at - 1).starts_with(start));
        if !follows_dispatch && !matches!(outline.name(at + 1), "End" | "Return") {
            add(DropEnd, at, String::new());
        }
    }
    let (applied, entries) = (live(&["ApplyMovement"]), Vec::from_iter(outline.all(&["ScriptEntry", "ScrDef"])));
    let argument = |at: usize, index: usize| &outline.statements[at].arguments[index];
    for &at in &applied {
        add(
            CodeForAction,
            at,
            format!(" ApplyMovement {}, {}", argument(at, 0), argument(entries[at % entries.len()], 0)),
        );
    }
    for at in live(&["GoTo", "Call"]).into_iter().filter(|_| !applied.is_empty()) {
        add(ActionForCode, at, format!(" {} {}", outline.name(at), argument(applied[at % applied.len()], 1)));
    }
    let shown = live(&["Message", "NPCMessage", "NPCMsg", "SimpleNPCMsg"]);
    let shown: Vec<_> = shown.into_iter().filter_map(|at| Some((at, messages.get(argument(at, 0))?))).collect();
    for (at, message) in shown.iter().filter(|(_, message)| message.bank_size <= u8::MAX.into()) {
        add(RaiseMessageId, *at, format!(" {} {}", outline.name(*at), message.bank_size));
    }
    mutants.extend(shown.iter().filter_map(|(_, message)| message.lengthened.clone()));
    mutants
}

/// For each kind, how many were found and how many were planted.
fn detection(game: &Game) -> BTreeMap<Kind, (usize, usize)> {
    let tree = Tree::real(game.tree);
    let (retail, messages) = (findings(tree.run(&CHECK)), messages(&tree, game));
    let tables = game.tables.map(|table| tree.text(table)).concat();
    let mut scripts = Vec::new();
    for file in files_in(&tree, game.scripts, &[".s"]) {
        let (stem, text) = (file.rsplit(['/', '.']).nth(1).unwrap(), tree.text(&file));
        let is_loaded = [",", "_bin"].iter().any(|end| tables.contains(&format!("{stem}{end}")));
        // A fault in a script that others call would be put down to their mutants.
        if is_loaded && !text.contains("ReturnCommonScript") && !text.contains("RestartCurrentScript") {
            scripts.push(mutants(&file, &text, &messages));
        }
    }
    let (mut random, mut tried, mut tally) = (fastrand::Rng::with_seed(4), HashSet::new(), BTreeMap::new());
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
            let (detected, total) = tally[&kind];
            let row = format!(
                "{} {kind:?}: {detected} of {total}, {:.1}%",
                game.tree,
                100.0 * detected as f64 / total as f64
            );
            println!("{row}");
            poor.extend((total < 100 || 100 * detected < 95 * total).then_some(row));
        }
    }
    assert!(poor.is_empty(), "{poor:#?}");
}
