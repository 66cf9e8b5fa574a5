//! The scripts of a family, in the order of their archive.

use rustc_hash::{FxHashMap, FxHashSet};

use super::order::{number_of, read_order, sort_as_packed};
use super::{Family, Language, Pattern};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Files, ReadError, Symbol};
use crate::languages::dspre;
use crate::languages::rotom::syntax::converted_from;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ScriptEntry {
    pub name: &'static str,
    pub source: FilePath,
    pub language: Language,
    pub output: FilePath,
    /// The `.s` that `source` was converted from and stands in for.
    pub kept: Option<FilePath>,
}

impl Family {
    /// The members of the archive. A script may stand in it twice.
    pub fn scripts(&self, files: &dyn Files, problems: &mut Vec<Diagnostic>) -> Vec<ScriptEntry> {
        let found = self.members.get(files, |files| {
            let mut problems = Vec::new();
            (self.find_members(files, &mut problems), problems)
        });
        problems.extend_from_slice(&found.1);
        found.0.clone()
    }

    fn find_members(&self, files: &dyn Files, problems: &mut Vec<Diagnostic>) -> Vec<ScriptEntry> {
        if let Some(obstacle) = self.obstacle(files) {
            problems.push(obstacle);
            return Vec::new();
        }
        let mut found = self.find_sources(files, problems);
        if self.is_numbered() {
            return self.in_order_of_numbers(found, files, problems);
        }
        let Some(order) = self.settings.order else {
            let folder = self.settings.sources.first().map(Pattern::folder);
            sort_as_packed(&mut found, |script| self.member_name(script), folder, files, problems);
            return found;
        };
        let listed = match read_order(order, &format!("families.{}.order", self.name), files) {
            Ok(listed) => listed,
            Err(error) => {
                problems.push(error);
                return found;
            }
        };
        let by_member: FxHashMap<&str, &ScriptEntry> =
            found.iter().map(|script| (self.member_name(script), script)).collect();
        let mut members = Vec::with_capacity(listed.len());
        for (name, span) in &listed {
            // Each suggestion searches all of the names.
            let is_early = problems.len() < 100;
            match by_member.get(name.as_str()) {
                Some(script) => members.push(**script),
                None => problems.push(
                    Diagnostic::new(Code::MissingSource, format!("There is no script for '{name}'"))
                        .at(*span)
                        .help("add its source, or remove this line (which renumbers the members after it)")
                        .suggest(name, by_member.keys().copied().filter(|_| is_early)),
                ),
            }
        }
        // Otherwise an unlisted script is probably the one that a line misspells.
        let is_complete = members.len() == listed.len();
        let listed: FxHashSet<&str> = listed.iter().map(|(name, _)| name.as_str()).collect();
        let mut unlisted: Vec<_> = found.iter().filter(|script| !listed.contains(self.member_name(script))).collect();
        unlisted.sort_by_key(|script| self.member_name(script));
        for script in unlisted {
            if is_complete && self.is_declared(script, files) {
                members.push(*script);
                continue;
            }
            problems.push(
                Diagnostic::new(Code::UnlistedScript, format!("This script is not in '{order}', so it is not built"))
                    .in_file(script.source)
                    .help(format!("add this line at the end of {order}: {}", self.member_name(script))),
            );
        }
        members
    }

    /// Whether the stock build assembles it, and so packs it even when the order file does not name it.
    fn is_declared(&self, script: &ScriptEntry, files: &dyn Files) -> bool {
        let Some(build_file) = self.settings.declared_in.and_then(|path| files.text(path).ok()) else { return false };
        let name = format!("'{}.", script.source.stem());
        build_file.text.lines().any(|line| line.split('#').next().is_some_and(|code| code.contains(&name)))
    }

    /// Why none of the family can be built.
    fn obstacle(&self, files: &dyn Files) -> Option<Diagnostic> {
        let name = &self.name;
        if self.settings.sources.is_empty() && self.settings.binaries.is_empty() && !self.is_field() {
            let error =
                Diagnostic::new(Code::UnknownFamily, format!("This tree has no family of scripts called '{name}'"));
            return Some(
                error.help(format!("correct the name in rotom.toml, or set 'families.{name}.sources' to add one")),
            );
        }
        let is_missing = |path: FilePath| !files.exists(path) && matches!(files.text(path), Err(ReadError::Missing));
        let required = self.settings.requires.iter().find(|path| is_missing(**path)).map(FilePath::to_string);
        let missing = required.or_else(|| {
            let macros = files.text(self.settings.macros.filter(|_| !self.is_field())?).ok()?;
            let folders = || self.environment.settings.include_path.iter().copied().chain([macros.path.parent()]);
            let mut indexes = included_indexes(&macros.text);
            indexes.find(|index| folders().all(|folder| is_missing(folder.join(index)))).map(str::to_owned)
        })?;
        let message = format!("Skipped the {name} scripts: the tree's own build has not made '{missing}' yet");
        Some(Diagnostic::new(Code::FamilySkipped, message))
    }

    /// Each script once, whether or not the archive lists it.
    pub fn every_script(&self, files: &dyn Files) -> Vec<ScriptEntry> {
        self.find_sources(files, &mut Vec::new())
    }

