//! From neighbours to half-planes, and from those to a velocity.

pub(super) mod encounter;
pub(super) mod half_planes;
pub(super) mod linear_program;
pub(super) mod neighborhood;
pub(super) mod programs;
pub mod reference;
pub(super) mod senses;
pub(super) mod solve;
pub(super) mod solved;
pub(super) mod walkers;
