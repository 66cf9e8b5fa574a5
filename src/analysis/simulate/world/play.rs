//! Goes from one moment at which the game waits for the player to the next, in the engine's order.

use super::answers::Answers;
use super::input::{Failure, Input, Move, Pause, Reply, Wait};
use super::state::Task;
use super::{Given, Handler, Happening, Map, Scenery, State, Transaction, Witness, walk};
use crate::analysis::decode::{Instruction, Stored};
use crate::analysis::simulate::interpreter::Interpreter;
use crate::analysis::simulate::memory::Cell;
use crate::analysis::simulate::{Access, BankRef, Halt, Message, Place, Question, Run, Stop, Subject};
use crate::base::effect::{Bank, Effect, Resource, Text, Value};
use crate::base::game::{BankId, FlagId, MapId, ObjectId, ScriptId, TrainerId, VarId};
use crate::base::source::Symbol;
use crate::formats::matrix::Tile;
use crate::languages::commands::{Role, ValueKind};

/// The most commands between two inputs of the player.
const MOST_STEPS: u64 = 100_000;
/// The most scripts that a frame table may start between two inputs of the player.
const MOST_FRAME_SCRIPTS: usize = 100;
/// Where the engine puts a hidden item, its count and its flag.
const HIDDEN_ITEM_VARIABLES: [VarId; 3] = [VarId(0x8000), VarId(0x8001), VarId(0x8002)];

pub(crate) struct Play<'p> {
    scenery: &'p dyn Scenery,
    state: &'p mut State,
    given: &'p mut Given,
    witness: &'p mut dyn Witness,
    /// Until the waiting instruction takes it.
    reply: Option<Reply>,
}

