//! Finding `rotom.toml`, and turning it and a layout into settings.

use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use super::layout::{Layout, merge};
use super::settings::Settings;
use crate::base::diagnostic::{Code, Diagnostic, Report, closest};
use crate::base::source::{Digest, FilePath, ReadError, Source, Span};
use crate::workspace::filesystem::when_free;

pub(crate) const CONFIG_NAME: &str = "rotom.toml";
const MAX_BYTES: usize = 256 << 10;

/// What the command line adds to the settings.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    pub defines: Vec<String>,
    pub all_families: bool,
    /// Absolute.
    pub out_dir: Option<PathBuf>,
    /// Absolute.
    pub database: Option<PathBuf>,
}

pub(super) struct Config {
    pub root: PathBuf,
    pub file: Option<FilePath>,
    pub settings: Settings,
    pub digest: Digest,
    pub warnings: Vec<Report>,
}

/// The nearest folder from `start` up that has a `rotom.toml` or is a known kind of tree.
pub(super) fn find(start: &Path) -> Option<&Path> {
    start.ancestors().find(|folder| has_config(folder) || Layout::detect(folder).is_some())
}

/// A link that leads nowhere counts, so that it is reported.
fn has_config(folder: &Path) -> bool {
    let file = folder.join(CONFIG_NAME);
    file.is_file() || file.is_symlink()
}

pub(super) fn load(folder: &Path, overrides: &Overrides) -> Result<Config, Vec<Report>> {
    let path = folder.join(CONFIG_NAME);
    let whole_path = FilePath::new(&path.to_string_lossy());
    let bytes = match when_free(|| std::fs::read(&path)) {
        Ok(bytes) => Some(bytes),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound && !path.is_symlink() => None,
        Err(error) => {
            return Err(vec![Report::unplaced(&Diagnostic::unreadable(whole_path, &ReadError::Io(error.to_string())))]);
        }
    };
    let source = Source::new(whole_path, bytes.as_deref().unwrap_or_default());
    let config = from_text(folder, &source, overrides)?;
    Ok(Config { file: bytes.map(|_| FilePath::from_disk(&config.root, &path)), ..config })
}

/// `source` holds settings for the project in `folder`.
pub(super) fn from_text(folder: &Path, source: &Source, overrides: &Overrides) -> Result<Config, Vec<Report>> {
    let mut problems = Vec::new();
    let config = read(folder, source, overrides, &mut problems).map_err(|error| problems.push(error));
    let reports = problems.iter().map(|problem| Report::in_source(problem, source)).collect();
    match config {
        Ok(config) => Ok(Config { warnings: reports, ..config }),
        Err(()) => Err(reports),
    }
}

