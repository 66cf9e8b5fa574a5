//! A name for each place that still needs a label.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{BasicBlock, Graph};
use super::node::BlockId;
use crate::base::source::{Symbol, is_identifier};
use crate::languages::rotom::syntax::{ExprKind, StatementKind};

/// A place is named after a message among so many of its first lines, and after so many of its words.
const LINES_BEFORE_MESSAGE: usize = 3;
const WORDS_IN_A_NAME: usize = 5;

pub(super) struct Labels<'a> {
    graph: &'a Graph,
    given: FxHashMap<BlockId, Symbol>,
    taken: FxHashSet<Symbol>,
    /// For each name that was taken, the last number that was put after it.
    numbers: FxHashMap<String, usize>,
}

impl<'a> Labels<'a> {
    pub fn new(graph: &'a Graph) -> Labels<'a> {
        let actions = graph.others.iter().filter_map(|(_, line)| match &line.kind {
            StatementKind::Action { name, .. } => Some(name.symbol),
            _ => None,
        });
        let taken = graph.labels.keys().copied().chain(actions).collect();
        Labels { graph, given: FxHashMap::default(), taken, numbers: FxHashMap::default() }
    }

    /// A label that is only a number gives way to the words that are said there, unless a line names it.
    /// A place with neither is named after `routine`.
    pub fn of(&mut self, id: BlockId, routine: Symbol) -> Symbol {
        if let Some(given) = self.given.get(&id) {
            return *given;
        }
        let block = &self.graph.blocks[id];
        let can_change = block.title.is_none() && block.mentions == 0 && !block.is_entry_point;
        let name = match (first_words(block).filter(|_| can_change), block.label) {
            (Some(words), _) => self.unique(format!("Say_{words}")),
            (None, Some(label)) => label,
            (None, None) => self.unique(block.title.unwrap_or(routine).to_string()),
        };
        self.given.insert(id, name);
        name
    }

    fn unique(&mut self, wanted: String) -> Symbol {
        let mut name = Symbol::new(&wanted);
        while !self.taken.insert(name) {
            let number = self.numbers.entry(wanted.clone()).or_insert(1);
            *number += 1;
            name = Symbol::new(&format!("{wanted}_{number}"));
        }
        name
    }
}

fn first_words(block: &BasicBlock) -> Option<String> {
    let line = block.lines().take(LINES_BEFORE_MESSAGE).find(|line| !line.facts.texts.is_empty())?;
    let StatementKind::Command(call) = &line.kind else { return None };
    let ExprKind::Text(text) = &call.arguments[line.facts.texts[0]?].kind else { return None };
    // A placeholder or an escape is no word.
    let outside_braces = text.split('{').map(|part| part.split_once('}').map_or(part, |(_, after)| after));
    let text = outside_braces.collect::<Vec<_>>().join(" ").replace(['\'', '’'], "").replace('é', "e");
    let text = ["\\n", "\\r", "\\f"].iter().fold(text, |text, escape| text.replace(escape, " "));
    let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| is_identifier(word));
    let name: String = words.take(WORDS_IN_A_NAME).map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    (!name.is_empty()).then_some(name)
}
