//! The `rotom.toml` that init writes. It has the keys that the reference Rotom compiler cannot do without.

use super::in_tree;
use super::template::fill;
use crate::base::game::Game;
use crate::workspace::project::Project;

pub(super) fn text(project: &Project) -> String {
    let (settings, field) = (&project.settings, &project.field().settings);
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let game = settings.workspace.game_family.map(|game| match game {
        Game::DiamondPearl => "game_family = \"DP\"\n",
        Game::Platinum => "game_family = \"Platinum\"\n",
        Game::HeartGold => "game_family = \"HGSS\"\n",
    });
    // Where sources and binaries pair up by their names, the reference compiler can build them too.
    let mut more = String::new();
    if let ([sources], [outputs], true) = (&field.sources[..], &field.outputs[..], field.numbered) {
        let (sources, outputs) = (sources.folder(), in_tree(project, outputs.folder()));
        more +=
            &format!("source_roots = [{}]\nbinary_roots = [{}]\n", quoted(sources.as_str()), quoted(outputs.as_str()));
    }
    if let Some(database) = settings.database.default_file {
        more += &format!("\n[database]\ndefault_file = {}\n", quoted(database.as_str()));
    }
    let kind = quoted(settings.workspace.project_type.as_deref().unwrap_or("generic"));
    let values =
        [("layout", project.layout()), ("project_type", &kind), ("game", game.unwrap_or_default()), ("more", &more)];
    fill(include_str!("../../../templates/rotom.toml"), &values)
}

/// What this version of init writes, and what the first did.
pub(super) fn known_texts(project: &Project) -> [String; 2] {
    [text(project), fill(include_str!("../../../templates/rotom-first.toml"), &[("layout", project.layout())])]
}
