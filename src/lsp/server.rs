//! The state of one editor's connection, and what each message does to it.

use std::collections::BTreeMap;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use super::capabilities::{CONVERT_COMMAND, Client};
use super::positions::PositionRange;
use super::requests::{Question, handler, parameter, symbol_kind};
use super::session::{OpenFile, Session};
use super::translate::Translator;
use super::uri;
use crate::base::source::{FilePath, Files, Source};
use crate::jobs::convert::{self, BadPath, Target};
use crate::jobs::editor::{self, Document};
use crate::workspace::build::{Cancellation, Cancelled, Disk};
use crate::workspace::filesystem::spelled_as_on_disk;
use crate::workspace::model::Compilation;
use crate::workspace::project::{Language, Overrides};

pub(super) struct Server<'a> {
    output: &'a mut dyn Write,
    overrides: Overrides,
    /// None until the editor has introduced itself.
    client: Option<Client>,
    sessions: Vec<Session>,
    /// The last diagnostics that were sent for each address.
    published: BTreeMap<String, Value>,
    has_unpublished: bool,
    requests_sent: i32,
    pub is_shut_down: bool,
    pub has_exited: bool,
}

pub(super) struct Reply {
    pub result: Value,
    /// For the editor to show.
    pub notice: Option<String>,
}

impl From<Value> for Reply {
    fn from(result: Value) -> Reply {
        Reply { result, notice: None }
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum Failure {
    NotReady,
    UnknownMethod,
    BadParameters(String),
    /// With the reason, for the user.
    Refused(String),
    Cancelled,
    Panicked,
}

impl From<Cancelled> for Failure {
    fn from(_: Cancelled) -> Failure {
        Failure::Cancelled
    }
}

impl Failure {
    fn in_words(self) -> (ErrorCode, String) {
        match self {
            Failure::NotReady => (ErrorCode::ServerNotInitialized, "The server is not running.".into()),
            Failure::UnknownMethod => (ErrorCode::MethodNotFound, "The server does not know this request.".into()),
            Failure::BadParameters(cause) => (ErrorCode::InvalidParams, cause),
            Failure::Refused(reason) => (ErrorCode::RequestFailed, reason),
            Failure::Cancelled => (ErrorCode::RequestCanceled, "The request was cancelled.".into()),
            Failure::Panicked => {
                (ErrorCode::InternalError, "rotom-build has met a bug of its own; see its log.".into())
            }
        }
    }
}

/// A result is kept only once it is whole, so the work after a panic starts from a sound state.
fn surviving<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(|| Cancelled::catch(work)?)).unwrap_or(Err(Failure::Panicked))
}

#[derive(Deserialize)]
struct Change {
    /// None replaces the whole text.
    range: Option<PositionRange>,
    text: String,
}

impl<'a> Server<'a> {
    pub fn new(output: &'a mut dyn Write, overrides: Overrides) -> Server<'a> {
        let (client, sessions, published, has_unpublished, requests_sent, is_shut_down, has_exited) =
            Default::default();
        Server {
            output,
            overrides,
            client,
            sessions,
            published,
            has_unpublished,
            requests_sent,
            is_shut_down,
            has_exited,
        }
    }

    pub fn has_news(&self) -> bool {
        self.has_unpublished && !self.is_shut_down
    }

    fn send(&mut self, message: impl Into<Message>) {
        self.has_exited |= message.into().write(&mut self.output).is_err();
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification { method: method.into(), params });
    }

    /// Its answer is not waited for.
    fn request(&mut self, method: &str, params: Value) {
        self.requests_sent += 1;
        self.send(Request { id: self.requests_sent.into(), method: method.into(), params });
    }

    pub fn handle(&mut self, message: Message, cancellation: &Cancellation) {
        match message {
            Message::Request(Request { id, method, params }) => {
                match surviving(|| self.answer(&method, &params, cancellation)) {
                    Ok(Reply { result, notice }) => {
                        if let Some(notice) = notice {
                            self.notify("window/showMessage", json!({"type": 3, "message": notice}));
                        }
                        self.send(Response { id, response_result: Ok(result) });
                    }
                    Err(failure) => {
                        let (code, words) = failure.in_words();
                        self.send(Response::new_err(id, code as i32, words));
                    }
                }
            }
            Message::Notification(Notification { method, params }) => {
                if let Err(failure) = surviving(|| self.note(&method, &params)) {
                    self.log(&method, failure);
                }
            }
            Message::Response(_) => {}
        }
    }

    fn log(&mut self, work: &str, failure: Failure) {
        self.notify("window/logMessage", json!({"type": 1, "message": format!("{work}: {}", failure.in_words().1)}));
    }

