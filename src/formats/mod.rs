//! The games' and the trees' file formats: C headers, text banks and fonts, archives, events, bytecode, meson.

pub(crate) mod bytecode;
pub(crate) mod events;
pub(crate) mod headers;
pub(crate) mod matrix;
pub(crate) mod meson;
pub(crate) mod narc;
pub(crate) mod text;
