//! How long frames take.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use serde::Serialize;

use tercio::sim::StageTimes;

/// The first frames compile shaders, and are left out of the figures.
const WARM_UP_FRAMES: u32 = 5;

pub(super) struct FramesPlugin;

impl Plugin for FramesPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Frames>().add_systems(First, begin_frame).add_systems(Last, end_frame);
    }
}

#[derive(Serialize)]
pub(crate) struct FrameMillis {
    /// From one frame to the next.
    pub mean: f64,
    /// The main world's schedules, less the ticks.
    pub main: f64,
}

#[derive(Resource, Default)]
pub(super) struct Frames {
    pub count: u32,
    /// When this frame began, and how long all ticks had taken by then.
    began: Option<(Instant, Duration)>,
    whole: Duration,
    main: Duration,
}

impl Frames {
    pub fn is_warm(&self) -> bool {
        self.count > WARM_UP_FRAMES
    }

    pub fn millis(&self) -> FrameMillis {
        let timed = self.count.saturating_sub(WARM_UP_FRAMES).max(1);
        let mean = |total: Duration| total.as_secs_f64() * 1e3 / f64::from(timed);
        FrameMillis { mean: mean(self.whole), main: mean(self.main) }
    }
}

fn begin_frame(times: Res<StageTimes>, mut frames: ResMut<Frames>) {
    let previous = frames.began.replace((Instant::now(), times.ticking));
    if let Some((began, _)) = previous
        && frames.is_warm()
    {
        frames.whole += began.elapsed();
    }
}

fn end_frame(times: Res<StageTimes>, mut frames: ResMut<Frames>) {
    frames.count += 1;
    if let Some((began, ticking)) = frames.began
        && frames.is_warm()
    {
        frames.main += began.elapsed().saturating_sub(times.ticking - ticking);
    }
}
