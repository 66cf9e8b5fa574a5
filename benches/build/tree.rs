//! A made-up tree with Platinum's layout and about its size.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use fastrand::Rng;

pub const SCRIPTS: &str = "res/field/scripts";
pub const COMMON_HEADER: &str = "include/constants/set_0.h";

const HEADERS: usize = 100;
const DEFINES_A_HEADER: usize = 130;
const COMMANDS: usize = 960;
const CODE_SCRIPTS: usize = 575;
const INIT_SCRIPTS: usize = 549;
const BANKS: usize = 685;
const MESSAGES_A_BANK: usize = 45;
const ROUTINES_A_SCRIPT: usize = 12;

/// `files` multiplies the number of scripts and banks.
pub fn generate(root: &Path, files: usize) {
    let mut random = Rng::with_seed(1);
    let write = |path: &str, text: String| {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    };
    for set in 0..HEADERS {
        let defines =
            lines(DEFINES_A_HEADER, |n| format!("#define SET_{set}_CONSTANT_{n} {}", set * DEFINES_A_HEADER + n));
        write(
            &format!("include/constants/set_{set}.h"),
            format!("#ifndef SET_{set}_H\n#define SET_{set}_H\n{defines}#endif\n"),
        );
    }
    write("asm/macros/scrcmd.inc", macros());
    let charmap =
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/platinum/tools/msgenc/charmap.txt"));
    write("tools/msgenc/charmap.txt", charmap.unwrap());
    write("include/data/map_headers.h", String::new());

    for number in 0..BANKS * files {
        write(&format!("res/text/bank_{number}.json"), bank(number, MESSAGES_A_BANK, &mut random));
    }
    write("generated/text_banks.txt", lines(BANKS * files, |number| format!("TEXT_BANK_BANK_{number}")));

    let (code, all) = (CODE_SCRIPTS * files, (CODE_SCRIPTS + INIT_SCRIPTS) * files);
    for number in 0..all {
        let init =
            || "#include \"macros/scrcmd.inc\"\n    Command1 2\n    Command2 1, 0\n    .balign 4, 0\n".to_owned();
        write(
            &format!("{SCRIPTS}/scripts_{number}.s"),
            if number < code { script(number, ROUTINES_A_SCRIPT) } else { init() },
        );
    }
    write(&format!("{SCRIPTS}/scripts.order"), lines(all, |number| format!("scripts_{number}")));
}

fn lines(count: usize, mut line: impl FnMut(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

fn macros() -> String {
    let mut text = lines(HEADERS, |set| format!("#include \"constants/set_{set}.h\""));
    for opcode in 0..COMMANDS {
        let parameters: Vec<_> = (0..opcode % 3).map(|n| format!("operand{n}")).collect();
        let operands = lines(parameters.len(), |n| format!("    .short \\operand{n}"));
        writeln!(
            text,
            "    .macro Command{opcode} {}\n    .short {opcode}\n{operands}    .endm\n",
            parameters.join(", ")
        )
        .unwrap();
    }
    text + r"
    .macro Entry label
    .long \label-.-4
    .endm
    .macro Say message
    .short 44
    .byte \message
    .endm
    .macro BranchIfEqual variable, value, label
    .if ((\value >= 0x4000 && \value <= 0x4120) || (\value >= 0x8000 && \value <= 0x800D))
    Command20 \variable, \value
    .else
    Command17 \variable, \value
    .endif
    .short 28
    .byte 1
    .long \label-.-4
    .endm
"
}

pub fn script(number: usize, routines: usize) -> String {
    let mut random = Rng::with_seed(number as u64);
    let mut text = format!("#include \"macros/scrcmd.inc\"\n#include \"res/text/bank/bank_{number}.h\"\n\n");
    text += &lines(routines.div_ceil(3), |slot| format!("    Entry Script{number}_Routine{}", slot * 3));
    for routine in 0..routines {
        let constant =
            |random: &mut Rng| format!("SET_{}_CONSTANT_{}", random.usize(..HEADERS), random.usize(..DEFINES_A_HEADER));
        let commands = lines(6, |_| {
            let opcode = random.usize(..COMMANDS);
            let operands: Vec<_> = (0..opcode % 3).map(|_| constant(&mut random)).collect();
            format!("    Command{opcode} {}", operands.join(", "))
        });
        let (message, value, target) =
            (random.usize(..MESSAGES_A_BANK), constant(&mut random), random.usize(..routines));
        writeln!(text, "\nScript{number}_Routine{routine}:\n{commands}    Say Bank{number}_Text{message}").unwrap();
        writeln!(text, "    BranchIfEqual 0x800C, {value}, Script{number}_Routine{target}\n    Command0").unwrap();
    }
    text + "    .balign 4, 0\n"
}

pub fn bank(number: usize, messages: usize, random: &mut Rng) -> String {
    const WORDS: [&str; 8] = ["the", "tide", "comes", "in", "before", "our", "little", "ferry"];
    let mut line = || (0..6).map(|_| WORDS[random.usize(..WORDS.len())]).collect::<Vec<_>>().join(" ");
    let messages = (0..messages).map(|message| {
        serde_json::json!({"id": format!("Bank{number}_Text{message}"), "en_US": [line() + "\n", line() + "."]})
    });
    format!("{:#}\n", serde_json::json!({"key": number % 0xFFFF, "messages": messages.collect::<Vec<_>>()}))
}

/// A real tree, without its history and its outputs.
pub fn copy(from: &Path, to: &Path) {
    let skipped = [".git", ".rotom", "build"].map(|name| from.join(name));
    for entry in walkdir::WalkDir::new(from).into_iter().filter_entry(|entry| !skipped.contains(&entry.path().into())) {
        let entry = entry.unwrap();
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(target).unwrap();
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

/// Moves a folder out of the way. Deleting it would time ext4, which looks past newly freed inodes one by one.
pub fn set_aside(root: &Path, folder: &str) {
    drop(fs::rename(root.join(folder), root.with_file_name(format!("old-{}", fastrand::u64(..)))));
}

/// The median. `root` has to be inside a folder of the benchmark's own.
pub fn time_cold_build(root: &Path) -> Duration {
    const BUILDS: usize = 11;
    let build = |_| {
        ["build", ".rotom"].into_iter().for_each(|made| set_aside(root, made));
        let (mut command, started) = (Command::new(env!("CARGO_BIN_EXE_rotom-build")), Instant::now());
        assert!(command.arg("--quiet").current_dir(root).status().unwrap().success());
        started.elapsed()
    };
    let mut times: Vec<_> = (0..BUILDS).map(build).collect();
    times.sort();
    times[BUILDS / 2]
}
