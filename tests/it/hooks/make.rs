//! The make hook, under real GNU make.

use super::tools::{tool, touched};
use super::{GOLD_BANK, GOLD_SCRIPTS, ODD_FOLDER, ROTOM_SCRIPT, fixture_in};
use crate::support::{Run, Tree, narc_members, repository};

const SCRIPTS_IN_ROM: &str = "files/a/0/1/2";

fn make(tree: &Tree, arguments: &[&str]) -> Run {
    Run::of(tool("make", tree, true).arg("-j4").args(arguments))
}

fn hooked() -> Tree {
    let tree = Tree::fixture("heartgold");
    tree.ok(&["init"]);
    tree
}

/// With `COMPARE` left on, so the archives have the fixture's listed hashes.
fn built() -> Tree {
    let tree = hooked();
    make(&tree, &[]).expect(0);
    tree
}

fn after(tree: &Tree, edit: impl FnOnce(&Tree) -> &Tree) -> Vec<String> {
    let mut files = touched(tree, || drop(make(edit(tree), &["COMPARE=0"]).expect(0)));
    files.retain(|file| file != "build/game.rom" && !file.ends_with(".d"));
    files
}

#[test]
#[ignore = "needs make"]
fn tool_a_second_run_touches_nothing() {
    let tree = built();
    assert_eq!(after(&tree, |tree| tree), [""; 0]);
    assert_eq!(make(&tree, &[]).stderr.matches("Up to date").count(), 1);
}

#[test]
#[ignore = "needs make"]
fn tool_an_inserted_message_reaches_scripts_and_c_in_one_run() {
    let tree = built();
    assert!(tree.text("build/greeting.o").contains("gGreeting = 1"));
    let before = tree.bytes(SCRIPTS_IN_ROM);
    let row = "<row id=\"msg_new\"><language name=\"English\">New.</language></row>\n\t<row ";
    let files = after(&tree, |tree| tree.replace(GOLD_BANK, "<row ", row));
    assert!(tree.text("build/greeting.o").contains("gGreeting = 2"));
    assert_eq!(files.iter().filter(|file| file.ends_with(".o")).collect::<Vec<_>>(), ["build/greeting.o"]);

    let cold = Tree::fixture("heartgold");
    cold.replace(GOLD_BANK, "<row ", row).ok(&[]);
    assert_ne!(tree.bytes(SCRIPTS_IN_ROM), before);
    assert_eq!(tree.bytes(SCRIPTS_IN_ROM), cold.bytes(&format!("{GOLD_SCRIPTS}.narc")));
}

#[test]
#[ignore = "needs make"]
fn tool_rewording_touches_only_the_text() {
    let tree = built();
    let files =
        after(&tree, |tree| tree.replace(GOLD_BANK, "<language name=\"English\">", "<language name=\"English\">Oh. "));
    assert_eq!(files, ["files/a/0/2/7", "files/msgdata/msg.narc", "files/msgdata/msg/msg_0001_T01.bin", GOLD_BANK]);
}

#[test]
#[ignore = "needs make"]
fn tool_events_follow_their_header_and_only_their_index_recompiles_code() {
    let tree = built();
    let files = after(&tree, |tree| tree.append(&format!("{GOLD_SCRIPTS}/event_T01.h"), "\n"));
    let of_kind = |ending| files.iter().filter(|file| file.ends_with(ending)).collect::<Vec<_>>();
    assert_eq!(of_kind(".bin"), ["files/fielddata/eventdata/zone_event/000_T01.bin"]);
    assert_eq!(of_kind(".o"), ["build/events.o"]);
}

#[test]
#[ignore = "needs make"]
fn tool_only_sources_become_members() {
    let tree = built();
    let script = format!("{GOLD_SCRIPTS}/scr_seq_0009.rotom");
    for stray in ["scr_seq_0010.bin", "scr_seq_0009.rotom~", ".#scr_seq_0009.rotom"] {
        tree.write(&format!("{GOLD_SCRIPTS}/{stray}"), "stray");
    }
    let files = after(&tree, |tree| tree.write(&script, ROTOM_SCRIPT));
    assert_eq!(narc_members(&tree.bytes(SCRIPTS_IN_ROM)).len(), 10);
    assert!(files.contains(&"build/script_manager.o".into()), "{files:?}");
    after(&tree, |tree| tree.remove(&script));
    make(&tree, &[]).expect(0);
}

