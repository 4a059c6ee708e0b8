//! Puts the commands that a tick's systems have sent in an order that no query's order shows in.

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use crate::resolve::units_of;
use crate::{Command, Simulator, Units};
use tercio_core::engine::UnitId;
use tercio_core::map::CellRect;

/// What a command works on.
enum Reach {
    Cells(CellRect),
    Units(Vec<UnitId>),
    /// New units of a group, at a point.
    Newcomers(String, Vec2),
    /// What it works on depends on the commands before it.
    Anything,
}

/// A command's place between two that reach anything. `depth` counts the commands before it that it must follow.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Cells { depth: u32, corners: [[i32; 2]; 2] },
    Units { depth: u32, lowest: Option<UnitId> },
    Newcomers { group: String, bits: [u32; 2] },
    Last,
}

/// The commands are in cells.
pub(crate) fn sort<T>(world: &World, commands: &mut Vec<(T, Command)>) {
    if commands.len() < 2 {
        return;
    }
    let mut stretch = 0;
    let mut edits: Vec<(CellRect, u32)> = Vec::new();
    let mut depth_of_unit = FxHashMap::<UnitId, u32>::default();
    let mut keyed = Vec::with_capacity(commands.len());
    for (rest, mut command) in commands.drain(..) {
        let turn = match reach_of(world, &mut command) {
            Reach::Cells(rect) => {
                let earlier = edits.iter().filter(|(other, _)| other.overlaps(rect));
                let depth = earlier.map(|(_, depth)| depth + 1).max().unwrap_or(0);
                edits.push((rect, depth));
                Turn::Cells { depth, corners: [rect.min.into(), rect.max.into()] }
            }
            Reach::Units(ids) => {
                let depth = ids.iter().filter_map(|id| depth_of_unit.get(id)).map(|depth| depth + 1).max().unwrap_or(0);
                depth_of_unit.extend(ids.iter().map(|&id| (id, depth)));
                Turn::Units { depth, lowest: ids.into_iter().min() }
            }
            Reach::Newcomers(group, at) => Turn::Newcomers { group, bits: at.to_array().map(f32::to_bits) },
            Reach::Anything => Turn::Last,
        };
        let ends_stretch = turn == Turn::Last;
        keyed.push(((stretch, turn), (rest, command)));
        stretch += u32::from(ends_stretch);
    }
    keyed.sort_by(|a, b| a.0.cmp(&b.0));
    commands.extend(keyed.into_iter().map(|(_, command)| command));
}

fn reach_of(world: &World, command: &mut Command) -> Reach {
    let next = Simulator::state_of(world).next_unit();
    if let Some(units) = command.units_mut() {
        let exist_now = match &*units {
            Units::Entities(_) => true,
            Units::Ids(ids) => ids.iter().all(|&id| id < next),
            Units::Runs(runs) => runs.iter().all(|&[_, last]| last < next.0),
            _ => false,
        };
        return match units_of(world, command) {
            Some(ids) if exist_now => Reach::Units(ids),
            _ => Reach::Anything,
        };
    }
    match &*command {
        Command::Block { rect, .. } | Command::Clear(rect) | Command::Paint { rect, .. } | Command::Unpaint(rect) => {
            Reach::Cells(*rect)
        }
        Command::SetHeights { rect, .. } => Reach::Cells(rect.grown(1)),
        // Smoothing reads the ground for some way round what it changes.
        &Command::Raise { at, radius, .. } | &Command::Smooth { at, radius } => {
            Reach::Cells(CellRect::covering((at - 2.0 * radius, at + 2.0 * radius)))
        }
        Command::Spawn { group, at, .. } => Reach::Newcomers(group.clone(), *at),
        Command::SpawnAt { group, positions } => {
            Reach::Newcomers(group.clone(), positions.first().copied().unwrap_or_default())
        }
        _ => Reach::Anything,
    }
}
