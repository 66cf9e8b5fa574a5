//! Input past a stated limit is refused, and never takes the program down.

use super::{LIGHTHOUSE_BANK, lone_script};
use crate::support::Tree;

#[track_caller]
fn is_refused(source: &str) {
    lone_script("gnu", source).fails(&["--message-format", "short"]).says("error[limit]");
}

fn doubling(first: &str, next: impl Fn(usize) -> String) -> String {
    first.to_owned() + &(1..60).map(next).collect::<String>()
}

#[test]
fn an_include_cycle() {
    is_refused("#include \"a.s\"\n");
    is_refused("#include \"a.s\"\n#include \"a.s\"\n");
}

#[test]
fn a_doubling_define() {
    is_refused(&(doubling("#define D0 1\n", |n| format!("#define D{n} D{0} + D{0}\n", n - 1)) + ".byte D59\n"));
}

#[test]
fn a_doubling_macro() {
    is_refused(&(doubling(".macro M0\n.endm\n", |n| format!(".macro M{n}\nM{0}\nM{0}\n.endm\n", n - 1)) + "M59\n"));
    is_refused(".macro Grow x\nGrow \\x+\\x\n.endm\nGrow 1\n");
    is_refused(".macro Again\nAgain\n.endm\nAgain\n");
}

#[test]
fn macros_that_run_away_do_no_harm_until_they_are_called() {
    const SCRIPT: &str = "res/field/scripts/scripts_boathouse.rotom";
    let tree = Tree::fixture("platinum");
    let macros = doubling(".macro M0\n.byte 0xA5\n.endm\n", |n| format!(".macro M{n}\nM{0}\nM{0}\n.endm\n", n - 1));
    tree.append("asm/macros/scrcmd.inc", &macros).append(SCRIPT, "\nLong:\nM16\nEnd\n").ok(&[]);
    let bytes = tree.bytes("build/res/field/scripts/scr_seq.narc.p/scripts_boathouse");
    assert_eq!(bytes.split(|byte| *byte != 0xA5).map(<[u8]>::len).max(), Some(1 << 16));
    tree.replace(SCRIPT, "M16", "M59").fails(&[]).says("error[limit]");
}

#[test]
fn huge_output() {
    for source in
        [".balign 0x40000000\n", ".space 0x7FFFFFFF\n", ".fill 0x7FFFFFFF, 8, 1\n", ".rept 0x7FFFFFFF\n.endr\n"]
    {
        is_refused(source);
    }
}

#[test]
fn a_huge_file() {
    let tree = lone_script("gnu", "");
    let grow = |path, mib: u64| std::fs::File::create(tree.path(path)).unwrap().set_len(mib << 20).unwrap();
    grow("src/a.s", 9);
    tree.fails(&[]).says("larger than the limit of 8 MiB");
    grow("data", 65);
    tree.write("src/a.s", ".incbin \"../data\"\n").fails(&[]).says("larger than the limit of 64 MiB");
    tree.append("rotom.toml", &"# comment\n".repeat(30_000)).run(&[]).expect(2).says("limit of 256 KiB");
}

#[test]
fn deep_nesting() {
    let (open, close) = ("(".repeat(100_000), ")".repeat(100_000));
    is_refused(&format!(".byte {open}1{close}\n"));
    is_refused(&format!("#if {open}1{close}\n#endif\n"));
    is_refused(&format!("enum {{ A = {open}1{close} }};\n"));
    is_refused(&format!("#define F(x) x\n.byte {}1{}\n", "F(".repeat(10_000), ")".repeat(10_000)));
}

#[test]
fn deep_data_files() {
    let tree = lone_script("gnu", "#include \"bank.h\"\n");
    tree.append("rotom.toml", "text.sources = ['text/{name}.json', 'text/{name}.gmm']\n");
    tree.write("text/one.json", format!("{{\"messages\": {}", "[".repeat(100_000)));
    tree.write("text/two.gmm", format!("<body>{}", "<row>".repeat(100_000)));
    tree.fails(&["--message-format", "short"]).says("one.json:1:").says("two.gmm:1:");
    tree.write("rotom.toml", format!("a = {}", "[".repeat(100_000))).run(&[]).expect(2);
}

#[test]
fn work_that_emits_nothing_counts_too() {
    let waiting: String = (1..10).map(|n| format!(".set a{n}, a{0} + a{0}\n", n - 1)).collect();
    let long = "a".repeat(100_000);
    for body in ["1:", ".set b, a9", ".include \"absent.h\"", &format!(".ifc {long}, b\n.endif")] {
        is_refused(&format!("{waiting}.rept 0x7FFFFFFF\n{body}\n.endr\n"));
    }
    is_refused(&format!(".rept 60000\n.long later\n.endr\n{waiting}.set later, a9\na0:\n"));
    is_refused(&format!("#define F(x) {}\n{}", "x ".repeat(100_000), "F()\n".repeat(100)));
    is_refused(&format!("#define F({}z)\n", (0..255).map(|n| format!("p{n}, ")).collect::<String>()));
    let tree = lone_script("gnu", "#include \"comment.h\"\n".repeat(100));
    tree.write("include/comment.h", format!("//{}", long.repeat(10))).fails(&[]).says("error[limit]");
}

