//! A game that steps into the player's orders, and the tools for gates, ladders and bridges.

use bevy::camera::primitives::Aabb;
use bevy::prelude::MouseButton::{Left, Right};
use bevy::prelude::*;
use tercio::game::PlayerCommand;
use tercio::prelude::*;
use tercio::sim::{Simulator, UnitEntities, UnitId, apply_now};

use crate::player::Player;

#[derive(Resource, Default)]
struct Heard(Vec<PlayerOrder>);

fn unit(player: &Player, number: u32) -> Entity {
    player.app.world().resource::<UnitEntities>().get(UnitId(number)).unwrap()
}

#[test]
fn every_order_is_heard_and_one_that_is_cancelled_does_nothing() {
    let mut player = Player::new();
    player.app.init_resource::<Heard>().add_observer(|mut order: On<PlayerOrder>, mut heard: ResMut<Heard>| {
        heard.0.push(order.clone());
        order.cancel();
    });
    let before = player.positions();
    player.select_first_group().wait(0.1).drag(Right, &[[20.0, 24.0], [28.0, 24.0]]).wait(0.1);
    player.key(KeyCode::ShiftLeft, true).click(Right, 34.0, 36.0).wait(0.1).key(KeyCode::ShiftLeft, false).wait(0.1);
    player.tap(KeyCode::KeyA).wait(0.1).click(Left, 20.0, 30.0).wait(0.1);
    for key in [KeyCode::KeyH, KeyCode::Space, KeyCode::KeyN, KeyCode::KeyM] {
        player.tap(key).wait(0.1);
    }
    assert_eq!(player.wait(2.0).positions(), before);
    let heard = &player.app.world().resource::<Heard>().0;
    let kinds: Vec<OrderKind> = heard.iter().map(|order| order.kind.clone()).collect();
    use OrderKind::*;
    assert_eq!(kinds, [Move, Follow, AttackMove, Task(tercio::sim::Task::Hold), Reform, Split, Merge]);
    assert!(heard.iter().all(|order| order.units.len() == 4));
    assert!(heard[0].to.unwrap().distance(vec2(20.0, 24.0)) < 0.1 && (heard[0].facing.unwrap() - 90.0).abs() < 1.0);
    assert_eq!((heard[1].queued, heard[1].clicked), (true, Some(unit(&player, 5))));
}

#[test]
fn a_click_on_a_mines_roof_sends_the_worker_to_it_and_the_rest_on() {
    let mut player = Player::new();
    let tall = Aabb::from_min_max(vec3(-1.5, 0.0, -1.5), vec3(1.5, 6.0, 1.5));
    let mine = player.app.world_mut().spawn((Obstacle::Circle(1.5), tall, Transform::from_xyz(20.0, 0.0, 32.0))).id();
    let worker = unit(&player, 0);
    player.app.add_observer(move |mut order: On<PlayerOrder>| {
        if order.clicked == Some(mine) {
            order.divert(|unit| unit == worker, Approach::to(mine));
            order.to = Some(vec2(28.0, 22.0));
        }
    });
    let roof = player.wait(0.2).select_first_group().wait(0.1).pixel_of(vec3(20.0, 5.5, 32.0));
    let positions = player.point_at_pixel(roof).button(Right, true).button(Right, false).wait(8.0).positions();
    assert!(positions[0].distance(vec2(20.0, 32.0)) < 3.5, "{positions:?}");
    assert!(positions[1..4].iter().all(|at| at.distance(vec2(28.0, 22.0)) < 1.5), "{positions:?}");
}

#[test]
fn a_network_can_carry_the_players_commands_as_text() {
    #[derive(Resource, Default)]
    struct Wire(Vec<String>);

    let mut player = Player::new();
    player.app.init_resource::<Wire>().add_observer(|mut sent: On<PlayerCommand>, mut wire: ResMut<Wire>| {
        wire.0.push(serde_json::to_string(&sent.command).unwrap());
        sent.cancel();
    });
    let before = player.positions();
    player.select_first_group().wait(0.1).click(Right, 34.0, 36.0).wait(0.1).click(Right, 15.0, 24.0);
    assert_eq!(player.wait(1.0).positions(), before);
    let world = player.app.world_mut();
    for text in world.remove_resource::<Wire>().unwrap().0 {
        world.resource_mut::<CommandQueue>().send(serde_json::from_str(&text).unwrap());
    }
    player.wait(8.0).assert_first_group_at(15.0, 24.0);
}

#[test]
fn the_player_commands_only_the_team_that_the_game_names() {
    let mut player = Player::new();
    for number in 0..6 {
        let entity = unit(&player, number);
        player.app.world_mut().entity_mut(entity).insert(Unit::default().with_team(1 + number as u8 / 4));
    }
    assert_eq!(player.wait(0.1).drag(Left, &[[23.0, 26.0], [38.0, 40.0]]).selected().len(), 6);
    player.app.insert_resource(PlayerTeam(2));
    assert_eq!(player.selected(), [4, 5]);
    assert!(player.select_first_group().selected().is_empty());
}

#[test]
fn a_gate_and_a_ladder_are_built_demolished_and_undone() {
    let mut player = Player::new();
    let wall = UnitCommand::Block { rect: CellRect::new(18, 0, 2, 64), lasts: None };
    apply_now(player.app.world_mut(), wall).unwrap();
    let count = |player: &mut Player| {
        let state = Simulator::state_of(player.wait(0.3).app.world());
        (state.walls().gates().len(), state.links().count(), state.walls().is_wall(IVec2::new(18, 28)))
    };
    player
        .tap(KeyCode::KeyZ)
        .wait(0.1)
        .click(Left, 19.0, 28.0)
        .wait(0.2)
        .tap(KeyCode::KeyY)
        .wait(0.1)
        .click(Left, 19.0, 38.0);
    assert_eq!(count(&mut player), (1, 1, false));
    player.tap(KeyCode::Escape).wait(0.1).select_first_group().click(Right, 14.0, 32.0).wait(12.0);
    player.assert_first_group_at(14.0, 32.0);
    player.tap(KeyCode::KeyX).wait(0.1).drag(Left, &[[19.0, 28.0], [19.0, 39.0]]);
    assert_eq!(count(&mut player), (0, 0, false));
    player.key(KeyCode::ControlLeft, true);
    for expected in [(1, 1, false), (1, 0, false), (0, 0, true)] {
        assert_eq!(count(player.tap(KeyCode::KeyZ)), expected);
    }
}

#[test]
fn a_bridge_from_bank_to_bank_carries_a_squad_over_a_river() {
    let mut player = Player::new();
    let grid = Grid::new(64, 64).unwrap();
    let river = Heights::from_fn(grid.size(), |at| (0.5 * (at.x - 17.0).abs() - 2.0).min(0.0)).unwrap();
    let terrain = Terrain::flat(&grid).with_heights(river).with_water_level(-0.5).unwrap();
    player.app.insert_resource(Battlefield::new(grid).with_terrain(terrain).unwrap());
    player.wait(0.3).tap(KeyCode::KeyW).wait(0.1).drag(Left, &[[23.0, 28.0], [11.0, 28.0]]).wait(0.2);
    player.tap(KeyCode::Escape).wait(0.1).select_first_group().click(Right, 6.0, 34.0).wait(15.0);
    player.assert_first_group_at(6.0, 34.0);
}
