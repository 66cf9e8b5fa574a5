//! The comments that belong to a line, and move with it.

use crate::languages::rotom::syntax::{Block, Statement, StatementKind};

#[derive(Clone, Default)]
pub(super) struct Comments {
    /// Blank lines too.
    pub above: Block,
    pub beside: Vec<String>,
}

pub(super) fn comment(text: String, trailing: bool) -> Statement {
    StatementKind::Comment { text, trailing }.into()
}

/// Blank lines make no difference.
impl PartialEq for Comments {
    fn eq(&self, other: &Comments) -> bool {
        self.texts().eq(other.texts())
    }
}

impl Comments {
    fn texts(&self) -> impl Iterator<Item = &String> {
        let above = self.above.iter().filter_map(|line| match &line.kind {
            StatementKind::Comment { text, .. } => Some(text),
            _ => None,
        });
        above.chain(&self.beside)
    }

    pub fn is_empty(&self) -> bool {
        self.texts().next().is_none()
    }

    /// Takes in those of a later line that becomes part of this one.
    pub fn append(&mut self, later: Comments) {
        self.move_allowances_beside();
        self.above.extend(later.above.into_iter().filter(|line| line.kind != StatementKind::Blank));
        self.beside.extend(later.beside);
        self.move_allowances_beside();
    }

    /// An `allow` comment above a line works only while nothing comes between them.
    pub fn move_allowances_beside(&mut self) {
        self.above.retain(|line| match &line.kind {
            StatementKind::Comment { text, .. } if text.contains("allow(") => {
                self.beside.push(text.clone());
                false
            }
            _ => true,
        });
    }

    /// Each on a line of its own, for when their line is gone.
    pub fn alone(&self) -> Block {
        self.texts().map(|text| comment(text.clone(), false)).collect()
    }

    /// Those beside the line, as one comment.
    pub fn trailing(&self) -> Option<Statement> {
        (!self.beside.is_empty()).then(|| comment(self.beside.join(" "), true))
    }

    pub fn around(&self, line: StatementKind) -> Block {
        self.above.iter().cloned().chain([line.into()]).chain(self.trailing()).collect()
    }
}
