//! The records of reads that are known to hold, so that a keystroke need not have them all checked again.

use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::base::source::{FilePath, ReadSet};

#[derive(Default)]
pub(super) struct Confirmed {
    /// By address, which holding the set keeps from being used again.
    sets: RwLock<FxHashMap<usize, Entry>>,
    last_changed: Vec<FilePath>,
}

struct Entry {
    reads: Arc<ReadSet>,
    /// It is known not to depend on `last_changed`, which the next keystroke nearly always changes again.
    has_survived: bool,
}

impl Confirmed {
    pub fn contains(&self, reads: &Arc<ReadSet>) -> bool {
        self.sets.read().unwrap_or_else(PoisonError::into_inner).contains_key(&Arc::as_ptr(reads).addr())
    }

    pub fn insert(&self, reads: &Arc<ReadSet>) {
        let entry = Entry { reads: reads.clone(), has_survived: false };
        self.sets.write().unwrap_or_else(PoisonError::into_inner).insert(Arc::as_ptr(reads).addr(), entry);
    }

    /// Forgets those that depend on one of `changed`, and those that no result uses any more.
    pub fn forget_readers(&mut self, changed: Vec<FilePath>) {
        let (is_repeat, mut shared) = (changed == self.last_changed, FxHashMap::default());
        self.sets.get_mut().unwrap_or_else(PoisonError::into_inner).retain(|_, Entry { reads, has_survived }| {
            *has_survived = is_repeat && *has_survived || !depends_on(reads, &changed, &mut shared);
            *has_survived && Arc::strong_count(reads) > 1
        });
        self.last_changed = changed;
    }
}

/// `shared` has the answer for each adopted set so far, since every script adopts the same few.
fn depends_on(reads: &ReadSet, changed: &[FilePath], shared: &mut FxHashMap<usize, bool>) -> bool {
    reads.inputs.iter().any(|(input, _)| changed.contains(&input.path()))
        || reads.adopted.iter().any(|adopted| {
            let address = Arc::as_ptr(adopted).addr();
            let answer = shared.get(&address).copied().unwrap_or_else(|| depends_on(adopted, changed, shared));
            shared.insert(address, answer);
            answer
        })
}
