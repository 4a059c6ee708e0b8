//! How the stages reach units: by number, or all the waking ones in parallel.

use std::sync::Mutex;

use bevy::ecs::system::{SystemParam, SystemState};
use bevy::prelude::*;
use rayon::prelude::*;

use super::orders::{Duty, Orders, Place};
use super::paths::Pilot;
use super::steering::{Rest, Steer};
use super::{Body, Unit, UnitId};
use crate::crowd::{Agent, Intake};

/// Units in one job for the thread pool.
const JOB_UNITS: usize = 1024;

/// The settings that the simulation runs on: a checked copy of [`Unit`] that only commands change.
#[derive(Component, Debug, Clone, Copy, Deref)]
pub(crate) struct Traits(pub Unit);

/// Every unit's entity, by number.
#[derive(Resource, Debug, Default)]
pub(crate) struct Roster {
    pub entities: Vec<Option<Entity>>,
    pub living: usize,
    /// Sleepers that have woken or gone and where they lay, until the crowd and the map have heard.
    pub risen: Vec<(UnitId, Vec2)>,
}

impl Roster {
    pub fn entity(&self, id: UnitId) -> Option<Entity> {
        *self.entities.get(id.0 as usize)?
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = UnitId> {
        (0..self.entities.len() as u32).map(UnitId).filter(|&id| self.entity(id).is_some())
    }
}

pub(crate) struct Soldier<'a> {
    pub id: UnitId,
    pub unit: &'a Unit,
    pub body: &'a mut Body,
    pub duty: &'a mut Duty,
    pub pilot: &'a mut Pilot,
    pub steer: &'a mut Steer,
    pub rest: &'a mut Rest,
}

#[derive(Clone, Copy)]
pub(crate) struct SoldierRef<'a> {
    pub id: UnitId,
    pub unit: &'a Unit,
    pub body: &'a Body,
    pub duty: &'a Duty,
    pub pilot: &'a Pilot,
    pub steer: &'a Steer,
    pub rest: &'a Rest,
}

impl Soldier<'_> {
    pub fn as_ref(&self) -> SoldierRef<'_> {
        let Self { id, unit, body, duty, pilot, steer, rest } = self;
        SoldierRef { id: *id, unit, body, duty, pilot, steer, rest }
    }

    /// Changes its place within the same order.
    pub fn take_place(&mut self, place: Place) {
        self.pilot.redirect(self.duty.place.spot, place.spot);
        (self.duty.place, self.duty.settled) = (place, false);
    }
}

type Columns = (
    &'static UnitId,
    &'static Traits,
    &'static mut Body,
    &'static mut Duty,
    &'static mut Pilot,
    &'static mut Steer,
    &'static mut Rest,
);

#[derive(SystemParam)]
pub(crate) struct Army<'w, 's> {
    pub roster: ResMut<'w, Roster>,
    query: Query<'w, 's, Columns>,
}

