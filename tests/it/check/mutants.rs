//! Faults to plant in a retail script. Whether a change is a fault is decided from the text alone.

use std::collections::HashMap;

use super::outline::Outline;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    DropRelease,
    DropEnd,
    CodeForAction,
    ActionForCode,
    RaiseMessageId,
    LengthenLine,
    DropWait,
    ReopenBox,
    DropBuffer,
    RaiseBuffer,
    DropWaitMovement,
    DropFadeIn,
    DropClose,
    DropOpen,
    DropReturnToField,
    DropLossTest,
    DropCompare,
    LocalInInit,
    DropRowUpdate,
    DropRoomTest,
    DropGiftFlag,
    ZeroWait,
}

use Kind::*;

pub const KINDS: [Kind; 22] = [
    DropRelease,
    DropEnd,
    CodeForAction,
    ActionForCode,
    RaiseMessageId,
    LengthenLine,
    DropWait,
    ReopenBox,
    DropBuffer,
    RaiseBuffer,
    DropWaitMovement,
    DropFadeIn,
    DropClose,
    DropOpen,
    DropReturnToField,
    DropLossTest,
    DropCompare,
    LocalInInit,
    DropRowUpdate,
    DropRoomTest,
    DropGiftFlag,
    ZeroWait,
];

impl Kind {
    /// The fewest mutants that a game must give, and the share of them that must be found, in percent.
    pub fn floor(self) -> (usize, usize) {
        match self {
            _ if self <= LengthenLine => (100, 95),
            // These two lints are the weakest, and their floors only guard what `docs/evidence.md` reports.
            DropGiftFlag => (5, 40),
            DropReturnToField => (5, 75),
            _ => (5, 80),
        }
    }

    pub fn is_shown_by(self, code: &str) -> bool {
        match self {
            DropRelease => code == "unreleased-lock",
            // What the script runs into can go wrong in any way.
            DropEnd => code != "line-too-long",
            CodeForAction => code == "code-as-movement",
            ActionForCode => code == "movement-as-code",
            RaiseMessageId => code == "message-out-of-range",
            LengthenLine => code == "line-too-long",
            DropWait => code == "unread-message",
            ReopenBox => code == "opened-twice",
            DropBuffer => code == "empty-buffer",
            RaiseBuffer => code == "no-such-buffer",
            DropWaitMovement => code == "unfinished-movement",
            DropFadeIn | DropClose => code == "left-open",
            DropOpen => code == "not-open",
            DropReturnToField => code == "map-not-restored" || code == "unhandled-loss",
            DropLossTest => code == "unhandled-loss",
            DropCompare => code == "stale-comparison",
            LocalInInit => code == "wrong-trigger",
            DropRowUpdate => code == "endless-frame-script",
            DropRoomTest => code == "lost-gift",
            DropGiftFlag => code == "repeatable-gift",
            ZeroWait => code == "zero-wait",
        }
    }
}

/// One line of one file, written anew. No line moves.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mutant {
    pub kind: Kind,
    pub file: String,
    pub line: usize,
    pub text: String,
}

pub struct Message {
    pub bank_size: usize,
    pub lengthened: Option<Mutant>,
    /// The bank's entry as it is written, without any white space.
    pub text: String,
}

fn frees_the_player(name: &str) -> bool {
    let is_battle = ["Start", "Trainer", "Wild", "Multi", "RocketTrap"].iter().any(|start| name.starts_with(start))
        && (name.ends_with("Battle") || name.ends_with("Encounter"));
    is_battle || name.contains("BlackOutFrom") || name.ends_with("WhiteOut") || matches!(name, "ReleaseAll" | "Warp")
}

