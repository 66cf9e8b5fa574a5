//! Which kind of menu a builder asks for, and whether this game can show it.

use super::evaluate::number_in;
use super::scope::Scope;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::MENU_ENTRIES;
use crate::languages::rotom::reporter::Checked;
use crate::languages::rotom::syntax::{At, Call, Expr, ExprKind, Menu, MenuEntry, Modifier, Name};
use crate::languages::rotom::typed::{MenuOptions, MenuStyle};

/// Each modifier with how it is written.
const MODIFIERS: [(&str, &str); 8] = [
    ("anchor", ".anchor(left) or .anchor(right)"),
    ("cancel", ".cancel(Label) or .cancel(\"Text\" -> Label)"),
    ("columns", ".columns(COUNT)"),
    ("cursor", ".cursor(INDEX)"),
    ("position", ".position(X, Y)"),
    ("prompt", ".prompt(\"Text\")"),
    ("scrollable", ".scrollable(), .scrollable(true) or .scrollable(false)"),
    ("width", ".width(TILES)"),
];
const LIST_ROWS: i64 = 8;
const ROWS_ABOVE_DIALOG: usize = 8;
const ROWS_ON_SCREEN: usize = 11;
const TOUCH_ENTRIES: std::ops::RangeInclusive<usize> = 2..=8;

#[derive(Default)]
pub(super) struct Plan<'t> {
    pub options: MenuOptions,
    /// With the cancel entry last.
    pub entries: Vec<&'t MenuEntry>,
    pub prompt: Option<&'t Expr>,
    pub cancel: Option<Name>,
    /// How many of the entries may be left out while the game runs.
    optional: usize,
    scrollable: Option<bool>,
    given: Vec<(&'static str, At)>,
}

fn invalid(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::InvalidMenu, message)
}

impl<'t> Plan<'t> {
    /// Reports what is wrong and leaves that part out.
    pub fn new(menu: &'t Menu, optional: usize, scope: &mut Scope) -> Plan<'t> {
        let options = MenuOptions { is_global: menu.global, ..MenuOptions::default() };
        let mut plan = Plan { options, entries: menu.entries.iter().collect(), optional, ..Plan::default() };
        for modifier in &menu.modifiers {
            match modifier {
                Modifier::Plain(call) => _ = plan.modify(call, scope),
                Modifier::CancelEntry(entry) if plan.record("cancel", entry.text.at, scope).is_ok() => {
                    plan.entries.push(entry);
                    plan.cancel = Some(entry.target);
                }
                Modifier::CancelEntry(_) => {}
            }
        }
        if !(1..=MENU_ENTRIES).contains(&plan.entries.len()) {
            let error = invalid(format!("This menu has {} entries", plan.entries.len()));
            let help = format!("a menu holds 1 to {MENU_ENTRIES}, a cancel entry included");
            scope.reporter.report_at(
                error.help(help),
                plan.entries.get(MENU_ENTRIES).map_or(At::default(), |entry| entry.text.at),
            );
            return plan;
        }
        plan.choose_style(scope);
        plan.check_layout(scope);
        plan
    }

    pub fn has_help(&self) -> bool {
        self.entries.iter().any(|entry| entry.hover.is_some())
    }

    fn at(&self, modifier: &str) -> At {
        self.given.iter().find(|(name, _)| *name == modifier).map_or(At::default(), |(_, at)| *at)
    }

    fn record(&mut self, modifier: &'static str, at: At, scope: &mut Scope) -> Checked<()> {
        if self.given.iter().any(|(name, _)| *name == modifier) {
            return scope
                .reporter
                .fail(invalid(format!("This menu already has '.{modifier}'")).help("keep one of them"), at);
        }
        self.given.push((modifier, at));
        Ok(())
    }

    fn modify(&mut self, call: &'t Call, scope: &mut Scope) -> Checked<()> {
        let (written, at) = (call.name.symbol.as_str(), call.name.at);
        let Some((name, form)) = MODIFIERS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(written)) else {
            let names = MODIFIERS.map(|(name, _)| name);
            let error =
                invalid(format!("A menu has no '.{written}'")).help(format!("there are .{}", names.join(", .")));
            return scope.reporter.fail(error.suggest(written, names), at);
        };
        let (game, engine) = (scope.commands.game(), scope.commands.engine());
        let lacking = match name {
            "scrollable" => !engine.scrolling_menus,
            "columns" => !engine.menu_columns,
            "width" => !engine.menu_width,
            "anchor" => !engine.menu_anchor,
            _ => false,
        };
        if lacking {
            return scope.reporter.fail(invalid(format!("Menus in {game} have no '.{name}'")).help("remove it"), at);
        }
        self.record(name, at, scope)?;
        match (name, &call.arguments[..]) {
            ("prompt", [text]) => self.prompt = Some(text),
            ("cancel", [target]) if target.as_name().is_some() => self.cancel = target.as_name(),
            ("position", [x, y]) => {
                let [x, y] = [x, y].map(|tile| number_in(scope, tile, 0, 255, "a menu's position"));
                self.options.position = Some((x.unwrap_or(0), y.unwrap_or(0)));
            }
            ("cursor", [index]) => self.options.cursor = number_in(scope, index, 0, 255, "the cursor")?,
            ("columns", [count]) => {
                self.options.columns = Some(number_in(scope, count, 1, 255, "the number of columns")?)
            }
            ("width", [tiles]) => self.options.width = Some(number_in(scope, tiles, 1, 32, "a menu's width in tiles")?),
            ("scrollable", []) => self.scrollable = Some(true),
            ("scrollable", [truth]) => self.scrollable = Some(number_in(scope, truth, 0, 1, "'.scrollable'")? == 1),
            ("anchor", [Expr { kind: ExprKind::Name(side), .. }])
                if matches!(side.folded().as_str(), "left" | "right") =>
            {
                self.options.is_anchored_right = side.folded() == "right";
            }
            _ => {
                return scope
                    .reporter
                    .fail(invalid(format!("Wrong arguments for '.{name}'")).help(format!("write {form}")), at);
            }
        }
        Ok(())
    }

