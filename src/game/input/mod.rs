//! Turns window events into [`Press`]es and [`Gesture`]s, which the other plugins observe.
//!
//! It reads the events one by one instead of polling button states. So a whole drag inside one slow frame is not
//! lost, and each gesture sees the modifiers and the selection as they were at that moment.

mod actions;
mod bindings;
mod gestures;
mod keyboard;
mod state;
mod touch;

use std::time::Duration;

use bevy::input::mouse::MouseScrollUnit;
use bevy::prelude::*;
use bevy::window::WindowEvent;
use leafwing_input_manager::prelude::InputMap;

pub use actions::{Action, Tool, Way};
pub(crate) use bindings::{Binding, Button, DEFAULTS};
pub use gestures::UiCover;
pub(crate) use gestures::{CLICK_PIXELS, Gesture, Grabbed, Modifiers, Press, Scroll, Tap};
pub(crate) use state::InputState;

use crate::game::GameSystems;
use crate::game::view::command_camera::Cameras;

const PIXELS_PER_WHEEL_LINE: f32 = 50.0;
/// A pointer this near to the window's edge scrolls the view.
pub(crate) const EDGE_PIXELS: f32 = 4.0;

/// Reads the pointer, the keyboard and a touch screen. The plugins that need it add it themselves.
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
    let Ok(Some((window, size))) = world.run_system_cached(our_window) else { return };
    for event in events.into_iter().filter(|event| window_of(event) == Some(window)) {
        let mut input = world.resource_mut::<InputState>();
        let (buttons @ [_, button], state) = match event {
            WindowEvent::KeyboardInput(key) if !key.repeat => {
                if key.state.is_pressed() && !input.is_any_modifier_held() {
                    input.key_names.learn(&key);
                }
                ([keyboard::by_label(&key), key.key_code].map(Button::Key), key.state)
            }
            WindowEvent::MouseButtonInput(mouse) => ([Button::Mouse(mouse.button); 2], mouse.state),
            other => {
                follow_pointer(world, other, size);
                continue;
            }
        };
        if state.is_pressed() {
            on_button_down(world, buttons);
        } else if let Some(gesture) = input.release(button) {
            world.trigger(gesture);
        }
        world.flush();
    }
}

fn our_window(cameras: Cameras) -> Option<(Entity, Vec2)> {
    cameras.window().map(|(entity, window)| (entity, window.size()))
}

/// `None` for the events that are not input.
fn window_of(event: &WindowEvent) -> Option<Entity> {
    Some(match event {
        WindowEvent::KeyboardInput(event) => event.window,
        WindowEvent::MouseButtonInput(event) => event.window,
        WindowEvent::MouseWheel(event) => event.window,
        WindowEvent::TouchInput(event) => event.window,
        WindowEvent::CursorMoved(event) => event.window,
        WindowEvent::CursorEntered(event) => event.window,
        WindowEvent::CursorLeft(event) => event.window,
        WindowEvent::WindowFocused(event) => event.window,
        _ => return None,
    })
}

fn follow_pointer(world: &mut World, event: WindowEvent, window_size: Vec2) {
    let over_world = world.resource::<InputState>().over_world(world.resource::<UiCover>());
    let mut input = world.resource_mut::<InputState>();
    match event {
        WindowEvent::CursorMoved(moved) => {
            input.has_left &=
                !Rect::from_corners(Vec2::ZERO, window_size).inflate(-EDGE_PIXELS).contains(moved.position);
            if let Some(gesture) = &mut input.gesture {
                gesture.trail.push(moved.position);
            }
            if let Some(from) = input.pointer.replace(moved.position)
                && input.is_down(Action::Grab)
            {
                world.trigger(Grabbed(from, moved.position));
            }
        }
        WindowEvent::TouchInput(touch) => touch::follow_touch(world, touch),
        WindowEvent::CursorEntered(_) => input.has_left = false,
        WindowEvent::CursorLeft(_) => {
            input.pointer = None;
            input.has_left = true;
        }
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

fn on_button_down(world: &mut World, [labelled, button]: [Button; 2]) {
    let now = world.get_resource::<Time<Real>>().map_or(Duration::ZERO, Time::elapsed);
    let tool = *world.resource::<Tool>();
    let press = world.resource_scope(|world, mut input: Mut<InputState>| {
        let on_panel = input.pointer.is_some() && input.over_world(world.resource::<UiCover>()).is_none();
        let taken = if matches!(button, Button::Mouse(_)) {
            input.may_be_typing = on_panel;
            on_panel
        } else {
            input.may_be_typing || input.panel.typing || world.resource::<UiCover>().typing
        };
        let mut table = world.query::<&mut InputMap<Action>>().iter_mut(world).next()?;
        if let Some(action) =
            input.rebinding.filter(|action| action.takes_the_pointer() || button != Button::Mouse(MouseButton::Left))
        {
            input.rebind(action, labelled, &mut table);
            return None;
        }
        let press = if taken { None } else { input.press([labelled, button], &table, now) }?;
        let Press { action, modifiers, double } = press;
        if input.in_dialog && !matches!(action, Action::Cancel | Action::Help | Action::Games | Action::Screenshot) {
            return None;
        }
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
