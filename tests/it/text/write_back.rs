//! Strings written into a bank's source.

use insta::assert_snapshot;

use super::*;

const STRINGS: [&str; 2] = ["Fish & chips &amp; peas", r"It's {COLOR, 0, 1}\x7777\ntwo lines"];

/// Builds with `write_back` and returns the change to the bank's source.
fn written(map: &Map, tree: &Tree) -> String {
    let before = tree.text(map.bank);
    set_write_back(tree, true).ok(&[]);
    similar::TextDiff::from_lines(&before, tree.text(map.bank)).unified_diff().context_radius(2).to_string()
}

#[test]
fn new_entries_look_like_the_others() {
    let change = |map: &Map| written(map, map.say(&map.tree(), &STRINGS));
    assert_snapshot!(change(&LIGHTHOUSE) + &change(&VILLAGE));
}

#[test]
fn an_entry_reads_back_as_the_string_that_it_came_from() {
    for map in [LIGHTHOUSE, VILLAGE] {
        let tree = map.tree();
        // No retail charmap has these three.
        let charmap = if tree.exists("charmap.txt") { "charmap.txt" } else { "tools/msgenc/charmap.txt" };
        tree.append(charmap, "01F0=<\n01F1=>\n01F2=\\\\\n");
        let strings = [STRINGS[0], STRINGS[1], r"</language> \\n \\", " ", ""];
        map.say(&tree, &strings).ok(&[]);
        let built = tree.bytes(map.built_bank);
        set_write_back(&tree, true).ok(&[]);
        assert_eq!(tree.bytes(map.built_bank), built);

        // Renamed, the entries are the author's, and are read like any other.
        tree.write(map.bank, tree.text(map.bank).replace("__literal", ""));
        map.say(&tree, &[]).ok(&[]);
        assert_eq!(tree.bytes(map.built_bank), built);
    }
}

#[test]
fn every_other_byte_is_kept() {
    for map in [LIGHTHOUSE, VILLAGE] {
        let tree = map.tree();
        let saved = tree.text(map.bank).replace(" you", " ye\u{301}").replace('\n', " \r\n");
        let saved = format!("\u{FEFF}{}", saved.trim_end());
        set_write_back(&tree, true).write(map.bank, &saved);
        map.say(&tree, &STRINGS).ok(&[]);
        let after = tree.text(map.bank);
        let same = saved.bytes().zip(after.bytes()).take_while(|(old, new)| old == new).count();
        assert!(after.len() > saved.len() && after.ends_with(&saved[same..]), "more than an insertion:\n{after}");
        assert_eq!(after.matches('\n').count(), after.matches("\r\n").count());
        map.say(&tree, &[]).ok(&[]);
        assert_eq!(tree.text(map.bank), saved);
    }
}

#[test]
fn a_second_build_changes_nothing() {
    let tree = LIGHTHOUSE.tree();
    set_write_back(LIGHTHOUSE.say(&tree, &STRINGS), true).ok(&[]);
    let modified =
        || [LIGHTHOUSE.bank, LIGHTHOUSE.built_bank].map(|path| tree.path(path).metadata().unwrap().modified().unwrap());
    let (times, contents) = (modified(), tree.contents());
    tree.ok(&[]);
    tree.ok(&["--force"]);
    assert!(modified() == times && tree.contents() == contents);
}

#[test]
fn filler_is_given_back() {
    let tree = ORCHARD.tree();
    let original = tree.bytes(ORCHARD.bank);
    assert_snapshot!(written(&ORCHARD, ORCHARD.write(&tree, "    TrainerTipsEx 2, \"North\"")));
    ORCHARD.say(&tree, &[]).ok(&[]);
    assert_eq!(tree.bytes(ORCHARD.bank), original);
}

#[test]
fn a_message_added_after_the_strings_keeps_its_number() {
    let tree = VILLAGE.tree();
    set_write_back(VILLAGE.say(&tree, &["One", "Two"]), true).ok(&[]);
    tree.replace(VILLAGE.bank, "</body>", "<row id=\"mine\"><language name=\"English\">Mine</language></row></body>");
    for (strings, expected) in [(&["Two"][..], &["Two", "", "Mine"][..]), (&["A", "B", "C"], &["A", "B", "Mine", "C"])]
    {
        VILLAGE.say(&tree, strings).ok(&[]);
        assert_eq!(messages(&tree, VILLAGE.built_bank)[8..], *expected);
        assert!(tree.text("files/msgdata/msg/msg_0001_T01.h").contains("#define mine 10\n"));
    }
}

#[test]
fn nothing_is_written_back_after_an_error_or_by_a_command_that_only_looks() {
    let tree = LIGHTHOUSE.tree();
    set_write_back(LIGHTHOUSE.say(&tree, &["Kept"]), true).ok(&[]);
    let source = tree.text(LIGHTHOUSE.bank);
    LIGHTHOUSE.write(&tree, "    Message \"Other\"\n    NoSuchCommand").fails(&[]);
    LIGHTHOUSE.write(&tree, "    if").fails(&[]);
    LIGHTHOUSE.say(&tree, &["Other"]).fails(&["verify"]);
    tree.ok(&["compile", &format!("{}.rotom", LIGHTHOUSE.script), "-o", "out.bin"]);
    assert_eq!(tree.text(LIGHTHOUSE.bank), source);
}

#[test]
fn a_translation_stays_with_its_message() {
    let json = ("\"en_US\": \"Two\"", "\"en_US\": \"Two\", \"fr_FR\": \"Deux\"");
    let gmm = (">Two</language>", ">Two</language><language name=\"French\">Deux</language>");
    for (map, (plain, translated)) in [(LIGHTHOUSE, json), (VILLAGE, gmm)] {
        let tree = map.tree();
        set_write_back(map.say(&tree, &["One", "Two", "Three"]), true).ok(&[]);
        tree.replace(map.bank, plain, translated);
        for strings in [&["Two", "Three"][..], &["Three"], &[]] {
            map.say(&tree, strings).ok(&[]);
            assert!(tree.text(map.bank).contains(translated), "{}", tree.text(map.bank));
            let bank = messages(&tree, map.built_bank);
            assert_eq!(Vec::from_iter(map.shown(&tree).iter().map(|id| &bank[usize::from(*id)])), strings);
        }
    }
}

#[test]
fn an_id_marks_an_entry_only_where_strings_are_written_back() {
    let tree = with_json(&["One", "Two"]);
    tree.replace(JSON, "Text_1", "hidden_items_00001__literal").ok(&[]);
    assert_eq!(messages(&tree, JSON_BUILT), ["One", "Two"]);
    // Not even there, when the id is not one that a build gives.
    let source = tree.replace(JSON, "hidden_items_00001__literal", "Too__literal").text(JSON);
    set_write_back(&tree, true).ok(&[]);
    assert_eq!((messages(&tree, JSON_BUILT).len(), tree.text(JSON)), (2, source));
}

#[test]
fn an_edit_to_a_written_entry_is_copied_before_it_is_overwritten() {
    let tree = LIGHTHOUSE.tree();
    set_write_back(LIGHTHOUSE.say(&tree, &["One", "Two"]), true).ok(&[]);
    LIGHTHOUSE.say(&tree, &["Three"]).ok(&[]);
    assert!(!tree.exists(".rotom-backup"));
    let (edited, copy) = (
        tree.replace(LIGHTHOUSE.bank, "Three", "Mine").text(LIGHTHOUSE.bank),
        format!(".rotom-backup/{}", LIGHTHOUSE.bank),
    );
    tree.ok(&[]).says(&copy);
    assert_eq!(tree.text(&copy), edited);
}
