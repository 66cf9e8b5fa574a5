//! Interned names: copied, compared and hashed as one pointer.

use std::cell::Cell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

struct Entry {
    text: Box<str>,
    lower_case: OnceLock<Symbol>,
}

/// A string that lives as long as the process. Its hash differs from run to run, so sort before
/// the order of a map of symbols can reach an output.
#[derive(Clone, Copy)]
pub(crate) struct Symbol(&'static Entry);

/// With the hash of its text, which spares a look at most texts that differ.
type Hashed = (u64, Symbol);
type Shard = Mutex<HashTable<Hashed>>;

const SHARDS: usize = 64;
/// Room for these from the start saves moving them as the table grows.
const NAMES_OF_A_GAME: usize = 50_000;
const RECENT: usize = 1 << 14;

static TABLE: LazyLock<[Shard; SHARDS]> =
    LazyLock::new(|| std::array::from_fn(|_| Mutex::new(HashTable::with_capacity(NAMES_OF_A_GAME / SHARDS))));

thread_local! {
    // Most names repeat, so a direct-mapped cache keeps threads off the shared table's locks.
    static SEEN: [Cell<Option<Hashed>>; RECENT] = const { [const { Cell::new(None) }; RECENT] };
}

impl Symbol {
    pub fn new(text: &str) -> Symbol {
        let hash = std::hash::BuildHasher::hash_one(&FxBuildHasher, text);
        let is_it = |(its_hash, symbol): &Hashed| *its_hash == hash && symbol.as_str() == text;
        SEEN.with(|seen| {
            let recent = &seen[hash as usize % RECENT];
            let found = recent.get().filter(is_it).unwrap_or_else(|| {
                let mut shard = TABLE[(hash >> 32) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
                let leak = || Box::leak(Box::new(Entry { text: text.into(), lower_case: OnceLock::new() }));
                *shard.entry(hash, is_it, |known| known.0).or_insert_with(|| (hash, Symbol(leak()))).get()
            });
            recent.set(Some(found));
            found.1
        })
    }

    pub fn as_str(self) -> &'static str {
        &self.0.text
    }

    /// The name with ASCII letters in lower case, for tables that ignore case.
    pub fn folded(self) -> Symbol {
        *self.0.lower_case.get_or_init(|| Symbol::new(&self.as_str().to_ascii_lowercase()))
    }
}

/// Whether C and the assemblers would read `text` as one name.
pub(crate) fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_numeric()) && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

impl From<&str> for Symbol {
    fn from(text: &str) -> Symbol {
        Symbol::new(text)
    }
}

impl PartialEq for Symbol {
    fn eq(&self, other: &Symbol) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Symbol {}

impl PartialEq<&str> for Symbol {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl Hash for Symbol {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl Ord for Symbol {
    fn cmp(&self, other: &Symbol) -> std::cmp::Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Symbol {
    fn partial_cmp(&self, other: &Symbol) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl serde::Serialize for Symbol {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> serde::Deserialize<'de> for Symbol {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Symbol, D::Error> {
        struct Text;
        impl serde::de::Visitor<'_> for Text {
            type Value = Symbol;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }
            fn visit_str<E>(self, text: &str) -> Result<Symbol, E> {
                Ok(Symbol::new(text))
            }
        }
        deserializer.deserialize_str(Text)
    }
}
