//! armips sources, which name the files that they write. One source may write several members, and
//! several may change one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{BaseArchive, Family, Language, ScriptEntry, Want};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Files, ReadError, ReadSet, Source, Span};
use crate::formats::bytecode::Program;
use crate::languages::asm::{Assembler, Mentions, Sections};

/// A source of [`super::settings::Family::patches`].
struct Patch {
    source: Arc<Source>,
    /// Those that its text names.
    members: BTreeSet<u16>,
    /// It changes a member of the base archive, and so cannot do without that.
    opens: bool,
}

impl Family {
    /// In the order in which the tree's own build runs them. `unsaved` takes the place of its file.
    fn patches(&self, unsaved: Option<&Arc<Source>>, files: &dyn Files) -> Result<Vec<Patch>, Diagnostic> {
        let paths = self.settings.patches.iter().flat_map(|pattern| pattern.candidates(files));
        let paths: BTreeSet<_> = paths.chain(unsaved.map(|source| source.path)).collect();
        let patch = |path: FilePath| {
            let source = unsaved.filter(|source| source.path == path).cloned().map_or_else(|| files.text(path), Ok);
            let source = source.map_err(|error| Diagnostic::unreadable(path, &error))?;
            let Mentions { paths, opens } = Mentions::of(&source);
            Ok(Patch { source, members: paths.into_iter().filter_map(|path| self.member_at(path)).collect(), opens })
        };
        paths.into_iter().filter(|path| self.is_patch(*path)).map(patch).collect()
    }

    pub(super) fn is_patch(&self, path: FilePath) -> bool {
        self.settings.patches.iter().any(|pattern| pattern.name_in(path.as_str()).is_some())
    }

    /// The number of the member that a source calls `path`.
    fn member_at(&self, path: FilePath) -> Option<u16> {
        self.digits.number(self.settings.outputs.first()?.name_in(self.out_dir.join(path.as_str()).as_str())?)
    }

    /// Each member that the patches name, with the first patch that does.
    pub(super) fn patched_members(&self, files: &dyn Files, problems: &mut Vec<Diagnostic>) -> Vec<ScriptEntry> {
        let patches = self.patches(None, files).map_err(|error| problems.push(error)).unwrap_or_default();
        let has_base = || self.settings.base.iter().any(|path| files.exists(*path));
        let mut first = BTreeMap::new();
        for Patch { source, members, .. } in patches.iter().filter(|patch| !patch.opens || has_base()) {
            if members.is_empty() {
                let example = self.settings.outputs[0].path(self.digits.name(1).as_str());
                let warning = Diagnostic::new(Code::UnlistedScript, "This source names no member, so it is not built");
                let help = format!("write .create \"{}\", 0 with the member's number", self.in_tree(example));
                problems.push(warning.in_file(source.path).help(help));
            }
            members.iter().for_each(|number| _ = first.entry(*number).or_insert(source.path));
        }
        let entry = |(number, source)| {
            let (name, language) = (self.digits.name(number).as_str(), Language::Assembly);
            ScriptEntry { name, source, language, output: self.settings.outputs[0].path(name), kept: None }
        };
        first.into_iter().map(entry).collect()
    }

    fn in_tree(&self, output: FilePath) -> FilePath {
        output.inside(self.out_dir).map_or(output, FilePath::new)
    }

    fn run_armips(&self, source: Arc<Source>, want: &Want<'_>, files: &dyn Files) -> Assembled {
        let mut assembler = Assembler::new(&self.environment, files);
        if want.maps_source {
            assembler.map_source();
        }
        assembler.assemble(source);
        let sections = assembler.sections().clone();
        let (emitted, problems) = assembler.finish();
        Assembled { emitted, sections, problems }
    }
}

struct Assembled {
    emitted: Program,
    sections: Sections,
    problems: Vec<Diagnostic>,
}

impl Family {
    /// `source` is the text of `script`.
    pub(super) fn assemble_armips(
        &self,
        script: &ScriptEntry,
        source: Arc<Source>,
        want: &Want<'_>,
        files: &dyn Files,
    ) -> Result<(Program, Vec<Diagnostic>), Diagnostic> {
        if self.is_patch(script.source) {
            return patched(self, script, &source, want, files);
        }
        let Assembled { emitted, sections, mut problems } = self.run_armips(source, want, files);
        let first = sections.files().next().map(|(path, _)| path);
        // A file from outside the project may write any one file.
        let path = first.filter(|_| script.output == script.source).unwrap_or(self.in_tree(script.output));
        let help = format!("write .create \"{path}\", 0");
        let others = sections.files().filter(|(other, _)| *other != path);
        problems.extend(others.map(|(other, span)| stray(other, span).help(&help)));
        if first.is_none() && problems.is_empty() {
            let error = Diagnostic::new(Code::WrongOutput, "This source creates no file");
            problems.push(error.in_file(script.source).help(help));
        }
        let program = sections.written(path, &emitted, None).map_err(|error| problems.push(error));
        Ok((program.unwrap_or_default(), problems))
    }
}

