//! The names that `const`, `enum`, `text`, `var`, a `for`, a proc's parameters and a library's actions give.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::base::source::{Span, Symbol};
use crate::languages::rotom::instruction::Constant;
use crate::languages::rotom::messages::StringLiteral;
use crate::languages::rotom::reporter::Checked;
use crate::languages::rotom::syntax::{Block, Expr, ExprKind};

#[derive(Clone)]
pub(super) enum Bound {
    /// A number of any kind, or a local.
    Constant(Checked<Constant>),
    /// A `text`. Its placeholders are worked out at each use.
    Text(Rc<Expr>),
    /// A string that was passed to a proc. Its placeholders were worked out at the call.
    String(Rc<StringLiteral>),
    /// A label or a named action that was passed to a proc.
    Label(Symbol),
    Action(Rc<StoredAction>),
}

/// An action of a library, or one that was passed to a proc.
pub(super) struct StoredAction {
    pub body: Block,
    pub span: Span,
    /// None until it has been emitted, which its first use does.
    pub label: Cell<Option<Symbol>>,
}

pub(super) struct Binding {
    pub bound: Bound,
    pub span: Span,
    pub is_parameter: bool,
    /// The header's constant that it is another name for.
    pub original: Option<Symbol>,
}

impl Binding {
    pub fn new(bound: Bound, span: Span) -> Binding {
        Binding { bound, span, is_parameter: false, original: None }
    }

    pub fn constant(&self) -> Option<Constant> {
        if let Bound::Constant(constant) = self.bound { constant.ok() } else { None }
    }
}

#[derive(Default)]
pub(super) struct Bindings {
    of_file: FxHashMap<Symbol, Binding>,
    /// Those that end with a block, from the outermost in.
    of_blocks: Vec<(Symbol, Binding)>,
    /// How many of them belong to the callers of the proc being compiled, which cannot see them.
    pub hidden: usize,
}

impl Bindings {
    pub fn get(&self, name: Symbol) -> Option<&Binding> {
        let inner = self.of_blocks[self.hidden..].iter().rfind(|(bound, _)| *bound == name);
        inner.map(|(_, binding)| binding).or_else(|| self.of_file.get(&name))
    }

    pub fn names(&self) -> impl Iterator<Item = Symbol> {
        self.of_blocks[self.hidden..].iter().map(|(name, _)| *name).chain(self.of_file.keys().copied())
    }

    /// Takes out the numbers that have a name in the whole file, and forgets the names of blocks.
    pub fn take_constants(&mut self) -> Vec<(Symbol, Binding)> {
        self.of_blocks.clear();
        self.of_file.extract_if(|_, binding| binding.constant().is_some()).collect()
    }

    pub fn add_to_file(&mut self, name: Symbol, binding: Binding) {
        self.of_file.insert(name, binding);
    }

    pub fn add_to_block(&mut self, name: Symbol, binding: Binding) {
        self.of_blocks.push((name, binding));
    }

    /// What [`Bindings::release`] takes to forget the names that are added from now on.
    pub fn mark(&self) -> usize {
        self.of_blocks.len()
    }

    pub fn release(&mut self, mark: usize) {
        self.of_blocks.truncate(mark);
    }

    /// Whether the expression names a binding for which `test` holds.
    pub fn any_in(&self, expr: &Expr, test: impl Fn(&Binding) -> bool) -> bool {
        expr.any(&|part| matches!(part.kind, ExprKind::Name(name) if self.get(name).is_some_and(&test)))
    }

    pub fn are_named_in(&self, expr: &Expr) -> bool {
        self.any_in(expr, |_| true)
    }
}
