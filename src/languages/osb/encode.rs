//! A Rotom tree to records.

use super::mapping::{self, MAX_ARGUMENTS, MAX_BRANCHES, MORE, PATH, PREFIX, REVISION, STATEMENT_REVISION, tree};
use super::{Argument, Branch, Call, Chain, Comparison, Method, Parameter, Piece, Record, RecordKind};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Source;
use crate::languages::rotom::syntax::{self, Expr, ExprKind, Modifier, Pragma, Statement, StatementKind, UnaryOp};

/// The OSB file for `script`, which was parsed from `source`.
pub(crate) fn encode(script: &[Statement], source: &Source) -> Result<Vec<u8>, Diagnostic> {
    let line_starts = std::iter::once(0).chain(source.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let mut records = vec![
        RecordKind::Version { major: 2, minor: 0, patch: 0 }.into(),
        ours("module", [Argument::integer(REVISION)]),
        ours("source", [text(source.path.name())]),
    ];
    records.extend(Encoder { source, line_starts }.block(script)?);
    // Each record's offset is that of its statement, so a fault in writing leads to the source.
    super::write(&records)
        .map_err(|error| error.diagnostic(Code::NotEncodable).at(source.span(error.offset()..error.offset() + 1)))
}

type Encoded<T> = Result<T, Diagnostic>;

struct Encoder<'a> {
    source: &'a Source,
    line_starts: Vec<usize>,
}

impl Encoder<'_> {
    fn block(&self, block: &[Statement]) -> Encoded<Vec<Record>> {
        let mut records = Vec::new();
        for statement in block.iter().filter(|statement| !statement.kind.is_trivia()) {
            let offset = statement.at.0.map(|span| span.range().start);
            records.extend(offset.map(|offset| self.position(offset)));
            let own = self.statement(&statement.kind).map_err(|error| match (error.span(), statement.at.0) {
                (None, Some(span)) => error.at(span),
                _ => error,
            })?;
            records.extend(own.into_iter().map(|record| Record { offset: offset.unwrap_or(0), ..record }));
        }
        Ok(records)
    }

    fn position(&self, offset: usize) -> Record {
        let line = self.line_starts.partition_point(|start| *start <= offset);
        let before = self.source.text.get(self.line_starts[line - 1]..offset).unwrap_or_default();
        ours("at", [line, before.chars().count() + 1].map(|number| Argument::integer(number as i64)))
    }

    fn statement(&self, kind: &StatementKind) -> Encoded<Vec<Record>> {
        let record = match kind {
            StatementKind::Action { name, body } => self.tree(tree::ACTION, vec![ours("action", [label(name)])], body),
            StatementKind::If { branches, otherwise } => self.choice(branches, otherwise.as_deref()),
            StatementKind::While(branch) => {
                self.tree(tree::WHILE, vec![ours("while", [argument(&branch.condition)?])], &branch.body)
            }
            StatementKind::Match(choice) if has_range(choice) => Ok(as_source(kind)),
            StatementKind::Match(choice) => self.arms(choice),
            _ => return flat_statement(kind),
        };
        record.map(|record| vec![record])
    }

    fn tree(&self, tree_type: u8, mut records: Vec<Record>, body: &[Statement]) -> Encoded<Record> {
        records.extend(self.block(body)?);
        Ok(RecordKind::Tree { tree_type, body: records }.into())
    }

    /// Branches that one record cannot hold go on in its else block.
    fn choice(&self, branches: &[syntax::Branch], otherwise: Option<&[Statement]>) -> Encoded<Record> {
        if branches.len() > MAX_BRANCHES * MAX_BRANCHES {
            let message = format!("An 'if' in OSB holds up to {} branches", MAX_BRANCHES * MAX_BRANCHES);
            return Err(Diagnostic::new(Code::Limit, message).help("split it"));
        }
        let (own, later) = branches.split_at(branches.len().min(MAX_BRANCHES));
        let mut branches = Vec::new();
        for branch in own {
            branches.push(Branch { test: chain(&branch.condition)?, body: self.block(&branch.body)? });
        }
        let otherwise = match later {
            [] => otherwise.map(|body| self.block(body)).transpose()?,
            _ => Some(vec![self.choice(later, otherwise)?]),
        };
        Ok(RecordKind::FlagCheck { branches, otherwise }.into())
    }

    fn arms(&self, choice: &syntax::Match) -> Encoded<Record> {
        let mut body = vec![ours("match", [argument(&choice.subject)?])];
        for case in &choice.cases {
            let values = arguments(&case.values)?.into_iter().map(|value| ours("case", [value]));
            body.push(self.tree(tree::ARM, values.collect(), &case.body)?);
        }
        if let Some(otherwise) = &choice.otherwise {
            body.push(self.tree(tree::ARM, vec![ours("else", [])], otherwise)?);
        }
        Ok(RecordKind::Tree { tree_type: tree::MATCH, body }.into())
    }
}

