//! The head counts at which behaviour changes. A fault that shows only in a large army is likely to begin at one of these.

/// A formation of more than so many is laid out over several ticks.
pub(crate) const GREAT_FORMATION_UNITS: usize = 20_000;

/// With so many awake, units that only walk on keep their steering for a tick or two, and their waypoints for longer.
pub(crate) const CRUISING_UNITS: usize = 2048;

/// With so many awake, neighbour lists last for several steps.
pub(crate) const LASTING_LISTS_AGENTS: usize = 2048;

/// With so many awake, rows are kept in spatial order. Fewer fit in the cache anyway.
pub(crate) const SORTED_UNITS: usize = 4096;

/// A march of so many is a column, which takes turns with others where their roads cross. Fewer slip through.
pub(crate) const COLUMN_UNITS: usize = 16;

/// An order is reviewed less often for each so many members.
pub(crate) const MEMBERS_PER_REVIEW_DELAY: u32 = 4000;

/// The first waypoints of a great order are found for so many units in a tick.
pub(crate) const FIRST_WAYPOINTS_PER_TICK: u32 = 900;

/// With more parties than this in one deployment, the engine's own search for free ground keeps them apart.
pub(crate) const MAX_PUSHED_PARTIES: usize = 200;
