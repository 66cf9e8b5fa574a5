//! Hooking into make, meson and Cargo, and the help given to someone who adds a file.

mod cargo;
mod depfile;
mod guidance;
mod init;
#[cfg(unix)]
mod make;
#[cfg(unix)]
mod meson;

use crate::support::Tree;

const GOLD_SCRIPTS: &str = "files/fielddata/script/scr_seq";
const GOLD_BANK: &str = "files/msgdata/msg/msg_0001_T01.gmm";
#[cfg(unix)]
const PLATINUM_BANK: &str = "res/text/causeway.json";
const ROTOM_SCRIPT: &str = "script Greeter #1:\n    End\n";

/// A folder with a name that build systems are apt to misread.
const ODD_FOLDER: &str = "My Hacks/poké-plat (v2) #1 50% $HOME";

/// A fixture at `folder` in an otherwise empty tree.
fn fixture_in(name: &str, folder: &str) -> Tree {
    let tree = Tree::empty();
    for (path, bytes) in Tree::fixture(name).contents() {
        tree.write(&format!("{folder}/{path}"), bytes);
    }
    tree
}

#[cfg(unix)]
pub mod tools {
    use std::collections::BTreeMap;
    use std::path::Path;
    use std::process::Command;
    use std::time::SystemTime;

    use crate::support::{BINARY, Tree};

    /// A build tool in `tree`, with our binary on its `PATH` or with none of that name.
    pub fn tool(program: &str, tree: &Tree, has_rotom: bool) -> Command {
        let path = std::env::var_os("PATH").unwrap();
        let others = std::env::split_paths(&path).filter(|folder| !folder.join("rotom-build").exists());
        let ours = Path::new(BINARY).parent().filter(|_| has_rotom).map(Path::to_owned);
        let mut command = Command::new(program);
        command.current_dir(tree.root()).env("PATH", std::env::join_paths(ours.into_iter().chain(others)).unwrap());
        command.env("LC_ALL", "C.UTF-8").env_remove("MAKEFLAGS").env_remove("MFLAGS").env_remove("CARGO_MAKEFLAGS");
        command
    }

    /// The files that `work` makes or touches.
    pub fn touched(tree: &Tree, work: impl FnOnce()) -> Vec<String> {
        let times = || -> BTreeMap<String, SystemTime> {
            let time = |path: &str| tree.path(path).metadata().unwrap().modified().unwrap();
            tree.contents()
                .into_keys()
                .filter(|path| !path.contains("/.rotom/"))
                .map(|path| (path.clone(), time(&path)))
                .collect()
        };
        let before = times();
        // Let the file system's clock tick, so that an edit is newer than the last build.
        std::thread::sleep(std::time::Duration::from_millis(20));
        work();
        times().into_iter().filter(|(path, time)| before.get(path) != Some(time)).map(|(path, _)| path).collect()
    }
}
