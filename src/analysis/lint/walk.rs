//! Following every path from a slot.
//!
//! Paths that meet with the same callers, and the same things open or pending, are merged and their values pooled.
//! Those that differ in one of these stay apart, so a test that decides both stays tied to them.
//! Pooling can splice two paths into one that no game takes, so a slot with findings is followed
//! again without it, for as long as that stays cheap.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::{Callers, Stacks};
use super::cases::Cases;
use super::decoded::Decoded;
use super::dialogue::{Dialogue, Unread};
use super::findings::Findings;
use super::gifts::Gifts;
use super::input::Site;
use super::loops::{self, Block};
use super::resources::{Holdings, Resources};
use super::state::{Knowledge, State};
use super::step::Step;
use super::trail::{TrailId, Trails, Turn};
use super::triggers::Trigger;
use super::{FileId, World, ends, messages, movements, operands, run_on, slots};
use crate::analysis::decode::{Flow, Instruction, Stored};
use crate::base::diagnostic::Code;
use crate::base::effect::{Bank, Effect};
use crate::base::game::{CALL_DEPTH, Condition, ScriptId, Slot};
use crate::formats::bytecode::Offset;

/// Commands followed and values copied for one file.
const BUDGET: usize = 2_000_000;

/// The same for one slot, when it is followed without pooling.
const EXACT_BUDGET: usize = 20_000;

pub(super) fn follow_slots<'w>(
    decoded: &'w Decoded<'w>,
    file: FileId,
    triggers: &FxHashMap<Site, Vec<Trigger>>,
    findings: &mut Findings<'w>,
) {
    let Some(table) = &decoded.world.file(file).table else { return };
    let mut followed = FxHashSet::default();
    let slots: Vec<_> = table.slots().filter(|(_, offset)| followed.insert(*offset)).collect();
    let pooled = |start, budget| {
        let mut found = Findings::new(decoded.world);
        let left = Walk::run(decoded, start, Joins::Pooled, &mut found, budget);
        (found, left)
    };
    // Slots are first followed side by side. What fits into the budget then counts, as if they had taken turns.
    let spent = AtomicUsize::new(0);
    let attempt = |&(slot, offset): &(Slot, Offset)| {
        let start = Start { slot, entry: Site { file, offset }, trigger: None };
        let (found, left) = (spent.load(Ordering::Relaxed) < BUDGET).then(|| pooled(start, BUDGET))?;
        spent.fetch_add(BUDGET - left, Ordering::Relaxed);
        Some((found, BUDGET - left))
    };
    let (attempts, mut budget) = (slots.par_iter().with_max_len(1).map(attempt).collect::<Vec<_>>(), BUDGET);
    for (&(slot, offset), attempt) in slots.iter().zip(attempts) {
        let entry = Site { file, offset };
        let mut attempt = attempt.filter(|(_, cost)| *cost < budget).map(|(found, cost)| (found, budget - cost));
        for trigger in [None].into_iter().chain(triggers.get(&entry).into_iter().flatten().map(Some)) {
            let start = Start { slot, entry, trigger };
            let (found, left) = attempt.take().unwrap_or_else(|| pooled(start, budget));
            budget = left;
            if !findings.has_all_of(&found) {
                let left = Walk::run(decoded, start, Joins::Exact, findings, EXACT_BUDGET);
                budget = budget.saturating_sub(EXACT_BUDGET - left);
                if left == 0 {
                    findings.merge(found);
                }
            }
        }
        if budget == 0 {
            let message = format!("Slot {slot} has more paths than can be followed");
            return findings.report(Code::TooManyPaths, entry, &message, |warning| {
                warning
                    .note("the rest of this slot and the slots after it are not checked")
                    .help("split the file, or make its calls nest less deeply")
            });
        }
    }
}

#[derive(Clone, Copy)]
struct Start<'t> {
    slot: Slot,
    entry: Site,
    /// With one, only its rule is checked.
    trigger: Option<&'t Trigger>,
}

/// One path, at the instruction that it is about to run.
#[derive(Clone)]
pub(super) struct Cursor {
    pub site: Site,
    /// The instruction that ran last.
    pub from: Option<Site>,
    pub callers: Callers,
    pub resources: Resources,
    state: State,
    dialogue: Dialogue,
    gifts: Gifts,
    trail: TrailId,
    cases: Cases,
}

impl Cursor {
    /// After code that cannot be seen.
    fn forget(&mut self) {
        self.state.forget();
        self.resources.forget();
        self.dialogue.forget();
        self.gifts.forget();
    }
}

