//! Makes components of the engine's plain types. Those of a unit mirror its state, so writing one changes none.

use bevy_ecs::component::{Component, ComponentCloneBehavior, Immutable, Mutable, StorageType};
use bevy_ecs::entity::Entity;
use bevy_ecs::reflect::ReflectComponent;
use bevy_reflect::std_traits::ReflectDefault;
use bevy_reflect::{impl_reflect, impl_reflect_opaque};
use glam::{IVec2, Vec2};

use crate::engine::{Body, CommandId, GroupIndex, Link, Target, Unit, UnitId, Units};
use crate::error::Error;
use crate::map::CellRect;

macro_rules! component {
    ($name:ty, $mutability:ty, $cloning:expr) => {
        impl Component for $name {
            const STORAGE_TYPE: StorageType = StorageType::Table;
            type Mutability = $mutability;

            fn clone_behavior() -> ComponentCloneBehavior {
                $cloning
            }
        }
    };
}

component!(Unit, Immutable, ComponentCloneBehavior::clone::<Self>());
component!(Body, Mutable, ComponentCloneBehavior::clone::<Self>());
component!(GroupIndex, Mutable, ComponentCloneBehavior::clone::<Self>());
component!(Link, Mutable, ComponentCloneBehavior::clone::<Self>());
// A clone gets a number of its own.
component!(UnitId, Immutable, ComponentCloneBehavior::Ignore);

impl_reflect!(
    #[reflect(Component, Default, Debug, Clone, PartialEq)]
    #[type_path = "tercio::sim"]
    struct Unit {
        radius: f32,
        speed: f32,
        yields: bool,
        neighbor_distance: f32,
        max_neighbors: u8,
        time_horizon: f32,
        personal_space: f32,
        priority: u8,
        interval: u8,
        team: u8,
        rank: u8,
        turn_rate: f32,
        turning_radius: f32,
        class: u8,
    }
);

impl_reflect!(
    #[reflect(Component, Debug, Clone, PartialEq)]
    #[type_path = "tercio::sim"]
    struct Body {
        position: Vec2,
        velocity: Vec2,
        heading: Vec2,
        previous_heading: Vec2,
    }
);

impl_reflect!(
    #[reflect(Component, Debug, Clone, PartialEq, Hash)]
    #[type_path = "tercio::sim"]
    struct UnitId(u32);
);

impl_reflect!(
    #[reflect(Debug, Clone, PartialEq, Hash)]
    #[type_path = "tercio::sim"]
    struct CommandId(u64);
);

impl_reflect!(
    #[reflect(Component, Debug, Clone, PartialEq)]
    #[type_path = "tercio::sim"]
    struct Link {
        name: String,
        from: Vec2,
        to: Vec2,
        seconds: f32,
        one_way: bool,
        classes: Option<Vec<u8>>,
        every: f32,
    }
);

impl From<Entity> for Target {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

impl From<Entity> for Units {
    fn from(entity: Entity) -> Self {
        Self::Entities(vec![entity])
    }
}

impl From<Vec<Entity>> for Units {
    fn from(entities: Vec<Entity>) -> Self {
        Self::Entities(entities)
    }
}

impl_reflect_opaque!((in tercio) Error(Debug, Clone, PartialEq));

impl_reflect!(
    #[reflect(Default, Debug, Clone, PartialEq)]
    #[type_path = "tercio::map"]
    struct CellRect {
        min: IVec2,
        max: IVec2,
    }
);