fn has_range(choice: &syntax::Match) -> bool {
    choice.cases.iter().flat_map(|case| &case.values).any(|value| matches!(value.kind, ExprKind::Range { .. }))
}

/// For a statement that OSB has no records for.
fn as_source(kind: &StatementKind) -> Record {
    let source = syntax::print(&[kind.clone().into()]);
    ours("statement", [Argument::integer(STATEMENT_REVISION), text(source.trim())])
}

/// A statement that holds no block of records.
fn flat_statement(kind: &StatementKind) -> Encoded<Vec<Record>> {
    Ok(vec![match kind {
        StatementKind::Include { path, angled: false } => ours("include", [text(path)]),
        StatementKind::Include { path, angled: true } => ours("include_angled", [text(path)]),
        StatementKind::Define { name, parameters, body } => {
            let word = if parameters.is_some() { "define_function" } else { "define" };
            let parameters = parameters.iter().flatten().map(|parameter| parameter.as_str());
            ours(word, [name.symbol.as_str(), body].into_iter().chain(parameters).map(text))
        }
        StatementKind::Pragma(pragma) => return Ok(pragma_calls(pragma)?.into_iter().map(record).collect()),
        StatementKind::Alias { value, name } => {
            RecordKind::SetVariable { name: name.symbol.as_str().into(), value: argument(value)? }.into()
        }
        StatementKind::Script { name, slots } => {
            let slot =
                |slots: &syntax::Slots| ours("slot", [slots.first, slots.last].map(|it| Argument::integer(it.into())));
            return Ok(std::iter::once(ours("script", [label(name)])).chain(slots.iter().map(slot)).collect());
        }
        StatementKind::Label(name) => ours("label", [label(name)]),
        StatementKind::Command(command) => {
            let name = command.name.symbol.as_str().into();
            RecordKind::NamedOpcodeWithArguments { name, arguments: arguments(&command.arguments)? }.into()
        }
        StatementKind::Menu(menu) => RecordKind::Tree { tree_type: tree::MENU, body: menu_records(menu)? }.into(),
        StatementKind::Break => ours("break", []),
        StatementKind::Continue => ours("continue", []),
        StatementKind::Declare { .. }
        | StatementKind::Enum(_)
        | StatementKind::Import(_)
        | StatementKind::Assign { .. }
        | StatementKind::For(_)
        | StatementKind::Proc(_)
        | StatementKind::Test { .. }
        | StatementKind::MenuBlock(_)
        | StatementKind::Conditional(_) => as_source(kind),
        StatementKind::Blank
        | StatementKind::Comment { .. }
        | StatementKind::Action { .. }
        | StatementKind::If { .. }
        | StatementKind::While(_)
        | StatementKind::Match(_) => unreachable!("`Encoder` deals with trivia and blocks"),
    }])
}

fn pragma_calls(pragma: &Pragma) -> Encoded<Vec<Call>> {
    Ok(vec![match pragma {
        Pragma::TableMarkers(count) => our_call("table_markers", [Argument::integer((*count).into())]),
        Pragma::Table(path) => our_call("table", [text(path)]),
        Pragma::NoFinalPadding => our_call("no_final_padding", []),
        Pragma::Align(size) => our_call("align", [argument(size)?]),
        Pragma::Unaligned => our_call("unaligned", []),
        Pragma::ConvertedFrom { file, hash } => our_call("converted_from", [text(file), text(hash)]),
        Pragma::Data { size, values } => {
            return values.chunks(MAX_ARGUMENTS).map(|values| Ok(our_call(size.name(), arguments(values)?))).collect();
        }
    }])
}

fn menu_records(menu: &syntax::Menu) -> Encoded<Vec<Record>> {
    let entry = |entry: &syntax::MenuEntry| {
        let hover = entry.hover.as_ref().map_or(Ok(Argument::Null), argument)?;
        Encoded::Ok(our_call("entry", [argument(&entry.text)?, hover, label(&entry.target)]))
    };
    let mut records = vec![ours("menu", [Argument::Boolean(menu.global)])];
    for each in &menu.entries {
        records.push(record(entry(each)?));
    }
    for modifier in &menu.modifiers {
        records.push(match modifier {
            Modifier::Plain(call) => ours(&format!("menu.{}", call.name.symbol), arguments(&call.arguments)?),
            Modifier::CancelEntry(cancel) => ours("menu.cancel", [Argument::Call(entry(cancel)?)]),
        });
    }
    Ok(records)
}

