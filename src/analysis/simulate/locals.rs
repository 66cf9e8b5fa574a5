//! Random Rotom programs with locals, arithmetic, loops and procs do in the simulator what their source says.
//!
//! Each part of a program is made as its text and as a closure, which is the reference interpreter.

use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;

use super::{Event, FileNumber, Machine, Place, Question, ScriptFile};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{BankId, FlagId, Game, MessageId, ScriptId, Slot, VarId};
use crate::base::source::{FilePath, MemoryFiles, Source, Symbol};
use crate::formats::text::TextBox;
use crate::languages::asm::{self, Assembler, Environment};
use crate::languages::commands::{Commands, Role, Settings};
use crate::languages::rotom::{Host, Job, NoProject, ScriptTarget, VariableUse};

/// Each command's name, its opcode, and what follows that.
const COMMANDS: [(&str, u16, &str); 18] = [
    ("End", 2, ""),
    ("CompareVarToValue a, b", 17, ".short \\a, \\b"),
    ("CompareVarToVar a, b", 18, ".short \\a, \\b"),
    ("CallCommonScript a", 20, ".short \\a"),
    ("ReturnCommonScript", 21, ""),
    ("GoTo a", 22, ".long \\a - . - 4"),
    ("Call a", 26, ".long \\a - . - 4"),
    ("Return", 27, ""),
    ("GoToIf a, b", 28, ".byte \\a\n.long \\b - . - 4"),
    ("CallIf a, b", 29, ".byte \\a\n.long \\b - . - 4"),
    ("SetFlag a", 30, ".short \\a"),
    ("ClearFlag a", 31, ".short \\a"),
    ("CheckFlag a", 32, ".short \\a"),
    ("AddVar a, b", 38, ".short \\a, \\b"),
    ("SubVar a, b", 39, ".short \\a, \\b"),
    ("SetVarFromValue a, b", 40, ".short \\a, \\b"),
    ("SetVarFromVar a, b", 41, ".short \\a, \\b"),
    ("GetPartyCount a", 375, ".short \\a"),
];
/// The handler of `ScrollBG3` overwrites 0x8004, 0x8005, and 0x8008 to 0x800B.
const OTHER_COMMANDS: &str = "#define FLAG_A 70
#define VAR_4050 0x4050\n#define VAR_4051 0x4051\n#define VAR_4052 0x4052\n#define VAR_401E 0x401E\n#define VAR_8004 0x8004
.macro ScrollBG3 a, b, c, d, e, f\n.short 61\n.byte \\a, \\b, \\c, \\d, \\e, \\f\n.endm
.macro BufferNumber a, b\n.short 213\n.byte \\a\n.short \\b\n.endm\n";
const SHARED: &str =
    "script Shared #1:\n0x4052 = 0x8004\n0x800B = 901\n0x800A = 902\n0x8007 = 903\nReturnCommonScript\nEnd\n";
const SAVED: [u16; 4] = [0x4050, 0x4051, 0x4052, 0x401E];
/// The map's own events test it.
const OF_MAP: u16 = 0x401F;
const PARTY: u16 = 3;
const NUMBERS: [u16; 12] = [0, 1, 2, 3, 7, 0x3FFF, 0x4000, 0x4050, 20000, 0x8004, 0xC001, 0xFFFF];

#[derive(Default)]
struct State {
    locals: Vec<u16>,
    game: BTreeMap<u16, u16>,
    flag: bool,
    shown: Vec<u16>,
}

#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Next,
    Break,
    Continue,
    Return(u16),
}

type Holds = fn(&u16, &u16) -> bool;
type Meaning<T> = Rc<dyn Fn(&mut State) -> T>;
type Part<T> = (String, Meaning<T>);

fn part<T>(text: String, meaning: impl Fn(&mut State) -> T + 'static) -> Part<T> {
    (text, Rc::new(meaning))
}

fn simple(text: String, action: impl Fn(&mut State) + 'static) -> Part<Exit> {
    part(text + "\n", move |state| {
        action(state);
        Exit::Next
    })
}

fn spell(number: u16) -> String {
    let is_variable = matches!(number, 0x4000..=0x411F | 0x8000..=0x800D);
    if is_variable { format!("value({number})") } else { number.to_string() }
}

/// Runs the body with locals of its own.
fn enter(body: &Meaning<Exit>, arguments: Vec<u16>, state: &mut State) -> u16 {
    let outer = std::mem::replace(&mut state.locals, arguments);
    let exit = body(state);
    state.locals = outer;
    if let Exit::Return(value) = exit { value } else { 0 }
}

