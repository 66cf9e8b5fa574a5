//! What a user asks for. Nothing here prints, so the command line and the editor can share it.

pub mod cargo;
pub(crate) mod check;
pub(crate) mod convert;
pub(crate) mod decompile;
pub(crate) mod editor;
pub(crate) mod fmt;
pub(crate) mod init;
pub(crate) mod preview;
pub(crate) mod query;
pub(crate) mod test;
pub(crate) mod verify;
pub(crate) mod watch;
