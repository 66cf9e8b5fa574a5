//! Scratch projects, and the real binary run in them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const BINARY: &str = env!("CARGO_BIN_EXE_rotom-build");
/// See [`Tree::drop_privileges`].
const OWN_BINARY: &str = ".rotom-build";
#[cfg(unix)]
const NOBODY: u32 = 65534;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The fixtures' command database.
pub fn database() -> String {
    std::fs::read_to_string(repository().join("fixtures/database.json")).unwrap()
}

/// Source on one line, in which a semicolon and a blank stand for a line's end.
pub fn lines(text: &str) -> String {
    text.replace("; ", "\n") + "\n"
}

/// A checkout in the folder that `ROTOM_DECOMPS` names.
pub fn decomp(name: &str) -> PathBuf {
    let folder = std::env::var_os("ROTOM_DECOMPS").expect("ROTOM_DECOMPS must name the folder of real trees");
    let tree = Path::new(&folder).join(name);
    assert!(tree.is_dir(), "{} is missing", tree.display());
    tree
}

/// How often a seeded test repeats: `ROTOM_REPEATS` if set, for a long run.
pub fn repeats(quick: usize) -> usize {
    std::env::var("ROTOM_REPEATS").map_or(quick, |count| count.parse().unwrap())
}

/// A project in a temporary folder.
pub struct Tree(tempfile::TempDir);

impl Tree {
    pub fn empty() -> Tree {
        Tree(tempfile::tempdir().unwrap())
    }

    /// A copy of `fixtures/<name>`, without what a build in it may have left.
    pub fn fixture(name: &str) -> Tree {
        Tree::copy_of(&repository().join("fixtures").join(name), |path| {
            let in_folder = |folder: &str| path.parent().is_some_and(|parent| parent.ends_with(folder));
            let output = match path.extension().and_then(|extension| extension.to_str()) {
                Some("narc" | "naix") => true,
                Some("bin") => in_folder("scr_seq") || in_folder("msg"),
                Some("h") => in_folder("msg"),
                _ => false,
            };
            !output
        })
    }

    /// A copy of a real tree, less its graphics and sound, which no script or bank needs.
    pub fn real(name: &str) -> Tree {
        const MEDIA: [&str; 12] =
            ["png", "pal", "swav", "sseq", "sbnk", "nsbmd", "nsbtx", "nsbca", "mid", "wav", "NCGR", "NCLR"];
        Tree::copy_of(&decomp(name), |path| {
            let in_fonts = path.iter().any(|step| step == "fonts" || step == "font");
            in_fonts || !path.extension().is_some_and(|extension| MEDIA.iter().any(|media| extension == *media))
        })
    }

    fn copy_of(from: &Path, wanted: impl Fn(&Path) -> bool) -> Tree {
        let tree = Tree::empty();
        let skipped = [".git", ".rotom", "build"].map(|name| from.join(name));
        let walk = walkdir::WalkDir::new(from).into_iter();
        for entry in walk.filter_entry(|entry| !skipped.iter().any(|skip| skip == entry.path())) {
            let entry = entry.unwrap();
            let path = entry.path().strip_prefix(from).unwrap();
            if entry.file_type().is_dir() {
                fs::create_dir_all(tree.root().join(path)).unwrap();
            } else if entry.file_type().is_file() && wanted(path) {
                fs::copy(entry.path(), tree.root().join(path)).unwrap();
            }
        }
        tree
    }

    /// The project, moved to the network share that `ROTOM_SHARE` names.
    #[cfg(windows)]
    pub fn on_share(self) -> Tree {
        let share = std::env::var_os("ROTOM_SHARE").expect(r"ROTOM_SHARE must name a folder such as \\wsl$\Ubuntu\tmp");
        let new = Tree(tempfile::tempdir_in(share).unwrap());
        self.contents().iter().for_each(|(path, bytes)| _ = new.write(path, bytes));
        new
    }

