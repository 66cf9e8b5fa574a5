//! Diamond's scripts, written out as DSPRE would and built as its project.
//!
//! The binaries are read here with DSPRE's own database, not by the code under test.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::{Value, json};

use super::saved;
use crate::support::{Tree, decomp};

const ENDINGS: [u32; 3] = [2, 22, 27];
const END_MOVEMENT: u32 = 0xFE;

fn number(bytes: &[u8], at: usize, size: usize) -> u32 {
    bytes[at..at + size].iter().rfold(0, |value, byte| value << 8 | u32::from(*byte))
}

fn destination(bytes: &[u8], at: usize) -> usize {
    (at as u32 + 4).wrapping_add(number(bytes, at, 4)) as usize
}

/// None for a level script. A table that lacks its marker ends where the first code starts.
fn entries(bytes: &[u8]) -> Option<Vec<usize>> {
    let mut entries = Vec::new();
    for at in (0..bytes.len().saturating_sub(3)).step_by(4) {
        if number(bytes, at, 2) == 0xFD13 || entries.contains(&at) {
            return Some(entries);
        }
        entries.push(Some(destination(bytes, at)).filter(|start| *start < bytes.len())?);
    }
    None
}

/// Movements with their counts, without the ending.
fn steps(bytes: &[u8], start: usize) -> Vec<(u32, u32)> {
    let all = (start..).step_by(4).map(|at| (number(bytes, at, 2), number(bytes, at + 2, 2)));
    all.take_while(|(movement, _)| *movement != END_MOVEMENT).collect()
}

struct Instruction<'a> {
    opcode: u32,
    /// Each with DSPRE's type. A distance is given as the offset that it leads to.
    operands: Vec<(&'a str, u32)>,
    next: Option<usize>,
}

struct Dspre {
    database: Value,
    /// By the type of operand that takes them.
    names: BTreeMap<&'static str, Vec<String>>,
}

impl Dspre {
    fn entry(&self, table: &str, id: u32) -> &Value {
        &self.database[table][format!("0x{id:04X}")]
    }

