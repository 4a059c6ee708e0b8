//! A run's positions over time, as CSV and as a picture.

use std::borrow::Cow;
use std::io::{self, Write};

use bevy::prelude::*;
use image::{Rgb, RgbImage};

use tercio::engine::{GroupIndex, seconds_of};
use tercio::map::Terrain;
use tercio::scenario::Simulation;
use tercio::sim::livery;
use tercio::sim::{Battlefield, Simulator, UnitId};

const PLOT_PIXELS: f32 = 1400.0;

fn group_of(simulation: &Simulation, id: UnitId) -> GroupIndex {
    Simulator::state_of(simulation.world()).unit(id).map_or(GroupIndex(0), |unit| unit.group)
}

/// A CSV field that a spreadsheet shows as text, never as a formula.
fn as_text(name: &str) -> Cow<'_, str> {
    let guard =
        if name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r']) { "'" } else { "" };
    if guard.is_empty() && !name.contains([',', ';', '"', '\n', '\r']) {
        name.into()
    } else {
        format!("\"{guard}{}\"", name.replace('"', "\"\"")).into()
    }
}

/// What a trace can have after `x` and `y`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Column {
    /// Degrees clockwise from north
    Heading,
    /// Metres
    Height,
}

pub(crate) fn write_header(columns: &[Column], out: &mut dyn Write) -> io::Result<()> {
    let more: String = columns.iter().map(|column| format!(",{column:?}").to_lowercase()).collect();
    writeln!(out, "time,unit,group,x,y{more}")
}

/// Writes one row for each unit.
pub(crate) fn write_rows(simulation: &Simulation, columns: &[Column], out: &mut dyn Write) -> io::Result<()> {
    let names: Vec<_> =
        Simulator::state_of(simulation.world()).groups().as_slice().iter().map(|group| as_text(&group.name)).collect();
    let time = format!("{:.4}", seconds_of(simulation.ticks()));
    simulation.bodies().try_for_each(|(id, body)| {
        let group = &names[group_of(simulation, id).0 as usize];
        write!(out, "{time},{},{group},{:.4},{:.4}", id.0, body.position().x, body.position().y)?;
        for column in columns {
            match column {
                Column::Height => {
                    let state = Simulator::state_of(simulation.world());
                    write!(out, ",{:.4}", state.unit(id).map_or(0.0, |unit| state.height_of(unit, body.position())))?
                }
                Column::Heading => {
                    write!(out, ",{:.2}", tercio::math::direction_to_bearing(body.heading()).rem_euclid(360.0))?
                }
            }
        }
        writeln!(out)
    })
}

/// A pale colour for the ground at a point, which is darker on a slope.
fn paper(terrain: &Terrain, point: Vec2) -> [u8; 3] {
    let color = match terrain.kind_at(point.as_ivec2()).trim().to_lowercase().as_str() {
        "grass" => [250, 248, 240],
        "water" => [176, 206, 236],
        "road" | "bridge" => [232, 214, 170],
        _ => [206, 200, 186],
    };
    color.map(|channel| (channel as f32 / (1.0 + 0.4 * terrain.gradient(point).length().min(2.0))) as u8)
}

/// Every unit's track over the map, in its group's colour.
pub(crate) struct Plot {
    picture: RgbImage,
    pixels_per_metre: f32,
    last_seen: Vec<Option<Vec2>>,
}

impl Plot {
    pub fn new(simulation: &Simulation) -> Self {
        let size = simulation.world().resource::<Battlefield>().grid().size().as_vec2();
        let pixels_per_metre = PLOT_PIXELS / size.max_element();
        let pixels = (size * pixels_per_metre).ceil().as_uvec2();
        let terrain = simulation.world().resource::<Battlefield>().terrain();
        let paper = |x, y| Rgb(paper(terrain, UVec2::new(x, y).as_vec2() / pixels_per_metre));
        Self { picture: RgbImage::from_fn(pixels.x, pixels.y, paper), pixels_per_metre, last_seen: Vec::new() }
    }

    pub fn extend_tracks(&mut self, simulation: &Simulation) {
        self.last_seen.resize(Simulator::state_of(simulation.world()).next_unit().0 as usize, None);
        for (id, body) in simulation.bodies() {
            let to = body.position() * self.pixels_per_metre;
            let color = Self::color(simulation, id);
            let from = self.last_seen[id.0 as usize].replace(to).unwrap_or(to);
            let steps = from.distance(to).ceil();
            (0..steps as u32).for_each(|step| self.blend(from.lerp(to, step as f32 / steps), color, 0.2));
        }
    }

    /// Adds the walls and the units as they stand at the end.
    pub fn finish(mut self, simulation: &Simulation) -> RgbImage {
        let walls = simulation.world().resource::<Battlefield>().grid();
        for (x, y, pixel) in self.picture.enumerate_pixels_mut() {
            if walls.is_solid_at(UVec2::new(x, y).as_vec2() / self.pixels_per_metre) {
                *pixel = Rgb([70, 66, 62]);
            }
        }
        let radius = (0.4 * self.pixels_per_metre).max(1.0);
        for (id, body) in simulation.bodies() {
            let dot =
                tercio::map::CellRect::of_cell(IVec2::ZERO).grown(radius as i32).cells().map(|offset| offset.as_vec2());
            for offset in dot.filter(|offset| offset.length() < radius) {
                self.blend(
                    body.position() * self.pixels_per_metre + offset,
                    Self::color(simulation, id).map(|channel| channel / 2),
                    1.0,
                );
            }
        }
        self.picture
    }

    fn color(simulation: &Simulation, id: UnitId) -> [u8; 3] {
        let state = Simulator::state_of(simulation.world());
        livery(state.groups(), group_of(simulation, id), state.unit(id).map_or(0, |unit| unit.settings.team))
    }

    fn blend(&mut self, at: Vec2, color: [u8; 3], opacity: f32) {
        if let Some(pixel) = self.picture.get_pixel_mut_checked(at.x as u32, at.y as u32) {
            pixel.0 =
                std::array::from_fn(|channel| f32::from(pixel[channel]).lerp(color[channel].into(), opacity) as u8);
        }
    }
}
