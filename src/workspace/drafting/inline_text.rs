//! Writing the messages that a Rotom script names as strings, and the text of the others as comments.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Draft, Drafts};
use crate::analysis::decode::Script;
use crate::analysis::simulate::{BankRef, FileNumber, mentions};
use crate::base::diagnostic::{Diagnostic, has_errors};
use crate::base::effect::{TextPlace, Value};
use crate::base::game::{BankId, MessageId, NO_HOVER};
use crate::base::source::{Source, Span, is_identifier};
use crate::formats::text::{Charmap, Text};
use crate::languages::rotom::syntax::{LINE_WIDTH, lines_of_string};
use crate::workspace::project::{BankSource, ScriptEntry};

/// A string takes the number of the first equal message of its bank.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ids {
    /// A later equal message stays a name, so the script keeps its bytes.
    Kept,
    Free,
}

pub(crate) struct Inlined {
    /// Each string is on one line.
    pub text: String,
    /// How many different messages became strings, and how many are still named.
    pub strings: usize,
    pub names: usize,
}

/// A place where the source gives a message by its name or its number.
struct Site {
    range: Range<usize>,
    message: (BankId, MessageId),
    text: Text,
    spelled: String,
    is_entry: bool,
    becomes_string: bool,
}

/// `text` is the source of `script`, and is given back as it is if it has errors.
pub(crate) fn inline_text(drafts: &Drafts<'_>, script: &ScriptEntry, text: &str, ids: Ids) -> Inlined {
    let compile = |text: &str| drafts.compile(script, Arc::new(Source { path: script.source, text: text.into() }));
    let before = compile(text);
    let charmap = drafts.disk.project.banks.charmap(drafts.disk).ok().filter(|_| !has_errors(&before.diagnostics));
    let finder = charmap.as_deref().map(|charmap| Finder { drafts, script, text, charmap, ids });
    let mut sites = finder.map(|finder| finder.sites(&before)).unwrap_or_default();
    // Each round gives up at least one string.
    while sites.iter().any(|site| site.becomes_string) {
        let (result, ranges) = with_strings(text, &sites);
        let after = compile(&result);
        let is_new = |found: &&Diagnostic| {
            found.is_error()
                || before.diagnostics.iter().all(|it| (it.code, &it.message) != (found.code, &found.message))
        };
        let problems: Vec<_> = after.diagnostics.iter().filter(is_new).collect();
        let mut faulty = blamed(&problems, &sites, &ranges, &result);
        if problems.is_empty() {
            faulty = misread(&after, &sites, &ranges);
        }
        if faulty.is_empty() {
            if problems.is_empty() && (ids == Ids::Free || after.program.bytes == before.program.bytes) {
                break;
            }
            faulty = (0..sites.len()).collect();
        }
        faulty.into_iter().for_each(|at| sites[at].becomes_string = false);
    }
    let messages = |are_strings: bool| -> BTreeSet<_> {
        sites.iter().filter(|site| site.becomes_string == are_strings).map(|site| site.message).collect()
    };
    let names = messages(false);
    let (result, ranges) = with_strings(text, &sites);
    Inlined {
        text: with_comments(&result, &sites, &ranges),
        strings: messages(true).difference(&names).count(),
        names: names.len(),
    }
}

struct Finder<'f> {
    drafts: &'f Drafts<'f>,
    script: &'f ScriptEntry,
    text: &'f str,
    charmap: &'f Charmap,
    ids: Ids,
}

