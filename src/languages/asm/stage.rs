//! What reading one file of the prelude leaves behind, for every script to start from.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::armips::Spelling;
use super::unit::Unit;
use super::values::Value;
use super::{Macro, Symbols};
use crate::base::diagnostic::Diagnostic;
use crate::formats::bytecode::Label;
use crate::formats::headers::{Frozen, Snapshot};

#[derive(Serialize, Deserialize)]
pub(super) struct Stage {
    headers: Snapshot,
    macros: Frozen<Arc<Macro>>,
    values: Frozen<Value>,
    spellings: Frozen<Spelling>,
    /// All at offset 0.
    labels: Vec<Label>,
    /// A stage that has some is not saved.
    #[serde(skip)]
    problems: Vec<Diagnostic>,
    is_incomplete: bool,
    pub expansions: u32,
}

impl Stage {
    /// Starts noting which names the file asks for. A script that gives one another meaning cannot take the stage.
    pub fn observe(symbols: &mut Symbols) {
        symbols.preprocessor.observe();
        symbols.macros.observe();
        symbols.values.table.observe();
        symbols.spellings.observe();
    }

    /// None where the file did more than define names, unless it ran into a limit. That takes long,
    /// and would end every script in the same way.
    pub fn freeze(unit: Unit, is_between_files: bool, expansions: u32) -> Option<Stage> {
        let Unit { symbols, emitter, problems, .. } = unit;
        let only_defines = is_between_files
            && emitter.is_untouched()
            && !symbols.values.has_numeric_labels()
            && !symbols.preprocessor.has_counted();
        (only_defines || problems.is_stopped).then(|| Stage {
            headers: symbols.preprocessor.freeze(),
            macros: symbols.macros.freeze(),
            values: symbols.values.table.freeze(),
            spellings: symbols.spellings.freeze(),
            labels: if problems.is_stopped { Vec::new() } else { emitter.program.labels },
            is_incomplete: symbols.is_incomplete || problems.is_stopped,
            problems: problems.into_diagnostics(),
            expansions,
        })
    }

    pub fn is_sound(&self) -> bool {
        self.problems.is_empty()
    }

    /// Whether reading the file now would do just what it did then.
    pub fn fits(&self, Unit { symbols, emitter, .. }: &Unit) -> bool {
        emitter.is_untouched()
            && symbols.preprocessor.can_adopt(&self.headers)
            && symbols.macros.can_adopt(&self.macros)
            && symbols.values.table.can_adopt(&self.values)
            && symbols.spellings.can_adopt(&self.spellings)
    }

    pub fn lend_names(&self, symbols: &mut Symbols) {
        symbols.preprocessor.adopt(&self.headers);
        symbols.macros.adopt(&self.macros);
        symbols.values.table.adopt(&self.values);
        symbols.spellings.adopt(&self.spellings);
        symbols.is_incomplete |= self.is_incomplete;
    }

    /// Leaves `unit` as reading the file would.
    pub fn replay(&self, unit: &mut Unit) {
        self.lend_names(&mut unit.symbols);
        unit.emitter.program.labels.extend_from_slice(&self.labels);
        self.problems.iter().for_each(|problem| unit.problems.add(problem.clone()));
    }
}
