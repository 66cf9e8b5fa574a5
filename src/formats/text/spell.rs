//! From code units back to written text.

use std::fmt::Write;

use super::charmap::Charmap;
use super::codes::{self, Piece, Text};
use super::markup::{Dialect, VARIABLE_PREFIX};

impl Text {
    pub fn is_blank(&self, charmap: &Charmap) -> bool {
        self.0.iter().all(|unit| Some(*unit) == charmap.code(' '))
    }

    /// Its length in code units.
    pub fn units(&self) -> usize {
        self.0.len()
    }

    /// One line, in the decomps' spelling: breaks are `\n`, `\r` and `\f`.
    pub fn spelled(&self, charmap: &Charmap) -> String {
        spell(&self.0, charmap, Dialect::Gmm)
    }
}

/// Text that `dialect` reads back as exactly these units.
pub(super) fn spell(units: &[u16], charmap: &Charmap, dialect: Dialect) -> String {
    let mut out = String::new();
    for (range, piece) in codes::pieces(units) {
        let written = match piece {
            Piece::Break(kind) if dialect == Dialect::Json && charmap.spelling(kind as u16) == Some(kind.escape()) => {
                Some(kind.control().to_string())
            }
            Piece::Glyph(_) | Piece::Break(_) => charmap.spelling(units[range.start]).map(str::to_owned),
            Piece::Command { code, arguments } => command(code, arguments, charmap, dialect),
            Piece::TrainerName(packed) => trainer_name(packed, charmap, dialect),
        };
        match written {
            Some(written) => out += &written,
            None => units[range].iter().for_each(|unit| {
                let _ = if dialect.is_msgenc() { write!(out, "{{{unit:04X}}}") } else { write!(out, "\\x{unit:04X}") };
            }),
        }
    }
    out
}

/// The name of the `STRVAR_*` command that `code` is, with the kind of thing that it stands for.
pub(super) fn variable(code: u16, charmap: &Charmap) -> Option<(&str, u8)> {
    let [kind, family] = code.to_le_bytes();
    let mut commands = charmap.commands();
    let found = commands.find(|(name, base)| name.starts_with(VARIABLE_PREFIX) && base.to_le_bytes() == [0, family]);
    found.map(|(name, _)| (name, kind))
}

fn command(code: u16, arguments: &[u16], charmap: &Charmap, dialect: Dialect) -> Option<String> {
    let exact = charmap.commands().find(|(name, known)| *known == code && !name.starts_with(VARIABLE_PREFIX));
    let (name, first) = match exact {
        Some((name, _)) => (name, (!dialect.is_msgenc()).then_some(0)),
        None => variable(code, charmap).map(|(name, kind)| (name, Some(u16::from(kind))))?,
    };
    let numbers: Vec<String> = first.iter().chain(arguments).map(u16::to_string).collect();
    let gap = match (numbers.is_empty(), dialect.is_msgenc()) {
        (true, _) => "",
        (false, true) => " ",
        (false, false) => ", ",
    };
    Some(format!("{{{name}{gap}{}}}", numbers.join(", ")))
}

fn trainer_name(packed: &[u16], charmap: &Charmap, dialect: Dialect) -> Option<String> {
    let codes = Some(codes::unpack_name(packed)).filter(|codes| codes::pack_name(codes) == packed)?;
    let name: String = codes.into_iter().map(|code| charmap.spelling(code)).collect::<Option<_>>()?;
    Some(if dialect.is_msgenc() { format!("{{TRNAME}}{name}") } else { format!("{{TRAINER_NAME:{name}}}") })
}
