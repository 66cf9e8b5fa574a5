//! What make tells the programs that it runs: how many threads to use, and whether to work at all.

use std::num::NonZeroUsize;

/// Gives make its slots back when dropped.
pub(super) struct Slots {
    threads: Option<NonZeroUsize>,
    _tokens: Vec<jobserver::Acquired>,
}

impl Slots {
    /// Takes only the slots that are free now: waiting for one would take longer than the build.
    pub fn take(asked: Option<NonZeroUsize>) -> Slots {
        // SAFETY: this runs before the program has opened any file, so no descriptor of ours can
        // be mistaken for make's.
        let Some(client) = asked.is_none().then(|| unsafe { jobserver::Client::from_env() }).flatten() else {
            return Slots { threads: asked, _tokens: Vec::new() };
        };
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let tokens: Vec<_> = (1..cores).map_while(|_| client.try_acquire().ok().flatten()).collect();
        Slots { threads: NonZeroUsize::new(1 + tokens.len()), _tokens: tokens }
    }

    pub fn threads(&self) -> Option<NonZeroUsize> {
        self.threads
    }
}

/// Make runs a recipe that starts with `+` even under `-n`, `-q` and `-t`. Its flags of one letter
/// are the first word of `MAKEFLAGS`.
pub(super) fn make_only_pretends() -> bool {
    let flags = std::env::var_os("MAKEFLAGS").unwrap_or_default();
    let letters = flags.as_encoded_bytes().split(|byte| *byte == b' ').next().unwrap_or_default();
    letters.iter().all(u8::is_ascii_alphabetic) && letters.iter().any(|letter| b"nqt".contains(letter))
}
