//! What a conversion keeps beyond the bytes of one build: comments, links, lists, and the meaning under `-D`.

use super::{CAUSEWAY, EXTRA, PLATINUM, archives, heartgold_script, lines};
use crate::support::Tree;

const LATIN_1: &[u8] = b"// Caf\xE9 cr\xE8me\n";

fn has(tree: &Tree, path: &str, part: &[u8]) -> bool {
    tree.bytes(path).windows(part.len()).any(|window| window == part)
}

fn add(tree: &Tree, path: &str, more: &[u8]) {
    tree.write(path, [&tree.bytes(path)[..], more].concat());
}

#[test]
fn a_comment_in_another_encoding_goes_there_and_back() {
    let (tree, [asm, rotom]) = (Tree::fixture("platinum"), ["s", "rotom"].map(|ending| format!("{CAUSEWAY}.{ending}")));
    let list = format!("{PLATINUM}/meson.build");
    add(&tree, &asm, LATIN_1);
    add(&tree, &list, b"# Caf\xE9\n");
    let built = archives(&tree);
    tree.ok(&["convert", &asm]);
    assert!(has(&tree, &rotom, LATIN_1) && has(&tree, &list, b"causeway.rotom") && has(&tree, &list, b"\xE9"));
    tree.ok(&["convert", "--to", "asm", "--keep", &rotom]);
    assert!(has(&tree, &rotom, LATIN_1) && has(&tree, &asm, LATIN_1) && archives(&tree) == built);
}

#[test]
fn giving_up_a_kept_original_changes_only_the_line_that_pairs_them() {
    let (tree, [asm, rotom]) = (Tree::fixture("platinum"), ["s", "rotom"].map(|ending| format!("{CAUSEWAY}.{ending}")));
    tree.ok(&["convert", "--keep", &asm]);
    let rest = tree.text(&rotom).split_once('\n').unwrap().1.to_owned();
    add(tree.replace(&rotom, "\"\n", "\" // Why.\n"), &rotom, LATIN_1);
    tree.ok(&["convert", &asm]);
    assert_eq!(tree.bytes(&rotom), [b"// Why.\n", rest.as_bytes(), LATIN_1].concat());
}

#[test]
fn a_line_that_starts_with_a_hash_and_is_no_directive_is_a_comment() {
    let tree = Tree::fixture("heartgold");
    tree.write(&format!("{EXTRA}.s"), heartgold_script("# a remark, isn't it | #---- | # | End"));
    let built = archives(&tree);
    tree.ok(&["convert", &format!("{EXTRA}.s")]);
    let words: Vec<_> = tree.text(&format!("{EXTRA}.rotom")).lines().map(|line| line.trim().to_owned()).collect();
    assert!(words.ends_with(&["// a remark, isn't it", "//----", "//", "End"].map(String::from)), "{words:?}");
    assert!(archives(&tree) == built);
}

#[test]
fn what_the_assembler_passes_over_does_not_stop_a_conversion() {
    let tree = Tree::fixture("platinum");
    let code = tree.replace(
        &format!("{CAUSEWAY}.s"),
        "    LockAll\n",
        "    .eqv ONE, 1\n    .print \"Hi\"\n    SetVar 0x8004, ONE\n",
    );
    let built = archives(code.append(&format!("{CAUSEWAY}.s"), "    .end\nNotes to self.\n"));
    tree.ok(&["convert", &format!("{CAUSEWAY}.s")]);
    assert!(tree.text(&format!("{CAUSEWAY}.rotom")).contains("// Notes to self.\n") && archives(&tree) == built);
}

#[test]
fn a_new_name_joins_mesons_list_and_no_comment() {
    let (tree, list) = (Tree::fixture("platinum"), format!("{PLATINUM}/meson.build"));
    let old = "    # 'scripts_old.s',\n    # 'scripts_boathouse.s', isn't ready\n)";
    tree.replace(&list, "saltmarsh_town.s',\n)", &format!("saltmarsh_town.s', # The last.\n{old}")).ok(&["init"]);
    tree.ok(&["convert", "--to", "asm"]);
    let new = "# The last.\n    'scripts_boathouse.s',\n    'scripts_init_boathouse.s',\n";
    assert!(tree.text(&list).contains(&format!("{new}{old}")), "{}", tree.text(&list));
}

