//! The state in layout 3, field for field in postcard's order. Nothing here may change, or name a type of the engine.
//!
//! What a description has no use for is a bare tuple, which is read only to get past it.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2};
use serde::Deserialize;

use super::named::{Approach, Class, Command, Group, News, ObstacleId, Rect, Task, Told, Unit, UnitId};

#[derive(Deserialize)]
pub struct Saved {
    pub tick: u32,
    pub seed: u64,
    pub groups: Vec<Group>,
    pub map: Map,
    pub units: Units,
    pub orders: Orders,
    _traffic: Traffic,
    _trades_and_arrivals: (Vec<[u32; 2]>, Vec<u32>),
    pub stamped: BTreeMap<u32, Vec<(u64, Command)>>,
    pub commands_issued: u64,
    pub resources: BTreeMap<String, Vec<u8>>,
}

/// The width, the height, and a bit for each cell.
pub type Grid = (u32, u32, Vec<u8>);
/// The values of the cells of some sectors, row by row.
pub type Sparse<T> = BTreeMap<[i32; 2], Vec<T>>;
pub const SECTOR_CELLS: i32 = 16;

#[derive(Deserialize)]
pub struct Map {
    pub walls: Walls,
    pub terrain: Terrain,
    _layers: Vec<Layer>,
    _blockers: Vec<(u32, (Vec2, Traveller, bool))>,
    _edits: ([Vec<(Rect, bool, Cause)>; 2], bool),
}

#[derive(Deserialize)]
pub struct Walls {
    pub grid: Grid,
    pub ends_at_tick: Sparse<u32>,
    pub expiries: BTreeMap<u32, Vec<Rect>>,
    pub obstacles: Vec<(ObstacleId, Vec<Rect>)>,
    /// How many obstacles are on a cell, and whether there is a wall under them.
    pub covers: Sparse<(u32, bool)>,
    pub next_obstacle: u32,
}

#[derive(Deserialize)]
pub struct Terrain {
    pub size: IVec2,
    /// The columns and rows, the samples, and the lowest.
    pub heights: Option<(IVec2, Vec<f32>, f32)>,
    pub water_level: Option<f32>,
    pub painted: Vec<u8>,
    pub kinds: Vec<String>,
    pub classes: Vec<Class>,
}

type LayerKey = [u8; 2];
type Traveller = (LayerKey, f32);
type NavGrid = (Grid, Option<(IVec2, Vec<u16>, Vec<u16>)>, u16, Vec<u8>);
type Layer = (LayerKey, bool, Option<Grid>, NavGrid, Sparse<u16>, Vec<Rect>, Vec<Rect>);

#[derive(Deserialize)]
enum Cause {
    Walls,
    Immovables,
    Team(#[expect(dead_code, reason = "it is read only to get past it")] u8),
}

#[derive(Deserialize)]
pub struct Units {
    /// By row.
    pub ids: Vec<UnitId>,
    /// By number.
    pub rows: Vec<u32>,
    pub groups: Vec<u32>,
    pub settings: Vec<Unit>,
    pub assignments: Vec<Assignment>,
    _followers: Vec<Follower>,
    _routes: Vec<Option<Route>>,
    _steering: Vec<Steering>,
    pub bodies: Vec<Body>,
    _surroundings: Vec<(f32, (Vec2, u32, u8, bool, u32), f32)>,
    _sleep: [Vec<u32>; 3],
    /// Each with its group.
    pub disabled: Vec<(UnitId, (u32, Unit, Body))>,
}

#[derive(Deserialize)]
pub struct Body {
    pub position: Vec2,
    _velocity: Vec2,
    pub heading: Vec2,
    _previous_heading: Vec2,
}

#[derive(Deserialize)]
pub struct Assignment {
    pub order: u32,
    _part_and_role: [u32; 2],
    pub place: Place,
    _journey: u16,
    pub told: Told,
    pub news: Option<News>,
    pub facing: Option<Vec2>,
    _errand: (Option<u16>, u32),
    pub steered: Option<[i8; 2]>,
}

#[derive(Deserialize)]
pub struct Place {
    pub ideal: Vec2,
    pub spot: Vec2,
    pub tint: Option<[u8; 3]>,
    pub access: Access,
}

#[derive(Deserialize, PartialEq)]
pub enum Access {
    Open,
    CutOff,
    Anywhere,
    GivenUp,
}

type Follower = (u32, Vec2, f32, Vec2, u32, bool, u32, (u16, Vec2, f32, f32, u8), bool, u8, bool, bool);
type Route = (Vec<Vec2>, Vec<IVec2>, Vec2);
type Steering = (Vec2, [i16; 2], f32, f32, u16, Vec2, u16, bool, bool, (u8, u32), u8);

#[derive(Deserialize)]
pub struct Orders {
    pub slots: Vec<Option<Order>>,
    _vacant_and_issued: (Vec<u32>, u32),
    /// Each with its command.
    pub queued: Vec<(Vec<UnitId>, Task, u64)>,
    _thinned: Vec<u32>,
}

#[derive(Deserialize)]
pub struct Order {
    pub serial: u32,
    pub command: Option<u64>,
    pub task: Task,
    _policy: ([bool; 8], Option<Vec2>, Option<Approach>),
    pub members: Vec<UnitId>,
    _parts: Vec<Vec<u32>>,
    pub rework: Rework,
    _progress: (bool, u32, u32),
    pub facing: Option<Vec2>,
    _ground: (Vec2, [f32; 3], Rect, [bool; 2], u32),
    _refinements: Vec<(Matching, Vec<u32>, Vec<Place>)>,
    _rest: (Vec<(u32, u16)>, Vec<(u32, Vec2, u32)>, u8, Option<(Vec2, u32)>),
}

#[derive(Deserialize, PartialEq)]
pub enum Rework {
    None,
    Spots,
    Shape,
}

type Auction = (Vec<Vec2>, Vec<[[f32; 8]; 3]>, Vec<u32>, Vec<u32>, f32, f32);
type Matching = (Vec<Vec2>, Vec<Vec2>, Vec<u32>, Vec<Vec2>, Vec<u32>, Option<Auction>);

type Congestion = Vec<(IVec2, u8)>;
type CoarseSearch = (Vec<(u32, u32, [i32; 2])>, Vec<(IVec2, (u32, Option<IVec2>))>);
type Corridor = (i32, Vec<IVec2>, Vec<u32>, Option<CoarseSearch>);
type BucketQueue = (Vec<u32>, Vec<[u32; 2]>, u32, u64, u64);
type Search = (IVec2, Rect, [u32; 2], i64, Rect, Vec<u32>, Vec<[u32; 2]>, Vec<u16>, BucketQueue);
type FlowField = (IVec2, (u8, [u8; 17], Option<Corridor>, Congestion), Option<Search>, Vec<IVec2>, bool, bool);
type Lanes = (Vec<([Vec2; 4], [bool; 3])>, [f32; 3]);
type Road = (Option<Lanes>, u16, Vec2, Option<Vec2>, [f32; 4], (f32, Option<u32>, f32), Vec<IVec2>, bool, u8);
type March = ([u32; 2], Traveller, Option<u8>, FlowField, [Vec2; 2], f32, bool, Road);
type Traffic = (
    Vec<([u32; 2], March)>,
    Vec<((u8, LayerKey, [IVec2; 2]), Route)>,
    Vec<(u32, (IVec2, Option<IVec2>, bool, u32))>,
    Vec<(IVec2, (f32, f32, Option<u32>))>,
    Congestion,
    Vec<u32>,
);
