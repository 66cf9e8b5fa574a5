//! The libraries that a Rotom file imports, whose code becomes part of its assembly.

use rustc_hash::FxHashSet;

use super::headers::find_include;
use crate::base::source::{FilePath, Files};
use crate::jobs::convert::Converter;
use crate::languages::rotom::STANDARD_LIBRARY;
use crate::languages::rotom::syntax::{Block, Statement, StatementKind, parse};

/// The statements of every library that `file` imports, directly or not, in any branch of an `#if`.
pub(super) fn imported(converter: &Converter<'_>, path: FilePath, file: &[Statement]) -> Block {
    let (disk, folders) = (converter.disk, &converter.project().field().environment.settings.include_path);
    let imports = |from: FilePath, block: &[Statement]| {
        let mut found = Vec::new();
        for statement in block {
            statement.any(&mut |kind| {
                if let StatementKind::Import(name) = kind
                    && name != STANDARD_LIBRARY
                {
                    found.extend(find_include(name, from, folders, disk));
                }
                false
            });
        }
        found
    };
    let (mut pending, mut seen, mut all) = (imports(path, file), FxHashSet::default(), Block::new());
    while let Some(library) = pending.pop() {
        if let Some(source) = disk.text(library).ok().filter(|_| seen.insert(library)) {
            let statements = parse(&source).0;
            pending.extend(imports(library, &statements));
            all.extend(statements);
        }
    }
    all
}
