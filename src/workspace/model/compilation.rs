//! Every script and bank of a project, compiled in memory.

use std::sync::Arc;

use super::{View, world};
use crate::analysis::lint::World;
use crate::base::diagnostic::{Diagnostic, Report};
use crate::formats::text::{Charmap, Font, TextBox};
use crate::languages::commands::Commands;
use crate::workspace::build::{Detail, Members, Plan};
use crate::workspace::index::Index;

pub(crate) struct Compilation<'a> {
    pub view: &'a View<'a>,
    /// With their source maps, whatever their errors.
    pub members: Members<'a>,
    commands: Result<Arc<Commands>, Vec<Diagnostic>>,
    pub font: Result<Arc<Font>, Diagnostic>,
    /// Its errors are those of every bank.
    charmap: Option<Arc<Charmap>>,
    plan: Plan<'a>,
}

impl<'a> Compilation<'a> {
    pub fn of(view: &'a View<'a>) -> Compilation<'a> {
        let View { project, disk, .. } = view;
        let plan = Plan::new(project, None, disk);
        let (members, commands) =
            rayon::join(|| Members::in_memory(disk, &plan, None, Detail::Programs), || project.commands(disk));
        let (charmap, font) = (project.banks.charmap(disk).ok(), project.banks.font(disk));
        Compilation { view, members, commands, font, charmap, plan }
    }

    /// What a build would report.
    pub fn reports(&self) -> Vec<Report> {
        self.members.reports(&self.plan, &self.view.disk)
    }

    pub fn index(&self) -> Index<'_> {
        Index::new(&self.view.disk, &self.members, self.view.scans)
    }

    /// The game as the lints take it. `problems` gets the errors of events files.
    pub fn world(&self, problems: &mut Vec<Diagnostic>) -> Result<World<'_>, &[Diagnostic]> {
        Ok(world::gather(self, self.commands.as_ref().map_err(Vec::as_slice)?, problems))
    }

    pub fn text_box(&self) -> Option<TextBox<'_>> {
        let (charmap, font) = self.charmap.as_deref().zip(self.font.as_deref().ok())?;
        Some(TextBox { charmap, font, metrics: self.view.project.settings.text.metrics })
    }
}
