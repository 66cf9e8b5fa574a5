//! The one table of what each command does, from its role, its traits and the kinds of its operands.

use super::traits::Trait;
use super::{Command, Commands, Kind, Role, TextBank};
use crate::base::effect::{Bank, Effect, Flag, Operand, Outcome, Resource, Text, Value};
use crate::base::flow::Flow;
use crate::formats::bytecode::Width;

/// A command's operands, each with what the engine does with it.
struct Operands<'a, O> {
    layout: &'a [super::Operand],
    values: &'a [O],
    is_timed: bool,
}

impl<O: Operand> Operands<'_, O> {
    fn kinds(&self) -> impl Iterator<Item = (usize, Kind)> {
        self.layout.iter().map(|operand| operand.kind).enumerate()
    }

    fn position(&self, kind: Kind) -> Option<usize> {
        self.layout.iter().position(|operand| operand.kind == kind)
    }

    fn value(&self, index: usize) -> Value<O> {
        let (kind, operand) = (self.layout[index].kind, self.values[index]);
        let is_variable = matches!(kind, Kind::Read | Kind::Update) || kind.is_flexible() && operand.is_variable();
        if is_variable { Value::Variable(operand) } else { Value::Literal(operand) }
    }

    fn texts(&self) -> impl Iterator<Item = Text<O>> {
        self.kinds().filter_map(|(index, kind)| {
            let Kind::Text(text) = kind else { return None };
            let bank = match (text.bank, self.position(Kind::Bank)) {
                (TextBank::Operand, Some(bank)) => Bank::Numbered(self.value(bank)),
                (TextBank::Menu, _) => Bank::Menu,
                _ => Bank::Local,
            };
            Some(Text {
                id: self.value(index),
                bank,
                place: text.place,
                reach: text.reach,
                is_cut: text.is_cut(),
                is_timed: self.is_timed,
            })
        })
    }
}

impl Command {
    /// No operand is described unless there are as many as the command takes.
    fn operands_of<'a, O: Operand>(&'a self, values: &'a [O]) -> Option<Operands<'a, O>> {
        let layout = self.layout(values.first().and_then(|first| first.number()))?;
        let is_timed = self.traits.contains(&Trait::Timed);
        (layout.operands.len() == values.len()).then_some(Operands { layout: &layout.operands, values, is_timed })
    }

    /// Where the script goes after this command, given its operands in binary order.
    pub fn flow<O: Operand>(&self, values: &[O]) -> Flow<O> {
        let target = self.operands_of(values).and_then(|operands| operands.position(Kind::Code)).map(|at| values[at]);
        match (self.role, target) {
            (Some(Role::Return), _) => Flow::Return,
            (Some(Role::Call), Some(target)) => Flow::Call(target),
            (Some(Role::CallIf), Some(target)) => Flow::CallIf(target),
            (_, Some(target)) if self.ends => Flow::Jump(target),
            (_, Some(target)) => Flow::Branch(target),
            (_, None) if self.ends => Flow::End,
            (_, None) => Flow::Next,
        }
    }

    /// All else that it does, given its operands in binary order.
    pub fn effects<O: Operand>(&self, values: &[O]) -> Vec<Effect<O>> {
        let Some(operands) = self.operands_of(values) else { return vec![Effect::Unknown] };
        let variables = (0..values.len()).filter_map(|index| operands.value(index).variable()).map(Effect::Read);
        let mut effects: Vec<_> = variables.collect();
        if !self.is_known {
            effects.push(Effect::Unknown);
            let suspects = operands.layout.iter().zip(values).filter(|(operand, value)| {
                operand.kind == Kind::Plain && operand.width != Width::U8 && value.is_variable()
            });
            effects.extend(suspects.map(|(_, value)| Effect::MayWrite(*value)));
        }
        effects.extend(self.releases.then_some(Effect::LeaveMap));
        effects.extend(self.opens_message.then_some(Effect::EnsureOpen(Resource::Dialog)));
        effects.extend(operands.position(Kind::Condition).map(|at| Effect::TestCondition(values[at])));
        let own = self.role.and_then(|role| effect_of(role, &operands));
        if own.is_none_or(|effect| effect.texts().next().is_none()) {
            effects.extend(operands.texts().map(Effect::Show));
        }
        effects.extend(own);
        if own.is_none_or(|effect| effect.written().is_none()) {
            effects.extend(operands.kinds().filter(|(_, kind)| kind.is_written()).map(|(index, kind)| {
                let outcome = match kind {
                    Kind::Boolean => Outcome::Boolean,
                    // The variable counts the frames down.
                    _ if self.is(Role::Wait) => Outcome::Zero,
                    _ => Outcome::Any,
                };
                Effect::Write { variable: values[index], outcome }
            }));
        }
        effects.extend(self.overwrites.iter().copied().map(Effect::Overwrite));
        effects.extend(self.traits.iter().filter_map(|one| self.effect_of_trait(*one, &operands)));
        effects.extend(self.waits.then_some(Effect::Yield));
        // A shared script is followed, and waits for what its own commands do.
        let blocks =
            self.waits && !self.traits.contains(&Trait::Yields) && !matches!(own, Some(Effect::CallShared { .. }));
        effects.extend(blocks.then_some(Effect::Block));
        let resets = self.resets.is_some() && self.resets == values.first().and_then(|first| first.number());
        effects.extend(resets.then_some(Effect::Reset));
        effects
    }

