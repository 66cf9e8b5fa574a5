//! Random structured programs, run by the simulator, do what a direct reading of their source does.

use std::fmt::Write;

use fastrand::Rng;

use super::Script;

const RESULT: u16 = 0x800C;
const VARIABLES: [u16; 3] = [0x8000, 0x8001, RESULT];
const FLAGS: [u16; 2] = [70, 71];
/// Each holds the number of a flag, for the command that serves as a condition.
const FLAG_HOLDERS: [u16; 2] = [0x8008, 0x8009];
/// Each loop counts in a variable of its own, from this one up.
const FIRST_COUNTER: u16 = 0x4080;
const OPERATORS: [&str; 6] = ["<", "==", ">", "<=", ">=", "!="];
const ROUTINES: usize = 5;
const PROGRAMS: usize = 40;

#[derive(Clone, Copy)]
enum Term {
    Value(u16),
    Variable(u16),
    /// A command that writes this flag to the result variable.
    Ask(usize),
}

enum Test {
    Compare(Term, &'static str, Term),
    Bare(Term),
    Flag(usize),
    Not(Box<Test>),
    And(Box<Test>, Box<Test>),
    Or(Box<Test>, Box<Test>),
}

enum Statement {
    Mark(u16),
    Set(u16, u16),
    SetFlag(usize, bool),
    If(Vec<(Test, Vec<Statement>)>, Option<Vec<Statement>>),
    While { counter: u16, test: Test, body: Vec<Statement> },
    Match(Term, Vec<(Vec<Term>, Vec<Statement>)>, Option<Vec<Statement>>),
    Call(usize),
    Jump(usize),
    Break,
    Continue,
}

struct Generator {
    rng: Rng,
    /// A routine only goes to later ones, so every program ends.
    routine: usize,
    marks: u16,
    loops: u16,
}

impl Generator {
    fn some<T>(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.rng.usize(1..=most)).map(|_| make(self)).collect()
    }

    fn variable(&mut self) -> u16 {
        self.rng.choice(VARIABLES).unwrap()
    }

    fn subject(&mut self) -> Term {
        if self.rng.u8(..4) == 0 { Term::Ask(self.rng.usize(..2)) } else { Term::Variable(self.variable()) }
    }

    /// Never the result variable, which a command on the other side would overwrite.
    fn operand(&mut self) -> Term {
        if self.rng.u8(..6) == 0 {
            Term::Variable(VARIABLES[self.rng.usize(..2)])
        } else {
            Term::Value(self.rng.u16(..3))
        }
    }

    fn test(&mut self, depth: u8) -> Test {
        let operator = self.rng.choice(OPERATORS).unwrap();
        match self.rng.u8(..if depth == 0 { 4 } else { 8 }) {
            0 => Test::Compare(self.subject(), operator, self.operand()),
            1 => Test::Compare(self.operand(), operator, self.subject()),
            2 => Test::Bare(self.subject()),
            3 => Test::Flag(self.rng.usize(..2)),
            4 | 5 => Test::Or(Box::new(self.test(depth - 1)), Box::new(self.test(depth - 1))),
            6 => Test::And(Box::new(self.test(depth - 1)), Box::new(self.test(depth - 1))),
            _ => Test::Not(Box::new(self.test(depth - 1))),
        }
    }

    fn transfer(&mut self) -> Option<Statement> {
        let target = self.rng.choice(self.routine + 1..ROUTINES)?;
        Some(if self.rng.u8(..6) == 0 { Statement::Jump(target) } else { Statement::Call(target) })
    }

    fn block(&mut self, depth: u8, in_loop: bool) -> Vec<Statement> {
        self.some(3, |this| this.statement(depth, in_loop))
    }

