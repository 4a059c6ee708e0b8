//! Regiments: the bodies that are commanded as one, and the formations that they keep from order to order.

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
pub(crate) struct Regiments(pub Vec<Regiment>);

impl Regiments {
    /// The newest are tried first, since units mostly come in runs that are alike.
    pub fn find_or_add(&mut self, name: &str, team: u8) -> RegimentId {
        let known = self.0.iter().rposition(|regiment| regiment.team == team && regiment.name == name);
        RegimentId(known.unwrap_or_else(|| {
            self.0.push(Regiment { name: name.into(), team, ..Regiment::default() });
            self.0.len() - 1
        }) as u32)
    }

    /// The regiment of the same name in a team.
    pub fn in_team(&mut self, id: RegimentId, team: u8) -> RegimentId {
        if self.at(id).team == team { id } else { self.find_or_add(&self.at(id).name.clone(), team) }
    }

    pub fn at(&self, id: RegimentId) -> &Regiment {
        &self.0[id.0 as usize]
    }

    pub fn at_mut(&mut self, id: RegimentId) -> &mut Regiment {
        &mut self.0[id.0 as usize]
    }
}
