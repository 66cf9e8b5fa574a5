//! Names for the positions of things in JSON files.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{is_identifier, list};
use crate::base::diagnostic::{Code, Diagnostic, parse_json};
use crate::base::source::Source;
use crate::formats::events::Events;

/// A map's objects. One with no id still takes a number.
pub(super) fn objects(events: &Source) -> Result<Vec<(&str, i64)>, Diagnostic> {
    let objects = Events::parse(events)?.objects.into_iter().zip(0..);
    let named = objects.filter_map(|(object, index)| Some((object.field("id")?, index)));
    named
        .map(|(id, index)| match id.text() {
            name if is_identifier(name) => Ok((name, index)),
            _ => Err(Diagnostic::new(Code::InvalidId, format!("{} cannot be an object's id", id.written()))
                .at(id.span(events))
                .help("use letters, digits and '_', like \"LOCALID_BAKER\"")),
        })
        .collect()
}

/// Each list of the sound archive numbers from 0. A sound is named after its file, and the files
/// that several share get a count. Each comes with its player and bank, which tell its kind.
pub(super) fn sounds(archive: &Source) -> Result<Vec<(String, String)>, Diagnostic> {
    #[derive(Deserialize)]
    struct Entry {
        name: String,
        #[serde(rename = "fileName")]
        file_name: Option<String>,
        #[serde(default)]
        player: Value,
        #[serde(default)]
        bank: Value,
    }
    let mut constants = Vec::new();
    for entries in parse_json::<BTreeMap<String, Vec<Entry>>>(archive)?.into_values() {
        let mut repeats: FxHashMap<String, usize> = FxHashMap::default();
        for (entry, index) in entries.into_iter().zip(0..).filter(|(entry, _)| !entry.name.is_empty()) {
            let file = entry.file_name.unwrap_or(entry.name);
            let name = file.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let earlier = repeats.entry(file).or_default();
            let [player, bank] = [&entry.player, &entry.bank]
                .map(|word| word.as_str().filter(|word| is_identifier(word)).unwrap_or_default());
            let value = format!("{index} // {player} {bank}");
            constants.push((if *earlier == 0 { name } else { format!("{name}_{earlier}") }, value));
            *earlier += 1;
        }
    }
    constants.retain(|(name, _)| is_identifier(name));
    Ok(constants)
}

/// The list of species also has "none" and two eggs, and the regional Pokédex an entry 0.
pub(super) fn pokedex_sizes(
    species: &Source,
    regional: Option<&Source>,
) -> Result<Vec<(&'static str, i64)>, Diagnostic> {
    let species: FxHashSet<i64> = list::counted(species)?.into_iter().map(|(_, value)| value).collect();
    let regional = regional.map(parse_json::<Vec<IgnoredAny>>).transpose()?;
    let regional = regional.map(|entries| ("SINNOH_DEX_COUNT", entries.len() as i64 - 1));
    Ok([("NATIONAL_DEX_COUNT", species.len() as i64 - 3)].into_iter().chain(regional).collect())
}
