//! The real [`Files`]: the disk with derived headers laid over it, and a record of what is read.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::cache::{Record, Records};
use super::snapshot::{Kind, PerPath, Snapshot, Stamps, answer_of};
use super::{Cancellation, Look, Memory, Observed};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::{Digest, FilePath, Files, Input, ReadError, ReadSet, Source};
use crate::workspace::project::{Project, Underived};

/// A project's files at one moment. Make another to see later changes.
pub(crate) struct Disk<'a> {
    pub project: &'a Project,
    pub(super) snapshot: Snapshot<'a>,
    pub cancellation: Cancellation,
    /// Where results are kept for later requests.
    pub(super) memory: Option<&'a Memory>,
    earlier_derived: Records,
    derived: PerPath<OnceLock<Arc<Derived>>>,
    /// By address, which holding the set keeps from being used again.
    checked: Mutex<FxHashMap<usize, Checked>>,
    /// Each input that some work asked for and that is there but cannot be used, with the error.
    unusable: RwLock<BTreeMap<Input, Diagnostic>>,
}

struct Checked {
    _reads: Arc<ReadSet>,
    change: Option<Input>,
}

pub(super) struct Derived {
    /// None leaves the answer to the disk.
    text: Result<Option<(Arc<Source>, Digest)>, Underived>,
    reads: Arc<ReadSet>,
}

impl<'a> Disk<'a> {
    pub fn new(project: &'a Project) -> Disk<'a> {
        Disk::over(project, Snapshot::new(project), None, Cancellation::default())
    }

    /// As it was at a look that has just been taken.
    pub(super) fn as_seen(project: &'a Project, look: &Look) -> Disk<'a> {
        Disk::over(project, Snapshot::over(project, &look.0, None), None, Cancellation::default())
    }

    pub fn with_memory(project: &'a Project, memory: &'a Memory, cancellation: Cancellation) -> Disk<'a> {
        Disk::over(project, Snapshot::over(project, &memory.disk, Some(&memory.buffers)), Some(memory), cancellation)
    }

    fn over(
        project: &'a Project,
        snapshot: Snapshot<'a>,
        memory: Option<&'a Memory>,
        cancellation: Cancellation,
    ) -> Disk<'a> {
        let (earlier_derived, derived, checked, unusable) = Default::default();
        Disk { project, snapshot, cancellation, memory, earlier_derived, derived, checked, unusable }
    }

    /// What the last build knew. It saves work from here on, and changes no answer.
    pub(super) fn remember(&mut self, stamps: Stamps, derived: Records) {
        (self.snapshot.known, self.earlier_derived) = (stamps.into(), derived);
    }

    /// All that the disk has been asked, for a watch to ask again.
    pub fn observed(&self) -> Observed {
        Observed::by(&self.snapshot, self.snapshot.asked())
    }

    /// Runs `work`, and tells what it read.
    pub(super) fn trace<T>(&self, work: impl FnOnce(&dyn Files) -> T) -> (T, Arc<ReadSet>) {
        self.cancellation.check();
        Reader::new(self, false).run(work)
    }

    /// The first input of `reads` that would get another answer now.
    pub(super) fn change_in(&self, reads: &ReadSet) -> Option<Input> {
        let mut inputs = reads.inputs.iter();
        let own = inputs.find(|(input, answer)| *answer == Some(Digest::UNUSABLE) || self.answer(*input) != *answer);
        own.map(|(input, _)| *input).or_else(|| reads.adopted.iter().find_map(|shared| self.change_in_shared(shared)))
    }

    /// As [`Disk::change_in`], for reads that are asked about more than once.
    pub(super) fn change_in_shared(&self, reads: &Arc<ReadSet>) -> Option<Input> {
        if self.memory.is_some_and(|memory| memory.confirmed.contains(reads)) {
            return None;
        }
        let checked = self.checked.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(checked) = checked.get(&Arc::as_ptr(reads).addr()) {
            return checked.change;
        }
        drop(checked);
        let change = self.change_in(reads);
        match self.memory.filter(|_| change.is_none()) {
            Some(memory) => memory.confirmed.insert(reads),
            None => self.note_checked(reads, change),
        }
        change
    }

