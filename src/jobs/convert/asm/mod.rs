//! From a Rotom file and its bytes to assembly in the tree's own macros.
//!
//! The bytes say what to write, so structures and menus need no second lowering. The source adds
//! the names, the comments and the calls as they were written.

mod code;
mod conditions;
mod frame;
mod headers;
mod init;
mod libraries;
mod listing;
mod outline;
mod settings;
mod words;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Converter;
use super::compare::same_bytes;
use super::to_asm::assembler_with;
use super::variants::{Variant, Variants};
use crate::analysis::decode::Table;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::{FilePath, Source, Span, Symbol, is_identifier};
use crate::formats::bytecode::{Field, InitScript, Offset, Program};
use crate::languages::asm::Assembler;
use crate::languages::rotom::syntax::{Declaration, Pragma, StatementKind, parse};
use crate::languages::rotom::{Decision, Names};
use crate::workspace::project::{Language, ScriptEntry};
use code::{Speller, end_of, is_test_and_jump, target_of};
use conditions::Piece;
use listing::{Entry, Listing};
use outline::{Note, Outline};
use settings::Setting;
use words::Words;

pub(super) use headers::Headers;
pub(super) use init::rows;

const ALIGN: &str = ".balign 4, 0";

struct Writer<'a> {
    speller: Speller<'a>,
    source: &'a Source,
    entries: Vec<Entry<'a>>,
    /// Those yet to be written. One that the compiler made up has no position in the source.
    labels: VecDeque<(Offset, Option<u32>, String)>,
    /// Where the statements start that emitted something.
    emitting: FxHashSet<u32>,
    /// An `if` on a `const` may have left commands out.
    has_constants: bool,
    next_action_is_unaligned: bool,
}

/// Text that has been assembled to the bytes of `built`, which is `source` compiled with today's options.
pub(super) fn write(
    converter: &Converter<'_>,
    script: &ScriptEntry,
    source: &Source,
    built: &Program,
    variants: &Variants,
) -> Result<String, Diagnostic> {
    let text = write_variants(converter, script, source, variants)?.concat();
    if let Variants::Split { .. } = variants {
        let result = Arc::new(Source::new(source.path.with_extension("s"), text.as_bytes()));
        let mut assembler = assembler_with(converter, variants.all().into_iter().flat_map(|variant| &variant.literals));
        assembler.map_source();
        assembler.assemble(result.clone());
        let (assembled, problems) = assembler.finish();
        same_bytes(source.path, built, &result, &assembled, &problems)?;
    }
    Ok(text)
}

fn write_variants(
    converter: &Converter<'_>,
    script: &ScriptEntry,
    source: &Source,
    variants: &Variants,
) -> Result<Vec<Piece>, Diagnostic> {
    match variants {
        Variants::One(variant) => write_variant(converter, script, source, variant),
        Variants::Split { decision, sides } => {
            let [holds, fails] = sides.each_ref().map(|side| write_variants(converter, script, source, side));
            Ok(conditions::join(decision, &holds?, &fails?))
        }
    }
}

