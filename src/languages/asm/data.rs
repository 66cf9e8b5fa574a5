//! The directives that put bytes into the output.

use super::arguments::name_and_rest;
use super::directive::Alignment;
use super::emitter::Section;
use super::search::Search;
use super::unit::Unit;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Kind, Token, spell};
use crate::base::source::{Span, Symbol};
use crate::formats::bytecode::{MAX_ALIGNMENT, Width};

const LEAVES_OUT: &str = "leaves the operand out, so the game misreads all that follows unless its handler does too";

fn is_comma(token: &Token) -> bool {
    token.kind == Kind::Comma
}

fn is_absent(tokens: &[Token]) -> bool {
    tokens.iter().all(|token| token.kind == Kind::Missing)
}

pub(super) fn numbers(unit: &mut Unit, width: Width, operands: &[Token]) -> Result<(), Diagnostic> {
    if is_absent(operands) {
        return operands.first().map_or(Ok(()), |missing| unit.tolerate_gap(missing, LEAVES_OUT));
    }
    for value in operands.split(is_comma) {
        if !is_absent(value) {
            unit.emit(width, value)?;
        } else if let Some(gap) = value.first().or_else(|| operands.iter().rfind(|token| is_comma(token))) {
            unit.tolerate_gap(gap, "takes it for 0")?;
            unit.emit(width, &[Token::number(0, gap.span)])?;
        }
    }
    Ok(())
}

pub(super) fn wide_numbers(unit: &mut Unit, size: usize, operands: &[Token]) -> Result<(), Diagnostic> {
    operands.split(is_comma).filter(|_| !operands.is_empty()).try_for_each(|value| {
        let value = i128::from(unit.known(value)?);
        unit.emitter.fill(size, &value.to_le_bytes())
    })
}

/// Up to `N` numbers that must be known already, any of which may be left out.
pub(super) fn optional<const N: usize>(unit: &mut Unit, operands: &[Token]) -> Result<[Option<i64>; N], Diagnostic> {
    let mut values = [None; N];
    for (value, tokens) in values.iter_mut().zip(operands.splitn(N, is_comma)) {
        match tokens {
            [] => {}
            [missing, ..] if is_absent(tokens) => unit.tolerate_gap(missing, "takes it for 0")?,
            _ => *value = Some(unit.known(tokens)?),
        }
    }
    Ok(values)
}

pub(super) fn align(unit: &mut Unit, kind: Alignment, width: Width, operands: &[Token]) -> Result<(), Diagnostic> {
    let [amount, filler, most] = optional(unit, operands)?;
    let alignment = match kind.bytes(amount.unwrap_or(0), unit.settings.dialect) {
        0 => return Ok(()),
        bytes if bytes > MAX_ALIGNMENT => {
            return Err(Diagnostic::new(Code::Limit, format!("Alignment is past the limit of {MAX_ALIGNMENT} bytes")));
        }
        bytes if bytes.count_ones() != 1 || bytes < 0 => {
            let error = Diagnostic::new(Code::InvalidAlignment, format!("Cannot align to {bytes} bytes"));
            return Err(error.help("use a power of two; movements need 4"));
        }
        bytes => bytes as usize,
    };
    let most = most.and_then(|most| usize::try_from(most).ok()).filter(|most| *most > 0);
    let filler = filler.map(i64::to_le_bytes);
    unit.emitter.align(alignment, filler.as_ref().map(|bytes| &bytes[..width.bytes()]), most.unwrap_or(usize::MAX))
}

pub(super) fn space(unit: &mut Unit, operands: &[Token]) -> Result<(), Diagnostic> {
    let [length, filler] = optional(unit, operands)?;
    let length = count(unit, length.unwrap_or(0));
    unit.emitter.fill(length, &[filler.unwrap_or(0) as u8])
}

pub(super) fn repeated(unit: &mut Unit, operands: &[Token]) -> Result<(), Diagnostic> {
    let [times, size, value] = optional(unit, operands)?;
    let (times, size) = (count(unit, times.unwrap_or(0)), count(unit, size.unwrap_or(1)).min(8));
    let pattern = u64::from(value.unwrap_or(0) as u32).to_le_bytes();
    unit.emitter.fill(times.saturating_mul(size), &pattern[..size])
}

/// GNU as warns of a negative count, and emits nothing.
fn count(unit: &mut Unit, value: i64) -> usize {
    usize::try_from(value).unwrap_or_else(|_| {
        unit.report(Diagnostic::new(Code::IgnoredDirective, format!("The count is {value}, so nothing is emitted")));
        0
    })
}

