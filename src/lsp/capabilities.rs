//! What the editor can do, and what the server tells it that it can.

use serde_json::{Value, json};

use super::positions::Encoding;
use crate::jobs::editor::Highlight;

pub(super) const CONVERT_COMMAND: &str = "rotom-build.convert";
const TOKEN_TYPES: [&str; 5] = ["function", "label", "variable", "property", "enumMember"];

/// The position in [`TOKEN_TYPES`].
pub(super) fn token_type(highlight: Highlight) -> usize {
    match highlight {
        Highlight::Command => 0,
        Highlight::Label => 1,
        Highlight::Variable => 2,
        Highlight::Flag => 3,
        Highlight::Constant => 4,
    }
}

#[derive(Clone, Copy)]
pub(super) struct Client {
    pub encoding: Encoding,
    pub has_snippets: bool,
    /// The protocol has no word for it, so an extension says so in its options.
    pub draws_pictures: bool,
    pub opens_documents: bool,
    registers_formatting: bool,
}

impl Client {
    /// `parameters` are those of the `initialize` request.
    pub fn new(parameters: &Value) -> Client {
        let has = |pointer| parameters.pointer(pointer) == Some(&Value::Bool(true));
        let encodings = parameters.pointer("/capabilities/general/positionEncodings").and_then(Value::as_array);
        let counts_bytes = encodings.is_some_and(|encodings| encodings.contains(&json!("utf-8")));
        Client {
            encoding: if counts_bytes { Encoding::Utf8 } else { Encoding::Utf16 },
            has_snippets: has("/capabilities/textDocument/completion/completionItem/snippetSupport"),
            draws_pictures: has("/initializationOptions/pictures"),
            registers_formatting: has("/capabilities/textDocument/formatting/dynamicRegistration"),
            opens_documents: has("/capabilities/window/showDocument/support"),
        }
    }

    /// Formatting for Rotom alone, so that the editor does not take this server for a formatter of JSON and C.
    pub fn registrations(self) -> Option<Value> {
        let options = json!({"documentSelector": [{"scheme": "file", "pattern": "**/*.rotom"}]});
        let formatting = json!({"id": "formatting", "method": "textDocument/formatting", "registerOptions": options});
        self.registers_formatting.then(|| json!({"registrations": [formatting]}))
    }

    pub fn greeting(self) -> Value {
        json!({
            "serverInfo": {"name": "rotom-build", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": if self.encoding == Encoding::Utf8 { "utf-8" } else { "utf-16" },
                "textDocumentSync": {"openClose": true, "change": 2, "save": true},
                "completionProvider": {"triggerCharacters": ["{", " ", "("]},
                "signatureHelpProvider": {"triggerCharacters": [" ", "(", ","]},
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "renameProvider": {"prepareProvider": true},
                "inlayHintProvider": true,
                "documentSymbolProvider": true,
                "workspaceSymbolProvider": true,
                "foldingRangeProvider": true,
                "semanticTokensProvider": {"legend": {"tokenTypes": TOKEN_TYPES, "tokenModifiers": []}, "full": true},
                "documentFormattingProvider": !self.registers_formatting,
                "codeActionProvider": {"codeActionKinds": ["quickfix", "refactor.rewrite"]},
                "executeCommandProvider": {"commands": [CONVERT_COMMAND]},
            },
        })
    }
}
