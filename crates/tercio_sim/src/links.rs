//! Keeps the map's links in line with the entities that have a [`Link`], through saves and rollbacks too.

use std::collections::BTreeMap;

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::buildings::Originals;
use crate::hierarchy::world_from_local;
use crate::obstacles::ObstacleEntities;
use crate::stand_ins::dismiss;
use crate::{Command, Frame, Link, Simulator, UnitEntities};
use tercio_core::engine::{ObstacleId, UnitId};

pub(crate) struct LinksPlugin;

impl Plugin for LinksPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<LinkEntities>().register_type::<Link>();
        app.add_observer(|_: On<Add, Link>, mut known: ResMut<LinkEntities>| known.are_in_use = true);
    }
}

#[derive(Resource, Debug, Default)]
pub(crate) struct LinkEntities {
    /// Each entity by its link's name, with that link in cells.
    shown: BTreeMap<String, (Entity, Link)>,
    /// The entities that a restore has made. They give way to the game's own of the same name.
    pub stand_ins: EntityHashSet,
    are_in_use: bool,
    /// The frame that their ends were found for.
    fitted_to: Option<Frame>,
}

impl LinkEntities {
    pub fn entity_of(&self, name: &str) -> Option<Entity> {
        Some(self.shown.get(name)?.0)
    }

    /// By name.
    pub fn iter(&self) -> impl Iterator<Item = (&String, Entity)> {
        self.shown.iter().map(|(name, &(entity, _))| (name, entity))
    }

    /// For when the map's links have been replaced. Entities then add theirs anew.
    pub fn forget(&mut self) {
        self.shown.clear();
    }
}

/// An entity's link in cells. One with no name is named after its ends.
fn link_of(world: &World, entity: Entity) -> Option<Link> {
    let mut link = world.get::<Link>(entity)?.clone();
    let frame = Simulator::frame_of(world);
    let space = world_from_local(world, entity).unwrap_or_default();
    for end in [&mut link.from, &mut link.to] {
        *end = frame.point_to_map(frame.point(space.transform_point3(frame.moved_to(Vec3::ZERO, *end))));
    }
    if link.name.trim().is_empty() {
        link.name = format!("{:.1} to {:.1}", link.from, link.to);
    }
    Some(link)
}

/// The link of each entity that has one, by name. Those that share a name get numbers after it.
fn wanted(world: &mut World) -> BTreeMap<String, (Entity, Link)> {
    let entities = world.run_system_cached(|links: Query<Entity, With<Link>>| links.iter().collect::<Vec<_>>());
    let with_link = |entity| Some((entity, link_of(world, entity)?));
    let mut links: Vec<(Entity, Link)> = entities.into_iter().flatten().filter_map(with_link).collect();
    // Names must not depend on the order of entities, which differs between the players of one game.
    let bits =
        |link: &Link| [link.from.x, link.from.y, link.to.x, link.to.y, link.seconds, link.every].map(f32::to_bits);
    links.sort_by_cached_key(|(_, link)| (link.name.clone(), bits(link), link.one_way, link.classes.clone()));
    let stand_ins = &world.resource::<LinkEntities>().stand_ins;
    let (made, own): (Vec<_>, Vec<_>) = links.into_iter().partition(|(entity, _)| stand_ins.contains(entity));
    let mut named = BTreeMap::new();
    for (entity, link) in own {
        let mut names = std::iter::once(link.name.clone()).chain((2..).map(|count| format!("{} {count}", link.name)));
        let name = names.find(|name| !named.contains_key(name)).expect("the names never end");
        named.insert(name.clone(), (entity, link.named(name)));
    }
    for (entity, link) in made {
        if let Some(&(heir, _)) = named.get(&link.name) {
            dismiss(world, entity, Some(heir));
        } else {
            named.insert(link.name.clone(), (entity, link));
        }
    }
    named
}

/// The commands that bring the map up to date.
pub(crate) fn follow_links(world: &mut World) -> Vec<Command> {
    let frame = Some(Simulator::frame_of(world));
    let mut known = world.resource_mut::<LinkEntities>();
    if !known.are_in_use {
        return Vec::new();
    }
    let has_map_moved = std::mem::replace(&mut known.fitted_to, frame) != frame;
    if !(world.run_system_cached(may_have_changed).unwrap_or(true) || has_map_moved) {
        return Vec::new();
    }
    let now = wanted(world);
    let known = world.resource_mut::<LinkEntities>().into_inner();
    let gone = known.shown.keys().filter(|name| !now.contains_key(*name)).cloned().map(Command::Unlink);
    let is_new = |link: &&Link| known.shown.get(&link.name).is_none_or(|(_, shown)| !is_same(shown, link));
    let new = now.values().map(|(_, link)| link).filter(is_new).cloned().map(Command::Link);
    let commands = gone.chain(new).collect();
    known.shown = now;
    commands
}

/// A parent may move an entity without a sign.
fn may_have_changed(
    links: Query<(), With<Link>>,
    touched: Query<(), (With<Link>, Or<(Changed<Link>, Changed<Transform>, With<ChildOf>)>)>,
    known: Res<LinkEntities>,
) -> bool {
    let are_all_known = links.iter().len() == known.shown.len() && known.iter().all(|(_, link)| links.contains(link));
    !(touched.is_empty() && are_all_known)
}

