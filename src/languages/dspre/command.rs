//! One line as a Rotom command. DSPRE has its own names, and gives every operand in binary order.

use std::collections::BTreeMap;

use super::words::{self, BlockId, BlockKind};
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::game::{Condition, MovementId, Opcode};
use crate::base::source::{Source, Span, Symbol};
use crate::languages::commands::{Command, Commands, Context, Kind, Role};
use crate::languages::rotom::syntax::{Block, Expr, ExprKind, Name, Radix, StatementKind};

/// For a decomp with no database: the names that its macros lack, or use for another command.
const LEGACY: [(&str, Role); 16] = [
    ("End", Role::End),
    ("Return", Role::Return),
    ("Jump", Role::Jump),
    ("JumpIf", Role::JumpIf),
    ("Call", Role::Call),
    ("CallIf", Role::CallIf),
    ("CommonScript", Role::CallShared),
    ("SetVar", Role::SetValue),
    ("SetVarFromVariable", Role::CopyVariable),
    ("IncrementVar", Role::Add),
    ("DecrementVar", Role::Subtract),
    ("Movement", Role::ApplyMovement),
    ("YesNoBox", Role::YesNo),
    ("GiveItem", Role::AddItem),
    ("PlayFanfare", Role::PlaySound),
    ("PlaySound", Role::PlayFanfare),
];

pub(super) struct Meaning {
    pub kind: StatementKind,
    /// The next line never runs after it.
    pub ends: bool,
    /// The script of a `UseScript_#N`.
    pub uses: Option<BlockId>,
}

pub(super) struct Translator<'a> {
    source: &'a Source,
    commands: &'a Commands,
    pub references: Vec<(BlockId, Span)>,
    /// Names that nothing else defines, with the number that each spells out.
    trainers: BTreeMap<&'static str, u16>,
}