/// Every faulty mutant of a script. `init` is its map's init script.
pub fn mutants(file: &str, text: &str, init: &str, messages: &HashMap<String, Message>) -> Vec<Mutant> {
    let outline = Outline::new(text);
    let live_statements = &outline.live();
    let live = |names| outline.all(names).filter(|at| live_statements[*at]).collect::<Vec<_>>();
    let mut mutants = Vec::new();
    let mut add = |kind, at: usize, text: String| {
        mutants.push(Mutant { kind, file: file.to_owned(), line: outline.statements[at].line, text });
    };
    let locked = outline.reach(live(&["LockAll"]), frees_the_player);
    for at in live(&["ReleaseAll"]).into_iter().filter(|at| locked[*at]) {
        let after = outline.reach([at + 1], frees_the_player);
        if outline.all(&["End"]).any(|end| after[end]) {
            add(DropRelease, at, String::new());
        }
    }
    for at in live(&["End"]) {
        let follows_dispatch = ["GoToIf", "Case"].iter().any(|start| outline.name(at - 1).starts_with(start));
        if !follows_dispatch && !matches!(outline.name(at + 1), "End" | "Return") {
            add(DropEnd, at, String::new());
        }
    }
    let (applied, entries) = (live(&["ApplyMovement"]), Vec::from_iter(outline.all(&["ScriptEntry", "ScrDef"])));
    let argument = |at: usize, index: usize| &outline.statements[at].arguments[index];
    for &at in &applied {
        add(
            CodeForAction,
            at,
            format!(" ApplyMovement {}, {}", argument(at, 0), argument(entries[at % entries.len()], 0)),
        );
    }
    for at in live(&["GoTo", "Call"]).into_iter().filter(|_| !applied.is_empty()) {
        add(ActionForCode, at, format!(" {} {}", outline.name(at), argument(applied[at % applied.len()], 1)));
    }
    let shown = live(&["Message", "NPCMessage", "NPCMsg", "SimpleNPCMsg"]);
    let shown: Vec<_> = shown.into_iter().filter_map(|at| Some((at, messages.get(argument(at, 0))?))).collect();
    for (at, message) in shown.iter().filter(|(_, message)| message.bank_size <= u8::MAX.into()) {
        add(RaiseMessageId, *at, format!(" {} {}", outline.name(*at), message.bank_size));
    }
    let script = Script { outline: &outline, live: live_statements, messages };
    script.dialogue(&mut add);
    script.resources(&mut add);
    script.results(&mut add);
    script.triggers(&Outline::new(init), &mut add);
    script.gifts(&mut add);
    mutants.extend(shown.iter().filter_map(|(_, message)| message.lengthened.clone()));
    mutants
}

const MESSAGES: [&str; 2] = ["Message", "NPCMsg"];
const CLOSES: [&str; 2] = ["CloseMessage", "CloseMsg"];
const RESULTS: [&str; 2] = ["VAR_RESULT", "VAR_SPECIAL_RESULT"];

struct Script<'a> {
    outline: &'a Outline,
    live: &'a [bool],
    messages: &'a HashMap<String, Message>,
}

