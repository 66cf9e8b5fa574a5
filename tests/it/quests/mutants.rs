//! How often a test notices that one write of a story's flag or variable is dropped or changed.

use super::real::{PLATINUM_OPENING, PLATINUM_SEARCH};
use super::{TESTS, codes_of, objects, one_test, play_of};
use crate::support::Tree;

/// Whether some player can no longer reach the goal: if the write is dropped, and if it is changed.
/// These are model-labelled, from the scripts, the events and the engine's handlers, and not from any run.
type Blocks = [bool; 2];
const NEITHER: Blocks = [false, false];
const DROPPED: Blocks = [true, false];
const BOTH: Blocks = [true, true];

/// Each script, with the line of each write that can run up to the Pokédex.
const PLATINUM: [(&str, &[(usize, Blocks)]); 11] = [
    (
        "init_new_game.s",
        &[(8, NEITHER), (9, NEITHER), (10, NEITHER), (11, NEITHER), (22, NEITHER), (24, NEITHER), (25, NEITHER)],
    ),
    // Without the first, the frame table starts its script for ever. So it is with most that block when dropped.
    ("twinleaf_town_player_house_2f.s", &[(28, DROPPED), (82, NEITHER), (127, NEITHER), (128, NEITHER)]),
    (
        "twinleaf_town_player_house_1f.s",
        &[(39, NEITHER), (47, DROPPED), (141, DROPPED), (529, NEITHER), (749, NEITHER)],
    ),
    // Without the last, the rival pushes the player away from his door every time.
    ("twinleaf_town.s", &[(32, NEITHER), (394, NEITHER), (423, NEITHER), (424, DROPPED)]),
    ("twinleaf_town_rival_house_1f.s", &[(56, NEITHER)]),
    // Without the last, the guitarist never lets the player out of the town.
    ("twinleaf_town_rival_house_2f.s", &[(28, NEITHER), (29, DROPPED), (30, DROPPED)]),
    // The first two objects are locked once added, which crashes if they stay hidden. The next two are the
    // briefcase, for a boy and for a girl. With the fifth changed, a player can leave the briefcase and come
    // back to it once the rival has gone, which crashes.
    (
        "route_201.s",
        &[
            (122, BOTH),
            (208, BOTH),
            (224, BOTH),
            (240, BOTH),
            (270, [false, true]),
            (278, NEITHER),
            (301, NEITHER),
            (334, NEITHER),
            (401, NEITHER),
            (402, NEITHER),
            (1169, NEITHER),
            (1236, NEITHER),
            (1241, NEITHER),
        ],
    ),
    // Without it, the only way back from the lake leads over the event that warps to the lake.
    ("verity_lakefront.s", &[(50, DROPPED)]),
    // Without the second, an event on the way east still turns the player back.
    ("lake_verity_low_water.s", &[(106, NEITHER), (113, DROPPED), (114, DROPPED)]),
    ("sandgem_town.s", &[(169, NEITHER), (215, NEITHER)]),
    // The second is the goal itself, which the player's mother waits for.
    ("sandgem_town_pokemon_research_lab.s", &[(230, NEITHER), (250, BOTH), (311, NEITHER), (312, DROPPED)]),
];

/// Each of the quest's steps waits for the exact value of the one before.
const FIXTURE: [(&str, Blocks); 4] = [
    ("SetVar QUEST, SEARCHING", BOTH),
    ("SetVar QUEST, FOUND", BOTH),
    ("SetFlag FLAG_PEARL_RETURNED", BOTH),
    ("SetVar QUEST, NOT_ASKED", NEITHER),
];

#[derive(Default, Debug)]
struct Tally {
    mutants: usize,
    by_steps: usize,
    by_search: usize,
    by_either: usize,
}

