//! What to tell the author when the game does not go on as a test needs it to.

use crate::analysis::decompile::Class;
use crate::analysis::simulate::world::{Failure, Map, Move, Scenery, State, Wait};
use crate::analysis::simulate::{Halt, Place, Question, Stop};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::FlagId;
use crate::base::source::Span;
use crate::formats::matrix::Tile;
use crate::languages::commands::Role;
use crate::workspace::model::Stage;

/// The most tiles or names that a message lists.
pub(super) const MOST_LISTED: usize = 12;

pub(super) trait PointingAt {
    /// With no place, the label is left out too.
    fn pointing_at(self, span: Option<Span>, label: &str) -> Self;
}

impl PointingAt for Diagnostic {
    fn pointing_at(self, span: Option<Span>, label: &str) -> Diagnostic {
        span.into_iter().fold(self, |error, span| error.also(span, label))
    }
}

pub(super) fn statement(place: Place, stage: &Stage<'_>) -> Option<Span> {
    stage.script(place.file)?.statement(place.offset)
}

pub(super) fn of_failure(failure: Failure, state: &State, stage: &Stage<'_>) -> Diagnostic {
    let stops_at = |error: Diagnostic, place| error.pointing_at(statement(place, stage), "the script stops here");
    match failure {
        Failure::Halt(Halt { place, stop: stop @ Stop::StepLimit(_) }) => {
            stops_at(stop.diagnostic(stage.commands()), place).help(
                "give this loop a way out; if it waits for a result, say how that changes with 'given Command = 0, 1'",
            )
        }
        Failure::Halt(Halt { place, stop }) => stops_at(stop.diagnostic(stage.commands()), place),
        Failure::CannotStart(id, Stop::MissingSlot(slot)) => Diagnostic::error(
            Code::MissingSlot,
            format!("The game starts script {id}, and its file has no slot {slot}"),
        )
        .help("add that script, or correct the number in the map's events or its init script"),
        Failure::CannotStart(id, Stop::MissingScript(_)) => Diagnostic::error(
            Code::MissingScript,
            format!("The game starts script {id}, whose file is missing or has errors"),
        )
        .help("see that 'rotom-build' builds it"),
        Failure::CannotStart(_, stop) => stop.diagnostic(stage.commands()),
        Failure::FrameLoop(place, variable) => {
            let name = stage.name(Class::Variable, variable.0);
            Diagnostic::error(
                Code::StepLimit,
                "The map's frame table starts a script again and again, so the player can never move",
            )
            .pointing_at(statement(place, stage), "this script")
            .help(format!("have every way through it change {name}"))
        }
        Failure::NoMessage(place, message) => stops_at(
            stage
                .text(message)
                .err()
                .unwrap_or_else(|| Diagnostic::error(Code::MessageOutOfRange, "There is no such message")),
            place,
        ),
        Failure::NoObject(place, id) => {
            let absence = impossible(Move::Talk(id), state.map.and_then(|map| stage.map(map)), state, stage);
            let error = Diagnostic::error(Code::MissingObject, format!("The game crashes, since {}", absence.message));
            stops_at(absence.notes.iter().fold(error, Diagnostic::note), place)
                .help("clear its hide flag and add it, before this command")
        }
        Failure::NoMap(place, id) => {
            let error = match stage.map_name(id) {
                Some(name) => Diagnostic::error(
                    Code::MissingScript,
                    format!("The events or the init script of {name} have errors"),
                ),
                None => Diagnostic::new(Code::ImpossibleStep, format!("The table of maps has no map {id}")),
            };
            error.pointing_at(place.and_then(|place| statement(place, stage)), "this leads there")
        }
        Failure::Impossible(next) => impossible(next, state.map.and_then(|map| stage.map(map)), state, stage),
    }
}