impl Army<'_, '_> {
    #[inline]
    pub fn get(&self, id: UnitId) -> Option<SoldierRef<'_>> {
        let (_, unit, body, duty, pilot, steer, rest) = self.query.get(self.roster.entity(id)?).ok()?;
        Some(SoldierRef { id, unit, body, duty, pilot, steer, rest })
    }

    pub fn get_mut(&mut self, id: UnitId) -> Option<Soldier<'_>> {
        let (_, unit, body, duty, pilot, steer, rest) = self.query.get_mut(self.roster.entity(id)?).ok()?;
        let (body, duty, pilot) = (body.into_inner(), duty.into_inner(), pilot.into_inner());
        Some(Soldier { id, unit, body, duty, pilot, steer: steer.into_inner(), rest: rest.into_inner() })
    }

    /// Like [`Army::get_mut`], for a change that a sleeper must not sleep through.
    pub fn wake(&mut self, id: UnitId) -> Option<Soldier<'_>> {
        let soldier = self.get_mut(id)?;
        let lay_at = soldier.rest.asleep.then_some((id, soldier.body.position));
        soldier.rest.wake();
        self.roster.risen.extend(lay_at);
        self.get_mut(id)
    }

    pub fn each<'a>(&'a self, ids: &'a [UnitId]) -> impl Iterator<Item = SoldierRef<'a>> + Clone {
        ids.iter().filter_map(|&id| self.get(id))
    }

    pub fn entities(&self, ids: &[UnitId]) -> Vec<Entity> {
        ids.iter().filter_map(|&id| self.roster.entity(id)).collect()
    }

    /// Runs `work` on each waking unit, in parallel and in no particular order.
    pub fn each_awake(&mut self, work: impl Fn(Soldier) + Sync) {
        for (ids, units, mut bodies, mut duties, mut pilots, mut steers, mut rests) in
            self.query.contiguous_iter_mut().into_iter().flatten()
        {
            let jobs = (
                ids.par_chunks(JOB_UNITS),
                units.par_chunks(JOB_UNITS),
                bodies.bypass_change_detection().par_chunks_mut(JOB_UNITS),
                duties.bypass_change_detection().par_chunks_mut(JOB_UNITS),
                pilots.bypass_change_detection().par_chunks_mut(JOB_UNITS),
                steers.bypass_change_detection().par_chunks_mut(JOB_UNITS),
                rests.bypass_change_detection().par_chunks_mut(JOB_UNITS),
            );
            jobs.into_par_iter().for_each(|(ids, units, bodies, duties, pilots, steers, rests)| {
                for (i, rest) in rests.iter_mut().enumerate().filter(|(_, rest)| !rest.asleep) {
                    let (body, duty, pilot, steer) = (&mut bodies[i], &mut duties[i], &mut pilots[i], &mut steers[i]);
                    work(Soldier { id: ids[i], unit: &units[i], body, duty, pilot, steer, rest });
                }
            });
        }
    }

    /// Hands the waking units to the crowd, and notes in each one's [`Rest`] which agent it is. `rows` is scratch.
    pub fn gather_awake(
        &mut self,
        rows: &mut Vec<u32>,
        intake: &mut Intake,
        agent_of: impl Fn(SoldierRef) -> Agent + Sync,
    ) {
        for (ids, units, bodies, duties, pilots, steers, mut rests) in
            self.query.contiguous_iter_mut().into_iter().flatten()
        {
            rows.clear();
            for (row, rest) in (0..).zip(rests.bypass_change_detection()).filter(|(_, rest)| !rest.asleep) {
                rest.agent = (intake.waking() + rows.len()) as u32;
                rows.push(row);
            }
            let (bodies, duties, pilots, steers, rests) = (&*bodies, &*duties, &*pilots, &*steers, &*rests);
            intake.add(rows, |&row| {
                let i = row as usize;
                let (body, duty, pilot, steer) = (&bodies[i], &duties[i], &pilots[i], &steers[i]);
                agent_of(SoldierRef { id: ids[i], unit: &units[i], body, duty, pilot, steer, rest: &rests[i] })
            });
        }
    }
}

/// Collects the rare results of a parallel pass. They come out sorted, so threads leave no mark on them.
#[derive(Debug)]
pub(crate) struct Outbox<T>(Mutex<Vec<T>>);

impl<T> Default for Outbox<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Ord> Outbox<T> {
    pub fn push(&self, item: T) {
        self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).push(item);
    }

    pub fn drain(&mut self) -> std::vec::Drain<'_, T> {
        let items = self.0.get_mut().unwrap_or_else(|poisoned| poisoned.into_inner());
        items.sort_unstable();
        items.dedup();
        items.drain(..)
    }
}

#[derive(Resource)]
struct ArmyAccess(SystemState<(Army<'static, 'static>, ResMut<'static, Orders>)>);

/// Lends the units and their orders to code that holds the whole world.
pub(crate) fn with_army<T>(world: &mut World, work: impl FnOnce(&mut Army, &mut Orders) -> T) -> T {
    if !world.contains_resource::<ArmyAccess>() {
        let access = ArmyAccess(SystemState::new(world));
        world.insert_resource(access);
    }
    world.resource_scope(|world, mut access: Mut<ArmyAccess>| {
        let (mut army, mut orders) = access.0.get_mut(world).expect("the simulation's plugins add its resources");
        work(&mut army, &mut orders)
    })
}