/// What becomes of paths that meet.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Joins {
    Pooled,
    Exact,
}

/// Paths that differ in any of these stay apart.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    site: Site,
    callers: Callers,
    holdings: Holdings,
    menu: Option<Site>,
    unread: Option<Unread>,
    gifts: [Option<Site>; 2],
    cases: Cases,
    /// All that would else be pooled.
    exact: Option<(Knowledge, u32, Gifts)>,
}

struct Walk<'w, 'f> {
    world: &'w World<'w>,
    decoded: &'w Decoded<'w>,
    findings: &'f mut Findings<'w>,
    root: FileId,
    trigger: Option<&'f Trigger>,
    joins: Joins,
    trails: Trails,
    stacks: Stacks,
    /// Where paths meet. `blocks` has what follows each.
    cursors: Vec<Cursor>,
    blocks: Vec<Block>,
    numbers: FxHashMap<Key, usize>,
    /// The instructions of the slot's own file that have had the checks that are the same on every path.
    visited: FxHashSet<Offset>,
    /// Callees first and then in the order of the file, so that most places are visited once.
    waiting: BTreeSet<(Reverse<usize>, Site, usize)>,
    budget: usize,
}

impl<'w, 'f> Walk<'w, 'f> {
    /// Returns what is left of the budget.
    fn run(
        decoded: &'w Decoded<'w>,
        start: Start<'f>,
        joins: Joins,
        findings: &'f mut Findings<'w>,
        budget: usize,
    ) -> usize {
        let (Start { slot, entry, trigger }, world) = (start, decoded.world);
        let (trails, trail) = Trails::new(slot, entry);
        let (stacks, cursors, blocks, numbers, visited, waiting) = Default::default();
        let root = entry.file;
        let mut walk = Walk {
            world,
            decoded,
            findings,
            root,
            trigger,
            joins,
            trails,
            stacks,
            cursors,
            blocks,
            numbers,
            visited,
            waiting,
            budget,
        };
        let (mut state, is_shared) = (State::default(), world.is_shared(root));
        trigger.inspect(|trigger| trigger.assume(&mut state));
        walk.meet(Cursor {
            site: entry,
            from: None,
            callers: Callers::default(),
            resources: Resources::new(is_shared),
            state,
            dialogue: Dialogue::new(is_shared),
            gifts: Gifts::default(),
            trail,
            cases: Cases::Outside,
        });
        while walk.budget > 0
            && let Some((.., number)) = walk.waiting.pop_first()
        {
            let mut block = Block::new(walk.cursors[number].site, walk.cursors[number].trail);
            walk.follow(walk.cursors[number].clone(), &mut block);
            walk.blocks[number] = block;
        }
        if walk.budget > 0 && trigger.is_none() {
            loops::check(world, &walk.blocks, &walk.trails, walk.findings, &mut walk.budget);
        }
        walk.budget
    }

    /// Merges a path with those that came to the same place before, and gives that place's number.
    fn meet(&mut self, cursor: Cursor) -> usize {
        let Cursor { site, callers, cases, ref state, dialogue, gifts, .. } = cursor;
        self.budget = self.budget.saturating_sub(1 + state.size());
        let key = Key {
            site,
            callers,
            holdings: cursor.resources.holdings(),
            menu: state.menu.as_ref().map(|menu| menu.start),
            unread: dialogue.unread,
            gifts: [gifts.given, gifts.doubtful],
            cases,
            exact: (self.joins == Joins::Exact).then(|| (state.knowledge(), dialogue.filled, gifts)),
        };
        let number = *self.numbers.entry(key).or_insert(self.cursors.len());
        if let Some(met) = self.cursors.get_mut(number) {
            if !(met.state.join(state) | met.dialogue.join(&dialogue) | met.gifts.join(&gifts)) {
                return number;
            }
            // Only what this path brings can lead to anything new.
            (met.trail, met.from, met.resources) = (cursor.trail, cursor.from, cursor.resources);
        } else {
            self.blocks.push(Block::new(site, cursor.trail));
            self.cursors.push(cursor);
        }
        self.waiting.insert((Reverse(self.stacks.height(callers)), site, number));
        number
    }

    fn go(&mut self, mut cursor: Cursor, to: Site, block: &mut Block) {
        cursor.from = Some(std::mem::replace(&mut cursor.site, to));
        block.next.push(self.meet(cursor));
    }