impl<'p> Play<'p> {
    pub fn new(
        scenery: &'p dyn Scenery,
        state: &'p mut State,
        given: &'p mut Given,
        witness: &'p mut dyn Witness,
    ) -> Play<'p> {
        Play { scenery, state, given, witness, reply: None }
    }

    /// Runs the script with which the game sets up a new save file.
    pub fn new_game(self) -> Result<Wait, Failure> {
        self.state.scene.tasks.extend(self.scenery.rules().new_game.map(Task::Start));
        self.advance()
    }

    /// A reply has to be of the kind that the game waits for.
    pub fn take(mut self, input: Input) -> Result<Wait, Failure> {
        match input {
            Input::Move(next) => self.begin(next)?,
            Input::Reply(Reply::Bag { is_full }) => self.state.scene.is_bag_full = Some(is_full),
            Input::Reply(reply) => self.reply = Some(reply),
        }
        self.advance()
    }

    fn map(&self) -> Option<&'p Map> {
        self.scenery.map(self.state.map?)
    }

    fn begin(&mut self, next: Move) -> Result<(), Failure> {
        let impossible = Failure::Impossible(next);
        let script = match (next, self.map()) {
            (Move::Enter(map), _) => return self.arrive(map, None),
            (_, None) => return Err(impossible),
            (Move::Talk(id), Some(map)) => {
                let object = map.object(id).ok_or(impossible)?;
                self.witness.touch(Access::Read, object.subject());
                self.state.has_object(id).then_some(()).ok_or(impossible)?;
                self.state.memory.write(VarId::LAST_TALKED, Cell::Known(id.0));
                object.script
            }
            (Move::Step(tile), Some(map)) => {
                map.triggers.iter().find(|trigger| trigger.covers(tile)).ok_or(impossible)?;
                self.state.scene.tasks.push(Task::FindTrigger(tile));
                return Ok(());
            }
            (Move::Read(tile), Some(map)) => {
                let mut signs = map.signs.iter().filter(|sign| sign.tile == tile).peekable();
                signs.peek().ok_or(impossible)?;
                let sign = signs.find(|sign| sign.hidden_item.is_none_or(|hidden| !self.is_set(hidden.flag)));
                if let Some(hidden) = sign.and_then(|sign| sign.hidden_item) {
                    for (id, value) in HIDDEN_ITEM_VARIABLES.into_iter().zip([hidden.item, hidden.count, hidden.flag.0])
                    {
                        self.state.memory.write(id, Cell::Known(value));
                    }
                }
                sign.map(|sign| sign.script)
            }
        };
        self.start_event(script);
        Ok(())
    }

    fn start_event(&mut self, script: Option<ScriptId>) {
        self.state.scene.script = script;
        match script {
            Some(script) => self.state.scene.tasks.push(Task::Start(script)),
            None => self.witness.happened(Happening::Nothing),
        }
    }

    /// The objects appear after the on-transition script, so that it can still hide them.
    fn arrive(&mut self, id: MapId, warp: Option<Place>) -> Result<(), Failure> {
        let map = self.scenery.map(id).ok_or(Failure::NoMap(warp, id))?;
        self.state.leave_map(self.scenery.commands().engine());
        self.state.map = Some(id);
        self.witness.happened(Happening::Arrived(id));
        self.show_map();
        self.state.scene.tasks.push(Task::PlaceObjects);
        self.state.scene.tasks.extend(map.on_transition.map(Task::Start));
        Ok(())
    }

    /// On arriving, and after a battle or a screen such as the Bag.
    fn show_map(&mut self) {
        let scripts = self.map().into_iter().flat_map(|map| [map.on_resume, map.on_load]).flatten();
        self.state.scene.tasks.extend(scripts.map(Task::Start));
    }

    /// Does all that the engine has to do, up to the next moment at which it waits.
    pub fn advance(mut self) -> Result<Wait, Failure> {
        match self.work() {
            Ok(()) => Ok(Wait::Move),
            Err(Pause::Wait(wait)) => Ok(wait),
            Err(Pause::Fail(failure)) => Err(failure),
        }
    }

    fn work(&mut self) -> Result<(), Pause> {
        let (mut steps, mut frame_scripts) = (0, 0);
        loop {
            match self.state.scene.tasks.pop() {
                Some(Task::Start(id)) => {
                    let start = self.entry(id).map_err(|stop| Failure::CannotStart(id, stop))?;
                    self.state.scene.tasks.push(Task::Continue(Run::new(start)));
                }
                Some(Task::Continue(mut run)) => {
                    let position = self.state.scene.tasks.len();
                    let outcome = self.continue_run(&mut run, &mut steps);
                    if run.next().is_some() {
                        self.state.scene.tasks.insert(position, Task::Continue(run));
                    }
                    outcome?;
                }
                Some(Task::PlaceObjects) => {
                    let objects = self.map().into_iter().flat_map(|map| &map.objects);
                    let follows = |id| self.state.map.is_some_and(|map| self.state.followers.contains(&(map, id)));
                    let shown = objects.filter(|object| !self.state.flag(object.hide_flag) || follows(object.id));
                    self.state.objects = shown.map(|object| object.id).collect();
                }
                Some(Task::FindTrigger(tile)) => {
                    let found =
                        self.trigger_at(tile).inspect_err(|_| self.state.scene.tasks.push(Task::FindTrigger(tile)))?;
                    self.state.scene.tile = Some(tile);
                    self.start_event(found);
                }
                None => {
                    self.state.forget_locals();
                    let Some((variable, script)) = self.true_row()? else {
                        self.state.scene = Default::default();
                        return Ok(());
                    };
                    frame_scripts += 1;
                    if frame_scripts > MOST_FRAME_SCRIPTS
                        && let Ok(start) = self.entry(script)
                    {
                        return Err(Failure::FrameLoop(start, variable).into());
                    }
                    self.state.scene.has_won = None;
                    self.start_event(Some(script));
                }
            }
        }
    }

    /// Until the script ends, or gives the engine something to do first.
    fn continue_run(&mut self, run: &mut Run, steps: &mut u64) -> Result<(), Pause> {
        let (scenery, tasks) = (self.scenery, self.state.scene.tasks.len());
        while let Some(place) = run.next().filter(|_| self.state.scene.tasks.len() == tasks) {
            let undecodable = |fault| Failure::Halt(Halt { place: run.place(), stop: Stop::Undecodable(fault) });
            let instruction = scenery.instruction(place).map_err(undecodable)?;
            *steps += 1;
            if *steps > MOST_STEPS {
                return Err(Failure::Halt(Halt { place, stop: Stop::StepLimit(MOST_STEPS) }).into());
            }
            self.execute(run, place, instruction)?;
        }
        Ok(())
    }

    fn entry(&self, id: ScriptId) -> Result<Place, Stop> {
        let (file, slot) = self.scenery.locate(id, self.state.map).ok_or(Stop::MissingScript(id))?;
        let table = self.scenery.table(file).ok_or(Stop::MissingScript(id))?.map_err(Stop::Undecodable)?;
        Ok(Place { file, offset: table.entry(slot).ok_or(Stop::MissingSlot(slot))? })
    }

    fn trigger_at(&mut self, tile: Tile) -> Result<Option<ScriptId>, Pause> {
        for trigger in self.map().into_iter().flat_map(|map| &map.triggers).filter(|trigger| trigger.covers(tile)) {
            if self.value_of(trigger.variable)? == trigger.value {
                return Ok(Some(trigger.script));
            }
        }
        Ok(None)
    }

    fn true_row(&mut self) -> Result<Option<(VarId, ScriptId)>, Pause> {
        for row in self.map().into_iter().flat_map(|map| &map.frame_table) {
            if self.value_of(row.variable)? == self.value_of(VarId(row.value))? {
                return Ok(Some((row.variable, row.script)));
            }
        }
        Ok(None)
    }

    /// A number below the first variable stands for itself.
    fn value_of(&mut self, id: VarId) -> Result<u16, Pause> {
        if id < VarId::FIRST { Ok(id.0) } else { self.interpret(None, |interpreter| interpreter.read(id)) }
    }

    fn is_set(&mut self, flag: FlagId) -> bool {
        self.witness.touch(Access::Read, Subject::Flag(flag));
        self.state.flag(flag)
    }

    fn set_flag(&mut self, flag: FlagId, to: bool) {
        if flag != FlagId::NONE {
            self.witness.touch(Access::Write, Subject::Flag(flag));
            self.state.memory.flags.insert(flag, (to, None));
        }
    }

    /// `place` is the instruction that needs it, if one does.
    fn interpret<T>(
        &mut self,
        place: Option<Place>,
        work: impl FnOnce(&mut Interpreter) -> Result<T, Stop>,
    ) -> Result<T, Pause> {
        let State { start, memory, gender, .. } = &mut *self.state;
        let (scenery, commands) = (self.scenery, self.scenery.commands());
        let (given, witness, reply) = (&mut *self.given, &mut *self.witness, &mut self.reply);
        let mut host = Answers { scenery, start, gender, given, witness, reply, menu: None };
        let outcome = work(&mut Interpreter { commands, host: &mut host, memory, narrates: false });
        outcome.map_err(|stop| match (stop, host.menu) {
            (Stop::Unanswered(question), _) => Pause::Wait(Wait::Result(place, question)),
            (Stop::NoChoice, Some((place, menu))) => {
                let mut texts = menu.entries.iter().flat_map(|entry| [Some(entry.label), entry.hover]).flatten();
                let missing = texts.find(|text| !scenery.has_message(*text));
                missing.map_or(Pause::Wait(Wait::Menu(place, menu)), |text| Failure::NoMessage(place, text).into())
            }
            (stop, _) => Failure::Halt(Halt { place: place.expect("reading a variable can only ask"), stop }).into(),
        })
    }

    /// Carries out the run's next instruction, which is at `place`. Nothing is done twice after a wait.
    pub fn execute(&mut self, run: &mut Run, place: Place, instruction: &Instruction) -> Result<(), Pause> {
        let results = self.act(instruction, place, run)?;
        let shared = self.interpret(Some(place), |interpreter| {
            let shared = interpreter.step(run, instruction).map_err(|halt| halt.stop)?;
            interpreter.settle(instruction, place, &results);
            Ok(shared)
        })?;
        self.witness.executed(place, instruction, run.next(), self.state);
        for effect in &instruction.effects {
            let message = match *effect {
                Effect::Show(text) => self.foresee(text, place),
                Effect::ShowByGender(texts) => self
                    .foresee_gender(instruction, place)
                    .and_then(|gender| self.foresee(texts[usize::from(gender != 0)], place)),
                _ => continue,
            };
            if let Some(missing) = message.filter(|message| !self.scenery.has_message(*message)) {
                return Err(Failure::NoMessage(place, missing).into());
            }
            self.witness.happened(Happening::Said(place, message));
        }
        if let Some(call) = shared {
            run.call(call, self.entry(call.script).map_err(|stop| Failure::Halt(Halt { place, stop }))?);
        }
        Ok(())
    }

    /// Which message is shown changes nothing, so it is never worth a question.
    fn foresee(&self, text: Text<Stored>, place: Place) -> Option<Message> {
        let value = |value: Value<Stored>| match value {
            Value::Literal(literal) => Some(literal.word()),
            Value::Variable(variable) => match self.state.cell(variable.variable()) {
                Cell::Known(value) => Some(value),
                Cell::Open(question, _) => self.given.peek(question),
            },
        };
        let bank = match text.bank {
            Bank::Numbered(bank) => BankRef::Bank(BankId(value(bank)?)),
            Bank::Local | Bank::Menu => BankRef::Local(place.file),
        };
        Some(Message { bank, id: text.message(value(text.id)?) })
    }

    fn foresee_gender(&self, instruction: &Instruction, place: Place) -> Option<u16> {
        let own = Question::new(instruction, place, None, true);
        let command = self.scenery.commands().role(Role::PlayerGender).map_or(own.command, |command| command.name);
        self.state.gender.or_else(|| self.given.peek(Question { command, ..own })).or_else(|| self.given.peek(own))
    }

    /// What the instruction does to the world. Gives those of its results that the world knows.
    fn act(&mut self, instruction: &Instruction, place: Place, run: &Run) -> Result<Vec<u16>, Pause> {
        if let Some(handler) = self.scenery.rules().handler(instruction.command) {
            let origin = run.first_call().unwrap_or(place);
            return Ok(Vec::from_iter(self.handle(handler, instruction, place, origin)?));
        }
        match instruction.role() {
            Some(role @ (Role::AddObject | Role::RemoveObject)) => {
                let id = ObjectId(self.inputs(instruction, place)?[0] as u16);
                self.move_object(id, role == Role::AddObject);
                if role == Role::RemoveObject {
                    self.set_follower(id, false);
                }
            }
            Some(Role::ApplyMovement) => {
                let object = instruction.values[0];
                let is_variable = object >= VarId::FIRST.0.into();
                let object =
                    if is_variable { self.state.variable(VarId(object as u16)).map(u32::from) } else { Some(object) };
                let may_be_player = object.is_none_or(|object| object == u32::from(ObjectId::PLAYER.0));
                if let Some(tile) = self.state.scene.tile.take_if(|_| may_be_player) {
                    let list = instruction.targets().next().filter(|_| object.is_some());
                    let steps = list.and_then(|(_, offset)| self.scenery.movements(Place { offset, ..place }));
                    self.state.scene.tile = steps.and_then(|steps| walk::destination(tile, &steps));
                }
            }
            Some(Role::PlayerPosition) => {
                return Ok(self.state.scene.tile.map_or(Vec::new(), |tile| vec![tile.x, tile.z]));
            }
            Some(Role::BlackOut) => self.black_out(),
            None | Some(Role::Warp) => {
                for effect in &instruction.effects {
                    match *effect {
                        Effect::LeaveMap => self.warp(instruction, place)?,
                        Effect::Battle => self.battle(place, false)?,
                        Effect::Close(Resource::Application) => self.show_map(),
                        // The others tell a capture from a knockout too, and `win` does not say which it was.
                        Effect::ReadBattle { if_lost, .. } => match self.state.scene.has_won {
                            Some(false) => return Ok(vec![if_lost]),
                            Some(true) if if_lost == 0 => return Ok(vec![1]),
                            _ => {}
                        },
                        _ => {}
                    }
                }
            }
            _ => {}
        }
        Ok(Vec::new())
    }

    fn inputs(&mut self, instruction: &Instruction, place: Place) -> Result<Vec<u32>, Pause> {
        self.interpret(Some(place), |interpreter| interpreter.inputs(instruction))
    }

    /// The game goes on where it cannot add or remove the object, so this does too.
    fn move_object(&mut self, id: ObjectId, is_added: bool) {
        let Some(object) = self.map().and_then(|map| map.object(id)) else { return };
        self.witness.touch(Access::Read, object.subject());
        self.witness.touch(Access::Adjust, object.subject());
        if is_added && !self.state.has_object(id) && !self.state.flag(object.hide_flag) {
            self.state.objects.push(id);
        } else if !is_added && self.state.has_object(id) {
            self.state.objects.retain(|other| *other != id);
            self.set_flag(object.hide_flag, true);
        }
    }

    /// An id that the map's events lack may be one of the engine's own objects, or a follower's.
    fn require_object(&mut self, id: ObjectId, place: Place) -> Result<(), Failure> {
        let Some(object) = self.map().and_then(|map| map.object(id)) else { return Ok(()) };
        self.witness.touch(Access::Read, object.subject());
        let is_there = self.state.has_object(id) || self.state.followers.iter().any(|(_, follower)| *follower == id);
        if is_there { Ok(()) } else { Err(Failure::NoObject(place, id)) }
    }

    /// Where a follower is matters on every map, as the player's own place does.
    fn set_follower(&mut self, id: ObjectId, follows: bool) {
        let has_followed = self.state.followers.iter().any(|(_, follower)| *follower == id);
        if follows != has_followed {
            self.witness.touch(Access::Adjust, Subject::Warp);
            self.state.followers.retain(|(_, follower)| *follower != id);
            self.state.followers.extend(self.state.map.filter(|_| follows).map(|map| (map, id)));
        }
    }

    /// A command that leaves the map is a warp if it names another.
    fn warp(&mut self, instruction: &Instruction, place: Place) -> Result<(), Pause> {
        let mut inputs = instruction.operands().filter(|(operand, _)| !operand.kind.is_written());
        let Some(position) = inputs.position(|(operand, _)| operand.holds == Some(ValueKind::Map)) else {
            return Ok(());
        };
        let inputs = self.inputs(instruction, place)?;
        self.witness.touch(Access::Adjust, Subject::Warp);
        self.state.followers.clear();
        self.arrive(MapId(inputs[position] as u16), Some(place))?;
        if let (Some(Role::Warp), &[_, _, x, z, _]) = (instruction.role(), &inputs[..]) {
            self.state.scene.tile = Some(Tile { x: x as u16, z: z as u16 });
        }
        Ok(())
    }

    fn battle(&mut self, place: Place, may_be_lost: bool) -> Result<(), Pause> {
        let Some(Reply::Battle { is_won }) = self.reply.take() else { return Err(Pause::Wait(Wait::Battle(place))) };
        self.state.scene.has_won = Some(is_won);
        if is_won || may_be_lost {
            self.show_map();
        }
        Ok(())
    }

    fn black_out(&mut self) {
        self.witness
            .touch(Access::Adjust, if self.state.followers.is_empty() { Subject::BlackOut } else { Subject::Warp });
        self.state.followers.clear();
        self.state.leave_map(self.scenery.commands().engine());
        if let Some(partner) = self.scenery.rules().partner
            && self.is_on(partner)
        {
            self.turn(partner, false);
        }
    }

    fn is_on(&mut self, name: Symbol) -> bool {
        if let Some(flag) = self.scenery.rules().flags.get(&name) {
            return self.is_set(*flag);
        }
        self.witness.touch(Access::Read, Subject::Switch(name));
        self.state.switches.contains(&name)
    }

    fn turn(&mut self, name: Symbol, is_on: bool) {
        if let Some(flag) = self.scenery.rules().flags.get(&name) {
            return self.set_flag(*flag, is_on);
        }
        self.witness.touch(Access::Write, Subject::Switch(name));
        self.state.switches.retain(|other| *other != name);
        self.state.switches.extend(is_on.then_some(name));
        self.state.switches.sort();
    }

    fn handle(
        &mut self,
        handler: Handler,
        instruction: &Instruction,
        place: Place,
        origin: Place,
    ) -> Result<Option<u16>, Pause> {
        let rules = self.scenery.rules();
        match handler {
            Handler::PickStarter | Handler::TakeStarter => {
                let Some(Reply::Starter(species)) = self.reply.take() else {
                    return Err(Pause::Wait(Wait::Starter(place)));
                };
                if handler == Handler::PickStarter {
                    self.set_starter(species);
                } else {
                    self.transact(Transaction { handler: Handler::GivePokemon, subject: species, amount: 0 }, origin)?;
                    self.show_map();
                }
            }
            Handler::SetStarter => {
                if let [species] = self.inputs(instruction, place)?[..] {
                    self.set_starter(species as u16);
                }
            }
            Handler::GetStarter => return rules.starter_variable.map(|id| self.value_of(id)).transpose(),
            Handler::TurnsOn(name) => self.turn(name, true),
            Handler::TurnsOff(name) => self.turn(name, false),
            Handler::IsOn(name) => return Ok(Some(self.is_on(name).into())),
            Handler::NationalDex => {
                let (name, mode) = (Symbol::new("national-dex"), instruction.values.first());
                if mode == Some(&1) {
                    self.turn(name, true);
                }
                return Ok(Some((mode == Some(&2) && self.is_on(name)).into()));
            }
            Handler::NeedsObject | Handler::KeepsObject => {
                // Its other operands are left alone, since only the game may know them.
                let Some(&first) = instruction.values.first() else { return Ok(None) };
                let id = ObjectId(self.value_of_operand(first, place)?);
                self.require_object(id, place)?;
                if let (Handler::KeepsObject, &[_, follows]) = (handler, &instruction.values[..]) {
                    self.set_follower(id, follows != 0);
                }
            }
            Handler::MovementOfTrainer => {
                let inputs = self.inputs(instruction, place)?;
                let id = self
                    .state
                    .variable(VarId::LAST_TALKED)
                    .filter(|id| inputs == [u32::from(*id)] && self.trainer().is_some());
                return Ok(id.and_then(|id| self.map()?.object(ObjectId(id))?.movement));
            }
            Handler::CurrentMap => return Ok(self.state.map.map(|map| map.0)),
            Handler::CurrentTrainer => return Ok(self.trainer().map(|trainer| trainer.0)),
            Handler::Battle => self.battle(place, !instruction.has(Effect::Battle))?,
            Handler::LostBattle => return Ok(self.state.scene.has_won.map(|is_won| (!is_won).into())),
            Handler::Gives(value) => return Ok(Some(value)),
            _ => {
                let transaction =
                    self.interpret(Some(place), |interpreter| Transaction::of(instruction, rules, interpreter))?;
                return transaction.map_or(Ok(None), |transaction| self.transact(transaction, origin));
            }
        }
        Ok(None)
    }

    /// The one whose script the event has started.
    fn trainer(&self) -> Option<TrainerId> {
        let (range, slot) = self.state.scene.script?.locate(&self.scenery.rules().trainer_scripts, |first| *first)?;
        range.map(|_| TrainerId(slot.0))
    }

    /// Of an operand that takes a value or a variable.
    fn value_of_operand(&mut self, value: u32, place: Place) -> Result<u16, Pause> {
        let variable = self.scenery.commands().variables().get(value.into());
        variable.map_or(Ok(value as u16), |id| self.interpret(Some(place), |interpreter| interpreter.read(id)))
    }

    fn set_starter(&mut self, species: u16) {
        if let Some(id) = self.scenery.rules().starter_variable {
            self.witness.touch(Access::Write, Subject::Variable(id));
            self.state.memory.write(id, Cell::Known(species));
        }
    }

    fn transact(&mut self, transaction: Transaction, origin: Place) -> Result<Option<u16>, Pause> {
        let mut unique = self.scenery.commands().engine().unique_items.iter();
        let may_be_refused = matches!(transaction.handler, Handler::AddItem | Handler::ItemFits)
            && !unique.any(|[first, last]| (first..=last).contains(&&transaction.subject));
        let is_bag_full =
            may_be_refused && self.given.is_bag_full.or(self.state.scene.is_bag_full).ok_or(Pause::Wait(Wait::Bag))?;
        let result = self.state.belongings.perform(transaction, self.scenery.rules(), self.scenery, is_bag_full);
        for (access, subject) in transaction.accesses() {
            self.witness.touch(access, subject);
            if access == Access::Adjust && result != Some(0) {
                self.witness.happened(Happening::Dealt(origin, transaction));
            }
        }
        Ok(result)
    }
}
