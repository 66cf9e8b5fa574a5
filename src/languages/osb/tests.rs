//! Rotom trees through OSB and back.

use super::*;
use crate::base::diagnostic::Code;
use crate::base::source::{FilePath, Source};
use crate::languages::rotom::syntax::{self, Block, StatementKind, random};

fn source(text: &str) -> Source {
    Source::new(FilePath::new("pier.rotom"), text.as_bytes())
}

fn parsed(source: &Source) -> Block {
    let (script, errors) = syntax::parse(source);
    assert_eq!(errors, [], "{}", source.text);
    script
}

fn through_osb(text: &str) -> Block {
    let source = source(text);
    parse(FilePath::new("pier.osb"), &encode(&parsed(&source), &source).unwrap()).unwrap()
}

/// The file for a script, by way of its printed source.
fn stored(script: &Block) -> Vec<u8> {
    let source = source(&syntax::print(script));
    encode(&parsed(&source), &source).unwrap()
}

/// The debug form of a tree without what OSB drops: trivia, radix, and the indentation of strings.
fn essence(script: &Block) -> String {
    let mut text = format!("{script:?}");
    let trivia = [("// note", false), ("/* a\n b */", false), ("// after", true)]
        .map(|(text, trailing)| StatementKind::Comment { text: text.into(), trailing });
    for kind in trivia.into_iter().chain([StatementKind::Blank]) {
        text = text.replace(&format!("{:?}", syntax::Statement::from(kind)), "");
    }
    ["Hex(0)", "Hex(4)", "Decimal", ",", " "].iter().fold(text, |text, dropped| text.replace(dropped, ""))
}

#[test]
fn random_trees_come_back_the_same() {
    let mut compared = 0;
    for seed in 0..400 {
        let script = random::file(seed);
        // A text is no alias: it is put in where its name is used.
        if essence(&script).contains("Alias{value:Expr{kind:Text") {
            continue;
        }
        let back = through_osb(&syntax::print(&script));
        assert_eq!(essence(&back), essence(&script), "seed {seed}");
        let bytes = stored(&back);
        assert_eq!(stored(&parse(FilePath::new("pier.osb"), &bytes).unwrap()), bytes, "seed {seed}");
        compared += 1;
    }
    assert!(compared > 300, "{compared}");
}

#[test]
fn a_damaged_file_gives_errors_or_a_script_that_parses() {
    let (mut refused, mut accepted) = (0, 0);
    for seed in 0..1000 {
        let (mut bytes, mut rng) = (stored(&random::file(seed % 100)), fastrand::Rng::with_seed(seed));
        let at = rng.usize(4..bytes.len());
        bytes[at] = if rng.bool() { rng.u8(..) } else { rng.u8(0x60..0x80) };
        match parse(FilePath::new("pier.osb"), &bytes) {
            Ok(script) => accepted += usize::from(!parsed(&source(&syntax::print(&script))).is_empty()),
            Err(errors) => {
                assert!(errors.iter().all(|error| error.message.contains("(offset 0x")), "{errors:?}");
                refused += 1;
            }
        }
    }
    assert!(refused > 100 && accepted > 100, "{refused} {accepted}");
}

#[test]
fn what_one_record_cannot_count_is_continued() {
    let branches: String = (0..300).map(|number| format!("else if x == {number} then\nNoop\n")).collect();
    let slots: Vec<_> = (1..300).map(|slot| (2 * slot).to_string()).collect();
    let text = format!(
        "script Pier #[{}]:\nif x then\n{branches}else\nEnd\nendif\nApplyMovement 1, action(\n{})\n",
        slots.join(", "),
        "FaceNorth 2\n".repeat(600),
    );
    assert_eq!(through_osb(&text), parsed(&source(&text)));
}

#[test]
fn the_deepest_source_fits() {
    let depth = syntax::MAX_NESTING - 1;
    let ifs = format!("{}Wait 1\n{}", "if x then\n".repeat(depth), "endif\n".repeat(depth));
    let matches = format!("{}Wait 1\n{}", "match x with\ncase 1:\n".repeat(depth), "endmatch\n".repeat(depth));
    let sum = format!("Wait 1{}\n", " + 1".repeat(depth));
    for text in [ifs, matches, sum] {
        assert_eq!(through_osb(&text), parsed(&source(&text)));
    }
}

#[test]
fn too_many_arguments_are_reported_at_their_statement() {
    let source = source(&format!("End\nWait 0{}\n", ", 0".repeat(255)));
    let error = encode(&parsed(&source), &source).unwrap_err();
    assert_eq!((error.code, error.span().map(|span| span.start)), (Code::Limit, Some(4)));
}
