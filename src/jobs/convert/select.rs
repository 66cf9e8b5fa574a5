//! Which scripts the paths on a command line mean.

use super::{BadPath, Options, Target};
use crate::base::diagnostic::{Code, Diagnostic, Level};
use crate::base::source::{FilePath, Files};
use crate::workspace::project::{Language, Project, ScriptEntry};

pub(super) struct Chosen {
    pub script: ScriptEntry,
    /// By its own file, and not by a folder.
    pub is_named: bool,
    /// By the original that is kept beside it.
    pub is_original_named: bool,
}

/// In the order of their files, each once.
pub(super) fn select(project: &Project, paths: &[FilePath], files: &dyn Files) -> Result<Vec<Chosen>, BadPath> {
    let scripts = project.field().every_script(files);
    let is_file = |script: &ScriptEntry, path: &FilePath| script.source == *path || script.kept == Some(*path);
    let covers = |path: &FilePath, script: &ScriptEntry| {
        is_file(script, path) || *path == FilePath::root() || script.source.inside(*path).is_some()
    };
    if let Some(path) = paths.iter().find(|path| !scripts.iter().any(|script| covers(path, script))) {
        return Err(BadPath(no_script(*path, &scripts, files)));
    }
    if scripts.is_empty() {
        return Err(BadPath(project.nothing_to_build()));
    }
    let wanted = scripts.iter().filter(|script| paths.is_empty() || paths.iter().any(|path| covers(path, script)));
    let choose = |script: &ScriptEntry| Chosen {
        script: *script,
        is_named: paths.iter().any(|path| is_file(script, path)),
        is_original_named: script.kept.is_some_and(|kept| paths.contains(&kept)),
    };
    let mut chosen: Vec<_> = wanted.map(choose).collect();
    chosen.sort_by_key(|chosen| chosen.script.source);
    Ok(chosen)
}

/// Converting reads and writes the dialects that have a C preprocessor only.
pub(super) fn refuse_armips(project: &Project, chosen: &[Chosen], to: Target) -> Result<(), BadPath> {
    let is_armips = project.field().environment.settings.dialect.rules().has_own_reader;
    let affected = chosen.iter().find(|chosen| to == Target::Asm || chosen.script.language == Language::Assembly);
    let Some(Chosen { script, .. }) = affected.filter(|_| is_armips) else { return Ok(()) };
    let error = Diagnostic::new(Code::InvalidInput, "Scripts cannot be converted to armips or from it");
    Err(BadPath(error.help(format!(
        "for Rotom with the same bytes, build, run 'rotom-build decompile {} -o FILE.rotom', and remove the .s file",
        script.output
    ))))
}

fn no_script(path: FilePath, scripts: &[ScriptEntry], files: &dyn Files) -> Diagnostic {
    let namesake = scripts.iter().find(|script| script.source.with_extension("s") == path.with_extension("s"));
    let error = |message: String| Diagnostic::new(Code::NotAScript, message);
    match (files.exists(path), namesake) {
        (false, Some(script)) => {
            error(format!("'{path}' does not exist")).help(format!("this script is '{}' now", script.source))
        }
        (false, None) => error(format!("'{path}' does not exist"))
            .suggest(path.as_str(), scripts.iter().map(|script| script.source.as_str())),
        (true, Some(script)) => error(format!("'{path}' is not built, since '{}' has the same name", script.source))
            .help("delete the one that you do not want"),
        (true, None) => error(format!("'{path}' is not a field script of this project, and holds none"))
            .help("Rotom is for the event scripts of maps; 'families.field.sources' in rotom.toml says where they are"),
    }
}

impl Chosen {
    /// For a script that needs no conversion, or has none: what the user should know.
    pub fn why_it_stays(&self, options: &Options) -> Option<Diagnostic> {
        let (level, reason) = match (options.to, self.script.language) {
            (Target::Asm, Language::Json) => {
                (Level::Warning, "JSON cannot be kept beside assembly, so leave out --keep")
            }
            (Target::Asm, Language::Dspre | Language::Osb) => {
                (Level::Warning, "only Rotom and JSON can become assembly, and the stock build cannot read this")
            }
            _ if !self.is_named => return None,
            _ if options.merge && self.script.kept.is_some() => (Level::Note, "upstream has not changed it"),
            _ if options.merge => (Level::Note, "only a script that was converted with --keep has anything to merge"),
            (Target::Rotom, Language::Rotom) => (Level::Note, "it is Rotom already"),
            (Target::Asm, Language::Assembly) => (Level::Note, "it is assembly already"),
            (_, Language::Assembly | Language::Json | Language::Dspre) => (Level::Note, "it is an init script"),
            (_, Language::Osb) => (Level::Note, "'rotom-build osb dump' shows it"),
            (_, Language::Binary | Language::Rotom) => (Level::Note, "'rotom-build decompile' reads a binary"),
        };
        let message = format!("This file stays as it is: {reason}");
        Some(Diagnostic::new(Code::NotConverted, message).with_level(level).in_file(self.script.source))
    }
}
