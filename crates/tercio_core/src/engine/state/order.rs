//! Orders. Every unit is always under one, which gives it a place; standing is an order too.

use std::collections::BTreeMap;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{CommandId, Place, Policy, Shaping, Task, UnitId};
use crate::formation::Matching;
use crate::map::CellRect;

/// How much of an order's layout is out of date.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Rework {
    None,
    /// The ground has changed: find free spots again.
    Spots,
    /// The members have changed: draw the formation again too.
    Shape,
}

/// How far an order has got.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Progress {
    UnderWay,
    /// Near enough for the next order to begin.
    NearlyThere,
    AtRest,
}

/// A match of units to places that is still being improved.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Refinement {
    pub matching: Matching,
    pub units: Vec<UnitId>,
    pub places: Vec<Place>,
}

/// A stranger that stood by when members of an order gave up.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Obstruction {
    pub unit: UnitId,
    pub position: Vec2,
    /// The serial of the order that it was under.
    pub serial: u32,
}

/// What some units are doing together. Every unit is always under one order, even if that is only to stand.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Order {
    /// Counts up. Where two meet with no room to pass, the lower goes first.
    pub(crate) serial: u32,
    /// The command that gave it, unless its members have had none.
    pub(crate) command: Option<CommandId>,
    pub(crate) task: Task,
    pub(crate) policy: Policy,
    /// Its road leads at enemies who stand in the way, and not round them.
    pub(crate) confronts: bool,
    /// By number. It may list units that have left, until [`Orders::thinned`](super::Orders::thinned) is dealt with.
    pub(crate) members: Vec<UnitId>,
    /// The members in lots that each find their own way. It is empty if they all take one.
    pub(crate) parts: Vec<Vec<UnitId>>,
    pub(crate) rework: Rework,
    pub(crate) shaping: Shaping,
    /// Other units have taken or left ground that matters to it, so its spots are due another look.
    pub(crate) is_stale: bool,
    pub(crate) progress: Progress,
    /// Counts the times that its places have been handed out.
    pub(crate) layout: u32,
    /// The way that units turn once they stand.
    pub(crate) facing: Option<Vec2>,
    /// How far its formation was moved to find room.
    pub(crate) shift: Vec2,
    /// The slowest member's speed.
    pub(crate) pace: f32,
    pub(crate) greatest_radius: f32,
    /// The radius that its places are spaced for: the greatest, unless they are packed.
    pub(crate) spaced_radius: f32,
    /// The cells that the places, ideal and actual, lie in.
    pub(crate) area: CellRect,
    /// Some spots are not the ideal ones.
    pub(crate) displaced: bool,
    /// Members have left since its formation was drawn.
    pub(crate) has_gaps: bool,
    /// Walls shut some members out.
    pub(crate) cut_off: bool,
    /// The last tick at which any member was seen to be getting on.
    pub(crate) last_headway_tick: u32,
    pub(crate) refinements: Vec<Refinement>,
    /// For each part, the [`March::road`](super::March::road) that it was last matched for.
    pub(crate) matched_roads: BTreeMap<u32, u16>,
    pub(crate) obstructions: Vec<Obstruction>,
    /// How often members have tried again only because time has passed, and when they next do.
    pub(crate) retries: u8,
    pub(crate) retry_tick: Option<u32>,
    /// Where the target of an approach stood when places were claimed round it, and at which tick.
    pub(crate) surrounded: Option<(Vec2, u32)>,
}

impl Order {
    /// What its members were told.
    #[inline]
    pub fn task(&self) -> &Task {
        &self.task
    }

    /// The command that gave it, unless its members have had none.
    #[inline]
    pub fn command(&self) -> Option<CommandId> {
        self.command
    }

    /// Counts up with each order that begins.
    #[inline]
    pub fn serial(&self) -> u32 {
        self.serial
    }

    /// By number. Until the next tick it may list units that have left.
    pub fn members(&self) -> &[UnitId] {
        &self.members
    }

    /// The way that its members turn once they stand, if it has been settled.
    #[inline]
    pub fn facing(&self) -> Option<Vec2> {
        self.facing
    }

