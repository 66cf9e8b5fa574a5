//! Each thing that can happen to a tree between two builds.

use std::process::Stdio;
use std::time::Duration;

use super::Model;
use super::game::Game;

type Edit = fn(&mut Model);

pub const OF_SOURCES: &[(&str, Edit)] = &[
    ("a longer script", Model::lengthen_script),
    (".s replaced by .rotom", Model::write_rotom),
    ("an import, or a changed library", Model::change_library),
    ("a same-size edit with the old time", Model::edit_in_disguise),
    ("a header that shadows another", Model::shadow_header),
    ("a changed macro", Model::change_macro),
    ("a changed database", |model| {
        let database = model.game.database(model.random.u16(..50));
        model.set("database.json", Some(database.into()));
    }),
    ("a changed font", Model::change_font),
    ("a changed charmap", |model| {
        let line = format!("\n{:04X}=e\n", model.random.u16(0x130..0x140));
        model.append(model.game.charmap, &line);
    }),
    ("a changed setting", |model| {
        // A watch may build between two steps of an edit, and would write back strings that then go again.
        let config = Game::config(model.random.bool() && model.watched.is_none(), model.random.u16(150..217));
        model.set("rotom.toml", Some(config.into()));
    }),
    ("a changed map table", Model::move_bank),
    ("a changed event file", Model::change_events),
    ("an inserted message", Model::insert_message),
    ("a reworded message", |model| {
        let (bank, opening) = (
            model.pick(|game| &game.banks),
            if model.game.is_platinum { "\"en_US\": \"" } else { "name=\"English\">" },
        );
        model.replace(&bank, opening, &format!("{opening}Oh. "));
    }),
    ("restored older files", |model| {
        (0..model.random.usize(2..6)).for_each(|_| model.undo());
    }),
    ("a deleted script or bank", |model| {
        let path = model.script_or_bank();
        model.relist(&path, "");
        model.set(&path, None);
    }),
    ("a renamed script or bank", Model::rename),
    ("reordered members", Model::reorder),
    (".rotom replaced by .s", |model| {
        let script = model.pick(|game| &game.scripts);
        model.set(&format!("{script}.rotom"), None);
        model.set(
            &format!("{script}.s"),
            Some(format!("#include \"constants/scrcmd.h\"\n#include \"{}\"\n", &model.game.macros[4..]).into()),
        );
        model.lengthen_script();
    }),
    ("a mistake", |model| {
        let path = model.script_or_bank();
        model.append(&path, "\n<oops\n");
    }),
    ("a warning", |model| model.append("include/model/value.h", "#warning mind the step\n")),
    ("another .rotom", Model::write_rotom),
    ("another changed library", Model::change_library),
    ("a merge conflict", |model| {
        let path = model.any_input();
        model.change(&path, |text| text.replacen('\n', "\n<<<<<<< HEAD\n=======\n>>>>>>> theirs\n", 1));
    }),
    #[cfg(unix)]
    ("a link, new or pointed elsewhere", |model| _ = model.link()),
    #[cfg(unix)]
    ("a link whose target goes and returns", |model| {
        if let Some(target) = model.link() {
            let content = model.warm.bytes(&target);
            model.put(&target, None, None);
            model.compare("a link's target went");
            model.put(&target, Some(&content), None);
        }
    }),
    #[cfg(unix)]
    ("a folder that cannot be read for a while", Model::close_folder),
];

/// What a running watch does not follow.
pub const OF_BUILDS: &[(&str, Edit)] = &[
    ("another -D", |model| {
        model.flags = Vec::from_iter(model.random.bool().then(|| format!("-DMODEL_VALUE={}", model.random.u8(..))))
    }),
    ("an edit during the build", Model::edit_during_build),
    ("a deleted or tampered output", Model::damage_output),
    ("a damaged cache", Model::damage_cache),
    ("a moved project", |model| model.warm.relocate()),
];

impl Model {
    fn pick(&mut self, list: fn(&Game) -> &Vec<String>) -> String {
        self.random.choice(list(&self.game)).unwrap().clone()
    }

    fn script(&mut self) -> String {
        let stem = self.pick(|game| &game.scripts);
        format!("{stem}.{}", if self.warm.exists(&format!("{stem}.rotom")) { "rotom" } else { "s" })
    }

    fn script_or_bank(&mut self) -> String {
        if self.random.bool() { self.script() } else { self.pick(|game| &game.banks) }
    }

    fn any_input(&mut self) -> String {
        let shared = [self.game.macros, self.game.charmap, self.game.map_table, "include/model/value.h"];
        match self.random.u8(..4) {
            0 | 1 => self.random.choice(shared).unwrap().into(),
            2 => self.pick(|game| &game.events),
            _ => self.script_or_bank(),
        }
    }

    /// Moves an input to a new place, which it gives, and leaves a link.
    #[cfg(unix)]
    fn link(&mut self) -> Option<String> {
        let (path, target) = (self.any_input(), format!("target_{}", self.random.u32(..)));
        self.warm.exists(&path).then(|| self.put(&target, Some(&self.warm.bytes(&path)), None))?;
        for tree in [&self.warm, &self.clean] {
            tree.link(&path, "../".repeat(path.matches('/').count()) + &target);
        }
        Some(target)
    }

