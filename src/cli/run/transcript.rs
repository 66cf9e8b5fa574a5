//! How messages, commands and changes are written out.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::given::Given;
use super::names::Names;
use crate::analysis::decode::{Action, Instruction};
use crate::analysis::decompile::Class;
use crate::analysis::simulate::Changes;
use crate::base::game::{MovementId, VarId};
use crate::base::source::{Symbol, is_identifier};
use crate::formats::bytecode::{LocalUse, Offset};
use crate::languages::commands::Kind;
use crate::workspace::model::Loaded;

/// What has become of a Rotom script's locals.
#[derive(Default)]
pub(super) struct Locals {
    /// The last value of each.
    values: BTreeMap<Symbol, Option<u16>>,
    /// The variables that hold a local or a temporary now, and so nothing that the author named.
    borrowed: BTreeSet<VarId>,
}

impl Locals {
    pub fn note(&mut self, local: Option<&LocalUse>, variable: VarId, value: Option<u16>) {
        let Some(local) = local else {
            self.borrowed.remove(&variable);
            return;
        };
        self.borrowed.insert(variable);
        self.values.extend(local.name.map(|name| (name, value)));
    }
}

/// A bar before each line, and a bare one where the box is cleared.
pub(super) fn dialogue(text: &str) -> String {
    let pages = text.split("\\r").filter(|page| !page.is_empty()).map(|page| {
        let lines = page.split("\\n").flat_map(|line| line.split("\\f")).filter(|line| !line.is_empty());
        lines.map(|line| format!("| {line}\n")).collect::<String>()
    });
    pages.collect::<Vec<_>>().join("|\n")
}

/// The command's name and its arguments, as the source has them where it can tell.
pub(super) fn command(
    instruction: &Instruction,
    values: &[u32],
    script: &Loaded,
    names: &Names,
) -> (String, Vec<String>) {
    let argument = |index: usize| {
        let (kind, stored) = (instruction.layout.operands[index].kind, instruction.values[index]);
        let field = script.program.field_at(instruction.offset_of(index)).filter(|field| field.span != field.statement);
        let written = field.zip(script.source.as_ref()).filter(|(field, source)| field.span.file == source.path);
        let written = written
            .map(|(field, source)| source.slice(field.span))
            .filter(|text| !text.is_empty() && !text.contains('\n'));
        let variable =
            names.commands.variables().get(stored.into()).filter(|_| kind.is_flexible() || kind.needs_variable());
        let text = match (written, variable) {
            (Some(written), _) => written.to_owned(),
            (None, Some(variable)) => {
                let local = script.program.local_at(instruction.offset, variable).and_then(|local| local.name);
                local.map_or_else(|| names.spell(Class::Variable, variable.0), |name| name.to_string())
            }
            (None, None) if kind.is_relative() => {
                let label = script.program.label_at(Offset(stored)).filter(|label| is_identifier(label.name.as_str()));
                let movements = || inline_action(script, Offset(stored), names).filter(|_| kind == Kind::Action);
                label
                    .map(|label| label.name.to_string())
                    .or_else(movements)
                    .unwrap_or_else(|| Offset(stored).to_string())
            }
            (None, None) => stored.to_string(),
        };
        if values[index] == stored { text } else { format!("{text} ({})", values[index]) }
    };
    let (_, order) = instruction.command.spell(&instruction.values);
    (instruction.command.name.to_string(), order.into_iter().map(argument).collect())
}

/// Movements that have no name, on one line.
fn inline_action(script: &Loaded, offset: Offset, names: &Names) -> Option<String> {
    let steps = Action::read(&script.file.bytes, offset).ok()?.steps(&script.file.bytes);
    let steps = steps.filter(|step| step.movement != MovementId::END).map(|step| {
        let name = names.commands.movement_name(step.movement);
        if step.count == 1 { name.to_string() } else { format!("{name} {}", step.count) }
    });
    Some(format!("action({})", steps.collect::<Vec<_>>().join(", ")))
}

/// What differs from before the run.
pub(super) struct Summary {
    lines: Vec<String>,
    named_locals: Vec<String>,
    assumed: Vec<String>,
    pub json: Map<String, Value>,
}

impl Summary {
    pub fn new(changes: &Changes, own: &Locals, given: &Given, names: &Names, with_locals: bool) -> Summary {
        let assumed: Vec<_> = given.assumed().map(|(class, number)| names.spell(class, number)).collect();
        let (mut lines, mut json) = (Vec::new(), Map::new());
        let flags: Vec<_> = changes.flags.iter().map(|(flag, is_set)| (flag.0, *is_set)).collect();
        let trainers = changes.trainer_flags.iter().map(|(trainer, is_set)| (trainer.0, *is_set)).collect();
        for (key, class, written, words) in [
            ("flags", Class::Flag, flags, ["cleared", "set"]),
            ("trainers", Class::Trainer, trainers, ["not defeated", "defeated"]),
        ] {
            let mut object = Map::new();
            for (number, is_set) in
                written.into_iter().filter(|(number, is_set)| differs(given, class, *number, Some((*is_set).into())))
            {
                lines.push(format!("{} {}", names.spell(class, number), words[usize::from(is_set)]));
                object.insert(names.spell(class, number), is_set.into());
            }
            json.insert(key.into(), object.into());
        }
        let (mut saved, mut locals) = (Map::new(), Map::new());
        for (&VarId(number), &value) in changes.variables.iter().filter(|(id, _)| !own.borrowed.contains(id)) {
            let (name, is_saved) =
                (names.spell(Class::Variable, number), names.commands.variables().saved.contains(&number));
            if is_saved && !differs(given, Class::Variable, number, value) {
                continue;
            }
            if is_saved || with_locals {
                lines.push(assignment(&name, value));
            }
            (if is_saved { &mut saved } else { &mut locals }).insert(name, json!(value));
        }
        locals.extend(own.values.iter().map(|(name, value)| (name.to_string(), json!(value))));
        let named_locals = own.values.iter().map(|(name, value)| assignment(name.as_str(), *value)).collect();
        json.extend([
            ("variables".into(), saved.into()),
            ("locals".into(), locals.into()),
            ("assumed".into(), json!(assumed)),
        ]);
        Summary { lines, named_locals, assumed, json }
    }

    pub fn text(&self) -> String {
        let list = |title: &str, lines: &[String]| {
            lines.iter().fold(format!("{title}\n"), |text, line| format!("{text}  {line}\n"))
        };
        let changed =
            list(if self.lines.is_empty() { "No flag or saved variable changed." } else { "Changed:" }, &self.lines);
        let more = [("Locals, as last set:", &self.named_locals), ("Taken as 0, with no --set:", &self.assumed)];
        more.iter()
            .filter(|(_, lines)| !lines.is_empty())
            .fold(changed, |text, (title, lines)| text + &list(title, lines))
    }
}

fn assignment(name: &str, value: Option<u16>) -> String {
    format!("{name} = {}", value.map_or("a result that only the game knows".into(), |value| value.to_string()))
}

/// Where the value before is not known to be the same, a write counts.
fn differs(given: &Given, class: Class, number: u16, value: Option<u16>) -> bool {
    let assumed = given.assumed().any(|subject| subject == (class, number)).then_some(0);
    value.is_none() || given.initial(class, number).or(assumed) != value
}
