//! How a path ends: what it leaves open, and what it runs into when it does not end.

use super::World;
use super::findings::Findings;
use super::input::{Content, Site};
use super::state::Held;
use super::trail::Path;
use super::walk::Cursor;
use crate::analysis::decode::{Instruction, Problem};
use crate::base::diagnostic::Code;
use crate::languages::commands::Role;

/// The tree's own name for a command.
fn command(path: Path<'_>, role: Role) -> &'static str {
    path.world.commands.role(role).map_or(role.key(), |command| command.name.as_str())
}

pub(super) fn finish_here(path: Path<'_>) -> String {
    format!("finish with '{}', '{}' or a jump after this", command(path, Role::End), command(path, Role::Return))
}

pub(super) fn check_end(path: Path<'_>, cursor: &Cursor, findings: &mut Findings<'_>) {
    if let Held::Since(lock) = cursor.state.lock {
        findings.report(
            Code::UnreleasedLock,
            cursor.site,
            "The script ends with everyone on the map still locked",
            |warning| {
                let fix = format!("put '{}' before this", command(path, Role::ReleaseAll));
                path.show(path.mention(warning, lock, "locked here")).help(fix)
            },
        );
    }
    if let Held::Since(opened) = cursor.state.dialog {
        findings.report(Code::OpenMessage, cursor.site, "The script ends with the dialog box still open", |warning| {
            let fix = format!("put '{}' before this", command(path, Role::CloseMessage));
            path.show(path.mention(warning, opened, "the box is open from here on")).help(fix)
        });
    }
}

pub(super) fn report_stranded(path: Path<'_>, end: Site, call: Site, findings: &mut Findings<'_>) {
    findings.report(Code::StrandedCaller, end, "The shared script ends while its caller still waits", |warning| {
        let fix = format!("put '{}' before this", command(path, Role::ReturnShared));
        path.show(path.mention(warning, call, "this waits for ever")).help(fix)
    });
}

pub(super) fn check_close(path: Path<'_>, instruction: &Instruction, cursor: &Cursor, findings: &mut Findings<'_>) {
    let closes = matches!(instruction.role(), Some(Role::CloseMessage | Role::HoldMessage));
    if !closes || cursor.state.dialog.is_held() != Some(false) || cursor.cases.are_all_missed() {
        return;
    }
    findings.report(Code::NoOpenMessage, cursor.site, "There is no dialog box to close here", |warning| {
        let warning = match cursor.state.dialog {
            Held::Until(closed) => path.mention(warning, closed, "it is closed here already"),
            _ => warning.label("no message has been shown"),
        };
        path.show(warning).help("close the box only on the paths that show a message")
    });
}

/// The instruction at the cursor, past any padding. None where the path cannot go on.
pub(super) fn fetch<'w>(
    world: &World<'w>,
    path: Path<'_>,
    cursor: &mut Cursor,
    findings: &mut Findings<'_>,
) -> Option<Instruction<'w>> {
    let arrival = cursor.site;
    let file = world.file(arrival.file);
    cursor.site.offset = file.after_padding(arrival.offset);
    let site = cursor.site;
    // Two zero bytes are a command that does nothing.
    let is_in_step = (site.offset.0 - arrival.offset.0).is_multiple_of(2);
    let (lint, message) =
        match (file.content(site.offset), Instruction::read(world.commands, &file.program.bytes, site.offset)) {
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
                format!("name a label of commands; movements are for '{}'", command(path, Role::ApplyMovement))
            }
            _ => "put the commands to run after the label".into(),
        })
    });
    None
}
