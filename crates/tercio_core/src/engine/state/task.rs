//! What units can be told to do.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Approach, Quarry, Target, UnitId};
use crate::error::{Result, ensure};
use crate::formation::Formation;
use crate::math;

/// Points may lie off the map, but not further than this from its corner.
const MAX_COORDINATE: f32 = 10_000.0;
const MAX_RANGE: f32 = 500.0;
const MAX_SPACING: f32 = 100.0;

/// What an order tells units to do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Task {
    /// March somewhere and form up.
    Move(Move),
    /// Go to one point each, as strangers. The points go with listed units in turn, and with groups by unit number.
    Targets(Vec<Vec2>),
    /// Stand, but step aside for others.
    Stop,
    /// Stand and never be pushed. Others plan around.
    Hold,
    /// Make the move, march to each further point in the same formation, and start again.
    Patrol(Move, Vec<Vec2>),
    /// Stroll between points of interest in small parties.
    Wander {
        /// Where units gather.
        points: Vec<Vec2>,
        /// About how many seconds they stay.
        pause: f32,
    },
    /// Keep walking in a direction, at a share of full speed given by its length.
    Drive(Vec2),
    /// Go to a unit, a point or a building until it is in range.
    Approach(Approach),
}

impl Task {
    /// The formation that it has units take, if any.
    pub fn plan(&self) -> Option<&Move> {
        match self {
            Self::Move(plan) | Self::Patrol(plan, _) => Some(plan),
            _ => None,
        }
    }

    /// Like [`Task::plan`], to change it.
    pub fn plan_mut(&mut self) -> Option<&mut Move> {
        match self {
            Self::Move(plan) | Self::Patrol(plan, _) => Some(plan),
            _ => None,
        }
    }

    /// Its [tag](Move::tag), which is 0 if it has none.
    pub fn tag(&self) -> u32 {
        match self {
            Self::Approach(approach) => approach.tag,
            _ => self.plan().map_or(0, |plan| plan.tag),
        }
    }

    /// Its list of one point for each unit, if it has one.
    fn points_of_units(&mut self) -> Option<&mut Vec<Vec2>> {
        match self {
            Self::Targets(points) => Some(points),
            _ => match &mut self.plan_mut()?.formation {
                Formation::Places(points) => Some(points),
                _ => None,
            },
        }
    }

    /// How many points it lists for single units, if it lists any.
    pub fn point_count(&self) -> Option<usize> {
        match (self, self.plan()) {
            (Self::Targets(points), _) | (_, Some(Move { formation: Formation::Places(points), .. })) => {
                Some(points.len())
            }
            _ => None,
        }
    }

    /// Thins out the `units` that it is for, and its points for them.
    pub fn retain(&mut self, units: &mut Vec<UnitId>, keep: impl Fn(UnitId) -> bool) {
        if let Some(points) = self.points_of_units().filter(|points| points.len() == units.len()) {
            let mut units = units.iter();
            points.retain(|_| units.next().is_some_and(|&id| keep(id)));
        }
        units.retain(|&id| keep(id));
    }

    /// The points that it sends units to.
    pub(crate) fn destinations(&self) -> impl Iterator<Item = Vec2> {
        let further = match self {
            Self::Patrol(_, points) | Self::Targets(points) | Self::Wander { points, .. } => &points[..],
            _ => &[],
        };
        let first = match self {
            Self::Approach(Approach { target: Target::Point(point), .. }) => Some(*point),
            _ => self.plan().map(|plan| plan.to),
        };
        first.into_iter().chain(further.iter().copied())
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self {
            Self::Move(plan) => plan.check(),
            Self::Patrol(plan, points) => plan.check().and(check_points("waypoints", points)),
            Self::Targets(points) => check_points("targets", points),
            Self::Drive(direction) => check_points("direction", &[*direction]),
            Self::Wander { points, pause } => {
                ensure!(
                    (1..=usize::from(u16::MAX)).contains(&points.len()),
                    "`points` must list from 1 to 65,535 points"
                );
                ensure!((0.0..=3600.0).contains(pause), "`pause` must be from 0 to 3,600 seconds");
                check_points("points", points)
            }
            Self::Approach(approach) => {
                ensure!((0.0..=MAX_RANGE).contains(&approach.range()), "`within` must be from 0 to {MAX_RANGE}");
                check_target(approach.target)
            }
            Self::Stop | Self::Hold => Ok(()),
        }
    }
}

impl From<Move> for Task {
    fn from(plan: Move) -> Self {
        Self::Move(plan)
    }
}

impl From<Approach> for Task {
    fn from(approach: Approach) -> Self {
        Self::Approach(approach)
    }
}

