//! Numbers that the engine uses without checking them.

use super::World;
use super::findings::Findings;
use super::input::Site;
use super::trail::Path;
use crate::analysis::decode::Instruction;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::effect::Effect;
use crate::base::game::VarId;
use crate::languages::commands::Kind;

pub(super) fn check(path: Path<'_>, instruction: &Instruction, site: Site, findings: &mut Findings<'_>) {
    for (index, (operand, number)) in instruction.operands().enumerate() {
        if operand.kind.needs_variable() || operand.kind.is_flexible() {
            let site = site.at(instruction.offset_of(index));
            check_variable(path.world, operand.kind, number, site, findings, |warning| path.show_labels(warning));
        }
    }
    for effect in &instruction.effects {
        if let Effect::Pause(frames) = effect
            && frames.value == 0
        {
            findings.report_operand(Code::ZeroWait, site.at(frames.offset), "This waits 65,536 frames", |warning| {
                let warning = warning.label("the game counts down before it tests for 0");
                path.show_labels(warning).help("wait at least 1 frame, or remove the command")
            });
        }
    }
}

/// For an operand that is a variable, or may be one.
pub(super) fn check_variable(
    world: &World<'_>,
    kind: Kind,
    number: u32,
    site: Site,
    findings: &mut Findings<'_>,
    show_path: impl FnOnce(Diagnostic) -> Diagnostic,
) {
    let variables = world.commands.variables();
    if variables.get(number.into()).is_some() || kind.is_flexible() && number < VarId::FIRST.0.into() {
        return;
    }
    let name = world.name_at(site).map_or_else(|| number.to_string(), |name| format!("'{name}' ({number})"));
    let (label, fix) = match kind {
        _ if kind.is_written() => ("the game writes to this", "name a variable; a flag has commands of its own"),
        Kind::Read => ("the game reads a variable here", "name a variable; a flag has commands of its own"),
        _ => ("from 16384 up, the game reads a variable here", "put so large a value in a variable first"),
    };
    findings.report_operand(Code::NotAVariable, site, &format!("{name} is not a variable"), |warning| {
        show_path(warning.label(label).note(format!("variables are {variables}"))).help(fix)
    });
}
