//! The lists of movements that commands point to.

use super::findings::Findings;
use super::input::{Content, ScriptFile, Site};
use super::trail::Path;
use crate::analysis::decode::{Instruction, Step};
use crate::base::diagnostic::Code;
use crate::base::game::MovementId;
use crate::formats::bytecode::{Offset, Width};
use crate::languages::commands::Kind;

pub(super) fn check(path: Path<'_>, instruction: &Instruction, site: Site, findings: &mut Findings<'_>) {
    let world = path.world;
    let file = world.file(site.file);
    for (_, offset) in instruction.targets().filter(|(kind, _)| *kind == Kind::Action) {
        let list = site.at(offset);
        let name = || world.label(list).map_or_else(|| "The list".into(), |label| format!("'{}'", label.name));
        let start = file.after_padding(offset);
        if matches!(file.content(start), Some(Content::Code) | None) {
            findings.report(Code::CodeAsMovement, site, &format!("{} is not a list of movements", name()), |warning| {
                let warning = path.mention(warning, site.at(start), "the game takes this for a movement");
                path.show_labels(warning).help("name a label that movements follow")
            });
        } else if !(start.0 - offset.0).is_multiple_of(Step::BYTES as u32) {
            findings.report(
                Code::MisalignedMovement,
                site.at(start),
                &format!("{} starts with padding", name()),
                |warning| {
                    path.show_labels(path.mention(warning, site, "applied here"))
                        .help("put the alignment before the label")
                },
            );
        } else if !offset.0.is_multiple_of(2) {
            findings.report(
                Code::MisalignedMovement,
                list,
                &format!("{} starts at an odd offset", name()),
                |warning| {
                    let fix = "put '.balign 4, 0' before the label; in Rotom, remove '#pragma unaligned'";
                    path.show_labels(path.mention(warning, site, "applied here")).help(fix)
                },
            );
        } else if let Some((last, next)) = unterminated(file, start) {
            let end = world.commands.movement_name(MovementId::END);
            findings.report(
                Code::UnterminatedMovement,
                site.at(last),
                &format!("{} has no '{end}'", name()),
                |mut warning| {
                    if let Some(label) = world.label(site.at(next)) {
                        warning = warning.also(label.span, "the movements run on into this");
                    }
                    path.show_labels(path.mention(warning, site, "applied here"))
                        .help(format!("put '{end}' after this"))
                },
            );
        }
    }
}

/// The last step of a list that is not closed, and the offset after it.
fn unterminated(file: &ScriptFile<'_>, start: Offset) -> Option<(Offset, Offset)> {
    let mut at = start;
    loop {
        let id = file.program.bytes.get(at.index()..).and_then(|rest| Width::U16.read(rest));
        if id == Some(MovementId::END.0.into()) {
            return None;
        }
        let next = Offset::new(at.index() + Step::BYTES);
        // Two lists may share their end, but one that is closed by another's has likely lost its own.
        let is_other_list = file.content(next) == Some(Content::Movement) && file.program.label_at(next).is_some();
        if is_other_list || !matches!(file.content(next), Some(Content::Movement | Content::Unknown)) {
            return Some((at, next));
        }
        at = next;
    }
}
