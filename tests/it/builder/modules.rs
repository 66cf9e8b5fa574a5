//! The rows of modules in `docs/architecture.md` hold in the source.

use std::collections::BTreeMap;

use crate::support::repository;

/// Each module of the manual's table, as `wing/module`, with its row counted from the top.
fn rows() -> BTreeMap<String, usize> {
    let manual = std::fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let table = manual.lines().skip_while(|line| !line.starts_with("| Wing")).take_while(|line| !line.is_empty());
    let modules = |(row, line): (usize, &str)| {
        let cells: Vec<_> = line.split('|').map(|cell| cell.replace([' ', '`'], "")).collect();
        let path = |name| format!("{}/{name}", cells[1]).trim_start_matches('/').to_owned();
        cells[2].split(',').map(|name| (path(name), row)).collect::<Vec<_>>()
    };
    table.skip(2).enumerate().flat_map(modules).collect()
}

/// The module that a path belongs to, given the path's parts from the crate's root.
fn module_of(parts: &[&str], rows: &BTreeMap<String, usize>) -> String {
    if rows.contains_key(parts[0]) { parts[0].to_owned() } else { parts[..parts.len().min(2)].join("/") }
}

/// The module of each path that starts at the crate's root, also inside a wing's braces.
fn imports(code: &str, rows: &BTreeMap<String, usize>) -> Vec<String> {
    let name = |path| str::split(str::trim_start(path), |c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    let paths =
        code.lines().filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| line.split("crate::").skip(1));
    let modules = |path| {
        let (wing, rest) = str::split_once(path, "::").unwrap_or((path, ""));
        let inner = rest.strip_prefix('{').map_or(vec![rest], |group| group.split(',').collect());
        inner.into_iter().map(move |inner| module_of(&[name(wing), name(inner)], rows))
    };
    paths.flat_map(modules).collect()
}

#[test]
fn imports_run_down_the_rows_and_only_the_command_line_prints() {
    let (rows, source) = (rows(), repository().join("src"));
    let mut faults = Vec::new();
    for entry in walkdir::WalkDir::new(&source).min_depth(2).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&source).unwrap();
        if path.extension().is_none_or(|extension| extension != "rs") || path.iter().any(|step| step == "tests") {
            continue;
        }
        let parent = std::fs::read_to_string(entry.path().with_file_name("mod.rs")).unwrap_or_default();
        let declaration = format!("mod {};", path.file_stem().unwrap().display());
        let lines: Vec<_> = parent.lines().collect();
        if lines.windows(2).any(|pair| pair[0] == "#[cfg(test)]" && pair[1].ends_with(&declaration)) {
            continue;
        }
        let stem = path.with_extension("");
        let module = module_of(&stem.iter().map(|part| part.to_str().unwrap()).collect::<Vec<_>>(), &rows);
        // A wing's own file only lists its modules.
        if module.ends_with("/mod") {
            continue;
        }
        let row = *rows.get(&module).unwrap_or_else(|| panic!("'{module}' has no row"));
        let code = std::fs::read_to_string(entry.path()).unwrap();
        let upward = imports(&code, &rows)
            .into_iter()
            .filter(|other| *other != module && rows.get(other).is_none_or(|its| *its <= row));
        faults.extend(upward.map(|other| format!("{} imports '{other}'", path.display())));
        let code_lines = || code.lines().filter(|line| !line.trim_start().starts_with("//"));
        // Printing is how a build script talks to Cargo.
        if !matches!(module.as_str(), "cli" | "jobs/cargo")
            && code_lines().any(|line| ["println!", "stdout()", "stderr()"].iter().any(|word| line.contains(word)))
        {
            faults.push(format!("{} prints", path.display()));
        }
        if row > rows["workspace/filesystem"] && code_lines().any(|line| line.contains("std::fs")) {
            faults.push(format!("{} goes past `Files`", path.display()));
        }
    }
    assert_eq!(faults, [""; 0]);
}
