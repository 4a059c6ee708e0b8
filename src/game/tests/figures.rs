//! How a game dresses and hides its units.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;

use super::desk::{Desk, desk_with};
use crate::game::draw::{Canvas, Instance};
use crate::game::render::model::STEPS;
use crate::game::selection::banners::Banners;
use crate::game::{ClipEnded, CommandCamera, NoFigure, UnitClip, UnitTint};
use crate::scenario::Scenario;
use crate::sim::{UnitEntities, UnitId};

const PAIR: &str = "version = 1\nmap.size = [40, 40]\n[[group]]\nname = 'a'\npositions = [[18, 20], [22, 20]]";

fn pair() -> (Desk, tempfile::TempDir, [Entity; 2]) {
    let (desk, home) = desk_with(&Scenario::parse(PAIR, "").unwrap());
    let entities = [0, 1].map(|number| desk.get::<UnitEntities>().get(UnitId(number)).unwrap());
    (desk, home, entities)
}

fn give(desk: &mut Desk, entity: Entity, bundle: impl Bundle) {
    desk.app.world_mut().entity_mut(entity).insert(bundle);
}

fn western_figure(desk: &Desk) -> Option<Instance> {
    desk.get::<Canvas>().figures().into_iter().map(|(_, figure)| figure).find(|figure| figure.position[0] < 20.0)
}

#[test]
fn a_hidden_unit_is_not_drawn_and_cannot_be_selected() {
    let ways: [fn(&mut World, Entity); 3] = [
        |world, unit| _ = world.entity_mut(unit).insert(Visibility::Hidden),
        |world, unit| _ = world.entity_mut(unit).insert(RenderLayers::layer(3)),
        |world, unit| {
            let parent = world.spawn((Transform::IDENTITY, Visibility::Hidden)).id();
            world.entity_mut(unit).insert((Visibility::Inherited, ChildOf(parent)));
        },
    ];
    for hide in ways {
        let (mut desk, _home, [west, _]) = pair();
        assert_eq!(desk.control(KeyCode::KeyA).selected(), 2);
        assert!(western_figure(&desk).is_some() && desk.get::<Banners>().0.len() == 1);
        hide(desk.app.world_mut(), west);
        assert_eq!(desk.wait(0.2).selected(), 1);
        assert!(western_figure(&desk).is_none() && desk.get::<Banners>().0.is_empty());
        assert_eq!(desk.click_on_map(MouseButton::Left, 18.0, 20.0).selected(), 0);
    }
}

#[test]
fn a_camera_sees_the_units_of_its_layers() {
    let (mut desk, _home, [west, _]) = pair();
    let camera = desk.app.world_mut().query_filtered::<Entity, With<CommandCamera>>().single(desk.app.world()).unwrap();
    give(&mut desk, camera, RenderLayers::layer(3));
    give(&mut desk, west, RenderLayers::layer(3));
    assert_eq!(desk.wait(0.2).control(KeyCode::KeyA).selected(), 1);
    assert!(western_figure(&desk).is_some());
}

#[test]
fn a_unit_with_looks_of_its_own_has_no_figure_but_can_be_selected() {
    let (mut desk, _home, [west, east]) = pair();
    give(&mut desk, west, NoFigure);
    give(&mut desk, east, Mesh3d::default());
    assert_eq!(desk.wait(0.2).control(KeyCode::KeyA).selected(), 2);
    assert!(desk.get::<Canvas>().figures().is_empty());
    desk.app.world_mut().entity_mut(west).remove::<NoFigure>().insert(UnitTint(Color::srgb_u8(1, 2, 3)));
    assert_eq!(western_figure(desk.wait(0.2)).unwrap().color[..3], [1, 2, 3]);
}

#[test]
fn a_clip_blends_in_plays_and_ends_unless_it_loops() {
    #[derive(Resource, Default)]
    struct Ends(u32);
    for clip in [UnitClip::once("cheer"), UnitClip::looping("Cheer")] {
        let (mut desk, _home, [west, _]) = pair();
        desk.app.init_resource::<Ends>().add_observer(|_: On<ClipEnded>, mut ends: ResMut<Ends>| ends.0 += 1);
        give(&mut desk, west, clip.clone().blending(0.5));
        let cheering = |desk: &Desk| {
            let figure = western_figure(desk).unwrap();
            if figure.pose[3] >= (5 * (STEPS + 1)) as f32 { figure.blend } else { 0.0 }
        };
        assert!((0.1..0.9).contains(&cheering(desk.wait(0.2))));
        assert_eq!(cheering(desk.wait(0.6)), 1.0);
        assert_eq!(cheering(desk.wait(2.0)), f32::from(clip.repeats));
        assert_eq!(desk.get::<Ends>().0, u32::from(!clip.repeats));
        desk.app.world_mut().entity_mut(west).remove::<UnitClip>();
        assert_eq!(cheering(desk.wait(0.8)), 0.0);
    }
}

#[test]
fn the_camera_tilts_down_to_a_soldiers_height_and_back() {
    let (mut desk, _home, _) = pair();
    let mut height_after = |key: KeyCode| {
        let logical = || bevy::input::keyboard::Key::Dead(None);
        desk.key(key, logical(), true).wait(2.0).key(key, logical(), false).wait(0.1);
        let world = desk.app.world_mut();
        world.query_filtered::<&Transform, With<CommandCamera>>().single(world).unwrap().translation.y
    };
    assert!((1.5..2.0).contains(&height_after(KeyCode::End)));
    assert!(height_after(KeyCode::Home) > 8.0);
}
