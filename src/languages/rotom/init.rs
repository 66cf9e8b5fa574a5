//! Init scripts as JSON: the table that tells when a map runs which script.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::ScriptHome;
use super::instruction::ConstantKind;
use super::reporter::Checked;
use super::resolve::{Scope, evaluate};
use super::syntax::{At, ExprKind, parse_expression};
use crate::base::diagnostic::{Code, Diagnostic, parse_json};
use crate::base::game::VarId;
use crate::base::source::Source;
use crate::formats::bytecode::{InitScript, Trigger, Width};
use crate::languages::asm::Argument;

/// In the order of their codes, from 1.
const TYPES: [&str; 4] = ["on_var_condition", "on_transition", "on_resume", "on_load"];
const FRAME_TABLE: usize = 0;
const ENTRY_BYTES: usize = 5;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File<'a> {
    #[serde(borrow)]
    includes: Vec<&'a RawValue>,
    header_entries: Vec<Entry<'a>>,
    var_conditions: Vec<Row<'a>>,
    extra_padding: u8,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry<'a> {
    #[serde(borrow, rename = "type")]
    kind: &'a RawValue,
    script_id: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row<'a> {
    #[serde(borrow)]
    var: &'a RawValue,
    value: &'a RawValue,
    script_id: &'a RawValue,
}

pub(super) fn compile(source: &Source, scope: &mut Scope) {
    match parse_json::<File>(source) {
        Ok(file) => Writer { source, scope }.file(&file),
        Err(error) if error.help.is_some() => _ = scope.reporter.report(error),
        Err(error) => {
            _ = scope.reporter.report(error.help("an init script has the lists 'header_entries' and 'var_conditions'"))
        }
    }
}

struct Writer<'s, 'a> {
    source: &'s Source,
    scope: &'s mut Scope<'a>,
}

impl Writer<'_, '_> {
    fn file(&mut self, file: &File) {
        for header in &file.includes {
            let path = self.text(header);
            self.scope.include(&path, false, self.scope.reporter.here);
        }
        let most = self.scope.commands.engine().init_script_bytes;
        let mut seen = [None; TYPES.len()];
        // More than this many of either cannot fit, which is reported below.
        for (index, entry) in file.header_entries.iter().enumerate().take(most) {
            let Ok(kind) = self.kind(entry) else { continue };
            if let Some(first) = seen[kind].replace(self.scope.reporter.here) {
                let message = format!("The game only reads the first '{}'", TYPES[kind]);
                let report = if kind == FRAME_TABLE { Diagnostic::error } else { Diagnostic::new };
                self.complain(
                    report(Code::RepeatedInitEntry, message).also(first, "this one").help("remove one of them"),
                );
            }
            self.put(Width::U8, Ok(kind as i64 + 1));
            match (kind, entry.script_id) {
                (FRAME_TABLE, None) => {
                    let entries_after = file.header_entries.len() - index - 1;
                    self.put(Width::U32, Ok((entries_after * ENTRY_BYTES + 1) as i64));
                }
                (FRAME_TABLE, Some(_)) => {
                    self.invalid("This entry takes no 'script_id'", "each row of 'var_conditions' has its own")
                }
                (_, None) => self.invalid("This entry has no 'script_id'", "add the script's slot, or its name"),
                (_, Some(script)) => {
                    self.script(script);
                    self.put(Width::U16, Ok(0));
                }
            }
        }
        self.put(Width::U8, Ok(0));
        file.var_conditions.iter().take(most).for_each(|row| self.row(row));
        match (seen[FRAME_TABLE], file.var_conditions.first()) {
            (Some(_), _) => self.put(Width::U16, Ok(0)),
            (None, Some(row)) => {
                self.text(row.var);
                self.invalid(
                    "The game never reads these rows",
                    "add {\"type\": \"on_var_condition\"} to 'header_entries'",
                );
            }
            (None, None) => {}
        }
        let length = self.scope.assembler.offset().index();
        let padded = length.next_multiple_of(4) + usize::from(file.extra_padding);
        (length..padded).for_each(|_| self.put(Width::U8, Ok(0)));
        if padded > most {
            let at_least = if file.header_entries.len().max(file.var_conditions.len()) > most { "over " } else { "" };
            let message =
                format!("This init script has {at_least}{padded} bytes, and the game needs fewer than {}", most + 1);
            self.invalid(&message, "merge some rows, and let their script tell the cases apart");
        }
    }

