//! The shared layer of a name table, as a file left it or as an earlier process saved it.
//!
//! A script uses a few hundred of a prelude's tens of thousands of names. So a saved layer is split
//! into small buckets, and a bucket is decoded when a name in it is first asked for.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::source::Symbol;

const NAMES_IN_A_BUCKET: usize = 4;

/// A table after some file was read into it, with every name that the file tested, used or defined.
#[derive(Clone)]
pub(crate) struct Frozen<V>(Arc<Layer<V>>);

enum Layer<V> {
    Read { entries: FxHashMap<Symbol, V>, touched: FxHashSet<Symbol> },
    Saved(Vec<Bucket<V>>),
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct Bucket<V> {
    #[serde(with = "serde_bytes")]
    encoded: Box<[u8]>,
    #[serde(skip)]
    rows: OnceLock<Box<[Row<V>]>>,
}

#[derive(Serialize, Deserialize)]
struct Row<V> {
    name: Symbol,
    value: Option<V>,
    is_touched: bool,
}

impl<V> Frozen<V> {
    pub(super) fn new(entries: FxHashMap<Symbol, V>, touched: FxHashSet<Symbol>) -> Frozen<V> {
        Frozen(Arc::new(Layer::Read { entries, touched }))
    }
}

impl<V: DeserializeOwned> Frozen<V> {
    pub(super) fn get(&self, name: Symbol) -> Option<&V> {
        match &*self.0 {
            Layer::Read { entries, .. } => entries.get(&name),
            Layer::Saved(buckets) => find(buckets, name)?.value.as_ref(),
        }
    }

    pub(super) fn has_touched(&self, name: Symbol) -> bool {
        match &*self.0 {
            Layer::Read { touched, .. } => touched.contains(&name),
            Layer::Saved(buckets) => find(buckets, name).is_some_and(|row| row.is_touched),
        }
    }

    /// In no fixed order.
    pub(super) fn iter(&self) -> Box<dyn Iterator<Item = (Symbol, &V)> + '_> {
        match &*self.0 {
            Layer::Read { entries, .. } => Box::new(entries.iter().map(|(name, value)| (*name, value))),
            Layer::Saved(buckets) => {
                Box::new(buckets.iter().flat_map(Bucket::rows).filter_map(|row| Some((row.name, row.value.as_ref()?))))
            }
        }
    }
}

fn find<V: DeserializeOwned>(buckets: &[Bucket<V>], name: Symbol) -> Option<&Row<V>> {
    buckets[bucket_of(name, buckets.len())].rows().iter().find(|row| row.name == name)
}

/// By the text, since a symbol's own hash is another in each process.
fn bucket_of(name: Symbol, buckets: usize) -> usize {
    FxBuildHasher.hash_one(name.as_str()) as usize % buckets
}

impl<V: DeserializeOwned> Bucket<V> {
    fn rows(&self) -> &[Row<V>] {
        self.rows.get_or_init(|| postcard::from_bytes(&self.encoded).expect("the cache's seal covers these bytes"))
    }
}

fn split<V: Serialize>(
    entries: &FxHashMap<Symbol, V>,
    touched: &FxHashSet<Symbol>,
) -> postcard::Result<Vec<Bucket<V>>> {
    let valueless = touched.iter().filter(|name| !entries.contains_key(name)).map(|name| (*name, None));
    let count = entries.len().max(touched.len()) / NAMES_IN_A_BUCKET + 1;
    let mut buckets: Vec<_> = std::iter::repeat_with(Vec::new).take(count).collect();
    for (name, value) in entries.iter().map(|(name, value)| (*name, Some(value))).chain(valueless) {
        buckets[bucket_of(name, count)].push(Row { name, value, is_touched: touched.contains(&name) });
    }
    let encode = |rows| Ok(Bucket { encoded: postcard::to_stdvec(rows)?.into(), rows: OnceLock::new() });
    buckets.iter().map(encode).collect()
}

impl<V: Serialize> Serialize for Frozen<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &*self.0 {
            Layer::Read { entries, touched } => {
                split(entries, touched).map_err(serde::ser::Error::custom)?.serialize(serializer)
            }
            Layer::Saved(buckets) => buckets.serialize(serializer),
        }
    }
}

impl<'de, V> Deserialize<'de> for Frozen<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Frozen<V>, D::Error> {
        Vec::deserialize(deserializer).map(|buckets| Frozen(Arc::new(Layer::Saved(buckets))))
    }
}
