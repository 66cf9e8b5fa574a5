//! Times a save under `--watch` until the script is in its archive, beside a plain run after the same save.
//! Uses a copy of pokeplatinum where `ROTOM_DECOMPS` is set, and otherwise a generated tree of its size.

#[allow(dead_code, reason = "the other benchmarks use the rest")]
#[path = "build/tree.rs"]
mod tree;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

const SAVES: usize = 21;
const ARCHIVE: &str = "build/res/field/scripts/scr_seq.narc";
const PATIENCE: Duration = Duration::from_secs(30);

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let root = &folder.path().join("game");
    let name = match std::env::var_os("ROTOM_DECOMPS") {
        Some(decomps) => {
            tree::copy(&Path::new(&decomps).join("pokeplatinum"), root);
            "scripts_twinleaf_town.s"
        }
        None => {
            tree::generate(root, 1);
            "scripts_0.s"
        }
    };
    let script = root.join(tree::SCRIPTS).join(name);
    let cold = tree::time_cold_build(root);
    let builder = || {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rotom-build"));
        command.current_dir(root).args(["--message-format", "json"]).stdout(Stdio::null());
        command
    };

    let mut watch = builder().arg("--watch").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(watch.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("\"watching\"")));
    let watched = time_saves(root, &script, 0x5A5A_0000, || None);
    watch.kill().and_then(|()| watch.wait()).unwrap();
    let plain = time_saves(root, &script, 0x5B5B_0000, || Some(builder().spawn().unwrap()));

    let milliseconds = |time: Duration| time.as_secs_f64() * 1000.0;
    for (what, times) in [("--watch, debounce included", &watched), ("a plain run", &plain)] {
        let (median, worst) = (milliseconds(times[SAVES / 2]), milliseconds(times[SAVES - 1]));
        println!("{name}, {what:<28} median {median:6.1} ms, worst {worst:6.1} ms");
    }
    let [of_plain, of_cold] = [plain[SAVES / 2], cold].map(|other| watched[SAVES / 2].div_duration_f64(other));
    println!(
        "--watch takes {of_plain:.2} of a plain run, and {of_cold:.3} of a cold build ({:.0} ms)",
        milliseconds(cold)
    );
}

/// Each save puts a new number in the script, which the archive then has to hold. Sorted.
fn time_saves(root: &Path, script: &Path, first_mark: u32, after_save: impl Fn() -> Option<Child>) -> Vec<Duration> {
    let (original, archive) = (fs::read_to_string(script).unwrap(), root.join(ARCHIVE));
    let modified = || fs::metadata(&archive).and_then(|file| file.modified()).unwrap();
    let time_save = |mark: u32| {
        sleep(Duration::from_millis(300));
        let (before, temporary) = (modified(), script.with_extension("tmp"));
        let started = Instant::now();
        fs::write(&temporary, format!("{original}\n    .long {mark}\n")).unwrap();
        fs::rename(&temporary, script).unwrap();
        let run = after_save();
        while modified() == before {
            assert!(started.elapsed() < PATIENCE, "the archive was not rebuilt");
            sleep(Duration::from_micros(500));
        }
        let time = started.elapsed();
        assert!(run.is_none_or(|mut run| run.wait().unwrap().success()));
        assert!(fs::read(&archive).unwrap().windows(4).any(|word| word == mark.to_le_bytes()));
        time
    };
    let mut times: Vec<_> = (first_mark..).take(SAVES).map(time_save).collect();
    times.sort();
    times
}
