//! The public reader and writer.

use fastrand::Rng;
use rotom_build::osb::{self, *};

use super::{VECTORS, comparison, file, integer, records};

fn opcode(opcode: u8) -> Vec<Record> {
    records([RecordKind::Opcode { opcode, values: vec![] }])
}

fn described() -> [Vec<Record>; 6] {
    let stored = |value, format| Argument::Integer { value, format };
    let variable = |name: &str| Argument::Variable(name.into());
    let pieces = vec![Piece::Literal("Hi ".into()), Piece::Variable("n".into()), Piece::Color("red".into())];
    let is_two = |left, body| Branch { test: comparison(integer(left), Method::Equal, integer(2)), body };
    let test = Chain {
        first: comparison(variable("x"), Method::Less, integer(5)),
        rest: vec![(Logic::Or, comparison(variable("y"), Method::Equal, Argument::Boolean(true)))],
    };
    let end = records([RecordKind::NamedOpcodeWithArguments { name: "End".into(), arguments: vec![] }]);
    let parameters = vec![Parameter { name: String::new(), value: stored(0x010203, IntegerFormat::Int24Be) }];
    [
        records([
            RecordKind::Version { major: 2, minor: 0, patch: 0 },
            RecordKind::Opcode { opcode: 5, values: vec![127, 128, 300, 32767] },
        ]),
        records([RecordKind::NamedOpcodeWithArguments {
            name: "SetVar".into(),
            arguments: vec![stored(0x800C, IntegerFormat::Int16Le), stored(-10, IntegerFormat::Int64Le)],
        }]),
        records([RecordKind::Dialogue { speaker: "A".into(), text: Argument::LongText(pieces) }]),
        records([RecordKind::If {
            branches: vec![is_two(1, opcode(10)), is_two(2, opcode(11))],
            otherwise: Some(opcode(12)),
        }]),
        records([RecordKind::FlagCheck { branches: vec![Branch { test, body: end }], otherwise: Some(vec![]) }]),
        records([
            RecordKind::Tree { tree_type: 0, body: opcode(1) },
            RecordKind::LoadMap { map: integer(9), state: Argument::Null, unknown: Argument::Null, body: vec![] },
            RecordKind::SetVariable { name: "v".into(), value: Argument::Call(Call { name: "f".into(), parameters }) },
        ]),
    ]
}

#[test]
fn the_vectors_decode_as_described_and_encode_to_the_same_bytes() {
    for (vector, meaning) in VECTORS.into_iter().zip(described()) {
        assert_eq!(osb::read(&file(vector)).unwrap(), meaning, "{vector}");
        assert_eq!(osb::write(&meaning).unwrap(), file(vector), "{vector}");
    }
}

#[test]
fn each_integer_format_has_its_own_order_and_sign() {
    let cases = [
        ("70 FF", 0xFF),
        ("71 01FF", 0xFF01),
        ("72 FF01", 0xFF01),
        ("73 0102FF", 0xFF0201),
        ("74 FF0201", 0xFF0201),
        ("75 FEFFFFFF", -2),
        ("76 FFFFFFFE", -2),
        ("7E 0000000000000080", i64::MIN),
    ];
    for (stored, expected) in cases {
        let read = osb::read(&file(&format!("8F 00 {stored}"))).unwrap();
        let RecordKind::SetVariable { value: Argument::Integer { value, .. }, .. } = read[0].kind else {
            panic!("{read:?}")
        };
        assert_eq!(value, expected, "{stored}");
    }
}

#[test]
fn walking_visits_nested_records_in_file_order() {
    let read = osb::read(&file(VECTORS[3])).unwrap();
    assert_eq!(osb::walk(&read).map(|record| record.offset).collect::<Vec<_>>(), [4, 15, 27, 34]);
}

