//! An army in a game's own scene: a glTF level under Bevy's sun, lamps and fog. A day takes a minute, and Tab skips half
//! of one. Your soldiers cheer when they arrive, and you see only the townsfolk who are near them.

use std::f32::consts::TAU;

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use tercio::game::{Level, LevelBaked, PanelPlugin, TerrainPlugin, ToolsPlugin, UnitClip, UnitFigure, UnitTint};
use tercio::prelude::*;

const PLAYER: u8 = 1;
const TOWN: u8 = 2;
const DAY_SECONDS: f32 = 60.0;
/// How far a soldier sees at midnight, and at noon.
const SIGHT_METRES: [f32; 2] = [12.0, 26.0];
const NIGHT_SKY: Color = Color::srgb(0.03, 0.05, 0.11);
const DAY_SKY: Color = Color::srgb(0.66, 0.77, 0.86);

/// The share of the day that has passed since sunrise.
#[derive(Resource)]
struct Hour(f32);

impl Hour {
    /// From 0 at night to 1 by day.
    fn daylight(&self) -> f32 {
        (3.0 * (TAU * self.0).sin() + 0.3).clamp(0.0, 1.0)
    }
}

fn main() {
    let game = GamePlugins.build().disable::<TerrainPlugin>().disable::<PanelPlugin>().disable::<ToolsPlugin>();
    App::new()
        .add_plugins((DefaultPlugins, TercioPlugins, game))
        .insert_resource(PlayerTeam(PLAYER))
        .insert_resource(Hour(0.1))
        .add_systems(Startup, set_the_scene)
        .add_systems(Update, (pass_the_day, hide_the_unseen))
        .add_observer(muster)
        .add_observer(|arrived: On<UnitArrived>, mut commands: Commands| {
            commands.entity(arrived.entity).insert(UnitClip::once("Cheer"));
        })
        .run();
}

fn set_the_scene(assets: Res<AssetServer>, mut commands: Commands) {
    let fog = DistanceFog { falloff: FogFalloff::Linear { start: 45.0, end: 130.0 }, ..default() };
    commands.spawn((CommandCamera, Camera3d::default(), Tonemapping::AcesFitted, fog));
    commands.spawn(DirectionalLight { shadow_maps_enabled: true, ..default() });
    for (x, z) in [(0.0, 8.0), (-12.0, -7.0)] {
        let color = Color::srgb(1.0, 0.62, 0.28);
        let lamp = PointLight { color, intensity: 1.6e6, range: 25.0, shadow_maps_enabled: true, ..default() };
        commands.spawn((lamp, Transform::from_xyz(x, 3.5, z)));
    }
    let hamlet = assets.load(GltfAssetLabel::Scene(0).from_asset("models/hamlet.glb"));
    commands.spawn((WorldAssetRoot(hamlet), Level::default()));
}

fn muster(_: On<LevelBaked>, assets: Res<AssetServer>, mut queue: ResMut<CommandQueue>, mut commands: Commands) {
    let soldier = UnitFigure(assets.load("models/soldier.glb"));
    for index in 0..48_u8 {
        let place = Transform::from_xyz(1.3 * f32::from(index % 8) - 4.5, 0.0, 1.3 * f32::from(index / 8) + 11.0);
        commands.spawn((Unit::default().with_team(PLAYER), soldier.clone(), place));
    }
    let townsperson = UnitFigure(assets.load("models/townsperson.glb"));
    for index in 0..40_u8 {
        let home = Vec2::from_angle(2.4 * f32::from(index)) * (2.0 + 0.2 * f32::from(index)) + Vec2::new(3.0, -9.0);
        let unit = Unit::default().with_team(TOWN).with_radius(0.35).with_speed(1.2);
        let tint = UnitTint(Color::hsl(47.0 * f32::from(index) % 360.0, 0.6, 0.55));
        let place = Transform::from_xyz(home.x, 0.0, home.y);
        let entity = commands.spawn((unit, townsperson.clone(), tint, Visibility::Hidden, place)).id();
        queue.send(UnitCommand::order(entity, Task::Patrol(UnitMove::to(home - Vec2::X * 12.0), vec![home])));
    }
}

fn pass_the_day(
    (time, keys): (Res<Time>, Res<ButtonInput<KeyCode>>),
    (mut hour, mut ambient, mut sky): (ResMut<Hour>, ResMut<GlobalAmbientLight>, ResMut<ClearColor>),
    sun: Single<(&mut DirectionalLight, &mut Transform)>,
    mut fog: Single<&mut DistanceFog>,
) {
    let skipped = if keys.just_pressed(KeyCode::Tab) { 0.5 } else { 0.0 };
    hour.0 = (hour.0 + skipped + time.delta_secs() / DAY_SECONDS).fract();
    let daylight = hour.daylight();
    let (mut light, mut transform) = sun.into_inner();
    // The moon takes the sun's way again by night.
    let (rise, east) = (TAU * (hour.0 % 0.5)).sin_cos();
    transform.look_to(-Vec3::new(east, rise + 0.1, 0.4), Vec3::Y);
    light.illuminance = 1100f32.lerp(5000.0, daylight) * (4.0 * rise).min(1.0);
    light.color = Color::srgb(0.55, 0.68, 1.0).mix(&Color::srgb(1.0, 0.95, 0.85), daylight);
    ambient.brightness = 240f32.lerp(900.0, daylight);
    sky.0 = NIGHT_SKY.mix(&DAY_SKY, daylight);
    fog.color = sky.0;
}

/// The fog of war. A hidden unit is not drawn, and cannot be clicked.
fn hide_the_unseen(
    query: UnitQuery,
    hour: Res<Hour>,
    mut townsfolk: Query<(Entity, &Body, &mut Visibility)>,
    bodies: Query<&Body>,
) {
    let sight = SIGHT_METRES[0].lerp(SIGHT_METRES[1], hour.daylight());
    for (entity, body, mut visibility) in &mut townsfolk {
        let watcher = query.nearest_enemy(entity, sight).and_then(|soldier| bodies.get(soldier).ok());
        let is_seen = watcher.is_some_and(|soldier| query.can_see(soldier.position(), body.position()));
        visibility.set_if_neq(if is_seen { Visibility::Inherited } else { Visibility::Hidden });
    }
}
