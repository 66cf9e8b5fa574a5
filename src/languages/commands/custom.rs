//! What `rotom.toml` says about a hack's own commands, and about retail ones that it changed.

use super::facts::{Fact, describe_widths};
use super::settings::{Custom, ParameterName};
use super::{Command, Commands, Kind, Role, Settings, Text, TextBank, TextPlace};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{MessageId, Opcode};
use crate::base::source::Symbol;
use crate::formats::bytecode::Width;

impl Commands {
    pub(super) fn customise(
        &mut self,
        settings: &Settings,
        parameters_of: impl Fn(Symbol) -> Option<Vec<Symbol>>,
    ) -> Result<(), Vec<Diagnostic>> {
        let mut problems = Vec::new();
        let mut note = |key: &str, outcome: Result<(), Diagnostic>| {
            problems.extend(
                outcome.err().map(|error| settings.places.get(key).copied().into_iter().fold(error, Diagnostic::at)),
            );
        };
        for (role, name) in &settings.roles {
            let key = format!("commands.roles.{}", role.key());
            note(&key, self.give_role(*role, name, &key));
        }
        for (name, custom) in &settings.custom {
            let key = format!("commands.custom.{name}");
            let replaced = custom.facts.as_ref().map_or(Ok(()), |facts| self.replace_facts(name, facts, &key));
            let described = replaced.and_then(|()| self.configured(name, &key)).and_then(|command| {
                let parameters = parameters_of(command.name).unwrap_or_default();
                custom.describe(command, &parameters, &key)
            });
            note(&key, described);
        }
        if problems.is_empty() { Ok(()) } else { Err(problems) }
    }

    fn configured(&mut self, name: &str, key: &str) -> Result<&mut Command, Diagnostic> {
        let unknown = invalid(key, &format!("no command is named '{name}'"))
            .help("name the macro that emits the opcode itself, not one that calls it")
            .suggest(name, self.table.values().map(|command| command.name.as_str()));
        self.command_named(name)
            .map(|command| command.opcode)
            .and_then(|opcode| self.table.get_mut(&opcode))
            .ok_or(unknown)
    }

    fn give_role(&mut self, role: Role, name: &str, key: &str) -> Result<(), Diagnostic> {
        let fact = self.fact_of(role);
        let opcode = self.apply(&fact, name, key, "this role needs a command with")?;
        self.roles.insert(role, opcode);
        Ok(())
    }

    fn replace_facts(&mut self, name: &str, facts: &str, key: &str) -> Result<(), Diagnostic> {
        let command = self.configured(name, key)?;
        let (opcode, known, key) = (command.opcode, command.facts, &format!("{key}.facts"));
        let misread = |part: &str| {
            let example = if known.is_empty() { "(flex:item bool) waits" } else { known };
            invalid(key, &format!("'{part}' has no meaning here"))
                .help(format!("write the operands in parentheses and then the traits, as in \"{example}\""))
        };
        let fact = Fact::described(opcode, Symbol::new(facts).as_str()).map_err(misread)?;
        if let Some(word) = fact.unknown_operand() {
            return Err(misread(word));
        }
        if let Some(retail) = fact.role.map(|role| self.fact_of(role)).filter(|retail| !fact.has_operands_like(retail))
        {
            return Err(invalid(key, "these operands do not suit the role")
                .help(format!("leave the role out, or give operands like those of \"{}\"", retail.description())));
        }
        self.apply(&fact, name, key, "these facts are of a command with")?;
        self.roles.retain(|role, bound| *bound != opcode || Some(*role) == fact.role);
        if let Some(role) = fact.role {
            self.roles.entry(role).or_insert(opcode);
        }
        Ok(())
    }

    fn apply(&mut self, fact: &Fact, name: &str, key: &str, needs: &str) -> Result<Opcode, Diagnostic> {
        let command = self.configured(name, key)?;
        if !fact.fits(&command.layouts) {
            let widths = describe_widths(command.layouts[0].widths());
            return Err(invalid(key, &format!("'{name}' has {widths}")).help(format!("{needs} {}", fact.widths())));
        }
        fact.describe(command);
        Ok(command.opcode)
    }
}

impl Custom {
    fn describe(&self, command: &mut Command, parameters: &[Symbol], key: &str) -> Result<(), Diagnostic> {
        let bank = if self.bank.is_some() { TextBank::Operand } else { TextBank::Local };
        let text = |width| {
            let reach = MessageId(if width == Width::U8 { u8::MAX.into() } else { u16::MAX });
            Some(Kind::Text(Text { reach, flexible: false, bank, place: TextPlace::Dialog }))
        };
        let mut mark = |field: &str, parameter: &Option<ParameterName>, kind: &dyn Fn(Width) -> Option<Kind>| {
            let Some(parameter) = parameter else { return Ok(()) };
            let key = format!("{key}.{field}");
            let index = parameter.index_in(parameters, &key)?;
            let operands = command.layouts.iter_mut().flat_map(|layout| &mut layout.operands);
            let marked = operands.filter(|operand| operand.argument() == Some(index)).filter_map(|operand| {
                operand.kind = kind(operand.width)?;
                Some(())
            });
            match marked.count() {
                0 => Err(invalid(&key, &format!("'{parameter}' is not emitted as an operand of the right width"))
                    .help("a result takes 2 bytes and an action 4, and neither may be part of a calculation")),
                _ => Ok(()),
            }
        };
        mark("result", &self.result, &|width| (width == Width::U16).then_some(Kind::Write))?;
        mark("text", &self.text, &text)?;
        mark("bank", &self.bank, &|_| Some(Kind::Bank))?;
        mark("action", &self.action, &|width| (width == Width::U32).then_some(Kind::Action))?;
        command.is_known = true;
        command.opens_message |= command.shows_dialog();
        command.ends = self.ends.unwrap_or(command.ends);
        command.waits = self.waits.unwrap_or(command.waits);
        Ok(())
    }
}

impl ParameterName {
    fn index_in(&self, parameters: &[Symbol], key: &str) -> Result<usize, Diagnostic> {
        let index = match self {
            ParameterName::Position(position) => position.checked_sub(1).filter(|index| *index < parameters.len()),
            ParameterName::Name(name) => parameters.iter().position(|parameter| *parameter == name.as_str()),
        };
        index.ok_or_else(|| {
            let names: Vec<_> = parameters.iter().map(|parameter| parameter.as_str()).collect();
            let known = if names.is_empty() { "it has none".into() } else { format!("it has: {}", names.join(", ")) };
            invalid(key, &format!("the command has no parameter '{self}'")).help(known)
        })
    }
}

fn invalid(key: &str, cause: &str) -> Diagnostic {
    Diagnostic::new(Code::InvalidConfig, format!("Invalid '{key}': {cause}"))
}