impl Finder<'_> {
    /// In the order of the source.
    fn sites(&self, compiled: &Draft) -> Vec<Site> {
        let (program, own_bank) = (&compiled.program, self.drafts.own_bank(self.script.name));
        let Ok(mut decoded) = Script::read(&self.drafts.commands, &program.bytes) else { return Vec::new() };
        let labels = program.labels.iter().map(|label| label.offset);
        decoded.explore(Vec::from_iter(labels.filter(|offset| !decoded.actions.contains_key(offset))));

        let (mut sites, menu_bank) = (BTreeMap::new(), self.drafts.menu_bank());
        for mentions in mentions(&decoded, FileNumber::default()).chunk_by(|a, b| a.offset == b.offset) {
            let banks = mentions.iter().map(|mention| match mention.message?.bank {
                BankRef::Local(_) => own_bank,
                BankRef::GlobalMenu => menu_bank,
                BankRef::Bank(id) => Some(id),
            });
            let [Some(bank)] = Vec::from_iter(BTreeSet::from_iter(banks))[..] else { continue };
            for text in decoded.instructions[&mentions[0].offset].texts() {
                let Value::Literal(operand) = text.id else { continue };
                let id = text.message(operand.word());
                let Some(field) = program.field_at(operand.offset) else { continue };
                if id.0 == operand.word() && (text.place != TextPlace::Hover || id != NO_HOVER) {
                    let site = self.site(field.span, bank, id).filter(|_| field.span != field.statement);
                    let site = site.map(|site| Site { is_entry: text.place == TextPlace::Entry, ..site });
                    sites.extend(site.map(|site| (site.range.start, site)));
                }
            }
        }
        // A message that goes through a variable can be told only by its name.
        for bank in own_bank.into_iter().chain(menu_bank) {
            let Some((_, written)) = self.written(bank) else { continue };
            let ids = written.messages.iter().zip((0..=u16::MAX).map(MessageId));
            let ids: FxHashMap<&str, MessageId> = ids.map(|(message, id)| (message.id.as_str(), id)).collect();
            for named in program.uses.iter().filter(|named| named.span.file == self.script.source) {
                if !sites.contains_key(&named.span.range().start)
                    && let Some(site) = ids.get(named.name.as_str()).and_then(|id| self.site(named.span, bank, *id))
                {
                    sites.insert(site.range.start, Site { becomes_string: false, ..site });
                }
            }
        }
        sites.into_values().collect()
    }

    fn written(&self, bank: BankId) -> Option<(BankSource, Arc<crate::formats::text::Bank>)> {
        let (source, disk) = (self.drafts.bank_entry(bank)?.source?, self.drafts.disk);
        Some((source, disk.project.banks.parse(source, disk).ok()?))
    }

    fn site(&self, span: Span, bank: BankId, id: MessageId) -> Option<Site> {
        let word = self.text.get(span.range()).filter(|_| span.file == self.script.source)?;
        let is_number = word.starts_with(|first: char| first.is_ascii_digit()) && is_identifier(&format!("_{word}"));
        if !is_number && !is_identifier(word) {
            return None;
        }
        let ((source, written), built, number) = (self.written(bank)?, self.drafts.bank(bank)?, usize::from(id.0));
        let text = built.bank.messages.get(number)?.clone();
        let first = (0..=number).find(|other| built.bank.messages[*other] == text && written.id_of(*other).is_some());
        let spelled = text.spelled(self.charmap);
        // A name other than the message's own may mean another message tomorrow, as may one of a generated bank.
        let becomes_string = written.id_of(number).is_some_and(|own| is_number || own == word)
            && matches!(source, BankSource::Written(_) | BankSource::Packed(_))
            && (self.ids == Ids::Free || first == Some(number))
            && first.into_iter().chain([number]).all(|number| !written.messages[number].has_extras)
            && !spelled.contains('"');
        Some(Site { range: span.range(), message: (bank, id), text, spelled, is_entry: false, becomes_string })
    }
}

/// Also gives where each site is in the result.
fn with_strings(text: &str, sites: &[Site]) -> (String, Vec<Range<usize>>) {
    let (mut result, mut ranges, mut copied) = (String::new(), Vec::new(), 0);
    for site in sites {
        result += &text[copied..site.range.start];
        let start = result.len();
        match site.becomes_string {
            true => result += &format!("\"{}\"", site.spelled),
            false => result += &text[site.range.clone()],
        }
        ranges.push(start..result.len());
        copied = site.range.end;
    }
    (result + &text[copied..], ranges)
}

