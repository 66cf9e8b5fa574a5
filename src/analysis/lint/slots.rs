//! What a map's events and its init script start.

use super::findings::{Finding, Findings};
use super::input::Site;
use super::{FileId, MapLinks, World, operands};
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::game::{ScriptId, Slot};
use crate::formats::bytecode::{InitScript, Offset};
use crate::languages::commands::Kind;

/// Starts nothing, as id 0 does.
const NO_SCRIPT: ScriptId = ScriptId(u16::MAX);

/// The slot that `id` stands for on this map, if its file lacks it.
fn missing(world: &World<'_>, map: &MapLinks, id: ScriptId) -> Option<(FileId, Slot)> {
    let (file, slot) = world.resolve(id, map.script).filter(|_| id != NO_SCRIPT)?;
    world.file(file).table.as_ref()?.entry(slot).is_none().then_some((file, slot))
}

pub(super) fn check_events(world: &World<'_>, map: &MapLinks) -> impl Iterator<Item = Finding> {
    map.events.iter().filter_map(|event| {
        let target = missing(world, map, event.script)?;
        let warning = Diagnostic::new(Code::MissingSlot, message(world, event.script, target));
        Some(Finding { diagnostic: explain(world, warning.at(event.span), target.0), line: None })
    })
}

pub(super) fn check_init(world: &World<'_>, map: &MapLinks, findings: &mut Findings<'_>) {
    let Some((file, init)) = map.init.and_then(|file| Some((file, world.file(file).init.as_ref()?))) else { return };
    let at = |offset: Offset, more| Site { file, offset: Offset(offset.0 + more) };
    for (id, offset) in init.script_ids() {
        if let Some(target) = missing(world, map, id) {
            report_missing(world, id, target, Site { file, offset }, findings);
        }
    }
    for row in &init.rows {
        for (number, site) in [(row.variable.0, at(row.offset, 0)), (row.value, at(row.offset, 2))] {
            operands::check_variable(world, Kind::Flexible, number.into(), site, findings, |warning| warning);
        }
    }
    let (length, most) = (world.file(file).program.bytes.len(), world.commands.engine().init_script_bytes);
    if length > most {
        let message = format!("This init script has {length} bytes, and the game has room for {most}");
        let last = init.rows.last().map(|row| row.offset).or(init.entries.last().map(|entry| entry.offset));
        findings.report(Code::InitScriptTooLong, at(last.unwrap_or_default(), 0), &message, |warning| {
            warning.help("merge some rows, and let their script tell the cases apart")
        });
    }
    if world.commands.engine().frame_table_ends_at_zero_byte {
        check_skipped_rows(world, file, init, findings);
    }
}

/// Diamond and Platinum look for the table's end in a row's first byte.
fn check_skipped_rows(world: &World<'_>, file: FileId, init: &InitScript, findings: &mut Findings<'_>) {
    let Some(first) = init.rows.iter().position(|row| row.variable.0.to_le_bytes()[0] == 0) else { return };
    let (row, after) = (init.rows[first], init.rows.len() - first - 1);
    let site = Site { file, offset: row.offset };
    let name =
        world.name_at(site).map_or_else(|| row.variable.to_string(), |name| format!("'{name}' ({})", row.variable));
    let also = if after == 0 { "" } else { " or those after it" };
    findings.report_operand(Code::SkippedInitRow, site, &format!("The game never tests this row{also}"), |warning| {
        warning
            .label(format!("the low byte of {name} is 0, which ends the table"))
            .help("use a variable whose number does not end in 00")
    });
}

pub(super) fn report_missing(
    world: &World<'_>,
    id: ScriptId,
    target: (FileId, Slot),
    site: Site,
    findings: &mut Findings<'_>,
) {
    findings.report_operand(Code::MissingSlot, site, &message(world, id, target), |warning| {
        explain(world, warning, target.0)
    });
}

fn message(world: &World<'_>, id: ScriptId, (file, slot): (FileId, Slot)) -> String {
    let message = format!("'{}' has no slot {slot}", world.file(file).path.name());
    if id.0 == slot.0 { message } else { format!("{message}, which script {id} stands for") }
}

fn explain(world: &World<'_>, warning: Diagnostic, file: FileId) -> Diagnostic {
    let count = world.file(file).table.as_ref().map_or(0, |table| table.entries.len());
    let last = count.checked_sub(1).and_then(|index| world.statement(Site::of_slot(file, index)));
    let warning = match last {
        Some(span) => warning.also(span, format!("slot {count} is its last")),
        None => warning.note(format!("it has {}", counted(count, "slot"))),
    };
    warning.help("give the file a script for this slot, or correct the number")
}
