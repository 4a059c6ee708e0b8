//! Turns the engine's events into messages: for frames and observers at once, and for `Tick` systems in the next tick.

use bevy::prelude::*;

use super::relay::tell_frames;
use super::{
    Arrived, Battlefield, CommandRefused, CutOff, InRange, OffMap, OutOfRange, Spawned, TargetLost, TerrainChanged,
    UnitArrived, UnitEntities, Unreachable, WallsChanged,
};
use crate::engine::{Event, News, UnitId};
use crate::files::Error;

/// The events that `Tick` systems have yet to hear. A checkpoint keeps them.
#[derive(Resource, Debug, Default)]
pub(super) struct Unheard(pub Vec<Event>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Audience {
    Frames,
    Tick,
}

pub(super) fn announce(world: &mut World, event: Event) {
    match &event {
        Event::WallsChanged(_) | Event::TerrainChanged(_) => world.resource_mut::<Battlefield>().set_changed(),
        Event::OffMap(ids, point) => {
            let IVec2 { x, y } = world.resource::<Battlefield>().grid().size();
            log::warn!(
                "{point} is off the map of {x} × {y} cells; {} unit(s) take the nearest ground on it",
                ids.len()
            );
        }
        _ => {}
    }
    tell(world, &event, Audience::Frames);
    world.resource_mut::<Unheard>().0.push(event);
}

/// A tick must have begun.
pub(super) fn tell_tick(world: &mut World) {
    for event in std::mem::take(&mut world.resource_mut::<Unheard>().0) {
        tell(world, &event, Audience::Tick);
    }
}

fn tell(world: &mut World, event: &Event, audience: Audience) {
    let entities = world.resource::<UnitEntities>();
    match *event {
        Event::Arrived(ref ids) => send(world, audience, Arrived { units: entities.of(ids) }),
        Event::Unreachable(ref ids) => send(world, audience, Unreachable { units: entities.of(ids) }),
        Event::Unit(id, order, news) => {
            let Some(entity) = entities.get(id) else { return };
            match news {
                News::Arrived => report(world, audience, UnitArrived { entity, order }),
                News::InRange => report(world, audience, InRange { entity, order }),
                News::OutOfRange => report(world, audience, OutOfRange { entity, order }),
                News::TargetLost => report(world, audience, TargetLost { entity, order }),
                News::CutOff => report(world, audience, CutOff { entity, order }),
            }
        }
        Event::WallsChanged(rect) => send(world, audience, WallsChanged { rect }),
        Event::TerrainChanged(rect) => send(world, audience, TerrainChanged { rect }),
        Event::OffMap(ref ids, point) => {
            let point = world.resource::<Battlefield>().frame().point_to_world(point);
            send(world, audience, OffMap { units: entities.of(ids), point });
        }
        Event::Spawned(command, ref ids) => {
            let units = ids.below(UnitId(crate::engine::MAX_NUMBERS)).filter_map(|id| entities.get(id)).collect();
            send(world, audience, Spawned { command, units });
        }
        Event::Refused(ref cause) => send(world, audience, CommandRefused { error: Error::new(cause) }),
    }
}

fn send<M: Message>(world: &mut World, audience: Audience, message: M) {
    match audience {
        Audience::Frames => tell_frames(world, message),
        Audience::Tick => _ = world.write_message(message),
    }
}

/// Sends a message that is an event for observers too.
fn report<M: Message + Copy + for<'a> EntityEvent<Trigger<'a>: Default>>(
    world: &mut World,
    audience: Audience,
    message: M,
) {
    send(world, audience, message);
    if audience == Audience::Frames {
        world.trigger(message);
    }
}
