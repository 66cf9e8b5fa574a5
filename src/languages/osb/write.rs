//! Records to bytes.

use super::{
    Argument, Branch, Call, Chain, Comparison, Error, HAS_ELSE, IntegerFormat, MAGIC, MAX_BYTES, MAX_DEPTH, Piece,
    Record, RecordKind,
};

/// A whole file that holds `records`. A version record is written only if it is among them.
///
/// # Errors
///
/// A record holds what the format cannot: a zero byte in a string, an integer outside its format,
/// more than 255 arguments or conditions, no branch or more than 128. Or the file would pass a
/// limit of [`read`](super::read).
pub fn write(records: &[Record]) -> Result<Vec<u8>, Error> {
    let mut writer = Writer { bytes: MAGIC.to_vec(), depth: 0, offset: 0 };
    writer.records(records)?;
    Ok(writer.bytes)
}

type Written = Result<(), Error>;

struct Writer {
    bytes: Vec<u8>,
    depth: usize,
    /// Of the record being written.
    offset: usize,
}

impl Writer {
    fn records(&mut self, records: &[Record]) -> Written {
        let enclosing = self.offset;
        for record in records {
            self.offset = record.offset;
            self.record(&record.kind)?;
            if self.bytes.len() > MAX_BYTES {
                return Err(Error::too_long().at(record.offset));
            }
        }
        self.offset = enclosing;
        Ok(())
    }

    fn record(&mut self, kind: &RecordKind) -> Written {
        self.bytes.push(kind.opcode());
        match kind {
            RecordKind::Version { major, minor, patch } => {
                self.bytes.extend([major, minor, patch]);
                Ok(())
            }
            RecordKind::Dialogue { speaker: name, text: value }
            | RecordKind::VariableDialogue { variable: name, text: value }
            | RecordKind::SetVariable { name, value } => self.string(name)?.argument(value),
            RecordKind::Call(call) => self.call(call),
            RecordKind::If { branches, otherwise } => self.branches(branches, otherwise.as_deref(), Self::comparison),
            RecordKind::FlagCheck { branches, otherwise } => self.branches(branches, otherwise.as_deref(), Self::chain),
            RecordKind::Tree { tree_type, body } => self.byte(*tree_type).block(body),
            RecordKind::LoadMap { map, state, unknown, body } => {
                [map, state, unknown].into_iter().try_for_each(|argument| self.argument(argument))?;
                self.block(body)
            }
            RecordKind::Opcode { opcode, values } => self.byte(*opcode).list(values, Self::varint),
            RecordKind::OpcodeWithArguments { opcode, arguments } => self.byte(*opcode).list(arguments, Self::argument),
            RecordKind::NamedOpcode { name, values } => self.string(name)?.list(values, Self::varint),
            RecordKind::NamedOpcodeWithArguments { name, arguments } => {
                self.string(name)?.list(arguments, Self::argument)
            }
        }
    }

    fn branches<Test>(
        &mut self,
        branches: &[Branch<Test>],
        otherwise: Option<&[Record]>,
        test: fn(&mut Self, &Test) -> Written,
    ) -> Written {
        if !(1..=usize::from(HAS_ELSE)).contains(&branches.len()) {
            return Err(Error::new(self.offset, format!("OSB holds 1 to 128 branches, not {}", branches.len())));
        }
        for (index, branch) in branches.iter().enumerate() {
            test(self, &branch.test)?;
            if index == 0 {
                self.bytes.push((branches.len() - 1) as u8 | if otherwise.is_some() { HAS_ELSE } else { 0 });
            }
            self.block(&branch.body)?;
        }
        otherwise.map_or(Ok(()), |body| self.block(body))
    }

    fn chain(&mut self, chain: &Chain) -> Written {
        self.count(1 + chain.rest.len(), "conditions")?.comparison(&chain.first)?;
        chain.rest.iter().try_for_each(|(logic, comparison)| self.byte(*logic as u8).comparison(comparison))
    }

    fn comparison(&mut self, comparison: &Comparison) -> Written {
        self.argument(&comparison.left)?;
        self.byte(comparison.method as u8).argument(&comparison.right)
    }

