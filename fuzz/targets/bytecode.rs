#![no_main]

use rotom_build::fuzzing::BYTECODE;

libfuzzer_sys::fuzz_target!(init: BYTECODE.start(), |input: &[u8]| BYTECODE.run(input));
