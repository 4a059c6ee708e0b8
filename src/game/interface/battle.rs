//! How a battle stands: its goal, the strength of both sides, and the result.

use bevy::prelude::*;
use bevy_egui::egui;

use super::style::{dialog, scrolling};
use super::widgets::time_of;
use crate::battle::{Battle, Report};
use crate::game::draw::{Canvas, Mark};
use crate::game::session::{Replay, Request, Session, Venue};
use crate::game::skirmish::{SIDES, Terms};
use crate::game::view::players_units::PlayerTeam;
use crate::scenario::demos::BATTLES;
use crate::sim::{Battlefield, Clock, Simulator};

/// That of the column of regiments' names, in points.
const NAME_WIDTH: f32 = 140.0;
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

pub(super) fn draw_area(
    (battle, terms): (Res<Battle>, Option<Res<Terms>>),
    (battlefield, simulator): (Res<Battlefield>, Res<Simulator>),
    mut canvas: If<ResMut<Canvas>>,
) {
    let goal = terms.map(|terms| terms.goal(simulator.state())).or(battle.goal);
    let Some([a, b]) = goal.and_then(|goal| goal.area) else { return };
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
        // Nobody is counted before the first tick.
        None if own + enemy == 0 => format!("{task}: {time_left} left."),
        None => format!("{task}: {time_left} left.   You {own}, the enemy {enemy}."),
    });
}

fn show_rolls(ui: &mut egui::Ui, reports: &[Report], own_team: u8) {
    for (side, is_own) in [("You", true), ("The enemy", false)] {
        let regiments = || reports.iter().filter(|report| (report.team == own_team) == is_own);
        let sum = |value: fn(&Report) -> u32| regiments().map(value).sum::<u32>();
        let ran = |report: &Report| report.raised.saturating_sub(report.fallen + report.standing);
        let [fallen, raised] = [sum(|report| report.fallen), sum(|report| report.raised)];
        ui.strong(format!("{side} lost {fallen} of {raised}, and {} more ran.", sum(ran)));
        egui::Grid::new(side).min_col_width(56.0).striped(true).show(ui, |ui| {
            ["Regiment", "Men", "Kills", "Losses", "Ran"].into_iter().for_each(|title| _ = ui.weak(title));
            ui.end_row();
            for report in regiments() {
                ui.horizontal(|ui| {
                    ui.set_width(NAME_WIDTH);
                    ui.add(egui::Label::new(&report.name).truncate());
                });
                [report.raised, report.kills, report.fallen, ran(report)]
                    .into_iter()
                    .for_each(|count| _ = ui.label(count.to_string()));
                ui.end_row();
            }
        });
        ui.add_space(6.0);
    }
}

/// Why the battle has ended, and when.
fn verdict_of(battle: &Battle, is_won: bool, tick: u32) -> String {
    let Some((goal, winner)) = battle.goal.zip(battle.winner()) else { return String::new() };
    let [victor, loser] = if is_won { ["You", "The enemy"] } else { ["The enemy", "Your army"] };
    let time = time_of(tick.min(goal.last_tick));
    match () {
        () if battle.is_broken(goal.foe_of(winner)) => format!("{loser} broke after {time}."),
        () if winner == goal.attacker => format!("{victor} took the marked ground after {time}."),
        () => format!("{victor} held out for {time}."),
    }
}

pub(super) fn show_result(
    InRef(context): InRef<egui::Context>,
    (battle, team, session, replay): (Res<Battle>, Res<PlayerTeam>, Res<Session>, Option<Res<Replay>>),
    mut screen: ResMut<ResultScreen>,
    clock: Res<Clock>,
    (mut reports, mut verdict): (Local<Vec<Report>>, Local<String>),
    mut commands: Commands,
) {
    let Some(winner) = battle.winner().filter(|_| replay.is_none()) else {
        *screen = ResultScreen::Waiting;
        return;
    };
    if *screen == ResultScreen::Dismissed {
        return;
    }
    if *screen == ResultScreen::Waiting {
        *reports = battle.reports();
        *verdict = verdict_of(&battle, winner == team.0, clock.tick());
    }
    let mut request = None;
    let is_dismissed = dialog(context, if winner == team.0 { "Victory" } else { "Defeat" }, 430.0, |ui| {
        ui.label(&*verdict);
        scrolling(ui, 160.0, |ui| show_rolls(ui, &reports, team.0));
        ui.horizontal_wrapped(|ui| {
            request = ui.button("Fight again").clicked().then_some(Request::Restart);
            let next = BATTLES.iter().skip_while(|demo| demo.name != session.scenario.name).nth(1);
            if let Some(next) = next
                && ui.button("Next battle").clicked()
            {
                request = Some(Request::Demo(next));
            }
            let can_be_set_up =
                session.scenario.first_tick() == 0 && session.scenario.combat.player() == Some(SIDES[0]);
            if can_be_set_up && ui.button("Change the set-up").on_hover_text("As a skirmish").clicked() {
                request = Some(Request::SetUp(Venue::ThisBattle));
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
