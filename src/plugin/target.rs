//! Orders in the world's terms: a point, or an entity that may move. They become destinations.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    agent::{OnMap, Position},
    frame::{MapFrame, Poses},
    map::NavMap,
};
use crate::nav::{Cell, Destination, Kind, NavSettings, Question};

/// Sends an agent to a point of the world, or after an entity. It keeps the agent's [`Destination`]
/// up to date, and takes that with it when it is removed.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[component(on_remove = cancel)]
#[reflect(Component)]
#[require(Aim)]
pub struct Target {
    #[entities]
    entity: Option<Entity>,
    point: Vec2,
    radius: f32,
}

impl Target {
    /// To this very point or, if that is too near a wall, as close to it as there is room.
    pub fn point(world: Vec2) -> Self {
        Self { entity: None, point: world, radius: 0.0 }
    }

    /// To the cell that an entity is on, and on again whenever it moves. The agent stops if the entity is gone.
    pub fn entity(entity: Entity) -> Self {
        Self { entity: Some(entity), ..Self::point(Vec2::ZERO) }
    }

    /// Stops at the cheapest cell within this many tiles of the target's, which may then be solid.
    #[must_use]
    pub fn within(self, tiles: f32) -> Self {
        Self { radius: tiles, ..self }
    }
}

/// What its destination was chosen for.
#[derive(Component, Default)]
pub(super) struct Aim {
    goal: Option<Destination>,
    /// The version of the grid that the best cell within range was found on.
    version: Option<(Entity, u64)>,
    /// The passes that it has waited for a search.
    waited: u32,
}

fn cancel(mut world: DeferredWorld, context: HookContext) {
    world.commands().entity(context.entity).try_remove::<(Destination, Aim)>();
}

type Seeker<'a> = (
    Entity,
    Ref<'a, Target>,
    &'a mut Aim,
    &'a Position,
    Option<&'a Kind>,
    Option<&'a OnMap>,
    &'a super::Link,
    Has<Destination>,
);

pub(super) fn aim(
    mut commands: Commands,
    (mut map, settings): (ResMut<NavMap>, Res<NavSettings>),
    (frames, poses): (MapFrame, Poses),
    mut seekers: Query<Seeker>,
    walkers: Query<(&Position, Option<&Kind>, Option<&OnMap>)>,
) {
    let mut seekers: Vec<_> = seekers.iter_mut().collect();
    seekers.sort_unstable_by_key(|seeker| (std::cmp::Reverse(seeker.2.waited), seeker.6.serial));
    let (plain, oldest, mut budget) = (Kind::default(), map.tilemap(), settings.expansions_per_tick / 3 + 1);
    for (entity, target, mut aim, position, kind, on, _, has_destination) in seekers {
        let (kind, tilemap) = (kind.unwrap_or(&plain), on.map_or(oldest, |on| on.0));
        let in_tiles = |world| Some(frames.of(tilemap)?.point_at(world));
        // An agent's `Transform` is written once a frame, which a tick must not depend on.
        let middle_of = |other| match walkers.get(other) {
            Ok((at, kind, on)) if on.map_or(oldest, |on| on.0) == tilemap => {
                Some(at.on_line + kind.map_or(0.0, Kind::to_middle))
            }
            _ => in_tiles(poses.point_of(other)?),
        };
        let goal = match target.entity {
            Some(other) => middle_of(other).map(|middle| Destination::new(Cell::containing(middle - kind.to_middle()))),
            None => in_tiles(target.point).map(|middle| Destination::at_point(middle - kind.to_middle())),
        };
        let Some((goal, grid)) = goal.zip(map.get_mut(tilemap, kind)) else {
            commands.entity(entity).remove::<Destination>();
            continue;
        };
        if target.is_changed() || !has_destination {
            aim.goal = None;
        }
        let version = (target.radius > 0.0).then(|| (tilemap, grid.planner.stats().map_edits));
        if (aim.goal, aim.version) == (Some(goal), version) {
            continue;
        }
        if version.is_none() {
            commands.entity(entity).insert(goal);
        } else if budget == 0 {
            aim.waited += 1;
            continue;
        } else {
            let start = grid.grid().nearest_open(position.cell()).unwrap_or_default();
            let answer = grid.ask(&Question::new(start, [goal.cell]).within(target.radius.into()));
            budget = budget.saturating_sub(answer.expanded + 1);
            // With no way there, the order for the goal itself fails, and says why.
            let (end, is_new) = (answer.result.map_or(goal.cell, |route| route.goal()), aim.goal.is_none());
            commands.entity(entity).queue(move |mut agent: EntityWorldMut| {
                if is_new || agent.get::<Destination>().is_none_or(|order| order.cell != end) {
                    agent.insert(Destination::new(end));
                }
            });
        }
        *aim = Aim { goal: Some(goal), version, waited: 0 };
    }
}
