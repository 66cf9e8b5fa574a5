//! Files as editors really save them give the same bytes, lines and columns.

use unicode_normalization::UnicodeNormalization;

use super::{LIGHTHOUSE, LIGHTHOUSE_BANK};
use crate::support::Tree;

type Resave = fn(&str) -> String;

const WAYS: [(&str, Resave); 7] = [
    ("CR", |text| text.replace("\r\n", "\n").replace('\n', "\r")),
    ("CRLF", |text| text.replace("\r\n", "\n").replace('\n', "\r\n")),
    ("byte-order mark", |text| format!("\u{FEFF}{text}")),
    ("no final newline", |text| text.trim_end_matches(['\r', '\n']).into()),
    ("tabs", |text| text.replace("\n    ", "\n\t   ")),
    ("trailing blanks", |text| text.replace("\r\n", "\n").replace('\n', " \t\n")),
    ("decomposed accents", |text| text.nfd().collect()),
];

/// In a charmap, a blank at the end of a line is the character that it defines.
fn resave(tree: &Tree, (way, change): (&str, Resave)) {
    for (path, content) in tree.contents() {
        let is_kept = path.ends_with(".bin") || way == "trailing blanks" && path.ends_with("charmap.txt");
        if let (Ok(text), false) = (String::from_utf8(content), is_kept) {
            tree.write(&path, change(&text));
        }
    }
}

#[test]
fn every_input_gives_the_same_archives() {
    for (fixture, way) in ["platinum", "heartgold"].into_iter().flat_map(|fixture| WAYS.map(|way| (fixture, way))) {
        let tree = Tree::fixture(fixture);
        resave(tree.write("rotom.toml", "[text]\nwrite_back = false\n"), way);
        let run = tree.run(&["verify", "-q"]);
        assert_eq!((run.status, run.stderr.as_str()), (Some(0), ""), "{fixture} with {}", way.0);
    }
}

#[test]
fn every_mistake_keeps_its_line_and_column() {
    let mistakes = |way| {
        let tree = Tree::fixture("platinum");
        tree.replace(LIGHTHOUSE, "LockAll", "/* café */ LokAll").replace(LIGHTHOUSE_BANK, "Bless you", "Café {TYPO}");
        tree.remove("res/field/scripts/scripts_causeway.s");
        tree.write("res/field/scripts/scripts_causeway.rotom", "script A #1:\n    Message \"Café [\"\n    End\n");
        resave(&tree, way);
        tree.fails(&["-q", "--message-format", "short"]).stderr
    };
    let clean = mistakes(("clean", str::to_owned));
    assert_eq!(clean.lines().count(), 3, "{clean}");
    for way in WAYS {
        assert_eq!(mistakes(way), clean, "{}", way.0);
    }
}

#[test]
fn a_near_miss_is_one_error_that_names_its_cause() {
    const QUEST: &str = "res/field/scripts/scripts_boathouse.rotom";
    for (path, old, new, cause) in [
        (LIGHTHOUSE, "LockAll", "\u{A0}\u{A0}LockAll", "invisible U+00A0"),
        (LIGHTHOUSE, "LockAll", "SetVar VAR_RESULT, –1", "'–' only looks like '-'"),
        (LIGHTHOUSE, "LockAll", "<<<<<<< HEAD", "merge conflict"),
        (LIGHTHOUSE, "LockAll", "LockAll ; stand still", "start a comment with '//' or '@'"),
        (LIGHTHOUSE, "LockAll", "LockAll # stand still", "start a comment with '//' or '@'"),
        (LIGHTHOUSE, "\"macros/scrcmd.inc\"", "“macros/scrcmd.inc”", "straight double quotes"),
        (LIGHTHOUSE, "#include", "#Include", "did you mean '#include'"),
        (QUEST, "-> NotNow", "→ NotNow", "'→' only looks like '->'"),
        (QUEST, "Call Greet", "# greet first", "comment starts with '//'"),
        (LIGHTHOUSE_BANK, "Bless you", "Say \"bless you\"", "write a quotation mark as"),
        (LIGHTHOUSE_BANK, "Bless you", r"Bless\pyou", "any other backslash"),
        (LIGHTHOUSE_BANK, "\"messages\"", "\u{A0}\"messages\"", "invisible U+00A0"),
        (LIGHTHOUSE_BANK, "\"messages\"", "=======\n\"messages\"", "merge conflict"),
    ] {
        let said = Tree::fixture("platinum").replace(path, old, new).fails(&["-q"]).says(cause).stderr;
        assert_eq!(said.matches("error[").count(), 1, "{said}");
    }
}
