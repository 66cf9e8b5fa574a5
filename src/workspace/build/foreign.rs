//! Outputs that another program writes too, as DSPRE does its binaries.

use rustc_hash::FxHashMap;

use super::job::Job;
use super::rewrite::{BACKUPS, back_up};
use super::{Disk, Members, Part};
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::source::{Digest, FilePath};

/// Copies each such output that is about to be replaced, unless it holds what a build has `written`.
/// After an error, none may be replaced.
pub(super) fn keep_copies(
    members: &Members<'_>,
    only: Option<Part>,
    written: &FxHashMap<FilePath, Digest>,
    disk: &Disk<'_>,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    let (root, has_foreign_banks) = (&disk.project.root, disk.project.settings.text.binaries.is_some());
    let scripts = members.scripts.iter().filter(|it| it.family.settings.edited_elsewhere && only != Some(Part::Text));
    let banks = members.banks.iter().flatten().filter(|_| has_foreign_banks && only != Some(Part::Scripts));
    let banks = banks.filter_map(|bank| Some((&bank.job, bank.entry.source?.path())));
    let outputs = scripts.map(|script| (&script.job, script.entry.source)).chain(banks);

    let (mut findings, mut older) = (Vec::new(), 0);
    for (Job { output, record, .. }, source) in outputs.filter(|(job, _)| job.bytes.is_some()) {
        let Ok(old) = disk.snapshot.content(*output) else { continue };
        if old.digest == record.digest || written.get(output) == Some(&old.digest) {
            continue;
        }
        let copy = back_up(*output, &old.bytes, root)?;
        // With no record of an earlier build, only the times tell whose change is the later one.
        let saved = |path: FilePath| path.on_disk(root).metadata().and_then(|file| file.modified()).ok();
        if written.contains_key(output) || saved(*output) > saved(source) {
            let message = format!("Another program changed '{output}', and this source has replaced that change");
            findings.push(Diagnostic::new(Code::ChangedElsewhere, message).in_file(source).help(format!(
                "the changed file is kept in '{copy}': make the same change here, or put that file back and remove this source"
            )));
        } else {
            older += 1;
        }
    }
    let message = format!("Replaced {} for the first time; the old ones are in '{BACKUPS}'", counted(older, "file"));
    findings.extend((older > 0).then(|| Diagnostic::new(Code::BackedUp, message)));
    Ok(findings)
}
