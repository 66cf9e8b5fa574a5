//! One entry's layouts and call shapes.

use super::schema::{Entry, EntryType, Param, ParamType, Variant};
use crate::base::expr::Token;
use crate::base::game::{Game, Opcode};
use crate::base::source::Symbol;
use crate::formats::bytecode::Width;
use crate::languages::commands::callee::{Body, Parameter, Shape, When, named_result};
use crate::languages::commands::{Callee, Command, Context, Kind, Layout, Operand, Origin};

impl Param {
    fn is_result(&self) -> bool {
        let names = ["VAR_RESULT", "VAR_SPECIAL_RESULT", "0x800C", "32780"];
        self.default.as_ref().is_some_and(|default| names.iter().any(|name| name.eq_ignore_ascii_case(&default.text())))
    }
}

impl Variant {
    fn mode(&self) -> Option<u32> {
        let constant = self.params.as_ref()?.first()?.constant.as_ref()?;
        u32::try_from(Token::parse_number(&constant.text())?).ok()
    }

    fn when(&self) -> When {
        let condition = self.condition.as_deref().map(str::trim);
        let count = |text: &str| text.split_once(' ').filter(|(_, word)| word.starts_with("arg"))?.0.parse().ok();
        match (self.mode(), condition) {
            (Some(mode), _) => When::Mode(mode.into()),
            (None, Some("else")) => When::Always,
            (None, Some(text)) => count(text).map_or_else(|| When::Holds(text.into()), When::Count),
            (None, None) => self.params.as_ref().map_or(When::Always, |params| When::Count(params.len())),
        }
    }
}

impl Entry {
    pub fn check(&self) -> Result<(), &'static str> {
        let expands = |variant: &Variant| variant.expansion.is_some();
        match self.kind {
            EntryType::ScriptCmd | EntryType::Movement if self.id.is_none() => Err("has no 'id'"),
            EntryType::Macro
                if self.expansion.is_none() && (self.variants.is_empty() || !self.variants.iter().all(expands)) =>
            {
                Err("is a macro with no 'expansion'")
            }
            _ => Ok(()),
        }
    }

    /// Mends the mistakes of the published files, and leaves an entry alone once it differs from them.
    pub fn correct(&mut self, game: Game) {
        let (EntryType::ScriptCmd, Some(params)) = (self.kind, &mut self.params) else { return };
        let param =
            |name, kind| Param { name: Symbol::new(name), kind, default: None, constant: None, optional: false };
        match (game, self.id, params.as_mut_slice()) {
            (Game::DiamondPearl, Some(567), [mode @ Param { kind: ParamType::U8, .. }, _, _, _]) => {
                mode.kind = ParamType::U16
            }
            (Game::DiamondPearl | Game::Platinum, Some(628), []) => {
                *params = vec![param("result", ParamType::Var), param("amount", ParamType::U32)];
            }
            _ => {}
        }
    }

    fn base(&self) -> &[Param] {
        self.params.as_deref().unwrap_or_default()
    }

    pub fn layouts(&self, name: Symbol) -> Vec<Layout> {
        let layout = |mode, params| Layout { mode, spelling: Some(name), operands: operands(params) };
        let modes =
            self.variants.iter().filter_map(|variant| Some(layout(Some(variant.mode()?), variant.params.as_ref()?)));
        let mut layouts: Vec<_> = modes.collect();
        if layouts.is_empty() || !self.base().is_empty() {
            layouts.push(layout(None, self.base()));
        }
        layouts
    }

    /// Those for a mode first, then those with a condition in the file's order.
    fn sorted_variants(&self) -> impl Iterator<Item = &Variant> {
        let with = |has_mode| self.variants.iter().filter(move |variant| variant.mode().is_some() == has_mode);
        with(true).chain(with(false))
    }

    /// `known` is what the engine is known to do with this opcode.
    pub fn command(&self, name: Symbol, opcode: Opcode, known: Option<&Command>) -> Callee {
        let shape = |when: When, params: &[Param], rewrites: Option<Vec<String>>| {
            let mode = if let When::Mode(mode) = when { u32::try_from(mode).ok() } else { None };
            let mut layout = Layout {
                mode,
                spelling: None,
                operands: operands(if rewrites.is_some() { self.base() } else { params }),
            };
            let mut result = None;
            if let Some(command) = known
                && let Some(theirs) = command.layout(mode).filter(|theirs| theirs.widths().eq(layout.widths()))
            {
                layout.operands.iter_mut().zip(&theirs.operands).for_each(|(own, theirs)| own.kind = theirs.kind);
                result = command.result_of(&layout).filter(|_| rewrites.is_none());
            }
            let template = [vec![Operand::fixed(opcode.0)], layout.operands].concat();
            let result = result.or_else(|| params.iter().position(Param::is_result));
            Shape { when, parameters: parameters(params), result, body: Body::Numbers { template, rewrites } }
        };
        let variants = self.sorted_variants().map(|variant| {
            shape(variant.when(), variant.params.as_deref().unwrap_or(self.base()), variant.emit_args.clone())
        });
        let has_base = self.variants.iter().all(|variant| variant.mode().is_none()) || !self.base().is_empty();
        let shapes = variants.chain(has_base.then(|| shape(When::Always, self.base(), None))).collect();
        let role = known.and_then(|command| command.role).filter(|_| self.variants.is_empty());
        Callee { name, role, context: Context::Code, shapes }
    }

    pub fn wrapper(&self, name: Symbol, context: Context) -> Callee {
        let shape = |when, params: &[Param], lines: &Vec<String>| {
            let assigns = lines.iter().any(|line| line.starts_with("SetVar"));
            let named = || named_result(params.iter().map(|param| param.name)).filter(|_| !assigns);
            let result = params.iter().position(Param::is_result).or_else(named);
            Shape { when, parameters: parameters(params), result, body: Body::Statements(lines.clone()) }
        };
        let variants = self.sorted_variants().filter_map(|variant| {
            let lines = variant.expansion.as_ref().or(self.expansion.as_ref())?;
            Some(shape(variant.when(), variant.params.as_deref().unwrap_or(self.base()), lines))
        });
        let base = self.expansion.as_ref().map(|lines| shape(When::Always, self.base(), lines));
        Callee { name, role: None, context, shapes: variants.chain(base).collect() }
    }
}

fn parameters(params: &[Param]) -> Vec<Parameter> {
    let default =
        |param: &Param| param.default.as_ref().map(|default| default.text()).or(param.optional.then(String::new));
    params.iter().map(|param| Parameter { name: param.name, default: default(param) }).collect()
}

fn operands(params: &[Param]) -> Vec<Operand> {
    let operand = |(index, param): (usize, &Param)| {
        let width = param.kind.width();
        let kind = match param.kind {
            ParamType::Label => Kind::Code,
            ParamType::U32 if param.name == "relative_jump" => Kind::Code,
            _ if width == Width::U16 && param.is_result() => Kind::Write,
            ParamType::Flex => Kind::Flexible,
            _ => Kind::Plain,
        };
        Operand::new(width, kind, Origin::Argument(index))
    };
    params.iter().enumerate().map(operand).collect()
}
