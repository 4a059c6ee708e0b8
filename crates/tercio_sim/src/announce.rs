//! Turns the engine's events into messages: for frames and observers at once, and for `Tick` systems in the next tick.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::relay::tell_frames;
use crate::{
    AlongLink, Arrived, Battlefield, CommandRefused, CutOff, EnteredLink, InRange, LeftLink, OffMap, OutOfRange,
    Refitted, Spawned, TargetLost, TerrainChanged, UnitArrived, UnitEntities, Unreachable, WallsChanged,
};
use tercio_core::engine::{CommandId, Event, LinkNews, MAX_NUMBERS, News, Runs, UnitId};
use tercio_core::error::Error;

/// What one of Tercio's messages says, with no entity in it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Report {
    Engine(Event),
    Spawned(CommandId, Runs),
    /// Why a command changed nothing.
    Refused(String),
}

/// The reports that `Tick` systems have yet to hear. A checkpoint keeps them.
#[derive(Resource, Debug, Default)]
pub(crate) struct Unheard(pub Vec<Report>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Audience {
    Frames,
    Tick,
}

pub(crate) fn announce(world: &mut World, report: Report) {
    match &report {
        Report::Engine(Event::WallsChanged(_) | Event::TerrainChanged(_)) => {
            world.resource_mut::<Battlefield>().set_changed();
        }
        Report::Engine(Event::OffMap(ids, point)) => {
            let IVec2 { x, y } = world.resource::<Battlefield>().grid().size();
            log::warn!(
                "{point} is off the map of {x} × {y} cells; {} unit(s) take the nearest ground on it",
                ids.len()
            );
        }
        _ => {}
    }
    tell(world, &report, Audience::Frames);
    world.resource_mut::<Unheard>().0.push(report);
}

/// A tick must have begun.
pub(crate) fn tell_tick(world: &mut World) {
    for report in std::mem::take(&mut world.resource_mut::<Unheard>().0) {
        tell(world, &report, Audience::Tick);
    }
}

fn tell(world: &mut World, report: &Report, audience: Audience) {
    match *report {
        Report::Engine(ref event) => tell_event(world, event, audience),
        Report::Spawned(command, ref ids) => {
            let entities = world.resource::<UnitEntities>();
            let units = ids.below(UnitId(MAX_NUMBERS)).filter_map(|id| entities.get(id)).collect();
            send(world, audience, Spawned { command, units });
        }
        Report::Refused(ref cause) => send(world, audience, CommandRefused { error: Error::new(cause) }),
    }
}

#[deny(clippy::wildcard_enum_match_arm)]
fn tell_event(world: &mut World, event: &Event, audience: Audience) {
    let entities = world.resource::<UnitEntities>();
    match *event {
        Event::Arrived(ref ids) => send(world, audience, Arrived { units: entities.of(ids) }),
        Event::Unreachable(ref ids) => send(world, audience, Unreachable { units: entities.of(ids) }),
        Event::Unit(id, order, news) => {
            let Some(entity) = entities.get(id) else { return };
            match news {
                News::Arrived => send_and_trigger(world, audience, UnitArrived { entity, order }),
                News::InRange => send_and_trigger(world, audience, InRange { entity, order }),
                News::OutOfRange => send_and_trigger(world, audience, OutOfRange { entity, order }),
                News::TargetLost => send_and_trigger(world, audience, TargetLost { entity, order }),
                News::CutOff => send_and_trigger(world, audience, CutOff { entity, order }),
            }
        }
        Event::OnLink(id, ref link, news) => {
            let Some(entity) = entities.get(id) else { return };
            let link = link.clone();
            match news {
                LinkNews::Entered => send_and_trigger(world, audience, EnteredLink { entity, link }),
                LinkNews::Along(progress) => send_and_trigger(world, audience, AlongLink { entity, link, progress }),
                LinkNews::Left => send_and_trigger(world, audience, LeftLink { entity, link }),
            }
        }
        Event::Refitted(ref note) => send(world, audience, Refitted { note: note.clone() }),
        Event::WallsChanged(rect) => send(world, audience, WallsChanged { rect }),
        Event::TerrainChanged(rect) => send(world, audience, TerrainChanged { rect }),
        Event::OffMap(ref ids, point) => {
            let point = world.resource::<Battlefield>().frame().point_to_world(point);
            send(world, audience, OffMap { units: entities.of(ids), point });
        }
        _ => {}
    }
}

fn send<M: Message>(world: &mut World, audience: Audience, message: M) {
    match audience {
        Audience::Frames => tell_frames(world, message),
        Audience::Tick => _ = world.write_message(message),
    }
}

/// Sends a message that is an event for observers too.
fn send_and_trigger<M: Message + Clone + for<'a> EntityEvent<Trigger<'a>: Default>>(
    world: &mut World,
    audience: Audience,
    message: M,
) {
    send(world, audience, message.clone());
    if audience == Audience::Frames {
        world.trigger(message);
    }
}
