//! The GPU pipelines: one for each kind of thing, in each lighting and at each detail.

use bevy::asset::RenderAssetUsages;
use bevy::core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT;
use bevy::mesh::{MeshVertexBufferLayouts, VertexBufferLayout};
use bevy::pbr::{MeshPipeline, MeshPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::binding_types::{sampler, texture_2d, uniform_buffer_sized};
use bevy::render::render_resource::*;
use bevy::shader::ShaderDefVal;
use rustc_hash::FxHashMap;

use crate::game::draw::palette::DEPTH_METRES;

/// Baked frames are laid out in rows of this many texels, which every adapter allows.
pub(super) const FRAMES_WIDTH: u32 = 2048;

const SHADERS: &str = concat!(
    include_str!("../shaders/scene.wgsl"),
    include_str!("../shaders/air.wgsl"),
    include_str!("../shaders/meshes.wgsl"),
    include_str!("../shaders/cover.wgsl"),
    include_str!("../shaders/ground.wgsl"),
    include_str!("../shaders/marks.wgsl"),
);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Solid {
        animated: bool,
        textured: bool,
    },
    /// A mesh in one of Bevy's shadow maps.
    Caster {
        animated: bool,
        textured: bool,
    },
    /// A mesh that is squashed onto the ground along the sunlight, and painted as darker ground.
    Shadow {
        animated: bool,
        on_relief: bool,
    },
    Dot,
    Sky,
    Meadow,
    Land,
    Puff,
    GroundMark,
    ScreenMark,
}

/// All that a view decides about a pipeline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Target {
    pub format: TextureFormat,
    pub samples: u32,
    pub is_detailed: bool,
    /// What Bevy's own meshes are drawn with in the view. Without it the lighting is lean.
    pub lighting: Option<MeshPipelineKey>,
}

#[derive(Resource)]
pub(super) struct Pipelines {
    pub scene_layout: BindGroupLayoutDescriptor,
    pub shape_layout: BindGroupLayoutDescriptor,
    /// There are two, since a shader waits for all that it imports, and an app may have no `PbrPlugin`.
    lean_shader: Handle<Shader>,
    lit_shader: Handle<Shader>,
    queued: FxHashMap<(Kind, Target), CachedRenderPipelineId>,
}

impl Pipelines {
    pub fn new(shaders: &mut Assets<Shader>) -> Self {
        let picture = || texture_2d(TextureSampleType::Float { filterable: true });
        let filter = || sampler(SamplerBindingType::Filtering);
        let scene =
            (uniform_buffer_sized(false, None), texture_2d(TextureSampleType::Uint), picture(), picture(), filter());
        let shape = (texture_2d(TextureSampleType::Sint), picture(), filter());
        let stages = ShaderStages::VERTEX_FRAGMENT;
        let mut shader = |lighting: &str, name| shaders.add(Shader::from_wgsl([lighting, SHADERS].concat(), name));
        Self {
            scene_layout: BindGroupLayoutDescriptor::new("scene", &BindGroupLayoutEntries::sequential(stages, scene)),
            shape_layout: BindGroupLayoutDescriptor::new("shape", &BindGroupLayoutEntries::sequential(stages, shape)),
            lean_shader: shader(include_str!("../shaders/lean_lighting.wgsl"), "tercio/lean.wgsl"),
            lit_shader: shader(include_str!("../shaders/bevy_lighting.wgsl"), "tercio/lit.wgsl"),
            queued: default(),
        }
    }

    /// It waits for the compiler, so that no frame lacks its army. `None` until Bevy's shaders have loaded.
    pub fn get(
        &mut self,
        (kind, target): (Kind, Target),
        cache: &mut PipelineCache,
        meshes: Option<&MeshPipeline>,
    ) -> Option<RenderPipeline> {
        let id = match self.queued.get(&(kind, target)) {
            Some(&id) => id,
            None => cache.queue_render_pipeline(self.describe(kind, target, meshes)?),
        };
        self.queued.insert((kind, target), id);
        cache.block_on_render_pipeline(id);
        cache.get_render_pipeline(id).cloned()
    }

    fn describe(&self, kind: Kind, target: Target, meshes: Option<&MeshPipeline>) -> Option<RenderPipelineDescriptor> {
        let (mut layout, mut shader_defs) = match target.lighting {
            Some(key) => bevy_bindings(meshes?, key)?,
            None => default(),
        };
        shader_defs.extend(own_defs(kind, target, layout.len() as u32));
        let buffers = kind.buffers();
        let is_mesh = buffers.len() > 1;
        layout.push(self.scene_layout.clone());
        layout.extend(is_mesh.then(|| self.shape_layout.clone()));
        let shader = if target.lighting.is_some() { &self.lit_shader } else { &self.lean_shader };
        let (vertex, fragment) = kind.entry_points();
        let color = ColorTargetState { format: target.format, blend: kind.blend(), write_mask: ColorWrites::ALL };
        let fragment = fragment.map(|name| FragmentState {
            shader: shader.clone(),
            shader_defs: shader_defs.clone(),
            entry_point: Some(name.into()),
            targets: if matches!(kind, Kind::Caster { .. }) { Vec::new() } else { vec![Some(color)] },
        });
        let topology = match kind {
            Kind::Dot => PrimitiveTopology::PointList,
            _ if is_mesh => PrimitiveTopology::TriangleList,
            _ => PrimitiveTopology::TriangleStrip,
        };
        // All that lies on the ground writes no depth and is painted over in order, so nothing flickers.
        let writes_depth = matches!(kind, Kind::Solid { .. } | Kind::Caster { .. } | Kind::Dot | Kind::Land);
        Some(RenderPipelineDescriptor {
            label: Some(vertex.into()),
            layout,
            vertex: VertexState { shader: shader.clone(), shader_defs, entry_point: Some(vertex.into()), buffers },
            fragment,
            primitive: PrimitiveState { topology, cull_mode: is_mesh.then_some(Face::Back), ..default() },
            depth_stencil: Some(DepthStencilState {
                format: CORE_3D_DEPTH_FORMAT,
                depth_write_enabled: Some(writes_depth),
                depth_compare: Some(CompareFunction::GreaterEqual),
                stencil: default(),
                bias: default(),
            }),
            multisample: MultisampleState { count: target.samples, ..default() },
            ..default()
        })
    }
}

