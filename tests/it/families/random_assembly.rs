//! Random programs of defines, macros and expressions, all of which GNU as accepts.

use std::fmt::Write;

use fastrand::Rng;

pub fn program(seed: u64) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed), ..Writer::default() };
    writer.program();
    writer.text
}

#[derive(Default)]
struct Writer {
    random: Rng,
    text: String,
    /// What an expression may name here.
    names: Vec<String>,
    functions: Vec<String>,
    macros: Vec<Macro>,
}

#[derive(Clone)]
struct Macro {
    name: String,
    /// Whether each parameter has a default.
    defaults: Vec<bool>,
    takes_rest: bool,
}

const SYMBOLS: usize = 3;
const LABELS: usize = 4;

/// Macros in the styles that the decomps have: recursion, variable arguments, pasting and jumps.
const IDIOMS: &str = r"
.macro Each first, rest:vararg
    .short (\first) & 0xFFFF
    .ifnb \rest
        Each \rest
    .endif
.endm
.macro Range from:req, to:req
    .byte \from
    .if \from < \to
        Range \from+1, \to
    .endif
.endm
.macro Jump target
    .long \target-.-4
.endm
.macro Skip size
    .byte past\@ - .
    .space \size, 0xEE
past\@:
.endm
.macro Bump number, by=1
    .set symbol\number, symbol\number\() + \by
.endm
";

impl Writer {
    fn line(&mut self, line: impl AsRef<str>) {
        let comment = self.pick(&["", "", "", "", " @ a, b", " // c", " /* d */"]);
        writeln!(self.text, "{}{comment}", line.as_ref()).unwrap();
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        self.random.choice(choices).unwrap()
    }

    fn program(&mut self) {
        let section = self.pick(&["", ".text", ".data"]);
        self.line(section);
        self.text += IDIOMS;
        for number in 0..3 {
            let body = self.argument(2);
            self.text += &format!("#define CONSTANT{number} {body}\n");
            self.names.push(format!("CONSTANT{number}"));
        }
        for number in 0..2 {
            self.names.extend(["x".into(), "y".into()]);
            let body = self.argument(2);
            self.names.truncate(self.names.len() - 2);
            self.text += &format!("#define FUNCTION{number}(x, y) {body} // e\n");
            self.functions.push(format!("FUNCTION{number}"));
        }
        // The preprocessor evaluates the same text by C's rules.
        let test = self.expression(2);
        self.text += &format!("#if {test}\n.byte 1\n#else\n.byte 2\n#endif\n");
        for number in 0..SYMBOLS {
            let value = self.expression(2);
            self.line(format!(".set symbol{number}, {value}"));
            self.names.push(format!("symbol{number}"));
        }
        (0..4).for_each(|number| self.definition(number));
        for label in 0..LABELS {
            self.block(2);
            self.line(format!("label{label}:"));
            self.block(2);
        }
    }

    fn definition(&mut self, number: usize) {
        let defaults: Vec<bool> = (0..self.random.usize(..4)).map(|_| self.random.bool()).collect();
        let mut parameters = Vec::new();
        for (index, has_default) in defaults.iter().enumerate() {
            let rest = match has_default {
                true => format!("{}{}", self.pick(&["=", " = "]), self.number()),
                false => self.pick(&["", ":req"]).to_owned(),
            };
            parameters.push(format!("p{index}{rest}"));
        }
        let takes_rest = self.random.u8(..4) == 0;
        parameters.extend(takes_rest.then(|| "rest:vararg".into()));
        let separator = self.pick(&[", ", ",", " "]);
        self.line(format!(".macro Command{number} {}", parameters.join(separator)));

        let outer = self.names.len();
        self.names.extend((0..defaults.len()).map(|index| format!("\\p{index}")));
        self.block(2);
        if takes_rest {
            self.text += ".ifb \\rest\n.exitm\n.endif\nEach \\rest\n";
        }
        self.names.truncate(outer);
        self.line(".endm");
        self.macros.push(Macro { name: format!("Command{number}"), defaults, takes_rest });
    }

    fn block(&mut self, depth: usize) {
        (0..self.random.usize(1..4)).for_each(|_| self.statement(depth));
    }

