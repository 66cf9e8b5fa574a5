//! Plays one test, step by step.

use super::code::{Cursor, Readings};
use super::coverage::Reached;
use super::failure::{self, MOST_LISTED, PointingAt};
use super::file::TestFile;
use super::record::{Record, comparable, plain};
use super::replay::Replay;
use super::{Request, TestResult};
use crate::analysis::explore::{Condition, Search, Verdict, Way};
use crate::analysis::simulate::world::{
    Failure, Given, Handler, Input, Map, Move, Pause, Play, Reply, Scenery, State, Transaction, Wait, Witness,
};
use crate::analysis::simulate::{Access, Choice, Menu};
use crate::base::diagnostic::{Code, Diagnostic, Report};
use crate::base::game::{MapId, ObjectId};
use crate::base::source::{Files, Span, Symbol};
use crate::languages::commands::Role;
use crate::languages::rotom::{Answer, Barrier, ObjectName, Step, StepKind};
use crate::workspace::model::Stage;

/// The most steps that one test may take, which only a loop can reach.
const MOST_STEPS: usize = 50_000;
/// The longest note, in bytes, that joins the message of a failed `expect`.
const LONGEST_REASON: usize = 100;

pub(super) struct Session<'s, 'f, 'a> {
    stage: &'s Stage<'a>,
    file: &'s TestFile<'f>,
    request: &'s Request,
    state: State,
    wait: Wait,
    given: Given,
    record: Record<'s, 'a>,
    /// What each keeps the player from, and the condition on which it does not.
    walls: Vec<(Vec<Way>, Cursor<'s, 'f>)>,
    result: TestResult,
}

/// The text of each entry of the menu at which the game waits.
pub(super) fn entries_of(wait: &Wait, record: &Record<'_, '_>) -> Vec<String> {
    match wait {
        Wait::Menu(_, menu) if menu.entries.is_empty() => vec!["Yes".into(), "No".into()],
        Wait::Menu(_, menu) => menu.entries.iter().map(|entry| plain(&record.text(entry.label))).collect(),
        _ => Vec::new(),
    }
}

impl<'s, 'f, 'a> Session<'s, 'f, 'a> {
    /// Plays the test at this position in the file.
    pub fn play(
        stage: &'s Stage<'a>,
        file: &'s TestFile<'f>,
        index: usize,
        request: &'s Request,
    ) -> (TestResult, Reached) {
        let (name, header) = file.tests.headers[index].clone();
        let line = 1 + file.source.text[..header.range().start].matches('\n').count();
        let result = TestResult {
            name,
            file: header.file,
            line,
            passed: true,
            reports: Vec::new(),
            states: None,
            play: Vec::new(),
        };
        let record = Record::new(stage, Reached(request.wants_coverage.then(Default::default)));
        let (state, given) = (State::blank(stage), Given::default());
        let mut session =
            Session { stage, file, request, state, wait: Wait::Move, given, record, walls: Vec::new(), result };
        if let Err(error) = session.run(Cursor::at_test(file, index), header) {
            let mut report = Report::new(&error, stage.disk);
            // These are added afterwards, since a report cuts a long note short.
            report.notes.extend(session.record.note().into_iter().chain(pasteable(&session.result.play)));
            session.result.reports.push(report);
            session.result.passed = false;
        }
        (session.result, session.record.reached)
    }

