//! The banks that have a box of their own, or that keep step with a list.

use std::sync::Arc;

use rayon::prelude::*;

use crate::analysis::lint::{List, ListEntry, OwnBox, WidestName};
use crate::base::diagnostic::{Code, Diagnostic, Level};
use crate::base::source::{FilePath, Span, Symbol};
use crate::formats::text::{Bank, Font, TextBox};
use crate::languages::asm::Assembler;
use crate::workspace::model::Compilation;
use crate::workspace::project::settings::{BankBox, BankRows};
use crate::workspace::project::{BankSource, Origin, read_field};

/// A constant this far above the one before it is a marker, and no entry of the list.
const WIDEST_GAP: usize = 256;

/// A bank that the tree lacks is passed over, since the presets serve trees of every age.
pub(super) fn check(compilation: &Compilation<'_>) -> Vec<Diagnostic> {
    let text = &compilation.view.project.settings.text;
    let (mut in_boxes, in_lists): (Vec<_>, Vec<_>) = rayon::join(
        || text.boxes.par_iter().flat_map_iter(|(bank, settings)| check_box(compilation, bank, settings)).collect(),
        || text.lists.par_iter().flat_map_iter(|(bank, settings)| check_list(compilation, bank, settings)).collect(),
    );
    in_boxes.extend(in_lists);
    in_boxes
}

/// The bank's messages where their author wrote them. What cannot be read is for a build to report.
fn written(compilation: &Compilation<'_>, name: &str) -> Vec<Arc<Bank>> {
    let (project, disk) = (compilation.view.project, &compilation.view.disk);
    match Origin::of(name, &project.banks, disk) {
        Some(Origin::Fields { paths, field }) => {
            paths.par_iter().filter_map(|path| read_field(*path, &field, disk)).collect()
        }
        Some(Origin::Bank(source)) => Vec::from_iter(project.banks.parse(source, disk).ok()),
        None => Vec::new(),
    }
}

fn check_box(compilation: &Compilation<'_>, name: &str, settings: &BankBox) -> Vec<Diagnostic> {
    let banks = written(compilation, name);
    let Some(dialog) = compilation.text_box().filter(|_| !banks.is_empty()) else { return Vec::new() };
    let font = match settings.font.map(|path| Font::load(&compilation.view.disk, path)).transpose() {
        Ok(font) => font,
        Err(error) if error.code == Code::MissingFile => {
            let help = format!("set 'text.boxes.{name}.font' in rotom.toml, or to \"\" for the dialog font");
            return vec![error.with_level(Level::Warning).note(format!("so '{name}' is not measured")).help(help)];
        }
        Err(error) => return vec![error],
    };
    let mut text_box = TextBox { font: font.as_ref().unwrap_or(dialog.font), ..dialog };
    text_box.metrics.box_width = settings.width.unwrap_or(dialog.metrics.box_width);
    text_box.metrics.box_lines = settings.lines.unwrap_or(dialog.metrics.box_lines);
    let has_placeholders = banks.iter().any(|bank| bank.has_placeholders());
    let placeholders = compilation.view.project.settings.text.placeholders.par_iter().filter(|_| has_placeholders);
    let widest = placeholders.filter_map(|(kind, names)| {
        WidestName::among(kind.0, written(compilation, names).iter().map(|bank| &**bank), &text_box)
    });
    let own_box =
        OwnBox::new(text_box, settings.length, settings.shown_in.as_deref(), settings.pages, widest.collect());
    banks.iter().flat_map(|bank| own_box.check(bank)).collect()
}

/// A generated bank keeps step by itself.
fn check_list(compilation: &Compilation<'_>, name: &str, settings: &BankRows) -> Vec<Diagnostic> {
    let (project, disk) = (compilation.view.project, &compilation.view.disk);
    let source = project.banks.source(name, disk).filter(|source| matches!(source, BankSource::Written(_)));
    let Some(bank) = source.and_then(|source| project.banks.parse(source, disk).ok()) else { return Vec::new() };
    let Some(list) = read_list(compilation, settings, bank.path) else { return Vec::new() };
    let rows = settings.rows.map_or(1, |rows| rows.get().into());
    let mut warnings = if settings.has_names { list.check_names(&bank, rows) } else { Vec::new() };
    warnings.extend(list.check_count(&bank, rows));
    warnings
}

/// The constants from `first` on that share its file and its prefix. Of two with one value, the
/// earlier is the entry.
fn read_list(compilation: &Compilation<'_>, settings: &BankRows, bank: FilePath) -> Option<List> {
    let mut assembler = Assembler::new(&compilation.view.project.field().environment, &compilation.view.disk);
    assembler.include(&settings.header, true, Span::new(bank, 0..0));
    let symbols = assembler.symbols();
    let start = symbols.place_of(Symbol::new(&settings.first))?;
    let prefix = &settings.first[..settings.first.find('_').map_or(0, |at| at + 1)];
    let constants = symbols.constant_names().filter(|name| name.as_str().starts_with(prefix)).filter_map(|name| {
        let place = symbols.place_of(name).filter(|place| place.file == start.file && place.start >= start.start)?;
        Some((usize::try_from(symbols.constant(name, place)?.ok()?).ok()?, place.start, name))
    });
    let mut constants: Vec<_> = constants.collect();
    constants.sort_unstable();
    let mut entries = Vec::new();
    for (value, _, name) in constants {
        let own_name = &name.as_str()[prefix.len()..];
        let is_bound = matches!(own_name, "COUNT" | "MAX");
        if !is_bound && (entries.len()..entries.len() + WIDEST_GAP).contains(&value) {
            entries.resize_with(value, || None);
            entries.push(Some(ListEntry::new(name, own_name)));
        }
    }
    Some(List::new(entries))
}
