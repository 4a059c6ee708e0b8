//! Draws units as animated instances. A unit costs the main world one small record a frame, and no entities.

mod bake;
mod document;
mod rig;

use bevy::prelude::*;
use rayon::prelude::*;

pub use bake::UnitModel;

use super::draw::{Canvas, Instance, Quality};
use super::recruits::model_for;
use super::view::{Sight, View, level};
use super::{GameSystems, add_once};
use crate::engine::{UnitStore, UnitView};
use crate::map::Terrain;
use crate::sim::{Clock, Core, Groups, Model, UnitId, Workers};
use bake::{Cycle, LEVELS, STEPS};

/// The pixels of radius from which each level of detail is used, before [`Quality::detail`].
const LEVEL_PIXELS: [f32; LEVELS - 1] = [13.0, 4.5, 1.2];
/// How quickly the animation follows a change of speed, per second.
const EASING: f32 = 9.0;
/// Short legs slide rather than blur.
const MAX_CYCLES_PER_SECOND: f32 = 3.5;
/// Units at least this wide are drawn as carts, unless their group names a model.
const CART_RADIUS: f32 = 0.9;
const PICTURE_TINT: u8 = 200;
const JOB_UNITS: usize = 2048;
/// Each built-in model with the radius that it was made for, in the order of [`Model`].
const BUILT_IN: [(&[u8], f32); 5] = [
    (include_bytes!("../../../assets/models/soldier.glb"), 0.4),
    (include_bytes!("../../../assets/models/townsperson.glb"), 0.31),
    (include_bytes!("../../../assets/models/cart.glb"), 1.1),
    (include_bytes!("../../../assets/models/boat.glb"), 1.2),
    (include_bytes!("../../../assets/models/hawk.glb"), 0.9),
];

/// Draws every [`Unit`](crate::sim::Unit) as an animated figure. Leave it out to give units your own meshes.
#[derive(Debug, Default)]
pub struct UnitsPlugin {
    model: Option<UnitModel>,
}

impl UnitsPlugin {
    /// Draws this model in place of the soldier and the townsperson.
    pub fn with_model(model: UnitModel) -> Self {
        Self { model: Some(model) }
    }
}

impl Plugin for UnitsPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, super::draw::DrawPlugin);
        let bake = |(glb, radius)| {
            UnitModel::bake(glb, "".as_ref(), &default(), Some(radius)).expect("the built-in models are valid")
        };
        let mut models = BUILT_IN.map(bake);
        if let Some(model) = &self.model {
            models[..Model::Cart as usize].fill(model.clone());
        }
        app.insert_resource(Models(models)).add_systems(Update, draw_units.in_set(GameSystems::Draw));
    }
}

#[derive(Resource)]
struct Models([UnitModel; BUILT_IN.len()]);

/// Where a unit is in its clips.
#[derive(Debug, Clone, Copy)]
struct Gait {
    /// Walk and run share a phase, so the same foot is down in both.
    step_phase: f32,
    idle_phase: f32,
    /// Radii a second, eased.
    speed: f32,
}

impl Gait {
    /// Advances, and returns the two frames to show and the share of the second.
    fn advance(&mut self, speed: f32, seconds: f32, [idle, walk, run]: &[Cycle; 3]) -> ([f32; 2], f32) {
        self.speed += (speed - self.speed) * (EASING * seconds).min(1.0);
        let walking = walk.stride / walk.seconds;
        let running = run.stride / run.seconds;
        // Blending scales the legs' swing and so the stride, which keeps feet planted at any speed.
        let (first, blend, stride) = if self.speed < walking {
            let blend = (self.speed / (0.6 * walking)).min(1.0);
            (0, blend, walk.stride * blend.max(0.1))
        } else {
            let blend = ((self.speed - walking) / (0.8 * (running - walking)).max(1e-3)).min(1.0);
            (1, blend, walk.stride.lerp(run.stride, blend))
        };
        self.step_phase = (self.step_phase + (speed / stride).min(MAX_CYCLES_PER_SECOND) * seconds).fract();
        self.idle_phase = (self.idle_phase + seconds / idle.seconds).fract();
        let frame = |clip: usize| {
            (clip * (STEPS + 1)) as f32
                + if clip == 0 { self.idle_phase } else { self.step_phase } * (STEPS as f32 - 0.01)
        };
        ([frame(first), frame(first + 1)], blend)
    }
}

/// Each unit's gait, in the order of the engine's rows.
#[derive(Default)]
struct Gaits(Vec<(UnitId, Gait)>);

impl Gaits {
    fn follow(&mut self, units: &UnitStore) {
        let ids = || (0..units.roster.len()).map(|row| units.roster.id(row));
        if self.0.iter().map(|&(id, _)| id).eq(ids()) {
            return;
        }
        let phase = |id: UnitId, which| crate::math::chance(&[id.0.into(), which]);
        let fresh = ids().map(|id| (id, Gait { step_phase: phase(id, 0), idle_phase: phase(id, 1), speed: 0.0 }));
        for (id, gait) in std::mem::replace(&mut self.0, fresh.collect()) {
            if let Some(row) = units.roster.row(id) {
                self.0[row].1 = gait;
            }
        }
    }
}

/// Instances by model and level of detail.
type Bins = [[Vec<Instance>; LEVELS]; BUILT_IN.len()];

