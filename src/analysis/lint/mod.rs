//! Finding a script's bugs from its bytecode, by following every path from every slot.

mod calls;
mod cases;
mod comparisons;
mod decoded;
mod dialogue;
mod ends;
mod events;
mod findings;
mod focus;
mod gifts;
mod input;
mod kinds;
mod loops;
mod menus;
mod messages;
mod movements;
mod operands;
mod resources;
mod run_on;
mod slots;
mod state;
mod step;
mod text;
mod trail;
mod triggers;
mod values;
mod walk;

use std::collections::BTreeMap;

use rayon::prelude::*;

pub(crate) use events::{MapData, MapEvents, ObjectEvent, Placed, SignEvent, SpecialIds, TriggerEvent, WarpEvent};
pub(crate) use findings::Finding;
pub(crate) use focus::Focus;
pub(crate) use input::{Event, FileId, MapLinks, ScriptFile, SharedScripts, TextBank, World};
pub(crate) use text::{List, ListEntry, OwnBox, WidestName};

use crate::base::source::Files;
use decoded::Decoded;
use findings::Findings;

/// In a fixed order. A fault that several files lead to is found once for each.
pub(crate) fn lint(world: &World<'_>, focus: &Focus, files: &(dyn Files + Sync)) -> Vec<Finding> {
    let (decoded, triggers) = (Decoded::new(world), triggers::by_script(world));
    // A few files take most of the time. Each is a job of its own and they start first, so no thread idles at the end.
    let mut largest_first = focus.scripts.to_vec();
    largest_first.sort_by_key(|file| std::cmp::Reverse(world.file(*file).program.bytes.len()));
    let in_scripts = largest_first.into_par_iter().with_max_len(1).map(|file| {
        let mut findings = Findings::new(world);
        run_on::check_empty_slots(world, file, &mut findings);
        comparisons::check(&decoded, file, &mut findings);
        menus::check(&decoded, file, &mut findings);
        let ((), wrong_kinds) = rayon::join(
            || walk::follow_slots(&decoded, file, &triggers, &mut findings),
            || kinds::check(&decoded, file, files).into_iter(),
        );
        (
            file,
            Vec::from_iter(findings.finish().chain(wrong_kinds.map(|diagnostic| Finding { diagnostic, line: None }))),
        )
    });
    let in_scripts: BTreeMap<FileId, Vec<Finding>> = in_scripts.collect();
    let in_maps = focus.maps.par_iter().map(|map| &world.maps[*map]).flat_map_iter(|map| {
        let mut findings = Findings::new(world);
        slots::check_init(world, map, &mut findings);
        findings.finish().chain(slots::check_events(world, map))
    });
    let mut findings: Vec<_> = in_scripts.into_values().flatten().collect();
    findings.par_extend(in_maps);
    findings.extend(events::check(&decoded, focus));
    findings
}
