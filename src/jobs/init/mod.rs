//! Hooking into a tree's own make or meson files, and out again.

mod blocks;
mod change;
mod config;
mod database;
mod make;
mod make_over_rom;
mod meson;
mod template;
mod trial;

use rustc_hash::FxHashSet;

use crate::base::diagnostic::{Code, Diagnostic, Report};
use crate::base::source::FilePath;
use crate::workspace::project::settings::BuildSystem;
use crate::workspace::project::{CONFIG_NAME, Family, Language, Project};
use blocks::Block;
use change::lines_of;

pub(crate) use change::{Change, apply};

#[derive(Default)]
pub(crate) struct Proposal {
    pub changes: Vec<Change>,
    pub problems: Vec<Diagnostic>,
    /// Why the project does not build. There are no changes then.
    pub build_errors: Vec<Report>,
    /// After an error, what the author can put in by hand: where it goes, and the text.
    pub to_paste: Vec<(String, String)>,
}

/// What a build system needs, worked out from its files with no hook in them.
#[derive(Default)]
struct Hook {
    blocks: Vec<Block>,
    /// Files that are ours from the first line to the last.
    files: Vec<(FilePath, String)>,
    /// What was not as expected. The blocks are then only fit to be shown.
    problems: Vec<Diagnostic>,
}

impl Hook {
    fn lines(&self) -> impl Iterator<Item = &str> {
        let texts = self.blocks.iter().map(|block| &block.text).chain(self.files.iter().map(|(_, text)| text));
        texts.flat_map(|text| lines_of(text))
    }
}

/// Which families a hook is for. An earlier run may have been given other options than this one.
#[derive(Clone, Copy)]
enum Scope {
    Enabled,
    Field,
    All,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum System {
    Make,
    MakeOverRom,
    Meson,
}

impl System {
    pub fn of(project: &Project) -> Option<System> {
        let has = |name: &str| project.root.join(name).is_file();
        match project.settings.project.build_system? {
            BuildSystem::Make => has(make::TOP_FILE).then_some(System::Make),
            BuildSystem::MakeOverRom => has(make::TOP_FILE).then_some(System::MakeOverRom),
            BuildSystem::Meson => has(meson::FILE).then_some(System::Meson),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            System::Make | System::MakeOverRom => "make",
            System::Meson => "meson",
        }
    }

    fn hook(self, project: &Project, scope: Scope) -> Hook {
        match self {
            System::Make => make::hook(project, scope),
            System::MakeOverRom => make_over_rom::hook(project, scope),
            System::Meson => meson::hook(project, scope),
        }
    }