    fn instruction(&self, bytes: &[u8], start: usize) -> Instruction<'_> {
        let (opcode, mut at) = (number(bytes, start, 2), start + 2);
        let entry = self.entry("scrcmd", opcode);
        let mut sizes: Vec<usize> = serde_json::from_value(entry["parameters"].clone()).unwrap();
        // The size of a mode, then each mode with its count of sizes.
        if let [0xFF, first, modes @ ..] = sizes.as_slice() {
            let mut rest = modes;
            while rest[0] != number(bytes, at, *first) as usize {
                rest = &rest[2 + rest[1]..];
            }
            sizes = [&[*first], &rest[2..2 + rest[1]]].concat();
        }
        let mut operands = Vec::new();
        for (index, size) in sizes.into_iter().filter(|size| *size > 0).enumerate() {
            let kind = entry["parameter_types"][index].as_str().unwrap_or("Integer");
            let is_distance = matches!(kind, "Function" | "Action");
            operands.push((kind, if is_distance { destination(bytes, at) as u32 } else { number(bytes, at, size) }));
            at += size;
        }
        Instruction { opcode, operands, next: (!ENDINGS.contains(&opcode)).then_some(at) }
    }

    fn word(&self, kind: &str, value: u32) -> String {
        let listed = |table| self.entry(table, value).as_str().map(str::to_owned);
        let name = match kind {
            "ComparisonOperator" => listed("comparisonOperators"),
            "OwMovementDirection" => listed("overworldDirections"),
            "Overworld" => listed("specialOverworlds").or((value < 4000).then(|| format!("Overworld.{value}"))),
            "OwMovementType" => (value < 4000).then(|| format!("Move.{value}")),
            "Sound" => self.database["sounds"][value.to_string()]["name"].as_str().map(str::to_owned),
            "Trainer" => (value < 1000).then(|| format!("TRAINER_SOMEONE_{value:03}")),
            _ => self.names.get(kind).and_then(|names| names.get(value as usize).cloned()),
        };
        name.unwrap_or_else(|| if value < 4000 { value.to_string() } else { format!("0x{value:X}") })
    }

    /// Blocks are numbered by first mention, and each is written out to its ending.
    fn text(&self, bytes: &[u8]) -> String {
        let scripts = entries(bytes).unwrap_or_default();
        let (mut starts, mut sections) = ([scripts.clone(), vec![], vec![]], [const { String::new() }; 3]);
        for (section, header) in ["Script", "Function"].into_iter().enumerate() {
            for index in 0.. {
                let Some(&start) = starts[section].get(index) else { break };
                sections[section] += &format!("\n{header} {}:\n", index + 1);
                let mut next = Some(start);
                if let Some(first) =
                    scripts.iter().position(|it| *it == start).filter(|it| (0, *it) != (section, index))
                {
                    sections[section] += &format!("\tUseScript_#{}\n", first + 1);
                    next = None;
                }
                while let Some(instruction) = next.map(|at| self.instruction(bytes, at)) {
                    let mut line = vec![self.entry("scrcmd", instruction.opcode)["name"].as_str().unwrap().to_owned()];
                    for (kind, value) in instruction.operands {
                        line.push(match kind {
                            "Function" => format!("Function#{}", mention(&mut starts[1], value as usize)),
                            "Action" => format!("Action#{}", mention(&mut starts[2], value as usize)),
                            _ => self.word(kind, value),
                        });
                    }
                    sections[section] += &format!("\t{}\n", line.join(" "));
                    next = instruction.next;
                }
            }
        }
        for (index, start) in starts[2].iter().enumerate() {
            let line = |(id, count)| match self.entry("movements", id)["name"].as_str() {
                Some(name) => format!("\t{name} 0x{count:X}\n"),
                None => format!("\t{id:04X} 0x{count:X}\n"),
            };
            let body: String = steps(bytes, *start).into_iter().map(line).collect();
            sections[2] += &format!("\nAction {}:\n{body}End\n", index + 1);
        }
        saved(sections.each_ref().map(String::as_str))
    }

    /// Walks both programs in step from every slot, down every branch. Returns the commands compared.
    fn assert_same_behaviour(&self, name: &str, retail: &[u8], built: &[u8]) -> usize {
        let (theirs, ours) = (entries(retail).unwrap(), entries(built).unwrap());
        assert_eq!(theirs.len(), ours.len(), "{name}");
        let (mut waiting, mut seen) = (Vec::from_iter(theirs.into_iter().zip(ours)), BTreeSet::new());
        while let Some(pair) = waiting.pop() {
            if !seen.insert(pair) {
                continue;
            }
            let (theirs, ours) = (self.instruction(retail, pair.0), self.instruction(built, pair.1));
            assert_eq!(theirs.opcode, ours.opcode, "{name} at {pair:X?}");
            waiting.extend(theirs.next.zip(ours.next));
            for ((kind, theirs), (_, ours)) in theirs.operands.into_iter().zip(ours.operands) {
                let (theirs, ours) = (theirs as usize, ours as usize);
                match kind {
                    "Function" => waiting.push((theirs, ours)),
                    "Action" => assert_eq!(steps(retail, theirs), steps(built, ours), "{name} at {pair:X?}"),
                    _ => assert_eq!(theirs, ours, "{name} at {pair:X?}"),
                }
            }
        }
        seen.len()
    }
}

fn mention(starts: &mut Vec<usize>, start: usize) -> usize {
    1 + starts.iter().position(|known| *known == start).unwrap_or_else(|| {
        starts.push(start);
        starts.len() - 1
    })
}

