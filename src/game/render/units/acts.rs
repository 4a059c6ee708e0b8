//! Clips that play over a unit's gait: a game's own, and the blows of a battle.

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::gait::frame_of;
use super::looks::{ClipEnded, UnitClip};
use super::outfits::{Catalogue, Dresser};
use crate::battle::Struck;
use crate::crowd::STEP_SECONDS;
use crate::engine::{State, UnitView};
use crate::game::render::model::{ATTACK, UnitModel};
use crate::sim::{Clock, UnitId};

/// A weapon is levelled in so many seconds, and stays so for so many after a blow.
const LEVELLING_SECONDS: f32 = 0.25;
const GUARD_SECONDS: f32 = 3.0;
/// Mates within this many radii of one who strikes level theirs too.
const GUARD_RADII: f32 = 7.0;
/// Above this many radii a second a fighter is on the march, and its legs must show that.
const MARCHING_SPEED: f32 = 4.0;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Mode {
    Once,
    Looping,
    /// It faces this way, and holds the last frame for a while.
    Fighting(Vec2),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Act {
    clip: usize,
    length: f32,
    mode: Mode,
    blend_seconds: f32,
    seconds: f32,
    /// Its share of the pose.
    weight: f32,
    is_leaving: bool,
    /// The frame of the act that it has cut short, which it blends from.
    cut_short: Option<f32>,
}

impl Act {
    fn new(model: &UnitModel, clip: usize, mode: Mode, blend_seconds: f32) -> Self {
        let length = model.cycles[clip].seconds;
        Self { clip, length, mode, blend_seconds, seconds: 0.0, weight: 0.0, is_leaving: false, cut_short: None }
    }

    fn frame(&self) -> f32 {
        let phase = self.seconds / self.length;
        frame_of(self.clip, if self.mode == Mode::Looping { phase.fract() } else { phase })
    }

    fn is_fighting(&self) -> bool {
        matches!(self.mode, Mode::Fighting(_))
    }

    fn advance(&mut self, seconds: f32) {
        self.seconds += seconds;
        self.is_leaving |= self.is_fighting() && self.seconds > self.length + GUARD_SECONDS;
        let step = if self.blend_seconds > 0.0 { seconds / self.blend_seconds } else { 1.0 };
        if self.is_leaving && self.cut_short.take().is_some() {
            self.weight = 1.0;
        }
        self.weight = (self.weight + if self.is_leaving { -step } else { step }).clamp(0.0, 1.0);
    }

    /// Lays it over a gait's frames and heading. A shader blends only two frames, so the gait keeps its stronger one.
    pub fn over(&self, ([first, second], blend): ([f32; 2], f32), heading: Vec2) -> (([f32; 2], f32), Vec2) {
        let under = self.cut_short.unwrap_or(if blend < 0.5 { first } else { second });
        let way = if let Mode::Fighting(way) = self.mode { way } else { heading };
        (([under, self.frame()], self.weight), heading.lerp(way, self.weight).normalize_or(way))
    }
}

#[derive(Resource, Default)]
pub(super) struct Acts {
    /// Each has the place of the model whose clip it is.
    playing: FxHashMap<UnitId, (usize, Act)>,
    /// The ticks that had passed at the last frame, and the seconds since.
    ticks: f64,
    pub frame_seconds: f32,
}

impl Acts {
    #[inline]
    pub fn of(&self, unit: UnitId, model: usize) -> Option<&Act> {
        let playing = if self.playing.is_empty() { None } else { self.playing.get(&unit) };
        playing.filter(|(own, _)| *own == model).map(|(_, act)| act)
    }

    fn begin(&mut self, unit: UnitId, model: usize, mut act: Act) {
        match self.of(unit, model) {
            // One blow runs into the next.
            Some(last) if last.is_fighting() && act.is_fighting() => act.weight = last.weight,
            Some(last) if last.weight > 0.5 => act.cut_short = Some(last.frame()),
            _ => {}
        }
        self.playing.insert(unit, (model, act));
    }

    /// One who does not strike only takes up the guard. A game's own clip comes first.
    fn fight(&mut self, catalogue: &Catalogue, unit: UnitView, way: Vec2, strikes: bool) {
        let Some(dress) = catalogue.dress(unit.id, unit.settings, unit.group) else { return };
        let is_busy = |act: &Act| !act.is_leaving && (!act.is_fighting() || !strikes && act.seconds < act.length + 1.0);
        if !self.of(unit.id, dress.place).is_some_and(is_busy) {
            let act = Act::new(dress.model, ATTACK, Mode::Fighting(way), LEVELLING_SECONDS);
            self.begin(unit.id, dress.place, Act { seconds: if strikes { 0.0 } else { act.length }, ..act });
        }
    }

    fn strike(&mut self, state: &State, catalogue: &Catalogue, blow: &Struck) {
        let Some((unit, target)) = state.unit(blow.unit).zip(state.unit(blow.target)) else { return };
        let way = (target.body.position() - unit.body.position()).normalize_or(unit.body.heading());
        self.fight(catalogue, unit, way, true);
        let near =
            state.within(unit.body.position(), GUARD_RADII * unit.settings.radius).filter_map(|id| state.unit(id));
        near.filter(|mate| mate.group == unit.group).for_each(|mate| self.fight(catalogue, mate, way, false));
    }
}

pub(super) fn play_acts(
    (dresser, clock): (Dresser, Res<Clock>),
    clips: Query<(Entity, &UnitId, Ref<UnitClip>)>,
    mut blows: MessageReader<Struck>,
    mut acts: ResMut<Acts>,
    mut commands: Commands,
) {
    let now = f64::from(clock.tick()) + f64::from(clock.overstep());
    let seconds = (now - std::mem::replace(&mut acts.ticks, now)).max(0.0) as f32 * STEP_SECONDS;
    acts.frame_seconds = seconds;
    let state = dresser.simulator.state();
    let catalogue = dresser.catalogue();
    let mut asked = rustc_hash::FxHashSet::default();
    for (entity, &id, clip) in &clips {
        let Some(dress) = state.unit(id).and_then(|unit| catalogue.dress(id, unit.settings, unit.group)) else {
            continue;
        };
        let playing = acts.of(id, dress.place).filter(|act| !act.is_fighting() && !act.is_leaving).copied();
        let has_ended = match (playing, dress.model.clip_named(&clip.name)) {
            (_, None) => {
                let known = dress.model.clips().collect::<Vec<_>>().join(", ");
                log::warn!("{entity}'s model has no clip named `{}`; its clips are: {known}", clip.name);
                true
            }
            (Some(act), _) if !clip.is_changed() => !clip.repeats && act.seconds >= act.length,
            (_, Some(place)) => {
                let mode = if clip.repeats { Mode::Looping } else { Mode::Once };
                acts.begin(id, dress.place, Act::new(dress.model, place, mode, clip.blend_seconds));
                false
            }
        };
        if has_ended {
            commands.entity(entity).try_remove::<UnitClip>();
            commands.trigger(ClipEnded { entity, name: clip.name.clone() });
        } else {
            asked.insert(id);
        }
    }
    blows.read().for_each(|blow| acts.strike(state, &catalogue, blow));
    acts.playing.retain(|&id, (_, act)| {
        let Some(unit) = state.unit(id) else { return false };
        let is_marching = unit.body.velocity().length() > MARCHING_SPEED * unit.settings.radius;
        act.is_leaving |=
            if act.is_fighting() { is_marching && act.seconds > 0.3 * act.length } else { !asked.contains(&id) };
        act.advance(seconds);
        !(act.is_leaving && act.weight == 0.0)
    });
}