    fn statement(&mut self, depth: u8, in_loop: bool) -> Statement {
        let inner = |this: &mut Self| this.block(depth.saturating_sub(1), in_loop);
        match self.rng.u8(..if depth == 0 { 7 } else { 14 }) {
            0 | 1 => Statement::Set(self.variable(), self.rng.u16(..3)),
            2 => Statement::SetFlag(self.rng.usize(..2), self.rng.bool()),
            3 if in_loop && self.rng.bool() => Statement::Break,
            3 if in_loop => Statement::Continue,
            4 if let Some(transfer) = self.transfer() => transfer,
            7 | 8 => {
                Statement::If(self.some(3, |this| (this.test(2), inner(this))), self.rng.bool().then(|| inner(self)))
            }
            9 => {
                self.loops += 1;
                Statement::While {
                    counter: FIRST_COUNTER + self.loops,
                    test: self.test(1),
                    body: self.block(depth - 1, true),
                }
            }
            // Only distinct values and no `else` leave it to the callees whether the short form is safe.
            10 | 11 if self.routine + 1 < ROUTINES => {
                let mut values = [0, 1, 2];
                self.rng.shuffle(&mut values);
                let cases = values.map(|value| (vec![Term::Value(value)], self.transfer().into_iter().collect()));
                Statement::Match(self.subject(), cases.into(), None)
            }
            10.. => {
                let cases = self.some(4, |this| match this.transfer().filter(|_| this.rng.u8(..4) > 0) {
                    Some(transfer) => (vec![this.operand()], vec![transfer]),
                    None => (this.some(2, Self::operand), inner(this)),
                });
                Statement::Match(self.subject(), cases, (self.rng.u8(..4) == 0).then(|| inner(self)))
            }
            _ => {
                self.marks += 1;
                Statement::Mark(self.marks)
            }
        }
    }
}

/// How one game spells what the programs use.
struct Printer {
    ask: &'static str,
    program: usize,
}

impl Printer {
    fn term(&self, term: Term) -> String {
        match term {
            Term::Value(number) | Term::Variable(number) => number.to_string(),
            Term::Ask(flag) => format!("{}({})", self.ask, FLAG_HOLDERS[flag]),
        }
    }

    fn test(&self, test: &Test) -> String {
        match test {
            Test::Compare(left, operator, right) => format!("{} {operator} {}", self.term(*left), self.term(*right)),
            Test::Bare(term) => self.term(*term),
            Test::Flag(flag) => format!("FLAG_{flag}"),
            Test::Not(inner) => format!("not {}", self.test(inner)),
            Test::And(left, right) => format!("({} and {})", self.test(left), self.test(right)),
            Test::Or(left, right) => format!("({} or {})", self.test(left), self.test(right)),
        }
    }

    fn block(&self, block: &[Statement]) -> String {
        block.iter().map(|statement| self.statement(statement) + "\n").collect()
    }

    fn statement(&self, statement: &Statement) -> String {
        let last = |word: &str, body: &Option<Vec<_>>| {
            body.as_ref().map_or(String::new(), |body| format!("{word}\n{}", self.block(body)))
        };
        match statement {
            Statement::Mark(mark) => format!("PlaySE {mark}"),
            Statement::Set(variable, value) => format!("SetVar {variable}, {value}"),
            Statement::SetFlag(flag, set) => format!("{}Flag FLAG_{flag}", if *set { "Set" } else { "Clear" }),
            Statement::If(branches, otherwise) => {
                let branch = |(test, body): &(_, Vec<_>)| format!("if {} then\n{}", self.test(test), self.block(body));
                format!(
                    "{}{}endif",
                    branches.iter().map(branch).collect::<Vec<_>>().join("else "),
                    last("else", otherwise)
                )
            }
            Statement::While { counter, test, body } => format!(
                "SetVar {counter}, 0\nwhile {counter} < 3 and {} do\nAddVar {counter}, 1\n{}endwhile",
                self.test(test),
                self.block(body)
            ),
            Statement::Match(subject, cases, otherwise) => {
                let case = |(values, body): &(Vec<_>, Vec<_>)| {
                    let values: Vec<_> = values.iter().map(|value| self.term(*value)).collect();
                    format!("case {}:\n{}", values.join(", "), self.block(body))
                };
                let cases: String = cases.iter().map(case).collect();
                format!("match {} with\n{cases}{}endmatch", self.term(*subject), last("else:", otherwise))
            }
            Statement::Call(routine) => format!("Call R{}_{routine}", self.program),
            Statement::Jump(routine) => format!("Jump R{}_{routine}", self.program),
            Statement::Break => "break".into(),
            Statement::Continue => "continue".into(),
        }
    }
}

enum Exit {
    Break,
    Continue,
    Return,
}

#[derive(Default)]
struct Reading {
    variables: std::collections::HashMap<u16, u16>,
    flags: [bool; 2],
    marks: Vec<u64>,
}

impl Reading {
    fn term(&mut self, term: Term) -> u16 {
        match term {
            Term::Value(value) => value,
            Term::Variable(variable) => self.variables.get(&variable).copied().unwrap_or(0),
            Term::Ask(flag) => {
                self.variables.insert(RESULT, self.flags[flag].into());
                self.flags[flag].into()
            }
        }
    }

