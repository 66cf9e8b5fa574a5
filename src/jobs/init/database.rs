//! Giving a project that has no macros the command database that DSPRE keeps for itself.

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::Change;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::FilePath;
use crate::workspace::project::Project;

/// Below the user's folder for applications' data. DSPRE keeps a checkout of scrcmd-database there.
const IN_DSPRE: &str = "DSPRE/databases";

/// The copy to make, if the settings name a database that is not there yet.
pub(super) fn copy(project: &Project) -> Result<Option<Change>, Diagnostic> {
    let wanted = project.settings.database.default_file.filter(|path| !path.on_disk(&project.root).exists());
    let Some(wanted) = wanted else { return Ok(None) };
    let places: Vec<_> = data_folders().map(|folder| folder.join(IN_DSPRE).join(wanted.name())).collect();
    match places.iter().find_map(|place| std::fs::read_to_string(place).ok()) {
        Some(text) => Ok(Some(Change::of(wanted, &project.root)?.to(Some(text), &FxHashSet::default()))),
        None => Err(not_found(wanted, &places)),
    }
}

/// Where .NET has `ApplicationData` on Windows, Linux and macOS.
fn data_folders() -> impl Iterator<Item = PathBuf> {
    let places =
        [("APPDATA", ""), ("XDG_CONFIG_HOME", ""), ("HOME", ".config"), ("HOME", "Library/Application Support")];
    places.into_iter().filter_map(|(variable, below)| Some(PathBuf::from(std::env::var_os(variable)?).join(below)))
}

fn not_found(wanted: FilePath, places: &[PathBuf]) -> Diagnostic {
    let name = wanted.name();
    let warning =
        Diagnostic::new(Code::MissingDatabase, format!("Scripts cannot be built until there is a '{wanted}'"));
    places.iter().fold(warning, |warning, place| warning.note(format!("looked for {}", place.display()))).help(format!(
        "copy {name} to '{}' in this project; DSPRE keeps it in %APPDATA%\\DSPRE\\databases once it has run, \
         and it is published in DS-Pokemon-Rom-Editor/scrcmd-database on GitHub",
        wanted.parent()
    ))
}