/// Where and how to form up. The prelude has it as `UnitMove`, because Bevy's has a `Move` of its own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Move {
    /// The formation's centre.
    pub to: Vec2,
    /// The layout.
    pub formation: Formation,
    /// Degrees clockwise from north. The default is the direction of travel.
    pub facing: Option<f32>,
    /// Metres between places. The default is three times the largest radius, and the least is just over twice.
    pub spacing: Option<f32>,
    /// Whether units take the colour of their place in a picture.
    pub tint: bool,
    /// Whether each unit gets room for its own size, and not for the largest. `spacing` is then for the smallest.
    #[serde(default)]
    pub pack: bool,
    /// Whether the places of units that are removed stay empty. Otherwise the formation closes up.
    #[serde(default)]
    pub leave_gaps: bool,
    /// A game's own number for what the order is for, which `UnitQuery::tag` gives back.
    #[serde(default)]
    pub tag: u32,
    /// The regiment that it follows, which [`Aim::Pursue`](crate::engine::Aim::Pursue) sets.
    #[serde(default)]
    pub quarry: Option<Quarry>,
    /// Whether each unit goes at its own speed. Otherwise they keep in step with the slowest.
    #[serde(default)]
    pub own_pace: bool,
}

impl Move {
    /// A square centred on a point of the map.
    pub fn to(to: Vec2) -> Self {
        Self {
            to,
            formation: Formation::default(),
            facing: None,
            spacing: None,
            tint: false,
            pack: false,
            leave_gaps: false,
            tag: 0,
            quarry: None,
            own_pace: false,
        }
    }

    /// Sets the layout.
    #[must_use]
    pub fn formation(self, formation: impl Into<Formation>) -> Self {
        Self { formation: formation.into(), ..self }
    }

    /// Sets the facing, in degrees clockwise from north.
    #[must_use]
    pub fn facing(self, degrees: f32) -> Self {
        Self { facing: Some(degrees), ..self }
    }

    /// Sets the metres between places.
    #[must_use]
    pub fn spacing(self, metres: f32) -> Self {
        Self { spacing: Some(metres), ..self }
    }

    /// Gives each unit room for its own size.
    #[must_use]
    pub fn packed(self) -> Self {
        Self { pack: true, ..self }
    }

    /// Leaves the places of the dead empty, so that nobody else has to move.
    #[must_use]
    pub fn leaving_gaps(self) -> Self {
        Self { leave_gaps: true, ..self }
    }

    /// Has each unit go at its own speed.
    #[must_use]
    pub fn at_own_pace(self) -> Self {
        Self { own_pace: true, ..self }
    }

    /// Sets the [tag](Move::tag).
    #[must_use]
    pub fn tagged(self, tag: u32) -> Self {
        Self { tag, ..self }
    }

    /// Whether a small unit's place may be too small for a large one.
    pub(crate) fn fits_each_size(&self) -> bool {
        self.pack || matches!(self.formation, Formation::Places(_))
    }

    /// Whether it is drawn afresh when a unit is removed.
    pub(crate) fn closes_up(&self) -> bool {
        !self.leave_gaps && !matches!(self.formation, Formation::Places(_))
    }

    /// Where a point of the formation lies on the map, when the formation faces along `facing`.
    #[inline]
    pub(crate) fn on_map(&self, facing: Vec2, point: Vec2) -> Vec2 {
        self.to + math::rotation_between(Vec2::NEG_Y, facing).rotate(point)
    }

    /// The metres between its places, for units up to a radius.
    pub fn spacing_for(&self, greatest_radius: f32) -> f32 {
        self.spacing.unwrap_or(3.0 * greatest_radius).max(2.0 * greatest_radius + 0.02)
    }

    /// Its places on the map, for a formation that faces along `facing`.
    pub fn places(&self, facing: Vec2, count: usize, greatest_radius: f32) -> crate::formation::Places {
        let mut places = self.formation.places(count, self.spacing_for(greatest_radius));
        places.points.iter_mut().for_each(|point| *point = self.on_map(facing, *point));
        places
    }

    pub(crate) fn check(&self) -> Result<()> {
        ensure!(self.facing.is_none_or(f32::is_finite), "`facing` must be a finite number");
        ensure!(
            self.spacing.is_none_or(|s| s > 0.0 && s <= MAX_SPACING),
            "`spacing` must be over 0 and at most {MAX_SPACING}"
        );
        match &self.formation {
            Formation::Blocks { step, scale, .. } => {
                ensure!(*step > 0 && *scale > 0.0, "`step` and `scale` must be over 0");
                ensure!(*step as f32 * scale <= MAX_SPACING, "`step` times `scale` must be at most {MAX_SPACING}");
            }
            Formation::Curve(points) => check_points("curve", points)?,
            Formation::Ranks(width) => ensure!(*width > 0, "`width` must be at least 1"),
            Formation::Places(points) => check_points("places", points)?,
            Formation::Shape(_) | Formation::Picture(_) | Formation::Keep => {}
        }
        check_points("quarry", self.quarry.map(|quarry| quarry.seen_at).as_slice())?;
        check_points("to", &[self.to])
    }
}

pub(crate) fn check_target(target: Target) -> Result<()> {
    match target {
        Target::Point(point) => check_points("to", &[point]),
        Target::Rect(rect) => {
            ensure!(!rect.is_empty(), "`rect` is empty");
            check_points("rect", &[rect.min.as_vec2(), rect.max.as_vec2()])
        }
        _ => Ok(()),
    }
}

pub(crate) fn check_points(key: &str, points: &[Vec2]) -> Result<()> {
    let in_range = |point: &Vec2| point.abs().cmple(Vec2::splat(MAX_COORDINATE)).all();
    ensure!(points.iter().all(in_range), "`{key}` must be finite and from -{MAX_COORDINATE} to {MAX_COORDINATE}");
    Ok(())
}
