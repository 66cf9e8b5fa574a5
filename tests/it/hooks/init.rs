//! What `init` does to the files, with no build tool run.

use super::{GOLD_SCRIPTS, ROTOM_SCRIPT};
use crate::support::Tree;

const BUILD_FILES: [(&str, &[&str]); 2] =
    [("heartgold", &["filesystem.mk"]), ("platinum", &["res/text/meson.build", "res/field/scripts/meson.build"])];

fn assert_round_trip(tree: &Tree, arguments: &[&str]) {
    let stock = tree.contents();
    tree.ok(arguments).says("Hooked into");
    let hooked = tree.contents();
    tree.ok(arguments).says("Nothing to change");
    assert!(tree.contents() == hooked);
    tree.ok(&["init", "--undo"]);
    assert!(tree.contents() == stock);
    tree.ok(&["init", "--undo"]).says("Nothing to change");
}

#[test]
fn undo_restores_files_however_they_were_saved() {
    let styles: [fn(&str) -> String; 5] = [
        str::to_owned,
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{FEFF}# A mark.\n{text}"),
        |text| text.trim_end().to_owned(),
        // The target is the last thing in the file, and has no line end.
        |text| text.split("\n\nnitrofs_files").next().unwrap().replace('\n', "\r\n"),
    ];
    for (name, files) in BUILD_FILES {
        for style in styles {
            let tree = Tree::fixture(name);
            for file in files {
                tree.write(file, style(&tree.text(file)));
            }
            assert_round_trip(&tree, &["init"]);
            assert!(!tree.exists("res/text/bank"));
        }
    }
}

#[test]
fn a_hook_of_an_earlier_release_is_not_taken_for_the_users_own_lines() {
    for (name, file) in [("heartgold", "rotom.mk"), ("platinum", "res/field/scripts/meson.build")] {
        let tree = Tree::fixture(name);
        let stock = tree.contents();
        tree.ok(&["init"]);
        let (hint, former) = (
            "Get its .whl file for your system and install that with: pipx install FILE.whl",
            "Install it from its source folder with: cargo install --locked --path .",
        );
        tree.replace(file, hint, former).ok(&["init", "--undo"]);
        assert!(tree.contents() == stock);
    }
}

#[test]
fn added_lines_take_the_line_ends_of_their_file() {
    let tree = Tree::fixture("heartgold");
    tree.write("filesystem.mk", tree.text("filesystem.mk").replace('\n', "\r\n")).ok(&["init"]);
    assert!(tree.text("filesystem.mk").contains("\r\ninclude rotom.mk\r\n"));
    tree.write("rotom.mk", tree.text("rotom.mk").replace('\n', "\r\n")).ok(&["init"]).says("Nothing to change");
}

#[test]
fn a_dry_run_prints_the_diff_and_changes_nothing() {
    let tree = Tree::fixture("heartgold");
    let stock = tree.contents();
    let diff = tree.ok(&["init", "--dry-run"]).stdout;
    assert!(diff.contains("--- a/filesystem.mk\n+++ b/filesystem.mk\n") && diff.contains("\n+include rotom.mk\n"));
    assert!(diff.contains("--- /dev/null\n+++ b/rotom.toml\n"));
    assert!(tree.contents() == stock);
    tree.ok(&["init"]);
    tree.ok(&["init", "--undo", "--dry-run"]).says("\n-include rotom.mk\n");
    assert!(tree.exists("rotom.mk"));
}

#[test]
fn the_written_settings_are_valid_with_their_examples_turned_on() {
    let tree = Tree::fixture("heartgold");
    tree.ok(&["init"]);
    let settings =
        tree.text("rotom.toml").replace("# [", "[").replace("# defines", "defines").replace("# write", "write");
    tree.write("rotom.toml", settings).ok(&["verify", "--deny-warnings"]);
}

#[test]
fn an_authors_settings_and_later_edits_are_kept() {
    let tree = Tree::fixture("heartgold");
    let stock = tree.text("filesystem.mk");
    tree.write("rotom.toml", "# Mine.\n").ok(&["init"]);
    tree.append("filesystem.mk", "# Mine too.\n").ok(&["init", "--undo"]);
    assert_eq!(tree.text("rotom.toml"), "# Mine.\n");
    assert_eq!(tree.text("filesystem.mk"), stock + "# Mine too.\n");
}

