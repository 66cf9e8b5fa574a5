//! Message text: the charmap, banks and their encoding, string literals, and how text fits its box.

mod bank;
mod binary;
mod charmap;
mod codes;
mod gmm;
mod header;
mod json;
mod markup;
mod mistakes;
mod spell;
mod xml;

pub(crate) use bank::{Bank, BankFormat, Message};
pub(crate) use binary::EncodedBank;
pub(crate) use charmap::Charmap;
pub(crate) use codes::Text;
