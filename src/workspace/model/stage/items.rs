//! Which pocket each item goes in, and which items are hidden on the maps.

use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::rules::Constants;
use crate::analysis::simulate::world::HiddenItem;
use crate::base::game::{FlagId, Slot};
use crate::base::source::{Files, Source};
use crate::workspace::build::Disk;

/// The column of a table of items, and the key of an item's own file.
const POCKET: &str = "fieldPocket";

#[derive(Default)]
pub(super) struct ItemData {
    /// From the table of all items, and then from the files of single items as they are needed.
    pockets: OnceLock<Mutex<FxHashMap<u16, Option<u16>>>>,
    hidden: OnceLock<Vec<HiddenItem>>,
}

impl ItemData {
    pub fn pocket(
        &self,
        item: u16,
        name: impl FnOnce() -> String,
        disk: &Disk<'_>,
        constants: &Constants,
    ) -> Option<u16> {
        #[derive(Deserialize)]
        struct Item {
            #[serde(rename = "fieldPocket")]
            pocket: String,
        }
        let (own_files, tables): (Vec<_>, Vec<_>) =
            disk.project.settings.world.items.iter().partition(|pattern| pattern.has_name());
        let read_tables = || {
            let tables = tables.iter().filter_map(|table| disk.text(table.path("")).ok());
            Mutex::new(tables.flat_map(|table| pockets_in(&table, constants)).collect())
        };
        let read_own_file = || {
            let stem = name().strip_prefix("ITEM_")?.to_lowercase();
            let source = own_files.iter().find_map(|pattern| disk.text(pattern.path(&stem)).ok())?;
            constants.value(&serde_json::from_str::<Item>(&source.text).ok()?.pocket)
        };
        let mut pockets = self.pockets.get_or_init(read_tables).lock().unwrap_or_else(PoisonError::into_inner);
        *pockets.entry(item).or_insert_with(read_own_file)
    }

    /// `slot` is that of its script, which is also its place among the flags of hidden items.
    pub fn hidden(&self, slot: Slot, disk: &Disk<'_>, constants: &Constants) -> Option<HiddenItem> {
        let settings = &disk.project.settings;
        let bounds = &settings.story.ranges.get("hidden-item-flags")?.bounds;
        let first_flag: u16 = bounds.iter().find_map(|[first, _]| constants.value(first))?;
        let all = self.hidden.get_or_init(|| {
            let tables = settings.world.hidden_items.iter().filter_map(|path| disk.text(*path).ok());
            let rows = |table: &Source| {
                Vec::from_iter(table.text.lines().filter_map(|row| hidden_item(row, first_flag, constants)))
            };
            tables.flat_map(|table| rows(&table)).collect()
        });
        let flag = FlagId(first_flag.checked_add(slot.0 - 1)?);
        all.iter().find(|hidden| hidden.flag == flag).copied()
    }
}

/// The table has a header, and each item's constant in its first column.
fn pockets_in(table: &Source, constants: &Constants) -> Vec<(u16, Option<u16>)> {
    let mut rows = table.text.lines().map(|row| row.split(',').map(str::trim));
    let Some(column) = rows.next().and_then(|mut header| header.position(|name| name == POCKET)) else {
        return Vec::new();
    };
    rows.filter_map(|row| Some((constants.value(row.clone().next()?)?, constants.value(row.clone().nth(column)?))))
        .collect()
}

/// A row starts with the item and the count, and ends with the flag or with its place among those flags.
fn hidden_item(row: &str, first_flag: u16, constants: &Constants) -> Option<HiddenItem> {
    let (_, inside) = row.split("//").next()?.split_once(['(', '{'])?;
    let cells: Vec<_> = inside
        .split([')', '}'])
        .next()?
        .split(',')
        .map(|cell| cell.rsplit('=').next().unwrap_or(cell).trim())
        .collect();
    let [item, count, .., last] = cells[..] else { return None };
    let number: u16 = constants.value(last)?;
    let flag = if last.starts_with("FLAG_") { number } else { first_flag.checked_add(number)? };
    Some(HiddenItem { item: constants.value(item)?, count: constants.value(count)?, flag: FlagId(flag) })
}
