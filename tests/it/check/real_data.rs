//! Faults planted in the retail games' events and in the text that no script shows.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::Tree;

struct Game {
    tree: &'static str,
    scripts: &'static str,
    events: &'static str,
    /// The list of objects and an object's sprite, the list of warps and a warp's target, and the list of triggers.
    keys: [&'static str; 5],
    add_object: &'static str,
    /// Banks that have a box. A folder stands for the JSON files in it.
    boxed: &'static [&'static str],
    /// Banks that follow a list, with a name in each row.
    listed: &'static [&'static str],
}

const GAMES: [Game; 3] = [
    Game {
        tree: "pokeplatinum",
        boxed: &["res/items/data", "res/text/ability_descriptions.json", "res/text/battle_strings.json"],
        listed: &["res/text/ability_names.json"],
        ..PLATINUM
    },
    PLATINUM,
    Game {
        tree: "pokeheartgold",
        scripts: "files/fielddata/script/scr_seq",
        events: "files/fielddata/eventdata/zone_event",
        keys: ["objects", "spriteId", "warps", "anchor", "coords"],
        add_object: "ShowPerson",
        boxed: &["files/msgdata/msg/msg_0221.gmm", "files/msgdata/msg/msg_0749.gmm", "files/msgdata/msg/msg_0197.gmm"],
        listed: &[
            "files/msgdata/msg/msg_0720.gmm",
            "files/msgdata/msg/msg_0223.gmm",
            "files/msgdata/msg/msg_0224.gmm",
            "files/msgdata/msg/msg_0003_EVERYWHERE.gmm",
        ],
    },
];

const PLATINUM: Game = Game {
    tree: "pokeplatinum-2026-02",
    scripts: "res/field/scripts",
    events: "res/field/events",
    keys: ["object_events", "graphics_id", "warp_events", "dest_warp_id", "coord_events"],
    add_object: "AddObject",
    boxed: &["res/text/item_descriptions.json", "res/text/move_descriptions.json", "res/text/battle_strings.json"],
    listed: &[
        "res/text/ability_names.json",
        "res/text/item_names_plural.json",
        "res/text/item_names_with_articles.json",
        "res/text/moves_used_in_battle.json",
    ],
};

/// Each kind of fault, by the lint that should find it.
const SCRIPT_FAULTS: [&str; 3] = ["missing-object", "hidden-object", "wrong-map"];
const EVENT_FAULTS: [&str; 4] = ["missing-warp", "dead-trigger", "too-many-sprites", "too-many-events"];
const ROUNDS: usize = 12;

/// How many findings each file has of each lint.
fn findings(tree: &Tree) -> BTreeMap<(String, String), usize> {
    let mut counts = BTreeMap::new();
    for line in tree.ok(&["check", "--message-format", "json"]).stdout.lines() {
        let found: Value = serde_json::from_str(line).unwrap();
        if let (Some(file), Some(code)) = (found["file"].as_str(), found["code"].as_str()) {
            *counts.entry((file.to_owned(), code.to_owned())).or_default() += 1;
        }
    }
    counts
}

fn files_in(tree: &Tree, path: &str, extension: &str) -> BTreeSet<String> {
    let Ok(entries) = tree.path(path).read_dir() else { return [path.to_owned()].into() };
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(extension)).map(|name| format!("{path}/{name}")).collect()
}

/// The script with one line changed, if it has a line that can take this fault.
fn in_script(game: &Game, fault: &str, text: &str, random: &mut fastrand::Rng) -> Option<String> {
    let mut lines = Vec::from_iter(text.lines().map(|line| line.trim().to_owned()));
    let changed = |at: usize| {
        let (command, arguments) = lines[at].split_once(' ')?;
        let mut arguments = Vec::from_iter(arguments.split(", ").map(str::to_owned));
        match (fault, command) {
            // No events file has room for 64 objects.
            ("missing-object", "ApplyMovement") => arguments[0] = "64".into(),
            ("hidden-object", "ClearFlag") if lines.get(at + 1)?.starts_with(game.add_object) => {
                return Some(String::new());
            }
            // No retail map is that wide.
            ("wrong-map", "Warp") if !arguments[0].starts_with("VAR_") => {
                let x = arguments.len() - 3;
                arguments[x] = (arguments[x].parse::<u16>().ok()? + 7 * 32).to_string();
            }
            _ => return None,
        }
        Some(format!("{command} {}", arguments.join(", ")))
    };
    let (at, line) = random.choice(Vec::from_iter((0..lines.len()).filter_map(|at| Some((at, changed(at)?)))))?;
    lines[at] = line;
    let indented = |line: &String| {
        if line.starts_with('#') || line.contains(':') { format!("{line}\n") } else { format!(" {line}\n") }
    };
    Some(lines.iter().map(indented).collect())
}

fn in_events(game: &Game, fault: &str, text: &str, sprites: &[Value], random: &mut fastrand::Rng) -> Option<String> {
    let [objects, sprite, warps, target, triggers] = game.keys;
    let mut events: Value = serde_json::from_str(text).unwrap();
    let list = match fault {
        "missing-warp" => warps,
        "dead-trigger" => triggers,
        _ => objects,
    };
    let list = events.get_mut(list)?.as_array_mut()?;
    let at = random.choice(0..list.len())?;
    let copy = |mut object: Value, look: &Value| {
        object[sprite] = look.clone();
        if object.get("script").is_some() {
            object.as_object_mut().unwrap().remove("id");
        }
        object
    };
    let model = list[at].clone();
    match fault {
        // No retail map has that many.
        "missing-warp" if model[target] != 256 => list[at][target] = json!(60),
        "missing-warp" => return None,
        "dead-trigger" => list[at]["var"] = json!(random.u16(100..1000)),
        "too-many-sprites" => {
            list.extend(random.choose_multiple(sprites, 32).into_iter().map(|look| copy(model.clone(), look)))
        }
        _ => list.resize(64, copy(model.clone(), &model[sprite])),
    }
    Some(serde_json::to_string_pretty(&events).unwrap())
}

