//! Running a command that both versions have reached: it has to get the same input, and then gives the same output.

use super::code::Code;
use super::knowledge::{BUFFER_PARTS, Place};
use super::silent::{clear_comparison, operand_value};
use super::state::{OpenMenu, State};
use super::values::{Term, ValueSet};
use super::{Cause, Version, messages};
use crate::analysis::decode::{Action, Flow, Instruction, Stored};
use crate::base::effect::{Bank, Effect, Outcome, Resource, Value};
use crate::base::game::{MENU_CANCELLED, ScriptId, VarId, list_result};
use crate::formats::bytecode::{Offset, Width};
use crate::languages::commands::{Command, Commands, Kind, Role};

/// The instruction of the old version and that of the new.
pub(super) type Pair<'p, 'a> = [&'p Instruction<'a>; 2];

/// Gives the states that can follow.
pub(super) fn run(code: &mut Code<'_>, mut state: State, pair: Pair<'_, '_>) -> Result<Vec<State>, Cause> {
    let [old, new] = pair;
    if !do_the_same(old.command, new.command, code.game.commands) {
        return Err(Cause::Commands([old.command.name, new.command.name]));
    }
    let points_to_data = old.has(Effect::Unknown) && old.targets().next().is_some();
    if points_to_data || old.condition().is_some() || !matches!(old.flow(), Flow::Next | Flow::Branch(_)) {
        return Err(Cause::Unfollowable(old.command.name));
    }
    require_same_game(code, &state)?;
    require_same_operands(code, &mut state, pair)?;
    messages::require_same(code, &mut state, pair)?;
    if old.effects.iter().any(hands_over) {
        let is_alike = state.knowledge.require_equal(|place| !place.is_comparison());
        if let Err(difference) = is_alike {
            return enter_shared_script(code, state, old).map(|state| vec![state]).ok_or(difference);
        }
    }
    forget_what_may_change(code.game.commands, &mut state, old);
    let mut states = apply_effects(code.game.commands, state, pair)?;

    let go_on = |mut state: State, offsets: [Offset; 2]| {
        let threads = state.point.threads.iter_mut().zip(offsets);
        threads.for_each(|(thread, offset)| thread.go_to(thread.at().at(offset)));
        state
    };
    let targets = old.flow().target().zip(new.flow().target());
    let jumping = targets.iter().flat_map(|targets| states.iter().map(|state| go_on(state.clone(), (*targets).into())));
    let jumping: Vec<State> = jumping.collect();
    states = states.into_iter().map(|state| go_on(state, [old.end, new.end])).chain(jumping).collect();
    Ok(states)
}

/// The compiler turns a command into its wide form when a message's number needs that.
fn do_the_same(old: &Command, new: &Command, commands: &Commands) -> bool {
    const WIDE_FORMS: [[Role; 2]; 3] = [
        [Role::Message, Role::MessageFromBank],
        [Role::MessageInstant, Role::MessageFromBankInstant],
        [Role::MenuEntry, Role::MenuEntryWide],
    ];
    let is_among = |command: &Command, roles: [Role; 2]| {
        command.role.is_some_and(|role| roles.contains(&role)) && is_first_of_its_role(command, commands)
    };
    old.opcode == new.opcode || WIDE_FORMS.into_iter().any(|roles| is_among(old, roles) && is_among(new, roles))
}

/// A later command with the same role is a variant, which may do more.
fn is_first_of_its_role(command: &Command, commands: &Commands) -> bool {
    command.role.and_then(|role| commands.role(role).ok()).is_some_and(|first| first.opcode == command.opcode)
}

/// Whether code that is not followed gets to see every variable and buffer.
fn hands_over(effect: &Effect<Stored>) -> bool {
    matches!(effect, Effect::Unknown | Effect::CallShared { .. } | Effect::ReturnShared)
}

/// Whether the game can read or write this place without being given it.
fn is_public(place: Place, state: &State, commands: &Commands) -> bool {
    match place {
        Place::Left | Place::Right => false,
        Place::Flag(_) | Place::Names => true,
        Place::Buffer { .. } => state.point.is_accompanied,
        Place::Variable(id) => {
            state.point.is_accompanied || state.point.kept.contains(&id) || !commands.variables().local.contains(&id.0)
        }
    }
}

