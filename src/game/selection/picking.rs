//! Choosing units: clicks, boxes and control groups, and the rings that show it.

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use super::banners::Banners;
use super::finder::Finder;
use super::list::{ControlGroups, Selection};
use crate::game::camera::Rig;
use crate::game::draw::{Canvas, Mark};
use crate::game::input::{Action, Gesture, InputState, Press, Tap, Tool, UiCover};
use crate::game::view::players_units::{PlayerTeam, Selectable};
use crate::game::view::sight::{Sight, View};
use crate::game::{GameSystems, MapUnits, add_once};
use crate::sim::{SavedStateApp, Unit};

/// A pale ring with a dark edge shows on grass, road and water alike.
const SELECTED: [u8; 4] = [255, 250, 190, 255];
const RING_EDGE: [u8; 4] = [16, 28, 12, 170];
const HOVERED: [u8; 4] = [255, 255, 255, 170];
const BOX_FILL: [u8; 4] = [255, 250, 190, 36];
/// A ring has an edge from this many pixels of radius on.
const EDGED_RING_PIXELS: f32 = 6.0;
/// A ring smaller than this many pixels a metre would be lost under its unit, and is not worth drawing by the thousand.
const LEAST_RING_SCALE: f32 = 4.0;

/// Selects units with the pointer and the keyboard, and draws their rings.
#[derive(Debug, Default)]
pub struct SelectionPlugin;

impl Plugin for SelectionPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, crate::game::input::InputPlugin);
        add_once(app, crate::game::draw::DrawPlugin);
        add_once(app, super::tallies::TalliesPlugin);
        app.init_resource::<Banners>();
        app.init_resource::<Selection>().init_resource::<ControlGroups>().add_message::<SelectionChanged>();
        app.register_type::<SelectionChanged>()
            .register_type::<crate::game::CommandCamera>()
            .register_type::<PlayerTeam>()
            .register_type::<Selectable>();
        app.add_kept_component::<Selectable>();
        app.add_observer(select_by_gesture).add_observer(select_by_key).add_observer(read_tap);
        app.add_systems(
            Update,
            (
                (keep_to_the_team, drop_the_unseen, announce).chain().in_set(GameSystems::Respond),
                draw_selection.in_set(GameSystems::Draw),
            ),
        );
    }
}

/// The [`Selection`] is not what it was last frame.
#[derive(Message, Reflect, Debug, Clone)]
#[non_exhaustive]
pub struct SelectionChanged;

fn taken_by(gesture: &Gesture, view: &View, finder: &Finder, banners: &Banners) -> Vec<Entity> {
    if !gesture.is_click() {
        return finder.within(view, Rect::from_corners(gesture.from(), gesture.to())).collect();
    }
    let unit = finder.under(view, gesture.from());
    let of_unit = || Some(finder.units.state().regiment_of(finder.units.get(unit.filter(|_| gesture.double)?)?));
    match banners.at(gesture.from()).or_else(of_unit) {
        Some(regiment) => finder.units.members(regiment).collect(),
        None => unit.into_iter().collect(),
    }
}

/// A tap on the player's own selects it, and one anywhere else is an order.
fn read_tap(tap: On<Tap>, (sight, finder): (Sight, Finder), banners: Res<Banners>, mut commands: Commands) {
    let Some(view) = sight.view() else { return };
    let action = if taken_by(&tap.0, &view, &finder, &banners).is_empty() { Action::Order } else { Action::Select };
    commands.trigger(Gesture { action, ..tap.0.clone() });
}

fn select_by_gesture(
    gesture: On<Gesture>,
    (sight, finder): (Sight, Finder),
    banners: Res<Banners>,
    mut selection: ResMut<Selection>,
) {
    if !gesture.uses(Tool::Select) {
        return;
    }
    let Some(view) = sight.view() else { return };
    let before = selection.clone();
    let mut taken = Selection::default();
    taken.set(taken_by(&gesture, &view, &finder, &banners));
    let both = before.0.iter().chain(&taken.0).copied();
    match gesture.modifiers {
        modifiers if modifiers.toggle => {
            selection.set(both.filter(|&unit| before.contains(unit) != taken.contains(unit)))
        }
        modifiers if modifiers.add => selection.set(both),
        _ => *selection = taken,
    }
}

fn select_by_key(
    press: On<Press>,
    input: Res<InputState>,
    units: MapUnits,
    mut tool: ResMut<Tool>,
    mut selection: ResMut<Selection>,
    mut groups: ResMut<ControlGroups>,
    rig: Option<ResMut<Rig>>,
) {
    let is_at_hand = |&unit: &Entity| units.is_selectable(unit);
    match press.action {
        Action::SelectAll => selection.set(units.selectable().map(|(entity, _)| entity)),
        Action::Cancel if input.in_dialog => {}
        Action::Cancel if *tool != Tool::Select => *tool = Tool::Select,
        Action::Cancel => selection.set([]),
        Action::Group(digit) => match groups.0.get_mut(usize::from(digit)) {
            Some(group) if press.modifiers.toggle => group.clone_from(&selection),
            Some(group) if group.0.iter().any(is_at_hand) => {
                let kept = if press.modifiers.add { selection.0.clone() } else { Vec::new() };
                selection.set(group.0.iter().copied().filter(is_at_hand).chain(kept));
            }
            _ => return,
        },
        _ => {}
    }
    let centres = press.action == Action::Centre || matches!(press.action, Action::Group(_)) && press.double;
    if let Some(mut rig) = rig
        && centres
        && !selection.0.is_empty()
    {
        rig.focus = crate::math::centroid(units.each(&selection.0).map(|unit| unit.body.position()));
    }
}

