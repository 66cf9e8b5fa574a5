//! What a name means: a command, a constant, a message, a label or a diagnostic's code.

use super::Location;
use super::names::{Meaning, is_called, meanings, unknown};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Files, Symbol};
use crate::formats::bytecode::NameKind;
use crate::languages::asm::Assembler;
use crate::languages::commands::{Commands, Context, ParameterInfo, ValueKind};
use crate::languages::rotom::standard_library;
use crate::workspace::model::{Compilation, Texts};

/// A comment above a definition is cut to its last lines.
const MOST_COMMENT_LINES: usize = 30;
const PROC: &str = "a proc";

/// Each kind of name fills the fields that apply to it.
#[derive(Default)]
pub(crate) struct Description {
    pub name: String,
    /// "command", "movement", "constant", "message", "label" or "diagnostic".
    pub category: &'static str,
    /// What it is, as it stands in a sentence: "an item", "a warning".
    pub noun: String,
    /// A constant's value, or a message's number.
    pub value: Option<i64>,
    /// The last name of a chain of aliases.
    pub stands_for: Option<Symbol>,
    pub parameters: Vec<ParameterInfo>,
    /// A message on one line, or a code's symptom and fix.
    pub text: Option<String>,
    /// What the tree itself says at the definition.
    pub comment: Option<String>,
    pub definition: Option<Location>,
    /// A use in one of the project's scripts.
    pub example: Option<Location>,
}

impl Description {
    fn new(name: &str, category: &'static str, noun: impl Into<String>) -> Description {
        Description { name: name.into(), category, noun: noun.into(), ..Description::default() }
    }
}

/// This needs no project.
pub(crate) fn describe_code(name: &str) -> Option<Description> {
    let code = Code::named(name)?;
    let article = if code.level().name().starts_with('e') { "an" } else { "a" };
    let allowing = if code.can_be_allowed() { ", which [lints] in rotom.toml can allow" } else { "" };
    let noun = format!("{article} {}{allowing}", code.level().name());
    Some(Description { text: Some(code.explanation().into()), ..Description::new(code.name(), "diagnostic", noun) })
}

/// One description for each meaning of the name. With `near`, it means what it means in that file.
pub(crate) fn describe(
    name: &str,
    near: Option<FilePath>,
    compilation: &Compilation<'_>,
) -> Result<Vec<Description>, Vec<Diagnostic>> {
    let (project, disk, index) = (compilation.view.project, &compilation.view.disk, compilation.index());
    let commands = project.commands(disk)?;
    let describer = Describer { compilation, commands: &commands };
    let meanings = meanings(name, near, compilation, &index);
    let mut descriptions: Vec<_> = meanings.iter().map(|meaning| describer.meaning(meaning)).collect();
    if descriptions.is_empty() {
        // No file defines what Rotom or a command database brings.
        let constant = commands.constant(Symbol::new(name));
        let constant = constant
            .map(|value| Description { value: Some(value), ..Description::new(name, "constant", "a constant") });
        descriptions.extend(describer.command(name, None).or(constant));
    }
    if descriptions.is_empty() { Err(unknown(name, &index).into()) } else { Ok(descriptions) }
}

struct Describer<'a> {
    compilation: &'a Compilation<'a>,
    commands: &'a Commands,
}

