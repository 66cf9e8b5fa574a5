//! A build in memory before the hook goes in, since the tree's own build fails from then on if ours does.

use std::collections::BTreeSet;

use crate::base::diagnostic::{Code, Diagnostic, Report};
use crate::workspace::build::{Detail, Disk, Members, Plan};
use crate::workspace::project::Project;

/// The errors of a build, and last of all what to do about them. None when it would succeed.
pub(super) fn errors(project: &Project) -> Vec<Report> {
    let disk = Disk::new(project);
    let plan = Plan::new(project, None, &disk);
    let mut errors = Members::in_memory(&disk, &plan, None, Detail::Bytes).reports(&plan, &disk);
    errors.retain(Report::is_error);
    if errors.is_empty() {
        return errors;
    }
    let codes: BTreeSet<Code> = errors.iter().map(|error| error.code).collect();
    let help = if codes.iter().all(|code| code.can_be_allowed()) {
        let lines: String = codes.iter().map(|code| format!("\n{code} = \"allow\"")).collect();
        format!(
            "mend them, or keep the stock build's bytes with these lines in rotom.toml; then run init again\n[lints]{lines}"
        )
    } else if codes.contains(&Code::MissingInclude) {
        "mend them and run init again; if the missing files are generated, run the tree's own build once first".into()
    } else {
        "mend them and run init again".into()
    };
    let refusal =
        Diagnostic::new(Code::CannotHook, "Nothing was hooked, since these errors would stop the tree's build");
    errors.push(Report::unplaced(&refusal.help(help)));
    errors
}
