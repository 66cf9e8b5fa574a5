//! Comparing a build in memory with the SHA-1 lists that the tree carries.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Code, Diagnostic, Report, counted};
use crate::base::source::{FilePath, Files, Span};
use crate::workspace::build::{Archive, Detail, Disk, Members, Packer, Plan};
use crate::workspace::project::Project;

#[derive(Default)]
pub(crate) struct Verdict {
    pub reports: Vec<Report>,
    /// Those that match.
    pub archives: Vec<FilePath>,
    pub matching_members: usize,
}

/// Each listed path's hash, and where it stands.
type Hashes = FxHashMap<FilePath, (String, Span)>;

pub(crate) fn verify(project: &Project) -> Verdict {
    let disk = Disk::new(project);
    let plan = Plan::new(project, None, &disk);
    let members = Members::in_memory(&disk, &plan, None, Detail::Bytes);
    let mut verdict =
        Verdict { reports: [project.warnings.clone(), members.reports(&plan, &disk)].concat(), ..Verdict::default() };
    if verdict.reports.iter().any(Report::is_error) {
        return verdict;
    }

    let (hashes, mut problems) = (read_lists(project, &disk), Vec::new());
    let listed = |output| hashes.get(&FilePath::new(project.settings.in_tree(output)));
    let scripts = members.scripts.iter().map(|script| (&script.job, script.entry.source));
    let banks = members.banks.iter().flatten().filter_map(|bank| Some((&bank.job, bank.entry.source?.path())));
    for (job, source) in scripts.chain(banks) {
        let Some((listed, bytes)) = listed(job.output).zip(job.bytes.as_ref()) else { continue };
        match compare(job.output, bytes, listed) {
            Ok(()) => verdict.matching_members += 1,
            Err(mismatch) => problems.push(mismatch.note(format!("it is built from '{source}'"))),
        }
    }

    let packer = Packer::new(&disk, &members);
    let judge = |archive: &Archive| {
        let not_compared =
            |why: String| Diagnostic::new(Code::NotCompared, format!("Could not compare '{}': {why}", archive.path));
        let path = archive.listed_as.unwrap_or_else(|| FilePath::new(project.settings.in_tree(archive.path)));
        let listed = hashes.get(&path).ok_or_else(|| not_compared(format!("no list has a hash for '{path}'")))?;
        match packer.missing(archive).len() {
            0 => compare(archive.path, &packer.pack(archive)?, listed),
            missing => Err(not_compared(format!(
                "the tree's own build has not generated {} yet, and no list has the other {} one by one",
                counted(missing, "bank"),
                archive.members.len() - missing
            ))),
        }
    };
    for (archive, judged) in plan.archives.iter().zip(plan.archives.par_iter().map(judge).collect::<Vec<_>>()) {
        match judged {
            Ok(()) => verdict.archives.push(archive.path),
            Err(problem) => problems.push(problem),
        }
    }
    if verdict.archives.is_empty() && verdict.matching_members == 0 && !problems.iter().any(Diagnostic::is_error) {
        let error = Diagnostic::new(Code::NothingToVerify, "No SHA-1 list of this tree names an output");
        problems.push(error.help("set 'verify.lists' in rotom.toml to files in the format of sha1sum"));
    }
    verdict.reports.extend(Report::all(&problems, &disk));
    verdict
}

fn read_lists(project: &Project, files: &dyn Files) -> Hashes {
    let mut hashes = Hashes::default();
    for list in project.settings.verify.lists.iter().filter_map(|path| files.text(*path).ok()) {
        for (hash, path) in list.text.lines().filter_map(|line| line.trim().split_once([' ', '\t'])) {
            let path = FilePath::new(path.trim_start().trim_start_matches('*'));
            hashes.insert(path, (hash.to_ascii_lowercase(), list.span_of(hash)));
        }
    }
    hashes
}

fn compare(output: FilePath, bytes: &[u8], (listed, span): &(String, Span)) -> Result<(), Diagnostic> {
    let built = sha1_smol::Sha1::from(bytes).digest().to_string();
    if built == *listed {
        return Ok(());
    }
    let error = Diagnostic::new(Code::Mismatch, format!("'{output}' differs from the tree's list"));
    Err(error.at(*span).label(format!("ours is {built}")))
}
