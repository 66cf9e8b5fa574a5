//! Making one output, or finding that the last build's still holds.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::cache::{Record, Records};
use super::{Disk, Reason};
use crate::base::diagnostic::{Diagnostic, Report, has_errors};
use crate::base::game::{BankId, MessageId};
use crate::base::source::{Digest, FilePath, Files, ReadSet, Span};

/// Counts jobs for whoever draws a progress bar.
#[derive(Debug, Default)]
pub(crate) struct Progress {
    pub done: AtomicUsize,
    pub total: AtomicUsize,
}

pub(super) struct Jobs<'a> {
    pub disk: &'a Disk<'a>,
    /// Else why nothing of the last build counts.
    pub earlier: Result<&'a Records, Reason>,
    pub progress: &'a Progress,
}

#[derive(Clone)]
pub(crate) struct Job {
    pub output: FilePath,
    /// None when the file on disk is right already, or after an error.
    pub bytes: Option<Arc<[u8]>>,
    /// None when it did not have to run.
    pub reason: Option<Reason>,
    pub reports: Vec<Report>,
    pub(super) record: Arc<Record>,
}

impl Job {
    /// One that counts as failed, with nothing to say for itself.
    pub(super) fn abandoned(output: FilePath) -> Job {
        let record = Arc::new(Record::new(Digest::default(), Arc::default(), Digest::default()));
        Job { output, bytes: None, reason: Some(Reason::NoRecord), reports: Vec::new(), record }
    }

    /// A script's strings: the bank of each, where it is written, and its number.
    pub fn literals(&self) -> impl Iterator<Item = (BankId, Span, MessageId)> {
        self.record.literals.iter().zip(&self.record.ids).map(|((bank, request), id)| (*bank, request.span, *id))
    }

    /// Whether it read the file at `path`, or looked for it.
    pub fn has_read(&self, path: FilePath) -> bool {
        self.record.reads.has(path)
    }

    pub fn failed(&self) -> bool {
        self.reason.is_some() && self.bytes.is_none()
    }
}

/// What a job's work gives: the bytes count only when no problem is an error.
pub(super) struct Work {
    pub bytes: Vec<u8>,
    pub problems: Vec<Diagnostic>,
}

impl Jobs<'_> {
    /// The last build's job, if it would do the same again. `other_key` is the reason when `key` differs.
    pub fn reuse(&self, output: FilePath, key: Digest, other_key: Reason) -> Result<Job, Reason> {
        let record = self.earlier?.get(&output).ok_or(Reason::NoRecord)?;
        if record.key != key {
            return Err(other_key);
        }
        if let Some(input) = self.disk.change_in(&record.reads) {
            return Err(Reason::Changed(input));
        }
        match self.disk.snapshot.digest(output) {
            Ok(digest) if digest == record.digest => {}
            Ok(_) => return Err(Reason::OutputChanged),
            Err(_) => return Err(Reason::OutputMissing),
        }
        Ok(Job { output, bytes: None, reason: None, reports: record.warnings.clone(), record: record.clone() })
    }

    /// `work` may fill in the record's literals and ids.
    pub fn run(
        &self,
        output: FilePath,
        key: Digest,
        reason: Reason,
        work: impl FnOnce(&dyn Files, &mut Record) -> Work,
    ) -> Job {
        let mut record = Record::new(key, Arc::<ReadSet>::default(), Digest::default());
        let ((mut bytes, mut reports), reads) = self.disk.trace(|files| {
            let Work { bytes, mut problems } = work(files, &mut record);
            self.disk.project.settings.lints.apply(&mut problems, files);
            ((!has_errors(&problems)).then(|| Arc::<[u8]>::from(bytes)), Report::all(&problems, files))
        });
        let unusable = self.disk.unusable_in(&reads);
        if !unusable.is_empty() {
            (bytes, reports, record.literals) = (None, Report::all(&unusable, self.disk), Vec::new());
        }
        record.reads = reads;
        if let Some(bytes) = &bytes {
            (record.digest, record.length, record.warnings) = (Digest::of(bytes), bytes.len(), reports.clone());
        }
        Job { output, bytes, reason: Some(reason), reports, record: Arc::new(record) }
    }

    pub fn count_done(&self) {
        self.progress.done.fetch_add(1, Ordering::Relaxed);
    }
}
