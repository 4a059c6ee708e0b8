//! Formations that will meet head-on each take the right half of the street, before they meet.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::stage::PathsStage;
use crate::engine::state::{Crowding, LayerKey};
use crate::engine::time::{TICKS_PER_SECOND, is_due};
use crate::map::{CellRect, Level};
use crate::math;
use crate::path::PATCH;

/// How many metres ahead of its last unit a formation announces its road.
const ANNOUNCED_METRES: usize = 240;
/// The cosine between two roads below which they are head-on.
const HEAD_ON: f32 = -0.7;
/// Roads whose centre lines come within this many metres are in one street.
const SAME_STREET: f32 = 2.0;
/// So many roads through one patch are enough to tell whether anyone is coming.
const ROADS_PER_PATCH: usize = 8;

pub(super) fn share_streets(stage: &mut PathsStage, any_new_road: bool) {
    if !any_new_road && !is_due(stage.seen.tick, 0, TICKS_PER_SECOND / 2) {
        return;
    }
    let traffic = &mut *stage.traffic;
    let mut roads = FxHashMap::<IVec2, Vec<(u32, LayerKey, Vec2)>>::default();
    for (march, lanes) in traffic.marches.values().filter_map(|march| Some((march, march.lanes.as_ref()?))) {
        for (_, point, ahead) in lanes.from(march.tail).take(ANNOUNCED_METRES).step_by(2) {
            let known = roads.entry(point.as_ivec2() / PATCH).or_default();
            if known.len() < ROADS_PER_PATCH {
                known.push((march.serial, march.traveller.layer, ahead));
            }
        }
    }
    let ways = roads.values().flatten().map(|&(.., way)| way);
    let (least, most) = math::bounds(ways.chain([Vec2::ZERO]));
    let may_be_opposed = |ahead: Vec2| (ahead * least).min(ahead * most).element_sum() < HEAD_ON;
    let crowds: FxHashMap<IVec2, Crowding> =
        traffic.crowding.iter().copied().filter(|(_, crowd)| crowd.is_crowded()).collect();
    for march in traffic.marches.values_mut() {
        let is_oncoming = |point: Vec2, ahead: Vec2| {
            if !may_be_opposed(ahead) {
                return false;
            }
            let patches = CellRect::covering((point - SAME_STREET, point + SAME_STREET)).blocks(PATCH).cells();
            let mut near = patches.filter_map(|patch| roads.get(&patch)).flatten();
            near.any(|&(serial, layer, way)| {
                serial != march.serial
                    && stage.seen.map.share_the_way(layer, march.traveller.layer)
                    && way.dot(ahead) < HEAD_ON
            })
        };
        let walks = stage.seen.map.level(march.traveller.layer.class) == Level::Ground;
        let Some(mut lanes) = march.lanes.take() else { continue };
        let minds = |crowd| march.minds(crowd, &stage.seen.map.alliances);
        let is_crowded = |point: Vec2| walks && crowds.get(&(point.as_ivec2() / PATCH)).is_some_and(minds);
        let covers = march.tail..march.head.max(march.tail + march.extent);
        Arc::make_mut(&mut lanes).share(covers, is_oncoming, is_crowded);
        march.lanes = Some(lanes);
    }
}
