//! As much of XML as a GMM file uses. The decomps' parser takes a bare `&` as text, so banks hold
//! them and a conforming parser will not do.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Source;

/// Far above the rows of a bank, so that a row that is not closed is reported as that.
const MOST_DEPTH: usize = 1 << 16;
const CDATA: (&str, &str) = ("<![CDATA[", "]]>");
const ENTITIES: [(&str, char); 5] = [("amp", '&'), ("lt", '<'), ("gt", '>'), ("quot", '"'), ("apos", '\'')];

pub(super) struct Element<'a> {
    pub name: &'a str,
    /// From `<` to `>`.
    pub tag: &'a str,
    attributes: &'a str,
    is_empty: bool,
}

pub(super) struct Content<'a> {
    /// The first text or CDATA section as it is written, else an empty slice where it would be.
    pub text: &'a str,
    /// The markup that separates `text` from more text.
    pub cut: Option<&'a str>,
}

enum Node<'a> {
    Open(Element<'a>),
    Close { name: &'a str, tag: &'a str },
    Text(&'a str),
    Comment,
    End,
}

pub(super) struct Scanner<'a> {
    pub source: &'a Source,
    rest: &'a str,
}

impl<'a> Element<'a> {
    pub fn attribute(&self, wanted: &str) -> Option<&'a str> {
        let mut rest = self.attributes;
        std::iter::from_fn(|| attribute(&mut rest)).find(|(name, _)| *name == wanted).map(|(_, value)| value)
    }
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a Source) -> Scanner<'a> {
        Scanner { source, rest: &source.text }
    }

    pub fn offset(&self) -> usize {
        self.source.text.len() - self.rest.len()
    }

    /// The next element directly inside `parent`, or at the top. The one before must be read to its end.
    pub fn child(&mut self, parent: Option<&Element<'a>>) -> Result<Option<Element<'a>>, Diagnostic> {
        if parent.is_some_and(|parent| parent.is_empty) {
            return Ok(None);
        }
        loop {
            self.rest = self.rest.trim_ascii_start();
            match self.node()? {
                Node::Open(element) => return Ok(Some(element)),
                Node::Text(_) | Node::Comment => {}
                closing => return self.close(parent, &closing).map(|()| None),
            }
        }
    }

    /// Reads to the end of `element`.
    pub fn content(&mut self, element: &Element<'a>) -> Result<Content<'a>, Diagnostic> {
        let mut content = Content { text: &self.rest[..0], cut: None };
        if element.is_empty {
            return Ok(content);
        }
        let (mut inner, mut after_text) = (Vec::new(), "");
        loop {
            match self.node()? {
                Node::Text(text) if text.trim_ascii().is_empty() => {}
                Node::Text(text) if content.text.is_empty() && inner.is_empty() => {
                    (content.text, after_text) = (text, self.rest);
                }
                Node::Text(text) => {
                    let cut = if after_text.is_empty() { text } else { after_text };
                    content.cut.get_or_insert(&cut[..cut.ceil_char_boundary(1)]);
                }
                Node::Open(open) if inner.len() == MOST_DEPTH => {
                    let message = format!("Elements nest deeper than the limit of {MOST_DEPTH}");
                    return Err(Diagnostic::new(Code::Limit, message).at(self.source.span_of(open.tag)));
                }
                Node::Open(open) if !open.is_empty => inner.push(open),
                Node::Open(_) | Node::Comment => {}
                closing => {
                    self.close(inner.last().or(Some(element)), &closing)?;
                    if inner.pop().is_none() {
                        return Ok(content);
                    }
                }
            }
        }
    }

    fn close(&self, open: Option<&Element<'a>>, closing: &Node<'a>) -> Result<(), Diagnostic> {
        match (open, closing) {
            (Some(open), Node::Close { name, .. }) if open.name == *name => Ok(()),
            (Some(open), _) => {
                let error = self.error(open.tag, &format!("'{}' is not closed", open.name));
                let error = match closing {
                    Node::Close { tag, .. } => error.also(self.source.span_of(tag), "found this instead"),
                    _ => error,
                };
                Err(error.help(format!("end it with </{}>", open.name)))
            }
            (None, Node::Close { tag, .. }) => Err(self.error(tag, "this closes nothing").help("remove it")),
            (None, _) => Ok(()),
        }
    }

    fn node(&mut self) -> Result<Node<'a>, Diagnostic> {
        let start = self.rest;
        match start.as_bytes() {
            [] => Ok(Node::End),
            [b'<', b'!', b'-', b'-', ..] => self.through("-->").map(|_| Node::Comment),
            [b'<', b'!', ..] if start.starts_with(CDATA.0) => self.through(CDATA.1).map(Node::Text),
            [b'<', b'!' | b'?', ..] => self.through(">").map(|_| Node::Comment),
            [b'<', ..] => self.tag(),
            _ => {
                let text;
                (text, self.rest) = start.split_at(start.find('<').unwrap_or(start.len()));
                Ok(Node::Text(text))
            }
        }
    }

    fn through(&mut self, end: &str) -> Result<&'a str, Diagnostic> {
        let unclosed = || self.error(&self.rest[..2], "this is not closed").help(format!("end it with {end}"));
        let whole;
        (whole, self.rest) = self.rest.split_at(self.rest.find(end).ok_or_else(unclosed)? + end.len());
        Ok(whole)
    }

    fn tag(&mut self) -> Result<Node<'a>, Diagnostic> {
        let start = self.rest;
        let closes = start.starts_with("</");
        let (name, attributes) = split_name(&start[1 + usize::from(closes)..]);
        if !name.starts_with(|first: char| first.is_alphabetic() || first == '_') {
            return Err(self.error(&start[..1], "this '<' starts no tag").help("in text, write it as &lt;"));
        }
        let mut rest = attributes;
        while !closes && attribute(&mut rest).is_some() {}
        rest = rest.trim_ascii_start();
        let is_empty = rest.starts_with("/>");
        let Some(after) = rest[usize::from(is_empty)..].strip_prefix('>') else {
            let error = self.error(&rest[..rest.ceil_char_boundary(1)], "expected an attribute or '>'");
            return Err(error.help("write an attribute as name=\"value\", in straight quotes"));
        };
        self.rest = after;
        let tag = &start[..start.len() - after.len()];
        Ok(if closes { Node::Close { name, tag } } else { Node::Open(Element { name, tag, attributes, is_empty }) })
    }

    fn error(&self, part: &str, cause: &str) -> Diagnostic {
        Diagnostic::new(Code::InvalidXml, format!("Invalid XML: {cause}")).at(self.source.span_of(part))
    }
}