    /// The tree's files that may hold blocks of ours, and the files that may be ours.
    fn places(self, project: &Project) -> (Vec<FilePath>, Vec<FilePath>) {
        match self {
            System::Make => (vec![make::HOST_FILE.into()], vec![make::OUR_FILE.into()]),
            System::MakeOverRom => (vec![make::TOP_FILE.into()], vec![make::OUR_FILE.into()]),
            System::Meson => (meson::host_files(project), meson::headers_file(project).into_iter().collect()),
        }
    }
}

/// Whether the tree has a build of its own that does not run us, and so cannot build a `.rotom`.
pub(crate) fn lacks_hook(project: &Project) -> bool {
    let Some(system) = System::of(project) else { return false };
    let mut files = system.places(project).0.into_iter().chain([make::TOP_FILE.into()]);
    let runs_us = |text: String| text.contains("rotom-build") || text.contains(make::OUR_FILE);
    !files.any(|path| read(project, path).is_ok_and(|text| text.is_some_and(runs_us)))
}

/// Hooks in the families that are enabled, in place of any earlier hook.
pub(crate) fn hook(project: &Project) -> Proposal {
    let mut proposal = Proposal::default();
    if project.config_file.is_none() {
        match Change::of(CONFIG_NAME.into(), &project.root) {
            Ok(change) => proposal.changes.push(change.to(Some(config::text(project)), &FxHashSet::default())),
            Err(error) => proposal.problems.push(error),
        }
    }
    if project.field().settings.macros.is_none() {
        match database::copy(project) {
            Ok(change) => proposal.changes.extend(change),
            Err(problem) => proposal.problems.push(problem),
        }
    }
    let Some(system) = System::of(project) else { return proposal };
    if let Some(config) = project.config_file.filter(|config| *config != CONFIG_NAME.into()) {
        let message = format!("The tree's own build would not find the settings in '{config}'");
        let help = format!("move them to a {CONFIG_NAME} in '{}' and run init there", project.root.display());
        proposal.problems.push(Diagnostic::new(Code::CannotHook, message).help(help));
        return proposal;
    }
    let mut hook = system.hook(project, Scope::Enabled);
    let taken =
        |(path, _): &&(FilePath, String)| !read(project, *path).is_ok_and(|old| old.is_none_or(|old| is_ours(&old)));
    for (path, _) in hook.files.iter().filter(taken) {
        hook.problems.push(unexpected(*path, "The hook needs this name, but the file is not one that init wrote"));
    }
    match edits(project, system, &hook) {
        Ok(changes) if hook.problems.is_empty() => match trial::errors(project) {
            errors if errors.is_empty() => proposal.changes.extend(changes),
            build_errors => return Proposal { build_errors, ..Proposal::default() },
        },
        Err(error) => proposal.problems.push(error),
        Ok(_) => {
            proposal.problems = hook.problems;
            proposal.to_paste.extend(hook.files.into_iter().map(|(path, text)| (format!("{path}, a new file"), text)));
            let placed = |block: Block| (format!("{}, {}", block.file, block.place), block.text);
            proposal.to_paste.extend(hook.blocks.into_iter().map(placed));
        }
    }
    proposal
}

/// Takes the hook out, with a `rotom.toml` that is still as [`hook`] wrote it.
pub(crate) fn undo(project: &Project) -> Proposal {
    let mut proposal = Proposal::default();
    match System::of(project).map(|system| edits(project, system, &Hook::default())) {
        Some(Err(error)) => return Proposal { problems: vec![error], ..proposal },
        Some(Ok(changes)) => proposal.changes = changes,
        None => {}
    }
    let stranded = || {
        let scripts = project.field().scripts(&crate::workspace::build::Disk::new(project), &mut Vec::new());
        scripts.into_iter().find(|script| !matches!(script.language, Language::Assembly | Language::Binary))
    };
    if let Some(script) = (!proposal.changes.is_empty()).then(stranded).flatten() {
        let warning = Diagnostic::new(Code::NeedsHook, "The tree's own build cannot build this script");
        let help = match project.field().has_base() {
            true => "remove such scripts and run 'make clean' to get the ROM's own back, or run init again",
            false => "turn such scripts back with 'rotom-build convert --to asm', or run init again",
        };
        proposal.problems.push(warning.in_file(script.source).help(help));
    }
    if let Ok(change) = Change::of(CONFIG_NAME.into(), &project.root)
        && let Some(old) = change.old.as_ref().map(|old| old.replace("\r\n", "\n"))
        && let Some(written) = config::known_texts(project).into_iter().find(|written| *written == old)
    {
        proposal.changes.push(change.to(None, &lines_of(&written).collect()));
    }
    proposal
}

/// What it takes for the tree to have this hook and no other.
fn edits(project: &Project, system: System, hook: &Hook) -> Result<Vec<Change>, Diagnostic> {
    let known = [Scope::Enabled, Scope::Field, Scope::All].map(|scope| system.hook(project, scope));
    let lines = || known.iter().flat_map(Hook::lines);
    let former = Vec::from_iter(lines().map(|line| line.replace(template::INSTALL, template::FORMER_INSTALL)));
    let known: FxHashSet<&str> = lines().chain(former.iter().map(String::as_str)).collect();
    let (hosts, ours) = system.places(project);
    let mut changes = Vec::new();
    for path in ours {
        let change = Change::of(path, &project.root)?;
        let new = hook.files.iter().find(|(file, _)| *file == path).map(|(_, text)| text.clone());
        let is_same = change.old.as_ref().map(|old| old.replace("\r\n", "\n")) == new;
        if !is_same && change.old.as_deref().is_none_or(is_ours) {
            changes.push(change.to(new, &known));
        }
    }
    for path in hosts {
        let change = Change::of(path, &project.root)?;
        let Some(old) = &change.old else { continue };
        let new = blocks::insert(&blocks::strip(path, old)?, hook.blocks.iter().filter(|block| block.file == path));
        if new != *old {
            changes.push(change.to(Some(new), &known));
        }
    }
    Ok(changes)
}

fn is_ours(text: &str) -> bool {
    text.trim_start_matches('\u{FEFF}').starts_with("# Written by 'rotom-build init'")
}

fn read(project: &Project, path: FilePath) -> Result<Option<String>, Diagnostic> {
    Ok(Change::of(path, &project.root)?.old)
}

/// A build file as it would be with no hook. One that cannot be read has nothing that we expect.
fn unhooked(project: &Project, path: FilePath) -> String {
    read(project, path).ok().flatten().and_then(|text| blocks::strip(path, &text).ok()).unwrap_or_default()
}

fn unexpected(file: FilePath, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::CannotHook, message).in_file(file).help("no build file was changed: put the hook in by hand")
}

/// The families in `scope` that make an archive.
fn hooked_families(project: &Project, scope: Scope) -> impl Iterator<Item = (&Family, FilePath)> {
    let chosen = project.families.iter().filter(move |family| match scope {
        Scope::Enabled => family.settings.enabled,
        Scope::Field => family.is_field(),
        Scope::All => true,
    });
    chosen.filter_map(|family| Some((family, in_tree(project, family.settings.archive?))))
}

fn in_tree(project: &Project, output: FilePath) -> FilePath {
    project.settings.in_tree(output).into()
}

/// The extensions of the sources that only we can build.
fn needy_extensions(family: &Family) -> impl Iterator<Item = &'static str> {
    let has_assembler = family.settings.macros.is_some() && !family.settings.tracked;
    let needy =
        Language::EXTENSIONS.into_iter().filter(move |(_, language)| *language != Language::Assembly || !has_assembler);
    needy.map(|(extension, _)| extension)
}
