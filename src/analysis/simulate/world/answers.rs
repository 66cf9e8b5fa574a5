//! Answers the interpreter from what has been given or replied, and else lets it stop.

use super::state::Start;
use super::{Given, Happening, Reply, Scenery, Witness};
use crate::analysis::simulate::{Access, Choice, Event, Host, Menu, Place, Question, Subject};
use crate::base::game::{FlagId, TrainerId, VarId};
use crate::languages::commands::Role;

pub(super) struct Answers<'a> {
    pub scenery: &'a dyn Scenery,
    pub start: &'a Start,
    pub gender: &'a mut Option<u16>,
    pub given: &'a mut Given,
    pub witness: &'a mut dyn Witness,
    pub reply: &'a mut Option<Reply>,
    /// The one that got no answer.
    pub menu: Option<(Place, Menu)>,
}

impl Host for Answers<'_> {
    fn variable(&mut self, id: VarId) -> u16 {
        self.start.variable(id)
    }

    fn flag(&mut self, id: FlagId, _: Option<TrainerId>) -> bool {
        self.start.flag(id)
    }

    fn event(&mut self, _: Place, _: Event<'_>) {}

    fn touch(&mut self, access: Access, subject: Subject) {
        if !matches!(subject, Subject::Variable(id) if self.scenery.commands().variables().local.contains(&id.0)) {
            self.witness.touch(access, subject);
        }
    }

    fn choose(&mut self, place: Place, menu: &Menu) -> Option<Choice> {
        let Some(Reply::Choose(choice)) = self.reply.take() else {
            self.menu = Some((place, menu.clone()));
            return None;
        };
        Some(choice)
    }

    fn answer(&mut self, question: Question) -> Option<u16> {
        let is_gender = self.scenery.commands().role_name(Role::PlayerGender) == question.command.as_str();
        if is_gender && self.gender.is_some() {
            return *self.gender;
        }
        let value = match self.reply.take() {
            Some(Reply::Result(_, value)) => value,
            _ => self.given.take(question)?,
        };
        if is_gender {
            *self.gender = Some(value);
        }
        self.witness.happened(Happening::Answered(question, value));
        Some(value)
    }
}
