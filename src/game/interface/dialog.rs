//! Which dialog is open.

use bevy::prelude::*;

use crate::game::input::{Action, Press};

#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(in crate::game) enum Dialog {
    #[default]
    None,
    Controls,
    Games,
    Chooser(FileKind),
}

/// What a file is being chosen for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::game) enum FileKind {
    Picture,
    Font,
    Model,
    Game,
}

pub(super) fn toggle(press: On<Press>, mut dialog: ResMut<Dialog>) {
    let wanted = match press.action {
        Action::Help => Dialog::Controls,
        Action::Games => Dialog::Games,
        Action::Cancel => Dialog::None,
        _ => return,
    };
    *dialog = if *dialog == wanted { Dialog::None } else { wanted };
}
