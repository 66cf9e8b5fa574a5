//! Random edits, after each of which an incremental build has to equal a clean one.

mod edits;
mod game;
mod watched;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use fastrand::Rng;

use crate::support::{Tree, repeats};
use crate::watch::Watch;
use game::Game;
use watched::Watched;

/// A file before an edit, or None where there was none.
type Version = (String, Option<(Vec<u8>, SystemTime)>);

/// Two trees get the same edits. Only `warm` keeps its cache and outputs from build to build.
struct Model {
    game: Game,
    warm: Tree,
    clean: Tree,
    random: Rng,
    /// For each edit that still stands, the files as they were before it.
    history: Vec<Vec<Version>>,
    flags: Vec<String>,
    /// Without its cache, a build cannot know the output of a source that has gone.
    may_have_orphans: bool,
    /// The watch that builds `warm`, in place of a command after each edit.
    watched: Option<Watched>,
}

impl Model {
    fn run(open: impl Fn() -> Tree, seed: u64, steps: usize, is_watched: bool) {
        let (warm, clean) = (open(), open());
        let game = Game::prepare(&[&warm, &clean]);
        [&warm, &clean].iter().for_each(|tree| _ = tree.drop_privileges());
        let watched = is_watched.then(|| Watched::new(Watch::start(&warm, &["--watch"])));
        let (random, history, flags) = (Rng::with_seed(seed), Vec::new(), Vec::new());
        let mut model = Model { game, warm, clean, random, history, flags, may_have_orphans: false, watched };
        let edits = [edits::OF_SOURCES, if is_watched { &[] } else { edits::OF_BUILDS }].concat();
        assert!(model.compare("the start"), "the tree must build before any edit");
        let mut good = 0;
        for step in 0..steps {
            // Every kind comes once, then they come at random.
            let (name, edit) = edits[if step < edits.len() { step } else { model.random.usize(..edits.len()) }];
            model.history.push(Vec::new());
            if model.random.u8(..4) == 0 {
                model.settle();
            }
            edit(&mut model);
            let mut is_good = model.compare(&format!("step {step} of seed {seed}: {name}"));
            good += usize::from(is_good);
            while !is_good && !model.history.is_empty() && model.random.u8(..8) > 0 {
                model.undo();
                is_good = model.compare(&format!("undoing step {step} of seed {seed}"));
            }
        }
        assert!(good * 3 > steps, "only {good} of {steps} builds succeeded, which tests little");
    }

    /// None deletes the file.
    fn set(&mut self, path: &str, content: Option<Vec<u8>>) {
        let modified = || self.warm.path(path).metadata().unwrap().modified().unwrap();
        let before = self.warm.exists(path).then(|| (self.warm.bytes(path), modified()));
        self.history.last_mut().unwrap().push((path.into(), before));
        self.put(path, content.as_deref(), None);
    }

    fn put(&self, path: &str, content: Option<&[u8]>, modified: Option<SystemTime>) {
        for tree in [&self.warm, &self.clean] {
            match content {
                Some(content) => _ = tree.write(path, content),
                None => drop(fs::remove_file(tree.path(path))),
            }
            if let Some(time) = modified {
                File::options().write(true).open(tree.path(path)).unwrap().set_modified(time).unwrap();
            }
        }
    }

    /// Puts back the files of the last edit, with their old times.
    fn undo(&mut self) {
        for (path, before) in self.history.pop().unwrap_or_default().into_iter().rev() {
            self.put(
                &path,
                before.as_ref().map(|(content, _)| content.as_slice()),
                before.as_ref().map(|(_, time)| *time),
            );
        }
    }

    fn command(&self, tree: &Tree, threads: usize) -> std::process::Command {
        let mut command = tree.command(&["--message-format", "json", "-j", &threads.to_string()]);
        command.args(&self.flags);
        command
    }

    /// Waits until the builder trusts the metadata of every file, and lets it see that it has nothing to do.
    fn settle(&self) {
        if self.watched.is_some() {
            return;
        }
        for _ in 0..2 {
            std::thread::sleep(Duration::from_millis(60));
            self.command(&self.warm, 1).output().unwrap();
        }
        // It may have written literals back.
        self.command(&self.clean, 1).output().unwrap();
    }

    /// Whether the build succeeded.
    fn compare(&mut self, when: &str) -> bool {
        if let Some(watched) = &mut self.watched {
            return watched.catches_up(&self.game, &self.warm, &self.clean, when);
        }
        let is_archive = |path: &String| path.ends_with(".narc") || path.ends_with(".naix");
        let archives_before: BTreeMap<_, _> = self.game.outputs(&self.warm, is_archive);
        self.game.wipe(&self.clean);
        let threads = self.random.usize(1..4);
        let [warm, clean] = [(&self.warm, threads), (&self.clean, 2)].map(|(tree, threads)| {
            let output = self.command(tree, threads).output().unwrap();
            let lines = String::from_utf8(output.stdout).unwrap();
            // With no earlier output to show that a written-back entry is unedited, a cold build keeps a copy to be safe.
            let is_finding = |line: &&str| line.contains(r#""type":"diagnostic""#) && !line.contains(r#""backed-up""#);
            let diagnostics: Vec<_> = lines.lines().filter(is_finding).map(str::to_owned).collect();
            (output.status.code(), diagnostics)
        });
        assert_eq!(warm, clean, "after {when}");
        assert!(matches!(warm.0, Some(0 | 1)), "{warm:?} after {when}");

        let [mut ours, expected] = [&self.warm, &self.clean].map(|tree| self.game.outputs(tree, |_| true));
        for (path, content) in expected {
            assert!(ours.remove(&path) == Some(content), "{path} is stale after {when}");
        }
        let is_good = warm.0 == Some(0);
        if is_good {
            assert!(ours.is_empty() || self.may_have_orphans, "{:?} are left over after {when}", ours.keys());
            ours.keys().for_each(|path| _ = self.warm.remove(path));
            self.may_have_orphans = false;
        } else {
            assert!(self.game.outputs(&self.warm, is_archive) == archives_before, "an archive changed after {when}");
        }
        is_good
    }
}

fn seed() -> u64 {
    std::env::var("ROTOM_SEED").map_or(1, |seed| seed.parse().unwrap())
}

#[test]
fn platinum_is_never_stale() {
    Model::run(|| Tree::fixture("platinum"), seed(), repeats(45), false);
}

#[test]
fn heartgold_is_never_stale() {
    Model::run(|| Tree::fixture("heartgold"), seed() + 1, repeats(45), false);
}

#[test]
fn a_watch_of_platinum_is_never_stale() {
    Model::run(|| Tree::fixture("platinum"), seed() + 4, repeats(30), true);
}

#[test]
fn a_watch_of_heartgold_is_never_stale() {
    Model::run(|| Tree::fixture("heartgold"), seed() + 5, repeats(30), true);
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_platinum_is_never_stale() {
    Model::run(|| Tree::real("pokeplatinum"), seed() + 2, repeats(30), false);
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_heartgold_is_never_stale() {
    Model::run(|| Tree::real("pokeheartgold"), seed() + 3, repeats(30), false);
}
