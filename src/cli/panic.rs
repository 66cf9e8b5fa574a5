//! What the user is told when rotom-build itself goes wrong.

use std::io::Write;
use std::sync::Once;

/// Adds our own words to Rust's report of a panic. Many threads may panic for one cause, so they come once.
pub(super) fn explain_panics() {
    static EXPLAINED: Once = Once::new();
    let rusts_report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        rusts_report(panic);
        EXPLAINED.call_once(|| drop(std::io::stderr().write_all(explanation().as_bytes())));
    }));
}

fn explanation() -> String {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    format!(
        "\nerror: rotom-build has stopped because of a bug of its own. It is not a mistake in your files.\n\
         Please report it, with the lines above and below, and the file that you changed last.\n  \
         version: {} on {} {}\n  \
         command: rotom-build {}\n",
        env!("CARGO_PKG_VERSION"),
        std::env::consts::OS,
        std::env::consts::ARCH,
        arguments.join(" "),
    )
}

#[cfg(test)]
mod tests {
    const IS_CHILD: &str = "ROTOM_TEST_PANICS";

    /// A hook belongs to the whole process, so the test runs itself again as the one that panics.
    #[test]
    fn a_panic_says_whose_bug_it_is_and_what_to_report() {
        if std::env::var_os(IS_CHILD).is_some() {
            super::explain_panics();
            drop(std::thread::spawn(|| panic!("the first cause")).join());
            panic!("the second cause");
        }
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        let output = child.args(["a_panic_says_whose_bug_it_is", "--nocapture"]).env(IS_CHILD, "1").output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(said.matches("a bug of its own").count(), 1, "{said}");
        for part in ["the first cause", "panic.rs:", env!("CARGO_PKG_VERSION"), "command: rotom-build a_panic_says"] {
            assert!(said.contains(part), "{part}: {said}");
        }
    }
}
