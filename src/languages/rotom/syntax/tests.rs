use super::*;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Source;

fn source(text: &str) -> Source {
    Source::new("test.rotom".into(), text.as_bytes())
}

fn read(text: &str) -> (Block, Vec<Diagnostic>) {
    parse(&source(text))
}

#[test]
fn a_printed_tree_parses_to_itself() {
    for seed in 0..1000 {
        let tree = random::file(seed);
        let text = print(&tree);
        let (parsed, errors) = read(&text);
        assert_eq!(errors, [], "seed {seed}:\n{text}");
        assert_eq!(parsed, tree, "seed {seed}:\n{text}");
    }
}

#[test]
fn damaged_text_is_read_to_the_end_with_errors_inside_it() {
    let mut rng = fastrand::Rng::with_seed(7);
    for seed in 0..1000 {
        let mut letters: Vec<char> = print(&random::file(seed)).chars().chain(['\n']).collect();
        for _ in 0..4 {
            let at = rng.usize(..letters.len());
            letters[at] = rng.choice("()\"#:,.\n\\/*é0-".chars().collect::<Vec<_>>()).unwrap();
        }
        letters.truncate(rng.usize(..=letters.len()));
        let source = source(&letters.into_iter().collect::<String>());
        for error in parse(&source).1 {
            assert!(source.text.get(error.span().unwrap().range()).is_some(), "seed {seed}");
        }
    }
}

#[test]
fn other_spellings_give_the_same_tree() {
    for (written, canonical) in [
        ("IF a && !b THEN End ELSE Return ENDIF", "if a and not b then\nEnd\nelse\nReturn\nendif"),
        ("if a\n or b\nthen\nendif", "if a or b then\nendif"),
        ("Give(1,\n 2,\n)", "Give 1, 2"),
        ("Give (1 + 2) * 3", "Give((1 + 2) * 3)"),
        (".top: Jump .top", "top:\nJump top"),
        ("script A #[3]:", "script A #3:"),
        ("Move 1, action(\nStep 2\nEndMovement\n)", "Move 1, action(Step 2)"),
        ("Menu(1 -> A)\n  .cursor(0)\n.B:", "Menu(1 -> A,).cursor(0)\nB:"),
        ("match x with\ncase 1: Call A\nelse: End\nendmatch", "match x with\ncase 1:\nCall A\nelse:\nEnd\nendmatch"),
        ("Use not a == b, !a == b", "Use not (a == b), (not a) == b"),
        ("# define A 1 + \\\n2", "#define A 1 +  2"),
    ] {
        assert_eq!(read(written), (read(canonical).0, vec![]), "{written}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    for unit in ["(", "-", "not ", "1 + ", "f(", "action(Step ", "(1 + 1 + 1) * "] {
        let errors = read(&format!("Use {}1", unit.repeat(100_000))).1;
        assert_eq!(errors.iter().map(|error| error.code).collect::<Vec<_>>(), [Code::Limit], "{unit}");
    }
    assert_eq!(read(&"if x then\n".repeat(100_000)).1.len(), 1);
}

#[test]
fn the_origin_of_a_converted_file_is_found() {
    let found = converted_from(&source("// converted_from\n#pragma converted_from \"a.s\" \"12\"\nEnd"));
    assert_eq!(found, Some(("a.s".into(), "12".into())));
}