pub(super) fn require_same_game(code: &Code<'_>, state: &State) -> Result<(), Cause> {
    state.knowledge.require_equal(|place| is_public(place, state, code.game.commands))
}

/// The positions of the operands, less those that are compared as messages or as a menu's results.
fn plain_operands(instruction: &Instruction<'_>) -> Vec<usize> {
    let names_bank = instruction.texts().any(|text| matches!(text.bank, Bank::Numbered(_)));
    let adds_entry = instruction.effects.iter().any(|effect| matches!(effect, Effect::AddEntry { .. }));
    let operands = instruction.layout.operands.iter().enumerate().filter(|(_, operand)| match operand.kind {
        Kind::Text(_) => false,
        Kind::Bank => !names_bank,
        _ => !adds_entry,
    });
    operands.map(|(index, _)| index).collect()
}

fn require_same_operands(code: &Code<'_>, state: &mut State, pair: Pair<'_, '_>) -> Result<(), Cause> {
    let ([old, new], commands) = (pair, code.game.commands);
    let differs = Cause::Operand(old.command.name);
    let (old_operands, new_operands) = (plain_operands(old), plain_operands(new));
    if old_operands.len() != new_operands.len() {
        return Err(differs);
    }
    for (in_old, in_new) in old_operands.into_iter().zip(new_operands) {
        let (kind, values) = (old.layout.operands[in_old].kind, [old.values[in_old], new.values[in_new]]);
        if kind.is_written() {
            let is_private = |value: u32| !is_public(Place::Variable(VarId(value as u16)), state, commands);
            let can_differ = values.into_iter().all(is_private) && !old.has(Effect::KeepResult);
            // A handler may write its result before it has read its other operands, or written its other results.
            let is_entangled = |instruction: &Instruction<'_>, value: u32| {
                let variables = instruction.operands().filter(|(operand, _)| operand.reads_variable());
                variables.map(|(_, other)| other == value).collect::<Vec<_>>()
            };
            if values[0] != values[1] && !can_differ || is_entangled(old, values[0]) != is_entangled(new, values[1]) {
                return Err(differs);
            }
        }
        if kind == Kind::Action {
            require_same_movements(code, state, values.map(Offset))?;
        } else if kind != Kind::Code && !kind.is_result() {
            let value = operand_value(old, in_old, &mut state.knowledge, Version::Old);
            if value != operand_value(new, in_new, &mut state.knowledge, Version::New) {
                return Err(differs);
            }
        }
    }
    state.knowledge.require_equal(|place| may_be_named(place, old))
}

/// Whether a plain operand of a command with no role could be this variable.
fn may_be_named(place: Place, instruction: &Instruction<'_>) -> bool {
    let Place::Variable(id) = place else { return false };
    let mut plain = instruction.operands().filter(|(it, _)| it.kind == Kind::Plain && it.width != Width::U8);
    instruction.role().is_none() && plain.any(|(_, value)| value == u32::from(id.0))
}

fn require_same_movements(code: &Code<'_>, state: &State, offsets: [Offset; 2]) -> Result<(), Cause> {
    let steps = |version: Version| {
        let (thread, offset) = (&state.point.threads[version as usize], offsets[version as usize]);
        let bytes = &code.file(thread.at()).bytes;
        // The game reads movements as words of 16 bits, which goes wrong at an odd offset.
        let action = Action::read(bytes, offset).or(Err(Cause::Undecodable))?;
        Ok::<_, Cause>((offset.index() % 2, Vec::from_iter(action.steps(bytes))))
    };
    if steps(Version::Old)? == steps(Version::New)? { Ok(()) } else { Err(Cause::Movements) }
}

