//! The simulator's host: prints what happens, and answers from the command line or the keyboard.

use std::io::{BufRead, Read};

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::given::{self, Given};
use super::names::Names;
use super::transcript::{self, Locals, Summary};
use super::{halt, world};
use crate::analysis::decompile::Class;
use crate::analysis::simulate::{
    Buffers, Changes, Choice, Event, Halt, Host, Menu, Message, Place, Question, ScriptFile,
};
use crate::base::diagnostic::{Code, Diagnostic, Level, counted};
use crate::base::game::{FlagId, ScriptId, Slot, TrainerId, VarId};
use crate::cli::console::{Console, Format};
use crate::workspace::model::Library;

pub(super) struct Player<'a> {
    library: Library<'a>,
    names: &'a Names<'a>,
    given: Given,
    console: &'a Console,
    buffers: Buffers,
    locals: Locals,
    /// Why some text is missing, each said once.
    complaints: FxHashSet<String>,
    /// What is wrong with the `--choose` that stopped the run.
    bad_choice: Option<Diagnostic>,
}

impl<'a> Player<'a> {
    pub fn new(library: Library<'a>, names: &'a Names<'a>, given: Given, console: &'a Console) -> Player<'a> {
        let (buffers, locals, complaints) = Default::default();
        Player { library, names, given, console, buffers, locals, complaints, bad_choice: None }
    }

    pub fn finish(mut self, outcome: Result<Place, Halt>, changes: &Changes, world: Option<world::Summary>) {
        let place = outcome.unwrap_or_else(|halt| halt.place);
        if let Err(Halt { stop, .. }) = outcome {
            let error = self.bad_choice.take().unwrap_or_else(|| halt::explain(stop, &self.library, self.names));
            self.library.report(error, place);
        } else if let Some(first) = self.given.choices.front() {
            let message = format!("The script ended with {} unused", counted(self.given.choices.len(), "choice"));
            let help =
                format!("remove '--choose {first}' and those after it, or check that this is the path you meant");
            self.library.report(Diagnostic::new(Code::UnusedChoice, message).help(help), place);
        }
        let mut summary = Summary::new(changes, &self.locals, &self.given, self.names, self.console.is_verbose);
        let (file, line) = self.position(place);
        let position = line.map_or_else(|| format!("{file}, offset {}", place.offset), |line| format!("{file}:{line}"));
        let mut text =
            format!("\n{} at {position}\n{}", if outcome.is_ok() { "Ended" } else { "Stopped" }, summary.text());
        if let Some(world) = world {
            text += &world.text;
            summary.json.insert("world".into(), world.json);
        }
        summary.json.insert("success".into(), (!self.console.has_errors()).into());
        self.tell("summary", place, &text, summary.json.into());
    }

    /// The file as the user would type it, and the line if it has lines.
    fn position(&self, place: Place) -> (String, Option<usize>) {
        let (file, line) = self.library.position(place);
        (self.console.show(&self.library.disk.project.root, file), line)
    }

    fn tell(&self, kind: &str, place: Place, text: &str, mut object: Value) {
        if self.console.format != Format::Json {
            return self.console.print(text);
        }
        let (file, line) = self.position(place);
        (object["type"], object["file"], object["line"]) = (kind.into(), file.into(), line.into());
        self.console.json(&object);
    }

    /// Text that cannot be found does not stop the run.
    fn text(&mut self, message: Message, place: Place) -> Option<String> {
        let text = self.library.text(message).map_err(|mut problem| {
            if self.complaints.insert(problem.message.clone()) {
                problem.level = if problem.code == Code::MessageOutOfRange { Level::Error } else { Level::Warning };
                self.library.report(problem, place);
            }
        });
        Some(self.buffers.fill(&text.ok()?))
    }

    fn label(&mut self, message: Message, place: Place) -> String {
        self.text(message, place).unwrap_or_else(|| missing(message))
    }

    /// None at the end of the input, and always for JSON, whose reader is a program.
    fn ask<T>(&self, question: &str, understand: impl Fn(&str) -> Option<T>) -> Option<T> {
        const TRIES: usize = 10;
        const LONGEST_LINE: u64 = 4096;
        for _ in (0..TRIES).filter(|_| self.console.format != Format::Json) {
            self.console.say(question);
            let mut line = String::new();
            std::io::stdin().lock().take(LONGEST_LINE).read_line(&mut line).ok().filter(|length| *length > 0)?;
            if let Some(answer) = understand(line.trim_start_matches('\u{FEFF}').trim()) {
                return Some(answer);
            }
        }
        None
    }
}

fn missing(message: Message) -> String {
    format!("<message {}>", message.id)
}

fn is_heading(menu: &Menu, index: usize) -> bool {
    menu.entries.get(index).is_some_and(|entry| entry.value.is_none())
}

fn understand(word: &str, labels: &[String], menu: &Menu) -> Option<Choice> {
    let is = |other: &str| word.trim().to_lowercase() == other.to_lowercase();
    let mut choices = (0..labels.len()).filter(|index| !is_heading(menu, *index));
    let numbered = word.trim().parse().ok().filter(|index| choices.clone().any(|choice| choice == *index));
    let initial = || ["y", "n"].into_iter().position(is).filter(|_| menu.entries.is_empty());
    let entry = numbered.or_else(|| choices.find(|index| is(&labels[*index]))).or_else(initial);
    entry.map(Choice::Entry).or_else(|| (menu.cancellable && is("b")).then_some(Choice::Cancel))
}

