//! What units look like when a game does not say: the built-in models, and the colours of teams.

use tercio_core::engine::{GroupIndex, Groups, Model};

const TEAM_COLORS: [[u8; 3]; 6] =
    [[44, 98, 214], [210, 52, 44], [240, 186, 40], [142, 68, 190], [24, 170, 170], [236, 122, 36]];

/// The models that come with Tercio, such as `Model::Rider`. It is in the prelude.
#[expect(non_upper_case_globals, reason = "they read as the variants of an enum")]
pub trait BuiltInModels {
    /// A soldier on foot.
    const Soldier: Model = Model::named("soldier");
    /// Someone with no weapon.
    const Townsperson: Model = Model::named("townsperson");
    /// A cart, which leans with the ground.
    const Cart: Model = Model::named("cart");
    /// A boat.
    const Boat: Model = Model::named("boat");
    /// A hawk.
    const Flyer: Model = Model::named("flyer");
    /// A soldier with a musket.
    const Musketeer: Model = Model::named("musketeer");
    /// A soldier on a horse.
    const Rider: Model = Model::named("rider");
    /// All of them.
    const BUILT_IN: [Model; 7] =
        [Self::Soldier, Self::Townsperson, Self::Cart, Self::Boat, Self::Flyer, Self::Musketeer, Self::Rider];
}

impl BuiltInModels for Model {}

/// A group's own sRGB colour, or that of a team above 0, or the next colour.
#[inline]
pub fn livery(groups: &Groups, group: GroupIndex, team: u8) -> [u8; 3] {
    let place = team.checked_sub(1).map_or(group.0 as usize, usize::from);
    groups.at(group).color.unwrap_or(TEAM_COLORS[place % TEAM_COLORS.len()])
}
