//! The Rotom language. Expected bytes come from the same script in assembly or in flat commands.

mod basics;
mod diagnostics;
mod fitting;
mod init;
mod limits;
mod manual;
mod menus;
mod procs;
mod random;
mod real;
mod slips;
mod strings;
mod structures;

use crate::support::{Run, Tree, database, lines};

const PLATINUM_PREAMBLE: &str = "#include \"macros/scrcmd.inc\"\n";
const HEARTGOLD_PREAMBLE: &str = ".include \"asm/macros/script.inc\"\n";

/// One script of a project, to be written over and compiled.
struct Script {
    tree: Tree,
    /// Its path, less the extension.
    stem: &'static str,
    /// What an assembly file starts with. None where there are no macros, only a database.
    preamble: Option<&'static str>,
}

impl Script {
    fn replacing(tree: Tree, stem: &'static str, preamble: &'static str) -> Script {
        tree.remove(&format!("{stem}.s"));
        Script { tree, stem, preamble: Some(preamble) }
    }

    fn platinum() -> Script {
        Script::replacing(Tree::fixture("platinum"), "res/field/scripts/scripts_lighthouse", PLATINUM_PREAMBLE)
    }

    /// In a map whose bank has more than 256 messages.
    fn heartgold() -> Script {
        let tree = Tree::fixture("heartgold");
        // It lists the slots of the script that is replaced.
        tree.remove("files/fielddata/script/scr_seq/event_R01.h");
        Script::replacing(tree, "files/fielddata/script/scr_seq/scr_seq_0003_R01", HEARTGOLD_PREAMBLE)
    }

    fn alone(database: &str) -> Script {
        let tree = Tree::empty();
        tree.write("database.json", database);
        Script { tree, stem: "script", preamble: None }
    }

    /// The two games agree on every opcode that these tests use.
    fn diamond() -> Script {
        let database = database();
        Script::alone(&database.replacen("\"Platinum\"", "\"Diamond/Pearl\"", 1))
    }

    fn path(&self) -> String {
        format!("{}.rotom", self.stem)
    }

    fn run_compiler(&self, extension: &str, source: &[u8], options: &[&str]) -> Run {
        let path = format!("{}.{extension}", self.stem);
        self.tree.write(&path, source);
        let database: &[&str] = if self.preamble.is_none() { &["-d", "database.json"] } else { &[] };
        let run = self.tree.run(&[&["compile", &path, "-o", "out.bin", "-q"], database, options].concat());
        self.tree.remove(&path);
        run
    }

    fn compile(&self, source: &str) -> Run {
        self.run_compiler("rotom", source.as_bytes(), &[])
    }

    #[track_caller]
    fn bytes_of(&self, extension: &str, source: &[u8]) -> Vec<u8> {
        let run = self.run_compiler(extension, source, &["--deny-warnings"]);
        assert_eq!(run.status, Some(0), "{}\n{}", String::from_utf8_lossy(source), run.stderr);
        self.tree.bytes("out.bin")
    }

    /// Requires that it compiles with no warning, and to the same bytes by way of OSB.
    #[track_caller]
    fn bytes(&self, source: &str) -> Vec<u8> {
        let bytes = self.bytes_of("rotom", source.as_bytes());
        self.tree.write("copy.rotom", source).ok(&["osb", "encode", "copy.rotom", "-o", "copy.osb"]);
        // OSB keeps no comments, so warnings that were allowed come back.
        self.run_compiler("osb", &self.tree.bytes("copy.osb"), &[]).expect(0);
        assert_eq!(self.tree.bytes("out.bin"), bytes, "by way of OSB:\n{source}");
        bytes
    }

    #[track_caller]
    fn assembled(&self, source: &str) -> Vec<u8> {
        self.bytes_of("s", format!("{}{}\n.balign 4, 0\n", self.preamble.unwrap(), lines(source)).as_bytes())
    }

    /// Requires that the body of slot 1 gives the bytes of these macros, or of these database commands.
    #[track_caller]
    fn same(&self, body: &str, commands: &str) {
        let expected = match self.preamble {
            Some(_) => self.assembled(&format!("ScriptEntry Main; ScriptEntryEnd; Main:; {commands}")),
            None => self.bytes(&main_script(commands)),
        };
        assert_eq!(self.bytes(&main_script(body)), expected, "{body}");
    }

    /// The code of each problem in a file.
    fn codes(&self, source: &str) -> Vec<String> {
        let run = self.run_compiler("rotom", lines(source).as_bytes(), &["--message-format", "short"]);
        assert!(matches!(run.status, Some(0 | 1)), "{run:?}");
        codes(&run)
    }
}

fn codes(run: &Run) -> Vec<String> {
    let code = |line: &str| Some(line.split_once('[')?.1.split_once("]: ")?.0.to_owned());
    run.stderr.lines().filter_map(code).collect()
}

fn main_script(body: &str) -> String {
    format!("script Main #1:\n{}", lines(body))
}