    fn run(&mut self, mut cursor: Cursor<'s, 'f>, header: Span) -> Result<(), Diagnostic> {
        self.given.is_bag_full = Some(false);
        let started = Play::new(self.stage, &mut self.state, &mut self.given, &mut ()).new_game();
        self.settle(started).map_err(|error| error.at(header).note("this is in the script that sets up a new game"))?;
        for _ in 0..MOST_STEPS {
            let step = cursor.next_step(self.stage, &mut self.state, &mut self.given, &mut self.record);
            let at_cursor = |error: Diagnostic| error.at(cursor.span().unwrap_or(header));
            let step = step.map_err(|pause| at_cursor(self.explain(pause)))?;
            if matches!(self.wait, Wait::Move) && self.state.is_busy() {
                let outcome = Play::new(self.stage, &mut self.state, &mut self.given, &mut self.record).advance();
                self.settle(outcome).map_err(at_cursor)?;
            }
            let Some(step) = step else {
                return self.ensure_free().map_err(|error| error.at(header).help("answer it before 'endtest'"));
            };
            let holds =
                self.take(step, &cursor).map_err(|error| error.at(step.span).pointing_at(step.call, "in this call"))?;
            cursor.pass(holds);
        }
        let error = Diagnostic::error(Code::StepLimit, format!("This test is still running after {MOST_STEPS} steps"));
        Err(error.at(header).help("see that each of its loops ends"))
    }

    /// Why the test's own code has stopped.
    fn explain(&self, pause: Pause) -> Diagnostic {
        match pause {
            Pause::Fail(failure) => failure::of_failure(failure, &self.state, self.stage),
            Pause::Wait(wait @ Wait::Result(..)) => failure::of_wait(&wait, &[], self.stage),
            Pause::Wait(_) => Diagnostic::new(Code::ImpossibleStep, "A test's own command cannot wait for the player")
                .help("start the game's script with 'talk', 'step' or 'read'"),
        }
    }

    fn settle(&mut self, outcome: Result<Wait, Failure>) -> Result<(), Diagnostic> {
        self.wait = outcome.map_err(|failure| failure::of_failure(failure, &self.state, self.stage))?;
        if matches!(self.wait, Wait::Result(..)) { Err(self.waiting()) } else { Ok(()) }
    }

    fn waiting(&self) -> Diagnostic {
        failure::of_wait(&self.wait, &entries_of(&self.wait, &self.record), self.stage)
    }

    fn ensure_free(&self) -> Result<(), Diagnostic> {
        if matches!(self.wait, Wait::Move) { Ok(()) } else { Err(self.waiting()) }
    }

    fn input(&mut self, input: Input, step: &Step) -> Result<(), Diagnostic> {
        if let Input::Move(_) = input {
            self.ensure_free()?;
            self.record.said.clear();
        }
        self.record.step(Some(step.span), None);
        let outcome = Play::new(self.stage, &mut self.state, &mut self.given, &mut self.record).take(input);
        self.settle(outcome)
    }

    /// Gives the answer of a step that is a condition.
    fn take(&mut self, step: &Step, cursor: &Cursor<'s, 'f>) -> Result<bool, Diagnostic> {
        let condition = || {
            let mut condition = cursor.clone();
            condition.pass(true);
            condition
        };
        match &step.kind {
            StepKind::Enter(map) => self.input(Input::Move(Move::Enter(*map)), step)?,
            StepKind::Talk(name) => {
                self.ensure_free()?;
                let id = object_on(self.map(self.state.map)?, *name)?;
                self.input(Input::Move(Move::Talk(id)), step)?;
            }
            StepKind::StepOn(tile) => self.input(Input::Move(Move::Step(*tile)), step)?,
            StepKind::Read(tile) => self.input(Input::Move(Move::Read(*tile)), step)?,
            StepKind::Choose(answer) => self.input(Input::Reply(self.reply(answer)?), step)?,
            StepKind::Battle { is_won } if matches!(self.wait, Wait::Battle(_)) => {
                self.input(Input::Reply(Reply::Battle { is_won: *is_won }), step)?;
            }
            StepKind::Battle { .. } => return Err(self.waiting()),
            StepKind::Given { command, values } => {
                self.given.set(*command, values.clone());
                let gender = self.stage.commands().role_name(Role::PlayerGender);
                self.state.gender.take_if(|_| *command == gender);
            }
            StepKind::GiveItem { item, count } => self.give(Handler::AddItem, *item, *count, "Bag")?,
            StepKind::GivePokemon(species) => self.give(Handler::GivePokemon, *species, 1, "party")?,
            StepKind::Money(amount) => self.state.belongings.money = self.stage.rules().most_money.min(*amount),
            StepKind::Bag { is_full } => self.given.is_bag_full = Some(*is_full),
            StepKind::Expect => self.expect(&condition(), step)?,
            StepKind::Wall(barrier) => self.walls.push((self.ways(barrier)?, condition())),
            StepKind::Explore(maps) => self.explore(maps, &condition(), step)?,
            observation => return self.observe(observation, &self.state, &mut ()).map(|(holds, _)| holds),
        }
        Ok(false)
    }

