//! A script's control flow read from its text alone, to tell which mutants are faulty without
//! asking the code under test. It knows no values and does not follow a `Return`.

use std::collections::HashMap;

pub struct Statement {
    /// Counted from 0.
    pub line: usize,
    pub name: String,
    pub arguments: Vec<String>,
}

pub struct Outline {
    pub statements: Vec<Statement>,
    /// The statement after each label.
    pub labels: HashMap<String, usize>,
}

impl Outline {
    pub fn new(text: &str) -> Outline {
        let (mut statements, mut labels) = (Vec::new(), HashMap::new());
        for (line, text) in text.lines().enumerate() {
            let text = text.split(['@', ';', '/']).next().unwrap().trim();
            let mut words = text.split([' ', '\t', ',']).filter(|word| !word.is_empty()).map(str::to_owned);
            match words.next().filter(|first| !first.starts_with(['#', '.'])) {
                Some(label) if label.ends_with(':') => drop(labels.insert(label.replace(':', ""), statements.len())),
                Some(name) => statements.push(Statement { line, name, arguments: words.collect() }),
                None => {}
            }
        }
        Outline { statements, labels }
    }

    pub fn name(&self, at: usize) -> &str {
        self.statements.get(at).map_or("", |statement| &statement.name)
    }

    pub fn all<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = usize> + 'a {
        (0..self.statements.len()).filter(|at| names.contains(&self.name(*at)))
    }

    pub fn targets(&self, at: usize) -> impl Iterator<Item = usize> {
        self.statements[at].arguments.iter().filter_map(|argument| self.labels.get(argument).copied())
    }

    /// Marks what can run from `starts` on, going no further than a command for which `stops`.
    pub fn reach(&self, starts: impl IntoIterator<Item = usize>, stops: impl Fn(&str) -> bool) -> Vec<bool> {
        let (mut reached, mut pending) = (vec![false; self.statements.len() + 1], Vec::from_iter(starts));
        while let Some(at) = pending.pop() {
            let name = self.name(at);
            if std::mem::replace(&mut reached[at], true) || name.is_empty() || stops(name) {
                continue;
            }
            pending.extend(self.targets(at).filter(|_| name != "ApplyMovement"));
            pending.extend((!matches!(name, "End" | "Return" | "GoTo")).then_some(at + 1));
        }
        reached
    }

    pub fn live(&self) -> Vec<bool> {
        self.reach(self.all(&["ScriptEntry", "ScrDef"]).flat_map(|entry| self.targets(entry)), |_| false)
    }
}
