//! The hook for pokeheartgold's and pokediamond's makefiles: one `include` of a file of ours.

use super::template::{INSTALL, fill, plain};
use super::{Block, Hook, Scope, hooked_families, in_tree, needy_extensions, unexpected, unhooked};
use crate::base::source::{FilePath, is_identifier};
use crate::workspace::project::Project;

pub(super) const TOP_FILE: &str = "Makefile";
pub(super) const HOST_FILE: &str = "filesystem.mk";
pub(super) const OUR_FILE: &str = "rotom.mk";

/// The lists that the rules for text take their targets from.
const TEXT_VARIABLES: [&str; 2] = ["MSGFILE_BIN", "MSGFILE_H"];

/// A makefile that the host includes.
pub(super) struct Included {
    /// Of the `include` line.
    pub offset: usize,
    pub path: FilePath,
    pub text: String,
}

pub(super) fn hook(project: &Project, scope: Scope) -> Hook {
    let (host, mut problems) = (FilePath::new(HOST_FILE), Vec::new());
    let included = includes(project, &unhooked(project, host));
    let (mut emptied, mut first) = (Vec::new(), None::<&Included>);
    let mut replace = |file, variables: Vec<String>| {
        first = first.into_iter().chain([file]).min_by_key(|file| file.offset);
        emptied.extend(variables);
    };

    match included.iter().find(|file| TEXT_VARIABLES.iter().all(|name| has_rule(&file.text, name))) {
        Some(file) => replace(file, TEXT_VARIABLES.map(String::from).into()),
        None => {
            problems.push(unexpected(host, "No makefile included here has rules for $(MSGFILE_BIN) and $(MSGFILE_H)"))
        }
    }
    let (mut archives, mut indexes, mut flags) = (Vec::new(), Vec::new(), Vec::new());
    for (family, archive) in hooked_families(project, scope) {
        let folder = archive.parent().join(archive.stem());
        match included.iter().find_map(|file| Some((file, prefix_of_rules(&file.text, folder)?))) {
            Some((file, prefix)) if has_rule(&file.text, &format!("{prefix}_BINS")) => {
                replace(file, vec![format!("{prefix}_BINS"), format!("{prefix}_NARC")]);
            }
            // The tree has no rule of its own for binaries that it tracks, or for a family that a hack added.
            None if family.settings.tracked || !family.is_field() => {}
            _ => problems
                .push(unexpected(host, format!("No makefile included here builds '{folder}' as the decomp does"))),
        }
        archives.push(archive);
        indexes.extend(family.settings.index);
        flags.extend((!family.is_field()).then(|| format!("--family {}", plain(&family.name, &mut problems))));
    }
    archives.extend(project.settings.text.archive);
    indexes.extend(project.settings.text.index);
    flags.extend((project.out_dir() != FilePath::root()).then(|| "--out-dir .".into()));
    // Leaving out the usual defines lets make and a plain run share one cache.
    let usual: Vec<_> = project.settings.assembler.game_defines.iter().map(|define| format!("-D{define}")).collect();
    let usual =
        usual.iter().filter(|flag| flag.chars().all(|letter| letter.is_alphanumeric() || "-_=".contains(letter)));
    let usual = usual.cloned().collect::<Vec<_>>().join(" ");
    flags.push(format!("$(filter-out {usual},$(or $(DEFINES),-D$(GAME_VERSION) -D$(GAME_LANGUAGE)))"));

    let field = project.field();
    let mut needy = Vec::new();
    for source in &field.settings.sources {
        plain(&source.spell(""), &mut problems);
        needy.extend(needy_extensions(field).map(|extension| format!("{}.{extension}", source.spell("*"))));
    }
    let mut list = |paths: &[FilePath]| {
        paths.iter().map(|path| plain(in_tree(project, *path).as_str(), &mut problems)).collect::<Vec<_>>().join(" ")
    };
    if emptied.is_empty() {
        emptied.extend(TEXT_VARIABLES.map(String::from));
    }
    let overrides: Vec<_> = emptied.iter().map(|name| format!("override {name} :=")).collect();
    let ours = fill(
        include_str!("../../../templates/rotom.mk"),
        &[
            ("archives", &list(&archives)),
            ("indexes", &list(&indexes)),
            ("flags", &flags.join(" ")),
            ("needy_sources", &needy.join(" ")),
            ("overrides", &overrides.join("\n")),
            ("install", INSTALL),
        ],
    );
    let block = Block {
        file: host,
        offset: first.map_or(0, |file| file.offset),
        place: match first.filter(|_| problems.is_empty()) {
            Some(file) => format!("before 'include {}'", file.path),
            None => "before the rules for scripts and text, whose lists of targets rotom.mk must override".into(),
        },
        text: format!("include {OUR_FILE}\n"),
    };
    Hook { blocks: vec![block], files: vec![(OUR_FILE.into(), ours)], problems }
}

pub(super) fn includes(project: &Project, host: &str) -> Vec<Included> {
    let (mut included, mut offset) = (Vec::new(), 0);
    for line in host.split_inclusive('\n') {
        let mut words = code_of(line).split_whitespace();
        if words.next() == Some("include") {
            let paths = words.map(FilePath::new);
            included.extend(paths.map(|path| Included { offset, path, text: unhooked(project, path) }));
        }
        offset += line.len();
    }
    included
}

pub(super) fn code_of(line: &str) -> &str {
    line.split('#').next().unwrap_or_default()
}

/// `SCRIPT` for a makefile with the line `SCRIPT_DIR := folder`.
fn prefix_of_rules(makefile: &str, folder: FilePath) -> Option<&str> {
    makefile.lines().find_map(|line| {
        let (name, value) = code_of(line).split_once('=')?;
        let prefix = name.trim_end_matches([':', '?']).trim().strip_suffix("_DIR")?;
        (is_identifier(prefix) && value.trim() == folder.as_str()).then_some(prefix)
    })
}

/// Whether there is a static pattern rule for the files in `variable`.
fn has_rule(makefile: &str, variable: &str) -> bool {
    let start = format!("$({variable}):%.");
    makefile.lines().any(|line| line.replace([' ', '\t'], "").starts_with(&start))
}