    #[cfg(unix)]
    fn close_folder(&mut self) {
        let folder = self.random.choice(["include/model", "include/constants"]).unwrap();
        [&self.warm, &self.clean].iter().for_each(|tree| tree.set_mode(folder, 0));
        self.compare(&format!("{folder} was closed"));
        [&self.warm, &self.clean].iter().for_each(|tree| tree.set_mode(folder, 0o755));
    }

    fn change(&mut self, path: &str, change: impl FnOnce(String) -> String) {
        if self.warm.exists(path) {
            self.set(path, Some(change(self.warm.text(path)).into()));
        }
    }

    fn append(&mut self, path: &str, more: &str) {
        self.change(path, |text| text + more);
    }

    fn replace(&mut self, path: &str, old: &str, new: &str) {
        self.change(path, |text| text.replacen(old, new, 1));
    }

    fn lengthen_script(&mut self) {
        let (script, number) = (self.script(), self.random.u8(..));
        match script.ends_with(".s") {
            true => self.append(&script, &format!("\n#include \"model/value.h\"\nModelMacro MODEL_VALUE + {number}\n")),
            false => self.replace(&script, "    End\n", &format!("    Message \"Note {number}.\"\n    End\n")),
        }
    }

    fn write_rotom(&mut self) {
        let (script, number) = (self.pick(|game| &game.scripts), self.random.u8(..4));
        let words = "We walked the length of the pier and we were wet when we were there. ".repeat(2);
        let source = format!(
            "#include \"model/value.h\"\nscript Model #[1-40]:\n    ModelMacro MODEL_VALUE\n    ModelCommand\n    \
             Message \"Note {number}.\"\n    Message format(\"{words}\")\n    End\n"
        );
        self.set(&format!("{script}.s"), None);
        self.set(&format!("{script}.rotom"), Some(source.into()));
    }

    /// Libraries import each other, and one beside the scripts hides one on the include path.
    fn change_library(&mut self) {
        let (script, number) = (self.pick(|game| &game.scripts), self.random.u8(..));
        let outer = "import \"inner.rotom\"\nproc Tell(n):\n    Message \"Told {NUMBER n + EXTRA}.\"\nendproc\n";
        let is_new = !self.warm.exists("include/model/outer.rotom");
        let folder = if is_new || self.random.bool() { "include" } else { self.game.script_folder };
        self.set(&format!("{folder}/model/outer.rotom"), Some(outer.into()));
        self.set(&format!("{folder}/model/inner.rotom"), Some(format!("const EXTRA = {number}\n").into()));
        if is_new || self.random.bool() {
            let source = "import \"model/outer.rotom\"\nscript Model #[1-40]:\n    var n = 2\n    Tell n\n    End\n";
            self.set(&format!("{script}.s"), None);
            self.set(&format!("{script}.rotom"), Some(source.into()));
        }
    }

    fn edit_in_disguise(&mut self) {
        let path = if self.random.bool() { "include/model/value.h".into() } else { self.script_or_bank() };
        self.settle();
        let Ok(modified) = self.warm.path(&path).metadata().and_then(|file| file.modified()) else { return };
        let (mut content, digit) = (self.warm.bytes(&path), self.random.u8(b'1'..=b'9'));
        if let Some(last) = content.iter_mut().rfind(|byte| byte.is_ascii_digit()) {
            *last = digit;
        }
        self.set(&path, Some(content.clone()));
        self.put(&path, Some(&content), Some(modified));
    }

    fn shadow_header(&mut self) {
        let (path, value) = (format!("{}/model/value.h", self.game.script_folder), self.random.u8(..));
        self.set(
            &path,
            (!self.warm.exists(&path)).then(|| format!("#undef MODEL_VALUE\n#define MODEL_VALUE {value}\n").into()),
        );
    }

    fn change_macro(&mut self) {
        let number = self.random.u8(..);
        self.replace(self.game.macros, ", \\value\n.endm", &format!(" + {number}, \\value\n.endm"));
    }

    fn change_font(&mut self) {
        let (font, width) = (self.game.font, self.random.u8(3..8));
        if self.game.is_platinum {
            let widths = vec![width; 509];
            return self.set(font, Some(format!("{{\"glyphWidths\": {widths:?}}}").into()));
        }
        let mut content = self.warm.bytes(font);
        let table = u32::from_le_bytes(content[4..8].try_into().unwrap()) as usize;
        content[table..].fill(width);
        self.set(font, Some(content));
    }

    /// Gives the maps of one bank another.
    fn move_bank(&mut self) {
        let [from, to] = [(); 2].map(|()| {
            let bank = self.pick(|game| &game.banks);
            format!("{}{},", self.game.bank_field, self.symbol_of(&bank))
        });
        self.change(self.game.map_table, |text| text.replace(&from, &to));
    }

