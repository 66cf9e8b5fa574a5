//! A tree with its settings: what there is to build, and what each piece needs to know of the rest.

mod armips;
mod banks;
mod base_archive;
mod compile;
mod config;
mod derive;
mod find;
mod guidance;
mod host;
mod layout;
mod maps;
mod modules;
mod names;
mod numbered;
mod order;
mod outputs;
mod scripts;
pub(crate) mod settings;
mod variables;
mod written;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use crate::base::diagnostic::{Code, Diagnostic, Report};
use crate::base::source::{Digest, FilePath, Files, Input, ReadError, Shared, Source};
use crate::languages::asm::{self, Environment};
use crate::languages::commands::Commands;

pub(crate) use crate::base::source::Pattern;
pub(crate) use banks::{BankEntry, BankSource, Banks, Origin, encode_bank, read_field};
pub(crate) use base_archive::BaseArchive;
pub(crate) use compile::{Language, Want, fingerprint};
pub(crate) use config::{CONFIG_NAME, Overrides};
pub(crate) use derive::{DerivedFiles, Rule, Underived};
pub(crate) use find::find_project;
pub(crate) use guidance::shifted_members;
pub(crate) use maps::{Map, MapTables, Maps, SharedRange};
pub(crate) use outputs::Outputs;
pub(crate) use scripts::ScriptEntry;
use settings::{FIELD, Settings};

/// Where a project keeps its tests.
pub(crate) const TESTS_FOLDER: &str = "rotom-tests";

pub(crate) struct Project {
    /// Absolute. Every [`FilePath`] is relative to it.
    pub root: PathBuf,
    pub config_file: Option<FilePath>,
    pub settings: Arc<Settings>,
    /// Changes with any setting that could change an output.
    pub digest: Digest,
    pub warnings: Vec<Report>,
    /// The field scripts come first.
    pub families: Vec<Family>,
    pub is_single_file: bool,
    pub banks: Arc<Banks>,
    pub maps: Maps,
    pub derived: DerivedFiles,
    modules: modules::Modules,
    commands: Shared<Result<Arc<Commands>, Vec<Diagnostic>>>,
}

/// Scripts that share macros and an archive.
pub(crate) struct Family {
    pub name: String,
    pub settings: settings::Family,
    pub environment: Environment,
    digits: order::Digits,
    members: Shared<(Vec<ScriptEntry>, Vec<Diagnostic>)>,
    out_dir: FilePath,
}

impl Project {
    /// For a file of tests: the folder of the scripts, where its imports are looked for too.
    pub fn tested_folder(&self, path: FilePath) -> Option<FilePath> {
        self.is_test_file(path).then(|| self.field().settings.sources.first().map_or(FilePath::root(), Pattern::folder))
    }

    pub fn is_test_file(&self, path: FilePath) -> bool {
        Language::of(path) == Some(Language::Rotom) && path.inside(TESTS_FOLDER.into()).is_some()
    }

    /// The project that the absolute path `start` is in, if there is one.
    pub fn find(start: &Path, overrides: &Overrides) -> Result<Option<Project>, Vec<Report>> {
        let config = config::find(start).map(|folder| config::load(folder, overrides)).transpose()?;
        Ok(config.map(|config| Project::new(config, overrides)))
    }

    /// A project in `folder` whose settings come from elsewhere than a `rotom.toml`.
    pub fn with_settings(folder: &Path, settings: &Source, overrides: &Overrides) -> Result<Project, Vec<Report>> {
        Ok(Project::new(config::from_text(folder, settings, overrides)?, overrides))
    }

    /// For files outside any project, which have only the database in `overrides` to go by.
    pub fn single_file(folder: &Path, overrides: &Overrides) -> Result<Project, Vec<Report>> {
        let settings = Source::new(FilePath::root(), b"project.layout = 'none'");
        Ok(Project { is_single_file: true, ..Project::with_settings(folder, &settings, overrides)? })
    }

    fn new(config: config::Config, overrides: &Overrides) -> Project {
        let config::Config { root, file, settings, digest, warnings } = config;
        let mut families: Vec<Family> = (settings.families.iter())
            .map(|(name, family)| Family::new(name, family.clone(), &settings, overrides))
            .collect();
        families.sort_by_key(|family| !family.is_field());
        let settings = Arc::new(settings);
        let (banks, maps) = (Arc::new(Banks::new(settings.clone())), Maps::new(settings.clone()));
        let derived = DerivedFiles::new(settings.clone(), banks.clone());
        let (modules, commands, is_single_file) = Default::default();
        Project {
            root,
            config_file: file,
            settings,
            digest,
            warnings,
            families,
            is_single_file,
            banks,
            maps,
            derived,
            modules,
            commands,
        }
    }