    fn test(&mut self, test: &Test) -> bool {
        match test {
            Test::Compare(left, operator, right) => {
                let (a, b) = (self.term(*left), self.term(*right));
                [a < b, a == b, a > b, a <= b, a >= b, a != b]
                    [OPERATORS.iter().position(|one| one == operator).unwrap()]
            }
            Test::Bare(term) => self.term(*term) != 0,
            Test::Flag(flag) => self.flags[*flag],
            Test::Not(inner) => !self.test(inner),
            Test::And(left, right) => self.test(left) && self.test(right),
            Test::Or(left, right) => self.test(left) || self.test(right),
        }
    }

    fn run(&mut self, block: &[Statement], routines: &[Vec<Statement>]) -> Result<(), Exit> {
        for statement in block {
            match statement {
                Statement::Mark(mark) => self.marks.push((*mark).into()),
                Statement::Set(variable, value) => _ = self.variables.insert(*variable, *value),
                Statement::SetFlag(flag, set) => self.flags[*flag] = *set,
                Statement::If(branches, otherwise) => {
                    let taken = branches.iter().find(|(test, _)| self.test(test)).map(|(_, body)| body);
                    taken.or(otherwise.as_ref()).map_or(Ok(()), |body| self.run(body, routines))?;
                }
                Statement::While { test, body, .. } => {
                    for _ in 0..3 {
                        match self.test(test).then(|| self.run(body, routines)) {
                            None | Some(Err(Exit::Break)) => break,
                            Some(Err(Exit::Return)) => return Err(Exit::Return),
                            Some(Ok(()) | Err(Exit::Continue)) => {}
                        }
                    }
                }
                Statement::Match(subject, cases, otherwise) => {
                    let subject = self.term(*subject);
                    let taken =
                        cases.iter().find(|(values, _)| values.iter().any(|value| self.term(*value) == subject));
                    taken
                        .map(|(_, body)| body)
                        .or(otherwise.as_ref())
                        .map_or(Ok(()), |body| self.run(body, routines))?;
                }
                Statement::Call(routine) => _ = self.run(&routines[*routine], routines),
                Statement::Jump(routine) => return self.run(&routines[*routine], routines).and(Err(Exit::Return)),
                Statement::Break => return Err(Exit::Break),
                Statement::Continue => return Err(Exit::Continue),
            }
        }
        Ok(())
    }
}

/// One file of many programs, and the marks that it should leave. After each program come its variables.
fn programs(seed: u64, ask: &'static str) -> (String, Vec<u64>) {
    let mut generator = Generator { rng: Rng::with_seed(seed), routine: 0, marks: 0, loops: 0 };
    let (mut main, mut code, mut reading) = (String::from("script Main #1:\n"), String::new(), Reading::default());
    for (index, (flag, holder)) in FLAGS.iter().zip(FLAG_HOLDERS).enumerate() {
        writeln!(main, "alias {flag} as FLAG_{index}\nSetVar {holder}, FLAG_{index}").unwrap();
    }
    for program in 0..PROGRAMS {
        generator.loops = 0;
        let routines = [2, 2, 1, 0, 0].map(|depth| {
            let body = generator.block(depth, false);
            generator.routine = (generator.routine + 1) % ROUTINES;
            body
        });
        for (index, body) in routines.iter().enumerate() {
            writeln!(code, "R{program}_{index}:\n{}Return", Printer { ask, program }.block(body)).unwrap();
        }
        _ = reading.run(&routines[0], &routines);
        writeln!(main, "Call R{program}_0").unwrap();
        for variable in VARIABLES {
            writeln!(main, "PlaySE {variable}").unwrap();
            let value = reading.term(Term::Variable(variable));
            reading.marks.push(value.into());
        }
    }
    (format!("{main}End\n{code}"), reading.marks)
}

#[test]
fn random_programs_behave_as_their_source_says() {
    for (script, ask, seeds) in
        [(Script::platinum(), "CheckFlagFromVar", 0..8), (Script::heartgold(), "CheckFlagVar", 8..16)]
    {
        for seed in seeds {
            let (source, expected) = programs(seed, ask);
            let run = script.tree.write(&script.path(), &source).ok(&[
                "run",
                &script.path(),
                "--slot",
                "1",
                "--message-format",
                "json",
            ]);
            let events = run.stdout.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
            let marks: Vec<_> = events
                .filter(|event| event["name"] == "PlaySE")
                .map(|event| event["operands"][0].as_u64().unwrap())
                .collect();
            assert!(marks == expected, "seed {seed}:\n{source}\n{marks:?}\n{expected:?}");
        }
    }
}