/// The view's two bind groups and the shader's options, as Bevy has them for an opaque mesh.
fn bevy_bindings(
    meshes: &MeshPipeline,
    key: MeshPipelineKey,
) -> Option<(Vec<BindGroupLayoutDescriptor>, Vec<ShaderDefVal>)> {
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::all());
    let mesh = mesh.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::ZERO]);
    let vertices = mesh.get_mesh_vertex_buffer_layout(&mut MeshVertexBufferLayouts::default());
    let RenderPipelineDescriptor { mut layout, vertex, .. } = meshes.specialize(key, &vertices).ok()?;
    layout.truncate(2);
    let material_group = ShaderDefVal::UInt("MATERIAL_BIND_GROUP".into(), bevy::pbr::MATERIAL_BIND_GROUP_INDEX as u32);
    Some((layout, vertex.shader_defs.into_iter().chain([material_group]).collect()))
}

fn own_defs(kind: Kind, target: Target, first_group: u32) -> impl Iterator<Item = ShaderDefVal> {
    let (animated, textured) = match kind {
        Kind::Solid { animated, textured } | Kind::Caster { animated, textured } => (animated, textured),
        Kind::Shadow { animated, .. } => (animated, false),
        _ => (false, false),
    };
    let flags = [
        ("ANIMATED", animated),
        ("TEXTURED", textured),
        ("SHADED", matches!(kind, Kind::Shadow { .. })),
        ("DETAILED", target.is_detailed),
        ("LIT", target.lighting.is_some()),
    ];
    let numbers = [
        ("SCENE_GROUP", first_group as i32),
        ("SHAPE_GROUP", first_group as i32 + 1),
        ("FRAMES_WIDTH", FRAMES_WIDTH as i32),
        ("LEAST_DEPTH", DEPTH_METRES[0] as i32),
        ("GREATEST_DEPTH", DEPTH_METRES[1] as i32),
    ];
    let flags = flags.into_iter().filter(|&(_, is_set)| is_set).map(|(name, _)| name.into());
    flags.chain(numbers.map(|(name, number)| ShaderDefVal::Int(name.into(), number)))
}

impl Kind {
    fn entry_points(self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::Solid { .. } => ("solid", Some("solid_color")),
            Self::Caster { textured, .. } => ("caster", textured.then_some("caster_holes")),
            Self::Shadow { on_relief: true, .. } => ("land_shadow", Some("land_color")),
            Self::Shadow { on_relief: false, .. } => ("meadow_shadow", Some("meadow_color")),
            Self::Dot => ("far_dot", Some("dot_color")),
            Self::Sky => ("sky", Some("sky_above")),
            Self::Meadow => ("meadow", Some("meadow_color")),
            Self::Land => ("land", Some("land_color")),
            Self::Puff => ("puff", Some("puff_color")),
            Self::GroundMark => ("ground_mark", Some("mark")),
            Self::ScreenMark => ("screen_mark", Some("mark")),
        }
    }

    fn blend(self) -> Option<BlendState> {
        match self {
            Self::GroundMark | Self::ScreenMark => Some(BlendState::ALPHA_BLENDING),
            Self::Puff => Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            _ => None,
        }
    }

    /// The fields of the canvas's records, in order.
    fn buffers(self) -> Vec<VertexBufferLayout> {
        use VertexFormat::{Float32, Float32x3, Float32x4, Snorm8x4, Uint32, Unorm8x4};
        let each = |step, formats: &[VertexFormat]| VertexBufferLayout::from_vertex_formats(step, formats.to_vec());
        let vertex = [Float32x3, Float32x4, Unorm8x4, Unorm8x4, Uint32];
        let instance = [Float32x4, Float32x4, Float32, Unorm8x4, Snorm8x4];
        match self {
            Self::Solid { .. } | Self::Caster { .. } | Self::Shadow { .. } | Self::Land => vec![
                each(VertexStepMode::Vertex, &vertex),
                each(VertexStepMode::Instance, &instance).offset_locations_by(vertex.len() as u32),
            ],
            // Dots are plain vertices, because a software adapter takes about two microseconds to start each instance.
            Self::Dot => vec![each(VertexStepMode::Vertex, &[Float32x3, Unorm8x4])],
            Self::Puff => vec![each(VertexStepMode::Instance, &[Float32x4, Float32x3])],
            Self::GroundMark | Self::ScreenMark => {
                vec![each(VertexStepMode::Instance, &[Float32x4, Float32x3, Unorm8x4])]
            }
            Self::Sky | Self::Meadow => Vec::new(),
        }
    }
}