fn read(
    folder: &Path,
    source: &Source,
    overrides: &Overrides,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Config, Diagnostic> {
    if source.text.len() > MAX_BYTES {
        let message = format!("These settings are larger than the limit of {} KiB", MAX_BYTES >> 10);
        return Err(Diagnostic::new(Code::Limit, message).in_file(source.path));
    }
    if let Some(marker) = source.conflict_marker() {
        return Err(Diagnostic::conflict(marker));
    }
    let written: Table = toml::from_str(&source.text).map_err(|error| {
        let span = source.span(error.span().unwrap_or_default());
        let error = Diagnostic::new(Code::InvalidConfig, format!("Invalid TOML: {}", error.message())).at(span);
        match source.text[span.range().start..].chars().next() {
            Some('“' | '”' | '‘' | '’') => error.help("use straight quotes (\")"),
            _ if error.message.contains("escape") || error.message.contains("unicode") => {
                error.help("write paths with '/'")
            }
            _ => error,
        }
    })?;
    let about = |key: &str| written.get("project")?.get(key)?.as_str();
    let root = about("root")
        .map_or_else(|| folder.to_owned(), |root| FilePath::new(&folder.to_string_lossy()).join(root).as_str().into());
    if !root.is_dir() {
        return Err(invalid(source, &["project", "root"], &format!("'{}' is not a folder", root.display())));
    }
    let kind = written.get("workspace").and_then(|workspace| workspace.get("project_type")?.as_str());
    let layout = match about("layout") {
        None if kind.is_some_and(|kind| kind.eq_ignore_ascii_case("dspre")) => Layout::named("dspre"),
        None if kind.is_some_and(|kind| kind.eq_ignore_ascii_case("hge")) => Layout::named("hg-engine"),
        None => Layout::detect(&root).or_else(|| Layout::named("none")),
        Some(name) => Layout::named(&name.to_ascii_lowercase()),
    };
    let layout = layout.ok_or_else(|| {
        let names: Vec<_> = Layout::names().collect();
        invalid(source, &["project", "layout"], "there is no such layout")
            .help(format!("use one of: {}", names.join(", ")))
    })?;

    let name = layout.name;
    let mut table = layout.settings(&root, &written);
    layout.check(&root, &table, &written)?;
    merge(&mut table, written);
    merge(&mut table, toml::toml! { project.layout = name });
    apply(&mut table, &root, overrides);
    let digest = Digest::of(format!("{table:?}{:?}", overrides.defines).as_bytes());
    let mut settings = deserialize(table, source, warnings)?;
    let in_vain = settings.lints.without_effect();
    warnings.extend(in_vain.map(|(name, warning)| warning.at(place_of(source, &["lints", name]))));
    warnings.retain_mut(|warning| settings.lints.keeps(warning, || false));
    settings.commands.locate(|keys| place_of(source, keys));
    Ok(Config { root, file: None, settings, digest, warnings: Vec::new() })
}

fn apply(table: &mut Table, root: &Path, overrides: &Overrides) {
    if let Some(folder) = &overrides.out_dir {
        let folder = FilePath::from_disk(root, folder).as_str();
        merge(table, toml::toml! { paths.out_dir = folder paths.binary_roots = [] });
    }
    if let Some(file) = &overrides.database {
        let file = FilePath::from_disk(root, file).as_str();
        merge(table, toml::toml! { database.default_file = file });
    }
    let out_dir = table.get("paths").and_then(|paths| paths.get("out_dir")?.as_str()).unwrap_or(".").to_owned();
    table.iter_mut().for_each(|(_, value)| put_out_dir(value, &out_dir));
}

fn put_out_dir(value: &mut Value, out_dir: &str) {
    match value {
        Value::String(text) => {
            if let Some(rest) = text.strip_prefix("{out}") {
                *text = format!("{out_dir}{rest}");
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| put_out_dir(item, out_dir)),
        Value::Table(table) => table.iter_mut().for_each(|(_, item)| put_out_dir(item, out_dir)),
        _ => {}
    }
}

/// Serde stops at an unknown key and lists the known ones. Each is reported, dropped, and tried past.
fn deserialize(mut table: Table, source: &Source, warnings: &mut Vec<Diagnostic>) -> Result<Settings, Diagnostic> {
    const MOST_UNKNOWN: usize = 25;
    loop {
        let error = match serde_path_to_error::deserialize(table.clone()) {
            Ok(settings) => return Ok(settings),
            Err(error) => error,
        };
        let keys: Vec<&str> = (error.path().iter())
            .map_while(|step| match step {
                serde_path_to_error::Segment::Map { key } => Some(key.as_str()),
                _ => None,
            })
            .collect();
        let message = error.inner().message();
        let known = message.strip_prefix("unknown field `").filter(|_| warnings.len() < MOST_UNKNOWN);
        let Some(known) = known.filter(|_| remove(&mut table, &keys).is_some()) else {
            return Err(invalid(source, &keys, message));
        };
        let known: Vec<_> = known.split('`').skip(2).step_by(2).collect();
        let warning = Diagnostic::new(Code::UnknownKey, format!("Unknown key: '{}'", keys.join(".")));
        warnings.push(warning.at(place_of(source, &keys)).help(match closest(keys[keys.len() - 1], known.clone()) {
            Some(meant) => format!("did you mean '{meant}'?"),
            None => format!("the keys here are: {}", known.join(", ")),
        }));
    }
}

fn remove(table: &mut Table, keys: &[&str]) -> Option<Value> {
    let (last, parents) = keys.split_last()?;
    parents.iter().try_fold(table, |table, key| table.get_mut(*key)?.as_table_mut())?.remove(*last)
}

fn invalid(source: &Source, keys: &[&str], cause: &str) -> Diagnostic {
    Diagnostic::new(Code::InvalidConfig, format!("Invalid '{}': {cause}", keys.join("."))).at(place_of(source, keys))
}

/// The last of `keys` that the file spells out.
fn place_of(source: &Source, keys: &[&str]) -> Span {
    let document = DeTable::parse(&source.text).ok();
    let (mut table, mut range) = (document.as_ref().map(|document| document.get_ref()), 0..0);
    for key in keys {
        let Some((name, value)) = table.and_then(|table| table.iter().find(|(name, _)| name.get_ref() == key)) else {
            break;
        };
        range = name.span();
        table = if let DeValue::Table(inner) = value.get_ref() { Some(inner) } else { None };
    }
    source.span(range)
}