#[test]
#[ignore = "needs make"]
fn tool_compare_and_errors_stop_the_build() {
    let (tree, script) = (built(), format!("{GOLD_SCRIPTS}/scr_seq_0001_T01.s"));
    make(tree.replace(&script, "LockAll", "ReleaseAll"), &[]).expect(2).says("scr_seq_0001_T01.bin: FAILED");
    let files =
        touched(&tree, || drop(make(tree.append(&script, "\tNonsense\n"), &["COMPARE=0"]).expect(2).says("Nonsense")));
    assert_eq!(files, [script]);
}

#[test]
#[ignore = "needs make"]
fn tool_clean_and_tidy_work() {
    let tree = hooked();
    let sources = tree.contents();
    make(&tree, &[]).expect(0);
    assert!(!make(&tree, &["tidy"]).expect(0).stderr.contains("scripts"));
    make(&tree, &[]).expect(0).says("Up to date");
    make(tree.remove(".rotom"), &["clean"]).expect(0);
    assert_eq!(tree.contents().keys().collect::<Vec<_>>(), sources.keys().collect::<Vec<_>>());
    make(&tree, &["-j1", "clean", "all"]).expect(0).says("Built 9 scripts");
}

#[test]
#[ignore = "needs make"]
fn tool_a_dry_run_writes_nothing() {
    let tree = hooked();
    assert_eq!(touched(&tree, || drop(make(&tree, &["-n"]).expect(0).says("cp files/msgdata/msg.narc"))), [""; 0]);
}

#[test]
#[ignore = "needs make"]
fn tool_the_makefiles_defines_are_forwarded() {
    let (tree, script) = (hooked(), format!("{GOLD_SCRIPTS}/scr_seq_0000.s"));
    tree.append(&script, "#if defined(SOULSILVER) && !defined(HEARTGOLD)\n\t.word MARK\n#endif\n");
    let run = make(&tree, &["soulsilver", "COMPARE=0", "CLI_DEFINES=-DMARK=0x01020304"]).expect(0);
    assert!(narc_members(&tree.bytes(SCRIPTS_IN_ROM))[0].windows(4).any(|word| word == [4, 3, 2, 1]));
    assert_eq!(run.stderr.matches("Built").count(), 1);
}

#[test]
#[ignore = "needs make"]
fn tool_a_teammate_without_the_program_keeps_the_stock_rules() {
    let tree = hooked();
    let make = |goal| Run::of(tool("make", &tree, false).args([goal, "COMPARE=0"]));
    make(SCRIPTS_IN_ROM).expect(0);
    assert!(tree.text(SCRIPTS_IN_ROM).starts_with("stand-in pack"));
    tree.write(&format!("{GOLD_SCRIPTS}/scr_seq_0009.rotom"), ROTOM_SCRIPT);
    make("all")
        .expect(2)
        .says("scr_seq_0009.rotom needs rotom-build. Get its .whl file for your system and install that with: pipx");
    make("clean").expect(0);
}

/// The command of `--exec` counts its parent's threads. Make complains when a slot is not given back.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs make"]
fn tool_threads_follow_the_free_job_slots() {
    let tree = Tree::fixture("heartgold");
    let rules = "all: other count\nother: ; @until [ -e done ]; do sleep 0.1; done\n\
                 count: ; +rotom-build --out-dir $(OUT) --exec 'ls /proc/$$PPID/task > threads'; touch done\n";
    tree.write("slots.mk", rules);
    let threads = |jobs: &str| {
        let run = make(&tree, &["-f", "slots.mk", jobs, &format!("OUT=out{jobs}")]).expect(0);
        assert!(!run.stderr.contains("jobserver"), "{}", run.stderr);
        let count = tree.text("threads").lines().count();
        tree.remove("threads").remove("done");
        count
    };
    let has_second_core = std::thread::available_parallelism().unwrap().get() > 1;
    assert_eq!(threads("-j3"), threads("-j2") + usize::from(has_second_core));
}

