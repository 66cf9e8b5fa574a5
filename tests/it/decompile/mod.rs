//! decompile
