//! While a battle is undecided, the player can only give orders.

use bevy::prelude::*;

use crate::battle::Battle;
use crate::game::Notices;
use crate::game::command::player_order::PlayerCommand;
use crate::game::command::undo::Proposed;
use crate::game::input::Tool;
use crate::sim::Command;

const LOCKED: &str = "The build tools are locked until the battle is over.";

pub(super) fn plugin(app: &mut App) {
    app.add_observer(|mut proposed: On<Proposed>, battle: Option<Res<Battle>>| {
        if is_locked(battle) {
            proposed.refusal = Some(LOCKED.into());
        }
    });
    app.add_observer(|mut sent: On<PlayerCommand>, battle: Option<Res<Battle>>| {
        if is_locked(battle)
            && matches!(sent.command, Command::Block { .. } | Command::Place { .. } | Command::Tune { .. })
        {
            sent.cancel();
        }
    });
    app.add_systems(PostUpdate, put_down_the_tool.run_if(is_locked));
}

pub(crate) fn is_locked(battle: Option<Res<Battle>>) -> bool {
    battle.is_some_and(|battle| battle.is_undecided())
}

fn put_down_the_tool(mut tool: ResMut<Tool>, mut notices: ResMut<Notices>) {
    if *tool != Tool::Select && !tool.gives_an_order() {
        *tool = Tool::Select;
        notices.post_briefly(LOCKED);
    }
}
