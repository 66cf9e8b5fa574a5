//! What a script needs to know about the project around it.

use std::sync::Arc;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{BankId, MessageId, ScriptId, Slot, VarId};
use crate::base::source::{FilePath, Span, Symbol};
use crate::formats::text::{Font, NameWidths, TextBox};

/// What `Module::Label` stands for.
pub(crate) struct ScriptTarget {
    pub id: ScriptId,
    pub home: ScriptHome,
    pub definition: Option<Span>,
}

/// Which file has a script, as seen from the file that names it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ScriptHome {
    /// Its id means the same on every map.
    Shared,
    /// Its id is a slot of the map that the player is on, and this may be that map.
    ThisMap,
    /// Its id is a slot, and the file that names it runs only on other maps.
    OtherMap,
}

/// The variables that a script, and the scripts that it runs, may read and may write.
#[derive(Default)]
pub(crate) struct VariableUse {
    pub reads: Vec<VarId>,
    pub writes: Vec<VarId>,
}

/// Each question is asked only by a script that needs the answer, so reading files for it adds no
/// needless dependency. An error with no line of its own is shown where the script asked.
pub(crate) trait Host {
    /// False outside a project, where `#include` is accepted and does nothing.
    fn has_headers(&self) -> bool;

    /// The headers that define a name which the script uses without including it.
    fn headers_defining(&self, name: Symbol) -> Vec<FilePath>;

    /// The bank that the game loads with this script.
    fn bank(&self) -> Result<BankId, Diagnostic>;

    /// The bank that global menus take their entries from.
    fn menu_bank(&self) -> Result<BankId, Diagnostic>;

    /// How many messages the author has written in a bank. None when there is no such bank.
    fn message_count(&self, bank: BankId) -> Option<usize>;

    fn text_box(&self) -> Result<TextBox<'_>, Diagnostic>;

    /// The font of menus on the touch screen or the top one. None where it is the dialog box's.
    fn menu_font(&self, _is_touch: bool) -> Option<Font> {
        None
    }

    /// Of the names that a placeholder of this kind can show, if they are known.
    fn name_widths(&self, _kind: u8) -> Arc<Option<NameWidths>> {
        Arc::default()
    }

    /// The number given to the script's literal at this index. None until they have been numbered.
    fn message_id(&self, literal: usize) -> Option<MessageId>;

    /// The value of `Module::Label`. With no module, an init script is asking about its own map.
    fn script_id(&self, module: Option<Symbol>, label: Symbol) -> Result<ScriptTarget, Diagnostic>;

    /// The script's slots that a map's init script runs on a transition, a load or a resume.
    fn slots_run_while_loading(&self) -> Vec<Slot>;

    /// None where that cannot be known.
    fn variables_of_shared(&self, id: ScriptId) -> Option<VariableUse>;

    /// The variables that the init scripts and events of the script's maps test, each as a name or a number.
    fn variables_of_maps(&self) -> Vec<String>;

    /// For a file of tests: the folder of the scripts, whose libraries it can import as they do.
    fn tested_folder(&self) -> Option<FilePath> {
        None
    }
}

/// A single file, compiled with nothing but a command database.
pub(crate) struct NoProject;

fn needs_project<T>(what: &str) -> Result<T, Diagnostic> {
    Err(Diagnostic::new(Code::NeedsProject, format!("{what} needs a project"))
        .help("write a number here, or compile the file inside a decomp or a folder with a rotom.toml"))
}

impl Host for NoProject {
    fn has_headers(&self) -> bool {
        false
    }

    fn headers_defining(&self, _: Symbol) -> Vec<FilePath> {
        Vec::new()
    }

    fn bank(&self) -> Result<BankId, Diagnostic> {
        needs_project("A string literal")
    }

    fn menu_bank(&self) -> Result<BankId, Diagnostic> {
        self.bank()
    }

    fn message_count(&self, _: BankId) -> Option<usize> {
        None
    }

    fn text_box(&self) -> Result<TextBox<'_>, Diagnostic> {
        needs_project("A string literal")
    }

    fn message_id(&self, _: usize) -> Option<MessageId> {
        None
    }

    fn script_id(&self, _: Option<Symbol>, label: Symbol) -> Result<ScriptTarget, Diagnostic> {
        needs_project(&format!("Finding the script '{label}' in another file"))
    }

    fn slots_run_while_loading(&self) -> Vec<Slot> {
        Vec::new()
    }

    fn variables_of_shared(&self, _: ScriptId) -> Option<VariableUse> {
        None
    }

    fn variables_of_maps(&self) -> Vec<String> {
        Vec::new()
    }
}
