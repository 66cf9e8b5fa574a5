//! The names that Rotom has in every game, unless the tree or the database has them too.

use rustc_hash::FxHashMap;

use super::callee::{Body, Parameter, Shape, When};
use super::{Callee, Command, Commands, Context, Kind, Layout, Names, Operand, Origin, Role};
use crate::base::game::{MovementId, Opcode, VarId};
use crate::base::source::Symbol;
use crate::formats::bytecode::Width;

/// Before a decimal opcode or movement, the name for it with all its operands in binary order.
pub(super) const NUMBERED: &str = "CMD_";

/// Takes the coordinate that `GetPlayerX` was not asked for.
const SCRATCH: VarId = VarId(0x800B);

const END_MOVEMENT: &str = "EndMovement";

const COMMANDS: [(&str, Role, &str); 28] = [
    ("End", Role::End, ""),
    ("Return", Role::Return, ""),
    ("Jump", Role::Jump, "label"),
    ("GoTo", Role::Jump, "label"),
    ("Call", Role::Call, "label"),
    ("JumpIf", Role::JumpIf, "condition label"),
    ("GoToIf", Role::JumpIf, "condition label"),
    ("CallIf", Role::CallIf, "condition label"),
    ("CompareVarValue", Role::CompareValue, "variable value"),
    ("CompareVars", Role::CompareVariables, "variable other"),
    ("AddVar", Role::Add, "variable amount"),
    ("SubVar", Role::Subtract, "variable amount"),
    ("SetFlag", Role::SetFlag, "flag"),
    ("ClearFlag", Role::ClearFlag, "flag"),
    ("CheckFlag", Role::CheckFlag, "flag"),
    ("Message", Role::Message, "text"),
    ("WaitButton", Role::WaitButton, ""),
    ("CloseMessage", Role::CloseMessage, ""),
    ("ShowYesNoMenu", Role::YesNo, "result"),
    ("AddItem", Role::AddItem, "item count result"),
    ("RemoveItem", Role::RemoveItem, "item count result"),
    ("LockAll", Role::LockAll, ""),
    ("ReleaseAll", Role::ReleaseAll, ""),
    ("FacePlayer", Role::FacePlayer, ""),
    ("ApplyMovement", Role::ApplyMovement, "object action"),
    ("WaitMovement", Role::WaitMovement, ""),
    ("PlaySE", Role::PlaySound, "sound"),
    ("PlayFanfare", Role::PlayFanfare, "sound"),
];

/// With the role for a variable as the second argument, and the one for a value.
const OVERLOADED: [(&str, Role, Role); 2] =
    [("Compare", Role::CompareVariables, Role::CompareValue), ("SetVar", Role::CopyVariable, Role::SetValue)];

/// Each is followed by a direction, and has the id of the first.
const MOVEMENTS: [(&str, u16); 4] = [("Face", 0), ("WalkSlow", 8), ("Walk", 12), ("WalkFast", 16)];
const DIRECTIONS: [[&str; 2]; 4] = [["Up", "North"], ["Down", "South"], ["Left", "West"], ["Right", "East"]];
const DELAYS: [(&str, u16); 5] = [("Delay1", 60), ("Delay2", 61), ("Delay4", 62), ("Delay8", 63), ("Delay16", 65)];

pub(crate) fn numbered(number: u16) -> Symbol {
    Symbol::new(&format!("{NUMBERED}{number}"))
}

fn movements() -> impl Iterator<Item = (Symbol, MovementId)> {
    let directed = MOVEMENTS.into_iter().flat_map(|(verb, first)| {
        let directions = DIRECTIONS.into_iter().zip(first..);
        directions.flat_map(move |(words, id)| words.map(|word| (Symbol::new(&format!("{verb}{word}")), id)))
    });
    let others =
        DELAYS.into_iter().chain([(END_MOVEMENT, MovementId::END.0)]).map(|(name, id)| (Symbol::new(name), id));
    directed.chain(others).map(|(name, id)| (name, MovementId(id)))
}

pub(super) fn movement_name(id: MovementId) -> Option<Symbol> {
    movements().find(|(_, known)| *known == id).map(|(name, _)| name)
}

pub(super) fn name_of(role: Role) -> Option<Symbol> {
    COMMANDS.iter().find(|(_, known, _)| *known == role).map(|(name, ..)| Symbol::new(name))
}

pub(super) fn role_of(name: Symbol) -> Option<Role> {
    COMMANDS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(name.as_str())).map(|(_, role, _)| *role)
}