    /// The output's path below the folder of outputs, as order files and indexes name it.
    pub fn member_name(&self, script: &ScriptEntry) -> &'static str {
        let folders = self.settings.outputs.iter().filter(|output| output.names_folder());
        folders.filter_map(|output| script.output.inside(output.folder())).next().unwrap_or(script.output.name())
    }

    fn find_sources(&self, files: &dyn Files, problems: &mut Vec<Diagnostic>) -> Vec<ScriptEntry> {
        let mut found: Vec<ScriptEntry> = Vec::new();
        let mut by_output: FxHashMap<FilePath, usize> = FxHashMap::default();
        for (position, pattern) in self.settings.sources.iter().enumerate() {
            for script in pattern.candidates(files).into_iter().filter_map(|path| self.entry(position, path)) {
                if self.is_placeholder(&script, files) {
                    continue;
                }
                if self.is_numbered()
                    && let Err(warning) = number_of(script.name, self.digits, script.source, Code::UnlistedScript)
                {
                    problems.push(warning);
                    continue;
                }
                match by_output.get(&script.output) {
                    Some(&first) => found[first] = choose(found[first], script, files, problems),
                    None => {
                        by_output.insert(script.output, found.len());
                        found.push(script);
                    }
                }
            }
        }
        for script in self.patched_members(files, problems) {
            match by_output.get(&script.output) {
                Some(&first) => found[first] = choose(script, found[first], files, problems),
                None => found.push(script),
            }
        }
        for pattern in &self.settings.binaries {
            for source in pattern.candidates(files) {
                let Some(name) = pattern.name_in(source.as_str()) else { continue };
                let output = self.binary_output(name, source);
                if !by_output.contains_key(&output) {
                    found.push(ScriptEntry { name, source, language: Language::Binary, output, kept: None });
                }
            }
        }
        found
    }

    fn entry(&self, position: usize, source: FilePath) -> Option<ScriptEntry> {
        let language = Language::of(source).filter(|language| self.is_field() || *language == Language::Assembly)?;
        let name = self.settings.sources[position].name_in(source.as_str().rsplit_once('.')?.0)?;
        let name = self.name_for(name);
        Some(ScriptEntry { name, source, language, output: self.output(position).path(name), kept: None })
    }

    fn is_placeholder(&self, script: &ScriptEntry, files: &dyn Files) -> bool {
        script.language == Language::Dspre
            && !self.settings.binaries.is_empty()
            && files.text(script.source).is_ok_and(|source| dspre::is_placeholder(&source))
    }

    fn output(&self, position: usize) -> &Pattern {
        let outputs = &self.settings.outputs;
        &outputs[if outputs.len() == self.settings.sources.len() { position } else { 0 }]
    }

    /// Where outputs have no extension, a binary keeps its own.
    fn binary_output(&self, name: &str, source: FilePath) -> FilePath {
        let output = self.output(0).path(name);
        if output.name() == name { self.output(0).path(source.name()) } else { output }
    }

    /// The script that a file would be, were it among this family's sources.
    pub fn script_at(&self, source: FilePath) -> Option<ScriptEntry> {
        let patch = || {
            let (name, language) = (self.name_for(source.stem()), Language::Assembly);
            ScriptEntry { name, source, language, output: self.output(0).path(name), kept: None }
        };
        let mut entries = (0..self.settings.sources.len()).filter_map(|position| self.entry(position, source));
        entries.next().or_else(|| self.is_patch(source).then(patch))
    }

    /// One script by its name, without depending on which others there are.
    pub fn script_named(&self, name: &str, files: &dyn Files) -> Option<ScriptEntry> {
        if self.has_base() {
            // Only a listing tells which file has the number in its name.
            let name = self.name_for(Symbol::new(name).as_str());
            return self.every_script(files).into_iter().find(|script| script.name == name);
        }
        let sources = self.settings.sources.iter().flat_map(|pattern| {
            Language::EXTENSIONS.map(|(extension, _)| FilePath::new(&format!("{}.{extension}", pattern.spell(name))))
        });
        let mut written = sources.filter(|source| files.exists(*source)).filter_map(|source| self.script_at(source));
        written.find(|script| !self.is_placeholder(script, files)).or_else(|| {
            let mut binaries = self.settings.binaries.iter().map(|pattern| (pattern, pattern.path(name)));
            let (pattern, source) = binaries.find(|(_, source)| files.exists(*source))?;
            let (name, output) = (pattern.name_in(source.as_str())?, self.binary_output(name, source));
            Some(ScriptEntry { name, source, language: Language::Binary, output, kept: None })
        })
    }
}

/// The indexes of other archives, such as graphics, that a macro file includes.
fn included_indexes(macros: &str) -> impl Iterator<Item = &str> {
    let lines = macros
        .match_indices(".naix")
        .filter_map(move |(at, _)| macros[..at].rfind('\n').map_or(macros, |end| &macros[end + 1..]).lines().next());
    lines
        .filter_map(|line| line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.split('"').nth(1))
}

/// Of two sources for one output, a Rotom file wins over the `.s` that it was converted from.
fn choose(first: ScriptEntry, second: ScriptEntry, files: &dyn Files, problems: &mut Vec<Diagnostic>) -> ScriptEntry {
    for (rotom, other) in [(first, second), (second, first)] {
        let origin = (rotom.language == Language::Rotom).then(|| files.text(rotom.source).ok()).flatten();
        if origin.and_then(|source| converted_from(&source)).is_some_and(|(file, _)| file == other.source.name()) {
            return ScriptEntry { kept: Some(other.source), ..rotom };
        }
    }
    problems.push(
        Diagnostic::new(
            Code::DuplicateSource,
            format!("'{}' would be built from '{}' too", first.output, first.source),
        )
        .in_file(second.source)
        .help("delete one of the two; 'rotom-build convert --keep' lets a .rotom stand beside its .s"),
    );
    first
}
