//! The sandbox: building and demolishing, shaping the ground, adding, removing and lifting units, the hero, and the clock.

use bevy::prelude::*;

use super::camera::Rig;
use super::commander::Commander;
use super::draw::{Canvas, Mark};
use super::input::{Action, Gesture, InputState, Press, Tool, UiCover};
use super::selection::{Finder, Selection};
use super::view::{Sight, View};
use super::{GameSystems, Notices, add_once};
use crate::map::CellRect;
use crate::sim::{Clock, Command, CommandQueue, Task};

pub(crate) const SPEEDS: (f32, f32) = (0.125, 8.0);
/// The group that the hero keys steer, unless one unit is selected.
const HERO_GROUP: &str = "hero";
/// A stroke raises the ground at points this many radii apart, each by so many radii.
const DAB_SPACING: f32 = 0.5;
const RISE_PER_DAB: f32 = 0.15;
const BUILD: [u8; 4] = [255, 255, 255, 130];
const DESTROY: [u8; 4] = [255, 90, 60, 150];

/// Tools that change the battlefield, keys that steer a hero, and keys for pause and speed.
#[derive(Debug, Default)]
pub struct ToolsPlugin;

impl Plugin for ToolsPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, super::input::InputPlugin);
        add_once(app, super::commander::CommanderPlugin);
        add_once(app, super::draw::DrawPlugin);
        app.init_resource::<ToolSettings>()
            .init_resource::<Lifted>()
            .init_resource::<Selection>()
            .init_resource::<Notices>();
        app.add_observer(use_keys).add_observer(pick_up).add_observer(use_tool);
        app.add_systems(Update, (steer_hero.in_set(GameSystems::Respond), draw_tool.in_set(GameSystems::Draw)));
    }
}

#[derive(Resource, Debug)]
pub(crate) struct ToolSettings {
    pub brush_cells: i32,
    pub obstacle_seconds: f32,
    pub recruits: u32,
    /// What the paint tool lays, and the radius of all the tools for the ground.
    pub ground: String,
    pub ground_radius: f32,
}

impl Default for ToolSettings {
    fn default() -> Self {
        Self { brush_cells: 2, obstacle_seconds: 10.0, recruits: 25, ground: "road".into(), ground_radius: 6.0 }
    }
}

/// The unit that was under the pointer when the lift tool was pressed.
#[derive(Resource, Default)]
struct Lifted(Option<Entity>);

fn use_keys(
    press: On<Press>,
    selection: Res<Selection>,
    mut tool: ResMut<Tool>,
    mut clock: ResMut<Clock>,
    mut queue: ResMut<CommandQueue>,
) {
    match press.action {
        Action::Use(picked) if picked != Tool::Patrol => *tool = if *tool == picked { Tool::Select } else { picked },
        Action::Remove if !selection.units().is_empty() => {
            queue.send(Command::Remove(selection.units().to_vec().into()))
        }
        Action::Pause => clock.paused = !clock.paused,
        Action::Step => {
            clock.paused = true;
            clock.step();
        }
        Action::Faster => clock.speed = (clock.speed * 2.0).min(SPEEDS.1),
        Action::Slower => clock.speed = (clock.speed / 2.0).max(SPEEDS.0),
        _ => {}
    }
}

fn pick_up(
    press: On<Press>,
    input: Res<InputState>,
    tool: Res<Tool>,
    sight: Sight,
    finder: Finder,
    mut lifted: ResMut<Lifted>,
) {
    if press.action == Action::Select && *tool == Tool::Lift {
        lifted.0 = sight.view().zip(input.pointer).and_then(|(view, pixel)| finder.under(&view, pixel));
    }
}

/// The cells that a tool covers along some pixels, as few rectangles as is easy.
fn painted(tool: Tool, trail: &[Vec2], settings: &ToolSettings, sight: &Sight) -> Vec<CellRect> {
    let Some(view) = sight.view() else { return Vec::new() };
    let (trail, side) = match tool {
        Tool::Wall => (trail, settings.brush_cells),
        Tool::Demolish => (trail, settings.brush_cells + 2),
        Tool::Paint => (trail, settings.ground_radius as i32),
        Tool::Obstacle => (&trail[trail.len() - 1..], settings.brush_cells + 2),
        _ => return Vec::new(),
    };
    let locate =
        |&pixel: &Vec2| if tool == Tool::Demolish { sight.pick(pixel).unwrap_or_default() } else { view.ground(pixel) };
    let points: Vec<Vec2> = trail.iter().take(1).chain(trail).map(locate).collect();
    let mut rects: Vec<CellRect> = Vec::new();
    for leg in points.windows(2) {
        let steps = (2.0 * leg[0].distance(leg[1])).ceil().max(1.0);
        for step in 0..=steps as u32 {
            let corner = (leg[0].lerp(leg[1], step as f32 / steps) - side as f32 / 2.0).round().as_ivec2();
            let dab = CellRect::new(corner.x, corner.y, side, side);
            match rects.last_mut() {
                Some(last) if last.union(dab).size().min_element() == side => *last = last.union(dab),
                _ => rects.push(dab),
            }
        }
    }
    rects
}

