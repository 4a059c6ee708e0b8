//! One test for each control.

use bevy::input::mouse::{MouseScrollUnit, MouseWheel};
use bevy::prelude::MouseButton::{Left, Middle, Right};
use bevy::prelude::*;
use bevy::window::{WindowFocused, WindowResolution};
use leafwing_input_manager::prelude::InputMap;
use tercio::game::{Action, UiCover};
use tercio::prelude::*;
use tercio::sim::Clock;

use crate::player::Player;
use crate::run::{centre, span};

const NOBODY: [u32; 0] = [];

#[test]
fn a_drag_an_order_and_a_click_in_one_frame_all_count_at_any_size_and_scale() {
    for resolution in
        [WindowResolution::new(1280, 720), WindowResolution::new(1500, 1900).with_scale_factor_override(2.0)]
    {
        let mut player = Player::with_window(resolution);
        assert_eq!(player.select_first_group().click(Right, 40.0, 40.0).click(Left, 30.0, 20.0).selected(), NOBODY);
        player.wait(8.0).assert_first_group_at(40.0, 40.0);
    }
}

#[test]
fn a_box_takes_a_unit_by_any_part_of_its_body_and_tells_of_the_change() {
    let mut player = Player::new();
    let head = player.pixel_of(Vec3::new(34.0, 1.7, 32.0));
    assert_eq!(
        player.point_at_pixel(head - 30.0).button(Left, true).point_at_pixel(head).button(Left, false).selected(),
        [4]
    );
    assert_eq!(player.app.world().resource::<Messages<SelectionChanged>>().len(), 1);
}

#[test]
fn a_box_never_takes_a_unit_behind_the_camera() {
    let mut player = Player::new();
    player
        .key(KeyCode::PageUp, true)
        .wait(3.0)
        .key(KeyCode::PageUp, false)
        .key(KeyCode::ArrowUp, true)
        .wait(4.0)
        .key(KeyCode::ArrowUp, false)
        .wait(0.1);
    assert!(player.camera().translation.z < 25.0);
    assert_eq!(
        player
            .point_at_pixel(Vec2::splat(-9e3))
            .button(Left, true)
            .point_at_pixel(Vec2::splat(9e3))
            .button(Left, false)
            .selected(),
        NOBODY
    );
}

#[test]
fn clicks_select_add_toggle_and_clear() {
    let mut player = Player::new();
    let pixel = player.pixel_of(Vec3::new(26.0, 0.5, 29.0));
    assert_eq!(
        player.point_at_pixel(pixel).button(Left, true).point_at_pixel(pixel + 3.0).button(Left, false).selected(),
        [0]
    );
    assert_eq!(
        player.key(KeyCode::ShiftLeft, true).click(Left, 34.0, 32.0).key(KeyCode::ShiftLeft, false).selected(),
        [0, 4]
    );
    assert_eq!(
        player.key(KeyCode::ControlLeft, true).select_first_group().key(KeyCode::ControlLeft, false).selected(),
        [1, 2, 3, 4]
    );
    assert_eq!(player.tap(KeyCode::Escape).selected(), NOBODY);
    assert_eq!(player.click(Left, 34.0, 36.0).click(Left, 34.0, 36.0).selected(), [4, 5]);
    assert_eq!(
        player.key(KeyCode::ControlRight, true).tap(KeyCode::KeyA).key(KeyCode::ControlRight, false).selected().len(),
        6
    );
}

#[test]
fn control_groups_set_recall_and_centre() {
    let mut player = Player::new();
    player
        .select_first_group()
        .key(KeyCode::ControlLeft, true)
        .key(KeyCode::Digit1, true)
        .click(Left, 10.0, 20.0)
        .tap(KeyCode::Escape);
    assert_eq!(
        player.key(KeyCode::ControlLeft, false).wait(0.2).key(KeyCode::Digit1, false).selected(),
        NOBODY,
        "releasing Ctrl first recalls"
    );
    assert_eq!(player.tap(KeyCode::Digit1).selected(), [0, 1, 2, 3]);
    assert_eq!(player.camera().translation.x, 32.0);
    assert_eq!(player.tap(KeyCode::Digit1).wait(0.1).camera().translation.x, 26.0);
    assert_eq!(player.click(Left, 34.0, 32.0).tap(KeyCode::KeyC).wait(0.1).camera().translation.x, 34.0);
}

#[test]
fn a_right_drag_sets_the_facing_but_a_wobble_does_not() {
    for (end, facing) in [([40.0, 45.0], Vec2::Y), ([40.0, 33.9], Vec2::X)] {
        let mut player = Player::new();
        player.select_first_group().drag(Right, &[[40.0, 33.5], end]).wait(9.0).assert_first_group_at(40.0, 33.5);
        assert!(player.bodies()[0].heading().distance(facing) < 0.05);
    }
}

