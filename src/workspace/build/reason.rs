//! Why an output was made again.

use std::fmt;

use crate::base::source::Input;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    Forced,
    NoRecord,
    Settings,
    Changed(Input),
    OtherSource,
    Literals,
    Renumbered,
    Members,
    OutputMissing,
    OutputChanged,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Reason::Forced => "--force was given",
            Reason::NoRecord => "no good build of it is on record",
            Reason::Settings => "the settings or defines changed",
            Reason::Changed(Input::Content(path)) => return write!(f, "{path} changed"),
            Reason::Changed(Input::Listing(path)) => return write!(f, "the list of files in {path} changed"),
            Reason::Changed(Input::Presence(path)) => return write!(f, "{path} appeared or went"),
            Reason::OtherSource => "it has another source now",
            Reason::Literals => "its source file or the strings that scripts add to it changed",
            Reason::Renumbered => "its strings got other numbers",
            Reason::Members => "a member changed",
            Reason::OutputMissing => "the output is missing",
            Reason::OutputChanged => "the output is not as it was written",
        })
    }
}
