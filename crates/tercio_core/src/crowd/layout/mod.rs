//! How a step holds its agents: sorted into rows, packed into records, and with their neighbour lists.

pub(super) mod buffers;
pub(super) mod extremes;
pub(super) mod intake;
pub(super) mod last_search;
pub(super) mod lists;
pub(super) mod records;
pub(super) mod rows;
pub(super) mod sleepers;
pub(super) mod slots;
pub(super) mod source;
