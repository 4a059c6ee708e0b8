//! What the player asks for, as a game hears it and may change it.

use bevy::prelude::*;

use crate::sim::{Command, Task};

/// The player has given an order, with the pointer, a key, the minimap or the panel.
///
/// Observers hear it before anything is done, and may change any of it, or [cancel](PlayerOrder::cancel) it. What they
/// leave is turned into [`PlayerCommand`]s. To give one from your own interface, pass it to `Commands::queue`.
///
/// ```
/// # use bevy::prelude::*;
/// # use tercio::prelude::*;
/// # #[derive(Component)]
/// # struct Mine;
/// fn gather(mut order: On<PlayerOrder>, mines: Query<(), With<Mine>>) {
///     if let Some(mine) = order.clicked.filter(|&entity| mines.contains(entity)) {
///         order.kind = OrderKind::Task(Approach::to(mine).into());
///     }
/// }
/// # App::new().add_observer(gather);
/// ```
#[derive(Event, Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PlayerOrder {
    /// Who is to do it.
    pub units: Vec<Entity>,
    /// What they are to do.
    pub kind: OrderKind,
    /// The point of the world that was clicked, or the middle of a line that was drawn.
    pub to: Option<Vec2>,
    /// The way that the player dragged, in degrees clockwise from north.
    pub facing: Option<f32>,
    /// The points of a line that was drawn for the units to fill. If there are any, they count in place of `to`.
    pub line: Vec<Vec2>,
    /// The unit or the building that was clicked. A building is an entity with an [`Obstacle`](crate::sim::Obstacle).
    pub clicked: Option<Entity>,
    /// Whether it waits for the orders already given.
    pub queued: bool,
    pub(super) diverted: Vec<(Vec<Entity>, Task)>,
    pub(super) is_cancelled: bool,
}

/// What a [`PlayerOrder`] asks for.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum OrderKind {
    /// March there by regiments, and form up.
    Move,
    /// The same, with the tag [`ATTACK`](crate::battle::ATTACK).
    AttackMove,
    /// March between here and there.
    Patrol,
    /// Keep near what was clicked. A right click on a unit that is no enemy means this.
    Follow,
    /// Go for what was clicked, with the tag [`ATTACK`](crate::battle::ATTACK). One unit of a formation stands for its
    /// whole regiment. A right click on an enemy means this.
    Attack,
    /// Take the formation, or play the show, that the player has picked.
    Reform,
    /// Become one regiment.
    Merge,
    /// Become two regiments.
    Split,
    /// Any task, in the world's units. The keys for stop, hold and the hero give these.
    Task(Task),
}

impl PlayerOrder {
    /// One with no place, which replaces earlier orders.
    pub fn new(units: impl Into<Vec<Entity>>, kind: OrderKind) -> Self {
        Self {
            units: units.into(),
            kind,
            to: None,
            facing: None,
            line: Vec::new(),
            clicked: None,
            queued: false,
            diverted: Vec::new(),
            is_cancelled: false,
        }
    }

    /// Sets the point of the world that it leads to.
    #[must_use]
    pub fn to(self, point: Vec2) -> Self {
        Self { to: Some(point), ..self }
    }

    /// Gives the units that `takes` holds for another task. The rest go on with this order.
    pub fn divert(&mut self, mut takes: impl FnMut(Entity) -> bool, task: impl Into<Task>) {
        let taken = self.units.extract_if(.., |unit| takes(*unit)).collect();
        self.diverted.push((taken, task.into()));
    }

    /// Drops it, so that nothing is sent and no marker shows. To carry it out yourself, take its `units` instead.
    pub fn cancel(&mut self) {
        self.is_cancelled = true;
    }

    /// Whether an observer has dropped it.
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled
    }
}

/// A command is about to be sent in the player's name: for a [`PlayerOrder`], or to tune or lift units.
///
/// It is in the world's units and names no entity, so it can be serialised. A network game cancels it, and sends it to
/// every player's [`CommandQueue::send_for`](crate::sim::CommandQueue::send_for).
#[derive(Event, Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PlayerCommand {
    /// An observer may change it.
    pub command: Command,
    pub(super) is_cancelled: bool,
}

impl PlayerCommand {
    /// Keeps it from the queue.
    pub fn cancel(&mut self) {
        self.is_cancelled = true;
    }
}
