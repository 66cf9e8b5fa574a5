//! What is said of the name or string under the pointer.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::Document;
use super::libraries::{first_line, look_up};
use super::messages::{named_message, written_message};
use super::outline::ItemKind;
use super::tokens::TokenKind;
use crate::analysis::usage::Action;
use crate::base::diagnostic::{Place, TextRange, counted};
use crate::base::source::{Files, Span, Symbol};
use crate::formats::bytecode::NameUse;
use crate::formats::text::{Glyphs, Text};
use crate::jobs::query::{Description, describe};
use crate::workspace::model::Usage;

/// Of those who use a flag or a variable in one way.
const MOST_PLACES: usize = 4;
/// Editors cut a longer hover, which would break the picture.
const LARGEST_PICTURE: usize = 60_000;

/// The words are Markdown.
pub(crate) fn hover(document: &Document<'_>, offset: usize, draws_pictures: bool) -> Option<(Span, String)> {
    if let Some((span, text)) = written_message(document, offset) {
        return Some((span, pages(document, &text, draws_pictures)?));
    }
    let name = document.name_at(offset).or_else(|| word_at(document, offset))?;
    // The index knows no value for these, so the line that defines one says the most.
    if let Some((item, source)) = look_up(document, name.name, offset)
        && (matches!(item.kind, ItemKind::Proc | ItemKind::Variable) || document.is_library(source.path))
    {
        return Some((name.span, fenced("rotom", first_line(&item, &source))));
    }
    let commands = document.project().commands(document.disk()).ok()?;
    let defined = document.index.definition_of(&name);
    if defined.is_none() && !commands.has_command(name.name) && commands.constant(name.name).is_none() {
        return None;
    }
    let descriptions = describe(name.name.as_str(), Some(document.source.path), document.compilation).ok()?;
    let mut paragraphs = paragraphs(descriptions.first()?);
    let resolved = NameUse { stands_for: name.stands_for.or(defined.map(|place| (name.name, place))), ..name };
    paragraphs.extend(named_message(document, &resolved).and_then(|text| pages(document, &text, draws_pictures)));
    paragraphs.extend(users(document, &name));
    Some((name.span, paragraphs.join("\n\n")))
}

/// A word that the compiler has not recorded, as on a line with an error.
fn word_at(document: &Document<'_>, offset: usize) -> Option<NameUse> {
    let tokens = document.is_code().then(|| document.tokens())?;
    let word = tokens.iter().find(|token| token.kind == TokenKind::Word && token.range().contains(&offset))?;
    let (name, span) = (Symbol::new(word.text), document.source.span(word.range()));
    let elsewhere = document.own_names().find(|other| other.name == name);
    Some(elsewhere.map_or(NameUse { name, span, definition: None, stands_for: None }, |it| NameUse { span, ..*it }))
}

fn paragraphs(description: &Description) -> Vec<String> {
    let Description { name, noun, value, stands_for, parameters, comment, .. } = description;
    let names = Vec::from_iter(parameters.iter().map(|parameter| parameter.name.as_str())).join(", ");
    let mut what = format!("This is {noun}.");
    what.extend(value.map(|value| format!(" Its value is {value} ({value:#X}).")));
    what.extend(stands_for.map(|other| format!(" It stands for `{other}`.")));
    let mut paragraphs = vec![fenced("rotom", format!("{name} {names}").trim_end()), what];
    paragraphs.extend(comment.as_deref().map(|comment| fenced("text", comment)));
    let lines = parameters.iter().map(|parameter| {
        let optional = if parameter.is_optional { " (optional)" } else { "" };
        let result = if parameter.is_result { "; a Rotom condition leaves it out" } else { "" };
        format!("- `{}`{optional}: {}{result}", parameter.name, parameter.takes.as_deref().unwrap_or("a number"))
    });
    paragraphs.extend((!parameters.is_empty()).then(|| Vec::from_iter(lines).join("\n")));
    paragraphs
}

/// The fence is longer than any run of backticks inside, so an author's words stay text.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}

fn pages(document: &Document<'_>, text: &Text, draws_pictures: bool) -> Option<String> {
    let text_box = document.compilation.text_box()?;
    let picture = || {
        let glyphs = Glyphs::load(document.disk(), document.project().settings.text.font?).ok()?;
        let png = glyphs.draw_column(text, text_box).ok().filter(|png| png.len() <= LARGEST_PICTURE)?;
        Some(format!("![The message in its box](data:image/png;base64,{})", BASE64_STANDARD.encode(png)))
    };
    draws_pictures.then(picture).flatten().or_else(|| {
        let pages = text_box.pages(text).into_iter().map(|page| {
            let lines = page.iter().map(|line| match text_box.spelled(text, line) {
                [shown, lost] if line.too_low || line.too_wide => format!("{shown}{lost}    <- cut off"),
                [shown, _] => shown,
            });
            fenced("text", &Vec::from_iter(lines).join("\n"))
        });
        Some(Vec::from_iter(pages).join("\n"))
    })
}

/// Who sets and who tests a flag or a variable, in scripts and events.
fn users(document: &Document<'_>, name: &NameUse) -> Option<String> {
    let (compilation, disk) = (document.compilation, document.disk());
    let vocabulary = Usage::vocabulary(compilation);
    let subject = *vocabulary.subjects.get(&name.name).or_else(|| vocabulary.subjects.get(&name.stands_for?.0))?;
    let usage = Usage::of(compilation, &*document.project().commands(disk).ok()?);
    let mut groups = ["Set", "Cleared", "Tested", "Hides an object"].map(|heading| (heading, Vec::new()));
    for used in usage.in_game().filter(|used| used.may_mean(subject)) {
        let group = match used.action {
            Action::Sets | Action::Assigns(_) | Action::Writes => 0,
            Action::Clears => 1,
            Action::Tests | Action::Compares(..) | Action::Reads | Action::Triggers(_) => 2,
            Action::Hides => 3,
            _ => continue,
        };
        if let Place::Text(span) = used.place {
            groups[group].1.push(span);
        }
    }
    let lines = groups.into_iter().filter(|(_, places)| !places.is_empty()).map(|(heading, mut places)| {
        places.sort_unstable();
        places.dedup();
        let line = |span: &Span| Some(TextRange::new(*span, &*disk.text(span.file).ok()?).start.line);
        let shown =
            places.iter().take(MOST_PLACES).filter_map(|it| Some(format!("`{}:{}`", it.file.name(), line(it)?)));
        let others = places.len().checked_sub(MOST_PLACES).filter(|count| *count > 0);
        let others = others.map(|count| format!(" and {}", counted(count, "other place"))).unwrap_or_default();
        format!("- {heading} at {}{others}", Vec::from_iter(shown).join(", "))
    });
    let lines = Vec::from_iter(lines);
    Some(if lines.is_empty() { "No script or event sets or tests it.".into() } else { lines.join("\n") })
}
