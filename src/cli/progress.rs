//! A progress bar, on a terminal, for a build that proves slow.

use std::io::IsTerminal;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::console::{Console, Format};
use crate::workspace::build::Progress;

const PATIENCE: Duration = Duration::from_millis(500);
const FRAME: Duration = Duration::from_millis(50);

pub(super) fn with_bar<T>(console: &Console, work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    if console.is_quiet || console.format != Format::Human || !std::io::stderr().is_terminal() {
        return work(progress);
    }
    std::thread::scope(|scope| {
        let (_running, ended) = channel::<()>();
        scope.spawn(move || {
            let is_running = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if !is_running(PATIENCE) {
                return;
            }
            let style = ProgressStyle::with_template("Building {bar:40} {pos}/{len}").expect("the template is valid");
            let bar = ProgressBar::no_length().with_style(style);
            while is_running(FRAME) {
                bar.set_length(progress.total.load(Ordering::Relaxed) as u64);
                bar.set_position(progress.done.load(Ordering::Relaxed) as u64);
            }
            bar.finish_and_clear();
        });
        work(progress)
    })
}
