//! From a compiled script back to a source that compiles to the same bytes.

mod layout;
mod line;
mod names;
mod question;
pub(crate) mod readable;
mod statements;
pub(crate) mod structure;

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::simulate::Message;
use crate::base::diagnostic::{Code, Diagnostic, has_errors};
use crate::base::game::VarId;
use crate::base::source::{FilePath, Source};
use crate::formats::bytecode::InitScript;
use crate::languages::asm::Assembler;
use crate::languages::commands::Commands;
use crate::languages::rotom::syntax::{Block, print};
use crate::languages::rotom::{Compiled, print_init_script};
use layout::Layout;
use statements::Spelling;

pub(crate) use names::{Class, Names, classify};
pub(crate) use statements::with_blank_lines;

/// The largest retail script has a tenth of this.
const MAX_BYTES: usize = 512 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Rotom,
    /// An init script.
    Json,
}

pub(crate) struct Job<'a> {
    /// Names the binary in diagnostics.
    pub path: FilePath,
    pub commands: &'a Commands,
    pub names: &'a Names,
    /// One that has read the prelude.
    pub assembler: Assembler<'a>,
    pub text_of: &'a dyn Fn(Message) -> Option<String>,
    /// With the source map, unless the result is to be flat.
    pub compile: &'a dyn Fn(Source, Form) -> Compiled,
    /// Whether an init script may become JSON.
    pub allows_json: bool,
    pub is_flat: bool,
}

pub(crate) struct Decompiled {
    pub text: String,
    pub form: Form,
    pub warnings: Vec<Diagnostic>,
}

impl Job<'_> {
    /// Each result is compiled, and a plainer one is tried until the bytes are the same.
    pub fn run(mut self, bytes: &[u8]) -> Result<Decompiled, Diagnostic> {
        if bytes.len() > MAX_BYTES {
            let message = format!("This is larger than the limit of {} KiB for a script to decompile", MAX_BYTES >> 10);
            return Err(Diagnostic::new(Code::Limit, message).in_file(self.path));
        }
        if let Some(script) = InitScript::read(bytes) {
            return self.init_script(&script, bytes);
        }
        let layout = Layout::read(self.commands, bytes).map_err(|fault| fault.diagnostic(self.path))?;
        let warnings = layout.warnings(self.path);
        let mut cause = Vec::new();
        for spelling in [Spelling::Named, Spelling::Numbered] {
            let flat = statements::of(&layout, spelling, &mut self);
            let tree = if self.is_flat { flat } else { self.structured(flat) };
            match self.verified(print(&tree), Form::Rotom, bytes) {
                Ok(text) => return Ok(Decompiled { text, form: Form::Rotom, warnings }),
                Err(errors) => cause = errors,
            }
        }
        Err(self.mismatch(&cause))
    }

    fn structured(&self, flat: Block) -> Block {
        let compile = |text: &str| (self.compile)(Source { path: self.path, text: text.into() }, Form::Rotom);
        let variable_name = |variable: VarId| self.names.get(Class::Variable, variable.0);
        let context = structure::Context { commands: self.commands, compile: &compile, variable_name: &variable_name };
        structure::recover(flat, &context).tree
    }

    fn init_script(&self, script: &InitScript, bytes: &[u8]) -> Result<Decompiled, Diagnostic> {
        let name = |variable: VarId| Some(self.names.get(Class::Variable, variable.0)?.to_string());
        let json =
            self.allows_json.then(|| self.verified(print_init_script(script, bytes.len(), name), Form::Json, bytes));
        let warning = match json {
            Some(Ok(text)) => return Ok(Decompiled { text, form: Form::Json, warnings: Vec::new() }),
            Some(Err(errors)) => (errors.iter().take(1)).fold(
                Diagnostic::new(Code::UndecodedBytes, "JSON cannot express this init script, so it is kept as data"),
                |warning, error| warning.note(error.message.clone()),
            ),
            None => Diagnostic::new(Code::InitScript, "This is an init script, which Rotom can only hold as data")
                .help("give -o a name that ends in .json"),
        };
        let text = self
            .verified(print(&statements::as_data(bytes)), Form::Rotom, bytes)
            .map_err(|cause| self.mismatch(&cause))?;
        Ok(Decompiled { text, form: Form::Rotom, warnings: vec![warning.in_file(self.path)] })
    }

    /// What the compiler objects to was in the binary already, so each such line allows it.
    fn verified(&self, text: String, form: Form, bytes: &[u8]) -> Result<String, Vec<Diagnostic>> {
        let compile = |text: &str| (self.compile)(Source { path: self.path, text: text.into() }, form);
        let mut compiled = compile(&text);
        let allowable = compiled.diagnostics.iter().filter(|it| form == Form::Rotom && it.can_be_allowed());
        let text = allow_findings(&text, self.path, allowable);
        if has_errors(&compiled.diagnostics) {
            compiled = compile(&text);
        }
        let Compiled { program, mut diagnostics, .. } = compiled;
        if has_errors(&diagnostics) || program.bytes != bytes {
            diagnostics.retain(Diagnostic::is_error);
            return Err(diagnostics);
        }
        Ok(text)
    }

    fn mismatch(&self, cause: &[Diagnostic]) -> Diagnostic {
        let error = Diagnostic::new(Code::CannotDecompile, "No source was found that compiles to these bytes");
        let error =
            error.in_file(self.path).help("check that the tree's macros, or the database, compile other scripts");
        cause.iter().take(1).fold(error, |error, cause| error.note(cause.message.clone()))
    }
}

/// `text`, which is the Rotom file `path`, with a comment that allows each finding on its line.
pub(crate) fn allow_findings<'d>(text: &str, path: FilePath, findings: impl Iterator<Item = &'d Diagnostic>) -> String {
    let mut allowed: BTreeMap<usize, BTreeSet<&str>> = BTreeMap::new();
    for finding in findings {
        let mut places = finding.span().into_iter().chain(finding.statement);
        let start = places.find(|span| span.file == path).map(|span| span.range().start);
        if let Some(end) = start.and_then(|start| Some(start + text.get(start..)?.find('\n')?)) {
            allowed.entry(end).or_default().insert(finding.code.name());
        }
    }
    let (mut marked, mut copied) = (String::with_capacity(text.len()), 0);
    for (end, codes) in allowed {
        marked += &format!("{} // allow({})", &text[copied..end], Vec::from_iter(codes).join(", "));
        copied = end;
    }
    marked + &text[copied..]
}