#[test]
fn a_click_on_a_wall_lands_on_the_wall_not_behind_it() {
    let mut player = Player::new();
    let top = player.pixel_of(Vec3::new(46.0, 2.1, 18.2));
    assert!(!player.tap(KeyCode::KeyX).point_at_pixel(top).button(Left, true).button(Left, false).is_solid(46, 19));
}

#[test]
fn units_spread_along_a_freehand_line() {
    let mut player = Player::new();
    player
        .select_first_group()
        .key(KeyCode::AltLeft, true)
        .drag(Right, &[[20.0, 20.0], [32.0, 20.0], [32.0, 26.0]])
        .wait(9.0);
    for place in [[20.0, 20.0], [26.0, 20.0], [32.0, 20.0], [32.0, 26.0]] {
        assert!(player.positions().iter().any(|at| at.distance(place.into()) < 0.2), "nobody at {place:?}");
    }
}

#[test]
fn shift_queues_an_order() {
    let mut player = Player::new();
    player
        .select_first_group()
        .click(Right, 15.0, 33.5)
        .key(KeyCode::ShiftLeft, true)
        .click(Right, 15.0, 20.0)
        .wait(2.0);
    assert!((centre(&player.positions()[..4]).y - 33.5).abs() < 0.3);
    player.wait(8.0).assert_first_group_at(15.0, 20.0);
}

#[test]
fn stop_and_hold_halt_the_selection() {
    for key in [KeyCode::KeyS, KeyCode::KeyH] {
        let mut player = Player::new();
        player.select_first_group().click(Right, 10.0, 33.0).wait(1.0).tap(key).wait(5.0);
        assert!((21.0..24.0).contains(&centre(&player.positions()[..4]).x));
    }
}

#[test]
fn a_patrol_goes_there_and_back() {
    let mut player = Player::new();
    player.select_first_group().tap(KeyCode::KeyP).click(Left, 12.0, 33.5);
    let track: Vec<f32> =
        (0..100).map(|_| centre(&player.wait(0.1).positions()[..4]).x).skip_while(|&x| x > 14.0).collect();
    assert!(track.iter().any(|&x| x > 24.0) && player.selected().len() == 4);
}

#[test]
fn space_reforms_every_regiment_where_it_stands() {
    let mut player = Player::new();
    let positions = player.tap(KeyCode::Space).wait(6.0).positions();
    assert!(span(&positions[..4]).distance(Vec2::new(3.6, 0.0)) < 0.05);
    assert!(centre(&positions[4..]).distance(Vec2::new(34.0, 34.0)) < 0.05);
    player.assert_first_group_at(26.0, 33.5);
}

#[test]
fn walls_are_painted_and_obstacles_clear_themselves() {
    let mut player = Player::new();
    assert!(player.tap(KeyCode::KeyB).drag(Left, &[[15.0, 22.0], [30.0, 22.0]]).is_solid(22, 22));
    assert!(player.tap(KeyCode::KeyO).click(Left, 42.0, 40.0).is_solid(42, 40));
    assert!(!player.wait(10.0).is_solid(42, 40));
    assert_eq!(
        player.click(Right, 1.0, 1.0).select_first_group().selected().len(),
        4,
        "a right click puts the tool down"
    );
}

#[test]
fn units_are_added_removed_and_lifted() {
    let mut player = Player::new();
    assert_eq!(player.select_first_group().tap(KeyCode::Delete).wait(0.2).positions().len(), 2);
    assert!(
        player.tap(KeyCode::KeyG).drag(Left, &[[34.0, 32.0], [20.0, 20.0]]).wait(0.2).positions()[0]
            .distance(Vec2::splat(20.0))
            < 0.5
    );
    assert!(player.wait(7.0).positions().iter().all(|at| (at.x - 34.0).abs() < 0.01), "it runs back");
    assert_eq!(player.tap(KeyCode::KeyU).click(Left, 45.0, 40.0).wait(0.2).positions().len(), 27);
}

#[test]
fn the_hero_follows_the_keys_and_stops_with_them() {
    let mut player = Player::new();
    let reached = player.key(KeyCode::KeyL, true).wait(2.0).key(KeyCode::KeyL, false).wait(2.0).positions()[4];
    assert!(reached.distance(Vec2::new(42.0, 32.0)) < 1.0 && player.wait(1.0).positions()[4] == reached);
}

#[test]
fn pause_step_and_speed_rule_the_clock() {
    let mut player = Player::new();
    let mut ticks_after = |key| {
        let before = player.tap(key).wait(0.1).app.world().resource::<Clock>().tick();
        player.wait(1.0).app.world().resource::<Clock>().tick() - before
    };
    assert_eq!([KeyCode::F2, KeyCode::Period].map(&mut ticks_after), [0, 1]);
    for (key, ticks) in [(KeyCode::F2, 30), (KeyCode::Minus, 15), (KeyCode::Equal, 30)] {
        assert!(ticks_after(key).abs_diff(ticks) <= 1);
    }
}

