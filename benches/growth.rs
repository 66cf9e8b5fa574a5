//! Times `check`, `convert --readable`, `fmt` and the language server's start on pokeplatinum, and on a copy that
//! has each of its maps, scripts and banks ten times. Needs `ROTOM_DECOMPS`, and changes nothing there.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/it/lsp/client.rs"]
mod client;
#[path = "build/cost.rs"]
mod cost;
#[allow(dead_code, reason = "the other benchmarks use the rest")]
#[path = "build/tree.rs"]
mod tree;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use cost::{Cost, measure, middle, show, show_growth};
use tree::SCRIPTS;

const RUNS: usize = 3;
const OPENED: &str = "res/field/scripts/scripts_twinleaf_town.s";

fn main() {
    let Some(decomps) = std::env::var_os("ROTOM_DECOMPS") else { return println!("Skipped: ROTOM_DECOMPS is not set") };
    let folder = tempfile::tempdir().unwrap();
    let roots = ["small", "large"].map(|name| folder.path().join(name));
    roots.iter().for_each(|root| tree::copy(&PathBuf::from(&decomps).join("pokeplatinum"), root));
    multiply(&roots[1], 10);

    let compare = |what: &str, runs: usize, cost: &dyn Fn(&Path) -> Cost| {
        let (small, large): (Vec<_>, Vec<_>) = (0..runs).map(|_| (cost(&roots[0]), cost(&roots[1]))).unzip();
        let (small, large) = (middle(small), middle(large));
        show(what, small, "");
        show_growth("  ten times the game", small, large);
    };
    compare("check", RUNS, &|root| run(root, &["check"]));
    compare("the server's first diagnostics", RUNS, &start_server);
    compare("convert --readable", 1, &|root| run(root, &["convert", "--readable"]));
    compare("fmt", RUNS, &|root| run(root, &["fmt"]));
}

fn run(root: &Path, arguments: &[&str]) -> Cost {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rotom-build"));
    command.args(arguments).current_dir(root).stderr(Stdio::null());
    measure(command)
}

fn start_server(root: &Path) -> Cost {
    let (started, mut editor) = (Instant::now(), client::Editor::start(root));
    editor.open(OPENED).diagnostics(OPENED);
    Cost { time: started.elapsed(), megabytes: editor.peak_megabytes() }
}

/// Each copy of a map has a script, an init script, a bank and events of its own.
fn multiply(root: &Path, times: usize) {
    let read = |path: &str| fs::read_to_string(root.join(path)).unwrap();
    let write = |path: &str, text: String| fs::write(root.join(path), text).unwrap();
    let (order, table_path) = (format!("{SCRIPTS}/scripts.order"), "include/data/map_headers.h");
    let (scripts, banks, table) = (read(&order), read("generated/text_banks.txt"), read(table_path));
    let (start, end) = (table.find("    [MAP_HEADER_").unwrap(), table.rfind("};").unwrap());
    let (mut all_scripts, mut all_banks, mut rows, mut maps) =
        (scripts.clone(), banks.clone(), String::new(), String::new());
    for copy in 1..times {
        for name in scripts.lines() {
            let own_bank = format!("bank/{}", name.trim_start_matches("scripts_"));
            let text = read(&format!("{SCRIPTS}/{name}.s"))
                .replace(&format!("{own_bank}.h"), &format!("{own_bank}_v{copy}.h"));
            write(&format!("{SCRIPTS}/{name}_v{copy}.s"), text);
            all_scripts += &format!("{name}_v{copy}\n");
        }
        for symbol in banks.lines() {
            let path = format!("res/text/{}", symbol.trim_start_matches("TEXT_BANK_").to_lowercase());
            if fs::copy(root.join(format!("{path}.json")), root.join(format!("{path}_v{copy}.json"))).is_ok() {
                all_banks += &format!("{symbol}_V{copy}\n");
            }
        }
        for line in table[start..end].lines() {
            let value = line.trim().trim_end_matches(',').rsplit(' ').next().unwrap();
            if let Some((map, _)) = line.trim().strip_prefix('[').and_then(|rest| rest.split_once(']')) {
                maps += &format!("{map}_V{copy}\n");
                rows += &line.replace(']', &format!("_V{copy}]"));
            } else if value.starts_with("TEXT_BANK_") {
                rows += &line.replace(',', &format!("_V{copy},"));
            } else if value.starts_with("scripts_") || value.starts_with("events_") {
                let events = |name: &str| root.join(format!("res/field/events/{name}.json"));
                drop(fs::copy(events(value), events(&format!("{value}_v{copy}"))));
                rows += &line.replace(',', &format!("_v{copy},"));
            } else {
                rows += line;
            }
            rows.push('\n');
        }
    }
    write(&order, all_scripts);
    write("generated/text_banks.txt", all_banks);
    write(table_path, [&table[..end], &rows, &table[end..]].concat());
    let list = "generated/map_headers.txt";
    write(list, read(list).replacen("MAP_HEADER_COUNT\n", &format!("{maps}MAP_HEADER_COUNT\n"), 1));
}