/// Lines that have been assembled to the variant's bytes.
fn write_variant(
    converter: &Converter<'_>,
    script: &ScriptEntry,
    source: &Source,
    Variant { program, literals, decisions }: &Variant,
) -> Result<Vec<Piece>, Diagnostic> {
    let mut words = Words::new(converter, script, program, literals);
    // Before all others, so that an `#if` finds its names wherever it comes to stand.
    for decision in decisions.iter().filter(|decision| decision.names == Names::Outer) {
        words.find_headers_in(&decision.condition);
    }
    let assumed = decisions.iter().filter(|decision| decision.holds && decision.names == Names::Outer);
    let switches: FxHashSet<_> = assumed.filter_map(Decision::switch).filter(|name| !words.is_defined(*name)).collect();
    let switch_on = |assembler: &mut Assembler<'_>| {
        switches.iter().for_each(|name| _ = assembler.define(*name, " 1", Span::new(FilePath::root(), 0..0)));
    };
    switch_on(&mut words.assembler);
    let assemble = |mut listing: Listing<'_>, settings: &[Setting]| loop {
        let rendered = listing.render();
        let result = Arc::new(Source::new(source.path.with_extension("s"), rendered.text.as_bytes()));
        let mut assembler = assembler_with(converter, literals);
        switch_on(&mut assembler);
        assembler.map_source();
        assembler.assemble(result.clone());
        let (assembled, problems) = assembler.finish();
        let is_clean = problems.is_empty() && assembled.bytes == program.bytes;
        if is_clean || !listing.fall_back(&rendered, result.path, &assembled, &problems) {
            same_bytes(source.path, program, &result, &assembled, &problems)?;
            return settings::require_all(settings, &listing).map(|()| rendered.pieces());
        }
    };
    if let Some(init) = InitScript::read(&program.bytes) {
        let [macros, data] = init::forms(&init, program, source, &mut words);
        let framed = |lines| frame::frame(&words, program, Vec::new(), lines);
        let settings = settings_of(converter, script, source, program);
        return assemble(framed(macros), &settings).or_else(|_| assemble(framed(data), &settings));
    }

    let (mut tree, (labels, targets)) = (parse(source).0, Default::default());
    conditions::decide(&mut tree, decisions);
    let mut libraries = libraries::imported(converter, source.path, &tree);
    conditions::decide(&mut libraries, decisions);
    let mut declares =
        |kind: &_| matches!(kind, StatementKind::Declare { .. } | StatementKind::Enum(_) | StatementKind::Import(_));
    let has_constants = tree.iter().any(|statement| statement.any(&mut declares));
    let emitting = program.fields.iter().filter(|field| field.statement.file == source.path);
    let mut writer = Writer {
        speller: Speller { words, outline: Outline::of(&tree, &libraries), program, literals, targets, labels },
        source,
        entries: Vec::new(),
        labels: VecDeque::new(),
        emitting: emitting.map(|field| field.statement.start).collect(),
        has_constants,
        next_action_is_unaligned: false,
    };
    writer.write_notes(frame::end_of_preamble(&tree));
    let preamble = std::mem::take(&mut writer.entries);
    writer.name_labels(!decisions.is_empty());
    let table_end = Table::read(&program.bytes).unwrap_or_default().end;
    let (table, code) = program.fields.split_at(program.fields.partition_point(|field| field.offset < table_end));
    writer.entries = frame::jump_table(&writer.speller, table);
    writer.entries.push(Entry::Blank);
    writer.code(code);
    let listing = frame::frame(&writer.speller.words, program, preamble, writer.entries);
    assemble(listing, &settings::in_rotom(&tree, &libraries, decisions, &mut writer.speller.words))
}

/// Whether `assembly` names all that a `-D` can change in the script.
pub(super) fn has_every_setting(
    converter: &Converter<'_>,
    script: &ScriptEntry,
    source: &Source,
    program: &Program,
    assembly: &str,
) -> bool {
    settings_of(converter, script, source, program).iter().all(|setting| setting.is_named_in(assembly))
}

fn settings_of(converter: &Converter<'_>, script: &ScriptEntry, source: &Source, program: &Program) -> Vec<Setting> {
    let mut words = Words::new(converter, script, program, &[]);
    if script.language == Language::Json {
        return settings::in_json(source, &mut words);
    }
    let tree = parse(source).0;
    for statement in &tree {
        if let StatementKind::Include { path, angled } = &statement.kind {
            frame::include(&mut words, path, *angled);
        }
    }
    settings::in_rotom(&tree, &libraries::imported(converter, source.path, &tree), &[], &mut words)
}