#[cfg(unix)]
#[test]
fn a_link_and_its_target_stay() {
    let (tree, twin) = (Tree::fixture("platinum"), format!("{PLATINUM}/twin.s"));
    tree.link(&twin, "scripts_causeway.s").append(&format!("{PLATINUM}/scripts.order"), "twin\n");
    let built = archives(&tree);
    tree.fails(&["convert", &format!("{CAUSEWAY}.s")]).says("where the link");
    tree.fails(&["convert", &twin]).says("is a link to");
    tree.fails(&["convert"]);
    assert!(tree.path(&twin).is_symlink() && tree.exists(&format!("{PLATINUM}/scripts_lighthouse.rotom")));
    tree.ok(&["convert", "--keep", &format!("{CAUSEWAY}.s")]);
    assert!(archives(&tree) == built);
}

#[test]
fn a_script_that_another_includes_stays() {
    let tree = Tree::fixture("platinum");
    tree.write(&format!("{PLATINUM}/twin.s"), "#include \"scripts_causeway.s\"\n");
    let built = archives(tree.append(&format!("{PLATINUM}/scripts.order"), "twin\n"));
    tree.fails(&["convert", &format!("{CAUSEWAY}.s")]).says("is included by");
    assert!(archives(&tree) == built);
}

#[test]
fn a_merge_conflict_is_named_and_its_file_is_left_alone() {
    let conflict = "<<<<<<< ours\n=======\n>>>>>>> theirs\n";
    for file in [&format!("{CAUSEWAY}.s"), &format!("{PLATINUM}/meson.build"), "include/constants/menu.h"] {
        let tree = Tree::fixture("platinum");
        let before = tree.append(file, conflict).contents();
        tree.fails(&["convert", &format!("{CAUSEWAY}.s")]).says("error[conflict-marker]").says(", 1 error");
        assert!(tree.contents() == before, "{file}");
    }
}

