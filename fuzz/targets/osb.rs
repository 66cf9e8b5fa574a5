#![no_main]

use rotom_build::fuzzing::OSB;

libfuzzer_sys::fuzz_target!(init: OSB.start(), |input: &[u8]| OSB.run(input));
