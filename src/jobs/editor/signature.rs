//! The parameters of the command that is being typed.

use std::ops::Range;

use super::Document;
use super::cursor::Cursor;
use super::libraries::{look_up, parameters};
use super::outline::ItemKind;
use super::scope::Scope;
use crate::base::source::Symbol;
use crate::languages::commands::ParameterInfo;

pub(crate) struct Signature {
    pub label: String,
    /// Each one's bytes in the label, and what it takes.
    pub parameters: Vec<(Range<usize>, Option<String>)>,
    pub active: usize,
}

pub(crate) fn signature(document: &Document<'_>, offset: usize) -> Option<Signature> {
    let tokens = document.tokens();
    let call = Cursor::call_at(offset, &tokens, document.is_rotom()).filter(|_| document.is_code())?;
    let proc = || {
        let (item, source) = look_up(document, Symbol::new(call.name), offset)?;
        let plain = |name| ParameterInfo { name, is_optional: false, is_result: false, takes: None, operand: None };
        (item.kind == ItemKind::Proc).then(|| (item.name, parameters(&item, &source).into_iter().map(plain).collect()))
    };
    let command = || Scope::of(document, &tokens)?.parameters(call);
    let (name, parameters) = proc().or_else(command).filter(|(_, all)| !all.is_empty())?;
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
