//! Turns window events into [`Press`]es and [`Gesture`]s, which the other plugins observe.
//!
//! It reads the events one by one instead of polling button states. So a whole drag inside one slow frame is not
//! lost, and each gesture sees the modifiers and the selection as they were at that moment.

mod actions;
mod gestures;
mod state;

use std::time::Duration;

use bevy::input::mouse::MouseScrollUnit;
use bevy::prelude::*;
use bevy::window::WindowEvent;
use leafwing_input_manager::prelude::InputMap;

pub use actions::{Action, Tool, Way};
pub(crate) use actions::{Binding, Button, DEFAULTS};
pub use gestures::UiCover;
pub(crate) use gestures::{CLICK_PIXELS, Gesture, Grabbed, Modifiers, Press, Scroll};
pub(crate) use state::InputState;

use super::GameSystems;

const PIXELS_PER_WHEEL_LINE: f32 = 50.0;

/// Reads the pointer and the keyboard. The plugins that need it add it themselves.
#[derive(Debug, Default)]
pub(crate) struct InputPlugin;

impl Plugin for InputPlugin {
    fn build(&self, app: &mut App) {
        app.world_mut().spawn(Action::default_table());
        app.add_message::<WindowEvent>()
            .init_resource::<InputState>()
            .init_resource::<UiCover>()
            .init_resource::<Tool>();
        app.configure_sets(Update, (GameSystems::Input, GameSystems::Respond, GameSystems::Draw).chain());
        app.add_systems(Update, read_events.in_set(GameSystems::Input));
    }
}

fn read_events(world: &mut World, mut cursor: Local<bevy::ecs::message::MessageCursor<WindowEvent>>) {
    let events: Vec<WindowEvent> = cursor.read(world.resource::<Messages<WindowEvent>>()).cloned().collect();
    world.resource_mut::<InputState>().begin_frame();
    for event in events {
        let mut input = world.resource_mut::<InputState>();
        let (button, state) = match event {
            WindowEvent::KeyboardInput(key) if !key.repeat => (Button::Key(key.key_code), key.state),
            WindowEvent::MouseButtonInput(mouse) => (Button::Mouse(mouse.button), mouse.state),
            other => {
                follow_pointer(world, other);
                continue;
            }
        };
        if state.is_pressed() {
            on_button_down(world, button);
        } else if let Some(gesture) = input.release(button) {
            world.trigger(gesture);
        }
        world.flush();
    }
}

fn follow_pointer(world: &mut World, event: WindowEvent) {
    let over_world = world.resource::<InputState>().over_world(world.resource::<UiCover>());
    let mut input = world.resource_mut::<InputState>();
    match event {
        WindowEvent::CursorMoved(moved) => {
            if let Some(gesture) = &mut input.gesture {
                gesture.trail.push(moved.position);
            }
            if let Some(from) = input.pointer.replace(moved.position).filter(|_| input.is_down(Action::Grab)) {
                world.trigger(Grabbed(from, moved.position));
            }
        }
        WindowEvent::CursorLeft(_) => input.pointer = None,
        WindowEvent::MouseWheel(wheel) => {
            let lines = if wheel.unit == MouseScrollUnit::Line { wheel.y } else { wheel.y / PIXELS_PER_WHEEL_LINE };
            if let Some(at) = over_world {
                world.trigger(Scroll { lines, at });
            }
        }
        WindowEvent::WindowFocused(focus) if focus.focused => input.unfocused = false,
        WindowEvent::WindowFocused(_) => input.lose_focus(),
        _ => {}
    }
}

fn on_button_down(world: &mut World, button: Button) {
    let now = world.get_resource::<Time<Real>>().map_or(Duration::ZERO, Time::elapsed);
    let tool = *world.resource::<Tool>();
    let press = world.resource_scope(|world, mut input: Mut<InputState>| {
        let on_panel = input.pointer.is_some() && input.over_world(world.resource::<UiCover>()).is_none();
        let mut cover = world.resource_mut::<UiCover>();
        if matches!(button, Button::Mouse(_)) {
            // The click may have landed in a text field. The panel says next frame whether it did.
            cover.typing = on_panel;
        }
        let taken = cover.typing;
        let mut table = world.query::<&mut InputMap<Action>>().iter_mut(world).next()?;
        if let Some(action) = input.rebinding.filter(|_| !(on_panel && button == Button::Mouse(MouseButton::Left))) {
            input.rebind(action, button, &mut table);
            return None;
        }
        let press = if taken { None } else { input.press(button, &table, now) }?;
        let Press { action, modifiers, double } = press;
        match action {
            // A second button calls off the gesture, as a right click does during a drag.
            Action::Select | Action::Order | Action::Cancel if input.gesture.take().is_some() => return None,
            Action::Select | Action::Order => {
                input.gesture = input.pointer.map(|at| Gesture { action, tool, modifiers, double, trail: vec![at] })
            }
            _ => {}
        }
        Some(press)
    });
    if let Some(press) = press {
        world.trigger(press);
    }
}