/// A player who changes sides, or loses a unit to the other side, must not go on commanding it.
fn keep_to_the_team(
    team: If<Res<PlayerTeam>>,
    units: Query<&Unit>,
    retuned: Query<(), Changed<Unit>>,
    mut selection: ResMut<Selection>,
) {
    let is_foreign = |&entity: &Entity| units.get(entity).is_ok_and(|unit| unit.team != team.0.0);
    if (team.is_changed() || !retuned.is_empty()) && selection.0.iter().any(is_foreign) {
        selection.0.retain(|entity| !is_foreign(entity));
    }
}

fn drop_the_unseen(units: MapUnits, mut selection: ResMut<Selection>) {
    let is_unseen = |&entity: &Entity| units.get(entity).is_some_and(|unit| units.unseen.contains(unit.id));
    if !units.unseen.is_empty() && selection.0.iter().any(is_unseen) {
        selection.0.retain(|entity| !is_unseen(entity));
    }
}

fn announce(
    units: Query<(), With<Unit>>,
    (mut gone, mut unmarked): (RemovedComponents<Unit>, RemovedComponents<Selectable>),
    marked: Query<(), With<Selectable>>,
    disabled: Query<(), Added<Disabled>>,
    mut selection: ResMut<Selection>,
    mut announced: Local<Selection>,
    mut changed: MessageWriter<SelectionChanged>,
) {
    if gone.read().count() > 0 || !disabled.is_empty() {
        selection.0.retain(|&unit| units.contains(unit));
    }
    let lost: EntityHashSet = unmarked.read().filter(|&unit| !marked.contains(unit)).collect();
    if !lost.is_empty() {
        selection.0.retain(|unit| !lost.contains(unit));
    }
    if selection.is_changed() && *selection != *announced {
        announced.clone_from(&selection);
        changed.write(SelectionChanged);
    }
}

fn draw_selection(
    sight: Sight,
    finder: Finder,
    input: Res<InputState>,
    cover: Res<UiCover>,
    selection: Res<Selection>,
    mut canvas: ResMut<Canvas>,
) {
    let Some(view) = sight.view() else { return };
    let dragged = input.gesture.as_ref().filter(|gesture| gesture.uses(Tool::Select) && !gesture.is_click());
    let hovered = match dragged {
        Some(gesture) => finder.within(&view, Rect::from_corners(gesture.from(), gesture.to())).collect(),
        None => input.over_world(&cover).and_then(|pixel| finder.under(&view, pixel)).into_iter().collect(),
    };
    for (units, color) in [(&selection.0, SELECTED), (&hovered, HOVERED)] {
        let stride = if units.len() > 20_000 { 7 } else { 1 };
        let feet = finder.feet();
        for (index, (entity, unit)) in
            units.iter().filter_map(|&entity| Some((entity, finder.units.get(entity)?))).enumerate()
        {
            let feet = feet(entity, unit);
            if let Some(scale) = view
                .sees(feet, 2.0 * unit.settings.radius)
                .filter(|&scale| scale > LEAST_RING_SCALE || index % stride == 0)
            {
                let radius = (1.25 * unit.settings.radius).max(1.5 / scale);
                let thickness = (0.2 * radius).max(1.0 / scale);
                let height = feet.y - view.lift(feet.xz()).y;
                // Under a picture the rings take its colours, and so fill it in.
                let tint = if color == SELECTED { unit.tint() } else { None };
                if tint.is_none() && radius * scale > EDGED_RING_PIXELS {
                    canvas.marks.push(
                        Mark::ring(feet.xz(), radius + 0.6 * thickness, 2.2 * thickness, RING_EDGE).raised(height),
                    );
                }
                let color = tint.map_or(color, |[red, green, blue]| [red, green, blue, 255]);
                canvas.marks.push(Mark::ring(feet.xz(), radius, thickness, color).raised(height));
            }
        }
    }
    if let Some(gesture) = dragged {
        let Rect { min, max } =
            Rect::from_corners(gesture.from() - view.viewport.min, gesture.to() - view.viewport.min);
        let edges = [
            (min, Vec2::new(max.x, min.y)),
            (min, Vec2::new(min.x, max.y)),
            (Vec2::new(min.x, max.y), max),
            (Vec2::new(max.x, min.y), max),
        ];
        let rects = edges.map(|(a, b)| (a - 0.75, b + 0.75, SELECTED)).into_iter().chain([(min, max, BOX_FILL)]);
        canvas
            .screen_marks
            .extend(rects.map(|(a, b, color)| Mark::rect(a / view.viewport.size(), b / view.viewport.size(), color)));
    }
}