#[test]
fn a_forks_own_rules_are_left_alone_and_the_hook_is_printed() {
    let forks = [
        ("heartgold", "files/fielddata/script/scr_seq.mk", "$(SCRIPT_BINS): %.bin", "%.bin", "include rotom.mk"),
        ("platinum", "res/field/scripts/meson.build", "script_bin_gen.process(", "files(", "rotom_build.found()"),
    ];
    for (name, file, old, new, pasted) in forks {
        let tree = Tree::fixture(name);
        let mut expected = tree.replace(file, old, new).contents();
        assert!(tree.fails(&["init"]).says("cannot-hook").stdout.contains(pasted));
        expected.insert("rotom.toml".into(), tree.bytes("rotom.toml"));
        assert!(tree.contents() == expected);
    }
}

#[test]
fn someone_elses_file_is_never_replaced_or_removed() {
    let tree = Tree::fixture("heartgold");
    tree.write("rotom.mk", "mine:\n").fails(&["init"]).says("not one that init wrote");
    tree.ok(&["init", "--undo"]);
    assert_eq!(tree.text("rotom.mk"), "mine:\n");
}

#[test]
fn a_block_that_lost_its_end_is_not_guessed_at() {
    let tree = Tree::fixture("heartgold");
    tree.ok(&["init"]);
    let damaged = tree.replace("filesystem.mk", "# <<< rotom-build\n", "").contents();
    tree.fails(&["init", "--undo"]).says("line 15 has lost its partner");
    tree.fails(&["init"]);
    assert!(tree.contents() == damaged);
}

#[test]
fn a_name_that_a_build_file_would_run_is_refused() {
    let tree = Tree::fixture("heartgold");
    tree.write("rotom.toml", "families.field.archive = 'files/$(shell date).narc'\n");
    tree.fails(&["init"]).says("cannot stand in a build file");
    assert!(!tree.exists("rotom.mk"));
}

#[test]
fn undo_warns_of_scripts_that_need_the_hook() {
    let tree = Tree::fixture("heartgold");
    tree.write(&format!("{GOLD_SCRIPTS}/scr_seq_0009.rotom"), ROTOM_SCRIPT).ok(&["init"]).says("not-on-path");
    tree.ok(&["init", "--undo"]).says("needs-hook").says("scr_seq_0009.rotom");
}

#[test]
fn a_tree_with_no_build_files_gets_only_its_settings() {
    let tree = Tree::fixture("heartgold");
    tree.remove("Makefile").ok(&["init"]).says("nothing-to-hook");
    assert!(tree.exists("rotom.toml") && !tree.exists("rotom.mk"));
}

#[test]
fn lines_that_an_author_put_in_the_hook_are_copied() {
    let places = [
        ("heartgold", "filesystem.mk", "include rotom.mk\n"),
        ("heartgold", "rotom.mk", ".SECONDEXPANSION:\n"),
        ("platinum", "res/field/scripts/meson.build", "if rotom_build.found()\n"),
        ("platinum", "res/text/bank/meson.build", "rotom_header_names = []\n"),
    ];
    for (name, file, line) in places {
        for arguments in [&["init"][..], &["init", "--undo"]] {
            let (tree, copy) = (Tree::fixture(name), format!(".rotom-backup/{file}"));
            tree.ok(&["init"]);
            let edited = tree.replace(file, line, &format!("{line}mine = 1\n")).text(file);
            tree.ok(arguments).says("warning[backed-up]").says(&copy);
            assert_eq!(tree.text(&copy), edited);
        }
    }
}

#[test]
fn a_build_file_with_a_comment_in_another_encoding_is_hooked_and_restored() {
    for (name, files) in BUILD_FILES {
        let tree = Tree::fixture(name);
        files.iter().for_each(|file| _ = tree.write(file, [b"# Caf\xE9\n", &tree.bytes(file)[..]].concat()));
        assert_round_trip(&tree, &["init"]);
    }
}

#[test]
fn a_tree_that_does_not_build_is_not_hooked() {
    let tree = Tree::fixture("heartgold");
    let before = tree.replace(super::GOLD_BANK, "</language>", "{COLOUR 1}</language>").contents();
    let said = tree.fails(&["init"]).says("error[unknown-control-code]").says("Nothing was hooked").stderr;
    assert!(tree.contents() == before);
    // The lines that it gives are enough.
    let lines = said.rsplit_once("[lints]").unwrap().1.lines().nth(1).unwrap();
    tree.write("rotom.toml", format!("[lints]\n{lines}\n")).ok(&["init"]).says("Hooked into");
    tree.ok(&[]);
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_trees_are_hooked_and_restored() {
    let names = [
        "pokeplatinum",
        "pokeplatinum-2026-02",
        "pokeplatinum-2025-02",
        "pokeheartgold",
        "pokeheartgold-2025-06",
        "pokediamond",
    ];
    for name in names {
        assert_round_trip(&Tree::real(name), &["init", "--all-families"]);
    }
}
