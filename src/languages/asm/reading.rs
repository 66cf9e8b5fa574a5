//! Feeding files through the preprocessor, and taking the shared prelude in place of reading it.

use std::sync::Arc;

use super::environment::Stage;
use super::{Assembler, Dialect, Environment};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Kind, Token};
use crate::base::source::{FilePath, Files, ReadError, Source, Span};
use crate::formats::headers::{Declaration, Event, OpenFile, relex};

const MAX_INCLUDE_DEPTH: usize = 64;

impl<'a> Assembler<'a> {
    pub(super) fn build_stage(environment: &'a Environment, number: usize, files: &'a dyn Files) -> Option<Stage> {
        let mut assembler = Assembler::blank(environment, files);
        match number.checked_sub(1) {
            None => assembler.define_settings(),
            Some(previous) => {
                let stage = environment.stage(previous, files);
                assembler.take_tables(stage.as_ref().as_ref()?);
                // No later stage can be taken from inside this one.
                assembler.stage = environment.settings.prelude.len();
                assembler.preprocessor.observe();
                assembler.macros.observe();
                assembler.symbols.observe();
                assembler.include_path(environment.settings.prelude[previous]);
            }
        }
        let only_defines = assembler.output.is_untouched()
            && assembler.is_between_statements()
            && assembler.conditions.depth() == 0
            && assembler.numeric_labels.is_empty();
        // Running into a limit takes long, and would end every script in the same way.
        (only_defines || assembler.stopped).then(|| Stage {
            headers: assembler.preprocessor.freeze(),
            macros: assembler.macros.freeze(),
            symbols: assembler.symbols.freeze(),
            labels: if assembler.stopped { Vec::new() } else { assembler.output.program.labels },
            problems: assembler.problems,
            incomplete: assembler.incomplete,
            stopped: assembler.stopped,
            expansions: assembler.expansions,
        })
    }

    fn define_settings(&mut self) {
        let span = Span::new(FilePath::new("<command line>"), 0..0);
        let implied = (self.dialect() == Dialect::Gnu).then_some("__ASSEMBLER__");
        for define in implied.into_iter().chain(self.environment.settings.defines.iter().map(String::as_str)) {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            if let [name, rest @ ..] = relex(&format!("{name} {value}"), span).as_slice()
                && let Some(error) = self.preprocessor.define(name, rest).err().filter(Diagnostic::is_error)
            {
                self.problems.push(error);
            }
        }
    }

    fn is_between_statements(&self) -> bool {
        self.recording.is_none() && self.declaration.is_none() && self.conditions.is_active()
    }

    /// False when this script has emitted something, or given another meaning to a name that the stage depends on.
    pub(super) fn adopt_stage(&mut self, number: usize) -> bool {
        let stage = self.environment.stage(number, self.files);
        let Some(stage) = stage.as_ref() else { return false };
        let fits = self.output.is_untouched()
            && self.preprocessor.can_adopt(&stage.headers)
            && self.macros.can_adopt(&stage.macros)
            && self.symbols.can_adopt(&stage.symbols);
        if fits {
            self.take_tables(stage);
            self.stage = number;
            self.output.program.labels.extend_from_slice(&stage.labels);
            self.problems.extend_from_slice(&stage.problems);
            self.expansions += stage.expansions;
        }
        fits
    }

    fn take_tables(&mut self, stage: &Stage) {
        self.preprocessor.adopt(&stage.headers);
        self.macros.adopt(&stage.macros);
        self.symbols.adopt(&stage.symbols);
        self.incomplete |= stage.incomplete;
        self.stopped |= stage.stopped;
    }

    /// Includes a file by its path in the project.
    pub fn include_path(&mut self, path: FilePath) {
        if let Err(error) = self.try_include(path) {
            self.incomplete = true;
            self.report(Diagnostic::unreadable(path, &error));
        }
    }

    pub(super) fn search_and_include(&mut self, name: &str, quoted: bool, span: Span) {
        let failure = if let Err(limit) = self.spend(200, span) {
            limit
        } else if self.open_files.len() >= MAX_INCLUDE_DEPTH {
            Diagnostic::new(Code::Limit, format!("Includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}"))
                .help("do files include each other? Put '#pragma once' at the top of each")
        } else {
            match self.search(name, quoted, span, Assembler::try_include) {
                Ok(()) => return,
                Err(failure) => failure,
            }
        };
        self.report(failure.at(span));
        self.incomplete = true;
    }

