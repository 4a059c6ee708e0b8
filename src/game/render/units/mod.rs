//! Draws units as animated instances. A unit costs the main world one small record a frame, and no entities.

mod fallen;
mod gait;
mod smoke;
mod wardrobe;

use bevy::prelude::*;
use rayon::prelude::*;

pub(in crate::game) use wardrobe::{Wardrobe, give_model_to_selection};

use crate::battle::{Fell, Struck};
use crate::engine::State;
use crate::engine::UnitView;
use crate::engine::{GroupIndex, Groups};
use crate::game::draw::{Canvas, Dot, Instance, Quality};
use crate::game::editor::recruits::model_for;
use crate::game::render::model::{DEATH, LEVELS, UnitModel};
use crate::game::view::links::shown_height;
use crate::game::view::sight::{Sight, View, level};
use crate::game::{GameSystems, add_once};
use crate::looks::livery;
use crate::map::Terrain;
use crate::sim::{Clock, Restarted, Simulator, Unit, Workers};
use fallen::{Corpse, Fallen};
use gait::{Gait, Gaits, frame_of};
use wardrobe::{BOAT, CART, FLYER, SOLDIER, place_of};

/// The pixels of radius from which each level of detail is used, before [`Quality::detail`].
const LEVEL_PIXELS: [f32; LEVELS - 1] = [13.0, 4.5, 1.2];
/// Units at least this wide are drawn as carts, unless their group names a model.
const CART_RADIUS: f32 = 0.9;
const PICTURE_TINT: u8 = 200;
/// How much of the colour of a corpse floods its whole model.
const CORPSE_TINT: u8 = 110;
/// Between these pixels of radius, the team's colour floods more and more of a model, up to the tint.
const FAR_PIXELS: [f32; 2] = [6.0, 1.8];
const FAR_TINT: f32 = 225.0;
/// A speck is drawn with at least these pixels of radius, or a far army would shimmer away.
const LEAST_PIXELS: f32 = 0.9;
/// But it grows at most so many times. Further off still, one in a single colour is a dot.
const MAX_GROWTH: f32 = 2.5;
const JOB_UNITS: usize = 2048;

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
        add_once(app, crate::game::draw::DrawPlugin);
        app.insert_resource(Wardrobe::new(self.model.as_ref())).add_message::<Struck>().add_message::<Fell>();
        app.add_observer(|_: On<Restarted>, mut wardrobe: ResMut<Wardrobe>| wardrobe.take_back());
        app.add_plugins((fallen::plugin, smoke::plugin));
        app.add_systems(Update, draw_units.in_set(GameSystems::Draw));
    }
}

/// What one job has found to draw.
#[derive(Default)]
struct Bins {
    /// By model and level of detail.
    figures: Vec<[Vec<Instance>; LEVELS]>,
    dots: Vec<Dot>,
}

impl Bins {
    fn clear(&mut self, models: usize) {
        self.figures.resize_with(models, default);
        self.figures.iter_mut().flatten().for_each(Vec::clear);
        self.dots.clear();
    }
}

struct Frame<'a> {
    view: View,
    wardrobe: &'a Wardrobe,
    groups: &'a Groups,
    state: &'a State,
    terrain: &'a Terrain,
    /// By group and by class, the built-in model that it calls for, as a place in the wardrobe.
    model_of_group: Vec<Option<usize>>,
    model_of_class: Vec<Option<usize>>,
    detail: f32,
    overstep: f32,
    seconds: f32,
}

impl Frame<'_> {
    #[inline]
    fn model_of(&self, settings: &Unit, group: GroupIndex) -> usize {
        let by_class = self.model_of_class.get(usize::from(settings.class)).copied().flatten();
        let by_size = if settings.radius >= CART_RADIUS { CART } else { SOLDIER };
        self.model_of_group[group.0 as usize].or(by_class).unwrap_or(by_size)
    }

    /// The fallen are dark, so that the living stand out.
    fn add_corpse(&self, bins: &mut Bins, corpse: &Corpse, now: f64) {
        let Corpse { position, heading, settings, group, .. } = *corpse;
        let feet = level(position).with_y(self.terrain.surface_at(position) - corpse.depth(now));
        let is_known = (group.0 as usize) < self.groups.as_slice().len();
        if !is_known {
            return;
        }
        let Some(scale) = self.view.sees(feet, 5.0 * settings.radius) else { return };
        let kind = self.wardrobe.given_to(corpse.unit).unwrap_or(self.model_of(&settings, group));
        let model = &self.wardrobe.models[kind];
        let frame = frame_of(DEATH, corpse.seconds(now) / model.cycles[DEATH].seconds);
        let [red, green, blue] = livery(self.groups, group, settings.team).map(|channel| channel / 3 + 20);
        bins.figures[kind][level_of_detail(0.7 * settings.radius * scale * self.detail)].push(Instance {
            position: feet.into(),
            scale: model.scale * settings.radius,
            pose: [heading.x, heading.y, frame, frame],
            blend: 0.0,
            color: [red, green, blue, CORPSE_TINT],
            lean: lean_on(self.terrain.gradient(position)),
        });
    }

    #[inline]
    fn add(&self, bins: &mut Bins, unit: UnitView, gait: &mut Gait) {
        let UnitView { id, body, settings, group, .. } = unit;
        let (position, heading) = body.interpolated(self.overstep);
        let radius = settings.radius;
        let feet = level(position).with_y(shown_height(self.state, unit, position));
        let middle = feet + Vec3::Y * 2.0 * radius;
        let Some(scale) = self.view.sees(middle, 5.0 * radius) else { return };
        let built_in = self.model_of(settings, group);
        let kind = self.wardrobe.given_to(id).unwrap_or(built_in);
        let model = &self.wardrobe.models[kind];
        let team_tint = if model.wears_team_color { far_tint(radius * scale) } else { 0 };
        let team = (livery(self.groups, group, settings.team), team_tint);
        let ([red, green, blue], flood) = unit.tint().map_or(team, |tint| (tint, PICTURE_TINT));
        if flood > 0 && MAX_GROWTH * radius * scale * self.detail < LEAST_PIXELS {
            let sun = (f32::from(u8::MAX) * crate::math::chance(&[id.0.into()])) as u8;
            bins.dots.push(Dot { position: middle.into(), color: [red, green, blue, sun] });
            return;
        }
        let slope = if built_in == CART { self.terrain.gradient(position) } else { Vec2::ZERO };
        // Wings and oars have no stride on the ground to keep pace with.
        let stride = if matches!(built_in, BOAT | FLYER) { settings.speed } else { radius };
        // The legs of one who is thrown or ferried do not keep up with the ground.
        let pace = body.velocity().length().min(if unit.is_restrained() { 0.4 * settings.speed } else { f32::MAX });
        let ([first, second], blend) = gait.advance(pace / stride, self.seconds, &model.cycles);
        let heading = gait.blow.map_or(heading, |(_, way)| way);
        let level = level_of_detail(radius * scale * self.detail);
        let scale = model.scale * radius.max(LEAST_PIXELS / scale).min(MAX_GROWTH * radius);
        bins.figures[kind][level].push(Instance {
            position: feet.into(),
            scale,
            pose: [heading.x, heading.y, first, second],
            blend,
            color: [red, green, blue, flood],
            lean: lean_on(slope),
        });
    }
}

