//! A path that does not end where it should: what it runs into, and who is left waiting.

use std::borrow::Cow;

use super::decoded::Decoded;
use super::findings::Findings;
use super::input::{Content, Site};
use super::trail::Path;
use super::walk::Cursor;
use crate::analysis::decode::{Instruction, Problem};
use crate::base::diagnostic::Code;
use crate::languages::commands::Role;

pub(super) fn finish_here(path: Path<'_>) -> String {
    let [end, back] = [Role::End, Role::Return].map(|role| path.world.commands.role_name(role));
    format!("finish with '{end}', '{back}' or a jump after this")
}

pub(super) fn report_stranded(path: Path<'_>, end: Site, call: Site, findings: &mut Findings<'_>) {
    findings.report(Code::StrandedCaller, end, "The shared script ends while its caller still waits", |warning| {
        let fix = format!("put '{}' before this", path.world.commands.role_name(Role::ReturnShared));
        path.show(path.mention(warning, call, "this waits for ever")).help(fix)
    });
}

/// The instruction at the cursor, past any padding. None where the path cannot go on.
pub(super) fn fetch<'d, 'w>(
    decoded: &'d Decoded<'w>,
    path: Path<'_>,
    cursor: &mut Cursor,
    findings: &mut Findings<'_>,
) -> Option<Cow<'d, Instruction<'w>>> {
    let (world, arrival) = (decoded.world, cursor.site);
    let file = world.file(arrival.file);
    cursor.site.offset = file.after_padding(arrival.offset);
    let site = cursor.site;
    // Two zero bytes are a command that does nothing.
    let is_in_step = (site.offset.0 - arrival.offset.0).is_multiple_of(2);
    let (lint, message) = match (file.content(site.offset), decoded.instruction(site)) {
        (Some(Content::Movement), _) => (Code::MovementAsCode, "The script goes on into movements"),
        (Some(_), _) if !is_in_step => (Code::FallsOffEnd, "The script runs on into padding"),
        (_, Ok(instruction)) => return Some(instruction),
        (_, Err(fault)) if matches!(fault.problem, Problem::UnknownOpcode(_) | Problem::UnknownMode(..)) => {
            return None;
        }
        (_, Err(_)) => (Code::FallsOffEnd, "The script runs off the end of the file"),
    };
    let runs_on = cursor
        .from
        .and_then(|from| world.instruction(from))
        .is_some_and(|last| last.end == arrival.offset && last.flow().continues());
    let slot = file.table.iter().flat_map(|table| &table.entries).position(|entry| *entry == arrival.offset);
    let blamed = cursor.from.or(slot.map(|index| Site::of_slot(site.file, index))).unwrap_or(site);
    findings.report(lint, blamed, message, |mut warning| {
        if lint == Code::MovementAsCode {
            warning = path.mention(warning, site, "the game takes this for a command");
        }
        path.show(warning).help(match lint {
            _ if runs_on => finish_here(path),
            Code::MovementAsCode => {
                format!(
                    "name a label of commands; movements are for '{}'",
                    world.commands.role_name(Role::ApplyMovement)
                )
            }
            _ => "put the commands to run after the label".into(),
        })
    });
    None
}
