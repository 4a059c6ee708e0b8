//! The GPU's copies of shapes and of the relief. Each lasts as long as what it was made from.

use std::sync::{Arc, Weak};

use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use rustc_hash::FxHashMap;

use super::pipelines::FRAMES_WIDTH;
use crate::game::draw::relief::Relief;
use crate::game::draw::shape::Shape;
use crate::game::draw::texture::Texture;

#[derive(Clone, Copy)]
pub(super) struct Gpu<'a> {
    pub device: &'a RenderDevice,
    pub queue: &'a RenderQueue,
}

impl Gpu<'_> {
    pub fn buffer<T: bytemuck::Pod>(self, items: &[T], usage: BufferUsages) -> Buffer {
        let contents = if items.is_empty() { &[0; 64] } else { bytemuck::cast_slice(items) };
        self.device.create_buffer_with_data(&BufferInitDescriptor { label: None, contents, usage })
    }

    fn texture(self, size: UVec2, format: TextureFormat, levels: u32, texels: &[u8]) -> TextureView {
        let descriptor = TextureDescriptor {
            label: None,
            size: Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: levels,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format,
            usage: TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        self.device.create_texture_with_data(self.queue, &descriptor, default(), texels).create_view(&default())
    }

    fn bind_shape(self, layout: &BindGroupLayout, shape: &Shape) -> BindGroup {
        let white = Texture::white();
        let Texture { levels, sampler } = shape.texture.as_deref().unwrap_or(&white);
        let texels = levels.iter().map(|level| &level.as_raw()[..]).collect::<Vec<_>>().concat();
        let size = levels[0].dimensions().into();
        let skin = self.texture(size, TextureFormat::Rgba8UnormSrgb, levels.len() as u32, &texels);
        let size = UVec2::new(FRAMES_WIDTH, shape.frames.len() as u32 / FRAMES_WIDTH + 1);
        let mut frames = shape.frames.clone();
        frames.resize(size.element_product() as usize, [0; 4]);
        let frames = self.texture(size, TextureFormat::Rgba16Sint, 1, bytemuck::cast_slice(&frames));
        let sampler = self.device.create_sampler(sampler);
        self.device.create_bind_group(None, layout, &BindGroupEntries::sequential((&frames, &skin, &sampler)))
    }
}

#[derive(Clone)]
pub(super) struct UploadedShape {
    pub vertices: Buffer,
    pub indices: Buffer,
    pub index_count: u32,
    pub bindings: BindGroup,
}

#[derive(Default)]
pub(super) struct Shapes {
    /// By address. The weak pointer keeps that from being used again.
    known: FxHashMap<usize, (Weak<Shape>, UploadedShape)>,
    /// The bindings of all that have neither frames nor a texture, as land and walls have not.
    plain: Option<BindGroup>,
}

impl Shapes {
    pub fn drop_unused(&mut self) {
        self.known.retain(|_, (shape, _)| shape.strong_count() > 0);
    }

    pub fn get(&mut self, gpu: Gpu, layout: &BindGroupLayout, shape: &Arc<Shape>) -> UploadedShape {
        let upload = || {
            let bindings = if shape.frames.is_empty() && shape.texture.is_none() {
                self.plain.get_or_insert_with(|| gpu.bind_shape(layout, shape)).clone()
            } else {
                gpu.bind_shape(layout, shape)
            };
            let vertices = gpu.buffer(&shape.vertices, BufferUsages::VERTEX);
            let indices = gpu.buffer(&shape.indices, BufferUsages::INDEX);
            let index_count = shape.indices.len() as u32;
            (Arc::downgrade(shape), UploadedShape { vertices, indices, index_count, bindings })
        };
        self.known.entry(Arc::as_ptr(shape).addr()).or_insert_with(upload).1.clone()
    }
}

pub(super) struct UploadedRelief {
    source: Option<Arc<Relief>>,
    samples: TextureView,
    soils: TextureView,
    covers: TextureView,
    sampler: Sampler,
}

impl UploadedRelief {
    pub fn new(gpu: Gpu, source: Option<Arc<Relief>>) -> Self {
        let table = |format: TextureFormat, texels: fn(&Relief) -> &[u8]| match &source {
            Some(relief) => gpu.texture(relief.size.as_uvec2(), format, 1, texels(relief)),
            None => gpu.texture(UVec2::ONE, format, 1, &[0; 8]),
        };
        let smooth = SamplerDescriptor { mag_filter: FilterMode::Linear, min_filter: FilterMode::Linear, ..default() };
        Self {
            samples: table(TextureFormat::Rg32Uint, |relief| bytemuck::cast_slice(&relief.samples)),
            soils: table(TextureFormat::Rgba8Unorm, |relief| relief.soils.as_flattened()),
            covers: table(TextureFormat::Rgba8Unorm, |relief| relief.covers.as_flattened()),
            sampler: gpu.device.create_sampler(&smooth),
            source,
        }
    }

    pub fn is_of(&self, relief: &Option<Arc<Relief>>) -> bool {
        self.source.as_ref().map(Arc::as_ptr) == relief.as_ref().map(Arc::as_ptr)
    }

    /// With the shader's `Scene`.
    pub fn bind(&self, gpu: Gpu, layout: &BindGroupLayout, scene: &[f32]) -> BindGroup {
        let scene = gpu.buffer(scene, BufferUsages::UNIFORM);
        let entries = (scene.as_entire_binding(), &self.samples, &self.soils, &self.covers, &self.sampler);
        gpu.device.create_bind_group(None, layout, &BindGroupEntries::sequential(entries))
    }
}
