//! A Rotom script compiled once for each way in which its `#if`s can go.
//!
//! Locals and structures make the code around an `#if` depend on what is inside it. So assembly is
//! written for each whole variant, and the variants are joined again where their lines differ.

use std::sync::Arc;

use super::literals::{Named, Namer};
use super::{Converter, Failure};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Source;
use crate::formats::bytecode::Program;
use crate::languages::rotom::{Compiled, Decision, Names};
use crate::workspace::project::{ScriptEntry, Want};

/// Six independent conditions give this many.
const MAX_VARIANTS: usize = 64;

pub(super) struct Variant {
    pub program: Program,
    pub literals: Vec<Named>,
    pub decisions: Vec<Decision>,
}

pub(super) enum Variants {
    One(Variant),
    /// `sides` are those where the decision's condition holds, and those where it does not.
    Split {
        decision: Decision,
        sides: Box<[Variants; 2]>,
    },
}

impl Variants {
    pub fn all(&self) -> Vec<&Variant> {
        match self {
            Variants::One(variant) => vec![variant],
            Variants::Split { sides, .. } => sides.iter().flat_map(Variants::all).collect(),
        }
    }
}

/// `built` is the script as a build compiles it, with today's `-D` options.
pub(super) fn of(
    converter: &Converter<'_>,
    script: &ScriptEntry,
    source: &Arc<Source>,
    namer: &mut Namer<'_>,
    built: Variant,
) -> Result<Variants, Failure> {
    // Only a file with a directive or an import can meet an `#if`.
    if !source.text.contains("#if") && !source.text.to_ascii_lowercase().contains("import") {
        return Ok(Variants::One(built));
    }
    Search { converter, script, source, namer, built: Some(built), count: 0 }.assuming(&[], true)
}

struct Search<'s, 'n> {
    converter: &'s Converter<'s>,
    script: &'s ScriptEntry,
    source: &'s Arc<Source>,
    namer: &'s mut Namer<'n>,
    built: Option<Variant>,
    count: usize,
}

impl Search<'_, '_> {
    fn compile(&self, want: Want<'_>) -> Compiled {
        let (project, want) = (self.converter.project(), Want { text: Some(self.source.clone()), ..want });
        project.compile(project.field(), self.script, &Want { maps_source: true, ..want }, self.converter.disk)
    }

    /// `is_built` says that today's options make the same decisions as `assumed`.
    fn assuming(&mut self, assumed: &[Decision], is_built: bool) -> Result<Variants, Failure> {
        let draft = self.compile(Want { assumed, ..Want::default() });
        if let Some(mixed) = draft.decisions.iter().find(|decision| decision.names == Names::Both) {
            let error = unconvertible_to_asm("This condition has both the script's own names and others", mixed);
            return Err(self.converter.failure(error.help("test each kind of name in an '#if' of its own")));
        }
        let is_open = |decision: &&Decision| {
            decision.names == Names::Outer && assumed.iter().all(|known| known.condition != decision.condition)
        };
        let Some(decision) = draft.decisions.iter().find(is_open) else { return self.finish(draft, assumed, is_built) };
        self.count += 1;
        if self.count >= MAX_VARIANTS {
            let message = format!("The conditions of this script give it more than {MAX_VARIANTS} variants");
            let error = unconvertible_to_asm(&message, decision).help("remove the conditions that you no longer need");
            return Err(self.converter.failure(error));
        }
        let mut side = |holds: bool| {
            let assumed = [assumed, &[Decision { holds, ..decision.clone() }]].concat();
            self.assuming(&assumed, is_built && holds == decision.holds)
        };
        Ok(Variants::Split { sides: Box::new([side(true)?, side(false)?]), decision: decision.clone() })
    }

    fn finish(&mut self, draft: Compiled, assumed: &[Decision], is_built: bool) -> Result<Variants, Failure> {
        if let Some(built) = self.built.take_if(|_| is_built) {
            return Ok(Variants::One(Variant { decisions: draft.decisions, ..built }));
        }
        self.require_no_errors(&draft, assumed)?;
        let literals = draft.literals.iter().map(|(bank, request)| self.namer.name_unbuilt(*bank, request));
        let literals: Vec<_> = literals.collect::<Result<_, _>>().map_err(|error| self.converter.failure(error))?;
        let message_ids = &Vec::from_iter(literals.iter().map(|literal| literal.id));
        let compiled = self.compile(Want { assumed, message_ids, ..Want::default() });
        self.require_no_errors(&compiled, assumed)?;
        Ok(Variants::One(Variant { program: compiled.program, literals, decisions: compiled.decisions }))
    }

    fn require_no_errors(&self, compiled: &Compiled, assumed: &[Decision]) -> Result<(), Failure> {
        let Some(error) = compiled.diagnostics.iter().find(|problem| problem.is_error()) else { return Ok(()) };
        let told = assumed.iter().map(|it| format!("{} is {}", it.condition, it.holds));
        let note = format!("assembly has to hold every branch, and this is when {}", Vec::from_iter(told).join(", "));
        Err(self.converter.failure(error.clone().note(note)))
    }
}

fn unconvertible_to_asm(message: &str, decision: &Decision) -> Diagnostic {
    Diagnostic::new(Code::Unconvertible, message)
        .at(decision.span)
        .note("the file is left as it is, and builds as before")
}
