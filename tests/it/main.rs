//! Tests that drive the real binary. One test program keeps linking quick.

mod builder;
mod check;
mod convert;
mod decompile;
mod dspre;
mod families;
mod hg_engine;
mod hooks;
mod language;
mod osb;
mod preview;
mod query;
mod run;
mod support;
mod text;
mod watch;
