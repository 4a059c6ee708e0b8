//! Turns a glTF file into a model that can be drawn by the thousand.
//!
//! ```text
//! file -> document -> rig (mesh, material, animation) -> clips chosen -> baked frames
//! ```
//!
//! The `gltf` crate gives the file's types and defaults. Its accessor readers are not used, because they panic on a
//! damaged file and know nothing of quantised meshes. Bevy's loader makes entities, where this needs one mesh.

mod animation;
mod bake;
mod clips;
mod document;
mod file;
mod levels;
mod loader;
mod material;
mod mesh;
mod rig;
mod schema;
#[cfg(test)]
mod tests;

pub use bake::UnitModel;
pub(in crate::game) use bake::{Cycle, STEPS};
pub use clips::UnitModelSettings;
pub(in crate::game) use clips::{ATTACK, DEATH};
pub(in crate::game) use file::ModelFile;
pub(in crate::game) use levels::LEVELS;
pub(in crate::game) use loader::UnitModelLoader;
