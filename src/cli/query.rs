//! `rotom-build refs`, `find`, `free` and `describe`. Answers go to standard output.

use std::fmt::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::console::Format;
use super::{Context, Stop};
use crate::base::diagnostic::{Code, Diagnostic, Report, counted};
use crate::base::source::FilePath;
use crate::jobs::query::{self, Description, Location, References};
use crate::workspace::model::{Compilation, Workspace};
use crate::workspace::project::Project;
use crate::workspace::project::settings::StateKind;

#[derive(clap::Args)]
pub(super) struct FreeArguments {
    kind: Wanted,
    /// With 'messages': the banks to look in [default: those of all maps]
    #[arg(value_name = "BANK")]
    banks: Vec<PathBuf>,
    /// With 'messages': remove their text from the banks, and keep a copy
    #[arg(long)]
    drop: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Wanted {
    #[value(alias = "flag")]
    Flags,
    #[value(aliases = ["var", "variables"])]
    Vars,
    #[value(aliases = ["message", "text"])]
    Messages,
}

pub(super) fn refs(name: &str, context: &Context) -> Result<(), Stop> {
    ask(context, |compilation, answer| {
        let References { all, notes } = query::refs(name, None, compilation)?;
        for group in all.chunk_by(|one, other| (one.verb, one.value) == (other.verb, other.value)) {
            let ((action, heading), value) = (group[0].verb.words(), group[0].value);
            answer
                .line(format_args!("{heading}{}:", value.map(|value| format!(" (value {value})")).unwrap_or_default()));
            for reference in group {
                answer.line(format_args!("  {}", answer.place(&reference.location)));
                let mut object = answer.location(&reference.location);
                (object["type"], object["action"], object["value"]) = (json!("reference"), json!(action), json!(value));
                answer.object(object);
            }
        }
        notes.iter().for_each(|note| answer.line(note));
        let uses = all.iter().filter(|reference| reference.verb != query::Verb::Defines).count();
        Ok((format!("Found {}", counted(uses, "use")), json!({"uses": uses, "notes": notes})))
    })
}

pub(super) fn find(words: &[String], context: &Context) -> Result<(), Stop> {
    ask(context, |compilation, answer| {
        let all = query::find(&words.join(" "), compilation)?;
        for found in &all {
            let (bank, number) = (found.bank, found.number);
            match &found.written {
                Some((id, at)) => answer.line(format_args!("{}: {id} (message {number})", answer.position(at))),
                None => answer.line(format_args!("A script's own string (message {number} of '{bank}')")),
            }
            answer.line(format_args!("  {}", found.text));
            found.shown_by.iter().for_each(|at| answer.line(format_args!("  shown by {}", answer.place(at))));
            answer.object(json!({
                "type": "message",
                "bank": bank,
                "number": number,
                "id": found.written.as_ref().map(|(id, _)| id),
                "text": found.text,
                "definition": found.written.as_ref().map(|(_, at)| answer.location(at)),
                "shown_by": Vec::from_iter(found.shown_by.iter().map(|at| answer.location(at))),
            }));
        }
        let failed = compilation.members.jobs().filter(|job| job.failed()).count();
        let skipped = format!(", leaving out {} with errors; run 'rotom-build check'", counted(failed, "file"));
        let line = format!("Found {}{}", counted(all.len(), "message"), if failed > 0 { &skipped } else { "" });
        Ok((line, json!({"messages": all.len(), "left_out": failed})))
    })
}

pub(super) fn free(arguments: &FreeArguments, context: &Context) -> Result<(), Stop> {
    let (kind, noun) = match arguments.kind {
        Wanted::Messages => return free_messages(arguments, context),
        _ if arguments.drop || !arguments.banks.is_empty() => {
            let error = Diagnostic::new(Code::InvalidInput, "Only 'free messages' takes banks or '--drop'");
            return Err(context.usage(error.help("leave them out")));
        }
        Wanted::Flags => (StateKind::Flags, "flag"),
        Wanted::Vars => (StateKind::Variables, "variable"),
    };
    ask(context, |compilation, answer| {
        let all = query::free(kind, compilation)?;
        let is_run = |one: &query::Free, next: &query::Free| {
            one.names.is_empty() && next.names.is_empty() && one.number + 1 == next.number
        };
        for run in all.chunk_by(is_run) {
            let names = Vec::from_iter(run[0].names.iter().map(|name| name.as_str())).join(", ");
            match run {
                [one] if names.is_empty() => answer.line(format_args!("{:#06X}  (no name)", one.number)),
                [first, .., last] => {
                    answer.line(format_args!("{:#06X} to {:#06X}  (no names)", first.number, last.number))
                }
                _ => answer.line(format_args!("{:#06X}  {names}", run[0].number)),
            }
        }
        all.iter().for_each(|it| {
            answer.object(json!({"type": "free", "kind": noun, "number": it.number, "names": it.names}))
        });
        Ok((format!("Found {}", counted(all.len(), &format!("free {noun}"))), json!({"free": all.len()})))
    })
}

fn free_messages(arguments: &FreeArguments, context: &Context) -> Result<(), Stop> {
    ask(context, |compilation, answer| {
        let project = compilation.view.project;
        let in_project = |path: &PathBuf| FilePath::from_disk(&project.root, &context.path(path));
        let all = query::free_messages(&Vec::from_iter(arguments.banks.iter().map(in_project)), compilation)?;
        if arguments.drop {
            let notes = query::drop_messages(&all, compilation)?;
            context.console.report(&project.root, &Report::all(&notes, &compilation.view.disk));
        }
        for it in &all {
            answer.line(format_args!("{}: {}: {}", answer.position(&it.location), it.id, it.text));
            answer.object(json!({
                "type": "free",
                "kind": "message",
                "bank": it.bank,
                "number": it.number,
                "names": [it.id],
                "text": it.text,
                "definition": answer.location(&it.location),
            }));
        }
        let verb = if arguments.drop { "Dropped" } else { "Found" };
        Ok((format!("{verb} {}", counted(all.len(), "unused message")), json!({"free": all.len()})))
    })
}

pub(super) fn describe(name: &str, context: &Context) -> Result<(), Stop> {
    if let Some(description) = query::describe_code(name) {
        let mut answer = Answer { context, project: None, text: String::new() };
        answer.description(&description);
        context.console.print(&answer.text);
        return Ok(());
    }
    ask(context, |compilation, answer| {
        query::describe(name, None, compilation)?.iter().for_each(|description| answer.description(description));
        Ok((String::new(), Value::Null))
    })
}

/// `question` gives a closing line and the fields of the summary, unless there is none.
fn ask(
    context: &Context,
    question: impl FnOnce(&Compilation<'_>, &mut Answer<'_>) -> Result<(String, Value), Vec<Diagnostic>>,
) -> Result<(), Stop> {
    let workspace = Workspace::new(context.project()?);
    let view = workspace.view();
    let compilation = Compilation::of(&view);
    let mut answer = Answer { context, project: Some(view.project), text: String::new() };
    let (line, mut summary) = question(&compilation, &mut answer).map_err(|errors| {
        context.console.report(&view.project.root, &Report::all(&errors, &view.disk));
        Stop::Input
    })?;
    context.console.print(&answer.text);
    if !summary.is_null() {
        (summary["type"], summary["success"]) = (json!("summary"), json!(true));
        context.console.status(&line, &summary);
    }
    // The process is about to end, and freeing a whole game takes a while.
    std::mem::forget(compilation);
    std::mem::forget(view);
    std::mem::forget(workspace);
    Ok(())
}

/// Is given both forms of an answer, and keeps the one that was asked for.
struct Answer<'a> {
    context: &'a Context,
    project: Option<&'a Project>,
    text: String,
}

