//! The meson hook, under real meson and ninja.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::tools::{tool, touched};
use super::{ODD_FOLDER, PLATINUM_BANK, ROTOM_SCRIPT, fixture_in};
use crate::support::{Run, Tree, narc_members};

const ORDER: &str = "res/field/scripts/scripts.order";
const SCRIPTS: &str = "res/field/scripts/scr_seq.narc";
const TEXT: &str = "res/text/pl_msg.narc";

struct Build {
    tree: Tree,
    source: &'static str,
    folder: &'static str,
    has_rotom: bool,
}

impl Build {
    fn hooked(source: &'static str, folder: &'static str) -> Build {
        let build = Build { tree: fixture_in("platinum", source), source, folder, has_rotom: true };
        let stand_in = build.tree.path(&build.source("tools/stand_in.sh"));
        std::fs::set_permissions(stand_in, PermissionsExt::from_mode(0o755)).unwrap();
        build.tree.ok(&["-C", source, "init"]);
        build
    }

    fn source(&self, path: &str) -> String {
        format!("{}/{path}", self.source)
    }

    fn output(&self, path: &str) -> Vec<u8> {
        self.tree.bytes(&format!("{}/{path}", self.folder))
    }

    fn setup(&self) -> Run {
        Run::of(tool("meson", &self.tree, self.has_rotom).args(["setup", self.folder, self.source]))
    }

    fn ninja(&self, targets: &[&str]) -> Run {
        Run::of(tool("ninja", &self.tree, self.has_rotom).args(["-j4", "-C", self.folder]).args(targets))
    }

    /// The names of the outputs that one run touches after `edit`. A second run must have no work.
    fn after<T>(&self, edit: impl FnOnce() -> T) -> Vec<String> {
        let files = touched(&self.tree, || {
            edit();
            self.ninja(&["game.rom", "greeting"]).expect(0);
        });
        self.ninja(&["game.rom", "greeting"]).expect(0).says("no work to do");
        let outputs = files.iter().filter_map(|file| file.strip_prefix(self.folder)?.strip_prefix('/'));
        outputs.filter(|file| !file.starts_with('.')).map(String::from).collect()
    }

    fn greeting(&self) -> String {
        Run::of(&mut Command::new(self.tree.path(self.folder).join("greeting"))).stdout
    }

    fn assert_equals_a_cold_build(&self) {
        self.tree.ok(&["-C", self.source, "--out-dir", "cold", "--force"]);
        for archive in [SCRIPTS, TEXT] {
            assert_eq!(self.output(archive), self.tree.bytes(&self.source(&format!("cold/{archive}"))));
        }
    }
}

#[test]
#[ignore = "needs meson"]
fn tool_one_run_is_enough_after_each_edit() {
    let build = Build::hooked("tree", "tree/build");
    let (tree, bank) = (&build.tree, build.source(PLATINUM_BANK));
    build.after(|| build.setup().expect(0));
    assert!(build.greeting().starts_with("message 1 "));

    let files = build.after(|| tree.replace(&bank, "for the fun", "for the love"));
    assert_eq!(files, ["game.rom", TEXT, "res/text/pl_msg.narc.p/causeway"]);

    let before = build.output(SCRIPTS);
    build.after(|| {
        tree.replace(&bank, "\"messages\": [", "\"messages\": [{\"id\": \"Causeway_Text_New\", \"en_US\": \"New.\"},")
    });
    assert!(build.greeting().starts_with("message 2 "));
    assert_ne!(build.output(SCRIPTS), before);

    // A literal changes the text archive though no bank did.
    let (before, script) = (build.output(TEXT), build.source("res/field/scripts/scripts_boathouse.rotom"));
    build.after(|| tree.append(&script, "\nExtra:\n    Message \"One more thing.\"\n    End\n"));
    assert_ne!(build.output(TEXT), before);

    // As `rotom-build --watch` would, behind ninja's back.
    let files = build.after(|| tree.replace(&bank, "for the love", "for the joy").ok(&["-C", "tree"]));
    assert!(files.contains(&"game.rom".into()), "{files:?}");
    build.assert_equals_a_cold_build();
}

