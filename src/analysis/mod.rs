//! From bytes to what they do: decoding, the flow graph, lints, the simulator, the prover and the decompiler.

pub(crate) mod decode;
pub(crate) mod decompile;
pub(crate) mod equivalence;
pub(crate) mod explore;
pub(crate) mod lint;
pub(crate) mod simulate;
pub(crate) mod usage;
