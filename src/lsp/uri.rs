//! `file:` addresses and the paths that they stand for.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b':');

/// None for any other kind of address, such as a file's earlier version in git.
pub(super) fn to_path(uri: &str) -> Option<PathBuf> {
    let rest = percent_decode_str(uri.strip_prefix("file://")?).decode_utf8().ok()?;
    let rest = rest.strip_prefix("localhost").filter(|path| path.starts_with('/')).unwrap_or(&rest);
    Some(match rest.as_bytes() {
        [b'/', _, b':', ..] if cfg!(windows) => rest[1..].into(),
        [b'/', ..] => rest.into(),
        _ => format!("//{rest}").into(),
    })
}

pub(super) fn of_path(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let start = match path.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    format!("{start}{}", utf8_percent_encode(&path, ESCAPED))
}
