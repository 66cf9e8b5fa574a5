#![no_main]

use rotom_build::fuzzing::ARMIPS;

libfuzzer_sys::fuzz_target!(init: ARMIPS.start(), |input: &[u8]| ARMIPS.run(input));