    fn enter(&mut self, mut cursor: Cursor, to: Site, block: &mut Block) {
        cursor.trail = self.trails.extend(cursor.trail, Turn::Enters(to));
        self.go(cursor, to, block);
    }

    /// Runs up to the next jump, call or end.
    fn follow(&mut self, mut cursor: Cursor, block: &mut Block) {
        while self.budget > 0 {
            self.budget -= 1;
            let path = self.trails.path(self.world, cursor.trail);
            let Some(instruction) = ends::fetch(self.decoded, path, &mut cursor, self.findings) else { return };
            let site = cursor.site;
            if !self.check(&mut cursor, &instruction) || instruction.has(Effect::Reset) {
                return;
            }
            cursor.state.apply(self.world, &instruction, site, cursor.resources.has_lost, &mut block.accesses);
            block.waits |= instruction.has(Effect::Yield);
            block.last = site;
            cursor.cases = cursor.cases.after(&instruction);
            match instruction.flow() {
                Flow::Next => {}
                Flow::End => return self.end(cursor, &instruction, block),
                Flow::Return => return self.leave(cursor, &instruction, block),
                Flow::Jump(target) => return self.enter(cursor, site.at(target), block),
                Flow::Call(target) => return self.call(cursor, &instruction, site.at(target), block),
                Flow::Branch(target) | Flow::CallIf(target) => {
                    return self.branch(&cursor, &instruction, site.at(target), block);
                }
            }
            for &effect in &instruction.effects {
                match effect {
                    Effect::CallShared { script, waits } => match self.callee(&cursor, script).filter(|_| waits) {
                        Some(entry) => {
                            cursor.callers = self.stacks.call_shared(cursor.callers, site, instruction.end);
                            cursor.state.comparison = None;
                            return self.enter(cursor, entry, block);
                        }
                        None if self.trigger.is_some() => return,
                        None => cursor.forget(),
                    },
                    Effect::ReturnShared => cursor.callers.has_returned = true,
                    Effect::Battle if self.trigger.is_none() => {
                        let mut lost = cursor.clone();
                        lost.resources.lose_battle(site);
                        self.go(lost, site.at(instruction.end), block);
                    }
                    _ => {}
                }
            }
            cursor.from = Some(std::mem::replace(&mut cursor.site, site.at(instruction.end)));
        }
    }

    /// Runs the lints of one step. False where the path is not worth following further.
    fn check(&mut self, cursor: &mut Cursor, instruction: &Instruction) -> bool {
        let (world, file, site, cases) = (self.world, self.decoded.file(cursor.site.file), cursor.site, cursor.cases);
        let (path, findings) = (self.trails.path(world, cursor.trail), &mut *self.findings);
        let own_site = self.stacks.first_shared_call(cursor.callers).unwrap_or(site);
        let step = Step { world, file, path, instruction, site, own_site, state: &cursor.state, cases };
        if let Some(trigger) = self.trigger {
            return trigger.step(step, findings);
        }
        // The path of a battle that was won finds all else.
        if cursor.resources.has_lost {
            return cursor.resources.step(step, findings);
        }
        // A shared script's own slots are followed too, which covers all that its caller cannot change.
        let is_new = site.file == self.root && self.visited.insert(site.offset);
        if is_new {
            operands::check(path, instruction, site, findings);
            movements::check(path, instruction, site, findings);
        }
        if let Some(last) = cursor.from.filter(|last| last.file == site.file && site.file == self.root) {
            run_on::check(step, last, cursor, findings);
        }
        let bank_varies = || instruction.texts().any(|text| text.bank != Bank::Local);
        messages::check(step, is_new || site.file == self.root && bank_varies(), findings);
        cursor.dialogue.step(step, findings);
        cursor.gifts.step(step);
        cursor.resources.step(step, findings)
    }

