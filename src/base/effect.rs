//! What an instruction does, in named effects.
//!
//! The compiler, the linter and the simulator all read these, so that they cannot disagree about the
//! engine. `O` is an operand: a number in decoded bytes, and perhaps still a name in the compiler.
//! Where the script goes next is told by [`Flow`](crate::base::flow::Flow).

use crate::base::game::{Engine, FlagId, MessageId, TrainerId, VarId};

/// What effects need to know of an operand.
pub(crate) trait Operand: Copy {
    /// None while it is still a name.
    fn number(self) -> Option<u32>;

    /// Whether the engine reads a variable, where it takes either a value or a variable.
    fn is_variable(self) -> bool {
        self.number().is_some_and(|number| number >= VarId::FIRST.0.into())
    }
}

/// An operand that stands for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value<O> {
    Literal(O),
    /// The number is in this variable.
    Variable(O),
}

impl<O> Value<O> {
    pub fn operand(self) -> O {
        let (Value::Literal(operand) | Value::Variable(operand)) = self;
        operand
    }

    pub fn variable(self) -> Option<O> {
        match self {
            Value::Literal(_) => None,
            Value::Variable(variable) => Some(variable),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flag<O> {
    Numbered(Value<O>),
    /// The flag that tells whether this trainer is beaten. It has a number too.
    OfTrainer(Value<O>),
}

impl<O: Copy> Flag<O> {
    /// The number of the flag, or of the trainer.
    pub fn value(self) -> Value<O> {
        let (Flag::Numbered(value) | Flag::OfTrainer(value)) = self;
        value
    }

    /// The flag that is meant when [`Flag::value`] is `number`.
    pub fn id(self, number: u16, engine: &Engine) -> FlagId {
        match self {
            Flag::Numbered(_) => FlagId(number),
            Flag::OfTrainer(_) => engine.trainer_flag(TrainerId(number)),
        }
    }
}

/// An instruction's effects come in the order in which they happen, so every `Read` is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect<O> {
    /// Every variable that is read has one of these, even where another effect names it too.
    Read(O),
    Assign {
        variable: O,
        value: Value<O>,
    },
    /// The sum wraps at 16 bits.
    Add {
        variable: O,
        amount: Value<O>,
        subtracts: bool,
    },
    /// The command puts its result in a variable.
    Write {
        variable: O,
        outcome: Outcome<O>,
    },
    /// A command of which nothing is known is given what looks like a variable.
    MayWrite(O),
    /// The handler uses this variable for itself, though no operand names it.
    Overwrite(VarId),
    /// The game goes on reading or writing the result's variable after the command.
    KeepResult,
    /// The script remembers the outcome until the next comparison or flag test.
    Compare {
        left: Value<O>,
        right: Value<O>,
    },
    /// Compares the flag, as 0 or 1, with 1.
    TestFlag(Flag<O>),
    /// The jump or call is taken if the remembered outcome meets this condition.
    TestCondition(O),
    SetFlag {
        flag: Flag<O>,
        to: bool,
    },
    /// Starts a menu. `result` is written now, and again by the `ShowMenu` that follows.
    OpenMenu {
        result: O,
        cancellable: bool,
        /// Its entries come from the bank of global menus.
        is_global: bool,
    },
    AddEntry {
        label: Text<O>,
        help: Option<Text<O>>,
        value: Value<O>,
        /// A list cuts the value to a byte, and takes one such value for a heading.
        is_list: bool,
    },
    /// Waits for a choice, and writes it to the menu's result.
    ShowMenu {
        /// On the touch screen, B picks the last entry.
        cancel_picks_last: bool,
    },
    Show(Text<O>),
    /// Shows the first text to a boy and the second to a girl.
    ShowByGender([Text<O>; 2]),
    Open(Resource),
    /// Opens it unless it is open already.
    EnsureOpen(Resource),
    Close(Resource),
    /// Works only while it is open.
    Use(Resource),
    /// Puts text in the buffer with this number, for a placeholder. None stands for any buffers.
    FillBuffer(Option<Value<O>>),
    /// Takes the object off the map for good.
    RemoveObject(Value<O>),
    /// Gives the player an item, or else a Pokémon. With no room for it, the result is 0.
    Give {
        item: Option<Value<O>>,
        result: Option<O>,
    },
    /// Asks whether a gift would fit. `answer` gets 1 if so; with none, the result is a count.
    CheckRoom {
        answer: Option<O>,
    },
    /// A battle after whose loss the game does not bring the map back.
    Battle,
    /// The result tells how the last battle went, and has this value after a loss.
    ReadBattle {
        result: O,
        if_lost: u16,
    },
    /// Its result is the same for as long as the player stays on the map.
    Steady,
    /// Waits this many frames.
    Pause(O),
    /// The command may give up the rest of the frame.
    Yield,
    /// The command waits for the player, or for something that takes many frames.
    Block,
    /// The handler uses the data of the task that runs the script. No other effect says so already.
    NeedTask,
    /// Runs a script of another file. It has a call stack and a comparison of its own.
    CallShared {
        script: O,
        waits: bool,
    },
    /// Lets the caller of a shared script go on. The shared script still runs to its end.
    ReturnShared,
    /// A warp or a battle: the map is loaded anew, and its own scripts may run.
    LeaveMap,
    /// Goes to another map, and leaves the screen as dark or as bright as it was.
    Warp,
    /// Restarts the console.
    Reset,
    /// No retail game has the command and `rotom.toml` does not describe it, so it may do anything.
    Unknown,
}

/// What a command's result can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome<O> {
    Any,
    Boolean,
    Zero,
    /// The player's answer to a yes/no menu.
    Answer,
    /// The direction that the player faces.
    Facing,
    /// A random number below this one.
    Below(Value<O>),
    /// 1 if the flag is set, else 0.
    Flag(Flag<O>),
}

/// Something that a script opens, and has to close before it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Resource {
    /// The lock on the map's objects.
    Lock,
    Dialog,
    /// The lower screen, given over to a menu.
    TouchScreen,
    /// The screen, faded out.
    Fade,
    MoneyBox,
    /// The box of coins or of Battle Points.
    PointsBox,
    /// A Pokémon's picture.
    Picture,
    SaveInfo,
    WaitIcon,
    /// An object that the camera follows in place of the player.
    Camera,
    /// A screen such as the Bag, for which the map is unloaded.
    Application,
    /// Movements that have been started and not waited for.
    Movement,
}

