#![no_main]

use rotom_build::fuzzing::BINARIES;

libfuzzer_sys::fuzz_target!(init: BINARIES.start(), |input: &[u8]| BINARIES.run(input));
