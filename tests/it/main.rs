//! Tests that drive the real binary. One test program keeps linking quick.

mod builder;
mod check;
mod convert;
mod decompile;
mod dspre;
mod families;
mod fmt;
mod hg_engine;
mod hooks;
mod language;
mod lsp;
mod manual;
mod osb;
mod preview;
mod query;
mod quests;
mod run;
mod support;
mod text;
mod watch;
#[cfg(windows)]
mod windows;
