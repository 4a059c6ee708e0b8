//! Choosing units, and the regiments that they stand in.

pub(super) mod banners;
pub(super) mod finder;
pub(super) mod list;
pub(super) mod picking;
pub(super) mod tallies;