/// OSB gives a chain no grouping, so any other condition than one comparison is `condition != null`.
fn chain(condition: &Expr) -> Encoded<Chain> {
    let first = if let ExprKind::Binary(operator, left, right) = &condition.kind
        && let Some(method) = mapping::method_of(*operator)
    {
        Comparison { left: argument(left)?, method, right: argument(right)? }
    } else {
        Comparison { left: argument(condition)?, method: Method::NotEqual, right: Argument::Null }
    };
    Ok(Chain { first, rest: Vec::new() })
}

fn arguments(exprs: &[Expr]) -> Encoded<Vec<Argument>> {
    exprs.iter().map(argument).collect()
}

fn argument(expr: &Expr) -> Encoded<Argument> {
    Ok(match &expr.kind {
        ExprKind::Number(value, _) => Argument::integer(*value),
        ExprKind::Bool(value) => Argument::Boolean(*value),
        ExprKind::Text(raw) => string(raw),
        ExprKind::Name(name) => Argument::Variable(name.as_str().into()),
        ExprKind::External { module, label } => {
            Argument::Call(call(PATH, [module, label].map(|name| Argument::Label(name.symbol.as_str().into()))))
        }
        ExprKind::Call(function) => Argument::Call(written_call(function)?),
        ExprKind::Range { .. } => unreachable!("a statement with a range is stored as source"),
        ExprKind::Action(body) => Argument::Call(inline_action(body)?),
        ExprKind::Unary(operator, operand) => match (operator, &operand.kind) {
            (UnaryOp::Negate, ExprKind::Number(value @ 1.., _)) => Argument::integer(-value),
            _ => Argument::Call(call(operator.symbol(), [argument(operand)?])),
        },
        ExprKind::Binary(operator, left, right) => {
            Argument::Call(call(operator.symbol(), [argument(left)?, argument(right)?]))
        }
    })
}

fn string(raw: &str) -> Argument {
    let Some((first, later)) = raw.split_once('\n') else { return text(raw) };
    let mut lines = vec![first.to_owned()];
    for line in later.split('\n') {
        lines.last_mut().expect("starts with one").push(' ');
        lines.push(line.trim_start().into());
    }
    Argument::LongText(lines.into_iter().map(Piece::Literal).collect())
}

fn written_call(function: &syntax::Call) -> Encoded<Call> {
    let name = function.name.symbol.as_str();
    if name.starts_with(PREFIX) {
        let message = format!("In OSB, the name '{name}' belongs to the language");
        return Err(Diagnostic::new(Code::NotEncodable, message)
            .help(format!("use a name that does not start with '{PREFIX}'")));
    }
    Ok(call(name, arguments(&function.arguments)?))
}

fn inline_action(body: &[Statement]) -> Encoded<Call> {
    let mut movements = Vec::new();
    for statement in body {
        match &statement.kind {
            StatementKind::Command(movement) => movements.push(written_call(movement)?),
            StatementKind::Pragma(data @ Pragma::Data { .. }) => movements.extend(pragma_calls(data)?),
            other if other.is_trivia() => {}
            _ => {
                return Err(Diagnostic::new(Code::NotEncodable, "An action holds only movements")
                    .help("move the rest out of it"));
            }
        }
    }
    if movements.len() > MAX_ARGUMENTS * MAX_BRANCHES {
        let message = format!("An inline action in OSB holds up to {} movements", MAX_ARGUMENTS * MAX_BRANCHES);
        return Err(Diagnostic::new(Code::Limit, message).help("give the action a name"));
    }
    let parts = movements.chunks(MAX_ARGUMENTS - 1).rev().fold(None, |more, part| {
        let mut action = our_call("action", part.iter().cloned().map(Argument::Call));
        action.parameters.extend(more.map(|more| Parameter { name: MORE.into(), value: Argument::Call(more) }));
        Some(action)
    });
    Ok(parts.unwrap_or_else(|| our_call("action", [])))
}

fn text(text: &str) -> Argument {
    Argument::Text(text.into())
}

fn label(name: &syntax::Name) -> Argument {
    Argument::Label(name.symbol.as_str().into())
}

fn call(name: &str, values: impl IntoIterator<Item = Argument>) -> Call {
    let parameters = values.into_iter().map(|value| Parameter { name: String::new(), value });
    Call { name: name.into(), parameters: parameters.collect() }
}

fn our_call(word: &str, values: impl IntoIterator<Item = Argument>) -> Call {
    call(&format!("{PREFIX}{word}"), values)
}

fn record(call: Call) -> Record {
    RecordKind::Call(call).into()
}

fn ours(word: &str, values: impl IntoIterator<Item = Argument>) -> Record {
    record(our_call(word, values))
}
