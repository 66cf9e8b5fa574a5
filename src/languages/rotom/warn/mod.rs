//! Warnings that depend on the paths through a file. They read the shared effects and flow graph.

mod ends;
mod results;
mod unreachable;

pub(super) use ends::open_ends;
pub(super) use results::{answer_name, answer_taken_for_truth, misused_results, result_lost_between_tests};
pub(super) use unreachable::unreachable_code;
