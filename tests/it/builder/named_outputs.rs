//! Files that an option or a setting names as outputs.

use super::{LIGHTHOUSE, LIGHTHOUSE_MEMBER, built};
use crate::support::Tree;

const ROTOM: &str = "res/field/scripts/scripts_boathouse.rotom";

fn writers(output: &str) -> [Vec<&str>; 4] {
    [
        vec!["--depfile", output],
        vec!["compile", LIGHTHOUSE, "-o", output],
        vec!["osb", "encode", ROTOM, "-o", output],
        vec!["decompile", LIGHTHOUSE_MEMBER, "--force", "-o", output],
    ]
}

#[test]
fn no_option_names_an_input() {
    let tree = built("platinum");
    let before = tree.write("notes", b"Caf\xE9\n").contents();
    for input in ["meson.build", "./generated/../generated/items.txt", "tools/msgenc/charmap.txt", "notes"] {
        for arguments in writers(input) {
            tree.run(&arguments).expect(2).says("invalid-output");
        }
    }
    assert!(tree.contents() == before);
}

#[cfg(unix)]
#[test]
fn nor_does_one_through_a_link() {
    let tree = built("platinum");
    let before = tree.link("list", "generated/items.txt").link("script", LIGHTHOUSE).link("in", "generated").contents();
    for input in ["list", "script", "in/items.txt"] {
        for arguments in writers(input) {
            tree.run(&arguments).expect(2).says("invalid-output");
        }
    }
    std::fs::create_dir(tree.path("all")).unwrap();
    tree.link("all/scripts_lighthouse.bin", tree.path(LIGHTHOUSE));
    tree.fails(&["compile", "res/field/scripts", "-o", "all"]).says("leads to");
    assert!(tree.remove("all").contents() == before);
}

#[cfg(unix)]
#[test]
fn an_output_is_written_through_its_link() {
    let tree = built("platinum");
    tree.link("out.bin", "elsewhere/real.bin");
    for _ in 0..2 {
        tree.ok(&["compile", LIGHTHOUSE, "-o", "out.bin"]);
        assert!(tree.path("out.bin").is_symlink() && tree.bytes("elsewhere/real.bin") == tree.bytes(LIGHTHOUSE_MEMBER));
    }
}

#[test]
fn a_strangers_file_is_copied_and_an_earlier_output_is_not() {
    let tree = built("platinum");
    let cases: [(&str, &[u8]); 4] =
        [("a.d", b"mine\n"), ("a.bin", b"\x7F\0mine"), ("a.osb", b"\0mine"), ("a.rotom", b"// Mine.\n")];
    for (index, (output, mine)) in cases.into_iter().enumerate() {
        let (arguments, copy) = (&writers(output)[index], format!(".rotom-backup/{output}"));
        tree.write(output, mine).ok(arguments).says(&copy);
        assert!(tree.bytes(&copy) == mine && tree.bytes(output) != mine);
    }
    tree.remove(".rotom-backup").append(LIGHTHOUSE, "    End\n").append(ROTOM, "\nMore:\n    End\n");
    tree.replace(LIGHTHOUSE, "\n\n", "\n#include \"constants/menu.h\"\n\n");
    for (index, (output, _)) in cases.into_iter().enumerate().take(3) {
        tree.ok(&writers(output)[index]);
    }
    assert!(!tree.exists(".rotom-backup"));
}

#[test]
fn no_setting_puts_an_output_over_a_source() {
    for (game, setting) in [
        ("heartgold", "families.field.outputs = ['files/fielddata/script/scr_seq/{name}.s']"),
        ("platinum", "families.field.index = 'res/field/scripts/scripts.order'"),
        ("platinum", "text.output = 'res/text/{name}.json'"),
    ] {
        let tree = Tree::fixture(game);
        let before = tree.write("rotom.toml", setting).contents();
        tree.fails(&[]).says("invalid-output");
        assert!(tree.contents() == before, "{setting}");
    }
}
