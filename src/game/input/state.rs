//! Which buttons are down, and what they mean under the bindings.

use std::time::Duration;

use bevy::prelude::*;
use leafwing_input_manager::prelude::InputMap;

use super::actions::MODIFIERS;
use super::{Action, Binding, Button, CLICK_PIXELS, Gesture, Modifiers, Press, UiCover, Way};

const DOUBLE_PRESS: Duration = Duration::from_millis(400);

/// The pointer and the buttons, as they are now.
#[derive(Resource, Debug, Default)]
pub(crate) struct InputState {
    pub pointer: Option<Vec2>,
    pub gesture: Option<Gesture>,
    /// The next button pressed becomes this action's binding.
    pub rebinding: Option<Action>,
    /// A dialog is open, and [`Action::Cancel`] only closes it.
    pub in_dialog: bool,
    pub unfocused: bool,
    down: Vec<(Button, Option<Action>)>,
    /// Actions pressed in this frame, which count as held for it even if they were let go.
    tapped: Vec<Action>,
    last_press: Option<(Action, Duration, Option<Vec2>)>,
}

impl InputState {
    pub(super) fn begin_frame(&mut self) {
        self.tapped.clear();
    }

    /// The releases will go to another window, so everything ends now.
    pub(super) fn lose_focus(&mut self) {
        *self = Self { pointer: self.pointer, unfocused: true, ..default() };
    }

    pub fn holds(&self, action: Action) -> bool {
        self.tapped.contains(&action) || self.is_down(action)
    }

    /// Right and up on the screen, from four actions.
    pub fn direction(&self, action: fn(Way) -> Action) -> Vec2 {
        let held = |way| f32::from(self.holds(action(way)));
        Vec2::new(held(Way::Right) - held(Way::Left), held(Way::Up) - held(Way::Down))
    }

    /// Where the pointer is, unless it is over the panel.
    pub fn over_world(&self, cover: &UiCover) -> Option<Vec2> {
        self.pointer.filter(|&at| !cover.rects.iter().any(|rect| rect.contains(at)))
    }

    pub(super) fn is_down(&self, action: Action) -> bool {
        self.down.iter().any(|(_, held)| *held == Some(action))
    }

    fn modifiers(&self) -> Modifiers {
        Modifiers {
            add: self.is_down(Action::Add),
            toggle: self.is_down(Action::Toggle),
            freehand: self.is_down(Action::Freehand),
        }
    }

    /// The chord that a button would make with a held modifier key, if any, then the button alone.
    fn bindings(&self, button: Button) -> impl Iterator<Item = Binding> {
        let held = |key| self.down.iter().any(|(down, _)| *down == Button::Key(key));
        let modifiers = MODIFIERS.into_iter().filter(move |modifier| modifier.keycodes().into_iter().any(held));
        modifiers.map(Some).chain([None]).map(move |modifier| Binding { modifier, button })
    }

    pub(super) fn press(&mut self, button: Button, table: &InputMap<Action>, now: Duration) -> Option<Press> {
        let bound = |binding: Binding| {
            Action::all()
                .find(|action| table.get_buttonlike(action).is_some_and(|inputs| inputs.contains(&binding.to_input())))
        };
        let action = self.bindings(button).find_map(bound);
        self.down.push((button, action));
        let action = action?;
        let pointer = self.pointer;
        self.tapped.push(action);
        let near = |at: Option<Vec2>| {
            matches!(button, Button::Key(_)) || at.zip(pointer).is_some_and(|(a, b)| a.distance(b) < CLICK_PIXELS)
        };
        let double =
            self.last_press.is_some_and(|(last, then, at)| last == action && now - then <= DOUBLE_PRESS && near(at));
        self.last_press = (!double && !self.modifiers().toggle).then_some((action, now, pointer));
        Some(Press { action, modifiers: self.modifiers(), double })
    }

    pub(super) fn release(&mut self, button: Button) -> Option<Gesture> {
        let (_, action) = self.down.remove(self.down.iter().position(|(down, _)| *down == button)?);
        let mut gesture = self.gesture.take_if(|gesture| Some(gesture.action) == action)?;
        let now = self.modifiers();
        gesture.modifiers.add |= now.add;
        gesture.modifiers.toggle |= now.toggle;
        Some(gesture)
    }

    /// Takes a button for the action that is being rebound. A modifier key alone waits for the rest of its chord.
    pub(super) fn rebind(&mut self, action: Action, button: Button, table: &mut InputMap<Action>) {
        let is_modifier =
            MODIFIERS.iter().flat_map(|modifier| modifier.keycodes()).any(|key| button == Button::Key(key));
        if is_modifier && !matches!(action, Action::Add | Action::Toggle | Action::Freehand) {
            return self.down.push((button, None));
        }
        let calls_off = match button {
            Button::Key(KeyCode::Escape) => action != Action::Cancel,
            // Clicking away is how people back out, and must not cost them the button that selects.
            Button::Mouse(MouseButton::Left) => !matches!(action, Action::Select | Action::Order | Action::Grab),
            _ => false,
        };
        if let Some(binding) = self.bindings(button).next().filter(|_| !calls_off) {
            binding.rebind(action, table);
        }
        self.rebinding = None;
    }
}
