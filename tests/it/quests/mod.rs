//! `rotom-build test`.

mod explore;
mod mutants;
mod real;
mod steps;

use serde_json::Value;

use crate::support::{Run, Tree, repository};
use crate::watch::Watch;

const TESTS: &str = "rotom-tests/quest.rotom";
const BOATHOUSE: &str = "res/field/scripts/scripts_boathouse.rotom";

fn one_test(steps: &str) -> String {
    format!("test \"It\":\n{steps}\nendtest\n")
}

/// The Platinum fixture, with a test of these steps.
fn with_test(steps: &str) -> Tree {
    let tree = Tree::fixture("platinum");
    tree.write(TESTS, one_test(steps));
    tree
}

/// The boathouse gets these three scripts: for its two people, and for the way in.
fn with_scripts(first: &str, second: &str, on_enter: &str, steps: &str) -> Tree {
    let tree = with_test(steps);
    let scripts =
        format!("script A #1:\n{first}\nEnd\nscript B #2:\n{second}\nEnd\nscript OnEnter #3:\n{on_enter}\nEnd\n");
    tree.write(BOATHOUSE, scripts);
    tree
}

/// Every object that `test` prints.
fn objects(tree: &Tree, arguments: &[&str]) -> Vec<Value> {
    let run = tree.run(&[&["test", "--message-format", "json"], arguments].concat());
    let objects: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(objects.last().map(|summary| summary["success"] == true), Some(run.status == Some(0)), "{run:?}");
    objects
}

fn codes_of(objects: &[Value]) -> Vec<&str> {
    objects.iter().filter_map(|object| object["code"].as_str()).collect()
}

/// The steps with which a search has made a test fail.
fn play_of(objects: &[Value]) -> Vec<&str> {
    objects.iter().filter_map(|object| object["play"].as_array()).flatten().map(|step| step.as_str().unwrap()).collect()
}

#[track_caller]
fn assert_codes(tree: &Tree, codes: &[&str]) {
    let objects = objects(tree, &[]);
    assert_eq!(codes_of(&objects), codes, "{objects:#?}");
}

fn whole(run: Run) -> String {
    format!("{}{}", run.stdout, run.stderr)
}

#[test]
fn the_manuals_examples_pass_and_are_formatted() {
    let page = std::fs::read_to_string(repository().join("docs/test.md")).unwrap().replace("\r\n", "\n");
    let tree = Tree::fixture("platinum");
    for (index, example) in page.split("```").filter_map(|block| block.strip_prefix("rotom\n")).enumerate() {
        tree.write(&format!("rotom-tests/example_{index}.rotom"), example);
    }
    let before = tree.contents();
    tree.ok(&["test", "--deny-warnings"]);
    assert_eq!(objects(&tree, &[]).last().unwrap()["passed"], 4);
    tree.ok(&["fmt", "--check", "rotom-tests"]);
    assert_eq!(tree.contents(), before);
    tree.write(BOATHOUSE, std::fs::read(repository().join("fixtures/quest.rotom")).unwrap()).ok(&["test"]);
}

#[test]
fn a_failure_shows_the_values_and_the_play() {
    let tree = with_test(
        "    enter MAP_HEADER_BOATHOUSE\n    talk LOCALID_BOATWRIGHT\n    choose yes\n    \
        expect VAR_UNUSED_0x4044 == 2 or CheckItem(ITEM_PEARL, 1) or FLAG_UNUSED_0x0047 or said \"thanks\"",
    );
    insta::assert_snapshot!(whole(tree.fails(&["test"])));
    tree.fails(&["test", "--message-format", "github"]).says("::error file=rotom-tests/quest.rotom,line=5,col=5");
}

#[test]
fn tests_are_chosen_by_name_and_by_path() {
    let tree = Tree::fixture("platinum");
    assert!(tree.ok(&["test"]).stdout.contains("0 passed"));
    tree.write(TESTS, "test \"Good one\":\nendtest\ntest \"Bad one\":\nexpect false\nendtest\n");
    tree.write(
        "rotom-tests/more/other.rotom",
        "\u{FEFF}TEST \"Another good one\" :\r\n\tEnter MAP_HEADER_CAUSEWAY\r\nENDTEST\r\n",
    );
    let counts = |arguments: &[&str]| {
        let summary = objects(&tree, arguments).pop().unwrap();
        ["passed", "failed", "filtered_out"].map(|key| summary[key].as_u64().unwrap())
    };
    assert_eq!(counts(&[]), [2, 1, 0]);
    assert_eq!(counts(&["GOOD"]), [2, 0, 1]);
    assert_eq!(counts(&["rotom-tests/more"]), [1, 0, 0]);
    assert_eq!(counts(&[TESTS, "bad"]), [0, 1, 1]);
    tree.run(&["test", "nothing"]).expect(2).says("No test matches 'nothing'");
}

