//! A unit's settings.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};

/// Makes an entity a unit, standing at its `Transform`. Despawn it, or remove this, at any time.
///
/// Lengths are metres, unless the map's `Frame` has other units. Insert it again to change its
/// settings. Values out of [`Setting::range`], which is in cells, are clamped. While its entity is disabled
/// the unit is out of the game, and a clone of its entity is a new unit.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Unit {
    /// Metres.
    pub radius: f32,
    /// Metres a second.
    pub speed: f32,
    /// If false it keeps its course, and others do all the avoiding. It still yields while it follows a friend.
    pub yields: bool,
    /// How far away it notices others, in metres.
    pub neighbor_distance: f32,
    /// How many of the nearest it avoids.
    pub max_neighbors: u8,
    /// How many seconds ahead it avoids strangers.
    pub time_horizon: f32,
    /// The gap in metres that it tries to keep from strangers.
    pub personal_space: f32,
    /// Of two units, the one with more does less of the avoiding.
    pub priority: u8,
    /// It solves avoidance once in this many ticks.
    pub interval: u8,
    /// Units of two different teams above 0 are enemies unless they are allied. Enemies never make way for each other.
    pub team: u8,
    /// In one formation, a lower rank stands in front of a higher.
    pub rank: u8,
    /// The most degrees a second that it turns, or 0 for no limit. With this or a turning radius it is a vehicle: it
    /// drives along its heading. Walkers never push it, and it makes way for other vehicles by driving.
    pub turn_rate: f32,
    /// The radius of the tightest circle that its centre can drive, or 0 if it turns on the spot.
    pub turning_radius: f32,
    /// How it gets on over the ground: a number from [`Terrain::add_class`](crate::map::Terrain::add_class), or 0.
    pub class: u8,
}

impl Default for Unit {
    fn default() -> Self {
        Self::DEFAULT
    }
}

macro_rules! builders {
    ($($name:ident: $field:ident: $kind:ty;)+) => {$(
        #[doc = concat!("A copy with another [`", stringify!($field), "`](Unit::", stringify!($field), ").")]
        #[must_use]
        pub const fn $name(self, $field: $kind) -> Self {
            Self { $field, ..self }
        }
    )+};
}

impl Unit {
    /// [`Unit::default`], for constants.
    pub const DEFAULT: Self = Self {
        radius: 0.4,
        speed: 4.0,
        yields: true,
        neighbor_distance: 5.0,
        max_neighbors: 10,
        time_horizon: 1.0,
        personal_space: 0.0,
        priority: 0,
        interval: 1,
        team: 0,
        rank: 0,
        turn_rate: 0.0,
        turning_radius: 0.0,
        class: 0,
    };

    builders! {
        with_radius: radius: f32;
        with_speed: speed: f32;
        with_yields: yields: bool;
        with_neighbor_distance: neighbor_distance: f32;
        with_max_neighbors: max_neighbors: u8;
        with_time_horizon: time_horizon: f32;
        with_personal_space: personal_space: f32;
        with_priority: priority: u8;
        with_interval: interval: u8;
        with_team: team: u8;
        with_class: class: u8;
        with_rank: rank: u8;
        with_turn_rate: turn_rate: f32;
        with_turning_radius: turning_radius: f32;
    }

    /// Whether the two are of different teams above 0. It knows of no alliance, as [`State::are_enemies`](super::State::are_enemies) does.
    #[inline]
    pub fn is_enemy_of(&self, other: &Self) -> bool {
        crate::crowd::are_rivals(self.team, other.team)
    }

    /// What the distances in the traffic rules are multiplied by for it.
    #[inline]
    pub(crate) fn scale(&self) -> f32 {
        crate::map::scale_for(self.radius)
    }

    #[inline]
    pub(crate) fn is_vehicle(&self) -> bool {
        self.turn_rate + self.turning_radius > 0.0
    }

    /// Whether others can push it or get it to step aside, unless it holds.
    #[inline]
    pub(crate) fn gives_way(&self) -> bool {
        self.yields && !self.is_vehicle()
    }

    /// A copy with one setting changed, clamped to its range. A value that is not a number changes nothing.
    ///
    /// The ranges are in cells, so where a cell is not one unit of the world, use [`Unit::with_radius`] and its like.
    #[must_use]
    pub fn with(mut self, setting: Setting, value: f32) -> Self {
        let value = if value.is_nan() {
            self.get(setting)
        } else {
            value.clamp(*setting.range().start(), *setting.range().end())
        };
        self.set(setting, value);
        self
    }

    /// Changes one setting, whatever its range.
    pub fn set(&mut self, setting: Setting, value: f32) {
        match setting {
            Setting::Radius => self.radius = value,
            Setting::Speed => self.speed = value,
            Setting::Yields => self.yields = value > 0.0,
            Setting::NeighborDistance => self.neighbor_distance = value,
            Setting::MaxNeighbors => self.max_neighbors = value as u8,
            Setting::TimeHorizon => self.time_horizon = value,
            Setting::PersonalSpace => self.personal_space = value,
            Setting::Priority => self.priority = value as u8,
            Setting::Interval => self.interval = value as u8,
            Setting::Team => self.team = value as u8,
            Setting::Rank => self.rank = value as u8,
            Setting::TurnRate => self.turn_rate = value,
            Setting::TurningRadius => self.turning_radius = value,
            Setting::Class => self.class = value as u8,
        }
    }

