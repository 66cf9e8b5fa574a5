//! What only Windows has: other ways to write a path, and files that a program holds open.

use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;
use std::time::Duration;

use crate::support::{Run, Tree};
use crate::watch::Watch;

const SCRIPT: &str = "res/field/scripts/scripts_lighthouse.s";
const CONVERTED: &str = "res/field/scripts/scripts_lighthouse.rotom";
const BANK: &str = "res/text/lighthouse.json";
const SCRIPT_ARCHIVE: &str = "build/res/field/scripts/scr_seq.narc";
const TEXT_ARCHIVE: &str = "build/res/text/pl_msg.narc";
const IS_HELD: &str = "another program has it open";
/// What the holder of a file still lets others do.
const SHARES_NOTHING: u32 = 0;
const SHARES_READING: u32 = 1;
const SHARES_AS_FOPEN: u32 = 3;

fn hold(tree: &Tree, path: &str, shares: u32) -> File {
    File::options().read(true).share_mode(shares).open(tree.path(path)).unwrap()
}

fn spellings(tree: &Tree) -> Vec<String> {
    let (relative, root) = (SCRIPT.replace('/', r"\"), tree.root().display().to_string());
    let whole = format!(r"{root}\{relative}");
    let verbatim =
        whole.strip_prefix(r"\\").map_or_else(|| format!(r"\\?\{whole}"), |share| format!(r"\\?\UNC\{share}"));
    vec![
        format!(r".\{relative}"),
        r"Res\Field\scripts\Scripts_Lighthouse.S".into(),
        whole.to_lowercase(),
        whole.to_uppercase(),
        whole.replace('\\', "/"),
        whole,
        verbatim,
    ]
}

/// The script's text shows that its bank was found, which takes the name that the map's header has.
fn each_spelling_names_the_script(tree: &Tree, start: &Tree) {
    let (elsewhere, before) = (Tree::empty(), tree.contents());
    let run = |arguments: &[&str]| start.run(&[&["-C", tree.root().to_str().unwrap()], arguments].concat());
    for path in spellings(tree) {
        let play = ["run", &path, "--slot", "1", "--choose", "no"];
        run(&play).expect(0).says("moved into my lamp").says(&format!("{SCRIPT}:"));
        if std::path::Path::new(&path).is_absolute() {
            elsewhere.ok(&play).says("moved into my lamp");
        }
        run(&["check", &path]).expect(0).says("Checked 1 script");
        run(&["compile", SCRIPT, "-o", &path]).expect(2).says("invalid-output");
        run(&["convert", &path]).expect(0);
        assert!(tree.contents().contains_key(CONVERTED) && !tree.exists(SCRIPT), "{path}");
        tree.remove(CONVERTED);
        for (path, bytes) in &before {
            tree.write(path, bytes);
        }
    }
}

#[test]
fn a_path_names_its_file_however_it_is_written() {
    let tree = Tree::fixture("platinum");
    each_spelling_names_the_script(&tree, &tree);
}

#[test]
fn messages_do_not_depend_on_how_the_current_folder_was_entered() {
    let tree = Tree::fixture("platinum");
    tree.append(SCRIPT, "    NoSuchCommand\n");
    let mut build = tree.command(&["--message-format", "short"]);
    let run = Run::of(build.current_dir(tree.path("res").to_string_lossy().to_uppercase())).expect(1);
    assert!(run.stderr.starts_with("field/scripts/scripts_lighthouse.s:"), "{}", run.stderr);
}

#[test]
#[ignore = "needs ROTOM_SHARE"]
fn a_project_on_a_share_builds_as_on_a_drive() {
    let (local, shared) = (Tree::fixture("platinum"), Tree::fixture("platinum").on_share());
    // Wine cannot start a program in a share, so the commands enter it with -C.
    let root = shared.root().to_str().unwrap();
    each_spelling_names_the_script(&shared, &local);
    local.ok(&[]);
    local.ok(&["-C", root]);
    assert_eq!(shared.bytes(SCRIPT_ARCHIVE), local.bytes(SCRIPT_ARCHIVE));

    // An absolute path that is outside the project.
    local.ok(&["--out-dir", shared.path("other").to_str().unwrap()]);
    assert_eq!(shared.bytes("other/res/text/pl_msg.narc"), local.bytes(TEXT_ARCHIVE));

    local.ok(&["-C", root, "init"]).says("Hooked into");
    let watch = Watch::start(&local, &["-C", root, "--watch"]);
    shared.replace(BANK, "my lamp", "my attic");
    watch.until(|line| line["success"] == true && line["written"] != 0);
    assert_ne!(shared.bytes(TEXT_ARCHIVE), local.bytes(TEXT_ARCHIVE));
}

#[test]
fn an_archive_that_an_emulator_holds_keeps_both_archives_as_they_were() {
    for archive in [SCRIPT_ARCHIVE, TEXT_ARCHIVE] {
        let tree = Tree::fixture("platinum");
        tree.ok(&[]);
        let archives = || [SCRIPT_ARCHIVE, TEXT_ARCHIVE].map(|path| tree.bytes(path));
        let (before, held) = (archives(), hold(&tree, archive, SHARES_AS_FOPEN));
        tree.replace(BANK, "my lamp", "my attic").append(SCRIPT, "    .long 0\n");
        tree.fails(&[]).says(&format!("Cannot write '{archive}': {IS_HELD}"));
        assert!(archives() == before && !tree.contents().keys().any(|path| path.ends_with(".rotom-new")));
        drop(held);
        tree.ok(&[]);
        assert!(archives().iter().zip(&before).all(|(new, old)| new != old));
    }
}

#[test]
fn a_source_that_an_editor_holds_is_named_and_left_alone() {
    let tree = Tree::fixture("platinum");
    let (before, held) = (tree.bytes(SCRIPT), hold(&tree, SCRIPT, SHARES_NOTHING));
    tree.fails(&[]).says(&format!("Cannot read '{SCRIPT}': {IS_HELD}"));
    drop(held);
    let _held = hold(&tree, SCRIPT, SHARES_READING);
    tree.fails(&["convert", SCRIPT]).says(IS_HELD);
    assert_eq!(tree.bytes(SCRIPT), before);
    tree.ok(&[]);
}

#[test]
fn a_file_that_is_held_for_a_moment_is_waited_for() {
    let tree = Tree::fixture("platinum");
    let watch = Watch::start(&tree, &["--watch"]);
    let (before, held) = (tree.bytes(TEXT_ARCHIVE), hold(&tree, TEXT_ARCHIVE, SHARES_AS_FOPEN));
    let member = || std::fs::read(tree.path("build/res/text/pl_msg.narc.p/lighthouse")).ok();
    let old_member = member();
    tree.replace(BANK, "my lamp", "my attic");
    // The member is written just before the archive.
    while member() == old_member {
        assert!(watch.line_within(Duration::from_millis(10)).is_none_or(|line| line["level"] != "error"));
    }
    std::thread::sleep(Duration::from_millis(200));
    drop(held);
    assert_eq!(watch.until(|line| line["type"] == "summary")["success"], true);
    assert_ne!(tree.bytes(TEXT_ARCHIVE), before);
}
