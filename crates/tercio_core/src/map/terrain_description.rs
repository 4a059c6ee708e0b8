//! A terrain as a save describes it: named parts that do not depend on how it is held in memory.

use glam::IVec2;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{CellRect, Class, Grid, Heights, Terrain};
use crate::error::Result;

/// Every release must read this as earlier ones wrote it.
#[derive(Serialize, Deserialize)]
struct Described {
    size: IVec2,
    /// Heights are [packed](Heights::packed).
    heights: Option<String>,
    /// The north-west corner of each patch of ground that has been reshaped, and its heights.
    reshaped: Vec<(IVec2, String)>,
    water_level: Option<f32>,
    ground: Vec<(String, Vec<CellRect>)>,
    classes: Vec<Class>,
}

impl Described {
    fn into_terrain(self) -> Result<Terrain> {
        Grid::check_size(self.size.x as u32, self.size.y as u32)?;
        let mut terrain = Terrain::of_size(self.size);
        if let Some(heights) = self.heights {
            terrain = terrain.with_heights(Heights::unpack(&heights)?);
        }
        if let Some(level) = self.water_level {
            terrain = terrain.with_water_level(level)?;
        }
        for (corner, heights) in self.reshaped {
            terrain.lay_patch(corner, &Heights::unpack(&heights)?)?;
        }
        for (kind, rects) in self.ground {
            rects.into_iter().try_for_each(|rect| terrain.paint(rect, &kind))?;
        }
        for class in self.classes {
            terrain.add_class(class)?;
        }
        Ok(terrain)
    }
}

pub(crate) fn serialize<S: Serializer>(terrain: &Terrain, serializer: S) -> Result<S::Ok, S::Error> {
    let described = Described {
        size: terrain.size(),
        heights: terrain.heights().map(|heights| heights.packed().into()),
        reshaped: terrain.patches().map(|(corner, heights)| (corner, heights.packed().into())).collect(),
        water_level: terrain.water_level(),
        ground: terrain.painted_rects().map(|(kind, rects)| (kind.into(), rects)).collect(),
        classes: terrain.classes()[1..].to_vec(),
    };
    described.serialize(serializer)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Terrain, D::Error> {
    Described::deserialize(deserializer)?.into_terrain().map_err(D::Error::custom)
}
