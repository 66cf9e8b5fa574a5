//! Loops in which the game never gets to draw another frame.

use super::World;
use super::findings::Findings;
use super::input::Site;
use super::state::Access;
use super::trail::{TrailId, Trails};
use crate::base::diagnostic::Code;
use crate::base::flow::{Direction, Graph};

/// A basic block on one kind of path: the commands from one place where paths meet to the next.
pub(super) struct Block {
    start: Site,
    trail: TrailId,
    pub last: Site,
    /// The blocks that can follow.
    pub next: Vec<usize>,
    pub waits: bool,
    /// It ends in a test of something other than a comparison.
    pub tests_the_world: bool,
    pub accesses: Vec<Access>,
}

impl Block {
    pub fn new(start: Site, trail: TrailId) -> Block {
        let (next, accesses) = Default::default();
        Block { start, trail, last: start, next, waits: false, tests_the_world: false, accesses }
    }
}

pub(super) fn check(
    world: &World<'_>,
    blocks: &[Block],
    trails: &Trails,
    findings: &mut Findings<'_>,
    budget: &mut usize,
) {
    let can_escape = std::cell::LazyCell::new(|| can_escape(blocks));
    each_busy_cycle(blocks, |cycle| {
        *budget = budget.saturating_sub(cycle.len());
        let why = match cycle {
            _ if *budget == 0 => return,
            [first, ..] if !can_escape[*first] => "no path leads out of the loop",
            _ if tests_never_change(cycle.iter().map(|at| &blocks[*at])) => "nothing in the loop changes what it tests",
            _ => return,
        };
        let members = cycle.iter().map(|at| &blocks[*at]);
        let Some((first, last)) = members.clone().min_by_key(|it| it.start).zip(members.max_by_key(|it| it.last))
        else {
            return;
        };
        findings.report(Code::EndlessLoop, last.last, "This loop never ends, and no command in it waits", |warning| {
            let path = trails.path(world, first.trail);
            let warning = path.mention(warning.note(why), first.start, "it starts again here");
            path.show(warning).help("change the tested value inside the loop, or wait a frame in it")
        });
    });
}

/// Calls `visit` for the cycle that each back edge closes among the blocks that do not wait.
fn each_busy_cycle(blocks: &[Block], mut visit: impl FnMut(&[usize])) {
    // For each block, how many of its ways on have been tried, and its place on the stack.
    let (mut tried, mut depth) = (vec![0; blocks.len()], vec![None; blocks.len()]);
    let mut stack = Vec::new();
    for start in 0..blocks.len() {
        stack.push(start);
        while let Some(&at) = stack.last() {
            depth[at] = Some(stack.len() - 1);
            let Some(&next) = blocks[at].next.get(tried[at]).filter(|_| !blocks[at].waits) else {
                depth[at] = None;
                stack.pop();
                continue;
            };
            tried[at] += 1;
            match depth[next] {
                Some(first) => visit(&stack[first..]),
                None => stack.push(next),
            }
        }
    }
}

/// For each block, whether a wait or an end can follow it.
fn can_escape(blocks: &[Block]) -> Vec<bool> {
    let edges = blocks.iter().enumerate().flat_map(|(at, block)| block.next.iter().map(move |next| (at, *next)));
    let escapes = (0..blocks.len()).filter(|at| blocks[*at].waits || blocks[*at].next.is_empty());
    Graph::new(blocks.len(), edges).reach(Direction::Backward, escapes, |_| false)
}

/// A cycle that has been run once is then run for ever.
fn tests_never_change<'s>(mut cycle: impl Iterator<Item = &'s Block> + Clone) -> bool {
    let accesses: rustc_hash::FxHashSet<Access> =
        cycle.clone().flat_map(|block| block.accesses.iter().copied()).collect();
    let changes = |access: &Access| match *access {
        Access::Reads(subject) => accesses.contains(&Access::Writes(subject)),
        Access::Writes(_) => false,
        Access::Unknown => true,
    };
    !accesses.iter().any(changes) && !cycle.any(|block| block.tests_the_world)
}
