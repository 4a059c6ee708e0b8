//! Turns the canvas into a list of draws for each camera, and for each of Bevy's shadow maps.

use std::ops::Range;

use bevy::ecs::entity::EntityHashMap;
use bevy::pbr::{MeshPipeline, MeshViewBindGroup, ShadowView, ViewKeyCache};
use bevy::prelude::*;
use bevy::render::render_phase::TrackedRenderPass;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::view::ExtractedView;

use super::pipelines::{Kind, Pipelines, Target};
use super::scene::Scene;
use super::uploads::{Gpu, Shapes, UploadedRelief, UploadedShape};
use crate::game::draw::canvas::{Batch, Canvas, Lighting};
use crate::game::view::command_camera::CommandCamera;

/// The corners of a strip that a shader makes a rectangle of.
const CORNERS: Range<u32> = 0..4;

pub(super) struct Draw {
    pipeline: RenderPipeline,
    is_lit: bool,
    shape: Option<UploadedShape>,
    records: Option<Buffer>,
    vertices: Range<u32>,
    instances: Range<u32>,
}

/// What one camera draws.
pub(super) struct Plan {
    pub scene: BindGroup,
    pub in_world: Vec<Draw>,
    pub on_screen: Vec<Draw>,
}

#[derive(Resource, Default)]
pub(super) struct Plans {
    pub cameras: EntityHashMap<Plan>,
    /// Every shadow map has the same draws, and a scene of its own.
    pub casters: Vec<Draw>,
    pub shadow_scenes: EntityHashMap<BindGroup>,
}

impl Draw {
    pub fn make<'a>(
        &'a self,
        pass: &mut TrackedRenderPass<'a>,
        scene: &'a BindGroup,
        view: Option<&'a MeshViewBindGroup>,
    ) {
        let first_group = match view {
            _ if !self.is_lit => 0,
            Some(view) => {
                pass.set_bind_group(0, &view.main, &view.main_offsets);
                pass.set_bind_group(1, &view.binding_array, &[]);
                2
            }
            None => return,
        };
        pass.set_render_pipeline(&self.pipeline);
        pass.set_bind_group(first_group, scene, &[]);
        let buffers = self.shape.iter().map(|shape| &shape.vertices).chain(&self.records);
        buffers.enumerate().for_each(|(slot, buffer)| pass.set_vertex_buffer(slot, buffer.slice(..)));
        match &self.shape {
            Some(shape) => {
                pass.set_bind_group(first_group + 1, &shape.bindings, &[]);
                pass.set_index_buffer(shape.indices.slice(..), IndexFormat::Uint32);
                pass.draw_indexed(0..shape.index_count, 0, self.instances.clone());
            }
            None => pass.draw(self.vertices.clone(), self.instances.clone()),
        }
    }
}

struct Planner<'a> {
    canvas: &'a Canvas,
    gpu: Gpu<'a>,
    pipelines: &'a mut Pipelines,
    cache: &'a mut PipelineCache,
    meshes: Option<&'a MeshPipeline>,
    shapes: &'a mut Shapes,
    shape_layout: BindGroupLayout,
    instances: Buffer,
}