    /// A string's content or any other value's spelling. Later problems point at it.
    fn text(&mut self, value: &RawValue) -> String {
        self.scope.reporter.here = self.source.span_of(value.get());
        serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().to_owned())
    }

    fn kind(&mut self, entry: &Entry) -> Checked<usize> {
        let name = self.text(entry.kind);
        TYPES.iter().position(|known| known.eq_ignore_ascii_case(&name)).ok_or_else(|| {
            let error = Diagnostic::new(Code::InvalidInitScript, format!("Unknown type of entry: '{name}'"));
            self.scope.reporter.report(
                error.at(self.scope.reporter.here).help(format!("use {}", TYPES.join(", "))).suggest(&name, TYPES),
            )
        })
    }

    fn row(&mut self, row: &Row) {
        let variable = self.number(row.var, false);
        let (game, variables) = (self.scope.commands.game(), self.scope.commands.variables());
        match variable {
            Ok(0) => self.invalid("Variable 0 would end the table", &format!("variables are {variables}")),
            Ok(number) if number & 0xFF == 0 && self.scope.commands.engine().frame_table_ends_at_zero_byte => {
                let message = format!("{game} takes variable {} for the end of the table", VarId(number as u16));
                self.invalid(&message, "use a variable whose number does not end in 00");
            }
            _ => {}
        }
        self.put(Width::U16, variable);
        let value = self.number(row.value, false);
        self.put(Width::U16, value);
        self.script(row.script_id);
    }

    fn script(&mut self, script: &RawValue) {
        let id = self.number(script, true);
        self.put(Width::U16, id);
    }

    fn number(&mut self, value: &RawValue, is_script: bool) -> Checked<i64> {
        let Some(expr) = parse_expression(&self.text(value)) else {
            let error = Diagnostic::new(Code::InvalidInitScript, "Expected a whole number, or a name in quotes");
            return self.scope.reporter.fail(error.help("a string may hold any constant expression"), At::default());
        };
        let mut unknown = None;
        if let (ExprKind::Name(name), true) = (&expr.kind, is_script) {
            match self
                .scope
                .constant(*name, self.scope.reporter.here)
                .ok_or_else(|| self.scope.host.script_id(None, *name))
            {
                Ok(constant) => return constant.map(|constant| constant.value),
                Err(Ok(script)) => return Ok(script.id.0.into()),
                Err(Err(error)) => unknown = self.scope.host.headers_defining(*name).is_empty().then_some(error),
            }
        }
        self.scope.reporter.check(unknown.map_or(Ok(()), Err), self.scope.reporter.here)?;
        let constant = evaluate(self.scope, &expr)?;
        if is_script && constant.kind == ConstantKind::Script(ScriptHome::OtherMap) {
            self.complain(super::resolve::script_of_other_map(constant.value));
        }
        Ok(constant.value)
    }

    fn put(&mut self, width: Width, value: Checked<i64>) {
        let span = self.scope.reporter.here;
        let written = self.scope.assembler.data(width, Argument::Number(value.unwrap_or(0), span), span);
        _ = self.scope.reporter.check(written, span);
    }

    fn invalid(&mut self, message: &str, help: &str) {
        self.complain(Diagnostic::new(Code::InvalidInitScript, message).help(help));
    }

    fn complain(&mut self, problem: Diagnostic) {
        self.scope.reporter.report_at(problem, At::default());
    }
}

/// The JSON for an init script that is `length` bytes long, with a variable's name where it has one.
pub(crate) fn print_init_script(script: &InitScript, length: usize, name: impl Fn(VarId) -> Option<String>) -> String {
    let named =
        |number: u16| name(VarId(number)).map_or(number.to_string(), |name| serde_json::json!(name).to_string());
    let entries = script.entries.iter().map(|entry| {
        let (kind, id) = match entry.trigger {
            Trigger::FrameTable => return format!("{{\"type\": \"{}\"}}", TYPES[FRAME_TABLE]),
            Trigger::Transition(id) => (TYPES[1], id),
            Trigger::Resume(id) => (TYPES[2], id),
            Trigger::Load(id) => (TYPES[3], id),
        };
        format!("{{\"type\": \"{kind}\", \"script_id\": {id}}}")
    });
    let rows = script.rows.iter().map(|row| {
        format!(
            "{{\"var\": {}, \"value\": {}, \"script_id\": {}}}",
            named(row.variable.0),
            named(row.value),
            row.script
        )
    });
    let list = |key: &str, items: Vec<String>| match items.is_empty() {
        true => format!("  \"{key}\": []"),
        false => format!("  \"{key}\": [\n    {}\n  ]", items.join(",\n    ")),
    };
    let mut members = vec![list("header_entries", entries.collect()), list("var_conditions", rows.collect())];
    if let extra @ 1.. = length.saturating_sub(script.end.index().next_multiple_of(4)) {
        members.push(format!("  \"extra_padding\": {extra}"));
    }
    format!("{{\n{}\n}}\n", members.join(",\n"))
}