/// Writes a bank of names as chatot would, and returns what DSPRE calls its entries.
fn expand_names(tree: &Tree, bank: &str, prefix: &str) -> Vec<String> {
    let xml = fs::read_to_string(decomp("pokediamond").join(format!("files/msgdata/msg/narc_{bank}.gmm"))).unwrap();
    let document = roxmltree::Document::parse(&xml).unwrap();
    let rows = document.descendants().filter(|node| node.has_tag_name("language"));
    let texts: Vec<&str> = rows.map(|node| node.text().unwrap_or_default()).collect();
    let messages: Vec<_> = texts.iter().map(|text| json!({"id": "name", "en_US": text})).collect();
    tree.write(&format!("expanded/textArchives/{bank}.json"), json!({"key": 1, "messages": messages}).to_string());
    let name = |text: &&str| {
        let plain = text.to_uppercase().replace([' ', '-'], "_").replace(['.', '’'], "").replace('É', "E");
        format!("{prefix}{}", plain.replace('♂', "_M").replace('♀', "_F"))
    };
    texts.iter().map(name).collect()
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_diamond_behaves_the_same_through_dspre_text() {
    let (tree, databases) = (Tree::empty(), decomp("scrcmd-database"));
    let read = |name| fs::read(databases.join(name)).unwrap();
    tree.write(".rotom/command_database/diamond_pearl_v2.json", read("diamond_pearl_v2.json"));
    tree.write("data/fielddata/script/scr_seq_release.narc", "");
    let names = [("Pokemon", "0362", "SPECIES_"), ("Item", "0344", "ITEM_"), ("Move", "0588", "MOVE_")];
    let dspre = Dspre {
        database: serde_json::from_slice(&read("diamond_pearl_scrcmd_database.json")).unwrap(),
        names: names.map(|(kind, bank, prefix)| (kind, expand_names(&tree, bank, prefix))).into(),
    };
    let folder = decomp("pokediamond").join("files/fielddata/script/scr_seq_release");
    let member = |index| (format!("{index:04}"), fs::read(folder.join(format!("narc_{index:04}.bin"))).unwrap());
    let members: Vec<_> = (0..1051).map(member).collect();
    for (name, retail) in &members {
        tree.write(&format!("expanded/scripts/{name}.script"), dspre.text(retail));
        if entries(retail).is_none() {
            tree.write(&format!("unpacked/scripts/{name}"), retail);
        }
    }

    tree.ok(&["build", "--deny-warnings"]);
    let (mut scripts, mut commands) = (0, 0);
    for (name, retail) in &members {
        let built = tree.bytes(&format!("unpacked/scripts/{name}"));
        if entries(retail).is_some() {
            scripts += 1;
            commands += dspre.assert_same_behaviour(name, retail, &built);
        } else {
            assert_eq!(built, *retail, "{name}");
        }
    }
    println!("{scripts} files, {commands} commands");
    assert_eq!(scripts, 538);

    let binaries = || Vec::from_iter(tree.contents().into_iter().filter(|(path, _)| path.starts_with("unpacked/")));
    let before = binaries();
    tree.ok(&["convert", "--deny-warnings"]);
    assert_eq!(tree.contents().keys().filter(|path| path.ends_with(".rotom")).count(), scripts);
    tree.ok(&["build", "--force", "--deny-warnings"]);
    assert!(binaries() == before);
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_dspres_five_calls_leave_heartgolds_binaries_as_they_are() {
    let (tree, built) = (Tree::empty(), Tree::real("pokeheartgold"));
    built.ok(&[]);
    let archives = [("scripts", "files/fielddata/script/scr_seq.narc"), ("textArchives", "files/msgdata/msg.narc")];
    for (folder, archive) in archives {
        for (number, member) in crate::support::narc_members(&built.bytes(archive)).into_iter().enumerate() {
            tree.write(&format!("unpacked/{folder}/{number:04}"), member);
        }
    }
    let binaries = || Vec::from_iter(tree.contents().into_iter().filter(|(path, _)| path.starts_with("unpacked/")));
    let before = binaries();
    tree.write("data/a/0/1/2", "")
        .write("user/DSPRE/databases/hgss_v2.json", fs::read(decomp("scrcmd-database").join("hgss_v2.json")).unwrap())
        .write("expanded/scripts/0003.script", saved(["Script 1:; End", "", ""]))
        .write("expanded/scripts/0907.script", saved(["Script 1:; End", "", ""]));

    super::in_place::init(&tree);
    tree.ok(&["convert", "--non-interactive"]).says("Converted 2 scripts");
    tree.ok(&["decompile"]).says("Decompiled 963 scripts");
    let (binary, source) = ("unpacked/scripts/0843", "expanded/scripts/0843.rotom");
    tree.append(source, "// out of date\n");
    tree.ok(&["decompile", "-i", binary, "-o", source, "--database", ".rotom/command_database/hgss_v2.json"]);
    assert!(!tree.text(source).contains("out of date"));
    let answer = super::in_place::document(&tree.ok(&["compile", "--json"]));
    assert_eq!((answer["successes"].as_array().unwrap().len(), &answer["failures"]), (965, &json!([])));
    assert!(binaries() == before);
}
