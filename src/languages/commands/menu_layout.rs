//! Reading a menu's layout from the commands that start it, fill it and show it.

use super::{Command, Role};
use crate::formats::text::MenuLayout;

/// A menu that has been shown. `Label` is whatever the caller knows of an entry's text.
pub(crate) struct ShownMenu<Label, Place> {
    pub layout: MenuLayout,
    pub labels: Vec<Label>,
    pub is_global: bool,
    pub start: Place,
}

/// Is given a script's commands from top to bottom. Only a menu that is built in one straight run is
/// read, so the entries that it finds can all be there at once.
pub(crate) struct MenuReader<Label, Place>(Option<ShownMenu<Label, Place>>);

impl<Label, Place> Default for MenuReader<Label, Place> {
    fn default() -> Self {
        MenuReader(None)
    }
}

impl<Label, Place> MenuReader<Label, Place> {
    /// `constant` gives an operand by its position, unless it is a variable or a name.
    pub fn read(
        &mut self,
        command: &Command,
        place: Place,
        constant: impl Fn(usize) -> Option<u8>,
        label: impl FnOnce() -> Label,
    ) -> Option<ShownMenu<Label, Place>> {
        if let Some(is_global) = command.role.and_then(Role::starts_global_menu) {
            let is_list = matches!(command.role, Some(Role::ListInitGlobal | Role::ListInitLocal));
            let layout = match command.role {
                Some(Role::TouchInitGlobal | Role::TouchInitLocal) => Some(MenuLayout::Buttons),
                _ => constant(0).map(|x| MenuLayout::Window {
                    x,
                    y: constant(1),
                    is_anchored_right: false,
                    columns: 1,
                    is_list,
                    width: None,
                }),
            };
            self.0 = layout.map(|layout| ShownMenu { layout, labels: Vec::new(), is_global, start: place });
            return None;
        }
        self.0.take_if(|_| command.ends);
        let menu = self.0.as_mut()?;
        if let MenuLayout::Window { y, is_anchored_right, columns, width, .. } = &mut menu.layout {
            match command.role {
                Some(Role::MenuAnchorRight) => *is_anchored_right = constant(0) != Some(0),
                // These two ignore the anchor.
                Some(Role::MenuShowColumns) => (*columns, *is_anchored_right) = (constant(0).unwrap_or(1), false),
                Some(Role::ListShowWidth) => (*width, *is_anchored_right) = (constant(0), false),
                // The command that anchors a menu at its bottom edge has no role.
                None if command.waits => *y = None,
                _ => {}
            }
        }
        if command.role.is_some_and(Role::adds_menu_entry) {
            menu.labels.push(label());
        }
        self.0.take_if(|_| command.role.is_some_and(Role::shows_menu))
    }
}
