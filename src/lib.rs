pub mod crowd;
mod files;
pub mod formation;
pub mod map;
mod math;
pub mod path;
pub use files::Error;
pub mod sim;
#[doc(hidden)]
pub mod cli;
pub mod scenario;
