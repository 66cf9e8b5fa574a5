//! The commands and constants that a script can use, whatever state its own text is in.

use std::sync::Arc;

use super::Document;
use super::cursor::Call;
use super::tokens::Token;
use crate::base::game::VarId;
use crate::base::source::{FilePath, Files, Symbol};
use crate::languages::asm::Assembler;
use crate::languages::commands::{Commands, Context, ParameterInfo, ValueKind};

pub(super) struct Scope<'a> {
    document: &'a Document<'a>,
    pub commands: Arc<Commands>,
    /// It has read the macro file and the script's headers.
    pub assembler: Assembler<'a>,
    /// The headers of the script's own messages and objects.
    pub own_headers: Vec<FilePath>,
}

impl<'a> Scope<'a> {
    pub fn of(document: &'a Document<'a>, tokens: &[Token<'_>]) -> Option<Scope<'a>> {
        let (project, disk) = (document.project(), document.disk());
        let mut assembler = Assembler::new(&document.family().environment, disk);
        assembler.include_prelude();
        for pair in tokens.windows(2).filter(|pair| pair[0].is("include") && pair[1].text.starts_with('"')) {
            let name = pair[1].text.trim_matches('"');
            if !assembler.prelude().iter().any(|path| path.as_str().ends_with(name)) {
                assembler.include(name, true, document.source.span(pair[1].range()));
            }
        }
        let script = project.field().script_at(document.source.path);
        let own_headers = script.map(|script| project.own_headers(&script, disk)).unwrap_or_default();
        // Rotom includes them by itself.
        own_headers.iter().filter(|_| document.is_rotom()).for_each(|header| assembler.include_path(*header));
        Some(Scope { document, commands: project.commands(disk).ok()?, assembler, own_headers })
    }

    /// Rotom needs no include for these, and a tree's macro file may have none.
    pub fn include_kind(&mut self, kind: ValueKind) {
        let headers = self.commands.headers_of(kind).filter(|header| self.document.disk().exists(*header));
        headers.filter(|_| self.document.is_rotom()).for_each(|header| self.assembler.include_path(header));
    }

    /// The command's name as it is defined, and the parameters that this call has arguments for.
    pub fn parameters(&mut self, call: Call<'_>) -> Option<(Symbol, Vec<ParameterInfo>)> {
        let name = Symbol::new(call.name);
        let contexts =
            if call.is_movement { [Context::Action, Context::Code] } else { [Context::Code, Context::Action] };
        let callee = contexts.into_iter().find_map(|context| self.commands.find(&mut self.assembler, name, context))?;
        let mut parameters = self.commands.parameters(&callee);
        parameters.retain(|parameter| !(call.is_value && parameter.is_result));
        Some((callee.name, parameters))
    }

    pub fn kind_of(&self, name: Symbol) -> Option<ValueKind> {
        let (symbols, disk) = (self.assembler.symbols(), self.document.disk());
        // The value only tells a variable from a flag, and evaluating every constant would be slow.
        match self.commands.constant_kind(name, VarId::FIRST.0.into(), symbols, disk) {
            Some(ValueKind::Variable) if let Some(value) = self.value_of(name) => {
                self.commands.constant_kind(name, value, symbols, disk)
            }
            kind => kind,
        }
    }

    pub fn value_of(&self, name: Symbol) -> Option<i64> {
        let symbols = self.assembler.symbols();
        symbols.constant(name, self.document.source.span(0..0)).map_or_else(|| self.commands.constant(name), Result::ok)
    }
}
