//! The parameters of the command that is being typed.

use std::ops::Range;

use super::Document;
use super::cursor::Cursor;
use super::scope::Scope;

pub(crate) struct Signature {
    pub label: String,
    /// Each one's bytes in the label, and what it takes.
    pub parameters: Vec<(Range<usize>, Option<String>)>,
    pub active: usize,
}

pub(crate) fn signature(document: &Document<'_>, offset: usize) -> Option<Signature> {
    let tokens = document.tokens();
    let call = Cursor::call_at(offset, &tokens, document.is_rotom()).filter(|_| document.is_code())?;
    let (name, parameters) = Scope::of(document, &tokens)?.parameters(call).filter(|(_, all)| !all.is_empty())?;
    let mut signature = Signature { label: name.to_string(), parameters: Vec::new(), active: call.position };
    for (position, parameter) in parameters.into_iter().enumerate() {
        signature.label += match position {
            0 if call.is_value => "(",
            0 => " ",
            _ => ", ",
        };
        let start = signature.label.len();
        signature.label += &match parameter.is_optional {
            true => format!("[{}]", parameter.name),
            false => parameter.name.to_string(),
        };
        signature.parameters.push((start..signature.label.len(), parameter.takes));
    }
    signature.label.extend(call.is_value.then_some(')'));
    Some(signature)
}
