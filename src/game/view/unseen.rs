//! The units that a game has hidden, by Bevy's `Visibility` or by render layers.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use rustc_hash::FxHashSet;

use super::command_camera::Cameras;
use crate::game::GameSystems;
use crate::sim::UnitId;

pub(in crate::game) struct UnseenPlugin;

impl Plugin for UnseenPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Unseen>().add_systems(Update, find_unseen.before(GameSystems::Input));
    }
}

#[derive(Resource, Default)]
pub(crate) struct Unseen {
    now: FxHashSet<UnitId>,
    before: FxHashSet<UnitId>,
}

impl Unseen {
    #[inline]
    pub fn contains(&self, unit: UnitId) -> bool {
        !self.now.is_empty() && self.now.contains(&unit)
    }

    pub fn is_empty(&self) -> bool {
        self.now.is_empty()
    }

    /// In the last frame, which is all that is known of one who has died since.
    pub fn contained(&self, unit: UnitId) -> bool {
        self.before.contains(&unit)
    }
}

/// `InheritedVisibility` is a frame late, and would show a unit that is spawned hidden.
pub(in crate::game) fn find_unseen(
    cameras: Cameras,
    marked: Query<(Entity, &UnitId), Or<(With<Visibility>, With<RenderLayers>)>>,
    unlayered: Query<&UnitId, Without<RenderLayers>>,
    layers: Query<&RenderLayers>,
    lineage: Query<(&Visibility, Option<&ChildOf>)>,
    mut unseen: ResMut<Unseen>,
) {
    let Unseen { now, before } = &mut *unseen;
    std::mem::swap(now, before);
    now.clear();
    let usual = RenderLayers::default();
    let seen = cameras.active().and_then(|camera| layers.get(camera).ok()).unwrap_or(&usual);
    if !seen.intersects(&usual) {
        now.extend(unlayered);
    }
    let is_hidden = |entity: Entity| {
        let line = std::iter::successors(lineage.get(entity).ok(), |&(_, child)| lineage.get(child?.parent()).ok());
        let decided = line.map(|(&visibility, _)| visibility).find(|&visibility| visibility != Visibility::Inherited);
        decided == Some(Visibility::Hidden) || layers.get(entity).is_ok_and(|own| !own.intersects(seen))
    };
    now.extend(marked.iter().filter(|&(entity, _)| is_hidden(entity)).map(|(_, &id)| id));
}
