//! What a command does to the world, as the words of a row of facts say it.

use crate::base::effect::Resource;
use crate::base::expr::Token;

/// Each gives the command an [`Effect`](crate::base::effect::Effect). Operands count from 0 here,
/// and from 1 in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trait {
    Opens(Resource),
    Closes(Resource),
    Uses(Resource),
    /// An even value of this operand fades the screen out, and an odd one fades it in.
    Fades(usize),
    /// It fills the text buffer that its first operand names.
    Buffer,
    /// It fills text buffers that cannot be told from its operands.
    Buffers,
    /// A battle that can be lost. The game goes on after a loss if this operand is not 0.
    Battle(Option<usize>),
    /// Its result after a lost battle.
    IfLost(u16),
    Gives,
    ChecksRoom,
    /// It gives up the rest of the frame, but waits for nothing that takes longer.
    Yields,
    NeedsTask,
    /// It gives the same result for as long as the player stays on the map.
    Steady,
    /// The game goes on using its result's variable, as a window does that closes when the variable changes.
    KeepsResult,
    /// Its message is meant to go by without a button.
    Timed,
}

const RESOURCES: [(&str, Resource); 10] = [
    ("dialog", Resource::Dialog),
    ("touch-screen", Resource::TouchScreen),
    ("fade", Resource::Fade),
    ("money", Resource::MoneyBox),
    ("points", Resource::PointsBox),
    ("picture", Resource::Picture),
    ("save-info", Resource::SaveInfo),
    ("wait-icon", Resource::WaitIcon),
    ("camera", Resource::Camera),
    ("application", Resource::Application),
];

impl Trait {
    /// From `word`, or `word=argument`.
    pub fn named(word: &str, argument: &str) -> Option<Trait> {
        let resource = || RESOURCES.iter().find(|(name, _)| *name == argument).map(|(_, resource)| *resource);
        let operand = || argument.parse::<usize>().ok()?.checked_sub(1);
        Some(match (word, argument) {
            ("opens", _) => Trait::Opens(resource()?),
            ("closes", _) => Trait::Closes(resource()?),
            ("uses", _) => Trait::Uses(resource()?),
            ("fades", _) => Trait::Fades(operand()?),
            ("buffer", "") => Trait::Buffer,
            ("buffers", "") => Trait::Buffers,
            ("battle", "") => Trait::Battle(None),
            ("battle", _) => Trait::Battle(Some(operand()?)),
            ("if-lost", _) => Trait::IfLost(Token::parse_number(argument)?.try_into().ok()?),
            ("gives", "") => Trait::Gives,
            ("checks-room", "") => Trait::ChecksRoom,
            ("yields", "") => Trait::Yields,
            ("needs-task", "") => Trait::NeedsTask,
            ("steady", "") => Trait::Steady,
            ("keeps-result", "") => Trait::KeepsResult,
            ("timed", "") => Trait::Timed,
            _ => return None,
        })
    }
}