    /// Moves the project to another temporary folder.
    pub fn relocate(&mut self) {
        let new = Tree::empty();
        for entry in fs::read_dir(self.root()).unwrap().map(Result::unwrap) {
            fs::rename(entry.path(), new.root().join(entry.file_name())).unwrap();
        }
        #[cfg(unix)]
        std::os::unix::fs::chown(new.root(), Some(self.owner()), None).unwrap();
        *self = new;
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub fn exists(&self, path: &str) -> bool {
        self.path(path).exists()
    }

    pub fn bytes(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.bytes(path)).unwrap()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Tree {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
        self
    }

    pub fn append(&self, path: &str, more: &str) -> &Tree {
        self.write(path, self.text(path) + more)
    }

    /// Replaces the first `old`, which must be there.
    pub fn replace(&self, path: &str, old: &str, new: &str) -> &Tree {
        let text = self.text(path);
        assert!(text.contains(old), "{path} does not contain {old:?}");
        self.write(path, text.replacen(old, new, 1))
    }

    pub fn remove(&self, path: &str) -> &Tree {
        let path = self.path(path);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
        self
    }

    /// Makes `path` a symbolic link, in one step if there is a file already.
    #[cfg(unix)]
    pub fn link(&self, path: &str, target: impl AsRef<Path>) -> &Tree {
        std::os::unix::fs::symlink(target, self.path(".linking")).unwrap();
        fs::rename(self.path(".linking"), self.path(path)).unwrap();
        self
    }

    #[cfg(unix)]
    pub fn set_mode(&self, path: &str, mode: u32) {
        fs::set_permissions(self.path(path), std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
    }

    /// Permissions do not bind root. So in its tests the tree goes to another user, who runs the commands.
    pub fn drop_privileges(&self) -> &Tree {
        #[cfg(unix)]
        if self.owner() == 0 {
            // That user may have no way to the build folder.
            let copy = self.path(OWN_BINARY);
            fs::hard_link(BINARY, &copy).or_else(|_| fs::copy(BINARY, &copy).map(drop)).unwrap();
            let entries = walkdir::WalkDir::new(self.root()).into_iter().flatten();
            for folder in entries.filter(|entry| entry.file_type().is_dir()) {
                std::os::unix::fs::chown(folder.path(), Some(NOBODY), None).unwrap();
            }
        }
        self
    }

    #[cfg(unix)]
    fn owner(&self) -> u32 {
        std::os::unix::fs::MetadataExt::uid(&self.root().metadata().unwrap())
    }

    /// Every file but the cache, by its path.
    pub fn contents(&self) -> BTreeMap<String, Vec<u8>> {
        let entries = walkdir::WalkDir::new(self.root()).into_iter().map(Result::unwrap);
        entries
            .filter(|entry| entry.file_type().is_file())
            .map(|entry| entry.path().strip_prefix(self.root()).unwrap().to_string_lossy().replace('\\', "/"))
            .filter(|path| !path.starts_with(".rotom/") && path != OWN_BINARY)
            .map(|path| (path.clone(), self.bytes(&path)))
            .collect()
    }

    /// The binary, in this tree, with an empty `PATH`.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        #[cfg(unix)]
        if self.exists(OWN_BINARY) {
            command = Command::new(self.path(OWN_BINARY));
            std::os::unix::process::CommandExt::uid(&mut command, NOBODY);
        }
        command.args(args).current_dir(self.root()).env("PATH", "");
        for inherited in ["MAKEFLAGS", "MFLAGS", "CARGO_MAKEFLAGS", "CLICOLOR_FORCE"] {
            command.env_remove(inherited);
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    /// Runs the binary and requires success.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Run {
        self.run(args).expect(0)
    }

    /// Runs the binary and requires exit status 1.
    #[track_caller]
    pub fn fails(&self, args: &[&str]) -> Run {
        self.run(args).expect(1)
    }
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Run { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn expect(self, status: i32) -> Run {
        assert_eq!(self.status, Some(status), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Requires `words` on either stream.
    #[track_caller]
    pub fn says(self, words: &str) -> Run {
        let found = self.stderr.contains(words) || self.stdout.contains(words);
        assert!(found, "no {words:?} in:\n{}\n{}", self.stdout, self.stderr);
        self
    }
}

/// The members of a NARC, read without the code under test.
pub fn narc_members(archive: &[u8]) -> Vec<&[u8]> {
    let word = |at: usize| u32::from_le_bytes(archive[at..at + 4].try_into().unwrap()) as usize;
    let names = 16 + word(20);
    let data = names + word(names + 4) + 8;
    (0..word(24)).map(|index| &archive[data + word(28 + 8 * index)..data + word(32 + 8 * index)]).collect()
}

/// A NARC with no names, written without the code under test.
pub fn narc_of(members: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let word = |value: usize| (value as u32).to_le_bytes();
    let section = |name: &[u8], body: &[u8]| [name, &word(8 + body.len()), body].concat();
    let (mut table, mut data) = (word(members.len()).to_vec(), Vec::new());
    for member in members.iter().map(AsRef::as_ref) {
        table.extend([word(data.len()), word(data.len() + member.len())].as_flattened());
        data.extend(member);
        data.resize(data.len().next_multiple_of(4), 0xFF);
    }
    let body =
        [section(b"BTAF", &table), section(b"BTNF", &[4, 0, 0, 0, 0, 0, 1, 0]), section(b"GMIF", &data)].concat();
    [b"NARC\xFE\xFF\0\x01", &word(16 + body.len())[..], &[16, 0, 3, 0], &body].concat()
}
