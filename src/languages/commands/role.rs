//! The jobs that the compiler, the linter and the simulator need a command for.

macro_rules! roles {
    ($($(#[$doc:meta])* $role:ident = $key:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) enum Role {
            $($(#[$doc])* $role,)*
        }

        impl Role {
            pub(super) const KEYS: &[&str] = &[$($key,)*];

            /// Its key in `[commands.roles]`.
            pub fn key(self) -> &'static str {
                Role::KEYS[self as usize]
            }

            pub fn from_key(key: &str) -> Option<Role> {
                match key {
                    $($key => Some(Role::$role),)*
                    _ => None,
                }
            }
        }
    };
}

roles! {
    End = "end",
    Wait = "wait",
    CompareValue = "compare-value",
    CompareVariables = "compare-variables",
    /// Starts a shared script and does not wait for it.
    StartShared = "start-shared",
    CallShared = "call-shared",
    /// Lets the caller of a shared script go on. The shared script still runs to its end.
    ReturnShared = "return-shared",
    Jump = "jump",
    Call = "call",
    Return = "return",
    JumpIf = "jump-if",
    CallIf = "call-if",
    SetFlag = "set-flag",
    ClearFlag = "clear-flag",
    CheckFlag = "check-flag",
    CheckFlagInVariable = "check-flag-in-variable",
    SetFlagInVariable = "set-flag-in-variable",
    ClearFlagInVariable = "clear-flag-in-variable",
    SetTrainerFlag = "set-trainer-flag",
    ClearTrainerFlag = "clear-trainer-flag",
    CheckTrainerFlag = "check-trainer-flag",
    Add = "add",
    Subtract = "subtract",
    SetValue = "set-value",
    CopyVariable = "copy-variable",
    /// Takes a value or a variable.
    SetOrCopy = "set-or-copy",
    MessageInstant = "message-instant",
    Message = "message",
    MessageVariable = "message-variable",
    WaitButton = "wait-button",
    OpenMessage = "open-message",
    CloseMessage = "close-message",
    /// Closes the dialog box and leaves its picture on the screen.
    HoldMessage = "hold-message",
    YesNo = "yes-no",
    MenuInitGlobal = "menu-init-global",
    MenuInitLocal = "menu-init-local",
    MenuEntry = "menu-entry",
    MenuShow = "menu-show",
    ListInitGlobal = "list-init-global",
    ListInitLocal = "list-init-local",
    ListEntry = "list-entry",
    ListShow = "list-show",
    MenuShowColumns = "menu-show-columns",
    PlaySound = "play-sound",
    PlayFanfare = "play-fanfare",
    ApplyMovement = "apply-movement",
    WaitMovement = "wait-movement",
    LockAll = "lock-all",
    ReleaseAll = "release-all",
    LockObject = "lock-object",
    ReleaseObject = "release-object",
    /// Puts an object of the map's events on the map, unless its hide flag is set.
    AddObject = "add-object",
    /// Takes an object off the map, and sets its flag so that it stays away.
    RemoveObject = "remove-object",
    FacePlayer = "face-player",
    PlayerPosition = "player-position",
    AddItem = "add-item",
    RemoveItem = "remove-item",
    /// Takes the message for a boy, then the one for a girl.
    GenderMessage = "gender-message",
    Warp = "warp",
    BufferPlayerName = "buffer-player-name",
    BufferRivalName = "buffer-rival-name",
    BufferItemName = "buffer-item-name",
    BufferMoveName = "buffer-move-name",
    BufferNumber = "buffer-number",
    BufferSpeciesName = "buffer-species-name",
    /// Sends the player to the last Pokémon Center.
    BlackOut = "black-out",
    PlayerGender = "player-gender",
    Random = "random",
    PlayerFacing = "player-facing",
    MessageFromBankInstant = "message-from-bank-instant",
    MessageFromBank = "message-from-bank",
    /// Reaches every id of the bank.
    MenuEntryWide = "menu-entry-wide",
    /// Pauses every object, as `LockAll` does.
    LockLastTalked = "lock-last-talked",
    ListShowRemembered = "list-show-remembered",
    ListShowWidth = "list-show-width",
    MenuAnchorRight = "menu-anchor-right",
    /// Gives HeartGold's lower screen to a menu.
    TouchEnter = "touch-enter",
    TouchLeave = "touch-leave",
    TouchYesNo = "touch-yes-no",
    TouchInitGlobal = "touch-init-global",
    TouchInitLocal = "touch-init-local",
    TouchEntry = "touch-entry",
    TouchShow = "touch-show",
}

/// Reads as the key of a table, so that a misspelt one is reported as any other is.
impl<'de> serde::Deserialize<'de> for Role {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Role, D::Error> {
        let key = String::deserialize(deserializer)?;
        Role::from_key(&key).ok_or_else(|| serde::de::Error::unknown_field(&key, Role::KEYS))
    }
}

impl Role {
    /// It writes a variable of the author's choosing, which is therefore never left out.
    pub fn assigns(self) -> bool {
        matches!(self, Role::SetValue | Role::CopyVariable | Role::SetOrCopy)
    }

    /// For a command that starts a menu: whether its entries come from the global menu bank.
    pub fn starts_global_menu(self) -> Option<bool> {
        match self {
            Role::MenuInitGlobal | Role::ListInitGlobal | Role::TouchInitGlobal => Some(true),
            Role::MenuInitLocal | Role::ListInitLocal | Role::TouchInitLocal => Some(false),
            _ => None,
        }
    }

    /// Its first operand is the label and its last the value.
    pub fn adds_menu_entry(self) -> bool {
        matches!(self, Role::MenuEntry | Role::MenuEntryWide | Role::ListEntry | Role::TouchEntry)
    }

    /// Waits for a choice, and writes it to the variable that the menu was started with.
    pub fn shows_menu(self) -> bool {
        use Role::{ListShow, ListShowRemembered, ListShowWidth, MenuShow, MenuShowColumns, TouchShow};
        matches!(self, MenuShow | MenuShowColumns | ListShow | ListShowWidth | ListShowRemembered | TouchShow)
    }
}