/// By name in lower case.
pub(super) fn names(commands: &Commands) -> Names {
    let bound = |role| commands.command(*commands.roles.get(&role)?);
    let shape = |role, parameters: &str| {
        let command = bound(role)?;
        Some(in_binary_order(command, command.layout(None)?, parameters.split_whitespace().map(Symbol::new)))
    };
    let callee = |name: &str, role, shapes| Callee { name: Symbol::new(name), role, context: Context::Code, shapes };
    let mut all: Vec<_> = (COMMANDS.into_iter())
        .filter_map(|(name, role, parameters)| Some(callee(name, Some(role), vec![shape(role, parameters)?])))
        .collect();
    for (name, for_variable, for_value) in OVERLOADED {
        if let (Some(first), Some(second)) = (shape(for_variable, "variable other"), shape(for_value, "variable value"))
        {
            all.push(callee(name, None, vec![Shape { when: When::Variable, ..first }, second]));
        }
    }
    if let Some(command) = bound(Role::PlayerPosition) {
        let result = Operand::new(Width::U16, Kind::Write, Origin::Argument(0));
        // The engine writes the second coordinate last.
        for (name, other) in [("GetPlayerX", Operand::fixed(SCRATCH.0)), ("GetPlayerY", result)] {
            let body =
                Body::Numbers { template: vec![Operand::fixed(command.opcode.0), result, other], rewrites: None };
            let parameters = vec![Parameter { name: Symbol::new("result"), default: None }];
            all.push(callee(name, None, vec![Shape { when: When::Always, parameters, result: Some(0), body }]));
        }
    }
    all.extend(movements().map(|(name, id)| movement(name, id)));
    all.into_iter().map(|callee| (callee.name.folded(), callee)).collect()
}

pub(super) fn movement(name: Symbol, id: MovementId) -> Callee {
    let default = Some(u8::from(id != MovementId::END).to_string());
    let count = Operand::new(Width::U16, Kind::Plain, Origin::Argument(0));
    let body = Body::Numbers { template: vec![Operand::fixed(id.0), count], rewrites: None };
    let parameters = vec![Parameter { name: Symbol::new("count"), default }];
    let shapes = vec![Shape { when: When::Always, parameters, result: None, body }];
    Callee { name, role: None, context: Context::Action, shapes }
}

fn in_binary_order(command: &Command, layout: &Layout, names: impl Iterator<Item = Symbol>) -> Shape {
    let operands =
        layout.operands.iter().enumerate().map(|(index, one)| Operand { origin: Origin::Argument(index), ..*one });
    let layout = Layout { mode: layout.mode, spelling: None, operands: operands.collect() };
    Shape {
        when: layout.mode.map_or(When::Always, |mode| When::Mode(mode.into())),
        parameters: names.take(layout.operands.len()).map(|name| Parameter { name, default: None }).collect(),
        result: command.result_of(&layout),
        body: Body::Numbers {
            template: [vec![Operand::fixed(command.opcode.0)], layout.operands].concat(),
            rewrites: None,
        },
    }
}

impl Commands {
    pub(super) fn by_number(&self, number: u16, context: Context) -> Option<Callee> {
        let name = numbered(number);
        if context == Context::Action {
            return Some(movement(name, MovementId(number)));
        }
        let command = self.command(Opcode(number))?;
        let names = || (1..).map(|position| Symbol::new(&format!("operand{position}")));
        let shapes = command.layouts.iter().map(|layout| in_binary_order(command, layout, names())).collect();
        Some(Callee { name, role: command.role, context, shapes })
    }
}

pub(super) fn constants() -> FxHashMap<Symbol, i64> {
    let objects = [("Camera", 241), ("Partner", 242), ("Following", 253), ("Player", 255), ("LOCALID_PLAYER", 255)];
    let others = [("FALSE", 0), ("TRUE", 1), ("VAR_RESULT", VarId::RESULT.0.into()), ("SEQ_SE_CONFIRM", 1500)];
    let directions = DIRECTIONS.into_iter().map(|[word, _]| word).zip(0..);
    objects.into_iter().chain(others).chain(directions).map(|(name, value)| (Symbol::new(name), value)).collect()
}

/// The retail value of a name that the databases' defaults and macros use without defining it.
pub(super) fn assumed_by_databases(name: Symbol) -> Option<i64> {
    let mut rows = include_str!("facts/constants.txt").lines().filter_map(|row| row.split_once(' '));
    rows.find(|(known, _)| name == *known)?.1.parse().ok()
}
