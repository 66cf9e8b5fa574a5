//! Files that the command line names as outputs. None may be an input, and none loses a user's work.

use std::path::{Path, PathBuf};

use super::{Context, Stop};
use crate::analysis::decode::Table;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Source};
use crate::formats::bytecode::InitScript;
use crate::formats::text::is_preview;
use crate::languages::osb;
use crate::workspace::build::{Rewrite, Stake, content, is_depfile, link_target, unwritable};
use crate::workspace::project::{Language, Project};

/// The extensions of what users type, besides scripts and JSON.
const OTHER_SOURCES: [&str; 5] = ["gmm", "h", "inc", "order", "toml"];

/// What a command writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Product {
    Binary,
    Depfile,
    Osb,
    Picture,
    Source { may_replace: bool },
}

impl Product {
    fn naming_advice(self) -> &'static str {
        match self {
            Product::Binary => "give -o the name of a binary, such as one that ends in .bin",
            Product::Depfile => "give --depfile a name that ends in .d",
            Product::Osb => "give -o a name that ends in .osb",
            Product::Picture => "give --png the name of the picture to write",
            Product::Source { .. } => "give -o a name that ends in .rotom, or in .json for an init script",
        }
    }

    fn is_own_name(self, path: FilePath) -> bool {
        match self {
            Product::Binary | Product::Picture => false,
            Product::Depfile => path.extension() == "d",
            Product::Osb => Language::of(path) == Some(Language::Osb),
            Product::Source { .. } => matches!(Language::of(path), Some(Language::Rotom | Language::Json)),
        }
    }

    /// Whether an earlier run of the command would have left such a file.
    fn looks_like(self, bytes: &[u8]) -> bool {
        match self {
            Product::Binary => {
                Table::read(bytes).is_ok_and(|table| table.markers > 0) || InitScript::read(bytes).is_some()
            }
            Product::Depfile => is_depfile(bytes),
            Product::Osb => osb::read(bytes).is_ok(),
            Product::Picture => is_preview(bytes),
            Product::Source { .. } => false,
        }
    }
}

pub(super) struct Outputs<'a> {
    project: &'a Project,
    product: Product,
    /// With their links followed.
    inputs: Vec<PathBuf>,
}

impl<'a> Outputs<'a> {
    /// `inputs` are those that the command line names. Other inputs are known by their names, or as text.
    pub fn new(project: &'a Project, product: Product, inputs: &[FilePath]) -> Outputs<'a> {
        let settings = &project.settings;
        let font_sheet = settings.text.font.map(|font| font.with_extension("png"));
        let named = [project.config_file, settings.database.default_file, settings.text.font, font_sheet];
        let inputs = inputs.iter().copied().chain(named.into_iter().flatten());
        Outputs { project, product, inputs: inputs.map(|path| link_target(&path.on_disk(&project.root))).collect() }
    }

    /// A file from the command line. One that may not be written is bad usage.
    pub fn named(&self, path: &Path, context: &Context) -> Result<FilePath, Stop> {
        let path = FilePath::from_disk(&self.project.root, &context.path(path));
        match self.present_content(path) {
            Err(error) if error.code == Code::InvalidOutput => Err(context.usage(error)),
            _ => Ok(path),
        }
    }

    /// Gives the note that says where the copy is, if one was kept.
    pub fn write(&self, path: FilePath, bytes: &[u8]) -> Result<Option<Diagnostic>, Diagnostic> {
        let (root, old) = (&self.project.root, self.present_content(path)?);
        let file = path.on_disk(root);
        if is_device(&file) {
            return std::fs::write(&file, bytes).map(|()| None).map_err(|error| unwritable(path, &error));
        }
        let stake = match (&old, self.product) {
            (Some(old), Product::Source { .. }) if Source::new(path, old).text.as_bytes() == bytes => return Ok(None),
            (Some(_), Product::Source { may_replace: false }) => {
                let error = Diagnostic::new(Code::WouldOverwrite, "This file exists and differs, so it was left alone");
                return Err(error.in_file(path).help("pass --force to replace it"));
            }
            (Some(old), product) if !product.looks_like(old) || self.project.field().script_at(path).is_some() => {
                Stake::AtRisk
            }
            _ => Stake::Output,
        };
        Rewrite { path, old: old.as_deref(), new: Some(bytes), stake }.apply(root)
    }

    /// What the file holds now, or why it cannot be an output.
    fn present_content(&self, path: FilePath) -> Result<Option<Vec<u8>>, Diagnostic> {
        let (file, product) = (link_target(&path.on_disk(&self.project.root)), self.product);
        let target = FilePath::from_disk(&self.project.root, &file);
        let refuse = |cause: &str| {
            let link = if target == path { String::new() } else { format!(" leads to '{target}', which") };
            Err(Diagnostic::new(Code::InvalidOutput, format!("'{path}'{link} {cause}")).help(product.naming_advice()))
        };
        let is_source_name = |path: FilePath| {
            let is_other = OTHER_SOURCES.iter().any(|known| path.extension().eq_ignore_ascii_case(known));
            (is_other || Language::of(path).is_some()) && !product.is_own_name(path)
        };
        if is_source_name(path) || is_source_name(target) {
            return refuse("is named like a source");
        }
        if self.inputs.contains(&file) {
            return refuse("is an input");
        }
        if is_device(&file) {
            return Ok(None);
        }
        match content(&file).map_err(|error| unwritable(path, &error))? {
            Some(old) if is_text(&old) && !product.looks_like(&old) && !product.is_own_name(target) => {
                refuse("holds text that this command did not write")
            }
            old => Ok(old),
        }
    }
}

/// In any encoding that keeps ASCII.
fn is_text(bytes: &[u8]) -> bool {
    !bytes.is_empty() && bytes.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace())
}

/// Such as `/dev/null` or a pipe, which is written to and never replaced.
fn is_device(file: &Path) -> bool {
    file.metadata().is_ok_and(|kind| !kind.is_file() && !kind.is_dir())
}
