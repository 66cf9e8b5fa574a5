//! Nitro archives, and the C headers that number their members.

mod index;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, MAX_FILE_BYTES};

pub(crate) use index::{IndexStyle, index};

const MAGIC: &[u8; 4] = b"NARC";
const HEADER_BYTES: usize = 16;
const SECTION_HEAD_BYTES: usize = 8;
/// A root folder that holds no names.
const NO_NAMES: [u8; 8] = [4, 0, 0, 0, 0, 0, 1, 0];
const MOST_BYTES: usize = MAX_FILE_BYTES as usize;

pub(crate) fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// `path` only names the archive in an error.
pub(crate) fn pack(path: FilePath, members: &[impl AsRef<[u8]>]) -> Result<Vec<u8>, Diagnostic> {
    let data_bytes: usize = members.iter().map(|member| member.as_ref().len().next_multiple_of(4)).sum();
    let table_bytes = 4 + 8 * members.len();
    let total = HEADER_BYTES + 3 * SECTION_HEAD_BYTES + table_bytes + NO_NAMES.len() + data_bytes;
    if members.len() > usize::from(u16::MAX) || total > MOST_BYTES {
        return Err(too_large(path));
    }
    let word = |out: &mut Vec<u8>, value: usize| out.extend((value as u32).to_le_bytes());
    let section = |out: &mut Vec<u8>, name: &[u8; 4], bytes: usize| {
        out.extend(name);
        word(out, SECTION_HEAD_BYTES + bytes);
    };

    let mut out = Vec::with_capacity(total);
    out.extend(MAGIC);
    out.extend([0xFE, 0xFF, 0x00, 0x01]);
    word(&mut out, total);
    out.extend([HEADER_BYTES as u8, 0, 3, 0]);

    section(&mut out, b"BTAF", table_bytes);
    word(&mut out, members.len());
    let mut start = 0;
    for member in members {
        let end = start + member.as_ref().len();
        word(&mut out, start);
        word(&mut out, end);
        start = end.next_multiple_of(4);
    }
    section(&mut out, b"BTNF", NO_NAMES.len());
    out.extend(NO_NAMES);
    section(&mut out, b"GMIF", data_bytes);
    for member in members {
        out.extend_from_slice(member.as_ref());
        out.resize(out.len().next_multiple_of(4), 0xFF);
    }
    Ok(out)
}

/// The members in order, as slices of `bytes`. Their names, if the archive has any, are not read.
pub(crate) fn unpack(path: FilePath, bytes: &[u8]) -> Result<Vec<&[u8]>, Diagnostic> {
    let damaged = |offset: usize, what: String| {
        Diagnostic::new(Code::InvalidArchive, format!("Damaged archive at offset {offset:#x}: {what}")).in_file(path)
    };
    let word = |offset: usize| match bytes.get(offset..).and_then(<[u8]>::first_chunk) {
        Some(word) => Ok(u32::from_le_bytes(*word) as usize),
        None => Err(damaged(bytes.len(), "the file ends early".into())),
    };
    let section = |offset: usize, name: &str| {
        let size = word(offset + 4)?;
        if !bytes[offset..].starts_with(name.as_bytes()) {
            return Err(damaged(offset, format!("expected the section '{name}'")));
        }
        if size < SECTION_HEAD_BYTES || size > bytes.len() - offset {
            let left = bytes.len() - offset;
            return Err(damaged(offset + 4, format!("'{name}' claims {size} bytes, and {left} are left")));
        }
        Ok(offset + SECTION_HEAD_BYTES..offset + size)
    };

    if !is_archive(bytes) {
        return Err(damaged(0, "it does not start with 'NARC'".into()));
    }
    let table = section(HEADER_BYTES, "BTAF")?;
    let names = section(table.end, "BTNF")?;
    let data = &bytes[section(names.end, "GMIF")?];
    let count = word(table.start)? & 0xFFFF;
    if 4 + 8 * count > table.len() {
        return Err(damaged(table.start, format!("the table is too short for {count} members")));
    }
    let (mut members, mut total) = (Vec::new(), 0);
    for number in 0..count {
        let row = table.start + 4 + 8 * number;
        let member = data.get(word(row)?..word(row + 4)?);
        let member = member.ok_or_else(|| damaged(row, format!("member {number} lies outside the archive's data")))?;
        // Members may overlap, so a small file can claim far more than it holds.
        total += member.len();
        if total > MOST_BYTES {
            return Err(too_large(path));
        }
        members.push(member);
    }
    Ok(members)
}

fn too_large(path: FilePath) -> Diagnostic {
    let message = format!("The archive is past the limit of {} members and {} MiB", u16::MAX, MOST_BYTES >> 20);
    Diagnostic::new(Code::Limit, message).in_file(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MEMBERS: [&[u8]; 3] = [b"abcde", b"", b"wxyz"];

    #[test]
    fn members_are_padded_and_come_back() {
        let packed = pack("a.narc".into(), &MEMBERS).unwrap();
        assert!(packed.ends_with(b"GMIF\x14\0\0\0abcde\xFF\xFF\xFFwxyz"));
        assert_eq!(packed[8..12], (packed.len() as u32).to_le_bytes());
        assert_eq!(unpack("a.narc".into(), &packed).unwrap(), MEMBERS);
    }

    #[test]
    fn damage_is_reported_with_an_offset() {
        let mut packed = pack("a.narc".into(), &MEMBERS).unwrap();
        for length in 0..packed.len() {
            assert_eq!(unpack("a.narc".into(), &packed[..length]).unwrap_err().code, Code::InvalidArchive);
        }
        packed[0x20] = 0xFF;
        let error = unpack("a.narc".into(), &packed).unwrap_err();
        assert_eq!(error.message, "Damaged archive at offset 0x1c: member 0 lies outside the archive's data");
    }
}
