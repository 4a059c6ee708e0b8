//! The map from above as a small picture, for the minimap and for saved games.

use bevy::prelude::*;
use image::{Rgb, RgbImage};

use crate::engine::{State, UnitView};
use crate::game::draw::Relief;
use crate::game::view::unseen::Unseen;
use crate::looks::livery;
use crate::map::CellRect;

const GRASS: [u8; 3] = [84, 118, 66];
pub(crate) const WALL: [u8; 3] = [226, 218, 204];
/// How much lighter ground is that rises by one towards the south-east.
const RELIEF_SHADING: f32 = 0.6;
const MAX_DOTS: usize = 20_000;

/// The pixels to a cell at which a map's longer side spans so many.
pub(crate) fn zoom_for(state: &State, pixels: f32) -> f32 {
    pixels / state.grid().size().max_element() as f32
}

/// The ground and the walls.
pub(crate) fn ground(state: &State, relief: Option<&Relief>, zoom: f32) -> RgbImage {
    let grid = state.grid();
    let size = (grid.size().as_vec2() * zoom).round().max(Vec2::ONE).as_uvec2();
    RgbImage::from_fn(size.x, size.y, |x, y| {
        let pixel = UVec2::new(x, y).as_vec2();
        let cells = CellRect::covering((pixel / zoom, (pixel + 0.999) / zoom)).intersection(grid.bounds());
        // A wall thinner than a pixel still shows.
        if !grid.is_open(cells) {
            return Rgb(WALL);
        }
        let Some(relief) = relief else { return Rgb(GRASS) };
        let light =
            (0.9 + RELIEF_SHADING * state.terrain().gradient(cells.min.as_vec2()).element_sum()).clamp(0.45, 1.3);
        let [red, green, blue, _] = relief.at(cells.min).color.map(|channel| (f32::from(channel) * light) as u8);
        Rgb([red, green, blue])
    })
}

/// Puts a dot on the ground for each unit that can be seen. `marked` ones are white.
pub(crate) fn add_units(
    picture: &mut RgbImage,
    (state, unseen): (&State, &Unseen),
    zoom: f32,
    marked: impl Fn(UnitView) -> bool,
) {
    let count = state.unit_count();
    for unit in (0..count).step_by(count / MAX_DOTS + 1).map(state.rows()).filter(|unit| !unseen.contains(unit.id)) {
        let at = (unit.body.position() * zoom).as_uvec2();
        let own = || unit.tint().unwrap_or(livery(state.groups(), unit.group, unit.settings.team));
        if let Some(pixel) = picture.get_pixel_mut_checked(at.x, at.y) {
            *pixel = Rgb(if marked(unit) { [255; 3] } else { own() });
        }
    }
}
