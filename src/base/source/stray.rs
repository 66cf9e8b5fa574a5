//! Editing a text in which some bytes are not UTF-8, such as a comment in Windows-1252.

use rustc_hash::{FxHashMap, FxHashSet};

/// Characters for private use. Each takes three bytes, as the U+FFFD in a [`super::Source`] does, so
/// a place in the one text is the same place in the other.
const STAND_INS: std::ops::RangeInclusive<char> = '\u{E000}'..='\u{F8FF}';

/// The bytes of a file that are not UTF-8, by the characters that stand in for them.
#[derive(Default)]
pub(crate) struct StrayBytes(FxHashMap<char, Vec<u8>>);

impl StrayBytes {
    /// None for a file with more kinds of stray bytes than any text has.
    pub fn decode(raw: &[u8]) -> Option<(String, StrayBytes)> {
        if let Ok(text) = str::from_utf8(raw) {
            return Some((text.to_owned(), StrayBytes::default()));
        }
        let present: FxHashSet<char> = raw.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).collect();
        let mut free = STAND_INS.filter(|stand_in| !present.contains(stand_in));
        let (mut text, mut given) = (String::new(), FxHashMap::default());
        for chunk in raw.utf8_chunks() {
            text += chunk.valid();
            if !chunk.invalid().is_empty() {
                text.push((*given.entry(chunk.invalid()).or_insert_with(|| free.next()))?);
            }
        }
        let strays = given.into_iter().filter_map(|(bytes, stand_in)| Some((stand_in?, bytes.to_vec())));
        Some((text, StrayBytes(strays.collect())))
    }

    /// `text` with the stray bytes back in the places of their stand-ins.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(text.len());
        for character in text.chars() {
            match self.0.get(&character) {
                Some(stray) => bytes.extend(stray),
                None => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        bytes
    }
}
