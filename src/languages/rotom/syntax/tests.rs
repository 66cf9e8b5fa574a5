use super::lexer::Token;
use super::*;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Source;

fn source(text: &str) -> Source {
    Source::new("test.rotom".into(), text.as_bytes())
}

fn read(text: &str) -> (Block, Vec<Diagnostic>) {
    parse(&source(text))
}

#[test]
fn a_printed_tree_parses_to_itself() {
    for seed in 0..1000 {
        let tree = random::file(seed);
        let text = print(&tree);
        let (parsed, errors) = read(&text);
        assert_eq!(errors, [], "seed {seed}:\n{text}");
        assert_eq!(parsed, tree, "seed {seed}:\n{text}");
    }
}

/// Prints a tree from its tokens, in the order in which its nodes hold them.
struct Reprinter<'t> {
    tree: &'t SyntaxTree<'t>,
    text: String,
    comments_printed: usize,
}

impl Reprinter<'_> {
    fn node(&mut self, node: Node) {
        let mut tokens = node.tokens();
        for child in node.children() {
            let before = tokens.partition_point(|token| token.start < child.first_token().start);
            tokens[..before].iter().for_each(|token| self.token(*token));
            self.node(child);
            tokens = &tokens[before + child.tokens().len()..];
        }
        tokens.iter().for_each(|token| self.token(*token));
    }

    fn token(&mut self, token: Token) {
        while let Some(trivia) = self.tree.trivia.get(self.comments_printed).filter(|it| it.start < token.start) {
            self.put(trivia.range());
            self.comments_printed += 1;
        }
        self.put(token.range());
    }

    /// Only white space can come from outside the tokens and the comments.
    fn put(&mut self, range: std::ops::Range<usize>) {
        let source = &self.tree.source.text;
        self.text.extend(source[self.text.len()..range.start].chars().filter(|letter| letter.is_whitespace()));
        self.text.push_str(&source[range]);
    }
}

#[track_caller]
fn assert_lossless(text: &str) {
    let source = source(text);
    let tree = parse_lossless(&source);
    let mut printer = Reprinter { tree: &tree, text: String::new(), comments_printed: 0 };
    printer.node(tree.root());
    let [end] = tree.root().following_tokens() else { panic!("the root leaves tokens out of:\n{text}") };
    printer.token(*end);
    assert_eq!(printer.text, source.text);
    tree.statements();
    for error in &tree.errors {
        assert!(source.text.get(error.span().unwrap().range()).is_some(), "{text}");
    }
}

#[test]
fn the_lossless_tree_prints_back_any_text() {
    let mut rng = fastrand::Rng::with_seed(7);
    let slips: Vec<_> =
        "( ) \" # : :: , . \n \\ / * /* // é \u{A0} 0 - -> 0b101 if elif else case action( script endif ;"
            .split(' ')
            .collect();
    for seed in 0..1000 {
        let mut letters: Vec<char> = print(&random::file(seed)).chars().chain(['\n']).collect();
        assert_lossless(&String::from_iter(&letters));
        for _ in 0..4 {
            let at = rng.usize(..letters.len());
            letters.splice(at..at + rng.usize(..2), rng.choice(&slips).unwrap().chars());
        }
        assert_lossless(&String::from_iter(&letters));
        assert_lossless(&String::from_iter(&letters[..rng.usize(..=letters.len())]));
        let soup = (0..40).map(|_| format!("{}{}", rng.choice(&slips).unwrap(), rng.choice(["", " ", " x "]).unwrap()));
        assert_lossless(&soup.collect::<String>());
    }
    for past_a_limit in ["$\n", "1\n", "if x then\n", "Use (("] {
        assert_lossless(&past_a_limit.repeat(300));
    }
}

#[test]
fn a_structure_spans_its_body_and_a_broken_line_is_an_error_node() {
    let source = source("if (a) then // why\n  Give 1,, B::C\nendif\nEnd");
    let tree = parse_lossless(&source);
    let structure = tree.root().children().next().unwrap();
    assert_eq!(source.slice(structure.span()), "if (a) then // why\n  Give 1,, B::C\nendif");
    let line = structure.children().last().unwrap().children().next().unwrap();
    assert_eq!((line.kind(), source.slice(line.span())), (NodeKind::Error, "Give 1,, B::C"));
    let names: Vec<_> = tree.names_in_errors().into_iter().map(|span| source.slice(span)).collect();
    assert_eq!(names, ["Give", "B", "C"]);
}

#[test]
fn other_spellings_give_the_same_tree() {
    for (written, canonical) in [
        ("IF a && !b THEN End ELSE Return ENDIF", "if a and not b then\nEnd\nelse\nReturn\nendif"),
        ("if a\n or b\nthen\nendif", "if a or b then\nendif"),
        ("Give(1,\n 2,\n)", "Give 1, 2"),
        ("Give (1 + 2) * 3", "Give((1 + 2) * 3)"),
        (".top: Jump .top", "top:\nJump top"),
        ("script A #[3]:", "script A #3:"),
        ("Move 1, action(\nStep 2\nEndMovement\n)", "Move 1, action(Step 2)"),
        ("Menu(1 -> A)\n  .cursor(0)\n.B:", "Menu(1 -> A,).cursor(0)\nB:"),
        ("match x with\ncase 1: Call A\nelse: End\nendmatch", "match x with\ncase 1:\nCall A\nelse:\nEnd\nendmatch"),
        ("Use not a == b, !a == b", "Use not (a == b), (not a) == b"),
        ("# define A 1 + \\\n2", "#define A 1 +  2"),
    ] {
        assert_eq!(read(written), (read(canonical).0, vec![]), "{written}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    for unit in ["(", "-", "not ", "1 + ", "f(", "action(Step ", "(1 + 1 + 1) * "] {
        let errors = read(&format!("Use {}1", unit.repeat(100_000))).1;
        assert_eq!(errors.iter().map(|error| error.code).collect::<Vec<_>>(), [Code::Limit], "{unit}");
    }
    assert_eq!(read(&"if x then\n".repeat(100_000)).1.len(), 1);
}

#[test]
fn the_origin_of_a_converted_file_is_found() {
    let found = converted_from(&source("// converted_from\n#pragma converted_from \"a.s\" \"12\"\nEnd"));
    assert_eq!(found, Some(("a.s".into(), "12".into())));
}