#[derive(Default)]
struct Generator {
    rng: Rng,
    is_loading: bool,
    /// For each local in scope, whether it may be assigned. The counters of loops may not.
    locals: Vec<bool>,
    /// Each with how many parameters it has.
    procs: Vec<(usize, Meaning<Exit>)>,
    routine: Option<Meaning<Exit>>,
    is_in_loop: bool,
    is_in_proc: bool,
}

impl Generator {
    fn number(&mut self) -> u16 {
        if self.rng.u8(..8) == 0 { self.rng.u16(..) } else { NUMBERS[self.rng.usize(..NUMBERS.len())] }
    }

    fn game_variable(&mut self) -> u16 {
        if !self.is_loading && self.rng.u8(..3) == 0 { 0x8004 } else { SAVED[self.rng.usize(..SAVED.len())] }
    }

    fn variable(&mut self) -> Part<u16> {
        if self.locals.is_empty() || self.rng.u8(..3) == 0 {
            let id = self.game_variable();
            return part(format!("VAR_{id:X}"), move |state| state.game.get(&id).copied().unwrap_or(0));
        }
        let index = self.rng.usize(..self.locals.len());
        part(format!("v{index}"), move |state| state.locals[index])
    }

    fn operand(&mut self, depth: u8) -> Part<u16> {
        if self.rng.u8(..3) > 0 {
            return self.value(depth);
        }
        let number = self.number();
        part(spell(number), move |_| number)
    }

    fn call(&mut self, depth: u8) -> Part<u16> {
        let index = self.rng.usize(..self.procs.len());
        let (count, body) = self.procs[index].clone();
        let (texts, arguments): (Vec<_>, Vec<_>) = (0..count).map(|_| self.operand(depth)).unzip();
        part(format!("P{index}({})", texts.join(", ")), move |state| {
            enter(&body, arguments.iter().map(|argument| argument(state)).collect(), state)
        })
    }

    /// Never numbers alone, whose sum would have to fit.
    fn value(&mut self, depth: u8) -> Part<u16> {
        let below = depth.saturating_sub(1);
        match if depth == 0 { 0 } else { self.rng.u8(..11) } {
            kind @ 1..=4 => {
                let (first, second) = (self.value(below), self.operand(below));
                let ((a, left), (b, right)) = if self.rng.bool() { (first, second) } else { (second, first) };
                match kind % 2 {
                    0 => part(format!("({a} + {b})"), move |state| left(state).wrapping_add(right(state))),
                    _ => part(format!("({a} - {b})"), move |state| left(state).wrapping_sub(right(state))),
                }
            }
            5 => {
                let ((text, value), factor) = (self.value(below), self.number());
                part(format!("({text} * {})", spell(factor)), move |state| value(state).wrapping_mul(factor))
            }
            6 => part("GetPartyCount()".into(), |_| PARTY),
            7 | 8 if !self.procs.is_empty() => self.call(below),
            9 => {
                let (text, holds) = self.comparison(below);
                part(format!("({text})"), move |state| holds(state).into())
            }
            10 => {
                let (text, value) = self.value(below);
                part(format!("(-{text})"), move |state| value(state).wrapping_neg())
            }
            _ => self.variable(),
        }
    }

    fn comparison(&mut self, depth: u8) -> Part<bool> {
        let ((a, left), (b, right)) = (self.value(depth), self.operand(depth));
        let operators: [(&str, Holds); 6] =
            [("<", u16::lt), ("<=", u16::le), (">", u16::gt), (">=", u16::ge), ("==", u16::eq), ("!=", u16::ne)];
        let (symbol, holds) = operators[self.rng.usize(..6)];
        part(format!("{a} {symbol} {b}"), move |state| holds(&left(state), &right(state)))
    }

    fn condition(&mut self, depth: u8) -> Part<bool> {
        match self.rng.u8(..8) {
            0 => part("FLAG_A".into(), |state| state.flag),
            1 | 2 if depth > 0 => {
                let ((a, left), (b, right)) = (self.condition(depth - 1), self.condition(depth - 1));
                match self.rng.bool() {
                    true => part(format!("({a} and not {b})"), move |state| left(state) && !right(state)),
                    false => part(format!("({a} or {b})"), move |state| left(state) || right(state)),
                }
            }
            _ => self.comparison(1),
        }
    }

