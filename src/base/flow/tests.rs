use super::Direction::{Backward, Forward};
use super::Flow::{Branch, Call, End, Jump, Next, Return};
use super::{Flow, Graph};

/// Two calls of the routine at 6, and one of the routine at 9, which never returns.
const CODE: [Flow<usize>; 10] = [Call(6), Next, Call(6), Next, Call(9), End, Branch(8), Next, Return, Jump(9)];

fn marked(nodes: &[bool]) -> Vec<usize> {
    (0..nodes.len()).filter(|node| nodes[*node]).collect()
}

#[test]
fn only_a_routine_that_returns_leads_past_its_call() {
    let reached = |graph: Graph| marked(&graph.reach(Forward, [0], |_| false));
    assert_eq!(reached(Graph::stepping_over_calls(&CODE)), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
    assert_eq!(reached(Graph::following_calls(&CODE)), [0, 1, 2, 3, 4, 6, 7, 8, 9]);
}

#[test]
fn a_node_that_stops_is_reached_but_not_passed() {
    let graph = Graph::stepping_over_calls(&CODE);
    assert_eq!(marked(&graph.reach(Backward, [8], |node| node == 6)), [6, 7, 8]);
}

#[test]
fn a_variable_is_live_through_the_routine_that_is_called_before_its_use() {
    let (writes, reads) = (1, 3);
    let transfer = |node, live: &bool| node == reads || *live && node != writes;
    let join = |known: &mut bool, live: &bool| *live && !std::mem::replace(known, true);
    let seeds = (0..=CODE.len()).map(|node| (node, false));
    let live = Graph::following_calls(&CODE).solve(Backward, seeds, transfer, join);
    let live: Vec<_> = live.into_iter().flatten().collect();
    // Both calls share the routine, so the variable also seems live on the way into the first.
    assert_eq!(marked(&live), [0, 1, 2, 6, 7, 8]);
}
