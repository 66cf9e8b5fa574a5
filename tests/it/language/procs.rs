//! Constants, locals, procs, libraries, placeholders and the `menu` block.

use super::{HEARTGOLD_PREAMBLE, PLATINUM_PREAMBLE, Script, main_script};
use crate::support::{Tree, decomp, lines};

const SHOP: &str = r#"import "lib/shop.rotom"

const TREAT_PRICE = 200
enum NOT_STARTED, STARTED, DONE
text FAREWELL = "Mind the step."

proc Offer(item, price):
    if not Confirm("One {ITEM item},\nfor ${NUMBER price}?") then
        Return false
    endif
    Return Sell(item, price)
endproc

script Clerk #[1-9]:
    LockAll
    FacePlayer
    var bought = 0
    while bought < 3 do
        menu "Hello, {PLAYER}! What will it be?" with
            case "Potion":
                bought += Offer(ITEM_POTION, 300)
            case "Treat" if VAR_QUEST == STARTED:
                bought += Offer(ITEM_RARE_CANDY, TREAT_PRICE)
            cancel "Nothing":
                break
        endmenu
    endwhile
    VAR_SCORE = VAR_SCORE + bought * 2
#ifdef DEBUG
    VAR_SCORE = 9999
#endif
    Message FAREWELL
    WaitButton
    CloseMessage
    ReleaseAll
    End
"#;
const NAMES: &str = "const VAR_QUEST = 0x4043\nconst VAR_SCORE = 0x4044\n";
const SELL: &str = "proc Sell(item, price):\n    Return AddItem(item, 1)\nendproc\n";

impl Script {
    fn library(&self, name: &str, text: &str) -> &Script {
        self.tree.write(&format!("{}/lib/{name}.rotom", self.stem.rsplit_once('/').unwrap().0), text);
        self
    }

