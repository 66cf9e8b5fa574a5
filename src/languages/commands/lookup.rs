//! What a name means in Rotom: the tree's macro, else the database's entry, else a built-in.

use std::borrow::Cow;
use std::sync::Arc;

use super::callee::Body;
use super::settings::Prefer;
use super::tree::Probe;
use super::{Callee, Command, Commands, Context, Origin, built_in};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Symbol;
use crate::languages::asm::{Assembler, Macro};

impl Callee {
    fn definition(&self) -> Option<&Arc<Macro>> {
        match &self.shapes.first()?.body {
            Body::Macro { definition, .. } => Some(definition),
            Body::Numbers { .. } | Body::Statements(_) => None,
        }
    }
}

impl Commands {
    pub fn find(&self, assembler: &mut Assembler, name: Symbol, context: Context) -> Option<Cow<'_, Callee>> {
        let entry = || self.database.current(name, context).map(Cow::Borrowed);
        let belongs = |callee: &Cow<Callee>| callee.context == context;
        (entry().filter(|_| self.prefer == Some(Prefer::Database)))
            .or_else(|| self.find_macro(assembler, name).filter(belongs))
            .or_else(entry)
            .or_else(|| self.database.legacy(name, context).map(Cow::Borrowed))
            .or_else(|| self.built_in.get(&name.folded()).map(Cow::Borrowed).filter(belongs))
            .or_else(|| self.by_number(self.number_in(name.as_str())?, context).map(Cow::Owned))
    }

    fn find_macro(&self, assembler: &mut Assembler, name: Symbol) -> Option<Cow<'_, Callee>> {
        let definition = assembler.find_macro(name)?;
        let is_same = |known: &&Callee| known.definition().is_some_and(|known| Arc::ptr_eq(known, definition));
        Some(match self.macros.get(&name.folded()).filter(is_same) {
            Some(known) => Cow::Borrowed(known),
            // The script included it, or read the macro file for itself.
            None => Cow::Owned(Probe::new(definition.clone(), assembler).callee(self)),
        })
    }

    /// The database's entry for a macro's name, while the user has not said which to take.
    pub(super) fn rival(&self, callee: &Callee) -> Option<&Callee> {
        callee.definition().filter(|_| self.prefer.is_none())?;
        self.database.current(callee.name, callee.context)
    }

    /// As [`Command::spell`], but with a built-in name before `CMD_n`, and in binary order where
    /// `prefer` gives the name to the database.
    pub fn spell(&self, command: &Command, values: &[u32]) -> (Symbol, Vec<usize>) {
        let (mut name, order) = command.spell(values);
        if let Some(role) = command.role.filter(|role| self.roles.get(role) == Some(&command.opcode))
            && let Some(built_in) = built_in::name_of(role).filter(|name| !self.is_redefined(*name, Context::Code))
            && name == built_in::numbered(command.opcode.0)
        {
            name = built_in;
        }
        let is_taken = self.prefer == Some(Prefer::Database) && self.database.current(name, Context::Code).is_some();
        (name, if is_taken { (0..values.len()).collect() } else { order })
    }

    fn number_in(&self, name: &str) -> Option<u16> {
        let placeholder = || name.strip_prefix("ScrCmd_").or_else(|| name.strip_prefix("Dummy"));
        let (digits, radix) = match name.strip_prefix(built_in::NUMBERED) {
            Some(digits) => (digits, 10),
            None => (placeholder()?, if self.engine.decimal_placeholders { 10 } else { 16 }),
        };
        u16::from_str_radix(digits, radix).ok()
    }

    /// The opcode or movement that DSPRE's `word` names in the database, in any case.
    pub fn number_in_dspre(&self, word: &str, context: Context) -> Option<u16> {
        let callee = self.database.current(self.database.in_dspre(Symbol::new(word), context)?, context)?;
        callee.shapes.iter().find_map(|shape| match &shape.body {
            Body::Numbers { template, .. } if let Origin::Fixed(number) = template[0].origin => number.try_into().ok(),
            _ => None,
        })
    }

    pub fn has_command(&self, name: Symbol) -> bool {
        self.knows(name, Context::Code) || self.knows(name, Context::Action)
    }

    fn knows(&self, name: Symbol, context: Context) -> bool {
        self.is_redefined(name, context)
            || self.built_in.get(&name.folded()).is_some_and(|callee| callee.context == context)
    }

    /// Whether the tree or the database has this name, which then hides a built-in one.
    pub(super) fn is_redefined(&self, name: Symbol, context: Context) -> bool {
        self.macros.get(&name.folded()).is_some_and(|callee| callee.context == context)
            || self.database.current(name, context).or_else(|| self.database.legacy(name, context)).is_some()
    }

    /// In no fixed order.
    pub fn names(&self, context: Context) -> impl Iterator<Item = Symbol> {
        let callees = self.macros.values().chain(self.database.entries()).chain(self.built_in.values());
        callees.filter(move |callee| callee.context == context).map(|callee| callee.name)
    }

    /// Why [`Commands::find`] found nothing.
    pub fn unknown(&self, assembler: &Assembler, name: Symbol, context: Context) -> Diagnostic {
        let is_known = self.has_command(name) || assembler.find_macro(name).is_some();
        let what = match (context, built_in::role_of(name)) {
            (Context::Code, Some(role)) => return self.unbound(role),
            (Context::Code, _) if let Some(opcode) = self.number_in(name.as_str()) => {
                let last = self.table.keys().next_back().map_or(0, |last| last.0);
                return Diagnostic::new(Code::UnknownCommand, format!("No command has the opcode {opcode}"))
                    .help(format!("the last is {last}; add a hack's own command to its macros or its database"));
            }
            (Context::Code, _) if is_known => {
                return Diagnostic::new(Code::MisplacedMovement, format!("'{name}' is a movement, not a command"))
                    .help(format!("put it in an action: 'ApplyMovement Player, action({name})'"));
            }
            (Context::Action, _) if is_known => {
                return Diagnostic::new(
                    Code::NotAMovement,
                    format!("'{name}' is a command, but an action holds only movements"),
                )
                .help("move it to the script that applies the action; is an 'EndMovement' missing above?");
            }
            (Context::Code, _) => "command",
            (Context::Action, _) => "movement",
        };
        Diagnostic::new(Code::UnknownCommand, format!("Unknown {what}: '{name}'"))
            .help("check the spelling; a label ends with ':'")
            .suggest(name.as_str(), self.names(context).map(Symbol::as_str))
    }
}
