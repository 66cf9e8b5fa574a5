//! dspre
