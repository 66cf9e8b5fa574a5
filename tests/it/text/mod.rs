//! Banks, their headers, and the strings that scripts add to them.

mod banks;
mod literals;
mod mistakes;
mod real;
mod stock;
mod write_back;

use crate::support::Tree;

const JSON: &str = "res/text/hidden_items.json";
const JSON_BUILT: &str = "build/res/text/pl_msg.narc.p/hidden_items";
const GMM: &str = "files/msgdata/msg/msg_0900.gmm";
const GMM_BUILT: &str = "files/msgdata/msg/msg_0900.bin";

/// A built bank, read by another program's decoder and in the decomps' spelling.
fn read_bank(tree: &Tree, path: &str) -> chatot::TextArchive {
    chatot::decode_archive(chatot::get_default_charmap(), &mut std::io::Cursor::new(tree.bytes(path)), true).unwrap()
}

fn messages(tree: &Tree, path: &str) -> Vec<String> {
    read_bank(tree, path).messages
}

/// The code units of each message of a built bank, terminator included.
fn units(tree: &Tree, path: &str) -> Vec<Vec<u16>> {
    let words: Vec<u16> = tree.bytes(path).as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair)).collect();
    let message = |number: usize| {
        let mask = (765 * number * usize::from(words[1])) as u16;
        let [offset, length] = [2, 0].map(|back| usize::from(words[4 * number - back] ^ mask));
        (0..length).map(|at| words[offset / 2 + at] ^ (596_947 * number + 18_749 * at) as u16).collect()
    };
    (1..=usize::from(words[0])).map(message).collect()
}

/// The Platinum fixture with a bank that no script takes an id from. Each text is as JSON writes it.
fn with_json(texts: &[&str]) -> Tree {
    let entry = |(number, text)| format!("    {{ \"id\": \"Text_{number}\", \"en_US\": \"{text}\" }}");
    let entries: Vec<String> = texts.iter().enumerate().map(entry).collect();
    with_json_file(format!("{{\n  \"key\": 1234,\n  \"messages\": [\n{}\n  ]\n}}\n", entries.join(",\n")))
}

fn with_json_file(content: impl AsRef<[u8]>) -> Tree {
    let tree = Tree::fixture("platinum");
    let script = "#include \"macros/scrcmd.inc\"\n    ScriptEntry Main\n    ScriptEntryEnd\nMain:\n    End\n";
    tree.write("res/field/scripts/scripts_hidden_items.s", script).write(JSON, content);
    tree
}

/// The HeartGold fixture with one more bank. Each text is as XML writes it.
fn with_gmm(texts: &[&str]) -> Tree {
    let row = |(number, text)| {
        format!("\t<row id=\"row_{number}\">\n\t\t<language name=\"English\">{text}</language>\n\t</row>\n")
    };
    with_gmm_rows(&texts.iter().enumerate().map(row).collect::<String>())
}

fn with_gmm_rows(rows: &str) -> Tree {
    let tree = Tree::fixture("heartgold");
    tree.append("files/msgdata/msg.mk", &format!("{GMM_BUILT}: MSGENCFLAGS += -k 0xBEEF\n"));
    tree.write(GMM, format!("<?xml version=\"1.0\"?>\n<body language=\"English\">\n{rows}</body>\n"));
    tree
}

/// A script of a fixture, with the bank that the game loads for it.
struct Map {
    fixture: &'static str,
    script: &'static str,
    bank: &'static str,
    built_script: &'static str,
    built_bank: &'static str,
}

const LIGHTHOUSE: Map = Map {
    fixture: "platinum",
    script: "res/field/scripts/scripts_lighthouse",
    bank: "res/text/lighthouse.json",
    built_script: "build/res/field/scripts/scr_seq.narc.p/scripts_lighthouse",
    built_bank: "build/res/text/pl_msg.narc.p/lighthouse",
};

const VILLAGE: Map = Map {
    fixture: "heartgold",
    script: "files/fielddata/script/scr_seq/scr_seq_0001_T01",
    bank: "files/msgdata/msg/msg_0001_T01.gmm",
    built_script: "files/fielddata/script/scr_seq/scr_seq_0001_T01.bin",
    built_bank: "files/msgdata/msg/msg_0001_T01.bin",
};

/// Its bank has 260 rows, of which 4 and 5 are filler.
const ORCHARD: Map = Map {
    fixture: "heartgold",
    script: "files/fielddata/script/scr_seq/scr_seq_0003_R01",
    bank: "files/msgdata/msg/msg_0003_EVERYWHERE.gmm",
    built_script: "files/fielddata/script/scr_seq/scr_seq_0003_R01.bin",
    built_bank: "files/msgdata/msg/msg_0003_EVERYWHERE.bin",
};

const SHED: Map = Map {
    script: "files/fielddata/script/scr_seq/scr_seq_0004_R01R0101",
    built_script: "files/fielddata/script/scr_seq/scr_seq_0004_R01R0101.bin",
    ..ORCHARD
};

impl Map {
    fn tree(&self) -> Tree {
        Tree::fixture(self.fixture)
    }

    /// Makes the script a Rotom file with one slot.
    fn write<'a>(&self, tree: &'a Tree, body: &str) -> &'a Tree {
        let assembly = format!("{}.s", self.script);
        if tree.exists(&assembly) {
            tree.remove(&assembly);
        }
        tree.write(&format!("{}.rotom", self.script), format!("script Main #1:\n{body}\n    End\n"))
    }

    /// As [`Map::write`], with a `Message` for each string.
    fn say<'a>(&self, tree: &'a Tree, strings: &[&str]) -> &'a Tree {
        let lines: Vec<String> = strings.iter().map(|string| format!("    Message \"{string}\"")).collect();
        self.write(tree, &lines.join("\n"))
    }

    /// The built script, after its jump table.
    fn code(&self, tree: &Tree) -> Vec<u8> {
        tree.bytes(self.built_script).split_off(6)
    }

    /// The numbers that a script of one-byte `Message` commands shows.
    fn shown(&self, tree: &Tree) -> Vec<u8> {
        self.code(tree)
            .as_chunks::<3>()
            .0
            .iter()
            .take_while(|[opcode, ..]| *opcode != 2)
            .map(|[_, _, id]| *id)
            .collect()
    }
}

fn set_write_back(tree: &Tree, on: bool) -> &Tree {
    tree.write("rotom.toml", format!("[text]\nwrite_back = {on}\n"))
}
