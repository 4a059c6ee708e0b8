//! The battle plugin's resource in layout 3, and the text that stands for it. Nothing here may change.

use std::collections::BTreeMap;

use bevy::math::Vec2;
use serde::{Deserialize, Serialize};

/// The name that it was saved under.
pub const NAME: &str = "battle";

#[derive(Serialize, Deserialize)]
struct Battle<Fighters> {
    arms_of_group: BTreeMap<String, Arms>,
    goal: Option<Goal>,
    winner: Option<u8>,
    regiments: Vec<Regiment>,
    fighters: Fighters,
    contacts: BTreeMap<(CommandId, bool), Contact>,
    greatest_radius: f32,
}

#[derive(Serialize, Deserialize)]
struct Arms {
    health: Option<f32>,
    damage: f32,
    reload: f32,
    reach: f32,
    arm: Option<Arm>,
    flank: f32,
    footing: f32,
    morale: f32,
}

#[derive(Serialize, Deserialize)]
enum Arm {
    Pike,
    Shot,
    Horse,
}

#[derive(Serialize, Deserialize)]
struct Goal {
    attacker: u8,
    defender: u8,
    area: Option<[Vec2; 2]>,
    last_tick: u32,
}

#[derive(Serialize, Deserialize)]
struct Regiment {
    group: String,
    team: u8,
    arms: Arms,
    raised: u32,
    fallen: u32,
    ran_at_tick: Option<u32>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct CommandId(u64);

#[derive(Serialize, Deserialize)]
struct Contact {
    point: Vec2,
    tick: u32,
}

/// By number: a fighter's regiment, its health, and the ticks of its next blow and its next look.
type Rows = Vec<Option<(u32, f32, u32, u32)>>;

#[derive(Default, Serialize)]
struct Columns {
    number: Vec<u32>,
    regiment: Vec<u32>,
    health: Vec<f32>,
    ready_tick: Vec<u32>,
    look_tick: Vec<u32>,
}

/// `None` if the bytes are not ours, as when a game has changed its copy of the plugin.
pub fn text(bytes: &[u8]) -> Option<String> {
    let (battle, []) = postcard::take_from_bytes::<Battle<Rows>>(bytes).ok()? else { return None };
    let Battle { arms_of_group, goal, winner, regiments, fighters: rows, contacts, greatest_radius } = battle;
    let mut fighters = Columns::default();
    for (number, row) in (0..).zip(rows) {
        let Some((regiment, health, ready_tick, look_tick)) = row else { continue };
        fighters.number.push(number);
        fighters.regiment.push(regiment);
        fighters.health.push(health);
        fighters.ready_tick.push(ready_tick);
        fighters.look_tick.push(look_tick);
    }
    ron::to_string(&Battle { arms_of_group, goal, winner, regiments, fighters, contacts, greatest_radius }).ok()
}