impl Resource {
    pub const ALL: [Resource; 12] = {
        use Resource::*;
        [
            Lock,
            Dialog,
            TouchScreen,
            Fade,
            MoneyBox,
            PointsBox,
            Picture,
            SaveInfo,
            WaitIcon,
            Camera,
            Application,
            Movement,
        ]
    };
}

/// A message that an instruction names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Text<O> {
    pub id: Value<O>,
    pub bank: Bank<O>,
    pub place: TextPlace,
    /// The highest id that gets through. Some wide operands are cut to a byte.
    pub reach: MessageId,
    /// The handler reads 16 bits and keeps only 8.
    pub is_cut: bool,
    /// It is meant to go by without a button.
    pub is_timed: bool,
}

impl<O> Text<O> {
    /// The message that the engine shows when the id has this value.
    pub fn message(&self, id: u16) -> MessageId {
        MessageId(if self.reach <= MessageId(u8::MAX.into()) { id & 0xFF } else { id })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bank<O> {
    /// The one that the game loads with the script.
    Local,
    /// The one that the menu was opened with.
    Menu,
    Numbered(Value<O>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TextPlace {
    Dialog,
    Sign,
    Entry,
    Hover,
}

impl<O: Copy> Effect<O> {
    /// The variable whose old value is certainly lost.
    pub fn written(&self) -> Option<O> {
        match *self {
            Effect::Assign { variable, .. }
            | Effect::Add { variable, .. }
            | Effect::Write { variable, .. }
            | Effect::OpenMenu { result: variable, .. } => Some(variable),
            _ => None,
        }
    }

    /// Whether it replaces the outcome that a conditional jump tests.
    pub fn compares(&self) -> bool {
        matches!(self, Effect::Compare { .. } | Effect::TestFlag(_))
    }

    /// Every message that it can show.
    pub fn texts(&self) -> impl Iterator<Item = Text<O>> + use<O> {
        let texts = match *self {
            Effect::Show(text) => [Some(text), None],
            Effect::ShowByGender(texts) => texts.map(Some),
            Effect::AddEntry { label, help, .. } => [Some(label), help],
            _ => [None, None],
        };
        texts.into_iter().flatten()
    }
}
