//! What is known on a path, and how each command changes it.

use std::rc::Rc;

use super::World;
use super::input::Site;
use super::values::{FACINGS, Origin, Values};
use crate::analysis::decode::Instruction;
use crate::base::game::{Condition, FlagId, MENU_CANCELLED, NO, TrainerId, VarId, YES};
use crate::languages::commands::{Kind, Role};

/// The lock on the map's objects, or the dialog box.
#[derive(Clone, Copy, Debug)]
pub(super) enum Held {
    No,
    Since(Site),
    /// Given up here.
    Until(Site),
    /// Left to code that cannot be seen.
    Unknown,
}

impl Held {
    /// Paths are kept apart by this, and not by where it came about.
    pub fn is_held(self) -> Option<bool> {
        match self {
            Held::No | Held::Until(_) => Some(false),
            Held::Since(_) => Some(true),
            Held::Unknown => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Subject {
    Variable(VarId),
    Flag(FlagId),
    Trainer(TrainerId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Comparison {
    pub subject: Subject,
    pub right: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Menu {
    pub start: Site,
    pub is_global: bool,
    result: VarId,
    cancellable: bool,
    results: Values,
}

#[derive(Clone, Debug)]
pub(super) struct State {
    pub lock: Held,
    pub dialog: Held,
    pub menu: Option<Rc<Menu>>,
    /// None when its outcome can be anything.
    pub comparison: Option<Comparison>,
    /// Sorted. What is not here can hold anything.
    values: Vec<(Subject, Rc<Values>)>,
}

/// All that [`State::join`] would pool.
pub(super) type Knowledge = (Vec<(Subject, Rc<Values>)>, Option<Comparison>, Option<Rc<Menu>>);

/// What an instruction did, as far as loops care.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Access {
    Reads(Subject),
    Writes(Subject),
    /// It tests or changes something that is not tracked.
    Unknown,
}

impl State {
    pub fn new(dialog: Held) -> State {
        State { lock: Held::No, dialog, menu: None, comparison: None, values: Vec::new() }
    }

    pub fn size(&self) -> usize {
        self.values.len()
    }

    pub fn knowledge(&self) -> Knowledge {
        (self.values.clone(), self.comparison, self.menu.clone())
    }

    fn find(&self, subject: Subject) -> Result<usize, usize> {
        self.values.binary_search_by_key(&subject, |(subject, _)| *subject)
    }

    pub fn get(&self, subject: Subject) -> Rc<Values> {
        self.find(subject).map_or_else(|_| Rc::new(Values::any()), |at| self.values[at].1.clone())
    }

    fn narrow(&mut self, subject: Subject, values: Rc<Values>) {
        match self.find(subject) {
            Ok(at) => self.values[at].1 = values,
            Err(at) => self.values.insert(at, (subject, values)),
        }
    }

    /// None for any value.
    fn write(&mut self, subject: Subject, values: Option<Rc<Values>>, log: &mut Vec<Access>) {
        log.push(Access::Writes(subject));
        self.comparison.take_if(|comparison| comparison.subject == subject);
        match (values, self.find(subject)) {
            (Some(values), _) => self.narrow(subject, values),
            (None, Ok(at)) => drop(self.values.remove(at)),
            (None, Err(_)) => {}
        }
    }

    /// After code that cannot be seen.
    pub fn forget_all(&mut self) {
        (self.lock, self.dialog, self.comparison) = (Held::Unknown, Held::Unknown, None);
        self.values.clear();
    }

    /// What the operand at `index` stands for.
    pub fn operand(&self, instruction: &Instruction, index: usize, site: Site) -> Rc<Values> {
        match variable_at(instruction, index) {
            Some(variable) => self.get(variable),
            None => Rc::new(Values::of(
                [instruction.values[index] as u16],
                Origin::Operand(site.at(instruction.offset_of(index))),
            )),
        }
    }

    /// This state where `condition` holds, with the values that make it hold. None if it cannot.
    pub fn assuming(&self, condition: Condition) -> Option<(State, Rc<Values>)> {
        let Some(Comparison { subject, right }) = self.comparison else { return Some((self.clone(), Rc::default())) };
        let passing = Rc::new(self.get(subject).passing(condition, right));
        if passing.is_empty() {
            return None;
        }
        let mut state = self.clone();
        state.narrow(subject, passing.clone());
        Some((state, passing))
    }

    /// Makes this state cover `other` too. Whether that changed it.
    pub fn join(&mut self, other: &State) -> bool {
        let mut changed = self.comparison.take_if(|own| Some(*own) != other.comparison).is_some();
        if let (Some(own), Some(other)) = (&mut self.menu, &other.menu) {
            changed |= !Rc::ptr_eq(own, other) && Rc::make_mut(own).results.join(&other.results);
        }
        self.values.retain_mut(|(subject, own)| {
            let theirs = other.get(*subject);
            changed |= !Rc::ptr_eq(own, &theirs) && Rc::make_mut(own).join(&theirs);
            true
        });
        // The other side's known values stay known, though here the subject can be anything.
        for (subject, theirs) in other.values.iter().filter(|(_, values)| !values.known().is_empty()) {
            if let Err(at) = self.find(*subject) {
                let mut values = Values::any();
                values.join(theirs);
                self.values.insert(at, (*subject, Rc::new(values)));
                changed = true;
            }
        }
        changed
    }

    /// Everything but the instruction's effect on where the script goes.
    pub fn apply(&mut self, world: &World<'_>, instruction: &Instruction, site: Site, log: &mut Vec<Access>) {
        let command = instruction.command;
        if command.releases {
            // A map's own scripts may run, and the box's picture is gone whether it was closed or not.
            self.values.retain(|(subject, _)| {
                matches!(subject, Subject::Variable(id) if world.commands.variables().local.contains(&id.0))
            });
            (self.lock, self.comparison) = (Held::Until(site), None);
            if let Held::Since(_) = self.dialog {
                self.dialog = Held::Unknown;
            }
        }
        match command.role {
            _ if !command.is_known => self.forget_all(),
            Some(Role::LockAll | Role::LockLastTalked) => self.lock = Held::Since(site),
            Some(Role::ReleaseAll) => self.lock = Held::Until(site),
            Some(Role::OpenMessage) => self.dialog = Held::Since(site),
            Some(Role::CloseMessage | Role::HoldMessage) => self.dialog = Held::Until(site),
            _ if command.opens_message => self.dialog = Held::Since(site),
            _ => {}
        }
        if !command.role.is_some_and(|role| self.apply_role(role, instruction, site, log)) {
            for (operand, number) in instruction.operands() {
                if operand.kind.is_written() {
                    let values = (operand.kind == Kind::Boolean).then(|| Rc::new(Values::of(0..=1, Origin::Result)));
                    self.write(Subject::Variable(VarId(number as u16)), values, log);
                }
            }
        }
    }

    /// False for a role that does no more to values than its operands' kinds tell.
    fn apply_role(&mut self, role: Role, instruction: &Instruction, site: Site, log: &mut Vec<Access>) -> bool {
        use Role::*;
        let operand = |index| self.operand(instruction, index, site);
        let variable = |index: usize| VarId(instruction.values[index] as u16);
        let flag = || match role {
            SetTrainerFlag | ClearTrainerFlag | CheckTrainerFlag => {
                operand(0).only().map(|id| Subject::Trainer(TrainerId(id)))
            }
            _ => operand(0).only().map(|id| Subject::Flag(FlagId(id))),
        };
        let result = match role {
            CompareValue | CompareVariables => {
                log.extend([0, 1].into_iter().filter_map(|index| variable_at(instruction, index)).map(Access::Reads));
                let subject = Subject::Variable(variable(0));
                self.comparison = operand(1).only().map(|right| Comparison { subject, right });
                return true;
            }
            CheckFlag | CheckTrainerFlag => {
                let subject = flag();
                log.push(subject.map_or(Access::Unknown, Access::Reads));
                log.extend(variable_at(instruction, 0).map(Access::Reads));
                if let Some(subject) = subject {
                    let mut values = self.get(subject).passing(Condition::LessEqual, 1);
                    if values.is_open() {
                        values = Values::of(0..=1, Origin::Flag);
                    }
                    self.narrow(subject, Rc::new(values));
                }
                self.comparison = subject.map(|subject| Comparison { subject, right: 1 });
                return true;
            }
            SetFlag | ClearFlag | SetFlagInVariable | ClearFlagInVariable | SetTrainerFlag | ClearTrainerFlag => {
                let is_set = matches!(role, SetFlag | SetFlagInVariable | SetTrainerFlag);
                match flag() {
                    Some(subject) => self.write(subject, Some(Rc::new(Values::of([is_set.into()], Origin::Flag))), log),
                    None => {
                        log.push(Access::Unknown);
                        self.values.retain(|(subject, _)| matches!(subject, Subject::Variable(_)));
                    }
                }
                return true;
            }
            SetValue | CopyVariable | SetOrCopy => Some(operand(1)),
            Add | Subtract => operand(1).only().map(|amount| {
                let amount = if role == Add { amount } else { amount.wrapping_neg() };
                Rc::new(self.get(Subject::Variable(variable(0))).plus(amount))
            }),
            YesNo | TouchYesNo => Some(Rc::new(Values::of([YES, NO], Origin::Answer))),
            PlayerFacing => Some(Rc::new(Values::of(0..FACINGS.len() as u16, Origin::Facing))),
            Random => {
                operand(1).only().filter(|count| *count > 0).map(|count| Rc::new(Values::of(0..count, Origin::Result)))
            }
            _ if role.adds_menu_entry() => {
                let value = operand(instruction.values.len() - 1);
                if let Some(menu) = &mut self.menu {
                    Rc::make_mut(menu).results.join(&value);
                }
                return true;
            }
            _ if role.shows_menu() => {
                if let Some(Menu { result, cancellable, mut results, .. }) = self.menu.take().map(Rc::unwrap_or_clone) {
                    // On the touch screen, B picks the last entry.
                    if cancellable && role != TouchShow {
                        results.join(&Values::of([MENU_CANCELLED], Origin::Cancel));
                    }
                    self.write(Subject::Variable(result), (!results.is_empty()).then(|| Rc::new(results)), log);
                }
                return false;
            }
            _ => {
                if let Some(is_global) = role.starts_global_menu() {
                    let (result, cancellable) = (variable(4), instruction.values[3] != 0);
                    self.menu =
                        Some(Rc::new(Menu { start: site, is_global, result, cancellable, results: Values::default() }));
                }
                return false;
            }
        };
        self.write(Subject::Variable(variable(0)), result, log);
        true
    }
}

/// The variable that the operand at `index` is read from, unless it is a value itself.
pub(super) fn variable_at(instruction: &Instruction, index: usize) -> Option<Subject> {
    let (kind, number) = (instruction.layout.operands[index].kind, VarId(instruction.values[index] as u16));
    (kind == Kind::Read || kind.is_flexible() && number >= VarId::FIRST).then_some(Subject::Variable(number))
}