    fn map(&self, id: Option<MapId>) -> Result<&'s Map, Diagnostic> {
        let id = id.ok_or_else(failure::on_no_map)?;
        let broken = || failure::of_failure(Failure::NoMap(None, id), &self.state, self.stage);
        self.stage.map(id).ok_or_else(broken)
    }

    fn give(&mut self, handler: Handler, subject: u16, count: u16, place: &str) -> Result<(), Diagnostic> {
        let gift = Transaction { handler, subject, amount: count.into() };
        match self.state.belongings.perform(gift, self.stage.rules(), self.stage, false) {
            Some(0) => Err(Diagnostic::new(Code::ImpossibleStep, format!("The {place} has no room for this"))),
            _ => Ok(()),
        }
    }

    fn reply(&self, answer: &Answer) -> Result<Reply, Diagnostic> {
        let starters = &self.stage.rules().starters;
        match (&self.wait, answer) {
            (Wait::Menu(place, menu), _) => {
                let entries = entries_of(&self.wait, &self.record);
                choice(menu, &entries, answer).map(Reply::Choose).map_err(|message| {
                    Diagnostic::new(Code::InvalidChoice, message)
                        .pointing_at(failure::statement(*place, self.stage), "the script waits here")
                        .note(failure::offers(&entries))
                        .help("write an entry's text, or its number counted from 0")
                })
            }
            (Wait::Starter(_), Answer::Species(species))
                if starters.is_empty() || starters.iter().any(|(starter, _)| starter == species) =>
            {
                Ok(Reply::Starter(*species))
            }
            (Wait::Starter(_), _) => {
                let names: Vec<_> = starters.iter().map(|(_, name)| name.as_str()).collect();
                Err(Diagnostic::new(Code::InvalidChoice, "This is not one of the starters")
                    .help(format!("write the constant of a species: {}", names.join(", "))))
            }
            _ => Err(self.waiting()),
        }
    }

    /// Whether a condition that only tests have holds, and a note on what is the case.
    fn observe(&self, kind: &StepKind, state: &State, witness: &mut dyn Witness) -> Result<(bool, String), Diagnostic> {
        Ok(match kind {
            StepKind::Said(words) => {
                let known: Vec<_> =
                    self.record.said.iter().flatten().map(|text| format!("\"{}\"", plain(text))).collect();
                let mut note = if known.is_empty() {
                    "nothing was said".into()
                } else {
                    format!("what was said: {}", known.join(" "))
                };
                if known.len() < self.record.said.len() {
                    note += "; some of it depends on a result, such as the player's gender, that only a 'given' before it can tell";
                }
                (self.record.has_said(words), note)
            }
            StepKind::Offered(text) => {
                let entries = entries_of(&self.wait, &self.record);
                let note = if entries.is_empty() { "no menu is open".into() } else { failure::offers(&entries) };
                (entries.iter().any(|entry| comparable(entry).contains(&comparable(text))), note)
            }
            StepKind::At(map) => {
                let name = state.map.and_then(|map| self.stage.map_name(map));
                (
                    state.map == Some(*map),
                    format!("the player is on {}", name.map_or("no map that the test knows", Symbol::as_str)),
                )
            }
            StepKind::Present(name) => {
                let map = self.map(state.map)?;
                let object = map.object(object_on(map, *name)?).expect("its id was found there");
                witness.touch(Access::Read, object.subject());
                let is_present = state.has_object(object.id);
                (is_present, format!("it is {}on {}", if is_present { "" } else { "not " }, map.name))
            }
            _ => {
                let error = Diagnostic::new(Code::InvalidTest, "A condition cannot take steps");
                return Err(error.help("call that proc on a line of its own"));
            }
        })
    }

    /// Asks a condition about `state`, which it leaves as it is. `notes` gets what the observations in it have found.
    /// A search has none, and keeps no dialogue.
    fn holds(
        &self,
        condition: &Cursor<'s, 'f>,
        state: &State,
        witness: &mut dyn Witness,
        mut notes: Option<&mut Vec<String>>,
    ) -> Result<bool, Diagnostic> {
        let (mut cursor, mut state, mut given) = (condition.clone(), state.clone(), self.given.clone());
        for _ in 0..MOST_STEPS {
            let step =
                cursor.next_step(self.stage, &mut state, &mut given, witness).map_err(|pause| self.explain(pause))?;
            match step.map(|step| &step.kind) {
                Some(StepKind::Verdict(holds)) => return Ok(*holds),
                Some(StepKind::Said(_) | StepKind::Offered(_)) if notes.is_none() => {
                    let error = Diagnostic::new(Code::InvalidTest, "A search cannot ask what was said or offered");
                    return Err(error.help("name a flag, a variable or an item that the scene changes"));
                }
                Some(observation) => {
                    let (holds, note) = self.observe(observation, &state, witness)?;
                    if let Some(notes) = notes.as_mut().filter(|notes| !notes.contains(&note)) {
                        notes.push(note);
                    }
                    cursor.pass(holds);
                }
                None => break,
            }
        }
        Err(Diagnostic::new(Code::InvalidTest, "This condition never comes to an answer")
            .help("see that each proc in it returns"))
    }

    /// Whether it holds, and the values that it has looked at.
    fn examine(&self, condition: &Cursor<'s, 'f>, state: &State) -> Result<(bool, Vec<String>), Diagnostic> {
        let (mut readings, mut notes) =
            (Readings { file: self.file, stage: self.stage, notes: Vec::new() }, Vec::new());
        let holds = self.holds(condition, state, &mut readings, Some(&mut notes))?;
        Ok((holds, readings.notes.into_iter().chain(notes).collect()))
    }

    fn expect(&self, condition: &Cursor<'s, 'f>, step: &Step) -> Result<(), Diagnostic> {
        let (false, mut notes) = self.examine(condition, &self.state)? else { return Ok(()) };
        let source = self.stage.disk.text(step.span.file).ok();
        let words = source.iter().flat_map(|source| source.slice(step.span).split_whitespace().skip(1));
        let mut message = format!("Expected {}", Vec::from_iter(words).join(" "));
        if notes.len() == 1 && notes[0].len() < LONGEST_REASON && !notes[0].contains(':') {
            message += &format!(", but {}", notes.remove(0));
        }
        let error = notes.into_iter().fold(Diagnostic::new(Code::FailedExpectation, message), Diagnostic::note);
        Err(match self.wait {
            Wait::Menu(place, _) | Wait::Battle(place) | Wait::Starter(place) => {
                error.pointing_at(failure::statement(place, self.stage), "a script is still waiting here")
            }
            _ => error,
        })
    }

    fn ways(&self, barrier: &Barrier) -> Result<Vec<Way>, Diagnostic> {
        let (map, moves, asked): (_, Vec<_>, _) = match *barrier {
            Barrier::Enter(ref maps) => return Ok(maps.iter().copied().map(Way::Enter).collect()),
            Barrier::Leave(ref maps) => return Ok(maps.iter().copied().map(Way::Leave).collect()),
            Barrier::Talk(map, name) => {
                return Ok(vec![Way::On(map, Move::Talk(object_on(self.map(Some(map))?, name)?))]);
            }
            Barrier::StepOn(map, tile) => {
                let triggers = self.map(Some(map))?.triggers.iter().filter(|trigger| trigger.covers(tile));
                (map, triggers.flat_map(|trigger| trigger.tiles()).map(Move::Step).collect(), Move::Step(tile))
            }
            Barrier::Read(map, tile) => {
                let signs = self.map(Some(map))?.signs.iter().filter(|sign| sign.tile == tile);
                (map, signs.map(|sign| Move::Read(sign.tile)).collect(), Move::Read(tile))
            }
        };
        if moves.is_empty() {
            return Err(failure::impossible(asked, self.stage.map(map), &self.state, self.stage));
        }
        Ok(moves.into_iter().map(|next| Way::On(map, next)).collect())
    }

    fn replay(&self, inputs: &[Input]) -> (Replay<'s, 'a>, Vec<String>) {
        let (state, record, outcome) = (self.state.clone(), self.record.clone(), Ok(self.wait.clone()));
        let is_bag_full = self.given.is_bag_full.filter(|is_full| *is_full);
        let mut replay = Replay { stage: self.stage, state, record, outcome, is_bag_full };
        let steps = replay.play(inputs);
        (replay, steps)
    }

    fn explore(&mut self, maps: &[MapId], goal: &Cursor<'s, 'f>, step: &Step) -> Result<(), Diagnostic> {
        if self.holds(goal, &self.state, &mut (), None)? {
            let warning =
                Diagnostic::new(Code::ConstantCondition, "This is true before the search starts, so it proves nothing");
            self.warn(warning.at(step.span).help("name something that only the end of the quest makes true"), &[]);
        }
        let mut reached = std::mem::take(&mut self.record.reached);
        let holds = |condition, state: &State, witness: &mut dyn Witness| {
            let cursor = if let Condition::Opens(wall) = condition { &self.walls[wall].1 } else { goal };
            self.holds(cursor, state, witness, None)
        };
        let search = Search {
            scenery: self.stage,
            start: self.state.clone(),
            wait: self.wait.clone(),
            given: &self.given,
            maps,
            walls: self.walls.iter().map(|(ways, _)| ways.as_slice()).collect(),
            holds: &holds,
            most_states: self.request.most_states,
        };
        let explored = search.run(&mut reached);
        self.record.reached = reached;
        let explored = explored?;
        *self.result.states.get_or_insert(0) += explored.states;
        for (place, play) in &explored.endless_gifts {
            let warning = Diagnostic::new(Code::EndlessGift, "This gift can be taken without end")
                .at(failure::statement(*place, self.stage).unwrap_or(step.span))
                .also(step.span, "found by this search")
                .help("set a saved flag when it is given, and test that flag first");
            self.warn(warning, play);
        }
        self.judge(explored.verdict, goal)
    }

    fn judge(&mut self, verdict: Verdict, goal: &Cursor<'s, 'f>) -> Result<(), Diagnostic> {
        const WALLS: &str =
            "'explore' does not know walls: if the player cannot really take these steps, say so with 'wall'";
        let (Verdict::Unreachable(play) | Verdict::DeadEnd(play) | Verdict::Hangs(play) | Verdict::Stops(play)) =
            &verdict
        else {
            let Verdict::Unfinished = verdict else { return Ok(()) };
            let message =
                format!("The search did not finish within {} states, so it proves nothing", self.request.most_states);
            let help = "list fewer maps, start later in the story, keep the player from what does not matter with 'wall', or raise --states";
            return Err(Diagnostic::new(Code::UnfinishedSearch, message).help(help));
        };
        let (Replay { state, record, outcome, .. }, steps) = self.replay(play);
        (self.state, self.record, self.result.play) = (state, record, steps);
        self.wait = outcome.map_err(|failure| failure::of_failure(failure, &self.state, self.stage).note(WALLS))?;
        let dead_end = |message: &str| {
            let notes = self.examine(goal, &self.state).map_or(Vec::new(), |(_, notes)| notes);
            notes.into_iter().fold(Diagnostic::new(Code::DeadEnd, message), |error, note| {
                error.note(format!("after this play, {note}"))
            })
        };
        Err(match verdict {
            Verdict::Unreachable(_) => dead_end("No play on these maps makes this true")
                .help("no play gets further than the one that is shown; see what should happen next, and that its map is listed and no wall is in the way"),
            Verdict::DeadEnd(_) => dead_end("After this play, nothing that the player does makes this true").help(WALLS),
            Verdict::Hangs(_) => Diagnostic::error(Code::StepLimit, "After this play a script never ends, whatever its commands give"),
            _ => self.waiting().note("if this script has no part in the quest, a 'wall' can keep the search from it"),
        })
    }

    /// `play` is how the search came to it.
    fn warn(&mut self, warning: Diagnostic, play: &[Input]) {
        let mut warnings = vec![warning];
        self.stage.disk.project.settings.lints.apply(&mut warnings, self.stage.disk);
        for mut report in Report::all(&warnings, self.stage.disk) {
            report.notes.extend(pasteable(&self.replay(play).1));
            self.result.reports.push(report);
        }
    }
}

