//! Checks of the proof behind `--readable`, which has to be right for a result to be trusted.
//! No command compares two scripts, so these use the library.

mod mutants;
mod plays;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::translation::Translation;
use super::{Converter, Options, Style, Target};
use crate::base::diagnostic::has_errors;
use crate::base::source::Source;
use crate::workspace::build::Disk;
use crate::workspace::drafting::{Draft, Drafts};
use crate::workspace::project::{Language, Overrides, Project, ScriptEntry};
use plays::Game;

const READABLE: Style = Style { flat: false, inline_text: true, readable: true };

/// A script of a tree, and its readable form.
struct Pair<'a> {
    drafts: &'a Drafts<'a>,
    script: ScriptEntry,
    old: Draft,
    text: String,
}

impl Pair<'_> {
    fn compile(&self, text: &str) -> Option<Draft> {
        let draft = self.drafts.compile(&self.script, Arc::new(Source { path: self.script.source, text: text.into() }));
        (!has_errors(&draft.diagnostics)).then_some(draft)
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn fixtures() -> [PathBuf; 2] {
    ["platinum", "heartgold"].map(|name| Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name))
}

fn real_games() -> [PathBuf; 2] {
    let folder = std::env::var_os("ROTOM_DECOMPS").expect("ROTOM_DECOMPS must name the folder of real trees");
    ["pokeplatinum", "pokeheartgold"].map(|name| Path::new(&folder).join(name))
}

fn for_each_proved<T: Send>(root: &Path, test: impl Fn(&Pair<'_>) -> T + Sync) -> Vec<T> {
    let project = Project::find(root, &Overrides::default()).unwrap().unwrap();
    let disk = Disk::new(&project);
    let options =
        Options { paths: Vec::new(), to: Target::Rotom, dry_run: true, style: READABLE, keep: false, merge: false };
    let converter = Converter::new(&disk, project.commands(&disk).unwrap(), &options);
    let scripts = project.field().every_script(&disk);
    let tested = scripts.par_iter().filter(|script| script.language == Language::Assembly).filter_map(|script| {
        let saved = converter.read(script.source).unwrap();
        let translation = Translation::of(&converter, script, &saved, READABLE).ok().flatten();
        let text = translation.filter(|it| it.counts.is_proved)?.text;
        let old = converter.drafts.compile(script, saved.source);
        let script =
            ScriptEntry { source: script.source.with_extension("rotom"), language: Language::Rotom, ..*script };
        Some(test(&Pair { drafts: &converter.drafts, script, old, text }))
    });
    tested.collect()
}

fn random_plays_agree_in(roots: [PathBuf; 2]) {
    for root in roots {
        let results = for_each_proved(&root, |pair| {
            let (game, new) = (Game::of(pair), pair.compile(&pair.text).unwrap());
            let difference = game.difference(&new, setting("ROTOM_REPEATS", 40));
            (game.slots(), difference.map(|it| format!("{}: {it}", pair.script.name)))
        });
        let slots: usize = results.iter().map(|(slots, _)| slots).sum();
        println!("{}: {slots} slots of {} scripts", root.display(), results.len());
        let differences: Vec<_> = results.into_iter().filter_map(|(_, difference)| difference).collect();
        assert!(slots > 0 && differences.is_empty(), "{}", differences.join("\n"));
    }
}

#[test]
fn random_plays_of_old_and_new_agree() {
    random_plays_agree_in(fixtures());
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_random_plays_of_old_and_new_agree() {
    random_plays_agree_in(real_games());
}