    /// One setting as a number.
    pub fn get(&self, setting: Setting) -> f32 {
        match setting {
            Setting::Radius => self.radius,
            Setting::Speed => self.speed,
            Setting::Yields => self.yields.into(),
            Setting::NeighborDistance => self.neighbor_distance,
            Setting::MaxNeighbors => self.max_neighbors.into(),
            Setting::TimeHorizon => self.time_horizon,
            Setting::PersonalSpace => self.personal_space,
            Setting::Priority => self.priority.into(),
            Setting::Interval => self.interval.into(),
            Setting::Team => self.team.into(),
            Setting::Rank => self.rank.into(),
            Setting::TurnRate => self.turn_rate,
            Setting::TurningRadius => self.turning_radius,
            Setting::Class => self.class.into(),
        }
    }

    /// Like [`Unit::with`], for several settings.
    pub fn with_all(self, settings: &[(Setting, f32)]) -> Self {
        settings.iter().fold(self, |unit, &(setting, value)| unit.with(setting, value))
    }

    /// The settings that turn `base` into this unit.
    pub fn changes_from(&self, base: &Self) -> Vec<(Setting, f32)> {
        Setting::ALL
            .iter()
            .filter(|&&setting| self.get(setting) != base.get(setting))
            .map(|&s| (s, self.get(s)))
            .collect()
    }
}

/// One of a [`Unit`]'s fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Setting {
    /// [`Unit::radius`].
    Radius,
    /// [`Unit::speed`].
    Speed,
    /// [`Unit::yields`], as 0 or 1.
    Yields,
    /// [`Unit::neighbor_distance`].
    NeighborDistance,
    /// [`Unit::max_neighbors`].
    MaxNeighbors,
    /// [`Unit::time_horizon`].
    TimeHorizon,
    /// [`Unit::personal_space`].
    PersonalSpace,
    /// [`Unit::priority`].
    Priority,
    /// [`Unit::interval`].
    Interval,
    /// [`Unit::team`].
    Team,
    /// [`Unit::rank`].
    Rank,
    /// [`Unit::turn_rate`].
    TurnRate,
    /// [`Unit::turning_radius`].
    TurningRadius,
    /// [`Unit::class`].
    Class,
}

impl Setting {
    /// Every setting.
    pub const ALL: [Self; 14] = [
        Self::Radius,
        Self::Speed,
        Self::Yields,
        Self::NeighborDistance,
        Self::MaxNeighbors,
        Self::TimeHorizon,
        Self::PersonalSpace,
        Self::Priority,
        Self::Interval,
        Self::Team,
        Self::Rank,
        Self::TurnRate,
        Self::TurningRadius,
        Self::Class,
    ];

    /// The values that it can take.
    pub fn range(self) -> RangeInclusive<f32> {
        self.key_and_range().1
    }

    /// The name of its field, which is its key in files.
    pub fn key(self) -> &'static str {
        self.key_and_range().0
    }

    /// Whether it takes only whole numbers.
    pub fn is_whole(self) -> bool {
        matches!(
            self,
            Self::Yields | Self::MaxNeighbors | Self::Priority | Self::Interval | Self::Team | Self::Rank | Self::Class
        )
    }

    /// Whether it is a length or a speed.
    pub fn is_length(self) -> bool {
        matches!(self, Self::Radius | Self::Speed | Self::NeighborDistance | Self::PersonalSpace | Self::TurningRadius)
    }

    /// Fails for a value that it cannot take.
    pub fn check(self, value: f32) -> Result<()> {
        let (key, range) = self.key_and_range();
        ensure!(range.contains(&value), "`{key}` must be from {} to {}, not {value}", range.start(), range.end());
        ensure!(!self.is_whole() || value.fract() == 0.0, "`{key}` must be a whole number, not {value}");
        Ok(())
    }

    fn key_and_range(self) -> (&'static str, RangeInclusive<f32>) {
        match self {
            Self::Radius => ("radius", 0.1..=8.0),
            Self::Speed => ("speed", 0.1..=20.0),
            Self::Yields => ("yields", 0.0..=1.0),
            Self::NeighborDistance => ("neighbor_distance", 0.0..=100.0),
            Self::MaxNeighbors => ("max_neighbors", 0.0..=crate::crowd::MAX_NEIGHBORS.into()),
            Self::TimeHorizon => ("time_horizon", 0.1..=30.0),
            Self::PersonalSpace => ("personal_space", 0.0..=2.0),
            Self::Priority => ("priority", 0.0..=5.0),
            Self::Interval => ("interval", 1.0..=3.0),
            Self::Team => ("team", 0.0..=255.0),
            Self::Rank => ("rank", 0.0..=255.0),
            Self::TurnRate => ("turn_rate", 0.0..=720.0),
            Self::TurningRadius => ("turning_radius", 0.0..=50.0),
            Self::Class => ("class", 0.0..=63.0),
        }
    }
}
