//! Where a tree keeps what the model edits. A fixture and its real tree are alike in this.

use std::collections::BTreeMap;

use crate::support::Tree;

/// Edits go to this many scripts and banks, so that they meet each other on a real tree too.
const FOCUS: usize = 4;

pub struct Game {
    pub is_platinum: bool,
    pub script_folder: &'static str,
    /// Without their extension.
    pub scripts: Vec<String>,
    pub banks: Vec<String>,
    pub events: Vec<String>,
    pub macros: &'static str,
    pub charmap: &'static str,
    pub font: &'static str,
    pub map_table: &'static str,
    pub bank_field: &'static str,
    output_folders: &'static [&'static str],
}

impl Game {
    /// Adds a macro, a header and a database for edits to play with.
    pub fn prepare(trees: &[&Tree]) -> Game {
        let mut game = if trees[0].exists("res") { Game::platinum() } else { Game::heartgold() };
        game.find_files(trees[0]);
        for tree in trees {
            tree.append(game.macros, "\n.macro ModelMacro value\n.short 11, \\value\n.endm\n");
            tree.write("include/model/value.h", "#ifndef MODEL_VALUE\n#define MODEL_VALUE 12\n#endif\n");
            tree.write("database.json", game.database(13)).write("rotom.toml", Game::config(false, 216));
        }
        game
    }

    pub fn database(&self, opcode: u16) -> String {
        let version = if self.is_platinum { "Platinum" } else { "HGSS" };
        let command = format!(r#""ModelCommand": {{"type": "script_cmd", "id": {}, "params": []}}"#, 2000 + opcode);
        format!(r#"{{"meta": {{"version": "{version}"}}, "commands": {{{command}}}}}"#)
    }

    pub fn config(write_back: bool, width: u16) -> String {
        format!("database.default_file = 'database.json'\ntext.write_back = {write_back}\ntext.box.width = {width}\n")
    }

    fn platinum() -> Game {
        Game {
            is_platinum: true,
            script_folder: "res/field/scripts",
            scripts: Vec::new(),
            banks: Vec::new(),
            events: Vec::new(),
            macros: "asm/macros/scrcmd.inc",
            charmap: "tools/msgenc/charmap.txt",
            font: "res/fonts/font_message.json",
            map_table: "include/data/map_headers.h",
            bank_field: ".msgArchiveID = ",
            output_folders: &["build"],
        }
    }

    fn heartgold() -> Game {
        Game {
            is_platinum: false,
            script_folder: "files/fielddata/script/scr_seq",
            macros: "asm/macros/script.inc",
            charmap: "charmap.txt",
            font: "files/graphic/font/font_00000001.bin",
            map_table: "src/data/map_headers.h",
            bank_field: ".msgBank = ",
            output_folders: &["files/fielddata/script", "files/msgdata"],
            ..Game::platinum()
        }
    }

    /// The first scripts that include a bank's header and an event header, and the sources of those.
    fn find_files(&mut self, tree: &Tree) {
        let (script_folder, is_platinum) = (self.script_folder, self.is_platinum);
        let entries = std::fs::read_dir(tree.path(script_folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        for stem in names.iter().filter_map(|name| name.strip_suffix(".s")) {
            let script = format!("{script_folder}/{stem}");
            let text = tree.text(&format!("{script}.s"));
            let included = |folder: &str| Some(text.split_once(folder)?.1.split_once(".h\"")?.0);
            let found = match is_platinum {
                true => included("res/text/bank/")
                    .zip(included("res/field/events/"))
                    .map(|(bank, events)| (format!("res/text/{bank}.json"), format!("res/field/events/{events}.json"))),
                false => included("msgdata/msg/").zip(included("scr_seq/")).map(|(bank, events)| {
                    (format!("files/msgdata/msg/{bank}.gmm"), format!("{script_folder}/{events}.h"))
                }),
            };
            if let Some((bank, events)) = found.filter(|_| self.scripts.len() < FOCUS) {
                self.scripts.push(script);
                self.banks.push(bank);
                self.events.push(events);
            }
        }
        assert!(self.scripts.len() > 1);
    }

    pub fn output_paths(&self, tree: &Tree) -> Vec<String> {
        let walks =
            self.output_folders.iter().flat_map(|folder| walkdir::WalkDir::new(tree.path(folder)).sort_by_file_name());
        let files = walks.flatten().filter(|entry| entry.file_type().is_file());
        let paths =
            files.map(|entry| entry.path().strip_prefix(tree.root()).unwrap().to_string_lossy().replace('\\', "/"));
        let is_output = |path: &String| {
            let folder_and_ends = [
                ("scr_seq", ".bin"),
                ("msg/", ".bin"),
                ("msg/", ".h"),
                ("", ".naix"),
                ("", "/scr_seq.narc"),
                ("", "/msg.narc"),
            ];
            self.is_platinum || folder_and_ends.iter().any(|(folder, end)| path.contains(folder) && path.ends_with(end))
        };
        paths.filter(is_output).collect()
    }

    pub fn outputs(&self, tree: &Tree, is_wanted: impl Fn(&String) -> bool) -> BTreeMap<String, Vec<u8>> {
        self.output_paths(tree).into_iter().filter(is_wanted).map(|path| (path.clone(), tree.bytes(&path))).collect()
    }

    pub fn wipe(&self, tree: &Tree) {
        self.output_paths(tree).iter().for_each(|path| std::fs::remove_file(tree.path(path)).unwrap());
        drop(std::fs::remove_dir_all(tree.path(".rotom")));
    }
}
