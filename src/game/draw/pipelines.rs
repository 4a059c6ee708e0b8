//! The GPU pipelines, one for each kind of thing drawn.

use bevy::core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT;
use rustc_hash::FxHashMap;
use wgpu::*;

use super::{Dot, Instance, Mark, Vertex};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Solid { animated: bool, textured: bool },
    Shadow { animated: bool, on_relief: bool },
    Dot,
    Ground,
    Land,
    GroundMark,
    ScreenMark,
}

const MESH: &[VertexBufferLayout] = &[
    VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x4, 2 => Unorm8x4],
    },
    VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: VertexStepMode::Instance,
        attributes: &vertex_attr_array![3 => Float32x4, 4 => Float32x4, 5 => Float32, 6 => Unorm8x4, 7 => Snorm8x4],
    },
];
/// Dots are plain vertices, because a software adapter takes about two microseconds to start each instance.
const DOT: &[VertexBufferLayout] = &[VertexBufferLayout {
    array_stride: size_of::<Dot>() as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Unorm8x4],
}];
const MARK: &[VertexBufferLayout] = &[VertexBufferLayout {
    array_stride: size_of::<Mark>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![0 => Float32x4, 1 => Float32x3, 2 => Unorm8x4],
}];

pub(super) struct Pipelines {
    pub scene_layout: BindGroupLayout,
    pub shape_layout: BindGroupLayout,
    shader: ShaderModule,
    built: FxHashMap<(Kind, TextureFormat, u32), RenderPipeline>,
}

impl Pipelines {
    pub fn new(device: &Device) -> Self {
        let layout = |entries: &[(ShaderStages, BindingType)]| {
            let entries: Vec<_> = (0..)
                .zip(entries)
                .map(|(binding, &(visibility, ty))| BindGroupLayoutEntry { binding, visibility, ty, count: None })
                .collect();
            device.create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let sample_type = TextureSampleType::Float { filterable: true };
        Self {
            scene_layout: layout(&[
                (ShaderStages::VERTEX_FRAGMENT, buffer(BufferBindingType::Uniform)),
                (ShaderStages::VERTEX_FRAGMENT, buffer(BufferBindingType::Storage { read_only: true })),
            ]),
            shape_layout: layout(&[
                (ShaderStages::VERTEX, buffer(BufferBindingType::Storage { read_only: true })),
                (
                    ShaderStages::FRAGMENT,
                    BindingType::Texture { sample_type, view_dimension: TextureViewDimension::D2, multisampled: false },
                ),
                (ShaderStages::FRAGMENT, BindingType::Sampler(SamplerBindingType::Filtering)),
            ]),
            shader: device.create_shader_module(include_wgsl!("scene.wgsl")),
            built: FxHashMap::default(),
        }
    }

    pub fn get(&mut self, device: &Device, kind: Kind, format: TextureFormat, samples: u32) -> &RenderPipeline {
        self.built.entry((kind, format, samples)).or_insert_with(|| {
            let (vertex, fragment, buffers) = match kind {
                Kind::Solid { animated, textured } => {
                    (if animated { "animated" } else { "rigid" }, if textured { "lit_texture" } else { "lit" }, MESH)
                }
                Kind::Shadow { animated, on_relief: true } => {
                    (if animated { "animated_land_shadow" } else { "rigid_land_shadow" }, "shaded_land", MESH)
                }
                Kind::Land => ("land", "sunny_land", MESH),
                Kind::Shadow { animated, .. } => {
                    (if animated { "animated_shadow" } else { "rigid_shadow" }, "shaded_ground", MESH)
                }
                Kind::Dot => ("far_dot", "flat_color", DOT),
                Kind::Ground => ("plain", "sunny_ground", &[][..]),
                Kind::GroundMark => ("ground_mark", "mark", MARK),
                Kind::ScreenMark => ("screen_mark", "mark", MARK),
            };
            let is_mesh = buffers.len() == MESH.len();
            let is_mark = matches!(kind, Kind::GroundMark | Kind::ScreenMark);
            let topology = match kind {
                Kind::Dot => PrimitiveTopology::PointList,
                _ if is_mesh => PrimitiveTopology::TriangleList,
                _ => PrimitiveTopology::TriangleStrip,
            };
            let groups = [Some(&self.scene_layout), Some(&self.shape_layout)];
            let layout = PipelineLayoutDescriptor {
                bind_group_layouts: &groups[..1 + usize::from(is_mesh)],
                ..Default::default()
            };
            let target = ColorTargetState {
                format,
                blend: is_mark.then_some(BlendState::ALPHA_BLENDING),
                write_mask: ColorWrites::ALL,
            };
            device.create_render_pipeline(&RenderPipelineDescriptor {
                label: Some(vertex),
                layout: Some(&device.create_pipeline_layout(&layout)),
                vertex: VertexState {
                    module: &self.shader,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers,
                },
                fragment: Some(FragmentState {
                    module: &self.shader,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(target)],
                }),
                primitive: PrimitiveState { topology, cull_mode: is_mesh.then_some(Face::Back), ..Default::default() },
                // All that lies on the ground writes no depth and is painted over in order, so nothing flickers.
                depth_stencil: Some(DepthStencilState {
                    format: CORE_3D_DEPTH_FORMAT,
                    depth_write_enabled: Some(matches!(kind, Kind::Solid { .. } | Kind::Dot | Kind::Land)),
                    depth_compare: Some(CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: MultisampleState { count: samples, ..Default::default() },
                multiview_mask: None,
                cache: None,
            })
        })
    }
}