struct Frame<'a> {
    view: View,
    models: &'a Models,
    groups: &'a Groups,
    terrain: &'a Terrain,
    /// By class, the model that it calls for.
    model_of_class: Vec<Option<Model>>,
    detail: f32,
    overstep: f32,
    seconds: f32,
}

impl Frame<'_> {
    #[inline]
    fn add(&self, bins: &mut Bins, UnitView { body, settings, assignment, group, .. }: UnitView, gait: &mut Gait) {
        let (position, heading) = body.interpolated(self.overstep);
        let radius = settings.radius;
        let feet = level(position).with_y(self.terrain.height_for(settings.class, position));
        let Some(scale) = self.view.sees(feet + Vec3::Y * 2.0 * radius, 5.0 * radius) else { return };
        let by_class = self.model_of_class.get(usize::from(settings.class)).copied().flatten();
        let by_size = if radius >= CART_RADIUS { Model::Cart } else { Model::Soldier };
        let kind = self.groups.at(group).model.or(by_class).unwrap_or(by_size);
        let slope = if kind == Model::Cart { self.terrain.gradient(position) } else { Vec2::ZERO };
        // Wings and oars have no stride on the ground to keep pace with.
        let speed =
            body.velocity.length() / if matches!(kind, Model::Boat | Model::Flyer) { settings.speed } else { radius };
        let kind = kind as usize;
        let model = &self.models.0[kind];
        let ([first, second], blend) = gait.advance(speed, self.seconds, &model.cycles);
        let ([red, green, blue], flood) =
            assignment.place.tint.map_or((self.groups.color(group, settings.team), 0), |tint| (tint, PICTURE_TINT));
        let level = LEVEL_PIXELS.iter().take_while(|&&pixels| radius * scale * self.detail < pixels).count();
        // A speck is drawn large enough to cover a pixel, or a far army would shimmer away.
        let scale = model.scale * radius.max(0.5 / scale).min(2.0 * radius);
        bins[kind][level].push(Instance {
            position: feet.into(),
            scale,
            pose: [heading.x, heading.y, first, second],
            blend,
            color: [red, green, blue, flood],
            lean: (slope * f32::from(i8::MAX)).extend(0.0).extend(0.0).to_array().map(|rise| rise as i8),
        });
    }
}

fn draw_units(
    (sight, clock, quality, workers): (Sight, Res<Clock>, Res<Quality>, Option<Res<Workers>>),
    models: Res<Models>,
    core: Res<Core>,
    mut gaits: Local<Gaits>,
    mut canvas: ResMut<Canvas>,
    (mut jobs, mut last_tick): (Local<Vec<Bins>>, Local<f64>),
) {
    let Some(view) = sight.view() else { return };
    let now = f64::from(clock.tick()) + f64::from(clock.overstep());
    let seconds = (now - std::mem::replace(&mut *last_tick, now)).max(0.0) as f32 * crate::crowd::STEP_SECONDS;
    let frame = Frame {
        view,
        models: &models,
        groups: &core.state().groups,
        terrain: &core.state().map.terrain,
        model_of_class: core.state().map.terrain.classes().iter().map(model_for).collect(),
        detail: quality.detail(),
        overstep: clock.overstep(),
        seconds,
    };
    jobs.iter_mut().flatten().flatten().for_each(Vec::clear);
    let units = &core.state().units;
    gaits.follow(units);
    let needed = jobs.len().max(units.roster.len().div_ceil(JOB_UNITS));
    jobs.resize_with(needed, default);
    let chunks = gaits.0.par_chunks_mut(JOB_UNITS).zip(jobs.par_iter_mut()).enumerate();
    let work = || {
        chunks.for_each(|(job, (gaits, bins))| {
            (job * JOB_UNITS..).zip(gaits).for_each(|(row, (_, gait))| frame.add(bins, units.view(row), gait));
        });
    };
    // One job is done before a thread of the pool could wake.
    if units.roster.len() <= JOB_UNITS {
        work()
    } else {
        Workers::install(workers.as_deref(), work)
    }
    for (kind, model) in models.0.iter().enumerate() {
        for (level, solids) in model.levels.iter().enumerate() {
            let shadow_level = level + usize::from(*quality != Quality::High);
            let shadows = model.levels.get(shadow_level).filter(|_| level + 1 < LEVELS).map_or(&[][..], Vec::as_slice);
            canvas.draw(solids, shadows, jobs.iter().flat_map(|bins| &bins[kind][level]).copied());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn feet_keep_pace_with_the_ground_and_ease_back_to_idle() {
        let cycles = [
            Cycle { seconds: 3.0, stride: 0.0 },
            Cycle { seconds: 1.0, stride: 3.0 },
            Cycle { seconds: 0.6, stride: 6.0 },
        ];
        for (speed, stride) in [(3.0, 3.0), (10.0, 6.0)] {
            let mut gait = Gait { step_phase: 0.0, idle_phase: 0.0, speed };
            gait.advance(speed, 0.1, &cycles);
            assert!((gait.step_phase * stride - speed * 0.1).abs() < 1e-5);
            let blends: Vec<f32> = (0..60).map(|_| gait.advance(0.0, 1.0 / 60.0, &cycles).1).collect();
            assert!(blends[0] > 0.5 && blends[59] < 0.01);
        }
    }
}
