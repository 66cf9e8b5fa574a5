//! Buffers have no command of their own, so these tests use the library.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;

use super::{Compilation, Usage, View, Workspace};
use crate::analysis::lint::{Focus, lint};
use crate::base::diagnostic::Report;
use crate::base::source::{FilePath, Files, Span, Symbol};
use crate::formats::bytecode::Program;
use crate::workspace::build::{Cancellation, Cancelled, Detail, compile_files};
use crate::workspace::project::{Overrides, Project};

const LIGHTHOUSE: &str = "res/field/scripts/scripts_lighthouse.s";
const LIGHTHOUSE_BANK: &str = "res/text/lighthouse.json";

type Contents = BTreeMap<FilePath, Vec<u8>>;

fn fixture(name: &str) -> Contents {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name);
    let files = walkdir::WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.map(|file| (FilePath::from_disk(&root, file.path()), std::fs::read(file.path()).unwrap())).collect()
}

fn save(root: &Path, path: FilePath, bytes: &[u8]) {
    std::fs::create_dir_all(path.parent().on_disk(root)).unwrap();
    std::fs::write(path.on_disk(root), bytes).unwrap();
}

fn open(contents: &Contents) -> (Workspace, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    contents.iter().for_each(|(path, bytes)| save(folder.path(), *path, bytes));
    (Workspace::new(Project::find(folder.path(), &Overrides::default()).unwrap().unwrap()), folder)
}

fn text_of(workspace: &Workspace, path: &str) -> String {
    workspace.view().disk.text(path.into()).unwrap().text.clone()
}

/// All that a view can tell, a line for each diagnostic, output and name. Also whether it has errors.
fn answers(view: &View<'_>) -> (Vec<String>, bool) {
    let (compilation, mut problems) = (Compilation::of(view), Vec::new());
    let findings = compilation
        .world(&mut problems)
        .map(|world| lint(&world, &Focus::everything(&world), &view.disk))
        .unwrap_or_default();
    problems.extend(findings.into_iter().map(|finding| finding.diagnostic));
    let reports = [compilation.reports(), Report::all(&problems, &view.disk)].concat();
    let mut lines: Vec<_> = reports.iter().map(|report| format!("{report:?}")).collect();
    lines.extend(compilation.members.jobs().map(|job| format!("{} {:?}", job.output, job.bytes)));
    if let Ok(commands) = view.project.commands(&view.disk) {
        let usage = Usage::of(&compilation, &commands);
        lines.extend(usage.in_game().chain(&usage.in_code()).map(|used| format!("{used:?}")));
    }
    let index = compilation.index();
    for (path, names) in index.files() {
        lines.extend(names.iter().map(|name| format!("{name:?}")));
        if view.project.field().script_at(*path).is_some() {
            lines.extend(names.iter().map(|name| format!("{:?}", index.definition_of(name))));
            lines.extend(names.definitions().take(2).map(|name| format!("{:?}", index.uses_of(name))));
        }
    }
    (lines, reports.iter().any(Report::is_error))
}

/// A keystroke, or what a few of them do.
fn edited(text: &str, random: &mut Rng) -> String {
    let mut lines: Vec<String> = text.split('\n').map(str::to_owned).collect();
    let (at, other) = (random.usize(..lines.len()), random.usize(..lines.len()));
    match random.u8(..9) {
        0 => drop(lines.remove(at)),
        1 => lines.swap(at, other),
        2 => lines.truncate(at),
        3 => lines.insert(at, lines[other].clone()),
        4 => lines.insert(at, "<<<<<<< HEAD".into()),
        5 => {
            return text
                .replacen("Message \"", &format!("Message \"Note {}. ", random.u8(..)), 1)
                .replacen("e ", "ee ", 1);
        }
        6 => lines[at] = lines[at].replace(|letter: char| letter.is_ascii_digit(), &random.u8(1..10).to_string()),
        _ => lines.insert(at, String::new()),
    }
    lines.join("\n")
}

