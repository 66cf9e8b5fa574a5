//! `run` and `check` agree: where a run of a random program ends locked, `check` says so at that line.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::Value;

use super::CAFE;
use crate::support::{Tree, repeats};

const COMMON: &str = "res/field/scripts/scripts_common.s";
const SHARED_SCRIPTS: usize = 3;
/// Flag 0 is never set, and 0x551 is the flag of trainer 1.
const FLAGS: [&str; 3] = ["0", "100", "0x551"];
const VARIABLES: [&str; 3] = ["VAR_RESULT", "VAR_0x8004", "VAR_CAFE_VISITS"];
const RUNS: usize = 3;

struct Generator {
    random: Rng,
    labels: usize,
    routines: String,
}

impl Generator {
    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.random.usize(..words.len())]
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        format!("L{}", self.labels)
    }

    /// A conditional jump or call, but for its label.
    fn test(&mut self, verb: &str) -> String {
        let (flag, variable, value) = (self.pick(&FLAGS), self.pick(&VARIABLES), self.random.u16(..3));
        match self.random.u8(..4) {
            0 => format!("{verb}If{} {flag},", self.pick(&["Set", "Unset"])),
            1 => format!("CheckTrainerFlag 1\n{verb}If {},", self.random.u8(..2)),
            _ => format!("{verb}If{} {variable}, {value},", self.pick(&["Eq", "Ne", "Lt", "Ge"])),
        }
    }

    fn block(&mut self, depth: usize, is_shared: bool) -> String {
        (0..self.random.usize(1..5)).map(|_| self.statement(depth, is_shared) + "\n").collect()
    }

    fn statement(&mut self, depth: usize, is_shared: bool) -> String {
        let (flag, variable, value) = (self.pick(&FLAGS), self.pick(&VARIABLES), self.random.u16(..3));
        match self.random.u8(..if depth == 0 { 12 } else { 18 }) {
            0 => "LockAll".into(),
            1 | 2 => "ReleaseAll".into(),
            3 | 4 => format!("{} {flag}", self.pick(&["SetFlag", "ClearFlag"])),
            5 => format!("{} 1", self.pick(&["SetTrainerFlag", "ClearTrainerFlag"])),
            6 => format!("{} {variable}, {value}", self.pick(&["SetVar", "AddVar"])),
            7 => format!("SetVar {variable}, {}", self.pick(&VARIABLES)),
            8 => format!("SetVar VAR_0x8005, {flag}\nCheckFlagFromVar VAR_0x8005, {variable}"),
            9 => format!("ShowYesNoMenu {variable}"),
            // A list keeps a byte of each value, and 0xFA makes a heading.
            10 => format!(
                "InitLocalTextListMenu 1, 1, 0, {variable}, {}\nAddListMenuEntry 1, {value}\nAddListMenuEntry 1, {}\n\
                 AddListMenuEntry 1, LIST_MENU_BUILDER_HEADER\nShowListMenu",
                self.random.u8(..2),
                self.pick(&["0", "2", "0x101"]),
            ),
            11 if is_shared => "Noop".into(),
            11 => format!("CallCommonScript {}", 2000 + self.random.usize(..SHARED_SCRIPTS)),
            12 | 13 => {
                let (test, routine, body) = (self.test("Call"), self.label(), self.block(depth - 1, is_shared));
                self.routines += &format!("{routine}:\n{body}Return\n");
                format!("{test} {routine}")
            }
            _ => {
                let (test, past, body) = (self.test("GoTo"), self.label(), self.block(depth - 1, is_shared));
                let end = if !is_shared && self.random.bool() { "End\n" } else { "" };
                format!("{test} {past}\n{body}{end}{past}:")
            }
        }
    }

    fn file(&mut self, slots: usize, is_shared: bool) -> String {
        let table: String = (0..slots).map(|slot| format!("ScriptEntry Slot{slot}\n")).collect();
        let mut source = format!("#include \"macros/scrcmd.inc\"\n{table}ScriptEntryEnd\n");
        for slot in 0..slots {
            // `check` trusts a dispatch on a value from elsewhere to list every case, so each variable gets one here.
            let (start, end) = match is_shared {
                true => (String::new(), "ReturnCommonScript\n"),
                false => (VARIABLES.map(|variable| format!("SetVar {variable}, 0\n")).concat() + "LockAll\n", ""),
            };
            source +=
                &format!("Slot{slot}:\n{start}{}{}{end}End\n", self.block(2, is_shared), self.block(2, is_shared));
        }
        source + &std::mem::take(&mut self.routines)
    }
}

fn objects(tree: &Tree, arguments: &[&str]) -> Vec<Value> {
    let run = tree.ok(&[arguments, &["--message-format", "json"]].concat());
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn no_run_ends_locked_where_check_is_silent() {
    let mut generator = Generator { random: Rng::with_seed(7), labels: 0, routines: String::new() };
    let (mut locked, mut silent) = (0, 0);
    for _ in 0..repeats(2) {
        let (tree, slots) = (Tree::fixture("platinum"), 20);
        let source = generator.file(slots, false);
        // Another script of the fixture names these slots.
        let shared = generator.file(SHARED_SCRIPTS, true);
        let shared = shared.replace("Slot1", "Common_GiveItem").replace("Slot2", "Common_BagIsFull");
        tree.write(CAFE, &source).write(COMMON, shared);
        let findings = objects(&tree, &["check"]);
        let is_lock = |it: &&Value| it["code"] == "unreleased-lock" && it["file"] == CAFE;
        let lines: BTreeSet<_> = findings.iter().filter(is_lock).map(|it| it["line"].as_u64().unwrap()).collect();
        for slot in (1..=slots).flat_map(|slot| [slot; RUNS]) {
            let random = &mut generator.random;
            let mut words = format!("run {CAFE} --slot {slot} --set flag:0=1");
            words += &format!(" --set flag:100={} --set trainer:1={}", random.u8(..2), random.u8(..2));
            words.extend((0..40).map(|_| format!(" --choose {}", random.u8(..2))));
            let events = objects(&tree, &Vec::from_iter(words.split(' ')));
            let last = events.iter().rfind(|event| event["name"] == "LockAll" || event["name"] == "ReleaseAll");
            let is_reported = lines.contains(&events.last().unwrap()["line"].as_u64().unwrap());
            let is_locked = last.unwrap()["name"] == "LockAll";
            assert!(is_reported || !is_locked, "{words}\n{source}\n{}", tree.text(COMMON));
            (locked, silent) = (locked + usize::from(is_locked), silent + usize::from(!is_reported));
        }
    }
    assert!(locked >= 20 && silent >= 20, "{locked} runs ended locked, and {silent} where check was silent");
}
