//! What a script may do, and has to do, given what starts it.
//!
//! A slot that an init script names is followed once more for each such trigger, and each path only
//! until it has met the trigger's rule or broken it.

use rustc_hash::FxHashMap;

use super::World;
use super::findings::Findings;
use super::input::Site;
use super::state::State;
use super::step::Step;
use super::trail::Path;
use crate::analysis::decode::Stored;
use crate::base::diagnostic::Code;
use crate::base::effect::{Effect, Resource, Value};
use crate::base::game::VarId;
use crate::formats::bytecode::{self, InitRow};

#[derive(Clone, Copy, Debug)]
pub(super) struct Trigger {
    /// Its place in the init script.
    site: Site,
    kind: Kind,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    /// On a transition, a load or a resume, by that name. The script runs to its end at once, without
    /// the task that holds a script's local variables, buffers and windows.
    Immediate(&'static str),
    /// The script starts in every frame in which this row of the frame table holds.
    Frame(InitRow),
}

/// The triggers of each script, by the place where it starts.
pub(super) fn by_script(world: &World<'_>) -> FxHashMap<Site, Vec<Trigger>> {
    let mut triggers = FxHashMap::<_, Vec<_>>::default();
    for map in &world.maps {
        let Some((file, init)) = map.init.and_then(|file| Some((file, world.file(file).init.as_ref()?))) else {
            continue;
        };
        let immediate = init.entries.iter().filter_map(|entry| match entry.trigger {
            bytecode::Trigger::Transition(id) => Some((id, entry.offset, Kind::Immediate("transition"))),
            bytecode::Trigger::Load(id) => Some((id, entry.offset, Kind::Immediate("load"))),
            bytecode::Trigger::Resume(id) => Some((id, entry.offset, Kind::Immediate("resume"))),
            bytecode::Trigger::FrameTable => None,
        });
        for (id, offset, kind) in
            immediate.chain(init.rows.iter().map(|row| (row.script, row.offset, Kind::Frame(*row))))
        {
            let Some((script, slot)) = world.resolve(id, map.script) else { continue };
            let Some(start) = world.file(script).table.as_ref().and_then(|table| table.entry(slot)) else { continue };
            let (site, known) =
                (Site { file, offset }, triggers.entry(Site { file: script, offset: start }).or_default());
            if known.iter().all(|trigger: &Trigger| trigger.site != site) {
                known.push(Trigger { site, kind });
            }
        }
    }
    triggers
}

impl Trigger {
    /// Adds what is known as the script starts.
    pub fn assume(&self, state: &mut State) {
        if let Kind::Frame(row) = self.kind
            && row.value < VarId::FIRST.0
        {
            state.assume_value(row.variable, row.value, self.site);
        }
    }

    /// False once the path has met the rule, or broken it.
    pub fn step(&self, step: Step<'_>, findings: &mut Findings<'_>) -> bool {
        if step.instruction.has(Effect::Unknown) {
            return false;
        }
        match self.kind {
            Kind::Frame(row) => !step.effects().any(|effect| settles(row, effect, step)),
            Kind::Immediate(name) => {
                let forbidden = step.effects().find_map(|effect| needs_task(effect, step));
                forbidden.inspect(|what| self.report_forbidden(name, what, step, findings)).is_none()
            }
        }
    }

    fn report_forbidden(&self, name: &str, (what, fix): &(String, &str), step: Step<'_>, findings: &mut Findings<'_>) {
        findings.report(Code::WrongTrigger, step.site, &format!("An on-{name} script cannot {what}"), |warning| {
            let warning = warning.note("it runs while the map loads, so this hangs the game or uses stray memory");
            step.path.show_labels(step.path.mention(warning, self.site, "started here")).help(*fix)
        });
    }

    /// The script ends at `end`, and has not met the rule.
    pub fn check_end(&self, path: Path<'_>, end: Site, findings: &mut Findings<'_>) {
        let Kind::Frame(row) = self.kind else { return };
        let name = path.world.name_at(self.site).map_or_else(|| row.variable.to_string(), str::to_owned);
        let message = format!("The script ends with '{name}' unchanged, so it starts again at once");
        findings.report(Code::EndlessFrameScript, end, &message, |warning| {
            path.show(path.mention(warning, self.site, "this starts it before the player can move"))
                .help(format!("give '{name}' another value on this path, or warp to another map"))
        });
    }
}

/// Whether the row may no longer start its script after this.
fn settles(row: InitRow, effect: Effect<Stored>, step: Step<'_>) -> bool {
    match effect {
        Effect::Assign { variable, value: Value::Literal(value) } if variable.variable() == row.variable => {
            value.word() != row.value
        }
        // A battle comes back to the same map.
        Effect::LeaveMap => !step.instruction.has(Effect::Battle),
        _ => effect.written().is_some_and(|variable| [row.variable.0, row.value].contains(&variable.word())),
    }
}

/// What this does that needs a script's task, to follow "cannot", and what to do instead.
fn needs_task(effect: Effect<Stored>, step: Step<'_>) -> Option<(String, &'static str)> {
    let variable = if let Effect::Read(variable) = effect { Some(variable) } else { effect.written() };
    if let Some(variable) = variable.filter(|it| step.world.commands.variables().local.contains(&it.word())) {
        let name = step.world.name_at(step.site.at(variable.offset));
        let name = name.map_or_else(|| variable.variable().to_string(), |name| format!("'{name}'"));
        let fix = "use a saved variable, such as one of those that the game clears on leaving the map";
        return Some((format!("use the local variable {name}"), fix));
    }
    let what = match effect {
        Effect::Show(_) | Effect::Open(Resource::Dialog) | Effect::EnsureOpen(Resource::Dialog) => {
            "show a message".into()
        }
        Effect::OpenMenu { .. } => "show a menu".into(),
        Effect::FillBuffer(Some(_)) => "fill a text buffer".into(),
        Effect::EnsureOpen(Resource::Movement) => "start a movement".into(),
        Effect::CallShared { .. } => "call a shared script".into(),
        // A count of frames runs out in the loop that runs the script.
        Effect::Block if step.effects().any(|effect| matches!(effect, Effect::Pause(_))) => return None,
        // A command with modes waits only in some of them.
        Effect::Block if step.instruction.command.layouts.len() > 1 => return None,
        Effect::EnsureOpen(Resource::Fade) => return None,
        Effect::Open(_) | Effect::EnsureOpen(_) | Effect::Block | Effect::NeedTask | Effect::Overwrite(_) => {
            format!("run '{}'", step.instruction.command.name)
        }
        _ => return None,
    };
    Some((what, "move this to a script that the frame table starts"))
}
