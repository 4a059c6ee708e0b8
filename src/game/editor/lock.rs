//! While a battle is undecided, and in a game of two, the player can only give orders.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::battle::Battle;
use crate::game::Notices;
use crate::game::command::player_order::PlayerCommand;
use crate::game::command::undo::Proposed;
use crate::game::input::Tool;
use crate::game::view::shared::Shared;
use crate::sim::Command;

const LOCKED: &str = "The build tools are locked until the battle is over.";

pub(super) fn plugin(app: &mut App) {
    app.add_observer(|mut proposed: On<Proposed>, lock: Lock| {
        if lock.is_on() {
            proposed.refusal = Some(LOCKED.into());
        }
    });
    app.add_observer(|mut sent: On<PlayerCommand>, lock: Lock| {
        if lock.is_on() && matches!(sent.command, Command::Block { .. } | Command::Place { .. } | Command::Tune { .. })
        {
            sent.cancel();
        }
    });
    app.add_systems(PostUpdate, put_down_the_tool.run_if(|lock: Lock| lock.is_on()));
}

#[derive(SystemParam)]
pub(crate) struct Lock<'w> {
    battle: Option<Res<'w, Battle>>,
    shared: Option<Res<'w, Shared>>,
}

impl Lock<'_> {
    pub fn is_on(&self) -> bool {
        self.shared.is_some() || self.battle.as_ref().is_some_and(|battle| battle.is_undecided())
    }
}

fn put_down_the_tool(mut tool: ResMut<Tool>, mut notices: ResMut<Notices>) {
    if *tool != Tool::Select && !tool.gives_an_order() {
        *tool = Tool::Select;
        notices.post_briefly(LOCKED);
    }
}
