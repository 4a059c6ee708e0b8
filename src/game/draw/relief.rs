//! The height and colour of the ground as a table, which meshes are made from and shadows and marks are laid on.

use std::sync::Arc;

use bevy::prelude::*;
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::palette::{Ground, ground_at};
use crate::map::{CellRect, Terrain};
use crate::sim::{Battlefield, TerrainChanged};

/// A larger map has a sample for only every second corner, so that the table fits in a texture of any adapter.
const MAX_SIDE: i32 = 2048;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sample {
    pub height: f32,
    /// sRGB. Its alpha is how much the ground is laid in slabs.
    pub color: [u8; 4],
}

#[derive(Debug, Clone)]
pub(crate) struct Relief {
    /// The cells from one sample to the next.
    pub step: i32,
    pub size: IVec2,
    pub(super) samples: Vec<Sample>,
    /// The rest of each sample's [`Ground`].
    pub(super) soils: Vec<[u8; 4]>,
    pub(super) covers: Vec<[u8; 4]>,
}

impl Relief {
    fn new(terrain: &Terrain) -> Self {
        let step = 1 + i32::from(terrain.size().max_element() > MAX_SIDE);
        let size = (terrain.size() + step - 1) / step + 1;
        let count = size.element_product() as usize;
        let blank = || vec![[0; 4]; count];
        let mut relief = Self { step, size, samples: vec![Sample::zeroed(); count], soils: blank(), covers: blank() };
        relief.update(terrain, terrain.bounds());
        relief
    }

    fn update(&mut self, terrain: &Terrain, cells: CellRect) {
        let area = cells.grown(2).blocks(self.step).intersection(CellRect { min: IVec2::ZERO, max: self.size });
        let row_of_cells = |y: i32| -> Vec<Ground> {
            let cells = (area.min.x - 1..area.max.x).map(|x| IVec2::new(x, y) * self.step);
            cells.map(|cell| ground_at(terrain, cell.clamp(IVec2::ZERO, terrain.size() - 1))).collect()
        };
        let rows: Vec<Vec<Ground>> = (area.min.y - 1..area.max.y).into_par_iter().map(row_of_cells).collect();
        for at in area.cells() {
            let UVec2 { x, y } = (at - area.min).as_uvec2();
            let mean = |part: fn(&Ground) -> Vec4| {
                let around = rows[y as usize..][..2].iter().flat_map(|row| &row[x as usize..][..2]);
                (around.map(part).sum::<Vec4>() / 4.0).to_array().map(|channel| channel as u8)
            };
            let index = (at.y * self.size.x + at.x) as usize;
            let height = terrain.surface_at((at * self.step).as_vec2());
            self.samples[index] = Sample { height, color: mean(|ground| ground.color) };
            self.soils[index] = mean(|ground| ground.soil);
            self.covers[index] = mean(|ground| ground.cover);
        }
    }

    /// The sample at a corner of the map's cells, or the nearest one.
    pub fn at(&self, corner: IVec2) -> Sample {
        let at = (corner / self.step).clamp(IVec2::ZERO, self.size - 1);
        self.samples[(at.y * self.size.x + at.x) as usize]
    }
}

/// The relief has taken in a change to these cells. What is made from it must wait for this, and not for the change.
#[derive(Message)]
pub(crate) struct ReliefChanged(pub CellRect);

/// `None` while the map is all level grass.
#[derive(Resource, Default)]
pub(crate) struct CurrentRelief(pub Option<Arc<Relief>>);

pub(super) fn keep_relief(
    mut changes: MessageReader<TerrainChanged>,
    battlefield: Res<Battlefield>,
    mut current: ResMut<CurrentRelief>,
    mut taken_in: MessageWriter<ReliefChanged>,
) {
    let terrain = battlefield.terrain();
    let rects: Vec<CellRect> = changes.read().map(|change| change.rect).collect();
    taken_in.write_batch(rects.iter().copied().map(ReliefChanged));
    let changed = rects.into_iter().reduce(CellRect::union);
    let is_new_map = changed.is_some_and(|rect| rect.intersection(terrain.bounds()) == terrain.bounds());
    match (&current.0, changed) {
        _ if terrain.is_plain() => current.0 = None,
        (Some(known), Some(rect)) if !is_new_map => {
            // A new table, since the renderer tells tables apart by their addresses.
            let mut relief = Relief::clone(known);
            relief.update(terrain, rect);
            current.0 = Some(relief.into());
        }
        (Some(_), None) => {}
        _ => current.0 = Some(Relief::new(terrain).into()),
    }
}
