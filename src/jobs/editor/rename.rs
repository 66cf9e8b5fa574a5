//! Giving a name another spelling everywhere, or nowhere.
//!
//! The edits are tried out before they are offered: every script and bank must keep its bytes.

use std::collections::BTreeMap;

use memchr::memmem::Finder;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Document;
use super::document::comment_character;
use super::navigation::{is_shared, mentions, named_at, uses};
use super::tokens::{TokenKind, tokens};
use crate::base::source::{FilePath, Files, Source, Span, Symbol, is_identifier};
use crate::formats::bytecode::{NameKind, NameUse};
use crate::languages::rotom::syntax::is_name;
use crate::workspace::model::{Compilation, View, Workspace};

/// The files that may name a flag or a message: code, data, and the tree's own tools.
const SEARCHED: [&str; 14] =
    ["c", "cpp", "h", "hpp", "s", "inc", "rotom", "json", "gmm", "txt", "csv", "py", "mk", "build"];

pub(crate) struct Renaming {
    /// Each holds the old name. They are in order.
    pub places: Vec<Span>,
    /// Those that no script reads, as in C, and that so could not be tried out.
    pub untried: Vec<Span>,
}

/// The name at the cursor. An error says in a sentence why it cannot be renamed.
pub(crate) fn renamable(document: &Document<'_>, offset: usize) -> Result<Span, String> {
    subject(document, offset).map(|(written, _)| written.span)
}

fn subject(document: &Document<'_>, offset: usize) -> Result<(NameUse, NameUse), String> {
    let (written, defined) = named_at(document, offset).ok_or("There is no name here that this project defines.")?;
    let (name, file) = (defined.name, defined.span.file);
    if matches!(defined.definition, Some((NameKind::Macro, _))) && file.extension() != "rotom" {
        return Err(format!("'{name}' is a command. What is known of commands goes by their names, so it stays."));
    }
    if file.inside(FilePath::root()).is_none() || document.project().outputs().is_generated(file) {
        return Err(format!("'{name}' is defined in '{file}', which is not one of this project's sources."));
    }
    if document.disk().text(file).is_ok_and(|source| source.slice(defined.span) != name.as_str()) {
        return Err(format!("'{name}' is made by the build, and is not written in '{file}'."));
    }
    Ok((written, defined))
}

pub(crate) fn rename(
    workspace: &Workspace,
    document: &Document<'_>,
    offset: usize,
    new: &str,
) -> Result<Renaming, String> {
    let (_, defined) = subject(document, offset)?;
    if new == defined.name.as_str() {
        return Ok(Renaming { places: Vec::new(), untried: Vec::new() });
    }
    if !is_identifier(new) || !is_name(new) {
        return Err(format!("'{new}' cannot be a name. Use letters, digits and '_', and no keyword."));
    }
    let search = Search { document, defined, is_shared: is_shared(document, &defined) };
    // This view is thrown away, and with it all that the search has read.
    let mentioning = workspace.supposing([], |view| search.files_mentioning(new, view))?;
    let places = search.places(&mentioning, new)?;

    let mut texts = BTreeMap::new();
    for place in places.iter().rev() {
        let Some(source) = mentioning.iter().find(|source| source.path == place.file) else { continue };
        texts.entry(place.file).or_insert_with(|| source.text.clone()).replace_range(place.range(), new);
    }
    let before = document.compilation;
    if let Some(output) = workspace.supposing(texts, |view| first_difference(before, &Compilation::of(view))) {
        let old = defined.name;
        return Err(format!(
            "Renaming '{old}' would change or break '{output}'. A macro may build the name from parts."
        ));
    }
    let read: FxHashSet<_> = document.index.files().iter().map(|(path, _)| *path).collect();
    Ok(Renaming { untried: places.iter().copied().filter(|place| !read.contains(&place.file)).collect(), places })
}

/// The source of the first script or bank that does not come out as before.
fn first_difference(before: &Compilation<'_>, after: &Compilation<'_>) -> Option<FilePath> {
    let built: BTreeMap<_, _> = after.members.jobs().map(|job| (job.output, &job.bytes)).collect();
    let output = before.members.jobs().find(|job| built.get(&job.output) != Some(&&job.bytes))?.output;
    let script = before.members.scripts.iter().find(|script| script.job.output == output);
    Some(script.map_or(output, |script| script.entry.source))
}

struct Search<'a> {
    document: &'a Document<'a>,
    defined: NameUse,
    is_shared: bool,
}