    fn change_events(&mut self) {
        let events = self.pick(|game| &game.events);
        match self.game.is_platinum {
            true => self.replace(&events, "\"object_events\": [", "\"object_events\": [{},"),
            false => self.change(&events, |text| {
                text.lines()
                    .map(|line| format!("{line}{}\n", if line.starts_with("#define obj_") { "+1" } else { "" }))
                    .collect()
            }),
        }
    }

    fn insert_message(&mut self) {
        let (bank, id) = (self.pick(|game| &game.banks), format!("Model_{}", self.random.u32(..)));
        match self.game.is_platinum {
            true => self.replace(
                &bank,
                "\"messages\": [",
                &format!(r#""messages": [{{"id": "{id}", "en_US": "Note 1."}},"#),
            ),
            false => self.replace(
                &bank,
                "<row ",
                &format!(r#"<row id="{id}"><language name="English">Note 1.</language></row><row "#),
            ),
        }
    }

    /// Banks stay as they are, since only one of the trees gets this extra build.
    fn edit_during_build(&mut self) {
        self.change_macro();
        let mut child = self.command(&self.warm, 2).arg("--only=scripts").stdout(Stdio::null()).spawn().unwrap();
        for _ in 0..3 {
            std::thread::sleep(Duration::from_micros(self.random.u64(..8000)));
            if self.random.bool() { self.change_macro() } else { self.lengthen_script() }
        }
        child.wait().unwrap();
    }

    fn damage_output(&mut self) {
        let outputs = self.game.output_paths(&self.warm);
        let archives = outputs.iter().filter(|path| path.ends_with(".narc") || path.ends_with(".naix"));
        let candidates: Vec<_> = if self.random.bool() { archives.collect() } else { outputs.iter().collect() };
        let Some(path) = self.random.choice(candidates) else { return };
        self.settle();
        let Ok(modified) = self.warm.path(path).metadata().and_then(|file| file.modified()) else { return };
        if self.random.bool() {
            self.warm.remove(path);
        } else {
            self.warm.write(path, self.warm.bytes(path).iter().map(|byte| byte ^ 1).collect::<Vec<_>>());
            std::fs::File::options().write(true).open(self.warm.path(path)).unwrap().set_modified(modified).unwrap();
            // It is no longer ours to remove.
            self.may_have_orphans = true;
        }
    }

    fn damage_cache(&mut self) {
        let files = std::fs::read_dir(self.warm.path(".rotom/build")).unwrap().map(|entry| entry.unwrap().path());
        // The lock and the .gitignore have no extension.
        for cache in files.filter(|path| path.extension().is_some()) {
            let mut content = std::fs::read(&cache).unwrap();
            let at = self.random.usize(..=content.len());
            match self.random.u8(..4) {
                0 => content.truncate(at),
                1 => self.random.fill(&mut content),
                2 => content.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1),
                // The last bytes tell which program wrote it.
                _ => content.iter_mut().rev().take(32).for_each(|byte| *byte = !*byte),
            }
            std::fs::write(cache, content).unwrap();
        }
        self.may_have_orphans = true;
        self.change_macro();
    }

    fn symbol_of(&self, path: &str) -> String {
        let (stem, extension) = path.rsplit('/').next().unwrap().rsplit_once('.').unwrap();
        match extension {
            "json" => format!("TEXT_BANK_{}", stem.to_uppercase()),
            "gmm" => format!("NARC_msg_{stem}_bin"),
            _ => stem.into(),
        }
    }

    fn list_of(path: &str) -> &'static str {
        if path.ends_with(".json") { "generated/text_banks.txt" } else { "res/field/scripts/scripts.order" }
    }

    /// Puts `lines` in place of the file's line in Platinum's list.
    fn relist(&mut self, path: &str, lines: &str) {
        let line = format!("\n{}\n", self.symbol_of(path));
        self.change(Model::list_of(path), |text| {
            format!("\n{}", text.trim_start()).replacen(&line, &format!("\n{lines}"), 1)
        });
    }

    fn move_file(&mut self, from: &str, to: &str) {
        if self.warm.exists(from) {
            self.set(to, Some(self.warm.bytes(from)));
            self.set(from, None);
        }
    }

    fn rename(&mut self) {
        let old = self.script_or_bank();
        let new = old.replace('.', "_new.");
        self.relist(&old, &format!("{}\n", self.symbol_of(&new)));
        self.move_file(&old, &new);
    }

    /// HeartGold sorts by name, so there two files change places.
    fn reorder(&mut self) {
        let path = self.script_or_bank();
        if self.game.is_platinum {
            self.relist(&path, "");
            return self.append(Model::list_of(&path), &format!("{}\n", self.symbol_of(&path)));
        }
        let other = if path.ends_with(".gmm") { self.pick(|game| &game.banks) } else { self.script() };
        if other != path {
            for (from, to) in [(&*path, "aside"), (&other, &path), ("aside", &other)] {
                self.move_file(from, to);
            }
        }
    }
}
