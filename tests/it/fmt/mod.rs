//! `rotom-build fmt`.

use fastrand::Rng;

use crate::support::Tree;

const STYLED: &str = r#"// About this file.
#include "constants/items.h"
alias -1 as NONE

script Main #[1, 3-4]:
    // Before a command.
    if not FLAG_A and (VAR_B + 1) * 2 == TRUE
        or !CheckItem(ITEM_POTION, 1) then // Beside.
        Message format("Two
              lines.")
        // At the end of a block.
    else if VAR_B /* inside */ > ~0 then
        Jump Other::Label
    endif
    match VAR_B with
        case 1, (2):
            ApplyMovement 0, action(
                WalkLeft 2
            )
        else:
            GoTo .local
    endmatch
    Menu(
        ("A", "B") -> Main,
    ).prompt("C")
    .cancel(Main)
    #pragma u8 1, 2
    // After the code.

// Before a label.
.local:
    End

action Walk:
    WalkLeft
EndMovement

import "lib/shop.rotom"
const PRICE = 200
enum A, B = 2,
    C

proc Offer(item, price):
    var count = -1
    for i in 0..=PRICE do
        count += Confirm("Again?")
    endfor
#ifdef DEBUG
    ApplyMovement 0, action(WalkLeft 2, FaceUp)
#endif
    menu "Which?" with
        case ("This", "Help") if count > 1:
            break
        cancel:
    endmenu
endproc
"#;

/// Changes the blanks between the tokens, and adds empty lines beside those that there are.
fn scrambled(text: &str, random: &mut Rng) -> String {
    let (mut out, mut closer) = (String::new(), None);
    let mut blanks =
        |fewest: usize| String::from_iter((0..random.usize(fewest..4)).map(|_| [' ', '\t'][random.usize(..2)]));
    let mut rest = text;
    while let Some(letter) = rest.chars().next() {
        let is_line_start = out.is_empty() || out.ends_with('\n');
        let mut length = letter.len_utf8();
        match (closer, letter) {
            (Some("\""), '\\') => length += rest[1..].chars().next().map_or(0, char::len_utf8),
            (Some(end), _) if rest.starts_with(end) => (closer, length) = (None, end.len()),
            (Some(_), _) => {}
            (None, '"') => closer = Some("\""),
            (None, '/') if rest.starts_with("/*") => closer = Some("*/"),
            (None, _) if rest.starts_with("//") || rest.starts_with("#define") || rest.starts_with("#i") => {
                closer = Some("\n");
            }
            (None, '\n') if is_line_start => out += "\n \n",
            (None, ' ') => {
                out += &blanks(usize::from(!is_line_start));
                rest = rest.trim_start_matches(' ');
                continue;
            }
            (None, ',' | '(' | ')' | '\n') => out += &blanks(0),
            (None, _) if is_line_start => out += &blanks(0),
            (None, _) => {}
        }
        out += &rest[..length];
        rest = &rest[length..];
    }
    out
}

#[test]
fn any_spacing_gives_the_one_style() {
    let tree = Tree::empty();
    for seed in 0..40 {
        let text = scrambled(STYLED, &mut Rng::with_seed(seed)).replace("endmatch", "EndMATCH");
        tree.write(&format!("folder.d/{seed}.rotom"), format!("\n\n{}", text.trim_end()));
    }
    let before = tree.contents();
    tree.fails(&["fmt", "--check"]).says("would format folder.d/7.rotom").says("Would format 40 of 40 files");
    assert_eq!(tree.contents(), before);
    tree.ok(&["fmt"]).says("Formatted 40 of 40 files");
    before.keys().for_each(|path| assert_eq!(tree.text(path), STYLED));
    tree.ok(&["fmt", "--check", "."]);
}

#[test]
fn a_file_stays_as_it_was_saved() {
    let tree = Tree::empty();
    tree.write("a.rotom", b"\xEF\xBB\xBFA:\r\nEnd  // caf\xE9 e\xCC\x81\r\n").ok(&["fmt", "a.rotom"]);
    assert_eq!(tree.bytes("a.rotom"), b"\xEF\xBB\xBFA:\r\n    End // caf\xE9 e\xCC\x81\r\n");
}

#[test]
fn what_cannot_be_formatted_is_left_alone() {
    let tree = Tree::empty();
    tree.write("bad.rotom", "A:\nif  X\n").write("good.rotom", "A:\nEnd\n").write("code.s", "A:\nEnd\n");
    tree.fails(&["fmt"]).says("bad.rotom:2:").says("Formatted 1 of 2 files");
    tree.fails(&["fmt", "code.s"]).says("'code.s' is not a Rotom file");
    tree.fails(&["fmt", "gone.rotom"]).says("'gone.rotom' does not exist");
    assert_eq!([tree.text("bad.rotom"), tree.text("code.s")], ["A:\nif  X\n", "A:\nEnd\n"]);
}

/// Converts a whole game, and gives the number of its Rotom files.
fn survives_scrambling(tree: &Tree) -> usize {
    tree.ok(&["convert"]);
    tree.ok(&["fmt", "--check"]);
    let files = walkdir::WalkDir::new(tree.root()).into_iter().map(|entry| entry.unwrap().into_path());
    let files = files.filter(|path| path.extension().is_some_and(|extension| extension == "rotom"));
    let texts: Vec<_> = files.map(|path| (std::fs::read_to_string(&path).unwrap(), path)).collect();
    let mut random = Rng::with_seed(1);
    texts.iter().for_each(|(text, path)| std::fs::write(path, scrambled(text, &mut random)).unwrap());
    tree.fails(&["fmt", "--check"]);
    tree.ok(&["fmt"]);
    // The same text has the same comments, and was settled before.
    texts.iter().for_each(|(text, path)| assert_eq!(std::fs::read_to_string(path).unwrap(), *text));
    tree.ok(&["verify"]);
    texts.len()
}

#[test]
fn converted_scripts_are_in_the_style() {
    let platinum = Tree::fixture("platinum");
    platinum.replace("res/field/scripts/scripts_lighthouse.s", "\n\n", "\n\n\n\n");
    assert!(survives_scrambling(&platinum) > 5);
    assert!(survives_scrambling(&Tree::fixture("heartgold")) > 2);
}

#[test]
fn decompiled_scripts_are_in_the_style() {
    let tree = Tree::fixture("platinum");
    for name in ["lighthouse", "saltmarsh_cafe", "saltmarsh_town", "common"] {
        tree.ok(&["compile", &format!("res/field/scripts/scripts_{name}.s"), "-o", &format!("out/{name}.bin")]);
        tree.ok(&["decompile", &format!("out/{name}.bin"), "-o", &format!("out/{name}.rotom")]);
    }
    tree.ok(&["fmt", "--check", "out"]).says("0 of 4 files");
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_games_survive_scrambling() {
    for name in ["pokeplatinum", "pokeheartgold"] {
        assert!(survives_scrambling(&Tree::real(name)) > 400);
    }
}
