//! Waiting until something changes that the last build read or looked for.

mod interest;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use notify::{EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode};
use notify_debouncer_full::{DebounceEventResult, Debouncer, NoCache, new_debouncer_opt};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::FilePath;
use crate::workspace::project::Project;
pub(crate) use interest::Interest;

/// Long enough for the steps of one save to arrive together.
const DEBOUNCE: Duration = Duration::from_millis(12);
const POLL_INTERVAL: Duration = Duration::from_millis(300);

enum Message {
    Events(DebounceEventResult),
    Stop,
}

enum Backend {
    Events(Debouncer<RecommendedWatcher, NoCache>),
    Polling(Debouncer<PollWatcher, NoCache>),
}

pub(crate) struct Watcher {
    backend: Backend,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    watched: BTreeSet<PathBuf>,
}

impl Watcher {
    pub fn new(polls: bool) -> Result<Watcher, Diagnostic> {
        let (sender, messages) = channel();
        let events = sender.clone();
        let handler = move |result| drop(events.send(Message::Events(result)));
        // Without the mask, each file that a build opens is an event.
        let settings =
            notify::Config::default().with_event_kinds(EventKindMask::CORE).with_poll_interval(POLL_INTERVAL);
        let config = notify_debouncer_full::Config::default().with_timeout(DEBOUNCE).with_notify_config(settings);
        let backend = match polls {
            true => new_debouncer_opt(config, handler, NoCache).map(Backend::Polling),
            false => new_debouncer_opt(config, handler, NoCache).map(Backend::Events),
        };
        Ok(Watcher { backend: backend.map_err(cannot_watch)?, sender, messages, watched: BTreeSet::new() })
    }

    /// A function that ends the watch, from any thread.
    pub fn stopper(&self) -> impl Fn() + Send + 'static {
        let sender = self.sender.clone();
        move || drop(sender.send(Message::Stop))
    }

    /// Watches the folders of `interest`. When any is new it gives true, and the caller has to
    /// build again: a save there since the last build began has gone unseen.
    pub fn follow(&mut self, interest: &Interest) -> Result<bool, Diagnostic> {
        let mut is_new = false;
        for folder in interest.folders() {
            if self.watched.contains(folder) {
                continue;
            }
            let watched = match &mut self.backend {
                Backend::Events(backend) => backend.watch(folder, RecursiveMode::NonRecursive),
                Backend::Polling(backend) => backend.watch(folder, RecursiveMode::NonRecursive),
            };
            match watched {
                Ok(()) => is_new |= self.watched.insert(folder.clone()),
                // The folder above is watched, and tells when this one comes.
                Err(_) if !folder.is_dir() => {}
                Err(error) => return Err(cannot_watch(error)),
            }
        }
        Ok(is_new)
    }

    /// The inputs that changed, which may be none when only a folder's entries did. None after a stop.
    pub fn wait(&mut self, interest: &Interest, project: &Project) -> Option<Vec<FilePath>> {
        let (mut changed, mut is_due) = (Vec::new(), false);
        loop {
            let message = if is_due { self.messages.try_recv().ok() } else { Some(self.messages.recv().ok()?) };
            let events = match message {
                None => return Some(changed),
                Some(Message::Stop) => return None,
                Some(Message::Events(Ok(events))) => events,
                // Something may have been missed, and a build finds out what.
                Some(Message::Events(Err(_))) => {
                    is_due = true;
                    continue;
                }
            };
            for event in events {
                is_due |= event.need_rescan();
                let is_edit = matches!(event.kind, notify::EventKind::Modify(kind) if !matches!(kind, notify::event::ModifyKind::Name(_)));
                for path in &event.paths {
                    let input = interest.input_at(path);
                    changed.extend(input);
                    is_due |= input.is_some() || !is_edit && (self.forget(path) | interest.is_entry(path, project));
                }
            }
        }
    }

    /// A folder that was removed or replaced has to be watched anew, with those in it.
    fn forget(&mut self, folder: &Path) -> bool {
        let lost: Vec<_> = self.watched.extract_if(.., |watched| watched.starts_with(folder)).collect();
        for folder in &lost {
            // The system has often dropped it already.
            drop(match &mut self.backend {
                Backend::Events(backend) => backend.unwatch(folder),
                Backend::Polling(backend) => backend.unwatch(folder),
            });
        }
        !lost.is_empty()
    }
}

fn cannot_watch(error: notify::Error) -> Diagnostic {
    Diagnostic::new(Code::CannotWatch, format!("Cannot watch for changes: {error}")).help("try --poll")
}