/// The middles of the circles that a tool for heights works on along some pixels.
fn dabs(tool: Tool, trail: &[Vec2], radius: f32, view: &View) -> Vec<Vec2> {
    let mut dabs: Vec<Vec2> = Vec::new();
    for &pixel in trail.iter().filter(|_| matches!(tool, Tool::Raise | Tool::Lower | Tool::Smooth)) {
        let point = view.ground(pixel);
        dabs.extend(dabs.is_empty().then_some(point));
        while let Some(&last) = dabs.last().filter(|last| last.distance(point) >= DAB_SPACING * radius) {
            dabs.push(last.move_towards(point, DAB_SPACING * radius));
        }
    }
    dabs
}

fn use_tool(
    gesture: On<Gesture>,
    sight: Sight,
    settings: Res<ToolSettings>,
    mut lifted: ResMut<Lifted>,
    mut commander: Commander,
) {
    let Some(view) = sight.view().filter(|_| gesture.action == Action::Select) else { return };
    let at = commander.battlefield.clamp(view.ground(gesture.to()));
    for rect in painted(gesture.tool, &gesture.trail, &settings, &sight) {
        let lasts = (gesture.tool == Tool::Obstacle).then_some(settings.obstacle_seconds);
        commander.send(match gesture.tool {
            Tool::Demolish => Command::Clear(rect),
            Tool::Paint => Command::Paint { rect, kind: settings.ground.clone() },
            _ => Command::Block { rect, lasts },
        });
    }
    let radius = settings.ground_radius;
    for at in dabs(gesture.tool, &gesture.trail, radius, &view) {
        commander.send(match gesture.tool {
            Tool::Raise => Command::Raise { at, radius, by: RISE_PER_DAB * radius },
            Tool::Lower => Command::Raise { at, radius, by: -RISE_PER_DAB * radius },
            _ => Command::Smooth { at, radius },
        });
    }
    if gesture.tool == Tool::Recruit {
        let groups = &commander.units.state().groups;
        let selected = commander.units.each(commander.selection.units()).next();
        let group = selected.map(|unit| groups.at(unit.group)).or(groups.0.first());
        let group = group.map_or("units".into(), |group| group.name.clone());
        commander.recruit(group, settings.recruits, at, None);
    }
    if let Some(unit) = lifted.0.take().filter(|_| gesture.tool == Tool::Lift && !gesture.is_click()) {
        commander.send(Command::Place { unit: unit.into(), to: at });
    }
}

fn draw_tool(
    sight: Sight,
    (input, cover): (Res<InputState>, Res<UiCover>),
    tool: Res<Tool>,
    settings: Res<ToolSettings>,
    lifted: Res<Lifted>,
    mut canvas: ResMut<Canvas>,
) {
    let gesture = input.gesture.as_ref().filter(|gesture| gesture.uses(*tool));
    let Some(trail) =
        gesture.map(|gesture| gesture.trail.clone()).or(input.over_world(&cover).map(|pixel| vec![pixel]))
    else {
        return;
    };
    let Some(view) = sight.view().filter(|_| *tool != Tool::Select) else { return };
    let color = if *tool == Tool::Demolish { DESTROY } else { BUILD };
    canvas.marks.extend(
        painted(*tool, &trail, &settings, &sight)
            .iter()
            .map(|rect| Mark::rect(rect.min.as_vec2(), rect.max.as_vec2(), color)),
    );
    let dabs = dabs(*tool, &trail, settings.ground_radius, &view);
    canvas.marks.extend(dabs.into_iter().map(|at| Mark::ring(at, settings.ground_radius, 0.2, BUILD)));
    let at = view.ground(trail[trail.len() - 1]);
    match *tool {
        Tool::Recruit => canvas.marks.push(Mark::ring(at, 0.7 * (settings.recruits as f32).sqrt(), 0.15, BUILD)),
        Tool::Lift if lifted.0.is_some() && gesture.is_some() => {
            canvas.marks.extend([Mark::line(view.ground(trail[0]), at, 0.1, BUILD), Mark::ring(at, 0.6, 0.6, BUILD)])
        }
        Tool::Lift | Tool::Patrol => canvas.marks.push(Mark::ring(at, 0.8, 0.15, BUILD)),
        _ => {}
    }
}

fn steer_hero(
    input: Res<InputState>,
    sight: Sight,
    rig: Option<ResMut<Rig>>,
    mut commander: Commander,
    mut steered: Local<Option<(Entity, Vec2)>>,
) {
    let direction =
        sight.view().map_or(Vec2::ZERO, |view| view.along_ground(input.direction(Action::Hero)).normalize_or_zero());
    if direction == Vec2::ZERO {
        if let Some((hero, _)) = steered.take() {
            commander.order(vec![hero], Task::Stop, false);
        }
        return;
    }
    let heroes = commander.units.state().groups.find(HERO_GROUP);
    let named = || commander.units.selectable().find(|(_, unit)| Some(unit.group) == heroes).map(|(entity, _)| entity);
    let selected = commander.selection.units();
    let hero =
        steered.map(|(hero, _)| hero).or(selected.first().copied().filter(|_| selected.len() == 1)).or_else(named);
    let Some(hero) = hero.or(selected.first().copied()) else { return };
    if steered.is_none_or(|(_, last)| last.distance(direction) > 0.05) {
        commander.order(vec![hero], Task::Drive(direction), false);
        *steered = Some((hero, direction));
    }
    // The camera follows once the hero nears the edge of the view.
    if let Some((mut rig, unit)) = rig.zip(commander.units.get(hero)) {
        rig.focus = unit.body.position.move_towards(rig.focus, 0.2 * rig.distance);
    }
}
