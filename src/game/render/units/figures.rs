//! Turns units into instances. A unit costs the main world one small record a frame, and no entities.

use bevy::prelude::*;
use rayon::prelude::*;

use super::acts::Acts;
use super::fallen::{Corpse, Fallen};
use super::gait::{Gait, Gaits, frame_of};
use super::outfits::{Catalogue, Dress, Dresser};
use super::wardrobe::{BOAT, CART, FLYER, RIDER};
use crate::engine::{State, UnitView};
use crate::game::draw::{Canvas, Dot, Instance, Quality};
use crate::game::render::model::{DEATH, LEVELS};
use crate::game::view::links::shown_height;
use crate::game::view::sight::{Sight, View, level};
use crate::game::view::unseen::Unseen;
use crate::looks::livery;
use crate::sim::{Clock, Workers};

/// The pixels of radius from which each level of detail is used, before [`Quality::detail`].
const LEVEL_PIXELS: [f32; LEVELS - 1] = [13.0, 4.5, 1.2];
/// How much a colour floods a whole model: in a picture, on a corpse, and as the tint of one that has no team's part.
const PICTURE_FLOOD: u8 = 200;
const CORPSE_FLOOD: f32 = 110.0;
const TINT_FLOOD: u8 = 128;
/// The fallen lie in their colours for so many seconds, and darken over so many.
const DARKENING_SECONDS: [f32; 2] = [1.5, 4.0];
/// Between these pixels of radius, the team's colour floods more and more of a model, up to so much.
const FAR_PIXELS: [f32; 2] = [6.0, 1.8];
const FAR_FLOOD: f32 = 225.0;
/// A speck is drawn with at least these pixels of radius, or a far army would shimmer away.
const LEAST_PIXELS: f32 = 0.9;
/// But it grows at most so many times. Further off still, one in a single colour is a dot.
const MAX_GROWTH: f32 = 2.5;
const JOB_UNITS: usize = 2048;

/// What one job has found to draw.
#[derive(Default)]
pub(super) struct Bins {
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
    state: &'a State,
    catalogue: Catalogue<'a>,
    acts: &'a Acts,
    unseen: &'a Unseen,
    detail: f32,
    overstep: f32,
}

impl Frame<'_> {
    /// The fallen darken, so that the living stand out.
    fn add_corpse(&self, bins: &mut Bins, corpse: &Corpse, now: f64) {
        let Corpse { unit, position, heading, settings, group, .. } = *corpse;
        let terrain = self.state.terrain();
        let feet = level(position).with_y(corpse.floor(terrain) - corpse.depth(now));
        let Some(scale) = self.view.sees(feet, 5.0 * settings.radius) else { return };
        let Some(Dress { place, model, tint, .. }) = self.catalogue.dress(unit, &settings, group) else { return };
        let lain_seconds = corpse.seconds(now) - model.cycles[DEATH].seconds;
        let darkness = ((lain_seconds - DARKENING_SECONDS[0]) / DARKENING_SECONDS[1]).clamp(0.0, 1.0);
        let darkened = |channel: u8| f32::from(channel).lerp(f32::from(channel / 3 + 20), darkness) as u8;
        let [red, green, blue] = tint.unwrap_or(livery(self.state.groups(), group, settings.team)).map(darkened);
        let frame = frame_of(DEATH, corpse.seconds(now) / model.cycles[DEATH].seconds);
        bins.figures[place][level_of_detail(0.7 * settings.radius * scale * self.detail)].push(Instance {
            position: feet.into(),
            scale: model.scale * settings.radius,
            pose: [heading.x, heading.y, frame, frame],
            blend: 0.0,
            color: [red, green, blue, (CORPSE_FLOOD * darkness) as u8],
            lean: lean_on(terrain.gradient(position)),
        });
    }

    #[inline]
    fn add(&self, bins: &mut Bins, unit: UnitView, gait: &mut Gait) {
        let UnitView { id, body, settings, group, .. } = unit;
        let (position, heading) = body.interpolated(self.overstep);
        let radius = settings.radius;
        let feet = level(position).with_y(shown_height(self.state, unit, position));
        let middle = feet + Vec3::Y * 2.0 * radius;
        let Some(scale) = self.view.sees(middle, 5.0 * radius).filter(|_| !self.unseen.contains(id)) else { return };
        let Some(Dress { place, model, built_in, tint }) = self.catalogue.dress(id, settings, group) else { return };
        let flood = match tint {
            _ if model.wears_team_color => far_flood(radius * scale),
            Some(_) => TINT_FLOOD,
            None => 0,
        };
        let own = (tint.unwrap_or_else(|| livery(self.state.groups(), group, settings.team)), flood);
        let ([red, green, blue], flood) = unit.tint().map_or(own, |tint| (tint, PICTURE_FLOOD));
        if flood > 0 && MAX_GROWTH * radius * scale * self.detail < LEAST_PIXELS {
            let sun = (f32::from(u8::MAX) * crate::math::chance(&[id.0.into()])) as u8;
            bins.dots.push(Dot { position: middle.into(), color: [red, green, blue, sun] });
            return;
        }
        let slope = if built_in == CART { self.state.terrain().gradient(position) } else { Vec2::ZERO };
        // Wings and oars have no stride on the ground to keep pace with.
        let stride = if matches!(built_in, BOAT | FLYER) { settings.speed } else { radius };
        // The legs of one who is thrown or ferried do not keep up with the ground, unless it is a horse in a charge.
        let is_carried = unit.is_restrained() && !(built_in == RIDER && body.velocity().dot(heading) > 0.0);
        let pace = body.velocity().length().min(if is_carried { 0.4 * settings.speed } else { f32::MAX });
        let pose = gait.advance(pace / stride, self.acts.frame_seconds, &model.cycles);
        let (([first, second], blend), heading) =
            self.acts.of(id, place).map_or((pose, heading), |act| act.over(pose, heading));
        bins.figures[place][level_of_detail(radius * scale * self.detail)].push(Instance {
            position: feet.into(),
            scale: model.scale * radius.max(LEAST_PIXELS / scale).min(MAX_GROWTH * radius),
            pose: [heading.x, heading.y, first, second],
            blend,
            color: [red, green, blue, flood],
            lean: lean_on(slope),
        });
    }
}

