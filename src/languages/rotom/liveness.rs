//! Which variables hold a value that is still needed, and so which cannot share a variable of the game.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::allocate::MAP_LOCALS;
use super::blocks::{Listing, Node};
use super::instruction::{LocalId, Op, Origin, Variable};
use super::typed::Local;
use super::{Host, VariableUse};
use crate::base::effect::Effect;
use crate::base::flow::{Direction, Flow, Graph};
use crate::base::game::{ScriptId, VarId};

/// No game has variables for so many, so counting stops here.
const MOST_LIVE: usize = 64;

/// What one instruction does with variables.
#[derive(Default)]
struct Access {
    reads: Vec<Variable>,
    /// The variables that it may change.
    writes: Vec<Variable>,
    /// Those of them whose old value is certainly lost.
    kills: Vec<Variable>,
    /// For a copy: what is copied. Both then hold one value, so they may share a variable.
    source: Option<Variable>,
}

pub(super) struct Liveness {
    /// For each local: the variables that it cannot share, each with a node at which it cannot.
    pub conflicts: Vec<FxHashMap<Variable, usize>>,
    /// For each local: those that it is copied to or from.
    pub copies: Vec<Vec<LocalId>>,
    /// For each node: the variables that are needed after it.
    pub live: Vec<Vec<Variable>>,
    /// The locals that are needed where a script starts.
    pub unset: BTreeSet<LocalId>,
}

/// What the analysis needs to know of the file.
pub(super) struct Input<'a> {
    pub listing: &'a Listing<'a>,
    pub graph: &'a Graph,
    pub locals: &'a [Local],
    pub entry_points: &'a [usize],
    /// The variables of the game that a local could be given.
    pub candidates: &'a [VarId],
    /// The numbers that the file's own operands hold.
    pub named: &'a FxHashSet<VarId>,
    pub host: &'a dyn Host,
}