#[test]
fn the_camera_zooms_towards_the_pointer_pans_and_turns() {
    let (mut player, spot) = (Player::new(), Vec3::new(40.0, 0.0, 25.0));
    let (pixel, height, window) = (player.pixel_of(spot), player.camera().translation.y, player.window);
    player
        .point_at_pixel(pixel)
        .event(MouseWheel {
            unit: MouseScrollUnit::Line,
            x: 0.0,
            y: 4.0,
            window,
            phase: bevy::input::touch::TouchPhase::Moved,
        })
        .wait(0.1);
    assert!(player.pixel_of(spot).distance(pixel) < 0.5 && player.camera().translation.y < 0.6 * height);
    player.button(Middle, true).point_at_pixel(pixel + 50.0).button(Middle, false).wait(0.1);
    assert!(player.pixel_of(spot).distance(pixel + 50.0) < 0.5);
    let before = player.camera().translation.x;
    assert!(
        player.point_at_pixel(Vec2::new(1279.0, 300.0)).wait(0.3).camera().translation.x > before + 3.0,
        "edge scrolling"
    );
    assert!(player.key(KeyCode::KeyE, true).wait(0.5).camera().forward().x > 0.3);
}

#[test]
fn the_panel_keeps_its_gestures_and_typing_triggers_no_hotkey() {
    let mut player = Player::new();
    let corner = player.pixel_of(Vec3::new(23.0, 0.0, 26.0));
    player.app.world_mut().resource_mut::<UiCover>().rects = vec![Rect::from_center_size(corner, Vec2::splat(20.0))];
    let before = player.positions();
    assert_eq!(player.select_first_group().tap(KeyCode::Space).selected(), NOBODY);
    assert_eq!(player.wait(1.0).positions(), before);
}

#[test]
fn losing_focus_ends_a_drag_and_lets_go_of_the_keys() {
    let mut player = Player::new();
    let window = player.window;
    player
        .key(KeyCode::ArrowLeft, true)
        .point(23.0, 26.0)
        .button(Left, true)
        .point(29.0, 40.0)
        .event(WindowFocused { window, focused: false });
    assert_eq!(player.button(Left, false).wait(1.0).selected(), NOBODY);
    assert_eq!(player.camera().translation.x, 32.0);
}

#[test]
fn the_table_decides_what_a_key_does() {
    let mut player = Player::new();
    player
        .app
        .world_mut()
        .query::<&mut InputMap<Action>>()
        .single_mut(player.app.world_mut())
        .unwrap()
        .insert(Action::SelectAll, KeyCode::F9);
    assert_eq!(player.tap(KeyCode::F9).selected().len(), 6);
}

#[test]
fn each_plugin_takes_input_alone_and_leaves_the_simulation_working() {
    use tercio::game::*;
    let plugins: [fn(&mut App) -> &mut App; 8] = [
        |app| app.add_plugins(SelectionPlugin),
        |app| app.add_plugins(OrdersPlugin),
        |app| app.add_plugins(RegimentsPlugin),
        |app| app.add_plugins(ToolsPlugin),
        |app| app.add_plugins(OverlaysPlugin),
        |app| app.add_plugins(CameraPlugin),
        |app| app.add_plugins(PanelPlugin),
        |app| app.add_plugins(UnitsPlugin::default()),
    ];
    for add in plugins {
        let mut app = App::new();
        let window = add(app.add_plugins((MinimalPlugins, TercioPlugins)))
            .world_mut()
            .spawn((Window::default(), bevy::window::PrimaryWindow))
            .id();
        let unit = app.world_mut().spawn((Unit::default(), Transform::from_xyz(5.0, 0.0, 5.0))).id();
        app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(std::time::Duration::from_millis(100)));
        let mut player = Player { app, window };
        player
            .point_at_pixel(Vec2::ONE)
            .button(Right, true)
            .button(Right, false)
            .button(Left, true)
            .button(Left, false)
            .tap(KeyCode::Space)
            .wait(0.3);
        let goal = Vec2::new(12.0, 9.0);
        player.app.world_mut().resource_mut::<CommandQueue>().send(UnitCommand::order(unit, UnitMove::to(goal)));
        assert_eq!(player.wait(5.0).app.world().get::<Transform>(unit).unwrap().translation.xz(), goal);
    }
}

fn entity_of(player: &mut Player, number: u32) -> Entity {
    let mut units = player.app.world_mut().query::<(Entity, &tercio::sim::UnitId)>();
    units.iter(player.app.world()).find(|(_, id)| id.0 == number).unwrap().0
}

