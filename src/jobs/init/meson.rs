//! The hook for pokeplatinum's meson files: each archive's target gets a twin that runs us.

use super::template::{INSTALL, fill, plain};
use super::{Block, Hook, Scope, hooked_families, in_tree, needy_extensions, unexpected, unhooked};
use crate::base::source::{FilePath, is_identifier};
use crate::formats::meson::{Assignment, assignments, call, listed};
use crate::workspace::project::{Family, Project};

pub(super) const FILE: &str = "meson.build";

pub(super) fn host_files(project: &Project) -> Vec<FilePath> {
    let archives = project.families.iter().map(|family| family.settings.archive).chain([project.settings.text.archive]);
    let mut files: Vec<_> = archives.flatten().map(|archive| host_of(in_tree(project, archive))).collect();
    files.sort();
    files.dedup();
    files
}

/// A target's outputs have to lie in its own folder, so the headers need a file of their own.
pub(super) fn headers_file(project: &Project) -> Option<FilePath> {
    Some(host_of(in_tree(project, project.settings.text.header.as_ref()?.path("bank"))))
}

fn host_of(output: FilePath) -> FilePath {
    output.parent().join(FILE)
}

pub(super) fn hook(project: &Project, scope: Scope) -> Hook {
    let mut hook = Hook::default();
    let mut text_variable = None;
    if let Some(archive) = project.settings.text.archive {
        let stock = Stock::find(project, in_tree(project, archive), &mut hook);
        hook_text(project, &stock, &mut hook);
        text_variable = Some(stock.variable);
    }
    for (family, archive) in hooked_families(project, scope) {
        let mut stock = Stock::find(project, archive, &mut hook);
        if family.is_field() {
            stock.depends.extend(text_variable.clone().filter(|text| !stock.depends.contains(text)));
        }
        hook_family(project, family, &stock, &mut hook);
    }
    hook
}

/// The tree's own target for an archive.
struct Stock {
    archive: FilePath,
    variable: String,
    lines: std::ops::Range<usize>,
    /// The expression for the files that it compiles.
    sources: String,
    /// The lines that list them, if one call of `files` does.
    source_lines: Option<std::ops::Range<usize>>,
    /// The generated files that those may include.
    depends: Vec<String>,
}

impl Stock {
    /// Where there is none, gives a likely one to show.
    fn find(project: &Project, archive: FilePath, hook: &mut Hook) -> Stock {
        let (host, variable) = (host_of(archive), format!("{}_narc", archive.stem()));
        let found = assignments(&unhooked(project, host));
        let is_named = |target: &&Assignment| {
            let is_target = target.value.starts_with("custom_target(");
            is_target
                && (target.name == variable
                    || target.value.starts_with(&format!("custom_target('{}',", archive.name())))
        };
        let mut targets = found.iter().filter(is_named);
        let only = targets.next().filter(|_| targets.next().is_none());
        let Some((target, (before, arguments))) =
            only.and_then(|target| Some((target, call(&target.value, ".process")?)))
        else {
            let message = format!("There is not one custom_target that compiles and packs '{}' here", archive.name());
            hook.problems.push(unexpected(host, message));
            let sources = format!("{}_files", archive.stem());
            return Stock { archive, variable, lines: 0..0, sources, source_lines: None, depends: Vec::new() };
        };
        let generator = before.rsplit([':', '[', ',']).next().unwrap_or_default();
        let mut depends: Vec<String> = listed(&arguments, "depends").into_iter().map(String::from).collect();
        depends.extend(depends_of_generator(project, host, generator));
        // The programs of the stock chain are no longer needed.
        depends.retain(|name| !name.ends_with("_exe"));
        let sources = arguments.first().copied().unwrap_or_default().to_owned();
        let list = found.iter().find(|list| list.name == sources && list.value.starts_with("files("));
        let source_lines = list.map(|list| list.lines.clone()).filter(|lines| lines.end <= target.lines.start);
        Stock { archive, variable: target.name.clone(), lines: target.lines.clone(), sources, source_lines, depends }
    }

    fn block(&self, offset: usize, side: &str, text: String) -> Block {
        let place = format!("{side} the custom_target for '{}'", self.archive.name());
        Block { file: host_of(self.archive), offset, place, text }
    }

