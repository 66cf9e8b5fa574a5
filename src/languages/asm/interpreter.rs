//! Following a script's lines through includes, conditionals and macros, which all call each other.

use std::sync::Arc;

use super::arguments::{self, bind, is_blank, name_and_rest, scrubbed};
use super::blame::Position;
use super::definition::{Line, Recorded, Recording, after_labels};
use super::search::Search;
use super::stage::Stage;
use super::substitution::Substitution;
use super::unit::Unit;
use super::{Assignment, Block, Directive, Environment, Macro, Test, armips, data};
use crate::base::diagnostic::{Code, Diagnostic, closest};
use crate::base::expr::{Binary, Kind, Token};
use crate::base::source::{FilePath, Files, ReadError, Source, Span, Symbol};
use crate::formats::bytecode::Program;
use crate::formats::headers::{Conditions, Declaration, Event, OpenFile, relex};

const MAX_INCLUDE_DEPTH: usize = 64;
/// GNU as stops at 100 as well.
const MAX_MACRO_DEPTH: usize = 101;

pub(super) struct Interpreter<'a> {
    environment: &'a Environment,
    pub unit: Unit<'a>,
    conditions: Conditions,
    recording: Option<Recording>,
    declaration: Option<Declaration>,
    /// How many files of the prelude are in the shared tables.
    stage: usize,
    open_files: usize,
    /// How many macros have been expanded, which `\@` counts.
    pub expansions: u32,
    pub armips: armips::State,
    /// An `.end` was reached.
    has_ended: bool,
    /// Buffers to use again, since every statement needs several.
    spare: Vec<Vec<Token>>,
}

/// Whether a macro goes on after a line.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Next,
    Exit,
}

/// The shared prelude.
impl<'a> Interpreter<'a> {
    pub fn new(environment: &'a Environment, files: &'a dyn Files) -> Interpreter<'a> {
        let mut interpreter = Interpreter::blank(environment, files);
        interpreter.adopt_stage(0);
        interpreter
    }

    /// Forgets all that was read.
    pub fn restart(&mut self) {
        let maps_source = self.unit.emitter.maps_source;
        *self = Interpreter::new(self.environment, self.unit.files);
        self.unit.emitter.maps_source = maps_source;
    }

    fn blank(environment: &'a Environment, files: &'a dyn Files) -> Interpreter<'a> {
        Interpreter {
            environment,
            unit: Unit::new(&environment.settings, files),
            conditions: Conditions::new('.'),
            recording: None,
            declaration: None,
            stage: 0,
            open_files: 0,
            expansions: 0,
            armips: armips::State::default(),
            has_ended: false,
            spare: Vec::new(),
        }
    }

    /// None where the file does more than define names, so that each script has to read it itself.
    pub fn build_stage(environment: &'a Environment, number: usize, files: &'a dyn Files) -> Option<Stage> {
        let mut reader = Interpreter::blank(environment, files);
        match number.checked_sub(1) {
            None => reader.define_settings(),
            Some(previous) => {
                environment.stage(previous, files).as_ref().as_ref()?.lend_names(&mut reader.unit.symbols);
                // No later stage can be taken from inside this one.
                reader.stage = environment.settings.prelude.len();
                Stage::observe(&mut reader.unit.symbols);
                reader.include_path(environment.settings.prelude[previous]);
            }
        }
        let is_between_files = reader.is_between_statements() && reader.conditions.depth() == 0 && !reader.has_ended;
        let names_no_file = reader.armips.sections.files().next().is_none();
        Stage::freeze(reader.unit, is_between_files && names_no_file, reader.expansions)
    }

    fn define_settings(&mut self) {
        let (settings, span) = (&self.environment.settings, Span::new(FilePath::new("<command line>"), 0..0));
        self.unit.symbols.preprocessor.define_built_ins(span);
        let predefined = settings.dialect.rules().predefined.iter().copied();
        for define in predefined.chain(settings.defines.iter().map(String::as_str)) {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            if let [name, rest @ ..] = relex(&format!("{name} {value}"), span).as_slice()
                && let Some(error) =
                    self.unit.symbols.preprocessor.define(name, rest).err().filter(Diagnostic::is_error)
            {
                self.unit.problems.add(error);
            }
        }
    }

    /// False when this script has emitted something, or given another meaning to a name that the stage depends on.
    fn adopt_stage(&mut self, number: usize) -> bool {
        let stage = self.environment.stage(number, self.unit.files);
        let Some(stage) = stage.as_ref().as_ref().filter(|stage| stage.fits(&self.unit)) else { return false };
        stage.replay(&mut self.unit);
        self.stage = number;
        self.expansions += stage.expansions;
        true
    }

    pub fn is_between_statements(&self) -> bool {
        self.recording.is_none() && self.declaration.is_none() && self.conditions.is_active()
    }
}

