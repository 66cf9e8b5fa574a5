//! The names that a script's own text holds, each with the place that defines it.

use super::{Block, Dialect, Directive, Symbols, armips};
use crate::base::expr::{Kind, Token};
use crate::base::source::Source;
use crate::formats::bytecode::{NameKind, NameUse};
use crate::formats::headers::Lexer;

/// Far more than a real script has. It bounds the memory that an index of a huge file takes.
pub(super) const MAX_USES: usize = 250_000;

/// `symbols` are those after the last line of `source`, so a label that is defined further down is known too.
/// Lines that a conditional skips count as well, since a search or a rename must not miss them.
pub(super) fn in_source(source: &Source, symbols: &Symbols, dialect: Dialect) -> Vec<NameUse> {
    if dialect.rules().has_own_reader {
        return armips::uses_in(source, symbols);
    }
    let mut lexer = Lexer::new(source.path, Some(dialect.comment()));
    let (mut uses, mut line) = (Vec::new(), Vec::new());
    while uses.len() < MAX_USES && lexer.line(&source.text, &mut line).is_ok() && !line.is_empty() {
        let (tokens, mut starts_statement) = match line.as_slice() {
            [Token { kind: Kind::Hash, .. }, word, rest @ ..] if has_names(word) => (rest, false),
            [Token { kind: Kind::Hash, .. }, ..] => (&[][..], false),
            tokens => (tokens, true),
        };
        for (at, token) in tokens.iter().enumerate() {
            let is_defined_here =
                tokens.get(at + 1).is_some_and(|next| matches!(next.kind, Kind::Colon | Kind::Assign));
            if token.kind == Kind::Name {
                uses.extend(look_up(token, starts_statement && !is_defined_here, symbols));
            }
            starts_statement = matches!(token.kind, Kind::Colon | Kind::Semicolon)
                || Directive::named(token.text) == Some(Directive::Open(Block::Macro));
        }
        line.clear();
    }
    uses
}

fn has_names(directive: &Token) -> bool {
    matches!(directive.text.as_str(), "define" | "undef" | "if" | "ifdef" | "ifndef" | "elif")
}

/// None for a word of the assembler or the preprocessor.
pub(super) fn look_up(token: &Token, is_command: bool, symbols: &Symbols) -> Option<NameUse> {
    let (name, span) = (token.text, token.span);
    let define = symbols.preprocessor.place_of(name).map(|place| (NameKind::Constant, place));
    if let Some(called) = symbols.find_macro(name).filter(|_| is_command && define.is_none()) {
        let definition = Some((NameKind::Macro, called.span));
        return Some(NameUse { name: called.name, span, definition, stands_for: None });
    }
    let symbol = || {
        let value = symbols.values.first_definition(name)?;
        Some((if value.is_label { NameKind::Label } else { NameKind::Constant }, value.span))
    };
    let definition = define.or_else(symbol);
    let stands_for = symbols.alias_chain(name).skip(1).last().and_then(|last| Some((last, symbols.place_of(last)?)));
    let is_keyword = definition.is_none() && (name.as_str().starts_with('.') || name == "defined");
    (!is_keyword).then_some(NameUse { name, span, definition, stands_for })
}

#[cfg(test)]
mod tests {
    use super::super::{Assembler, Environment, Settings};
    use super::*;
    use crate::base::source::{FilePath, Files, MemoryFiles};

    #[test]
    fn each_name_leads_to_its_definition() {
        let script = "#include \"a.h\"\n#define MINE THEIRS\n# a remark\nsay MINE, Later\nLater: .byte Lost @ Say\n";
        let files =
            MemoryFiles::default().with("a.s", script).with("a.h", "enum { THEIRS };\n.macro Say a, b\n.endm\n");
        let environment = Environment::new(Settings::default());
        let mut assembler = Assembler::new(&environment, &files);
        assembler.map_source();
        assembler.assemble(files.text(FilePath::new("a.s")).unwrap());
        let shown = assembler.finish().0.uses.into_iter().map(|NameUse { name, span, definition, stands_for }| {
            let place = definition.map(|(kind, at)| format!("{kind:?} {}:{}", at.file, at.start));
            let last = stands_for.map(|(last, at)| format!(" = {last} {}", at.file));
            format!("{} {name} {}{}", &script[span.range()], place.unwrap_or_default(), last.unwrap_or_default())
        });
        let expected = [
            "MINE MINE Constant a.s:23 = THEIRS a.h",
            "THEIRS THEIRS Constant a.h:7",
            "say Say Macro a.h:24",
            "MINE MINE Constant a.s:23 = THEIRS a.h",
            "Later Later Label a.s:62",
            "Later Later Label a.s:62",
            "Lost Lost ",
        ];
        assert_eq!(shown.collect::<Vec<_>>(), expected);
    }
}
