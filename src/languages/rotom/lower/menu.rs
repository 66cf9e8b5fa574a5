//! A menu builder, as the commands that show the menu and the jumps that act on the choice.

use super::Lowering;
use super::call::{Given, arguments};
use super::menu_plan::{Plan, Style};
use crate::base::game::{Condition, NO_HOVER, VarId};
use crate::base::source::Span;
use crate::languages::commands::{Context, Kind, Piece, Role};
use crate::languages::rotom::scope::Checked;
use crate::languages::rotom::step::Op;
use crate::languages::rotom::syntax::{Expr, Menu, MenuEntry};

const DEFAULT_POSITION: (i64, i64) = (1, 1);

impl Lowering<'_, '_> {
    pub(super) fn menu(&mut self, menu: &Menu) {
        let plan = Plan::new(menu, self.scope);
        match plan.prompt {
            Some(prompt) => _ = self.text(prompt).and_then(|text| self.with_text(Role::Message, vec![text])),
            // Help text is drawn in the dialog box.
            None if plan.has_hover() => self.role(Role::OpenMessage, &[]),
            None => {}
        }
        let first_step = self.out.steps.len();
        if plan.style == Style::Touch {
            self.role(Role::TouchEnter, &[]);
        }
        self.start_menu(&plan, menu.global);
        for (index, entry) in plan.entries.iter().enumerate() {
            _ = self.entry(plan.style, index, entry);
        }
        match (plan.style, plan.columns, plan.width) {
            (Style::Normal, Some(columns), _) => self.role(Role::MenuShowColumns, &[self.number(columns)]),
            (Style::Normal, None, _) => self.role(Role::MenuShow, &[]),
            (Style::List, _, Some(width)) => self.role(Role::ListShowWidth, &[self.number(width)]),
            (Style::List, _, None) => self.role(Role::ListShow, &[]),
            (Style::Touch, ..) => {
                self.role(Role::TouchShow, &[]);
                self.out.touch_menus.push([first_step, self.out.steps.len()]);
                self.role(Role::TouchLeave, &[]);
            }
        }
        self.dispatch(&plan);
    }

    fn start_menu(&mut self, plan: &Plan, global: bool) {
        let role = match (plan.style, global) {
            (Style::Normal, true) => Role::MenuInitGlobal,
            (Style::Normal, false) => Role::MenuInitLocal,
            (Style::List, true) => Role::ListInitGlobal,
            (Style::List, false) => Role::ListInitLocal,
            (Style::Touch, true) => Role::TouchInitGlobal,
            (Style::Touch, false) => Role::TouchInitLocal,
        };
        let (x, y) = plan.position.unwrap_or(DEFAULT_POSITION);
        let operands = [x, y, plan.cursor, plan.cancel.is_some().into(), VarId::RESULT.0.into()];
        self.role(role, &operands.map(|operand| self.number(operand)));
        if plan.anchored_right {
            self.role(Role::MenuAnchorRight, &[self.number(true)]);
        }
    }

    fn entry(&mut self, style: Style, index: usize, entry: &MenuEntry) -> Checked<()> {
        let here = self.scope.here;
        let text = self.text(&entry.text);
        let hover = entry.hover.as_ref().map_or(Ok((Given::Number(NO_HOVER.0.into()), here)), |hover| self.text(hover));
        let value = (Given::Number(index as i64), here);
        match style {
            Style::Normal => self.with_text(Role::MenuEntry, vec![text?, value]),
            Style::List => self.with_text(Role::ListEntry, vec![text?, hover?, value]),
            Style::Touch => self.with_text(Role::TouchEntry, vec![text?, hover?, value]),
        }
    }

    fn dispatch(&mut self, plan: &Plan) {
        for (index, entry) in plan.entries.iter().enumerate() {
            if let Ok(target) = self.labels.target(entry.target, Kind::Code, self.scope) {
                self.role(Role::CompareValue, &[self.number(VarId::RESULT.0), self.number(index as i64)]);
                self.jump_if(Condition::Equal, target);
            }
        }
        match plan.cancel.map(|cancel| self.labels.target(cancel, Kind::Code, self.scope)) {
            Some(Ok(target)) => self.jump(target),
            _ => self.push(Op::Unreachable),
        }
    }

    fn text(&mut self, expr: &Expr) -> Checked<(Given, Span)> {
        let given = match expr.as_name() {
            Some(_) => Given::Number(self.scope.number(expr)?),
            None => self.given(expr, Context::Code)?,
        };
        Ok((given, self.scope.span(expr.at)))
    }

    fn with_text(&mut self, role: Role, operands: Vec<(Given, Span)>) -> Checked<()> {
        let command = self.scope.role(role)?;
        self.accept(command.name, vec![Piece::Command(command, arguments(&operands))], operands)
    }
}