    fn block(&mut self, body: &[Record]) -> Written {
        self.bytes.extend([0; 4]);
        let start = self.bytes.len();
        self.nested(|this| this.records(body))?;
        // Fits: `records` stops at `MAX_BYTES`.
        let length = (self.bytes.len() - start) as i32;
        self.bytes[start - 4..start].copy_from_slice(&length.to_le_bytes());
        Ok(())
    }

    fn call(&mut self, call: &Call) -> Written {
        self.string(&call.name)?
            .nested(|this| this.list(&call.parameters, |this, it| this.string(&it.name)?.argument(&it.value)))
    }

    fn nested(&mut self, write: impl FnOnce(&mut Self) -> Written) -> Written {
        if self.depth == MAX_DEPTH {
            return Err(Error::too_deep(self.offset));
        }
        self.depth += 1;
        write(self)?;
        self.depth -= 1;
        Ok(())
    }

    fn argument(&mut self, argument: &Argument) -> Written {
        match argument {
            Argument::Label(text) => self.tagged(0x60, text),
            Argument::Parameter(text) => self.tagged(0x61, text),
            Argument::Text(text) => self.tagged(0x62, text),
            Argument::LongLabel(pieces) => self.byte(0x63).pieces(pieces),
            Argument::LongParameter(pieces) => self.byte(0x64).pieces(pieces),
            Argument::LongText(pieces) => self.byte(0x65).pieces(pieces),
            Argument::Boolean(value) => self.finish(&[0x6A, u8::from(*value)]),
            Argument::Call(call) => self.byte(0x6B).call(call),
            Argument::Variable(name) => self.tagged(0x6C, name),
            Argument::Null => self.finish(&[0x6F]),
            Argument::Integer { value, format } => self.integer(*value, *format),
            Argument::Float(value) => self.byte(0x7F).finish(&value.to_le_bytes()),
        }
    }

    fn integer(&mut self, value: i64, format: IntegerFormat) -> Written {
        if !format.holds(value) {
            return Err(Error::new(self.offset, format!("{value} does not fit the format {format:?}")));
        }
        let bytes = &mut value.to_le_bytes()[..format.size()];
        if format.is_big_endian() {
            bytes.reverse();
        }
        self.byte(format as u8).finish(bytes)
    }

    fn pieces(&mut self, pieces: &[Piece]) -> Written {
        for piece in pieces {
            match piece {
                Piece::Literal(text) => self.tagged(0xA0, text),
                Piece::Variable(name) => self.tagged(0xA1, name),
                Piece::Color(name) => self.tagged(0xA2, name),
            }?;
        }
        self.finish(&[0xAF])
    }

    fn varint(&mut self, value: &u16) -> Written {
        match *value {
            0..0x80 => self.finish(&[*value as u8]),
            0x80..0x8000 => self.finish(&[*value as u8 | 0x80, (value >> 7) as u8]),
            _ => Err(Error::new(self.offset, format!("A variable int16 holds up to 0x7FFF, not {value:#X}"))),
        }
    }

    fn list<T>(&mut self, items: &[T], item: fn(&mut Self, &T) -> Written) -> Written {
        self.count(items.len(), "arguments")?;
        items.iter().try_for_each(|it| item(self, it))
    }

    fn count(&mut self, count: usize, what: &str) -> Result<&mut Self, Error> {
        match u8::try_from(count) {
            Ok(count) => Ok(self.byte(count)),
            Err(_) => Err(Error::limit(self.offset, format!("OSB holds up to 255 {what}, not {count}"))),
        }
    }

    fn tagged(&mut self, tag: u8, text: &str) -> Written {
        self.byte(tag).string(text).map(drop)
    }

    fn string(&mut self, text: &str) -> Result<&mut Self, Error> {
        if text.contains('\0') {
            return Err(Error::new(self.offset, "An OSB string cannot hold a zero byte"));
        }
        self.bytes.extend(text.as_bytes());
        Ok(self.byte(0))
    }

    fn byte(&mut self, byte: u8) -> &mut Self {
        self.bytes.push(byte);
        self
    }

    fn finish(&mut self, bytes: &[u8]) -> Written {
        self.bytes.extend(bytes);
        Ok(())
    }
}
