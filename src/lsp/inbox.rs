//! Reading the editor's messages ahead of the work on them.

use std::io::{self, BufRead, ErrorKind, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use lsp_server::{Message, RequestId};

use crate::workspace::build::Cancellation;

/// An older request has been answered long ago, so it cannot be cancelled.
const MOST_PENDING: usize = 256;
/// Room for the largest text file, with every character escaped.
const LONGEST_MESSAGE: u64 = 64 << 20;
const LONGEST_HEADER: u64 = 1024;

pub(super) struct Inbox {
    messages: Receiver<(Message, Cancellation)>,
    next_edit: Arc<Mutex<Cancellation>>,
}

pub(super) enum Next {
    Message(Message, Cancellation),
    Idle,
    Closed,
}

/// The library would set aside as much memory as a header asks for, so a longer message is passed over here.
fn read_message(input: &mut impl BufRead) -> io::Result<Option<Message>> {
    let (mut header, mut length) = (String::new(), 0);
    loop {
        let start = header.len();
        input.take(LONGEST_HEADER.saturating_sub(start as u64)).read_line(&mut header)?;
        let Some((name, value)) = header[start..].split_once(':') else { break };
        if name.eq_ignore_ascii_case("Content-Length") {
            length = value.trim().parse().unwrap_or_default();
        }
    }
    if length > LONGEST_MESSAGE || header.len() as u64 == LONGEST_HEADER {
        io::copy(&mut input.take(length), &mut io::sink())?;
        return Err(ErrorKind::InvalidData.into());
    }
    Message::read(&mut header.as_bytes().chain(input))
}

impl Inbox {
    pub fn read(mut input: impl BufRead + Send + 'static) -> Inbox {
        let (sender, messages) = channel();
        let inbox = Inbox { messages, next_edit: Arc::default() };
        let next_edit = inbox.next_edit.clone();
        std::thread::spawn(move || {
            let mut pending = std::collections::VecDeque::<(RequestId, Cancellation)>::new();
            loop {
                let message = match read_message(&mut input) {
                    Ok(Some(message)) => message,
                    // One message that is not JSON need not end the session.
                    Err(error) if error.kind() == ErrorKind::InvalidData => continue,
                    Ok(None) | Err(_) => return,
                };
                let (cancellation, mut is_edit) = (Cancellation::default(), false);
                match &message {
                    Message::Request(request) => {
                        pending.push_front((request.id.clone(), cancellation.clone()));
                        pending.truncate(MOST_PENDING);
                    }
                    Message::Notification(note) if note.method == "$/cancelRequest" => {
                        let id = serde_json::from_value::<RequestId>(note.params["id"].clone()).ok();
                        pending.iter().filter(|(other, _)| Some(other) == id.as_ref()).for_each(|(_, it)| it.cancel());
                    }
                    Message::Notification(note) => is_edit = note.method == "textDocument/didChange",
                    Message::Response(_) => {}
                }
                if sender.send((message, cancellation)).is_err() {
                    return;
                }
                if is_edit {
                    next_edit.lock().unwrap_or_else(PoisonError::into_inner).cancel();
                }
            }
        });
        inbox
    }

    pub fn next(&self, patience: Duration) -> Next {
        match self.messages.recv_timeout(patience) {
            Ok((message, cancellation)) => Next::Message(message, cancellation),
            Err(RecvTimeoutError::Timeout) => Next::Idle,
            Err(RecvTimeoutError::Disconnected) => Next::Closed,
        }
    }

    /// For work whose result the next edit makes useless.
    pub fn until_next_edit(&self) -> Cancellation {
        let mut next_edit = self.next_edit.lock().unwrap_or_else(PoisonError::into_inner);
        *next_edit = Cancellation::default();
        next_edit.clone()
    }
}