#[test]
fn a_malformed_file_is_refused_with_the_offset_of_the_fault() {
    let cases = [
        ("09", 4, "not an opcode"),
        ("80", 4, "reserved"),
        ("8F 6100 66", 7, "not an argument type"),
        ("8F 6100 65 B0", 8, "not a piece"),
        ("8F 6100 65 A0 00", 10, "file ends"),
        ("72 4142", 5, "inside a string"),
        ("72 41FF00 00", 6, "UTF-8"),
        ("70 01 01 80", 8, "second byte"),
        ("04 6F 06 6F", 6, "comparison method"),
        ("05 00", 5, "no conditions"),
        ("05 02 6F006F 02", 9, "logical operator"),
        ("06 00 FFFFFFFF", 6, "claims -1 bytes"),
        ("06 00 FFFFFF7F", 6, "claims 2147483647 bytes"),
        ("06 00 06000000 06 00 03000000 700100", 12, "enclosing block has 0 left"),
        ("06 00 02000000 7001 00", 12, "enclosing block ends"),
    ];
    for (hex, offset, words) in cases {
        let error = osb::read(&file(hex)).unwrap_err();
        assert!(error.offset() == offset && error.to_string().contains(words), "{hex}: {error}");
    }
    assert_eq!(osb::read(b"OSL").unwrap_err().offset(), 0);
}

#[test]
fn nesting_and_size_are_bounded() {
    let calls = |depth| file(&format!("8F 00 {} 6F", "6B 00 01 00".repeat(depth)));
    let trees = |depth: u32| {
        let headers = (0..depth).rev().map(|inside| format!("06 00 {:08X}", (6 * inside).swap_bytes()));
        file(&headers.collect::<String>())
    };
    for (deepest, too_deep) in [(calls(256), calls(100_000)), (trees(256), trees(257))] {
        assert_eq!(osb::write(&osb::read(&deepest).unwrap()).unwrap(), deepest);
        assert!(osb::read(&too_deep).unwrap_err().to_string().contains("more than 256 deep"));
    }
    let long = [file(""), vec![0; 16 << 20]].concat();
    assert!(osb::read(&long).unwrap_err().to_string().contains("16 MiB"));
}

