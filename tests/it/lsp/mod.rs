//! The language server, spoken to as an editor does.

mod changes;
mod client;
mod diagnostics;
mod libraries;
mod questions;
mod real;
mod tests;
#[cfg(windows)]
mod windows;

use serde_json::{Value, json};

use crate::support::Tree;
use client::Editor;

const ASSEMBLY: &str = "res/field/scripts/scripts_lighthouse.s";
const ROTOM: &str = "res/field/scripts/scripts_boathouse.rotom";
const BANK: &str = "res/text/lighthouse.json";
const EVENTS: &str = "res/field/events/events_lighthouse.json";
const FLAGS: &str = "generated/vars_flags.txt";

/// The fixture, with both of its scripts open.
fn platinum() -> (Tree, Editor) {
    let tree = Tree::fixture("platinum");
    let mut editor = Editor::start(tree.root());
    editor.open(ASSEMBLY).open(ROTOM);
    (tree, editor)
}

/// One field of each object in a list.
fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

#[test]
fn bad_messages_fail_alone_and_a_shutdown_ends_well() {
    let (_tree, mut editor) = platinum();
    editor.send_text("{ not JSON");
    // Too long to be read, so the server does not end.
    editor.send_text(&format!(r#"{{"jsonrpc": "2.0", "method": "exit"}}{}"#, " ".repeat(64 << 20)));
    editor.notify("textDocument/didChange", json!({"textDocument": {"uri": editor.uri(ROTOM)}}));
    assert_eq!(editor.request("textDocument/unknown", json!({})).unwrap_err()["code"], -32601);
    let mut far = editor.at(ROTOM, "Call");
    far["position"] = json!({"line": -1});
    assert_eq!(editor.request("textDocument/hover", far.clone()).unwrap_err()["code"], -32602);
    far["position"] = json!({"line": 99999, "character": 99999});
    assert_eq!(editor.request("textDocument/hover", far), Ok(Value::Null));
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    editor.notify("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn a_request_that_waits_can_be_cancelled() {
    let (_tree, mut editor) = platinum();
    let question = editor.at(ASSEMBLY, "FLAG_LIGHTHOUSE_LAMP_LIT");
    // The server may answer before it reads the cancellation, but not every time behind so much work.
    let is_cancelled = (0..20).any(|_| {
        (0..10).for_each(|_| _ = editor.send("textDocument/references", question.clone()));
        let id = editor.send("textDocument/hover", question.clone());
        editor.notify("$/cancelRequest", json!({"id": id}));
        editor.response(id).is_err_and(|error| error["code"] == -32800)
    });
    assert!(is_cancelled);
    assert!(!editor.request("textDocument/hover", question).unwrap().is_null());
}

#[test]
fn arm_code_is_left_alone() {
    let (tree, mut editor) = platinum();
    tree.write("asm/start.s", "Start:\n    mov r0, #FLAG_NONE\n    bx lr\n");
    assert_eq!(editor.open("asm/start.s").diagnostics("asm/start.s"), [Value::Null; 0]);
    for method in ["completion", "hover", "documentSymbol", "semanticTokens/full", "formatting", "codeAction"] {
        assert_eq!(editor.ask(method, "asm/start.s", "FLAG_|NONE"), Value::Null, "{method}");
    }
}

#[test]
fn places_hold_however_a_file_is_saved() {
    for (encoding, mark) in [("utf-16", ""), ("utf-8", ""), ("utf-16", "\u{FEFF}"), ("utf-8", "\u{FEFF}")] {
        let (fixture, outer) = (Tree::fixture("platinum"), Tree::empty());
        let odd = "/* 😀 e\u{301} */";
        fixture.write(FLAGS, format!("\u{FEFF}{}", fixture.text(FLAGS).replace('\n', "\r\n")));
        fixture.contents().into_iter().for_each(|(path, bytes)| _ = outer.write(&format!("mon jeu é/{path}"), bytes));
        let mut editor = Editor::start_with(&outer.path("mon jeu é"), encoding, false);
        let text = format!("{mark}{odd} alias FLAG_NONE as NONE // allow(unused-alias)\n{}", fixture.text(ROTOM))
            .replace('\n', "\r\n");
        editor.set(ROTOM, &text).edit(ROTOM, "Call Greet", &format!("{odd} Call {odd} Gret"));
        let found = editor.diagnostics(ROTOM);
        assert_eq!(Vec::from_iter(found.iter().map(|it| editor.slice(ROTOM, &it["range"]))), ["Gret"], "{found:?}");

        editor.edit(ROTOM, "Gret", "Greet").wait_for_codes(ROTOM, &[]);
        let hover = editor.ask("hover", ROTOM, "alias |FLAG_NONE");
        assert_eq!(editor.slice(ROTOM, &hover["range"]), "FLAG_NONE");
        let defined = editor.ask("definition", ROTOM, "alias |FLAG_NONE");
        assert_eq!(editor.places(&defined), ["vars_flags.txt FLAG_NONE"]);
        let expected = editor.text(ROTOM).replace("Greet", "Welcome");
        editor.rename(ROTOM, "*/ |Greet", "Welcome").unwrap();
        assert_eq!(editor.text(ROTOM), expected);
    }
}

#[test]
fn every_place_of_a_half_typed_file_has_an_answer() {
    let (_tree, mut editor) = platinum();
    let rotom = "alias as\nscript A #\n if not CheckItem(IT, then\n Message format(\"é😀 {CO\n Menu((\"a\", -> \n\
        ApplyMovement 1, action(Wal\n)) X::\n#define\nproc (a,:\n. /* \"";
    let assembly = "#include \"mac\n ScriptEntry A\nA: AddItem ITEM_, ,(\n.macro\n Message \"é😀\n : @ x\n/*";
    for (path, text) in [(ROTOM, rotom), (ASSEMBLY, assembly), (BANK, "{\"messages\": [{\"id\": \"A\", \"en_US\": \"{")]
    {
        editor.set(path, text);
        let mut parameters = editor.at(path, "");
        for offset in (0..=text.len()).filter(|at| text.is_char_boundary(*at)) {
            parameters["position"] = editor.position(text, offset);
            for method in ["completion", "hover", "signatureHelp"] {
                let answer = editor.request(&format!("textDocument/{method}"), parameters.clone());
                assert!(answer.is_ok(), "{method} at {offset} of {path}: {answer:?}");
            }
        }
        for method in ["documentSymbol", "foldingRange", "semanticTokens/full", "formatting", "codeAction"] {
            editor.ask(method, path, "");
        }
        assert!(!editor.diagnostics(path).is_empty());
    }
    assert_eq!(editor.notices, [""; 0]);
}
