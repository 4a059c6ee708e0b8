//! How a game's rules act on units from inside a tick.

use bevy::ecs::system::{SystemBuffer, SystemMeta, SystemParam};
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use crate::{Effect, Simulator, UnitEntities, UnitId, refuse};

/// Acts on units within a tick, for systems in [`GameRules`](crate::GameRules).
///
/// What a system asks for is done as Bevy's `Commands` are: before any system that is ordered after it. It is done
/// unit by unit in the order of their numbers. So the system can hold a [`UnitQuery`](crate::UnitQuery) too, and sees
/// one moment throughout. A recording keeps none of this, since the same rules will do the same again.
#[derive(SystemParam)]
pub struct UnitControl<'w, 's> {
    acts: Deferred<'s, Acts>,
    /// Holding the simulator has the system wait for the stages, and fail early in an app that has none.
    _simulator: Res<'w, Simulator>,
}

impl UnitControl<'_, '_> {
    /// Has a unit walk in a direction, at a share of full speed given by its length, and face a way whenever it stands.
    ///
    /// It still avoids others and slides along walls. Its order waits until it is released, or gets a new one.
    pub fn steer(&mut self, unit: UnitId, direction: Vec2, facing: Vec2) {
        self.acts.0.push((unit, Act::Steer([direction, facing])));
    }

    /// Lets a unit go on with its order.
    pub fn release(&mut self, unit: UnitId) {
        self.acts.0.push((unit, Act::Release));
    }

    /// Has a unit stand for some seconds, and not be pushed. See [`Effect::Freeze`].
    pub fn freeze(&mut self, unit: UnitId, seconds: f32) {
        self.acts.0.push((unit, Act::Affect(Effect::Freeze, seconds)));
    }

    /// Multiplies a unit's speed for some seconds, by up to 10. See [`Effect::ScaleSpeed`].
    pub fn scale_speed(&mut self, unit: UnitId, factor: f32, seconds: f32) {
        self.acts.0.push((unit, Act::Affect(Effect::ScaleSpeed(factor), seconds)));
    }

    /// Throws a unit for some seconds, at up to 200 cells a second. See [`Effect::Push`].
    pub fn push(&mut self, unit: UnitId, velocity: Vec2, seconds: f32) {
        self.acts.0.push((unit, Act::Affect(Effect::Push(velocity), seconds)));
    }

    /// Ends every effect on a unit.
    pub fn cure(&mut self, unit: UnitId) {
        self.acts.0.push((unit, Act::Cure));
    }

    /// Has a unit's formation march at enemies who stand in its way, and not round them, until its order ends.
    pub fn confront(&mut self, unit: UnitId) {
        self.acts.0.push((unit, Act::Confront));
    }

    /// Ends every pursuit of a unit's regiment.
    pub fn shake_off_pursuers(&mut self, unit: UnitId) {
        self.acts.0.push((unit, Act::ShakeOff));
    }

    /// Has a unit's regiment drop its orders and form up where it is, facing a way.
    pub fn regroup(&mut self, unit: UnitId, facing: Vec2) {
        self.acts.0.push((unit, Act::Regroup(facing)));
    }

    /// Despawns a unit. Those behind it step up, so that its formation keeps its front.
    pub fn remove_closing_ranks(&mut self, unit: UnitId) {
        self.acts.0.push((unit, Act::Fell));
    }

    /// Despawns a unit. Its place in a formation stays empty.
    pub fn remove(&mut self, unit: UnitId) {
        self.acts.0.push((unit, Act::Remove));
    }
}

enum Act {
    Steer([Vec2; 2]),
    Release,
    Affect(Effect, f32),
    Cure,
    Confront,
    ShakeOff,
    Regroup(Vec2),
    Remove,
    Fell,
}

#[derive(Default)]
struct Acts(Vec<(UnitId, Act)>);

impl SystemBuffer for Acts {
    fn apply(&mut self, _: &SystemMeta, world: &mut World) {
        carry_out(world, std::mem::take(&mut self.0));
    }

    fn queue(&mut self, _: &SystemMeta, mut world: DeferredWorld) {
        let acts = std::mem::take(&mut self.0);
        world.commands().queue(|world: &mut World| carry_out(world, acts));
    }
}

fn carry_out(world: &mut World, mut acts: Vec<(UnitId, Act)>) {
    if acts.is_empty() {
        return;
    }
    acts.sort_by_key(|&(unit, _)| unit);
    let frame = Simulator::frame_of(world);
    let mut removed = Vec::new();
    let mut fallen = Vec::new();
    let mut faults = Vec::new();
    let engine = &mut world.resource_mut::<Simulator>().into_inner().engine;
    for (unit, act) in acts {
        match act {
            Act::Steer([direction, facing]) => engine.steer(unit, frame.flip(direction), frame.flip(facing)),
            Act::Release => engine.release(unit),
            Act::Affect(effect, seconds) => {
                faults.extend(engine.affect(unit, frame.effect_to_map(effect), seconds).err());
            }
            Act::Cure => engine.cure(unit),
            Act::Confront => engine.confront(unit),
            Act::ShakeOff => engine.shake_off_pursuers(unit),
            Act::Regroup(facing) => engine.regroup(unit, frame.flip(facing)),
            Act::Remove => removed.push(unit),
            Act::Fell => fallen.push(unit),
        }
    }
    if !(removed.is_empty() && fallen.is_empty()) {
        removed.dedup();
        fallen.dedup();
        engine.remove_leaving_gaps(&removed);
        engine.remove_closing_ranks(&fallen);
        removed.extend(fallen);
        UnitEntities::despawn(world, &removed);
    }
    faults.into_iter().for_each(|fault| refuse(world, fault));
}