fn stray(path: FilePath, span: Span) -> Diagnostic {
    Diagnostic::new(Code::WrongOutput, format!("'{path}' is not this source's member of the archive")).at(span)
}

/// The member as the last patch that names it leaves it, with the problems of those that do.
fn patched(
    family: &Family,
    script: &ScriptEntry,
    source: &Arc<Source>,
    want: &Want<'_>,
    files: &dyn Files,
) -> Result<(Program, Vec<Diagnostic>), Diagnostic> {
    let patches = family.patches(Some(source), files)?;
    let own = &patches.iter().find(|patch| patch.source.path == source.path).expect("it is a patch").members;
    // An entry that was made from a file's name alone may have guessed the number wrong.
    let wanted = family.digits.number(script.name).filter(|number| own.contains(number)).or(own.first().copied());
    let names_it = |patch: &Patch| wanted.map_or(patch.source.path == source.path, |it| patch.members.contains(&it));
    let last = patches.iter().rposition(names_it).unwrap_or_default();
    let reads_others = patches.iter().any(|patch| names_it(patch) && patch.members.len() > 1);
    let needed: Vec<_> = patches[..=last].iter().filter(|patch| reads_others || names_it(patch)).collect();

    let base = BaseArchive::find(&family.settings.base, files)?;
    let members = base.as_ref().map(BaseArchive::members).unwrap_or_default();
    let (mut folder, mut all_problems) =
        (MemberFolder { family, files, members, written: BTreeMap::new() }, Vec::new());
    for patch in needed {
        let Assembled { emitted, sections, mut problems } = family.run_armips(patch.source.clone(), want, &folder);
        let mut done = BTreeSet::new();
        for (path, span) in sections.files().filter(|(path, _)| done.insert(*path)) {
            let Some(number) = family.member_at(path).filter(|number| patch.members.contains(number)) else {
                problems.push(stray(path, span).help("write the path of a member here, in this file's own text"));
                continue;
            };
            match sections.written(path, &emitted, folder.member(number)) {
                Ok(program) => drop(folder.written.insert(number, program)),
                Err(error) => problems.push(error),
            }
        }
        all_problems.extend(problems.into_iter().filter(|_| names_it(patch)));
    }
    // A conditional may have left the member as it was.
    let program = wanted.and_then(|number| {
        let untouched =
            |folder: &MemberFolder| Some(Program { bytes: folder.member(number)?.to_vec(), ..Program::default() });
        folder.written.remove(&number).or_else(|| untouched(&folder))
    });
    Ok((program.unwrap_or_default(), all_problems))
}

/// The project's files as armips would see them: with the folder of members unpacked from the base
/// archive, and changed by the patches so far.
struct MemberFolder<'a> {
    family: &'a Family,
    files: &'a dyn Files,
    members: Vec<&'a [u8]>,
    written: BTreeMap<u16, Program>,
}

impl MemberFolder<'_> {
    fn member(&self, number: u16) -> Option<&[u8]> {
        let written = self.written.get(&number).map(|program| program.bytes.as_slice());
        written.or_else(|| self.members.get(usize::from(number)).copied())
    }
}

impl Files for MemberFolder<'_> {
    fn bytes(&self, path: FilePath) -> Result<Arc<[u8]>, ReadError> {
        match self.family.member_at(path) {
            Some(number) => self.member(number).map(Arc::from).ok_or(ReadError::Missing),
            None => self.files.bytes(path),
        }
    }

    fn text(&self, path: FilePath) -> Result<Arc<Source>, ReadError> {
        self.files.text(path)
    }

    fn list(&self, folder: FilePath) -> Arc<[FilePath]> {
        self.files.list(folder)
    }

    fn exists(&self, path: FilePath) -> bool {
        self.files.exists(path)
    }

    fn record(&self, work: &mut dyn FnMut(&dyn Files)) -> Arc<ReadSet> {
        self.files.record(work)
    }

    fn adopt(&self, reads: &Arc<ReadSet>) -> bool {
        self.files.adopt(reads)
    }
}
