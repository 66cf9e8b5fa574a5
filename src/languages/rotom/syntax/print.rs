//! A tree as source text, in the canonical style.

use std::fmt::{self, Display, Write};

use super::{
    Call, Declaration, Expr, ExprKind, Menu, MenuBlock, MenuEntry, Modifier, NOT_PRECEDENCE, Pragma, Radix, Slots,
    Statement, StatementKind, UNARY_PRECEDENCE, UnaryOp,
};

const INDENT: &str = "    ";
/// An inline action whose movements take more characters has a line for each.
const WIDEST_ACTION: usize = 72;

pub(crate) fn print(file: &[Statement]) -> String {
    let mut printer = Printer::default();
    for (statement, depth) in file.iter().zip(top_level_depths(file)) {
        printer.depth = depth;
        printer.statement(statement);
    }
    if printer.started {
        printer.out.push('\n');
    }
    printer.out
}

impl Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { started: true, ..Printer::default() };
        printer.expr(self, 0);
        f.write_str(&printer.out)
    }
}

/// Code is indented and headers are not. Comments and aliases go with what follows them.
fn top_level_depths(file: &[Statement]) -> Vec<usize> {
    let mut depths = vec![0; file.len()];
    let mut following = 0;
    for (statement, depth) in file.iter().zip(&mut depths).rev() {
        following = match statement.kind {
            StatementKind::Blank | StatementKind::Comment { .. } | StatementKind::Alias { .. } => following,
            StatementKind::Declare { kind: Declaration::Const | Declaration::Text, .. } | StatementKind::Enum(_) => {
                following
            }
            StatementKind::Import(_) | StatementKind::Proc(_) | StatementKind::Test { .. } => 0,
            StatementKind::Pragma(Pragma::Data { .. }) => 1,
            StatementKind::Include { .. } | StatementKind::Define { .. } | StatementKind::Pragma(_) => 0,
            StatementKind::Script { .. } | StatementKind::Label(_) | StatementKind::Action { .. } => 0,
            _ => 1,
        };
        *depth = following;
    }
    depths
}

/// The movements of an inline action, if they are short and would parse the same with commas between them.
fn on_one_line(body: &[Statement]) -> Option<String> {
    let is_word = |argument: &Expr| matches!(argument.kind, ExprKind::Name(_) | ExprKind::Number(0.., _));
    let movements = body.iter().map(|statement| match &statement.kind {
        StatementKind::Command(call) if call.arguments.iter().all(is_word) || body.len() == 1 => Some(call),
        _ => None,
    });
    let movements = movements.collect::<Option<Vec<_>>>()?;
    // After a count, the parser takes a name alone for one more argument.
    if movements.windows(2).any(|pair| !pair[0].arguments.is_empty() && pair[1].arguments.is_empty()) {
        return None;
    }
    let mut printer = Printer { started: true, ..Printer::default() };
    printer.separated(&movements, |printer, movement| printer.command(movement));
    Some(printer.out).filter(|line| body.len() == 1 || (1..=WIDEST_ACTION).contains(&line.len()))
}

#[derive(Default)]
struct Printer {
    out: String,
    depth: usize,
    started: bool,
    /// Whether a comment can still be added to the current line.
    line_open: bool,
}

impl Printer {
    fn put(&mut self, text: impl Display) {
        write!(self.out, "{text}").expect("writing to a string cannot fail");
    }

    fn line(&mut self, text: impl Display) {
        self.end_line();
        self.out.extend(std::iter::repeat_n(INDENT, self.depth));
        self.line_open = true;
        self.put(text);
    }

    fn end_line(&mut self) {
        if std::mem::replace(&mut self.started, true) {
            self.out.push('\n');
        }
        self.line_open = false;
    }

    fn separated<T>(&mut self, items: &[T], mut item: impl FnMut(&mut Self, &T)) {
        for (index, each) in items.iter().enumerate() {
            self.put(if index == 0 { "" } else { ", " });
            item(self, each);
        }
    }

    fn list(&mut self, values: &[Expr]) {
        self.separated(values, |printer, value| printer.expr(value, 0));
    }

    fn block(&mut self, block: &[Statement]) {
        self.depth += 1;
        block.iter().for_each(|statement| self.statement(statement));
        self.depth -= 1;
    }