fn pasteable(steps: &[String]) -> Option<String> {
    let lines = steps.iter().map(|step| format!("\n    {step}"));
    (!steps.is_empty()).then(|| format!("the play, as steps to put above the 'explore':{}", String::from_iter(lines)))
}

fn object_on(map: &Map, wanted: ObjectName) -> Result<ObjectId, Diagnostic> {
    let (found, spelled) = match wanted {
        ObjectName::Name(name) => (map.objects.iter().find(|object| object.name == Some(name)), name.to_string()),
        ObjectName::Id(id) => (map.object(id), id.to_string()),
    };
    found.map(|object| object.id).ok_or_else(|| {
        let names = || map.objects.iter().filter_map(|object| object.name).map(Symbol::as_str);
        let listed = Vec::from_iter(names().take(MOST_LISTED)).join(", ");
        let error = Diagnostic::new(Code::ImpossibleStep, format!("{} has no object {spelled}", map.name));
        if listed.is_empty() {
            error
        } else {
            error.note(format!("its objects include {listed}")).suggest(&spelled, names())
        }
    })
}

/// The error says why the answer does not fit.
fn choice(menu: &Menu, entries: &[String], answer: &Answer) -> Result<Choice, String> {
    let choices =
        || (0..entries.len()).filter(|index| menu.entries.get(*index).is_none_or(|entry| entry.value.is_some()));
    match answer {
        Answer::Cancel => menu.cancellable.then_some(Choice::Cancel).ok_or("This menu cannot be cancelled".into()),
        Answer::Entry(wanted) => {
            choices().find(|index| index == wanted).map(Choice::Entry).ok_or(format!("This menu has no entry {wanted}"))
        }
        Answer::Species(_) => Err("This menu is not the choice of a starter".into()),
        Answer::Text(text) => {
            let wanted = comparable(text);
            let whole = choices().find(|index| comparable(&entries[*index]) == wanted);
            // A short word such as "No" stands inside too many others to be taken as a part.
            let has_words =
                |index: &usize| format!(" {} ", comparable(&entries[*index])).contains(&format!(" {wanted} "));
            match (whole, &Vec::from_iter(choices().filter(has_words))[..]) {
                (Some(index), _) | (None, &[index]) => Ok(Choice::Entry(index)),
                (None, []) => Err(format!("This menu has no entry \"{text}\"")),
                (None, _) => Err(format!("Several entries of this menu have \"{text}\"")),
            }
        }
    }
}