    fn branch(&mut self, cursor: &Cursor, instruction: &Instruction, target: Site, block: &mut Block) {
        let site = cursor.site;
        let condition = instruction.condition().and_then(|code| Condition::from_code(code.into()));
        let ways = match condition {
            Some(condition) => [condition, condition.inverse()].map(|condition| cursor.state.assuming(condition)),
            None => [(); 2].map(|()| Some((cursor.state.clone(), Default::default()))),
        };
        let is_choice = ways.iter().all(Option::is_some);
        block.tests_the_world |= condition.is_none();
        for (way, taken) in ways.into_iter().zip([true, false]) {
            let Some((state, values)) = way else { continue };
            let value = values.known().first().copied().filter(|_| values.only().is_some());
            let trail = match is_choice {
                true => self.trails.extend(cursor.trail, Turn::Decides { site, taken, value }),
                false => cursor.trail,
            };
            let is_match = taken != (condition == Some(Condition::Different));
            let tested = cursor.state.comparison.filter(|_| condition.is_some());
            let cases = tested.map_or(cursor.cases, |test| cursor.cases.after_test(test.subject, is_match, &values));
            let mut next = Cursor { state, trail, cases, ..*cursor };
            value.inspect(|value| next.gifts.learn(*value));
            match instruction.flow() {
                Flow::CallIf(_) if taken => self.call(next, instruction, target, block),
                _ if taken => self.enter(next, target, block),
                _ => self.go(next, site.at(instruction.end), block),
            }
        }
    }

    fn call(&mut self, mut cursor: Cursor, instruction: &Instruction, target: Site, block: &mut Block) {
        let Some(callers) = self.stacks.call(cursor.callers, cursor.site, instruction.end) else {
            block.waits = true;
            return;
        };
        cursor.callers = callers;
        self.enter(cursor, target, block);
    }

    /// The start of the shared script that the path goes on in. None if it cannot be followed.
    fn callee(&mut self, cursor: &Cursor, script: Stored) -> Option<Site> {
        let (world, id) = (self.world, ScriptId(script.word()));
        let path = self.trails.path(world, cursor.trail);
        let (file, slot) = world.resolve(id, Some(self.root).filter(|root| !world.is_shared(*root)))?;
        let Some(offset) = world.file(file).table.as_ref()?.entry(slot) else {
            slots::report_missing(world, id, (file, slot), cursor.site.at(script.offset), self.findings);
            return None;
        };
        let most = usize::from(world.commands.engine().shared_depth);
        if self.stacks.shared_depth(cursor.callers) >= most {
            self.findings.report(Code::CallDepth, cursor.site, "Shared scripts nest too deeply here", |warning| {
                let warning = warning.note(format!("the game can run {most} inside the script that it started"));
                path.show(warning).help("move the code into this file, and use 'Call'")
            });
            return None;
        }
        Some(Site { file, offset })
    }

    fn leave(&mut self, mut cursor: Cursor, instruction: &Instruction, block: &mut Block) {
        let path = self.trails.path(self.world, cursor.trail);
        if let Some(call) = cursor.callers.lost {
            let message = format!("Calls nest more than {CALL_DEPTH} deep here");
            return self.findings.report(Code::CallDepth, call, &message, |warning| {
                let warning = path.mention(
                    warning.label("the game forgets this call"),
                    cursor.site,
                    "this returns to an earlier one",
                );
                path.show_labels(warning)
                    .help("where a routine is left by a jump and not by 'Return', enter it by a jump too")
            });
        }
        match self.stacks.leave(cursor.callers) {
            Some((callers, call, next)) => {
                (cursor.callers, cursor.site) = (callers, call);
                if let Ok(call) = self.decoded.instruction(call) {
                    cursor.cases = cursor.cases.after_return_to(&call);
                }
                self.go(cursor, call.at(next), block);
            }
            None => self.end(cursor, instruction, block),
        }
    }

    fn end(&mut self, mut cursor: Cursor, instruction: &Instruction, block: &mut Block) {
        let path = self.trails.path(self.world, cursor.trail);
        match self.stacks.leave_shared(cursor.callers) {
            Some((callers, call, next)) if cursor.callers.has_returned => {
                (cursor.callers, cursor.site, cursor.state.comparison) = (callers, call, None);
                self.go(cursor, call.at(next), block);
            }
            _ if cursor.cases.are_all_missed() => {}
            Some((_, call, _)) => ends::report_stranded(path, cursor.site, call, self.findings),
            // What is left open is for its callers to close.
            None if cursor.callers.has_returned && self.world.is_shared(self.root) => {}
            None if let Some(trigger) = self.trigger => trigger.check_end(path, cursor.site, self.findings),
            None => {
                let Cursor { site, cases, ref state, .. } = cursor;
                let (world, file) = (self.world, self.decoded.file(site.file));
                let step = Step { world, file, path, instruction, site, own_site: site, state, cases };
                cursor.resources.check_end(step, self.findings);
                if !cursor.resources.has_lost {
                    cursor.gifts.check_end(path, site, self.findings);
                }
            }
        }
    }
}
