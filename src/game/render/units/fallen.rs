//! The fallen, who lie where they fell for a while and then sink. They are only for show.

use std::collections::VecDeque;

use bevy::prelude::*;
use rustc_hash::FxHashSet;

use crate::battle::Fell;
use crate::engine::GroupIndex;
use crate::game::GameSystems;
use crate::game::view::unseen::Unseen;
use crate::map::Terrain;
use crate::sim::{Battlefield, Restarted, Simulator, TICKS_PER_SECOND, Unit, UnitId};

const MAX_CORPSES: usize = 5000;
const LYING_SECONDS: f32 = 60.0;
const SINKING_SECONDS: f32 = 4.0;

pub(super) struct Corpse {
    pub unit: UnitId,
    pub position: Vec2,
    pub heading: Vec2,
    pub settings: Unit,
    pub group: GroupIndex,
    tick: u32,
}

impl Corpse {
    /// Since it fell. `now` is in ticks.
    pub fn seconds(&self, now: f64) -> f32 {
        (now - f64::from(self.tick)).max(0.0) as f32 / TICKS_PER_SECOND as f32
    }

    /// The height that it lies at, which on a bridge is the deck's.
    pub fn floor(&self, terrain: &Terrain) -> f32 {
        terrain.height_for(0, self.position)
    }

    /// How far it has sunk.
    pub fn depth(&self, now: f64) -> f32 {
        (self.seconds(now) - LYING_SECONDS).max(0.0) / SINKING_SECONDS * 1.5 * self.settings.radius
    }
}

/// The oldest first.
#[derive(Resource, Default)]
pub(super) struct Fallen(pub VecDeque<Corpse>);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Fallen>().add_systems(Update, keep_fallen.in_set(GameSystems::Respond));
    app.add_observer(|_: On<Restarted>, mut fallen: ResMut<Fallen>| fallen.0.clear());
}

fn keep_fallen(
    mut deaths: MessageReader<Fell>,
    simulator: Res<Simulator>,
    battlefield: Res<Battlefield>,
    unseen: Res<Unseen>,
    mut fallen: ResMut<Fallen>,
) {
    let tick = simulator.state().tick();
    let frame = battlefield.frame();
    // A rollback brings some back to life, and has others fall twice.
    let is_undone = |corpse: &Corpse| simulator.state().contains(corpse.unit);
    let known = fallen.0.len();
    fallen.0.extend(deaths.read().filter(|fell| !unseen.contained(fell.unit)).filter_map(
        |Fell { unit, group, settings, body, .. }| {
            let position = frame.point_to_map(body.position());
            let heading = (frame.point_to_map(body.position() + body.heading()) - position).normalize_or(Vec2::Y);
            let settings = settings.with_radius(settings.radius / frame.cell_size());
            Some(Corpse {
                unit: *unit,
                position,
                heading,
                settings,
                group: simulator.state().groups().find(group)?,
                tick,
            })
        },
    ));
    if fallen.0.len() > known {
        let mut seen = FxHashSet::default();
        fallen.0.retain(|corpse| seen.insert(corpse.unit));
    }
    fallen.0.retain(|corpse| !is_undone(corpse));
    let surplus = fallen.0.len().saturating_sub(MAX_CORPSES);
    fallen.0.drain(..surplus);
    // A replay may have gone back to before some fell.
    fallen.0.retain(|corpse| corpse.tick <= tick && corpse.seconds(tick.into()) < LYING_SECONDS + SINKING_SECONDS);
}
