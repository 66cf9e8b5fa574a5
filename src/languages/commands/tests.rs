use super::*;
use crate::base::source::MemoryFiles;
use crate::languages::asm::{self, Argument};

const MACROS: &str = r#"
    .macro Say times, text
    .rept \times
    Message \text
    .endr
    .endm
    .macro SayAll texts:vararg
    .irp text, \texts
    Message \text
    .endr
    .endm
    .macro Roll into, text
    GetRandom \into, 6
    .ifnb \text
    Message \text
    .endif
    .endm
    .macro End
    .short 2 + SHIFT
    .endm
    .macro CompareVarToValue variable, value
    .short 17 + SHIFT, \variable, \value
    .endm
    .macro CompareVarToVar variable, other
    .short 18 + SHIFT, \variable, \other
    .endm
    .macro GoTo label
    .short 22 + SHIFT
    .long \label - . - 4
    .endm
    .macro Branch condition, label
    .short 28 + SHIFT
    .byte \condition
    .long \label - . - 4
    .endm
    .macro GoToIfEq variable, other, label
    .if \other < 0x4000
    CompareVarToValue \variable, \other
    .else
    CompareVarToVar \variable, \other
    .endif
    Branch 1, \label
    .endm
    .macro Message text
    .short 44 + SHIFT
    .byte \text
    .endm
    .macro InitLocalTextMenu x, y, cursor, choice, cancel=1
    .short 65 + SHIFT
    .byte \x, \y, \cursor, \cancel
    .short \choice
    .endm
    .macro GetRandom into, bound
    .short 439 + SHIFT, \into, \bound
    .endm
    .macro DoFlashFunc mode, answer=0
    .short 464 + SHIFT
    .byte \mode
    .if \mode == 2
    .short \answer
    .endif
    .endm
    .macro Riddle question, answer
    .short 900
    .byte \question
    .short \answer
    .endm
    .macro Skip text
    GoTo 1f
    Message \text
1:
    .endm
    .macro Hop length=1
    .short 2, \length
    .endm
"#;

const DATABASE: &str = r#"{"meta": {"version": "Platinum"}, "vars": {"VAR_LIMIT": {"id": 16384}}, "commands": {
    "GoToIf": {"type": "script_cmd", "id": 28, "legacy_name": "JumpWhen",
        "params": [{"name": "condition", "type": "u8"}, {"name": "relative_jump", "type": "u32"}]},
    "InitLocalTextMenu": {"type": "script_cmd", "id": 65, "params": [{"name": "x", "type": "u8"},
        {"name": "y", "type": "u8"}, {"name": "cursor", "type": "u8"},
        {"name": "cancel", "type": "u8", "default": "TRUE"}, {"name": "choice", "type": "var"}]},
    "Flash": {"type": "script_cmd", "id": 464, "variants": [{"params": [{"name": "mode", "type": "u8", "const": "0"}]},
        {"params": [{"name": "mode", "type": "u8", "const": "2"}, {"name": "answer", "type": "var"}]}]},
    "Board": {"type": "script_cmd", "id": 850, "params": [{"name": "packed", "type": "u16"}],
        "variants": [{"params": [{"name": "row", "type": "u16"}, {"name": "column", "type": "u16"}],
            "condition": "2 args", "emit_args": ["$row * 3 + $column"]}]},
    "HasCoins": {"type": "script_cmd", "id": 628, "params": []},
    "Boards": {"type": "macro", "params": [{"name": "first", "type": "u16"}, {"name": "last", "type": "u16"}],
        "variants": [{"condition": "first < last && last < VAR_LIMIT", "expansion": ["Board $first", "Boards $first + 1, $last"]},
            {"condition": "else", "expansion": ["Board($first)"]}]},
    "Echo": {"type": "macro", "expansion": ["Echo", "Echo"]}
}}"#;

#[derive(Default)]
struct Setup {
    /// How far the tree's opcodes are from the retail ones. None for no tree.
    shift: Option<i32>,
    database: bool,
    settings: &'static str,
}

const TREE: Setup = Setup { shift: Some(0), database: false, settings: "" };
const ALONE: Setup = Setup { shift: None, database: true, settings: "" };
const BOTH: Setup = Setup { database: true, ..TREE };

