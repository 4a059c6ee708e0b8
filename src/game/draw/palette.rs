//! The colour of the ground.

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

/// A cell's sRGB colour from 0 to 255, and then how much it is laid in slabs.
pub(super) fn color_of(terrain: &Terrain, cell: IVec2) -> Vec4 {
    let middle = cell.as_vec2() + 0.5;
    let depth = depth_at(terrain, middle);
    let dryness = PATCHES.map(|metres| noise(middle / metres) / 2.0).iter().sum::<f32>();
    let water = |depth: f32| FOAM.lerp(SHALLOWS.lerp(DEEPS, ramp(depth, SURF, DEEP)), ramp(depth, -SURF, SURF));
    let kind = terrain.painted_kind(cell).map(|kind| kind.trim().to_lowercase());
    // A bridge's deck is built above whatever lies under it.
    let is_under_deck = terrain.height_for(0, middle) > terrain.surface_at(middle);
    let kind = if is_under_deck { None } else { kind };
    let (color, slabs) = match kind.as_deref() {
        None if depth > 0.0 => (water(depth), 0.0),
        None | Some("grass") => {
            let meadow = LUSH.lerp(DRY, dryness).lerp(SAND, ramp(depth, -BEACH, -0.4 * BEACH));
            let rock = ROCK * (0.85 + 0.3 * noise(middle / 2.0));
            (meadow.lerp(rock, ramp(terrain.gradient(middle).length(), ROCKY.0, ROCKY.1)), 0.0)
        }
        Some("water") => (water(depth.max(0.6 * DEEP)), 0.0),
        Some("ford") if depth <= 0.0 && depth > -4.0 * BEACH => (SAND, 0.0),
        Some("ford") => (SHALLOWS.lerp(SAND, 0.1 + 0.4 * noise(middle / 1.5)), 0.0),
        Some("bridge") => (PLANKS, 1.0),
        Some("road") if depth > 0.0 => (PLANKS, 1.0),
        Some("road") => (ROAD * (0.92 + 0.16 * dryness), 0.0),
        Some("mud") => (MUD * (0.8 + 0.4 * noise(middle / 2.5)), 0.0),
        Some("paving") => (PAVING, 1.0),
        Some("sand") => (SAND, 0.0),
        Some("rock") => (ROCK, 0.0),
        Some("snow") => (SNOW, 0.0),
        Some(other) => {
            let letters: Vec<u64> = other.bytes().map(u64::from).collect();
            (
                Vec3::from(Color::hsl(360.0 * chance(&letters), 0.25, 0.5).to_srgba().to_f32_array_no_alpha()) * 255.0,
                0.0,
            )
        }
    };
    color.extend(255.0 * slabs)
}
