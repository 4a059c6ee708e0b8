//! The extra cost of ground that a crowd stands on.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::map::{CellRect, PLAIN};

/// The side, in cells, of a square that shares one cost.
pub(crate) const PATCH: i32 = 4;
/// Costs are stored as halves of a metre for each metre, up to so many.
const MAX_HALVES: f32 = 50.0;

/// Extra costs by patch. They are coarse, so that a shifting crowd causes few repairs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CongestionCosts(#[serde(serialize_with = "super::sorted::map")] FxHashMap<IVec2, u8>);

impl CongestionCosts {
    /// Makes each metre of a patch cost at least `extra` more metres.
    pub fn charge(&mut self, patch: IVec2, extra: f32) {
        let halves = (2.0 * extra).min(MAX_HALVES) as u8;
        if halves > 0 {
            self.0.entry(patch).and_modify(|known| *known = halves.max(*known)).or_insert(halves);
        }
    }

    #[inline]
    pub(super) fn weight(&self, cell: IVec2) -> u16 {
        if self.0.is_empty() {
            0
        } else {
            self.0.get(&(cell >> PATCH.ilog2())).map_or(0, |&halves| u16::from(halves) * (PLAIN / 2))
        }
    }

    /// The extra metres charged along a line.
    pub fn along(&self, from: Vec2, to: Vec2) -> f32 {
        if self.0.is_empty() {
            return 0.0;
        }
        let steps = from.distance(to).ceil().max(1.0);
        let sample = |step: u32| u32::from(self.weight(from.lerp(to, (step as f32 + 0.5) / steps).as_ivec2()));
        (0..steps as u32).map(sample).sum::<u32>() as f32 * from.distance(to) / steps / f32::from(PLAIN)
    }

    /// The areas whose cost differs, in a fixed order.
    pub(super) fn differences(&self, other: &Self) -> Vec<CellRect> {
        let differs = |patch: &&IVec2| self.0.get(patch) != other.0.get(patch);
        let mut patches: Vec<IVec2> = self.0.keys().chain(other.0.keys()).filter(differs).copied().collect();
        patches.sort_unstable_by_key(IVec2::to_array);
        patches.dedup();
        patches.into_iter().map(|patch| CellRect { min: patch * PATCH, max: (patch + 1) * PATCH }).collect()
    }
}
