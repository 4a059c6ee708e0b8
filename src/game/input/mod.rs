//! Turns window events into [`Press`]es and [`Stroke`]s, which the other plugins observe.
//!
//! It reads the events one by one instead of polling button states. So a whole drag inside one slow frame is not
//! lost, and each gesture sees the modifiers and the selection as they were at that moment.

mod actions;
mod hands;

use std::time::Duration;

use bevy::input::mouse::MouseScrollUnit;
use bevy::prelude::*;
use bevy::window::WindowEvent;
use leafwing_input_manager::prelude::InputMap;

pub use actions::{Action, Tool, Way};
pub(crate) use actions::{Binding, Button, DEFAULTS};
pub(crate) use hands::Hands;

use super::GameSystems;

/// A press that moves less than this many logical pixels is a click.
pub(crate) const CLICK_PIXELS: f32 = 5.0;
const PIXELS_PER_WHEEL_LINE: f32 = 50.0;

/// Reads the pointer and the keyboard. The plugins that need it add it themselves.
#[derive(Debug, Default)]
pub(crate) struct InputPlugin;

impl Plugin for InputPlugin {
    fn build(&self, app: &mut App) {
        app.world_mut().spawn(Action::default_table());
        app.add_message::<WindowEvent>().init_resource::<Hands>().init_resource::<UiCover>().init_resource::<Tool>();
        app.configure_sets(Update, (GameSystems::Input, GameSystems::Respond, GameSystems::Draw).chain());
        app.add_systems(Update, read_events.in_set(GameSystems::Input));
    }
}

/// What a user interface takes for itself. A gesture that begins on it never reaches the world.
#[derive(Resource, Debug, Default)]
#[non_exhaustive]
pub struct UiCover {
    /// Where it is on the window, in logical pixels.
    pub rects: Vec<Rect>,
    /// Whether keys go to a text field.
    pub typing: bool,
}

/// An action's button went down.
#[derive(Event, Debug, Clone, Copy)]
pub(crate) struct Press {
    pub action: Action,
    pub modifiers: Modifiers,
    /// The same action was pressed just before, in the same place.
    pub double: bool,
}

impl Press {
    /// What a button of the panel triggers.
    pub fn of(action: Action) -> Self {
        Self { action, modifiers: default(), double: false }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Modifiers {
    pub add: bool,
    pub toggle: bool,
    pub freehand: bool,
}

/// A click or a drag. It is triggered on release, and until then it is [`Hands::stroke`].
#[derive(Event, Debug, Clone)]
pub(crate) struct Stroke {
    pub action: Action,
    pub tool: Tool,
    pub modifiers: Modifiers,
    pub double: bool,
    /// Where the pointer has been since the press. It is never empty.
    pub trail: Vec<Vec2>,
}

impl Stroke {
    pub fn from(&self) -> Vec2 {
        self.trail[0]
    }

    pub fn to(&self) -> Vec2 {
        self.trail[self.trail.len() - 1]
    }

    pub fn is_click(&self) -> bool {
        self.from().distance(self.to()) < CLICK_PIXELS
    }

    pub fn uses(&self, tool: Tool) -> bool {
        self.action == Action::Select && self.tool == tool
    }
}

/// The wheel turned by some lines with the pointer over the world.
#[derive(Event, Debug, Clone, Copy)]
pub(crate) struct Scroll {
    pub lines: f32,
    pub at: Vec2,
}

/// The ground was dragged from one pixel to another.
#[derive(Event, Debug, Clone, Copy)]
pub(crate) struct Grabbed(pub Vec2, pub Vec2);

fn read_events(world: &mut World, mut cursor: Local<bevy::ecs::message::MessageCursor<WindowEvent>>) {
    let events: Vec<WindowEvent> = cursor.read(world.resource::<Messages<WindowEvent>>()).cloned().collect();
    world.resource_mut::<Hands>().begin_frame();
    for event in events {
        let mut hands = world.resource_mut::<Hands>();
        let (button, state) = match event {
            WindowEvent::KeyboardInput(input) if !input.repeat => (Button::Key(input.key_code), input.state),
            WindowEvent::MouseButtonInput(input) => (Button::Mouse(input.button), input.state),
            other => {
                follow_pointer(world, other);
                continue;
            }
        };
        if state.is_pressed() {
            on_button_down(world, button);
        } else if let Some(stroke) = hands.release(button) {
            world.trigger(stroke);
        }
        world.flush();
    }
}

fn follow_pointer(world: &mut World, event: WindowEvent) {
    let over_world = world.resource::<Hands>().over_world(world.resource::<UiCover>());
    let mut hands = world.resource_mut::<Hands>();
    match event {
        WindowEvent::CursorMoved(moved) => {
            if let Some(stroke) = &mut hands.stroke {
                stroke.trail.push(moved.position);
            }
            if let Some(from) = hands.pointer.replace(moved.position).filter(|_| hands.is_down(Action::Grab)) {
                world.trigger(Grabbed(from, moved.position));
            }
        }
        WindowEvent::CursorLeft(_) => hands.pointer = None,
        WindowEvent::MouseWheel(wheel) => {
            let lines = if wheel.unit == MouseScrollUnit::Line { wheel.y } else { wheel.y / PIXELS_PER_WHEEL_LINE };
            if let Some(at) = over_world {
                world.trigger(Scroll { lines, at });
            }
        }
        WindowEvent::WindowFocused(focus) if focus.focused => hands.unfocused = false,
        WindowEvent::WindowFocused(_) => hands.lose_focus(),
        _ => {}
    }
}

fn on_button_down(world: &mut World, button: Button) {
    let (now, tool) =
        (world.get_resource::<Time<Real>>().map_or(Duration::ZERO, Time::elapsed), *world.resource::<Tool>());
    let press = world.resource_scope(|world, mut hands: Mut<Hands>| {
        let on_panel = hands.pointer.is_some() && hands.over_world(world.resource::<UiCover>()).is_none();
        let mut cover = world.resource_mut::<UiCover>();
        if matches!(button, Button::Mouse(_)) {
            // The click may have landed in a text field. The panel says next frame whether it did.
            cover.typing = on_panel;
        }
        let taken = cover.typing;
        let mut table = world.query::<&mut InputMap<Action>>().iter_mut(world).next()?;
        if let Some(action) = hands.rebinding.filter(|_| !(on_panel && button == Button::Mouse(MouseButton::Left))) {
            hands.rebind(action, button, &mut table);
            return None;
        }
        let press = if taken { None } else { hands.press(button, &table, now) }?;
        let Press { action, modifiers, double } = press;
        match action {
            // A second button calls off the stroke, as a right click does during a drag.
            Action::Select | Action::Order | Action::Cancel if hands.stroke.take().is_some() => return None,
            Action::Select | Action::Order => {
                hands.stroke = hands.pointer.map(|at| Stroke { action, tool, modifiers, double, trail: vec![at] })
            }
            _ => {}
        }
        Some(press)
    });
    if let Some(press) = press {
        world.trigger(press);
    }
}
