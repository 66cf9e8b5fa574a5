//! Finding the project, and reading `rotom.toml`.

use super::{SCRIPT_ARCHIVE, built};
use crate::support::{Run, Tree, repository};

#[test]
fn the_project_is_found_from_a_folder_inside_it() {
    let tree = Tree::fixture("platinum");
    tree.append(super::LIGHTHOUSE, "#warning here\n");
    let run = Run::of(tree.command(&["--message-format", "short"]).current_dir(tree.path("res/text"))).expect(0);
    assert!(run.stderr.starts_with("../field/scripts/scripts_lighthouse.s:"), "{}", run.stderr);
    assert!(tree.exists(SCRIPT_ARCHIVE));
    tree.ok(&["-C", "res", "verify"]);
}

#[test]
fn the_repository_itself_is_a_project() {
    Run::of(Tree::empty().command(&["verify"]).current_dir(repository())).expect(0).says("scr_seq.narc");
}

#[test]
fn no_project_is_bad_usage() {
    Tree::empty().run(&[]).expect(2).says("no-project");
    Tree::empty().run(&["-C", "nowhere"]).expect(2).says("no-such-folder");
    Tree::empty().run(&["--force", "verify"]).expect(2);
    Tree::empty().write("rotom.toml", "").fails(&[]).says("families.field.sources");
}

#[test]
fn unknown_keys_are_warnings_with_a_suggestion() {
    let tree = Tree::fixture("platinum");
    tree.write("rotom.toml", "[text]\nwriteback = true\n\n[families.field]\narchiv = 'a.narc'\n\n[colours]\nred = 1\n");
    insta::assert_snapshot!(tree.ok(&["-q"]).stderr);
}

#[test]
fn a_bad_value_is_shown_on_its_line() {
    let configs = [
        "[text]\nwrite_back = 'yes'\n",
        "[project]\nlayout = 'emerald'\n",
        "[text\n",
        "[paths]\nout_dir = “out”\n",
        "format_version = 2\n",
    ];
    let tree = Tree::fixture("platinum");
    insta::assert_snapshot!(configs.map(|config| tree.write("rotom.toml", config).run(&[]).expect(2).stderr).concat());
}

#[test]
fn the_file_of_the_reference_tool_is_read_as_it_is() {
    let (tree, plain) = (Tree::fixture("platinum"), built("platinum"));
    let config = "format_version = 1\n[project]\nname = 'hack'\n[workspace]\nproject_type = 'decomp'\ngame_family = 'platinum'\n\
        [paths]\ndatabase_dir = '.rotom/command_database'\ncache_dir = '.rotom/cache'\nstatus_dir = '.rotom/status'\n\
        source_roots = ['res/field/scripts']\ninclude_roots = ['include']\nbinary_roots = ['build/res/field/scripts/scr_seq.narc.p']\n";
    assert_eq!(tree.write("rotom.toml", config).ok(&["-q"]).stderr, "");
    assert_eq!(super::build_folder(&tree), super::build_folder(&plain));
}

#[test]
fn a_file_cannot_be_derived_from_itself() {
    let tree = super::lone_script("gnu", "#include \"list.h\"\n");
    tree.append("rotom.toml", "[derive.loop]\nrule = 'list'\nfile = 'include/{name}.h'\nfrom = ['include/{name}.h']\n");
    tree.fails(&[]).says("cannot be the origin of another");
}
