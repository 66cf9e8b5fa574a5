//! The names that can stand in a placeholder, and how wide they are.

use std::sync::Arc;

use super::{BankSource, Banks};
use crate::base::source::{FilePath, Files, SharedByPath};
use crate::formats::text::{Bank, NameWidths, TextBox};

/// Where the messages of a bank are written.
pub(crate) enum Origin {
    Bank(BankSource),
    /// One message in each file, under this key. The files' order is not that of the messages.
    Fields {
        paths: Vec<FilePath>,
        field: String,
    },
}

impl Origin {
    /// None for a bank that the project lacks.
    pub fn of(name: &str, banks: &Banks, files: &dyn Files) -> Option<Origin> {
        let source = banks.source(name, files);
        let written =
            banks.settings.text.written_in.get(name).filter(|_| !matches!(source, Some(BankSource::Written(_))));
        let fields = written.and_then(|written| {
            let mut paths = written.files.candidates(files);
            paths.retain(|path| written.files.name_in(path.as_str()).is_some());
            let has_one = paths.iter().any(|path| read_field(*path, &written.field, files).is_some());
            has_one.then(|| Origin::Fields { paths, field: written.field.clone() })
        });
        fields.or(source.map(Origin::Bank))
    }
}

/// What cannot be read is for the decomp's own build to report.
pub(crate) fn read_field(path: FilePath, field: &str, files: &dyn Files) -> Option<Arc<Bank>> {
    Bank::from_field(&files.text(path).ok()?, field).map(Arc::new)
}

/// By the bank's name.
#[derive(Default)]
pub(super) struct Measured(SharedByPath<Option<NameWidths>>);

impl Measured {
    /// `dialog` is the project's own dialog box.
    pub fn get(&self, name: &str, banks: &Banks, dialog: &TextBox<'_>, files: &dyn Files) -> Arc<Option<NameWidths>> {
        self.0.get(FilePath::new(name), files, |files| {
            // The widths hold only as long as these do.
            drop((banks.charmap(files), banks.font(files)));
            match Origin::of(name, banks, files)? {
                Origin::Bank(source) => NameWidths::of(&*banks.parse(source, files).ok()?, dialog),
                Origin::Fields { paths, field } => {
                    let names =
                        paths.iter().filter_map(|path| NameWidths::of(&*read_field(*path, &field, files)?, dialog));
                    Some(NameWidths { widest: names.map(|name| name.widest).max()?, by_number: Vec::new() })
                }
            }
        })
    }
}
