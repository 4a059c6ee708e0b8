//! The plugins in someone else's game, and on other desktops.

use bevy::camera::RenderTarget;
use bevy::prelude::MouseButton::{Left, Right};
use bevy::prelude::*;
use bevy::window::WindowRef;
use bevy_rapier3d::prelude::*;
use tercio::game::UiCover;
use tercio::prelude::*;

use crate::player::Player;

#[test]
fn a_minimised_window_and_a_pointer_that_has_left_move_no_camera() {
    let mut player = Player::new();
    let window = player.window;
    let before = player.camera();
    let resize = |player: &mut Player, width, height| {
        player.app.world_mut().get_mut::<Window>(window).unwrap().resolution.set(width, height);
        player.wait(1.0).camera()
    };
    resize(player.point_at_pixel(vec2(600.0, 300.0)), 0.0, 0.0);
    assert_eq!(resize(&mut player, 1280.0, 720.0), before);
    player.event(CursorLeft { window }).point_at_pixel(vec2(1279.0, 300.0));
    assert_eq!(player.wait(1.0).camera(), before);
    assert_ne!(player.event(CursorEntered { window }).wait(1.0).camera(), before);
}

#[test]
fn cmd_stands_in_for_ctrl_and_backspace_for_delete() {
    let mut player = Player::new();
    player.key(KeyCode::SuperLeft, true).tap(KeyCode::KeyA).tap(KeyCode::Digit2).key(KeyCode::SuperLeft, false);
    assert_eq!(player.tap(KeyCode::Escape).tap(KeyCode::Digit2).selected().len(), 6);
    assert!(player.tap(KeyCode::Backspace).wait(0.2).positions().is_empty());
    assert_eq!(player.key(KeyCode::SuperLeft, true).tap(KeyCode::KeyZ).wait(0.2).positions().len(), 6);
}

#[test]
fn a_click_on_a_games_own_interface_does_not_kill_the_keys() {
    let mut player = Player::new();
    player.app.world_mut().resource_mut::<UiCover>().rects = vec![Rect::new(0.0, 0.0, 100.0, 100.0)];
    player.point_at_pixel(Vec2::splat(50.0)).button(Left, true).button(Left, false).wait(0.1);
    assert_eq!(player.key(KeyCode::ControlLeft, true).tap(KeyCode::KeyA).selected().len(), 6);
}

#[test]
fn a_right_click_goes_through_a_sensor() {
    let mut player = Player::new();
    player.app.world_mut().spawn((Collider::cuboid(30.0, 5.0, 30.0), Sensor, Transform::from_xyz(32.0, 5.0, 32.0)));
    player.wait(0.3).select_first_group().click(Right, 15.0, 24.0).wait(8.0).assert_first_group_at(15.0, 24.0);
}

#[test]
fn a_second_window_and_an_inactive_camera_are_not_ours() {
    let mut player = Player::new();
    let ours = player.window;
    player.window = player.app.world_mut().spawn(Window::default()).id();
    assert!(player.select_first_group().selected().is_empty());
    let camera = player.camera();
    let [inside, outside] = [vec3(23.0, 0.0, 26.0), vec3(29.0, 0.0, 40.0)].map(|point| player.pixel_of(point));
    let elsewhere = Camera { is_active: false, order: 5, ..default() };
    let target = RenderTarget::Window(WindowRef::Entity(player.window));
    let other = player.app.world_mut().spawn((Camera3d::default(), elsewhere, target, CommandCamera)).id();
    player.window = ours;
    player.wait(0.2).point_at_pixel(inside).button(Left, true).point_at_pixel(outside).button(Left, false);
    assert_eq!(player.selected(), [0, 1, 2, 3]);
    assert_ne!(player.app.world().get::<Transform>(other), Some(&camera));
}

#[test]
fn a_game_adds_rapier_after_our_plugins_and_spawns_its_camera_before_it_runs() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, TercioPlugins, GamePlugins));
    app.add_plugins(RapierPhysicsPlugin::<NoUserData>::default());
    app.world_mut().spawn((Camera3d::default(), CommandCamera));
    app.finish();
    app.update();
    let world = app.world_mut();
    assert_eq!(world.query::<&CommandCamera>().iter(world).count(), 1);
    assert_eq!(world.query::<&RapierContextSimulation>().iter(world).count(), 1);
}