/// Files.
impl Interpreter<'_> {
    /// Includes a file by its path in the project.
    pub fn include_path(&mut self, path: FilePath) {
        if let Err(error) = self.try_include(path) {
            self.unit.symbols.is_incomplete = true;
            self.unit.problems.add(Diagnostic::unreadable(path, &error));
        }
    }

    pub fn include(&mut self, name: &str, quoted: bool, span: Span) {
        let (settings, files) = (self.unit.settings, self.unit.files);
        let included = self.unit.budget.spend(200, span).and_then(|()| {
            if self.open_files >= MAX_INCLUDE_DEPTH {
                let message = format!("Includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}");
                return Err(Diagnostic::new(Code::Limit, message)
                    .help("do files include each other? Put '#pragma once' at the top of each"));
            }
            Search { settings, files, name, beside: quoted.then_some(span.file) }.open(|path| self.try_include(path))
        });
        if let Err(failure) = included {
            // A failure that has a place is inside the included file.
            self.report_outside_macros(if failure.span().is_some() { failure } else { failure.at(span) });
            self.unit.symbols.is_incomplete = true;
        }
    }

    fn try_include(&mut self, path: FilePath) -> Result<(), ReadError> {
        if self.unit.problems.is_stopped || self.unit.symbols.preprocessor.is_guarded(path) {
            return Ok(());
        }
        let settings = self.unit.settings;
        let is_next_stage = !settings.unshared && settings.prelude.get(self.stage) == Some(&path);
        // The stage of a missing file exists too, and must not end the search.
        let source = self.unit.files.text(path)?;
        if !(is_next_stage && self.is_between_statements() && self.adopt_stage(self.stage + 1)) {
            self.read(source, true);
        }
        Ok(())
    }

    pub fn read(&mut self, source: Arc<Source>, is_included: bool) {
        let (settings, files) = (self.unit.settings, self.unit.files);
        let is_header = matches!(source.path.extension(), "h" | "c" | "naix");
        // In C, `;` ends a declaration.
        let comment = Some(settings.dialect.comment()).filter(|comment| !(is_header && *comment == b';'));
        // Comments, directives and skipped lines cost time too.
        if let Err(limit) = self.unit.budget.spend(source.text.len() / 2, source.span(0..0)) {
            self.report_outside_macros(limit);
            return;
        }
        let (outer, path) = (self.unit.position, source.path);
        if settings.dialect.rules().has_own_reader && !is_header {
            self.open_files += 1;
            armips::Reader::read(self, &source, is_included);
            self.open_files -= 1;
            self.unit.position = outer;
            return;
        }
        let exists =
            |name: &str, quoted: bool| Search { settings, files, name, beside: quoted.then_some(path) }.exists();
        self.open_files += 1;
        let (mut file, mut line) = (OpenFile::new(source, comment), Vec::new());
        while !self.unit.problems.is_stopped && !self.has_ended {
            let (problem, hides_names) = match self.unit.symbols.preprocessor.next_among(&mut file, &mut line, &exists)
            {
                Event::Line => match self.source_line(&file, &line, is_header) {
                    Ok(()) => continue,
                    Err(problem) => (problem, is_included),
                },
                Event::Include { name, quoted, span } => {
                    self.include(&name, quoted, span);
                    continue;
                }
                Event::Problem(problem) => (problem, true),
                Event::End => break,
            };
            // Names that a faulty line would have defined are missed for that reason alone.
            let hides_names = hides_names && problem.code != Code::ErrorDirective;
            let is_error = self.report_outside_macros(problem);
            self.unit.symbols.is_incomplete |= is_error && hides_names;
        }
        self.open_files -= 1;
        if self.open_files == 0
            && let Some(declaration) = self.declaration.take()
        {
            self.report_outside_macros(declaration.unfinished());
            self.unit.symbols.is_incomplete = true;
        }
        self.unit.position = outer;
    }

    /// Reports a problem of a file's own text, whatever statement led to that file. True for an error.
    pub fn report_outside_macros(&mut self, problem: Diagnostic) -> bool {
        let outer = self.unit.position;
        self.unit.position = Position::at(problem.statement.or(problem.span()).unwrap_or(outer.statement));
        let is_error = self.unit.report(problem);
        self.unit.position = outer;
        is_error
    }

    fn source_line(&mut self, file: &OpenFile, line: &[Token], is_header: bool) -> Result<(), Diagnostic> {
        let span = line[0].span.to(line[line.len() - 1].span);
        self.unit.position = Position::at(span);
        self.unit.budget.spend(line.len(), span)?;
        let mut expanded = self.buffer();
        let hidden = self.unit.symbols.preprocessor.expand_line(file, line, &mut expanded)?;
        if let Some(error) = hidden.filter(|_| self.conditions.is_active()) {
            self.unit.tolerate(error, "drops the rest of the line")?;
        }
        if self.is_between_statements() && self.starts_declaration(&expanded, is_header) {
            self.declaration = Some(Declaration::new(line[0].span));
        }
        if let Some(declaration) = &mut self.declaration {
            let mut problems = Vec::new();
            if declaration.feed(&expanded, &mut self.unit.symbols.preprocessor, &mut problems) {
                self.declaration = None;
            }
            for problem in problems {
                let is_error = self.report_outside_macros(problem);
                self.unit.symbols.is_incomplete |= is_error;
            }
        } else {
            self.line(&expanded)?;
        }
        self.recycle(expanded);
        Ok(())
    }

    /// Headers mix C with assembly: whatever in one is not assembly is taken for C.
    fn starts_declaration(&self, line: &[Token], is_header: bool) -> bool {
        let is_macro = |first: &Token| self.unit.symbols.find_macro(first.text).is_some();
        match line {
            [] | [_, Token { kind: Kind::Colon | Kind::Assign, .. }, ..] => false,
            [first, ..] if is_header => !first.text.as_str().starts_with('.') && !is_macro(first),
            [first, ..] => first.is_name("enum") && !is_macro(first),
        }
    }

    pub fn finish(mut self) -> (Program, Vec<Diagnostic>) {
        let unclosed_block = self.recording.take().map(|recording| recording.unclosed());
        for unclosed in unclosed_block.into_iter().chain(self.conditions.unwind(0).err()) {
            self.report_outside_macros(unclosed);
            self.unit.symbols.is_incomplete = true;
        }
        self.unit.finish()
    }

    pub fn buffer(&mut self) -> Vec<Token> {
        self.spare.pop().unwrap_or_default()
    }

    pub fn recycle(&mut self, mut buffer: Vec<Token>) {
        buffer.clear();
        self.spare.push(buffer);
    }
}

