#![no_main]

use rotom_build::fuzzing::TEXT;

libfuzzer_sys::fuzz_target!(init: TEXT.start(), |input: &[u8]| TEXT.run(input));