/// A link with a number that is not finite equals none, and would be refused again in every frame.
fn is_same(a: &Link, b: &Link) -> bool {
    a == b || format!("{a:?}") == format!("{b:?}")
}

/// A link's entity as a save describes it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedLink {
    /// The component, with the name that it goes by.
    link: Link,
    /// The translation, rotation and scale in the world.
    transform: Option<(Vec3, Quat, Vec3)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    carrier: Option<Carrier>,
}

/// What else a link's entity is.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Carrier {
    Unit(UnitId),
    Building(ObstacleId),
}

impl Carrier {
    fn of(world: &World, entity: Entity) -> Option<Self> {
        let building = || world.resource::<ObstacleEntities>().obstacle_of(entity).map(Self::Building);
        UnitEntities::unit_of(world, entity).map(Self::Unit).or_else(building)
    }

    fn entity(self, world: &World) -> Option<Entity> {
        match self {
            Self::Unit(id) => world.resource::<UnitEntities>().get(id),
            Self::Building(id) => world.resource::<ObstacleEntities>().entity_of(id),
        }
    }
}

impl SavedLink {
    /// By name.
    pub fn all(world: &World) -> Vec<Self> {
        let describe = |(name, entity): (&String, Entity)| {
            let transform = match world.get::<ChildOf>(entity) {
                Some(_) => world_from_local(world, entity).map(|space| Transform::from_matrix(space.into())),
                None => world.get(entity).copied(),
            };
            let transform = transform.map(|at| (at.translation, at.rotation, at.scale));
            Some(Self {
                link: world.get::<Link>(entity)?.clone().named(name),
                transform,
                carrier: Carrier::of(world, entity),
            })
        };
        world.resource::<LinkEntities>().iter().filter_map(describe).collect()
    }
}

/// The very entities that had links at some moment, with their components.
#[derive(Debug, Clone)]
pub(crate) struct OriginalLinks(Vec<(Entity, Link, Option<Transform>)>);

impl OriginalLinks {
    pub fn of(world: &World) -> Self {
        let describe = |(_, entity)| Some((entity, world.get(entity).cloned()?, world.get(entity).copied()));
        Self(world.resource::<LinkEntities>().iter().filter_map(describe).collect())
    }

    /// Puts those that still exist back as they were, and takes the links off all others. Returns those that are new.
    fn put_back(&self, world: &mut World, originals: &Originals) -> Vec<Entity> {
        let mut others: EntityHashSet = world.query_filtered::<Entity, With<Link>>().iter(world).collect();
        for (entity, link, transform) in &self.0 {
            others.remove(entity);
            let Ok(mut original) = world.get_entity_mut(*entity) else { continue };
            if original.get() != Some(link) {
                original.insert(link.clone());
            }
            if let Some(transform) = transform.filter(|then| original.get() != Some(then)) {
                original.insert(transform);
            }
            original.remove::<Disabled>();
        }
        others.iter().for_each(|&entity| _ = world.entity_mut(entity).remove::<Link>());
        others.into_iter().filter(|&entity| !originals.had(world, entity)).collect()
    }
}

/// Gives the links of a state that has just been restored their entities, and returns those that are left over.
pub(crate) fn match_links(
    world: &mut World,
    saved: &[SavedLink],
    originals: Option<(&OriginalLinks, &Originals)>,
) -> Vec<Entity> {
    if saved.is_empty() && !world.resource::<LinkEntities>().are_in_use {
        return Vec::new();
    }
    let is_saved = |name: &str| saved.iter().any(|saved| saved.link.name == name);
    let surplus = match originals {
        Some((links, originals)) => links.put_back(world, originals),
        // One that a game has just spawned for a save that it loads is its own addition to that.
        None => {
            let in_game = world.resource::<LinkEntities>().iter();
            let unsaved: Vec<Entity> = in_game.filter(|(name, _)| !is_saved(name)).map(|(_, entity)| entity).collect();
            unsaved.iter().for_each(|&entity| _ = world.get_entity_mut(entity).map(|mut it| it.take::<Link>()));
            unsaved
        }
    };
    let present = wanted(world);
    for SavedLink { link, transform, carrier } in saved.iter().filter(|saved| !present.contains_key(&saved.link.name)) {
        if let Some(carrier) = carrier.and_then(|carrier| carrier.entity(world)) {
            world.entity_mut(carrier).insert(link.clone());
            continue;
        }
        let stand_in = match *transform {
            Some((translation, rotation, scale)) => {
                world.spawn((link.clone(), Transform { translation, rotation, scale }))
            }
            None => world.spawn(link.clone()),
        };
        let stand_in = stand_in.id();
        world.resource_mut::<LinkEntities>().stand_ins.insert(stand_in);
    }
    // The state has these links already, and sending them again would change its bits.
    let mut shown = wanted(world);
    shown.retain(|name, _| is_saved(name));
    world.resource_mut::<LinkEntities>().shown = shown;
    surplus
}
