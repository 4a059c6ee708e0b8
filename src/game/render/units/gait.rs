//! Where each unit is in its standing, walking and running.

use bevy::prelude::*;

use crate::engine::State;
use crate::game::render::model::{Cycle, STEPS};
use crate::sim::UnitId;

/// How quickly the animation follows a change of speed, per second.
const EASING: f32 = 9.0;
/// Short legs slide rather than blur.
const MAX_CYCLES_PER_SECOND: f32 = 3.5;

/// The row of the baked frames for a phase of a clip.
pub(super) fn frame_of(clip: usize, phase: f32) -> f32 {
    (clip * (STEPS + 1)) as f32 + phase.min(1.0) * (STEPS as f32 - 0.01)
}

/// Where a unit is in its clips.
#[derive(Debug, Clone, Copy)]
pub(super) struct Gait {
    /// Walk and run share a phase, so the same foot is down in both.
    step_phase: f32,
    idle_phase: f32,
    /// Radii a second, eased.
    speed: f32,
}

impl Gait {
    /// Advances, and returns the two frames to show and the share of the second.
    pub fn advance(&mut self, speed: f32, seconds: f32, cycles: &[Cycle]) -> ([f32; 2], f32) {
        let [idle, walk, run] = [cycles[0], cycles[1], cycles[2]];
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
        let frame = |clip: usize| frame_of(clip, if clip == 0 { self.idle_phase } else { self.step_phase });
        ([frame(first), frame(first + 1)], blend)
    }
}

/// Each unit's gait, in the order of the engine's rows.
#[derive(Default)]
pub(super) struct Gaits(pub Vec<(UnitId, Gait)>);

impl Gaits {
    pub fn follow(&mut self, state: &State) {
        let ids = || (0..state.unit_count()).map(state.rows()).map(|unit| unit.id);
        if self.0.iter().map(|&(id, _)| id).eq(ids()) {
            return;
        }
        let phase = |id: UnitId, which| crate::math::chance(&[id.0.into(), which]);
        let fresh = ids().map(|id| (id, Gait { step_phase: phase(id, 0), idle_phase: phase(id, 1), speed: 0.0 }));
        for (id, gait) in std::mem::replace(&mut self.0, fresh.collect()) {
            if let Some(unit) = state.unit(id) {
                self.0[unit.row].1 = gait;
            }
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
            Cycle { seconds: 1.0, stride: 0.0 },
            Cycle { seconds: 1.0, stride: 0.0 },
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
