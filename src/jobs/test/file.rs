//! Finding and compiling the files of tests.

use std::sync::Arc;

use crate::analysis::simulate::world::{Bytecode, Scenery};
use crate::base::diagnostic::{Code, Diagnostic, has_errors};
use crate::base::game::MapId;
use crate::base::source::{FilePath, Files, Source};
use crate::formats::bytecode::Program;
use crate::languages::rotom::{Barrier, Compiled, StepKind, Tests};
use crate::workspace::build::Disk;
use crate::workspace::model::Stage;
use crate::workspace::project::{Language, ScriptEntry, TESTS_FOLDER, Want};

/// This also ends a circle of links.
const DEEPEST_FOLDER: usize = 8;

pub(super) struct TestFile<'a> {
    pub source: Arc<Source>,
    pub program: Program,
    pub code: Bytecode<'a>,
    pub tests: Tests,
}

/// In order of path.
pub(super) fn find(files: &dyn Files, problems: &mut Vec<Diagnostic>) -> Vec<FilePath> {
    let (mut found, mut folders) = (Vec::new(), vec![(FilePath::new(TESTS_FOLDER), 0)]);
    while let Some((folder, depth)) = folders.pop() {
        // A file lists as empty.
        let paths = files.list(folder);
        if depth > DEEPEST_FOLDER && !paths.is_empty() {
            let error = Diagnostic::new(Code::Limit, format!("'{folder}' lies inside too many folders"));
            problems.push(error.help(format!("keep tests at most {DEEPEST_FOLDER} folders below '{TESTS_FOLDER}'")));
            break;
        }
        for &path in paths.iter() {
            match Language::of(path) {
                Some(Language::Rotom) => found.push(path),
                _ => folders.push((path, depth + 1)),
            }
        }
    }
    found.sort_unstable();
    found
}

pub(crate) fn compile(path: FilePath, disk: &Disk<'_>) -> Compiled {
    // Its whole path is its name, so that it is never taken for the script of a map.
    let entry = ScriptEntry { name: path.as_str(), source: path, language: Language::Rotom, output: path, kept: None };
    disk.project.compile(disk.project.field(), &entry, &Want { maps_source: true, ..Want::default() }, disk)
}

impl<'a> TestFile<'a> {
    /// None for a file with errors.
    pub fn read(path: FilePath, stage: &'a Stage<'_>, problems: &mut Vec<Diagnostic>) -> Option<TestFile<'a>> {
        let Compiled { program, tests, mut diagnostics, .. } = compile(path, stage.disk);
        for step in &tests.steps {
            let mistake = mistake_in(&step.kind, stage).map(|mistake| mistake.at(step.span));
            diagnostics.extend(mistake.filter(|mistake| !diagnostics.contains(mistake)));
        }
        let is_sound = !has_errors(&diagnostics);
        problems.extend(diagnostics);
        let source = stage.disk.text(path).ok().filter(|_| is_sound)?;
        Some(TestFile {
            source,
            code: Bytecode::new(stage.commands(), program.bytes.as_slice().into()),
            program,
            tests,
        })
    }
}

/// What the compiler cannot know, since it knows nothing of the world.
fn mistake_in(step: &StepKind, stage: &Stage<'_>) -> Option<Diagnostic> {
    let maps: &[MapId] = match step {
        StepKind::Given { command, .. } => {
            let handler = stage.rules().handler(stage.commands().command_named(command.as_str())?);
            let error = Diagnostic::new(Code::InvalidTest, format!("A test works out by itself what {command} does"));
            let help =
                "remove this line, and set things up with 'give', 'money', 'bag full' or the game's own commands";
            return handler.filter(|handler| !handler.may_ask()).map(|_| error.help(help));
        }
        StepKind::Explore(maps) | StepKind::Wall(Barrier::Enter(maps) | Barrier::Leave(maps)) => maps,
        StepKind::Enter(map)
        | StepKind::At(map)
        | StepKind::Wall(Barrier::Talk(map, _) | Barrier::StepOn(map, _) | Barrier::Read(map, _)) => {
            std::slice::from_ref(map)
        }
        _ => &[],
    };
    let missing = maps.iter().find(|map| stage.map_name(**map).is_none())?;
    let error = Diagnostic::new(Code::InvalidTest, format!("The table of maps has no map {missing}"));
    Some(error.help("write a constant that has a row in the decomp's table of map headers"))
}