fn equals_a_new_workspace(name: &str, seed: u64) {
    let steps = std::env::var("ROTOM_REPEATS").map_or(40, |count| count.parse().unwrap());
    let (mut saved, mut buffers, mut random) = (fixture(name), Contents::new(), Rng::with_seed(seed));
    let (mut workspace, folder) = open(&saved);
    let view = workspace.view();
    let compilation = Compilation::of(&view);
    let scripts: Vec<_> = compilation.members.scripts.iter().map(|script| script.entry.source).collect();
    let mut inputs: Vec<_> = compilation.index().files().iter().map(|(path, _)| *path).collect();
    inputs.extend(view.project.settings.maps.tables.iter().chain(&view.project.field().settings.order));
    inputs.retain(|path| saved.get(path).is_some_and(|bytes| str::from_utf8(bytes).is_ok()));
    inputs.extend(scripts.iter().filter(|path| path.extension() == "rotom").flat_map(|path| [*path; 8]));
    drop(compilation);

    let (mut good, original) = (0, saved.clone());
    for step in 0..steps {
        // An edit of a file that is open already takes a way of its own.
        let open_files: Vec<_> = inputs.iter().copied().filter(|path| buffers.contains_key(path)).collect();
        let choices = if open_files.is_empty() || random.bool() { &inputs } else { &open_files };
        let path = *random.choice(choices).unwrap();
        let text = edited(str::from_utf8(buffers.get(&path).unwrap_or(&saved[&path])).unwrap(), &mut random);
        let (path, text) = match random.u8(..8) {
            // A script that has never been saved, and a header in a folder that does not exist.
            0 => (scripts[0].parent().join("z_new.s"), "#include \"new/mark.h\"\n.long MARK\n".into()),
            1 => ("include/new/mark.h".into(), format!("#define MARK {step}\n")),
            _ => (path, text),
        };
        let before = saved.get(&path).cloned().filter(|_| random.u8(..6) == 0);
        if before.is_some() {
            save(folder.path(), path, text.as_bytes());
            saved.insert(path, text.into());
            workspace.notice_disk_changes();
        } else {
            workspace.set_text(path, &text);
            buffers.insert(path, text.into());
        }
        if random.u8(..4) == 0 {
            let (cancellation, delay) = (Cancellation::default(), std::time::Duration::from_micros(random.u64(..3000)));
            std::thread::scope(|scope| {
                scope.spawn(|| (std::thread::sleep(delay), cancellation.cancel()));
                drop(workspace.ask(&cancellation, answers));
            });
        }

        let (ours, has_errors) = answers(&workspace.view());
        let (new, _folder) = open(&saved.clone().into_iter().chain(buffers.clone()).collect());
        let (expected, _) = answers(&new.view());
        let difference = ours.iter().zip(&expected).find(|(ours, expected)| ours != expected);
        assert!(ours == expected, "step {step} of seed {seed}, in {path}: {difference:#?}");
        good += usize::from(!has_errors);

        if let Some(bytes) = before.filter(|_| has_errors) {
            save(folder.path(), path, &bytes);
            saved.insert(path, bytes);
            workspace.notice_disk_changes();
        }
        if has_errors && random.u8(..4) > 0 {
            std::mem::take(&mut buffers).into_keys().for_each(|path| workspace.close(path));
            // A buffer may have hidden an error that was saved under it.
            saved.clone_from(&original);
            saved.iter().for_each(|(path, bytes)| save(folder.path(), *path, bytes));
            workspace.notice_disk_changes();
        }
    }
    assert!(good * 5 > steps, "only {good} of {steps} states had no error, which tests little");
}

#[test]
fn after_random_edits_a_workspace_of_platinum_equals_a_new_one() {
    equals_a_new_workspace("platinum", std::env::var("ROTOM_SEED").map_or(1, |seed| seed.parse().unwrap()));
}

#[test]
fn after_random_edits_a_workspace_of_heartgold_equals_a_new_one() {
    equals_a_new_workspace("heartgold", std::env::var("ROTOM_SEED").map_or(2, |seed| seed.parse().unwrap()));
}

fn programs(workspace: &Workspace) -> BTreeMap<&'static str, Arc<Program>> {
    let view = workspace.view();
    let scripts = Compilation::of(&view).members.scripts.into_iter();
    scripts.map(|script| (script.entry.source.as_str(), script.program.unwrap())).collect()
}

#[test]
fn an_edit_compiles_only_what_read_the_file() {
    let (mut workspace, _folder) = open(&fixture("platinum"));
    let mut compiled_after = |path: &str, old: &str, new: &str| {
        let (before, text) = (programs(&workspace), text_of(&workspace, path));
        assert!(text.contains(old));
        workspace.set_text(path.into(), &text.replacen(old, new, 1));
        let after = programs(&workspace).into_iter();
        after.filter(|(path, program)| !Arc::ptr_eq(program, &before[path])).map(|(path, _)| path).collect::<Vec<_>>()
    };
    assert_eq!(compiled_after(LIGHTHOUSE_BANK, "Bless you", "Thank you"), [""; 0]);
    assert_eq!(compiled_after(LIGHTHOUSE, "LockAll", "LockAl"), [LIGHTHOUSE]);
    assert_eq!(compiled_after(LIGHTHOUSE_BANK, "Thank you", "Mind you"), [""; 0]);
    assert_eq!(compiled_after(LIGHTHOUSE_BANK, "\"id\": \"", "\"id\": \"X"), [LIGHTHOUSE]);
}

#[test]
fn a_file_with_a_literal_brings_in_only_the_scripts_of_its_bank() {
    let (mut contents, own) = (fixture("platinum"), FilePath::new(LIGHTHOUSE).with_extension("rotom"));
    contents.remove(&LIGHTHOUSE.into());
    contents.insert(own, b"script Keeper #[1-2]:\n    Message \"Hello.\"\n    End\n".into());
    assert!(contents.keys().filter(|path| path.extension() == "rotom").count() > 1);
    let (workspace, _folder) = open(&contents);
    let view = workspace.view();
    let compiled = compile_files(&view.disk, &[own], Detail::Bytes);
    assert_eq!(Vec::from_iter(compiled.members.scripts.iter().map(|script| script.entry.source)), [own]);
    let whole = Compilation::of(&view).members.scripts.into_iter().find(|script| script.entry.source == own);
    assert_eq!(compiled.members.scripts[0].job.bytes.as_ref(), Some(&whole.unwrap().job.bytes.unwrap()));
}

