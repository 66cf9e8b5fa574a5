//! The name of a label that has gone stays as a comment, if it tells something that its code does not.

use rustc_hash::FxHashSet;

use super::graph::Graph;
use crate::base::source::Symbol;

/// Words that say nothing of what code is for.
const FILLERS: [&str; 24] = [
    "a", "an", "and", "at", "by", "call", "check", "continue", "do", "done", "end", "for", "go", "in", "is",
    "movement", "of", "on", "return", "script", "set", "the", "to", "try",
];

pub(super) struct Titles {
    /// What the names of the scripts start with, up to the first `_`. That is usually the map.
    prefixes: FxHashSet<&'static str>,
}

impl Titles {
    pub fn new(graph: &Graph) -> Titles {
        let scripts = graph.blocks.iter().filter(|block| block.is_entry_point).filter_map(|block| block.label);
        Titles { prefixes: scripts.filter_map(|name| Some(name.as_str().split_once('_')?.0)).collect() }
    }

    /// None unless at least half of the name's words are missing from `code`.
    pub fn comment(&self, name: Symbol, code: &str) -> Option<String> {
        let name = match name.as_str().split_once('_') {
            Some((prefix, rest)) if self.prefixes.contains(prefix) => rest,
            _ => name.as_str(),
        };
        let name = name.trim_start_matches("Movement_");
        let code = code.to_lowercase().replace(['\'', '’'], "").replace('é', "e");
        let words: Vec<_> =
            words(name).into_iter().filter(|it| it.len() > 1 && !FILLERS.contains(&it.as_str())).collect();
        let new = words.iter().filter(|word| !code.contains(word.as_str())).count();
        (new > 0 && 2 * new >= words.len()).then(|| format!("// {name}"))
    }
}

/// In lower case. A capital after a small letter starts a word, and digits are no part of one.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for letter in name.chars() {
        spaced.extend((letter.is_uppercase() && previous.is_lowercase()).then_some(' '));
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        previous = letter;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