    fn note_checked(&self, reads: &Arc<ReadSet>, change: Option<Input>) {
        let checked = Checked { _reads: reads.clone(), change };
        self.checked.lock().unwrap_or_else(PoisonError::into_inner).insert(Arc::as_ptr(reads).addr(), checked);
    }

    pub(super) fn answer(&self, input: Input) -> Option<Digest> {
        match input {
            Input::Content(path) if self.project.derived.covers(path) => match self.still_derived(path) {
                Some(record) => Some(record.digest),
                None => answer_of(&self.text_of(path)),
            },
            _ => self.snapshot.answer(input),
        }
    }

    /// An edit that leaves a derived file as it was, such as rewording a message, stops here.
    fn still_derived(&self, path: FilePath) -> Option<&Arc<Record>> {
        self.earlier_derived.get(&path).filter(|record| self.change_in_shared(&record.reads).is_none())
    }

    fn with_derived<T>(&self, path: FilePath, look: impl FnOnce(&Derived) -> T) -> T {
        look(self.derived.get(path).get_or_init(|| {
            let Some(memory) = self.memory else { return self.derive(path) };
            memory.derived.find(&path, &[Digest::default()], self).unwrap_or_else(|| {
                let derived = self.derive(path);
                memory.derived.keep(path, Digest::default(), derived.reads.clone(), derived.clone());
                derived
            })
        }))
    }

    fn derive(&self, path: FilePath) -> Arc<Derived> {
        let (text, reads) = Reader::new(self, true).run(|files| self.project.derived.text(path, files));
        let text = self.unusable_in(&reads).pop().map_or(text, |error| Err(Underived::Broken(error)));
        let hashed = |text: String| {
            let digest = Digest::of(text.as_bytes());
            (Arc::new(Source { path, text }), digest)
        };
        Arc::new(Derived { text: text.map(|text| text.map(hashed)), reads })
    }

    fn text_of(&self, path: FilePath) -> Result<(Arc<Source>, Digest), ReadError> {
        let derived = self.project.derived.covers(path).then(|| {
            self.with_derived(path, |derived| match &derived.text {
                Ok(text) => text.clone().map(Ok),
                Err(Underived::Missing) => Some(Err(ReadError::Missing)),
                Err(Underived::Broken(_)) => Some(Err(ReadError::BrokenOrigin)),
            })
        });
        derived.flatten().unwrap_or_else(|| self.snapshot.text(path))
    }