    fn block(&mut self, depth: u8) -> Part<Exit> {
        let scope = self.locals.len();
        let (texts, statements): (Vec<_>, Vec<_>) =
            (0..self.rng.u8(1..=depth + 2)).map(|_| self.statement(depth)).unzip();
        self.locals.truncate(scope);
        part(texts.concat(), move |state| {
            let exit = statements.iter().map(|statement| statement(state)).find(|exit| *exit != Exit::Next);
            state.locals.truncate(scope);
            exit.unwrap_or(Exit::Next)
        })
    }

    /// The body of a loop, which can read its counter.
    fn loop_body(&mut self, depth: u8) -> Part<Exit> {
        let outer = std::mem::replace(&mut self.is_in_loop, true);
        let body = self.block(depth - 1);
        self.is_in_loop = outer;
        body
    }

    fn assignment(&mut self) -> Part<Exit> {
        let ((text, value), kind) = (self.operand(2), self.rng.usize(..3));
        let (symbol, index) = (["=", "+=", "-="][kind], self.rng.usize(..=self.locals.len()));
        let update = move |old: u16, new: u16| [new, old.wrapping_add(new), old.wrapping_sub(new)][kind];
        if self.locals.get(index) == Some(&true) {
            return simple(format!("v{index} {symbol} {text}"), move |state| {
                state.locals[index] = update(state.locals[index], value(state));
            });
        }
        let id = self.game_variable();
        simple(format!("VAR_{id:X} {symbol} {text}"), move |state| {
            let new = update(state.game.get(&id).copied().unwrap_or(0), value(state));
            state.game.insert(id, new);
        })
    }

    fn counted_loop(&mut self, depth: u8) -> Part<Exit> {
        let (counter, is_inclusive, extra) = (self.locals.len(), self.rng.bool(), self.rng.u16(..3));
        let first = self.number();
        let ((a, first), (b, last)) = if self.rng.bool() {
            (
                part(spell(first), move |_| first),
                part(spell(first.wrapping_add(extra)), move |_| first.wrapping_add(extra)),
            )
        } else {
            let (text, first) = self.variable();
            let last = if extra == 0 { text.clone() } else { format!("{text} + {extra}") };
            ((text, first.clone()), part(last, move |state| first(state).wrapping_add(extra)))
        };
        self.locals.push(false);
        let (text, body) = self.loop_body(depth);
        self.locals.pop();
        part(
            format!("for v{counter} in {a}..{}{b} do\n{text}endfor\n", if is_inclusive { "=" } else { "" }),
            move |state| {
                for value in u32::from(first(state))..u32::from(last(state)) + u32::from(is_inclusive) {
                    state.locals.push(value as u16);
                    let exit = body(state);
                    state.locals.pop();
                    match exit {
                        Exit::Break => break,
                        Exit::Return(_) => return exit,
                        Exit::Next | Exit::Continue => {}
                    }
                }
                Exit::Next
            },
        )
    }

    fn repetition(&mut self, depth: u8) -> Part<Exit> {
        let counter = self.locals.len();
        self.locals.push(false);
        let ((test, holds), (text, body)) = (self.condition(0), self.loop_body(depth));
        let text = format!("var v{counter} = 0\nwhile v{counter} < 2 and {test} do\nv{counter} += 1\n{text}endwhile\n");
        part(text, move |state| {
            state.locals.push(0);
            while state.locals[counter] < 2 && holds(state) {
                state.locals[counter] += 1;
                match body(state) {
                    Exit::Break => break,
                    exit @ Exit::Return(_) => return exit,
                    Exit::Next | Exit::Continue => {}
                }
            }
            Exit::Next
        })
    }

    fn choice(&mut self, depth: u8) -> Part<Exit> {
        let ((subject, value), single, [a, b]) = (self.value(1), self.number(), [self.number(), self.number()]);
        let (range, [(one, first), (two, second)]) = (a.min(b)..=a.max(b), [(); 2].map(|()| self.block(depth - 1)));
        let also = self.rng.bool().then(|| self.number());
        let values = format!("{}..={}", range.start(), range.end())
            + &also.map_or(String::new(), |it| format!(", {}", spell(it)));
        let text = format!("match {subject} with\ncase {values}:\n{one}case {}:\n{two}endmatch\n", spell(single));
        part(text, move |state| match value(state) {
            value if range.contains(&value) || also == Some(value) => first(state),
            value if value == single => second(state),
            _ => Exit::Next,
        })
    }

