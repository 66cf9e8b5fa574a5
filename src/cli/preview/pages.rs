//! One message's pages, for the terminal and in JSON.

use std::fmt::Write;

use clap::builder::styling::{AnsiColor, Style};
use serde_json::{Value, json};

use crate::base::source::FilePath;
use crate::formats::text::{Break, Line, TextBox};
use crate::jobs::preview::Shown;
use crate::languages::commands::TextPlace;

const TITLE: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const LOST: Style = AnsiColor::Red.on_default().bold();

pub(super) struct Pages<'a> {
    message: &'a Shown,
    text_box: TextBox<'a>,
    pages: Vec<Vec<Line>>,
}

impl<'a> Pages<'a> {
    pub fn of(message: &'a Shown, dialog: TextBox<'a>) -> Pages<'a> {
        let text_box = message.text_box(dialog);
        Pages { message, text_box, pages: text_box.pages(&message.text) }
    }

    pub fn overflows(&self) -> bool {
        self.pages.iter().flatten().any(|line| line.too_wide || line.too_low)
    }

    /// A bracket at the left holds each page together.
    pub fn listing(&self, show: &dyn Fn(FilePath) -> String) -> String {
        let Shown { shown_at, named_at, .. } = self.message;
        let more = if named_at.len() > 1 { format!(" and {} more", named_at.len() - 1) } else { String::new() };
        let first = shown_at.as_ref().or(named_at.first());
        let at = first.map(|(file, line)| format!("  {FAINT}{}:{line}{more}{FAINT:#}", show(*file)));
        let mut out = format!("{TITLE}{}{TITLE:#}{}\n", self.message.title().escape_debug(), at.unwrap_or_default());
        for page in &self.pages {
            let inside = page.iter().filter(|line| line.row < self.text_box.rows()).count();
            for (index, line) in page.iter().enumerate() {
                let bracket = match (index, inside) {
                    _ if line.row >= self.text_box.rows() => ' ',
                    _ if self.message.place == TextPlace::Entry => '•',
                    (_, 1) => '[',
                    (0, _) => '┌',
                    _ if index + 1 == inside => '└',
                    _ => '│',
                };
                let _ = writeln!(out, "  {bracket} {FAINT}{:3} px{FAINT:#}  {}", line.width, self.line(line));
            }
        }
        out + "\n"
    }

    fn line(&self, line: &Line) -> String {
        let [kept, lost] = self.text_box.spelled(&self.message.text, line);
        let wait = line.end.filter(|end| *end != Break::Line).map_or("", Break::escape);
        let wait = format!("{FAINT}{wait}{FAINT:#}");
        if line.too_low {
            format!("{LOST}{kept}{lost}{LOST:#}{wait}  {LOST}← below the box{LOST:#}")
        } else if line.too_wide {
            let surplus = line.width - self.text_box.width();
            format!("{kept}{LOST}|{lost}{LOST:#}{wait}  {LOST}← {surplus} px too wide{LOST:#}")
        } else {
            kept + &wait
        }
    }

    pub fn json(&self, show: &dyn Fn(FilePath) -> String) -> Value {
        let Shown { bank, number, id, text, place, shown_at, named_at, .. } = self.message;
        let line = |line: &Line| {
            json!({
                "text": self.text_box.spelled(text, line).concat(),
                "width": line.width,
                "row": line.row,
                "too_wide": line.too_wide,
                "too_low": line.too_low,
            })
        };
        let mut object = json!({
            "type": "message",
            "bank": bank.as_str(),
            "number": number.0,
            "id": id,
            "place": match place {
                TextPlace::Dialog => "dialog",
                TextPlace::Sign => "sign",
                TextPlace::Entry => "entry",
                TextPlace::Hover => "hover",
            },
            "line": shown_at.as_ref().map(|(_, line)| line),
            "box_width": self.text_box.width(),
            "pages": self.pages.iter().map(|page| page.iter().map(line).collect()).collect::<Vec<Value>>(),
        });
        if !named_at.is_empty() {
            object["named_at"] =
                named_at.iter().map(|(file, line)| json!({"file": show(*file), "line": line})).collect();
        }
        object
    }
}