    fn most_rows(&self) -> usize {
        if self.prompt.is_some() { ROWS_ABOVE_DIALOG } else { ROWS_ON_SCREEN }
    }

    fn choose_style(&mut self, scope: &mut Scope) {
        let needs_list = self.has_help() || self.options.width.is_some();
        self.options.style =
            if needs_list || self.scrollable == Some(true) { MenuStyle::List } else { MenuStyle::Normal };
        if needs_list && self.scrollable == Some(false) {
            let cause = if self.has_help() { "help text" } else { "'.width'" };
            let warning =
                Diagnostic::new(Code::MenuMustScroll, format!("A menu with {cause} is always a scrolling list"));
            scope
                .reporter
                .report_at(warning.help(format!("remove '.scrollable(false)', or the {cause}")), self.at("scrollable"));
        }
        if !scope.commands.engine().touch_menus {
            return;
        }
        let last_target = self.entries.last().map(|entry| entry.target.symbol);
        let (reason, help, at) =
            if ![0, self.optional].iter().all(|hidden| TOUCH_ENTRIES.contains(&(self.entries.len() - hidden))) {
                ("shows 2 to 8 entries", "change the number of entries", At::default())
            } else if self.options.cursor != 0 {
                ("always starts at the first entry", "remove '.cursor'", self.at("cursor"))
            } else if self.cancel.is_some_and(|cancel| Some(cancel.symbol) != last_target) {
                ("takes B for the last entry", "give the cancel an entry of its own", self.at("cancel"))
            } else {
                self.options.style = MenuStyle::Touch;
                if self.options.position.is_some() {
                    let warning = Diagnostic::new(Code::MenuPositionIgnored, "A touch-screen menu cannot be moved");
                    scope.reporter.report_at(warning.help("remove '.position'"), self.at("position"));
                }
                return;
            };
        let warning = Diagnostic::new(Code::MenuOnTopScreen, "This menu will be shown on the top screen")
            .note(format!("the touch screen {reason}"))
            .help(format!("{help}, or add '// allow(menu-on-top-screen)'"));
        scope.reporter.report_at(warning, at);
        // There is no `.scrollable` here with which to ask for a list.
        if self.entries.len() > self.most_rows() {
            self.options.style = MenuStyle::List;
        }
    }

    fn check_layout(&self, scope: &mut Scope) {
        let count = self.entries.len();
        let mut forbid = |wrong: bool, modifier: &str, message: &str, help: &str| {
            if wrong {
                scope.reporter.report_at(invalid(message).help(help), self.at(modifier));
            }
        };
        let (is_list, columns) = (self.options.style == MenuStyle::List, self.options.columns.unwrap_or(1) as usize);
        let past_end = self.options.cursor >= count as i64;
        forbid(
            past_end,
            "cursor",
            "The cursor is past the last entry",
            &format!("entries count from 0 to {}", count - 1),
        );
        forbid(
            !past_end && is_list && self.options.cursor >= LIST_ROWS,
            "cursor",
            "A list starts unscrolled, so the cursor would be outside it",
            &format!("start at one of the first {LIST_ROWS} entries"),
        );
        forbid(
            is_list && self.options.columns.is_some(),
            "columns",
            "A scrolling list cannot have columns",
            "remove '.columns', or the help text, '.width' or '.scrollable' that makes this a list",
        );
        forbid(
            !is_list && !count.is_multiple_of(columns),
            "columns",
            &format!("{count} entries do not fill {columns} columns evenly"),
            "add or remove entries; a cancel entry counts",
        );
        forbid(
            self.options.is_anchored_right && (self.options.columns.is_some() || self.options.width.is_some()),
            "anchor",
            "A menu with '.columns' or '.width' cannot be anchored right",
            "remove '.anchor(right)', and give the left edge in '.position'",
        );
        forbid(
            self.options.is_anchored_right && self.options.position.is_none(),
            "anchor",
            "A menu anchored right needs a position",
            "add '.position(31, 1)': x is now the right edge, so the default of 1 is off the screen",
        );
        let (rows, most) = (count.div_ceil(columns), self.most_rows());
        if self.options.style == MenuStyle::Normal && rows > most {
            let limit = if self.prompt.is_some() { "above the prompt" } else { "on the screen" };
            let warning =
                Diagnostic::new(Code::MenuTooTall, format!("This menu has {rows} rows, and {most} fit {limit}"));
            scope.reporter.report_at(warning.help("add '.scrollable()' or '.columns(2)'"), At::default());
        }
    }
}