    /// The middle of its formation, which may have been moved to find room.
    pub fn centre(&self) -> Option<Vec2> {
        Some(self.task.plan()?.to + self.shift)
    }

    /// Whether its members are not yet nearly there.
    pub fn is_under_way(&self) -> bool {
        self.progress == Progress::UnderWay
    }

    /// Whether it goes on until another replaces it, as a patrol, a wander and a drive do.
    pub fn is_endless(&self) -> bool {
        self.policy.is_endless
    }

    /// Whether it has been [told to confront](crate::engine::Engine::confront) enemies.
    pub fn confronts(&self) -> bool {
        self.confronts
    }

    /// Whether walls shut some members out.
    pub fn is_cut_off(&self) -> bool {
        self.cut_off
    }

    /// Whether some members stand short of their places, because other units have held them up.
    pub fn is_held_up(&self) -> bool {
        self.retry_tick.is_some() || !self.obstructions.is_empty()
    }

    pub(super) fn new(serial: u32, members: Vec<UnitId>, task: Task) -> Self {
        Self {
            serial,
            command: None,
            policy: Policy::of(&task),
            confronts: false,
            task,
            members,
            parts: Vec::new(),
            rework: Rework::Shape,
            shaping: Shaping::Idle,
            is_stale: false,
            progress: Progress::UnderWay,
            layout: 0,
            facing: None,
            shift: Vec2::ZERO,
            pace: f32::MAX,
            greatest_radius: 0.0,
            spaced_radius: 0.0,
            area: CellRect::default(),
            displaced: false,
            has_gaps: false,
            cut_off: false,
            last_headway_tick: 0,
            refinements: Vec::new(),
            matched_roads: BTreeMap::new(),
            obstructions: Vec::new(),
            retries: 0,
            retry_tick: None,
            surrounded: None,
        }
    }

    /// Whether it is under way, and leads somewhere.
    pub fn is_travelling(&self) -> bool {
        !self.policy.stands && self.progress == Progress::UnderWay
    }

    /// Whether it is one unit's errand, of which nothing needs looking after but its progress.
    pub(crate) fn is_routine(&self) -> bool {
        let has_target = self.policy.approach.is_some() || self.task.plan().is_some_and(|plan| plan.quarry.is_some());
        let has_work = self.rework > Rework::None || self.is_stale || !self.refinements.is_empty() || self.is_held_up();
        self.members.len() == 1 && !self.policy.is_endless && !has_target && !has_work
    }

    /// Whether it is an order to hold whose members make way for now, so that some can get out of a wall.
    pub(crate) fn is_at_ease(&self) -> bool {
        self.policy.stands && !self.policy.holds && Policy::of(&self.task).holds
    }

    /// The members of one part.
    pub(crate) fn part(&self, part: u32) -> &[UnitId] {
        if self.parts.is_empty() && part == 0 {
            &self.members
        } else {
            self.parts.get(part as usize).map_or(&[], Vec::as_slice)
        }
    }

    /// Lets members go, with the places that the task lists for them.
    pub(crate) fn retain(&mut self, keep: impl Fn(UnitId) -> bool) {
        self.parts.iter_mut().for_each(|part| part.retain(|&id| keep(id)));
        let heads = self.members.len();
        self.task.retain(&mut self.members, keep);
        self.has_gaps |= self.members.len() < heads;
        self.shaping.outdate();
    }

    pub(crate) fn request(&mut self, rework: Rework) {
        if rework == Rework::Shape {
            self.shaping.outdate();
        }
        self.rework = self.rework.max(rework);
    }
}

/// An order that has yet to begin.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct QueuedOrder {
    pub units: Vec<UnitId>,
    pub task: Task,
    pub command: CommandId,
    /// It was under way, until another interrupted it.
    pub is_put_aside: bool,
}

impl QueuedOrder {
    pub fn new(units: Vec<UnitId>, task: Task, command: CommandId) -> Self {
        Self { units, task, command, is_put_aside: false }
    }

    pub fn retain(&mut self, keep: impl Fn(UnitId) -> bool) {
        self.task.retain(&mut self.units, keep);
    }
}