    /// The session that has this file open, and the file's name in it.
    fn find(&self, uri: &str) -> Option<(usize, FilePath)> {
        let place = uri::to_path(uri)?;
        self.sessions.iter().enumerate().find_map(|(index, session)| {
            let (path, _) = session.files.iter().find(|(_, file)| uri::to_path(&file.uri).as_ref() == Some(&place))?;
            Some((index, *path))
        })
    }

    fn note(&mut self, method: &str, parameters: &Value) -> Result<(), Failure> {
        self.has_exited |= method == "exit";
        let Some(client) = self.client else { return Ok(()) };
        let uri = || parameter::<String>(parameters, "/textDocument/uri");
        let version = parameter(parameters, "/textDocument/version").unwrap_or(0);
        match method {
            "initialized" if let Some(registrations) = client.registrations() => {
                self.request("client/registerCapability", registrations);
            }
            "textDocument/didOpen" => {
                self.open(OpenFile { uri: uri()?, version, text: parameter(parameters, "/textDocument/text")? });
            }
            "textDocument/didChange" if let Some((index, path)) = self.find(&uri()?) => {
                let mut text = self.sessions[index].files[&path].text.clone();
                for change in parameter::<Vec<Change>>(parameters, "/contentChanges")? {
                    let offset = |position| client.encoding.offset_in(&text, position);
                    let (start, end) = change.range.map_or((0, text.len()), |it| (offset(it.start), offset(it.end)));
                    text.replace_range(start..end.max(start), &change.text);
                }
                self.sessions[index].set_file(path, OpenFile { uri: uri()?, version, text });
            }
            "textDocument/didClose" if let Some((index, path)) = self.find(&uri()?) => {
                self.sessions[index].close(path);
                self.sessions.retain(|session| !session.files.is_empty() || !session.is_outside_projects());
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.reload(),
            _ => return Ok(()),
        }
        self.has_unpublished = true;
        Ok(())
    }

    fn open(&mut self, file: OpenFile) {
        let Some(place) = uri::to_path(&file.uri).as_deref().map(spelled_as_on_disk) else { return };
        let Some(new) = Session::around(&place, &self.overrides) else { return };
        let path = new.path_of(&place);
        let known = self.sessions.iter().position(|session| session.root() == new.root());
        if known.is_none() && new.is_outside_projects() && Language::of(path) != Some(Language::Rotom) {
            return;
        }
        let index = known.unwrap_or(self.sessions.len());
        self.sessions.extend(known.is_none().then_some(new));
        self.sessions[index].set_file(path, file);
    }

    fn reload(&mut self) {
        self.sessions.iter_mut().for_each(|session| session.reload(&self.overrides));
        self.has_unpublished = true;
    }

    pub fn look_at_disk(&mut self) {
        let look = || {
            if self.sessions.iter_mut().any(Session::is_behind) {
                self.reload();
            }
            Ok(())
        };
        if let Err(failure) = surviving(look) {
            self.log("looking at the disk", failure);
        }
    }

    fn answer(&mut self, method: &str, parameters: &Value, cancellation: &Cancellation) -> Result<Reply, Failure> {
        if method == "initialize" {
            return Ok(self.client.insert(Client::new(parameters)).greeting().into());
        }
        let client = self.client.filter(|_| !self.is_shut_down).ok_or(Failure::NotReady)?;
        cancellation.check();
        match method {
            "shutdown" => self.is_shut_down = true,
            "workspace/symbol" => {
                return self.search(&parameter::<String>(parameters, "/query")?, client, cancellation);
            }
            "workspace/executeCommand" if parameters["command"] == CONVERT_COMMAND => {
                return self.convert(&parameter::<String>(parameters, "/arguments/0")?, client);
            }
            _ => return self.ask(method, parameters, client, cancellation),
        }
        Ok(Value::Null.into())
    }

    /// A file that is none of the server's business gets `null`.
    fn ask(
        &mut self,
        method: &str,
        parameters: &Value,
        client: Client,
        cancellation: &Cancellation,
    ) -> Result<Reply, Failure> {
        let handler = handler(method).ok_or(Failure::UnknownMethod)?;
        // Edits to files must not rest on what the disk held a moment ago.
        if method == "textDocument/rename" {
            self.reload();
        }
        let Some((index, path)) = self.find(&parameter::<String>(parameters, "/textDocument/uri")?) else {
            return Ok(Value::Null.into());
        };
        if method == "textDocument/codeAction" {
            self.sessions[index].update_reports(cancellation)?;
        }
        let session = &self.sessions[index];
        session.workspace.ask(cancellation, |view| {
            let compilation = Compilation::of(view);
            let Some(document) = Document::open(&compilation, path) else { return Ok(Value::Null.into()) };
            let translator = Translator::new(session, client.encoding);
            handler(&Question { parameters, client, session, document: &document, translator })
        })?
    }

    fn search(&self, query: &str, client: Client, cancellation: &Cancellation) -> Result<Reply, Failure> {
        let mut symbols = Vec::new();
        for session in &self.sessions {
            let translator = Translator::new(session, client.encoding);
            let items = session.workspace.ask(cancellation, |view| editor::search(&Compilation::of(view), query))?;
            symbols.extend(items.into_iter().map(|item| {
                json!({"name": item.name, "kind": symbol_kind(item.kind), "location": translator.location(item.span)})
            }));
        }
        Ok(Value::from(symbols).into())
    }

    /// As the command line does it, on the saved file.
    fn convert(&mut self, uri: &str, client: Client) -> Result<Reply, Failure> {
        let (index, path) = self.find(uri).ok_or_else(|| Failure::Refused("This file is not open.".into()))?;
        let session = &mut self.sessions[index];
        let (project, shown) = (session.workspace.project(), Source::new(path, session.files[&path].text.as_bytes()));
        if !Disk::new(project).text(path).is_ok_and(|saved| *saved == shown) {
            return Err(Failure::Refused("Save this file first, and then convert it.".into()));
        }
        let options = convert::Options {
            paths: vec![path],
            to: Target::Rotom,
            dry_run: false,
            style: Default::default(),
            keep: false,
            merge: false,
        };
        let outcome =
            convert::convert(project, &options).map_err(|BadPath(it)| Failure::Refused(it.message.clone()))?;
        let Some(converted) = outcome.converted.first() else {
            let reasons = outcome.reports.iter().map(|report| report.message.as_str());
            return Err(Failure::Refused(format!("This file stays as it is. {}.", Vec::from_iter(reasons).join(". "))));
        };
        let new = uri::of_path(&converted.to.on_disk(&project.root));
        // The buffer would stand in for the file that has just gone.
        session.close(path);
        self.reload();
        if client.opens_documents {
            self.request("window/showDocument", json!({"uri": new, "takeFocus": true}));
        }
        let notice = format!("Converted to '{}', with the same bytes.", converted.to.name());
        Ok(Reply { result: Value::Null, notice: Some(notice) })
    }

    /// Sends the diagnostics of each file whose text or findings have changed.
    pub fn publish(&mut self, cancellation: &Cancellation) {
        match surviving(|| self.diagnostics(cancellation)) {
            Ok(current) => {
                let earlier = std::mem::take(&mut self.published);
                for uri in earlier.keys().filter(|uri| !current.contains_key(*uri)) {
                    self.notify("textDocument/publishDiagnostics", json!({"uri": uri, "diagnostics": []}));
                }
                for (_, news) in current.iter().filter(|(uri, news)| earlier.get(*uri) != Some(news)) {
                    self.notify("textDocument/publishDiagnostics", news.clone());
                }
                self.published = current;
            }
            Err(Failure::Cancelled) => return,
            Err(failure) => self.log("diagnostics", failure),
        }
        self.has_unpublished = false;
    }

    fn diagnostics(&mut self, cancellation: &Cancellation) -> Result<BTreeMap<String, Value>, Failure> {
        let (encoding, mut current) = (self.client.ok_or(Failure::NotReady)?.encoding, BTreeMap::new());
        for session in &mut self.sessions {
            session.update_reports(cancellation)?;
            let translator = Translator::new(session, encoding);
            let mut by_uri: BTreeMap<_, _> =
                session.files.values().map(|file| (file.uri.clone(), (Some(file.version), Vec::new()))).collect();
            for report in session.reports.iter().flatten() {
                // What is wrong with no file in particular is shown at the top of one that is open.
                let Some(path) = report.file.or(session.files.keys().next().copied()) else { continue };
                by_uri.entry(translator.uri(path)).or_default().1.push(translator.diagnostic(report));
            }
            for (uri, (version, diagnostics)) in by_uri {
                let mut news = json!({"uri": uri, "diagnostics": diagnostics});
                version.into_iter().for_each(|version| news["version"] = version.into());
                current.insert(uri, news);
            }
        }
        Ok(current)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_or_a_cancellation_fails_only_its_own_work() {
        assert_eq!(surviving::<()>(|| panic!("a bug")), Err(Failure::Panicked));
        let cancellation = Cancellation::default();
        cancellation.cancel();
        let work = || {
            cancellation.check();
            Ok(())
        };
        assert_eq!(surviving(work), Err(Failure::Cancelled));
        assert_eq!(surviving(|| Ok(1)), Ok(1));
    }
}
