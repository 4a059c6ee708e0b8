//! From one order for several regiments to an order for each.
//!
//! ```text
//! units -> parties -> an array, or stretches of a line -> each fitted to the map -> postings
//! ```

mod array;
mod fitting;
mod frontage;
mod party;
mod postings;

pub use array::Posting;
pub use fitting::{Army, Fitted};
pub use party::Party;
