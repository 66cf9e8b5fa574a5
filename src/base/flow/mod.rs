//! Where a script can go: each instruction's flow, the graph that they make, and dataflow over it.

mod graph;
#[cfg(test)]
mod tests;

pub(crate) use graph::{Direction, Graph};

/// Where execution goes from an instruction. `T` names a place: an offset, a label or a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow<T> {
    Next,
    End,
    Return,
    Jump(T),
    /// There, or on to the next instruction.
    Branch(T),
    Call(T),
    CallIf(T),
}

impl<T> Flow<T> {
    pub fn target(self) -> Option<T> {
        match self {
            Flow::Jump(target) | Flow::Branch(target) | Flow::Call(target) | Flow::CallIf(target) => Some(target),
            Flow::Next | Flow::End | Flow::Return => None,
        }
    }

    /// Whether the next instruction can run, perhaps after a call.
    pub fn continues(self) -> bool {
        !matches!(self, Flow::End | Flow::Return | Flow::Jump(_))
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Flow<U> {
        match self {
            Flow::Next => Flow::Next,
            Flow::End => Flow::End,
            Flow::Return => Flow::Return,
            Flow::Jump(target) => Flow::Jump(convert(target)),
            Flow::Branch(target) => Flow::Branch(convert(target)),
            Flow::Call(target) => Flow::Call(convert(target)),
            Flow::CallIf(target) => Flow::CallIf(convert(target)),
        }
    }
}
