//! Ready-made scenes, spelt with the tree's own commands.

use super::scope::Scope;
use super::{Completion, CompletionKind, Document, outline};
use crate::base::source::Symbol;
use crate::languages::commands::Role;

/// `<key>` stands for the command with that role, or for a word that [`spelling`] knows.
struct Snippet {
    name: &'static str,
    detail: &'static str,
    rotom: &'static str,
    /// Empty for a form that only Rotom has.
    assembly: &'static str,
}

const SNIPPETS: [Snippet; 6] = [
    Snippet {
        name: "npc",
        detail: "a person who talks",
        rotom: "script ${1:Name} #${2:<slot>}:\n\t<lock-all>\n\t<face-player>\n\t<message> \"${3:Hello!}\"\n\
            \t<wait-button>\n\t<close-message>\n\t<release-all>\n\t<end>\n",
        assembly: "${1:Name}:\n\t<lock-all>\n\t<face-player>\n\t<message> ${2:0}\n\
            \t<wait-button>\n\t<close-message>\n\t<release-all>\n\t<end>\n",
    },
    Snippet {
        name: "gift",
        detail: "an item that is given once",
        rotom: "if not ${1:FLAG} then\n\tif <add-item>(${2:ITEM_POTION}, ${3:1}) then\n\t\t<set-flag> ${1:FLAG}\n\
            \tendif\nendif\n",
        assembly: "<check-flag> ${1:FLAG}\n<jump-if> 1, ${4:AfterGift}\n<add-item> ${2:ITEM_POTION}, ${3:1}, <result>\n\
            <compare-value> <result>, 0\n<jump-if> 1, ${4:AfterGift}\n<set-flag> ${1:FLAG}\n${4:AfterGift}:\n",
    },
    Snippet {
        name: "battle",
        detail: "a trainer's battle, which the player may lose",
        rotom: "<battle>\nif not <won>() then\n\t<black-out>\n\t<release-all>\n\t<end>\nendif\n",
        assembly: "<battle>\n<won> <result>\n<compare-value> <result>, 1\n<jump-if> 1, ${2:Won}\n<black-out>\n\
            <release-all>\n<end>\n${2:Won}:\n",
    },
    Snippet {
        name: "menu block",
        detail: "a question with a list of answers",
        rotom: "menu \"${1:Which one?}\" with\n\tcase \"${2:This}\":\n\t\t$0\n\tcancel \"${3:Neither}\":\nendmenu\n",
        assembly: "",
    },
    Snippet {
        name: "for loop",
        detail: "code that runs a number of times",
        rotom: "for ${1:i} in ${2:0}..${3:3} do\n\t$0\nendfor\n",
        assembly: "",
    },
    Snippet {
        name: "proc block",
        detail: "a command of your own",
        rotom: "proc ${1:Name}(${2:value}):\n\t$0\nendproc\n",
        assembly: "",
    },
];

/// Those for which the tree has every command.
pub(super) fn all(document: &Document<'_>, scope: &Scope<'_>) -> Vec<Completion> {
    let completion = |snippet: &Snippet| {
        let mut parts = if document.is_rotom() { snippet.rotom } else { snippet.assembly }.split('<');
        let mut body = parts.next()?.to_owned();
        for (key, rest) in parts.filter_map(|part| part.split_once('>')) {
            body += &(spelling(key, document, scope)? + rest);
        }
        let (name, detail) = (snippet.name.into(), Some(snippet.detail.into()));
        (!body.is_empty()).then_some(Completion { name, kind: CompletionKind::Snippet, detail, body: Some(body) })
    };
    SNIPPETS.iter().filter_map(completion).collect()
}

fn spelling(key: &str, document: &Document<'_>, scope: &Scope<'_>) -> Option<String> {
    let command =
        |names: &[&str]| names.iter().find_map(|name| scope.assembler.symbols().find_macro(Symbol::new(name)));
    match key {
        "slot" => {
            let slots = outline(document).into_iter().flat_map(|item| item.slots);
            Some((slots.map(|slot| usize::from(slot.0)).max().unwrap_or(0) + 1).to_string())
        }
        "result" => ["VAR_RESULT", "VAR_SPECIAL_RESULT", "0x800C"]
            .into_iter()
            .find(|name| name.starts_with('0') || scope.value_of(Symbol::new(name)).is_some())
            .map(str::to_owned),
        "won" => command(&["CheckWonBattle", "CheckBattleWon"]).map(|found| found.name.to_string()),
        "battle" => command(&["StartTrainerBattle", "TrainerBattle"]).map(|found| {
            let others = found.parameters.iter().skip(1).filter(|parameter| parameter.default.is_empty());
            format!("{} ${{1:TRAINER}}{}", found.name, ", 0".repeat(others.count()))
        }),
        role => Some(scope.commands.role(Role::from_key(role)?).ok()?.name.to_string()),
    }
}
