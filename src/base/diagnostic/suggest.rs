//! Finding the name that was probably meant.

/// A name that differs only in case, else the nearest within a third of the name's length. Ties
/// go to the first in alphabetical order, so the order of `known` does not matter.
pub(crate) fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MOST_EDITS: usize = 4;
    const LONGEST_NAME: usize = 200;
    if name.len() > LONGEST_NAME {
        return None;
    }
    let allowed = (name.len() / 3).clamp(1, MOST_EDITS);
    let folded = name.to_ascii_lowercase();
    let letters = letter_counts(name);
    known
        .into_iter()
        .filter(|other| *other != name && other.len().abs_diff(name.len()) <= allowed)
        // An edit changes at most two counts, which rules most names out far more cheaply.
        .filter(|other| {
            let differences = letter_counts(other).into_iter().zip(letters).map(|(a, b)| usize::from(a.abs_diff(b)));
            differences.sum::<usize>() <= 2 * allowed
        })
        .map(|other| (strsim::osa_distance(&folded, &other.to_ascii_lowercase()), other))
        .filter(|(edits, _)| *edits <= allowed && *edits < name.len())
        .min()
        .map(|(_, other)| other)
}

fn letter_counts(name: &str) -> [u8; 32] {
    let mut counts = [0u8; 32];
    for byte in name.bytes() {
        counts[usize::from(byte % 32)] += 1;
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn prefers_a_difference_of_case() {
        assert_eq!(closest("lockall", ["lockalt", "LockAll"]), Some("LockAll"));
    }

    #[test]
    fn offers_nothing_far_away() {
        assert_eq!(closest("Mesage", ["Message", "Release"]), Some("Message"));
        assert_eq!(closest("x", ["y", "Release"]), None);
    }
}
