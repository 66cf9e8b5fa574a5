//! A name table in layers: big ones that threads share, under a thin one of a file's own.

use std::cell::RefCell;

use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;

use super::frozen::{Frozen, Meanings};
use crate::base::source::Symbol;

pub(crate) struct Table<V> {
    shared: Option<Frozen<V>>,
    /// None hides a shared entry.
    own: Meanings<V>,
    /// Of the shared layers.
    asked: Option<RefCell<FxHashSet<Symbol>>>,
}

impl<V> Default for Table<V> {
    fn default() -> Self {
        Table { shared: None, own: Meanings::default(), asked: None }
    }
}

impl<V: Clone + DeserializeOwned> Table<V> {
    pub fn get(&self, name: Symbol) -> Option<&V> {
        if let Some(own) = self.own.get(&name) {
            return own.as_ref();
        }
        if let Some(asked) = &self.asked {
            asked.borrow_mut().insert(name);
        }
        self.shared.as_ref()?.get(name)
    }

    pub fn set(&mut self, name: Symbol, value: Option<V>) {
        self.own.insert(name, value);
    }

    /// Sets `name`, and tells what it meant before.
    pub fn replace(&mut self, name: Symbol, value: V) -> Option<V> {
        self.own.insert(name, Some(value)).unwrap_or_else(|| self.shared.as_ref()?.get(name).cloned())
    }

    /// In no fixed order.
    pub fn iter(&self) -> impl Iterator<Item = (Symbol, &V)> {
        let shared = self.shared.iter().flat_map(Frozen::iter).filter(|(name, _)| !self.own.contains_key(name));
        let own = self.own.iter().filter_map(|(name, value)| Some((*name, value.as_ref()?)));
        shared.chain(own)
    }

    /// Starts noting the names asked for, which [`Table::freeze`] needs.
    pub fn observe(&mut self) {
        self.asked = Some(RefCell::default());
    }

    pub fn freeze(mut self) -> Frozen<V> {
        for name in self.asked.unwrap_or_default().into_inner() {
            self.own.entry(name).or_insert_with(|| self.shared.as_ref()?.get(name).cloned());
        }
        Frozen::new(self.own, self.shared)
    }

    /// Whether reading that file now would do just what it did then.
    pub fn can_adopt(&self, frozen: &Frozen<V>) -> bool {
        !self.own.keys().any(|name| frozen.has_touched(*name))
    }

    /// `frozen` was built on the shared layers that this table has now.
    pub fn adopt(&mut self, frozen: &Frozen<V>) {
        self.shared = Some(frozen.clone());
    }
}