#[test]
#[ignore = "needs make"]
fn tool_a_scripts_name_is_never_read_as_syntax() {
    let tree = hooked();
    tree.write(&format!("{GOLD_SCRIPTS}/scr_seq_0009_$(error no) #1 5%.rotom"), ROTOM_SCRIPT);
    tree.write("files/fielddata/eventdata/zone_event/notes.json", "{\"header\": \"$(error no)\"}");
    make(&tree, &["COMPARE=0"]).expect(0);
    assert_eq!(narc_members(&tree.bytes(SCRIPTS_IN_ROM)).len(), 10);
    make(&tree, &["clean"]).expect(0);
    assert!(!tree.contents().keys().any(|file| file.ends_with("5%.bin")));
}

#[test]
#[ignore = "needs make"]
fn tool_the_example_makefile_builds_a_fixture() {
    let tree = fixture_in("heartgold", "fixtures/heartgold");
    tree.write("Makefile.example", std::fs::read(repository().join("Makefile.example")).unwrap());
    let make = |arguments: &[&str]| drop(make(&tree, &[&["-f", "Makefile.example"], arguments].concat()).expect(0));
    assert_eq!(touched(&tree, || make(&["-n"])), [""; 0]);
    make(&[]);
    assert_eq!(touched(&tree, || make(&[])), [""; 0]);
    let before = tree.bytes("target/example/game.bin");
    touched(&tree, || {
        tree.replace(&format!("fixtures/heartgold/{GOLD_SCRIPTS}/scr_seq_0001_T01.s"), "LockAll", "ReleaseAll");
        make(&[]);
    });
    assert_ne!(tree.bytes("target/example/game.bin"), before);
    make(&["clean"]);
    assert!(!tree.contents().keys().any(|file| file.starts_with("target/")));
}

#[test]
#[ignore = "needs make"]
fn tool_make_reads_a_depfile_with_odd_paths() {
    let folder = ODD_FOLDER;
    let tree = fixture_in("heartgold", folder);
    let arguments = ["-C", folder, "--out-dir", "../../out", "--only", "text", "--depfile", "../../text.d"];
    tree.write("Makefile", "include text.d\nout/files/msgdata/msg.narc: ; @echo stale\n").ok(&arguments);
    let is_stale = || make(&tree, &["out/files/msgdata/msg.narc"]).expect(0).stdout.starts_with("stale");
    assert!(!is_stale());
    let bank = format!("{folder}/{GOLD_BANK}");
    touched(&tree, || _ = tree.append(&bank, "\n"));
    assert!(is_stale());
    tree.remove(&bank);
    assert!(is_stale());
}

#[test]
#[ignore = "needs make"]
fn tool_a_forks_generated_bank_is_made_first() {
    let tree = hooked();
    let rule =
        "BUILT_GMMS := files/msgdata/msg/msg_0800.gmm\n$(BUILT_GMMS): files/msgdata/msg/msg_0000.gmm ; cp $< $@\n";
    make(tree.append("files/msgdata/msg.mk", rule), &["COMPARE=0"]).expect(0);
    assert_eq!(narc_members(&tree.bytes("files/a/0/2/7")).len(), 7);
}

#[test]
#[ignore = "needs make"]
fn tool_without_depfiles_every_archive_still_counts() {
    let tree = built();
    let files = touched(&tree, || {
        tree.replace(&format!("{GOLD_SCRIPTS}/scr_seq_0001_T01.s"), "LockAll", "ReleaseAll");
        make(&tree, &["COMPARE=0", "NODEP=1"]).expect(0);
    });
    assert!(files.contains(&"build/main.o".into()), "{files:?}");
}
