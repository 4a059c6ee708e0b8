//! The search for each agent's nearest neighbours.

pub(super) mod large_agents;
pub(super) mod search;
pub(super) mod visits;