impl Host for Player<'_> {
    fn variable(&mut self, id: VarId) -> u16 {
        self.given.read(Class::Variable, id.0)
    }

    fn flag(&mut self, id: FlagId, trainer: Option<TrainerId>) -> bool {
        // A trainer's flag has two names, and `--set` may have used the other.
        let first = self.names.commands.engine().first_trainer_flag;
        let (as_flag, as_trainer) = ((Class::Flag, id.0), (Class::Trainer, id.0.wrapping_sub(first.0)));
        let names = if trainer.is_some() { [as_trainer, as_flag] } else { [as_flag, as_trainer] };
        let given = names.into_iter().find(|(class, number)| self.given.initial(*class, *number).is_some());
        let (class, number) = given.unwrap_or(names[0]);
        self.given.read(class, number) != 0
    }

    fn event(&mut self, place: Place, event: Event<'_>) {
        match event {
            Event::Message(message) => {
                let (text, bank) = (self.text(message, place), self.library.bank_name(message.bank).ok());
                let lines = transcript::dialogue(&text.clone().unwrap_or_else(|| missing(message)));
                self.tell("message", place, &lines, json!({"bank": bank, "id": message.id, "text": text}));
            }
            Event::Command { instruction, values } => {
                self.buffers.note(instruction, values, |item| self.names.spell(Class::Item, item));
                if !self.console.is_quiet {
                    let (name, arguments) =
                        transcript::command(instruction, values, self.library.script(place), self.names);
                    let line = format!("    {name} {}", arguments.join(", "));
                    let object = json!({"name": name, "arguments": arguments, "operands": values});
                    self.tell("command", place, &format!("{}\n", line.trim_end()), object);
                }
            }
        }
    }

    fn wrote(&mut self, place: Place, variable: VarId, value: Option<u16>) {
        self.locals.note(self.library.script(place).program.local_at(place.offset, variable), variable, value);
    }

    fn choose(&mut self, place: Place, menu: &Menu) -> Option<Choice> {
        let mut labels: Vec<_> = menu.entries.iter().map(|entry| self.label(entry.label, place)).collect();
        if labels.is_empty() {
            labels = vec!["Yes".into(), "No".into()];
        }
        let hovers: Vec<_> = menu.entries.iter().map(|entry| Some(self.label(entry.hover?, place))).collect();
        let rows = labels.iter().enumerate().map(|(index, label)| match hovers.get(index) {
            _ if is_heading(menu, index) => format!("  {label}\n"),
            Some(Some(hover)) => format!("  [{index}] {label} ({})\n", hover.replace("\\n", " ")),
            _ => format!("  [{index}] {label}\n"),
        });
        let (headings, choices): (Vec<_>, Vec<_>) = (0..labels.len()).partition(|index| is_heading(menu, *index));
        let mut object = json!({"entries": labels, "cancellable": menu.cancellable});
        if !headings.is_empty() {
            object["headings"] = json!(headings);
        }
        self.tell("menu", place, &rows.collect::<String>(), object);

        let options = format!(
            "{} to {}{}",
            choices.first()?,
            choices.last()?,
            if menu.cancellable { ", or b to cancel" } else { "" }
        );
        let choice = match self.given.choices.pop_front() {
            None => self.ask(&format!("Choose {options}:"), |word| understand(word, &labels, menu))?,
            Some(word) => understand(&word, &labels, menu).or_else(|| {
                let error = Diagnostic::new(Code::InvalidChoice, format!("This menu has no entry '{word}'"));
                let error = if headings.is_empty() { error } else { error.note("a heading cannot be chosen") };
                self.bad_choice = Some(
                    error
                        .help(format!("choose {options}"))
                        .suggest(&word, choices.iter().map(|index| labels[*index].as_str())),
                );
                None
            })?,
        };
        let index = if let Choice::Entry(index) = choice { Some(index) } else { None };
        let label = index.map(|index| labels[index].as_str());
        self.tell("choice", place, &format!("> {}\n", label.unwrap_or("(B)")), json!({"index": index, "text": label}));
        Some(choice)
    }

    fn answer(&mut self, question: Question) -> Option<u16> {
        let subject = halt::subject(question, self.names);
        let value = self.given.result(question.command, question.variable).or_else(|| {
            let prompt = format!("Enter {subject}{}:", if question.is_boolean { " (1 or 0)" } else { "" });
            self.ask(&prompt, |word| given::value(word, self.names))
        })?;
        let variable = question.variable.map(|variable| self.names.spell(Class::Variable, variable.0));
        let object = json!({"command": question.command, "variable": variable, "value": value});
        self.tell("result", question.place, &format!("> {} gives {value}\n", question.command), object);
        Some(value)
    }

    fn shared_script(&mut self, caller: Place, id: ScriptId) -> Option<(ScriptFile, Slot)> {
        let (file, slot) = self.library.shared_script(id)?;
        if !self.console.is_quiet {
            let name = self.library.script(Place { file: file.number, ..caller }).entry.name;
            let text = format!("    (shared script {id}: slot {slot} of {name})\n");
            self.tell("call", caller, &text, json!({"id": id, "script": name, "slot": slot}));
        }
        Some((file, slot))
    }
}
