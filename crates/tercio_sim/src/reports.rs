//! What the simulation tells of single units. Each is an event that observers get at once, and a message too.

use bevy::prelude::*;

use tercio_core::engine::CommandId;

macro_rules! reports {
    ($($(#[$doc:meta])+ $name:ident;)+) => {
        $(
            $(#[$doc])+
            #[derive(EntityEvent, Message, Reflect, Debug, Clone, Copy, PartialEq, Eq)]
            #[non_exhaustive]
            pub struct $name {
                /// The unit.
                pub entity: Entity,
                /// The command that gave it its order.
                pub order: CommandId,
            }
        )+

        pub(crate) fn add_messages(app: &mut App) {
            $(
                crate::relay::add::<$name>(app);
                app.register_type::<$name>();
            )+
        }
    };
}

reports! {
    /// A unit has reached its place in a move, whether or not its mates have.
    UnitArrived;
    /// An approaching unit has its target in range, with no wall between.
    InRange;
    /// It no longer has.
    OutOfRange;
    /// The target of an approaching unit is gone. The unit stops, or goes on to its next order.
    TargetLost;
    /// Walls or other units keep a unit from its goal. It goes on if a way opens.
    CutOff;
}

/// A unit has stepped onto a link.
#[derive(EntityEvent, Message, Reflect, Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct EnteredLink {
    /// The unit.
    pub entity: Entity,
    /// The link's name, which [`UnitQuery::link`](crate::UnitQuery::link) finds its entity by.
    pub link: String,
}

/// A unit is on a link. This comes in every tick from the one after it has stepped on.
#[derive(EntityEvent, Message, Reflect, Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct AlongLink {
    /// The unit.
    pub entity: Entity,
    /// The link's name.
    pub link: String,
    /// How far it has got, from 0 to 1.
    pub progress: f32,
}

/// A unit has stepped off a link, or has been placed elsewhere or disabled while it was on one.
#[derive(EntityEvent, Message, Reflect, Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct LeftLink {
    /// The unit.
    pub entity: Entity,
    /// The link's name.
    pub link: String,
}
