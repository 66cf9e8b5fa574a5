//! What depends on the paths through a file: shorter forms that are safe, and code that runs astray.

use rustc_hash::FxHashMap;

use super::lower::Lowered;
use super::scope::Scope;
use super::step::{GENERATED, Op, Step, number};
use super::syntax::Name;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Symbol;
use crate::languages::asm::Argument;
use crate::languages::commands::{Piece, Role};

/// Steps are known by their position. The one past the last is the end of the file.
pub(super) struct Flow<'s, 'a> {
    steps: &'s [Step<'a>],
    labels: FxHashMap<Symbol, usize>,
}

fn goes_on(step: &Step) -> bool {
    match &step.op {
        Op::Piece(Piece::Command(command, _)) => !command.ends,
        Op::Piece(Piece::Movement(..)) => false,
        Op::Piece(Piece::Opaque(_)) | Op::Label(_) | Op::Align(_) | Op::Removed => true,
        Op::Data(..) | Op::Action(_) | Op::Unreachable => false,
    }
}

fn calls(step: &Step) -> bool {
    matches!(step.role(), Some(Role::Call | Role::CallIf))
}

/// Marks the `seeds` and all that `next` leads to from them.
fn spread<I: Iterator<Item = usize>>(
    length: usize,
    seeds: impl Iterator<Item = usize>,
    next: impl Fn(usize) -> I,
) -> Vec<bool> {
    let mut marked = vec![false; length + 1];
    let mut pending: Vec<_> = seeds.collect();
    while let Some(at) = pending.pop() {
        if !std::mem::replace(&mut marked[at], true) && at < length {
            pending.extend(next(at));
        }
    }
    marked
}

impl<'s, 'a> Flow<'s, 'a> {
    pub fn new(steps: &'s [Step<'a>]) -> Flow<'s, 'a> {
        let labels = steps.iter().enumerate().filter_map(|(at, step)| match step.op {
            Op::Label(name) => Some((name, at)),
            _ => None,
        });
        Flow { steps, labels: labels.collect() }
    }

    fn targets(&self, at: usize) -> impl Iterator<Item = usize> {
        self.steps[at].targets().filter_map(|target| match target {
            Argument::Name(name, _) => self.labels.get(&name).copied(),
            _ => None,
        })
    }

    /// A call leads both to its callee and to what follows it.
    fn successors(&self, at: usize) -> impl Iterator<Item = usize> {
        self.targets(at).chain(goes_on(&self.steps[at]).then_some(at + 1))
    }

    fn matching(&self, test: impl Fn(&Step) -> bool) -> impl Iterator<Item = usize> {
        (0..self.steps.len()).filter(move |at| test(&self.steps[*at]))
    }

    /// The steps that can run after one that `starts`, with none that `stops` between.
    pub fn after(&self, starts: impl Fn(&Step) -> bool, stops: impl Fn(&Step) -> bool) -> Vec<bool> {
        let seeds = self.matching(starts).flat_map(|at| self.successors(at));
        self.onward(seeds, stops)
    }

    fn onward(&self, seeds: impl Iterator<Item = usize>, stops: impl Fn(&Step) -> bool) -> Vec<bool> {
        spread(self.steps.len(), seeds, |at| {
            (!stops(&self.steps[at])).then(|| self.successors(at)).into_iter().flatten()
        })
    }

    fn predecessors(&self) -> Vec<Vec<usize>> {
        let mut predecessors = vec![Vec::new(); self.steps.len() + 1];
        for at in 0..self.steps.len() {
            self.successors(at).for_each(|next| predecessors[next].push(at));
        }
        predecessors
    }

    /// The steps from which one of the `goals` can be reached.
    fn leading_to(&self, predecessors: &[Vec<usize>], goals: impl Iterator<Item = usize>) -> Vec<bool> {
        spread(self.steps.len(), goals, |at| predecessors[at].iter().copied())
    }

    /// Any label may be in a table that comes from another file.
    fn entry_points(&self, lowered: &Lowered, entries: &[Name]) -> Vec<usize> {
        if lowered.table.is_none() {
            return entries.iter().filter_map(|name| self.labels.get(&name.symbol).copied()).collect();
        }
        self.labels.iter().filter(|(name, _)| !name.as_str().starts_with(GENERATED)).map(|(_, at)| *at).collect()
    }
}

/// Only a command with a role is known to change nothing but the variables that it names.
fn may_change_anything(step: &Step) -> bool {
    use Role::{BlackOut, CallShared, ReturnShared, StartShared, Warp};
    let runs_other_code =
        |role: Role| role.shows_menu() || matches!(role, CallShared | StartShared | ReturnShared | Warp | BlackOut);
    match step.op {
        Op::Piece(_) => {
            step.role().is_none_or(runs_other_code)
                || step.targets().any(|target| !matches!(target, Argument::Name(..)))
        }
        Op::Data(..) | Op::Action(_) => true,
        _ => false,
    }
}

