//! The rows of modules in `docs/architecture.md` hold in the source.

use std::collections::BTreeMap;

use crate::support::repository;

/// Each module of the manual's table, with its row counted from the top.
fn rows() -> BTreeMap<String, usize> {
    let manual = std::fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let cells = manual.lines().filter_map(|line| line.strip_prefix("| `")?.split('|').next());
    let modules = |(row, cell): (usize, &str)| {
        cell.split(',').map(|name| (name.trim_matches([' ', '`']).to_owned(), row)).collect::<Vec<_>>()
    };
    cells.enumerate().flat_map(modules).collect()
}

/// The first name of each path that starts at the crate's root, also inside braces.
fn imports(code: &str) -> Vec<&str> {
    let name = |path| str::split(str::trim_start(path), |c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    let paths =
        code.lines().filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| line.split("crate::").skip(1));
    paths
        .flat_map(|path| path.strip_prefix('{').map_or(vec![path], |group| group.split(',').collect()))
        .map(name)
        .collect()
}

#[test]
fn imports_run_down_the_rows_and_only_the_command_line_prints() {
    let (rows, source) = (rows(), repository().join("src"));
    let mut faults = Vec::new();
    for entry in walkdir::WalkDir::new(&source).min_depth(2).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&source).unwrap();
        if path.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let parent = std::fs::read_to_string(entry.path().with_file_name("mod.rs")).unwrap_or_default();
        let declaration = format!("mod {};", path.file_stem().unwrap().display());
        let lines: Vec<_> = parent.lines().collect();
        if lines.windows(2).any(|pair| pair[0] == "#[cfg(test)]" && pair[1].ends_with(&declaration)) {
            continue;
        }
        let module = path.iter().next().unwrap().to_str().unwrap();
        let row = *rows.get(module).unwrap_or_else(|| panic!("'{module}' has no row"));
        let code = std::fs::read_to_string(entry.path()).unwrap();
        let upward = imports(&code)
            .into_iter()
            .filter(|other| *other != module && rows.get(*other).is_none_or(|its| *its <= row));
        faults.extend(upward.map(|other| format!("{} imports '{other}'", path.display())));
        let code_lines = || code.lines().filter(|line| !line.trim_start().starts_with("//"));
        // Printing is how a build script talks to Cargo.
        if !matches!(module, "cli" | "cargo")
            && code_lines().any(|line| ["println!", "stdout()", "stderr()"].iter().any(|word| line.contains(word)))
        {
            faults.push(format!("{} prints", path.display()));
        }
        if row > rows["project"] && code_lines().any(|line| line.contains("std::fs")) {
            faults.push(format!("{} goes past `Files`", path.display()));
        }
    }
    assert_eq!(faults, [""; 0]);
}
