//! Choosing units: clicks, boxes and control groups, and the rings that show it.

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::camera::Rig;
use super::draw::{Canvas, Mark};
use super::input::{Action, Gesture, InputState, Press, Tool, UiCover};
use super::selectable::Selectable;
use super::view::{Sight, View, body_height, level};
use super::{GameSystems, MapUnits, add_once};
use crate::engine::UnitView;
use crate::sim::{Battlefield, Unit};

const SELECTED: [u8; 4] = [150, 255, 130, 235];
const HOVERED: [u8; 4] = [255, 255, 255, 170];
const BOX_FILL: [u8; 4] = [150, 255, 130, 40];
/// A ring smaller than this many pixels a metre would be lost under its unit, and is not worth drawing by the thousand.
const LEAST_RING_SCALE: f32 = 4.0;

/// Selects units with the pointer and the keyboard, and draws their rings.
#[derive(Debug, Default)]
pub struct SelectionPlugin;

impl Plugin for SelectionPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, super::input::InputPlugin);
        add_once(app, super::draw::DrawPlugin);
        app.init_resource::<Selection>().init_resource::<ControlGroups>().add_message::<SelectionChanged>();
        app.register_type::<SelectionChanged>().register_type::<super::CommandCamera>().register_type::<Selectable>();
        app.add_observer(select_by_gesture).add_observer(select_by_key);
        app.add_systems(Update, (announce.in_set(GameSystems::Respond), draw_selection.in_set(GameSystems::Draw)));
    }
}

/// The units that the player's orders go to.
#[derive(Resource, Debug, Default, Clone, PartialEq)]
pub struct Selection(Vec<Entity>);

impl Selection {
    /// The selected units. Despawned and disabled ones drop out within a frame.
    pub fn units(&self) -> &[Entity] {
        &self.0
    }

    /// Selects exactly these units.
    pub fn set(&mut self, units: impl IntoIterator<Item = Entity>) {
        self.0 = units.into_iter().collect();
        self.0.sort_unstable();
        self.0.dedup();
    }

    /// Whether a unit is selected.
    pub fn contains(&self, unit: Entity) -> bool {
        self.0.binary_search(&unit).is_ok()
    }
}

/// The [`Selection`] is not what it was last frame.
#[derive(Message, Reflect, Debug, Clone)]
#[non_exhaustive]
pub struct SelectionChanged;

#[derive(Resource, Default)]
struct ControlGroups([Vec<Entity>; 10]);

/// Finds units by where they are on screen.
#[derive(SystemParam)]
pub(crate) struct Finder<'w, 's> {
    units: MapUnits<'w, 's>,
    battlefield: Res<'w, Battlefield>,
    transforms: Query<'w, 's, &'static GlobalTransform, With<Unit>>,
}

impl Finder<'_, '_> {
    /// Where each unit stands in the map's space. A game's own entity is at the height that the game gives it.
    fn feet(&self) -> impl Fn(Entity, UnitView) -> Vec3 {
        let frame = self.battlefield.frame();
        let to_map = frame.world_from_map().inverse();
        // In 2D, z is only the order of drawing.
        let has_height = to_map.transform_vector3(Vec3::Y).y > 0.0;
        move |entity, unit| {
            let own = self.transforms.get(entity).ok().filter(|_| has_height);
            let position = self.units.drawn(unit);
            let standing = self.battlefield.terrain().height_for(unit.settings.class, position);
            // A transform that is left at 0, or is at the middle of a standing body, says nothing new.
            let is_own = |height: &f32| {
                *height != 0.0 && !(0.0..body_height(unit.settings.radius)).contains(&(height - standing))
            };
            level(position)
                .with_y(own.map(|at| to_map.transform_point3(at.translation()).y).filter(is_own).unwrap_or(standing))
        }
    }

    fn within(&self, view: &View, rect: Rect) -> impl Iterator<Item = (Entity, Vec3)> {
        let feet = self.feet();
        self.units.selectable().filter_map(move |(entity, unit)| {
            let feet = feet(entity, unit);
            view.touches(rect, feet, unit.settings.radius).then_some((entity, feet))
        })
    }

    /// The unit nearest to the camera of those under a pixel.
    pub fn under(&self, view: &View, pixel: Vec2) -> Option<Entity> {
        let depth = |feet: Vec3| feet.distance_squared(view.eye());
        self.within(view, Rect::from_corners(pixel, pixel))
            .min_by(|a, b| depth(a.1).total_cmp(&depth(b.1)))
            .map(|(entity, _)| entity)
    }

    fn taken_by(&self, view: &View, gesture: &Gesture) -> Vec<Entity> {
        let inside = |rect| self.within(view, rect).map(|(entity, _)| entity);
        if !gesture.is_click() {
            return inside(Rect::from_corners(gesture.from(), gesture.to())).collect();
        }
        let kind = |entity| self.units.get(entity).map(|unit| unit.group);
        match self.under(view, gesture.from()) {
            Some(unit) if gesture.double => inside(view.viewport).filter(|&other| kind(other) == kind(unit)).collect(),
            unit => unit.into_iter().collect(),
        }
    }
}

fn select_by_gesture(gesture: On<Gesture>, sight: Sight, finder: Finder, mut selection: ResMut<Selection>) {
    let Some(view) = sight.view().filter(|_| gesture.uses(Tool::Select)) else { return };
    let before = selection.clone();
    let mut taken = Selection::default();
    taken.set(finder.taken_by(&view, &gesture));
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
    let is_at_hand = |&unit: &Entity| units.get(unit).is_some() && units.is_selectable(unit);
    match press.action {
        Action::SelectAll => selection.set(units.selectable().map(|(entity, _)| entity)),
        Action::Cancel if input.in_dialog => {}
        Action::Cancel if *tool != Tool::Select => *tool = Tool::Select,
        Action::Cancel => selection.set([]),
        Action::Group(digit) => match groups.0.get_mut(usize::from(digit)) {
            Some(group) if press.modifiers.toggle => group.clone_from(&selection.0),
            Some(group) if group.iter().any(is_at_hand) => {
                let kept = if press.modifiers.add { selection.0.clone() } else { Vec::new() };
                selection.set(group.iter().copied().filter(is_at_hand).chain(kept));
            }
            _ => return,
        },
        _ => {}
    }
    let centres = press.action == Action::Centre || matches!(press.action, Action::Group(_)) && press.double;
    if let Some(mut rig) = rig.filter(|_| centres && !selection.0.is_empty()) {
        rig.focus = crate::math::centroid(units.each(&selection.0).map(|unit| unit.body.position));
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
        Some(gesture) => finder.taken_by(&view, gesture),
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
                let radius = (1.35 * unit.settings.radius).max(1.5 / scale);
                canvas.marks.push(
                    Mark::ring(feet.xz(), radius, (0.22 * radius).max(1.2 / scale), color)
                        .raised(feet.y - view.lift(feet.xz()).y),
                );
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
