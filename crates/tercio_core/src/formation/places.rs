//! The result of laying a formation out.

use glam::Vec2;

use super::shapes;

/// The places of a formation.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Places {
    /// Metres from the formation's centre.
    pub points: Vec<Vec2>,
    /// The sRGB colour of each point's pixel. Empty unless the formation is a picture.
    pub colors: Vec<[u8; 3]>,
}

impl Places {
    /// Thins the places evenly, or adds ranks behind them, until there are `count`.
    pub(super) fn fitted(mut self, count: usize, spacing: f32) -> Self {
        let have = self.points.len();
        if have > count {
            let kept = || (0..count as u64).map(|i| (i * have as u64 / count as u64) as usize);
            return Self {
                points: kept().map(|i| self.points[i]).collect(),
                colors: kept().filter_map(|i| self.colors.get(i).copied()).collect(),
            };
        }
        let (min, max) = crate::math::bounds(self.points.iter().copied().chain([Vec2::ZERO]));
        let spare = shapes::ranks(
            count - have,
            (((max.x - min.x) / spacing) as usize + 1).max((count - have).isqrt()),
            spacing,
        );
        let behind = max.y + 2.0 * spacing - spare.first().map_or(0.0, |front| front.y);
        self.points.extend(spare.iter().map(|point| *point + Vec2::Y * behind));
        if self.colors.len() == have {
            self.colors.resize(count, [128; 3]);
        }
        self
    }
}
