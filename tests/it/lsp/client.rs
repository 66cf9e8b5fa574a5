//! An editor, as far as the server can tell.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::Message;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Editor {
    root: PathBuf,
    pub server: Child,
    input: ChildStdin,
    messages: Receiver<Value>,
    counts_bytes: bool,
    last_id: i64,
    /// The version and the text of each open file.
    open: BTreeMap<String, (i64, String)>,
    /// The last that were published for each file.
    published: BTreeMap<String, Value>,
    /// All that the server has asked to show or to log.
    pub notices: Vec<String>,
}

impl Editor {
    pub fn start(root: &Path) -> Editor {
        Editor::start_with(root, "utf-16", false)
    }

    pub fn start_with(root: &Path, encoding: &str, pictures: bool) -> Editor {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rotom-build"));
        let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                drop(sender.send(json!(message)));
            }
        });
        let (root, counts_bytes) = (root.to_owned(), encoding == "utf-8");
        let (last_id, open, published, notices) = Default::default();
        let mut editor = Editor { root, server, input, messages, counts_bytes, last_id, open, published, notices };
        let capabilities = json!({
            "general": {"positionEncodings": [encoding]},
            "textDocument": {"completion": {"completionItem": {"snippetSupport": true}}},
        });
        let options = json!({"capabilities": capabilities, "initializationOptions": {"pictures": pictures}});
        assert_eq!(editor.request("initialize", options).unwrap()["capabilities"]["positionEncoding"], encoding);
        editor.notify("initialized", json!({}));
        editor
    }

    /// Of the server so far. Only Linux tells it, and elsewhere it is not a number.
    #[allow(dead_code, reason = "the benchmarks use it")]
    pub fn peak_megabytes(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.server.id())).unwrap_or_default();
        let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
        kilobytes.map_or(f64::NAN, |kilobytes| kilobytes.parse::<f64>().unwrap() * 1024.0 / 1e6)
    }

    pub fn send_text(&mut self, text: &str) {
        self.input.write_all(format!("Content-Length: {}\r\n\r\n{text}", text.len()).as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_text(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// Gives the request's id.
    pub fn send(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        self.send_text(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string());
        self.last_id
    }

    fn receive(&mut self) -> Value {
        let mut message = self.messages.recv_timeout(PATIENCE).expect("the server says nothing more");
        if message["method"] == "textDocument/publishDiagnostics" {
            self.published.insert(self.path_of(&message["params"]["uri"]), message["params"].take());
        } else if let Some(notice) = message["params"]["message"].as_str() {
            self.notices.push(notice.into());
        }
        message
    }

    /// The result, or the error.
    pub fn response(&mut self, id: i64) -> Result<Value, Value> {
        let mut response = std::iter::repeat_with(|| self.receive()).find(|it| it["id"] == id).unwrap();
        if response["error"].is_null() { Ok(response["result"].take()) } else { Err(response["error"].take()) }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.send(method, params);
        self.response(id)
    }

    pub fn uri(&self, path: &str) -> String {
        let whole = self.root.join(path).to_string_lossy().replace('\\', "/");
        let steps = whole.trim_start_matches('/').split('/');
        let steps = String::from_iter(steps.map(|it| format!("/{}", utf8_percent_encode(it, NON_ALPHANUMERIC))));
        // The server of a share is the address's host.
        format!("{}{steps}", if whole.starts_with("//") { "file:/" } else { "file://" })
    }

    pub fn path_of(&self, uri: &Value) -> String {
        let decoded = |uri: &str| percent_decode_str(uri).decode_utf8().unwrap().into_owned();
        let (uri, root) = (decoded(uri.as_str().unwrap()), decoded(&self.uri("")));
        let (start, path) = uri.split_at(root.len());
        assert!(start == root || cfg!(windows) && start.eq_ignore_ascii_case(&root), "{uri} is not in {root}");
        path.into()
    }

    /// The buffer, else the file as an editor would show it.
    pub fn text(&self, path: &str) -> String {
        let saved = || std::fs::read_to_string(self.root.join(path)).unwrap().trim_start_matches('\u{FEFF}').to_owned();
        self.open.get(path).map_or_else(saved, |(_, text)| text.clone())
    }

    pub fn open(&mut self, path: &str) -> &mut Editor {
        self.set(path, &self.text(path))
    }

    /// Opens the file with this text, or replaces all of its text.
    pub fn set(&mut self, path: &str, text: &str) -> &mut Editor {
        let (uri, version) = (self.uri(path), self.open.get(path).map_or(1, |(version, _)| version + 1));
        let (method, params) = match self.open.insert(path.into(), (version, text.into())) {
            None => ("didOpen", json!({"textDocument": {"uri": uri, "version": version, "text": text}})),
            Some(_) => (
                "didChange",
                json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [{"text": text}]}),
            ),
        };
        self.notify(&format!("textDocument/{method}"), params);
        self
    }

    /// Replaces the first `old` in an open file, and tells the server only of that part.
    pub fn edit(&mut self, path: &str, old: &str, new: &str) -> &mut Editor {
        let (version, text) = self.open[path].clone();
        let start = text.find(old).unwrap_or_else(|| panic!("{path} does not contain {old:?}"));
        let range = json!({"start": self.position(&text, start), "end": self.position(&text, start + old.len())});
        let document = json!({"uri": self.uri(path), "version": version + 1});
        self.open.insert(path.into(), (version + 1, text.replacen(old, new, 1)));
        let changes = json!([{"range": range, "text": new}]);
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
        self
    }

    pub fn close(&mut self, path: &str) {
        self.open.remove(path);
        self.published.remove(path);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(path)}}));
    }

    pub fn position(&self, text: &str, offset: usize) -> Value {
        let line = text[..offset].rsplit('\n').next().unwrap();
        let character = if self.counts_bytes { line.len() } else { line.encode_utf16().count() };
        json!({"line": text[..offset].matches('\n').count(), "character": character})
    }

    fn offset(&self, text: &str, position: &Value) -> usize {
        let start: usize =
            text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize).map(str::len).sum();
        let is_it = |at: &usize| self.position(&text[start..], at - start)["character"] == position["character"];
        (start..=text.len()).filter(|at| text.is_char_boundary(*at)).find(is_it).unwrap()
    }

    /// The parameters for the place where `marked` first stands in the file. A `|` in it is the cursor.
    pub fn at(&self, path: &str, marked: &str) -> Value {
        let (text, (before, after)) = (self.text(path), marked.split_once('|').unwrap_or(("", marked)));
        let start =
            text.find(&format!("{before}{after}")).unwrap_or_else(|| panic!("{path} does not contain {marked:?}"));
        let position = self.position(&text, start + before.len());
        json!({
            "textDocument": {"uri": self.uri(path)},
            "position": position,
            "range": {"start": position, "end": position},
        })
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, path: &str, marked: &str) -> Value {
        self.request(&format!("textDocument/{method}"), self.at(path, marked)).unwrap()
    }

    /// Those of the present text of an open file.
    pub fn diagnostics(&mut self, path: &str) -> Vec<Value> {
        let version = self.open[path].0;
        self.wait_for(path, |published| published["version"] == version)
    }

    /// Waits until the file's diagnostics have just these codes.
    pub fn wait_for_codes(&mut self, path: &str, codes: &[&str]) -> Vec<Value> {
        self.wait_for(path, |it| it["diagnostics"].as_array().unwrap().iter().map(|it| &it["code"]).eq(codes))
    }

    fn wait_for(&mut self, path: &str, is_ready: impl Fn(&Value) -> bool) -> Vec<Value> {
        while !self.published.get(path).is_some_and(&is_ready) {
            self.receive();
        }
        self.published[path]["diagnostics"].as_array().unwrap().clone()
    }

    /// The words in a range of a file.
    pub fn slice(&self, path: &str, range: &Value) -> String {
        let text = self.text(path);
        text[self.offset(&text, &range["start"])..self.offset(&text, &range["end"])].into()
    }

    /// Each location as the name of its file and its words.
    pub fn places(&self, locations: &Value) -> Vec<String> {
        let place = |location: &Value| {
            let path = self.path_of(&location["uri"]);
            format!("{} {}", path.rsplit('/').next().unwrap(), self.slice(&path, &location["range"]))
        };
        locations.as_array().unwrap().iter().map(place).collect()
    }

    pub fn with_edits(&self, path: &str, edits: &Value) -> String {
        let mut text = self.text(path);
        for edit in edits.as_array().unwrap().iter().rev() {
            let range = self.offset(&text, &edit["range"]["start"])..self.offset(&text, &edit["range"]["end"]);
            text.replace_range(range, edit["newText"].as_str().unwrap());
        }
        text
    }

    /// Applies a workspace edit and saves each file. Gives their paths.
    pub fn apply(&mut self, edit: &Value) -> Vec<String> {
        let apply = |(uri, edits): (&String, &Value)| {
            let path = self.path_of(&json!(uri));
            let text = self.with_edits(&path, edits);
            std::fs::write(self.root.join(&path), &text).unwrap();
            if self.open.contains_key(&path) {
                self.set(&path, &text);
            }
            path
        };
        let mut paths: Vec<_> = edit["changes"].as_object().unwrap().iter().map(apply).collect();
        paths.sort();
        self.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
        paths
    }

    pub fn rename(&mut self, path: &str, marked: &str, new: &str) -> Result<Vec<String>, String> {
        let mut parameters = self.at(path, marked);
        parameters["newName"] = new.into();
        let edit = self.request("textDocument/rename", parameters);
        edit.map(|edit| self.apply(&edit)).map_err(|error| error["message"].as_str().unwrap().into())
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.server.kill().and_then(|()| self.server.wait()));
    }
}
