//! The project as it stays in memory, and the one model of the whole game that every command asks.
//!
//! A [`Workspace`] lives long. A [`View`] is its files at one moment, and a [`Compilation`] all
//! scripts and banks of a view. Each is cheap to make again, since every result is kept with what
//! it read, and is computed again only when one of those files changes.

mod compilation;
mod library;
mod map_data;
mod stage;
#[cfg(test)]
mod tests;
mod texts;
mod usage;
mod world;

use crate::base::source::{FilePath, Shared};
use crate::workspace::build::{Builder, Cancellation, Cancelled, Disk, Look, Memory, Options, Outcome, Progress};
use crate::workspace::index::Scans;
use crate::workspace::project::Project;

pub(crate) use compilation::Compilation;
pub(crate) use library::{Library, Loaded};
pub(crate) use stage::Stage;
pub(crate) use texts::{Texts, menu_bank, no_such_bank};
use usage::UsageMemory;
pub(crate) use usage::{Gap, Usage, code_files, words_with};

/// A project, with an editor's unsaved buffers laid over its files.
pub(crate) struct Workspace {
    project: Project,
    memory: Memory,
    scans: Scans,
    usage: UsageMemory,
    geography: Shared<map_data::Geography>,
    builder: Builder,
}

pub(crate) struct View<'a> {
    pub project: &'a Project,
    pub disk: Disk<'a>,
    scans: &'a Scans,
    usage: &'a UsageMemory,
    geography: &'a Shared<map_data::Geography>,
}

impl Workspace {
    pub fn new(project: Project) -> Workspace {
        let (memory, scans, usage, geography, builder) = Default::default();
        Workspace { project, memory, scans, usage, geography, builder }
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// Takes over a project whose settings were read again, and looks at the disk anew. Buffers stay,
    /// and so do results unless a setting differs.
    pub fn reload(&mut self, project: Project) {
        if (project.digest, &project.root) == (self.project.digest, &self.project.root) {
            (self.project.warnings, self.project.config_file) = (project.warnings, project.config_file);
            return self.notice_disk_changes();
        }
        let memory = Memory::with_buffers_of(std::mem::take(&mut self.memory));
        *self = Workspace { memory, ..Workspace::new(project) };
    }

    /// Views ask the disk about each file once, until this is called.
    pub fn notice_disk_changes(&mut self) {
        self.memory.forget_disk(&self.project);
    }

    pub fn view(&self) -> View<'_> {
        self.view_until(Cancellation::default())
    }

    fn view_until(&self, cancellation: Cancellation) -> View<'_> {
        View {
            project: &self.project,
            disk: Disk::with_memory(&self.project, &self.memory, cancellation),
            scans: &self.scans,
            usage: &self.usage,
            geography: &self.geography,
        }
    }

    /// Spares the next build the questions that a watch has just put to the disk.
    pub fn build_from(&mut self, look: Option<Look>) {
        self.builder.start_from(look);
    }

    /// Writes the outputs of the files as they are saved. Buffers have no part in it.
    pub fn build(&self, options: &Options, progress: &Progress) -> Outcome {
        self.builder.build(&self.project, options, progress)
    }

    /// From now on `text` is the content of `path`, which need not exist on disk.
    pub fn set_text(&mut self, path: FilePath, text: &str) {
        self.memory.set_buffer(&self.project, path, Some(text.as_bytes().into()));
    }

    /// The disk has the file's content again.
    pub fn close(&mut self, path: FilePath) {
        self.memory.set_buffer(&self.project, path, None);
    }

    /// Asks about the project as it would be with these `texts`. It starts from nothing and keeps no result.
    pub fn supposing<T>(
        &self,
        texts: impl IntoIterator<Item = (FilePath, String)>,
        question: impl FnOnce(&View<'_>) -> T,
    ) -> T {
        let memory = self.memory.with_more_buffers(texts);
        question(&View { disk: Disk::with_memory(&self.project, &memory, Cancellation::default()), ..self.view() })
    }

    /// Stops between two files once it is cancelled. What it has finished by then is kept.
    pub fn ask<T>(&self, cancellation: &Cancellation, question: impl FnOnce(&View<'_>) -> T) -> Result<T, Cancelled> {
        Cancelled::catch(|| question(&self.view_until(cancellation.clone())))
    }
}
