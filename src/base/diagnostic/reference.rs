//! Makes `docs/diagnostics.md` from the codes, and keeps it current.

use super::Code;
use super::code::DefaultLevel;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/diagnostics.md");
const INTRODUCTION: &str = "\
# Errors and warnings

<!-- Made from src/base/diagnostic/codes.rs by: INSTA_UPDATE=always cargo test --lib reference -->

```
warning[unreleased-lock]: The script ends with everyone on the map still locked
```

The name in brackets is the message's *code*. Look it up below, or type `rotom-build describe unreleased-lock`.
The [glossary](glossary.md) explains words such as \"tree\", \"bank\" and \"slot\".

An error stops the build. A warning or a note does not, and you can [turn it off](check.md#allowing-and-denying).
An *allowable error* is a mistake that the decomp's own tools let through, and you can
[allow it](assembly.md#errors-that-you-can-allow) where its message says so.

| Code | Level | What it means, and what to do |
|---|---|---|
";

fn row(code: Code) -> String {
    let level = match code.default_level() {
        DefaultLevel::Error => "error",
        DefaultLevel::AllowableError => "allowable error",
        DefaultLevel::Warning => "warning",
        DefaultLevel::Note => "note",
    };
    let as_text = |letter| r"\<|*&[_".contains(letter).then_some('\\').into_iter().chain([letter]);
    format!("| `{code}` | {level} | {} |\n", String::from_iter(code.explanation().chars().flat_map(as_text)))
}

#[test]
fn the_manual_explains_every_code() {
    let mut codes = Code::ALL.to_vec();
    codes.sort_by_key(|code| code.name());
    let page = INTRODUCTION.to_owned() + &String::from_iter(codes.into_iter().map(row));
    if std::env::var("INSTA_UPDATE").is_ok_and(|when| when == "always") {
        std::fs::write(PAGE, &page).unwrap();
    }
    let is_current = std::fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n") == page;
    assert!(is_current, "run: INSTA_UPDATE=always cargo test --lib reference");
}
