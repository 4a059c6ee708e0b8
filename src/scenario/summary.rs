//! The figures that a run ends with.

use std::collections::BTreeMap;
use std::fmt;

use bevy::prelude::*;
use serde::Serialize;

use crate::battle::Battle;
use crate::engine::seconds_of;
use crate::sim::{Clock, Simulator, Stage, StageTimes};

/// The outcome and the cost of a run.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How many units there are.
    pub units: usize,
    /// How many ticks have run.
    pub ticks: u32,
    /// How many units stand in their places.
    pub arrived: usize,
    /// How many others are under an order with no end: a patrol, a wander or a drive.
    pub roaming: usize,
    /// How many others have no way to their goal, and wait as near to it as they can.
    pub cut_off: usize,
    /// The team that has won a battle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub winner: Option<u8>,
    /// Sixteen hex digits that cover the exact bits of every unit's number, position, velocity and heading.
    pub hash: String,
    /// The `mean`, `p99` and `max` time of a tick.
    pub tick_ms: BTreeMap<&'static str, f64>,
    /// The mean time of each stage.
    pub stage_ms: BTreeMap<&'static str, f64>,
}

impl Summary {
    /// The figures of the game in a world that has [`TercioPlugins`](crate::sim::TercioPlugins).
    pub fn of(world: &World) -> Self {
        let state = Simulator::state_of(world);
        let times = world.resource::<StageTimes>();
        // FNV-1a.
        let mut hash = 0xCBF2_9CE4_8422_2325_u64;
        let mut arrived = 0;
        let mut roaming = 0;
        let mut cut_off = 0;
        for unit in state.units() {
            let vectors = [unit.body.position(), unit.body.velocity(), unit.body.heading()];
            let words = vectors.into_iter().flat_map(|vector| vector.to_array().map(f32::to_bits));
            let bytes = words.chain([unit.id.0]).flat_map(u32::to_le_bytes);
            hash = bytes.fold(hash, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3));
            let is_endless = state.order_of(unit).is_endless();
            arrived += usize::from(unit.has_arrived());
            roaming += usize::from(!unit.has_arrived() && is_endless);
            cut_off += usize::from(unit.is_cut_off() && !is_endless);
        }
        let timed: u32 = times.ticks_by_micros.values().sum();
        let means = times.total.map(|total| total.as_secs_f64() * 1e3 / f64::from(timed.max(1)));
        let slowest_but = |mut skipped: u32| {
            let found = times
                .ticks_by_micros
                .iter()
                .rev()
                .find(|&(_, &count)| skipped.checked_sub(count).map(|left| skipped = left).is_none());
            found.map_or(0.0, |(&micros, _)| micros as f64 / 1e3)
        };
        Self {
            units: state.unit_count(),
            ticks: world.resource::<Clock>().tick(),
            arrived,
            roaming,
            cut_off,
            winner: world.get_resource::<Battle>().and_then(Battle::winner),
            hash: format!("{hash:016x}"),
            tick_ms: [("mean", means.iter().sum()), ("p99", slowest_but(timed / 100)), ("max", slowest_but(0))].into(),
            stage_ms: Stage::ALL.iter().map(|(_, name)| *name).zip(means).collect(),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let figures = |table: &BTreeMap<&str, f64>, names: &[&str]| {
            names
                .iter()
                .map(|name| format!("{name} {:.3}", table.get(name).unwrap_or(&0.0)))
                .collect::<Vec<_>>()
                .join(", ")
        };
        match (self.units - self.roaming, self.roaming) {
            (0, roaming @ 1..) => write!(out, "{roaming} units on patrol or roaming")?,
            (others, 0) => write!(out, "{} of {others} units in place", self.arrived)?,
            (others, roaming) => {
                write!(out, "{} of {others} units in place, and {roaming} on patrol or roaming,", self.arrived)?
            }
        }
        writeln!(out, " after {:.1} s ({} ticks)", seconds_of(self.ticks), self.ticks)?;
        if self.cut_off > 0 {
            writeln!(out, "cut off:    {} with no way to their goal", self.cut_off)?;
        }
        self.winner.iter().try_for_each(|team| writeln!(out, "winner:     team {team}"))?;
        writeln!(out, "tick, ms:   {}", figures(&self.tick_ms, &["mean", "p99", "max"]))?;
        writeln!(out, "stages, ms: {}", figures(&self.stage_ms, &Stage::ALL.map(|(_, name)| name)))?;
        write!(out, "hash:       {}", self.hash)
    }
}