    fn statement(&mut self, depth: u8) -> Part<Exit> {
        match self.rng.u8(..20) {
            0..=3 if self.locals.len() < 4 => {
                let (text, value) = self.operand(2);
                self.locals.push(true);
                simple(format!("var v{} = {text}", self.locals.len() - 1), move |state| {
                    let value = value(state);
                    state.locals.push(value);
                })
            }
            4..=6 => self.assignment(),
            7 if depth > 0 => {
                let ((test, holds), (a, then), (b, otherwise)) =
                    (self.condition(1), self.block(depth - 1), self.block(depth - 1));
                let text = format!("if {test} then\n{a}else\n{b}endif\n");
                part(text, move |state| if holds(state) { then(state) } else { otherwise(state) })
            }
            8 if depth > 0 => self.counted_loop(depth),
            9 if depth > 0 => self.repetition(depth),
            10 if depth > 0 => self.choice(depth),
            11 if !self.procs.is_empty() => {
                let (text, call) = self.call(1);
                simple(text, move |state| _ = call(state))
            }
            12 if !self.is_loading => simple("CallCommonScript 2000".into(), |state| {
                state.game.insert(0x4052, state.game.get(&0x8004).copied().unwrap_or(0));
            }),
            13 if !self.is_loading => {
                simple("ScrollBG3 0, 0, 0, 0, 0, 0\n0x8004 = 5".into(), |state| _ = state.game.insert(0x8004, 5))
            }
            14 => {
                let (text, holds) = self.condition(1);
                simple(format!("FLAG_A = {text}"), move |state| state.flag = holds(state))
            }
            15 if self.is_in_loop => {
                let (test, holds) = self.condition(0);
                let (word, exit) = if self.rng.bool() { ("break", Exit::Break) } else { ("continue", Exit::Continue) };
                part(
                    format!("if {test} then\n{word}\nendif\n"),
                    move |state| if holds(state) { exit } else { Exit::Next },
                )
            }
            16 if self.is_in_proc => {
                let (text, value) = self.operand(1);
                part(format!("Return {text}\n"), move |state| Exit::Return(value(state)))
            }
            17 if let Some(routine) = self.routine.clone() => {
                simple("Call Routine".into(), move |state| _ = enter(&routine, Vec::new(), state))
            }
            _ if self.locals.is_empty() => self.assignment(),
            _ => {
                let index = self.rng.usize(..self.locals.len());
                // The simulator asks for a command's result only once the script tests it.
                simple(format!("if v{index} then\nendif\nBufferNumber 0, v{index}"), move |state| {
                    state.shown.push(state.locals[index])
                })
            }
        }
    }

    fn program(&mut self) -> Part<Exit> {
        let mut procs = String::new();
        self.is_in_proc = true;
        for index in 0..self.rng.usize(..3) {
            self.locals = vec![true; self.rng.usize(..3)];
            let names: Vec<_> = (0..self.locals.len()).map(|index| format!("v{index}")).collect();
            let ((text, body), (test, holds), (result, value)) = (self.block(1), self.condition(0), self.operand(1));
            procs += &format!(
                "proc P{index}({}):\n{text}if {test} then\nReturn {result}\nendif\nendproc\n",
                names.join(", ")
            );
            let whole = move |state: &mut State| match body(state) {
                Exit::Next if holds(state) => Exit::Return(value(state)),
                exit => exit,
            };
            self.procs.push((names.len(), Rc::new(whole)));
        }
        (self.is_in_proc, self.locals) = (false, Vec::new());
        let (routine, meaning) = self.block(0);
        self.routine = Some(meaning);
        let (main, meaning) = self.block(2);
        // A variable of the map that the script did not name would be free for its locals.
        (format!("{procs}script Main #1:\nVAR_401E = 0\n{main}End\nRoutine:\n{routine}Return\n"), meaning)
    }
}

/// A map whose only script may be run on a transition.
struct Map {
    is_loading: bool,
}

impl Host for Map {
    fn has_headers(&self) -> bool {
        false
    }

    fn headers_defining(&self, _: Symbol) -> Vec<FilePath> {
        Vec::new()
    }

    fn bank(&self) -> Result<BankId, Diagnostic> {
        NoProject.bank()
    }

    fn menu_bank(&self) -> Result<BankId, Diagnostic> {
        NoProject.menu_bank()
    }

    fn message_count(&self, _: BankId) -> Option<usize> {
        None
    }

