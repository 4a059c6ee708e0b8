//! Where the planned draws are made among Bevy's own: in its shadow maps, after its opaque meshes, and among sprites.

use bevy::core_pipeline::core_2d::{Transparent2d, main_transparent_pass_2d};
use bevy::core_pipeline::core_3d::{main_opaque_pass_3d, main_transparent_pass_3d};
use bevy::core_pipeline::{Core2d, Core2dSystems, Core3d, Core3dSystems};
use bevy::math::FloatOrd;
use bevy::pbr::{
    LATE_SHADOW_PASS, MeshViewBindGroup, ShadowView, ViewLightEntities, per_view_shadow_pass, shared_shadow_pass,
};
use bevy::prelude::*;
use bevy::render::render_phase::{
    self, DrawError, DrawFunctions, PhaseItemExtraIndex, TrackedRenderPass, ViewSortedRenderPhases,
};
use bevy::render::render_resource::{CachedRenderPipelineId, RenderPassDescriptor, StoreOp};
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::sync_world::MainEntity;
use bevy::render::view::{ExtractedView, ViewDepthTexture, ViewTarget};
use bevy::render::{Render, RenderSystems};

use super::plan::{Draw, Plans};
use crate::game::draw::canvas::Canvas;
use crate::game::view::command_camera::CommandCamera;

type Camera<'w, 's> = ViewQuery<
    'w,
    's,
    (
        Entity,
        &'static ExtractedView,
        &'static ViewTarget,
        &'static ViewDepthTexture,
        Option<&'static MeshViewBindGroup>,
    ),
    With<CommandCamera>,
>;

pub(super) fn install(render_app: &mut SubApp) {
    let shadows = draw_shadow_maps
        .after(per_view_shadow_pass::<LATE_SHADOW_PASS>)
        .after(shared_shadow_pass::<LATE_SHADOW_PASS>)
        .before(Core3dSystems::MainPass);
    let in_3d = draw_in_3d.after(main_opaque_pass_3d).before(main_transparent_pass_3d).in_set(Core3dSystems::MainPass);
    render_app.add_systems(Core3d, (shadows, in_3d));
    render_app.add_systems(Core2d, draw_over_sprites.after(main_transparent_pass_2d).in_set(Core2dSystems::MainPass));
    if let Some(functions) = render_app.world().get_resource::<DrawFunctions<Transparent2d>>() {
        functions.write().add(DrawAmongSprites);
        render_app.add_systems(Render, queue_among_sprites.in_set(RenderSystems::Queue));
    }
}

/// The sun's maps belong to a camera, and each of a lamp's is a view by itself.
fn draw_shadow_maps(
    view: ViewQuery<(Entity, Option<&ViewLightEntities>), Or<(With<CommandCamera>, With<ShadowView>)>>,
    maps: Query<&ShadowView>,
    plans: Res<Plans>,
    mut context: RenderContext,
) {
    let (view, lights) = view.into_inner();
    for entity in lights.map_or(&[view][..], |lights| &lights.lights) {
        let Some((map, scene)) = maps.get(*entity).ok().zip(plans.shadow_scenes.get(entity)) else { continue };
        let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
            label: Some("tercio shadows"),
            depth_stencil_attachment: Some(map.depth_attachment.get_attachment(StoreOp::Store)),
            ..default()
        });
        plans.casters.iter().for_each(|draw| draw.make(&mut pass, scene, None));
    }
}

fn draw_in_3d(camera: Camera, plans: Res<Plans>, context: RenderContext) {
    draw_pass(camera, &plans, context, true);
}

fn draw_over_sprites(camera: Camera, plans: Res<Plans>, context: RenderContext) {
    draw_pass(camera, &plans, context, false);
}

fn draw_pass(camera: Camera, plans: &Plans, mut context: RenderContext, with_world: bool) {
    let (camera, view, target, depth, bindings) = camera.into_inner();
    let Some(plan) = plans.cameras.get(&camera) else { return };
    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("tercio"),
        color_attachments: &[Some(target.get_color_attachment())],
        depth_stencil_attachment: Some(depth.get_attachment(StoreOp::Store)),
        ..default()
    });
    let [x, y, width, height] = view.viewport.as_vec4().to_array();
    pass.set_viewport(x, y, width, height, 0.0, 1.0);
    let in_world: &[Draw] = if with_world { &plan.in_world } else { &[] };
    in_world.iter().chain(&plan.on_screen).for_each(|draw| draw.make(&mut pass, &plan.scene, bindings));
}

/// Sprites are sorted by z and write no depth, so the world is one more item in their order.
fn queue_among_sprites(
    cameras: Query<(Entity, &MainEntity, &ExtractedView), With<CommandCamera>>,
    (canvas, functions): (Res<Canvas>, Res<DrawFunctions<Transparent2d>>),
    mut phases: ResMut<ViewSortedRenderPhases<Transparent2d>>,
) {
    for (camera, &main_entity, view) in &cameras {
        let Some(phase) = phases.get_mut(&view.retained_view_entity) else { continue };
        phase.add_transient(Transparent2d {
            sort_key: FloatOrd(canvas.sprite_z),
            entity: (camera, main_entity),
            pipeline: CachedRenderPipelineId::INVALID,
            draw_function: functions.read().id::<DrawAmongSprites>(),
            batch_range: 0..1,
            extracted_index: usize::MAX,
            extra_index: PhaseItemExtraIndex::None,
            indexed: false,
        });
    }
}

struct DrawAmongSprites;

impl render_phase::Draw<Transparent2d> for DrawAmongSprites {
    fn draw<'w>(
        &mut self,
        world: &'w World,
        pass: &mut TrackedRenderPass<'w>,
        camera: Entity,
        _: &Transparent2d,
    ) -> Result<(), DrawError> {
        if let Some(plan) = world.resource::<Plans>().cameras.get(&camera) {
            plan.in_world.iter().for_each(|draw| draw.make(pass, &plan.scene, None));
        }
        Ok(())
    }
}
