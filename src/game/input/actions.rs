//! What the player can do.

use bevy::prelude::*;
use leafwing_input_manager::prelude::*;
use serde::{Deserialize, Serialize};

/// Something that the player can do. The `InputMap<Action>` component binds each to keys or mouse buttons.
#[derive(Actionlike, Debug, Clone, Copy, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Action {
    /// Click or drag to select, or to use the current tool.
    Select,
    /// Click to move; drag to set the facing too.
    Order,
    /// Held: add to the selection, or queue an order.
    Add,
    /// Held: toggle units in the selection, or set a control group.
    Toggle,
    /// Held: draw a line for the units to spread along.
    Freehand,
    /// Select every unit.
    SelectAll,
    /// Put down the tool, or else clear the selection.
    Cancel,
    /// Recall a control group, from 0 to 9.
    Group(u8),
    /// Re-form in the next formation.
    NextFormation,
    /// Stop.
    Stop,
    /// Hold position.
    Hold,
    /// Despawn the selection.
    Remove,
    /// Pick up a tool.
    Use(Tool),
    /// Steer the hero.
    Hero(Way),
    /// Pan the camera.
    Pan(Way),
    /// Drag the ground.
    Grab,
    /// Turn the camera left.
    TurnLeft,
    /// Turn the camera right.
    TurnRight,
    /// Tilt the camera down towards a soldier's height.
    TiltDown,
    /// Tilt it back up.
    TiltUp,
    /// Zoom in. The wheel does too.
    ZoomIn,
    /// Zoom out.
    ZoomOut,
    /// Centre the camera on the selection.
    Centre,
    /// Pause or resume.
    Pause,
    /// Run one tick.
    Step,
    /// Double the game's speed.
    Faster,
    /// Halve the game's speed.
    Slower,
    /// List the controls.
    Help,
    /// Make one regiment of the selection.
    Merge,
    /// Make a regiment of the selected part of one, or else cut it in two.
    Split,
    /// Take back the last change to the walls, the ground or the number of units.
    Undo,
    /// Make that change again.
    Redo,
    /// Save the game.
    Save,
    /// List the demos and the saved games.
    Games,
    /// Hide the interface, or bring it back.
    HideInterface,
    /// Save a picture of the window.
    Screenshot,
    /// Save an animation of the show, the replay or the last order.
    Film,
    /// Make the interface larger.
    LargerInterface,
    /// Make the interface smaller.
    SmallerInterface,
}

/// A direction on the screen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
pub enum Way {
    /// Away from the viewer.
    Up,
    /// Towards the viewer.
    Down,
    /// To the left.
    Left,
    /// To the right.
    Right,
}

/// What the select button does.
#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Tool {
    /// Selects units.
    #[default]
    Select,
    /// Sends the selection on patrol between here and there.
    Patrol,
    /// Paints walls.
    Wall,
    /// Demolishes walls.
    Demolish,
    /// Drops an obstacle that clears itself.
    Obstacle,
    /// Adds units.
    Recruit,
    /// Lifts a unit and drops it elsewhere.
    Lift,
    /// Paints a kind of ground.
    Paint,
    /// Raises the ground.
    Raise,
    /// Lowers the ground.
    Lower,
    /// Evens the ground out.
    Smooth,
    /// Draws a line for the selection to fill.
    Line,
    /// Sends the selection to a point, fighting whoever it meets.
    Attack,
    /// Builds a gate that only the player's team passes.
    Gate,
    /// Sets a ladder against a wall or a cliff.
    Ladder,
    /// Builds a bridge that boats pass under.
    Bridge,
}

impl Tool {
    /// Whether it gives one order and is then put down.
    pub(crate) fn gives_an_order(self) -> bool {
        matches!(self, Self::Patrol | Self::Line | Self::Attack)
    }
}

impl Action {
    /// Whether the left button may be bound to it. For any other action, that is a click on the list of controls.
    pub(super) fn takes_the_pointer(self) -> bool {
        matches!(self, Self::Select | Self::Order | Self::Grab)
    }

    /// Whether its key still does it while Ctrl or Cmd is held. Otherwise every shortcut would set off a hotkey.
    pub(super) fn goes_with_control(self) -> bool {
        let is_modifier = matches!(self, Self::Add | Self::Toggle | Self::Freehand);
        let is_held = matches!(self, Self::Pan(_) | Self::Hero(_) | Self::TurnLeft | Self::TurnRight | Self::Grab);
        is_modifier || is_held || matches!(self, Self::Select | Self::Order | Self::Cancel | Self::Group(_))
    }
}