    fn text_box(&self) -> Result<TextBox<'_>, Diagnostic> {
        NoProject.text_box()
    }

    fn message_id(&self, _: usize) -> Option<MessageId> {
        None
    }

    fn script_id(&self, module: Option<Symbol>, label: Symbol) -> Result<ScriptTarget, Diagnostic> {
        NoProject.script_id(module, label)
    }

    fn slots_run_while_loading(&self) -> Vec<Slot> {
        Vec::from_iter(self.is_loading.then_some(Slot(1)))
    }

    fn variables_of_shared(&self, _: ScriptId) -> Option<VariableUse> {
        Some(VariableUse { reads: vec![VarId(0x8004)], writes: [0x4052, 0x8007, 0x800A, 0x800B].map(VarId).into() })
    }

    fn variables_of_maps(&self) -> Vec<String> {
        vec![OF_MAP.to_string()]
    }
}

struct Watcher {
    shared: ScriptFile,
    shown: Vec<u16>,
}

impl super::Host for Watcher {
    fn event(&mut self, _: Place, event: Event<'_>) {
        if let Event::Command { instruction, values } = event
            && instruction.role() == Some(Role::BufferNumber)
        {
            self.shown.push(values[1] as u16);
        }
    }

    fn answer(&mut self, question: Question) -> Option<u16> {
        (question.command == "GetPartyCount").then_some(PARTY)
    }

    fn shared_script(&mut self, _: Place, _: ScriptId) -> Option<(ScriptFile, Slot)> {
        Some((self.shared.clone(), Slot(1)))
    }
}

#[test]
fn random_programs_agree_with_a_reference_interpreter() {
    let programs: u64 = std::env::var("ROTOM_REPEATS").map_or(600, |count| count.parse().unwrap());
    let macros = COMMANDS.map(|(name, opcode, rest)| format!(".macro {name}\n.short {opcode}\n{rest}\n.endm\n"));
    let files = MemoryFiles::default().with("m.inc", &(macros.concat() + OTHER_COMMANDS));
    let environment = Environment::new(asm::Settings { prelude: vec!["m.inc".into()], ..asm::Settings::default() });
    let commands = &Commands::new(Some(Game::Platinum), &Settings::default(), None, &environment, &files).unwrap();
    let compile = |text: &str, is_loading| {
        let (path, assembler) = (FilePath::new("a.rotom"), Assembler::new(&environment, &files));
        let job = Job { path, assembler, commands, host: &Map { is_loading }, files: &files, records_uses: false };
        job.source(&Source::new(path, text.as_bytes()), &[])
    };
    let shared = ScriptFile { number: FileNumber(1), bytes: compile(SHARED, false).program.bytes.into() };
    let (mut refused, mut shown) = (0, 0);
    for seed in 0..programs {
        let is_loading = seed % 4 == 0;
        let (text, meaning) = Generator { rng: Rng::with_seed(seed), is_loading, ..Generator::default() }.program();
        let compiled = compile(&text, is_loading);
        if let Some(error) = compiled.diagnostics.iter().find(|problem| problem.is_error()) {
            assert_eq!(error.code, Code::OutOfVariables, "seed {seed}: {error:?}\n{text}");
            refused += 1;
            continue;
        }
        let mut expected = State::default();
        meaning(&mut expected);

        let mut watcher = Watcher { shared: shared.clone(), shown: Vec::new() };
        let mut machine = Machine::new(commands, &mut watcher, 1_000_000);
        let outcome = machine.run(&ScriptFile { number: FileNumber(0), bytes: compiled.program.bytes.into() }, Slot(1));
        let changes = machine.changes();
        assert!(outcome.is_ok(), "seed {seed}: {outcome:?}\n{text}");
        let saved = SAVED.map(|id| changes.variables.get(&VarId(id)).map_or(0, |value| value.unwrap_or(PARTY)));
        let flag = changes.flags.get(&FlagId(70)) == Some(&true);
        let expected_saved = SAVED.map(|id| expected.game.get(&id).copied().unwrap_or(0));
        assert_eq!(
            (&watcher.shown, saved, flag),
            (&expected.shown, expected_saved, expected.flag),
            "seed {seed}\n{text}"
        );
        let is_allowed = |id: &VarId| match id.0 {
            0x8000.. => !is_loading,
            id => SAVED.contains(&id) || is_loading && id < OF_MAP,
        };
        assert!(changes.variables.keys().all(is_allowed), "seed {seed}: {changes:?}\n{text}");
        shown += watcher.shown.len() as u64;
    }
    println!("{programs} programs, {refused} of them out of variables, and {shown} values shown");
    assert!(refused * 20 < programs && shown * 4 > programs, "{refused} were refused, and {shown} values were shown");
}
