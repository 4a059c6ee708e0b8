//! The render world's half: uploads the [`Canvas`] and draws it after Bevy's own opaque meshes.

use std::sync::{Arc, Weak};

use bevy::core_pipeline::core_2d::main_transparent_pass_2d;
use bevy::core_pipeline::core_3d::{main_opaque_pass_3d, main_transparent_pass_3d};
use bevy::core_pipeline::{Core2d, Core2dSystems, Core3d, Core3dSystems};
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::renderer::{RenderContext, RenderDevice, RenderQueue, ViewQuery};
use bevy::render::sync_world::RenderEntity;
use bevy::render::view::{ExtractedView, ViewDepthTexture, ViewTarget};
use bevy::render::{ExtractSchedule, MainWorld, RenderApp};
use rustc_hash::FxHashMap;
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use wgpu::{BindGroup, BindingResource, Buffer, BufferUsages, Device, Queue};

use super::canvas::Batch;
use super::pipelines::{Kind, Pipelines};
use super::{Canvas, HAZE, Relief, Shape, Texture};
use crate::game::view::command_camera::CommandCamera;
use crate::game::view::sight::eye_of;

/// Bevy's `ExtractComponentPlugin` would panic here if the game had spawned its camera already.
fn mark_cameras(cameras: Extract<Query<(RenderEntity, Has<CommandCamera>), With<Camera>>>, mut commands: Commands) {
    for (camera, is_marked) in &cameras {
        if is_marked {
            commands.entity(camera).try_insert(CommandCamera);
        } else {
            commands.entity(camera).try_remove::<CommandCamera>();
        }
    }
}

/// Does nothing in an app that does not render.
pub(super) fn install(app: &mut App) {
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    render_app.init_resource::<Canvas>().add_systems(ExtractSchedule, (take_canvas, mark_cameras));
    render_app.add_systems(
        Core3d,
        draw.after(main_opaque_pass_3d).before(main_transparent_pass_3d).in_set(Core3dSystems::MainPass),
    );
    // Sprites write no depth, so in 2D all this lies on top of them.
    render_app.add_systems(Core2d, draw.after(main_transparent_pass_2d).in_set(Core2dSystems::MainPass));
}

/// Swapping copies nothing, and gives the main world buffers to fill again.
fn take_canvas(mut main_world: ResMut<MainWorld>, mut canvas: ResMut<Canvas>) {
    std::mem::swap(&mut *canvas, &mut *main_world.resource_mut::<Canvas>());
}

struct Uploaded {
    /// Keeps the shape's address, which is the key, from being used again.
    shape: Weak<Shape>,
    vertices: Buffer,
    indices: Buffer,
    bindings: BindGroup,
}

#[derive(Default)]
struct Gpu {
    pipelines: Option<Pipelines>,
    shapes: FxHashMap<usize, Uploaded>,
    relief: Option<(Option<Arc<Relief>>, Buffer)>,
}

fn buffer<T: bytemuck::Pod>(device: &Device, items: &[T], usage: BufferUsages) -> Buffer {
    let contents = if items.is_empty() { &[0; 64] } else { bytemuck::cast_slice(items) };
    device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
}

fn bind(device: &Device, layout: &wgpu::BindGroupLayout, resources: Vec<BindingResource>) -> BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

fn upload(device: &Device, queue: &Queue, pipelines: &Pipelines, shape: &Arc<Shape>) -> Uploaded {
    let white = Texture::white();
    let Texture { levels, sampler } = shape.texture.as_deref().unwrap_or(&white);
    let picture = &levels[0];
    let texels = levels.iter().map(|level| &level.as_raw()[..]).collect::<Vec<_>>().concat();
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: picture.width(), height: picture.height(), depth_or_array_layers: 1 },
        mip_level_count: levels.len() as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let texture = device
        .create_texture_with_data(queue, &descriptor, TextureDataOrder::LayerMajor, &texels)
        .create_view(&default());
    let sampler = device.create_sampler(sampler);
    let frames = buffer(device, &shape.frames, BufferUsages::STORAGE);
    Uploaded {
        shape: Arc::downgrade(shape),
        vertices: buffer(device, &shape.vertices, BufferUsages::VERTEX),
        indices: buffer(device, &shape.indices, BufferUsages::INDEX),
        bindings: bind(
            device,
            &pipelines.shape_layout,
            vec![
                frames.as_entire_binding(),
                BindingResource::TextureView(&texture),
                BindingResource::Sampler(&sampler),
            ],
        ),
    }
}

/// The shader's `Scene`.
fn scene_uniform(view: &ExtractedView, canvas: &Canvas) -> Vec<f32> {
    let clip_from_world =
        view.clip_from_world.unwrap_or_else(|| view.clip_from_view * view.world_from_view.to_matrix().inverse());
    let clip_from_map = clip_from_world * canvas.world_from_map;
    let eye = canvas.world_from_map.inverse().transform_point3(eye_of(&view.world_from_view, &view.clip_from_view));
    let is_parallel = view.clip_from_view.w_axis.w == 1.0;
    let pixels_per_metre_at_one =
        view.viewport.w as f32 * if is_parallel { 1.0 } else { view.clip_from_view.y_axis.y / 2.0 };
    let haze = HAZE.to_linear().to_vec3();
    let map = canvas.ground.unwrap_or_default();
    let inverse_haze_distance = 1.0 / (6.0 * (eye.y - canvas.height_in_view).max(0.0) + 90.0);
    let relief =
        canvas.relief.as_ref().map_or(Vec3::ZERO, |relief| relief.size.as_vec2().extend(1.0 / relief.step as f32));
    let rest = [
        eye.extend(pixels_per_metre_at_one),
        haze.extend(inverse_haze_distance),
        Vec4::new(map.x, map.y, relief.x, relief.y),
        Vec4::X * relief.z,
    ];
    clip_from_map.to_cols_array().into_iter().chain(rest.into_iter().flat_map(|vector| vector.to_array())).collect()
}

