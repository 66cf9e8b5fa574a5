//! What has happened in a test so far: the words that were shown, and the last of the play for a failure to list.

use std::collections::VecDeque;

use super::coverage::Reached;
use crate::analysis::decode::{Instruction, Stored};
use crate::analysis::decompile::Class;
use crate::analysis::simulate::world::{Happening, Scenery, State, Witness};
use crate::analysis::simulate::{Access, Buffers, Message, Place, Subject};
use crate::base::effect::Effect;
use crate::base::source::{Files, Span};
use crate::jobs::query::as_read;
use crate::workspace::model::Stage;

/// How many lines of the play a failure shows.
const SHOWN: usize = 12;
/// Of a line, in characters.
const LONGEST: usize = 100;

#[derive(Clone)]
pub(super) struct Record<'s, 'a> {
    stage: &'s Stage<'a>,
    lines: VecDeque<Line>,
    buffers: Buffers,
    /// The messages since the player's last move. None stands for one that only the game could tell.
    pub said: Vec<Option<String>>,
    pub reached: Reached,
    /// The instruction that is being carried out has changed the world.
    has_acted: bool,
}

#[derive(Clone)]
struct Line {
    span: Option<Span>,
    /// None for the source itself.
    text: Option<String>,
    is_step: bool,
}

/// A test's words as they compare with dialogue.
pub(super) fn comparable(words: &str) -> String {
    as_read(&words.replace("{PLAYER}", "<player>").replace("{RIVAL}", "<rival>").replace("\\\"", "\""), false)
}

/// A message on one line, with no colours, and with a word for each placeholder that is still open.
pub(super) fn plain(text: &str) -> String {
    let mut parts = text.split('{');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once('}') {
            Some((code, rest)) if code.starts_with("COLOR ") => text += rest,
            Some((code, rest)) if code.starts_with("STRVAR_") => text.extend(["<name>", rest]),
            _ => text.extend(["{", part]),
        }
    }
    text.replace("\\n", " ").replace("\\r", " ").replace("\\f", " ").trim().to_owned()
}

impl<'s, 'a> Record<'s, 'a> {
    pub fn new(stage: &'s Stage<'a>, reached: Reached) -> Record<'s, 'a> {
        Record {
            stage,
            lines: VecDeque::new(),
            buffers: Buffers::default(),
            said: Vec::new(),
            reached,
            has_acted: false,
        }
    }

    fn add(&mut self, line: Line) {
        if self.lines.len() == SHOWN {
            self.lines.pop_front();
        }
        self.lines.push_back(line);
    }

    fn add_at(&mut self, place: Option<Place>, text: Option<String>) {
        let span = place.and_then(|place| self.stage.script(place.file)?.statement(place.offset));
        let is_repeat =
            self.lines.back().is_some_and(|last| last.span == span && last.text.is_none() && text.is_none());
        if (span.is_some() || text.is_some()) && !is_repeat {
            self.add(Line { span, text, is_step: false });
        }
    }

    pub fn step(&mut self, span: Option<Span>, text: Option<String>) {
        self.add(Line { span, text, is_step: true });
    }

    /// With its placeholders filled. A bank that has no source gives a message's number.
    pub fn text(&self, message: Message) -> String {
        self.stage.text(message).map_or_else(|_| format!("<message {}>", message.id), |text| self.buffers.fill(&text))
    }

    pub fn has_said(&self, words: &str) -> bool {
        let all: Vec<_> = self.said.iter().flatten().map(String::as_str).collect();
        as_read(&all.join(" "), false).contains(&comparable(words))
    }

    /// The last of the play, each line after its file and line number.
    pub fn note(&self) -> Option<String> {
        let row = |line: &Line| {
            let source = line.span.and_then(|span| Some((span, self.stage.disk.text(span.file).ok()?)));
            let position = source.as_ref().map_or(String::new(), |(span, source)| {
                format!("{}:{}", span.file.name(), 1 + source.text[..span.range().start].matches('\n').count())
            });
            let written =
                || source.as_ref().and_then(|(span, source)| source.slice(*span).lines().next().map(str::to_owned));
            let text = line.text.clone().or_else(written).unwrap_or_default();
            let more = if text.chars().count() > LONGEST { "…" } else { "" };
            (
                position,
                format!(
                    "{}{}{more}",
                    if line.is_step { "" } else { "  " },
                    String::from_iter(text.chars().take(LONGEST))
                ),
            )
        };
        let rows: Vec<_> = self.lines.iter().map(row).collect();
        let width = rows.iter().map(|(position, _)| position.len()).max()?;
        let rows = rows.iter().map(|(position, text)| format!("\n{position:width$}  {text}"));
        Some(format!("the last of the play:{}", String::from_iter(rows)))
    }
}

impl Witness for Record<'_, '_> {
    fn touch(&mut self, access: Access, _: Subject) {
        self.has_acted |= matches!(access, Access::Write | Access::Adjust);
    }

    fn executed(&mut self, place: Place, instruction: &Instruction, next: Option<Place>, state: &State) {
        self.reached.executed(place, instruction, next, state);
        if std::mem::take(&mut self.has_acted) {
            self.add_at(Some(place), None);
        }
        let value = |(index, value): (usize, &u32)| {
            let operand = Stored { offset: instruction.offset_of(index), value: *value };
            let held = instruction.has(Effect::Read(operand)).then(|| state.variable(operand.variable())).flatten();
            held.map_or(*value, u32::from)
        };
        let values: Vec<_> = instruction.values.iter().enumerate().map(value).collect();
        self.buffers.note(instruction, &values, |item| self.stage.name(Class::Item, item));
    }

    fn happened(&mut self, happening: Happening) {
        match happening {
            Happening::Arrived(map) => {
                let name = self.stage.map(map).map(|map| format!("(arrives at {})", map.name));
                self.add_at(None, name);
            }
            Happening::Said(place, message) => {
                let text = message.map(|message| self.text(message));
                let shown = text
                    .as_deref()
                    .map_or("(a message that only the game could tell)".into(), |text| format!("| {}", plain(text)));
                self.add_at(Some(place), Some(shown));
                self.said.push(text);
            }
            Happening::Answered(question, value) => {
                self.add_at(Some(question.place), Some(format!("{} gives {value}", question.command)))
            }
            Happening::Nothing => self.add_at(None, Some("(no script starts)".into())),
            Happening::Dealt(..) => {}
        }
    }
}
