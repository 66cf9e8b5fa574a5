//! narc
