//! Fingers on a touch screen.

use bevy::input::touch::TouchPhase::{self, Canceled, Ended, Moved, Started};
use bevy::prelude::*;

use super::desk::{Desk, desk};
use crate::game::camera::Rig;

impl Desk {
    fn pixel(&mut self, x: f32, y: f32) -> Vec2 {
        <[f32; 2]>::from(self.at(x, y)).into()
    }

    fn touch(&mut self, id: u64, phase: TouchPhase, position: Vec2) -> &mut Self {
        self.event(TouchInput { phase, position, window: self.window, force: None, id })
    }

    /// The finger rolls a little, as fingers do.
    fn tap_on_map(&mut self, x: f32, y: f32) -> &mut Self {
        let at = self.pixel(x, y);
        self.touch(0, Started, at).touch(0, Moved, at + 7.0).touch(0, Ended, at + 7.0).wait(0.1)
    }
}

#[test]
fn a_finger_boxes_an_army_and_a_tap_sends_it() {
    let (mut desk, _home) = desk();
    let [from, to] = [desk.pixel(51.0, 51.0), desk.pixel(69.0, 69.0)];
    assert_eq!(desk.touch(0, Started, from).touch(0, Moved, to).touch(0, Canceled, to).wait(0.1).selected(), 0);
    assert_eq!(desk.touch(0, Started, from).touch(0, Moved, to).touch(0, Ended, to).wait(1.0).selected(), 100);
    assert_eq!(desk.tap_on_map(75.0, 58.0).wait(12.0).selected(), 100);
    assert!(desk.army().center().distance(Vec2::new(75.0, 58.0)) < 1.0, "{:?}", desk.army());
}

#[test]
fn a_tap_selects_a_soldier_and_a_second_his_regiment() {
    let (mut desk, _home) = desk();
    assert_eq!(desk.tap_on_map(58.0, 63.0).selected(), 1);
    assert_eq!(desk.tap_on_map(58.0, 63.0).selected(), 100);
}

#[test]
fn two_fingers_carry_the_ground_and_give_no_order() {
    let (mut desk, _home) = desk();
    let army = desk.control(KeyCode::KeyA).army();
    let distance = desk.get::<Rig>().distance;
    let middle = desk.pixel(72.0, 60.0);
    let [reach, shift] = [Vec2::new(50.0, 0.0), Vec2::new(-80.0, 30.0)];
    desk.touch(1, Started, middle - reach).touch(2, Started, middle + reach);
    let ends = [middle + shift - 2.0 * reach, middle + shift + 2.0 * reach];
    desk.touch(1, Moved, ends[0]).touch(2, Moved, ends[1]).touch(1, Ended, ends[0]).touch(2, Ended, ends[1]).wait(3.0);
    assert!((desk.get::<Rig>().distance / distance - 0.5).abs() < 0.01);
    assert!(desk.pixel(72.0, 60.0).distance(middle + shift) < 2.0);
    assert_eq!((desk.selected(), desk.army()), (100, army));
}