#[test]
fn only_marked_units_can_be_selected_even_once_they_are_all_dead() {
    let mut player = Player::new();
    let [first, second] = [1, 2].map(|number| entity_of(&mut player, number));
    for unit in [first, second] {
        player.app.world_mut().entity_mut(unit).insert(Selectable);
    }
    assert_eq!(player.wait(0.1).select_first_group().selected(), [1, 2]);
    player.app.world_mut().entity_mut(first).remove::<Selectable>();
    assert_eq!(player.selected(), [2]);
    player.app.world_mut().despawn(second);
    assert!(player.select_first_group().selected().is_empty());
    assert!(player.key(KeyCode::ControlLeft, true).tap(KeyCode::KeyA).selected().is_empty());
}

#[test]
fn a_unit_is_selected_at_the_height_that_its_game_gives_it() {
    let mut player = Player::new();
    let aloft = Vec3::new(38.0, 12.0, 40.0);
    player.app.world_mut().spawn((Unit::default(), Transform::from_translation(aloft)));
    assert!(player.wait(0.2).click(MouseButton::Left, aloft.x, aloft.z).selected().is_empty());
    let pixel = player.pixel_of(aloft + Vec3::Y);
    assert_eq!(
        player.point_at_pixel(pixel).button(MouseButton::Left, true).button(MouseButton::Left, false).selected(),
        [6]
    );
}

#[test]
fn the_player_selects_and_orders_on_a_map_that_is_centred_and_scaled() {
    let mut player = Player::new();
    player.app.insert_resource(Battlefield::new(Grid::new(64, 64).unwrap()).centred().with_cell_size(0.5));
    assert_eq!(player.wait(0.5).drag(MouseButton::Left, &[[-4.5, -3.0], [-1.5, 4.0]]).selected(), [0, 1, 2, 3]);
    player.click(MouseButton::Right, 5.0, -2.0).wait(10.0).assert_first_group_at(5.0, -2.0);
}

/// The ground rises by 0.5 for each metre eastwards from x = 36.
fn on_a_hillside() -> Player {
    let mut player = Player::new();
    let grid = Grid::new(64, 64).unwrap();
    let heights = Heights::from_fn(grid.size(), |at| 20.0 + 0.5 * (at.x - 36.0).max(0.0)).unwrap();
    let terrain = Terrain::flat(&grid).with_heights(heights);
    player.app.insert_resource(Battlefield::new(grid).with_terrain(terrain).unwrap());
    player.wait(3.0);
    player
}

#[test]
fn a_box_takes_units_on_high_ground_and_a_right_click_hits_the_hillside() {
    let mut player = on_a_hillside();
    assert_eq!(player.select_first_group().selected(), [0, 1, 2, 3]);
    player.click(MouseButton::Right, 52.0, 26.0).wait(12.0).assert_first_group_at(52.0, 26.0);
    let mut colliders = player.app.world_mut().query::<&bevy_rapier3d::prelude::Collider>();
    assert!(colliders.iter(player.app.world()).any(|collider| collider.as_heightfield().is_some()));
}

#[test]
fn tools_paint_raise_lower_and_smooth_the_ground_under_the_pointer() {
    let mut player = on_a_hillside();
    let terrain = |player: &mut Player| player.wait(0.3).app.world().resource::<Battlefield>().terrain().clone();
    player.tap(KeyCode::KeyT).drag(MouseButton::Left, &[[40.0, 30.0], [54.0, 30.0]]);
    assert_eq!([30, 40].map(|y| terrain(&mut player).kind_at(IVec2::new(50, y)).to_owned()), ["road", "grass"]);
    let height = |player: &mut Player| terrain(player).height_at(vec2(16.0, 30.0)) - 20.0;
    let raised = height(player.tap(KeyCode::KeyR).click(MouseButton::Left, 16.0, 30.0));
    let smoothed = height(player.tap(KeyCode::KeyV).click(MouseButton::Left, 16.0, 30.0));
    let lowered = height(player.tap(KeyCode::KeyF).click(MouseButton::Left, 16.0, 30.0));
    assert!(
        raised > 0.8 && (0.3..raised - 0.1).contains(&smoothed) && lowered < 0.0,
        "{raised}, {smoothed}, {lowered}"
    );
}

#[test]
fn the_camera_stays_above_a_hill_behind_it() {
    let mut player = on_a_hillside();
    player.app.world_mut().resource_mut::<CommandQueue>().send(UnitCommand::Raise {
        at: vec2(32.0, 64.0),
        radius: 25.0,
        by: 90.0,
    });
    let eye = player.wait(1.0).camera().translation;
    assert!(eye.y >= player.app.world().resource::<Battlefield>().surface_at(eye.xz()).y + 1.9, "{eye}");
}
