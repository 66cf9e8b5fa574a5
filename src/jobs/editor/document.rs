//! A file that an editor shows, with the project around it.

use std::sync::Arc;

use super::libraries::look_up;
use super::tokens::{Token, tokens};
use crate::base::source::{FilePath, Files, ReadError, Source};
use crate::formats::bytecode::NameUse;
use crate::workspace::build::{Disk, Script};
use crate::workspace::index::{Index, Names};
use crate::workspace::model::Compilation;
use crate::workspace::project::{Family, Language, Project};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileKind {
    Rotom,
    Assembly,
    Bank,
    /// Events, an init script, a list of constants, a header or a macro file.
    Data,
}

pub(crate) struct Document<'a> {
    pub(super) compilation: &'a Compilation<'a>,
    pub(super) index: Index<'a>,
    pub source: Arc<Source>,
    pub(super) kind: FileKind,
    pub(super) names: Names,
}

impl<'a> Document<'a> {
    /// None for a file that has no part in the scripts, such as ARM code.
    pub fn open(compilation: &'a Compilation<'a>, path: FilePath) -> Option<Document<'a>> {
        let (project, disk) = (compilation.view.project, &compilation.view.disk);
        let is_script = project.families.iter().any(|family| family.script_at(path).is_some());
        let kind = match Language::of(path) {
            Some(Language::Rotom) => FileKind::Rotom,
            Some(Language::Assembly) if is_script => FileKind::Assembly,
            _ if project.banks.source_at(path).is_some() => FileKind::Bank,
            Some(Language::Json) if is_script || project.maps.is_events_file(path) => FileKind::Data,
            _ if path.extension() != "c" && compilation.members.read_by_scripts(disk).contains(&path) => FileKind::Data,
            _ => return None,
        };
        let (source, index) = (disk.text(path).map_or_else(ReadError::into_text, Some)?, compilation.index());
        Some(Document { compilation, names: index.names_in(path), index, source, kind })
    }

    pub fn is_rotom(&self) -> bool {
        self.kind == FileKind::Rotom
    }

    pub(super) fn is_code(&self) -> bool {
        matches!(self.kind, FileKind::Rotom | FileKind::Assembly)
    }

    pub(super) fn project(&self) -> &'a Project {
        self.compilation.view.project
    }

    pub(super) fn disk(&self) -> &'a Disk<'a> {
        &self.compilation.view.disk
    }

    /// A library counts among the field scripts.
    pub(super) fn family(&self) -> &'a Family {
        let mut families = self.project().families.iter();
        families.find(|family| family.script_at(self.source.path).is_some()).unwrap_or(self.project().field())
    }

    pub(super) fn script(&self) -> Option<&'a Script<'a>> {
        self.compilation.members.scripts.iter().find(|script| script.entry.source == self.source.path)
    }

    pub(super) fn tokens(&self) -> Vec<Token<'_>> {
        tokens(&self.source.text, comment_character(self.source.path, self.project()))
    }

    /// The names that are written in this file.
    pub(super) fn own_names(&self) -> impl Iterator<Item = &NameUse> {
        self.names.iter().filter(|name| name.span.file == self.source.path)
    }

    /// The name that the cursor is in, or touches.
    pub(super) fn name_at(&self, offset: usize) -> Option<NameUse> {
        let cursor = self.source.span(offset..offset);
        let written = self.own_names().filter(|name| name.span.contains(cursor)).last().copied();
        let unresolved = written.filter(|name| name.definition.is_none() && self.is_library(self.source.path));
        let defined = unresolved.and_then(|name| look_up(self, name.name, offset));
        written
            .map(|name| NameUse { definition: defined.map(|(item, _)| item.definition()).or(name.definition), ..name })
    }

    pub(super) fn is_library(&self, path: FilePath) -> bool {
        let mut scripts = self.compilation.members.scripts.iter();
        Language::of(path) == Some(Language::Rotom) && scripts.all(|script| script.entry.source != path)
    }
}

/// That of the assembler, in the files that it reads.
pub(super) fn comment_character(path: FilePath, project: &Project) -> Option<u8> {
    let is_assembly = Language::of(path) == Some(Language::Assembly) || path.extension() == "inc";
    is_assembly.then(|| project.settings.assembler.dialect.comment())
}
