//! The way that led to a finding.

use super::World;
use super::input::Site;
use super::values::{FACINGS, Known, Origin};
use crate::base::diagnostic::Diagnostic;
use crate::base::game::{Slot, YES};

const SHOWN_DECISIONS: usize = 3;
const SHOWN_LABELS: usize = 8;

/// A position in [`Trails`].
#[derive(Clone, Copy, Debug)]
pub(super) struct TrailId(usize);

#[derive(Clone, Copy, Debug)]
pub(super) enum Turn {
    /// A jump or a call arrives here.
    Enters(Site),
    /// A conditional jump or call that could have gone the other way, and a value that decides it.
    Decides { site: Site, taken: bool, value: Option<Known> },
}

/// The turns of every path from one slot. Each names the one before it.
pub(super) struct Trails {
    slot: Slot,
    turns: Vec<(Option<TrailId>, Turn)>,
}

impl Trails {
    pub fn new(slot: Slot, entry: Site) -> (Trails, TrailId) {
        (Trails { slot, turns: vec![(None, Turn::Enters(entry))] }, TrailId(0))
    }

    pub fn extend(&mut self, trail: TrailId, turn: Turn) -> TrailId {
        self.turns.push((Some(trail), turn));
        TrailId(self.turns.len() - 1)
    }

    pub fn path<'t>(&'t self, world: &'t World<'t>, end: TrailId) -> Path<'t> {
        Path { world, trails: self, end }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Path<'t> {
    pub world: &'t World<'t>,
    trails: &'t Trails,
    end: TrailId,
}

impl Path<'_> {
    /// From the last to the first.
    fn turns(self) -> impl Iterator<Item = Turn> {
        let turns = &self.trails.turns;
        std::iter::successors(Some(self.end), |at| turns[at.0].0).map(|at| turns[at.0].1)
    }

    /// Points at another statement that plays a part.
    pub fn mention(self, diagnostic: Diagnostic, site: Site, label: &str) -> Diagnostic {
        match self.world.statement(site) {
            Some(span) if diagnostic.related.iter().any(|(shown, _)| *shown == span) => diagnostic,
            Some(span) if diagnostic.span().is_some_and(|own| span.contains(own)) => diagnostic,
            Some(span) => diagnostic.also(span, label),
            None => diagnostic.note(format!("at offset {}: {label}", site.offset)),
        }
    }

    /// Adds the last decisions and the labels on the way.
    pub fn show(self, mut diagnostic: Diagnostic) -> Diagnostic {
        let decisions = self.turns().filter_map(|turn| match turn {
            Turn::Decides { site, taken, value } => Some((site, taken, value)),
            Turn::Enters(_) => None,
        });
        let decisions: Vec<_> = decisions.take(SHOWN_DECISIONS).collect();
        for (site, taken, value) in decisions.into_iter().rev() {
            diagnostic = self.mention(diagnostic, site, &self.decision(site, taken, value));
        }
        self.show_labels(diagnostic)
    }

    pub fn show_labels(self, diagnostic: Diagnostic) -> Diagnostic {
        let entered = self.turns().filter_map(|turn| match turn {
            Turn::Enters(site) if self.world.file(site.file).program.labels.is_empty() => Some(site.offset.to_string()),
            Turn::Enters(site) => self.world.label(site).map(|label| label.name.to_string()),
            Turn::Decides { .. } => None,
        });
        let mut labels: Vec<_> = entered.collect();
        labels.reverse();
        labels.dedup();
        if labels.len() > SHOWN_LABELS {
            labels.splice(1..=labels.len() - SHOWN_LABELS, ["...".to_owned()]);
        }
        diagnostic.note(format!("path from slot {}: {}", self.trails.slot, labels.join(" -> ")))
    }

    /// A jump that the compiler made is not described: a Rotom `if` jumps when its condition fails.
    fn decision(self, site: Site, taken: bool, value: Option<Known>) -> String {
        let target = self.world.instruction(site).and_then(|instruction| instruction.flow().target());
        let way = match target.and_then(|target| self.world.label(site.at(target))) {
            Some(label) if taken => format!("goes to '{}'", label.name),
            Some(label) => format!("does not go to '{}'", label.name),
            None => {
                return value
                    .map_or("the path depends on this test".into(), |it| format!("on this path, {}", meaning(it)));
            }
        };
        match value {
            Some(known) => format!("the path {way} when {}", meaning(known)),
            None => format!("the path {way}"),
        }
    }
}

fn meaning(Known { value, origin }: Known) -> String {
    match origin {
        Origin::Answer => format!("the answer is {}", if value == YES { "yes" } else { "no" }),
        Origin::Facing => format!("the player faces {}", FACINGS[usize::from(value)]),
        Origin::Flag => format!("the flag is {}", if value == 0 { "clear" } else { "set" }),
        Origin::Cancel => "the player presses B".into(),
        Origin::Room | Origin::Gift => format!("there is {}", if value == 0 { "no room" } else { "room" }),
        Origin::Operand(_) | Origin::Result => format!("the value is {value}"),
    }
}
