use super::*;
use crate::base::game::{Opcode, ScriptId, Slot};
use crate::base::source::{FilePath, MemoryFiles};
use crate::formats::bytecode::{InitScript, Offset, Trigger};
use crate::languages::asm::{self, Environment};
use crate::languages::commands::{Commands, Settings, real};

fn commands() -> Commands {
    let files = MemoryFiles::default().with("commands.json", include_str!("../../../fixtures/database.json"));
    let environment = Environment::new(asm::Settings::default());
    Commands::new(None, &Settings::default(), Some(FilePath::new("commands.json")), &environment, &files).unwrap()
}

#[rustfmt::skip]
const SAMPLE: [u8; 36] = [
    2, 0, 0, 0, 0x13, 0xFD,
    28, 0, 1, 8, 0, 0, 0,       // GoToIf EQUAL, the End
    94, 0, 255, 0, 7, 0, 0, 0,  // ApplyMovement
    2, 0,
    27, 0, 0, 0, 0,             // nothing reaches this Return
    12, 0, 3, 0, 0xFE, 0, 0, 0,
];

#[test]
fn finds_code_and_actions() {
    let commands = commands();
    let script = Script::read(&commands, &SAMPLE).unwrap();
    let flows: Vec<_> = script.instructions.values().map(|one| (one.offset.0, one.flow())).collect();
    assert_eq!(flows, [(6, Flow::Branch(Offset(21))), (13, Flow::Next), (21, Flow::End)]);
    let steps: Vec<_> = script.actions[&Offset(28)].steps(&SAMPLE).map(|step| (step.movement.0, step.count)).collect();
    assert_eq!(steps, [(12, 3), (0xFE, 0)]);
    assert!(script.faults.is_empty() && InitScript::read(&SAMPLE).is_none());
}

#[test]
fn gives_each_fault_its_offset() {
    let commands = commands();
    let first_fault = |bytes: &[u8]| {
        let fault =
            Script::read(&commands, bytes).map_or_else(|fault| fault, |script| *script.faults.values().next().unwrap());
        (fault.offset.0, fault.problem)
    };
    let changed = |at: usize, byte| {
        let mut bytes = SAMPLE;
        bytes[at] = byte;
        first_fault(&bytes)
    };
    assert_eq!(first_fault(&SAMPLE[..3]), (0, Problem::TableCutOff));
    assert_eq!(changed(1, 9), (0, Problem::SlotOutside(Slot(1))));
    assert_eq!(changed(14, 9), (13, Problem::UnknownOpcode(Opcode(0x095E))));
    assert_eq!(changed(12, 0xFF), (6, Problem::TargetOutside("GoToIf".into())));
    assert_eq!(first_fault(&SAMPLE[..10]), (6, Problem::CutOff("GoToIf".into())));
    assert_eq!(first_fault(&SAMPLE[..34]), (28, Problem::UnterminatedAction));
}

#[test]
fn reads_an_init_script() {
    let script = InitScript::read(&[2, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0x40, 7, 0, 3, 0, 0, 0, 0]).unwrap();
    let triggers: Vec<_> = script.entries.iter().map(|entry| entry.trigger).collect();
    assert_eq!(triggers, [Trigger::Transition(ScriptId(1)), Trigger::FrameTable]);
    let rows: Vec<_> = script.rows.iter().map(|row| (row.variable.0, row.value, row.script.0)).collect();
    assert_eq!(rows, [(0x4000, 7, 3)]);
}

/// How many of the files are code. All others have to be init scripts.
fn count_code(commands: &Commands, files: Vec<(String, Vec<u8>)>) -> usize {
    let code = files.iter().filter(|(_, bytes)| !bytes.is_empty() && InitScript::read(bytes).is_none());
    let faults = code.clone().filter_map(|(name, bytes)| match Script::read(commands, bytes) {
        Ok(script) => Some((name, *script.faults.values().next()?)),
        Err(fault) => Some((name, fault)),
    });
    assert_eq!(faults.collect::<Vec<_>>(), []);
    let mut strays = Vec::new();
    for (name, bytes) in code.clone() {
        for instruction in Script::read(commands, bytes).unwrap().instructions.values() {
            let mut variables = instruction.operands().filter(|(operand, _)| operand.kind.needs_variable());
            if variables.any(|(_, value)| commands.variables().get(value.into()).is_none()) {
                strays.push(format!("{name}: {} {:?}", instruction.command.name, instruction.values));
            }
        }
    }
    assert!(strays.is_empty(), "operands that the facts take for variables: {strays:#?}");
    code.count()
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn decodes_every_real_script() {
    let folder = real::decomp("pokediamond").join("files/fielddata/script/scr_seq_release");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let binaries = paths.filter(|path| path.extension().is_some_and(|extension| extension == "bin"));
    let binaries = binaries.map(|path| (path.display().to_string(), std::fs::read(path).unwrap()));
    assert_eq!(count_code(&real::database("diamond_pearl_v2.json"), binaries.collect()), 538);
    for (name, database, count) in [("pokeplatinum", "platinum_v2.json", 575), ("pokeheartgold", "hgss_v2.json", 497)] {
        let (commands, scripts) = real::tree(name);
        assert_eq!(count_code(&commands, scripts.clone()), count, "{name}");
        assert_eq!(count_code(&real::database(database), scripts), count, "{database}");
    }
}