    /// Every question that reached the disk for these reads, in order, with whether the path exists.
    pub(super) fn inputs<'r>(&self, reads: impl IntoIterator<Item = &'r Arc<ReadSet>>) -> Vec<(Input, bool)> {
        let mut inputs = FxHashSet::default();
        self.walk(reads, |input, derived| {
            if derived.is_none_or(|derived| matches!(derived, Ok(false))) {
                inputs.insert((input, !matches!(self.snapshot.kind(input.path()), Kind::Absent(_))));
            }
        });
        let mut inputs = Vec::from_iter(inputs);
        inputs.sort_unstable();
        inputs
    }

    /// The errors of the inputs among these reads that cannot be used: unreadable, or with a merge
    /// conflict. Work that met one has failed for that reason alone, whatever it made of it.
    pub(super) fn unusable_in(&self, reads: &Arc<ReadSet>) -> Vec<Diagnostic> {
        if self.unusable.read().unwrap_or_else(PoisonError::into_inner).is_empty() {
            return Vec::new();
        }
        let mut inputs = FxHashSet::default();
        self.walk([reads], |input, _| _ = inputs.insert(input));
        self.unusable_where(|input| inputs.contains(input))
    }

    /// As [`Disk::unusable_in`], for all work so far.
    pub fn unusable(&self) -> Vec<Diagnostic> {
        self.unusable_where(|_| true)
    }

    fn unusable_where(&self, is_wanted: impl Fn(&Input) -> bool) -> Vec<Diagnostic> {
        let (unusable, mut errors) = (self.unusable.read().unwrap_or_else(PoisonError::into_inner), Vec::new());
        for (_, error) in unusable.iter().filter(|(input, _)| is_wanted(input)) {
            if !errors.contains(error) {
                errors.push(error.clone());
            }
        }
        errors
    }

    fn note_unusable(&self, input: Input, error: Option<&ReadError>) {
        let (path, error) = match (self.snapshot.kind(input.path()), error) {
            (Kind::Unreadable(culprit, error), _) => (culprit, error),
            (_, Some(error)) => (input.path(), error.clone()),
            (_, None) => return,
        };
        let error = Diagnostic::unreadable(path, &error);
        self.unusable.write().unwrap_or_else(PoisonError::into_inner).insert(input, error);
    }

    /// Why the derived files among these reads could not be made.
    pub(super) fn broken_origins<'r>(&self, reads: impl IntoIterator<Item = &'r Arc<ReadSet>>) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        self.walk(reads, |_, derived| {
            if let Some(Err(Underived::Broken(error))) = derived {
                errors.push(error.clone());
            }
        });
        errors
    }

    /// Visits inputs, and those of derived files. For a path that a rule covers it also says whether the rule applied.
    fn walk<'r>(
        &self,
        reads: impl IntoIterator<Item = &'r Arc<ReadSet>>,
        mut visit: impl FnMut(Input, Option<Result<bool, &Underived>>),
    ) {
        let (mut pending, mut seen) = (Vec::from_iter(reads.into_iter().cloned()), FxHashSet::default());
        while let Some(reads) = pending.pop() {
            if !seen.insert(Arc::as_ptr(&reads)) {
                continue;
            }
            pending.extend(reads.adopted.iter().cloned());
            for &(input, _) in &reads.inputs {
                match input {
                    Input::Content(path) if self.project.derived.covers(path) => match self.still_derived(path) {
                        Some(record) => pending.push(record.reads.clone()),
                        None => self.with_derived(path, |derived| {
                            pending.push(derived.reads.clone());
                            visit(input, Some(derived.text.as_ref().map(Option::is_some)));
                        }),
                    },
                    _ => visit(input, None),
                }
            }
        }
    }

    /// What the next build may know of derived files, and whether any of it is new.
    pub(super) fn derived_records(&self) -> (Records, bool) {
        let (mut records, mut changed) = (self.earlier_derived.clone(), Vec::new());
        self.derived.for_each(|path, derived| {
            let Some(Derived { text, reads }) = derived.get().map(Arc::as_ref) else { return };
            let made = text.as_ref().ok().and_then(Option::as_ref);
            changed.push((path, made.map(|(_, digest)| Record::new(Digest::default(), reads.clone(), *digest))));
        });
        changed.retain(|(path, _)| self.still_derived(*path).is_none());
        let mut is_new = false;
        for (path, record) in changed {
            is_new |= records.remove(&path).is_some() || record.is_some();
            records.extend(record.map(|record| (path, Arc::new(record))));
        }
        (records, is_new)
    }
}

struct Reader<'a> {
    disk: &'a Disk<'a>,
    reads: RefCell<ReadSet>,
    is_deriving: bool,
}