impl<'a> Translator<'a> {
    pub fn new(source: &'a Source, commands: &'a Commands) -> Translator<'a> {
        Translator { source, commands, references: Vec::new(), trainers: BTreeMap::new() }
    }

    pub fn command(&mut self, words: &[&str]) -> Result<Meaning, Diagnostic> {
        let (word, operands) = (words[0], &words[1..]);
        if let Some(number) = words::after_prefix(word, "UseScript") {
            return self.use_script(word, &[&[number], operands].concat().concat());
        }
        let Some(command) = self.find(word) else {
            let name = words::opcode(word).map_or_else(|| word.into(), |opcode| numbered(opcode.0));
            let arguments = operands.iter().map(|word| self.argument(word, None)).collect::<Result<_, _>>()?;
            return Ok(Meaning { kind: self.call(word, name, arguments), ends: false, uses: None });
        };
        let layout = command.layout(operands.first().and_then(|first| words::unsigned(first)));
        let kinds = layout.map(|layout| layout.operands.as_slice());
        kinds.map_or(Ok(()), |kinds| self.check_count(word, operands, kinds.len()))?;
        let argument = |(index, word): (usize, &&str)| self.argument(word, kinds.map(|kinds| kinds[index].kind));
        let arguments: Vec<_> = operands.iter().enumerate().map(argument).collect::<Result<_, _>>()?;
        let (name, arguments) = match kinds {
            _ if command.is(Role::Jump) => ("Jump".into(), arguments),
            Some(_) => self.spell(command, arguments),
            // The compiler says which modes there are.
            None => (command.name, arguments),
        };
        Ok(Meaning { kind: self.call(word, name, arguments), ends: command.ends, uses: None })
    }

    /// None for the action's `End`.
    pub fn movement(&mut self, words: &[&str]) -> Result<Option<StatementKind>, Diagnostic> {
        let word = words[0];
        let ending = ["End", "EndMovement"].iter().any(|end| word.eq_ignore_ascii_case(end)).then_some(MovementId::END);
        let named = || self.commands.number_in_dspre(word, Context::Action).map(MovementId);
        match (ending.or_else(named).or_else(|| words::movement(word)), words.get(1)) {
            (Some(MovementId::END), None) => Ok(None),
            (Some(MovementId::END), Some(count)) => {
                let error = Diagnostic::new(Code::TooManyArguments, "The end of an action takes no count");
                Err(error.at(self.source.span_of(count)).help("remove it"))
            }
            (id, _) => {
                let arguments = words[1..].iter().map(|word| self.argument(word, None)).collect::<Result<_, _>>()?;
                let name = id.map_or_else(|| word.into(), |id| self.commands.movement_name(id));
                Ok(Some(self.call(word, name, arguments)))
            }
        }
    }

    /// What the file has to define before its first block.
    pub fn aliases(&self) -> Block {
        let alias = |(name, number): (&&str, &u16)| StatementKind::Alias {
            value: Expr::number((*number).into(), Radix::Decimal),
            name: (*name).into(),
        };
        self.trainers.iter().map(alias).chain([StatementKind::Blank]).map(Into::into).collect()
    }

    fn find(&self, word: &str) -> Option<&'a Command> {
        let commands = self.commands;
        let by_role = || commands.role(LEGACY.iter().find(|(name, _)| word.eq_ignore_ascii_case(name))?.1).ok();
        let opcode = commands.number_in_dspre(word, Context::Code).map(Opcode).or_else(|| words::opcode(word));
        opcode.map_or_else(by_role, |opcode| commands.command(opcode))
    }

    fn check_count(&self, word: &str, given: &[&str], needed: usize) -> Result<(), Diagnostic> {
        let (code, at, help) = match given.get(needed) {
            Some(surplus) => (Code::TooManyArguments, *surplus, "remove it; a comment starts with '//'"),
            None if given.len() == needed => return Ok(()),
            None => (Code::MissingArgument, word, "give them all, in binary order: a .script has no defaults"),
        };
        let message = format!("'{word}' takes {}, not {}", counted(needed, "argument"), given.len());
        Err(Diagnostic::new(code, message).at(self.source.span_of(at)).help(help))
    }

    /// A macro may hide an operand. One that reorders them is passed over, since a database has
    /// the same name for the binary order.
    fn spell(&self, command: &Command, operands: Vec<Expr>) -> (Symbol, Vec<Expr>) {
        let value = |(index, operand): (u32, &Expr)| match operand.kind {
            ExprKind::Number(value, _) if let Ok(value) = value.try_into() => value,
            // Stands for a value that equals no other.
            _ => u32::MAX - index,
        };
        match command.spell(&Vec::from_iter((0..).zip(&operands).map(value))) {
            (name, order) if order.is_sorted() => (name, order.iter().map(|index| operands[*index].clone()).collect()),
            _ => (numbered(command.opcode.0), operands),
        }
    }

    fn use_script(&mut self, word: &str, number: &str) -> Result<Meaning, Diagnostic> {
        let span = self.source.span_of(word);
        let Some(number) = words::unsigned(number.trim_start_matches(['_', '#'])) else {
            let error = Diagnostic::new(Code::InvalidArgument, "'UseScript' needs the number of a script");
            return Err(error.at(span).help("write it as 'UseScript_#1'"));
        };
        let script = BlockId { kind: BlockKind::Script, number };
        let target = self.reference(script, span);
        Ok(Meaning { kind: self.call(word, "Jump".into(), vec![target]), ends: true, uses: Some(script) })
    }

    /// `kind` is what the engine does with it, where that is known.
    fn argument(&mut self, word: &str, kind: Option<Kind>) -> Result<Expr, Diagnostic> {
        let span = self.source.span_of(word);
        let numbered_block = |kind| Some(BlockId { kind, number: words::unsigned(word)? });
        let block = BlockId::referred_to(word).or_else(|| match kind {
            Some(Kind::Code) => numbered_block(BlockKind::Function),
            Some(Kind::Action) => numbered_block(BlockKind::Action),
            _ => None,
        });
        if let Some(block) = block {
            return Ok(self.reference(block, span));
        }
        let Some(value) = words::value(word, self.commands)
            .or_else(|| Some(Expr::number(words::trainer(word)?.into(), Radix::Decimal).kind))
        else {
            let error =
                Diagnostic::new(Code::InvalidArgument, format!("'{}' is not a number or a name", word.escape_debug()));
            let conditions = Condition::ALL.map(|condition| condition.name().replace('_', "/"));
            let error = error.at(span).help("write it like 12, 0x800C, Overworld.3, Function#1 or ITEM_POTION");
            return Err(error.suggest(word, conditions.iter().map(String::as_str)));
        };
        if let ExprKind::Name(name) = value
            && let Some(number) = words::trainer(word).filter(|_| self.commands.constant(name).is_none())
        {
            self.trainers.insert(name.as_str(), number);
        }
        Ok(Expr { kind: value, at: span.into() })
    }

    fn reference(&mut self, block: BlockId, span: Span) -> Expr {
        self.references.push((block, span));
        Expr { kind: ExprKind::Name(block.name_at(span).symbol), at: span.into() }
    }

    fn call(&self, word: &str, symbol: Symbol, arguments: Vec<Expr>) -> StatementKind {
        StatementKind::command(Name { symbol, at: self.source.span_of(word).into() }, arguments)
    }
}

fn numbered(opcode: u16) -> Symbol {
    Symbol::new(&format!("CMD_{opcode}"))
}
