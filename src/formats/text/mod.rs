//! Message text: the charmap, banks and their encoding, string literals, and how text fits its box.

mod bank;
mod binary;
mod charmap;
mod codes;
mod findings;
mod font;
mod glyphs;
mod gmm;
mod header;
mod json;
mod layout;
mod lines;
mod literal;
mod markup;
mod menu;
mod mistakes;
mod msgenc;
mod numbering;
mod overflow;
mod ownership;
mod picture;
mod reading;
mod spell;
mod write_back;
mod xml;

pub(crate) use bank::{Bank, BankFormat};
pub(crate) use binary::EncodedBank;
pub(crate) use charmap::Charmap;
pub(crate) use codes::{Break, Text};
pub(crate) use font::Font;
pub(crate) use glyphs::Glyphs;
pub(crate) use header::ambiguous_ids;
pub(crate) use layout::{Line, Metrics, NameWidths, TextBox};
pub(crate) use lines::key_of_path;
pub(crate) use literal::{ControlCode, Literal};
pub(crate) use menu::MenuLayout;
pub(crate) use msgenc::leading_number;
pub(crate) use numbering::{Numbered, Reach, Request};
pub(crate) use picture::is_preview;
pub(crate) use write_back::with_filler;

#[cfg(test)]
mod tests;
