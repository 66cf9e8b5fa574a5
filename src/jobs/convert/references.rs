//! Scripts whose file is reached by another name: through a link, or through an `#include`.

use rustc_hash::FxHashMap;

use super::steps::Step;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Files};
use crate::formats::headers::tokens_of;
use crate::workspace::build::{Disk, link_target};
use crate::workspace::project::Language;

pub(super) struct References<'a> {
    disk: &'a Disk<'a>,
    /// From the file that a script's link leads to, to that link.
    links: FxHashMap<std::path::PathBuf, FilePath>,
    /// From the name of an included source to a script that includes it.
    includes: FxHashMap<&'static str, FilePath>,
}

impl<'a> References<'a> {
    pub fn find(disk: &'a Disk<'a>) -> References<'a> {
        let mut references = References { disk, links: FxHashMap::default(), includes: FxHashMap::default() };
        for script in disk.project.families.iter().flat_map(|family| family.every_script(disk)) {
            for path in [script.source].into_iter().chain(script.kept) {
                let file = path.on_disk(&disk.project.root);
                references.links.extend(file.is_symlink().then(|| (link_target(&file), path)));
            }
        }
        for script in disk.project.field().every_script(disk) {
            let Ok(source) = disk.text(script.source) else { continue };
            if script.language != Language::Binary && source.text.contains(".s\"") {
                let tokens = tokens_of(&source, Some(disk.project.settings.assembler.dialect.comment()));
                let includes =
                    tokens.windows(2).filter(|pair| pair[0].is_name("include") || pair[0].is_name(".include"));
                let names = includes.filter_map(|pair| Some(FilePath::new(pair[1].unquoted()?).name()));
                references.includes.extend(names.map(|name| (name, script.source)));
            }
        }
        references
    }

    /// Why this step would detach a link, or take a file from under another script.
    pub fn objection(&self, step: &Step) -> Option<Diagnostic> {
        let (Step::Write(path, _) | Step::Remove(path)) = *step else { return None };
        let (root, file) = (&self.disk.project.root, path.on_disk(&self.disk.project.root));
        let (cause, help) = if file.is_symlink() {
            let target = FilePath::from_disk(root, &link_target(&file));
            (format!("is a link to '{target}'"), "put a copy in the link's place, and convert again")
        } else if let Some(link) = (!self.links.is_empty()).then(|| self.links.get(&link_target(&file))).flatten() {
            (format!("is where the link '{link}' leads"), "put a copy in the link's place, and convert again")
        } else {
            let user = self.includes.get(path.name())?;
            (format!("is included by '{user}'"), "convert it with --keep, which leaves this file in place")
        };
        let error = Diagnostic::new(Code::Unconvertible, format!("This file {cause}, so it is left as it is"));
        Some(error.in_file(path).help(help))
    }
}
