//! A picture on a mesh, and how it is sampled.

use bevy::prelude::*;
use image::RgbaImage;

#[derive(Debug)]
pub(crate) struct Texture {
    /// In sRGB: the picture, and then any mipmaps.
    pub levels: Vec<RgbaImage>,
    pub sampler: wgpu::SamplerDescriptor<'static>,
}

impl Texture {
    pub fn white() -> Self {
        Self { levels: vec![RgbaImage::from_pixel(1, 1, [255; 4].into())], sampler: default() }
    }

    /// Adds ever smaller copies, so that a fine pattern does not shimmer from afar.
    pub fn with_mipmaps(mut self) -> Self {
        let linear = std::array::from_fn(|byte| Srgba::gamma_function(byte as f32 / 255.0));
        while let Some(last) = self.levels.last().filter(|last| last.dimensions() != (1, 1)) {
            self.levels.push(halved(last, &linear));
        }
        self
    }
}

/// Averages in linear light, or a fine pattern would darken with distance.
fn halved(picture: &RgbaImage, linear: &[f32; 256]) -> RgbaImage {
    let (width, height) = picture.dimensions();
    let light = |x: u32, y: u32| {
        let [red, green, blue, alpha] = picture.get_pixel(x.min(width - 1), y.min(height - 1)).0.map(usize::from);
        Vec4::new(linear[red], linear[green], linear[blue], alpha as f32 / 255.0)
    };
    RgbaImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
        let sum: Vec4 =
            [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(right, down)| light(2 * x + right, 2 * y + down)).iter().sum();
        Srgba::from(LinearRgba::from_vec4(sum / 4.0)).to_u8_array().into()
    })
}
