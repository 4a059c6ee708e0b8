//! The types of layout 3 that a description has too. They are read in postcard's order, and written by their names,
//! which today's types read. Nothing here may change.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

macro_rules! frozen {
    ($($item:item)+) => {$(
        #[derive(Clone, PartialEq, Serialize, Deserialize)]
        $item
    )+};
}

frozen! {
    pub struct UnitId(pub u32);
    pub struct ObstacleId(pub u32);
    pub struct Rect { pub min: IVec2, pub max: IVec2 }

    pub struct Unit {
        radius: f32,
        speed: f32,
        yields: bool,
        neighbor_distance: f32,
        max_neighbors: u8,
        time_horizon: f32,
        personal_space: f32,
        priority: u8,
        interval: u8,
        team: u8,
        rank: u8,
        turn_rate: f32,
        turning_radius: f32,
        class: u8,
    }
    pub enum Setting {
        Radius, Speed, Yields, NeighborDistance, MaxNeighbors, TimeHorizon, PersonalSpace, Priority, Interval, Team, Rank,
        TurnRate, TurningRadius, Class,
    }
    #[serde(into = "&'static str")]
    pub struct Model(u32);
    pub struct Group { name: String, unit: Unit, variation: f32, model: Option<Model>, color: Option<[u8; 3]> }
    pub struct Class { name: String, max_slope: f32, slope_drag: f32, speeds: Vec<(String, f32)>, flies: bool }

    #[derive(Copy, Eq, Hash)]
    pub enum Told { Nothing, Unreachable, Arrived }
    #[derive(Copy, Eq, Hash)]
    pub enum News { Arrived, InRange, OutOfRange, TargetLost, CutOff }

    pub enum Shape { Square, Line, Column, Wedge, Circle, Ring, Tercio }
    pub enum Formation {
        Shape(Shape),
        Ranks(u32),
        Picture(String),
        Blocks { picture: String, step: u32, scale: f32 },
        Curve(Vec<Vec2>),
        Keep,
        Places(Vec<Vec2>),
    }
    pub struct Move {
        to: Vec2,
        formation: Formation,
        facing: Option<f32>,
        spacing: Option<f32>,
        tint: bool,
        pack: bool,
        leave_gaps: bool,
        tag: u32,
    }
    pub enum Target { Unit(UnitId), Point(Vec2), Rect(Rect), Obstacle(ObstacleId) }
    pub struct Approach { target: Target, within: Option<f32>, tag: u32 }
    pub enum Task {
        Move(Move),
        Targets(Vec<Vec2>),
        Stop,
        Hold,
        Patrol(Move, Vec<Vec2>),
        Wander { points: Vec<Vec2>, pause: f32 },
        Drive(Vec2),
        Approach(Approach),
    }

    pub enum Units { All, Ids(Vec<UnitId>), Groups(Vec<String>), Newest(String, u32) }
    pub enum Command {
        Order { units: Units, task: Task, queue: bool },
        Block { rect: Rect, lasts: Option<f32> },
        Clear(Rect),
        Spawn { group: String, count: u32, at: Vec2 },
        SpawnAt { group: String, positions: Vec<Vec2> },
        Remove(Units),
        Place { unit: Units, to: Vec2 },
        Tune { units: Units, settings: Vec<(Setting, f32)> },
        Teleport { unit: Units, to: Vec2 },
        Face { units: Units, target: Target },
        Obstacle { id: ObstacleId, cells: Vec<Rect> },
        Paint { rect: Rect, kind: String },
        Raise { at: Vec2, radius: f32, by: f32 },
        Smooth { at: Vec2, radius: f32 },
        Unpaint(Rect),
        SetHeights { rect: Rect, heights: Vec<f32> },
        AddGroup(Group),
    }
}

impl From<Model> for &'static str {
    fn from(Model(number): Model) -> Self {
        let names = ["soldier", "townsperson", "cart", "boat", "flyer", "musketeer", "rider"];
        names.get(number as usize).unwrap_or(&names[0])
    }
}
