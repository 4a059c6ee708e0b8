//! Reads a scenario's terrain and classes.

use bevy::prelude::*;

use super::fields::{Table, Value};
use super::pictures::landscape_bytes;
use super::reader::Reader;
use crate::files::HeightsFile;
use crate::files::Result;
use crate::files::store;
use crate::map::{CellRect, Class, Grid, Heights, Terrain};

pub(super) const MAP_KEYS: &[&str] = &["heights", "height_range", "height_data", "reshaped", "water_level", "ground"];
const MAX_LINE_WIDTH: f32 = 1000.0;

impl Reader<'_> {
    pub(super) fn terrain(&mut self, root: Table, walls: &Grid) -> Result<Terrain> {
        let map = root.need("map")?.table()?;
        let mut terrain = Terrain::flat(walls);
        root.each_table("class", |table| {
            terrain.add_class(class(table)?).map(drop).map_err(|error| table.error(error))
        })?;
        self.class_names = terrain.classes().iter().map(|class| class.name.clone()).collect();
        if let Some(heights) = self.heights(map)? {
            terrain = terrain.with_heights(heights);
        }
        if let Some(level) = map.get("water_level") {
            terrain = terrain.with_water_level(level.number()? * self.stretch).map_err(|error| level.locate(error))?;
        }
        map.each_table("reshaped", |patch| {
            let at = patch.only(&[&["at", "height_data"]])?.need("at")?;
            let heights = packed_heights(patch.need("height_data")?)?;
            terrain.lay_patch(at.point()?.as_ivec2(), &heights).map_err(|_| at.error("puts the patch off the map"))
        })?;
        map.each_table("ground", |patch| {
            let kind = patch.only(&[&["kind", "rect", "line", "width", "height"]])?.need("kind")?;
            for rect in self.patch(patch)? {
                terrain.paint(rect, kind.string()?).map_err(|error| kind.locate(error))?;
                if let Some(height) = patch.get("height") {
                    terrain.level(rect, height.number()? * self.stretch).map_err(|error| height.locate(error))?;
                }
            }
            Ok(())
        })?;
        Ok(terrain)
    }

    fn heights(&self, map: Table) -> Result<Option<Heights>> {
        map.either("heights", "height_data")?;
        let Some(file) = map.get("heights") else {
            if let Some(range) = map.get("height_range") {
                return Err(range.error("needs `heights`"));
            }
            return map.optional("height_data", packed_heights);
        };
        let given = map.need("height_range")?;
        let [low, high] = given.tuple("[at black, at white]")?.map(Value::number);
        let range = low? * self.stretch..=high? * self.stretch;
        Heights::check_range(&range).map_err(|error| given.locate(error))?;
        let path = self.path(file)?;
        let heights = match landscape_bytes(file.string()?).filter(|_| !store::is_file(&path)) {
            Some(bytes) => Heights::from_bytes(bytes, range),
            None => Heights::load(path, range),
        };
        heights.map(Some).map_err(|error| file.locate(error))
    }

    /// The cells of a rectangle, or those whose middles lie on a line with a width.
    fn patch(&self, patch: Table) -> Result<Vec<CellRect>> {
        patch.either("rect", "line").and(patch.either("rect", "width"))?;
        let Some(line) = patch.get("line") else { return Ok(vec![self.rect(patch.need("rect")?)?]) };
        let width = patch.need("width")?;
        if !(0.0..=MAX_LINE_WIDTH).contains(&width.number()?) {
            return Err(width.error(format!("must be from 0 to {MAX_LINE_WIDTH}")));
        }
        let reach = width.number()? * self.stretch / 2.0;
        let points = self.points(line)?;
        let legs = points.iter().zip(points.iter().skip(1).chain(points.last())).flat_map(|(&from, &to)| {
            let (way, length) = (to - from).normalize_and_length();
            let area = CellRect::covering((from.min(to) - reach, from.max(to) + reach)).intersection(self.bounds);
            area.rects_where(|cell| {
                let offset = cell.as_vec2() + 0.5 - from;
                offset.distance(way * offset.dot(way).max(0.0).min(length)) <= reach
            })
        });
        Ok(legs.collect())
    }
}

fn packed_heights(data: Value) -> Result<Heights> {
    Heights::unpack(data.string()?).map_err(|error| data.error(format!("is damaged: {error}")))
}

fn class(table: Table) -> Result<Class> {
    table.only(&[&["name", "max_slope", "slope_drag", "speeds", "flies", "floats"]])?;
    let mut class = Class::new(table.need("name")?.string()?);
    class.max_slope = table.optional("max_slope", Value::number)?.unwrap_or(class.max_slope);
    class.slope_drag = table.optional("slope_drag", Value::number)?.unwrap_or(class.slope_drag);
    class.flies = table.flag("flies")?;
    class.floats = table.flag("floats")?;
    if let Some(speeds) = table.optional("speeds", Value::table)? {
        for kind in speeds.entries.keys().map(|key| key.get_ref().as_ref()) {
            class = class.with_speed(kind, speeds.need(kind)?.number()?);
        }
    }
    Ok(class)
}
