//! Comparing a running watch with a clean build.

use serde_json::Value;

use super::game::Game;
use crate::support::Tree;
use crate::watch::{PATIENCE, Watch};

pub struct Watched {
    watch: Watch,
    /// The diagnostics of the last build that was shown.
    shown: Vec<Value>,
}

impl Watched {
    /// For a watch whose first build had nothing to say.
    pub fn new(watch: Watch) -> Watched {
        Watched { watch, shown: Vec::new() }
    }

    /// Waits until the watch has said and written what a clean build does. Whether that succeeded.
    pub fn catches_up(&mut self, game: &Game, warm: &Tree, clean: &Tree, when: &str) -> bool {
        game.wipe(clean);
        let run = clean.run(&["--message-format", "json"]);
        let lines = run.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let diagnostics: Vec<_> = lines.filter(|line| line["type"] == "diagnostic").collect();
        let outputs = game.outputs(clean, |_| true);
        let is_written = || {
            outputs.iter().all(|(path, bytes)| std::fs::read(warm.path(path)).is_ok_and(|ours| ours == *bytes))
                && (run.status != Some(0) || game.output_paths(warm).len() == outputs.len())
        };
        while self.shown != diagnostics || !is_written() {
            let Some(shown) = self.next_build() else {
                panic!("the watch is stale after {when}: it said {:#?} and not {diagnostics:#?}", self.shown)
            };
            self.shown = shown;
        }
        run.status == Some(0)
    }

    fn next_build(&self) -> Option<Vec<Value>> {
        let mut diagnostics = Vec::new();
        loop {
            let line = self.watch.line_within(PATIENCE)?;
            match line["type"].as_str() {
                Some("summary") => return Some(diagnostics),
                Some("diagnostic") => diagnostics.push(line),
                // These were the findings that follow a build.
                Some("checked") => diagnostics.clear(),
                _ => {}
            }
        }
    }
}
