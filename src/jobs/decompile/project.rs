//! Giving a source to the scripts that a project has only as binaries.

use rayon::prelude::*;

use super::{Decompiler, Input, Style};
use crate::analysis::decompile::{Decompiled, Form};
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::source::{FilePath, Files, Symbol};
use crate::languages::rotom::{self, VisibleNames};
use crate::workspace::build::{Disk, Rewrite, Stake, content, unwritable};
use crate::workspace::project::{BaseArchive, Language, ScriptEntry};

#[derive(Clone, Copy)]
pub(crate) enum Choice<'a> {
    All,
    Number(u16),
    /// The script of the map that this constant or number names.
    OfMap(&'a str),
}

/// Each is named as its source is to be.
pub(crate) fn without_source(choice: Choice<'_>, disk: &Disk) -> Result<Vec<Input>, Diagnostic> {
    let (field, digits) = (disk.project.field(), disk.project.settings.maps.digits);
    let scripts = field.every_script(disk);
    let wanted = match choice {
        Choice::All => None,
        Choice::Number(number) => Some(digits.name(number)),
        Choice::OfMap(map) => Some(script_of_map(map, disk)?),
    };
    let is_wanted = |name: &str| wanted.is_none_or(|wanted| wanted == name);
    let (binaries, sources): (Vec<&ScriptEntry>, Vec<_>) =
        scripts.iter().filter(|script| is_wanted(script.name)).partition(|script| script.language == Language::Binary);
    if let Some((name, script)) = wanted.zip(sources.first()) {
        let error = Diagnostic::new(Code::InvalidInput, format!("Script {name} has a source already"));
        return Err(error.help(format!("edit '{}'", script.source)));
    }
    let mut inputs = binaries.iter().map(|script| read(script, script.source, disk)).collect::<Result<Vec<_>, _>>()?;
    let mut count = scripts.len();
    if field.has_base() {
        let candidates = &field.settings.base;
        let base = BaseArchive::find(candidates, disk)?.ok_or_else(|| {
            let error = Diagnostic::error(Code::MissingRom, "There is no script to read until the ROM is unpacked");
            error.help("run the tree's own build once")
        })?;
        let members = base.members();
        count = members.len();
        for (bytes, name) in members.into_iter().zip((0..=u16::MAX).map(|number| digits.name(number).as_str())) {
            if is_wanted(name) && sources.iter().all(|script| script.name != name) {
                let name = field.settings.outputs.first().map_or(name, |output| output.path(name).name());
                inputs.push(Input { path: base.path.join(name), name, bytes: bytes.into() });
            }
        }
    }
    match wanted.filter(|_| inputs.is_empty()) {
        Some(name) => Err(Diagnostic::new(Code::InvalidInput, format!("There is no script {name}"))
            .note(format!("the archive has {}, counted from 0", counted(count, "script")))),
        None => Ok(inputs),
    }
}

fn read(script: &ScriptEntry, path: FilePath, disk: &Disk) -> Result<Input, Diagnostic> {
    let bytes = disk.bytes(path).map_err(|error| Diagnostic::unreadable(path, &error))?;
    Ok(Input { path, name: script.name, bytes })
}

/// A map's number is its row in the table of maps.
fn script_of_map(map: &str, disk: &Disk) -> Result<Symbol, Diagnostic> {
    let (project, path) = (disk.project, FilePath::root());
    let tables = project.maps.tables(disk);
    if tables.maps.is_empty() || !project.settings.maps.tables.is_empty() {
        let error = Diagnostic::new(Code::InvalidInput, "There is no unpacked ROM here with a table of maps");
        return Err(error.help("run the tree's own build once, or give the script's number with --script"));
    }
    let commands = project.commands(disk).map_err(|mut errors| errors.remove(0))?;
    let script = ScriptEntry { name: "", source: path, language: Language::Rotom, output: path, kept: None };
    let host = project.host(&script, &[], disk);
    let job = rotom::Job {
        path,
        assembler: super::assembler(disk),
        commands: &commands,
        host: &*host,
        files: disk,
        records_uses: false,
    };
    let row = VisibleNames::new(job, None).value(map).and_then(|number| tables.maps.get(usize::try_from(number).ok()?));
    row.map(|row| row.script).ok_or_else(|| {
        let help = format!("give its constant, or its number from 0 to {}", tables.maps.len() - 1);
        Diagnostic::new(Code::InvalidInput, format!("There is no map '{map}'")).help(help)
    })
}

/// Replaces each of DSPRE's `.script` files that has a binary by that binary's source, since its text
/// cannot give the same bytes. A copy of the text is kept. Gives each old file with the new one.
pub(crate) fn replace_dspre_scripts(
    disk: &Disk,
    is_flat: bool,
    dry_run: bool,
    problems: &mut Vec<Diagnostic>,
) -> Vec<(FilePath, FilePath)> {
    let (field, root) = (disk.project.field(), &disk.project.root);
    let paths = field.settings.sources.iter().flat_map(|pattern| pattern.candidates(disk));
    let scripts = paths.filter_map(|path| field.script_at(path)).filter(|script| script.language == Language::Dspre);
    let (texts, inputs): (Vec<_>, Vec<_>) =
        scripts.filter_map(|script| Some((script.source, read(&script, script.output, disk).ok()?))).unzip();
    let Ok(decompiler) =
        Decompiler::new(&inputs, disk, true, Style::exact(is_flat)).map_err(|errors| problems.extend(errors))
    else {
        return Vec::new();
    };
    let rewrite = |path: FilePath, new: Option<&[u8]>| {
        let old = content(&path.on_disk(root)).map_err(|error| unwritable(path, &error))?;
        Rewrite { path, old: old.as_deref(), new, stake: Stake::AtRisk }.apply(root)
    };
    let replace = |(from, input): (&FilePath, &Input)| {
        let Decompiled { text, form, mut warnings } = decompiler.source_of(input)?;
        let to = from.with_extension(if form == Form::Json { "json" } else { "rotom" });
        if !dry_run {
            warnings.extend(rewrite(to, Some(text.as_bytes()))?);
            rewrite(*from, None)?;
        }
        Ok(((*from, to), warnings))
    };
    let outcomes: Vec<Result<_, Vec<Diagnostic>>> = texts.par_iter().zip(&inputs).map(replace).collect();
    let mut replaced = Vec::new();
    for outcome in outcomes {
        let (pair, findings) = outcome.map_or_else(|errors| (None, errors), |(pair, warnings)| (Some(pair), warnings));
        replaced.extend(pair);
        problems.extend(findings);
    }
    replaced
}
