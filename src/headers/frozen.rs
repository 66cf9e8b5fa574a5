//! The shared layers of a name table, as files left them or as an earlier process saved them.
//!
//! A script uses a few hundred of a prelude's tens of thousands of names. So a saved layer is split
//! into small buckets, and a bucket is decoded when a name in it is first asked for.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::source::Symbol;

const NAMES_IN_A_BUCKET: usize = 4;

/// A table after some file was read into it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Frozen<V>(Arc<Layer<V>>);

#[derive(Serialize, Deserialize)]
struct Layer<V> {
    /// Every name that the file tested, used or defined, with what it meant in the end.
    touched: Names<V>,
    below: Option<Frozen<V>>,
}

enum Names<V> {
    Read(FxHashMap<Symbol, Option<V>>),
    Saved(Buckets<V>),
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct Buckets<V> {
    #[serde(with = "serde_bytes")]
    encoded: Vec<u8>,
    buckets: Vec<Bucket<V>>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct Bucket<V> {
    /// Where its rows are in [`Buckets::encoded`].
    start: usize,
    #[serde(skip)]
    rows: OnceLock<Vec<(Symbol, Option<V>)>>,
}

impl<V: DeserializeOwned> Frozen<V> {
    pub(super) fn new(touched: FxHashMap<Symbol, Option<V>>, below: Option<Frozen<V>>) -> Frozen<V> {
        Frozen(Arc::new(Layer { touched: Names::Read(touched), below }))
    }

    pub(super) fn get(&self, name: Symbol) -> Option<&V> {
        match self.0.touched.get(name) {
            Some(value) => value.as_ref(),
            None => self.0.below.as_ref()?.get(name),
        }
    }

    pub(super) fn has_touched(&self, name: Symbol) -> bool {
        self.0.touched.get(name).is_some()
    }

    /// In no fixed order.
    pub(super) fn iter(&self) -> Box<dyn Iterator<Item = (Symbol, &V)> + '_> {
        let below = self.0.below.iter().flat_map(Frozen::iter).filter(|(name, _)| !self.has_touched(*name));
        Box::new(below.chain(self.0.touched.iter().filter_map(|(name, value)| Some((*name, value.as_ref()?)))))
    }
}

impl<V: DeserializeOwned> Names<V> {
    fn get(&self, name: Symbol) -> Option<&Option<V>> {
        match self {
            Names::Read(names) => names.get(&name),
            Names::Saved(saved) => {
                let rows = saved.rows(&saved.buckets[bucket_of(name, saved.buckets.len())]);
                rows.iter().find(|row| row.0 == name).map(|row| &row.1)
            }
        }
    }

    fn iter(&self) -> Box<dyn Iterator<Item = (&Symbol, &Option<V>)> + '_> {
        match self {
            Names::Read(names) => Box::new(names.iter()),
            Names::Saved(saved) => {
                Box::new(saved.buckets.iter().flat_map(|bucket| saved.rows(bucket)).map(|(name, value)| (name, value)))
            }
        }
    }
}

/// By the text, since a symbol's own hash is another in each process.
fn bucket_of(name: Symbol, buckets: usize) -> usize {
    FxBuildHasher.hash_one(name.as_str()) as usize % buckets
}

impl<V: DeserializeOwned> Buckets<V> {
    fn rows<'a>(&self, bucket: &'a Bucket<V>) -> &'a [(Symbol, Option<V>)] {
        let decode =
            || postcard::from_bytes(&self.encoded[bucket.start..]).expect("the file's seal covers these bytes");
        bucket.rows.get_or_init(decode)
    }
}

impl<V: Serialize> Buckets<V> {
    fn of(names: &FxHashMap<Symbol, Option<V>>) -> postcard::Result<Buckets<V>> {
        let count = names.len() / NAMES_IN_A_BUCKET + 1;
        let mut sorted: Vec<_> = std::iter::repeat_with(Vec::new).take(count).collect();
        names.iter().for_each(|row| sorted[bucket_of(*row.0, count)].push(row));
        let (mut encoded, mut buckets) = (Vec::new(), Vec::with_capacity(count));
        for rows in &sorted {
            buckets.push(Bucket { start: encoded.len(), rows: OnceLock::new() });
            encoded = postcard::to_extend(rows, encoded)?;
        }
        Ok(Buckets { encoded, buckets })
    }
}

impl<V: Serialize> Serialize for Names<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Names::Read(names) => Buckets::of(names).map_err(serde::ser::Error::custom)?.serialize(serializer),
            Names::Saved(saved) => saved.serialize(serializer),
        }
    }
}

impl<'de, V> Deserialize<'de> for Names<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Names<V>, D::Error> {
        Buckets::deserialize(deserializer).map(Names::Saved)
    }
}