/// Where a local variable or a buffer differs, only following the shared script tells whether it is read.
fn enter_shared_script(code: &mut Code<'_>, mut state: State, call: &Instruction<'_>) -> Option<State> {
    let start = call.effects.iter().find_map(|effect| match effect {
        Effect::CallShared { script, waits: true } => code.shared_start(ScriptId(script.word())),
        _ => None,
    })?;
    for version in Version::BOTH {
        let thread = &mut state.point.threads[version as usize];
        if thread.0.iter().any(|address| address.file == start.file) {
            return None;
        }
        thread.0.push(start);
        clear_comparison(&mut state.knowledge, version);
    }
    Some(state)
}

fn forget_what_may_change(commands: &Commands, state: &mut State, instruction: &Instruction<'_>) {
    let has = |test: fn(&Effect<Stored>) -> bool| instruction.effects.iter().any(test);
    // A role says all that a command does. The facts of the others say nothing of the saved game.
    let has_no_role = instruction.role().is_none();
    let changes_saved_game = has_no_role || instruction.has(Effect::LeaveMap);
    let changes_flags = changes_saved_game || has(|it| matches!(it, Effect::SetFlag { .. } | Effect::RemoveObject(_)));
    // The naming screen is an application, or waits and gives a result.
    let may_rename = has_no_role
        && instruction.has(Effect::Block)
        && has(|it| matches!(it, Effect::Write { .. } | Effect::Open(Resource::Application)));
    let fills_any = has(|it| matches!(it, Effect::FillBuffer(None | Some(Value::Variable(_)))));
    let changes_all = state.point.is_accompanied || has(hands_over);
    let kept = &state.point.kept;
    state.knowledge.forget(|place| match place {
        // The commands that compare a script's registers have no facts.
        Place::Left | Place::Right => has_no_role,
        _ if changes_all => true,
        Place::Flag(_) => changes_flags,
        Place::Names => may_rename,
        Place::Buffer { .. } => fills_any,
        Place::Variable(id) if commands.variables().local.contains(&id.0) => {
            kept.contains(&id) || may_be_named(place, instruction)
        }
        Place::Variable(id) => changes_saved_game || kept.contains(&id),
    });
}

fn apply_effects(commands: &Commands, mut state: State, [old, new]: Pair<'_, '_>) -> Result<Vec<State>, Cause> {
    // Equal commands can differ only in how many variables they read.
    let acting = |effect: &&Effect<Stored>| !matches!(effect, Effect::Read(_));
    let mut shows_menu = false;
    for (&effect, &other) in old.effects.iter().filter(acting).zip(new.effects.iter().filter(acting)) {
        if let Some(written) = effect.written().zip(other.written()) {
            let (variables, values) = ([written.0.variable(), written.1.variable()], results_of(effect));
            state.knowledge.set_both(variables.map(Place::Variable), values);
            state.point.kept.extend(old.has(Effect::KeepResult).then_some(variables[0]));
        }
        match (effect, other) {
            (Effect::Overwrite(id), _) => state.knowledge.forget(|place| place == Place::Variable(id)),
            (Effect::TestFlag(_), _) => {
                state.knowledge.set_both([Place::Left; 2], ValueSet::up_to(1));
                state.knowledge.set_both([Place::Right; 2], ValueSet::of([1]));
            }
            (Effect::Compare { .. }, _) => {
                [Place::Left, Place::Right]
                    .into_iter()
                    .for_each(|it| state.knowledge.set_both([it; 2], ValueSet::any()));
            }
            (Effect::FillBuffer(Some(Value::Literal(buffer))), _) => {
                for part in 0..BUFFER_PARTS {
                    state.knowledge.set_both([Place::Buffer { number: buffer.word(), part }; 2], ValueSet::any());
                }
            }
            (Effect::OpenMenu { result, cancellable, is_global }, Effect::OpenMenu { result: other, .. }) => {
                let (results, is_cancellable) = ([result.variable(), other.variable()], cancellable);
                state.point.menu = Some(OpenMenu { results, is_global, is_cancellable, shows_buffers: false });
                state.knowledge.menu_results.clear();
            }
            (Effect::AddEntry { value, is_list, .. }, Effect::AddEntry { value: other, .. }) => {
                add_entry(&mut state, [value, other], is_list).ok_or(Cause::Operand(old.command.name))?;
            }
            (Effect::ShowMenu { .. }, _) => shows_menu = true,
            (Effect::CallShared { waits: false, .. } | Effect::ReturnShared, _) => state.point.is_accompanied = true,
            _ => {}
        }
    }
    if old.effects.iter().any(hands_over) && state.point.menu.is_some() {
        // That code may add entries or show the menu.
        require_same_results(&state)?;
        state.point.menu = None;
    }
    if shows_menu { show_menu(state, old.command, commands) } else { Ok(vec![state]) }
}

