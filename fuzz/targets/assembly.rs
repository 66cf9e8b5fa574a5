#![no_main]

use rotom_build::fuzzing::ASSEMBLY;

libfuzzer_sys::fuzz_target!(init: ASSEMBLY.start(), |input: &[u8]| ASSEMBLY.run(input));
