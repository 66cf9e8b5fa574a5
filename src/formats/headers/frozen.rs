//! The shared layers of a name table, as files left them or as an earlier process saved them.
//!
//! A script uses a few hundred of a prelude's tens of thousands of names. So a name of a saved
//! layer is decoded when it is first asked for.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use hashbrown::HashTable;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::source::Symbol;

/// A larger layer is not saved. Each token spells out its text and its file, so one could fill the memory.
const MOST_SAVED_BYTES: usize = 16 << 20;

/// In the order of their files, which is also their order in memory and so the quickest to save.
pub(super) type Meanings<V> = IndexMap<Symbol, Option<V>, FxBuildHasher>;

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
    Read(Meanings<V>),
    Saved(Encoded, HashTable<Row<V>>),
}

#[derive(Default, Serialize, Deserialize)]
struct Encoded {
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
    places: Vec<Place>,
}

/// Where a name and its meaning are in [`Encoded::bytes`].
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Place {
    #[serde(with = "postcard::fixint::le")]
    hash: u64,
    start: usize,
}

struct Row<V> {
    place: Place,
    decoded: OnceLock<Box<(Symbol, Option<V>)>>,
}

impl<V: DeserializeOwned> Frozen<V> {
    pub(super) fn new(touched: Meanings<V>, below: Option<Frozen<V>>) -> Frozen<V> {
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
            Names::Read(meanings) => meanings.get(&name),
            Names::Saved(encoded, rows) => {
                let hash = hash_of(name);
                let row = rows.find(hash, |row| row.place.hash == hash && *row.decode(encoded).0 == name)?;
                Some(row.decode(encoded).1)
            }
        }
    }

    fn iter(&self) -> Box<dyn Iterator<Item = (&Symbol, &Option<V>)> + '_> {
        match self {
            Names::Read(meanings) => Box::new(meanings.iter()),
            Names::Saved(encoded, rows) => Box::new(rows.iter().map(|row| row.decode(encoded))),
        }
    }
}

/// Of the text, since a symbol's own hash is another in each process.
fn hash_of(name: Symbol) -> u64 {
    FxBuildHasher.hash_one(name.as_str())
}

impl<V: DeserializeOwned> Row<V> {
    fn decode(&self, encoded: &Encoded) -> (&Symbol, &Option<V>) {
        let decode = || postcard::from_bytes(&encoded.bytes[self.place.start..]).expect("the seal covers these bytes");
        let (name, meaning) = &**self.decoded.get_or_init(decode);
        (name, meaning)
    }
}

impl Encoded {
    fn of<V: Serialize>(meanings: &Meanings<V>) -> postcard::Result<Encoded> {
        let mut encoded = Encoded::default();
        for row in meanings {
            encoded.places.push(Place { hash: hash_of(*row.0), start: encoded.bytes.len() });
            postcard::serialize_with_flavor(&row, &mut encoded)?;
        }
        Ok(encoded)
    }
}

impl postcard::ser_flavors::Flavor for &mut Encoded {
    type Output = ();

    fn try_extend(&mut self, more: &[u8]) -> postcard::Result<()> {
        let fits = self.bytes.len() + more.len() <= MOST_SAVED_BYTES;
        fits.then(|| self.bytes.extend_from_slice(more)).ok_or(postcard::Error::SerializeBufferFull)
    }

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

impl<V: Serialize> Serialize for Names<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Names::Read(meanings) => Encoded::of(meanings).map_err(serde::ser::Error::custom)?.serialize(serializer),
            Names::Saved(encoded, _) => encoded.serialize(serializer),
        }
    }
}

impl<'de, V> Deserialize<'de> for Names<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Names<V>, D::Error> {
        let encoded = Encoded::deserialize(deserializer)?;
        let mut rows = HashTable::with_capacity(encoded.places.len());
        for &place in &encoded.places {
            rows.insert_unique(place.hash, Row { place, decoded: OnceLock::new() }, |row| row.place.hash);
        }
        Ok(Names::Saved(encoded, rows))
    }
}
