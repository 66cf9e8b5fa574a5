//! Where a source puts its bytes: in the files that it creates or opens, at the places that `.org` gives.
//!
//! The emitter only ever appends. This notes where each run of its bytes belongs.

use std::ops::Range;

use super::directive::Directive;
use super::lexer::{Lexer, text_of};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Source, Span};
use crate::formats::bytecode::{MAX_PROGRAM_BYTES, Offset, Program};

#[derive(Clone, Default)]
pub(crate) struct Sections {
    sections: Vec<Section>,
    is_open: bool,
}

/// From a `.create` or an `.open` to its `.close`.
#[derive(Clone)]
struct Section {
    path: FilePath,
    /// Where the path is written.
    span: Span,
    is_new: bool,
    /// The address of the file's first byte.
    address: i64,
    runs: Vec<Run>,
}

#[derive(Clone)]
struct Run {
    /// Among the emitter's bytes. The last run of an open section has no end yet.
    emitted: Range<usize>,
    /// In the file.
    position: usize,
}

impl Sections {
    pub(super) fn is_open(&self) -> bool {
        self.is_open
    }

    pub(super) fn open(&mut self, path: FilePath, span: Span, is_new: bool, address: i64, here: Offset) {
        self.close(here);
        let runs = vec![Run { emitted: here.index()..usize::MAX, position: 0 }];
        self.sections.push(Section { path, span, is_new, address, runs });
        self.is_open = true;
    }

    pub(super) fn close(&mut self, here: Offset) {
        if let Some(run) = self.current().and_then(|section| section.runs.last_mut()) {
            run.emitted.end = here.index();
        }
        self.is_open = false;
    }

    fn current(&mut self) -> Option<&mut Section> {
        self.sections.last_mut().filter(|_| self.is_open)
    }

    /// The address of the open file's first byte.
    pub(super) fn first_address(&self) -> i64 {
        self.sections.last().map_or(0, |section| section.address)
    }

    /// What to add to the emitter's offset to get the current address.
    pub(super) fn shift(&self) -> i64 {
        let run = self.sections.last().and_then(|section| section.runs.last());
        run.map_or(0, |run| self.first_address().wrapping_add(run.position as i64 - run.emitted.start as i64))
    }

    /// Goes on at `position` in the open file.
    pub(super) fn seek(&mut self, position: i64, here: Offset) -> Result<(), Diagnostic> {
        let position =
            usize::try_from(position).ok().filter(|position| *position <= MAX_PROGRAM_BYTES).ok_or_else(|| {
                Diagnostic::new(Code::InvalidDirective, format!("There is no position {position} in a script"))
                    .help(format!("use one from 0 to {MAX_PROGRAM_BYTES}"))
            })?;
        let runs = &mut self.current().ok_or_else(no_open_file)?.runs;
        runs.last_mut().expect("a section starts with a run").emitted.end = here.index();
        runs.push(Run { emitted: here.index()..usize::MAX, position });
        Ok(())
    }

    /// Each file that is written, with the place that names it.
    pub fn files(&self) -> impl Iterator<Item = (FilePath, Span)> {
        self.sections.iter().map(|section| (section.path, section.span))
    }

    /// Whether the emitter's bytes are just those of one new file, so that its source map fits that file.
    fn is_plain(&self) -> bool {
        matches!(&self.sections[..], [Section { is_new: true, address: 0, runs, .. }] if runs.len() == 1)
    }

    /// The file `path` as the source leaves it. `emitted` is the assembler's result, and `earlier` is what
    /// the file held before.
    pub fn written(&self, path: FilePath, emitted: &Program, earlier: Option<&[u8]>) -> Result<Program, Diagnostic> {
        if self.is_plain() && self.sections[0].path == path {
            return Ok(emitted.clone());
        }
        let mut file = earlier.map(<[u8]>::to_vec);
        for section in self.sections.iter().filter(|section| section.path == path) {
            let file = if section.is_new { Some(file.insert(Vec::new())) } else { file.as_mut() };
            let file = file.ok_or_else(|| {
                Diagnostic::new(Code::MissingFile, format!("There is no '{path}' to open"))
                    .at(section.span)
                    .help("make a new file with '.create'")
            })?;
            for Run { emitted: range, position } in &section.runs {
                let bytes = &emitted.bytes[range.start..range.end.min(emitted.bytes.len())];
                if !bytes.is_empty() {
                    file.resize(file.len().max(position + bytes.len()), 0);
                    file[*position..][..bytes.len()].copy_from_slice(bytes);
                }
            }
        }
        Ok(Program { bytes: file.unwrap_or_default(), uses: emitted.uses.clone(), ..Program::default() })
    }
}

pub(super) fn no_open_file() -> Diagnostic {
    Diagnostic::new(Code::InvalidDirective, "No file is open here")
        .help("put this line between '.create \"FILE\", 0' and '.close'")
}

/// What a source's own text says of files, without assembling it.
#[derive(Default)]
pub(crate) struct Mentions {
    /// Every string, taken for a path. A macro may be given one to open.
    pub paths: Vec<FilePath>,
    /// It changes a file that has to exist already.
    pub opens: bool,
}

impl Mentions {
    pub fn of(source: &Source) -> Mentions {
        let (mut lexer, mut tokens, mut mentions) = (Lexer::new(source), Vec::new(), Mentions::default());
        while lexer.statement(&mut tokens).unwrap_or(false) {
            mentions.paths.extend(tokens.iter().filter_map(text_of).map(|text| FilePath::new(&text)));
            mentions.opens |= Directive::named(tokens[0].text) == Some(Directive::Open);
        }
        mentions
    }
}