/// One line of a description or a battle line, made wider than any box.
fn lengthened(text: &str, random: &mut fastrand::Rng) -> Option<String> {
    let ends = ["\\n\",", "\\n"].into_iter().find(|end| text.contains(end))?;
    let at = random.choice(Vec::from_iter(text.match_indices(ends).map(|(at, _)| at)))?;
    Some([&text[..at], &"W".repeat(37), &text[at..]].concat())
}

/// One row moved five to twenty places down, so the rows between slip by one and the count stays.
fn slipped(text: &str, random: &mut fastrand::Rng) -> Option<String> {
    let marker = ["<row ", "{\n      \"id\""].into_iter().find(|marker| text.contains(marker))?;
    let mut rows = Vec::from_iter(text.split(marker));
    let from = random.usize(2..rows.len() - 22);
    rows[from..from + random.usize(6..=21)].rotate_left(1);
    Some(rows.join(marker))
}

/// For each lint, how many faults it found and how many were planted.
fn detection(game: &Game, random: &mut fastrand::Rng) -> BTreeMap<&'static str, (usize, usize)> {
    let tree = Tree::real(game.tree);
    let retail = findings(&tree);
    let tables = ["include/data/map_headers.h", "src/data/map_headers.h"].into_iter().filter(|path| tree.exists(path));
    let table: String = tables.map(|path| tree.text(path)).collect();
    let is_loaded = |file: &String| {
        [",", "_bin"].iter().any(|end| table.contains(&format!("{}{end}", file.rsplit(['/', '.']).nth(1).unwrap())))
    };
    let scripts = Vec::from_iter(files_in(&tree, game.scripts, ".s").into_iter().filter(is_loaded));
    let events = Vec::from_iter(files_in(&tree, game.events, ".json").into_iter().filter(is_loaded));
    let mut sprites = BTreeMap::new();
    for file in &events {
        let events: Value = serde_json::from_str(&tree.text(file)).unwrap();
        let looks = events[game.keys[0]].as_array().into_iter().flatten().map(|object| &object[game.keys[1]]);
        sprites.extend(looks.map(|look| (look.to_string(), look.clone())));
    }
    let sprites = Vec::from_iter(sprites.into_values());
    let mut tally = BTreeMap::new();
    for round in 0..ROUNDS {
        let mut planted = Vec::new();
        let mut plant = |file: &str, fault: &'static str, change: &mut dyn FnMut(&str) -> Option<String>| {
            let original = tree.text(file);
            if let Some(changed) = change(&original) {
                tree.write(file, changed);
                planted.push((file.to_owned(), fault, original));
            }
        };
        // Scripts and events take turns, since a change to the events could mend a script.
        for (number, file) in scripts.iter().enumerate().filter(|_| round < SCRIPT_FAULTS.len()) {
            let fault = SCRIPT_FAULTS[(number + round) % SCRIPT_FAULTS.len()];
            plant(file, fault, &mut |text| in_script(game, fault, text, random));
        }
        for (number, file) in events.iter().enumerate().filter(|_| round >= ROUNDS - EVENT_FAULTS.len()) {
            let fault = EVENT_FAULTS[(number + round) % EVENT_FAULTS.len()];
            plant(file, fault, &mut |text| in_events(game, fault, text, &sprites, random));
        }
        for files in game.boxed.iter().map(|path| files_in(&tree, path, ".json")) {
            for file in files.iter().skip(round % files.len()).step_by(ROUNDS) {
                plant(file, "line-too-long", &mut |text| lengthened(text, random));
            }
        }
        for file in game.listed {
            plant(file, "bank-out-of-step", &mut |text| slipped(text, random));
        }
        let found = findings(&tree);
        for (file, fault, original) in planted {
            let key = (file, fault.to_owned());
            let is_found = found.get(&key) > retail.get(&key);
            let (detected, total) = tally.entry(fault).or_insert((0, 0));
            (*detected, *total) = (*detected + usize::from(is_found), *total + 1);
            if !is_found {
                println!("missed {fault} in {}", key.0);
            }
            tree.write(&key.0, original);
        }
    }
    tally
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_events_and_text_with_planted_faults_are_reported() {
    let seed = std::env::var("ROTOM_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut random, mut poor) = (fastrand::Rng::with_seed(seed), Vec::new());
    for game in GAMES {
        let tally = detection(&game, &mut random);
        assert_eq!(tally.len(), SCRIPT_FAULTS.len() + EVENT_FAULTS.len() + 2, "{tally:?}");
        for (fault, (detected, total)) in tally {
            let row = format!("{} {fault}: {detected} of {total}", game.tree);
            println!("{row}");
            poor.extend((total < 10 || 100 * detected < 80 * total).then_some(row));
        }
    }
    assert!(poor.is_empty(), "{poor:#?}");
}
