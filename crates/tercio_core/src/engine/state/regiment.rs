//! Regiments: the bodies that are commanded as one, and the formations that they keep from order to order.

use std::collections::BTreeMap;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Move, RegimentId};
use crate::formation::{Formation, Shape};

/// The units of one team that go by one name. Every unit is in one, which at first has the name of its group.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Regiment {
    /// What commands call it. Only regiments of different teams share a name.
    pub name: String,
    /// The team of all its members.
    pub team: u8,
    /// How many members have been removed from the game.
    pub losses: u32,
    /// Its own formation, once it has been given one.
    pub drill: Option<Drill>,
    /// The picture or tercio that it stands in, after a number that all the regiments in that one share.
    pub joint: Option<(u32, Drill)>,
}

/// The formation that a regiment takes whenever it is deployed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Drill {
    /// What a player knows it by. The engine only carries it.
    pub name: String,
    /// The layout.
    pub formation: Formation,
    /// Places to a rank, for a square, a line or a column. The default is the shape's own.
    pub width: Option<u32>,
    /// As [`Move::spacing`].
    pub spacing: Option<f32>,
    /// Degrees clockwise from north. By default a shape faces the way that it goes, and a picture stands upright.
    pub facing: Option<f32>,
    /// As [`Move::tint`].
    pub tint: bool,
}

impl Drill {
    /// A formation with its size and facing automatic.
    pub fn of(formation: impl Into<Formation>) -> Self {
        let formation = formation.into();
        let name = if let Formation::Shape(shape) = formation { shape.name() } else { "" };
        Self { name: name.into(), formation, ..Self::default() }
    }

    /// Whether several regiments make one of it together, as they do a picture or a tercio, and not one each.
    pub fn is_joint(&self) -> bool {
        self.formation.picture().is_some() || self.formation == Shape::Tercio.into()
    }

    /// The move that takes it up at a point. `up` is the bearing along which a picture reads upright.
    pub fn plan(&self, to: Vec2, up: f32) -> Move {
        let formation = match (&self.formation, self.width) {
            (Formation::Shape(Shape::Square | Shape::Line | Shape::Column), Some(width)) => Formation::Ranks(width),
            (formation, _) => formation.clone(),
        };
        let is_picture = formation.picture().is_some();
        Move {
            facing: self.facing.or(is_picture.then_some(up)),
            spacing: self.spacing,
            tint: self.tint && is_picture,
            pack: !matches!(formation, Formation::Blocks { .. }),
            formation,
            ..Move::to(to)
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Regiment>", into = "Vec<Regiment>")]
pub(crate) struct Regiments {
    regiments: Vec<Regiment>,
    by_name: BTreeMap<String, Vec<RegimentId>>,
}

impl From<Vec<Regiment>> for Regiments {
    fn from(regiments: Vec<Regiment>) -> Self {
        let mut all = Self::default();
        regiments.into_iter().for_each(|regiment| _ = all.push(regiment));
        all
    }
}

impl From<Regiments> for Vec<Regiment> {
    fn from(all: Regiments) -> Self {
        all.regiments
    }
}

impl Regiments {
    fn push(&mut self, regiment: Regiment) -> RegimentId {
        let id = RegimentId(self.regiments.len() as u32);
        self.by_name.entry(regiment.name.clone()).or_default().push(id);
        self.regiments.push(regiment);
        id
    }

    pub fn as_slice(&self) -> &[Regiment] {
        &self.regiments
    }

    /// Those of every team.
    pub fn named(&self, name: &str) -> &[RegimentId] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn find_or_add(&mut self, name: &str, team: u8) -> RegimentId {
        let known = self.named(name).iter().copied().rfind(|&id| self.at(id).team == team);
        known.unwrap_or_else(|| self.push(Regiment { name: name.into(), team, ..Regiment::default() }))
    }

    /// The regiment of the same name in a team.
    pub fn in_team(&mut self, id: RegimentId, team: u8) -> RegimentId {
        if self.at(id).team == team { id } else { self.find_or_add(&self.at(id).name.clone(), team) }
    }

    pub fn at(&self, id: RegimentId) -> &Regiment {
        &self.regiments[id.0 as usize]
    }

    /// Its name must stay.
    pub fn at_mut(&mut self, id: RegimentId) -> &mut Regiment {
        &mut self.regiments[id.0 as usize]
    }
}
