//! Libraries, procs and locals.

use super::*;

const LIBRARY: &str = "res/field/scripts/lib/shop.rotom";
const SHOP: &str = "const PRICE = 200\n\nproc Pay(amount):\n    RemoveMoney PRICE\n    SetVar VAR_CAFE_VISITS, amount\nendproc\n\n\
    proc Tip(amount):\n    Pay amount\nendproc\n";

fn with_library() -> (Tree, Editor) {
    let tree = Tree::fixture("platinum");
    tree.write(LIBRARY, SHOP).replace(ROTOM, "alias 0", "import \"lib/shop.rotom\"\nimport \"std\"\nalias 0");
    tree.replace(ROTOM, "Call Greet\n", "Call Greet\n    var coins = PRICE\n    Tip coins\n").ok(&["build"]);
    let mut editor = Editor::start(tree.root());
    editor.open(ROTOM).open(LIBRARY);
    (tree, editor)
}

#[test]
fn a_librarys_names_are_offered_described_and_found() {
    let (_tree, mut editor) = with_library();
    let offered = each(&editor.ask("completion", ROTOM, "PRICE\n    |Tip")["items"], "label");
    assert!(["Pay", "GiftItem", "coins"].iter().all(|name| offered.contains(&name.to_string())), "{offered:?}");
    assert!(!offered.contains(&"amount".into()));
    assert_eq!(editor.ask("signatureHelp", ROTOM, "Tip |coins")["signatures"][0]["label"], "Tip amount");
    assert_eq!(editor.ask("hover", ROTOM, "T|ip coins")["contents"]["value"], "```rotom\nproc Tip(amount):\n```");
    for (path, place, defined) in [
        (ROTOM, "= |PRICE", "shop.rotom PRICE"),
        (LIBRARY, "|Pay amount", "shop.rotom Pay"),
        (LIBRARY, "VAR_|CAFE", "vars_flags.txt VAR_CAFE_VISITS"),
    ] {
        let found = editor.ask("definition", path, place);
        assert_eq!(editor.places(&found), [defined]);
    }
    let found = editor.edit(LIBRARY, "const PRICE", "const COST").diagnostics(LIBRARY);
    assert!(found.iter().any(|it| it["severity"] == 1), "{found:?}");
}

#[test]
fn locals_procs_and_a_librarys_constants_are_renamed_where_they_reach() {
    let (tree, mut editor) = with_library();
    assert_eq!(editor.rename(ROTOM, "Tip |coins", "purse").unwrap(), [ROTOM]);
    assert_eq!(editor.rename(ROTOM, "|Tip purse", "Thank").unwrap(), [LIBRARY, ROTOM]);
    assert_eq!(editor.rename(LIBRARY, "Money |PRICE", "COST").unwrap(), [LIBRARY, ROTOM]);
    assert_eq!(editor.rename(LIBRARY, "VISITS, |amount", "visits").unwrap(), [LIBRARY]);
    assert!(editor.rename(LIBRARY, "VAR_|CAFE", "VAR_CUPS").unwrap().contains(&FLAGS.into()));
    let expected = SHOP.replace("Tip", "Thank").replace("PRICE", "COST").replacen("amount", "visits", 2);
    assert_eq!(tree.text(LIBRARY), expected.replace("VAR_CAFE_VISITS", "VAR_CUPS"));
    assert!(tree.text(ROTOM).contains("var purse = COST\n    Thank purse\n"));
}