impl Script<'_> {
    fn all(&self, test: impl Fn(&str) -> bool) -> Vec<usize> {
        (0..self.outline.statements.len()).filter(|at| self.live[*at] && test(self.outline.name(*at))).collect()
    }

    fn named(&self, names: &[&str]) -> Vec<usize> {
        self.all(|name| names.contains(&name))
    }

    fn argument(&self, at: usize, index: usize) -> &str {
        self.outline.statements.get(at).and_then(|it| it.arguments.get(index)).map_or("", String::as_str)
    }

    /// The text that the statement at `at` shows.
    fn shown(&self, at: usize) -> Option<&str> {
        let message = self.messages.get(self.argument(at, 0)).filter(|_| MESSAGES.contains(&self.outline.name(at)));
        message.map(|message| message.text.as_str())
    }

    /// Whether the script can end after `at` without passing a command for which `stops`.
    fn ends_after(&self, at: usize, stops: impl Fn(&str) -> bool) -> bool {
        let after = self.outline.reach([at + 1], stops);
        self.outline.all(&["End"]).any(|end| after[end])
    }

    fn entries(&self) -> Vec<usize> {
        self.outline.all(&["ScriptEntry", "ScrDef"]).flat_map(|entry| self.outline.targets(entry)).collect()
    }

    fn dialogue(&self, add: &mut impl FnMut(Kind, usize, String)) {
        let outline = self.outline;
        for at in self.named(&["WaitButton", "WaitABPress"]) {
            let Some(text) = self.shown(at - 1) else { continue };
            let waits = ["\\r", "\\f"]
                .iter()
                .any(|wait| ["\"]", "\"}", "</"].iter().any(|end| text.contains(&format!("{wait}{end}"))));
            if !waits && !text.contains("garbage") && CLOSES.contains(&outline.name(at + 1)) {
                add(DropWait, at, String::new());
            }
            add(ReopenBox, at, if outline.name(at - 1) == "Message" { " OpenMessage" } else { " OpenMsg" }.into());
        }
        let may_fill =
            |name: &str| ["Buffer", "Call", "Common_", "Give", "ScrCmd"].iter().any(|it| name.starts_with(it));
        let unfilled = outline.reach(self.entries(), may_fill);
        for at in self.named(&["BufferPlayerName", "BufferPlayersName", "BufferRivalName", "BufferRivalsName"]) {
            add(RaiseBuffer, at, format!(" {} 8", outline.name(at)));
            let is_used = |text: &str| {
                text.split("{STRVAR_").skip(1).any(|code| code.split([',', '}']).nth(1) == Some(self.argument(at, 0)))
            };
            if unfilled[at] && self.shown(at + 1).is_some_and(is_used) {
                add(DropBuffer, at, String::new());
            }
        }
        for at in self.named(&["WaitTime", "Wait"]) {
            add(ZeroWait, at, format!(" {} 0, {}", outline.name(at), self.argument(at, 1)));
        }
    }

    fn resources(&self, add: &mut impl FnMut(Kind, usize, String)) {
        let outline = self.outline;
        let takes_time = |name: &str| !["ReleaseAll", "SetVar", "SetFlag", "ClearFlag", "End"].contains(&name);
        for at in self.named(&["WaitMovement"]) {
            if outline.name(at - 1) == "ApplyMovement" && self.ends_after(at, takes_time) {
                add(DropWaitMovement, at, String::new());
            }
        }
        let fades = self.all(|name| name.starts_with("FadeScreen"));
        let (ins, outs): (Vec<usize>, Vec<usize>) =
            fades.iter().partition(|at| outline.name(**at) == "FadeScreenIn" || self.argument(**at, 2) == "1");
        let changes_light =
            |name: &str| name.starts_with("FadeScreen") || name.contains("Battle") || name.ends_with("Out");
        let dark = outline.reach(outs.iter().map(|at| at + 1), changes_light);
        for at in ins.into_iter().filter(|at| dark[*at] && self.ends_after(*at, changes_light)) {
            add(DropFadeIn, at, String::new());
        }
        for [open, close] in [
            ["ShowMoney", "HideMoney"],
            ["ShowCoins", "HideCoins"],
            ["AddFreeCamera", "RestoreCamera"],
            ["ShowMoneyBox", "HideMoneyBox"],
            ["ScrCmd_102", "ScrCmd_103"],
            ["TouchscreenMenuHide", "TouchscreenMenuShow"],
        ] {
            let settles = |name: &str| name == close || name != "ReleaseAll" && frees_the_player(name);
            let opened = outline.reach(self.named(&[open]), settles);
            let closed = outline.reach(self.entries(), |name| name == open);
            let needs = |name: &str| if open.starts_with("Touch") { name == "GetMenuChoice" } else { name == close };
            for at in self.named(&[close]).into_iter().filter(|at| opened[*at] && self.ends_after(*at, settles)) {
                add(DropClose, at, String::new());
            }
            for at in self.named(&[open]).into_iter().filter(|at| closed[*at]) {
                let after = outline.reach([at + 1], |name| name == open);
                if self.all(needs).into_iter().any(|user| after[user]) {
                    add(DropOpen, at, String::new());
                }
            }
        }
        for at in self.named(&["ReturnToField", "RestoreOverworld"]) {
            add(DropReturnToField, at, String::new());
        }
    }

    fn results(&self, add: &mut impl FnMut(Kind, usize, String)) {
        let outline = self.outline;
        for at in self.named(&["CheckWonBattle", "CheckBattleWon"]) {
            let jump = at + 1 + usize::from(outline.name(at + 1) == "Compare");
            let blacks_out = |target| outline.name(target).contains("BlackOut") || outline.name(target) == "WhiteOut";
            if outline.name(jump).starts_with("GoToIf") && outline.targets(jump).any(blacks_out) {
                add(DropLossTest, jump, String::new());
            }
        }
        let asks = ["ShowYesNoMenu", "GetMenuChoice", "CheckItem", "HasItem", "CheckBadgeAcquired", "CheckBadge"];
        for at in self.named(&asks).into_iter().map(|at| at + 1).filter(|at| RESULTS.contains(&self.argument(*at, 0))) {
            match outline.name(at) {
                "Compare" => add(DropCompare, at, String::new()),
                "GoToIfEq" => add(DropCompare, at, format!(" GoToIf 1, {}", self.argument(at, 2))),
                _ => {}
            }
        }
    }

    fn triggers(&self, init: &Outline, add: &mut impl FnMut(Kind, usize, String)) {
        let (outline, entries) = (self.outline, self.entries());
        // Platinum gives a slot's number, and HeartGold a name made from its label.
        let start = |id: &str| match id.strip_prefix("_EV_") {
            Some(label) => outline.labels.get(label).copied(),
            None => entries.get(id.parse::<usize>().ok()?.checked_sub(1)?).copied(),
        };
        for entry in init.all(&["InitScriptEntry_OnTransition", "InitScriptEntry_OnLoad", "InitScriptEntry_OnResume"]) {
            let Some(start) = start(&init.statements[entry].arguments[0]) else { continue };
            let reached = outline.reach([start], |_| false);
            for at in self.named(&["SetVar", "SetFlag", "ClearFlag"]).into_iter().filter(|at| reached[*at]) {
                add(LocalInInit, at, " SetVar 0x800C, 1".into());
            }
        }
        for row in init.all(&["InitScriptGoToIfEqual"]).map(|row| &init.statements[row].arguments) {
            let Some(start) = start(&row[2]) else { continue };
            let reached = outline.reach([start], |_| false);
            let writes = self.all(|name| name.contains("Var")).into_iter();
            let writes: Vec<_> = writes.filter(|at| reached[*at] && self.argument(*at, 0) == row[0]).collect();
            let leaves = self.all(|name| name.contains("Warp")).into_iter().any(|at| reached[at]);
            if let ([only], false) = (&writes[..], leaves) {
                add(DropRowUpdate, *only, String::new());
            }
        }
    }

    /// Only gifts of the usual form: a test for room, the gift, and a flag that the script tests.
    fn gifts(&self, add: &mut impl FnMut(Kind, usize, String)) {
        let outline = self.outline;
        let tested = self.named(&["GoToIfSet", "GoToIfUnset"]);
        for room in self.named(&["GoToIfCannotFitItem", "GoToIfNoItemSpace"]) {
            let gives = outline.name(room + 1).starts_with("Common_GiveItem") || outline.name(room + 1) == "CallStd";
            let flag = (room + 2..room + 4).find(|at| {
                outline.name(*at) == "SetFlag"
                    && tested.iter().any(|test| self.argument(*test, 0) == self.argument(*at, 0))
            });
            let Some(flag) = flag.filter(|_| gives) else { continue };
            add(DropGiftFlag, flag, String::new());
            let sets_item = outline.name(room) == "GoToIfNoItemSpace";
            let rest = sets_item.then(|| format!(" ItemVars {}, {}", self.argument(room, 0), self.argument(room, 1)));
            add(DropRoomTest, room, rest.unwrap_or_default());
        }
    }
}
