//! Scenes that can never play, because nothing in the whole game does what they wait for.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Scope;
use crate::analysis::usage::{Action, Subject, Use};
use crate::base::diagnostic::{Code, Diagnostic, Place};
use crate::base::game::{Condition, FlagId};
use crate::languages::commands::Commands;
use crate::workspace::model::{Compilation, Usage};

/// More values than this are not worth listing.
const MOST_LISTED: usize = 12;
/// Of the other files that wait for the same thing.
const MOST_SHOWN: usize = 3;

/// What a flag or variable can hold. A flag that is set holds 1.
enum Given {
    Values(BTreeSet<u16>),
    Anything,
}

/// Says nothing where some uses are unknown, since any of those could be the one that is missing.
pub(super) fn check(compilation: &Compilation<'_>, commands: &Commands, scope: &Scope) -> Vec<Diagnostic> {
    let usage = Usage::of(compilation, commands);
    if usage.gap.is_some() {
        return Vec::new();
    }
    let is_story = |subject: Subject| match subject {
        Subject::Flag(flag) => flag != FlagId::NONE && commands.saved_flags().contains(&flag.0),
        Subject::Variable(variable) => commands.variables().saved.contains(&variable.0),
        Subject::Script(_) => false,
    };
    let mut waits: Vec<&Use> =
        usage.in_game().filter(|used| is_story(used.subject) && awaited(used).is_some()).collect();
    let is_in_scope = |wait: &Use| wait.file().is_some_and(|file| scope.covers(file));
    let in_question: FxHashSet<_> = waits.iter().filter(|wait| is_in_scope(wait)).map(|wait| wait.subject).collect();
    waits.retain(|wait| in_question.contains(&wait.subject));
    waits.retain(|wait| usage.vocabulary.ranges_with(wait.subject).all(|range| !range.is_unchecked));

    // Everything starts at 0 in a new game.
    let mut given: FxHashMap<_, _> = waits.iter().map(|wait| (wait.subject, Given::Values([0].into()))).collect();
    usage.in_game().for_each(|used| note(used, &mut given));
    waits.retain(|wait| !can_happen(wait, &given[&wait.subject]));
    if !waits.iter().any(|wait| is_in_scope(wait)) {
        return Vec::new();
    }
    usage.in_code().iter().for_each(|used| note(used, &mut given));

    // All who wait for one thing have one cause.
    let mut groups = IndexMap::<_, Vec<&Use>>::new();
    waits.into_iter().for_each(|wait| groups.entry((wait.subject, awaited(wait))).or_default().push(wait));
    let findings = groups.into_values().filter_map(|group| {
        let Given::Values(values) = &given[&group[0].subject] else { return None };
        let mut warning = finding(group[0], values, &usage);
        let mut files = FxHashSet::from_iter([group[0].file()]);
        let others = group.iter().filter(|other| files.insert(other.file()));
        let others = others.filter(|other| is_in_scope(other)).take(MOST_SHOWN);
        warning.related.extend(others.filter_map(|other| match other.place {
            Place::Text(span) => Some((span, "this waits for it too".into())),
            Place::Nowhere | Place::File(_) => None,
        }));
        warning.notes.extend((group.len() > 1).then(|| format!("{} places wait for this", group.len())));
        Some(warning)
    });
    findings.collect()
}

/// The test that a use makes, as a condition on a value.
fn awaited(used: &Use) -> Option<(Condition, u16)> {
    use Condition::{Different, Equal, Greater, GreaterEqual, Less, LessEqual};
    // A jump over a scene has the opposite condition, so either form waits for the same.
    match used.action {
        Action::Tests => Some((Equal, 1)),
        Action::Triggers(value) | Action::Compares(value, Some(Equal | Different)) => Some((Equal, value)),
        Action::Compares(value, Some(GreaterEqual | Less)) => Some((GreaterEqual, value)),
        Action::Compares(value, Some(Greater | LessEqual)) => Some((Greater, value)),
        _ => None,
    }
}

fn can_happen(wait: &Use, given: &Given) -> bool {
    let (Given::Values(values), Some((condition, wanted))) = (given, awaited(wait)) else { return true };
    values.iter().any(|value| condition.holds(value.cmp(&wanted)))
}

fn note(used: &Use, given: &mut FxHashMap<Subject, Given>) {
    let value = match used.action {
        Action::Assigns(value) => Some(value),
        Action::Sets | Action::Hides => Some(1),
        Action::Writes | Action::Passes | Action::InCode { may_write: true } => None,
        _ => return,
    };
    for number in used.numbers() {
        match (given.get_mut(&used.subject.numbered(number)), value) {
            (Some(Given::Values(values)), Some(value)) => _ = values.insert(value),
            (Some(given), None) => *given = Given::Anything,
            _ => {}
        }
    }
}

fn finding(wait: &Use, values: &BTreeSet<u16>, usage: &Usage<'_>) -> Diagnostic {
    let name = match usage.vocabulary.names_of(wait.subject).last() {
        Some(name) => name.to_string(),
        None => format!("{:#06X}", wait.subject.number()),
    };
    let see = format!("'rotom-build refs {name}' lists its uses");
    let mut warning = match (wait.subject, awaited(wait)) {
        (Subject::Variable(_), Some((condition, value))) => {
            let wanted = match condition {
                Condition::Equal => format!("the value {value}"),
                Condition::Greater => format!("a value above {value}"),
                _ => format!("a value of {value} or more"),
            };
            let listed = values.iter().take(MOST_LISTED).map(u16::to_string);
            let listed: Vec<_> = listed.chain((values.len() > MOST_LISTED).then(|| "…".into())).collect();
            let is_trigger = matches!(wait.action, Action::Triggers(_));
            Diagnostic::new(Code::ValueNeverGiven, format!("Nothing ever gives '{name}' {wanted}"))
                .label(if is_trigger { "so this never starts its script" } else { "so this always goes the same way" })
                .note(format!("it can only be {}", listed.join(", ")))
                .help(format!("set it in the scene that comes before; {see}"))
        }
        _ => Diagnostic::new(Code::FlagNeverSet, format!("'{name}' is tested, and nothing ever sets it"))
            .label("so this always goes the same way")
            .help(format!("set it in the scene that it stands for; {see}")),
    };
    warning.place = wait.place;
    warning
}
