#![no_main]

use rotom_build::fuzzing::PROJECT;

libfuzzer_sys::fuzz_target!(init: PROJECT.start(), |input: &[u8]| PROJECT.run(input));