#[test]
fn the_writer_refuses_what_the_format_cannot_hold() {
    let set = |value| RecordKind::SetVariable { name: "v".into(), value };
    let branch = Branch { test: comparison(Argument::Null, Method::Equal, Argument::Null), body: vec![] };
    let cases = [
        (RecordKind::Opcode { opcode: 1, values: vec![0x8000] }, "0x7FFF"),
        (RecordKind::Opcode { opcode: 1, values: vec![0; 256] }, "255 arguments"),
        (set(Argument::Text("a\0b".into())), "zero byte"),
        (set(Argument::Integer { value: -1, format: IntegerFormat::Int16Le }), "does not fit"),
        (RecordKind::If { branches: vec![], otherwise: None }, "1 to 128"),
        (RecordKind::If { branches: vec![branch; 129], otherwise: None }, "1 to 128"),
        (
            (0..257).fold(set(Argument::Null), |inner, _| RecordKind::Tree { tree_type: 0, body: records([inner]) }),
            "deep",
        ),
    ];
    for (kind, words) in cases {
        let error = osb::write(&records([kind])).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn random_records_survive_writing_and_reading() {
    for seed in 0..300 {
        let original = Random(Rng::with_seed(seed)).block(3);
        let bytes = osb::write(&original).unwrap();
        let read = osb::read(&bytes).unwrap();
        assert_eq!(read, original, "seed {seed}");
        assert_eq!(osb::write(&read).unwrap(), bytes, "seed {seed}");
    }
}

#[test]
fn a_prefix_decodes_only_where_a_record_ends() {
    let random = (0..40).map(|seed| osb::write(&Random(Rng::with_seed(seed)).block(2)).unwrap());
    for bytes in random.chain(VECTORS.map(file)) {
        let whole = osb::read(&bytes).unwrap();
        for length in 0..bytes.len() {
            match (osb::read(&bytes[..length]), whole.iter().position(|record| record.offset == length)) {
                (Ok(read), Some(count)) => assert_eq!(read, whole[..count]),
                (Err(error), None) => assert!(error.offset() <= length, "{error}"),
                (outcome, _) => panic!("{length} bytes of {bytes:02X?}: {outcome:?}"),
            }
        }
    }
}

struct Random(Rng);

impl Random {
    fn several<T>(&mut self, least: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.0.usize(least..4)).map(|_| make(self)).collect()
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())].clone()
    }

    fn word(&mut self) -> String {
        self.pick(&["", " ", "tide", "Café ♂", "two\nlines"]).into()
    }

    fn call(&mut self, depth: u32) -> Call {
        Call {
            name: self.word(),
            parameters: self.several(0, |it| Parameter { name: it.word(), value: it.argument(depth) }),
        }
    }

    fn argument(&mut self, depth: u32) -> Argument {
        use IntegerFormat::*;
        match self.0.u8(..if depth == 0 { 7 } else { 8 }) {
            0 => self.pick(&[Argument::Label, Argument::Parameter, Argument::Text, Argument::Variable])(self.word()),
            1 => {
                let pieces = self.several(0, |it| it.pick(&[Piece::Literal, Piece::Variable, Piece::Color])(it.word()));
                self.pick(&[Argument::LongLabel, Argument::LongParameter, Argument::LongText])(pieces)
            }
            2 => self.pick(&[Argument::Null, Argument::Boolean(false), Argument::Boolean(true)]),
            3 => Argument::Float(self.0.f32() - 0.5),
            4 => Argument::Integer { value: self.0.i64(..), format: Int64Le },
            5 => Argument::Integer { value: self.0.i32(..).into(), format: self.pick(&[Int32Le, Int32Be]) },
            6 => {
                let (format, bits) =
                    self.pick(&[(Int8, 8), (Int16Le, 16), (Int16Be, 16), (Int24Le, 24), (Int24Be, 24)]);
                Argument::Integer { value: self.0.i64(0..1 << bits), format }
            }
            _ => Argument::Call(self.call(depth - 1)),
        }
    }

    fn comparison(&mut self) -> Comparison {
        use Method::*;
        comparison(
            self.argument(1),
            self.pick(&[Equal, NotEqual, Less, Greater, LessOrEqual, GreaterOrEqual]),
            self.argument(1),
        )
    }

    fn chain(&mut self) -> Chain {
        Chain {
            first: self.comparison(),
            rest: self.several(0, |it| (it.pick(&[Logic::And, Logic::Or]), it.comparison())),
        }
    }

    fn block(&mut self, depth: u32) -> Vec<Record> {
        self.several(0, |it| it.record(depth).into())
    }

    fn record(&mut self, depth: u32) -> RecordKind {
        let (name, opcode, value) = (self.word(), self.0.u8(..), self.argument(2));
        let values = self.several(0, |it| it.0.u16(..0x8000) >> it.0.u8(..10));
        let arguments = self.several(0, |it| it.argument(2));
        match self.0.u8(..if depth == 0 { 9 } else { 13 }) {
            0 => RecordKind::Version { major: opcode, minor: 1, patch: 2 },
            1 => RecordKind::Dialogue { speaker: name, text: value },
            2 => RecordKind::VariableDialogue { variable: name, text: value },
            3 => RecordKind::Call(self.call(2)),
            4 => RecordKind::Opcode { opcode, values },
            5 => RecordKind::OpcodeWithArguments { opcode, arguments },
            6 => RecordKind::NamedOpcode { name, values },
            7 => RecordKind::NamedOpcodeWithArguments { name, arguments },
            8 => RecordKind::SetVariable { name, value },
            9 => RecordKind::If {
                branches: self.several(1, |it| Branch { test: it.comparison(), body: it.block(depth - 1) }),
                otherwise: self.0.bool().then(|| self.block(depth - 1)),
            },
            10 => RecordKind::FlagCheck {
                branches: self.several(1, |it| Branch { test: it.chain(), body: it.block(depth - 1) }),
                otherwise: self.0.bool().then(|| self.block(depth - 1)),
            },
            11 => RecordKind::Tree { tree_type: opcode, body: self.block(depth - 1) },
            _ => RecordKind::LoadMap {
                map: value,
                state: self.argument(0),
                unknown: self.argument(0),
                body: self.block(depth - 1),
            },
        }
    }
}
