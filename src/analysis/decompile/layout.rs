//! Giving every byte of a file one meaning: a command, a movement, padding or data.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::analysis::decode::{Action, Fault, Instruction, Problem, Script, Step, Table};
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::game::MovementId;
use crate::base::source::FilePath;
use crate::formats::bytecode::{ALIGNMENT, Offset};
use crate::languages::commands::{Commands, Kind};

pub(super) enum Item<'a> {
    Code(Instruction<'a>),
    Action(Action),
    /// Zeros up to the next multiple of four.
    Padding,
    Data,
}

pub(super) struct Layout<'a> {
    commands: &'a Commands,
    /// With the unreachable code too.
    pub script: Script<'a>,
    /// By start, each with its end. They cover all that follows the jump table.
    pub items: BTreeMap<usize, (usize, Item<'a>)>,
    /// Where something points, and as what.
    pub targets: BTreeSet<(usize, bool)>,
}

impl<'a> Layout<'a> {
    /// Fails when the file is damaged, and not when it only has commands that are unknown.
    pub fn read(commands: &'a Commands, bytes: &'a [u8]) -> Result<Layout<'a>, Fault> {
        let mut script = Script::read(commands, bytes)?;
        let Table { markers, end, .. } = &mut script.table;
        let surplus = markers.saturating_sub(u8::MAX.into());
        (*markers, *end) = (*markers - surplus, Offset::new(end.index() - 2 * surplus));
        let mut layout = Layout { commands, script, items: BTreeMap::new(), targets: BTreeSet::new() };
        layout.place_reachable()?;
        for gap in layout.gaps() {
            layout.fill(gap);
        }
        layout.make_room_for_labels();
        let code = layout.items.iter().filter(|(_, (_, item))| matches!(item, Item::Code(_)));
        layout.script.explore(code.map(|(start, _)| Offset::new(*start)));
        Ok(layout)
    }

    fn item_around(&self, at: usize) -> Option<(usize, &(usize, Item<'a>))> {
        self.items.range(..=at).next_back().filter(|(_, (end, _))| at < *end).map(|(start, item)| (*start, item))
    }

    fn is_free(&self, range: Range<usize>) -> bool {
        let before = self.items.range(..range.end).next_back();
        range.start >= self.script.table.end.index() && before.is_none_or(|(_, (end, _))| *end <= range.start)
    }

    fn add_code(&mut self, instruction: Instruction<'a>) {
        self.targets.extend(instruction.targets().map(|(kind, target)| (target.index(), kind == Kind::Action)));
        self.items.insert(instruction.offset.index(), (instruction.end.index(), Item::Code(instruction)));
    }

    /// Movements come first, since code that lacks its `End` runs on into them.
    fn place_reachable(&mut self) -> Result<(), Fault> {
        for action in Vec::from_iter(self.script.actions.values().rev().copied()) {
            let is_closed = self.script.bytes[action.end.index() - 2..][..2] == [0, 0];
            if is_closed && self.is_free(action.offset.index()..action.end.index()) {
                self.items.insert(action.offset.index(), (action.end.index(), Item::Action(action)));
            }
        }
        let mut waiting: Vec<_> = self.script.table.entries.iter().rev().copied().collect();
        self.targets.extend(waiting.iter().map(|entry| (entry.index(), false)));
        while let Some(offset) = waiting.pop() {
            if self.item_around(offset.index()).is_some() {
                continue;
            }
            let instruction = self.script.instructions.get(&offset).cloned();
            let actions = instruction.iter().flat_map(Instruction::targets).filter(|(kind, _)| *kind == Kind::Action);
            let places = actions.map(|(_, target)| target).chain([offset]);
            if let Some(fault) =
                places.filter_map(|place| self.script.faults.get(&place)).find(|fault| self.is_damage(fault))
            {
                return Err(*fault);
            }
            let Some(instruction) = instruction.filter(|one| self.is_free(offset.index()..one.end.index())) else {
                continue;
            };
            if instruction.targets().all(|(kind, target)| self.is_inside(kind, target)) {
                waiting.extend(instruction.flow().target());
                waiting.extend(instruction.flow().continues().then_some(instruction.end));
                self.add_code(instruction);
            }
        }
        Ok(())
    }

    fn is_damage(&self, fault: &Fault) -> bool {
        match fault.problem {
            Problem::UnknownOpcode(_) | Problem::UnknownMode(..) => false,
            // A compiler only warns of this, and then pads the file as usual.
            Problem::FallsOffEnd => !self.script.bytes.len().is_multiple_of(ALIGNMENT),
            _ => true,
        }
    }

    /// A label of code may end the file, but one with nothing after it cannot be an action.
    fn is_inside(&self, kind: Kind, target: Offset) -> bool {
        let end = self.script.bytes.len() + usize::from(kind != Kind::Action);
        (self.script.table.end.index()..end).contains(&target.index())
    }

    fn gaps(&self) -> Vec<Range<usize>> {
        let starts = std::iter::once(self.script.table.end.index()).chain(self.items.values().map(|(end, _)| *end));
        let ends = self.items.keys().copied().chain([self.script.bytes.len()]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty()).collect()
    }

    /// Reads what nothing reaches. Where that fails, the rest is data from the last whole block on.
    fn fill(&mut self, Range { start: mut at, end }: Range<usize>) {
        let mut block: Vec<Instruction<'a>> = Vec::new();
        let mut no_action_before = 0;
        while at < end {
            let aligned = at.next_multiple_of(ALIGNMENT);
            let is_padded = aligned <= end && self.script.bytes[at..aligned].iter().all(|byte| *byte == 0);
            let action = (is_padded && aligned >= no_action_before && !self.targets.contains(&(aligned, false)))
                .then(|| self.action_at(aligned, end).map_err(|until| no_action_before = until).ok())
                .flatten();
            let is_padding = is_padded && aligned > at && (block.is_empty() || aligned == end || action.is_some());
            let (next, item) = match action {
                _ if is_padding && !self.targets.contains(&(at, false)) => (aligned, Item::Padding),
                Some(action) if aligned == at => (action.end.index(), Item::Action(action)),
                _ => {
                    let Some(instruction) = self.instruction_at(at, end) else { break };
                    at = instruction.end.index();
                    let goes_on = instruction.flow().continues();
                    block.push(instruction);
                    if !goes_on {
                        block.drain(..).for_each(|instruction| self.add_code(instruction));
                    }
                    continue;
                }
            };
            block.drain(..).for_each(|instruction| self.add_code(instruction));
            self.items.insert(at, (next, item));
            at = next;
        }
        if at == end {
            block.into_iter().for_each(|instruction| self.add_code(instruction));
        } else {
            self.items.insert(block.first().map_or(at, |first| first.offset.index()), (end, Item::Data));
        }
    }

    /// The error is how far the steps looked right.
    fn action_at(&self, start: usize, end: usize) -> Result<Action, usize> {
        let is_named = self.targets.contains(&(start, true));
        let all =
            Action { offset: Offset::new(start), end: Offset::new(start + (end - start) / Step::BYTES * Step::BYTES) };
        for (step, at) in all.steps(self.script.bytes).zip((start..).step_by(Step::BYTES)) {
            let is_likely = (1..=0xFF).contains(&step.count) && self.commands.has_movement(step.movement);
            match step.movement {
                _ if self.targets.range((at.max(start + 1), false)..(at + Step::BYTES, false)).next().is_some() => {
                    return Err(at);
                }
                MovementId::END if step.count == 0 => return Ok(Action { end: Offset::new(at + Step::BYTES), ..all }),
                MovementId::END => return Err(at),
                _ if is_named || is_likely => {}
                _ => return Err(at),
            }
        }
        Err(end)
    }

    /// Bytes that only look like a command tend to point at nonsense.
    fn instruction_at(&self, at: usize, end: usize) -> Option<Instruction<'a>> {
        let instruction = Instruction::read(self.commands, self.script.bytes, Offset::new(at)).ok()?;
        let is_sound = |(kind, target): (Kind, Offset)| {
            self.is_inside(kind, target)
                && self
                    .item_around(target.index())
                    .is_none_or(|(start, (_, item))| item.takes(start, target.index(), kind == Kind::Action))
        };
        let is_sound = instruction.targets().all(is_sound);
        (is_sound && instruction.end.index() <= end).then_some(instruction)
    }

    /// A label can stand only before the thing that it is used as, or anywhere in data.
    fn make_room_for_labels(&mut self) {
        for &(target, is_action) in &self.targets {
            let Some((&start, (end, item))) = self.items.range_mut(..=target).next_back() else { continue };
            if target < *end && !item.takes(start, target, is_action) {
                *item = Item::Data;
            }
        }
    }

    pub fn warnings(&self, path: FilePath) -> Vec<Diagnostic> {
        const MOST: usize = 20;
        let data = self.items.iter().filter(|(_, (_, item))| matches!(item, Item::Data));
        let warning = |(&start, (end, _)): (&usize, &(usize, Item))| {
            let (offset, size) = (Offset::new(start), counted(end - start, "byte"));
            let warning =
                Diagnostic::new(Code::UndecodedBytes, format!("Kept {size} at offset {offset} as data")).in_file(path);
            let warning = match self.script.faults.get(&offset) {
                Some(fault) => warning.note(fault.message()),
                None => warning,
            };
            warning.help("if they are a hack's own command, add it to the macros or the database: a jump inside data does not follow edits")
        };
        data.take(MOST).map(warning).collect()
    }
}

impl Item<'_> {
    fn takes(&self, start: usize, target: usize, is_action: bool) -> bool {
        match self {
            Item::Data => true,
            Item::Code(_) | Item::Padding => start == target && !is_action,
            Item::Action(_) => start == target && is_action,
        }
    }
}
