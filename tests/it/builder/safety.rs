//! Nothing is lost or torn, whatever happens to a run, and nothing foreign is touched.

use std::process::Stdio;
use std::time::Instant;

use super::{LIGHTHOUSE, SCRIPT_ARCHIVE, build_folder, built};
#[cfg(unix)]
use super::{LIGHTHOUSE_BANK, LIGHTHOUSE_MEMBER};
use crate::support::{Tree, repeats};

fn with_literals(write_back: bool, text: &str) -> Tree {
    let tree = Tree::fixture("platinum");
    tree.remove(LIGHTHOUSE).write("rotom.toml", format!("text.write_back = {write_back}"));
    say(&tree, text);
    tree
}

fn say(tree: &Tree, text: &str) {
    let script = format!("script Keeper #[1-2]:\n    Message \"{text}\"\n    Message \"{text} Again.\"\n    End\n");
    tree.write("res/field/scripts/scripts_lighthouse.rotom", script).append("include/constants/menu.h", "\n");
}

#[test]
fn a_killed_build_tears_nothing_and_the_next_one_mends_all() {
    let mut random = fastrand::Rng::with_seed(1);
    for write_back in [false, true] {
        let (tree, twin) = (with_literals(write_back, "Start."), with_literals(write_back, "Start."));
        for round in 0..repeats(12) {
            for each in [&tree, &twin] {
                say(each, &format!("Round {round}."));
                if round % 3 == 2 {
                    each.remove("build");
                }
            }
            let (before, started) = (tree.contents(), Instant::now());
            twin.ok(&[]);
            let (moment, after) = (started.elapsed().mul_f64(1.1 - random.f64().powi(2)), twin.contents());

            let mut child = tree.command(&["-q"]).spawn().unwrap();
            std::thread::sleep(moment);
            child.kill().and_then(|()| child.wait()).unwrap();

            let killed = tree.contents();
            for path in after.keys().filter(|path| !path.starts_with("build/") || path.ends_with(".narc")) {
                assert!(
                    [before.get(path), after.get(path)].contains(&killed.get(path)),
                    "{path} is torn in round {round}"
                );
            }
            tree.ok(&[]);
            assert!(tree.contents() == after, "round {round}");
        }
    }
}

#[test]
fn runs_at_once_take_turns() {
    let (tree, twin) = (with_literals(true, "Hello."), with_literals(true, "Hello."));
    twin.ok(&[]);
    let flags: [&[&str]; 4] = [&["-q"], &["-q", "--force"], &["-q", "--only", "text"], &["-q", "--only", "scripts"]];
    for mut child in flags.map(|flags| tree.command(flags).spawn().unwrap()) {
        assert!(child.wait().unwrap().success());
    }
    assert!(tree.contents() == twin.contents());
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_halfway_loses_nothing() {
    let tree = with_literals(true, "Before.");
    tree.ok(&[]);
    say(&tree, "After, and longer.");
    let before = tree.contents();
    // To a program, a limit of one block a file is a disk that fills up.
    let mut limited = std::process::Command::new("/bin/sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\"", crate::support::BINARY]).current_dir(tree.root());
    crate::support::Run::of(&mut limited).expect(1).says("cannot-write");
    let after = tree.contents();
    for path in before.keys().chain(after.keys()).filter(|path| !path.contains(".narc.p/")) {
        assert_eq!(after.get(path), before.get(path), "{path}");
    }
    tree.ok(&[]);
    assert!(tree.text(LIGHTHOUSE_BANK).contains("After, and longer."));
}

#[test]
fn a_folder_that_cannot_be_written_is_an_error_and_a_cache_is_not() {
    let tree = Tree::fixture("platinum");
    tree.write("build", "a file in the way").fails(&[]).says("cannot-write");
    tree.remove("build").remove(".rotom").write(".rotom", "").ok(&[]).says("cache-not-saved");
    assert!(build_folder(&tree) == build_folder(&built("platinum")));
}

