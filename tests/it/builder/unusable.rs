//! An input that cannot be read, or that a merge left markers in, is one error and costs no output.

use crate::support::Tree;

#[cfg(unix)]
const BANKS: &str = "files/msgdata/msg";
#[cfg(unix)]
const SCRIPTS: &str = "files/fielddata/script/scr_seq";

/// The one line that a failed command prints.
#[track_caller]
fn only_error(mut command: std::process::Command) -> String {
    let said = crate::support::Run::of(command.args(["-q", "--message-format", "short"])).expect(1).stderr;
    assert_eq!(said.matches("error[").count(), 1, "{said}");
    said
}

#[test]
fn a_conflict_in_any_input_is_one_error_on_its_marker() {
    for fixture in ["platinum", "heartgold"] {
        let tree = Tree::fixture(fixture);
        tree.ok(&["--depfile", "inputs.d"]);
        let depfile = tree.text("inputs.d");
        let inputs = depfile.lines().skip(1).filter_map(|line| line.strip_suffix(':'));
        let texts: Vec<_> = inputs.filter(|path| tree.path(path).is_file() && !path.ends_with(".bin")).collect();
        assert!(texts.len() > 15, "{depfile}");
        for path in texts {
            let original = tree.text(path);
            let (first, rest) = original.split_once('\n').unwrap();
            tree.write(path, format!("{first}\n<<<<<<< HEAD\n=======\n>>>>>>> theirs\n{rest}"));
            let said = only_error(tree.command(&[]));
            assert!(said.starts_with(&format!("{path}:2:1: error[conflict-marker]")), "{said}");
            tree.write(path, original);
        }
        tree.ok(&[]);
    }
}

#[test]
fn a_conflict_is_found_in_the_settings_and_in_what_only_check_reads() {
    let conflict = "<<<<<<< HEAD\n=======\n>>>>>>> theirs\n";
    Tree::fixture("platinum").write("rotom.toml", conflict).run(&[]).expect(2).says("conflict-marker");
    let tree = Tree::fixture("heartgold");
    let events = tree.contents().into_keys().rfind(|path| path.contains("zone_event")).unwrap();
    for path in ["src/data/map_headers.h", &events] {
        let said = only_error(Tree::fixture("heartgold").append(path, conflict).command(&["check"]));
        assert!(said.starts_with(path) && said.contains("conflict-marker"), "{said}");
    }
}

#[cfg(unix)]
#[test]
fn a_folder_that_cannot_be_read_shrinks_nothing() {
    for (folder, mode) in [(BANKS, 0o300), (SCRIPTS, 0o300), (BANKS, 0), ("include/constants", 0)] {
        let tree = Tree::fixture("heartgold");
        tree.drop_privileges().ok(&[]);
        let before = tree.contents();
        tree.set_mode(folder, mode);
        let said = only_error(tree.command(&[]));
        tree.set_mode(folder, 0o755);
        assert!(said.contains(&format!("error[unreadable-file]: Cannot read '{folder}'")), "{said}");
        assert!(tree.contents() == before, "{folder}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_nowhere_is_not_an_absent_file() {
    let script = format!("{SCRIPTS}/scr_seq_0001_T01.s");
    for path in [BANKS, "include/constants", &script, "charmap.txt"] {
        let tree = super::built("heartgold");
        let archives =
            || ["files/msgdata/msg.narc", "files/fielddata/script/scr_seq.narc"].map(|path| tree.bytes(path));
        let before = archives();
        let said = only_error(tree.remove(path).link(path, "elsewhere").command(&[]));
        assert!(said.contains(&format!("Cannot read '{path}': it is a link to 'elsewhere', which does not")), "{said}");
        assert!(archives() == before, "{path}");
    }
    Tree::fixture("platinum").link("rotom.toml", "elsewhere").run(&[]).expect(2).says("unreadable-file");
}

#[cfg(target_os = "linux")]
#[test]
fn a_source_whose_name_is_not_utf8_is_an_error_and_another_file_is_not() {
    use std::os::unix::ffi::OsStrExt;
    let tree = super::built("heartgold");
    let named = |name: &[u8]| tree.path(SCRIPTS).join(std::ffi::OsStr::from_bytes(name));
    std::fs::write(named(b"caf\xE9.txt"), "notes").unwrap();
    tree.ok(&[]).says("Up to date");
    std::fs::rename(tree.path(SCRIPTS).join("scr_seq_0001_T01.s"), named(b"scr_seq_0001_caf\xE9.s")).unwrap();
    assert!(only_error(tree.command(&[])).contains("its name is not UTF-8"));
}
