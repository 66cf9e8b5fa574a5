//! A script gives the same bytes from its `.osb` as from its `.rotom`.

use std::collections::BTreeMap;

use crate::support::Tree;

fn archives(tree: &Tree) -> BTreeMap<String, Vec<u8>> {
    tree.ok(&["build", "--deny-warnings"]);
    let is_output = |path: &str| path.ends_with(".narc") || path.ends_with(".bin") || path.contains(".narc.p/");
    tree.contents().into_iter().filter(|(path, _)| is_output(path)).collect()
}

/// Converts the tree to Rotom, then stores each script as OSB. Returns how many there were.
fn compare_routes(tree: &Tree) -> usize {
    tree.ok(&["convert"]);
    let direct = archives(tree);
    let sources: Vec<_> = tree.contents().into_keys().filter(|path| path.ends_with(".rotom")).collect();
    for source in &sources {
        tree.ok(&["osb", "encode", source, "-o", &source.replace(".rotom", ".osb")]);
        tree.remove(source);
    }
    tree.ok(&["clean"]);
    let stored = archives(tree);
    assert!(direct.keys().eq(stored.keys()));
    for (path, bytes) in direct {
        assert!(stored[&path] == bytes, "{path}");
    }
    sources.len()
}

#[test]
fn the_fixtures_build_the_same() {
    for name in ["platinum", "heartgold"] {
        assert!(compare_routes(&Tree::fixture(name)) >= 5);
    }
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_platinum_builds_the_same() {
    assert_eq!(compare_routes(&Tree::real("pokeplatinum")), 575);
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_heartgold_builds_the_same() {
    assert_eq!(compare_routes(&Tree::real("pokeheartgold")), 497);
}
