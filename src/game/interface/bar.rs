//! The bar along the bottom: the common orders, and a card for each regiment.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32};

use super::build::TOOLS;
use super::buttons::Buttons;
use super::minimap;
use super::reading::plight;
use super::style::{ACCENT, MARGIN, beside_panel, card_at, is_stacked};
use crate::battle::{ATTACK, Battle, Report};
use crate::engine::Order;
use crate::game::MapUnits;
use crate::game::input::{Action, Press, Tool};
use crate::game::selection::list::{ControlGroups, Selection};
use crate::game::selection::tallies::{Tallies, Tally};
use crate::looks::livery;
use crate::sim::{Activity, Task};

const CARD: egui::Vec2 = egui::vec2(92.0, 50.0);
/// The points from a card's left edge to its text.
const TEXT_INSET: f32 = 10.0;
/// The font size of a card's name, head count and group digits, in points.
const TEXT_SIZE: f32 = 12.5;
/// That of its order and losses, and the points from its top to their middle.
const SMALL_TEXT_SIZE: f32 = 11.0;
const ORDER_LINE: f32 = 39.0;
const LOSS_BAR_HEIGHT: f32 = 2.5;
const ORDERS_WIDTH: f32 = 350.0;
const LOSS: Color32 = Color32::from_rgb(255, 120, 100);

pub(super) fn show(
    InRef(context): InRef<egui::Context>,
    (units, tallies, groups, tool): (MapUnits, Res<Tallies>, Option<Res<ControlGroups>>, Res<Tool>),
    battle: Option<Res<Battle>>,
    mut selection: ResMut<Selection>,
    mut buttons: Buttons,
    mut commands: Commands,
) -> Option<egui::Rect> {
    let count = Some(tallies.iter().count()).filter(|&count| count > 0)?;
    let battle = battle.as_deref().filter(|battle| battle.is_joined());
    let left = beside_panel(context);
    let right = if is_stacked(context) { 0.0 } else { minimap::side(context) + 4.0 * MARGIN };
    let room = (context.content_rect().width() - left - right - 3.0 * MARGIN).max(CARD.x);
    let offset = egui::vec2((left - right - MARGIN) / 2.0, 0.0);
    Some(card_at(context, "regiments", egui::Align2::CENTER_BOTTOM, offset, |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.set_width((count as f32 * (CARD.x + 4.0)).max(ORDERS_WIDTH).min(room));
        ui.add_enabled_ui(!selection.units().is_empty(), |ui| {
            ui.horizontal_wrapped(|ui| show_orders(ui, &mut buttons, *tool, battle.is_some()))
        });
        ui.style_mut().always_scroll_the_only_direction = true;
        egui::ScrollArea::horizontal().min_scrolled_height(CARD.y).show(ui, |ui| {
            ui.horizontal(|ui| {
                for (id, tally) in tallies.iter() {
                    let response = show_card(ui, tally, &units, groups.as_deref(), battle.zip(tallies.report(id)));
                    if response.clicked() {
                        let adds = buttons.input.holds(Action::Add) || ui.input(|input| input.modifiers.shift);
                        let kept = if adds { selection.units().to_vec() } else { Vec::new() };
                        selection.set(units.members(id).chain(kept));
                    }
                    if response.double_clicked() {
                        commands.trigger(Press::of(Action::Centre));
                    }
                }
            });
        });
    }))
}

fn show_orders(ui: &mut egui::Ui, buttons: &mut Buttons, in_hand: Tool, can_attack: bool) {
    buttons.plain(ui, Action::Stop, "Stop", "Stand, but make way for others");
    buttons.plain(ui, Action::Hold, "Hold", "Stand, and never be pushed");
    for (tool, label, tooltip) in
        TOOLS.into_iter().filter(|(tool, ..)| tool.gives_an_order() && (can_attack || *tool != Tool::Attack))
    {
        buttons.show(ui, Action::Use(tool), egui::Button::new(label).selected(in_hand == tool), tooltip);
    }
    buttons.plain(ui, Action::Merge, "Merge", "Make one regiment of the selection");
    buttons.plain(ui, Action::Split, "Split", "Cut a regiment in two, or detach the selected part");
}

fn doing(order: &Order) -> &'static str {
    match order.task() {
        Task::Hold => "holding",
        Task::Patrol(..) => "on patrol",
        Task::Wander { .. } => "strolling",
        Task::Drive(_) => "steered",
        Task::Approach(_) => "following",
        _ if order.is_cut_off() => "no way there",
        _ if order.is_held_up() => "held up",
        _ if order.is_under_way() && order.task().tag() == ATTACK => "attacking",
        _ if order.is_travelling() => "marching",
        _ => "standing",
    }
}

