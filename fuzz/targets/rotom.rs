#![no_main]

use rotom_build::fuzzing::ROTOM;

libfuzzer_sys::fuzz_target!(init: ROTOM.start(), |input: &[u8]| ROTOM.run(input));