/// Statements.
impl Interpreter<'_> {
    /// `line` has had its defines and parameters replaced.
    fn line(&mut self, line: &[Token]) -> Result<Flow, Diagnostic> {
        let rules = self.unit.settings.dialect.rules();
        let most = if rules.semicolon_separates { usize::MAX } else { 1 };
        for (number, statement) in line.split(|token| token.kind == Kind::Semicolon).take(most).enumerate() {
            // Where a command would start, `#` starts a comment.
            let labels = after_labels(statement);
            let is_comment = statement.get(labels).is_some_and(|first| first.kind == Kind::Hash);
            match self.statement(if is_comment { &statement[..labels] } else { statement }) {
                Ok(Flow::Next) if is_comment => break,
                Ok(Flow::Next) if !self.has_ended => {}
                Ok(_) => return Ok(Flow::Exit),
                Err(problem) => {
                    let may_be_comment = number > 0 && problem.code == Code::UnknownCommand
                        || statement.iter().any(|token| token.kind == Kind::Hash);
                    let problem = self.unit.place(problem);
                    return Err(if may_be_comment && self.unit.position.depth == 0 {
                        problem.help(format!("start a comment with '//' or '{}'", char::from(rules.comment)))
                    } else {
                        problem
                    });
                }
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, mut tokens: &[Token]) -> Result<Flow, Diagnostic> {
        if let Some(recording) = &mut self.recording {
            if recording.take_line(tokens) {
                self.end_recording()?;
            }
            return Ok(Flow::Next);
        }
        while let [label, Token { kind: Kind::Colon, .. }, rest @ ..] = tokens {
            if self.conditions.is_active() {
                self.written_label(label)?;
            }
            tokens = rest;
        }
        let [first, operands @ ..] = tokens else { return Ok(Flow::Next) };
        let (span, is_active) = (first.span, self.conditions.is_active());
        match (Directive::named(first.text), operands) {
            (Some(Directive::If(test)), _) => {
                let holds = is_active.then(|| self.test(test, first, operands)).transpose();
                self.conditions.open(*holds.as_ref().unwrap_or(&None), span);
                holds?;
            }
            (Some(Directive::ElseIf), _) => {
                let holds = self.conditions.is_seeking().then(|| self.unit.known(operands).map(|value| value != 0));
                let holds = holds.transpose();
                self.conditions.else_if(*holds.as_ref().unwrap_or(&None), span)?;
                holds?;
            }
            (Some(Directive::Else), _) => self.conditions.otherwise(span)?,
            (Some(Directive::EndIf), _) => drop(self.conditions.close(span)?),
            _ if !is_active => {}
            (_, [Token { kind: Kind::Assign, .. }, value @ ..]) if first.kind == Kind::Name => {
                self.assign(first, value, Assignment::Again)?;
            }
            (_, [Token { kind: Kind::Binary(Binary::Equal), .. }, value @ ..]) if self.is_free_name(first) => {
                self.assign(first, value, Assignment::Formula)?;
            }
            (Some(Directive::ExitMacro), _) if self.unit.position.depth > 0 => return Ok(Flow::Exit),
            (Some(directive), _) => self.directive(directive, first, operands)?,
            (None, _) => self.call(first, operands)?,
        }
        Ok(Flow::Next)
    }

    fn is_free_name(&self, token: &Token) -> bool {
        token.kind == Kind::Name && self.unit.symbols.find_macro(token.text).is_none()
    }

    fn test(&mut self, test: Test, directive: &Token, operands: &[Token]) -> Result<bool, Diagnostic> {
        let length = operands.iter().map(|token| token.text.as_str().len() / 8).sum();
        self.unit.budget.spend(length, directive.span)?;
        Ok(match test {
            Test::Value(order, wanted) => (self.unit.known(operands)?.cmp(&0) == order) == wanted,
            Test::Blank(wanted) => is_blank(operands) == wanted,
            Test::SameText(wanted) => {
                let mut sides = operands.splitn(2, |token| token.kind == Kind::Comma).map(scrubbed);
                (sides.next() == sides.next()) == wanted
            }
            Test::Defined(wanted) => {
                self.unit.symbols.values.table.get(name_and_rest(directive, operands)?.0.text).is_some() == wanted
            }
        })
    }

    fn assign(&mut self, name: &Token, value: &[Token], assignment: Assignment) -> Result<(), Diagnostic> {
        if name.text == "." {
            data::advance_to(&mut self.unit, value)
        } else {
            self.unit.assign(name, value, assignment)
        }
    }

    fn directive(&mut self, directive: Directive, word: &Token, operands: &[Token]) -> Result<(), Diagnostic> {
        let (unit, span) = (&mut self.unit, word.span);
        let text_or = |bare: &str| if operands.is_empty() { bare.to_owned() } else { data::quoted_or_not(operands) };
        match directive {
            Directive::Data(width) => data::numbers(unit, width, operands)?,
            Directive::WideData(size) => data::wide_numbers(unit, size, operands)?,
            Directive::Text { is_terminated } => data::text(unit, is_terminated, operands)?,
            Directive::Space => data::space(unit, operands)?,
            Directive::Fill => data::repeated(unit, operands)?,
            Directive::IncludeBinary => data::include_binary(unit, span, operands)?,
            Directive::Align(kind, width) => data::align(unit, kind, width, operands)?,
            Directive::Origin => data::advance_to(unit, operands)?,
            Directive::StandardSection => unit.emitter.enter(data::section(word.text.folded()), span),
            Directive::Section => unit.emitter.enter(data::named_section(word, operands)?, span),
            Directive::InstructionSet { is_thumb } => {
                let is_thumb = is_thumb.map_or_else(|| unit.known(operands).map(|bits| bits == 16), Ok)?;
                unit.emitter.choose_instruction_set(is_thumb)?;
            }
            Directive::Assign(assignment) => {
                let (name, value) = name_and_rest(word, operands)?;
                self.assign(name, value, assignment)?;
            }
            Directive::Include => self.include(&text_or(""), true, operands.first().map_or(span, |name| name.span)),
            Directive::End => self.has_ended = true,
            Directive::Open(block) => {
                let (recording, started) = Recording::start(block, word, operands, &unit.symbols);
                self.recording = Some(recording);
                started?;
            }
            Directive::Purge => unit.symbols.macros.set(name_and_rest(word, operands)?.0.text.folded(), None),
            Directive::EndMacro | Directive::EndRepeat | Directive::ExitMacro => {
                let message = format!("There is no open block for this '{}'", word.text);
                unit.report(Diagnostic::new(Code::IgnoredDirective, message).at(span).help("remove it"));
            }
            Directive::Error => {
                return Err(Diagnostic::new(Code::ErrorDirective, text_or("Reached an '.error'")).at(span));
            }
            Directive::Warning => {
                unit.report(Diagnostic::new(Code::WarningDirective, text_or("Reached a '.warning'")).at(span));
            }
            Directive::Fail => {
                let number = unit.known(operands)?;
                let code = if number < 500 { Code::ErrorDirective } else { Code::WarningDirective };
                unit.report(Diagnostic::new(code, format!("Reached '.fail {number}'")).at(span));
            }
            Directive::Ignored if unit.symbols.find_macro(word.text).is_some() => self.call(word, operands)?,
            Directive::Ignored | Directive::If(_) | Directive::ElseIf | Directive::Else | Directive::EndIf => {}
        }
        Ok(())
    }

    /// A misspelt word that opens a block still opens it, so that the block's lines add no errors.
    fn unknown_directive(&mut self, word: &Token) -> Diagnostic {
        let error =
            Diagnostic::new(Code::UnknownDirective, format!("Unknown directive: '{}'", word.text)).at(word.span);
        let meant = closest(word.text.as_str(), Directive::COMMON);
        match meant.and_then(|meant| Directive::named(Symbol::new(meant))).filter(|_| self.unit.position.depth == 0) {
            Some(Directive::Open(block)) => self.recording = Some(Recording::skipping(block, word.span)),
            Some(Directive::If(_)) => self.conditions.open(None, word.span),
            _ => {}
        }
        error.suggest(word.text.as_str(), meant)
    }

    fn written_label(&mut self, label: &Token) -> Result<(), Diagnostic> {
        if label.kind == Kind::Name {
            return self.unit.label(label.text, label.span);
        }
        let error = || {
            Diagnostic::new(Code::InvalidLabel, "This cannot be a label")
                .at(label.span)
                .help("give it a name that no header defines, starting with a letter or '_'")
        };
        if label.kind != Kind::Number {
            return Err(error());
        }
        // A define that became a number is not spelled where the label is.
        if !self.unit.files.text(label.span.file).is_ok_and(|file| label.text == file.slice(label.span)) {
            if !label.spelling().bytes().all(|byte| byte.is_ascii_digit()) {
                return Err(error());
            }
            self.unit.tolerate(error(), "takes the name for its number everywhere, so no jump leads here")?;
        }
        self.unit.budget.spend(64, label.span)?;
        let name = self.unit.symbols.values.next_numeric_label(label.small);
        self.unit.label(name, label.span)
    }
}

/// Macros and repeats.
impl Interpreter<'_> {
    pub fn call(&mut self, name: &Token, operands: &[Token]) -> Result<(), Diagnostic> {
        if self.unit.settings.dialect.rules().has_own_reader {
            return armips::Reader::call(self, name, operands);
        }
        let Some(definition) = self.unit.symbols.find_macro(name.text).cloned() else {
            let is_directive = name.kind == Kind::Name && name.text.as_str().starts_with('.');
            return Err(if is_directive { self.unknown_directive(name) } else { self.unit.unknown_command(name) });
        };
        let (dialect, is_nested) = (self.unit.settings.dialect, self.unit.position.is_in_macro());
        let tagged;
        let operands = if self.unit.position.depth == 0 && self.unit.emitter.maps_source {
            tagged = arguments::tagged(operands, dialect);
            &tagged
        } else {
            operands
        };
        if !is_nested {
            self.unit.called = Some(definition.name);
        }
        match bind(&definition, operands, dialect) {
            Ok(values) => self.expand(&definition, &values).map(drop),
            Err(error) if is_nested => Err(self.unit.in_this_macro(error)),
            Err(error) => Err(error),
        }
    }

    fn end_recording(&mut self) -> Result<(), Diagnostic> {
        let Some(Recorded { block, definition, operands }) = self.recording.take().and_then(Recording::finish) else {
            return Ok(());
        };
        let passes = match block {
            Block::Macro => {
                self.unit.symbols.macros.set(definition.name.folded(), Some(Arc::new(definition)));
                return Ok(());
            }
            Block::Repeat => Vec::new(),
            Block::EachArgument => arguments::each_argument(&operands, self.unit.settings.dialect),
            Block::EachCharacter => arguments::each_character(&operands),
        };
        // Outside a macro, the block's lines are what the user wrote.
        if self.unit.position.depth == 0 {
            self.unit.position.statement = definition.span.to(self.unit.position.statement);
        }
        let count = match block {
            Block::Repeat => data::optional::<1>(&mut self.unit, &operands)?[0].unwrap_or(0),
            _ => passes.len().max(1) as i64,
        };
        for pass in 0..count {
            let value = passes.get(pass as usize).map_or(&[][..], Vec::as_slice);
            if self.expand(&definition, &[value])? == Flow::Exit || self.unit.problems.is_stopped {
                break;
            }
        }
        Ok(())
    }

    fn expand(&mut self, definition: &Macro, values: &[&[Token]]) -> Result<Flow, Diagnostic> {
        let outer = self.unit.position;
        if outer.depth >= MAX_MACRO_DEPTH {
            let message = format!("Macros nest deeper than the limit of {}", MAX_MACRO_DEPTH - 1);
            return Err(Diagnostic::new(Code::Limit, message).help(format!("does '{}' call itself?", definition.name)));
        }
        self.unit.budget.spend(8, outer.statement)?;
        let substitution = Substitution {
            definition,
            values,
            serial: self.expansions,
            dialect: self.unit.settings.dialect,
            statement: outer.statement,
            calling_line: outer.is_in_macro().then(|| outer.line()),
        };
        // A repeat is named after its directive, and `\@` does not count it.
        self.expansions += u32::from(!definition.name.as_str().starts_with('.'));
        self.unit.position.depth += 1;
        let (mut buffer, conditions) = (self.buffer(), self.conditions.depth());
        let mut outcome = Ok(Flow::Next);
        for line in &definition.body {
            self.unit.position.inside = Some((definition.name, substitution.serial, line.span));
            outcome = self.body_line(&substitution, line, &mut buffer);
            if !matches!(outcome, Ok(Flow::Next)) {
                break;
            }
        }
        self.recycle(buffer);
        let unclosed = self.conditions.unwind(conditions);
        let outcome = outcome.and_then(|flow| if flow == Flow::Next { unclosed.map(|()| flow) } else { Ok(flow) });
        let outcome = outcome.map_err(|problem| self.unit.place(problem));
        self.unit.position = outer;
        outcome
    }

    fn body_line(&mut self, call: &Substitution, line: &Line, buffer: &mut Vec<Token>) -> Result<Flow, Diagnostic> {
        self.unit.budget.spend(line.tokens.len(), line.span)?;
        if !self.conditions.is_active() && self.recording.is_none() && !line.may_be_conditional {
            return Ok(Flow::Next);
        }
        call.apply(line, buffer, &mut self.unit.budget)?;
        self.line(buffer)
    }
}
