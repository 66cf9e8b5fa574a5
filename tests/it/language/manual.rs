//! The manual's examples compile, and it explains every warning.

use super::{PLATINUM_PREAMBLE, Script};
use crate::support::{Tree, repository};

fn manual() -> String {
    std::fs::read_to_string(repository().join("docs/language.md")).unwrap().replace("\r\n", "\n")
}

fn examples(language: &str) -> Vec<String> {
    let blocks: Vec<_> = manual().split(&format!("```{language}\n")).skip(1).map(str::to_owned).collect();
    assert!(!blocks.is_empty());
    blocks.iter().map(|rest| rest.split_once("```").unwrap().0.to_owned()).collect()
}

#[test]
fn every_example_compiles_with_no_warning() {
    let (platinum, heartgold) = (Script::platinum(), Script::heartgold());
    for example in examples("rotom") {
        platinum.bytes(&example);
        if !example.starts_with("// Platinum") {
            heartgold.bytes(&example);
        }
    }
    let init =
        Script::replacing(Tree::fixture("platinum"), "res/field/scripts/scripts_init_lighthouse", PLATINUM_PREAMBLE);
    for example in examples("json") {
        init.bytes_of("json", example.as_bytes());
    }
}

#[test]
fn every_warning_is_listed() {
    let read = |path: &std::path::Path| std::fs::read_to_string(path).unwrap();
    let files = walkdir::WalkDir::new(repository().join("src/languages/rotom")).into_iter().map(Result::unwrap);
    let compiler: String = files.filter(|file| file.file_type().is_file()).map(|file| read(file.path())).collect();
    let (manual, codes, mut count) = (manual(), read(&repository().join("src/base/diagnostic/codes.rs")), 0);
    for (variant, name) in codes.lines().filter_map(|row| row.trim().strip_suffix("\", Warning,")?.split_once(" = \""))
    {
        if compiler.contains(&format!("Code::{variant},")) {
            assert!(manual.contains(&format!("`{name}`")), "{name}");
            count += 1;
        }
    }
    assert!(count > 10);
}

#[test]
fn the_examples_for_newcomers_from_other_tools_compile_with_no_warning() {
    let page = std::fs::read_to_string(repository().join("docs/coming-from.md")).unwrap().replace("\r\n", "\n");
    let examples = Vec::from_iter(page.split("```").filter_map(|block| block.strip_prefix("rotom\n")));
    assert_eq!(examples.len(), 2);
    for example in examples {
        Script::platinum().bytes(example);
    }
}