impl Planner<'_> {
    fn plain(&mut self, kind: Kind, target: Target) -> Option<Draw> {
        let pipeline = self.pipelines.get((kind, target), self.cache, self.meshes)?;
        let is_lit = target.lighting.is_some();
        Some(Draw { pipeline, is_lit, shape: None, records: None, vertices: CORNERS, instances: 0..1 })
    }

    /// A rectangle for each record, or a point for each dot.
    fn each<T: bytemuck::Pod>(&mut self, kind: Kind, target: Target, records: &[T]) -> Option<Draw> {
        if records.is_empty() {
            return None;
        }
        let all = 0..records.len() as u32;
        let (vertices, instances) = if kind == Kind::Dot { (all, 0..1) } else { (CORNERS, all) };
        let records = Some(self.gpu.buffer(records, BufferUsages::VERTEX));
        Some(Draw { records, vertices, instances, ..self.plain(kind, target)? })
    }

    /// `kind_of` is told whether a shape is animated, and whether it is textured.
    fn batches(&mut self, batches: &[Batch], target: Target, kind_of: impl Fn(bool, bool) -> Kind) -> Vec<Draw> {
        let draw = |Batch { shape, instances }: &Batch| {
            let plain = self.plain(kind_of(!shape.frames.is_empty(), shape.texture.is_some()), target)?;
            let shape = Some(self.shapes.get(self.gpu, &self.shape_layout, shape));
            Some(Draw { shape, records: Some(self.instances.clone()), instances: instances.clone(), ..plain })
        };
        batches.iter().filter_map(draw).collect()
    }

    fn in_world(&mut self, target: Target, sees_sky: bool) -> Vec<Draw> {
        let canvas = self.canvas;
        let unlit = Target { lighting: None, ..target };
        let on_relief = canvas.relief.is_some();
        // Solids go first, so the ground is not shaded where they hide it.
        let mut draws = self.batches(&canvas.solids, target, |animated, textured| Kind::Solid { animated, textured });
        draws.extend(self.each(Kind::Dot, target, &canvas.dots));
        draws.extend(self.batches(&canvas.land, target, |_, _| Kind::Land));
        if sees_sky {
            draws.extend(self.plain(Kind::Sky, unlit));
        }
        if canvas.ground.is_some() && !on_relief {
            draws.extend(self.plain(Kind::Meadow, target));
        }
        if canvas.ground.is_some() && target.lighting.is_none() {
            draws.extend(self.batches(&canvas.shadows, target, |animated, _| Kind::Shadow { animated, on_relief }));
        }
        draws.extend(self.each(Kind::GroundMark, unlit, &canvas.marks));
        draws.extend(self.each(Kind::Puff, target, &canvas.puffs));
        draws
    }

    fn casters(&mut self, format: TextureFormat) -> Vec<Draw> {
        let canvas = self.canvas;
        let target = Target { format, samples: 1, is_detailed: false, lighting: None };
        let caster = |animated, textured| Kind::Caster { animated, textured };
        [&canvas.shadows, &canvas.land].into_iter().flat_map(|batches| self.batches(batches, target, caster)).collect()
    }
}

pub(super) fn make_plans(
    cameras: Query<(Entity, &ExtractedView, &Msaa), With<CommandCamera>>,
    shadow_maps: Query<(Entity, &ExtractedView), With<ShadowView>>,
    (canvas, device, queue): (Res<Canvas>, Res<RenderDevice>, Res<RenderQueue>),
    (mut pipelines, mut cache): (ResMut<Pipelines>, ResMut<PipelineCache>),
    (meshes, keys): (Option<Res<MeshPipeline>>, Option<Res<ViewKeyCache>>),
    (mut shapes, mut relief): (Local<Shapes>, Local<Option<UploadedRelief>>),
    mut plans: ResMut<Plans>,
) {
    let gpu = Gpu { device: &device, queue: &queue };
    shapes.drop_unused();
    relief.take_if(|known| !known.is_of(&canvas.relief));
    let relief = relief.get_or_insert_with(|| UploadedRelief::new(gpu, canvas.relief.clone()));
    let scene_layout = cache.get_bind_group_layout(&pipelines.scene_layout);
    let mut planner = Planner {
        canvas: &canvas,
        gpu,
        shape_layout: cache.get_bind_group_layout(&pipelines.shape_layout),
        pipelines: &mut pipelines,
        cache: &mut cache,
        meshes: meshes.as_deref(),
        shapes: &mut shapes,
        instances: gpu.buffer(&canvas.instances, BufferUsages::VERTEX),
    };
    *plans = Plans::default();
    for (camera, view, msaa) in &cameras {
        let key = || keys.as_ref()?.get(&view.retained_view_entity).copied();
        let lighting = if canvas.lighting == Lighting::Lean { None } else { key() };
        let target =
            Target { format: view.target_format, samples: msaa.samples(), is_detailed: canvas.is_detailed, lighting };
        let scene = Scene::new(view, &canvas);
        let on_screen = planner.each(Kind::ScreenMark, Target { lighting: None, ..target }, &canvas.screen_marks);
        let plan = Plan {
            scene: relief.bind(gpu, &scene_layout, &scene.uniform),
            in_world: planner.in_world(target, scene.sees_sky),
            on_screen: on_screen.into_iter().collect(),
        };
        plans.cameras.insert(camera, plan);
    }
    if canvas.lighting != Lighting::Lean
        && let Some((_, first)) = shadow_maps.iter().next()
    {
        let bind = |(map, view)| (map, relief.bind(gpu, &scene_layout, &Scene::new(view, &canvas).uniform));
        plans.shadow_scenes = shadow_maps.iter().map(bind).collect();
        plans.casters = planner.casters(first.target_format);
    }
}
