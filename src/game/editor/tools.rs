//! The sandbox: building and demolishing, shaping the ground, adding, removing and lifting units, and the clock.

use bevy::prelude::*;

use super::brush::{ToolSettings, dabs, painted};
use super::fixtures;
use super::hero::{mark_hero, steer_hero};
use super::recruits::new_group;
use crate::engine::State;
use crate::game::command::commander::Commander;
use crate::game::command::undo::Change;
use crate::game::draw::{Canvas, Mark};
use crate::game::input::{Action, Gesture, InputState, Press, Tool, UiCover};
use crate::game::selection::finder::Finder;
use crate::game::selection::list::Selection;
use crate::game::view::sight::Sight;
use crate::game::{GameSystems, add_once};
use crate::sim::{Clock, Command, Simulator, UnitId, UnitQuery};

pub(crate) const SPEEDS: (f32, f32) = (0.125, 8.0);
/// Each dab raises the ground by this many radii.
const RISE_PER_DAB: f32 = 0.15;
const BUILD: [u8; 4] = [255, 255, 255, 130];
const DESTROY: [u8; 4] = [255, 90, 60, 150];

/// Tools that change the battlefield, keys that steer a hero, and keys for pause and speed.
#[derive(Debug, Default)]
pub struct ToolsPlugin;

impl Plugin for ToolsPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, crate::game::input::InputPlugin);
        add_once(app, crate::game::command::commander::CommanderPlugin);
        add_once(app, crate::game::draw::DrawPlugin);
        app.add_plugins(super::lock::plugin);
        app.init_resource::<ToolSettings>().init_resource::<Lifted>();
        app.add_observer(use_keys).add_observer(pick_up).add_observer(use_tool).add_observer(place_fixture);
        app.add_systems(
            Update,
            (steer_hero.in_set(GameSystems::Respond), (draw_tool, mark_hero).in_set(GameSystems::Draw)),
        );
    }
}

/// The unit that was under the pointer when the lift tool was pressed.
#[derive(Resource, Default)]
struct Lifted(Option<Entity>);

fn use_keys(
    press: On<Press>,
    (selection, ids): (Res<Selection>, Query<&UnitId>),
    mut tool: ResMut<Tool>,
    mut clock: ResMut<Clock>,
    mut commands: Commands,
) {
    match press.action {
        Action::Use(picked) if !picked.gives_an_order() => *tool = if *tool == picked { Tool::Select } else { picked },
        Action::Remove if !selection.units().is_empty() => {
            let mut units: Vec<UnitId> = ids.iter_many(selection.units()).copied().collect();
            units.sort_unstable();
            commands.queue(Change::Remove(units));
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

fn use_tool(
    gesture: On<Gesture>,
    (sight, query): (Sight, UnitQuery),
    settings: Res<ToolSettings>,
    mut lifted: ResMut<Lifted>,
    mut commander: Commander,
) {
    if gesture.action != Action::Select || matches!(gesture.tool, Tool::Gate | Tool::Ladder | Tool::Bridge) {
        return;
    }
    let Some(view) = sight.view() else { return };
    let at = commander.battlefield.grid().bounds().nearest_point(view.ground(gesture.to()));
    let radius = settings.ground_radius;
    let rects = painted(gesture.tool, &gesture.trail, gesture.modifiers.freehand, &settings, &sight);
    let fixtures = match gesture.tool {
        Tool::Demolish => fixtures::demolish(commander.units.state(), &query, &rects),
        _ => Vec::new(),
    };
    let on_cells = rects.into_iter().map(|rect| match gesture.tool {
        Tool::Demolish => Command::Clear(rect),
        Tool::Paint => Command::Paint { rect, kind: settings.ground.clone() },
        tool => Command::Block { rect, lasts: (tool == Tool::Obstacle).then_some(settings.obstacle_seconds) },
    });
    let on_heights = dabs(gesture.tool, &gesture.trail, radius, &view).into_iter().map(|at| match gesture.tool {
        Tool::Raise => Command::Raise { at, radius, by: RISE_PER_DAB * radius },
        Tool::Lower => Command::Raise { at, radius, by: -RISE_PER_DAB * radius },
        _ => Command::Smooth { at, radius },
    });
    let commands: Vec<Command> = on_cells.chain(on_heights).chain(fixtures).collect();
    match gesture.tool {
        // An obstacle undoes itself.
        Tool::Obstacle => commands.into_iter().for_each(|command| commander.send(command)),
        Tool::Recruit => {
            let team = commander.units.players_team();
            let group = new_group(commander.units.state(), settings.recruit_kind, settings.recruit_color, team);
            commander.commands.queue(Change::Recruit { group, count: settings.recruits, at });
        }
        _ if !commands.is_empty() => commander.commands.queue(Change::Map(commands)),
        _ => {}
    }
    if let Some(unit) = lifted.0.take()
        && gesture.tool == Tool::Lift
        && !gesture.is_click()
    {
        commander.send(Command::Place { unit: unit.into(), to: at });
    }
}

fn place_fixture(gesture: On<Gesture>, sight: Sight, settings: Res<ToolSettings>, mut commander: Commander) {
    let Some(view) = sight.view().filter(|_| gesture.action == Action::Select) else { return };
    let state = commander.units.state();
    let stroke = || painted(gesture.tool, &gesture.trail, false, &settings, &sight);
    let placed = match gesture.tool {
        Tool::Gate => {
            let selected = commander.units.each(commander.selection.units()).next();
            let team = selected.map_or_else(|| commander.units.players_team(), |unit| unit.settings.team);
            fixtures::gate(state, &stroke(), team)
        }
        Tool::Ladder => fixtures::ladder(state, ladder_ends(state, &sight, &gesture.trail, gesture.is_click())),
        Tool::Bridge => {
            let ends = [gesture.from(), gesture.to()].map(|pixel| view.ground(pixel));
            fixtures::bridge(state.terrain(), &stroke(), ends)
        }
        _ => return,
    };
    match placed {
        Ok(commands) => commander.commands.queue(Change::Map(commands)),
        Err(error) => commander.notices.post(error),
    }
}

fn ladder_ends(state: &State, sight: &Sight, trail: &[Vec2], is_click: bool) -> Option<[Vec2; 2]> {
    let [from, to] = [sight.pick(trail[0])?, sight.pick(trail[trail.len() - 1])?];
    if is_click { fixtures::ends_at(state, from) } else { Some([from, to]) }
}

fn draw_tool(
    (sight, simulator): (Sight, Res<Simulator>),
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
    if *tool == Tool::Select {
        return;
    }
    let Some(view) = sight.view() else { return };
    let color = if *tool == Tool::Demolish { DESTROY } else { BUILD };
    canvas.marks.extend(
        painted(*tool, &trail, gesture.is_some_and(|gesture| gesture.modifiers.freehand), &settings, &sight)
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
        Tool::Ladder => match ladder_ends(simulator.state(), &sight, &trail, gesture.is_none_or(Gesture::is_click)) {
            Some(ends @ [from, to]) => {
                canvas.marks.push(Mark::line(from, to, 0.6, BUILD));
                canvas.marks.extend(ends.map(|end| Mark::ring(end, 0.8, 0.3, BUILD)));
            }
            None => canvas.marks.push(Mark::ring(at, 0.8, 0.15, BUILD)),
        },
        Tool::Lift | Tool::Patrol | Tool::Line | Tool::Attack => canvas.marks.push(Mark::ring(at, 0.8, 0.15, BUILD)),
        _ => {}
    }
}