    /// Offers each place where `name` could be to `open`, until one is not missing.
    pub(super) fn search<T>(
        &mut self,
        name: &str,
        quoted: bool,
        span: Span,
        open: impl Fn(&mut Self, FilePath) -> Result<T, ReadError>,
    ) -> Result<T, Diagnostic> {
        let folders = &self.environment.settings.include_path;
        let beside = quoted.then(|| span.file.parent());
        let candidates = || beside.iter().chain(folders).map(|folder| folder.join(name));
        for path in candidates() {
            match open(self, path) {
                Err(ReadError::Missing) => {}
                found => return found.map_err(|error| Diagnostic::unreadable(path, &error)),
            }
        }
        let searched: Vec<_> = beside.iter().chain(folders).map(|folder| folder.as_str()).collect();
        let folder = name.rsplit_once('/').map_or(String::new(), |(folder, _)| format!("{folder}/"));
        let siblings = candidates().flat_map(|path| self.files.list(path.parent()).to_vec());
        let siblings: Vec<_> = siblings.map(|path| format!("{folder}{}", path.name())).collect();
        Err(Diagnostic::new(Code::MissingInclude, format!("Cannot find '{name}'"))
            .note(format!("looked in {}", searched.join(", ")))
            .help("check the path, or add its folder to 'paths.include_roots' in rotom.toml")
            .suggest(name, siblings.iter().map(String::as_str)))
    }

    fn try_include(&mut self, path: FilePath) -> Result<(), ReadError> {
        if self.stopped || self.preprocessor.is_guarded(path) {
            return Ok(());
        }
        let settings = &self.environment.settings;
        let is_next_stage = !settings.unshared && settings.prelude.get(self.stage) == Some(&path);
        // The stage of a missing file exists too, and must not end the search.
        let source = self.files.text(path)?;
        if !(is_next_stage && self.is_between_statements() && self.adopt_stage(self.stage + 1)) {
            self.read(source);
        }
        Ok(())
    }

    pub(super) fn read(&mut self, source: Arc<Source>) {
        let is_header = matches!(source.path.extension(), "h" | "c" | "naix");
        // In C, `;` ends a declaration.
        let comment = Some(self.dialect().comment()).filter(|comment| !(is_header && *comment == b';'));
        // Comments, directives and skipped lines cost time too.
        if let Err(limit) = self.spend(source.text.len() / 2, source.span(0..0)) {
            return self.report(limit);
        }
        let outer = self.position;
        self.open_files.push(source.path);
        let mut file = OpenFile::new(source, comment);
        let mut line = Vec::new();
        while !self.stopped {
            match self.preprocessor.next(&mut file, &mut line) {
                Event::Line => {
                    if let Err(problem) = self.source_line(&line, is_header) {
                        self.report(problem);
                    }
                }
                Event::Include { name, quoted, span } => self.search_and_include(&name, quoted, span),
                Event::Problem(problem) => {
                    // What a faulty directive or an unclosed comment hides will be missed.
                    self.incomplete |= problem.is_error() && problem.code != Code::ErrorDirective;
                    self.report(problem);
                }
                Event::End => break,
            }
        }
        self.open_files.pop();
        if self.open_files.is_empty()
            && let Some(declaration) = self.declaration.take()
        {
            self.report(declaration.unfinished());
        }
        self.position = outer;
    }

    fn source_line(&mut self, line: &[Token], is_header: bool) -> Result<(), Diagnostic> {
        let span = line[0].span.to(line[line.len() - 1].span);
        self.begin_statement(span);
        self.spend(line.len(), span)?;
        let mut expanded = self.spare.pop().unwrap_or_default();
        self.preprocessor.expand(line, &mut expanded)?;
        if self.declaration.is_none() && self.is_between_statements() && self.starts_declaration(&expanded, is_header) {
            self.declaration = Some(Declaration::new(line[0].span));
        }
        if let Some(declaration) = &mut self.declaration {
            let mut problems = Vec::new();
            if declaration.feed(&expanded, &mut self.preprocessor, &mut problems) {
                self.declaration = None;
            }
            problems.into_iter().for_each(|problem| self.report(problem));
        } else {
            self.line(&expanded)?;
        }
        self.recycle(expanded);
        Ok(())
    }

    /// Headers mix C with assembly: whatever in one is not assembly is taken for C.
    fn starts_declaration(&self, line: &[Token], is_header: bool) -> bool {
        match line {
            [] | [_, Token { kind: Kind::Colon | Kind::Assign, .. }, ..] => false,
            [first, ..] if is_header => !first.text.as_str().starts_with('.') && self.find_macro(first.text).is_none(),
            [first, ..] => first.is_name("enum") && self.find_macro(first.text).is_none(),
        }
    }
}
