//! The flags and variables that nothing uses.

use rustc_hash::FxHashSet;

use crate::analysis::usage::Subject;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{FlagId, VarId};
use crate::base::source::Symbol;
use crate::workspace::model::{Compilation, Gap, Usage};
use crate::workspace::project::settings::StateKind;

pub(crate) struct Free {
    pub number: u16,
    pub names: Vec<Symbol>,
}

/// Of those that the save file keeps, in rising order. It refuses where some uses cannot be known.
pub(crate) fn free(kind: StateKind, compilation: &Compilation<'_>) -> Result<Vec<Free>, Vec<Diagnostic>> {
    let disk = &compilation.view.disk;
    let commands = compilation.view.project.commands(disk)?;
    let usage = Usage::of(compilation, &commands);
    if let Some(gap) = usage.gap {
        return Err(unknown_uses(gap).into());
    }
    let in_code = usage.in_code();
    let unusable = disk.unusable();
    if !unusable.is_empty() {
        return Err(unusable);
    }
    let uses = usage.in_game().chain(&in_code);
    let used: FxHashSet<_> = uses.flat_map(|used| used.numbers().map(|number| used.subject.numbered(number))).collect();
    let all: Vec<_> = match kind {
        StateKind::Flags => {
            commands.saved_flags().map(FlagId).filter(|it| *it != FlagId::NONE).map(Subject::Flag).collect()
        }
        StateKind::Variables => commands.variables().saved.clone().map(VarId).map(Subject::Variable).collect(),
    };
    let free = all.into_iter().filter(|it| !used.contains(it) && usage.vocabulary.ranges_with(*it).next().is_none());
    Ok(free.map(|it| Free { number: it.number(), names: usage.vocabulary.names_of(it).to_vec() }).collect())
}

pub(super) fn unknown_uses(gap: Gap) -> Diagnostic {
    let (cause, help) = match gap {
        Gap::Script(path) => (format!("'{path}' does not compile"), "mend the errors that 'rotom-build check' shows"),
        Gap::Events(Some(path)) => (
            format!("the events in '{path}' cannot be read"),
            "'rotom-build check' shows its error, if the file exists",
        ),
        Gap::Events(None) => {
            ("this tree's events cannot be read".into(), "if they are JSON files, set 'maps.events' in rotom.toml")
        }
        Gap::Code => ("the engine's source is not here".into(), "name its folders as 'story.code' in rotom.toml"),
    };
    Diagnostic::new(Code::UnknownUses, format!("Cannot tell what is free, since {cause}")).help(help)
}
