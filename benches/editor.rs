//! Times the language server in the longest script of pokeplatinum, beside a cold build.
//! Needs `ROTOM_DECOMPS`, and changes nothing there. `ROTOM_REPEATS` is the number of edits.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/it/lsp/client.rs"]
mod client;
#[allow(dead_code, reason = "the other benchmarks use the rest")]
#[path = "build/tree.rs"]
mod tree;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use client::Editor;

const SCRIPTS: &str = "res/field/scripts";
/// It is typed a letter at a time, so most edits leave an error, as they do for an author.
const TYPED: &str = "\n    SetFlag FLAG_HAS_POKEDEX";

fn main() {
    let Some(decomps) = std::env::var_os("ROTOM_DECOMPS") else { return println!("Skipped: ROTOM_DECOMPS is not set") };
    let root = PathBuf::from(decomps).join("pokeplatinum").canonicalize().unwrap();
    let edits: usize = std::env::var("ROTOM_REPEATS").map_or(10_000, |count| count.parse().unwrap());
    let scripts = root.join(SCRIPTS).read_dir().unwrap().map(Result::unwrap);
    let scripts = scripts.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "s"));
    let longest = scripts.max_by_key(|entry| entry.metadata().unwrap().len()).unwrap();
    let path = &format!("{SCRIPTS}/{}", longest.file_name().display());
    let folder = tempfile::tempdir().unwrap();
    tree::copy(&root, &folder.path().join("game"));
    let cold = tree::time_cold_build(&folder.path().join("game"));
    println!("{path}, {edits} edits; a cold build takes {:.0} ms", milliseconds(cold));

    let started = Instant::now();
    let mut editor = Editor::start(&root);
    editor.open(path).diagnostics(path);
    let first = started.elapsed();
    println!("first diagnostics {:6.1} ms, {:.2} cold builds", milliseconds(first), first.div_duration_f64(cold));

    let (mut line, mut times) = ("LockAll".to_owned(), [const { Vec::new() }; 4]);
    for step in 0..edits {
        let typed = format!("LockAll{}", &TYPED[..step % (TYPED.len() + 1)]);
        let (time, found) = timed(|| editor.edit(path, &line, &typed).diagnostics(path));
        // Only a script that compiles is linted.
        times[usize::from(found.iter().any(|it| it["severity"] == 1))].push(time);
        line = typed;
        if step % 7 == 0 {
            times[2].push(timed(|| editor.ask("completion", path, &format!("{line}|"))).0);
            let name = ["|LockAll", "Message |", "SetFlag |", "|VAR_RESULT"][step % 4];
            times[3].push(timed(|| editor.ask("hover", path, name)).0);
        }
    }
    for (what, mut times) in ["edit that compiles", "edit with an error", "completion", "hover"].into_iter().zip(times)
    {
        times.sort();
        let (median, slow) = (milliseconds(times[times.len() / 2]), times[times.len() * 95 / 100]);
        let share = slow.div_duration_f64(cold);
        println!(
            "{what:<18} median {median:5.1} ms, 95th percentile {:5.1} ms, {share:.3} cold builds",
            milliseconds(slow)
        );
    }
    println!("peak memory {:.0} MB", editor.peak_megabytes());
}

fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let started = Instant::now();
    let result = work();
    (started.elapsed(), result)
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}
