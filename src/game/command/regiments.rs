//! The banners of regiments, and the keys that merge and split them.

use bevy::prelude::*;

use super::player_order::{OrderKind, PlayerOrder};
use crate::game::Notices;
use crate::game::input::{Action, Press};
use crate::game::selection::banners::{Banners, draw_banners};
use crate::game::selection::list::Selection;
use crate::game::{GameSystems, add_once};

/// Puts a banner over each regiment, and merges and splits regiments. Each starts as the units of one group and team.
#[derive(Debug, Default)]
pub struct RegimentsPlugin;

impl Plugin for RegimentsPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, crate::game::input::InputPlugin);
        add_once(app, super::commander::CommanderPlugin);
        add_once(app, crate::game::draw::DrawPlugin);
        app.init_resource::<Banners>().add_systems(Update, draw_banners.in_set(GameSystems::Draw));
        app.add_observer(regroup_by_key);
    }
}

fn regroup_by_key(press: On<Press>, selection: Res<Selection>, mut notices: ResMut<Notices>, mut commands: Commands) {
    let kind = match press.action {
        Action::Merge => OrderKind::Merge,
        Action::Split => OrderKind::Split,
        _ => return,
    };
    if selection.units().is_empty() {
        notices.post("Select regiments first, to merge or split them.");
    }
    commands.queue(PlayerOrder::new(selection.units(), kind));
}
