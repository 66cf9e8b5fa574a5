//! A source as it was saved, so that what is made from it can be saved in the same way.

use std::sync::Arc;

use crate::base::source::{FilePath, Source, StrayBytes};

const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

pub(super) struct Saved {
    pub raw: Arc<[u8]>,
    /// As a build reads it.
    pub source: Arc<Source>,
    /// The same, but with stand-ins for the bytes that are not UTF-8. New text takes its comments from here.
    pub verbatim: Arc<Source>,
    strays: StrayBytes,
}

impl Saved {
    pub fn new(path: FilePath, raw: Arc<[u8]>) -> Saved {
        let source = Arc::new(Source::new(path, &raw));
        let is_utf16 = raw.starts_with(b"\xFF\xFE") || raw.starts_with(b"\xFE\xFF");
        let has_strays = !is_utf16 && source.text.contains(char::REPLACEMENT_CHARACTER);
        let (verbatim, strays) = match has_strays.then(|| StrayBytes::decode(&raw)).flatten() {
            Some((text, strays)) => (Arc::new(Source::new(path, text.as_bytes())), strays),
            None => (source.clone(), StrayBytes::default()),
        };
        Saved { raw, source, verbatim, strays }
    }

    /// `text` with this file's line ends and stray bytes.
    pub fn encode(&self, text: &str) -> Arc<[u8]> {
        let has_crlf = self.raw.split(|byte| *byte == b'\n').next().is_some_and(|line| line.ends_with(b"\r"));
        self.strays.encode(&if has_crlf { text.replace('\n', "\r\n") } else { text.to_owned() }).into()
    }

    /// `text` as a build would read it from a file at `path`.
    pub fn as_read(&self, path: FilePath, text: &str) -> Arc<Source> {
        Arc::new(Source::new(path, &self.encode(text)))
    }

    /// Whether [`Saved::encode`] would change more than was asked for, such as mixed line ends.
    pub fn is_irregular(&self) -> bool {
        *self.encode(&self.verbatim.text) != *self.raw.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.raw)
    }
}
