//! The map of a state in layout 3.

use glam::IVec2;

use super::data::{self, SECTOR_CELLS, Sparse};
use super::named::Rect;
use super::recast::recast;
use crate::error::{Result, ensure};
use crate::map::{CellRect, Grid, Heights, Terrain};

pub fn cells(rect: &Rect) -> CellRect {
    CellRect { min: rect.min, max: rect.max }
}

fn value_at<T: Copy + Default>(values: &Sparse<T>, cell: IVec2) -> T {
    let local = cell % SECTOR_CELLS;
    let sector = values.get(&(cell / SECTOR_CELLS).to_array());
    sector.and_then(|sector| sector.get((local.y * SECTOR_CELLS + local.x) as usize)).copied().unwrap_or_default()
}

pub fn lasting_walls(walls: &data::Walls) -> Result<Grid> {
    let (width, height, bits) = &walls.grid;
    Grid::from_fn(*width, *height, |cell| {
        let index = cell.y as usize * *width as usize + cell.x as usize;
        let is_solid = bits.get(index / 8).is_some_and(|byte| byte >> (index % 8) & 1 == 1);
        let is_wall = || matches!(value_at(&walls.covers, cell), (0, _) | (_, true));
        is_solid && is_wall() && value_at(&walls.ends_at_tick, cell) == 0
    })
}

/// Each with the ticks that it has left after `now`.
pub fn temporary_walls(walls: &data::Walls, now: u32) -> Vec<(CellRect, u32)> {
    let mut standing = Vec::new();
    for (&end, rects) in &walls.expiries {
        let parts =
            rects.iter().flat_map(|rect| cells(rect).rects_where(|cell| value_at(&walls.ends_at_tick, cell) == end));
        standing.extend(parts.map(|rect| (rect, end.saturating_sub(now).max(1))));
    }
    standing
}

pub fn terrain(old: data::Terrain, walls: &Grid) -> Result<Terrain> {
    ensure!(old.size == walls.size(), "its terrain is not the size of its map");
    let mut terrain = Terrain::flat(walls);
    if let Some((size, samples, _)) = old.heights {
        terrain = terrain.with_heights(Heights::new(size.x as u32, size.y as u32, samples)?);
    }
    if let Some(level) = old.water_level {
        terrain = terrain.with_water_level(level)?;
    }
    for (paint, kind) in (1..=u8::MAX).zip(&old.kinds) {
        let has_it = |cell: IVec2| old.painted.get((cell.y * old.size.x + cell.x) as usize) == Some(&paint);
        walls.bounds().rects_where(has_it).into_iter().try_for_each(|rect| terrain.paint(rect, kind))?;
    }
    for class in old.classes.iter().skip(1) {
        terrain.add_class(recast(class)?)?;
    }
    Ok(terrain)
}
