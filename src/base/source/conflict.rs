//! Finding the markers that a merge leaves in a text.

use memchr::memmem;

use super::{Source, Span};

/// Opening, base version, separator and closing, as git writes them.
const MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];
/// Between these, no tool reads the text as code.
const COMMENTS: [(&str, &str); 3] = [("/*", "*/"), ("<!--", "-->"), ("#if 0", "#endif")];

impl Source {
    /// The first line that is left from a merge conflict.
    ///
    /// A whole conflict counts anywhere. A marker by itself counts only outside comments, where it
    /// cannot be a ruled line.
    pub fn conflict_marker(&self) -> Option<Span> {
        let [opening, _, separator, closing] = MARKERS;
        if [opening, separator, closing].iter().all(|marker| self.lines_marked(marker).next().is_none()) {
            return None;
        }
        let last = |marker| self.lines_marked(marker).last().map(|line| line.start);
        let whole = self.lines_marked(opening).next().filter(|first| {
            let closed = last(closing).unwrap_or(0);
            self.lines_marked(separator).any(|line| (first.start..closed).contains(&line.start))
        });
        // Looking back for a comment costs time, so a text with very many ruled lines is taken at its word.
        let stray = |marker| self.lines_marked(marker).take(100).find(|line| !self.is_in_comment(*line));
        MARKERS.into_iter().filter_map(stray).chain(whole).min()
    }

    /// The lines that are `marker` alone, or with a label as git writes it.
    fn lines_marked<'s>(&'s self, marker: &'static str) -> impl Iterator<Item = Span> + 's {
        let text = self.text.as_str();
        let starts = memmem::find_iter(text.as_bytes(), marker);
        starts.filter(move |&start| start == 0 || text.as_bytes()[start - 1] == b'\n').filter_map(move |start| {
            let line = text[start..].lines().next()?.trim_end();
            let label = &line[marker.len()..];
            (label.is_empty() || label.starts_with(' ') && !marker.starts_with('=')).then(|| self.span_of(line))
        })
    }

    fn is_in_comment(&self, line: Span) -> bool {
        let (before, after) = self.text.split_at(line.range().start);
        COMMENTS.iter().any(|(open, close)| before.rfind(open) > before.rfind(close) && after.contains(close))
    }
}

#[cfg(test)]
mod tests {
    use super::Source;

    fn marker_in(text: &str) -> Option<String> {
        let source = Source::new("a.h".into(), text.as_bytes());
        source.conflict_marker().map(|span| source.slice(span).to_owned())
    }

    #[test]
    fn the_first_marker_is_found() {
        for (text, marker) in [
            ("<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n", "<<<<<<< HEAD"),
            ("/*\r\n<<<<<<< HEAD\r\na\r\n=======\r\nb\r\n>>>>>>> other\r\n*/", "<<<<<<< HEAD"),
            ("a\n=======\nb\n>>>>>>> other\n", "======="),
            ("/* done */\nb\n>>>>>>> other", ">>>>>>> other"),
        ] {
            assert_eq!(marker_in(text).as_deref(), Some(marker), "{text}");
        }
    }

    #[test]
    fn a_ruled_line_is_no_marker() {
        for text in [
            "/*\nHeading\n=======\n*/\n",
            "/*\n<<<<<<< look here\n*/\n",
            "<!--\n=======\n-->",
            "#if 0\n=======\n#endif\n",
            "// =======\n",
            "====================\n",
            "======= Heading =======\n",
        ] {
            assert_eq!(marker_in(text), None, "{text}");
        }
    }
}