    fn effect_of_trait<O: Operand>(&self, one: Trait, operands: &Operands<'_, O>) -> Option<Effect<O>> {
        let first = || (!operands.values.is_empty()).then(|| operands.value(0));
        let number = |index: usize| operands.values.get(index)?.number();
        let of_kind = |kind| operands.position(kind).map(|index| operands.values[index]);
        Some(match one {
            Trait::Opens(resource) => Effect::Open(resource),
            Trait::Closes(resource) => Effect::Close(resource),
            Trait::Uses(resource) => Effect::Use(resource),
            Trait::Fades(kind) if number(kind)? % 2 == 0 => Effect::EnsureOpen(Resource::Fade),
            Trait::Fades(_) => Effect::Close(Resource::Fade),
            Trait::Buffer => Effect::FillBuffer(first()),
            Trait::Buffers => Effect::FillBuffer(None),
            Trait::Battle(Some(may_lose)) if number(may_lose) != Some(0) => return None,
            Trait::Battle(_) => Effect::Battle,
            Trait::IfLost(if_lost) => {
                Effect::ReadBattle { result: of_kind(Kind::Boolean).or(of_kind(Kind::Write))?, if_lost }
            }
            Trait::Gives => {
                Effect::Give { item: first().filter(|_| self.is(Role::AddItem)), result: of_kind(Kind::Boolean) }
            }
            Trait::ChecksRoom => Effect::CheckRoom { answer: of_kind(Kind::Boolean) },
            Trait::NeedsTask => Effect::NeedTask,
            Trait::KeepsResult => Effect::KeepResult,
            Trait::Steady => Effect::Steady,
            Trait::Yields | Trait::Timed => return None,
        })
    }
}

impl Commands {
    /// The command that undoes `opener`. Where several close one thing, each follows its own opener.
    pub fn closer(&self, resource: Resource, opener: &Command) -> Option<&Command> {
        let role = match resource {
            Resource::Lock => Role::ReleaseAll,
            Resource::Dialog => Role::CloseMessage,
            Resource::TouchScreen => Role::TouchLeave,
            Resource::Movement => Role::WaitMovement,
            _ => {
                let closers = self.table.values().filter(|command| command.traits.contains(&Trait::Closes(resource)));
                return closers.min_by_key(|command| command.opcode.0.wrapping_sub(opener.opcode.0));
            }
        };
        self.role(role).ok()
    }
}

/// What a role adds to the kinds of its operands. A command gets a role only if its operands fit it.
fn effect_of<O: Operand>(role: Role, operands: &Operands<'_, O>) -> Option<Effect<O>> {
    use Role::*;
    let (values, value) = (operands.values, |index| operands.value(index));
    let write = |index: usize, outcome| Effect::Write { variable: values[index], outcome };
    Some(match role {
        SetValue | CopyVariable | SetOrCopy => Effect::Assign { variable: values[0], value: value(1) },
        Add | Subtract => Effect::Add { variable: values[0], amount: value(1), subtracts: role == Subtract },
        CompareValue | CompareVariables => Effect::Compare { left: value(0), right: value(1) },
        SetFlag | SetFlagInVariable => Effect::SetFlag { flag: Flag::Numbered(value(0)), to: true },
        ClearFlag | ClearFlagInVariable => Effect::SetFlag { flag: Flag::Numbered(value(0)), to: false },
        SetTrainerFlag => Effect::SetFlag { flag: Flag::OfTrainer(value(0)), to: true },
        ClearTrainerFlag => Effect::SetFlag { flag: Flag::OfTrainer(value(0)), to: false },
        CheckFlag => Effect::TestFlag(Flag::Numbered(value(0))),
        CheckTrainerFlag => Effect::TestFlag(Flag::OfTrainer(value(0))),
        CheckFlagInVariable => write(1, Outcome::Flag(Flag::Numbered(value(0)))),
        YesNo | TouchYesNo => write(0, Outcome::Answer),
        PlayerFacing => write(0, Outcome::Facing),
        Random => write(0, Outcome::Below(value(1))),
        Wait => Effect::Pause(values[0]),
        CallShared | StartShared => Effect::CallShared { script: values[0], waits: role == CallShared },
        ReturnShared => Effect::ReturnShared,
        LockAll | LockLastTalked => Effect::EnsureOpen(Resource::Lock),
        ReleaseAll => Effect::Close(Resource::Lock),
        OpenMessage => Effect::Open(Resource::Dialog),
        CloseMessage | HoldMessage => Effect::Close(Resource::Dialog),
        TouchEnter => Effect::EnsureOpen(Resource::TouchScreen),
        TouchLeave => Effect::Close(Resource::TouchScreen),
        ApplyMovement => Effect::EnsureOpen(Resource::Movement),
        WaitMovement => Effect::Close(Resource::Movement),
        RemoveObject => Effect::RemoveObject(value(0)),
        Warp => Effect::Warp,
        GenderMessage => {
            let mut texts = operands.texts();
            Effect::ShowByGender([texts.next()?, texts.next()?])
        }
        _ if role.shows_menu() => Effect::ShowMenu { cancel_picks_last: role == TouchShow },
        _ if role.adds_menu_entry() => {
            let mut texts = operands.texts();
            let (label, help) = (texts.next()?, texts.next());
            Effect::AddEntry { label, help, value: value(values.len() - 1), is_list: role == ListEntry }
        }
        _ => {
            let is_global = role.starts_global_menu()?;
            // The operands are the menu's x, its y, the cursor, whether B cancels, and the result.
            let &[_, _, _, cancellable, result] = values else { return None };
            Effect::OpenMenu { result, cancellable: cancellable.number() != Some(0), is_global }
        }
    })
}
