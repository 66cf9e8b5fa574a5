//! The names of a game's flags and variables, and the ranges of them that its engine keeps for itself.

use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::usage::Subject;
use crate::base::game::{FlagId, TrainerId, VarId};
use crate::base::source::{FilePath, Files, Span, Symbol};
use crate::languages::commands::{Commands, ValueKind};
use crate::workspace::project::Project;
use crate::workspace::project::settings::StateKind;

#[derive(Default)]
pub(crate) struct Vocabulary {
    pub subjects: FxHashMap<Symbol, Subject>,
    /// In the order of their definitions.
    names: FxHashMap<Subject, Vec<Symbol>>,
    /// The headers that define the names, which is no use of them.
    pub(super) headers: FxHashSet<FilePath>,
    pub ranges: Vec<EngineRange>,
}

pub(crate) struct EngineRange {
    /// As it stands in a sentence.
    pub name: String,
    pub subjects: RangeInclusive<Subject>,
    /// The story lints leave them alone.
    pub is_unchecked: bool,
}

impl Vocabulary {
    /// From the constants that every script has.
    pub(super) fn read(project: &Project, commands: &Commands, files: &dyn Files) -> Vocabulary {
        let symbols = project.field().environment.symbols([], files);
        let (mut vocabulary, mut defined, mut last_trainer) = (Vocabulary::default(), Vec::new(), 0);
        for name in symbols.constant_names() {
            let Some(place) = symbols.place_of(name).filter(|place| commands.may_define_state(place.file)) else {
                continue;
            };
            let Some(Ok(value)) = symbols.constant(name, place) else { continue };
            let Ok(number) = u16::try_from(value) else { continue };
            let subject = match commands.kind_by_definition(name, value, place, files) {
                Some(ValueKind::Flag) => Subject::Flag(FlagId(number)),
                Some(ValueKind::Variable) => Subject::Variable(VarId(number)),
                Some(ValueKind::Trainer) if commands.saved_flags().contains(&number) => {
                    last_trainer = last_trainer.max(number);
                    continue;
                }
                _ => continue,
            };
            defined.push((place, name, subject));
        }
        defined.sort_unstable();
        for (place, name, subject) in defined {
            vocabulary.subjects.insert(name, subject);
            vocabulary.names.entry(subject).or_default().push(name);
            vocabulary.headers.insert(place.file);
        }

        let value = |text: &String| symbols.expression(text, Span::new(FilePath::root(), 0..0)).ok()?.try_into().ok();
        for (name, range) in &project.settings.story.ranges {
            let bounds = range.bounds.iter().find_map(|[first, last]| value(first).zip(value(last)));
            let subject = |number: u16| match range.of {
                StateKind::Flags => Subject::Flag(FlagId(number)),
                StateKind::Variables => Subject::Variable(VarId(number)),
            };
            vocabulary.ranges.extend(bounds.map(|(first, last)| EngineRange {
                name: name.replace('-', " "),
                subjects: subject(first)..=subject(last),
                is_unchecked: range.unchecked,
            }));
        }
        let flag = |trainer| Subject::Flag(commands.engine().trainer_flag(TrainerId(trainer)));
        let trainers = flag(0)..=flag(last_trainer);
        vocabulary.ranges.push(EngineRange { name: "trainer flags".into(), subjects: trainers, is_unchecked: true });
        vocabulary
    }

    pub fn names_of(&self, subject: Subject) -> &[Symbol] {
        self.names.get(&subject).map_or(&[], Vec::as_slice)
    }

    pub fn ranges_with(&self, subject: Subject) -> impl Iterator<Item = &EngineRange> {
        self.ranges.iter().filter(move |range| range.subjects.contains(&subject))
    }
}
