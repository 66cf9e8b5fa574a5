//! A forgotten `End` before other code. Running on past a label is common, so these look for signs
//! that the script was meant to stop.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::ends::finish_here;
use super::findings::{Finding, Findings};
use super::input::{Content, Site};
use super::resources::Held;
use super::state::Subject;
use super::step::Step;
use super::walk::Cursor;
use super::{FileId, World};
use crate::analysis::decode::{Flow, Instruction};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::effect::{Effect, Flag, Resource, Value};
use crate::base::game::FlagId;
use crate::base::source::Span;
use crate::languages::commands::Role;

/// How many commands after a label are searched for a value that is set twice.
const NEARBY: usize = 4;

fn stops(instruction: &Instruction) -> bool {
    matches!(instruction.flow(), Flow::End | Flow::Return)
}

/// The instruction at `last` ran before this step.
pub(super) fn check(step: Step<'_>, last: Site, cursor: &Cursor, findings: &mut Findings<'_>) {
    let Step { world, path, instruction: next, .. } = step;
    let lock = cursor.resources.get(Resource::Lock);
    let Some(label) = world.label(cursor.site).filter(|_| !stops(next)) else { return };
    let previous = step.file.and_then(|file| file.script.instructions.get(&last.offset));
    let Some(previous) = previous.filter(|it| it.end == next.offset && it.flow().continues()) else { return };
    let file = world.file(last.file);
    let slot = file.table.iter().flat_map(|table| table.slots()).find(|(_, entry)| *entry == next.offset);
    let is_released = || match lock {
        Held::Until(site) => world
            .instruction(site)
            .is_some_and(|it| it.has(Effect::Close(Resource::Lock)) || it.command.is(Role::BlackOut)),
        _ => false,
    };
    let is_mid_scene = matches!((previous.flow(), lock), (Flow::Branch(_), Held::Since(_)));
    let why = match slot {
        Some(_) if is_mid_scene => return,
        Some((slot, _)) => format!("the script of slot {slot} starts here"),
        None if previous.has(Effect::ReturnShared) => "this runs while the caller goes on".into(),
        None if (previous.has(Effect::Close(Resource::Lock)) || assigned(next).is_none()) && is_released() => {
            "this runs with nothing locked".into()
        }
        None if overwrites(world, previous, cursor.site) => "this sets again what has just been set".into(),
        None if cursor.callers.is_empty() && step.file.is_some_and(|it| it.routines.contains(&next.offset)) => {
            "this is a routine that other code calls".into()
        }
        None => return,
    };
    findings.report(Code::FallsOffEnd, last, &format!("The script runs on into '{}'", label.name), |warning| {
        path.show(warning.also(label.span, why)).help(finish_here(path))
    });
}

/// The flag or variable that an instruction gives a fixed value, and that value.
fn assigned(instruction: &Instruction) -> Option<(Subject, u16)> {
    instruction.effects.iter().find_map(|effect| match *effect {
        Effect::SetFlag { flag: Flag::Numbered(Value::Literal(flag)), to } => {
            Some((Subject::Flag(FlagId(flag.word())), to.into()))
        }
        Effect::Assign { variable, value: Value::Literal(value) } => Some((variable.into(), value.word())),
        _ => None,
    })
}

/// Whether the assignments that start at `start` undo `previous`.
fn overwrites(world: &World<'_>, previous: &Instruction, start: Site) -> bool {
    let Some((subject, value)) = assigned(previous) else { return false };
    let run = std::iter::successors(world.instruction(start), |it| world.instruction(start.at(it.end)));
    run.take(NEARBY).map_while(|it| assigned(&it)).any(|later| later.0 == subject && later.1 != value)
}

/// Slots that share a script have their labels on adjacent lines. With a gap, the first has lost its commands.
pub(super) fn check_empty_slots(world: &World<'_>, id: FileId, findings: &mut Findings<'_>) {
    let file = world.file(id);
    let (Some(table), Some(source)) = (&file.table, &file.source) else { return };
    let slots: LazyCell<FxHashSet<_>, _> = LazyCell::new(|| {
        (0..table.entries.len()).filter_map(|index| world.field(Site::of_slot(id, index))?.awaits).collect()
    });
    let have_gap = |first: Span, second: Span| {
        let between = source.text.get(first.range().end..second.range().start).filter(|_| first.file == source.path);
        between.is_some_and(|text| {
            text.split_inclusive('\n').skip(1).any(|line| line.trim_start_matches([' ', '\t']) == "\n")
        })
    };
    for pair in
        file.program.labels.windows(2).filter(|it| it[0].offset == it[1].offset && have_gap(it[0].span, it[1].span))
    {
        let site = Site { file: id, offset: pair[0].offset };
        let does_something =
            file.content(site.offset) == Some(Content::Code) && world.instruction(site).is_some_and(|it| !stops(&it));
        if does_something && pair.iter().all(|label| slots.contains(&label.name)) {
            let message = format!("'{}' has no commands, so it runs on into '{}'", pair[0].name, pair[1].name);
            let diagnostic = Diagnostic::new(Code::FallsOffEnd, message)
                .at(pair[0].span)
                .also(pair[1].span, "the script of another slot starts here")
                .help("end the script; to share the next one, remove the blank line between them");
            findings.add((Code::FallsOffEnd, site, 1), || vec![Finding { diagnostic, line: Some(pair[0].span) }]);
        }
    }
}