    fn statement(&mut self, depth: usize) {
        let (value, small) = (self.expression(3), self.random.usize(..4));
        let (label, other) = (self.random.usize(..LABELS), self.random.usize(..LABELS));
        let symbol = self.random.usize(..SYMBOLS);
        let line = match self.random.u8(..if depth == 0 { 15 } else { 20 }) {
            0 => format!(".byte ({value}) & 0xFF, -{small}"),
            1 => format!("{} ({value}) & 0xFFFF", self.pick(&[".short", ".hword", ".2byte"])),
            2 | 3 => format!(".long ({value}) & 0xFFFFFFFF; .word ({value}) >> 32"),
            4 => format!("{} symbol{symbol}, {value}", self.pick(&[".set", ".equ"])),
            5 => format!("Bump {symbol}{}", self.pick(&["", ", 3", " 2", ", by=-7"])),
            6 => format!("Jump label{label}"),
            7 => format!(".long (label{label} - label{other}) / {}", small + 1),
            8 => format!(".balign {}{}", 1 << small, self.pick(&["", ", 0", ", 0xAB"])),
            9 => format!("Range {small}, {}", self.random.u8(..8)),
            10 => format!("Skip {}", small + 1),
            11..15 => self.call(),
            15 | 16 => return self.conditional(&value, depth),
            17 => {
                self.line(format!(".rept {small}"));
                self.block(depth - 1);
                ".endr".into()
            }
            _ => {
                let values: Vec<_> = (0..=small).map(|_| self.number()).collect();
                self.line(format!(".irp item{depth}, {}", values.join(", ")));
                self.names.push(format!("\\item{depth}"));
                self.block(depth - 1);
                self.names.pop();
                ".endr".into()
            }
        };
        self.line(line);
    }

    fn conditional(&mut self, test: &str, depth: usize) {
        let head = match self.random.u8(..6) {
            0 => format!("{} symbol{}", self.pick(&[".ifdef", ".ifndef"]), self.random.usize(..2 * SYMBOLS)),
            1 => format!("{} {test}", self.pick(&[".ifeq", ".ifne", ".iflt", ".ifle", ".ifgt", ".ifge"])),
            _ => format!(".if {test}"),
        };
        self.line(head);
        self.block(depth - 1);
        for branch in [format!(".elseif {}", self.expression(2)), ".else".into()] {
            if self.random.bool() {
                self.line(branch);
                self.block(depth - 1);
            }
        }
        self.line(".endif");
    }

    fn call(&mut self) -> String {
        let Some(callee) = self.random.choice(&self.macros).cloned() else {
            return format!("Each {}, {}", self.argument(2), self.argument(1));
        };
        let by_keyword = !callee.takes_rest && self.random.u8(..4) == 0;
        let mut arguments = Vec::new();
        for (index, has_default) in callee.defaults.iter().enumerate() {
            match (*has_default && self.random.bool(), by_keyword) {
                (true, true) => {}
                (true, false) => arguments.push(String::new()),
                (false, true) => arguments.insert(0, format!("p{index}={}", self.argument(2))),
                (false, false) => arguments.push(self.argument(2)),
            }
        }
        if callee.takes_rest {
            arguments.extend((0..self.random.usize(..3)).map(|_| self.argument(1)).collect::<Vec<_>>());
        }
        let name = if self.random.bool() { callee.name.to_lowercase() } else { callee.name };
        format!("{name} {}", arguments.join(self.pick(&[", ", ",", " , "])))
    }

    /// GNU as takes a `=` outside parentheses for that of a keyword argument.
    fn argument(&mut self, depth: usize) -> String {
        let text = self.expression(depth);
        if text.contains('=') { format!("({text})") } else { text }
    }

    /// Divisors and shifts are literals, which no pasted text can turn into 0 or a count past 63.
    fn expression(&mut self, depth: usize) -> String {
        const OPERATORS: [&str; 14] = ["+", "-", "*", "&", "|", "^", "==", "!=", "<", "<=", ">", ">=", "&&", "||"];
        let blank = self.pick(&["", " "]);
        match self.random.u8(..if depth == 0 { 2 } else { 10 }) {
            0 => self.random.choice(&self.names).cloned().unwrap_or_else(|| self.number()),
            1 => self.number(),
            2 => format!("({})", self.expression(depth - 1)),
            3 => format!("{}({})", self.pick(&["-", "~", "!", "+"]), self.expression(depth - 1)),
            4 => {
                let (operator, count) = (self.pick(&["/", "%", "<<", ">>"]), self.random.u8(1..20));
                format!("({}{blank}{operator}{blank}{count})", self.expression(depth - 1))
            }
            5 if let Some(function) = self.random.choice(&self.functions).cloned() => {
                format!("{function}({}, {})", self.argument(depth - 1), self.expression(0))
            }
            _ => {
                let (left, right) = (self.expression(depth - 1), self.expression(depth - 1));
                let blank = if right.starts_with(['+', '-']) { " " } else { blank };
                format!("{left}{blank}{}{blank}{right}", self.pick(&OPERATORS))
            }
        }
    }

    fn number(&mut self) -> String {
        let value = self.random.u32(..) >> self.random.u32(8..32);
        match self.random.u8(..8) {
            // C reads `0x1E+1` as one number, so a hexadecimal one ends in a digit.
            0 | 1 => format!("{:#X}", value & !8),
            2 => format!("0{value:o}"),
            3 => format!("{value:#b}"),
            _ => value.to_string(),
        }
    }
}
