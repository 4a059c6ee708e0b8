//! The colour of the ground, and what covers it.

use bevy::prelude::*;

use crate::map::Terrain;
use crate::math::chance;

const LUSH: Vec3 = Vec3::new(95.0, 135.0, 70.0);
const DRY: Vec3 = Vec3::new(136.0, 156.0, 82.0);
const SAND: Vec3 = Vec3::new(196.0, 182.0, 134.0);
const ROCK: Vec3 = Vec3::new(140.0, 130.0, 120.0);
const SHALLOWS: Vec3 = Vec3::new(112.0, 168.0, 168.0);
const DEEPS: Vec3 = Vec3::new(48.0, 100.0, 146.0);
const FOAM: Vec3 = Vec3::new(196.0, 216.0, 208.0);
const ROAD: Vec3 = Vec3::new(186.0, 162.0, 118.0);
const PLANKS: Vec3 = Vec3::new(156.0, 116.0, 74.0);
const MUD: Vec3 = Vec3::new(104.0, 82.0, 58.0);
const PAVING: Vec3 = Vec3::new(172.0, 164.0, 152.0);
const SNOW: Vec3 = Vec3::new(226.0, 230.0, 236.0);
/// Water has its full colour at this depth in metres, and foam up to the second. The beach is as high as the third.
const DEEP: f32 = 2.4;
const SURF: f32 = 0.25;
const BEACH: f32 = 0.5;
/// Rock shows from this rise, and covers all at the second.
const ROCKY: (f32, f32) = (0.5, 0.8);
/// The metres across a patch of lush or dry grass, and across the broader swathes of them.
const PATCHES: [f32; 2] = [7.0, 31.0];

/// The range of the water's depth that a cover holds.
pub(super) const DEPTH_METRES: [f32; 2] = [-1.0, 3.0];
/// A ford is this many metres deep.
const FORD: f32 = 0.4;

/// How a cell looks. Colours are sRGB from 0 to 255, and then how much it is laid in slabs.
#[derive(Clone, Copy)]
pub(super) struct Ground {
    /// All that the lowest detail and the minimap show.
    pub color: Vec4,
    /// What lies under the cover.
    pub soil: Vec4,
    /// The shares of road, mud and rock, and the water's place in [`DEPTH_METRES`], from 0 to 255. Shaders draw these.
    pub cover: Vec4,
}

/// Negative on land.
fn depth_at(terrain: &Terrain, point: Vec2) -> f32 {
    terrain.water_level().map_or(f32::MIN, |level| level - terrain.height_at(point))
}

/// Smooth noise from 0 to 1.
fn noise(point: Vec2) -> f32 {
    let corner = point.floor();
    let at = |x: f32, y: f32| chance(&[(corner.x + x) as i64 as u64, (corner.y + y) as i64 as u64]);
    let share = point - corner;
    at(0.0, 0.0).lerp(at(1.0, 0.0), share.x).lerp(at(0.0, 1.0).lerp(at(1.0, 1.0), share.x), share.y)
}

fn ramp(value: f32, from: f32, to: f32) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

pub(super) fn ground_at(terrain: &Terrain, cell: IVec2) -> Ground {
    let middle = cell.as_vec2() + 0.5;
    let depth = depth_at(terrain, middle);
    let dryness = PATCHES.map(|metres| noise(middle / metres) / 2.0).iter().sum::<f32>();
    let meadow = LUSH.lerp(DRY, dryness).lerp(SAND, ramp(depth, -BEACH, -0.4 * BEACH));
    let dry = depth.min(-BEACH);
    let covered = |color: Vec3, shares: Vec3, depth: f32| Ground {
        color: color.extend(0.0),
        soil: meadow.extend(0.0),
        cover: 255.0 * shares.extend(ramp(depth, DEPTH_METRES[0], DEPTH_METRES[1])),
    };
    let bare = |color: Vec3, slabs: f32| {
        let color = color.extend(255.0 * slabs);
        Ground { color, soil: color, ..covered(meadow, Vec3::ZERO, dry) }
    };
    let water = |depth: f32| {
        let color = FOAM.lerp(SHALLOWS.lerp(DEEPS, ramp(depth, SURF, DEEP)), ramp(depth, -SURF, SURF));
        covered(color, Vec3::ZERO, depth)
    };
    let kind = terrain.painted_kind(cell).map(|kind| kind.trim().to_lowercase());
    // A bridge's deck is built above whatever lies under it.
    let is_under_deck = terrain.height_for(0, middle) > terrain.surface_at(middle);
    let kind = if is_under_deck { None } else { kind };
    match kind.as_deref() {
        None if depth > 0.0 => water(depth),
        None | Some("grass") => {
            let rock = ramp(terrain.gradient(middle).length(), ROCKY.0, ROCKY.1);
            covered(meadow.lerp(ROCK * (0.85 + 0.3 * noise(middle / 2.0)), rock), Vec3::Z * rock, depth.min(0.0))
        }
        Some("water") => water(depth.max(0.6 * DEEP)),
        Some("ford") if depth <= 0.0 && depth > -4.0 * BEACH => bare(SAND, 0.0),
        Some("ford") => covered(SHALLOWS.lerp(SAND, 0.1 + 0.4 * noise(middle / 1.5)), Vec3::ZERO, FORD),
        Some("bridge") => bare(PLANKS, 1.0),
        Some("road") if depth > 0.0 => bare(PLANKS, 1.0),
        Some("road") => covered(ROAD * (0.92 + 0.16 * dryness), Vec3::X, dry),
        Some("mud") => covered(MUD * (0.8 + 0.4 * noise(middle / 2.5)), Vec3::Y, dry),
        Some("paving") => bare(PAVING, 1.0),
        Some("sand") => bare(SAND, 0.0),
        Some("rock") => covered(ROCK, Vec3::Z, dry),
        Some("snow") => bare(SNOW, 0.0),
        Some(other) => {
            let letters: Vec<u64> = other.bytes().map(u64::from).collect();
            bare(255.0 * Color::hsl(360.0 * chance(&letters), 0.25, 0.5).to_srgba().to_vec3(), 0.0)
        }
    }
}
