//! Maps and obstacles from a game's own meshes, such as those of a glTF scene.

use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;

use crate::files::{Context, Error, Result};
use crate::sim::{Battlefield, Obstacle, Outline, Unit, refuse};

/// Bakes the meshes of each [`Level`] and [`MeshObstacle`], once they have loaded.
#[derive(Debug, Default)]
pub struct LevelPlugin;

impl Plugin for LevelPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<Level>().register_type::<MeshObstacle>();
        app.add_systems(PostUpdate, (bake_levels, bake_obstacles).after(TransformSystems::Propagate));
    }
}

/// Makes the [`Battlefield`] from the meshes of an entity and its descendants, by [`Battlefield::from_triangles`].
///
/// Put it beside a glTF scene's root, or a `Mesh3d`. Units and obstacles among the descendants are left out, and the
/// classes of the earlier battlefield stay. Then [`LevelBaked`] is triggered. Change the component to bake again.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform, Visibility)]
pub struct Level {
    /// The side of a cell, in the world's units. The default is 1.
    pub cell_size: f32,
    /// The room that units need above the floor. The default is 2.
    pub headroom: f32,
}

impl Default for Level {
    fn default() -> Self {
        Self { cell_size: 1.0, headroom: 2.0 }
    }
}

/// A [`Level`] has become the [`Battlefield`]. Spawn units now, since the map has moved to where the level is.
#[derive(EntityEvent, Debug, Clone, Copy)]
#[non_exhaustive]
pub struct LevelBaked {
    /// The level.
    pub entity: Entity,
}

/// Gives an entity the [`Outline`] of its own and its descendants' meshes, once they have loaded, and is then removed.
#[derive(Component, Reflect, Debug, Clone, Copy, Default)]
#[reflect(Component, Default)]
#[require(Transform, Visibility)]
pub struct MeshObstacle;

/// The level that an entity was last baked as.
#[derive(Component)]
struct Baked(Level);

#[derive(SystemParam)]
struct Meshes<'w, 's> {
    assets: If<Res<'w, Assets<Mesh>>>,
    shown: Query<'w, 's, (&'static Mesh3d, &'static GlobalTransform)>,
    children: Query<'w, 's, &'static Children>,
    apart: Query<'w, 's, (), Or<(With<Obstacle>, With<MeshObstacle>, With<Unit>)>>,
}

impl Meshes<'_, '_> {
    /// The triangles of an entity and its descendants in some space. `None` until there are any, and all have loaded.
    fn triangles(&self, root: Entity, space_from_world: Affine3A) -> Option<Result<Vec<[Vec3; 3]>>> {
        let mut parts = Vec::new();
        let mut unvisited = vec![root];
        while let Some(entity) = unvisited.pop() {
            if let Ok((mesh, transform)) = self.shown.get(entity) {
                parts.push((self.assets.get(mesh)?, space_from_world * transform.affine()));
            }
            let children = self.children.get(entity).into_iter().flatten();
            unvisited.extend(children.filter(|&&child| !self.apart.contains(child)));
        }
        let each = parts.iter().map(|&(mesh, placement)| triangles_of(mesh, placement));
        (!parts.is_empty()).then(|| Ok(each.collect::<Result<Vec<_>>>()?.concat()))
    }
}

/// A mesh of lines or points has none.
fn triangles_of(mesh: &Mesh, placement: Affine3A) -> Result<Vec<[Vec3; 3]>> {
    let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).within("a mesh cannot be read")?;
    let positions = positions.as_float3().ok_or_else(|| Error::new("a mesh's positions are not three floats"))?;
    let order: Vec<usize> = mesh.indices().map_or_else(|| (0..positions.len()).collect(), |list| list.iter().collect());
    let corners: Vec<[usize; 3]> = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => order.as_chunks().0.to_vec(),
        PrimitiveTopology::TriangleStrip => {
            let strip = order.array_windows().enumerate();
            strip.map(|(index, &[a, b, c])| if index % 2 == 0 { [a, b, c] } else { [b, a, c] }).collect()
        }
        _ => Vec::new(),
    };
    // A mirror turns a triangle's corners the other way round.
    let is_mirrored = placement.matrix3.determinant() < 0.0;
    let placed = |indices: [usize; 3]| {
        let [a, b, c] = indices.map(|index| Some(placement.transform_point3((*positions.get(index)?).into())));
        Some(if is_mirrored { [b?, a?, c?] } else { [a?, b?, c?] })
    };
    Ok(corners.into_iter().filter_map(placed).collect())
}

fn bake_levels(
    levels: Query<(Entity, &Level, Option<&Baked>)>,
    meshes: Meshes,
    earlier: Res<Battlefield>,
    mut commands: Commands,
) {
    for (entity, &level, baked) in &levels {
        let bits = |level: Level| [level.cell_size, level.headroom].map(f32::to_bits);
        if baked.is_some_and(|baked| bits(baked.0) == bits(level)) {
            continue;
        }
        let Some(triangles) = meshes.triangles(entity, Affine3A::IDENTITY) else { continue };
        commands.entity(entity).insert(Baked(level));
        let battlefield = triangles.and_then(|triangles| {
            let baked = Battlefield::from_triangles(&triangles, level.cell_size, level.headroom)?;
            let mut terrain = (**baked.terrain()).clone();
            earlier.terrain().classes()[1..].iter().try_for_each(|class| terrain.add_class(class.clone()).map(drop))?;
            baked.with_terrain(terrain)
        });
        match battlefield.within("the level cannot be baked") {
            Ok(battlefield) => {
                commands.insert_resource(battlefield);
                commands.trigger(LevelBaked { entity });
            }
            Err(error) => report(&mut commands, error),
        }
    }
}

fn bake_obstacles(
    obstacles: Query<(Entity, &GlobalTransform), With<MeshObstacle>>,
    meshes: Meshes,
    mut commands: Commands,
) {
    for (entity, transform) in &obstacles {
        let Some(triangles) = meshes.triangles(entity, transform.affine().inverse()) else { continue };
        commands.entity(entity).remove::<MeshObstacle>();
        match triangles.within("the obstacle cannot be baked") {
            Ok(triangles) => _ = commands.entity(entity).insert((Obstacle::Outline, Outline::triangles(triangles))),
            Err(error) => report(&mut commands, error),
        }
    }
}

fn report(commands: &mut Commands, error: Error) {
    log::error!("{error}");
    commands.queue(|world: &mut World| refuse(world, error));
}
