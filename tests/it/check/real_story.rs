//! How many planted gaps in the retail stories are found.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::Tree;

const GAMES: [(&str, &str, &str); 2] = [
    ("pokeplatinum", "res/field/scripts", "res/field/events"),
    ("pokeheartgold", "files/fielddata/script/scr_seq", "files/fielddata/eventdata/zone_event"),
];
const SEED: u64 = 2917;
const MUTANTS: usize = 100;

/// A flag's name, or a variable's with a value.
type Goal = (String, Option<u64>);

fn texts(tree: &Tree, folder: &str, extension: &str) -> BTreeMap<String, String> {
    let names = tree.path(folder).read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let paths = names.filter(|name| name.ends_with(extension)).map(|name| format!("{folder}/{name}"));
    paths.map(|path| (path.clone(), tree.text(&path))).collect()
}

fn words(line: &str) -> Vec<&str> {
    line.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect()
}

fn given(line: &str) -> Option<Goal> {
    match words(line)[..] {
        ["SetFlag", flag] => Some((flag.into(), None)),
        ["SetVar", variable, value] => Some((variable.into(), Some(value.parse().ok().filter(|value| *value > 0)?))),
        _ => None,
    }
}

fn awaited(line: &str, next: &str) -> Option<Goal> {
    match words(line)[..] {
        ["GoToIfSet" | "GoToIfUnset" | "CallIfSet" | "CallIfUnset", flag, _] => Some((flag.into(), None)),
        ["GoToIfEq" | "CallIfEq" | "InitScriptGoToIfEqual", variable, value, _, ..] => {
            Some((variable.into(), Some(value.parse().ok()?)))
        }
        ["Compare", variable, value] if next.contains("IfEq") => Some((variable.into(), Some(value.parse().ok()?))),
        _ => None,
    }
}

fn messages(tree: &Tree) -> BTreeSet<String> {
    let run = tree.ok(&["check", "--message-format", "json"]);
    let lines = run.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let story = lines.filter(|line| line["code"] == "flag-never-set" || line["code"] == "value-never-given");
    story.map(|line| line["message"].as_str().unwrap().to_owned()).collect()
}

/// A mutant lacks every line that sets one flag, or gives one value, which a script or an event waits for.
/// That is decided from the scripts' text alone, so a miss may be something that the engine does too.
#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn dropped_steps_of_the_real_stories_are_found() {
    for (game, scripts, events) in GAMES {
        let tree = Tree::real(game);
        let (scripts, retail) = (texts(&tree, scripts, ".s"), messages(&tree));
        let lines = Vec::from_iter(scripts.values().flat_map(|text| text.lines()));
        let mut waits: BTreeSet<Goal> = lines.windows(2).filter_map(|pair| awaited(pair[0], pair[1])).collect();
        let mut hiding = BTreeSet::new();
        for text in texts(&tree, events, ".json").values() {
            let events: Value = serde_json::from_str(text).unwrap();
            for event in events.as_object().unwrap().values().filter_map(Value::as_array).flatten() {
                let value = event["value"].as_u64().or(event["val"].as_u64());
                waits.extend(event["var"].as_str().map(|variable| (variable.to_owned(), value)));
                hiding.extend(event["hidden_flag"].as_str().or(event["eventFlag"].as_str()).map(str::to_owned));
            }
        }
        let is_scratch =
            |name: &str| ["VAR_0x8", "VAR_RESULT", "SPECIAL", "LOCAL", "TEMP"].iter().any(|it| name.contains(it));
        let goals: BTreeSet<Goal> = lines.iter().filter_map(|line| given(line)).collect();
        let goals = goals.intersection(&waits).filter(|(name, _)| !is_scratch(name) && !hiding.contains(name));
        let (mut flags, mut values): (Vec<&Goal>, Vec<&Goal>) = goals.partition(|(_, value)| value.is_none());
        let mut random = fastrand::Rng::with_seed(SEED);
        for chosen in [&mut flags, &mut values] {
            random.shuffle(chosen);
            chosen.truncate(MUTANTS);
        }
        for (path, text) in &scripts {
            let is_dropped =
                |line: &str| given(line).is_some_and(|goal| flags.contains(&&goal) || values.contains(&&goal));
            tree.write(path, String::from_iter(text.split_inclusive('\n').filter(|line| !is_dropped(line.trim()))));
        }
        let found = &messages(&tree) - &retail;
        for (kind, chosen) in [("flags", flags), ("values", values)] {
            let is_found = |(name, value): &Goal| {
                let ending = value.map_or("sets it".into(), |value| format!("the value {value}"));
                found.iter().any(|message| message.contains(&format!("'{name}'")) && message.ends_with(&ending))
            };
            let (hits, misses): (Vec<&Goal>, Vec<&Goal>) = chosen.iter().partition(|goal| is_found(goal));
            println!("{game} {kind}: {} of {}; missed {misses:?}", hits.len(), chosen.len());
            assert!(chosen.len() >= 50 && 100 * hits.len() >= 70 * chosen.len());
        }
    }
}
