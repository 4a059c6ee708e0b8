//! Fingers on a touch screen. One is the select button, and two move the camera.

use bevy::input::touch::TouchPhase;
use bevy::prelude::*;

use super::actions::{Action, Tool};
use super::gestures::{Gesture, Grabbed, Press, Scroll, Tap, UiCover};
use super::state::{DOUBLE_PRESS, InputState};

/// A finger that rolls less far than this many logical pixels has tapped.
const TAP_PIXELS: f32 = 14.0;
/// A second tap is in the same place within this many.
const DOUBLE_TAP_PIXELS: f32 = 40.0;
/// So many lines of the wheel halve the camera's distance.
const LINES_PER_DOUBLING: f32 = 4.27;

pub(super) fn follow_touch(world: &mut World, touch: TouchInput) {
    match touch.phase {
        TouchPhase::Started => put_down(world, touch),
        TouchPhase::Moved => slide(world, touch),
        TouchPhase::Ended | TouchPhase::Canceled => lift(world, touch),
    }
    world.flush();
}

fn put_down(world: &mut World, TouchInput { id, position, .. }: TouchInput) {
    let now = world.get_resource::<Time<Real>>().map_or(default(), Time::elapsed);
    let tool = *world.resource::<Tool>();
    let is_covered = world.resource::<UiCover>().covers(position);
    let mut input = world.resource_mut::<InputState>();
    if is_covered || input.panel.covers(position) {
        return;
    }
    input.fingers.push((id, position));
    let is_alone = input.fingers.len() == 1;
    let is_recent = |&(then, at): &(_, Vec2)| now - then <= DOUBLE_PRESS && at.distance(position) < DOUBLE_TAP_PIXELS;
    let double = input.last_touch.as_ref().is_some_and(is_recent);
    input.last_touch = (is_alone && !double).then_some((now, position));
    let gesture = Gesture { action: Action::Select, tool, modifiers: input.modifiers(), double, trail: vec![position] };
    input.gesture = is_alone.then_some(gesture);
    input.pointer = is_alone.then_some(position);
    if is_alone {
        world.trigger(Press::of(Action::Select));
    }
}

fn slide(world: &mut World, TouchInput { id, position, .. }: TouchInput) {
    let input = world.resource_mut::<InputState>().into_inner();
    let Some(index) = input.fingers.iter().position(|&(own, _)| own == id) else { return };
    let before = std::mem::replace(&mut input.fingers[index].1, position);
    if let Some(gesture) = &mut input.gesture {
        if gesture.trail.len() > 1 || gesture.from().distance(position) > TAP_PIXELS {
            gesture.trail.push(position);
            input.pointer = Some(position);
        }
    } else if let [_, _] = input.fingers[..] {
        let (_, other) = input.fingers[1 - index];
        let [old_span, span] = [before, position].map(|finger| finger.distance(other).max(TAP_PIXELS));
        let at = position.midpoint(other);
        world.trigger(Grabbed(before.midpoint(other), at));
        world.trigger(Scroll { lines: LINES_PER_DOUBLING * (span / old_span).log2(), at });
    }
}

fn lift(world: &mut World, TouchInput { id, phase, .. }: TouchInput) {
    let mut input = world.resource_mut::<InputState>();
    let Some(index) = input.fingers.iter().position(|&(own, _)| own == id) else { return };
    input.fingers.remove(index);
    input.pointer = None;
    match input.gesture.take().filter(|_| phase == TouchPhase::Ended) {
        Some(gesture) if gesture.is_click() && gesture.uses(Tool::Select) => world.trigger(Tap(gesture)),
        Some(gesture) => world.trigger(gesture),
        None => {}
    }
}