    /// Makes the stock target the `else` of ours.
    fn twin(&self, twin: &Twin<'_>, hook: &mut Hook) {
        let host = host_of(self.archive);
        let outputs = [self.archive].into_iter().chain(twin.index);
        let outputs: Vec<_> = outputs.map(|output| format!("'{}'", plain(output.name(), &mut hook.problems))).collect();
        let target = fill(
            include_str!("../../../templates/meson/target.meson"),
            &[
                ("before", twin.lead),
                ("variable", &self.variable),
                ("name", self.archive.name()),
                ("outputs", &outputs.join(", ")),
                ("inputs", &twin.inputs.join(", ")),
                ("flags", twin.flags),
            ],
        );
        let start = self.source_lines.as_ref().filter(|_| !twin.fallback.is_empty()).unwrap_or(&self.lines).start;
        let find = fill(include_str!("../../../templates/meson/find.meson"), &[]);
        hook.blocks.push(self.block(start, "before", find));
        if start != self.lines.start {
            let place = format!("before the list '{}'", self.sources);
            hook.blocks.push(Block { file: host, offset: start, place, text: "if not rotom_build.found()\n".into() });
            let (offset, place) =
                (self.source_lines.as_ref().map_or(start, |lines| lines.end), "after that list".into());
            hook.blocks.push(Block { file: host, offset, place, text: "endif\n".into() });
        }
        hook.blocks.push(self.block(self.lines.start, "before", target + twin.fallback));
        hook.blocks.push(self.block(self.lines.end, "after", "endif\n".into()));
    }
}

struct Twin<'a> {
    index: Option<FilePath>,
    inputs: &'a [String],
    flags: &'a str,
    /// Lines before our target.
    lead: &'a str,
    /// Lines before the stock target, which list its sources anew.
    fallback: &'a str,
}

/// A generator is defined in the file that uses it, or in one above.
fn depends_of_generator(project: &Project, host: FilePath, generator: &str) -> Vec<String> {
    let folders =
        std::iter::successors(Some(host.parent()), |folder| Some(folder.parent()).filter(|above| above != folder));
    let mut definitions = folders.flat_map(|folder| assignments(&unhooked(project, folder.join(FILE))));
    let definition = definitions.find(|definition| definition.name == generator);
    let arguments = definition.as_ref().and_then(|definition| call(&definition.value, "generator"));
    arguments.iter().flat_map(|(_, arguments)| listed(arguments, "depends")).map(String::from).collect()
}

/// The first of the two targets writes everything, and the second finds nothing left to do.
fn hook_text(project: &Project, stock: &Stock, hook: &mut Hook) {
    let text = &project.settings.text;
    let headers = headers_file(project).filter(|file| file.parent().parent() == stock.archive.parent());
    let (Some(headers), Some(order), Some(symbol)) = (headers, text.order, &text.symbol) else {
        let message = "The hook needs 'text.order', 'text.symbol' and a 'text.header' in a folder beside the archive";
        return hook.problems.push(unexpected(host_of(stock.archive), message));
    };
    let declared = fill(
        include_str!("../../../templates/meson/headers.meson"),
        &[
            ("order", plain(order.as_str(), &mut hook.problems)),
            ("prefix", plain(&symbol.spell(""), &mut hook.problems)),
            ("inputs", &stock.sources),
        ],
    );
    hook.files.push((headers, declared));
    let lead = format!("    subdir('{}')\n", plain(headers.parent().name(), &mut hook.problems));
    let inputs = [stock.sources.clone(), "rotom_headers".into()];
    stock
        .twin(&Twin { index: text.index, inputs: &inputs, flags: "'--only', 'text'", lead: &lead, fallback: "" }, hook);
}

fn hook_family(project: &Project, family: &Family, stock: &Stock, hook: &mut Hook) {
    let flags = format!("'--only', 'scripts', '--family', '{}'", plain(&family.name, &mut hook.problems));
    let mut fallback = String::new();
    if let Some(order) = family.settings.order.filter(|_| family.is_field() && is_identifier(&stock.sources)) {
        let extensions: Vec<_> = needy_extensions(project.field()).map(|extension| format!("'.{extension}'")).collect();
        fallback = fill(
            include_str!("../../../templates/meson/without.meson"),
            &[
                ("sources", &stock.sources),
                ("order", plain(order.as_str(), &mut hook.problems)),
                ("extensions", &extensions.join(", ")),
                ("install", INSTALL),
            ],
        );
    }
    let twin =
        Twin { index: family.settings.index, inputs: &stock.depends, flags: &flags, lead: "", fallback: &fallback };
    stock.twin(&twin, hook);
}