#[test]
fn one_error_repeated_without_end() {
    is_refused(".macro Use\n.long absent\n.endm\n.rept 100000\nUse\n.endr\n");
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    for (path, line) in [
        ("tools/msgenc/charmap.txt", "x@\n"),
        ("res/field/scripts/scripts.order", "scripts_absent_@\n"),
        ("generated/text_banks.txt", "TEXT_BANK_ABSENT_@\n"),
    ] {
        let tree = Tree::fixture("platinum");
        tree.append(path, &(0..3000).map(|n| line.replace('@', &n.to_string())).collect::<String>());
        let said = tree.fails(&["--message-format", "short"]).stderr;
        assert_eq!(said.lines().filter(|line| line.starts_with(path)).count(), 500, "{path}");
    }
}

#[test]
fn a_message_quotes_only_the_ends_of_a_huge_name() {
    let said = lone_script("gnu", "a".repeat(1 << 20)).fails(&[]).says("aaa…aaa").stderr;
    assert!(said.len() < 4000, "{}", said.len());
}

#[test]
fn more_members_than_an_archive_holds() {
    let tree = Tree::fixture("platinum");
    tree.append("res/field/scripts/scripts.order", &"scripts_causeway\n".repeat(1 << 16));
    tree.fails(&[]).says("at most 65535 members").says("scripts.order:65536:1");
}