pub(super) fn on_no_map() -> Diagnostic {
    Diagnostic::new(Code::ImpossibleStep, "The player is on no map that the test knows")
        .help("put 'enter MAP' before this; a test starts on no map, and is on none after a blackout")
}

pub(super) fn impossible(next: Move, map: Option<&Map>, state: &State, stage: &Stage<'_>) -> Diagnostic {
    let Some(map) = map else { return on_no_map() };
    let error = |message: String| Diagnostic::new(Code::ImpossibleStep, message);
    let no_event = |what: &str, tile: Tile, all: Vec<Tile>| {
        let listed: Vec<_> = all.iter().take(MOST_LISTED).map(Tile::to_string).collect();
        let help =
            if all.is_empty() { "it has none at all".into() } else { format!("it has them at {}", listed.join(", ")) };
        error(format!("{} has no {what} at {tile}", map.name)).help(help)
    };
    match next {
        Move::Talk(id) if let Some(object) = map.object(id) => {
            let name = object.name.map_or_else(|| format!("Object {id}"), |name| name.to_string());
            let flag = stage.name(Class::Flag, object.hide_flag.0);
            error(format!("{name} is not on the map now")).note(match object.hide_flag {
                FlagId::NONE => "a script has removed it".into(),
                _ if state.flag(object.hide_flag) => format!("its hide flag {flag} is set"),
                _ => format!("its hide flag {flag} is clear now, but it appears only once a script adds it or the player enters again"),
            })
        }
        Move::Talk(id) => error(format!("{} has no object {id}", map.name)),
        Move::Step(tile) => {
            no_event("coordinate event", tile, map.triggers.iter().map(|trigger| trigger.tile).collect())
        }
        Move::Read(tile) => no_event("sign or hidden item", tile, map.signs.iter().map(|sign| sign.tile).collect()),
        Move::Enter(_) => unreachable!("a map can be entered from anywhere"),
    }
}

/// `entries` are those of the menu, if the game waits at one.
pub(super) fn of_wait(wait: &Wait, entries: &[String], stage: &Stage<'_>) -> Diagnostic {
    let waits = |what: &str, place: Place, help: &str| {
        Diagnostic::error(Code::NoChoice, format!("A script is still waiting {what}"))
            .pointing_at(statement(place, stage), "it waits here")
            .help(format!("before this, {help}"))
    };
    match *wait {
        Wait::Menu(place, _) => waits("at a menu", place, "answer it with 'choose \"Text\"'").note(offers(entries)),
        Wait::Battle(place) => waits("at a battle", place, "end it with 'win' or 'lose'"),
        Wait::Starter(place) => waits("for the player to pick a starter", place, "pick one with 'choose SPECIES_…'"),
        Wait::Result(needed_at, question) => unanswered(question, needed_at, stage),
        Wait::Move | Wait::Bag => Diagnostic::new(Code::ImpossibleStep, "No script is waiting for this")
            .help("remove it, or see below which way the script went"),
    }
}

pub(super) fn offers(entries: &[String]) -> String {
    format!("the menu offers {}", Vec::from_iter(entries.iter().map(|entry| format!("\"{entry}\""))).join(", "))
}

fn unanswered(question: Question, needed_at: Option<Place>, stage: &Stage<'_>) -> Diagnostic {
    let example = if question.command == stage.commands().role_name(Role::PlayerGender) {
        "0' for a boy, or 1 for a girl,".into()
    } else if question.is_boolean {
        "true', or false,".into()
    } else {
        format!("{}'", vec!["VALUE"; question.results.into()].join(", "))
    };
    let (given_at, needed_at) = (statement(question.place, stage), needed_at.and_then(|place| statement(place, stage)));
    (Stop::Unanswered(question).diagnostic(stage.commands()))
        .pointing_at(given_at, "it is called here")
        .pointing_at(needed_at.filter(|span| Some(*span) != given_at), "its result is needed here")
        .help(format!("write 'given {} = {example} before this step", question.command))
}
