//! Which messages a file holds or shows.

use rustc_hash::FxHashSet;

use crate::analysis::decode::Script;
use crate::analysis::simulate::{Mention, Message, Place, mentions};
use crate::base::diagnostic::{Code, Diagnostic, Report, counted};
use crate::base::game::MessageId;
use crate::base::source::{FilePath, Symbol};
use crate::cli::library::Library;
use crate::cli::{Context, Stop};
use crate::formats::bytecode::InitScript;
use crate::formats::text::{Bank, BankFormat, Text, TextBox};
use crate::languages::commands::TextPlace;
use crate::workspace::build::{Detail, Disk, Members, Part, Plan};
use crate::workspace::project::{BankSource, Language};

pub(super) struct Shown {
    pub bank: Symbol,
    pub number: MessageId,
    /// None for a script's string.
    pub id: Option<String>,
    pub text: Text,
    pub place: TextPlace,
    beside_picture: bool,
    /// The script, and the line that first shows it.
    pub shown_at: Option<(String, usize)>,
}

impl Shown {
    fn new(name: Symbol, bank: Option<&Bank>, number: MessageId, text: Text) -> Shown {
        let id = bank.and_then(|bank| bank.id_of(number.0.into())).map(str::to_owned);
        Shown { bank: name, number, id, text, place: TextPlace::Dialog, beside_picture: false, shown_at: None }
    }

    pub fn title(&self) -> String {
        let place = format!("{} #{}", self.bank, self.number);
        self.id.as_ref().map_or_else(|| place.clone(), |id| format!("{id} ({place})"))
    }

    pub fn text_box<'a>(&self, dialog: TextBox<'a>) -> TextBox<'a> {
        if self.beside_picture { dialog.beside_picture() } else { dialog }
    }
}

pub(super) fn messages_of(path: FilePath, disk: &Disk<'_>, context: &Context) -> Result<Vec<Shown>, Stop> {
    let (project, console) = (disk.project, &context.console);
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
        Some((name, source)) => of_bank(name, source, disk),
        None if Language::of(path).is_some() || project.outputs().is_built_member(path) => {
            of_script(Library::open(disk, console, path).ok_or(Stop::Input)?)
        }
        None => {
            let error = Diagnostic::new(Code::UnknownLanguage, format!("'{path}' is neither a script nor a text bank"));
            return Err(context.usage(error.help("name one .rotom, .s, .script, .osb, .json or .gmm file")));
        }
    };
    messages.map_err(|problems| {
        console.report(&project.root, &Report::all(&problems, disk));
        Stop::Input
    })
}

/// As built, so with the strings of the scripts that use it. Filler and empty messages are left out.
fn of_bank(name: Symbol, source: BankSource, disk: &Disk<'_>) -> Result<Vec<Shown>, Vec<Diagnostic>> {
    let project = disk.project;
    let (bank, charmap) = (project.banks.parse(source, disk)?, project.banks.charmap(disk)?);
    let members =
        Members::in_memory(disk, &Plan::new(project, Some(Part::Text), disk), Some(Part::Scripts), Detail::Programs);
    let built = members.banks.into_iter().flatten().find(|built| built.entry.source == Some(source));
    let numbered = match built.and_then(|built| built.numbered) {
        Some(numbered) => numbered,
        None => bank.with_literals(&charmap, 0, &[], |_, _| true)?,
    };
    let texts = numbered.bank.messages.into_iter().zip((0..=u16::MAX).map(MessageId));
    let visible = texts.filter(|(text, _)| !text.is_blank(&charmap));
    Ok(visible.map(|(text, number)| Shown::new(name, Some(&bank), number, text)).collect())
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
    for Mention { offset, message, place, beside_picture } in mentions(&script, file.number) {
        let Some(message) = message else {
            computed.push(offset);
            continue;
        };
        match look_up(message, &mut library) {
            Ok(shown) if seen.insert((shown.bank, shown.number, place == TextPlace::Entry, beside_picture)) => {
                let (name, line) = library.position(at(offset));
                messages.push(Shown { place, beside_picture, shown_at: line.map(|line| (name, line)), ..shown });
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
    let (text, name, disk) = (library.stored(message)?, library.bank_name(message.shelf)?, library.disk);
    let bank =
        disk.project.banks.source(name.as_str(), disk).and_then(|source| disk.project.banks.parse(source, disk).ok());
    Ok(Shown::new(name, bank.as_deref(), message.id, text))
}
