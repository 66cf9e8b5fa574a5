//! What the targets in `fuzz/` run: each feeds one group of parsers and checks what must always hold.

mod armips;
mod binary;
mod fixture;
mod project;
mod script;
mod text;

use std::path::Path;

use crate::base::diagnostic::{Diagnostic, Report};
use crate::base::source::{Files, Source};

/// An input is one byte that chooses a reader, and then that reader's file.
pub struct Target(&'static [Reader]);

struct Reader {
    read: fn(&[u8]),
    /// Valid files for the fuzzer to start from.
    seeds: fn() -> Vec<Vec<u8>>,
}

pub const ASSEMBLY: Target = Target(script::ASSEMBLY);
pub const ARMIPS: Target = Target(armips::READERS);
pub const ROTOM: Target = Target(script::ROTOM);
pub const DSPRE: Target = Target(script::DSPRE);
pub const OSB: Target = Target(script::OSB);
pub const TEXT: Target = Target(text::READERS);
pub const BINARIES: Target = Target(binary::CONTAINERS);
pub const BYTECODE: Target = Target(binary::BYTECODE);
pub const PROJECT: Target = Target(project::READERS);

impl Target {
    /// Writes the seeds into the corpus, which is the first folder on libFuzzer's command line.
    pub fn start(&self) {
        // Coverage has to come from the thread that libFuzzer runs.
        rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
        let seeds = self.seeds();
        let Some(corpus) = std::env::args_os().skip(1).find(|argument| Path::new(argument).is_dir()) else { return };
        for (number, seed) in seeds.iter().enumerate() {
            std::fs::write(Path::new(&corpus).join(format!("seed-{number}")), seed).unwrap();
        }
    }

    pub fn run(&self, input: &[u8]) {
        if let Some((choice, file)) = input.split_first() {
            (self.0[usize::from(*choice) % self.0.len()].read)(file);
        }
    }

    fn seeds(&self) -> Vec<Vec<u8>> {
        let inputs = |(choice, reader): (u8, &Reader)| {
            let files = (reader.seeds)();
            assert!(!files.is_empty(), "reader {choice} has no seed");
            files.into_iter().map(move |file| [vec![choice], file].concat())
        };
        (0..).zip(self.0).flat_map(inputs).collect()
    }
}

fn source(path: &str, file: &[u8]) -> Source {
    Source::new(path.into(), file)
}

/// Every diagnostic has to be printable. The last two stand for the rest, since printing is slow.
fn show(diagnostics: &[Diagnostic], files: &dyn Files) {
    diagnostics.iter().rev().take(2).for_each(|diagnostic| render(&Report::new(diagnostic, files)));
}

fn show_in(diagnostics: &[Diagnostic], source: &Source) {
    diagnostics.iter().rev().take(2).for_each(|diagnostic| render(&Report::in_source(diagnostic, source)));
}

fn render(report: &Report) {
    assert!(report.human(&|path| path.to_string()).contains(report.code.name()));
    for line in [report.short(&|path| path.to_string()), report.github(&|path| path.to_string())] {
        assert!(!line.contains(['\n', '\r']), "{line:?}");
    }
}

#[test]
fn every_target_takes_its_seeds_whole_and_cut_short() {
    for target in [ASSEMBLY, ARMIPS, ROTOM, DSPRE, OSB, TEXT, BINARIES, BYTECODE, PROJECT] {
        for seed in target.seeds() {
            target.run(&seed);
            target.run(&seed[..seed.len() / 2]);
        }
    }
}
