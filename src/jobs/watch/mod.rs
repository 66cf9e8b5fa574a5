//! Waiting until something changes that the last build read or looked for.
//!
//! Whether anything changed is decided by asking the disk the build's own questions again. Events
//! only say when to ask, so one that is lost delays a build and cannot prevent it.

mod events;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use crate::base::diagnostic::{Code, Diagnostic, Level};
use crate::base::source::Input;
use crate::workspace::build::{Look, Observed};
use crate::workspace::project::Project;
use events::Events;

/// A save is over when no event comes for this long.
const DEBOUNCE: Duration = Duration::from_millis(5);
/// The events of most saves come within this time of each other, so looking any sooner would be wasted.
const USUAL_GAP: Duration = Duration::from_millis(1);
/// Events that go on for this long are more than one save.
const LONGEST_SAVE: Duration = Duration::from_millis(100);
/// One save changes a file, and perhaps its folder and a backup. More is a tool at work.
const MOST_CHANGES_OF_A_SAVE: usize = 3;
/// A tree in which nothing changes for this long has settled.
const SETTLED_AFTER: Duration = Duration::from_millis(250);
/// Git is taken to have crashed, or to be waiting for the user, when its lock is older.
const LONGEST_SWITCH: Duration = Duration::from_secs(15);
const POLL_INTERVAL: Duration = Duration::from_millis(300);
/// Some mounts accept a watch and then send nothing.
const POLL_INTERVAL_WITH_EVENTS: Duration = Duration::from_secs(2);

enum Message {
    Event(notify::Result<notify::Event>),
    Stop,
}

/// The watch was told to end.
pub(crate) struct Stopped;

pub(crate) struct Watcher {
    /// None when it polls.
    events: Option<Events>,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    /// What decides the project's settings.
    settings: Observed,
    /// What the last build read.
    sources: Observed,
    /// Changes that have been seen and not yet handed out.
    changes: Vec<Input>,
    /// Says why it polls, until [`Watcher::take_fallback`] is called.
    fallback: Option<Diagnostic>,
}

impl Watcher {
    pub fn new(polls: bool) -> Watcher {
        let (sender, messages) = channel();
        let (settings, sources, changes, handler) = (Observed::default(), Observed::default(), vec![], sender.clone());
        let mut watcher = Watcher { events: None, sender, messages, settings, sources, changes, fallback: None };
        if !polls {
            match Events::new(move |event| drop(handler.send(Message::Event(event)))) {
                Ok(events) => watcher.events = Some(events),
                Err(error) => watcher.fall_back(&error),
            }
        }
        watcher
    }

    /// A function that ends the watch, from any thread.
    pub fn stopper(&self) -> impl Fn() + Send + 'static {
        let sender = self.sender.clone();
        move || drop(sender.send(Message::Stop))
    }

    /// Call this before reading the settings again, so that a later save of them counts as a change.
    pub fn observe_settings(&mut self, project: &Project) {
        self.settings = Observed::now(project, project.inputs_of_settings());
    }

    /// From now on, waits for a change to what a build has `read`.
    pub fn follow(&mut self, project: &Project, read: Observed) {
        self.sources = read;
        self.renew_watches(project);
    }

    /// What the disk said last.
    pub fn take_look(&mut self) -> Option<Look> {
        self.sources.look.take()
    }

    pub fn take_fallback(&mut self) -> Option<Diagnostic> {
        self.fallback.take()
    }

    /// Whether anything has changed since the last build read it.
    pub fn is_behind(&mut self, project: &Project) -> bool {
        self.look(project);
        !self.changes.is_empty()
    }

    /// The inputs that changed, once the tree has stopped changing.
    pub fn wait(&mut self, project: &Project) -> Result<Vec<Input>, Stopped> {
        let mut is_busy = false;
        self.renew_watches(project);
        self.look(project);
        while self.changes.is_empty() {
            self.renew_watches(project);
            let interval = if self.events.is_some() { POLL_INTERVAL_WITH_EVENTS } else { POLL_INTERVAL };
            match self.receive(interval)? {
                true => is_busy = self.look_after_a_save(project)?,
                false => (is_busy, _) = (false, self.look(project)),
            }
        }
        self.changes.sort_unstable();
        self.changes.dedup();
        let (started, lock) = (Instant::now(), git_lock(&project.root));
        let is_switching = || lock.as_deref().is_some_and(is_held);
        is_busy |= self.changes.len() > MOST_CHANGES_OF_A_SAVE || is_switching();
        while is_busy && started.elapsed() < LONGEST_SWITCH {
            self.pause(SETTLED_AFTER)?;
            is_busy = is_switching() | self.look(project);
        }
        // A stop counts even while the tree never rests.
        self.pause(Duration::ZERO)?;
        Ok(std::mem::take(&mut self.changes))
    }

    /// Whether there is a change that the last look did not find.
    fn look(&mut self, project: &Project) -> bool {
        let known = self.changes.len();
        self.changes.extend(self.settings.refresh(project).into_iter().chain(self.sources.refresh(project)));
        self.changes.len() > known
    }

    fn renew_watches(&mut self, project: &Project) {
        let observed = [&self.settings, &self.sources];
        if let Some(Err(error)) = self.events.as_mut().map(|events| events.follow(&project.root, observed)) {
            self.fall_back(&error);
        }
    }

    fn fall_back(&mut self, cause: &notify::Error) {
        let message = format!("Looking for changes every 0.3 s, since the system will not report them: {cause}");
        (self.events, self.fallback) =
            (None, Some(Diagnostic::new(Code::CannotWatch, message).with_level(Level::Note)));
    }

    /// Whether an event came in time.
    fn receive(&mut self, timeout: Duration) -> Result<bool, Stopped> {
        match self.messages.recv_timeout(timeout) {
            Ok(Message::Event(event)) => {
                if let (Some(events), Ok(event)) = (&mut self.events, event) {
                    events.note(&event);
                }
                Ok(true)
            }
            Err(RecvTimeoutError::Timeout) => Ok(false),
            Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => Err(Stopped),
        }
    }

    /// Looks while it waits for the save to be over, and again if it was not. True if events keep coming.
    fn look_after_a_save(&mut self, project: &Project) -> Result<bool, Stopped> {
        let started = Instant::now();
        while started.elapsed() <= LONGEST_SAVE {
            let over = Instant::now() + DEBOUNCE;
            if !self.receive(USUAL_GAP)? {
                self.look(project);
                if !self.receive(over.saturating_duration_since(Instant::now()))? {
                    return Ok(false);
                }
            }
        }
        self.look(project);
        Ok(true)
    }

    /// Takes the events that are waiting, and those that come within `time`.
    fn pause(&mut self, time: Duration) -> Result<(), Stopped> {
        let end = Instant::now() + time;
        while self.receive(end.saturating_duration_since(Instant::now()))? {}
        Ok(())
    }
}

/// The file that git holds while it changes the working tree around `root`.
fn git_lock(root: &Path) -> Option<PathBuf> {
    let git = root.ancestors().map(|folder| folder.join(".git")).find(|git| git.exists())?;
    // In a linked worktree or a submodule, `.git` is a file that names the folder.
    let folder = match std::fs::read_to_string(&git) {
        Ok(pointer) => git.parent()?.join(pointer.strip_prefix("gitdir:")?.trim()),
        Err(_) => git,
    };
    Some(folder.join("index.lock"))
}

fn is_held(lock: &Path) -> bool {
    let taken = lock.metadata().and_then(|lock| lock.modified());
    taken.is_ok_and(|taken| taken.elapsed().unwrap_or_default() < LONGEST_SWITCH)
}
