//! Constants that no header defines: those listed beside the database, and those spelled by a bank.

use std::collections::BTreeMap;

use super::Project;
use crate::base::diagnostic::parse_json;
use crate::base::source::{Files, Symbol};
use crate::formats::text::EncodedBank;
use crate::languages::dspre::constant_name;

/// Of two with one name, the first counts.
pub(super) fn extra_constants(project: &Project, files: &dyn Files) -> Vec<(Symbol, i64)> {
    let mut constants = Vec::new();
    // The banks come first, since a list that was exported from them may be out of date.
    for (prefix, bank) in &project.settings.text.names {
        let texts = texts_of(project, bank, files).unwrap_or_default();
        constants.extend(texts.iter().map(|text| Symbol::new(&constant_name(prefix, text))).zip(0..));
    }
    let beside_database = project.settings.paths.database_dir.map(|folder| files.list(folder)).unwrap_or_default();
    for path in beside_database.iter().filter(|path| path.extension() == "json" && !path.stem().ends_with("_v2")) {
        let list = files.text(*path).ok().and_then(|list| parse_json::<BTreeMap<i64, Symbol>>(&list).ok());
        constants.extend(list.into_iter().flatten().map(|(value, name)| (name, value)));
    }
    constants
}

/// From the bank's source, or without one from its binary.
fn texts_of(project: &Project, bank: &str, files: &dyn Files) -> Option<Vec<String>> {
    if let Some(source) = project.banks.source(bank, files) {
        return Some(
            project.banks.parse(source, files).ok()?.messages.iter().map(|message| message.text.clone()).collect(),
        );
    }
    let path = project.settings.text.binaries.as_ref()?.path(bank);
    let (bank, charmap) =
        (EncodedBank::from_bytes(path, &files.bytes(path).ok()?).ok()?, project.banks.charmap(files).ok()?);
    Some(bank.messages.iter().map(|text| text.spelled(&charmap)).collect())
}
