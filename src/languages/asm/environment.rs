//! What all scripts of one family are assembled with, including the prelude that they share.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Once};

use serde::{Deserialize, Serialize};

use super::interpreter::Interpreter;
use super::stage::Stage;
use super::{Assembler, Dialect, Symbols};
use crate::base::diagnostic::Lints;
use crate::base::source::{Computed, FilePath, Files, Shared};

#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub dialect: Dialect,
    pub include_path: Vec<FilePath>,
    /// `NAME` or `NAME=VALUE`, as on a compiler's command line. A later one replaces an earlier.
    pub defines: Vec<String>,
    /// Files that most scripts include, in this order. The last is the macro file.
    pub prelude: Vec<FilePath>,
    /// The stock build takes an unknown name for 0, so that error can be allowed.
    pub unlinked: bool,
    /// Reads the prelude anew for every script, which must give the same result.
    pub unshared: bool,
    /// An error that these allow neither counts towards the limit nor hides another.
    pub lints: Lints,
}

pub(crate) struct Environment {
    pub settings: Settings,
    /// Stage `n` is the state after the defines and the first `n` files of the prelude.
    stages: Vec<Shared<Option<Stage>>>,
    restored: Once,
    is_unsaved: AtomicBool,
}

/// An environment's stages, for a later process with the same settings.
#[derive(Serialize, Deserialize)]
pub(crate) struct Prelude(Vec<Computed<Option<Stage>>>);

impl Environment {
    pub fn new(settings: Settings) -> Environment {
        let stages = (0..=settings.prelude.len()).map(|_| Shared::default()).collect();
        Environment { settings, stages, restored: Once::new(), is_unsaved: AtomicBool::new(false) }
    }

    /// The names of the prelude and of `headers`, for one who only looks them up.
    pub fn symbols(&self, headers: impl IntoIterator<Item = FilePath>, files: &dyn Files) -> Symbols {
        let mut assembler = Assembler::new(self, files);
        assembler.include_prelude();
        headers.into_iter().for_each(|header| assembler.include_path(header));
        assembler.into_symbols()
    }

    /// Saves reading the prelude, if its files are as they were. Only the first call loads.
    pub fn restore(&self, load: impl FnOnce() -> Option<Prelude>) {
        self.restored.call_once(|| {
            let saved = load().into_iter().flat_map(|prelude| prelude.0);
            self.stages.iter().zip(saved).for_each(|(stage, saved)| stage.start_from(saved));
        });
    }

    /// The prelude, if a part of it has been read since the last call.
    pub fn take_unsaved(&self) -> Option<Prelude> {
        let is_sound = |stage: &Computed<Option<Stage>>| stage.value.iter().all(|stage| stage.is_sound());
        let stages = || self.stages.iter().map_while(Shared::latest).take_while(is_sound).collect();
        self.is_unsaved.swap(false, Ordering::Relaxed).then(|| Prelude(stages()))
    }

    /// None where the file does more than define names, so that each script has to read it itself.
    pub(super) fn stage(&self, number: usize, files: &dyn Files) -> Arc<Option<Stage>> {
        self.stages[number].get(files, |files| {
            self.is_unsaved.store(true, Ordering::Relaxed);
            Interpreter::build_stage(self, number, files)
        })
    }
}
