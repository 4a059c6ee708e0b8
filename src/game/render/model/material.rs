//! What a material means for a vertex's colour, and its texture.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::math::Affine2;
use bevy::prelude::*;
use gltf::json::material::AlphaMode;
use gltf::json::texture::{MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::{self, Index};
use wgpu::{AddressMode, FilterMode, MipmapFilterMode};

use super::document::{Document, valid};
use crate::files::Result;
use crate::game::draw::{Finish, Texture, Vertex};

/// A material with this name takes the team's colour.
const TEAM_MATERIAL: &str = "team";
const USUAL_CUTOFF: f32 = 0.5;
const USUAL_ROUGHNESS: f32 = 0.7;

/// The textures read so far, by index. `None` is the white one, for a material that only lets the light through.
pub(super) type Textures = BTreeMap<Option<usize>, Arc<Texture>>;

pub(super) struct Material {
    pub texture: Option<Arc<Texture>>,
    /// Which set of texture coordinates it uses.
    pub uv_set: u32,
    pub is_double_sided: bool,
    uv_transform: Affine2,
    /// Linear, with its opacity.
    base: Vec4,
    glow: Vec3,
    /// Its texture is that of its glow.
    only_glows: bool,
    roughness: f32,
    metallic: f32,
    /// As in [`Vertex::cutoff`].
    cutoff: f32,
    is_team: bool,
}

impl Material {
    pub fn read(document: &Document, index: Option<Index<json::Material>>, textures: &mut Textures) -> Result<Self> {
        let usual = json::Material::default();
        let material = index.map_or(Ok(&usual), |index| document.get(index))?;
        let mut base = Vec4::from(material.pbr_metallic_roughness.base_color_factor.0);
        let mut info = material.pbr_metallic_roughness.base_color_texture.as_ref();
        let mut glow = Vec3::from(material.emissive_factor.0);
        // There is room for one texture. A black surface shows nothing but its glow.
        let only_glows = material.emissive_texture.is_some() && base.truncate() == Vec3::ZERO;
        // Factors that a texture was to scale say little alone, and mostly stand at 1.
        let surface = &material.pbr_metallic_roughness;
        let (roughness, metallic) = match surface.metallic_roughness_texture {
            Some(_) => (USUAL_ROUGHNESS * surface.roughness_factor.0, 0.0),
            None => (surface.roughness_factor.0, if index.is_some() { surface.metallic_factor.0 } else { 0.0 }),
        };
        if material.emissive_texture.is_some() {
            if only_glows {
                base = glow.extend(base.w);
                info = material.emissive_texture.as_ref();
            }
            glow = Vec3::ZERO;
        }
        let cutoff = match valid(material.alpha_mode)? {
            AlphaMode::Opaque => 0.0,
            AlphaMode::Mask => material.alpha_cutoff.map_or(USUAL_CUTOFF, |cutoff| cutoff.0.max(0.0)),
            AlphaMode::Blend => Vertex::DITHERED,
        };
        let key = info.map(|info| info.index.value());
        let needs_texture = info.is_some() || cutoff != 0.0;
        if needs_texture && !textures.contains_key(&key) {
            let texture = info.map_or(Ok(Texture::white()), |info| read_texture(document, info.index))?;
            textures.insert(key, Arc::new(texture));
        }
        let transform = info.and_then(|info| info.extensions.as_ref()?.texture_transform.as_ref());
        let uv_transform = transform.map_or(Affine2::IDENTITY, |transform| {
            Affine2::from_scale_angle_translation(
                transform.scale.0.into(),
                -transform.rotation.0,
                transform.offset.0.into(),
            )
        });
        Ok(Self {
            texture: textures.get(&key).filter(|_| needs_texture).cloned(),
            uv_set: transform
                .and_then(|transform| transform.tex_coord)
                .or(info.map(|info| info.tex_coord))
                .unwrap_or(0),
            is_double_sided: material.double_sided,
            uv_transform,
            base,
            glow,
            only_glows,
            roughness,
            metallic,
            cutoff,
            is_team: material.name.as_deref().is_some_and(|name| name.eq_ignore_ascii_case(TEAM_MATERIAL)),
        })
    }

    /// `color` is the vertex's own, in linear light.
    pub fn paint(&self, position: Vec3, uv: Vec2, color: Vec4) -> Vertex {
        let color = self.base * color + self.glow.extend(0.0);
        let glow = if self.only_glows { 1.0 } else { self.glow.element_sum() / color.xyz().element_sum().max(1e-6) };
        let [roughness, metallic, glow] =
            [self.roughness, self.metallic, glow].map(|share| (255.0 * share).round() as u8);
        Vertex {
            finish: Finish { roughness, metallic, glow, smoothness: 0 },
            first_frame: 0,
            position: position.into(),
            uv: self.uv_transform.transform_point2(uv).into(),
            opacity: color.w,
            cutoff: self.cutoff,
            color: Srgba::from(LinearRgba::from_vec4(color)).with_alpha(self.is_team.into()).to_u8_array(),
        }
    }
}

fn read_texture(document: &Document, index: Index<json::Texture>) -> Result<Texture> {
    let texture = document.get(index)?;
    if texture.source.value() == u32::MAX as usize {
        return Ok(Texture::white());
    }
    let usual = Sampler::default();
    let sampler = texture.sampler.map_or(Ok(&usual), |sampler| document.get(sampler))?;
    let wrap = |mode| match mode {
        WrappingMode::ClampToEdge => AddressMode::ClampToEdge,
        WrappingMode::MirroredRepeat => AddressMode::MirrorRepeat,
        WrappingMode::Repeat => AddressMode::Repeat,
    };
    let mag_filter = match sampler.mag_filter.map(valid).transpose()? {
        Some(MagFilter::Nearest) => FilterMode::Nearest,
        Some(MagFilter::Linear) | None => FilterMode::Linear,
    };
    let (min_filter, mipmap_filter) = match sampler.min_filter.map(valid).transpose()? {
        Some(MinFilter::Nearest) => (FilterMode::Nearest, None),
        Some(MinFilter::Linear) => (FilterMode::Linear, None),
        Some(MinFilter::NearestMipmapNearest) => (FilterMode::Nearest, Some(MipmapFilterMode::Nearest)),
        Some(MinFilter::NearestMipmapLinear) => (FilterMode::Nearest, Some(MipmapFilterMode::Linear)),
        Some(MinFilter::LinearMipmapNearest) => (FilterMode::Linear, Some(MipmapFilterMode::Nearest)),
        Some(MinFilter::LinearMipmapLinear) | None => (FilterMode::Linear, Some(MipmapFilterMode::Linear)),
    };
    let sampler = wgpu::SamplerDescriptor {
        address_mode_u: wrap(valid(sampler.wrap_s)?),
        address_mode_v: wrap(valid(sampler.wrap_t)?),
        mag_filter,
        min_filter,
        mipmap_filter: mipmap_filter.unwrap_or_default(),
        ..default()
    };
    let texture = Texture { levels: vec![document.picture(texture.source)?], sampler };
    Ok(if mipmap_filter.is_some() { texture.with_mipmaps() } else { texture })
}