impl Setup {
    fn with<T>(&self, work: impl FnOnce(Result<Commands, Vec<Diagnostic>>, Assembler) -> T) -> T {
        let files = MemoryFiles::default().with("macros.inc", MACROS).with("commands.json", DATABASE);
        let environment = Environment::new(asm::Settings {
            defines: vec![format!("SHIFT={}", self.shift.unwrap_or(0))],
            prelude: self.shift.map(|_| FilePath::new("macros.inc")).into_iter().collect(),
            ..asm::Settings::default()
        });
        let database = self.database.then(|| FilePath::new("commands.json"));
        let settings = toml::from_str(self.settings).unwrap();
        let mut assembler = Assembler::new(&environment, &files);
        assembler.include_prelude();
        work(Commands::new(Some(Game::Platinum), &settings, database, &environment, &files), assembler)
    }

    /// The bytes of one call, after which comes the label `next`, or the code of its error.
    fn compile(&self, call: &str) -> String {
        self.with(|commands, mut assembler| {
            let commands = match commands {
                Ok(commands) => commands,
                Err(problems) => return problems[0].message.clone(),
            };
            let span = Span::new(FilePath::new("test"), 0..1);
            let (usage, call) = call.strip_prefix("if ").map_or((Use::Statement, call), |call| (Use::Condition, call));
            let (context, call) =
                call.strip_prefix("action ").map_or((Context::Code, call), |call| (Context::Action, call));
            let mut words = call.split(' ');
            let name = Symbol::new(words.next().unwrap());
            let argument =
                |word: &str| word.parse().map_or(Argument::Name(word.into(), span), |n| Argument::Number(n, span));
            let arguments: Vec<_> = words.map(argument).collect();
            let Some(callee) = commands.find(&mut assembler, name, context) else {
                return commands.unknown(&assembler, name, context).code.to_string();
            };
            let expansion = match commands.expand(&mut assembler, &callee, &arguments, usage, span) {
                Ok(expansion) => expansion,
                Err(error) => return error.code.to_string(),
            };
            expansion.pieces.iter().for_each(|piece| piece.emit(&mut assembler, span).unwrap());
            assembler.label("next".into(), span).unwrap();
            let (program, problems) = assembler.finish();
            if let Some(problem) = problems.first() {
                return problem.code.to_string();
            }
            let bytes = program.bytes.into_iter().map(|byte| format!("{byte:02x}"));
            bytes.chain(expansion.warning.map(|warning| format!(" {}", warning.code))).collect()
        })
    }

    #[track_caller]
    fn check(&self, cases: &[(&str, &str)]) {
        for (call, expected) in cases {
            assert_eq!(self.compile(call), *expected, "{call}");
        }
    }
}

#[test]
fn flattens_the_trees_macros() {
    TREE.check(&[
        ("GoToIfEq 16384 5 next", "1100004005001c000100000000"),
        ("GoToIfEq 16384 16385 next", "1200004001401c000100000000"),
        ("goto 7", "160007000000"),
        ("Say 2 9", "2c00092c0009"),
        ("SayAll 1 2 3", "2c00012c00022c0003"),
        ("Roll 16384", "b70100400600"),
        ("Skip 9", "1600030000002c0009"),
        ("InitLocalTextMenu 1 2 3 16384", "4100010203010040"),
        ("action Hop", "02000100"),
        ("Message", "missing-argument"),
        ("Message 1 2", "too-many-arguments"),
        ("Hop", "misplaced-movement"),
        ("action Message 1", "not-a-movement"),
    ]);
}

#[test]
fn supplies_a_result_wherever_it_stands() {
    TREE.check(&[
        ("GetRandom 10", "b7010c800a00"),
        ("if GetRandom 10", "b7010c800a00"),
        ("if GetRandom 16384 10", "too-many-arguments"),
        ("InitLocalTextMenu 1 2 3", "4100010203010c80"),
        ("DoFlashFunc 2", "d001020c80"),
        ("DoFlashFunc 1", "d00101"),
        ("if DoFlashFunc 1", "no-result"),
    ]);
}

