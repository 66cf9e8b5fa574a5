//! `rotom-build lsp`.

use std::io::{BufReader, stdin, stdout};

use super::{Context, Stop};

/// The protocol asks for status 1 when the editor leaves without a shutdown.
pub(super) fn run(context: &Context) -> Result<(), Stop> {
    let was_shut_down = crate::lsp::serve(BufReader::new(stdin()), &mut stdout(), context.overrides.clone());
    if was_shut_down { Ok(()) } else { Err(Stop::Input) }
}
