//! What the disk answered to a build, kept to ask it again later.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::snapshot::{Retained, Snapshot, Stamps};
use crate::base::source::{Digest, FilePath, Input};
use crate::workspace::project::Project;

/// The disk's answers to one round of questions. A build that follows at once need not ask them again.
pub(crate) struct Look(pub(super) Retained);

#[derive(Default)]
pub(crate) struct Observed {
    answers: Vec<(Input, Option<Digest>)>,
    /// Spares hashing the files whose metadata is as it was.
    stamps: Stamps,
    /// The last [`Observed::refresh`].
    pub look: Option<Look>,
    /// The symbolic links among the inputs and the folders above them.
    pub links: BTreeSet<FilePath>,
}

impl Observed {
    /// The answers that `snapshot` gave, which may be out of date already.
    pub(super) fn by(snapshot: &Snapshot<'_>, inputs: Vec<Input>) -> Observed {
        let answers = inputs.into_par_iter().map(|input| (input, snapshot.answer(input))).collect();
        Observed { answers, stamps: snapshot.stamps(false), look: None, links: snapshot.links() }
    }

    pub fn now(project: &Project, inputs: Vec<Input>) -> Observed {
        Observed::by(&Snapshot::new(project), inputs)
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        self.answers.iter().map(|(input, _)| *input)
    }

    /// Asks again, and gives the inputs whose answers differ from the last time.
    pub fn refresh(&mut self, project: &Project) -> Vec<Input> {
        let retained = Retained::knowing(std::mem::take(&mut self.stamps));
        let now = Observed::by(&Snapshot::over(project, &retained, None), self.inputs().collect());
        let earlier = std::mem::replace(self, Observed { look: Some(Look(retained)), ..now });
        let pairs = self.answers.iter().zip(earlier.answers);
        pairs.filter(|(now, before)| **now != *before).map(|(_, (input, _))| input).collect()
    }
}