/// A variable gets the next value, and a flag the other one.
fn changed(write: &str) -> String {
    match write.trim().split_once(' ').unwrap() {
        ("SetVar", rest) => format!("SetVar {rest} + 1"),
        ("SetFlag", flag) => format!("ClearFlag {flag}"),
        ("ClearFlag", flag) => format!("SetFlag {flag}"),
        _ => panic!("'{write}' is no write"),
    }
}

/// The code of the test's error, and the play that its search printed.
fn failure(tree: &Tree, test: &str) -> Option<(String, Vec<String>)> {
    let mut found = objects(tree.write(TESTS, test), &[]);
    let play = play_of(&found).into_iter().map(str::to_owned).collect();
    found.retain(|object| object["level"] == "error");
    assert!(found.len() < 2, "the mutant does not compile: {found:#?}");
    codes_of(&found).first().map(|code| (code.to_string(), play))
}

/// `tallies` are of the mutants that do not block the story, and of those that do.
fn try_mutants(
    tree: &Tree,
    [steps, search]: [&str; 2],
    (path, line): (&str, usize),
    blocks: Blocks,
    tallies: &mut [Tally; 2],
) {
    let original = tree.text(path);
    let mut lines: Vec<_> = original.lines().map(str::to_owned).collect();
    let write = lines[line - 1].trim().to_owned();
    for (new, blocks) in [String::new(), changed(&write)].into_iter().zip(blocks) {
        lines[line - 1].clone_from(&new);
        tree.write(path, lines.join("\n") + "\n");
        let (by_steps, by_search) = (failure(tree, steps), failure(tree, search));
        if let Some((code, play)) = &by_search {
            let pasted = search.replace("    explore ", &format!("{}\n    explore ", play.join("\n")));
            assert_eq!(failure(tree, &pasted).map(|(code, _)| code).as_ref(), Some(code), "{path}:{line}\n{pasted}");
        }
        let codes = [by_steps, by_search].map(|failure| failure.map(|(code, _)| code));
        if blocks || codes[1].is_some() {
            println!("{path}:{line}: '{write}' -> '{new}', blocks: {blocks}, steps and search: {codes:?}");
        }
        let tally = &mut tallies[usize::from(blocks)];
        tally.mutants += 1;
        tally.by_steps += usize::from(codes[0].is_some());
        tally.by_search += usize::from(codes[1].is_some());
        tally.by_either += usize::from(codes.iter().any(Option::is_some));
    }
    tree.write(path, original);
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_mutants_that_block_the_story_fail_a_test() {
    let mut tallies = [Tally::default(), Tally::default()];
    let (tree, path) = (Tree::fixture("platinum"), super::BOATHOUSE);
    let steps = one_test(
        "given GetPlayerDir = 0\nenter MAP_HEADER_BOATHOUSE\ntalk LOCALID_BOATWRIGHT\nchoose yes\ntalk LOCALID_NET_MENDER\n\
        talk LOCALID_BOATWRIGHT\nchoose 0\nexpect FLAG_UNUSED_0x0047",
    );
    let search = one_test("    explore MAP_HEADER_BOATHOUSE until FLAG_UNUSED_0x0047");
    assert_eq!([failure(&tree, &steps), failure(&tree, &search)], [None, None]);
    for (write, blocks) in FIXTURE {
        let line = 1 + tree.text(path).lines().position(|line| line.trim() == write).unwrap();
        try_mutants(&tree, [&steps, &search], (path, line), blocks, &mut tallies);
    }

    let (tree, tests) = (Tree::real("pokeplatinum"), [PLATINUM_OPENING, PLATINUM_SEARCH]);
    assert_eq!(tests.map(|test| failure(&tree, test)), [None, None]);
    for (script, writes) in PLATINUM {
        for &(line, blocks) in writes {
            try_mutants(&tree, tests, (&format!("res/field/scripts/scripts_{script}"), line), blocks, &mut tallies);
        }
    }
    let [harmless, blocking] = tallies;
    println!("Mutants that block the story: {blocking:?}\nThe others: {harmless:?}");
    assert!(blocking.by_either * 10 >= blocking.mutants * 9);
}
