//! Which blocks every way to a block passes through, and which blocks form loops.

use super::node::BlockId;

pub(super) struct Dominators {
    /// The blocks that a root reaches, each before those that it leads to, loops aside.
    pub order: Vec<BlockId>,
    pub rank: Vec<usize>,
    /// The nearest dominator. None for a root, and for a block that several roots lead to.
    pub parent: Vec<Option<BlockId>>,
    predecessors: Vec<Vec<BlockId>>,
    /// In a preorder of the dominator tree, each block and those below it have this range of numbers.
    subtree: Vec<std::ops::Range<usize>>,
}

impl Dominators {
    /// This is the algorithm of Cooper, Harvey and Kennedy.
    pub fn new(successors: &[Vec<BlockId>], is_root: &[bool]) -> Dominators {
        let count = successors.len();
        let order = reverse_postorder(successors, is_root);
        // One more block, with the lowest rank, leads to every root.
        let (top, mut rank, mut predecessors) = (count, vec![0; count + 1], vec![Vec::new(); count]);
        for (position, &block) in order.iter().enumerate() {
            rank[block] = position + 1;
            successors[block].iter().for_each(|next| predecessors[*next].push(block));
        }
        let mut parent: Vec<_> = is_root.iter().chain([&true]).map(|is_root| is_root.then_some(top)).collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &block in order.iter().filter(|block| !is_root[**block]) {
                let common = |mut one: BlockId, mut other: BlockId| {
                    while one != other {
                        let later = if rank[one] > rank[other] { &mut one } else { &mut other };
                        *later = parent[*later].unwrap_or(top);
                    }
                    one
                };
                // Taking the last first walks a long run of tests only once.
                let nearest =
                    predecessors[block].iter().rev().copied().filter(|it| parent[*it].is_some()).reduce(common);
                has_changed |= std::mem::replace(&mut parent[block], nearest) != nearest;
            }
        }
        let mut sizes = vec![1; count + 1];
        order.iter().rev().for_each(|&block| sizes[parent[block].unwrap_or(top)] += sizes[block]);
        let (mut subtree, mut next_free) = (vec![0..0; count], vec![0; count + 1]);
        for &block in &order {
            let above = parent[block].unwrap_or(top);
            subtree[block] = next_free[above]..next_free[above] + sizes[block];
            (next_free[above], next_free[block]) = (subtree[block].end, subtree[block].start + 1);
        }
        let parent = parent.into_iter().map(|parent| parent.filter(|it| *it != top)).collect();
        Dominators { order, rank, parent, predecessors, subtree }
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.subtree[above].contains(&self.subtree[below].start)
    }

    /// The blocks from which a loop starts again at this one.
    fn latches(&self, header: BlockId) -> impl Iterator<Item = BlockId> {
        self.predecessors[header].iter().copied().filter(move |from| self.dominates(header, *from))
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.latches(block).next().is_some()
    }

    /// Whether just one exit leads to the block, those that repeat its loop aside.
    pub fn has_one_way_in(&self, block: BlockId) -> bool {
        self.parent[block].is_some() && self.predecessors[block].len() - self.latches(block).count() == 1
    }

    /// For each block, the header of the innermost loop around it. For a header, that is the next loop out.
    pub fn loops(&self) -> Vec<Option<BlockId>> {
        let mut around: Vec<Option<BlockId>> = vec![None; self.predecessors.len()];
        for &header in self.order.iter().rev() {
            let mut pending: Vec<_> = self.latches(header).collect();
            while let Some(block) = pending.pop() {
                let outermost = std::iter::successors(Some(block), |it| around[*it]).last().unwrap_or(block);
                if outermost != header {
                    around[outermost] = Some(header);
                    pending.extend(&self.predecessors[outermost]);
                }
            }
        }
        around
    }
}

/// Where the flow leaves a choice, blocks keep the order of the source.
fn reverse_postorder(successors: &[Vec<BlockId>], is_root: &[bool]) -> Vec<BlockId> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; successors.len()]);
    let mut pending: Vec<_> = (0..successors.len()).filter(|it| is_root[*it]).map(|root| (root, false)).collect();
    while let Some((block, is_finished)) = pending.pop() {
        if is_finished {
            order.push(block);
        } else if !std::mem::replace(&mut is_seen[block], true) {
            pending.push((block, true));
            let first = pending.len();
            pending.extend(successors[block].iter().map(|next| (*next, false)));
            pending[first..].sort_unstable();
        }
    }
    order.reverse();
    order
}
