//! A `#define` or an `alias` holds only below its line, so it has to move up with code that uses it.

use rustc_hash::FxHashMap;

use crate::base::source::Symbol;
use crate::languages::rotom::syntax::{Block, Expr, ExprKind, Pragma, StatementKind};

/// Joins the sections of a file, with each definition where it was or else above its first use.
pub(super) fn before_their_uses(sections: Vec<Block>) -> Block {
    let mut first_uses = FxHashMap::<Symbol, usize>::default();
    let note_uses = |first_uses: &mut FxHashMap<_, _>, section: &Block, place: usize| {
        for name in section.iter().flat_map(|statement| names_in(&statement.kind)) {
            first_uses.entry(name).and_modify(|first: &mut usize| *first = place.min(*first)).or_insert(place);
        }
    };
    sections.iter().zip(0..).for_each(|(section, place)| note_uses(&mut first_uses, section, place));
    let has_header = |section: &Block| {
        section.iter().any(|it| matches!(it.kind, StatementKind::Script { .. } | StatementKind::Label(_)))
    };
    let first_code = sections.iter().position(has_header).unwrap_or(0);
    let mut definitions = FxHashMap::<Symbol, usize>::default();
    sections.iter().filter_map(defined).flatten().for_each(|name| *definitions.entry(name).or_default() += 1);
    let mut placed = Vec::new();
    // From the last up, since a definition that moves may use an earlier one.
    for (own, section) in sections.into_iter().enumerate().rev() {
        let place = match defined(&section) {
            _ if has_header(&section) => own,
            // Where a name has several values, their order is all that tells them apart.
            Some(names) => {
                let single = names.iter().filter(|name| definitions[*name] == 1);
                single.filter_map(|name| first_uses.get(name).copied()).fold(own, usize::min)
            }
            None => own.min(first_code),
        };
        note_uses(&mut first_uses, &section, place);
        placed.push(((place, place == own, own), section));
    }
    placed.sort_by_key(|(order, _)| *order);
    placed.into_iter().flat_map(|(_, section)| section).collect()
}

/// None for an `#include`, which may define anything.
fn defined(section: &Block) -> Option<Vec<Symbol>> {
    let mut names = Vec::new();
    let mut includes = |kind: &StatementKind| {
        if let StatementKind::Define { name, .. } | StatementKind::Alias { name, .. } = kind {
            names.push(name.symbol);
        }
        matches!(kind, StatementKind::Include { .. })
    };
    let has_include = section.iter().any(|statement| statement.any(&mut includes));
    names.dedup();
    (!has_include).then_some(names)
}

/// Every name that a statement uses, in its blocks too.
pub(super) fn names_in(kind: &StatementKind) -> Vec<Symbol> {
    let mut names = Vec::new();
    add_names(kind, &mut names);
    names
}

fn add_names(kind: &StatementKind, names: &mut Vec<Symbol>) {
    let (mut values, mut blocks) = (Vec::<&Expr>::new(), Vec::<&Block>::new());
    match kind {
        StatementKind::Command(call) => values.extend(&call.arguments),
        StatementKind::Pragma(Pragma::Data { values: data, .. }) => values.extend(data),
        StatementKind::Pragma(Pragma::Align(value)) | StatementKind::Alias { value, .. } => values.push(value),
        StatementKind::Define { body, .. } => add_words(body, names),
        StatementKind::Assign { target, value, .. } => values.extend([&**target, value]),
        StatementKind::Action { body, .. } => blocks.push(body),
        StatementKind::If { branches, otherwise } => {
            values.extend(branches.iter().map(|branch| &branch.condition));
            blocks.extend(branches.iter().map(|branch| &branch.body).chain(otherwise));
        }
        StatementKind::While(branch) => {
            values.push(&branch.condition);
            blocks.push(&branch.body);
        }
        StatementKind::Match(choice) => {
            values.extend(choice.cases.iter().flat_map(|case| &case.values).chain([&choice.subject]));
            blocks.extend(choice.cases.iter().map(|case| &case.body).chain(&choice.otherwise));
        }
        StatementKind::MenuBlock(menu) => {
            values.extend(menu.cases.iter().flat_map(|case| case.text.iter().chain(&case.help)).chain(&menu.prompt));
            blocks.extend(menu.cases.iter().map(|case| &case.body));
        }
        StatementKind::Conditional(branches) => {
            values.extend(branches.iter().filter_map(|branch| branch.condition.as_ref()));
            blocks.extend(branches.iter().map(|branch| &branch.body));
        }
        _ => {}
    }
    while let Some(value) = values.pop() {
        match &value.kind {
            ExprKind::Name(name) => names.push(*name),
            ExprKind::Text(text) => {
                text.split('{')
                    .skip(1)
                    .filter_map(|it| it.split_once('}'))
                    .for_each(|(code, _)| add_words(code, names));
            }
            ExprKind::Call(call) => {
                names.push(call.name.symbol);
                values.extend(&call.arguments);
            }
            ExprKind::Unary(_, operand) => values.push(operand),
            ExprKind::Binary(_, left, right) => values.extend([&**left, &**right]),
            _ => {}
        }
    }
    blocks.into_iter().flatten().for_each(|statement| add_names(&statement.kind, names));
}

fn add_words(text: &str, names: &mut Vec<Symbol>) {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    names.extend(words.filter(|word| !word.is_empty()).map(Symbol::new));
}
