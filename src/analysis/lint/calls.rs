//! Who is waiting for a path to return.

use rustc_hash::FxHashMap;

use super::input::Site;
use crate::base::game::CALL_DEPTH;
use crate::formats::bytecode::Offset;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Callers {
    /// The innermost, as a position in [`Stacks`].
    top: Option<usize>,
    /// The shared script that is running has let its caller go on.
    pub has_returned: bool,
    /// The first call that the engine had no room to remember.
    pub lost: Option<Site>,
}

impl Callers {
    pub fn is_empty(self) -> bool {
        self.top.is_none()
    }
}

#[derive(Clone, Copy)]
struct Frame {
    below: Callers,
    call: Site,
    next: Offset,
    /// Plain calls since the innermost shared script began, which has a stack of its own.
    depth: usize,
    shared_depth: usize,
    first_shared_call: Option<Site>,
}

/// Every stack of one walk, each stored once.
#[derive(Default)]
pub(super) struct Stacks {
    frames: Vec<Frame>,
    numbers: FxHashMap<(Callers, Site), usize>,
    has_overflowed: bool,
}

impl Stacks {
    fn frames(&self, callers: Callers) -> impl Iterator<Item = Frame> {
        std::iter::successors(callers.top, |at| self.frames[*at].below.top).map(|at| self.frames[at])
    }

    fn depths(&self, callers: Callers) -> (usize, usize) {
        self.frames(callers).next().map_or((0, 0), |frame| (frame.depth, frame.shared_depth))
    }

    /// Rises with each call.
    pub fn height(&self, callers: Callers) -> usize {
        let (depth, shared_depth) = self.depths(callers);
        shared_depth * (CALL_DEPTH + 1) + depth
    }

    pub fn shared_depth(&self, callers: Callers) -> usize {
        self.depths(callers).1
    }

    /// The outermost call of a shared script that is still running.
    pub fn first_shared_call(&self, callers: Callers) -> Option<Site> {
        self.frames[callers.top?].first_shared_call
    }

    fn push(&mut self, frame: Frame) -> Option<usize> {
        let number = *self.numbers.entry((frame.below, frame.call)).or_insert(self.frames.len());
        if number == self.frames.len() {
            self.frames.push(frame);
        }
        Some(number)
    }

    /// None for recursion once one stack has overflowed: its many orders would show nothing new.
    pub fn call(&mut self, below: Callers, call: Site, next: Offset) -> Option<Callers> {
        let (depth, shared_depth) = self.depths(below);
        if depth == CALL_DEPTH {
            self.has_overflowed = true;
            return Some(Callers { lost: below.lost.or(Some(call)), ..below });
        }
        if self.has_overflowed && self.frames(below).any(|frame| frame.call == call) {
            return None;
        }
        let first_shared_call = self.first_shared_call(below);
        let top = self.push(Frame { below, call, next, depth: depth + 1, shared_depth, first_shared_call });
        Some(Callers { top, ..below })
    }

    pub fn call_shared(&mut self, below: Callers, call: Site, next: Offset) -> Callers {
        let shared_depth = self.shared_depth(below) + 1;
        let first_shared_call = self.first_shared_call(below).or(Some(call));
        let top = self.push(Frame { below, call, next, depth: 0, shared_depth, first_shared_call });
        Callers { top, ..Callers::default() }
    }

    /// After a `Return`: the callers that remain, the call, and what follows it.
    pub fn leave(&self, callers: Callers) -> Option<(Callers, Site, Offset)> {
        let frame = self.frames(callers).next().filter(|frame| frame.depth > 0)?;
        Some((Callers { top: frame.below.top, ..callers }, frame.call, frame.next))
    }

    /// The same after the end of a shared script.
    pub fn leave_shared(&self, callers: Callers) -> Option<(Callers, Site, Offset)> {
        self.frames(callers).find(|frame| frame.depth == 0).map(|frame| (frame.below, frame.call, frame.next))
    }
}
