//! Open Spiral Bitcode 2.0.0: a script stored so that a tool can read it with no parser.
//!
//! [`read`] turns any valid file into [`Record`]s, [`walk`] visits them, and [`write()`] makes a
//! file of them. `docs/osb.md` says how a Rotom script is laid out in records.
//!
//! ```
//! use rotom_build::osb::{self, Argument, RecordKind};
//!
//! let greeting = RecordKind::Dialogue { speaker: "Odo".into(), text: Argument::Text("Ahoy!".into()) };
//! let end = RecordKind::NamedOpcode { name: "End".into(), values: vec![] };
//! let file = osb::write(&[greeting.into(), end.into()])?;
//!
//! let records = osb::read(&file)?;
//! let commands = osb::walk(&records).filter_map(|record| match &record.kind {
//!     RecordKind::NamedOpcode { name, .. } => Some((record.offset, name.as_str())),
//!     _ => None,
//! });
//! assert_eq!(commands.collect::<Vec<_>>(), [(16, "End")]);
//! # Ok::<(), osb::Error>(())
//! ```

mod decode;
mod dump;
mod encode;
mod error;
mod mapping;
mod position;
mod read;
mod record;
#[cfg(test)]
mod tests;
mod write;

pub(crate) use decode::parse;
pub(crate) use dump::listing;
pub(crate) use encode::encode;
pub use error::Error;
pub(crate) use position::locate;
pub use read::read;
pub use record::{
    Argument, Branch, Call, Chain, Comparison, IntegerFormat, Logic, Method, Parameter, Piece, Record, RecordKind, walk,
};
pub use write::write;

const MAGIC: &[u8] = b"OSLI";
/// The bit of a branch count that announces an else block.
const HAS_ELSE: u8 = 0x80;
/// Blocks and calls, counted together.
const MAX_DEPTH: usize = 256;
const MAX_BYTES: usize = 16 << 20;
