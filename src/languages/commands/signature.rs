//! What a command takes, for one who wants to call it.

use super::callee::{Body, Callee};
use super::{Commands, Context, Kind, Operand, Origin, ValueKind};
use crate::base::game::Opcode;
use crate::base::source::Symbol;

pub(crate) struct ParameterInfo {
    pub name: Symbol,
    pub is_optional: bool,
    /// The command's one result goes there, and a Rotom condition leaves it out.
    pub is_result: bool,
    /// What belongs there, as it stands in a sentence. None where the tables do not say.
    pub takes: Option<String>,
    /// The operand that it becomes, where that is known.
    pub operand: Option<Operand>,
}

impl Commands {
    /// Of a command with modes, those of its general form.
    pub fn parameters(&self, callee: &Callee) -> Vec<ParameterInfo> {
        let Some(shape) = callee.shapes.last() else { return Vec::new() };
        let (template, kinds): (&[Operand], &[Kind]) = match &shape.body {
            Body::Macro { template, kinds, .. } => (template.as_deref().unwrap_or_default(), kinds),
            Body::Numbers { template, .. } => (template, &[]),
            Body::Statements(_) => (&[], &[]),
        };
        let reached = if callee.context == Context::Code { self.operands_reached(template) } else { Vec::new() };
        let describe = |(index, parameter): (usize, &super::callee::Parameter)| {
            let operand = reached.iter().find(|(argument, _)| *argument == index).map(|(_, operand)| *operand);
            let by_kind = || Some(Operand { kind: *kinds.get(index)?, ..Operand::fixed(0) });
            let operand = operand.or_else(by_kind);
            ParameterInfo {
                name: parameter.name,
                is_optional: parameter.default.is_some(),
                is_result: shape.result == Some(index),
                takes: operand.and_then(in_words),
                operand,
            }
        };
        shape.parameters.iter().enumerate().map(describe).collect()
    }

    /// Each argument's position, with the operand of an instruction that it becomes.
    fn operands_reached(&self, mut emitted: &[Operand]) -> Vec<(usize, Operand)> {
        let fixed = |operand: &Operand| if let Origin::Fixed(value) = operand.origin { Some(value) } else { None };
        let mut reached = Vec::new();
        while let [opcode, rest @ ..] = emitted
            && let Some(command) = fixed(opcode).and_then(|opcode| self.command(Opcode(opcode.try_into().ok()?)))
            && let Some(layout) = command.layout(rest.first().and_then(fixed))
            && let Some((own, after)) = rest.split_at_checked(layout.operands.len())
        {
            let pairs = own.iter().zip(&layout.operands);
            reached.extend(pairs.filter_map(|(written, operand)| Some((written.argument()?, *operand))));
            emitted = after;
        }
        reached
    }
}

fn in_words(operand: Operand) -> Option<String> {
    let noun = operand.takes().map(ValueKind::noun);
    Some(match operand.kind {
        Kind::Code => "a label of code".into(),
        Kind::Action => "a label of movements".into(),
        Kind::Condition => "a condition".into(),
        Kind::Bank => "a text bank, or a variable that holds one".into(),
        Kind::Boolean => "a variable, which gets 0 or 1".into(),
        Kind::Write => format!("a variable, which gets {}", operand.holds.map_or("the result", ValueKind::noun)),
        Kind::Update => "a variable, which is changed".into(),
        kind if kind.is_flexible() => format!("{}, or a variable that holds one", noun.unwrap_or("a number")),
        _ => noun?.into(),
    })
}
