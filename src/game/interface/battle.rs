//! How a battle stands: its goal, the strength of both sides, and the result.

use bevy::prelude::*;
use bevy_egui::egui;

use super::style::dialog;
use super::widgets::time_of;
use crate::battle::Battle;
use crate::game::draw::{Canvas, Mark};
use crate::game::session::{Replay, Request, Session};
use crate::game::view::players_units::PlayerTeam;
use crate::scenario::demos::BATTLES;
use crate::sim::Battlefield;

const AREA_EDGE: [u8; 4] = [255, 214, 102, 230];
const AREA_EDGE_METRES: f32 = 0.5;

/// Whether the result is on screen, and whether it has been.
#[derive(Resource, Default, PartialEq, Eq)]
pub(super) enum ResultScreen {
    #[default]
    Waiting,
    Shown,
    Dismissed,
}

pub(super) fn draw_area(battle: Res<Battle>, battlefield: Res<Battlefield>, mut canvas: If<ResMut<Canvas>>) {
    let Some([a, b]) = battle.goal.and_then(|goal| goal.area) else { return };
    let corners = [a, a.with_x(b.x), b, b.with_x(a.x), a].map(|corner| battlefield.frame().point_to_map(corner));
    canvas.marks.extend(corners.windows(2).map(|side| Mark::line(side[0], side[1], AREA_EDGE_METRES, AREA_EDGE)));
}

pub(super) fn show_standing(ui: &mut egui::Ui, battle: &Battle, team: u8, tick: u32) {
    let Some(goal) = battle.goal else { return };
    let task = match (goal.area, goal.attacker == team) {
        (Some(_), true) => "Take the marked ground",
        (Some(_), false) => "Hold the marked ground",
        (None, true) => "Break the enemy",
        (None, false) => "Hold out",
    };
    let [own, enemy] = [team, goal.foe_of(team)].map(|team| battle.standing(team));
    let time_left = time_of(goal.last_tick.saturating_sub(tick));
    ui.strong(match battle.winner() {
        Some(winner) => format!("{task}: {}.", if winner == team { "won" } else { "lost" }),
        None => format!("{task}: {time_left} left.   You {own}, the enemy {enemy}."),
    });
}

fn report(battle: &Battle, side: &str, team: u8) -> String {
    let (raised, fallen) = battle.losses(team);
    format!("{side} lost {fallen} of {raised}, and {} more ran.", raised - fallen - battle.standing(team))
}

pub(super) fn show_result(
    InRef(context): InRef<egui::Context>,
    (battle, team, session, replay): (Res<Battle>, Res<PlayerTeam>, Res<Session>, Option<Res<Replay>>),
    mut screen: ResMut<ResultScreen>,
    mut reports: Local<[String; 2]>,
    mut commands: Commands,
) {
    let Some((winner, goal)) = battle.winner().zip(battle.goal).filter(|_| replay.is_none()) else {
        *screen = ResultScreen::Waiting;
        return;
    };
    if *screen == ResultScreen::Dismissed {
        return;
    }
    // The fight goes on behind the result, but its figures are those that decided it.
    if *screen == ResultScreen::Waiting {
        *reports = [report(&battle, "You", team.0), report(&battle, "The enemy", goal.foe_of(team.0))];
    }
    let mut request = None;
    let is_dismissed = dialog(context, if winner == team.0 { "Victory" } else { "Defeat" }, 320.0, |ui| {
        for line in &*reports {
            ui.label(line);
        }
        ui.horizontal(|ui| {
            request = ui.button("Fight again").clicked().then_some(Request::Restart);
            let next = BATTLES.iter().skip_while(|demo| demo.name != session.scenario.name).nth(1);
            if let Some(next) = next
                && ui.button("Next battle").clicked()
            {
                request = Some(Request::Demo(next));
            }
            if ui.button("Save the replay").clicked() {
                commands.trigger(Request::SaveReplay(String::new()));
            }
        });
    });
    let is_over = is_dismissed || request.is_some() || context.input(|input| input.key_pressed(egui::Key::Escape));
    *screen = if is_over { ResultScreen::Dismissed } else { ResultScreen::Shown };
    request.into_iter().for_each(|request| commands.trigger(request));
}
