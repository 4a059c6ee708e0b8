//! What the other plugins see of the input.

use bevy::prelude::*;

use super::{Action, Tool};

/// A press that moves less than this many logical pixels is a click.
pub(crate) const CLICK_PIXELS: f32 = 5.0;

/// What a user interface takes for itself. A gesture that begins on it never reaches the world.
///
/// Set it for your own interface. The panel adds its own rectangles to the list, and leaves yours alone.
#[derive(Resource, Debug, Clone, Default)]
#[non_exhaustive]
pub struct UiCover {
    /// Where it is on the window, in logical pixels.
    pub rects: Vec<Rect>,
    /// Whether keys go to a text field.
    pub typing: bool,
}

impl UiCover {
    pub(super) fn covers(&self, pixel: Vec2) -> bool {
        self.rects.iter().any(|rect| rect.contains(pixel))
    }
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

/// A click or a drag. It is triggered on release, and until then it is [`InputState::gesture`].
#[derive(Event, Debug, Clone)]
pub(crate) struct Gesture {
    pub action: Action,
    pub tool: Tool,
    pub modifiers: Modifiers,
    pub double: bool,
    /// Where the pointer has been since the press. It is never empty.
    pub trail: Vec<Vec2>,
}

impl Gesture {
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

/// A finger has tapped the world. It has to do for both buttons, and the selection decides which [`Gesture`] it is.
#[derive(Event, Debug, Clone)]
pub(crate) struct Tap(pub Gesture);

/// The wheel turned by some lines with the pointer over the world.
#[derive(Event, Debug, Clone, Copy)]
pub(crate) struct Scroll {
    pub lines: f32,
    pub at: Vec2,
}

/// The ground was dragged from one pixel to another.
#[derive(Event, Debug, Clone, Copy)]
pub(crate) struct Grabbed(pub Vec2, pub Vec2);
