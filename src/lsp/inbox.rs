//! Reading the editor's messages ahead of the work on them.

use std::io::{BufRead, ErrorKind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use lsp_server::{Message, RequestId};

use crate::workspace::build::Cancellation;

/// An older request has been answered long ago, so it cannot be cancelled.
const MOST_PENDING: usize = 256;

pub(super) struct Inbox {
    messages: Receiver<(Message, Cancellation)>,
    next_edit: Arc<Mutex<Cancellation>>,
}

pub(super) enum Next {
    Message(Message, Cancellation),
    Idle,
    Closed,
}

impl Inbox {
    pub fn read(mut input: impl BufRead + Send + 'static) -> Inbox {
        let (sender, messages) = channel();
        let inbox = Inbox { messages, next_edit: Arc::default() };
        let next_edit = inbox.next_edit.clone();
        std::thread::spawn(move || {
            let mut pending = std::collections::VecDeque::<(RequestId, Cancellation)>::new();
            loop {
                let message = match Message::read(&mut input) {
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