impl<'a> Writer<'a> {
    /// Offsets differ among the variants of a script, so there a new label is named `by_line`.
    fn name_labels(&mut self, by_line: bool) {
        let Speller { program, words, outline, .. } = &self.speller;
        let own = program.labels.iter().filter(|label| label.span.file == self.source.path);
        let defined = outline.notes.iter().filter_map(|(_, note)| match note {
            Note::Statement(
                StatementKind::Alias { name, .. }
                | StatementKind::Define { name, .. }
                | StatementKind::Declare { name, .. },
            ) => Some(name.symbol),
            _ => None,
        });
        let defined: FxHashSet<_> = defined.collect();
        let mut taken: FxHashSet<_> = own.clone().map(|label| label.name).collect();
        let mut usable = |wish: String, own: Option<Symbol>| {
            let mut names = std::iter::successors(Some(wish), |name| Some(format!("{name}_")));
            let is_free = |name: &String| {
                let name = Symbol::new(name);
                !words.is_defined(name) && !defined.contains(&name) && (own == Some(name) || taken.insert(name))
            };
            names.find(is_free).unwrap_or_default()
        };
        let (mut labels, mut targets, mut renamed) = (Vec::new(), BTreeMap::new(), FxHashMap::default());
        for label in own {
            let plain = label.name.as_str().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
            let name = usable(if is_identifier(&plain) { plain } else { format!("_{plain}") }, Some(label.name));
            targets.entry(label.offset).or_insert_with(|| name.clone());
            renamed.insert(label.name, name.clone());
            labels.push((label.offset, Some(label.span.start), name));
        }
        for (field, target) in program.fields.iter().filter_map(|field| Some((field, target_of(field, program)?))) {
            targets.entry(target).or_insert_with(|| {
                let before = self.source.text.get(..field.statement.range().start);
                let wish = match before.filter(|_| field.statement.file == self.source.path) {
                    _ if !by_line => format!("_{:04X}", target.0),
                    Some(before) => format!("_Line{}", 1 + before.matches('\n').count()),
                    None => format!("_Library{}", field.statement.start),
                };
                labels.push((target, None, usable(wish, None)));
                labels[labels.len() - 1].2.clone()
            });
        }
        labels.sort_by_key(|(offset, ..)| *offset);
        (self.labels, self.speller.targets, self.speller.labels) =
            (labels.into(), targets.into_iter().collect(), renamed);
    }

    fn code(&mut self, fields: &'a [Field]) {
        let mut has_ended = false;
        for run in self.runs(fields) {
            let (first, last) = (run[0], run[run.len() - 1]);
            let moves = self.speller.outline.movements.contains(&first.statement.start);
            self.write_labels(first.offset, moves, has_ended);
            // The code of a proc or a library is written far from where it runs.
            let is_in_place = |field: &Field| {
                field.statement.file == self.source.path
                    && !self.speller.outline.procs.iter().any(|proc| proc.contains(&field.statement.start))
            };
            if !is_in_place(&first) || !is_in_place(&last) {
                self.entries.push(Entry::Code { forms: self.speller.forms(run), fields: run });
                has_ended = false;
                continue;
            }
            self.write_notes(first.statement.start.max(last.statement.start) + 1);
            self.entries.push(Entry::Code { forms: self.speller.forms(run), fields: run });
            let rest_of_line = self.source.text.get(last.statement.range().end..).unwrap_or_default().lines().next();
            if let Some((at, Note::Statement(StatementKind::Comment { trailing: true, .. }))) =
                self.speller.outline.notes.front()
                && *at <= last.statement.end + rest_of_line.map_or(0, str::len) as u32
            {
                self.write_notes(at + 1);
            }
            let instructions = self.speller.instructions(run).filter(|_| !moves).unwrap_or_default();
            has_ended = instructions.last().is_some_and(|last| !last.flow().continues());
        }
        self.write_labels(Offset::new(usize::MAX), false, has_ended);
        self.write_notes(u32::MAX);
    }

