//! `--watch`, followed through its JSON output.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::Value;

use crate::support::{Tree, narc_members};

const SCRIPT: &str = "res/field/scripts/scripts_causeway.s";
const ARCHIVE: &str = "build/res/field/scripts/scr_seq.narc";
/// Only a watch that has hung takes this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub struct Watch {
    child: Child,
    lines: Receiver<Value>,
}

impl Watch {
    pub fn start(tree: &Tree, arguments: &[&str]) -> Watch {
        let mut command = tree.command(&[&["--message-format", "json"], arguments].concat());
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let ((sender, lines), output) = (channel(), BufReader::new(child.stdout.take().unwrap()));
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        let watch = Watch { child, lines };
        watch.until(|line| line["type"] == "watching");
        watch
    }

    /// The next line, unless the watch stays quiet for `time`.
    pub fn line_within(&self, time: Duration) -> Option<Value> {
        self.lines.recv_timeout(time).ok()
    }

    #[track_caller]
    pub fn until(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let line = self.lines.recv_timeout(PATIENCE).expect("the watch has gone quiet");
            if is_wanted(&line) {
                return line;
            }
        }
    }

    /// Waits for a good build that wrote something.
    #[track_caller]
    fn rebuilds(&self) -> Value {
        self.until(|line| line["success"] == true && line["written"] != 0)
    }

    #[track_caller]
    fn reports(&self, code: &str) {
        self.until(|line| line["code"] == code);
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        drop(self.child.kill().and_then(|()| self.child.wait()));
    }
}

/// As most editors save: a new file, renamed over the old.
fn save(tree: &Tree, path: &str, text: &str) {
    std::fs::rename(tree.write("saving.tmp", text).path("saving.tmp"), tree.path(path)).unwrap();
}

pub fn edit(tree: &Tree, path: &str, old: &str, new: &str) {
    assert!(tree.text(path).contains(old), "{path} does not contain {old:?}");
    save(tree, path, &tree.text(path).replacen(old, new, 1));
}

fn follows_every_kind_of_input(mode: &str) {
    let tree = Tree::fixture("platinum");
    let watch = Watch::start(&tree, &[mode]);
    edit(&tree, SCRIPT, "    LockAll\n", "");
    assert_eq!(watch.rebuilds()["scripts"]["built"], 1);
    tree.append(SCRIPT, "    .short 7, 7\n#ifdef MARK\n    .long MARK\n#endif\n");
    watch.rebuilds();
    edit(&tree, "res/text/causeway.json", "the fun", "the joy");
    assert_eq!(watch.rebuilds()["banks"]["built"], 1);
    edit(&tree, "asm/macros/scrcmd.inc", ".macro FacePlayer\n", ".macro FacePlayer\n    .short 0\n");
    watch.rebuilds();
    save(&tree, "rotom.toml", "assembler.defines = ['MARK=9']\n");
    watch.rebuilds();

    let members = narc_members(&tree.bytes(ARCHIVE)).len();
    save(&tree, "res/field/scripts/scripts_pier.rotom", "script Greeter #1:\n    End\n");
    watch.reports("unlisted-script");
    tree.append("res/field/scripts/scripts.order", "scripts_pier\n");
    watch.rebuilds();
    assert_eq!(narc_members(&tree.bytes(ARCHIVE)).len(), members + 1);
    tree.remove("res/field/scripts/scripts_pier.rotom");
    watch.reports("missing-source");
    edit(&tree, "res/field/scripts/scripts.order", "scripts_pier\n", "");
    watch.rebuilds();

    drop(watch);
    tree.ok(&["--force"]).says("wrote 0 files");
}

#[test]
fn events_cover_every_kind_of_input() {
    follows_every_kind_of_input("--watch");
}

#[test]
fn polling_covers_every_kind_of_input() {
    follows_every_kind_of_input("--poll");
}

#[test]
fn it_outlives_errors_and_waits_for_a_header_in_a_folder_yet_to_come() {
    let tree = Tree::fixture("platinum");
    tree.append(SCRIPT, "#include \"hack/deep/mark.h\"\n    .long MARK\n");
    let watch = Watch::start(&tree, &["--watch"]);
    for mark in 1..=2 {
        tree.write("include/hack/deep/mark.h", format!("#define MARK {mark}\n"));
        watch.rebuilds();
        // The folder that comes back is another, which has to be watched anew.
        tree.remove("include/hack");
        watch.until(|line| line["success"] == false);
    }
    save(&tree, "rotom.toml", "[broken");
    watch.reports("invalid-config");
    tree.write("include/hack/deep/mark.h", "#define MARK 3\n").remove("rotom.toml");
    watch.rebuilds();
}