#[test]
#[ignore = "needs meson"]
fn tool_new_scripts_and_banks_need_no_edit_of_a_meson_file() {
    let build = Build::hooked(ODD_FOLDER, "some other folder");
    let tree = &build.tree;
    build.after(|| build.setup().expect(0));
    let counts = || [SCRIPTS, TEXT].map(|archive| narc_members(&build.output(archive)).len());
    let [scripts, banks] = counts();
    build.after(|| {
        tree.write(&build.source("res/field/scripts/scripts_pier.rotom"), ROTOM_SCRIPT);
        tree.append(&build.source(ORDER), "scripts_pier\n");
        tree.write(&build.source("res/text/pier.json"), "{\"key\": 7, \"messages\": []}");
        tree.append(&build.source("generated/text_banks.txt"), "TEXT_BANK_PIER\n")
    });
    assert_eq!(counts(), [scripts + 1, banks + 1]);

    // Converting a script removes a file that the stock list names.
    build.after(|| {
        tree.remove(&build.source("res/field/scripts/scripts_causeway.s"));
        tree.write(&build.source("res/field/scripts/scripts_causeway.rotom"), ROTOM_SCRIPT);
        tree.append(&build.source("meson.build"), "\n")
    });
    build.assert_equals_a_cold_build();
}

#[test]
#[ignore = "needs meson"]
fn tool_a_generated_bank_is_made_before_it_is_packed() {
    let build = Build::hooked("tree", "out");
    let tree = &build.tree;
    let maker =
        "made = custom_target(output: 'tides.json', input: 'tides.txt', command: ['cp', '@INPUT@', '@OUTPUT@'])\n";
    let bank = |text| format!("{{\"key\": 1, \"messages\": [{{\"id\": \"Tide\", \"en_US\": \"{text}\"}}]}}");
    tree.write("tree/res/items/meson.build", maker).write("tree/res/items/tides.txt", bank("High"));
    tree.replace("tree/res/meson.build", "subdir('text')", "subdir('items')\nsubdir('text')");
    tree.append("tree/generated/text_banks.txt", "TEXT_BANK_TIDES\n");
    tree.replace("tree/res/text/meson.build", "text_bank_files = []", "text_bank_files = [made] # 'tides.json'");
    tree.replace(
        "tree/res/text/meson.build",
        "    text_bank_files +=",
        "    if symbol == 'TEXT_BANK_TIDES'\n        continue\n    endif\n    text_bank_files +=",
    );
    build.after(|| build.setup().expect(0));
    let before = build.output(TEXT);
    build.after(|| tree.write("tree/res/items/tides.txt", bank("Low")));
    assert_ne!(build.output(TEXT), before);
}

#[test]
#[ignore = "needs meson"]
fn tool_a_teammate_without_the_program_keeps_the_stock_rules() {
    let build = Build { has_rotom: false, ..Build::hooked("tree", "tree/build") };
    let (tree, script) = (&build.tree, |name: &str| build.source(&format!("res/field/scripts/{name}")));
    build.setup().expect(1).says("needs rotom-build. Get its .whl file for your system and install that with: pipx");

    tree.remove(&script("scripts_boathouse.rotom")).remove(&script("scripts_init_boathouse.json"));
    tree.write(&script("scripts_boathouse.s"), "not in the stock list").write(&script("scripts_init_boathouse.s"), "");
    build.setup().expect(0);
    build.ninja(&[]).expect(0);
    build.ninja(&[]).expect(0).says("no work to do");
    assert!(String::from_utf8(build.output(SCRIPTS)).unwrap().contains("not in the stock list"));

    touched(tree, || _ = tree.write(&script("scripts_causeway.rotom"), ROTOM_SCRIPT));
    build.ninja(&[]).expect(1).says("scripts_causeway.rotom needs rotom-build");
}
