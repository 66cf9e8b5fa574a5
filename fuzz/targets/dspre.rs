#![no_main]

use rotom_build::fuzzing::DSPRE;

libfuzzer_sys::fuzz_target!(init: DSPRE.start(), |input: &[u8]| DSPRE.run(input));
