//! Powder smoke. Each shot is a flash, and a puff that is blown from the muzzle, swells, drifts and thins.

use bevy::prelude::*;

use crate::battle::{Battle, Struck};
use crate::game::draw::{Canvas, Puff, Quality};
use crate::game::view::sight::level;
use crate::game::{GameSystems, MapUnits};
use crate::math::chance;
use crate::sim::TICKS_PER_SECOND;

const MAX_SHOTS: usize = 2500;
const FLASH_SECONDS: f32 = 0.14;
/// From the musketeer's feet to the muzzle, along the shot and up.
const MUZZLE: Vec2 = Vec2::new(1.5, 1.45);
/// The smoke is blown this many metres, and slows by a factor of e in so many seconds.
const BLAST_METRES: f32 = 3.2;
const BLAST_SECONDS: f32 = 0.3;
/// Metres a second.
const DRIFT: Vec3 = Vec3::new(0.55, 0.3, -0.25);
/// It starts this opaque, so that a rank's smoke does not hide the rank.
const OPACITY: f32 = 0.5;

struct Shot {
    muzzle: Vec3,
    way: Vec3,
    tick: f32,
    seed: f32,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, draw_smoke.run_if(resource_exists::<Battle>).in_set(GameSystems::Draw));
}

/// The seconds that smoke lasts, and the metres of radius that it swells to. A software adapter pays for each pixel.
fn span(quality: Quality) -> (f32, f32) {
    if quality == Quality::Low { (1.6, 0.8) } else { (5.5, 2.3) }
}

impl Shot {
    fn puffs(&self, seconds: f32, (life, radius): (f32, f32)) -> impl Iterator<Item = Puff> {
        let age = seconds / life;
        let blown = (0.5 + self.seed) * BLAST_METRES * (1.0 - (-seconds / BLAST_SECONDS).exp());
        let smoke = Puff {
            position: (self.muzzle + self.way * blown + DRIFT * seconds).into(),
            radius: radius * (0.1 + 0.9 * age.sqrt()),
            opacity: OPACITY * (1.0 - age).powi(2) * (1.0 - 0.5 * age.sqrt()),
            flash: 0.0,
            seed: self.seed,
        };
        let flash = 1.0 - seconds / FLASH_SECONDS;
        let fire = Puff { position: (self.muzzle + 0.4 * self.way).into(), radius: 0.6, opacity: 0.0, flash, ..smoke };
        [smoke].into_iter().chain((flash > 0.0).then_some(fire))
    }
}

fn draw_smoke(
    (units, battle, quality): (MapUnits, Res<Battle>, Res<Quality>),
    mut blows: MessageReader<Struck>,
    mut canvas: ResMut<Canvas>,
    mut shots: Local<Vec<Shot>>,
) {
    let state = units.state();
    let now = units.clock.tick() as f32 + units.clock.overstep();
    let seconds = |shot: &Shot| (now - shot.tick) / TICKS_PER_SECOND as f32;
    let span = span(*quality);
    shots.retain(|shot| (0.0..span.0).contains(&seconds(shot)));
    let is_a_shot = |blow: &&Struck| battle.arms(blow.unit).is_some_and(|arms| arms.shoots());
    for blow in blows.read().filter(is_a_shot).filter(|blow| !units.unseen.contains(blow.unit)) {
        let Some(shooter) = state.unit(blow.unit) else { continue };
        let from = shooter.body.position();
        let target = state.unit(blow.target).and_then(|target| (target.body.position() - from).try_normalize());
        let way = level(target.unwrap_or(shooter.body.heading()));
        let muzzle = level(from).with_y(state.height_of(shooter, from) + MUZZLE.y) + way * MUZZLE.x;
        shots.push(Shot { muzzle, way, tick: now, seed: chance(&[blow.unit.0.into(), state.tick().into()]) });
    }
    let surplus = shots.len().saturating_sub(MAX_SHOTS);
    shots.drain(..surplus);
    canvas.puffs.extend(shots.iter().flat_map(|shot| shot.puffs(seconds(shot), span)));
}