pub(super) fn advance_to(unit: &mut Unit, operands: &[Token]) -> Result<(), Diagnostic> {
    let ([target, filler], here) = (optional(unit, operands)?, unit.emitter.offset().index());
    let length = usize::try_from(target.unwrap_or(0)).ok().and_then(|target| target.checked_sub(here));
    let length = length.ok_or_else(|| {
        Diagnostic::new(Code::InvalidDirective, format!("The script is {here} bytes long already"))
            .help("'.org' cannot go back: raise its offset, or shorten what is before it")
    })?;
    unit.emitter.fill(length, &[filler.unwrap_or(0) as u8])
}

/// Strings with no comma between them are one string.
pub(super) fn text(unit: &mut Unit, is_terminated: bool, operands: &[Token]) -> Result<(), Diagnostic> {
    for strings in operands.split(is_comma).filter(|strings| !is_absent(strings)) {
        for token in strings {
            let written = token.unquoted().ok_or_else(|| {
                let error = Diagnostic::new(Code::InvalidDirective, "Expected a string");
                error.at(token.span).help("write other bytes with '.byte'")
            })?;
            let bytes = unescaped(written);
            unit.emitter.fill(bytes.len(), &bytes)?;
        }
        unit.emitter.fill(usize::from(is_terminated), &[0])?;
    }
    Ok(())
}

/// The escapes of GNU as. A number keeps its low byte, and an unknown escape is its character.
fn unescaped(text: &str) -> Vec<u8> {
    let (mut rest, mut bytes) = (text.as_bytes(), Vec::new());
    let number = |rest: &mut &[u8], alphabet: u32, radix: u8, most: usize| {
        let digits = rest.iter().take(most).map_while(|byte| char::from(*byte).to_digit(alphabet));
        let (length, value) = digits
            .fold((0, 0u8), |(length, value), digit| (length + 1, value.wrapping_mul(radix).wrapping_add(digit as u8)));
        *rest = &rest[length..];
        value
    };
    while let Some(&byte) = rest.split_off_first() {
        bytes.push(match (byte, rest.first()) {
            (b'\\', Some(b'0'..=b'9')) => number(&mut rest, 10, 8, 3),
            (b'\\', Some(&letter)) => {
                rest = &rest[1..];
                match letter {
                    b'x' | b'X' => number(&mut rest, 16, 16, usize::MAX),
                    b'v' => 0x0B,
                    _ => Token::escaped_in_gas(letter),
                }
            }
            _ => byte,
        });
    }
    bytes
}

/// The text of a directive's first operand, which may be in quotes.
pub(super) fn quoted_or_not(operands: &[Token]) -> String {
    operands.first().and_then(Token::unquoted).map_or_else(|| spell(operands), str::to_owned)
}

pub(super) fn include_binary(unit: &mut Unit, span: Span, operands: &[Token]) -> Result<(), Diagnostic> {
    unit.budget.spend(200, span)?;
    let mut parts = operands.splitn(2, is_comma);
    let name = quoted_or_not(parts.next().unwrap_or_default());
    let [skip, length] = optional(unit, parts.next().unwrap_or_default())?;
    let search = Search { settings: unit.settings, files: unit.files, name: &name, beside: Some(span.file) };
    let bytes = search.open(|path| search.files.bytes(path))?;
    let rest = usize::try_from(skip.unwrap_or(0)).ok().and_then(|skip| bytes.get(skip..));
    let part = match length {
        None | Some(0) => rest,
        Some(length) => usize::try_from(length).ok().and_then(|length| rest?.get(..length)),
    };
    let part = part.ok_or_else(|| {
        Diagnostic::new(Code::InvalidDirective, format!("'{name}' has only {} bytes", bytes.len()))
            .help("lower the offset or the length after the name")
    })?;
    unit.emitter.fill(part.len(), part)
}

/// `.section name, "flags"`.
pub(super) fn named_section(directive: &Token, operands: &[Token]) -> Result<Section, Diagnostic> {
    let name = match operands.first().and_then(Token::unquoted) {
        Some(name) => Symbol::new(name),
        None => name_and_rest(directive, operands)?.0.text,
    };
    let is_executable = operands.iter().skip(1).find_map(Token::unquoted).is_some_and(|flags| flags.contains('x'));
    Ok(Section { is_data: !is_executable && section(name).is_data, ..section(name) })
}

pub(super) fn section(name: Symbol) -> Section {
    let is_code = name == ".text" || name.as_str().starts_with(".text.");
    Section { name: (name != ".text").then_some(name), is_data: !is_code }
}
