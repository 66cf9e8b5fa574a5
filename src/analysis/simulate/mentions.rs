//! Every message that a script can show, whichever way its branches go.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Message, Shelf};
use crate::analysis::decode::{Flow, Instruction, Script};
use crate::base::game::{BankId, NO_HOVER, PLAIN_SIGNPOST, VarId};
use crate::formats::bytecode::Offset;
use crate::languages::commands::{Kind, Role, Text, TextBank, TextPlace};

/// How many different ways into one instruction are followed.
const MOST_VISITS: usize = 256;
const MOST_CALLS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mention {
    /// Of the instruction.
    pub offset: Offset,
    /// None where the game computes the id or the bank.
    pub message: Option<Message>,
    pub place: TextPlace,
    pub beside_picture: bool,
}

pub(crate) fn is_beside_picture(instruction: &Instruction<'_>, text: Text) -> bool {
    text.place == TextPlace::Sign && instruction.value_of(Kind::Plain).is_some_and(|kind| kind < PLAIN_SIGNPOST)
}

/// What one way through the script knows.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Path {
    returns: Vec<Offset>,
    global_menu: Option<bool>,
    /// Only of variables that some command takes a message or a bank from.
    values: BTreeMap<u32, u32>,
}

/// In the order of the instructions. `file` is the number that [`Shelf::Local`] gets.
pub(crate) fn mentions(script: &Script<'_>, file: usize) -> Vec<Mention> {
    let operands = script.instructions.values().flat_map(Instruction::operands);
    let watched: FxHashSet<u32> = operands
        .filter(|(operand, value)| {
            matches!(operand.kind, Kind::Text(_) | Kind::Bank) && is_variable(operand.kind, *value)
        })
        .map(|(_, variable)| variable)
        .collect();
    let mut seen: FxHashMap<Offset, FxHashSet<Path>> = FxHashMap::default();
    let mut found: BTreeMap<Offset, Vec<Mention>> = BTreeMap::new();
    let slots: BTreeSet<Offset> = script.table.entries.iter().copied().collect();
    // What the limits kept every slot from reaching is still read, with nothing known.
    for &start in slots.iter().chain(script.instructions.keys()) {
        let is_new = slots.contains(&start) || !seen.contains_key(&start);
        let mut waiting = Vec::from_iter(is_new.then(|| (start, Path::default())));
        while let Some((offset, mut path)) = waiting.pop() {
            let Some(instruction) = script.instructions.get(&offset) else { continue };
            let visits = seen.entry(offset).or_default();
            if visits.len() == MOST_VISITS || !visits.insert(path.clone()) {
                continue;
            }
            for mention in path.mentions(instruction, file) {
                let known = found.entry(offset).or_default();
                known.extend((!known.contains(&mention)).then_some(mention));
            }
            path.execute(instruction, &watched);
            path.follow(instruction, &mut waiting);
        }
    }
    found.into_values().flatten().collect()
}

fn is_variable(kind: Kind, value: u32) -> bool {
    kind == Kind::Read || kind.is_flexible() && value >= VarId::FIRST.0.into()
}

impl Path {
    fn value(&self, kind: Kind, written: u32) -> Option<u32> {
        if is_variable(kind, written) { self.values.get(&written).copied() } else { Some(written) }
    }

    fn mentions(&self, instruction: &Instruction<'_>, file: usize) -> impl Iterator<Item = Mention> {
        instruction.operands().filter_map(move |(operand, written)| {
            let Kind::Text(text) = operand.kind else { return None };
            let shelf = match (text.bank, instruction.value_of(Kind::Bank)) {
                (TextBank::Operand, Some(bank)) => {
                    self.value(Kind::Bank, bank).map(|bank| Shelf::Bank(BankId(bank as u16)))
                }
                (TextBank::Menu, _) => {
                    self.global_menu.map(|global| if global { Shelf::GlobalMenu } else { Shelf::Local(file) })
                }
                _ => Some(Shelf::Local(file)),
            };
            let id = self.value(operand.kind, written).map(|id| text.id_of(id as u16));
            (text.place != TextPlace::Hover || id != Some(NO_HOVER)).then(|| Mention {
                offset: instruction.offset,
                message: shelf.zip(id).map(|(shelf, id)| Message { shelf, id }),
                place: text.place,
                beside_picture: is_beside_picture(instruction, text),
            })
        })
    }

    fn execute(&mut self, instruction: &Instruction<'_>, watched: &FxHashSet<u32>) {
        let role = instruction.role();
        self.global_menu = role.and_then(Role::starts_global_menu).or(self.global_menu);
        let assigns = matches!(role, Some(Role::SetValue | Role::CopyVariable | Role::SetOrCopy));
        let source = instruction.operands().nth(1).filter(|_| assigns);
        let assigned = source.and_then(|(operand, written)| self.value(operand.kind, written));
        for (_, variable) in instruction.operands().filter(|(operand, _)| operand.kind.is_written()) {
            match assigned.filter(|_| watched.contains(&variable)) {
                Some(value) => self.values.insert(variable, value),
                None => self.values.remove(&variable),
            };
        }
        if role.is_some_and(Role::shows_menu) {
            self.global_menu = None;
        }
    }

    fn follow(mut self, instruction: &Instruction<'_>, waiting: &mut Vec<(Offset, Path)>) {
        let flow = instruction.flow();
        if let Flow::Branch(_) | Flow::CallIf(_) = flow {
            waiting.push((instruction.end, self.clone()));
        }
        let next = match flow {
            Flow::End => None,
            Flow::Next => Some(instruction.end),
            Flow::Return => self.returns.pop(),
            Flow::Jump(target) | Flow::Branch(target) => Some(target),
            Flow::Call(target) | Flow::CallIf(target) => {
                self.returns.push(instruction.end);
                (self.returns.len() < MOST_CALLS).then_some(target)
            }
        };
        waiting.extend(next.map(|offset| (offset, self)));
    }
}
