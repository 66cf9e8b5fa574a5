//! `--inline-text`, `--readable` and `--merge` on the real trees.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::Value;

use super::{HEARTGOLD, PLATINUM, archives, files_ending, quiet_game};
use crate::support::{Run, Tree, decomp};

const GAMES: [(&str, &str); 2] = [("pokeplatinum", PLATINUM), ("pokeheartgold", HEARTGOLD)];

fn objects(tree: &Tree, arguments: &[&str]) -> Vec<Value> {
    let said = tree.ok(&[arguments, &["--message-format", "json"]].concat()).stdout;
    said.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// One of the summary's numbers as a share of another.
fn share(objects: &[Value], part: &str, whole: &str) -> f64 {
    let [part, whole] = [part, whole].map(|key| objects.last().unwrap()[key].as_f64().unwrap());
    println!("{part} of {whole}");
    part / whole
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_messages_become_strings_with_the_retail_bytes() {
    for (name, _) in GAMES {
        let tree = quiet_game(name);
        let retail = archives(&tree);
        assert!(share(&objects(&tree, &["convert", "--inline-text"]), "inlined_messages", "messages") >= 0.9);
        assert!(archives(&tree) == retail, "{name}");
    }
}

/// How often `check` finds each code in each script, whatever its language.
fn findings(tree: &Tree) -> BTreeMap<(String, String), usize> {
    let mut counts = BTreeMap::new();
    for found in objects(tree, &["check"]).iter().filter(|object| object["type"] == "diagnostic") {
        let [file, code] = ["file", "code"].map(|key| found[key].as_str().unwrap().replace(".rotom", ".s"));
        *counts.entry((file, code)).or_default() += 1;
    }
    counts
}

fn jumps(tree: &Tree, folder: &str) -> usize {
    let files = [".s", ".rotom"].into_iter().flat_map(|ending| files_ending(tree, folder, ending));
    let texts = files.map(|file| tree.text(&format!("{folder}/{file}")));
    texts.map(|text| text.to_lowercase().lines().filter(|line| line.trim_start().starts_with("goto")).count()).sum()
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_games_become_readable() {
    for (name, folder) in GAMES.into_iter().chain([("plat-hack-decomp", PLATINUM), ("hg-speedchoice", HEARTGOLD)]) {
        let tree = Tree::real(name);
        let size = || {
            tree.ok(&[]);
            let archive = format!(
                "{}scr_seq.narc",
                if folder == PLATINUM { "build/res/field/scripts/" } else { "files/fielddata/script/" }
            );
            tree.bytes(&archive).len()
        };
        let (old_jumps, old_size, old_findings) = (jumps(&tree, folder), size(), findings(&tree));
        assert!(share(&objects(&tree, &["convert", "--readable"]), "proved", "converted") >= 0.98);
        let (new_jumps, new_size, new_findings) = (jumps(&tree, folder), size(), findings(&tree));
        println!("{name}: GoTo lines {old_jumps} -> {new_jumps}, bytes {old_size} -> {new_size}");
        for key in old_findings.keys().chain(new_findings.keys().filter(|key| !old_findings.contains_key(key))) {
            let counts = [&old_findings, &new_findings].map(|all| all.get(key).copied().unwrap_or(0));
            if counts[0] != counts[1] {
                println!("{key:?} is found {counts:?} times");
            }
        }
        assert!(new_jumps * 100 <= old_jumps * 35 && new_size * 100 <= old_size * 110);
        // Code that was repeated or joined can have a mistake more or less often. And `check` trusts a list of cases
        // to be complete, which it does not a range.
        assert!(old_findings.keys().all(|key| new_findings.contains_key(key)), "{name}");
        assert!(new_findings.len() <= old_findings.len() + 5, "{name}");
        tree.ok(&["fmt", "--check"]);
    }
}

/// The files that a build can read.
const SPARSE: [&str; 14] = [
    "*.s",
    "*.inc",
    "*.h",
    "*.txt",
    "*.order",
    "*.gmm",
    "*.mk",
    "*.json",
    "*.sha1",
    "*.csv",
    "meson.build",
    "Makefile",
    "/src/scr*.c",
    "/src/field*.c",
];

fn git(tree: &Tree, arguments: &[&str]) -> String {
    Run::of(Command::new("git").args(arguments).current_dir(tree.root())).expect(0).stdout
}

/// The line of the middle one of those `End`s which upstream leaves alone, as it does the line before.
fn place_elsewhere(old: &str, new: &str) -> Option<usize> {
    let (lines, diff) = (Vec::from_iter(old.lines()), similar::TextDiff::from_lines(old, new));
    let kept = diff.ops().iter().filter(|it| it.tag() == similar::DiffTag::Equal);
    let ends = kept.flat_map(|it| it.old_range().skip(1)).filter(|at| lines[*at].trim().eq_ignore_ascii_case("End"));
    let ends = Vec::from_iter(ends);
    ends.get(ends.len() / 2).copied()
}

/// Converts what the commit changes as it was before, and edits each file away from the change.
/// Tells whether the merge then gives the new version's own conversion, with those edits.
/// None where either version cannot be converted, or no file has such a place.
fn replays(tree: &Tree, commit: &str, scripts: &[&str]) -> Option<bool> {
    const MINE: &str = "    SetFlag 1 // Mine.";
    let start_over = |commit: &str| {
        git(tree, &["checkout", "--quiet", "--force", commit]);
        git(tree, &["clean", "--quiet", "--force", "-dx"]);
        tree.run(&[&["convert", "--keep", "--readable"], scripts].concat()).status == Some(0)
    };
    let rotom: Vec<_> = scripts.iter().map(|script| script.replace(".s", ".rotom")).collect();
    let texts = || rotom.iter().map(|path| tree.exists(path).then(|| tree.text(path))).collect::<Option<Vec<_>>>();
    let new = start_over(commit).then(texts)??;
    let old = start_over(&format!("{commit}^")).then(texts)??;
    let mut edits = 0;
    for ((path, old), new) in rotom.iter().zip(&old).zip(&new) {
        let Some(place) = place_elsewhere(old, new) else { continue };
        let mut lines: Vec<_> = old.lines().collect();
        lines.insert(place, MINE);
        tree.write(path, lines.join("\n") + "\n");
        edits += 1;
    }
    if edits == 0 {
        return None;
    }
    git(tree, &["checkout", "--quiet", commit]);
    let failure = [&["convert", "--merge"][..], &[]].into_iter().map(|it| tree.run(it)).find(|it| it.status != Some(0));
    failure.iter().for_each(|run| println!("{}", run.stderr));
    let merged = texts()?;
    let without_mine = merged.iter().map(|text| text.replace(&format!("{MINE}\n"), ""));
    Some(failure.is_none() && merged.concat().matches(MINE).count() == edits && without_mine.eq(new))
}

/// Of the latest commits that change a script, as many as wanted.
fn replay_history(name: &str, folder: &str, since: &str, wanted: usize) -> Vec<bool> {
    let (tree, origin) = (Tree::empty(), decomp(name));
    git(&tree, &["clone", "--quiet", "--shared", "--no-checkout", origin.to_str().unwrap(), "."]);
    git(&tree, &[&["sparse-checkout", "set", "--no-cone"][..], &SPARSE].concat());
    let head = Run::of(Command::new("git").args(["rev-parse", "HEAD"]).current_dir(origin)).stdout;
    let options = ["log", "--no-merges", "--no-renames", "--diff-filter=M", "--format=#%h", "--name-only", "--since"];
    let log = git(&tree, &[&options[..], &[since, head.trim(), "--", &format!("{folder}/*.s")]].concat());
    let results = log.split('#').skip(1).filter_map(|entry| {
        let mut words = entry.split_whitespace();
        let commit = words.next()?;
        let scripts: Vec<_> = words.filter(|file| !file.contains("_init_") && !file.contains("_hdr")).take(3).collect();
        let result = if scripts.is_empty() { None } else { replays(&tree, commit, &scripts) };
        println!("{name} {commit}, {} scripts: {result:?}", scripts.len());
        result
    });
    let results: Vec<_> = results.take(wanted).collect();
    println!("{name}: {} of {} merged", results.iter().filter(|is_clean| **is_clean).count(), results.len());
    results
}

#[test]
#[ignore = "needs ROTOM_DECOMPS, with history, and git"]
fn real_upstream_commits_merge() {
    // pokeheartgold has few such commits in the range that is supported.
    let mut results = replay_history("pokeheartgold", HEARTGOLD, "2025-06-02", 30);
    results.extend(replay_history("pokeplatinum", PLATINUM, "2025-02-01", 30));
    assert!(results.len() >= 30 && results.iter().filter(|is_clean| **is_clean).count() * 10 >= results.len() * 9);
}