#[test]
fn built_in_names_follow_a_renumbered_tree() {
    let cases =
        [("Jump next", "170000000000"), ("JumpIf 1 next", "1d000100000000"), ("Compare 16384 16385", "130000400140")];
    Setup { shift: Some(1), ..TREE }.check(&cases);
    Setup { shift: Some(1), ..BOTH }.check(&[("JumpWhen 1 next", "1d000100000000")]);
    TREE.check(&[
        ("action WalkLeft 3", "0e000300"),
        ("CMD_65 1 2 3 0 7", "4100010203000700"),
        ("LockAll", "unbound-role"),
    ]);
}

#[test]
fn follows_the_databases_call_shapes() {
    ALONE.check(&[
        ("InitLocalTextMenu 1 2 3 16384", "4100010203010040"),
        ("InitLocalTextMenu 1 2 3 0 16384", "4100010203000040"),
        ("Flash 0", "d00100"),
        ("if Flash 2", "d001020c80"),
        ("Flash 1", "no-variant"),
        ("Board 2 1", "52030700"),
        ("Boards 1 3", "520301005203020052030300"),
        ("Boards next 3", "not-constant"),
        ("HasCoins 16384 9", "7402004009000000"),
        ("Echo", "limit"),
    ]);
}

#[test]
fn warns_where_the_tree_and_the_database_differ() {
    let call = "InitLocalTextMenu 1 2 3 4 5";
    BOTH.check(&[(call, "4100010203050400 ambiguous-command"), ("InitLocalTextMenu 1 2 3 4", "4100010203010400")]);
    Setup { settings: "prefer = 'tree'", ..BOTH }.check(&[(call, "4100010203050400")]);
    Setup { settings: "prefer = 'database'", ..BOTH }.check(&[(call, "4100010203040500")]);
}

#[test]
fn takes_roles_and_operands_from_the_settings() {
    TREE.check(&[("if Riddle 4", "no-result")]);
    let custom = Setup { settings: "custom.Riddle = { text = 'question', result = 2 }", ..TREE };
    custom.check(&[("if Riddle 4", "8403040c80")]);
    custom.with(|commands, _| assert!(commands.unwrap().command(Opcode(900)).unwrap().opens_message));
    Setup { settings: "roles.buffer-number = 'Riddle'", ..TREE }
        .with(|commands, _| assert_eq!(commands.unwrap().role(Role::BufferNumber).unwrap().opcode, Opcode(900)));
    for (settings, cause) in [
        ("roles.end = 'Riddle'", "'Riddle' has the operands u8, u16"),
        ("custom.Ridle.ends = true", "no command is named 'Ridle'"),
        ("custom.Riddle.result = 'question'", "right width"),
        ("custom.Riddle.text = 3", "no parameter '3'"),
    ] {
        let message = Setup { settings, ..TREE }.compile("End");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn spells_operands_in_the_macros_order() {
    TREE.with(|commands, _| {
        let commands = commands.unwrap();
        let spell = |opcode, values: &[u32]| commands.command(Opcode(opcode)).unwrap().spell(values);
        assert_eq!(spell(65, &[1, 2, 3, 4, 5]), ("InitLocalTextMenu".into(), vec![0, 1, 2, 4, 3]));
        assert_eq!(spell(464, &[2, 5]), ("DoFlashFunc".into(), vec![0, 1]));
        assert_eq!(commands.movement_name(MovementId(2)), "Hop");
        assert_eq!([12, 99].map(|id| commands.movement_name(MovementId(id))), ["WalkUp", "CMD_99"]);
    });
}

#[test]
fn finds_roles_by_names_in_snake_case() {
    let macros = ".macro npc_msg text\n.short 46\n.byte \\text\n.endm\n\
                  .macro wait_ab_press\n.short 50\n.endm\n.macro wait_button\n.short 51\n.endm\n";
    let files = MemoryFiles::default().with("macros.inc", macros);
    let environment =
        Environment::new(asm::Settings { prelude: vec![FilePath::new("macros.inc")], ..asm::Settings::default() });
    let commands = Commands::new(Some(Game::HeartGold), &Settings::default(), None, &environment, &files).unwrap();
    assert_eq!([Role::Message, Role::WaitButton].map(|role| commands.role(role).unwrap().opcode.0), [46, 51]);
}