fn split_name(text: &str) -> (&str, &str) {
    let in_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b':' | b'.' | 0x80..);
    text.split_at(text.bytes().position(|byte| !in_name(byte)).unwrap_or(text.len()))
}

/// Takes one `name="value"` from the front of `rest`.
fn attribute<'a>(rest: &mut &'a str) -> Option<(&'a str, &'a str)> {
    let (name, after) = split_name(rest.trim_ascii_start());
    let quoted = after.trim_ascii_start().strip_prefix('=')?.trim_ascii_start();
    let quote = quoted.bytes().next().filter(|quote| matches!(quote, b'"' | b'\''))?;
    let length = quoted.bytes().skip(1).position(|byte| byte == quote)?;
    *rest = &quoted[length + 2..];
    Some((name, &quoted[1..=length]))
}

/// Calls `piece` with each run of `text`, as written and as meant.
pub(super) fn unescape<'a>(text: &'a str, mut piece: impl FnMut(&'a str, &str)) {
    if let Some(inside) = text.strip_prefix(CDATA.0).and_then(|rest| rest.strip_suffix(CDATA.1)) {
        return piece(inside, inside);
    }
    let mut rest = text;
    while let Some(at) = rest.find('&') {
        piece(&rest[..at], &rest[..at]);
        let (length, character) = reference(&rest[at..]).unwrap_or((1, '&'));
        piece(&rest[at..at + length], character.encode_utf8(&mut [0; 4]));
        rest = &rest[at + length..];
    }
    piece(rest, rest);
}

fn reference(text: &str) -> Option<(usize, char)> {
    let name = &text[1..text.bytes().take(16).position(|byte| byte == b';')?];
    let character = match name.strip_prefix('#') {
        Some(number) => match number.strip_prefix('x') {
            Some(digits) => char::from_u32(u32::from_str_radix(digits, 16).ok()?)?,
            None => char::from_u32(number.parse().ok()?)?,
        },
        None => ENTITIES.iter().find(|(entity, _)| *entity == name)?.1,
    };
    Some((name.len() + 2, character))
}
