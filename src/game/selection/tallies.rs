//! A head count of each regiment for this frame, which banners and cards show.

use bevy::prelude::*;

use super::list::Selection;
use crate::game::view::unseen::{UnseenPlugin, find_unseen};
use crate::game::{GameSystems, MapUnits, add_once};
use crate::sim::{RegimentId, Restarted, UnitId};

pub(in crate::game) struct TalliesPlugin;

impl Plugin for TalliesPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, UnseenPlugin);
        app.init_resource::<Tallies>().init_resource::<Selection>();
        app.add_systems(Update, count_heads.after(find_unseen).before(GameSystems::Input));
        app.add_observer(|_: On<Restarted>, mut tallies: ResMut<Tallies>| tallies.0.clear());
    }
}

/// The player's part of a regiment, as it stood at the start of the frame.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tally {
    pub heads: usize,
    pub selected: usize,
    pub centre: Vec2,
    /// The member nearest to the centre, who speaks for them all.
    pub ensign: Option<UnitId>,
    /// The square of that member's distance from the centre of the frame before.
    ensign_offset: f32,
}

impl Tally {
    fn count(&mut self, unit: UnitId, position: Vec2, last_centre: Vec2) {
        let offset = position.distance_squared(last_centre);
        if self.ensign.is_none() || offset < self.ensign_offset {
            self.ensign = Some(unit);
            self.ensign_offset = offset;
        }
        self.heads += 1;
        self.centre += (position - self.centre) / self.heads as f32;
    }
}

/// By regiment.
#[derive(Resource, Debug, Default)]
pub(crate) struct Tallies(Vec<Tally>);

impl Tallies {
    /// The regiments that have any units for the player to command.
    pub fn iter(&self) -> impl Iterator<Item = (RegimentId, &Tally)> {
        (0..).map(RegimentId).zip(&self.0).filter(|(_, tally)| tally.heads > 0)
    }
}

fn count_heads(units: MapUnits, selection: Res<Selection>, mut known: ResMut<Tallies>) {
    let state = units.state();
    let mut tallies = vec![Tally::default(); state.regiments().len()];
    known.0.resize(tallies.len(), default());
    for (_, unit) in units.selectable() {
        let place = state.regiment_of(unit).0 as usize;
        tallies[place].count(unit.id, units.drawn(unit), known.0[place].centre);
    }
    for unit in units.each(selection.units()) {
        tallies[state.regiment_of(unit).0 as usize].selected += 1;
    }
    known.0 = tallies;
}
