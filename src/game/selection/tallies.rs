//! A head count of each regiment for this frame, which banners and cards show.

use bevy::prelude::*;

use super::list::Selection;
use crate::battle::{Battle, Report};
use crate::engine::UnitView;
use crate::game::view::players_units::PlayerTeam;
use crate::game::view::unseen::{UnseenPlugin, find_unseen};
use crate::game::{GameSystems, MapUnits, add_once};
use crate::sim::{Regiment, RegimentId, Restarted, UnitId};

pub(in crate::game) struct TalliesPlugin;

impl Plugin for TalliesPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, UnseenPlugin);
        app.init_resource::<Tallies>().init_resource::<Selection>();
        app.add_systems(Update, count_heads.after(find_unseen).before(GameSystems::Input));
        app.add_observer(|_: On<Restarted>, mut tallies: ResMut<Tallies>| *tallies = default());
    }
}

/// The player's part of a regiment, or all that is seen of another's, as it stood at the start of the frame.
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
pub(crate) struct Tallies {
    own: Vec<Tally>,
    /// These are counted only in a game with sides.
    others: Vec<Tally>,
    reports: Vec<Option<Report>>,
}

fn manned(tallies: &[Tally]) -> impl Iterator<Item = (RegimentId, &Tally)> {
    (0..).map(RegimentId).zip(tallies).filter(|(_, tally)| tally.heads > 0)
}

impl Tallies {
    /// The regiments that have any units for the player to command.
    pub fn iter(&self) -> impl Iterator<Item = (RegimentId, &Tally)> {
        manned(&self.own)
    }

    /// The regiments of the other sides.
    pub fn others(&self) -> impl Iterator<Item = (RegimentId, &Tally)> {
        manned(&self.others)
    }

    /// How a regiment fares, if it has fighters.
    pub fn report(&self, regiment: RegimentId) -> Option<&Report> {
        self.reports.get(regiment.0 as usize)?.as_ref()
    }
}

fn count_heads(
    (units, selection): (MapUnits, Res<Selection>),
    (battle, team): (Option<Res<Battle>>, Option<Res<PlayerTeam>>),
    mut known: ResMut<Tallies>,
) {
    let state = units.state();
    let count = |members: &mut dyn Iterator<Item = (Entity, UnitView)>, last: &[Tally]| {
        let mut tallies = vec![Tally::default(); state.regiments().len()];
        for (_, unit) in members {
            let place = state.regiment_of(unit).0 as usize;
            tallies[place].count(unit.id, units.drawn(unit), last.get(place).map_or(Vec2::ZERO, |last| last.centre));
        }
        tallies
    };
    known.own = count(&mut units.selectable(), &known.own);
    for unit in units.each(selection.units()) {
        known.own[state.regiment_of(unit).0 as usize].selected += 1;
    }
    known.others = match team.zip(battle.as_ref()) {
        Some((team, _)) => count(&mut units.all().filter(|(_, unit)| unit.settings.team != team.0), &known.others),
        None => Vec::new(),
    };
    let reports = battle.map(|battle| battle.reports()).unwrap_or_default();
    let report = |regiment: &Regiment| {
        let place =
            reports.binary_search_by_key(&(regiment.team, &regiment.name), |report| (report.team, &report.name));
        place.ok().map(|place| reports[place].clone())
    };
    known.reports = state.regiments().iter().map(report).collect();
}
