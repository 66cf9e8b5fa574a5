//! What a path knows of variables and flags, and how each effect changes that.

use std::rc::Rc;

use super::World;
use super::input::Site;
use super::values::{FACINGS, Origin, Values};
use crate::analysis::decode::{Instruction, Stored};
use crate::base::effect::{Effect, Flag, Outcome, Value};
use crate::base::game::{Condition, FlagId, MENU_CANCELLED, NO, Opcode, VarId, YES, list_result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Subject {
    Variable(VarId),
    Flag(FlagId),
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

/// Where a variable's value came from, while neither has changed. Only the last such link is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// A `switch` tests a copy, and what it learns holds for the original too.
    Copied { copy: Subject, original: Subject },
    /// Running this command again gives what the variable holds already.
    Steady { variable: Subject, command: Opcode },
}

#[derive(Clone, Debug, Default)]
pub(super) struct State {
    pub menu: Option<Rc<Menu>>,
    /// None when its outcome can be anything.
    pub comparison: Option<Comparison>,
    source: Option<Source>,
    /// Sorted. What is not here can hold anything.
    values: Vec<(Subject, Rc<Values>)>,
}

/// All that [`State::join`] would pool.
pub(super) type Knowledge = (Vec<(Subject, Rc<Values>)>, Option<Comparison>, Option<Source>, Option<Rc<Menu>>);

/// What an instruction did, as far as loops care.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Access {
    Reads(Subject),
    Writes(Subject),
    /// It tests or changes something that is not tracked.
    Unknown,
}

impl State {
    pub fn size(&self) -> usize {
        self.values.len()
    }

    pub fn knowledge(&self) -> Knowledge {
        (self.values.clone(), self.comparison, self.source, self.menu.clone())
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
        self.source.take_if(|source| match *source {
            Source::Copied { copy, original } => copy == subject || original == subject,
            Source::Steady { variable, .. } => variable == subject,
        });
        match (values, self.find(subject)) {
            (Some(values), _) => self.narrow(subject, values),
            (None, Ok(at)) => drop(self.values.remove(at)),
            (None, Err(_)) => {}
        }
    }

    /// After code that cannot be seen.
    pub fn forget(&mut self) {
        (self.comparison, self.source) = (None, None);
        self.values.clear();
    }

    /// `site` is where the value is written.
    pub fn assume_value(&mut self, variable: VarId, value: u16, site: Site) {
        self.narrow(Subject::Variable(variable), Rc::new(Values::of([value], Origin::Operand(site))));
    }

    /// What an operand of the instruction at `site` can stand for.
    pub fn value(&self, value: Value<Stored>, site: Site) -> Rc<Values> {
        match value {
            Value::Variable(variable) => self.get(variable.into()),
            Value::Literal(literal) => Rc::new(Values::of([literal.word()], Origin::Operand(site.at(literal.offset)))),
        }
    }

    /// None unless it can only be one.
    pub fn flag(&self, flag: Flag<Stored>, site: Site, world: &World<'_>) -> Option<FlagId> {
        self.value(flag.value(), site).only().map(|number| flag.id(number, world.commands.engine()))
    }

