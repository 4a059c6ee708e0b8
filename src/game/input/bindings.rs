//! The one table of actions and their bindings.

use bevy::prelude::*;
use leafwing_input_manager::prelude::*;
use serde::{Deserialize, Serialize};

use super::actions::{Action, Tool, Way};

/// A key or a mouse button.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Button {
    Key(KeyCode),
    Mouse(MouseButton),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Binding {
    pub modifier: Option<ModifierKey>,
    pub button: Button,
}

pub(crate) const MODIFIERS: [ModifierKey; 4] =
    [ModifierKey::Control, ModifierKey::Shift, ModifierKey::Alt, ModifierKey::Super];

impl Binding {
    pub fn to_input(self) -> Box<dyn Buttonlike> {
        match (self.modifier, self.button) {
            (None, Button::Key(key)) => Box::new(key),
            (None, Button::Mouse(button)) => Box::new(button),
            (Some(modifier), Button::Key(key)) => Box::new(modifier.with(key)),
            (Some(modifier), Button::Mouse(button)) => Box::new(modifier.with(button)),
        }
    }

    /// The live bindings of an action.
    pub fn all_of(action: Action, table: &InputMap<Action>) -> Vec<Self> {
        let read = |input: &dyn Buttonlike| {
            let parts = input.decompose().inputs();
            let button = |part: &dyn Buttonlike| {
                let part = Reflect::as_any(part);
                part.downcast_ref().copied().map(Button::Key).or(part.downcast_ref().copied().map(Button::Mouse))
            };
            let (last, rest) = parts.split_last()?;
            let held =
                |modifier: &ModifierKey| rest.iter().any(|part| button(&**part) == Some(Button::Key(modifier.left())));
            Some(Self { modifier: MODIFIERS.into_iter().find(held), button: button(&**last)? })
        };
        table.get_buttonlike(&action).into_iter().flatten().filter_map(|input| read(&**input)).collect()
    }

    /// Makes this the action's only binding. An action that had it gets the one given up, so none is left without.
    pub fn rebind(self, action: Action, table: &mut InputMap<Action>) {
        let given_up = Self::all_of(action, table);
        let rivals = Action::all().filter(|&other| other != action && Self::all_of(other, table) == [self]);
        for rival in rivals.collect::<Vec<_>>() {
            Self::set(rival, &given_up, table);
        }
        Self::claim(action, &[self], table);
    }

    /// Gives an action some bindings, and takes them from any other action that has them.
    pub fn claim(action: Action, bindings: &[Self], table: &mut InputMap<Action>) {
        for other in Action::all() {
            let kept: Vec<Self> =
                Self::all_of(other, table).into_iter().filter(|own| !bindings.contains(own)).collect();
            Self::set(other, if other == action { bindings } else { &kept }, table);
        }
    }

    fn set(action: Action, bindings: &[Self], table: &mut InputMap<Action>) {
        table.clear_action(&action);
        table.insert_one_to_many_boxed(action, bindings.iter().map(|binding| binding.to_input()));
    }
}

const fn key(key: KeyCode) -> Binding {
    Binding { modifier: None, button: Button::Key(key) }
}

const fn control(key: KeyCode) -> Binding {
    Binding { modifier: Some(ModifierKey::Control), button: Button::Key(key) }
}

const fn mouse(button: MouseButton) -> Binding {
    Binding { modifier: None, button: Button::Mouse(button) }
}