fn line_around(text: &str, at: usize) -> Range<usize> {
    let (before, after) = text.split_at(text.floor_char_boundary(at));
    before.rfind('\n').map_or(0, |end| end + 1)..before.len() + after.find('\n').unwrap_or(after.len())
}

/// The strings that these problems are about. The message of such a string is left for `check` to report in its bank.
fn blamed(problems: &[&Diagnostic], sites: &[Site], ranges: &[Range<usize>], text: &str) -> Vec<usize> {
    let strings = || (0..sites.len()).filter(|at| sites[*at].becomes_string);
    let lines = problems.iter().flat_map(|problem| {
        problem.span().into_iter().chain(problem.statement).chain(problem.related.iter().map(|(span, _)| *span))
    });
    let lines: Vec<_> = lines.map(|span| line_around(text, span.range().start)).collect();
    let on_lines: Vec<_> = strings().filter(|at| lines.iter().any(|line| line.contains(&ranges[*at].start))).collect();
    // A menu that is too wide is reported where it starts.
    if on_lines.is_empty() && !problems.is_empty() {
        strings().filter(|at| sites[*at].is_entry).collect()
    } else {
        on_lines
    }
}

/// The strings that the compiler reads as another text, or puts in another bank.
fn misread(compiled: &Draft, sites: &[Site], ranges: &[Range<usize>]) -> Vec<usize> {
    let faulty = compiled.literals.iter().filter_map(|(bank, request)| {
        let at = ranges.binary_search_by_key(&request.span.range().start, |range| range.start).ok()?;
        (sites[at].becomes_string && (*bank != sites[at].message.0 || request.text != sites[at].text)).then_some(at)
    });
    faulty.collect()
}

/// Gives each message that is still named its text: at the end of its line if there is room, else above it.
fn with_comments(text: &str, sites: &[Site], ranges: &[Range<usize>]) -> String {
    let placed: Vec<_> = sites.iter().zip(ranges).map(|(site, at)| (line_around(text, at.start), site, at)).collect();
    let (mut result, mut copied) = (String::new(), 0);
    for on_line in placed.chunk_by(|a, b| a.0 == b.0) {
        let (range, mut remarks) = (on_line[0].0.clone(), Vec::new());
        let line = &text[range.clone()];
        for (index, (_, site, at)) in on_line.iter().enumerate().filter(|(_, (_, site, _))| !site.becomes_string) {
            let name = &text[(*at).clone()];
            if on_line[..index].iter().any(|(_, other, _)| other.text == site.text) {
                remarks.push(format!("{name} says the same."));
            } else if !line.contains(&site.spelled) || site.spelled.len() < name.len() && !line.contains("//") {
                let label = if on_line.len() > 1 { format!("{name}: ") } else { String::new() };
                remarks.push(format!("{label}\"{}\"", site.spelled));
            }
        }
        let fits = |remark: &str| line.chars().count() + remark.chars().count() + " // ".len() <= LINE_WIDTH;
        result += &text[copied..range.start];
        copied = range.end;
        match &remarks[..] {
            [remark] if fits(remark) && !line.contains("//") && !line.contains("/*") => {
                result += &format!("{line} // {remark}");
            }
            _ => {
                let indent = &line[..line.len() - line.trim_start().len()];
                for remark in &remarks {
                    let is_short = indent.len() + remark.chars().count() + "// ".len() <= LINE_WIDTH;
                    let lines = if is_short { vec![remark.as_str()] } else { lines_of_string(remark) };
                    result += &format!("{indent}// {}\n", lines.join(&format!("\n{indent}//  ")));
                }
                result += line;
            }
        }
    }
    result + &text[copied..]
}
