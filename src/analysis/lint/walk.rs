//! Following every path from a slot.
//!
//! Paths that meet with the same lock, dialog box and callers are merged and their values pooled.
//! Those that differ in one of these stay apart, so a test that decides both stays tied to them.
//! Pooling can splice two paths into one that no game takes, so a slot with findings is followed
//! again without it, for as long as that stays cheap.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::{Callers, Stacks};
use super::cases::Cases;
use super::findings::Findings;
use super::input::Site;
use super::loops::{self, Stretch};
use super::state::{Held, Knowledge, State};
use super::trail::{TrailId, Trails, Turn};
use super::{FileId, World, ends, messages, movements, operands, run_on, slots};
use crate::analysis::decode::{Flow, Instruction};
use crate::base::diagnostic::Code;
use crate::base::game::{CALL_DEPTH, Condition, ScriptId, Slot};
use crate::languages::commands::{Kind, Role};

/// Commands followed and values copied for one file.
const BUDGET: usize = 2_000_000;

/// The same for one slot, when it is followed without pooling.
const EXACT_BUDGET: usize = 20_000;

pub(super) fn follow_slots<'w>(world: &'w World<'w>, file: FileId, findings: &mut Findings<'w>) {
    let Some(table) = &world.file(file).table else { return };
    let (mut followed, mut budget) = (FxHashSet::default(), BUDGET);
    for (slot, offset) in table.slots().filter(|(_, offset)| followed.insert(*offset)) {
        let (entry, mut pooled) = (Site { file, offset }, Findings::new(world));
        budget = Walk::run(world, slot, entry, Meeting::Pooled, &mut pooled, budget);
        if !findings.has_all_of(&pooled) {
            let left = Walk::run(world, slot, entry, Meeting::Exact, findings, EXACT_BUDGET);
            budget = budget.saturating_sub(EXACT_BUDGET - left);
            if left == 0 {
                findings.merge(pooled);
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

/// One path, at the instruction that it is about to run.
#[derive(Clone)]
pub(super) struct Cursor {
    pub site: Site,
    /// The instruction that ran last.
    pub from: Option<Site>,
    pub callers: Callers,
    pub state: State,
    pub trail: TrailId,
    pub cases: Cases,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Meeting {
    Pooled,
    Exact,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    site: Site,
    callers: Callers,
    lock: Option<bool>,
    dialog: Option<bool>,
    menu: Option<Site>,
    cases: Cases,
    values: Option<Knowledge>,
}

struct Walk<'w, 'f> {
    world: &'w World<'w>,
    findings: &'f mut Findings<'w>,
    root: FileId,
    meeting: Meeting,
    trails: Trails,
    stacks: Stacks,
    /// Where paths meet. `stretches` has what follows each.
    cursors: Vec<Cursor>,
    stretches: Vec<Stretch>,
    numbers: FxHashMap<Key, usize>,
    /// Callees first and then in the order of the file, so that most places are visited once.
    waiting: BTreeSet<(Reverse<usize>, Site, usize)>,
    budget: usize,
}

impl<'w, 'f> Walk<'w, 'f> {
    /// Returns what is left of the budget.
    fn run(
        world: &'w World<'w>,
        slot: Slot,
        entry: Site,
        meeting: Meeting,
        findings: &'f mut Findings<'w>,
        budget: usize,
    ) -> usize {
        let (trails, trail) = Trails::new(slot, entry);
        let (stacks, cursors, stretches, numbers, waiting) = Default::default();
        let mut walk = Walk {
            world,
            findings,
            root: entry.file,
            meeting,
            trails,
            stacks,
            cursors,
            stretches,
            numbers,
            waiting,
            budget,
        };
        // A shared script may be called with the box open.
        let state = State::new(if world.is_shared(entry.file) { Held::Unknown } else { Held::No });
        walk.meet(Cursor { site: entry, from: None, callers: Callers::default(), state, trail, cases: Cases::Outside });
        while walk.budget > 0
            && let Some((.., number)) = walk.waiting.pop_first()
        {
            let mut stretch = Stretch::new(walk.cursors[number].site, walk.cursors[number].trail);
            walk.follow(walk.cursors[number].clone(), &mut stretch);
            walk.stretches[number] = stretch;
        }
        if walk.budget > 0 {
            loops::check(world, &walk.stretches, &walk.trails, walk.findings, &mut walk.budget);
        }
        walk.budget
    }

    /// Merges a path with those that came to the same place before, and gives that place's number.
    fn meet(&mut self, cursor: Cursor) -> usize {
        let Cursor { site, callers, cases, ref state, .. } = cursor;
        self.budget = self.budget.saturating_sub(1 + state.size());
        let (lock, dialog, menu) =
            (state.lock.is_held(), state.dialog.is_held(), state.menu.as_ref().map(|menu| menu.start));
        let values = (self.meeting == Meeting::Exact).then(|| state.knowledge());
        let key = Key { site, callers, lock, dialog, menu, cases, values };
        let number = *self.numbers.entry(key).or_insert(self.cursors.len());
        if let Some(met) = self.cursors.get_mut(number) {
            if !met.state.join(&cursor.state) {
                return number;
            }
            // Only what this path brings can lead to anything new.
            (met.trail, met.from, met.state.lock, met.state.dialog) =
                (cursor.trail, cursor.from, state.lock, state.dialog);
        } else {
            self.stretches.push(Stretch::new(site, cursor.trail));
            self.cursors.push(cursor);
        }
        self.waiting.insert((Reverse(self.stacks.height(callers)), site, number));
        number
    }

    fn go(&mut self, mut cursor: Cursor, to: Site, stretch: &mut Stretch) {
        cursor.from = Some(std::mem::replace(&mut cursor.site, to));
        stretch.next.push(self.meet(cursor));
    }

    fn enter(&mut self, mut cursor: Cursor, to: Site, stretch: &mut Stretch) {
        cursor.trail = self.trails.extend(cursor.trail, Turn::Enters(to));
        self.go(cursor, to, stretch);
    }

    /// Runs up to the next jump, call or end.
    fn follow(&mut self, mut cursor: Cursor, stretch: &mut Stretch) {
        while self.budget > 0 {
            self.budget -= 1;
            let path = self.trails.path(self.world, cursor.trail);
            let Some(instruction) = ends::fetch(self.world, path, &mut cursor, self.findings) else { return };
            let site = cursor.site;
            // A shared script's own slots are followed too, which covers all that its caller cannot change.
            if site.file == self.root {
                operands::check(path, &instruction, site, self.findings);
                movements::check(path, &instruction, site, self.findings);
            }
            if let Some(last) = cursor.from.filter(|last| last.file == site.file) {
                run_on::check(path, last, &instruction, &cursor, self.findings);
            }
            messages::check(path, &instruction, &cursor, site.file == self.root, self.findings);
            ends::check_close(path, &instruction, &cursor, self.findings);
            cursor.state.apply(self.world, &instruction, site, &mut stretch.accesses);
            stretch.waits |= instruction.command.waits;
            stretch.last = site;
            cursor.cases = cursor.cases.after(instruction.command);
            if instruction.command.resets.is_some_and(|mode| instruction.values.first() == Some(&mode)) {
                return;
            }
            match (instruction.flow(), instruction.role()) {
                (Flow::End, _) => return self.end(cursor, stretch),
                (Flow::Return, _) => return self.leave(cursor, stretch),
                (Flow::Jump(target), _) => return self.enter(cursor, site.at(target), stretch),
                (Flow::Call(target), _) => return self.call(cursor, &instruction, site.at(target), stretch),
                (Flow::Branch(target) | Flow::CallIf(target), _) => {
                    return self.branch(&cursor, &instruction, site.at(target), stretch);
                }
                (_, Some(Role::CallShared | Role::StartShared)) => match self.callee(&cursor, &instruction) {
                    Some(entry) => {
                        cursor.callers = self.stacks.call_shared(cursor.callers, site, instruction.end);
                        cursor.state.comparison = None;
                        return self.enter(cursor, entry, stretch);
                    }
                    None => cursor.state.forget_all(),
                },
                (_, Some(Role::ReturnShared)) => cursor.callers.has_returned = true,
                _ => {}
            }
            cursor.from = Some(std::mem::replace(&mut cursor.site, site.at(instruction.end)));
        }
    }

    fn branch(&mut self, cursor: &Cursor, instruction: &Instruction, target: Site, stretch: &mut Stretch) {
        let site = cursor.site;
        let condition = instruction.value_of(Kind::Condition).and_then(|code| Condition::from_code(code.into()));
        let ways = match condition {
            Some(condition) => [condition, condition.inverse()].map(|condition| cursor.state.assuming(condition)),
            None => [(); 2].map(|()| Some((cursor.state.clone(), Default::default()))),
        };
        let is_choice = ways.iter().all(Option::is_some);
        stretch.tests_the_world |= condition.is_none();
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
            let next = Cursor { state, trail, cases, ..*cursor };
            match instruction.flow() {
                Flow::CallIf(_) if taken => self.call(next, instruction, target, stretch),
                _ if taken => self.enter(next, target, stretch),
                _ => self.go(next, site.at(instruction.end), stretch),
            }
        }
    }

    fn call(&mut self, mut cursor: Cursor, instruction: &Instruction, target: Site, stretch: &mut Stretch) {
        let Some(callers) = self.stacks.call(cursor.callers, cursor.site, instruction.end) else {
            stretch.waits = true;
            return;
        };
        cursor.callers = callers;
        self.enter(cursor, target, stretch);
    }

    /// The start of the shared script that the path goes on in. None if it cannot be followed.
    fn callee(&mut self, cursor: &Cursor, instruction: &Instruction) -> Option<Site> {
        let (world, id) = (self.world, ScriptId(instruction.values[0] as u16));
        let path = self.trails.path(world, cursor.trail);
        let (file, slot) = world.resolve(id, Some(self.root).filter(|root| !world.is_shared(*root)))?;
        let Some(offset) = world.file(file).table.as_ref()?.entry(slot) else {
            slots::report_missing(world, id, (file, slot), cursor.site.at(instruction.offset_of(0)), self.findings);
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
        instruction.command.is(Role::CallShared).then_some(Site { file, offset })
    }

    fn leave(&mut self, mut cursor: Cursor, stretch: &mut Stretch) {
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
                if let Some(call) = self.world.instruction(call) {
                    cursor.cases = cursor.cases.after_return_to(call.command);
                }
                self.go(cursor, call.at(next), stretch);
            }
            None => self.end(cursor, stretch),
        }
    }

    fn end(&mut self, mut cursor: Cursor, stretch: &mut Stretch) {
        let path = self.trails.path(self.world, cursor.trail);
        match self.stacks.leave_shared(cursor.callers) {
            Some((callers, call, next)) if cursor.callers.has_returned => {
                (cursor.callers, cursor.site, cursor.state.comparison) = (callers, call, None);
                self.go(cursor, call.at(next), stretch);
            }
            _ if cursor.cases.are_all_missed() => {}
            Some((_, call, _)) => ends::report_stranded(path, cursor.site, call, self.findings),
            // What is left open is for its callers to close.
            None if cursor.callers.has_returned && self.world.is_shared(self.root) => {}
            None => ends::check_end(path, &cursor, self.findings),
        }
    }
}
