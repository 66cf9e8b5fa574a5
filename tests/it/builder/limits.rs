//! Input past a stated limit is refused, and never takes the program down.

use super::lone_script;

#[track_caller]
fn is_refused(source: &str) {
    lone_script("gnu", source).fails(&["--message-format", "short"]).says("error[limit]");
}

fn doubling(first: &str, next: impl Fn(usize) -> String) -> String {
    first.to_owned() + &(1..60).map(next).collect::<String>()
}

#[test]
fn an_include_cycle() {
    is_refused("#include \"a.s\"\n");
    is_refused("#include \"a.s\"\n#include \"a.s\"\n");
}

#[test]
fn a_doubling_define() {
    is_refused(&(doubling("#define D0 1\n", |n| format!("#define D{n} D{0} + D{0}\n", n - 1)) + ".byte D59\n"));
}

#[test]
fn a_doubling_macro() {
    is_refused(&(doubling(".macro M0\n.endm\n", |n| format!(".macro M{n}\nM{0}\nM{0}\n.endm\n", n - 1)) + "M59\n"));
    is_refused(".macro Grow x\nGrow \\x+\\x\n.endm\nGrow 1\n");
    is_refused(".macro Again\nAgain\n.endm\nAgain\n");
}

#[test]
fn huge_output() {
    for source in
        [".balign 0x40000000\n", ".space 0x7FFFFFFF\n", ".fill 0x7FFFFFFF, 8, 1\n", ".rept 0x7FFFFFFF\n.endr\n"]
    {
        is_refused(source);
    }
}

#[test]
fn a_huge_file() {
    let tree = lone_script("gnu", "");
    std::fs::File::create(tree.path("src/a.s")).unwrap().set_len(65 << 20).unwrap();
    tree.fails(&[]).says("larger than the limit of 64 MiB");
}

#[test]
fn deep_nesting() {
    let (open, close) = ("(".repeat(100_000), ")".repeat(100_000));
    is_refused(&format!(".byte {open}1{close}\n"));
    is_refused(&format!("#if {open}1{close}\n#endif\n"));
    is_refused(&format!("enum {{ A = {open}1{close} }};\n"));
    is_refused(&format!("#define F(x) x\n.byte {}1{}\n", "F(".repeat(10_000), ")".repeat(10_000)));
}

#[test]
fn deep_data_files() {
    let tree = lone_script("gnu", "#include \"bank.h\"\n");
    tree.append("rotom.toml", "text.sources = ['text/{name}.json', 'text/{name}.gmm']\n");
    tree.write("text/one.json", format!("{{\"messages\": {}", "[".repeat(100_000)));
    tree.write("text/two.gmm", format!("<body>{}", "<row>".repeat(100_000)));
    tree.fails(&["--message-format", "short"]).says("one.json:1:").says("two.gmm:1:");
    tree.write("rotom.toml", format!("a = {}", "[".repeat(100_000))).run(&[]).expect(2);
}
