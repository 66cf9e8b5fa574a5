//! A name table in two layers: a big one that threads share, under a thin one of a file's own.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::DeserializeOwned;

use super::Frozen;
use crate::source::Symbol;

pub(crate) struct Table<V> {
    shared: Frozen<V>,
    /// None hides a shared entry.
    own: FxHashMap<Symbol, Option<V>>,
    asked: Option<RefCell<FxHashSet<Symbol>>>,
}

impl<V> Default for Table<V> {
    fn default() -> Self {
        Table {
            shared: Frozen::new(FxHashMap::default(), FxHashSet::default()),
            own: FxHashMap::default(),
            asked: None,
        }
    }
}

impl<V: Clone + DeserializeOwned> Table<V> {
    pub fn get(&self, name: Symbol) -> Option<&V> {
        if let Some(asked) = &self.asked {
            asked.borrow_mut().insert(name);
        }
        match self.own.get(&name) {
            Some(own) => own.as_ref(),
            None => self.shared.get(name),
        }
    }

    pub fn set(&mut self, name: Symbol, value: Option<V>) {
        self.own.insert(name, value);
    }

    /// In no fixed order.
    pub fn iter(&self) -> impl Iterator<Item = (Symbol, &V)> {
        let shared = self.shared.iter().filter(|(name, _)| !self.own.contains_key(name));
        let own = self.own.iter().filter_map(|(name, value)| Some((*name, value.as_ref()?)));
        shared.chain(own)
    }

    /// Starts noting the names asked for, which [`Table::freeze`] needs.
    pub fn observe(&mut self) {
        self.asked = Some(RefCell::default());
    }

    pub fn freeze(self) -> Frozen<V> {
        let mut touched = self.asked.unwrap_or_default().into_inner();
        let mut entries = FxHashMap::from_iter(self.shared.iter().map(|(name, value)| (name, value.clone())));
        entries.reserve(self.own.len());
        for (name, value) in self.own {
            touched.insert(name);
            match value {
                Some(value) => entries.insert(name, value),
                None => entries.remove(&name),
            };
        }
        Frozen::new(entries, touched)
    }

    /// Whether reading that file now would do just what it did then.
    pub fn can_adopt(&self, frozen: &Frozen<V>) -> bool {
        !self.own.keys().any(|name| frozen.has_touched(*name))
    }

    /// `frozen` was built on the shared layer that this table has now.
    pub fn adopt(&mut self, frozen: &Frozen<V>) {
        self.shared = frozen.clone();
    }
}