/// From afar a helmet would hide the tunic, and with it whose soldier that is.
fn far_flood(radius_pixels: f32) -> u8 {
    let [near, far] = FAR_PIXELS;
    (FAR_FLOOD * f32::inverse_lerp(near, far, radius_pixels).clamp(0.0, 1.0)) as u8
}

fn lean_on(slope: Vec2) -> [i8; 4] {
    (slope * f32::from(i8::MAX)).extend(0.0).extend(0.0).to_array().map(|rise| rise as i8)
}

fn level_of_detail(radius_pixels: f32) -> usize {
    LEVEL_PIXELS.iter().take_while(|&&pixels| radius_pixels < pixels).count()
}

pub(super) fn draw_units(
    (sight, clock, quality, workers): (Sight, Res<Clock>, Res<Quality>, Option<Res<Workers>>),
    (dresser, acts, fallen, unseen): (Dresser, Res<Acts>, Res<Fallen>, Res<Unseen>),
    (mut gaits, mut jobs): (Local<Gaits>, Local<Vec<Bins>>),
    mut canvas: ResMut<Canvas>,
) {
    let Some(view) = sight.view() else { return };
    let state = dresser.simulator.state();
    let catalogue = dresser.catalogue();
    gaits.follow(state);
    let needed = jobs.len().max(1).max(state.unit_count().div_ceil(JOB_UNITS));
    jobs.resize_with(needed, default);
    jobs.iter_mut().for_each(|bins| bins.clear(catalogue.models.len()));
    let overstep = clock.overstep();
    let frame = Frame { view, state, catalogue, acts: &acts, unseen: &unseen, detail: quality.detail(), overstep };
    let now = f64::from(clock.tick()) + f64::from(overstep);
    fallen.0.iter().for_each(|corpse| frame.add_corpse(&mut jobs[0], corpse, now));
    let chunks = gaits.0.par_chunks_mut(JOB_UNITS).zip(jobs.par_iter_mut()).enumerate();
    let work = || {
        chunks.for_each(|(job, (gaits, bins))| {
            let view = state.rows();
            (job * JOB_UNITS..).zip(gaits).for_each(|(row, (_, gait))| frame.add(bins, view(row), gait));
        });
    };
    // One job is done before a thread of the pool could wake.
    if state.unit_count() <= JOB_UNITS {
        work()
    } else {
        Workers::install(workers.as_deref(), work)
    }
    jobs.iter().for_each(|bins| canvas.dots.extend_from_slice(&bins.dots));
    for (place, model) in frame.catalogue.models.iter().enumerate() {
        let Some(model) = model else { continue };
        for (level, solids) in model.levels.iter().enumerate() {
            // A shadow map must have the very mesh, or a figure would be mottled by its own shadow.
            let shadow_level = level + usize::from(*quality == Quality::Low);
            let shadows = if level + 1 < LEVELS { &model.levels[shadow_level][..] } else { &[] };
            canvas.draw(solids, shadows, jobs.iter().flat_map(|bins| &bins.figures[place][level]).copied());
        }
    }
}
