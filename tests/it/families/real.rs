//! Every archive of the real trees, of every age.

use crate::support::{Tree, decomp};

const BATTLE: [&str; 4] = ["scr_seq", "be_seq", "sub_seq", "waza_seq"];
const NEWER: [&str; 4] = ["pokemon_anims", "fr_script", "anim_scripts", "anim_subscripts"];
const HEARTGOLD: [&str; 5] = ["scr_seq", "msg", "move_script", "subscript", "effect_script"];

fn verify(name: &str, archives: &[&str]) {
    let tree = decomp(name);
    let run = Tree::empty().ok(&["-C", tree.to_str().unwrap(), "verify", "--all-families", "--deny-warnings"]);
    let said = run.stdout + &run.stderr;
    let matching = said.split_once("Matching:").unwrap().1;
    for archive in archives {
        assert!(matching.contains(&format!(" {archive}.narc")), "{name} has no {archive}: {said}");
    }
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_platinum_matches_in_every_family_and_age() {
    verify("pokeplatinum", &[BATTLE, NEWER].concat());
    verify("pokeplatinum-2026-02", &[BATTLE, NEWER].concat());
    verify("pokeplatinum-2025-02", &BATTLE);
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_heartgold_matches_in_every_family_and_age() {
    verify("pokeheartgold", &HEARTGOLD);
    verify("pokeheartgold-2025-06", &HEARTGOLD);
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_older_trees_build_rotom_with_their_own_tables() {
    let house = "res/field/scripts/scripts_sandgem_town_house";
    let town = "files/fielddata/script/scr_seq/scr_seq_0842_T20";
    let trees = [
        ("pokeplatinum-2025-02", house, "res/field/scripts/scripts_unk_0211.s", "build/res/field/scripts/scr_seq.naix"),
        ("pokeplatinum-2026-02", house, "res/field/scripts/scripts_common.s", "build/res/field/scripts/scr_seq.naix.h"),
        ("pokeheartgold-2025-06", town, "files/fielddata/script/scr_seq/scr_seq_0003.s", "files/msgdata/msg.naix"),
    ];
    for (name, script, common, index) in trees {
        let (tree, rotom) = (Tree::real(name), format!("{script}.rotom"));
        let common = tree.text(common);
        let mut slots = common
            .lines()
            .filter_map(|line| line.trim().strip_prefix("ScriptEntry ").or(line.trim().strip_prefix("scrdef ")));
        let second = slots.nth(1).unwrap().split(' ').next().unwrap();
        tree.remove(&format!("{script}.s")).write(&rotom, super::ages::probe(second));
        tree.ok(&[]);
        assert!(tree.exists(index), "{name}");
        tree.ok(&["run", &rotom, "--slot", "1", "--set", "0x8000=1"]).says("The tide is in.").says("2001");
    }
}