/// Each action, what the list of controls says about it, and its default bindings.
#[rustfmt::skip]
pub(crate) const DEFAULTS: &[(Action, &str, &[Binding])] = {
    use KeyCode as K;
    &[
        (Action::Select, "Select (double-click: the regiment)", &[mouse(MouseButton::Left)]),
        (Action::Order, "Move, follow, attack (drag: face)", &[mouse(MouseButton::Right)]),
        (Action::Add, "Hold: add units, queue orders", &[key(K::ShiftLeft), key(K::ShiftRight)]),
        (Action::Toggle, "Hold: toggle units, set a group", &[key(K::ControlLeft), key(K::ControlRight), key(K::SuperLeft), key(K::SuperRight)]),
        (Action::Freehand, "Hold: draw a line, or a freehand wall", &[key(K::AltLeft), key(K::AltRight)]),
        (Action::SelectAll, "Select all", &[control(K::KeyA)]),
        (Action::Cancel, "Drop the tool or the selection", &[key(K::Escape)]),
        (Action::NextFormation, "Next formation", &[key(K::Space)]),
        (Action::Stop, "Stop", &[key(K::KeyS)]),
        (Action::Hold, "Hold position", &[key(K::KeyH)]),
        (Action::Use(Tool::Patrol), "Patrol", &[key(K::KeyP)]),
        (Action::Use(Tool::Attack), "Attack-move", &[key(K::KeyA)]),
        (Action::Use(Tool::Line), "Draw a line to fill", &[key(K::KeyD)]),
        (Action::Merge, "Merge regiments", &[key(K::KeyM)]),
        (Action::Split, "Split a regiment", &[key(K::KeyN)]),
        (Action::Use(Tool::Wall), "Build walls", &[key(K::KeyB)]),
        (Action::Use(Tool::Gate), "Build a gate", &[key(K::KeyZ)]),
        (Action::Use(Tool::Ladder), "Set a ladder", &[key(K::KeyY)]),
        (Action::Use(Tool::Bridge), "Build a bridge", &[key(K::KeyW)]),
        (Action::Use(Tool::Demolish), "Demolish", &[key(K::KeyX)]),
        (Action::Use(Tool::Obstacle), "Obstacle", &[key(K::KeyO)]),
        (Action::Use(Tool::Recruit), "Add units", &[key(K::KeyU)]),
        (Action::Use(Tool::Lift), "Lift a unit", &[key(K::KeyG)]),
        (Action::Use(Tool::Paint), "Paint the ground", &[key(K::KeyT)]),
        (Action::Use(Tool::Raise), "Raise the ground", &[key(K::KeyR)]),
        (Action::Use(Tool::Lower), "Lower the ground", &[key(K::KeyF)]),
        (Action::Use(Tool::Smooth), "Smooth the ground", &[key(K::KeyV)]),
        (Action::Remove, "Remove units", &[key(K::Delete), key(K::Backspace)]),
        (Action::Undo, "Undo", &[control(K::KeyZ)]),
        (Action::Redo, "Redo", &[control(K::KeyY)]),
        (Action::Hero(Way::Up), "Hero up", &[key(K::KeyI)]),
        (Action::Hero(Way::Left), "Hero left", &[key(K::KeyJ)]),
        (Action::Hero(Way::Down), "Hero down", &[key(K::KeyK)]),
        (Action::Hero(Way::Right), "Hero right", &[key(K::KeyL)]),
        (Action::Pause, "Pause", &[key(K::F2), key(K::Pause)]),
        (Action::Step, "Single step", &[key(K::Period)]),
        (Action::Faster, "Faster", &[key(K::Equal), key(K::NumpadAdd)]),
        (Action::Slower, "Slower", &[key(K::Minus), key(K::NumpadSubtract)]),
        (Action::Pan(Way::Up), "Pan up", &[key(K::ArrowUp)]),
        (Action::Pan(Way::Left), "Pan left", &[key(K::ArrowLeft)]),
        (Action::Pan(Way::Down), "Pan down", &[key(K::ArrowDown)]),
        (Action::Pan(Way::Right), "Pan right", &[key(K::ArrowRight)]),
        (Action::Grab, "Drag the ground", &[mouse(MouseButton::Middle)]),
        (Action::TurnLeft, "Turn left", &[key(K::KeyQ)]),
        (Action::TurnRight, "Turn right", &[key(K::KeyE)]),
        (Action::TiltDown, "Tilt down to a soldier's height", &[key(K::End)]),
        (Action::TiltUp, "Tilt back up", &[key(K::Home)]),
        (Action::ZoomIn, "Zoom in (or the wheel)", &[key(K::PageUp)]),
        (Action::ZoomOut, "Zoom out", &[key(K::PageDown)]),
        (Action::Centre, "Centre on the selection", &[key(K::KeyC)]),
        (Action::Group(1), "Group 1 (twice: centre on it)", &[key(K::Digit1)]),
        (Action::Group(2), "Group 2", &[key(K::Digit2)]),
        (Action::Group(3), "Group 3", &[key(K::Digit3)]),
        (Action::Group(4), "Group 4", &[key(K::Digit4)]),
        (Action::Group(5), "Group 5", &[key(K::Digit5)]),
        (Action::Group(6), "Group 6", &[key(K::Digit6)]),
        (Action::Group(7), "Group 7", &[key(K::Digit7)]),
        (Action::Group(8), "Group 8", &[key(K::Digit8)]),
        (Action::Group(9), "Group 9", &[key(K::Digit9)]),
        (Action::Group(0), "Group 0", &[key(K::Digit0)]),
        (Action::Save, "Save the game", &[control(K::KeyS)]),
        (Action::Games, "Demos and saved games", &[control(K::KeyO)]),
        (Action::Film, "Film", &[key(K::F8)]),
        (Action::HideInterface, "Hide the interface", &[key(K::F10)]),
        (Action::Screenshot, "Screenshot", &[key(K::F12)]),
        (Action::LargerInterface, "Larger interface", &[control(K::Equal)]),
        (Action::SmallerInterface, "Smaller interface", &[control(K::Minus)]),
        (Action::Help, "Controls", &[key(K::F1)]),
    ]
};

impl Action {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        DEFAULTS.iter().map(|(action, ..)| *action)
    }

    /// The default bindings.
    pub fn default_table() -> InputMap<Self> {
        let mut table = InputMap::default();
        DEFAULTS.iter().for_each(|(action, _, bindings)| Binding::set(*action, bindings, &mut table));
        table
    }
}
