//! Open Spiral Bitcode.

mod commands;
mod foreign;
mod format;
mod routes;

use rotom_build::osb::{Argument, Comparison, Method, Record, RecordKind};

/// Worked out from the format's description; the reference tool did not produce them.
const VECTORS: [&str; 6] = [
    "00 020000 70 05 04 7F 8001 AC02 FFFF",
    "73 53657456617200 02 71 0C80 7E F6FFFFFFFFFFFFFF",
    "01 4100 65 A0 48692000 A1 6E00 A2 72656400 AF",
    "04 7001 00 7002 81 03000000 700A00 7002 00 7002 03000000 700B00 03000000 700C00",
    "05 02 6C7800 02 7005 01 6C7900 00 6A01 80 06000000 73456E640000 00000000",
    "06 00 03000000 700100 07 7009 6F 6F 00000000 8F 7600 6B 6600 01 00 74 010203",
];

/// The magic, then these bytes.
fn file(hex: &str) -> Vec<u8> {
    let digits = hex.replace(' ', "");
    let bytes = (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap());
    b"OSLI".iter().copied().chain(bytes).collect()
}

fn records(kinds: impl IntoIterator<Item = RecordKind>) -> Vec<Record> {
    kinds.into_iter().map(Record::from).collect()
}

fn integer(value: i64) -> Argument {
    Argument::integer(value)
}

fn comparison(left: Argument, method: Method, right: Argument) -> Comparison {
    Comparison { left, method, right }
}
