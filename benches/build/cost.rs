//! The time and memory that a run takes.

use std::process::Command;
use std::time::{Duration, Instant};

use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    pub time: Duration,
    pub megabytes: f64,
}

pub fn show(what: &str, cost: Cost, remark: &str) {
    println!("{what:<44} {:>10.1} ms {:>6.0} MB  {remark}", cost.time.as_secs_f64() * 1000.0, cost.megabytes);
}

pub fn show_growth(what: &str, small: Cost, large: Cost) {
    let remark =
        format!("{:.1} times the time, {:.1} times the memory", ratio(large, small), large.megabytes / small.megabytes);
    show(what, large, &remark);
}

pub fn ratio(one: Cost, other: Cost) -> f64 {
    one.time.div_duration_f64(other.time)
}

pub fn measure(mut command: Command) -> Cost {
    let started = Instant::now();
    let usage = command.spawn().and_then(|child| child.wait4()).unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(usage.status.success(), "{command:?} failed");
    Cost { time: started.elapsed(), megabytes: usage.rusage.maxrss as f64 / 1e6 }
}

pub fn middle(mut costs: Vec<Cost>) -> Cost {
    costs.sort_by_key(|cost| cost.time);
    costs[costs.len() / 2]
}