    /// What a flag can be, as 0 or 1.
    fn flag_values(&self, flag: FlagId) -> Values {
        match self.get(Subject::Flag(flag)).passing(Condition::LessEqual, 1) {
            _ if flag == FlagId::NONE => Values::of([0], Origin::Flag),
            values if values.is_open() => Values::of(0..=1, Origin::Flag),
            values => values,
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
        if let Some(Source::Copied { copy, original }) = self.source
            && copy == subject
        {
            state.narrow(original, passing.clone());
        }
        Some((state, passing))
    }

    /// Makes this state cover `other` too. Whether that changed it.
    pub fn join(&mut self, other: &State) -> bool {
        let mut changed = self.comparison.take_if(|own| Some(*own) != other.comparison).is_some();
        changed |= self.source.take_if(|own| Some(*own) != other.source).is_some();
        if let (Some(own), Some(other)) = (&mut self.menu, &other.menu) {
            changed |= !Rc::ptr_eq(own, other) && Rc::make_mut(own).results.join(&other.results);
        }
        let any = Values::any();
        for (subject, own) in &mut self.values {
            let theirs = other.find(*subject).map_or(&any, |at| &other.values[at].1);
            changed |= !std::ptr::eq(&**own, theirs) && **own != *theirs && Rc::make_mut(own).join(theirs);
        }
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

    /// Everything but the instruction's effect on where the script goes. With `has_lost`, the last battle was lost.
    pub fn apply(
        &mut self,
        world: &World<'_>,
        instruction: &Instruction,
        site: Site,
        has_lost: bool,
        log: &mut Vec<Access>,
    ) {
        let either = |origin| Some(Rc::new(Values::of(0..=1, origin)));
        let read = |value: Value<Stored>| value.variable().map(|variable| Access::Reads(variable.into()));
        for &effect in &instruction.effects {
            match effect {
                Effect::Unknown => self.forget(),
                // The map's own scripts may run.
                Effect::LeaveMap => {
                    let local = &world.commands.variables().local;
                    self.values
                        .retain(|(subject, _)| matches!(subject, Subject::Variable(id) if local.contains(&id.0)));
                    (self.comparison, self.source) = (None, None);
                }
                Effect::Compare { left, right } => {
                    log.extend([left, right].into_iter().filter_map(read));
                    let sides = left.variable().zip(self.value(right, site).only());
                    self.comparison = sides.map(|(left, right)| Comparison { subject: left.into(), right });
                }
                Effect::TestFlag(flag) => {
                    let id = self.flag(flag, site, world);
                    log.push(id.map_or(Access::Unknown, |id| Access::Reads(Subject::Flag(id))));
                    log.extend(read(flag.value()));
                    if let Some(id) = id {
                        self.narrow(Subject::Flag(id), Rc::new(self.flag_values(id)));
                    }
                    self.comparison = id.map(|id| Comparison { subject: Subject::Flag(id), right: 1 });
                }
                Effect::SetFlag { flag, to } => match self.flag(flag, site, world) {
                    Some(FlagId::NONE) => {}
                    Some(id) => {
                        self.write(Subject::Flag(id), Some(Rc::new(Values::of([to.into()], Origin::Flag))), log)
                    }
                    None => {
                        log.push(Access::Unknown);
                        self.values.retain(|(subject, _)| matches!(subject, Subject::Variable(_)));
                        self.comparison.take_if(|comparison| matches!(comparison.subject, Subject::Flag(_)));
                    }
                },
                Effect::Assign { variable, value } => {
                    self.write(variable.into(), Some(self.value(value, site)), log);
                    if let Value::Variable(original) = value {
                        self.source = Some(Source::Copied { copy: variable.into(), original: original.into() });
                    }
                }
                Effect::Add { variable, amount, subtracts } => {
                    let amount =
                        self.value(amount, site).only().map(|it| if subtracts { it.wrapping_neg() } else { it });
                    let sum = amount.map(|amount| Rc::new(self.get(variable.into()).plus(amount)));
                    self.write(variable.into(), sum, log);
                }
                Effect::Write { variable, outcome } => {
                    let steady = Source::Steady { variable: variable.into(), command: instruction.command.opcode };
                    if self.source != Some(steady) {
                        self.write(variable.into(), self.outcome(outcome, site, world).map(Rc::new), log);
                    }
                    if instruction.has(Effect::Steady) {
                        self.source = Some(steady);
                    }
                }
                Effect::Overwrite(variable) => self.write(Subject::Variable(variable), None, log),
                Effect::Give { result: Some(result), .. } => self.write(result.into(), either(Origin::Gift), log),
                Effect::CheckRoom { answer: Some(answer) } => self.write(answer.into(), either(Origin::Room), log),
                Effect::ReadBattle { result, if_lost } if has_lost => {
                    self.write(result.into(), Some(Rc::new(Values::of([if_lost], Origin::Result))), log);
                }
                Effect::OpenMenu { result, cancellable, is_global } => {
                    self.write(result.into(), None, log);
                    let (result, results) = (result.variable(), Values::default());
                    self.menu = Some(Rc::new(Menu { start: site, is_global, result, cancellable, results }));
                }
                Effect::AddEntry { value, is_list, .. } => {
                    let values = self.value(value, site);
                    let values = if is_list { Rc::new(values.filter_map(list_result)) } else { values };
                    if let Some(menu) = &mut self.menu {
                        Rc::make_mut(menu).results.join(&values);
                    }
                }
                Effect::ShowMenu { cancel_picks_last } if let Some(menu) = self.menu.take() => {
                    let Menu { result, cancellable, mut results, .. } = Rc::unwrap_or_clone(menu);
                    if cancellable && !cancel_picks_last {
                        results.join(&Values::of([MENU_CANCELLED], Origin::Cancel));
                    }
                    self.write(Subject::Variable(result), (!results.is_empty()).then(|| Rc::new(results)), log);
                }
                _ => {}
            }
        }
    }

    /// None for any value.
    fn outcome(&self, outcome: Outcome<Stored>, site: Site, world: &World<'_>) -> Option<Values> {
        Some(match outcome {
            Outcome::Any => return None,
            Outcome::Boolean => Values::of(0..=1, Origin::Result),
            Outcome::Zero => Values::of([0], Origin::Result),
            Outcome::Answer => Values::of([YES, NO], Origin::Answer),
            Outcome::Facing => Values::of(0..FACINGS.len() as u16, Origin::Facing),
            Outcome::Below(limit) => {
                Values::of(0..self.value(limit, site).only().filter(|it| *it > 0)?, Origin::Result)
            }
            Outcome::Flag(flag) => match self.flag(flag, site, world) {
                Some(flag) => self.flag_values(flag),
                None => Values::of(0..=1, Origin::Flag),
            },
        })
    }
}

impl From<Stored> for Subject {
    fn from(variable: Stored) -> Subject {
        Subject::Variable(variable.variable())
    }
}