fn draw(
    view: ViewQuery<(&ExtractedView, &ViewTarget, &ViewDepthTexture, &Msaa), With<CommandCamera>>,
    (canvas, device, queue): (Res<Canvas>, Res<RenderDevice>, Res<RenderQueue>),
    mut gpu: Local<Gpu>,
    mut context: RenderContext,
) {
    let ((view, target, depth, msaa), device) = (view.into_inner(), device.wgpu_device());
    let Gpu { pipelines, shapes, relief } = &mut *gpu;
    let pipelines = pipelines.get_or_insert_with(|| Pipelines::new(device));
    shapes.retain(|_, uploaded| uploaded.shape.strong_count() > 0);
    for batch in canvas.solids.iter().chain(&canvas.shadows).chain(&canvas.land) {
        shapes
            .entry(Arc::as_ptr(&batch.shape).addr())
            .or_insert_with(|| upload(device, &queue, pipelines, &batch.shape));
    }
    relief.take_if(|(known, _)| known.as_ref().map(Arc::as_ptr) != canvas.relief.as_ref().map(Arc::as_ptr));
    let (_, samples) = relief.get_or_insert_with(|| {
        let samples = canvas.relief.as_ref().map_or(&[][..], |relief| &relief.samples);
        (canvas.relief.clone(), buffer(device, samples, BufferUsages::STORAGE))
    });
    let uniform = buffer(device, &scene_uniform(view, &canvas), BufferUsages::UNIFORM);
    let scene = bind(device, &pipelines.scene_layout, vec![uniform.as_entire_binding(), samples.as_entire_binding()]);
    let instances = buffer(device, &canvas.instances, BufferUsages::VERTEX);

    let mut pass = context.command_encoder().begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("tercio"),
        color_attachments: &[Some(target.get_color_attachment())],
        depth_stencil_attachment: Some(depth.get_attachment(wgpu::StoreOp::Store)),
        ..default()
    });
    let [x, y, width, height] = view.viewport.as_vec4().to_array();
    pass.set_viewport(x, y, width, height, 0.0, 1.0);
    pass.set_bind_group(0, &scene, &[]);
    let mut pipeline = |kind| pipelines.get(device, kind, view.target_format, msaa.samples()).clone();
    let on_relief = canvas.relief.is_some();
    let meadow = (canvas.ground.is_some() && !on_relief).then(|| pipeline(Kind::Ground));
    let dots = (!canvas.dots.is_empty()).then(|| pipeline(Kind::Dot));
    let is_animated = |batch: &Batch| !batch.shape.frames.is_empty();
    let solid = |batch: &Batch| Kind::Solid { animated: is_animated(batch), textured: batch.shape.texture.is_some() };
    let shadow = |batch: &Batch| Kind::Shadow { animated: is_animated(batch), on_relief };
    let mut draw_all = |pass: &mut wgpu::RenderPass, batches: &[Batch], kind_of: &dyn Fn(&Batch) -> Kind| {
        for batch in batches {
            let uploaded = &shapes[&Arc::as_ptr(&batch.shape).addr()];
            pass.set_pipeline(&pipeline(kind_of(batch)));
            pass.set_bind_group(1, &uploaded.bindings, &[]);
            pass.set_vertex_buffer(0, uploaded.vertices.slice(..));
            pass.set_vertex_buffer(1, instances.slice(..));
            pass.set_index_buffer(uploaded.indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..batch.shape.indices.len() as u32, 0, batch.instances.clone());
        }
    };
    // Solids go first, so the ground is not shaded where they hide it.
    draw_all(&mut pass, &canvas.solids, &solid);
    if let Some(dots) = dots {
        pass.set_pipeline(&dots);
        pass.set_vertex_buffer(0, buffer(device, &canvas.dots, BufferUsages::VERTEX).slice(..));
        pass.draw(0..canvas.dots.len() as u32, 0..1);
    }
    draw_all(&mut pass, &canvas.land, &|_| Kind::Land);
    if let Some(meadow) = meadow {
        pass.set_pipeline(&meadow);
        pass.draw(0..4, 0..1);
    }
    if canvas.ground.is_some() {
        draw_all(&mut pass, &canvas.shadows, &shadow);
    }
    for (marks, kind) in [(&canvas.marks, Kind::GroundMark), (&canvas.screen_marks, Kind::ScreenMark)] {
        if !marks.is_empty() {
            pass.set_pipeline(&pipeline(kind));
            pass.set_vertex_buffer(0, buffer(device, marks, BufferUsages::VERTEX).slice(..));
            pass.draw(0..4, 0..marks.len() as u32);
        }
    }
}