    /// What `run` prints for slot 1.
    #[track_caller]
    fn play(&self, source: &str, options: &str) -> String {
        let path = self.path();
        let arguments: Vec<_> = ["run", &path, "--slot", "1"].into_iter().chain(options.split_whitespace()).collect();
        self.tree.write(&path, source).ok(&arguments).stdout
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no '{part}' in:\n{text}"));
}

#[test]
fn a_shop_plays_in_both_games() {
    for (script, add_item) in [(Script::platinum(), "AddItem"), (Script::heartgold(), "GiveItem")] {
        script.library("shop", &[NAMES, SELL].concat());
        let source = SHOP.replace(
            "            case \"Potion",
            "            case \"Look\":\n                continue\n            case \"Potion",
        );
        script.tree.write(&script.path(), &source);
        let choices = "--choose Treat --choose yes --choose Potion --choose no --choose Potion --choose yes --choose b";
        let played = script.play(&source, &format!("--set VAR_QUEST=1 --set VAR_SCORE=5 --set {add_item}=1 {choices}"));
        assert_has(&played, &["Hello, <player>!", "<ITEM_RARE_CANDY>", "for $200?", "VAR_SCORE = 9\n", "bought = 2\n"]);
        let played = script.play(&source, "--choose Nothing -DDEBUG");
        assert_has(&played, &["VAR_SCORE = 9999", "Mind the step."]);
        assert!(!played.contains("Treat"), "{played}");
        script.tree.ok(&["preview", &script.path()]);
    }
}

#[test]
fn assembly_osb_and_written_back_banks_give_the_same_bytes() {
    let walk = "action Pace:\n    WalkLeft 2\nEndMovement\nproc Move(path):\n    ApplyMovement 0, path\n    WaitMovement\nendproc\n";
    for script in [Script::platinum(), Script::heartgold()] {
        let (tree, path) = (&script.tree, script.path());
        script.library("shop", &[NAMES, SELL, walk].concat());
        let source = SHOP.replace("    FacePlayer\n", "    Move Pace\n    Move action(WalkUp 2, FaceDown)\n");
        let source = source.replace(
            "            case \"Potion",
            "            case \"Look\":\n                continue\n            case \"Potion",
        );
        let bytes = script.bytes(&source);
        tree.write(&path, &source).ok(&["convert", "--to", "asm", &path]);
        let assembly = format!("{}.s", script.stem);
        assert!(!tree.text(&assembly).contains(".short"), "{}", tree.text(&assembly));
        tree.ok(&["compile", &assembly, "-o", "out.bin"]);
        assert_eq!(tree.bytes("out.bin"), bytes);
    }
    let script = Script::platinum();
    script.library("shop", &[NAMES, SELL].concat());
    let bytes = script.bytes(SHOP);
    script.tree.write(&script.path(), SHOP).write("rotom.toml", "[text]\nwrite_back = true\n").ok(&[]);
    assert_has(&script.tree.text("res/text/lighthouse.json"), &["Hello, {STRVAR_1 3, 7, 0}!"]);
    assert_eq!(script.bytes(SHOP), bytes);
}

#[test]
fn each_form_gives_the_commands_that_an_author_would_write() {
    let script = Script::platinum();
    for (body, commands) in [
        ("VAR_CAFE_VISITS = 3; VAR_CAFE_VISITS += VAR_RESULT; End", "SetVar 0x4041, 3; AddVar 0x4041, 0x800C; End"),
        ("var x = 1; x += 20000; End", "SetVar 0x800B, 1; AddVar 0x800B, 16383; AddVar 0x800B, 3617; End"),
        ("var x = value(16384); x -= 65535; End", "SetVarFromValue 0x800B, 16384; AddVar 0x800B, 1; End"),
        (
            "var n = GetPartyCount() * 2; SetVar VAR_RESULT, n; End",
            "GetPartyCount 0x800B; AddVar 0x800B, 0x800B; SetVar 0x800C, 0x800B; End",
        ),
        ("FLAG_UNUSED_0x0047 = true; FLAG_UNUSED_0x0047 = false; End", "SetFlag 0x47; ClearFlag 0x47; End"),
        ("enum A, B = 5,; C; if C == 6 then; GiveMoney C; else; Missing; endif; End", "GiveMoney 6; End"),
        (
            "#if defined NOTHING || NOTHING > 1; L:; Missing; #elif ITEM_POTION; L:; LockAll; #else; Missing; #endif; Jump L",
            "L:; LockAll; GoTo L",
        ),
        ("Pay 2000; End; proc Pay(n):; GiveMoney n * 100; Return; endproc", "GiveMoney 200000; End"),
        (
            "Spin; Spin; End; proc Spin:; L:; GoToIfSet 0x47, L; endproc",
            "A:; GoToIfSet 0x47, A; B:; GoToIfSet 0x47, B; End",
        ),
        ("Mark FLAG_UNUSED_0x0047; End; proc Mark(flag):; flag = true; endproc", "SetFlag 0x47; End"),
        (
            "ApplyMovement 0, action(FaceUp, WalkLeft 2, FaceDown, WalkUp 3); End",
            "ApplyMovement 0, A; End; .balign 4, 0; A:; FaceNorth; WalkNormalWest 2; FaceSouth; WalkNormalNorth 3; EndMovement",
        ),
    ] {
        script.same(body, commands);
    }
    let by_hand = r#"BufferItemName 7, 1; BufferPlayerName 6; BufferNumber 5, 12; Message "{COLOR 1}{STRVAR_1 3, 6, 0} {STRVAR_1 51, 5, 0}"; End"#;
    let placeholders = r#"BufferItemName 7, 1; Message "{COLOR red}{PLAYER} {NUMBER 12}"; End"#;
    assert_eq!(script.bytes(&main_script(placeholders)), script.bytes(&main_script(by_hand)));
    assert_has(&script.play(&main_script(placeholders), ""), &["{COLOR 1}<player> 12"]);
}

#[test]
fn the_formatter_lays_out_the_new_forms() {
    let script = Script::platinum();
    let more =
        "    for i in 0..=2 do\n        bought -= i\n        ApplyMovement 0, action(WalkUp 2, FaceDown)\n    endfor\n";
    let source = SHOP.replace("    FacePlayer\n", more).replace("case \"Potion\"", "case (\"Potion\", \"Heals.\")");
    let flat: String = source.lines().map(|line| format!("{}\n", line.trim_start())).collect();
    script.tree.write(&script.path(), flat).ok(&["fmt", &script.path()]);
    assert_eq!(script.tree.text(&script.path()), source);
}

#[test]
fn each_new_word_is_still_a_name() {
    let script = Script::platinum();
    let words = "var const enum text import proc endproc for in endfor menu endmenu cancel value Confirm defined";
    let definitions: String =
        words.split(' ').map(|word| format!(".macro {word} a=0, b=0\n.short 0\n.endm\n")).collect();
    let labels: String = words.split(' ').map(|word| format!("{word}:; Call {word}; ")).collect();
    script.same(&format!("{labels}a..b:; Jump a..b"), &format!("{labels}ab:; GoTo ab").replace("defined", "other"));
    let aliases: String = words.split(' ').map(|word| format!("alias 1 as {word}; GiveMoney {word}; ")).collect();
    script.same(&format!("{aliases}End"), &format!("{}End", "GiveMoney 1; ".repeat(16)));
    script.tree.append("asm/macros/scrcmd.inc", &definitions);
    let calls: String = words.split(' ').map(|word| format!("{word} ITEM_POTION, ITEM_PEARL; {word}; ")).collect();
    script.same(&format!("{calls}End"), &format!("{}End", "Noop; ".repeat(32)));
}

#[test]
fn a_script_that_runs_while_the_map_loads_takes_variables_that_the_map_does_not_use() {
    let script = Script::platinum();
    let init = "InitScriptEntry_OnTransition 1; InitScriptEntry_OnFrameTable Rows; InitScriptEntryEnd; Rows:; \
                InitScriptGoToIfEqual 0x401F, 1, 1; InitScriptFrameTableEnd; InitScriptEnd";
    script.tree.write("res/field/scripts/scripts_init_lighthouse.s", [PLATINUM_PREAMBLE, &lines(init)].concat());
    script.same(
        "0x401E = 1; var n = 2; if GetPlayerGender() == 1 then; VAR_CAFE_VISITS = n; endif; End",
        "SetVar 0x401E, 1; SetVar 0x401D, 2; GetPlayerGender 0x401C; GoToIfNe 0x401C, 1, L; SetVar 0x4041, 0x401D; L:; End",
    );
}

#[test]
fn mistakes_get_one_clear_error() {
    let script = Script::platinum();
    script.library("a", "import \"b.rotom\"\n").library("b", "import \"a.rotom\"\n").library("loose", "LockAll\n");
    let many: String = (0..13).map(|index| format!("var v{index} = {index}; ")).collect();
    let sum: Vec<_> = (0..13).map(|index| format!("v{index}")).collect();
    let doubling: String = (0..24).map(|index| format!("proc P{index}:; P{0}; P{0}; endproc; ", index + 1)).collect();
    let cases = [
        format!("{many}VAR_RESULT = {}; End", sum.join(" + ")),
        "A; End; proc A:; B; endproc; proc B:; A; endproc".into(),
        "import \"lib/a.rotom\"; End".into(),
        "import \"lib/loose.rotom\"; End".into(),
        "import \"lib/none.rotom\"; Sell 1; End".into(),
        format!("P0; End; {doubling}proc P24:; endproc"),
        "var x = 1; x = x * x; End".into(),
        "Half VAR_RESULT; End; proc Half(n):; VAR_RESULT = n / 2; endproc".into(),
        "var x = 1; GiveMoney x; End".into(),
        "const N = 1; N = 2; End".into(),
        "count = 2; End".into(),
        "Jump L; var x = 1; L:; VAR_RESULT = x; End".into(),
        "var x = 70000; End".into(),
        "if A() then; endif; End; proc A:; endproc".into(),
        "A 1; End; proc A:; endproc".into(),
        "Message \"{ITEM}\"; End".into(),
        "menu with; case \"A\" if VAR_RESULT:; End; endmenu; End".into(),
        "for i = 1 to 3 do; endfor; End".into(),
        "let x = 1; End".into(),
        "End; function Greet():".into(),
        "#ifdef DEBUG; End".into(),
        "End; #endif".into(),
        "if (VAR_RESULT) {; LockAll; } else {; ReleaseAll; }; End".into(),
        "if VAR_RESULT then; LockAll; end; End".into(),
    ];
    let errors = cases.map(|body| {
        let run = script.compile(&main_script(&body)).expect(1);
        assert_eq!(run.stderr.matches("error[").count(), 1, "{}", run.stderr);
        run.stderr
    });
    insta::assert_snapshot!(errors.concat());
}

const WITH_STD: &str = "import \"std\"\nproc Sell(item, price):\n    Return SellItem(item, 1, price)\nendproc\n";
const REWARD: &str = "    FightTrainer 5\n    GiftPokemon SPECIES_EEVEE, 5 // allow(ignored-result)\n    \
                      GiftItem ITEM_POTION, 2 // allow(ignored-result)\n    \
                      Message \"{RIVAL} knows {MOVE MOVE_CUT}.\"\n    WaitButton\n    Message FAREWELL\n";

fn shop_with_the_standard_library(script: &Script, results: &str) {
    script.library("shop", &[NAMES, WITH_STD].concat());
    let source = SHOP.replace("ITEM_RARE_CANDY", "ITEM_POKE_DOLL").replace("    Message FAREWELL\n", REWARD);
    let source = source.replace("    FightTrainer", "    CloseMessage\n    FightTrainer");
    let played = script.play(&source, &format!("--set VAR_QUEST=1 {results} --choose Treat --choose yes --choose b"));
    assert_has(&played, &["for $200?", "<player> received", "VAR_SCORE = 2\n", "bought = 1\n", "Mind the step."]);
    let checked = script.tree.run(&["check", "--message-format", "short"]);
    let own: Vec<_> = checked.stderr.lines().filter(|line| line.contains(".rotom")).collect();
    assert!(own.is_empty(), "{own:#?}");
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_platinum_plays_a_shop_with_the_standard_library() {
    let stem = "res/field/scripts/scripts_sandgem_town_house";
    let results = "--set CheckMoney2=1 --set CanFitItem=1 --set CheckWonBattle=1 --set GetPartyCount=1 --set GetItemPocket=0 --set VAR_RESULT=0";
    shop_with_the_standard_library(&Script::replacing(Tree::real("pokeplatinum"), stem, PLATINUM_PREAMBLE), results);
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_heartgold_plays_a_shop_with_the_standard_library() {
    let stem = "files/fielddata/script/scr_seq/scr_seq_0139_EVERYWHERE";
    let results = "--set HasEnoughMoneyVar=1 --set HasSpaceForItem=1 --set CheckBattleWon=1 --set GetPartyCount=1 --set GetItemPocket=0 --set VAR_SPECIAL_RESULT=0";
    shop_with_the_standard_library(&Script::replacing(Tree::real("pokeheartgold"), stem, HEARTGOLD_PREAMBLE), results);
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_diamond_compiles_the_standard_library() {
    let database = std::fs::read_to_string(decomp("scrcmd-database").join("diamond_pearl_v2.json")).unwrap();
    let script = Script::alone(&database);
    script.same(
        "import \"std\"; FightTrainer 5; End",
        "CMD_229 5, 0; CMD_236 0x800C; if 0x800C == 0 then; CMD_235; CMD_97; End; endif; End",
    );
}

#[test]
fn a_placeholder_is_measured_at_the_widest_name_that_it_can_show() {
    let script = Script::platinum();
    let (tree, path) = (&script.tree, script.path());
    let warnings = |name: &str, line: &str| {
        tree.write("res/items/data/potion.json", r#"{"name": "Potion"}"#);
        tree.write("res/items/data/other.json", format!(r#"{{"name": "{name}"}}"#));
        tree.write(&path, format!("script Main #[1-9]:\n    Message {line}\n    End\n"));
        tree.ok(&["compile", &path, "-o", "out.bin"]).stderr.matches("warning[line-too-long]").count()
    };
    let long = "W".repeat(24);
    assert_eq!(warnings("Tea", r#""Here, do take this {ITEM VAR_RESULT}.""#), 0);
    assert_eq!(warnings(&long, r#""Here, do take this {ITEM VAR_RESULT}.""#), 1);
    assert_eq!(warnings(&long, r#""Here, do take this {ITEM ITEM_POTION}.""#), 0);
    assert_eq!(warnings(&long, r#"format("Here, do take this {ITEM VAR_RESULT}.")"#), 0);
    assert!(tree.ok(&["preview", &path]).stdout.lines().any(|line| line.contains("this") && !line.contains("STRVAR")));
}

#[test]
fn a_gift_of_the_standard_library_whose_result_is_ignored_gets_a_warning() {
    let codes = |body: &str| Script::platinum().codes(&format!("import \"std\"\n{}", main_script(body)));
    assert_eq!(codes("GiftItem ITEM_POTION, 1; End"), ["ignored-result"]);
    assert_eq!(
        codes("BeginTalk; if GiftItem(ITEM_POTION, 1) then; Own; endif; End; proc Own:; Return 1; endproc"),
        [""; 0]
    );
}