fn results_of(effect: Effect<Stored>) -> ValueSet {
    match effect {
        Effect::Write { outcome: Outcome::Boolean | Outcome::Answer | Outcome::Flag(_), .. } => ValueSet::up_to(1),
        Effect::Write { outcome: Outcome::Zero, .. } => ValueSet::of([0]),
        Effect::Write { outcome: Outcome::Facing, .. } => ValueSet::up_to(3),
        Effect::Write { outcome: Outcome::Below(Value::Literal(end)), .. } if end.value > 0 => {
            ValueSet::up_to(end.value - 1)
        }
        _ => ValueSet::any(),
    }
}

/// None where the entry could not be told from another by its results.
fn add_entry(state: &mut State, values: [Value<Stored>; 2], is_list: bool) -> Option<()> {
    let terms = Version::BOTH.map(|version| state.knowledge.value(version, values[version as usize]));
    let results = match terms {
        [Term::Known(old), Term::Known(new)] if state.point.menu.is_some() => {
            match [old, new].map(|value| if is_list { list_result(value as u16) } else { Some(value as u16) }) {
                [None, None] => return Some(()),
                [old, new] => Some([old?, new?]),
            }
        }
        [old, new] => (old == new).then_some(None)?,
    };
    state.knowledge.menu_results.insert(results);
    Some(())
}

fn require_same_results(state: &State) -> Result<(), Cause> {
    let Some(OpenMenu { results, .. }) = state.point.menu else { return Ok(()) };
    let is_same =
        results[0] == results[1] && state.knowledge.menu_results.iter().flatten().all(|[old, new]| old == new);
    if is_same { Ok(()) } else { Err(Cause::Variable(results[0])) }
}

fn show_menu(mut state: State, command: &Command, commands: &Commands) -> Result<Vec<State>, Cause> {
    let is_variant = !is_first_of_its_role(command, commands);
    if is_variant {
        require_same_results(&state)?;
    }
    let Some(menu) = state.point.menu.take() else {
        // Other code has started this menu, so any variable may get the result.
        state.knowledge.require_equal(|place| !place.is_comparison())?;
        state.knowledge.forget(|place| !place.is_comparison());
        return Ok(vec![state]);
    };
    let places = menu.results.map(Place::Variable);
    // The game waits for the variable to lose the value that starting the menu gave it.
    if state.knowledge.get(Version::Old, places[0]) != state.knowledge.get(Version::New, places[1]) {
        return Err(Cause::Variable(menu.results[0]));
    }
    state.knowledge.require_equal(|place| menu.shows_buffers && place.is_buffer())?;
    let mut results = std::mem::take(&mut state.knowledge.menu_results);
    results.extend((menu.is_cancellable && !command.is(Role::TouchShow)).then_some(Some([MENU_CANCELLED; 2])));
    results.extend((is_variant || results.is_empty()).then_some(None));
    state.point.choice = None;

    let (alike, unlike): (Vec<_>, Vec<_>) = results.into_iter().partition(|it| it.is_none_or(|[old, new]| old == new));
    let choose = |choice: [u16; 2]| {
        let mut state = state.clone();
        state.point.choice = Some(choice);
        for version in Version::BOTH {
            state.knowledge.set(version, places[version as usize], Term::Known(choice[version as usize].into()));
        }
        state
    };
    let mut states: Vec<State> = unlike.into_iter().flatten().map(choose).collect();
    if !alike.is_empty() {
        let known: Option<Vec<u32>> = alike.into_iter().map(|results| Some(results?[0].into())).collect();
        state.knowledge.set_both(places, known.map_or_else(ValueSet::any, ValueSet::of));
        states.push(state);
    }
    Ok(states)
}