/// From afar a helmet would hide the tunic, and with it whose soldier that is.
fn far_tint(radius_pixels: f32) -> u8 {
    let [near, far] = FAR_PIXELS;
    (FAR_TINT * f32::inverse_lerp(near, far, radius_pixels).clamp(0.0, 1.0)) as u8
}

fn lean_on(slope: Vec2) -> [i8; 4] {
    (slope * f32::from(i8::MAX)).extend(0.0).extend(0.0).to_array().map(|rise| rise as i8)
}

fn level_of_detail(radius_pixels: f32) -> usize {
    LEVEL_PIXELS.iter().take_while(|&&pixels| radius_pixels < pixels).count()
}

fn draw_units(
    (sight, clock, quality, workers): (Sight, Res<Clock>, Res<Quality>, Option<Res<Workers>>),
    wardrobe: Res<Wardrobe>,
    (simulator, fallen, mut blows): (Res<Simulator>, Res<Fallen>, MessageReader<Struck>),
    mut gaits: Local<Gaits>,
    mut canvas: ResMut<Canvas>,
    (mut jobs, mut last_tick): (Local<Vec<Bins>>, Local<f64>),
) {
    let Some(view) = sight.view() else { return };
    let now = f64::from(clock.tick()) + f64::from(clock.overstep());
    let seconds = (now - std::mem::replace(&mut *last_tick, now)).max(0.0) as f32 * crate::crowd::STEP_SECONDS;
    let frame = Frame {
        state: simulator.state(),
        view,
        wardrobe: &wardrobe,
        groups: simulator.state().groups(),
        terrain: simulator.state().terrain(),
        model_of_group: simulator.state().groups().as_slice().iter().map(|group| place_of(group.model?)).collect(),
        model_of_class: simulator.state().terrain().classes().iter().map(|class| place_of(model_for(class)?)).collect(),
        detail: quality.detail(),
        overstep: clock.overstep(),
        seconds,
    };
    let units = simulator.state();
    gaits.follow(units);
    let needed = jobs.len().max(1).max(units.unit_count().div_ceil(JOB_UNITS));
    jobs.resize_with(needed, default);
    jobs.iter_mut().for_each(|bins| bins.clear(wardrobe.models.len()));
    for &Struck { unit, target, .. } in blows.read() {
        if let Some((unit, target)) = units.unit(unit).zip(units.unit(target)) {
            gaits.0[unit.row].1.blow =
                (target.body.position() - unit.body.position()).try_normalize().map(|way| (0.0, way));
        }
    }
    fallen.0.iter().for_each(|corpse| frame.add_corpse(&mut jobs[0], corpse, now));
    let chunks = gaits.0.par_chunks_mut(JOB_UNITS).zip(jobs.par_iter_mut()).enumerate();
    let work = || {
        chunks.for_each(|(job, (gaits, bins))| {
            let view = units.rows();
            (job * JOB_UNITS..).zip(gaits).for_each(|(row, (_, gait))| frame.add(bins, view(row), gait));
        });
    };
    // One job is done before a thread of the pool could wake.
    if units.unit_count() <= JOB_UNITS {
        work()
    } else {
        Workers::install(workers.as_deref(), work)
    }
    jobs.iter().for_each(|bins| canvas.dots.extend_from_slice(&bins.dots));
    for (kind, model) in wardrobe.models.iter().enumerate() {
        for (level, solids) in model.levels.iter().enumerate() {
            let shadow_level = level + usize::from(*quality != Quality::High);
            let shadows = model.levels.get(shadow_level).filter(|_| level + 1 < LEVELS).map_or(&[][..], Vec::as_slice);
            canvas.draw(solids, shadows, jobs.iter().flat_map(|bins| &bins.figures[kind][level]).copied());
        }
    }
}
