//! Bands of bandits. A band is one agent that decides, and the rest follow it in formation.

use bevy::{ecs::entity::MapEntities, prelude::*};

use super::guards::{Sketch, place_beside, place_in_ranks};
use crate::{
    level::{Level, Patrol, legs},
    nav::{Cell, Line},
    plugin::{Agent, Destination, Follows, InSnapshot, NavMap, Position, Registration},
    rules::{Board, ticks},
};

pub(in crate::rules) fn plugin(app: &mut App) {
    app.add_plugins((Registration::component::<Bandit>("bandit"), Registration::component::<Band>("band")));
}

#[derive(Component, Clone, Default, serde::Serialize)]
#[require(InSnapshot)]
pub(crate) struct Bandit;

#[derive(Component, Clone, serde::Serialize)]
#[require(Bandit)]
pub(crate) struct Band {
    /// The band's index in the level's list of patrols.
    pub index: usize,
    pub spec: Patrol,
    #[entities]
    pub mood: Mood,
    pub has_loot: bool,
    pub(in crate::rules) next_stop: usize,
    /// Until this tick the band neither notices carts nor looks for a piece to break.
    pub(in crate::rules) baffled_until: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) enum Mood {
    /// In camp, before setting out for the first time.
    Asleep {
        until: u32,
    },
    Patrolling,
    Resting {
        until: u32,
    },
    Chasing {
        cart: Entity,
        gives_up: u32,
    },
    Robbing {
        cart: Entity,
        until: u32,
    },
    /// Going back to camp, with loot or in a fright.
    Retreating,
    Hiding {
        until: u32,
    },
    /// Going to stand at `from`, to break the piece that shuts the band in.
    Storming {
        piece: Cell,
        from: Cell,
    },
    Breaking {
        piece: Cell,
        until: u32,
    },
    /// Driving off a weaker guard.
    Forcing {
        post: Cell,
        until: u32,
    },
    /// Kept from its camp by a stronger guard.
    Cornered,
}

impl MapEntities for Mood {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        if let Self::Chasing { cart, .. } | Self::Robbing { cart, .. } = self {
            cart.map_entities(mapper);
        }
    }
}

impl Mood {
    pub fn quarry(self) -> Option<Entity> {
        match self {
            Self::Chasing { cart, .. } | Self::Robbing { cart, .. } => Some(cart),
            _ => None,
        }
    }

    /// The tick at which the mood ends by itself.
    pub fn until(self) -> Option<u32> {
        match self {
            Self::Asleep { until }
            | Self::Resting { until }
            | Self::Robbing { until, .. }
            | Self::Hiding { until }
            | Self::Breaking { until, .. }
            | Self::Forcing { until, .. } => Some(until),
            _ => None,
        }
    }

    /// Whether a band in this mood would notice a cart.
    pub fn is_watchful(self) -> bool {
        matches!(self, Self::Patrolling | Self::Resting { .. })
    }
}

/// For each patrol, the lines of the legs of its loop that can be walked on the present map, once every guard has
/// reached his post. The game's cache is not touched.
pub(crate) fn patrol_lines(board: &Board, map: &NavMap) -> Vec<Vec<Line>> {
    let (level, watched) = (&board.level, || board.posts().flat_map(|post| &post.1.watched));
    let fear = |cell| watched().filter(|&&other| other == cell).count() as f64 * level.tuning.fear;
    let lines = |patrol: &Patrol| {
        let kind = level.band_kind(patrol);
        let mut navigator = map.get(map.tilemap(), &kind)?.navigator().clone();
        let places = watched().flat_map(|&cell| kind.places_over(cell));
        navigator.set_penalties(places.map(|place| (place, kind.cells_under(place).map(fear).fold(0.0, f64::max))));
        let mut line = |(from, to)| navigator.route(from, to).ok().map(|route| Line::new(navigator.grid(), &route));
        Some(legs(&patrol.stops).filter_map(&mut line).collect())
    };
    level.patrols.iter().map(|patrol| lines(patrol).unwrap_or_default()).collect()
}

pub(in crate::rules) fn spawn(world: &mut World, level: &Level) {
    for (index, spec) in level.patrols.iter().enumerate() {
        let (kind, mut map) = (level.band_kind(spec), world.resource_mut::<NavMap>());
        let tilemap = map.tilemap();
        if let Some(grid) = map.grid_for_agents(tilemap, &kind) {
            legs(&spec.stops).for_each(|(from, to)| grid.pin(from, to));
        }
        let (camp, next_stop) = (Position::at(spec.stops[0]), 1 % spec.stops.len());
        let mood = if spec.leaves > 0.0 { Mood::Asleep { until: ticks(spec.leaves) } } else { Mood::Patrolling };
        let band = Band { index, spec: spec.clone(), mood, has_loot: false, next_stop, baffled_until: 0 };
        let mut leader = world.spawn((band, Agent::with_speed(spec.speed as f32), kind.clone(), camp));
        if mood == Mood::Patrolling {
            leader.insert(Destination::new(spec.stops[next_stop]));
        }
        let leader = leader.id();
        let agent = Agent::with_speed((spec.speed * (level.tuning.chase_pace + 1.0)) as f32);
        let followers = if world.contains_resource::<Sketch>() { 0 } else { spec.bandits - 1 };
        for rank in 0..followers {
            let position = place_beside(world, &kind, spec.stops[0], rank);
            let follows = Follows {
                ignores_about_turns: true,
                ..Follows::new(leader, place_in_ranks(rank, Vec2::new(-0.7, 0.5)))
            };
            world.spawn((Bandit, agent, kind.clone(), position, follows));
        }
    }
}
