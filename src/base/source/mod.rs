//! Paths, spans, interned names, and the one door to the file system.

mod conflict;
mod draft;
mod files;
#[cfg(any(fuzzing, test))]
mod memory;
mod path;
mod pattern;
mod stray;
mod symbol;
mod text;

pub(crate) use draft::WithDraft;
pub(crate) use files::{
    Computed, Digest, Files, Input, MAX_FILE_BYTES, MAX_TEXT_BYTES, ReadError, ReadSet, Shared, SharedByPath,
};
#[cfg(any(fuzzing, test))]
pub(crate) use memory::MemoryFiles;
pub(crate) use path::FilePath;
pub(crate) use pattern::Pattern;
pub(crate) use stray::StrayBytes;
pub(crate) use symbol::{Symbol, is_identifier};
pub(crate) use text::{Source, Span};
