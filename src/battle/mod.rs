//! Health, blows and attack-move, as a plugin that a game can add, leave out or copy. It uses only the public API.
//!
//! ```text
//! Opponent -> Command -> enlist -> look round and decide -> steer, strike, fall -> morale -> judge
//! ```
//!
//! ```
//! use bevy::prelude::*;
//! use tercio::battle::{ATTACK, Arms, BattlePlugin};
//! use tercio::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins((TercioPlugins, BattlePlugin));
//! let mut spawn = |team, x, damage| {
//!     let arms = Arms { health: Some(10.0), damage, ..default() };
//!     app.world_mut().spawn((Unit::default().with_team(team), arms, Transform::from_xyz(x, 0.0, 9.0))).id()
//! };
//! let [knight, thief] = [spawn(1, 5.0, 4.0), spawn(2, 12.0, 1.0)];
//! let attack = UnitCommand::order(knight, UnitMove::to(Vec2::new(20.0, 9.0)).tagged(ATTACK));
//! app.world_mut().resource_mut::<CommandQueue>().send(attack);
//! (0..200).for_each(|_| tercio::sim::run_tick(app.world_mut()));
//! assert!(app.world().get_entity(thief).is_err());
//! ```

mod arms;
mod blows;
mod charge;
mod company;
mod contact;
mod decision;
mod enlist;
mod field;
mod fight;
mod fighters;
mod goal;
mod morale;
mod opponent;
mod state;
mod tactics;

use bevy::prelude::*;

pub use arms::{Arm, Arms};
pub use company::{Hit, Report};
pub use fight::{Fell, Struck};
pub use goal::Goal;
pub use opponent::{Opponent, Skill};
pub use state::Battle;
pub use tactics::ATTACK;

use crate::sim::{GameRules, SavedStateApp, Stage, Tick};

/// Makes units that have [`Arms`] fight. It needs [`TercioPlugins`](crate::sim::TercioPlugins).
#[derive(Debug, Default)]
pub struct BattlePlugin;

impl Plugin for BattlePlugin {
    fn build(&self, app: &mut App) {
        app.init_saved_state::<Battle>("battle").init_saved_state::<enlist::Recruits>("battle_recruits");
        app.add_saved_message::<Struck>("battle_struck").add_saved_message::<Fell>("battle_fell");
        app.add_observer(enlist::note_arms);
        let fighting = (fight::confront, fight::decide.pipe(fight::act));
        let rules = (enlist::arm_new_groups, enlist::enlist, fighting.chain(), morale::weigh, fight::judge);
        app.add_systems(Tick, rules.chain().in_set(GameRules));
        // It is a player, so its commands come before the tick, like anyone's.
        app.add_systems(Tick, opponent::give_orders.run_if(resource_exists::<Opponent>).before(Stage::Orders));
    }
}
