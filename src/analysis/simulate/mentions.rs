//! Every message that a script can show, whichever way its branches go.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{BankRef, FileNumber, Message};
use crate::analysis::decode::{Flow, Instruction, Script, Stored};
use crate::base::effect::{Bank, Effect, TextPlace, Value};
use crate::base::game::{BankId, NO_HOVER, PLAIN_SIGNPOST, VarId};
use crate::formats::bytecode::Offset;
use crate::languages::commands::Kind;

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
    /// It is drawn within one frame, so no page can be turned.
    pub is_instant: bool,
}

pub(crate) fn is_beside_picture(instruction: &Instruction<'_>, place: TextPlace) -> bool {
    place == TextPlace::Sign && instruction.value_of(Kind::Plain).is_some_and(|kind| kind < PLAIN_SIGNPOST)
}

/// What one way through the script knows.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Path {
    returns: Vec<Offset>,
    global_menu: Option<bool>,
    /// Only of variables that some command takes a message or a bank from.
    values: BTreeMap<VarId, u16>,
}

/// In the order of the instructions. `file` is the number that [`BankRef::Local`] gets.
pub(crate) fn mentions(script: &Script<'_>, file: FileNumber) -> Vec<Mention> {
    let values = script.instructions.values().flat_map(Instruction::texts).flat_map(|text| match text.bank {
        Bank::Numbered(bank) => [text.id, bank],
        Bank::Local | Bank::Menu => [text.id; 2],
    });
    let watched: FxHashSet<VarId> = values.filter_map(Value::variable).map(Stored::variable).collect();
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

impl Path {
    fn value(&self, value: Value<Stored>) -> Option<u16> {
        match value {
            Value::Literal(literal) => Some(literal.word()),
            Value::Variable(variable) => self.values.get(&variable.variable()).copied(),
        }
    }

    fn mentions(&self, instruction: &Instruction<'_>, file: FileNumber) -> impl Iterator<Item = Mention> {
        instruction.texts().filter_map(move |text| {
            let bank = match text.bank {
                Bank::Numbered(bank) => self.value(bank).map(|bank| BankRef::Bank(BankId(bank))),
                Bank::Menu => {
                    self.global_menu.map(|global| if global { BankRef::GlobalMenu } else { BankRef::Local(file) })
                }
                Bank::Local => Some(BankRef::Local(file)),
            };
            let id = self.value(text.id).map(|id| text.message(id));
            (text.place != TextPlace::Hover || id != Some(NO_HOVER)).then(|| Mention {
                offset: instruction.offset,
                message: bank.zip(id).map(|(bank, id)| Message { bank, id }),
                place: text.place,
                beside_picture: is_beside_picture(instruction, text.place),
                is_instant: instruction.command.draws_at_once(text.place),
            })
        })
    }

    fn execute(&mut self, instruction: &Instruction<'_>, watched: &FxHashSet<VarId>) {
        for effect in &instruction.effects {
            match *effect {
                Effect::Assign { variable, value }
                    if let Some(value) = self.value(value).filter(|_| watched.contains(&variable.variable())) =>
                {
                    self.values.insert(variable.variable(), value);
                    continue;
                }
                Effect::OpenMenu { is_global, .. } => self.global_menu = Some(is_global),
                Effect::ShowMenu { .. } => self.global_menu = None,
                Effect::Overwrite(variable) => _ = self.values.remove(&variable),
                _ => {}
            }
            if let Some(variable) = effect.written() {
                self.values.remove(&variable.variable());
            }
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
