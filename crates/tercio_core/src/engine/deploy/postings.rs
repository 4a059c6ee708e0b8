//! Works out a deployment, and the plain commands that carry it out.

use super::array::{self, Origin, Posting};
use super::frontage::fill_line;
use super::party::Party;
use super::yard;
use crate::engine::command::Command;
use crate::engine::deployment::{Aim, Deployment};
use crate::engine::state::{Move, Quarry, State, Target, Task, UnitId};
use crate::math;

impl State {
    /// Where a deployment would send each party of some units, if it were given or queued now.
    pub fn postings(&self, units: &[UnitId], deployment: &Deployment, queue: bool) -> Vec<Posting> {
        let up = deployment.up;
        let march = |to, facing: Option<f32>| {
            let parties = self.parties(units);
            let origin = self.origin_of(&parties, queue);
            array::march(parties, origin, to, facing.map(math::bearing_to_direction), up)
        };
        let mut postings = match deployment.aim {
            Aim::Point { to, facing } => {
                let mut postings = march(to, facing);
                yard::gather(self, &mut postings, to);
                postings
            }
            Aim::Line(ref line) if !line.is_empty() => fill_line(self.parties_by_regiment(units), line),
            Aim::Pursue(Target::Unit(id)) if let Some(hunted) = self.unit(id) => {
                let regiment = self.regiment_of(hunted);
                let quarry = self.middle_of(regiment).map(|seen_at| Quarry { regiment, seen_at });
                let mut postings = march(hunted.body.position, None);
                // A regiment that pursued itself would never stop.
                for posting in postings.iter_mut().filter(|posting| !posting.party.regiments.contains(&regiment)) {
                    posting.plan.quarry = quarry;
                }
                postings
            }
            Aim::Line(_) | Aim::Pursue(_) => Vec::new(),
            Aim::Here => array::reform(self.parties(units), |party| party.centre, up),
            Aim::Onward => array::reform(self.parties(units), |party| party.destination, up),
        };
        for Posting { plan, .. } in &mut postings {
            plan.tag = deployment.tag;
            plan.own_pace = deployment.own_pace;
        }
        postings
    }

    fn origin_of(&self, parties: &[Party], queue: bool) -> Origin {
        let command_of = |party: &Party| self.order_of(self.unit(party.units[0])?).command;
        // An array on the march may be squeezed into a gate, so it is the one that set out that is kept.
        let were_sent_together = parties.windows(2).all(|pair| command_of(&pair[0]) == command_of(&pair[1]));
        match () {
            () if queue => Origin { start: |party| party.last_stop, array: |party| party.last_stop },
            () if were_sent_together => Origin { start: |party| party.centre, array: |party| party.destination },
            () => Origin { start: |party| party.centre, array: |party| party.centre },
        }
    }

    /// The order for a posting, after a command for its regiments to remember its drill if that is new to them.
    pub(in crate::engine) fn commands_for(
        &self,
        posting: Posting,
        deployment: &Deployment,
        queue: bool,
    ) -> Vec<Command> {
        let Posting { party: Party { regiments, units, drill, centre, .. }, plan, .. } = posting;
        let is_known = regiments.iter().map(|&id| self.regiment(id)).all(|regiment| match &regiment.joint {
            Some((_, joint)) => *joint == drill,
            None => regiment.drill.as_ref() == Some(&drill),
        });
        let task = match deployment.patrols {
            true if drill.formation.picture().is_some() => Task::Patrol(plan, vec![centre]),
            // A patrol faces the way that it goes, on each of its legs.
            true => Task::Patrol(Move { facing: None, ..plan }, vec![centre]),
            false => Task::Move(plan),
        };
        let remember = (!is_known).then(|| Command::Drill { units: units.clone().into(), drill });
        let units = units.into();
        let order = if deployment.interrupts {
            Command::Interrupt { units, task }
        } else {
            Command::Order { units, task, queue }
        };
        remember.into_iter().chain([order]).collect()
    }
}
