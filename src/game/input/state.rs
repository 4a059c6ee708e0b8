//! Which buttons are down, and what they mean under the bindings.

use std::time::Duration;

use bevy::prelude::*;
use leafwing_input_manager::prelude::{InputMap, ModifierKey};

use super::bindings::MODIFIERS;
use super::keyboard::KeyNames;
use super::{Action, Binding, Button, CLICK_PIXELS, Gesture, Modifiers, Press, UiCover, Way};

pub(super) const DOUBLE_PRESS: Duration = Duration::from_millis(400);

/// The pointer and the buttons, as they are now.
#[derive(Resource, Debug, Default)]
pub(crate) struct InputState {
    pub pointer: Option<Vec2>,
    pub gesture: Option<Gesture>,
    /// The next button pressed becomes this action's binding.
    pub rebinding: Option<Action>,
    /// A dialog is open. It keeps most keys from the game, and [`Action::Cancel`] only closes it.
    pub in_dialog: bool,
    pub unfocused: bool,
    /// The pointer has left the window, whatever it has reported since.
    pub has_left: bool,
    /// The panel's own copy of what it takes, since a game may overwrite the [`UiCover`].
    pub panel: UiCover,
    pub key_names: KeyNames,
    /// A click in this frame may have landed in a text field, and no interface has had time to say so.
    pub(super) may_be_typing: bool,
    /// Each finger that has come down on the world, and where it is.
    pub(super) fingers: Vec<(u64, Vec2)>,
    pub(super) last_touch: Option<(Duration, Vec2)>,
    /// Each button by its position.
    down: Vec<(Button, Option<Action>)>,
    /// Actions pressed in this frame, which count as held for it even if they were let go.
    tapped: Vec<Action>,
    last_press: Option<(Action, Duration, Option<Vec2>)>,
}

impl InputState {
    pub(super) fn begin_frame(&mut self) {
        self.tapped.clear();
        self.may_be_typing = false;
    }

    /// The releases will go to another window, so everything ends now.
    pub(super) fn lose_focus(&mut self) {
        self.unfocused = true;
        self.gesture = None;
        self.rebinding = None;
        self.down.clear();
        self.fingers.clear();
        self.tapped.clear();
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
        self.pointer.filter(|&at| !cover.covers(at) && !self.panel.covers(at))
    }

    pub(super) fn is_down(&self, action: Action) -> bool {
        self.down.iter().any(|(_, held)| *held == Some(action))
    }

    pub(super) fn modifiers(&self) -> Modifiers {
        Modifiers {
            add: self.is_down(Action::Add),
            toggle: self.is_down(Action::Toggle),
            freehand: self.is_down(Action::Freehand),
        }
    }

    fn is_held(&self, modifier: ModifierKey) -> bool {
        self.down.iter().any(|(down, _)| modifier.keycodes().map(Button::Key).contains(down))
    }

    /// Whether Ctrl is held, or Cmd, which stands in for it.
    fn is_control_held(&self) -> bool {
        self.is_held(ModifierKey::Control) || self.is_held(ModifierKey::Super)
    }

    pub(super) fn is_any_modifier_held(&self) -> bool {
        MODIFIERS.into_iter().any(|modifier| self.is_held(modifier))
    }

    /// The chords that a button would make with the held modifier keys, then the button alone.
    fn bindings(&self, button: Button) -> impl Iterator<Item = Binding> {
        let held = MODIFIERS.into_iter().filter(|&modifier| self.is_held(modifier));
        let modifiers = held.chain(self.is_control_held().then_some(ModifierKey::Control));
        modifiers.map(Some).chain([None]).map(move |modifier| Binding { modifier, button })
    }

    /// `labelled` is the button by what is printed on it. If that has no binding, its position counts.
    pub(super) fn press(
        &mut self,
        [labelled, button]: [Button; 2],
        table: &InputMap<Action>,
        now: Duration,
    ) -> Option<Press> {
        let bound = |binding: Binding| {
            let has_it = |action: &Action| {
                table.get_buttonlike(action).is_some_and(|inputs| inputs.contains(&binding.to_input()))
            };
            let is_shortcut = self.is_control_held() && binding.modifier.is_none();
            Action::all().find(has_it).filter(|action| !is_shortcut || action.goes_with_control())
        };
        let by_position = self.bindings(button).filter(|_| !self.is_control_held());
        let action = self.bindings(labelled).chain(by_position).find_map(bound);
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
        let calls_off = button == Button::Key(KeyCode::Escape) && action != Action::Cancel;
        if let Some(binding) = self.bindings(button).next()
            && !calls_off
        {
            binding.rebind(action, table);
        }
        self.rebinding = None;
    }
}
