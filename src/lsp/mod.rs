//! The language server: the protocol, and nothing that the command line would need.
//!
//! One thread reads messages, so that it can cancel the work of the other, which answers them in order.

mod capabilities;
mod inbox;
mod positions;
mod requests;
mod server;
mod session;
mod translate;
mod uri;

use std::io::{BufRead, Write};
use std::time::Duration;

use crate::workspace::project::Overrides;
use inbox::{Inbox, Next};
use server::Server;

/// Not every editor reports the files that change on disk, so an idle server looks for itself.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Serves one editor until it says `exit` or goes away. Tells whether it asked for a shutdown first.
pub(crate) fn serve(input: impl BufRead + Send + 'static, output: &mut dyn Write, overrides: Overrides) -> bool {
    let (inbox, mut server) = (Inbox::read(input), Server::new(output, overrides));
    while !server.has_exited {
        // Diagnostics wait until every message that has come is answered.
        match inbox.next(if server.has_news() { Duration::ZERO } else { POLL_INTERVAL }) {
            Next::Message(message, cancellation) => server.handle(message, &cancellation),
            Next::Idle if server.has_news() => server.publish(&inbox.until_next_edit()),
            Next::Idle => server.look_at_disk(),
            Next::Closed => break,
        }
    }
    server.is_shut_down
}
