//! Bytes to records.

use super::{
    Argument, Branch, Call, Chain, Comparison, Error, HAS_ELSE, IntegerFormat, Logic, MAGIC, MAX_BYTES, MAX_DEPTH,
    Method, Parameter, Piece, Record, RecordKind,
};

/// The records of a whole file.
///
/// # Errors
///
/// The file is truncated or malformed, nests more than 256 deep, or is longer than 16 MiB.
pub fn read(bytes: &[u8]) -> Result<Vec<Record>, Error> {
    if !bytes.starts_with(MAGIC) {
        return Err(Error::new(0, "This is not an OSB file: it does not start with 'OSLI'"));
    }
    if bytes.len() > MAX_BYTES {
        return Err(Error::too_long());
    }
    Reader { bytes, at: MAGIC.len(), depth: 0, within: "file" }.records()
}

type Branches<Test> = (Vec<Branch<Test>>, Option<Vec<Record>>);

struct Reader<'a> {
    /// From the start of the file to the end of the innermost block.
    bytes: &'a [u8],
    at: usize,
    depth: usize,
    within: &'static str,
}

impl<'a> Reader<'a> {
    fn records(&mut self) -> Result<Vec<Record>, Error> {
        let mut records = Vec::new();
        while self.at < self.bytes.len() {
            records.push(Record { offset: self.at, kind: self.record()? });
        }
        Ok(records)
    }

    // Records that hold blocks are kept apart from the rest, so that each level takes little stack.
    fn record(&mut self) -> Result<RecordKind, Error> {
        match self.byte("a record")? {
            0x04 => self.branches(Self::comparison).map(|(branches, otherwise)| RecordKind::If { branches, otherwise }),
            0x05 => {
                self.branches(Self::chain).map(|(branches, otherwise)| RecordKind::FlagCheck { branches, otherwise })
            }
            0x06 => Ok(RecordKind::Tree { tree_type: self.byte("a tree's type")?, body: self.block()? }),
            0x07 => self.load_map(),
            opcode => self.flat_record(opcode),
        }
    }

    fn load_map(&mut self) -> Result<RecordKind, Error> {
        let (map, state, unknown) = (self.argument()?, self.argument()?, self.argument()?);
        Ok(RecordKind::LoadMap { map, state, unknown, body: self.block()? })
    }

    fn flat_record(&mut self, opcode: u8) -> Result<RecordKind, Error> {
        Ok(match opcode {
            0x00 => {
                let [major, minor, patch] = self.array("a version")?;
                RecordKind::Version { major, minor, patch }
            }
            0x01 => RecordKind::Dialogue { speaker: self.string()?, text: self.argument()? },
            0x02 => RecordKind::VariableDialogue { variable: self.string()?, text: self.argument()? },
            0x03 => RecordKind::Call(self.call()?),
            0x70 => RecordKind::Opcode { opcode: self.byte("a command's number")?, values: self.list(Self::varint)? },
            0x71 => RecordKind::OpcodeWithArguments {
                opcode: self.byte("a command's number")?,
                arguments: self.list(Self::argument)?,
            },
            0x72 => RecordKind::NamedOpcode { name: self.string()?, values: self.list(Self::varint)? },
            0x73 => {
                RecordKind::NamedOpcodeWithArguments { name: self.string()?, arguments: self.list(Self::argument)? }
            }
            0x8F => RecordKind::SetVariable { name: self.string()?, value: self.argument()? },
            0x80..=0x82 => {
                return Err(Error::new(self.at - 1, format!("Opcode {opcode:02X} is reserved and has no layout yet")));
            }
            _ => return Err(self.unknown("an opcode")),
        })
    }

    fn branches<Test>(&mut self, test: fn(&mut Self) -> Result<Test, Error>) -> Result<Branches<Test>, Error> {
        let first = test(self)?;
        let flags = self.byte("a branch count")?;
        let mut branches = vec![Branch { test: first, body: self.block()? }];
        for _ in 0..flags & !HAS_ELSE {
            branches.push(Branch { test: test(self)?, body: self.block()? });
        }
        Ok((branches, (flags & HAS_ELSE != 0).then(|| self.block()).transpose()?))
    }

    fn chain(&mut self) -> Result<Chain, Error> {
        let count = self.byte("a condition count")?;
        if count == 0 {
            return Err(Error::new(self.at - 1, "A flag check has no conditions"));
        }
        let first = self.comparison()?;
        let link = |_| Ok((self.one_of(&[Logic::And, Logic::Or], "a logical operator")?, self.comparison()?));
        Ok(Chain { first, rest: (1..count).map(link).collect::<Result<_, _>>()? })
    }

    fn comparison(&mut self) -> Result<Comparison, Error> {
        let left = self.argument()?;
        Ok(Comparison { left, method: self.one_of(&Method::ALL, "a comparison method")?, right: self.argument()? })
    }