fn with_versions(code: &str) -> Tree {
    let tree = Tree::fixture("heartgold");
    let header = "#ifndef VERSIONS_H | #define VERSIONS_H | #ifdef SOULSILVER | #define IS_SS 1 | #define MASCOT 250
        | #include \"constants/ss.h\" | #else | #define IS_SS 0 | #define MASCOT 249 | #include \"constants/hg.h\" | #endif
        | #define NEXT (MASCOT + 1) | #define IS_NEW (MASCOT > 249) | #define FIXED 3 | #ifndef LEVEL | #define LEVEL 5 | #endif
        | enum { FIRST, | #ifdef SOULSILVER | SECOND, | #endif | LAST }; | #endif";
    tree.write("include/constants/versions.h", lines(header));
    tree.write("include/constants/hg.h", "#define COLOUR 1\n").write("include/constants/ss.h", "#define COLOUR 2\n");
    let start = "#include \"constants/versions.h\" | alias MASCOT as OURS | script Main #1:";
    tree.write(&format!("{EXTRA}.rotom"), lines(&format!("{start} | {code} | End")));
    tree
}

#[test]
fn what_assembly_would_fix_at_one_value_is_refused() {
    for code in [
        "if IS_SS == 1 then | LockAll | endif",
        "SetVar 0x8004, MASCOT | if 0x8004 == 1 and NEXT > 250 then | LockAll | endif",
        "SetVar 0x8004, MASCOT > 249 and true",
        "SetVar 0x8004, MASCOT > 249",
        "SetVar 0x8004, IS_NEW",
        "if OURS == 250 then | LockAll | endif",
        "if LEVEL == 6 then | LockAll | endif",
        "if LAST == 2 then | LockAll | endif",
        "if COLOUR == 2 then | LockAll | endif",
    ] {
        let tree = with_versions(code);
        tree.fails(&["convert", "--to", "asm", &format!("{EXTRA}.rotom")]).says("can change with -D");
        assert!(tree.exists(&format!("{EXTRA}.rotom")) && !tree.exists(&format!("{EXTRA}.s")), "{code}");
    }
}

#[test]
fn what_assembly_can_follow_means_the_same_under_every_define() {
    let tree = with_versions(
        "alias 0x8004 as V | SetVar V, NEXT * 2 | if V == OURS or V > LEVEL then | SetVar V, COLOUR + LAST | endif
        | match V with | case MASCOT: | LockAll | endmatch | if FIXED == 3 and FIRST == 0 then | ReleaseAll | endif",
    );
    let builds = || {
        ["-DHEARTGOLD", "-DSOULSILVER", "-DLEVEL=9"].map(|define| {
            tree.ok(&[define]);
            tree.bytes(&format!("{EXTRA}.bin"))
        })
    };
    let before = builds();
    assert!(before[0] != before[1] && before[0] != before[2]);
    tree.ok(&["convert", "--to", "asm", &format!("{EXTRA}.rotom")]);
    assert_eq!(builds(), before);
}

const BOATHOUSE: &str = "res/field/scripts/scripts_boathouse";

/// What slot 1 shows and does, without the lines and the message numbers, which converting changes.
fn played(tree: &Tree, extension: &str, define: &str) -> Vec<String> {
    let script = format!("{BOATHOUSE}.{extension}");
    let run = tree.ok(&["run", &script, "--slot", "1", "-D", define, "--message-format", "json"]);
    let events = run.stdout.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    events.map(|event| format!("{} {} {}", event["type"], event["text"], event["variables"])).collect()
}

#[test]
fn assembly_has_every_branch_of_an_if() {
    let tree = Tree::fixture("platinum");
    let library = "proc Log(words): | #ifdef DEBUG | Message words | WaitButton | #endif | endproc";
    tree.write("res/field/scripts/lib/log.rotom", lines(library));
    let script = "import \"lib/log.rotom\" | #define HELLO \"Hello.\" | #ifndef PURSE | #define PURSE 100 | #endif
        | const IS_KIND = 1 | script A #[1-3]: | LockAll | Log \"Starting.\" | var total = 0 | for round in 0..2 do
        | #if LEVEL > 1 | var extra = round * 3 | total += extra | #elif defined(DEBUG) | total += 50 | #endif
        | total += 1 | endfor | #if IS_KIND | /* Two | lines. */ | SetVar VAR_UNUSED_0x4044, PURSE | #endif
        | VAR_UNUSED_0x4044 += total | Message HELLO | WaitButton | CloseMessage | ReleaseAll | End";
    tree.write(&format!("{BOATHOUSE}.rotom"), lines(script));
    let defines = ["NOTHING", "DEBUG", "LEVEL=2", "LEVEL=1", "PURSE=7"];
    let before = defines.map(|define| played(&tree, "rotom", define));
    assert_eq!(before.iter().collect::<std::collections::BTreeSet<_>>().len(), 4);
    tree.ok(&["convert", "--to", "asm", &format!("{BOATHOUSE}.rotom")]);
    let without_locals = |events: &[String]| Vec::from_iter(events.iter().filter(|it| !it.contains("local")).cloned());
    for (define, before) in defines.into_iter().zip(before) {
        assert_eq!(without_locals(&played(&tree, "s", define)), without_locals(&before), "{define}");
    }
    insta::assert_snapshot!(tree.text(&format!("{BOATHOUSE}.s")));
}

#[test]
fn a_branch_that_cannot_be_assembled_keeps_its_file_in_rotom() {
    let many = String::from_iter((0..7).map(|name| format!("#ifdef N{name} | LockAll | #endif | ")));
    for (code, words) in [
        ("#ifdef DEBUG | Missing | #endif | ", "this is when defined(DEBUG) is true"),
        ("const OWN = 1 | #if OWN > LEVEL | LockAll | #endif | ", "own names and others"),
        ("const OWN = MASCOT | #if OWN > 249 | LockAll | #endif | ", "can change with -D"),
        (&many, "more than 64 variants"),
    ] {
        let tree = with_versions(&format!("{code} ReleaseAll"));
        let before = tree.contents();
        tree.fails(&["convert", "--to", "asm", &format!("{EXTRA}.rotom")]).says(words);
        assert!(tree.contents() == before, "{code}");
    }
}

#[test]
fn a_define_of_a_string_is_carried_into_rotom() {
    let tree = Tree::fixture("platinum");
    tree.replace(&format!("{CAUSEWAY}.s"), "#include", "#define TITLE \"Causeway\"\n#include");
    tree.ok(&["convert", &format!("{CAUSEWAY}.s")]);
    assert!(tree.text(&format!("{CAUSEWAY}.rotom")).contains("#define TITLE \"Causeway\""));
}
