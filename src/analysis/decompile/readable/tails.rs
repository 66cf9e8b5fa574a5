//! What the arms of a choice end with alike is written once, after it.

use super::node::{Body, Choice, Head, Node, depth, length, runs_on};

/// The last arm of an `if` whose arms all end the script could stand after it, unindented. It stays an arm up to
/// this many lines, and some more for each line that is saved.
const LONGEST_LAST_ARM: usize = 10;
const LINES_PER_LINE_SAVED: usize = 5;
const DEEPEST_LAST_ARM: usize = 2;
/// How many arms are tried as the one whose tail the others share.
const MOST_MODELS: usize = 8;

/// Takes the shared tail off the arms, and gives it.
pub(super) fn take_shared(choice: &mut Choice<Body>) -> Vec<Node> {
    let arms: Vec<&[Node]> = choice.arms.iter().map(|arm| &arm.to.nodes[..]).collect();
    let open: Vec<_> = (0..arms.len()).filter(|arm| runs_on(arms[*arm])).collect();
    let (sharers, count) = match open[..] {
        [] => best_ending(&arms, choice.head == Head::If),
        [_] => return Vec::new(),
        // Every arm that goes on would run into the tail.
        [first, ..] => (open.clone(), open.iter().map(|arm| shared(arms[first], arms[*arm])).min().unwrap_or(0)),
    };
    let mut tail = Vec::new();
    for arm in sharers.into_iter().filter(|_| count > 0) {
        let nodes = &mut choice.arms[arm].to.nodes;
        tail = nodes.split_off(nodes.len() - count);
        while nodes.pop_if(|last| matches!(last, Node::Title(_))).is_some() {}
    }
    tail
}

/// The number of nodes that both end with.
fn shared(one: &[Node], other: &[Node]) -> usize {
    one.iter().rev().zip(other.iter().rev()).take_while(|(one, other)| one == other).count()
}

/// Of arms that never go on: those that share the ending which saves most lines, and its length in nodes.
fn best_ending(arms: &[&[Node]], is_if: bool) -> (Vec<usize>, usize) {
    let (mut most_saved, mut best) = (0, (Vec::new(), 0));
    for model in arms.iter().rev().take(MOST_MODELS) {
        let counts: Vec<_> = arms.iter().map(|arm| shared(model, arm)).collect();
        let mut sorted = counts.clone();
        sorted.sort_unstable_by(|one, other| other.cmp(one));
        sorted.dedup();
        for count in sorted {
            let sharers: Vec<_> = (0..arms.len()).filter(|arm| counts[*arm] >= count).collect();
            let tail = &model[model.len() - count..];
            let saved = (sharers.len() - 1) * length(tail);
            if saved > most_saved && !runs_on(tail) {
                (most_saved, best) = (saved, (sharers, count));
            }
        }
    }
    let longest = LONGEST_LAST_ARM + LINES_PER_LINE_SAVED * most_saved + best.1;
    let is_unwieldy = |arm: &&[Node]| length(arm) > longest || depth(arm) > DEEPEST_LAST_ARM;
    // Either of the last two arms can be made the last.
    if is_if && arms.iter().rev().take(2).any(is_unwieldy) { (Vec::new(), 0) } else { best }
}
