//! Build scripts, and settings in a workspace's manifest.

use std::process::Command;

use super::{GOLD_SCRIPTS, fixture_in};
use crate::support::{Run, Tree};

const PROJECT_VARIABLE: &str = "ROTOM_TEST_BUILD_SCRIPT";

/// The function prints and reads the environment, so this test runs itself again as the build script.
#[test]
fn a_build_script_gets_archives_and_rerun_lines() {
    if let Some(project) = std::env::var_os(PROJECT_VARIABLE) {
        return println!("{:?}", rotom_build::cargo::build(project).map(|archives| archives.len()));
    }
    let tree = fixture_in("heartgold", "game");
    let build_script = || {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", "hooks::cargo::a_build_script_gets_archives_and_rerun_lines", "--nocapture"]);
        Run::of(command.current_dir(tree.root()).env(PROJECT_VARIABLE, "game").env("OUT_DIR", tree.path("out")))
            .expect(0)
    };
    let run = build_script().says("Ok(2)");
    let inputs: Vec<_> = run.stdout.lines().filter_map(|line| line.strip_prefix("cargo::rerun-if-changed=")).collect();
    assert!(inputs.iter().any(|input| input.ends_with("script.inc")), "{inputs:?}");
    assert!(inputs.iter().all(|input| std::path::Path::new(input).exists() && !input.ends_with("game")));
    assert!(tree.exists(&format!("out/{GOLD_SCRIPTS}.narc")) && !tree.exists(&format!("game/{GOLD_SCRIPTS}.narc")));

    tree.write("game/rotom.toml", "colour = 1\n")
        .append(&format!("game/{GOLD_SCRIPTS}/scr_seq_0000.s"), "\tNonsense\n");
    build_script().says("Err(error[").says("Nonsense").says("\ncargo::warning=").says("rotom.toml\n");
}

fn workspace(settings: &str) -> Tree {
    let tree = fixture_in("heartgold", "game");
    tree.write("Cargo.toml", format!("[workspace]\nmembers = ['tool']\n\n[workspace.metadata.rotom]\n{settings}\n"));
    tree.write("tool/Cargo.toml", "[package]\nname = 'tool'\nedition = '2021'\n").write("tool/src/lib.rs", "");
    tree
}

fn run_in_member(tree: &Tree) -> Run {
    let mut command = tree.command(&["-C", "tool/src"]);
    command.env("PATH", std::env::var_os("PATH").unwrap()).env("CARGO", env!("CARGO"));
    Run::of(command.env("CARGO_TARGET_DIR", tree.path("elsewhere")))
}

#[test]
fn a_workspace_gives_the_settings_and_the_target_folder() {
    let tree = workspace("project.root = 'game'\nfamilies.field.archive = '{out}/mine.narc'\ncolour = 1");
    run_in_member(&tree).expect(0).says("Unknown key: 'colour'").says("Cargo.toml");
    assert!(tree.exists("elsewhere/rotom/mine.narc"));
}

#[test]
fn a_workspace_may_point_at_a_project_with_its_own_settings() {
    let own = "families.field.archive = '{out}/own.narc'\n";
    let tree = workspace("project.root = 'game'");
    run_in_member(tree.write("game/rotom.toml", own)).expect(0);
    assert!(tree.exists("elsewhere/rotom/own.narc"));
    run_in_member(tree.append("Cargo.toml", "text.write_back = true\n")).expect(2).says("may give only 'project.root'");
}

#[test]
fn a_broken_workspace_is_named() {
    run_in_member(&workspace("project.root = 'gone'")).expect(2).says("is not a folder");
    run_in_member(&workspace("project.root =")).expect(2).says("Cannot ask Cargo");
}
