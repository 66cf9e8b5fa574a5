//! The hook for a makefile that builds archives and then copies them into an unpacked ROM, as hg-engine's does.

use super::make::{OUR_FILE, TOP_FILE, code_of, includes};
use super::template::{INSTALL, fill, plain};
use super::{Block, Hook, Scope, hooked_families, in_tree, needy_extensions, unexpected, unhooked};
use crate::base::source::{FilePath, is_identifier};
use crate::workspace::project::Project;

/// The target that copies the archives into the unpacked ROM.
const INSTALLER: &str = "move_narc";

/// What the tree's makefile says of one archive.
struct Rule<'t> {
    /// The one that holds the archive's path.
    variable: &'t str,
    prerequisites: &'t str,
}

pub(super) fn hook(project: &Project, scope: Scope) -> Hook {
    let (host, mut problems) = (FilePath::new(TOP_FILE), Vec::new());
    let (text, host_text) = (&project.settings.text, unhooked(project, host));
    let families: Vec<_> = hooked_families(project, scope).collect();
    let mut archives: Vec<_> = families.iter().map(|(family, path)| (*path, family.settings.base.as_slice())).collect();
    archives.extend(text.archive.map(|path| (in_tree(project, path), text.base.as_slice())));

    let included = includes(project, &host_text);
    let rules_file =
        included.iter().find(|file| archives.iter().any(|(path, _)| rule_for(*path, &file.text).is_some()));
    if !host_text.lines().any(|line| line.starts_with(&format!("{INSTALLER}:"))) {
        problems.push(unexpected(host, format!("This makefile has no target '{INSTALLER}'")));
    }
    let (mut overrides, mut needed, mut before, mut after) = (Vec::new(), Vec::new(), String::new(), String::new());
    for (archive, base) in archives {
        let Some(Rule { variable, prerequisites }) = rules_file.and_then(|file| rule_for(archive, &file.text)) else {
            problems.push(unexpected(host, format!("No makefile included here has a rule for '{archive}'")));
            continue;
        };
        let archive = plain(archive.as_str(), &mut problems);
        overrides.push(format!("override {variable} :=\n{INSTALLER}: override {variable} := {archive}"));
        // The other archives wait for their members, which are ours to build. These wait for generated sources.
        needed.extend((!base.is_empty()).then_some(prerequisites));
        if let [copy, installed] = base {
            let [copy, installed] = [copy, installed].map(|path| plain(path.as_str(), &mut problems));
            before += &format!("\t@$(call rotom_set_aside,{installed},{copy})\n");
            after += &format!("\t@$(call rotom_note_built,{installed},{copy},{archive})\n");
        }
    }
    let others = families.iter().filter(|(family, _)| !family.is_field());
    let mut flags: Vec<_> =
        others.map(|(family, _)| format!("--family {}", plain(&family.name, &mut problems))).collect();
    flags.extend((project.out_dir() != FilePath::root()).then(|| "--out-dir .".into()));
    let (field, mut needy) = (project.field(), Vec::new());
    for source in &field.settings.sources {
        plain(&source.spell(""), &mut problems);
        needy.extend(needy_extensions(field).map(|extension| format!("{}.{extension}", source.spell("*"))));
    }
    let ours = fill(
        include_str!("../../../templates/rotom-over-rom.mk"),
        &[
            ("needy_sources", &needy.join(" ")),
            ("overrides", &overrides.join("\n")),
            ("installer", INSTALLER),
            ("install", INSTALL),
            ("before", &before),
            ("after", &after),
            ("flags", &flags.join(" ")),
        ],
    );

    let start = rules_file.map_or(0, |file| file.offset);
    let end = start + host_text[start..].split_inclusive('\n').next().map_or(0, str::len);
    let line = rules_file.map_or("the rules for archives".into(), |file| format!("'include {}'", file.path));
    let block = |offset, side, text| Block { file: host, offset, place: format!("{side} {line}"), text };
    let blocks = vec![
        block(start, "before", format!("include {OUR_FILE}\n")),
        block(end, "after", format!("rotom: $(if $(rotom_hooked),{})\n", needed.join(" "))),
    ];
    Hook { blocks, files: vec![(OUR_FILE.into(), ours)], problems }
}

/// For a makefile with `NAME := …/archive.narc`, and a rule for `$(NAME)`.
fn rule_for(archive: FilePath, makefile: &str) -> Option<Rule<'_>> {
    let variable = makefile.lines().find_map(|line| {
        let (name, value) = code_of(line).split_once('=')?;
        let name = name.trim_end_matches([':', '?']).trim();
        (is_identifier(name) && value.trim().rsplit('/').next() == Some(archive.name())).then_some(name)
    })?;
    let target = format!("$({variable})");
    let prerequisites = makefile.lines().find_map(|line| line.strip_prefix(&target)?.trim_start().strip_prefix(':'))?;
    let prerequisites = code_of(prerequisites).trim();
    (!prerequisites.ends_with('\\')).then_some(Rule { variable, prerequisites })
}
