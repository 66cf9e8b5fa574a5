//! Random trees that use every form of the syntax, for round-trip tests. They need not compile.

use fastrand::Rng;

use super::*;

pub(crate) fn file(seed: u64) -> Block {
    Random(Rng::with_seed(seed)).block(3, true)
}

struct Random(Rng);

impl Random {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }

    fn several<T>(&mut self, least: usize, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.0.usize(least..=most)).map(|_| make(self)).collect()
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.0.bool().then(|| make(self))
    }

    fn name(&mut self) -> Name {
        self.pick(&["x", "_00C3", "Pier_Talk", "FLAG_MET", "Café", "Mr.Mime?", "Farfetch’d", "iffy"]).into()
    }

    fn call(&mut self, depth: u32) -> Call {
        Call { name: self.name(), arguments: self.several(0, 3, |random| random.expr(depth)) }
    }

    fn movements(&mut self) -> Block {
        self.several(0, 3, |random| StatementKind::Command(random.call(0)).into())
    }

    fn expr(&mut self, depth: u32) -> Expr {
        match self.0.u8(..if depth == 0 { 7 } else { 13 }) {
            0 => Expr::number(self.0.i64(-70_000..70_000), Radix::Decimal),
            1 => Expr::number(self.0.i64(0..0x1000), Radix::Hex(self.pick(&[0, 4]))),
            2 => ExprKind::Bool(self.0.bool()).into(),
            3 => ExprKind::Text(self.pick(&["", "Ahoy // there", "a \\\"b\\n", "one\n    two"]).into()).into(),
            4 => ExprKind::External { module: self.pick(&["Shared", "0211"]).into(), label: self.name() }.into(),
            5 | 6 => Expr::name(self.name().symbol),
            7 => ExprKind::Call(Box::new(self.call(depth - 1))).into(),
            8 => ExprKind::Action(self.movements()).into(),
            9 => Expr::unary(self.pick(&[UnaryOp::Negate, UnaryOp::Complement, UnaryOp::Not]), self.expr(depth - 1)),
            _ => Expr::binary(self.pick(&BinaryOp::ALL).0, self.expr(depth - 1), self.expr(depth - 1)),
        }
    }

    fn entry(&mut self) -> MenuEntry {
        MenuEntry { text: self.expr(1), hover: self.maybe(|random| random.expr(1)), target: self.name() }
    }

    fn branch(&mut self, depth: u32) -> Branch {
        Branch { condition: self.expr(3), body: self.block(depth, false) }
    }

    fn block(&mut self, depth: u32, top: bool) -> Block {
        let mut block = Block::new();
        for _ in 0..self.0.usize(..if top { 16 } else { 4 }) {
            let kind = if top && self.0.bool() { self.declaration() } else { self.statement(depth) };
            let commented = !kind.is_trivia() && self.0.u8(..5) == 0;
            block.push(kind.into());
            if commented {
                block.push(StatementKind::Comment { text: "// after".into(), trailing: true }.into());
            }
        }
        block
    }

    fn declaration(&mut self) -> StatementKind {
        match self.0.u8(..11) {
            0 => StatementKind::Include { path: "constants/items.h".into(), angled: self.0.bool() },
            1 => StatementKind::Define {
                name: "LIMIT".into(),
                parameters: self.maybe(|random| random.several(0, 2, |_| "a".into())),
                body: self.pick(&["", "3", "(a + 1) << 2"]).into(),
            },
            2 => StatementKind::Action { name: self.name(), body: self.movements() },
            3 => StatementKind::Pragma(Pragma::TableMarkers(self.0.u8(..3))),
            4 => StatementKind::Pragma(Pragma::Table("res/table.h".into())),
            5 => StatementKind::Pragma(if self.0.bool() { Pragma::NoFinalPadding } else { Pragma::Unaligned }),
            6 => StatementKind::Pragma(Pragma::Align(self.expr(0))),
            7 => StatementKind::Pragma(Pragma::ConvertedFrom { file: "pier.s".into(), hash: "0f3a".into() }),
            _ => {
                let slots = self.several(1, 3, |random| {
                    let first = random.0.u32(1..900);
                    Slots::new(first, first + random.0.u32(..2))
                });
                StatementKind::Script { name: self.name(), slots }
            }
        }
    }

    fn statement(&mut self, depth: u32) -> StatementKind {
        match self.0.u8(..if depth == 0 { 10 } else { 14 }) {
            0 => StatementKind::Blank,
            1 => StatementKind::Comment { text: self.pick(&["// note", "/* a\n b */"]).into(), trailing: false },
            2 => StatementKind::Alias { value: self.expr(2), name: self.name() },
            3 => StatementKind::Label(self.name()),
            4 if self.0.bool() => StatementKind::Break,
            4 => StatementKind::Continue,
            5 => {
                let values = self.several(1, 3, |random| random.expr(1));
                StatementKind::Pragma(Pragma::Data { size: self.pick(&DataSize::ALL), values })
            }
            6..=9 => StatementKind::Command(self.call(2)),
            10 => StatementKind::If {
                branches: self.several(1, 3, |random| random.branch(depth - 1)),
                otherwise: self.maybe(|random| random.block(depth - 1, false)),
            },
            11 => StatementKind::While(self.branch(depth - 1)),
            12 => StatementKind::Match(Box::new(Match {
                subject: self.expr(1),
                preface: self.several(0, 1, |_| StatementKind::Blank.into()),
                cases: self.several(0, 3, |random| Case {
                    values: random.several(1, 3, |random| random.expr(1)),
                    body: random.block(depth - 1, false),
                }),
                otherwise: self.maybe(|random| random.block(depth - 1, false)),
            })),
            _ => StatementKind::Menu(Box::new(Menu {
                global: self.0.bool(),
                entries: self.several(0, 3, Self::entry),
                modifiers: self.several(0, 2, |random| match random.0.bool() {
                    true => Modifier::Plain(random.call(1)),
                    false => Modifier::CancelEntry(random.entry()),
                }),
            })),
        }
    }
}