/// A `CallIf` has no way out of its `match`, so it serves only while the later cases still fail.
pub(super) fn shorten_case_calls(lowered: &mut Lowered) {
    if lowered.case_calls.is_empty() {
        return;
    }
    let flow = Flow::new(&lowered.steps);
    let predecessors = flow.predecessors();
    let unknown = flow.leading_to(&predecessors, flow.matching(may_change_anything));
    let mut writers = FxHashMap::<_, Vec<_>>::default();
    for (at, step) in flow.steps.iter().enumerate() {
        for (_, variable) in step.operands().filter(|(kind, _)| kind.is_written()) {
            writers.entry(number(variable)).or_default().push(at);
        }
    }
    let mut calls = std::mem::take(&mut lowered.case_calls);
    calls.sort_by_key(|call| call.subject);
    let mut is_safe = Vec::new();
    for group in calls.chunk_by(|a, b| a.subject == b.subject) {
        let writers = writers.remove(&Some(group[0].subject.0.into())).unwrap_or_default();
        let changes = flow.leading_to(&predecessors, writers.into_iter());
        is_safe.extend(
            group.iter().map(|call| flow.labels.get(&call.target).is_some_and(|&at| !unknown[at] && !changes[at])),
        );
    }
    for (call, _) in calls.into_iter().zip(is_safe).filter(|(_, is_safe)| *is_safe) {
        for (step, op) in lowered.steps[call.first_step..].iter_mut().zip([call.short, Op::Removed, Op::Removed]) {
            step.op = op;
        }
    }
}

/// Where the author has taken the touch screen on every way to a menu, it stays theirs to give back.
pub(super) fn share_touch_screen(lowered: &mut Lowered, entries: &[Name]) {
    let enters = |step: &Step| step.role() == Some(Role::TouchEnter);
    if lowered.touch_menus.is_empty()
        || lowered.steps.iter().filter(|step| enters(step)).count() <= lowered.touch_menus.len()
    {
        return;
    }
    let mut take = |at: usize| std::mem::replace(&mut lowered.steps[at].op, Op::Removed);
    let own: Vec<_> = lowered.touch_menus.iter().map(|steps| steps.map(|at| (at, take(at)))).collect();
    let flow = Flow::new(&lowered.steps);
    let leaves = |step: &Step| matches!(step.role(), Some(Role::TouchLeave | Role::CallShared));
    let may_leave = flow.leading_to(&flow.predecessors(), flow.matching(leaves));
    let after_leaving = (0..flow.steps.len()).filter(|&at| {
        leaves(&flow.steps[at]) || calls(&flow.steps[at]) && flow.targets(at).any(|callee| may_leave[callee])
    });
    let seeds = after_leaving.map(|at| at + 1).chain(flow.entry_points(lowered, entries));
    let outside = flow.onward(seeds, enters);
    let inside = flow.after(enters, leaves);
    for (at, op) in own.into_iter().filter(|[(start, _), _]| outside[*start] || !inside[*start]).flatten() {
        lowered.steps[at].op = op;
    }
}

/// Warns of code that a script can reach, and that goes on into movements or past the last byte.
pub(super) fn check_ends(lowered: &Lowered, entries: &[Name], scope: &mut Scope) {
    let steps = &lowered.steps[..];
    let is_code = |step: &&Step| matches!(step.op, Op::Piece(Piece::Command(..)));
    if let Some(first) = steps.iter().find(is_code).filter(|_| entries.is_empty() && lowered.table.is_none()) {
        let warning = Diagnostic::new(Code::NoScripts, "This file has no script, so nothing can run its code");
        scope.report(warning.at(first.span).help("put 'script Name #1:' above the first command"));
    }
    let action_at = |at: usize| match steps.get(at)?.op {
        Op::Action(name) => Some(name),
        _ => None,
    };
    let may_end = |step: &Step| !goes_on(step) || matches!(step.op, Op::Piece(Piece::Opaque(_)));
    let open_ends =
        (1..=steps.len()).filter(|&at| (at == steps.len() || action_at(at).is_some()) && !may_end(&steps[at - 1]));
    let open_ends: Vec<_> = open_ends.collect();
    if open_ends.is_empty() {
        return;
    }
    let flow = &Flow::new(steps);
    let may_return = |step: &Step| step.role() == Some(Role::Return) || matches!(step.op, Op::Data(..));
    let returns = &flow.leading_to(&flow.predecessors(), flow.matching(may_return));
    let reachable = spread(steps.len(), flow.entry_points(lowered, entries).into_iter(), |at| {
        let stays_away = steps[at].role() == Some(Role::Call) && flow.targets(at).any(|callee| !returns[callee]);
        flow.targets(at).chain((goes_on(&steps[at]) && !stays_away).then_some(at + 1))
    });
    for at in open_ends.into_iter().filter(|at| reachable[*at]) {
        let warning = match action_at(at).filter(|name| !name.as_str().starts_with(GENERATED)) {
            Some(name) => Diagnostic::new(Code::MovementAsCode, format!("The script runs on into the action '{name}'"))
                .also(steps[at].span, "the game takes these movements for commands"),
            None => Diagnostic::new(Code::FallsOffEnd, "The script runs off the end of the file"),
        };
        scope.report(warning.at(steps[at - 1].span).help("finish with 'End', 'Return' or a 'Jump' after this"));
    }
}