    fn opening(&mut self, before: &str, head: &Expr, after: &str, body: &[Statement]) {
        self.line(before);
        self.expr(head, 0);
        self.put(after);
        self.block(body);
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Blank => self.end_line(),
            StatementKind::Comment { text, trailing } => {
                if *trailing && self.line_open {
                    self.put(format_args!(" {text}"));
                } else {
                    self.line(text);
                }
                self.line_open = !text.starts_with("//");
            }
            StatementKind::Include { path, angled: false } => self.line(format_args!("#include \"{path}\"")),
            StatementKind::Include { path, angled: true } => self.line(format_args!("#include <{path}>")),
            StatementKind::Define { name, parameters, body } => {
                self.line(format_args!("#define {}", name.symbol));
                if let Some(parameters) = parameters {
                    self.put('(');
                    self.separated(parameters, |printer, parameter| printer.put(parameter));
                    self.put(')');
                }
                if !body.is_empty() {
                    self.put(format_args!(" {body}"));
                }
            }
            StatementKind::Pragma(pragma) => self.pragma(pragma),
            StatementKind::Alias { value, name } => self.opening("alias ", value, &format!(" as {}", name.symbol), &[]),
            StatementKind::Script { name, slots } => {
                self.line(format_args!("script {} #", name.symbol));
                self.slots(slots);
                self.put(':');
            }
            StatementKind::Label(name) => self.line(format_args!("{}:", name.symbol)),
            StatementKind::Action { name, body } => {
                self.line(format_args!("action {}:", name.symbol));
                self.block(body);
                self.line("EndMovement");
            }
            StatementKind::Command(call) => {
                self.line("");
                self.command(call);
            }
            StatementKind::If { branches, otherwise } => {
                for (index, branch) in branches.iter().enumerate() {
                    self.opening(if index == 0 { "if " } else { "else if " }, &branch.condition, " then", &branch.body);
                }
                if let Some(body) = otherwise {
                    self.line("else");
                    self.block(body);
                }
                self.line("endif");
            }
            StatementKind::While(branch) => {
                self.opening("while ", &branch.condition, " do", &branch.body);
                self.line("endwhile");
            }
            StatementKind::Match(choice) => {
                self.opening("match ", &choice.subject, " with", &choice.preface);
                self.depth += 1;
                for case in &choice.cases {
                    self.line("case ");
                    self.list(&case.values);
                    self.put(':');
                    self.block(&case.body);
                }
                if let Some(body) = &choice.otherwise {
                    self.line("else:");
                    self.block(body);
                }
                self.depth -= 1;
                self.line("endmatch");
            }
            StatementKind::Menu(menu) => self.menu(menu),
            StatementKind::Break => self.line("break"),
            StatementKind::Continue => self.line("continue"),
            StatementKind::Declare { kind, name, value } => {
                self.opening(&format!("{} {} = ", kind.word(), name.symbol), value, "", &[]);
            }
            StatementKind::Enum(members) => {
                self.line("enum ");
                self.separated(members, |printer, (name, value)| {
                    printer.put(name.symbol);
                    value.iter().for_each(|value| printer.put(format_args!(" = {value}")));
                });
            }
            StatementKind::Import(path) => self.line(format_args!("import \"{path}\"")),
            StatementKind::Assign { target, operator, value } => {
                self.opening(&format!("{target} {}= ", operator.map_or("", |it| it.symbol())), value, "", &[]);
            }
            StatementKind::For(each) => {
                self.opening(&format!("for {} in ", each.counter.symbol), &each.range, " do", &each.body);
                self.line("endfor");
            }
            StatementKind::Proc(proc) => {
                self.line(format_args!("proc {}(", proc.name.symbol));
                self.separated(&proc.parameters, |printer, parameter| printer.put(parameter.symbol));
                self.put("):");
                self.block(&proc.body);
                self.line("endproc");
            }
            StatementKind::Test { name, body } => {
                self.line(format_args!("test \"{name}\":"));
                self.block(body);
                self.line("endtest");
            }
            StatementKind::MenuBlock(menu) => self.menu_block(menu),
            StatementKind::Conditional(branches) => {
                let depth = self.depth;
                for branch in branches {
                    self.depth = 0;
                    self.line(&branch.directive);
                    for (statement, own) in branch.body.iter().zip(top_level_depths(&branch.body)) {
                        self.depth = if depth > 1 { depth } else { own };
                        self.statement(statement);
                    }
                }
                self.depth = 0;
                self.line("#endif");
                self.depth = depth;
            }
        }
    }

    fn menu_block(&mut self, menu: &MenuBlock) {
        self.line("menu ");
        menu.prompt.iter().for_each(|prompt| self.put(format_args!("{prompt} ")));
        self.put("with");
        self.block(&menu.preface);
        self.depth += 1;
        for case in &menu.cases {
            self.line(if case.is_cancel { "cancel" } else { "case" });
            match (&case.text, &case.help) {
                (Some(text), Some(help)) => self.put(format_args!(" ({text}, {help})")),
                (Some(text), None) => self.put(format_args!(" {text}")),
                (None, _) => {}
            }
            case.guard.iter().for_each(|guard| self.put(format_args!(" if {guard}")));
            self.put(':');
            self.block(&case.body);
        }
        self.depth -= 1;
        self.line("endmenu");
    }

    fn slots(&mut self, slots: &[Slots]) {
        let listed = !matches!(slots, [only] if only.first == only.last);
        self.put(if listed { "[" } else { "" });
        self.separated(slots, |printer, range| {
            printer.put(range.first);
            if range.last != range.first {
                printer.put(format_args!("-{}", range.last));
            }
        });
        self.put(if listed { "]" } else { "" });
    }

    fn pragma(&mut self, pragma: &Pragma) {
        self.line("#pragma ");
        match pragma {
            Pragma::TableMarkers(count) => self.put(format_args!("table_markers {count}")),
            Pragma::Table(path) => self.put(format_args!("table \"{path}\"")),
            Pragma::NoFinalPadding => self.put("no_final_padding"),
            Pragma::Align(boundary) => self.put(format_args!("align {boundary}")),
            Pragma::Unaligned => self.put("unaligned"),
            Pragma::Data { size, values } => {
                self.put(format_args!("{} ", size.name()));
                self.list(values);
            }
            Pragma::ConvertedFrom { file, hash } => self.put(format_args!("converted_from \"{file}\" \"{hash}\"")),
        }
    }

    fn command(&mut self, call: &Call) {
        self.put(call.name.symbol);
        if !call.arguments.is_empty() {
            self.put(' ');
            self.list(&call.arguments);
        }
    }

    fn call(&mut self, call: &Call) {
        self.put(format_args!("{}(", call.name.symbol));
        self.list(&call.arguments);
        self.put(')');
    }

    fn menu(&mut self, menu: &Menu) {
        self.line(if menu.global { "MenuGlobal(" } else { "Menu(" });
        self.depth += 1;
        for entry in &menu.entries {
            self.line("");
            self.entry(entry);
            self.put(',');
        }
        self.depth -= 1;
        self.line(')');
        for modifier in &menu.modifiers {
            self.put('.');
            match modifier {
                Modifier::Plain(call) => self.call(call),
                Modifier::CancelEntry(entry) => {
                    self.put("cancel(");
                    self.entry(entry);
                    self.put(')');
                }
            }
        }
    }

    fn entry(&mut self, entry: &MenuEntry) {
        match &entry.hover {
            Some(hover) => {
                self.put('(');
                self.separated(&[&entry.text, hover], |printer, text| printer.expr(text, 0));
                self.put(')');
            }
            None => self.expr(&entry.text, 0),
        }
        self.put(format_args!(" -> {}", entry.target.symbol));
    }

    /// Adds parentheses when `expr` binds less tightly than `least`.
    fn expr(&mut self, expr: &Expr, least: u8) {
        let binds = match &expr.kind {
            ExprKind::Unary(UnaryOp::Not, _) => NOT_PRECEDENCE,
            ExprKind::Binary(operator, ..) => operator.precedence(),
            _ => UNARY_PRECEDENCE,
        };
        self.put(if binds < least { "(" } else { "" });
        match &expr.kind {
            ExprKind::Number(value, Radix::Decimal) => self.put(value),
            ExprKind::Number(value, Radix::Hex(digits)) => self.put(format_args!("0x{value:00$X}", *digits as usize)),
            ExprKind::Bool(value) => self.put(value),
            ExprKind::Text(text) => self.put(format_args!("\"{text}\"")),
            ExprKind::Name(name) => self.put(name),
            ExprKind::External { module, label } => self.put(format_args!("{}::{}", module.symbol, label.symbol)),
            ExprKind::Call(call) => self.call(call),
            ExprKind::Action(body) => {
                self.put("action(");
                if let Some(movements) = on_one_line(body) {
                    self.put(movements);
                    self.put(')');
                } else {
                    self.block(body);
                    self.line(')');
                }
            }
            ExprKind::Unary(operator, operand) => {
                self.put(operator.symbol());
                self.put(if *operator == UnaryOp::Not { " " } else { "" });
                self.expr(operand, binds);
            }
            ExprKind::Binary(operator, left, right) => {
                self.expr(left, binds);
                self.put(format_args!(" {} ", operator.symbol()));
                self.expr(right, binds + 1);
            }
            ExprKind::Range { first, end, is_inclusive } => {
                self.put(format_args!("{first}..{}{end}", if *is_inclusive { "=" } else { "" }));
            }
        }
        self.put(if binds < least { ")" } else { "" });
    }
}