/// With `-v`, even a build that had nothing to do is shown.
#[test]
fn its_own_writes_do_not_wake_it() {
    let (tree, script) = (Tree::fixture("heartgold"), "files/fielddata/script/scr_seq/scr_seq_0001_T01.s");
    let watch = Watch::start(&tree, &["--watch", "-v", "--exec", "echo ran>> log"]);
    edit(&tree, script, "\tLockAll\n", "");
    watch.rebuilds();
    assert_eq!(watch.line_within(Duration::from_millis(700)), None);
    tree.append(script, "\n");
    assert_eq!(watch.until(|line| line["type"] == "summary")["written"], 0);
    assert_eq!(tree.text("log").lines().count(), 2);
}

#[cfg(unix)]
#[test]
fn a_source_behind_a_link_is_followed() {
    let (tree, elsewhere) = (Tree::fixture("platinum"), Tree::empty());
    elsewhere.write("causeway.s", tree.bytes(SCRIPT));
    std::os::unix::fs::symlink(elsewhere.path("causeway.s"), tree.remove(SCRIPT).path(SCRIPT)).unwrap();
    let watch = Watch::start(&tree, &["--watch"]);
    edit(&elsewhere, "causeway.s", "    LockAll\n", "");
    watch.rebuilds();
}

#[cfg(unix)]
#[test]
fn an_interrupt_ends_it_with_success() {
    let tree = Tree::fixture("platinum");
    let mut watch = Watch::start(tree.append(SCRIPT, "    Nonsense\n"), &["--watch"]);
    let interrupt = format!("kill -INT {}", watch.child.id());
    assert!(std::process::Command::new("/bin/sh").args(["-c", &interrupt]).status().unwrap().success());
    assert_eq!(watch.child.wait().unwrap().code(), Some(0));
}

/// Adds a number to the script at `path`, and waits until the archive has it.
#[track_caller]
fn is_still_built(watch: &Watch, tree: &Tree, path: &str, mark: u32) {
    tree.append(path, &format!("    .long {mark}\n"));
    while !tree.bytes(ARCHIVE).windows(4).any(|bytes| bytes == mark.to_le_bytes()) {
        watch.until(|line| line["type"] == "summary");
    }
}

#[cfg(unix)]
#[test]
fn links_may_come_change_and_lose_their_targets() {
    for mode in ["--watch", "--poll"] {
        let tree = Tree::fixture("platinum");
        tree.write("one/a.s", tree.bytes(SCRIPT)).write("two/a.s", tree.bytes(SCRIPT));
        let watch = Watch::start(&tree, &[mode]);
        for (target, mark) in [("one/a.s", 0x5EED_0010), ("two/a.s", 0x5EED_0020)] {
            tree.link(SCRIPT, tree.path(target));
            is_still_built(&watch, &tree, target, mark);
            is_still_built(&watch, &tree, target, mark + 1);
        }
        tree.remove("two");
        watch.reports("unreadable-file");
        tree.write("two/a.s", tree.bytes("one/a.s"));
        is_still_built(&watch, &tree, "two/a.s", 0x5EED_0030);
        is_still_built(&watch, &tree, "two/a.s", 0x5EED_0031);
    }
}

#[test]
fn the_folder_of_scripts_may_go_and_return() {
    for (config, is_gone_at_the_start) in [(None, false), (Some(""), false), (Some(""), true)] {
        let (tree, folder) = (Tree::fixture("platinum"), "res/field/scripts");
        // Without the folder, nothing tells what kind of tree this is.
        config.map(|config| tree.write("rotom.toml", config).remove("platinum.us"));
        let kept = tree.contents();
        if is_gone_at_the_start {
            tree.ok(&[]);
            tree.remove(folder);
        }
        let watch = Watch::start(&tree, &["--watch"]);
        if !is_gone_at_the_start {
            tree.remove(folder);
            watch.until(|line| line["level"] == "error");
        }
        kept.iter().filter(|(path, _)| path.starts_with(folder)).for_each(|(path, bytes)| _ = tree.write(path, bytes));
        is_still_built(&watch, &tree, SCRIPT, 0x5EED_0001);
        is_still_built(&watch, &tree, SCRIPT, 0x5EED_0002);
    }
}

#[test]
fn nothing_is_built_in_the_middle_of_a_branch_switch() {
    let (tree, macros) = (Tree::fixture("platinum"), "asm/macros/scrcmd.inc");
    let (watch, original) = (Watch::start(&tree, &["--watch"]), tree.text(macros));
    tree.write(".git/index.lock", "").write(macros, "");
    assert_eq!(watch.line_within(Duration::from_millis(700)), None);
    tree.write(macros, original).append(SCRIPT, "    .long 7\n").remove(".git/index.lock");
    assert_eq!(watch.until(|line| line["type"] == "summary")["success"], true);
}