impl Search<'_> {
    /// The files that hold the old or the new name and could mean it.
    fn files_mentioning(&self, new: &str, view: &View<'_>) -> Result<Vec<Source>, String> {
        let mut paths: Vec<_> = self.document.index.files().iter().map(|(path, _)| *path).collect();
        let written = view.project.written_files(FilePath::root()).map_err(|error| format!("{}.", error.message))?;
        let is_searched = |path: &FilePath| match self.is_shared {
            true => SEARCHED.contains(&path.extension()),
            false => path.extension() == "rotom",
        };
        paths.extend(written.into_iter().filter(is_searched));
        paths.sort_unstable();
        paths.dedup();
        let finders = [self.defined.name.as_str(), new].map(Finder::new);
        let is_written = |path: &FilePath| {
            view.project.derived.origin_of(*path, &view.disk).is_none()
                && !view.project.outputs().is_built_member(*path)
        };
        let sources = paths.into_par_iter().filter(is_written).filter_map(|path| {
            let bytes = view.disk.bytes(path).ok()?;
            finders.iter().any(|finder| finder.find(&bytes).is_some()).then(|| Source::new(path, &bytes))
        });
        Ok(sources.collect())
    }

    fn places(&self, mentioning: &[Source], new: &str) -> Result<Vec<Span>, String> {
        let (index, old, home) = (&self.document.index, self.defined.name, self.defined.span.file);
        let scripts = &self.document.compilation.members.scripts;
        let script_at = |path: FilePath| scripts.iter().find(|script| script.entry.source == path);
        let uses = uses(self.document, &self.defined);
        // Each map has its own objects, which may share their names with another map's.
        let rivals: FxHashSet<_> = (mentioning.iter().map(|source| source.path))
            .filter(|path| *path != home && script_at(*path).is_none() && index.names_in(*path).defining(old).is_some())
            .collect();
        let mut places = Vec::new();
        for source in mentioning {
            let (path, words) = (source.path, mentions(source, old.as_str()));
            let is_known = |word: &Span| *word == self.defined.span || uses.iter().any(|used| used.contains(*word));
            let is_code = script_at(path).is_some() && path.extension() != "json" || path.extension() == "rotom";
            let is_user = path == home || words.iter().any(is_known);
            if (self.is_shared || is_user) && self.has_name(source, new, is_code) {
                return Err(format!("'{path}' already has something called '{new}'."));
            }
            if self.is_shared && rivals.contains(&path) || words.is_empty() {
                continue;
            }
            if self.is_shared
                && !is_code
                && path != home
                && let Some(rival) = rivals.iter().min()
            {
                return Err(format!(
                    "'{rival}' defines '{old}' too, and it is not clear which of them '{path}' means."
                ));
            }
            let may_mean_it = is_user || self.is_shared && rivals.is_empty();
            if may_mean_it && script_at(path).is_some_and(|script| script.job.failed()) {
                return Err(format!("'{path}' has errors, so some uses of '{old}' may be missed. Mend them first."));
            }
            match is_code {
                true if !self.is_shared && self.document.is_library(path) => {
                    places.extend(words.iter().filter(|word| is_known(word)));
                }
                true if may_mean_it => places.extend(self.in_code(source, &words, is_known)),
                true => {}
                false => places.extend(words.iter().filter(|word| self.is_shared || is_known(word))),
            }
        }
        places.sort_unstable();
        Ok(places)
    }

    /// The known uses, and the words that were not compiled, as in a branch that an `#if` leaves out.
    fn in_code(&self, source: &Source, words: &[Span], is_known: impl Fn(&Span) -> bool) -> Vec<Span> {
        let names = self.document.index.names_in(source.path);
        let resolved = names.iter().filter(|name| name.name == self.defined.name && name.definition.is_some());
        let resolved: FxHashSet<_> = resolved.map(|name| name.span).collect();
        let in_code = self.words_in_code(source, self.defined.name.as_str());
        words
            .iter()
            .copied()
            .filter(|word| is_known(word) || in_code.contains(word) && !resolved.contains(word))
            .collect()
    }

    /// Outside comments and strings.
    fn words_in_code(&self, source: &Source, word: &str) -> FxHashSet<Span> {
        let tokens = tokens(&source.text, comment_character(source.path, self.document.project()));
        let words = tokens.into_iter().filter(|token| token.kind == TokenKind::Word && token.text == word);
        words.map(|token| source.span(token.range())).collect()
    }

    /// In events, banks and lists a word may be prose, so only a definition counts there.
    fn has_name(&self, source: &Source, name: &str, is_code: bool) -> bool {
        match is_code || matches!(source.path.extension(), "c" | "cpp" | "h" | "hpp" | "inc") {
            true => !self.words_in_code(source, name).is_empty(),
            false => self.document.index.names_in(source.path).defining(Symbol::new(name)).is_some(),
        }
    }
}