    /// The fields of each line: a statement's, or of what a structure adds, one instruction's or a
    /// test's with its jump.
    fn runs(&self, fields: &'a [Field]) -> Vec<&'a [Field]> {
        let Speller { outline, targets, .. } = &self.speller;
        let is_own = |field: &Field| {
            outline.leaves.contains_key(&field.statement.start) || outline.movements.contains(&field.statement.start)
        };
        let together = |a: &Field, b: &Field| {
            (a.statement == b.statement || !is_own(a) && !is_own(b)) && !targets.contains_key(&b.offset)
        };
        let mut runs = Vec::new();
        for mut rest in fields.chunk_by(together) {
            let instructions = self.speller.instructions(rest).filter(|_| !is_own(&rest[0])).unwrap_or_default();
            for line in instructions.chunk_by(|test, jump| is_test_and_jump(test, jump).is_some()) {
                let length = rest.partition_point(|field| end_of(field) <= line[line.len() - 1].end);
                runs.extend(rest.split_off(..length));
            }
            runs.push(rest);
        }
        runs.retain(|run| !run.is_empty());
        runs
    }

    /// Those up to `offset`, where movements begin if `moves`.
    fn write_labels(&mut self, offset: Offset, moves: bool, has_ended: bool) {
        while let Some((at, position, name)) = self.labels.pop_front_if(|(at, ..)| *at <= offset) {
            match position {
                Some(position) => self.write_notes(position),
                None if moves && at == offset => self.entries.extend([Entry::Blank, Entry::Indented(ALIGN.into())]),
                None => self.entries.extend(has_ended.then_some(Entry::Blank)),
            }
            self.entries.push(Entry::Flush(format!("{name}:")));
        }
    }

    /// Whatever the source says before `end` that emits no field.
    fn write_notes(&mut self, end: u32) {
        while let Some((position, note)) = self.speller.outline.notes.pop_front_if(|(position, _)| *position < end) {
            match note {
                Note::Mention(expr) => self.speller.words.mention(expr),
                Note::Statement(statement) => self.statement(statement, position),
            }
        }
    }

    fn statement(&mut self, statement: &StatementKind, position: u32) {
        let words = &mut self.speller.words;
        let entry = match statement {
            StatementKind::Blank => Some(Entry::Blank),
            // To the preprocessor, a backslash would make the next line part of the comment.
            StatementKind::Comment { text, trailing } => {
                Some(Entry::Comment { text: text.trim_end_matches(['\\', ' ']).into(), trailing: *trailing })
            }
            StatementKind::Include { path, angled } => frame::include(words, path, *angled),
            // A string has become a message of the bank.
            StatementKind::Define { parameters: None, body, .. } if body.starts_with('"') => None,
            StatementKind::Define { name, parameters, body } => {
                let names = parameters.iter().flatten().map(|name| name.as_str()).collect::<Vec<_>>().join(", ");
                let list = if parameters.is_some() { format!("({names})") } else { String::new() };
                Some(self.define(name.symbol, format!("{list} {body}").trim_end()))
            }
            // Without one, each use becomes a number.
            StatementKind::Alias { value, name } | StatementKind::Declare { kind: Declaration::Const, name, value } => {
                words.enclosed(value).map(|value| self.define(name.symbol, &format!(" {value}")))
            }
            // Its comment, which an interrupted run leaves, goes with it.
            StatementKind::Pragma(Pragma::ConvertedFrom { .. }) => {
                let is_beside =
                    |note: &Note<'_>| matches!(note, Note::Statement(StatementKind::Comment { trailing: true, .. }));
                self.speller.outline.notes.pop_front_if(|(_, note)| is_beside(note));
                None
            }
            StatementKind::Pragma(Pragma::Unaligned) => {
                self.next_action_is_unaligned = true;
                None
            }
            StatementKind::Pragma(Pragma::Align(bytes)) => {
                words.constant(bytes).map(|bytes| Entry::Indented(format!(".balign {bytes}, 0")))
            }
            StatementKind::Action { .. } => {
                (!std::mem::take(&mut self.next_action_is_unaligned)).then(|| Entry::Indented(ALIGN.into()))
            }
            StatementKind::Command(call)
                if !self.has_constants && !self.emitting.contains(&position) && !self.leads_somewhere(call) =>
            {
                self.speller.as_written(call, &[]).map(Entry::Indented)
            }
            _ => None,
        };
        self.entries.extend(entry);
    }

    /// The lone jump or call of a case, which has become part of the case's test.
    fn leads_somewhere(&self, call: &crate::languages::rotom::syntax::Call) -> bool {
        call.arguments
            .iter()
            .filter_map(|argument| argument.as_name())
            .any(|name| self.speller.labels.contains_key(&name.symbol))
    }

    /// `rest` is all that follows the name.
    fn define(&mut self, name: Symbol, rest: &str) -> Entry<'a> {
        let words = &mut self.speller.words;
        if words.is_defined(name) {
            self.entries.push(Entry::Flush(format!("#undef {name}")));
        }
        // A second definition is only warned of.
        drop(words.assembler.define(name, rest, words.here));
        Entry::Flush(format!("#define {name}{rest}"))
    }
}