    fn block(&mut self) -> Result<Vec<Record>, Error> {
        let start = self.at;
        let claimed = i32::from_le_bytes(self.array("a block's length")?);
        let room = self.bytes.len() - self.at;
        let Some(length) = usize::try_from(claimed).ok().filter(|length| *length <= room) else {
            return Err(Error::new(
                start,
                format!("A block claims {claimed} bytes, and the {} has {room} left", self.within),
            ));
        };
        let bytes = &self.bytes[..self.at + length];
        let mut inner = Reader { bytes, at: self.at, depth: self.deeper()?, within: "enclosing block" };
        self.at += length;
        inner.records()
    }

    fn call(&mut self) -> Result<Call, Error> {
        let name = self.string()?;
        self.depth = self.deeper()?;
        let parameters = self.list(|this| Ok(Parameter { name: this.string()?, value: this.argument()? }))?;
        self.depth -= 1;
        Ok(Call { name, parameters })
    }

    fn deeper(&self) -> Result<usize, Error> {
        if self.depth < MAX_DEPTH { Ok(self.depth + 1) } else { Err(Error::too_deep(self.at)) }
    }

    fn argument(&mut self) -> Result<Argument, Error> {
        match self.byte("an argument")? {
            0x6B => self.call().map(Argument::Call),
            tag => self.flat_argument(tag),
        }
    }

    fn flat_argument(&mut self, tag: u8) -> Result<Argument, Error> {
        match tag {
            0x60 => self.string().map(Argument::Label),
            0x61 => self.string().map(Argument::Parameter),
            0x62 => self.string().map(Argument::Text),
            0x63 => self.pieces().map(Argument::LongLabel),
            0x64 => self.pieces().map(Argument::LongParameter),
            0x65 => self.pieces().map(Argument::LongText),
            0x6A => Ok(Argument::Boolean(self.byte("a boolean")? != 0)),
            0x6C => self.string().map(Argument::Variable),
            0x6F => Ok(Argument::Null),
            0x7F => Ok(Argument::Float(f32::from_le_bytes(self.array("a float")?))),
            _ => match IntegerFormat::ALL.into_iter().find(|format| *format as u8 == tag) {
                Some(format) => self.integer(format),
                None => Err(self.unknown("an argument type")),
            },
        }
    }

    fn integer(&mut self, format: IntegerFormat) -> Result<Argument, Error> {
        let bytes = self.take(format.size(), "an integer")?.iter();
        let shift_in = |bits: i64, byte: &u8| bits << 8 | i64::from(*byte);
        let bits = if format.is_big_endian() { bytes.fold(0, shift_in) } else { bytes.rfold(0, shift_in) };
        Ok(Argument::Integer { value: format.narrow(bits), format })
    }

    fn pieces(&mut self) -> Result<Vec<Piece>, Error> {
        let mut pieces = Vec::new();
        loop {
            let piece = match self.byte("the rest of a long argument")? {
                0xA0 => Piece::Literal,
                0xA1 => Piece::Variable,
                0xA2 => Piece::Color,
                0xAF => return Ok(pieces),
                _ => return Err(self.unknown("a piece of a long argument")),
            };
            pieces.push(piece(self.string()?));
        }
    }

    fn varint(&mut self) -> Result<u16, Error> {
        let low = u16::from(self.byte("a value")?);
        Ok(if low < 0x80 { low } else { low & 0x7F | u16::from(self.byte("a value's second byte")?) << 7 })
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let mut items = Vec::new();
        for _ in 0..self.byte("an argument count")? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn string(&mut self) -> Result<String, Error> {
        let (start, rest) = (self.at, &self.bytes[self.at..]);
        let Some(length) = rest.iter().position(|byte| *byte == 0) else {
            return Err(Error::new(start, format!("The {} ends inside a string", self.within)));
        };
        self.at += length + 1;
        let text = str::from_utf8(&rest[..length]);
        text.map(str::to_owned).map_err(|error| Error::new(start + error.valid_up_to(), "A string is not valid UTF-8"))
    }

    fn one_of<T: Copy>(&mut self, choices: &[T], what: &str) -> Result<T, Error> {
        choices.get(usize::from(self.byte(what)?)).copied().ok_or_else(|| self.unknown(what))
    }

    /// About the byte just read.
    fn unknown(&self, what: &str) -> Error {
        Error::new(self.at - 1, format!("Byte {:02X} is not {what}", self.bytes[self.at - 1]))
    }

    fn byte(&mut self, what: &str) -> Result<u8, Error> {
        self.array(what).map(|[byte]| byte)
    }

    fn array<const N: usize>(&mut self, what: &str) -> Result<[u8; N], Error> {
        self.take(N, what).map(|bytes| std::array::from_fn(|index| bytes[index]))
    }

    fn take(&mut self, count: usize, what: &str) -> Result<&'a [u8], Error> {
        let Some(bytes) = self.bytes.get(self.at..self.at + count) else {
            return Err(Error::new(self.at, format!("The {} ends where {what} should be", self.within)));
        };
        self.at += count;
        Ok(bytes)
    }
}
