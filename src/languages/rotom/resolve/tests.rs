use crate::base::game::Game;
use crate::base::source::{FilePath, Files, MemoryFiles};
use crate::formats::bytecode::NameUse;
use crate::languages::asm::{self, Assembler, Environment};
use crate::languages::commands::{Commands, Settings};
use crate::languages::rotom::{Job, NoProject};

const MACROS: &str = "#define ITEM_POTION 17
.macro End\n.short 2\n.endm
.macro GoTo label\n.short 22\n.long \\label - . - 4\n.endm
.macro Give item\n.short 900, \\item\n.endm
";

/// Each name with its line, then what defines it and on which line of which file.
fn uses(script: &str) -> Vec<String> {
    let files = MemoryFiles::default().with("a.rotom", script).with("m.inc", MACROS);
    let environment = Environment::new(asm::Settings { prelude: vec!["m.inc".into()], ..asm::Settings::default() });
    let commands = &Commands::new(Some(Game::Platinum), &Settings::default(), None, &environment, &files).unwrap();
    let (path, assembler) = (FilePath::new("a.rotom"), Assembler::new(&environment, &files));
    let job = Job { path, assembler, commands, host: &NoProject, files: &files, records_uses: true };
    let line = |file, offset: u32| files.text(file).unwrap().text[..offset as usize].matches('\n').count() + 1;
    let show = |NameUse { span, definition, stands_for, .. }| {
        let definition = definition.map(|(kind, at)| format!(" {kind:?} {}:{}", at.file, line(at.file, at.start)));
        let last = stands_for.map(|(name, _)| format!(" = {name}")).unwrap_or_default();
        format!("{} {}{}{last}", line(span.file, span.start), &script[span.range()], definition.unwrap_or_default())
    };
    job.source(&files.text(path).unwrap(), &[]).program.uses.into_iter().map(show).collect()
}

#[test]
fn each_name_leads_to_its_definition_even_in_a_file_with_errors() {
    let script = "alias ITEM_POTION as GIFT
script Main #1:
    give (GIFT) + Lost
    alias 2 as GIFT
#define MORE(n) (n + GIFT)
    Give MORE(1)
    Give GIFT,, Main
    GoTo .Main
";
    let expected = [
        "1 ITEM_POTION Constant m.inc:1",
        "1 GIFT Constant a.rotom:1 = ITEM_POTION",
        "2 Main Label a.rotom:2",
        "3 give Macro m.inc:9",
        "3 GIFT Constant a.rotom:1 = ITEM_POTION",
        "3 Lost",
        "4 GIFT Constant a.rotom:4",
        "5 MORE Constant a.rotom:5",
        "5 GIFT Constant a.rotom:4",
        "6 Give Macro m.inc:9",
        "6 MORE Constant a.rotom:5",
        "7 Give Macro m.inc:9",
        "7 GIFT Constant a.rotom:4",
        "7 Main Label a.rotom:2",
        "8 GoTo Macro m.inc:5",
        "8 Main Label a.rotom:2",
    ];
    assert_eq!(uses(script), expected);
}
