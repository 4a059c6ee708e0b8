//! From one order for several regiments to an order for each.
//!
//! ```text
//! units -> parties -> an array, or stretches of a line -> each fitted to the map -> all to the walls -> postings
//! ```

mod array;
mod fitting;
mod frontage;
mod party;
mod postings;
mod yard;

pub use array::Posting;
pub use fitting::{Army, Fitted};
pub use party::Party;
