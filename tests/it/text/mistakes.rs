//! What is said about a bank that cannot be built.

use insta::assert_snapshot;

use super::*;

#[track_caller]
fn errors(tree: &Tree) -> String {
    tree.fails(&["-q"]).stderr
}

#[test]
fn characters_that_the_game_lacks() {
    let texts = ["It's", r#"Say \"hi\""#, "1–2", "ça coûte 5 €", "Dvořák", r"a\tb", "[PK]", r"a\\pb", r"a\\\\b", "a}"];
    assert_snapshot!(errors(&with_json(&texts)));
}

#[test]
fn control_codes_that_the_decomps_would_garble() {
    let texts = [
        "{TYPO}",
        "{COLOUR 1}",
        "{PLAYER}",
        "{COLOR 0x10}",
        "{COLOR RED}",
        "{STRVAR_1, 3, 0, 0}",
        "{STRVAR_1 3 0 0}",
        "{STRVAR_1 300, 0, 0}",
        "{COLOR 1",
        r"{TRNAME}Two\nlines",
    ];
    assert_snapshot!(errors(&with_gmm(&texts)));
}

#[test]
fn a_trailing_comma() {
    let tree = with_json(&["One"]);
    assert_snapshot!(errors(tree.replace(JSON, "\"One\" }", "\"One\" },")));
}

#[test]
fn text_in_windows_1252() {
    let mut said = String::new();
    for (tree, path) in [(with_json(&["Café"]), JSON), (with_gmm(&["Café"]), GMM)] {
        said += &errors(tree.write(path, encoding_rs::WINDOWS_1252.encode(&tree.text(path)).0));
    }
    assert_snapshot!(said);
}

#[test]
fn json_of_the_wrong_shape() {
    assert_snapshot!(errors(&with_json_file(
        r#"{
  "key": 70000,
  "messages": [
    { "id": "Twice", "en_US": "a" },
    { "id": "Twice", "en_US": "b" },
    { "id": "Two words", "en_US": "c" },
    { "en_US": "d" },
    { "id": "Language", "en_us": "e" },
    { "id": "Number", "en_US": ["f", 6] },
    { "id": "Filler", "garbage": "g" }
  ]
}"#
    )));
}

#[test]
fn gmm_that_would_lose_text() {
    assert_snapshot!(errors(&with_gmm_rows(
        r#"<row id="a"><language name="English">Cut <!-- here --> off</language></row>
<row id="b"><language name="english">Another language</language></row>
<Row id="c" index="2"><language name="English">Not a row</language></Row>
<row id="d"><language name="English">Two
lines</language></row>
"#
    )));
}

#[test]
fn broken_xml() {
    let broken = [with_gmm(&["1 < 2"]), with_gmm(&["<b>Bold"]), with_gmm_rows("<row id=“a”></row>\n")];
    assert_snapshot!(broken.iter().map(errors).collect::<String>());
}

#[test]
fn a_charmap_whose_space_was_trimmed() {
    let tree = Tree::fixture("heartgold");
    assert_snapshot!(errors(tree.replace("charmap.txt", "01DE= ", "01DE=")));
}

#[test]
fn an_error_is_at_the_same_place_however_the_file_was_saved() {
    let tree = with_json(&[r"é\u00e9\n'"]);
    let place = || tree.fails(&["-q", "--message-format", "short"]).says("hidden_items.json:4:42: error").stderr;
    let clean = place();
    tree.write(JSON, format!("\u{FEFF}{}", tree.text(JSON).replace('\n', "\r\n").replace('é', "e\u{301}")));
    assert_eq!(place(), clean);
}

#[test]
fn input_past_a_limit_is_refused() {
    with_json(&[&"'".repeat(100_000)]).fails(&[]).says("limit of 500 errors");
    with_json(&vec![""; 65_536]).fails(&[]).says("at most 65535 messages");
    with_json_file(r#"{ "key": 1, "messages": [{ "id": "A", "garbage": 4000000000 }] }"#).fails(&[]).says("[limit]");
}