    /// What has to change before the settings can.
    pub fn inputs_of_settings(&self) -> Vec<Input> {
        static EVIDENCE: LazyLock<Vec<Input>> = LazyLock::new(layout::Layout::evidence);
        let file = self.config_file.unwrap_or_else(|| CONFIG_NAME.into());
        EVIDENCE.iter().copied().chain([Input::Content(file)]).collect()
    }

    pub fn field(&self) -> &Family {
        &self.families[0]
    }

    /// The commands of the field scripts.
    pub fn commands(&self, files: &dyn Files) -> Result<Arc<Commands>, Vec<Diagnostic>> {
        let Settings { workspace, commands, database, .. } = &*self.settings;
        let environment = &self.field().environment;
        let find = |files: &dyn Files| {
            if let Some(path) = database.default_file.filter(|path| !files.exists(*path)) {
                let help =
                    "put a *_v2.json file of scrcmd-database there, or name one with -d or 'database.default_file'";
                return Err(Diagnostic::unreadable(path, &ReadError::Missing).help(help).into());
            }
            let mut commands =
                Commands::new(workspace.game_family, commands, database.default_file, environment, files)?;
            commands.add_constants(names::extra_constants(self, files));
            Ok(commands)
        };
        (*self.commands.get(files, |files| find(files).map(Arc::new))).clone()
    }

    pub fn out_dir(&self) -> FilePath {
        self.settings.out_dir()
    }

    pub fn outputs(&self) -> Outputs<'_> {
        Outputs { project: self }
    }

    /// The name of the preset in use, or `none`.
    pub fn layout(&self) -> &str {
        self.settings.project.layout.as_deref().unwrap_or("none")
    }

    pub fn nothing_to_build(&self) -> Diagnostic {
        Diagnostic::new(Code::NothingToBuild, format!("There is no script and no text bank in '{}'", self.root.display()))
            .help("set 'families.field.sources' in rotom.toml to the folder of scripts, or 'project.layout' to the kind of tree")
    }

    pub fn not_found(start: &Path) -> Diagnostic {
        Diagnostic::new(Code::NoProject, format!("There is no project in '{}' or above it", start.display()))
            .note(format!("a project is a folder with a {CONFIG_NAME}, or a checkout of a supported decomp"))
            .help("change to the decomp's folder or pass it with -C; for a tree of another shape, set 'families.field.sources' in rotom.toml")
    }
}

impl Family {
    fn new(name: &str, mut family: settings::Family, settings: &Settings, overrides: &Overrides) -> Family {
        let paths = &settings.paths;
        family.enabled |= overrides.all_families;
        if name == FIELD && !paths.source_roots.is_empty() {
            family.sources.clone_from(&paths.source_roots);
        }
        let member =
            family.outputs.first().map_or("{name}.bin", |output| output.or_folder("{name}.bin").path("{name}").name());
        if name == FIELD && !paths.binary_roots.is_empty() {
            family.outputs.clone_from(&paths.binary_roots);
        }
        family.sources = family.sources.iter().map(|source| source.or_folder("{name}")).collect();
        if family.outputs.is_empty() {
            family.outputs =
                family.sources.iter().map(|source| format!("{}.bin", source.spell("{name}")).into()).collect();
        }
        family.outputs = family.outputs.iter().map(|output| output.or_folder(member)).collect();

        let environment = Environment::new(asm::Settings {
            dialect: family.dialect.unwrap_or(settings.assembler.dialect),
            include_path: [settings.assembler.include_path.as_slice(), &paths.include_roots].concat(),
            defines: defines(&settings.assembler, overrides),
            prelude: family.shared_headers.iter().copied().chain(family.macros).collect(),
            unlinked: settings.assembler.unlinked,
            lints: settings.lints.clone(),
            unshared: settings.assembler.unshared,
        });
        let (digits, out_dir) = (settings.maps.digits, settings.out_dir());
        Family { name: name.into(), settings: family, environment, digits, members: Shared::default(), out_dir }
    }

    pub fn is_field(&self) -> bool {
        self.name == FIELD
    }
}

fn defines(assembler: &settings::Assembler, overrides: &Overrides) -> Vec<String> {
    let given = [assembler.defines.as_slice(), &overrides.defines].concat();
    let is_replaced = |define: &String| {
        let mut rivals = assembler.exclusive_defines.iter().filter(|group| group.contains(define)).flatten();
        rivals.any(|rival| given.iter().any(|define| define.split('=').next() == Some(rival)))
    };
    assembler.game_defines.iter().filter(|define| !is_replaced(define)).chain(&given).cloned().collect()
}