#[test]
fn coverage_lists_what_no_test_reached() {
    let tree = with_test("enter MAP_HEADER_LIGHTHOUSE\ntalk LOCALID_KEEPER\nchoose no");
    insta::assert_snapshot!(tree.ok(&["test", "--coverage"]).stdout);
    tree.write(TESTS, one_test("explore MAP_HEADER_LIGHTHOUSE until FLAG_LIGHTHOUSE_LAMP_LIT"));
    let coverage = objects(&tree, &["--coverage"]).into_iter().find(|object| object["type"] == "coverage").unwrap();
    assert_eq!(coverage["missed"], serde_json::json!([]));
    assert_eq!(coverage["branches"]["reached"], 6);
}

#[test]
fn a_watch_plays_again_when_a_script_or_a_test_is_saved() {
    let tree = with_test("enter MAP_HEADER_BOATHOUSE\ntalk LOCALID_NET_MENDER\nexpect said \"knot\"");
    let watch = Watch::start(&tree, &["test", "--watch"]);
    tree.replace(BOATHOUSE, "Knot, loop, knot, loop", "Hum");
    watch.until(|line| line["code"] == "failed-expectation");
    tree.write("rotom-tests/new.rotom", one_test(""));
    watch.until(|line| line["passed"] == 1 && line["failed"] == 1);
}

#[test]
fn mistakes_in_a_file_of_tests_are_found_before_it_is_played() {
    let tree = Tree::fixture("platinum");
    tree.write(
        TESTS,
        "test \"A\":\n    enter ITEM_POTION\n    step 1\n    give FLAG_MET_HARBOR_MASTER\n    given GetPlayerDri = 1\n    \
        given CheckItem = 1\n    enter 99\n    expect said \"\"\n    explore MAP_HEADER_CAUSEWAY\n    Message \"Hello\"\nendtest\n\
        test \"A\":\n    wall over MAP_HEADER_CAUSEWAY\n",
    );
    tree.write("rotom-tests/loose.rotom", "enter MAP_HEADER_CAUSEWAY\n");
    insta::assert_snapshot!(whole(tree.fails(&["test", "--message-format", "short"])));
    tree.append(BOATHOUSE, &one_test("")).fails(&[]).says("A test cannot stand in a script");
}

#[test]
fn the_words_of_tests_stay_free_in_scripts() {
    let tree = with_scripts("Call test\nsaid at\nexplore", "", "", "");
    let rest = "test:\nendtest:\nReturn\nalias 1 as until\nproc said(wall):\nSetVar 0x8000, wall\nendproc\nproc explore:\nendproc\n";
    tree.write(BOATHOUSE, format!("const at = 2\n{}{rest}", tree.text(BOATHOUSE))).ok(&[]);
}

#[test]
fn a_test_that_never_ends_is_stopped() {
    assert_codes(&with_test("while true do\nVAR_CAFE_VISITS += 1\nendwhile"), &["step-limit"]);
    assert_codes(&with_test("while true do\nmoney 1\nendwhile"), &["step-limit"]);
    let many = String::from_iter((0..1001).map(|number| format!("test \"{number}\":\nendtest\n")));
    assert_codes(with_test("").write(TESTS, many), &["limit"]);
}

#[test]
fn run_can_use_the_same_world() {
    let tree = Tree::fixture("platinum");
    let cafe = ["run", "res/field/scripts/scripts_saltmarsh_cafe.s", "--slot", "1", "--choose", "1"];
    let run = tree.ok(&[&cafe[..], &["--give", "ITEM_LEMONADE=2"]].concat());
    assert!(run.stdout.ends_with("The player now has:\n  3 of ITEM_LEMONADE\n  $2800\n"), "{}", run.stdout);
    assert!(!tree.ok(&[&cafe[..], &["--give", "ITEM_LEMONADE=999"]].concat()).stdout.contains("now has"));
    tree.run(&[&cafe[..], &["--give", "FLAG_MET_HARBOR_MASTER"]].concat()).expect(2);
}

#[test]
fn no_folder_of_tests_is_passed_over_in_silence() {
    let tree = with_test("");
    let failing = one_test("expect FLAG_UNUSED_0x0047");
    tree.write("rotom-tests/mt.coronet/top.rotom", &failing).fails(&["test"]).says("mt.coronet/top.rotom");
    tree.write("rotom-tests/mt.coronet/top.rotom", one_test(""));
    assert_codes(tree.write("rotom-tests/1/2/3/4/5/6/7/8/deep.rotom", one_test("")), &[]);
    assert_codes(tree.write("rotom-tests/1/2/3/4/5/6/7/8/9/deeper.rotom", failing), &["limit"]);
}

#[test]
fn a_conflict_in_one_file_of_tests_leaves_the_others_alone() {
    let tree = with_test("enter MAP_HEADER_BOATHOUSE");
    tree.write("rotom-tests/merged.rotom", "<<<<<<< HEAD\n=======\n>>>>>>> theirs\n");
    let found = objects(&tree, &[]);
    assert_eq!(codes_of(&found), ["conflict-marker"]);
    assert_eq!((&found.last().unwrap()["failed"], &found.last().unwrap()["success"]), (&0.into(), &false.into()));
}
