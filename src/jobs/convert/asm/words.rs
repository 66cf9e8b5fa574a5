//! Values as assembly spells them, with the names that hold at one point of the file.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::decompile::Class;
use crate::base::game::{BankId, Condition};
use crate::base::source::{FilePath, Span, Symbol};
use crate::formats::bytecode::Program;
use crate::jobs::convert::Converter;
use crate::jobs::convert::literals::Named;
use crate::jobs::convert::to_asm::assembler_with;
use crate::languages::asm::Assembler;
use crate::languages::commands::Context;
use crate::languages::rotom::syntax::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::workspace::project::ScriptEntry;

pub(super) struct Words<'a> {
    pub converter: &'a Converter<'a>,
    script: &'a ScriptEntry,
    /// Has read the includes and defines so far.
    pub assembler: Assembler<'a>,
    /// Those that Rotom finds by itself.
    pub implied_headers: Vec<FilePath>,
    /// The latest name that a structure gave each variable.
    mentioned: FxHashMap<i64, String>,
    pub here: Span,
    /// The script's own, which no header is searched for.
    pub labels: FxHashSet<Symbol>,
}

impl<'a> Words<'a> {
    pub fn new(
        converter: &'a Converter<'a>,
        script: &'a ScriptEntry,
        program: &Program,
        literals: &[Named],
    ) -> Words<'a> {
        let mut assembler = assembler_with(converter, literals);
        assembler.include_prelude();
        let labels = program.labels.iter().map(|label| label.name).collect();
        let here = Span::new(script.source, 0..0);
        Words {
            converter,
            script,
            assembler,
            implied_headers: Vec::new(),
            mentioned: FxHashMap::default(),
            here,
            labels,
        }
    }

    pub fn need(&mut self, header: FilePath) {
        if !self.implied_headers.contains(&header) {
            self.implied_headers.push(header);
            self.assembler.include_path(header);
        }
    }

    /// As an `#include` has to name it.
    pub fn include_name(&self, header: FilePath) -> &'static str {
        let folders = self.converter.project().field().environment.settings.include_path.iter();
        let mut below_root = folders.filter(|folder| **folder != FilePath::root());
        below_root.find_map(|folder| header.inside(*folder)).unwrap_or(header.as_str())
    }

    pub fn is_defined(&self, name: Symbol) -> bool {
        self.assembler.place_of(name).is_some()
    }

    pub fn value(&self, text: &str) -> Option<i64> {
        self.assembler.expression(text, self.here).ok()
    }

    /// None for what only Rotom can say.
    pub fn constant(&mut self, expr: &Expr) -> Option<String> {
        Some(match &expr.kind {
            ExprKind::Number(..) => expr.to_string(),
            ExprKind::Bool(truth) => self.name(Symbol::new(if *truth { "TRUE" } else { "FALSE" }))?,
            ExprKind::Name(name) => self.name(*name)?,
            ExprKind::Call(call) => {
                let arguments = call.arguments.iter().map(|argument| self.constant(argument));
                format!("{}({})", call.name.symbol, arguments.collect::<Option<Vec<_>>>()?.join(", "))
            }
            ExprKind::Unary(operator, inner) => {
                format!("{}{}", if *operator == UnaryOp::Not { "!" } else { operator.symbol() }, self.enclosed(inner)?)
            }
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..) => return None,
            // GNU as would take a blank beside a parenthesis for the end of an argument.
            ExprKind::Binary(operator, left, right) => match (self.enclosed(left)?, self.enclosed(right)?) {
                (left, right) if left.contains('(') || right.contains('(') => {
                    format!("{left}{}{right}", operator.symbol())
                }
                (left, right) => format!("{left} {} {right}", operator.symbol()),
            },
            ExprKind::Text(_) | ExprKind::External { .. } | ExprKind::Action(_) | ExprKind::Range { .. } => {
                return None;
            }
        })
    }

    /// The assemblers disagree on precedence, so none is relied on.
    pub fn enclosed(&mut self, expr: &Expr) -> Option<String> {
        let is_compound = matches!(expr.kind, ExprKind::Unary(..) | ExprKind::Binary(..));
        self.constant(expr).map(|text| if is_compound { format!("({text})") } else { text })
    }

    fn name(&mut self, name: Symbol) -> Option<String> {
        if !self.is_defined(name) {
            let Converter { commands, disk, .. } = self.converter;
            let condition = Condition::from_name(name.as_str()).map(|condition| condition.code().into());
            if let Some(value) = condition.or_else(|| commands.constant(name)) {
                return Some(self.variable(value).unwrap_or_else(|| value.to_string()));
            }
            self.need(disk.project.header_defining(self.script, name, *disk)?);
        }
        Some(name.to_string())
    }

    /// Includes the header that Rotom would find for `name`, if it needs one.
    pub fn find_header_of(&mut self, name: Symbol) {
        let commands = &self.converter.commands;
        let is_command = commands.find(&mut self.assembler, name, Context::Code).is_some();
        if !is_command && !self.labels.contains(&name) {
            self.name(name);
        }
    }

    /// As [`Words::find_header_of`], for each name in a condition.
    pub fn find_headers_in(&mut self, condition: &Expr) {
        match &condition.kind {
            ExprKind::Name(name) => self.find_header_of(*name),
            ExprKind::Call(call) => call.arguments.iter().for_each(|argument| self.find_headers_in(argument)),
            ExprKind::Unary(_, inner) => self.find_headers_in(inner),
            ExprKind::Binary(_, left, right) => [left, right].into_iter().for_each(|side| self.find_headers_in(side)),
            _ => {}
        }
    }

    pub fn mention(&mut self, expr: &Expr) {
        let name = self.constant(expr);
        self.mentioned.extend(name.and_then(|name| Some((self.value(&name)?, name))));
    }

    pub fn variable(&self, value: i64) -> Option<String> {
        let id = self.converter.commands.variables().get(value)?;
        let known = self.converter.names.get(Class::Variable, id.0).map(|name| name.to_string());
        let mut names = self.mentioned.get(&value).cloned().into_iter().chain(known);
        Some(names.find(|name| self.value(name) == Some(value)).unwrap_or_else(|| id.to_string()))
    }

    pub fn bank(&self, id: BankId) -> Option<String> {
        let disk = self.converter.disk;
        let name = disk.project.banks.list(disk).entries.get(usize::from(id.0))?.name;
        let symbol = disk.project.settings.text.symbol.as_ref()?.spell(name.as_str());
        Some(symbol).filter(|symbol| self.value(symbol) == Some(id.0.into()))
    }

    /// By its name in either style that the decomps have had, such as `GoToIfEq` and `goto_if_eq`.
    pub fn find_macro(&self, snake_case: &str, parameters: usize) -> Option<Symbol> {
        let spellings = [snake_case.replace('_', ""), snake_case.to_owned()];
        let mut found = spellings.iter().filter_map(|name| self.assembler.find_macro(Symbol::new(name)));
        found.find(|definition| definition.parameters.len() == parameters).map(|definition| definition.name)
    }
}