#[test]
fn a_bank_of_nothing_but_nesting_or_filler() {
    let tree = Tree::fixture("heartgold");
    tree.write("files/msgdata/msg/msg_0000.gmm", format!("<body>{}", "<a>".repeat(100_000)));
    tree.fails(&[]).says("Elements nest deeper than the limit");
    let tree = Tree::fixture("platinum");
    tree.replace(LIGHTHOUSE_BANK, "\"messages\": [", r#""messages": [{"id": "Spaces", "garbage": 4000000000},"#);
    tree.fails(&[]).says("filler is past the limit");
}

#[test]
fn scripts_of_millions_of_words() {
    let tree = Tree::empty();
    tree.write("d.json", include_str!("../../../fixtures/database.json"));
    tree.write("a.rotom", ",".repeat(3_000_001)).write("b.script", "\n".repeat(1_000_001));
    for (file, limit) in [("a.rotom", "3000000 tokens"), ("b.script", "1000000 lines")] {
        tree.fails(&["compile", file, "-o", "a.bin", "-d", "d.json"]).says(limit);
    }
}

#[test]
fn a_doubling_database_macro_called_again_and_again() {
    let entry = |n| format!(r#""m{n}": {{"type": "macro", "params": [], "expansion": ["m{0}", "m{0}"]}}"#, n - 1);
    let entries = (1..=12).map(entry).collect::<Vec<_>>().join(",");
    let first = r#""m0": {"type": "macro", "params": [], "expansion": [""]}"#;
    let last = r#""top": {"type": "macro", "params": [{"name": "n", "type": "u16"}], "expansion": ["m12"]}"#;
    let tree = Tree::empty();
    tree.write(
        "d.json",
        format!(r#"{{"meta": {{"version": "Platinum"}}, "commands": {{{first}, {entries}, {last}}}}}"#),
    );
    // Equal calls would be expanded only once.
    tree.write("a.rotom", format!("script A #1:\n{}", (0..10_000).map(|n| format!("top {n}\n")).collect::<String>()));
    tree.fails(&["compile", "a.rotom", "-o", "a.bin", "-d", "d.json"]).says("limit of 20000000 tokens");
}

#[test]
fn a_broken_header_of_every_script_is_reported_for_itself_alone() {
    const HEADER: &str = "include/constants/scrcmd.h";
    for start in ["/* never closed", "#if (\n#else", ".macro Again\nAgain\n.endm\nAgain"] {
        let said = |settings: &str| {
            let tree = Tree::fixture("platinum");
            tree.write("rotom.toml", settings)
                .write(HEADER, format!("{start}\n{}", tree.text(HEADER).replace("*/", "")));
            tree.fails(&["-q", "--message-format", "short"]).stderr
        };
        let shared = said("");
        assert!(shared.lines().all(|line| line.starts_with(HEADER)), "{shared}");
        assert_eq!(shared, said("assembler.unshared = true"));
    }
}

#[test]
fn a_script_may_be_listed_again_and_again_but_a_bank_only_once() {
    let tree = Tree::fixture("platinum");
    tree.append("res/field/scripts/scripts.order", &"scripts_causeway\n".repeat(30_000)).ok(&[]);
    assert!(tree.text("build/res/field/scripts/scr_seq.naix").contains("#define scripts_causeway_30000 "));
    tree.append("generated/text_banks.txt", "TEXT_BANK_CAUSEWAY\n").fails(&[]).says("is listed twice");
}

#[test]
fn too_much_to_check() {
    let tree = Tree::fixture("platinum");
    tree.append(super::LIGHTHOUSE, &format!(".rept 2600\n.byte 0{}\n.endr\n", ", 0".repeat(99)));
    tree.fails(&["check"]).says("250000 numbers");
}

/// Twelve scripts from `a` to `l` that call `Shared`, each after a warning of its own.
fn scripts_that_share(body: &str) -> Tree {
    let tree = lone_script("gnu", "");
    tree.write("include/shared.h", format!(".macro Shared\n{body}\n.endm\n"));
    for name in 'a'..='l' {
        tree.write(&format!("src/{name}.s"), "#include \"shared.h\"\n#warning here\nShared\n");
    }
    tree
}

#[test]
fn a_build_stops_at_the_first_script_past_a_limit_whatever_the_threads_and_the_cache() {
    let tree = scripts_that_share(".byte 1");
    tree.ok(&[]);
    for name in ["c", "h", "l"] {
        tree.append(&format!("src/{name}.s"), ".macro Again\nAgain\n.endm\nAgain\n");
    }
    let said = tree.fails(&["-q"]).says("the scripts after 'src/c.s' were not built").stderr;
    assert_eq!((said.matches("error[limit]").count(), said.matches("warning[").count()), (1, 3), "{said}");
    for threads in ["1", "2", "12"] {
        assert_eq!(tree.fails(&["-q", "--force", "-j", threads]).stderr, said);
    }
    for name in ["c", "h", "l"] {
        tree.write(&format!("src/{name}.s"), ".byte 2\n");
    }
    tree.ok(&[]);
    assert_eq!([tree.bytes("src/d.bin"), tree.bytes("src/l.bin")], [[1], [2]]);
}

#[test]
fn many_errors_in_one_script_do_not_hide_those_of_the_next() {
    let tree = scripts_that_share("");
    tree.append("src/a.s", &(0..150).map(|n| format!("Absent{n}\n")).collect::<String>())
        .append("src/l.s", "Missing\n");
    tree.fails(&[]).says("Stopping this file").says("'Missing'");
}

#[test]
fn scripts_that_are_too_large_together_count_those_in_the_cache_too() {
    let tree = scripts_that_share(".incbin \"../data\"");
    tree.write("data", vec![0; 5 << 20]).ok(&[]);
    tree.append("src/a.s", "Shared\n");
    let said = tree.fails(&["-q"]).says("limit of 64 MiB in all").says("src/l.s").stderr;
    assert_eq!(tree.fails(&["-q", "--force"]).stderr, said);
}

#[test]
fn scripts_with_errors_count_towards_the_size_that_check_holds() {
    let tree = scripts_that_share(".incbin \"../data\"\nAbsent");
    tree.write("data", vec![0; 6 << 20]);
    tree.fails(&["check"]).says("limit of 64 MiB in all").says("the scripts after 'src/k.s' were not built");
}

#[test]
fn scripts_with_too_much_to_check_together() {
    let tree = scripts_that_share(&format!(".rept 1900\n.byte 0{}\n.endr", ", 0".repeat(99)));
    tree.fails(&["check"]).says("2000000 numbers to follow in all").says("the scripts after 'src/k.s' were not built");
}

#[test]
fn a_script_past_a_limit_is_named_by_every_command_that_it_stops() {
    const RUNAWAY: &str = "res/field/scripts/scripts_runaway.rotom";
    const OTHER: &str = "res/field/scripts/scripts_boathouse.rotom";
    let tree = Tree::fixture("platinum");
    let order = format!("scripts_runaway\n{}", tree.text("res/field/scripts/scripts.order"));
    tree.write("res/field/scripts/scripts.order", order).write(RUNAWAY, "script A #[1-4000000000]:\n    End\n");
    // Its strings would share a bank with the other's, so it is compiled with that one.
    tree.write("rotom.toml", "maps.banks.scripts_runaway = 'boathouse'\n");
    let before = tree.contents();
    for command in [&["check"][..], &["compile", OTHER, "-o", "a.bin"], &["convert", "--to", "asm", OTHER]] {
        let said = tree.fails(&[command, &["-q", "--message-format", "short"]].concat()).stderr;
        assert!(said.starts_with(RUNAWAY) && said.lines().count() == 1, "{command:?}: {said}");
    }
    assert!(tree.contents() == before);
}
