//! Chooses the lighting, and gives a sun and a sky to a scene that has no light of its own.

use bevy::light::{CascadeShadowConfig, CascadeShadowConfigBuilder};
use bevy::prelude::*;

use super::canvas::{Canvas, Lighting};
use super::quality::Quality;
use crate::game::platform;
use crate::game::view::sight::Sight;
use crate::sim::Battlefield;

/// The same light as `shaders/scene.wgsl` has for the lean lighting, in the map's space and at Bevy's usual exposure.
const TO_SUN: Vec3 = Vec3::new(-0.52, 0.7, 0.49);
const SUN_COLOR: Color = Color::linear_rgb(1.0, 0.88, 0.68);
const SUN_LUX: f32 = 3000.0;
const SKY_COLOR: Color = Color::linear_rgb(0.68, 0.8, 1.0);
const SKY_NITS: f32 = 1150.0;
/// Shadows reach so many times the eye's height and so many metres.
const SHADOW_HEIGHTS: f32 = 2.6;
const SHADOW_METRES: f32 = 70.0;
/// The nearest cascade covers this share of that.
const FIRST_CASCADE_SHARE: f32 = 0.3;

/// Marks the camera that Tercio has made. Only that one gets a sun, since a game's own has its own exposure.
#[derive(Component)]
pub(crate) struct StockCamera;

#[derive(Component)]
struct Sun;

/// Whether the game has ever had a light of its own. A night in which all have gone out must stay dark.
#[derive(Resource, Default)]
struct HasOwnLights(bool);

/// An app with no `PbrPlugin` keeps the lean lighting.
pub(super) fn install(app: &mut App) {
    let can_light = app.is_plugin_added::<bevy::pbr::PbrPlugin>();
    let systems = (notice_lights, choose_lighting, keep_sun.run_if(move || can_light)).chain();
    app.init_resource::<HasOwnLights>().insert_resource(CanLight(can_light));
    app.add_systems(Update, systems.in_set(crate::game::GameSystems::Draw));
}

#[derive(Resource)]
struct CanLight(bool);

type IsLight = Or<(With<DirectionalLight>, With<PointLight>, With<SpotLight>, With<EnvironmentMapLight>)>;

fn notice_lights(
    lights: Query<(), (IsLight, Without<Sun>)>,
    ambient: Query<(), (With<AmbientLight>, Without<StockCamera>)>,
    global: Option<Res<GlobalAmbientLight>>,
    mut has_own: ResMut<HasOwnLights>,
) {
    let is_tuned = global.is_some_and(|light| light.brightness != GlobalAmbientLight::default().brightness);
    has_own.0 |= is_tuned || !lights.is_empty() || !ambient.is_empty();
}

fn choose_lighting(
    (quality, can_light, has_own): (Res<Quality>, Res<CanLight>, Res<HasOwnLights>),
    stock_cameras: Query<(), With<StockCamera>>,
    mut canvas: ResMut<Canvas>,
) {
    canvas.is_detailed = *quality != Quality::Low;
    canvas.lighting = match () {
        () if !(can_light.0 && canvas.is_detailed) => Lighting::Lean,
        () if has_own.0 => Lighting::Game,
        () if stock_cameras.is_empty() => Lighting::Lean,
        () => Lighting::Daylight,
    };
    canvas.has_sky = !stock_cameras.is_empty() && canvas.lighting != Lighting::Game;
}

fn keep_sun(
    (canvas, quality, sight, battlefield): (Res<Canvas>, Res<Quality>, Sight, Res<Battlefield>),
    sun: Option<Single<Entity, With<Sun>>>,
    camera: Single<Entity, With<StockCamera>>,
    mut commands: Commands,
) {
    if canvas.lighting != Lighting::Daylight {
        if let Some(sun) = sun {
            commands.entity(*sun).despawn();
            commands.entity(*camera).remove::<AmbientLight>();
        }
        return;
    }
    let sun = sun.map(Single::into_inner).unwrap_or_else(|| {
        commands.entity(*camera).insert(AmbientLight { color: SKY_COLOR, brightness: SKY_NITS, ..default() });
        let light = DirectionalLight { color: SUN_COLOR, illuminance: SUN_LUX, shadow_maps_enabled: true, ..default() };
        commands.spawn((Sun, light)).id()
    });
    let frame = battlefield.frame();
    let height = sight.view().map_or(0.0, |view| view.eye().y - view.lift(view.eye().xz()).y).max(0.0);
    let transform = Transform::IDENTITY.looking_to(frame.world_from_map().transform_vector3(-TO_SUN), Vec3::Y);
    commands.entity(sun).insert((transform, cascades(height, frame.cell_size(), *quality)));
}

/// From high up nothing is near, so the first cascade starts well below the eye.
fn cascades(height: f32, cell_size: f32, quality: Quality) -> CascadeShadowConfig {
    let nearest = 0.1 + 0.4 * height;
    let furthest = SHADOW_HEIGHTS * height + SHADOW_METRES;
    let builder = CascadeShadowConfigBuilder {
        // WebGL2 has only one.
        num_cascades: if platform::IS_BROWSER { 1 } else { 2 + usize::from(quality == Quality::High) },
        minimum_distance: nearest * cell_size,
        first_cascade_far_bound: nearest.lerp(furthest, FIRST_CASCADE_SHARE) * cell_size,
        maximum_distance: furthest * cell_size,
        ..default()
    };
    builder.build()
}
