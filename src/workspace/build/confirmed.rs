//! The records of reads that are known to hold, so that a keystroke need not have them all checked again.

use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::base::source::{FilePath, ReadSet};

/// By address, which holding the set keeps from being used again.
#[derive(Default)]
pub(super) struct Confirmed(RwLock<FxHashMap<usize, Arc<ReadSet>>>);

impl Confirmed {
    pub fn contains(&self, reads: &Arc<ReadSet>) -> bool {
        self.0.read().unwrap_or_else(PoisonError::into_inner).contains_key(&Arc::as_ptr(reads).addr())
    }

    pub fn insert(&self, reads: &Arc<ReadSet>) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(Arc::as_ptr(reads).addr(), reads.clone());
    }

    /// Forgets those that depend on one of `changed`, and those that no result uses any more.
    pub fn forget_readers(&mut self, changed: &[FilePath]) {
        let sets = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        let mut shared = FxHashMap::default();
        sets.retain(|_, reads| Arc::strong_count(reads) > 1 && !depends_on(reads, changed, &mut shared));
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