impl<'a> Reader<'a> {
    fn new(disk: &'a Disk<'a>, is_deriving: bool) -> Reader<'a> {
        Reader { disk, reads: RefCell::default(), is_deriving }
    }

    fn run<T>(self, work: impl FnOnce(&dyn Files) -> T) -> (T, Arc<ReadSet>) {
        let value = work(&self);
        let (mut reads, mut seen) = (self.reads.into_inner(), FxHashSet::default());
        reads.inputs.retain(|(input, _)| seen.insert(*input));
        (value, Arc::new(reads))
    }

    fn note(&self, input: Input, answer: Option<Digest>, error: Option<&ReadError>) {
        if answer == Some(Digest::UNUSABLE) {
            self.disk.note_unusable(input, error);
        }
        let (path, project) = (input.path(), self.disk.project);
        // A missing folder stands for all that is not in it, unless this build is about to make it.
        let input = match answer.is_none().then(|| self.disk.snapshot.kind(path)) {
            Some(Kind::Absent(folder)) if folder != path && !project.outputs().is_generated(path) => {
                Input::Presence(folder)
            }
            _ => input,
        };
        self.reads.borrow_mut().inputs.push((input, answer));
    }

    fn derived_in(&self, folder: FilePath) -> Vec<FilePath> {
        let (derived, reads) = Reader::new(self.disk, true).run(|files| self.disk.project.derived.list(folder, files));
        self.reads.borrow_mut().inputs.extend_from_slice(&reads.inputs);
        derived
    }

    fn read<T>(&self, path: FilePath, read: impl FnOnce() -> Result<(T, Digest), ReadError>) -> Result<T, ReadError> {
        if self.is_deriving && self.disk.project.derived.covers(path) {
            return Err(ReadError::Io("a derived file cannot be the origin of another".into()));
        }
        let found = read();
        self.note(Input::Content(path), answer_of(&found), found.as_ref().err());
        found.map(|(value, _)| value)
    }
}

impl Files for Reader<'_> {
    fn bytes(&self, path: FilePath) -> Result<Arc<[u8]>, ReadError> {
        if self.disk.project.derived.covers(path) {
            return self.text(path).map(|source| source.text.as_bytes().into());
        }
        self.read(path, || self.disk.snapshot.content(path).map(|content| (content.bytes, content.digest)))
    }

    fn text(&self, path: FilePath) -> Result<Arc<Source>, ReadError> {
        self.read(path, || self.disk.text_of(path))
    }

    fn list(&self, folder: FilePath) -> Arc<[FilePath]> {
        let listing = self.disk.snapshot.list(folder);
        self.note(Input::Listing(folder), answer_of(&listing), listing.as_ref().err());
        let (paths, _) = listing.unwrap_or_default();
        let derived = if self.is_deriving { Vec::new() } else { self.derived_in(folder) };
        if derived.is_empty() {
            return paths;
        }
        paths.iter().copied().chain(derived).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn exists(&self, path: FilePath) -> bool {
        let answer = self.disk.answer(Input::Presence(path));
        self.note(Input::Presence(path), answer, None);
        answer.is_some()
    }

    fn record(&self, work: &mut dyn FnMut(&dyn Files)) -> Arc<ReadSet> {
        let ((), reads) = Reader::new(self.disk, self.is_deriving).run(work);
        self.disk.note_checked(&reads, None);
        reads
    }

    fn adopt(&self, reads: &Arc<ReadSet>) -> bool {
        let adopted = &mut self.reads.borrow_mut().adopted;
        if adopted.iter().any(|known| Arc::ptr_eq(known, reads)) {
            return true;
        }
        let is_current = self.disk.change_in_shared(reads).is_none();
        adopted.extend(is_current.then(|| reads.clone()));
        is_current
    }
}

/// For work that is not cached, on any number of threads.
impl Files for Disk<'_> {
    fn bytes(&self, path: FilePath) -> Result<Arc<[u8]>, ReadError> {
        Reader::new(self, false).bytes(path)
    }

    fn text(&self, path: FilePath) -> Result<Arc<Source>, ReadError> {
        Reader::new(self, false).text(path)
    }

    fn list(&self, folder: FilePath) -> Arc<[FilePath]> {
        Reader::new(self, false).list(folder)
    }

    fn exists(&self, path: FilePath) -> bool {
        Reader::new(self, false).exists(path)
    }

    fn record(&self, work: &mut dyn FnMut(&dyn Files)) -> Arc<ReadSet> {
        Reader::new(self, false).record(work)
    }

    fn adopt(&self, reads: &Arc<ReadSet>) -> bool {
        self.change_in_shared(reads).is_none()
    }
}
