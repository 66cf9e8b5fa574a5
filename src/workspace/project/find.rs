//! Finding the project around a path, whose settings may stand in a Cargo workspace's manifest.

use std::path::Path;

use cargo_metadata::MetadataCommand;
use serde_json::Value;

use super::{CONFIG_NAME, Overrides, Project};
use crate::base::diagnostic::{Code, Diagnostic, Report};
use crate::base::source::{FilePath, Source};

const MANIFEST: &str = "Cargo.toml";

/// The project that `start` is in. Failing that, the one that `[workspace.metadata.rotom]` describes.
pub(crate) fn find_project(start: &Path, overrides: &Overrides) -> Result<Option<Project>, Vec<Report>> {
    if let Some(project) = Project::find(start, overrides)? {
        return Ok(Some(project));
    }
    // Cargo is slow to ask, and may not be installed.
    let has_settings = |folder: &&Path| {
        let manifest = std::fs::read_to_string(folder.join(MANIFEST)).unwrap_or_default();
        manifest.contains("metadata") && manifest.contains("rotom")
    };
    let Some(folder) = start.ancestors().find(has_settings) else { return Ok(None) };
    let metadata = MetadataCommand::new().current_dir(folder).no_deps().exec().map_err(|error| {
        invalid(&folder.join(MANIFEST), format!("Cannot ask Cargo about this workspace: {}", error.to_string().trim()))
    })?;
    let Some(written) = metadata.workspace_metadata.get("rotom") else { return Ok(None) };
    let workspace = metadata.workspace_root.as_std_path();
    let manifest = workspace.join(MANIFEST);

    let mut overrides = overrides.clone();
    if written.pointer("/paths/out_dir").is_none() {
        overrides.out_dir.get_or_insert_with(|| metadata.target_directory.join("rotom").into());
    }
    let root = written.pointer("/project/root").and_then(Value::as_str).map(|root| workspace.join(root));
    if let Some(root) = root.filter(|root| root.join(CONFIG_NAME).is_file()) {
        if *written != serde_json::json!({"project": {"root": written["project"]["root"]}}) {
            let message =
                format!("The project has a {CONFIG_NAME}, so [workspace.metadata.rotom] may give only 'project.root'");
            return Err(invalid(&manifest, message));
        }
        return Project::find(&dunce::canonicalize(&root).unwrap_or(root), &overrides);
    }
    let text = toml::to_string(written).ok().filter(|_| written.is_object());
    let text = text.ok_or_else(|| invalid(&manifest, "[workspace.metadata.rotom] must be a table".into()))?;
    let source = Source::new(FilePath::new(&manifest.to_string_lossy()), text.as_bytes());
    // The lines of that text are not those of the manifest.
    let in_manifest =
        |reports: Vec<Report>| reports.into_iter().map(|report| Report { excerpt: None, ..report }).collect();
    let mut project = Project::with_settings(workspace, &source, &overrides).map_err(in_manifest)?;
    project.warnings = in_manifest(std::mem::take(&mut project.warnings));
    project.config_file = Some(FilePath::from_disk(&project.root, &manifest));
    Ok(Some(project))
}

fn invalid(manifest: &Path, message: String) -> Vec<Report> {
    let error = Diagnostic::new(Code::InvalidConfig, message).in_file(FilePath::new(&manifest.to_string_lossy()));
    vec![Report::unplaced(&error)]
}