impl Input<'_> {
    fn access(&self, node: Node, shared: &mut FxHashMap<ScriptId, Option<VariableUse>>) -> Access {
        let mut access = Access::default();
        let Some(instruction) = node.instruction else { return access };
        let game = |ids: &[VarId]| ids.iter().copied().map(Variable::Game).collect::<Vec<_>>();
        // Another script can expect a value only in a variable that this one names.
        let passed = |ids: &[VarId]| game(&Vec::from_iter(ids.iter().copied().filter(|id| self.named.contains(id))));
        if matches!(instruction.op, Op::Opaque(_)) {
            access.reads.extend(instruction.operands.iter().filter_map(|operand| operand.variable()));
            access.writes.clone_from(&access.reads);
        }
        if matches!(instruction.op, Op::Opaque(_) | Op::Data(_)) {
            access.writes.extend(passed(self.candidates));
        }
        for effect in node.effects() {
            match effect {
                Effect::Read(operand) => access.reads.extend(operand.variable()),
                Effect::Overwrite(id) => access.writes.push(Variable::Game(id)),
                Effect::MayWrite(operand) => {
                    access.reads.extend(operand.variable());
                    access.writes.extend(operand.variable());
                }
                Effect::LeaveMap => access.writes.extend(MAP_LOCALS.map(|id| Variable::Game(VarId(id)))),
                Effect::ReturnShared => access.reads.extend(passed(self.candidates)),
                Effect::CallShared { script, .. } => {
                    let id = script.constant().and_then(|id| u16::try_from(id).ok()).map(ScriptId);
                    let known = id.map(|id| &*shared.entry(id).or_insert_with(|| self.host.variables_of_shared(id)));
                    let known = known.and_then(Option::as_ref);
                    access.reads.extend(passed(known.map_or(self.candidates, |it| &it.reads)));
                    access.writes.extend(game(known.map_or(self.candidates, |it| &it.writes)));
                }
                _ => {
                    let Some(variable) = effect.written().and_then(|operand| operand.variable()) else { continue };
                    access.writes.push(variable);
                    // Some commands write their result only if they succeed.
                    let is_named = matches!(variable, Variable::Local(id) if self.locals[id.0 as usize].name.is_some());
                    if !is_named || !matches!(effect, Effect::Write { .. }) {
                        access.kills.push(variable);
                    }
                }
            }
        }
        let matters = |it: &Variable| !matches!(it, Variable::Game(id) if !self.candidates.contains(id));
        access.reads.retain(matters);
        access.writes.retain(matters);
        if matches!(instruction.origin, Origin::Copy) {
            access.source = instruction.operands[1].local().map(Variable::Local);
        }
        access
    }

    /// The error is a node at which far too much is live, with some of that.
    pub fn solve(&self) -> Result<Liveness, (usize, Vec<Variable>)> {
        let (nodes, mut shared) = (self.listing.nodes.len(), FxHashMap::default());
        let accesses: Vec<_> = self.listing.nodes.iter().map(|node| self.access(*node, &mut shared)).collect();
        let mut liveness = Liveness {
            conflicts: vec![FxHashMap::default(); self.locals.len()],
            copies: vec![Vec::new(); self.locals.len()],
            live: vec![Vec::new(); nodes],
            unset: BTreeSet::new(),
        };
        let mut reads: Vec<_> = (0..nodes).flat_map(|at| accesses[at].reads.iter().map(move |it| (*it, at))).collect();
        reads.sort();
        // A call leads both to its routine and past it, so one caller's values are not live in another.
        let mut needed_before = vec![None; nodes];
        for reads in reads.chunk_by(|a, b| a.0 == b.0) {
            let (variable, mut pending) = (reads[0].0, Vec::from_iter(reads.iter().map(|(_, at)| *at)));
            while let Some(at) = pending.pop() {
                if needed_before[at].replace(variable) == Some(variable) {
                    continue;
                }
                for before in self.graph.neighbours(Direction::Backward, at) {
                    let live = &mut liveness.live[before];
                    if live.last() != Some(&variable) {
                        live.push(variable);
                    }
                    if live.len() > MOST_LIVE {
                        return Err((before, std::mem::take(live)));
                    }
                    pending.extend((!accesses[before].kills.contains(&variable)).then_some(before));
                }
            }
            if let Variable::Local(id) = variable
                && self.entry_points.iter().any(|entry| needed_before[*entry] == Some(variable))
            {
                liveness.unset.insert(id);
            }
        }
        self.find_conflicts(&accesses, &mut liveness);
        Ok(liveness)
    }

    fn find_conflicts(&self, accesses: &[Access], liveness: &mut Liveness) {
        let Liveness { conflicts, copies, live, .. } = liveness;
        let mut conflict = |a: Variable, b: Variable, at: usize| {
            for (one, other) in [(a, b), (b, a)] {
                if let (Variable::Local(id), true) = (one, one != other) {
                    conflicts[id.0 as usize].entry(other).or_insert(at);
                }
            }
        };
        let mut routines = FxHashMap::default();
        for (at, access) in accesses.iter().enumerate() {
            let is_copy = self.listing.nodes[at].instruction.is_some_and(|it| matches!(it.origin, Origin::Copy));
            // A handler may write its result before it has read every operand.
            let operands = access.reads.iter().filter(|_| !is_copy).chain(&access.writes);
            for other in live[at].iter().chain(operands) {
                for written in &access.writes {
                    match (*written, access.source) {
                        (Variable::Local(_), Some(source)) if source == *other => {}
                        _ => conflict(*written, *other, at),
                    }
                }
            }
            if let (&[Variable::Local(to)], Some(Variable::Local(from))) = (&access.writes[..], access.source) {
                copies[to.0 as usize].push(from);
                copies[from.0 as usize].push(to);
            }
            if let Flow::Call(routine) | Flow::CallIf(routine) = self.listing.flows[at] {
                // What is needed by the code after the call is what has to outlast the call.
                let kept = accesses
                    .get(at + 1)
                    .map(|next| next.reads.iter().chain(live[at + 1].iter().filter(|it| !next.kills.contains(it))));
                for kept in kept.into_iter().flatten() {
                    let written: &BTreeSet<Variable> = routines.entry(routine).or_insert_with(|| {
                        let is_reached = self.graph.reach(Direction::Forward, [routine], |_| false);
                        accesses
                            .iter()
                            .zip(is_reached)
                            .filter(|(_, it)| *it)
                            .flat_map(|(it, _)| it.writes.clone())
                            .collect()
                    });
                    written.iter().for_each(|written| conflict(*written, *kept, at));
                }
            }
            // A script that is not waited for may write at any later time.
            if self.listing.nodes[at].effects().iter().any(|it| matches!(it, Effect::CallShared { waits: false, .. })) {
                for local in (0..self.locals.len() as u32).map(|id| Variable::Local(LocalId(id))) {
                    access.writes.iter().for_each(|written| conflict(*written, local, at));
                }
            }
        }
    }
}
