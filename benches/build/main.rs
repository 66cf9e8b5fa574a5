//! Times builds of a generated, game-sized tree beside `arm-none-eabi-gcc` and ninja on the same scripts.

mod cost;
#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod tree;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use cost::{Cost, measure, middle, ratio, show, show_growth};
use tree::{COMMON_HEADER, SCRIPTS, set_aside};

const RUNS: usize = 11;

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let root = &folder.path().join("game");
    tree::generate(root, 1);

    let cold = cold_build(root);
    let baseline = gcc_with_ninja(root);
    show("gcc and objcopy under ninja, scripts only", baseline, "");
    show("cold, scripts and text", cold, &format!("{:.0} times faster", ratio(baseline, cold)));
    let floor = write_outputs_again(root);
    show("the same outputs, only written", floor, &format!("{:.0}% of cold", 100.0 * ratio(floor, cold)));

    settle(root);
    // In turns, since each takes less time than a hiccup of the machine.
    let (ninja, idle): (Vec<_>, Vec<_>) =
        (0..10 * RUNS).map(|_| (measure(ninja(root)), measure(builder(root)))).unzip();
    let (ninja, idle) = (middle(ninja), middle(idle));
    show("ninja with nothing to do", ninja, "");
    show("nothing to do", idle, &format!("{:.2} of ninja's", ratio(idle, ninja)));
    let script = root.join(SCRIPTS).join("scripts_0.s");
    show("one edited script", median(|| append(&script, "    Command0\n"), || builder(root)), "");
    let header = median(|| append(&root.join(COMMON_HEADER), "\n"), || builder(root));
    show("a header of every script", header, &format!("{:.2} of cold", ratio(header, cold)));

    let large = &folder.path().join("large");
    tree::generate(large, 10);
    show_growth("ten times the files", cold, cold_build(large));
    let [long, longer] = [2_000, 20_000].map(|routines| {
        fs::write(&script, tree::script(0, routines)).unwrap();
        median(|| append(&script, "    Command0\n"), || builder(root))
    });
    show_growth("a script ten times as long", long, longer);
    fs::write(&script, tree::script(0, 1)).unwrap();
    let [long, longer] = [4_000, 40_000].map(|messages| {
        let bank = root.join("res/text/bank_0.json");
        fs::write(&bank, tree::bank(0, messages, &mut fastrand::Rng::with_seed(1))).unwrap();
        median(|| append(&bank, "\n"), || builder(root))
    });
    show_growth("a bank ten times as long", long, longer);
}

fn builder(root: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rotom-build"));
    command.arg("-q").current_dir(root);
    command
}

fn ninja(root: &Path) -> Command {
    let mut command = Command::new("ninja");
    command.arg(format!("-j{}", rayon::current_num_threads())).current_dir(root).stdout(Stdio::null());
    command
}

fn median(mut prepare: impl FnMut(), command: impl Fn() -> Command) -> Cost {
    median_of(|| {
        prepare();
        measure(command())
    })
}

fn median_of(run: impl FnMut() -> Cost) -> Cost {
    middle(std::iter::repeat_with(run).take(RUNS).collect())
}

fn cold_build(root: &Path) -> Cost {
    median(|| ["build", ".rotom"].into_iter().for_each(|folder| set_aside(root, folder)), || builder(root))
}

/// Lets the timestamps grow old enough to be trusted.
fn settle(root: &Path) {
    measure(builder(root));
    std::thread::sleep(Duration::from_secs(3));
    measure(builder(root));
}

fn append(file: &Path, more: &str) {
    fs::write(file, fs::read_to_string(file).unwrap() + more).unwrap();
}

/// Uses the bank headers of our own build, and checks that both give the same bytes.
fn gcc_with_ninja(root: &Path) -> Cost {
    let order = fs::read_to_string(root.join(SCRIPTS).join("scripts.order")).unwrap();
    let rule = "rule script\n  command = arm-none-eabi-gcc -x assembler-with-cpp -Iinclude -Iasm -Ibuild -MD -MF $out.d -MT $out \
        -c $in -o $out.o && arm-none-eabi-objcopy -O binary $out.o $out\n  depfile = $out.d\n  deps = gcc\n";
    let edges: String = order.lines().map(|name| format!("build gcc/{name}: script {SCRIPTS}/{name}.s\n")).collect();
    fs::write(root.join("build.ninja"), rule.to_owned() + &edges).unwrap();
    let cost = measure(ninja(root));
    for name in order.lines() {
        let [theirs, ours] = ["gcc", "build/res/field/scripts/scr_seq.narc.p"]
            .map(|folder| fs::read(root.join(folder).join(name)).unwrap());
        assert!(theirs == ours, "{name} differs");
    }
    cost
}

/// The file system's share of a cold build.
fn write_outputs_again(root: &Path) -> Cost {
    let files =
        walkdir::WalkDir::new(root.join("build")).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let copy = |path: &Path| root.join("floor").join(path.strip_prefix(root).unwrap());
    let outputs: Vec<(PathBuf, Vec<u8>)> =
        files.map(|entry| (copy(entry.path()), fs::read(entry.path()).unwrap())).collect();
    let folders: std::collections::BTreeSet<_> = outputs.iter().filter_map(|(path, _)| path.parent()).collect();
    median_of(|| {
        set_aside(root, "floor");
        let started = Instant::now();
        folders.iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
        outputs.par_iter().for_each(|(path, content)| fs::write(path, content).unwrap());
        Cost { time: started.elapsed(), megabytes: 0.0 }
    })
}
