//! The kinds of unit that the player can add.

use crate::engine::State;
use crate::looks::BuiltInModels;
use crate::map::Class;
use crate::sim::{Group, Model, Unit};

pub(crate) const KINDS: [(Model, &str); 7] = [
    (Model::Soldier, "soldiers"),
    (Model::Musketeer, "musketeers"),
    (Model::Rider, "horse"),
    (Model::Townsperson, "townsfolk"),
    (Model::Cart, "carts"),
    (Model::Boat, "boats"),
    (Model::Flyer, "hawks"),
];

/// The model that a class calls for, if it does not go over land.
pub(crate) fn model_for(class: &Class) -> Option<Model> {
    let only_floats = class.floats || class.share_on("grass") == 0.0 && class.share_on("water") > 0.0;
    class.flies.then_some(Model::Flyer).or(only_floats.then_some(Model::Boat))
}

/// `None` if the map has no class for such a unit.
pub(crate) fn unit_of_kind(state: &State, kind: Model) -> Option<Unit> {
    let terrain = state.terrain();
    let named = |name| terrain.class_named(name).unwrap_or(0);
    let special = || terrain.classes().iter().position(|class| model_for(class) == Some(kind)).map(|class| class as u8);
    let walker = Unit::DEFAULT.with_class(named("foot"));
    Some(match kind {
        Model::Townsperson => walker.with_radius(0.3).with_speed(1.8),
        Model::Cart => {
            let cart = Unit::DEFAULT.with_class(named("wheels")).with_radius(0.9).with_speed(3.0);
            cart.with_turn_rate(90.0).with_turning_radius(2.5)
        }
        Model::Musketeer => walker.with_rank(1),
        Model::Rider => walker.with_radius(0.65).with_speed(7.0),
        Model::Boat => Unit::DEFAULT.with_class(special()?).with_radius(1.4).with_speed(3.0).with_turn_rate(50.0),
        Model::Flyer => Unit::DEFAULT.with_class(special()?).with_radius(0.9).with_speed(7.0),
        _ => walker,
    })
}

/// A group with a name that no other has. A kind that the map has no class for becomes soldiers.
pub(crate) fn new_group(state: &State, kind: Model, color: [u8; 3], team: u8) -> Group {
    let Some(unit) = unit_of_kind(state, kind) else { return new_group(state, Model::Soldier, color, team) };
    let stem = KINDS.iter().find(|(model, _)| *model == kind).map_or("units", |(_, name)| name);
    let mut names = std::iter::once(stem.into()).chain((2..).map(|number| format!("{stem} {number}")));
    let name = names.find(|name: &String| state.groups().find(name).is_none()).unwrap_or_default();
    let mut group = Group::new(name, unit.with_team(team));
    group.model = Some(kind);
    group.color = Some(color);
    group
}