impl Describer<'_> {
    fn meaning(&self, meaning: &Meaning) -> Description {
        let (name, disk) = (meaning.used.name.as_str(), &self.compilation.view.disk);
        let own = match meaning.kind {
            NameKind::Macro if meaning.definition.file.extension() == "rotom" => {
                Some(Description::new(name, "command", PROC))
            }
            NameKind::Macro => self.command(name, Some(meaning.definition.file)),
            NameKind::Label => Some(Description::new(name, "label", "a label")),
            NameKind::Constant => self.message(meaning).or_else(|| Some(self.constant(meaning))),
        };
        let is_local = self.compilation.members.scripts.iter().any(|it| it.entry.source == meaning.definition.file);
        let source =
            disk.text(meaning.definition.file).ok().filter(|it| !matches!(it.path.extension(), "json" | "gmm"));
        let mut written = source.as_ref().map(|source| (source.text.as_str(), meaning.definition.range().start));
        let is_proc = own.as_ref().is_some_and(|own| own.noun == PROC);
        // A proc of the standard library counts as defined where it is imported.
        if is_proc && written.is_some_and(|(text, at)| !text.get(at..).is_some_and(|rest| rest.starts_with(name))) {
            let library = standard_library(self.commands.game());
            let starts = ['(', ':'].into_iter().filter_map(|next| library.find(&format!("proc {name}{next}")));
            written = starts.map(|at| (library, at + "proc ".len())).next();
        }
        let header = written.filter(|_| is_proc).and_then(|(text, at)| text.get(at..)?.split(':').next());
        Description {
            text: header.map(|header| format!("Call it as {header}")).or(own.as_ref().and_then(|own| own.text.clone())),
            comment: written.and_then(|(text, at)| comment_at(text, at, meaning.kind)),
            definition: Some(Location::at(meaning.definition, disk)),
            example: self.example(name, is_local.then_some(meaning.definition.file)),
            ..own.unwrap_or_else(|| Description::new(name, "command", "a macro"))
        }
    }

    /// With the prelude, and with `header` unless that is a script or a list.
    fn assembler(&self, header: Option<FilePath>) -> Assembler<'_> {
        let view = self.compilation.view;
        let mut assembler = Assembler::new(&view.project.field().environment, &view.disk);
        assembler.include_prelude();
        let is_new = |header: &FilePath| !assembler.prelude().contains(header);
        if let Some(header) = header.filter(|it| matches!(it.extension(), "h" | "inc" | "naix")).filter(is_new) {
            assembler.include_path(header);
        }
        assembler
    }

    fn command(&self, name: &str, defined_in: Option<FilePath>) -> Option<Description> {
        let mut assembler = self.assembler(None);
        if assembler.find_macro(Symbol::new(name)).is_none() {
            assembler = self.assembler(defined_in);
        }
        let contexts = [(Context::Code, "command", "a command"), (Context::Action, "movement", "a movement")];
        contexts.into_iter().find_map(|(context, category, noun)| {
            let callee = self.commands.find(&mut assembler, Symbol::new(name), context)?;
            Some(Description {
                parameters: self.commands.parameters(&callee),
                example: self.example(name, None),
                ..Description::new(callee.name.as_str(), category, noun)
            })
        })
    }

    fn message(&self, meaning: &Meaning) -> Option<Description> {
        let (bank, number) = meaning.message(self.compilation)?;
        let text = Texts::new(&self.compilation.view.disk).spelled(bank, number).ok();
        let description = Description::new(meaning.used.name.as_str(), "message", format!("a message of '{bank}'"));
        Some(Description { value: Some(number.0.into()), text, ..description })
    }

    fn constant(&self, Meaning { used, definition, .. }: &Meaning) -> Description {
        let (name, place) = used.stands_for.unwrap_or((used.name, used.definition.map_or(*definition, |it| it.1)));
        let mut assembler = self.assembler(None);
        if assembler.place_of(name).is_none() {
            assembler = self.assembler(Some(place.file));
        }
        let script = self.compilation.members.scripts.iter().find(|script| script.entry.source == place.file);
        // A script's own constant has the value that was emitted for it.
        let value = match script.and_then(|script| script.program.as_ref()) {
            Some(program) => (program.uses.iter().filter(|other| other.name == used.name))
                .find_map(|other| program.fields.iter().find(|field| field.span == other.span)?.value),
            None => assembler.constant(name, place).and_then(Result::ok),
        };
        let files = &self.compilation.view.disk;
        let kind = value
            .filter(|_| script.is_none())
            .and_then(|it| self.commands.constant_kind(name, it, assembler.symbols(), files));
        let description = Description::new(used.name.as_str(), "constant", kind.map_or("a constant", ValueKind::noun));
        Description { value, stands_for: used.stands_for.map(|(last, _)| last), ..description }
    }

    fn example(&self, name: &str, only_in: Option<FilePath>) -> Option<Location> {
        let scripts = self.compilation.members.scripts.iter().filter(|script| !script.job.failed());
        let scripts = scripts.filter(|script| only_in.is_none_or(|file| file == script.entry.source));
        let mut uses = scripts.filter_map(|script| script.program.as_ref()).flat_map(|program| &program.uses);
        let used = uses.find(|used| is_called(used, name) && used.definition.is_none_or(|(_, at)| at != used.span))?;
        Some(Location::at(used.span, &self.compilation.view.disk))
    }
}

/// The comment at the end of a definition's line, else the one just above it.
fn comment_at(text: &str, definition: usize, kind: NameKind) -> Option<String> {
    let (before, after) = text.split_at_checked(definition)?;
    let beside = after.lines().next()?.split_once("//").map(|(_, words)| words.trim().to_owned());
    let above = before.rsplit('\n').skip(1).map(str::trim).take(MOST_COMMENT_LINES).map_while(|line| {
        let words = ["//", "/*", "*/", "*", ";", "@"].into_iter().find_map(|marker| line.strip_prefix(marker))?;
        Some(words.trim_start_matches(['/', '*']).trim_end_matches("*/").trim())
    });
    let mut above: Vec<_> = above.filter(|words| !words.is_empty()).collect();
    above.reverse();
    // What stands above one of a list of constants is mostly the heading of them all.
    beside.or_else(|| (!above.is_empty() && kind != NameKind::Constant).then(|| above.join("\n")))
}