impl Answer<'_> {
    fn line(&mut self, line: impl std::fmt::Display) {
        if self.context.console.format != Format::Json {
            _ = writeln!(self.text, "{line}");
        }
    }

    fn object(&mut self, object: Value) {
        if self.context.console.format == Format::Json {
            _ = writeln!(self.text, "{object}");
        }
    }

    fn file(&self, at: &Location) -> String {
        self.context.console.show(self.project.map_or(&self.context.directory, |project| &project.root), at.file)
    }

    fn position(&self, at: &Location) -> String {
        let within = at.range.map(|range| format!(":{}:{}", range.start.line, range.start.column));
        self.file(at) + &within.unwrap_or_default()
    }

    fn place(&self, at: &Location) -> String {
        if at.text.is_empty() { self.position(at) } else { format!("{}: {}", self.position(at), at.text) }
    }

    fn location(&self, at: &Location) -> Value {
        json!({
            "file": self.file(at),
            "line": at.range.map(|range| range.start.line),
            "column": at.range.map(|range| range.start.column),
            "range": at.range.map(|range| json!({"start": range.start, "end": range.end})),
            "text": at.text,
        })
    }

    fn description(&mut self, description: &Description) {
        let Description { name, category, noun, value, stands_for, parameters, text, comment, definition, example } =
            description;
        let names = Vec::from_iter(parameters.iter().map(|parameter| parameter.name.as_str())).join(", ");
        self.line(format_args!("{}: {noun}", format!("{name} {names}").trim_end()));
        comment.iter().chain(text).flat_map(|words| words.lines()).for_each(|line| self.line(format_args!("  {line}")));
        for parameter in parameters {
            let optional = if parameter.is_optional { " (optional)" } else { "" };
            let takes = parameter.takes.as_deref().unwrap_or("a number");
            self.line(format_args!("  {}{optional}: {takes}", parameter.name));
        }
        let result = parameters.iter().find(|parameter| parameter.is_result).map(|parameter| parameter.name);
        result.inspect(|name| self.line(format_args!("  Result: {name}, which a Rotom condition leaves out")));
        value.inspect(|value| self.line(format_args!("  Value: {value} ({value:#X})")));
        stands_for.inspect(|name| self.line(format_args!("  Stands for: {name}")));
        definition.iter().for_each(|at| self.line(format_args!("  Defined at {}", self.place(at))));
        example.iter().for_each(|at| self.line(format_args!("  Used at {}", self.place(at))));
        let parameters =
            parameters.iter().map(|it| json!({"name": it.name, "optional": it.is_optional, "takes": it.takes}));
        self.object(json!({
            "type": "description",
            "name": name,
            "category": category,
            "kind": noun,
            "value": value,
            "stands_for": stands_for,
            "parameters": Vec::from_iter(parameters),
            "result": result,
            "text": text,
            "comment": comment,
            "definition": definition.as_ref().map(|at| self.location(at)),
            "example": example.as_ref().map(|at| self.location(at)),
        }));
    }
}
