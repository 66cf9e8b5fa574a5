//! Paths as the project sees them.

use std::fmt;
use std::path::{Component, Path, PathBuf, Prefix};

use serde::{Deserialize, Serialize};

use super::Symbol;

/// A normalised path with `/` separators: relative to the project's root, or absolute. The root
/// itself is `.`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "Symbol")]
pub(crate) struct FilePath(Symbol);

impl FilePath {
    /// Drops `.` and empty steps and resolves `..` by name alone.
    pub fn new(path: &str) -> FilePath {
        if is_normal(path) {
            return FilePath(Symbol::new(path));
        }
        let (root, path) = split_root(path);
        let mut steps: Vec<&str> = Vec::new();
        for step in path.split(['/', '\\']) {
            match step {
                "" | "." => {}
                ".." if steps.last().is_some_and(|last| *last != "..") => drop(steps.pop()),
                _ => steps.push(step),
            }
        }
        let path = format!("{root}{}", steps.join("/"));
        FilePath(Symbol::new(if path.is_empty() { "." } else { &path }))
    }

    pub fn root() -> FilePath {
        FilePath::new(".")
    }

    /// Names an absolute `path` of the operating system from the project at `root`.
    pub fn from_disk(root: &Path, path: &Path) -> FilePath {
        let whole = FilePath::new(&path.to_string_lossy());
        whole.inside(FilePath::new(&root.to_string_lossy())).map_or(whole, FilePath::new)
    }

    pub fn on_disk(self, root: &Path) -> PathBuf {
        root.join(self.as_str())
    }

    pub fn as_str(self) -> &'static str {
        self.0.as_str()
    }

    pub fn join(self, rest: &str) -> FilePath {
        if self.as_str() == "." || Path::new(rest).is_absolute() {
            return FilePath::new(rest);
        }
        FilePath::new(&[self.as_str().trim_end_matches('/'), rest].join("/"))
    }

    /// The place for this file in a folder that mirrors the project. Even a path from outside stays in that folder.
    pub fn mirrored_in(self, folder: &str) -> FilePath {
        let steps = self.as_str().split('/').filter(|step| !step.is_empty());
        let inside: Vec<_> = steps.map(|step| if step == ".." { "_".into() } else { step.replace(':', "") }).collect();
        FilePath::new(&format!("{folder}/{}", inside.join("/")))
    }

    /// The folder that holds this path. A root is its own parent.
    pub fn parent(self) -> FilePath {
        match split_at_last(self.as_str(), b'/') {
            Some((folder, _)) if Path::new(self.as_str()).has_root() => FilePath::new(&format!("{folder}/")),
            Some((folder, _)) => FilePath(Symbol::new(folder)),
            None => FilePath::root(),
        }
    }

    pub fn name(self) -> &'static str {
        split_at_last(self.as_str(), b'/').map_or(self.as_str(), |(_, name)| name)
    }

    pub fn stem(self) -> &'static str {
        split_at_last(self.name(), b'.').map_or(self.name(), |(stem, _)| stem)
    }

    /// Without the dot; empty when there is none.
    pub fn extension(self) -> &'static str {
        split_at_last(self.name(), b'.').map_or("", |(_, extension)| extension)
    }

    pub fn with_extension(self, extension: &str) -> FilePath {
        self.parent().join(&format!("{}.{extension}", self.stem()))
    }

    /// The rest of the path below `folder`, if that is where it is.
    pub fn inside(self, folder: FilePath) -> Option<&'static str> {
        let path = self.as_str();
        if folder.as_str() == "." {
            let outside = Path::new(path).has_root() || path == ".." || path.starts_with("../");
            return (!outside).then_some(path);
        }
        match path.strip_prefix(folder.as_str().trim_end_matches('/'))? {
            "" | "/" => Some("."),
            rest => rest.strip_prefix('/'),
        }
    }
}

/// The root in its one spelling, which is empty or ends in `/`, and the rest. On Windows a root
/// may also be a drive, as in `C:/`, or a share, as in `//wsl$/Ubuntu/`.
fn split_root(path: &str) -> (String, &str) {
    let Some(Component::Prefix(prefix)) = Path::new(path).components().next() else {
        return (if Path::new(path).has_root() { "/".into() } else { String::new() }, path);
    };
    let root = match prefix.kind() {
        Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) => format!("{}:/", char::from(letter).to_ascii_uppercase()),
        Prefix::UNC(server, share) | Prefix::VerbatimUNC(server, share) => {
            format!("//{}/{}/", server.display(), share.display())
        }
        Prefix::Verbatim(name) | Prefix::DeviceNS(name) => format!("//./{}/", name.display()),
    };
    (root, &path[prefix.as_os_str().len()..])
}

fn is_normal(path: &str) -> bool {
    let path = path.as_bytes();
    let has_drive = cfg!(windows) && path.get(1) == Some(&b':');
    !has_drive
        && !path.contains(&b'\\')
        && path.split(|byte| *byte == b'/').all(|step| !matches!(step, b"" | b"." | b".."))
}

/// As `str::rsplit_once`, which takes longer to set up than a path takes to scan.
fn split_at_last(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = text.bytes().rposition(|byte| byte == separator)?;
    Some((&text[..at], &text[at + 1..]))
}

impl From<Symbol> for FilePath {
    fn from(path: Symbol) -> FilePath {
        if is_normal(path.as_str()) { FilePath(path) } else { FilePath::new(path.as_str()) }
    }
}

impl From<&str> for FilePath {
    fn from(path: &str) -> FilePath {
        FilePath::new(path)
    }
}

impl fmt::Display for FilePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for FilePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::FilePath;

    #[test]
    fn spellings_of_one_path_are_equal() {
        for spelling in ["a/b", "./a//b/", "a/c/../b", "a\\b"] {
            assert_eq!(FilePath::new(spelling).as_str(), "a/b");
        }
        assert_eq!(FilePath::new("a/../../b").as_str(), "../b");
        assert_eq!(FilePath::new("a").join("/b").as_str(), "/b");
    }

    #[test]
    fn inside_compares_whole_steps() {
        assert_eq!(FilePath::new("ab/c").inside("ab".into()), Some("c"));
        assert_eq!(FilePath::new("ab/c").inside("a".into()), None);
        assert_eq!(FilePath::new("../c").inside(FilePath::root()), None);
        assert_eq!(FilePath::new("/a/b").inside("/".into()), Some("a/b"));
    }
}
