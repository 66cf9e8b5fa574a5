//! Which messages a file holds or shows.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::analysis::decode::Script;
use crate::analysis::simulate::{Mention, Message, Place, mentions};
use crate::base::diagnostic::{Code, Diagnostic, Report, TextRange, counted};
use crate::base::game::MessageId;
use crate::base::source::{FilePath, Files, Span, Symbol};
use crate::formats::bytecode::InitScript;
use crate::formats::text::{Bank, BankFormat, Text, TextBox};
use crate::languages::commands::TextPlace;
use crate::workspace::model::{Compilation, Library, View};
use crate::workspace::project::{BankSource, Language};

pub(crate) struct Shown {
    pub bank: Symbol,
    pub number: MessageId,
    /// None for a script's string.
    pub id: Option<String>,
    pub text: Text,
    pub place: TextPlace,
    beside_picture: bool,
    is_instant: bool,
    /// The script, and the line that first shows it.
    pub shown_at: Option<(FilePath, usize)>,
    /// For a bank's message: each line of a script that names it.
    pub named_at: Vec<(FilePath, usize)>,
}

impl Shown {
    fn new(name: Symbol, bank: Option<&Bank>, number: MessageId, text: Text) -> Shown {
        let id = bank.and_then(|bank| bank.id_of(number.0.into())).map(str::to_owned);
        Shown {
            bank: name,
            number,
            id,
            text,
            place: TextPlace::Dialog,
            beside_picture: false,
            is_instant: false,
            shown_at: None,
            named_at: Vec::new(),
        }
    }

    pub fn title(&self) -> String {
        let place = format!("{} #{}", self.bank, self.number);
        self.id.as_ref().map_or_else(|| place.clone(), |id| format!("{id} ({place})"))
    }

    pub fn text_box<'a>(&self, dialog: TextBox<'a>) -> TextBox<'a> {
        let dialog = if self.is_instant { dialog.instant() } else { dialog };
        if self.beside_picture { dialog.beside_picture() } else { dialog }
    }
}

/// Why there is nothing to show.
pub(crate) enum Failure {
    /// The file is neither a script nor a bank.
    WrongKind(Diagnostic),
    /// It has errors, which have been reported.
    Reported,
}

pub(crate) fn messages_of(path: FilePath, view: &View<'_>, report: &dyn Fn(&[Report])) -> Result<Vec<Shown>, Failure> {
    let View { project, disk, .. } = view;
    let listed = project
        .banks
        .list(disk)
        .entries
        .iter()
        .find_map(|bank| Some((bank.name, bank.source.filter(|source| source.path() == path)?)));
    // An init script is JSON too.
    let is_loose_bank = BankFormat::of(path) == BankFormat::Gmm
        || Language::of(path) == Some(Language::Json) && project.field().script_at(path).is_none();
    let bank = listed.or_else(|| is_loose_bank.then(|| (Symbol::new(path.stem()), BankSource::Written(path))));
    let messages = match bank {
        Some((name, source)) => of_bank(name, source, view),
        None if Language::of(path).is_some() || project.outputs().is_built_member(path) => {
            of_script(Library::open(view, path, report).ok_or(Failure::Reported)?)
        }
        None => {
            let error = Diagnostic::new(Code::UnknownLanguage, format!("'{path}' is neither a script nor a text bank"));
            return Err(Failure::WrongKind(error.help("name one .rotom, .s, .script, .osb, .json or .gmm file")));
        }
    };
    messages.map_err(|problems| {
        report(&Report::all(&problems, disk));
        Failure::Reported
    })
}

/// As built, so with the strings of the scripts that use it. Filler and empty messages are left out.
fn of_bank(name: Symbol, source: BankSource, view: &View<'_>) -> Result<Vec<Shown>, Vec<Diagnostic>> {
    let View { project, disk, .. } = view;
    let (bank, charmap) = (project.banks.parse(source, disk)?, project.banks.charmap(disk)?);
    let compilation = Compilation::of(view);
    let built = compilation.members.banks.iter().flatten().find(|built| built.entry.source == Some(source));
    let numbered = match built.and_then(|built| built.numbered.clone()) {
        Some(numbered) => numbered,
        None => Arc::new(bank.with_literals(&charmap, 0, &[], |_, _| true)?),
    };
    let index = compilation.index();
    let ids = index.names_in(source.path());
    let line_of = |span: Span| Some((span.file, TextRange::new(span, &*disk.text(span.file).ok()?).start.line));
    let texts = numbered.bank.messages.iter().zip((0..=u16::MAX).map(MessageId));
    let shown = texts.filter(|(text, _)| !text.is_blank(&charmap)).map(|(text, number)| {
        let shown = Shown::new(name, Some(&bank), number, text.clone());
        let id = shown.id.as_deref().and_then(|id| ids.defining(Symbol::new(id)));
        Shown { named_at: id.iter().flat_map(|id| index.uses_of(id)).filter_map(line_of).collect(), ..shown }
    });
    Ok(shown.collect())
}

/// Each once, in the order of the script. One that cannot be found is reported and left out.
fn of_script(mut library: Library<'_>) -> Result<Vec<Shown>, Vec<Diagnostic>> {
    let (disk, file, path) = (library.disk, library.main().file.clone(), library.main().entry.source);
    if file.bytes.is_empty() || InitScript::read(&file.bytes).is_some() {
        return Ok(Vec::new());
    }
    let commands = disk.project.commands(disk)?;
    let script = Script::read(&commands, &file.bytes).map_err(|fault| fault.diagnostic(path))?;
    let at = |offset| Place { file: file.number, offset };
    let (mut messages, mut seen, mut said, mut computed) =
        (Vec::new(), FxHashSet::default(), FxHashSet::default(), Vec::new());
    for Mention { offset, message, place, beside_picture, is_instant } in mentions(&script, file.number) {
        let Some(message) = message else {
            computed.push(offset);
            continue;
        };
        match look_up(message, &mut library) {
            Ok(shown)
                if seen.insert((shown.bank, shown.number, place == TextPlace::Entry, beside_picture, is_instant)) =>
            {
                let (name, line) = library.position(at(offset));
                messages.push(Shown {
                    place,
                    beside_picture,
                    is_instant,
                    shown_at: line.map(|line| (name, line)),
                    ..shown
                });
            }
            Err(problem) if said.insert(problem.message.clone()) => library.report(problem, at(offset)),
            Ok(_) | Err(_) => {}
        }
    }
    if let Some(&first) = computed.first() {
        let message = format!("Left out {} that only the game can work out", counted(computed.len(), "message"));
        let note = Diagnostic::new(Code::ComputedMessage, message).label("the first is here");
        library.report(note.help("preview the bank to see all of its messages"), at(first));
    }
    Ok(messages)
}

fn look_up(message: Message, library: &mut Library<'_>) -> Result<Shown, Diagnostic> {
    let (text, name, disk) = (library.stored(message)?, library.bank_name(message.bank)?, library.disk);
    let bank =
        disk.project.banks.source(name.as_str(), disk).and_then(|source| disk.project.banks.parse(source, disk).ok());
    Ok(Shown::new(name, bank.as_deref(), message.id, text))
}
