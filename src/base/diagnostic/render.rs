//! The four forms in which a report is shown.

use annotate_snippets::{Annotation, AnnotationKind, Group, Origin, Renderer, Snippet};
use serde_json::{Value, json};

use super::report::{Excerpt, Report};
use super::{Edit, Level, TextRange};
use crate::base::source::FilePath;

/// Spells a path for the reader, who may stand in another folder than the project's root.
type ShowPath<'a> = &'a dyn Fn(FilePath) -> String;

impl Report {
    /// With terminal colours, which the output stream strips where they are not wanted.
    pub fn human(&self, show: ShowPath<'_>) -> String {
        let level = match self.level {
            Level::Error => annotate_snippets::Level::ERROR,
            Level::Warning => annotate_snippets::Level::WARNING,
            Level::Note => annotate_snippets::Level::NOTE,
        };
        let mut group = Group::with_title(level.primary_title(&self.message).id(self.code.name()));
        match (&self.excerpt, self.file) {
            (Some(excerpt), _) => group = group.element(snippet(excerpt, AnnotationKind::Primary, show)),
            (None, Some(file)) => group = group.element(Origin::path(show(file))),
            (None, None) => {}
        }
        group = group.elements(self.other_places().map(|other| snippet(other, AnnotationKind::Context, show)));
        group = group.elements(self.all_notes().map(|note| annotate_snippets::Level::NOTE.message(note)));
        group = group.elements(self.help.iter().map(|help| annotate_snippets::Level::HELP.message(help)));
        Renderer::styled().render(&[group])
    }

    pub fn short(&self, show: ShowPath<'_>) -> String {
        let file = self.file.map(show).unwrap_or_else(|| "rotom-build".into());
        let position = self
            .excerpt
            .as_ref()
            .map(|at| format!(":{}:{}", at.range.start.line, at.range.start.column))
            .unwrap_or_default();
        let count = self.affected.summary().map(|summary| format!(" ({summary})")).unwrap_or_default();
        let line = format!("{file}{position}: {}[{}]: {}{count}", self.level.name(), self.code, self.message);
        line.replace(char::is_control, " ")
    }

    pub fn json(&self, show: ShowPath<'_>) -> Value {
        let span = |range: &TextRange| json!({"start": range.start, "end": range.end});
        let related = self.other_places().map(|Excerpt { range, end_column, label, .. }| {
            json!({
                "file": show(range.file),
                "line": range.start.line,
                "column": range.start.column,
                "end_column": end_column,
                "range": span(range),
                "label": label,
            })
        });
        let fixes = self.fixes.iter().map(|fix| {
            let edits = fix.edits.iter();
            let edits =
                edits.map(|Edit { place, text }| json!({"file": show(place.file), "range": span(place), "text": text}));
            json!({"title": fix.title, "edits": edits.collect::<Vec<_>>()})
        });
        let at = self.excerpt.as_ref();
        json!({
            "type": "diagnostic",
            "level": self.level,
            "code": self.code,
            "message": self.message,
            "file": self.file.map(show),
            "line": at.map(|at| at.range.start.line),
            "column": at.map(|at| at.range.start.column),
            "end_column": at.map(|at| at.end_column),
            "range": at.map(|at| span(&at.range)),
            "label": at.map(|at| &at.label).filter(|label| !label.is_empty()),
            "related": related.collect::<Vec<_>>(),
            "notes": self.all_notes().collect::<Vec<_>>(),
            "affects": self.affected.summary().map(|_| {
                json!({"scripts": self.affected.scripts.len(), "calls": self.affected.calls()})
            }),
            "help": self.help,
            "fixes": fixes.collect::<Vec<_>>(),
        })
    }

    /// A GitHub Actions workflow command.
    pub fn github(&self, show: ShowPath<'_>) -> String {
        let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        let mut properties = Vec::from_iter(self.file.map(|file| format!("file={}", property(&show(file)))));
        if let Some(at) = &self.excerpt {
            properties.push(format!(
                "line={},col={},endColumn={}",
                at.range.start.line, at.range.start.column, at.end_column
            ));
        }
        properties.push(format!("title={}", property(self.code.name())));
        let mut lines = vec![self.message.clone()];
        lines.extend(self.all_notes().map(|note| format!("note: {note}")));
        lines.extend(self.help.iter().map(|help| format!("help: {help}")));
        let command = if self.level == Level::Note { "notice" } else { self.level.name() };
        format!("::{command} {}::{}", properties.join(","), data(&lines.join("\n")))
    }
}

fn snippet<'a>(excerpt: &'a Excerpt, kind: AnnotationKind, show: ShowPath<'_>) -> Snippet<'a, Annotation<'a>> {
    let label = Some(excerpt.label.as_str()).filter(|label| !label.is_empty());
    Snippet::source(&excerpt.text)
        .line_start(excerpt.range.start.line)
        .path(show(excerpt.range.file))
        .annotation(kind.span(excerpt.underline.0..excerpt.underline.1).label(label))
}