#[cfg(unix)]
#[test]
fn outputs_get_ordinary_permissions_and_sources_keep_theirs() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let tree = with_literals(true, "Hello.");
    std::fs::rename(tree.path(LIGHTHOUSE_BANK), tree.path("linked.json")).unwrap();
    symlink(tree.path("linked.json"), tree.path(LIGHTHOUSE_BANK)).unwrap();
    std::fs::set_permissions(tree.path("linked.json"), PermissionsExt::from_mode(0o640)).unwrap();
    tree.write("ordinary", "").ok(&[]);
    let mode = |path: &str| tree.path(path).metadata().unwrap().permissions().mode() & 0o777;
    assert!(build_folder(&tree).keys().all(|path| mode(path) == mode("ordinary")));
    assert!(tree.path(LIGHTHOUSE_BANK).is_symlink() && tree.text("linked.json").contains("Hello."));
    assert_eq!(mode("linked.json"), 0o640);

    tree.remove(LIGHTHOUSE_MEMBER);
    symlink(tree.path("ordinary"), tree.path(LIGHTHOUSE_MEMBER)).unwrap();
    tree.ok(&[]);
    assert_eq!(tree.text("ordinary"), "", "an output was written through a link");
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let tree = Tree::fixture("platinum");
    for flags in
        [&["-v", "--explain"][..], &["--force", "--explain", "--message-format", "json"], &["completions", "bash"]]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = tree.command(flags).stdout(Stdio::from(writer.try_clone().unwrap())).stderr(writer).status();
        assert_eq!(status.unwrap().code(), Some(0), "{flags:?}");
    }
}

#[test]
fn no_listed_name_leads_out_of_the_output_folders() {
    for name in ["../../../../../escape", "/escape", "..", "a/../../b", "..\\..\\escape"] {
        let tree = Tree::fixture("platinum");
        tree.write("escape.s", "").write("escape.json", r#"{"key": 1, "messages": []}"#);
        tree.append("res/field/scripts/scripts.order", &format!("{name}\n"));
        tree.append("generated/text_banks.txt", &format!("TEXT_BANK_{name}\n"));
        let sources = tree.contents();
        tree.fails(&[]).says("missing-source").says("invalid-order");
        let folders =
            ["build/res/field/scripts/scr_seq.narc.p/", "build/res/text/pl_msg.narc.p/", "build/res/text/bank/"];
        let mut now = tree.contents();
        now.retain(|path, _| !folders.iter().any(|folder| path.starts_with(folder)));
        assert!(now == sources, "{name}");
    }
}

#[test]
fn clean_restores_the_tree_with_or_without_the_cache() {
    for (fixture, keeps_cache) in [("platinum", true), ("platinum", false), ("heartgold", true), ("heartgold", false)] {
        let tree = Tree::fixture(fixture);
        let sources = tree.contents();
        tree.ok(&[]);
        if !keeps_cache {
            tree.remove(".rotom");
        }
        tree.ok(&["clean"]).says("Removed");
        assert!(tree.contents() == sources, "{fixture}");
    }
}

#[test]
fn clean_leaves_what_we_did_not_write() {
    let tree = built("platinum");
    let stranger = "build/res/field/scripts/scr_seq.narc.p/notes";
    tree.write(stranger, "mine").write(SCRIPT_ARCHIVE, "patched by hand").ok(&["clean"]).says("not-ours");
    assert_eq!(Vec::from_iter(build_folder(&tree).into_keys()), [SCRIPT_ARCHIVE, stranger]);
}

#[test]
fn a_cache_cannot_make_clean_or_build_remove_a_source() {
    let tree = super::lone_script("gnu", ".ascii \"A_NAME\"\n");
    tree.append("rotom.toml", "families.field.outputs = ['lists/{name}.txt']\n").ok(&[]);
    // The same cache, in a project where that path is checked in.
    tree.replace("rotom.toml", "lists/{name}.txt", "out/{name}.bin").ok(&[]);
    tree.ok(&["clean"]);
    assert_eq!(tree.text("lists/a.txt"), "A_NAME");
    assert!(!tree.exists("out/a.bin"));
}