/// How many of a regiment are selected, in the fullest words that fit.
fn head_count(selected: usize, heads: usize, fits: impl Fn(&str) -> bool) -> String {
    if !(1..heads).contains(&selected) {
        return heads.to_string();
    }
    let wordings = [format!("{selected} of {heads}"), format!("{selected}/{heads}")];
    wordings.into_iter().find(|text| fits(text)).unwrap_or_else(|| format!("{}%", selected * 100 / heads))
}

fn show_card(
    ui: &mut egui::Ui,
    tally: &Tally,
    units: &MapUnits,
    groups: Option<&ControlGroups>,
    battle: Option<(&Battle, &Report)>,
) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(CARD, egui::Sense::click());
    if !ui.is_rect_visible(rect) {
        return response;
    }
    let Some(ensign) = tally.ensign.and_then(|id| units.state().unit(id)) else {
        return response;
    };
    let regiment = units.state().regiment(units.state().regiment_of(ensign));
    let painter = ui.painter_at(rect);
    let [red, green, blue] = livery(units.state().groups(), ensign.group, ensign.settings.team);
    painter.rect_filled(
        rect,
        3,
        if tally.selected > 0 { Color32::from_rgb(58, 74, 104) } else { ui.style().interact(&response).weak_bg_fill },
    );
    painter.rect_filled(rect.with_max_x(rect.left() + 5.0), 2, Color32::from_rgb(red, green, blue));
    if tally.selected > 0 {
        painter.rect_stroke(rect, 3, egui::Stroke::new(1.5, ACCENT), egui::StrokeKind::Inside);
    }
    let entity = units.commanded([ensign.id].into_iter()).next();
    let has_it = |group: &&Selection| entity.is_some_and(|entity| group.contains(entity));
    let digits = (0..).zip(groups.iter().flat_map(|groups| &groups.0)).filter(|(_, group)| has_it(group));
    let digits: String = digits.map(|(digit, _)| format!("[{digit}]")).collect();
    let digits = painter.text(
        rect.right_center() - egui::vec2(5.0, 0.0),
        egui::Align2::RIGHT_CENTER,
        digits,
        egui::FontId::proportional(TEXT_SIZE),
        ACCENT,
    );
    let width_of = |text: &str, size: f32| {
        painter.layout_no_wrap(text.into(), egui::FontId::proportional(size), Color32::WHITE).size().x
    };
    let room = digits.left() - rect.left() - TEXT_INSET;
    let heads = head_count(tally.selected, tally.heads, |text| width_of(text, TEXT_SIZE) <= room);
    let order = units.state().order_of(ensign);
    let order = match battle.and_then(|(battle, report)| plight(report, battle.is_fighting(order))) {
        Some(plight) => plight,
        _ if ensign.is_restrained() => match units.state().activity(ensign) {
            Activity::OnLink => "crossing",
            _ => "stunned",
        },
        _ => doing(order),
    };
    if battle.is_some() && regiment.losses > 0 {
        let lost = rect.width() * regiment.losses as f32 / (regiment.losses as usize + tally.heads) as f32;
        painter.rect_filled(rect.with_min_x(rect.right() - lost).with_min_y(rect.bottom() - LOSS_BAR_HEIGHT), 0, LOSS);
        let losses = format!("−{}", regiment.losses);
        let at = egui::pos2(rect.right() - 4.0, rect.top() + ORDER_LINE);
        let room = at.x - rect.left() - TEXT_INSET - width_of(order, SMALL_TEXT_SIZE);
        // Beside a long order the bar alone shows them.
        if width_of(&losses, SMALL_TEXT_SIZE) <= room {
            painter.text(at, egui::Align2::RIGHT_CENTER, losses, egui::FontId::proportional(SMALL_TEXT_SIZE), LOSS);
        }
    }
    for (y, text, size, grey) in [
        (10.0, &*regiment.name, TEXT_SIZE, 245),
        (25.0, &heads, TEXT_SIZE, 245),
        (ORDER_LINE, order, SMALL_TEXT_SIZE, 185),
    ] {
        let at = rect.min + egui::vec2(TEXT_INSET, y);
        painter.text(at, egui::Align2::LEFT_CENTER, text, egui::FontId::proportional(size), Color32::from_gray(grey));
    }
    response.on_hover_text(format!("{}: click to select, Shift to add, double-click to go there", regiment.name))
}

#[cfg(test)]
mod tests {
    use super::head_count;

    #[test]
    fn a_head_count_is_shortened_to_fit_its_card() {
        let within = |letters: usize| head_count(23_149, 25_000, |text| text.len() <= letters);
        assert_eq!([within(14), within(13), within(10)], ["23149 of 25000", "23149/25000", "92%"]);
        assert_eq!(head_count(0, 25_000, |_| true), "25000");
        assert_eq!(head_count(25_000, 25_000, |_| true), "25000");
    }
}
