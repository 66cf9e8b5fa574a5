//! `preview`: a script's or a bank's messages as pages.

mod picture;

use insta::assert_snapshot;
use serde_json::Value;

use crate::support::Tree;

const BANK: &str = "res/text/causeway.json";
const SCRIPT: &str = "res/field/scripts/scripts_causeway.s";
const ROTOM: &str = "res/field/scripts/scripts_causeway.rotom";

/// The Platinum fixture with these as the causeway's bank. Each is as JSON writes it.
fn with_texts(texts: &[&str]) -> Tree {
    let entries = texts.iter().enumerate().map(|(at, text)| format!(r#"{{ "id": "Text_{at}", "en_US": "{text}" }}"#));
    let tree = Tree::fixture("platinum");
    tree.write(BANK, format!(r#"{{ "key": 1, "messages": [{}] }}"#, entries.collect::<Vec<_>>().join(",\n")));
    tree
}

fn with_code(tree: Tree, code: &str) -> Tree {
    tree.write(
        SCRIPT,
        format!("#include \"macros/scrcmd.inc\"\n    ScriptEntry Main\n    ScriptEntryEnd\nMain:\n{code}"),
    );
    tree
}

fn messages(tree: &Tree, file: &str) -> Vec<Value> {
    let out = tree.ok(&["preview", file, "--message-format", "json"]).stdout;
    let objects = out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    objects.filter(|object| object["type"] == "message").collect()
}

/// Each message as `bank #number`.
fn listed(tree: &Tree, file: &str) -> Vec<String> {
    let name = |message: &Value| format!("{} #{}", message["bank"].as_str().unwrap(), message["number"]);
    messages(tree, file).iter().map(name).collect()
}

#[test]
fn a_bank_is_shown_page_by_page_with_what_is_lost() {
    let tree = with_texts(&[
        r"One\nTwo\fThree\fFour\rFive\r",
        "   ",
        r"Hello, {STRVAR_1 3, 0, 0}! You have {STRVAR_1 52, 1, 0}.",
        r"This line goes on for a good deal longer than the box.\nTwo\nThree",
        "{CURSOR_X 204}AB",
        "{CURSOR_X 205}AB",
    ]);
    let run = tree.ok(&["preview", BANK]);
    assert_snapshot!(run.stdout + &run.stderr);
    let quiet = tree.ok(&["preview", BANK, "-q"]).stdout;
    assert_eq!(quiet.lines().filter(|line| line.starts_with("Text_")).count(), 2, "{quiet}");
}

#[test]
fn a_script_shows_its_dialogue_menus_and_signs() {
    let tree = Tree::fixture("platinum");
    let before = tree.contents();
    assert_snapshot!(tree.ok(&["preview", SCRIPT]).stdout);
    assert!(tree.contents() == before);
}

#[test]
fn json_has_each_lines_width() {
    let tree = with_code(with_texts(&[r"AAA\n{STRVAR_1 3, 0, 0}\fA"]), "    ShowArrowSign 0\n    End\n");
    assert_snapshot!(tree.ok(&["preview", SCRIPT, "--message-format", "json"]).stdout);
}

#[test]
fn the_box_and_the_font_are_the_projects() {
    let tree = with_texts(&[r"AAA{STRVAR_1 3, 0, 0}\nA\nA"]);
    let lines = || messages(&tree, BANK)[0]["pages"][0].clone();
    assert_eq!(
        (&lines()[0]["width"], &lines()[0]["too_wide"], &lines()[2]["too_low"]),
        (&60.into(), &false.into(), &true.into())
    );
    tree.write("rotom.toml", "[text.box]\nwidth = 20\nlines = 3\nplayer_name_width = 1\n");
    tree.write("res/fonts/font_message.json", serde_json::json!({"glyphWidths": vec![7; 509]}).to_string());
    assert_eq!(
        (&lines()[0]["width"], &lines()[0]["too_wide"], &lines()[2]["too_low"]),
        (&22.into(), &true.into(), &false.into())
    );
}

#[test]
fn a_rotom_scripts_strings_are_in_its_preview_and_in_its_banks() {
    let tree = with_texts(&["Written"]);
    let script = "script Main #1:\n    Message \"New\"\n    Message \"Written\"\n    MenuGlobal(\"SAIL\" -> Done)\nDone:\n    End\n";
    tree.remove(SCRIPT).write(ROTOM, script);
    assert_eq!(listed(&tree, ROTOM), ["causeway #1", "causeway #0", "menu_entries #7"]);
    let bank = messages(&tree, BANK);
    assert_eq!([&bank[0]["id"], &bank[1]["id"]], [&"Text_0".into(), &Value::Null]);
    assert_eq!(bank[1]["pages"][0][0]["text"], "New");
}

#[test]
fn ids_and_menus_are_followed_through_variables_and_calls() {
    let code = "    SetVar VAR_0x8004, 2
    Call Say
    SetVar VAR_0x8004, 1
    Call Say
    Call Open
    AddMenuEntryImm 3, 0
    ShowMenu
    GetRandom VAR_0x8004, 3
    MessageVar VAR_0x8004
    MessageFromBank TEXT_BANK_LIGHTHOUSE, 0
    GoTo Main
Say:
    MessageVar VAR_0x8004
    Return
Open:
    InitGlobalTextMenu 1, 1, 0, VAR_RESULT
    Return
";
    let tree = with_code(with_texts(&["Never", "One", "Two"]), &format!("#include \"generated/text_banks.h\"\n{code}"));
    assert_eq!(listed(&tree, SCRIPT), ["menu_entries #3", "lighthouse #0", "causeway #2", "causeway #1"]);
    assert_snapshot!(tree.ok(&["preview", SCRIPT]).stderr);
}

#[test]
fn a_message_that_is_not_there_is_an_error_and_the_rest_is_shown() {
    let tree = with_code(with_texts(&["Here"]), "    Message 9\n    Message 0\n    End\n");
    let run = tree.fails(&["preview", SCRIPT]).says("Here");
    assert_snapshot!(run.stderr);
}

#[test]
fn a_bank_needs_no_project() {
    let tree = Tree::empty();
    tree.write("loose.gmm", "<body><row><language name=\"English\">Ai</language></row></body>");
    assert_eq!(messages(&tree, "loose.gmm")[0]["pages"][0][0]["width"], 9);
    tree.run(&["preview", "loose.gmm", "--png", "out.png"]).expect(2).says("text.font");
}

#[test]
fn files_with_nothing_to_show() {
    let tree = with_texts(&["It's"]);
    tree.fails(&["preview", BANK]).says("straight apostrophe");
    tree.fails(&["preview", "res/text/absent.json"]).says("does not exist");
    tree.fails(&["preview", "res/field/scripts/absent.s"]).says("does not exist");
    tree.run(&["preview", "res/text"]).expect(2).says("neither a script nor a text bank");
    tree.ok(&["preview", "res/field/scripts/scripts_init_causeway.s"]).says("0 messages");
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_towns_fit_their_boxes() {
    let scripts = [
        ("pokeplatinum", "res/field/scripts/scripts_jubilife_city.s"),
        ("pokeheartgold", "files/fielddata/script/scr_seq/scr_seq_0842_T20.s"),
    ];
    for (name, script) in scripts {
        let (tree, file) = (Tree::empty(), crate::support::decomp(name).join(script));
        let file = file.to_str().unwrap();
        assert!(messages(&tree, file).len() > 30);
        assert_eq!(tree.ok(&["preview", file, "--png", "out.png"]).stdout, "");
        assert!(tree.exists("out.png"));
    }
}

#[test]
fn a_bank_says_which_scripts_name_each_message() {
    let tree = Tree::fixture("platinum");
    let script = "res/field/scripts/scripts_lighthouse.s";
    let line = tree.text(script).lines().count() + 1;
    tree.replace("res/text/lighthouse.json", "\"messages\": [", r#""messages": [{"id": "Lamp", "en_US": "Lit."},"#);
    tree.append(script, "    Message Lamp\n    Message Lamp\n    End\n");
    tree.ok(&["preview", "res/text/lighthouse.json"])
        .says(&format!("Lamp (lighthouse #0)  {script}:{line} and 1 more"));
}