#[test]
fn a_cancelled_question_gets_no_answer() {
    let ((workspace, _folder), cancellation) = (open(&fixture("platinum")), Cancellation::default());
    let count = |view: &View<'_>| Compilation::of(view).members.scripts.len();
    assert!(workspace.ask(&cancellation, count).is_ok_and(|scripts| scripts > 0));
    cancellation.cancel();
    assert_eq!(workspace.ask(&cancellation, count), Err(Cancelled));
}

/// The names of the files that use the first name in `path` which starts so, having checked the way back.
fn users(workspace: &Workspace, path: &str, start: &str) -> Vec<&'static str> {
    let view = workspace.view();
    let compilation = Compilation::of(&view);
    let index = compilation.index();
    let names = index.names_in(path.into());
    let defined = names.definitions().find(|name| name.name.as_str().starts_with(start)).unwrap();
    let spelled = |span: Span| Symbol::new(view.disk.text(span.file).unwrap().slice(span));
    assert_eq!(spelled(defined.span), defined.name);
    let uses = index.uses_of(defined);
    for span in uses.iter().filter(|span| spelled(**span) == defined.name) {
        let name = *index.names_in(span.file).iter().find(|name| name.span == *span).unwrap();
        assert_eq!(index.definition_of(&name), Some(defined.span));
    }
    let mut files: Vec<_> = uses.iter().map(|span| span.file.name()).collect();
    files.dedup();
    files
}

#[test]
fn the_index_joins_every_kind_of_file_and_outlives_their_errors() {
    let (mut workspace, _folder) = open(&fixture("platinum"));
    let (events, flags) = ("res/field/events/events_lighthouse.json", "generated/vars_flags.txt");
    let mut set = |path: &str, text: String| workspace.set_text(path.into(), &text);
    let headers = ["macros/scrcmd.inc", "res/text/bank/lighthouse.h", "res/field/events/events_lighthouse.h"];
    let script = headers.map(|header| format!("#include \"{header}\"\n")).concat()
        + "ScriptEntry Keeper\nScriptEntryEnd\nKeeper:\nSetFlag FLAG_LAMP\nMessage Text_Lamp\n.short LOCALID_LAMP, LAMPS\nEnd\n";
    set(LIGHTHOUSE, "#include \"lamps.h\"\n".to_owned() + &script);
    set("include/lamps.h", "enum { NO_LAMPS, LAMPS };\n#define LAMP_FLAG FLAG_LAMP\n".into());
    set(LIGHTHOUSE_BANK, r#"{"key": 1, "messages": [{"id": "Text_Lamp", "en_US": "Lit."}]}"#.into());
    set(events, r#"{"object_events": [{"id": "LOCALID_LAMP", "hidden_flag": "FLAG_LAMP", "script": 1}]}"#.into());
    workspace.set_text(flags.into(), &(text_of(&workspace, flags) + "FLAG_LAMP = 9\n"));

    let script = FilePath::new(LIGHTHOUSE).name();
    let keeper = users(&workspace, LIGHTHOUSE, "Keeper");
    assert!(keeper.contains(&"events_lighthouse.json") && keeper.contains(&script), "{keeper:?}");
    for broken in [None, Some(events), Some(LIGHTHOUSE_BANK), Some(LIGHTHOUSE)] {
        if let Some(path) = broken {
            workspace.set_text(path.into(), &(text_of(&workspace, path) + "\n{ \"oops"));
        }
        assert_eq!(users(&workspace, flags, "FLAG_LAMP"), ["lamps.h", "events_lighthouse.json", script], "{broken:?}");
        for (path, name) in [(LIGHTHOUSE_BANK, "Text_Lamp"), (events, "LOCALID_LAMP"), ("include/lamps.h", "LAMPS")] {
            assert_eq!(users(&workspace, path, name), [script], "{name} with {broken:?}");
        }
    }
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_platinum_compiles_one_script_for_a_keystroke() {
    let root = Path::new(&std::env::var_os("ROTOM_DECOMPS").expect("ROTOM_DECOMPS is set")).join("pokeplatinum");
    let mut workspace = Workspace::new(Project::find(&root, &Overrides::default()).unwrap().unwrap());
    let script = "res/field/scripts/scripts_twinleaf_town.s";
    let (text, mut before) = (text_of(&workspace, script), programs(&workspace));
    for typed in ["L", "Lock", "LockAll"] {
        workspace.set_text(script.into(), &format!("{text}{typed}\n"));
        let after = programs(&workspace);
        let compiled = after.iter().filter(|(path, program)| !Arc::ptr_eq(program, &before[*path]));
        assert_eq!(Vec::from_iter(compiled.map(|(path, _)| *path)), [script]);
        let has_errors = Compilation::of(&workspace.view()).reports().iter().any(Report::is_error);
        assert_eq!(has_errors, typed != "LockAll");
        before = after;
    }
}
