//! Bands of bandits. A band is one agent that decides, and the rest follow it in formation.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    Board, Captain, Cart, Escort, Happening, Incident, Run, Transient,
    guards::{place_beside, place_in_ranks},
    middle,
    run::ticks,
    siege,
};
use crate::{
    level::{Level, Patrol},
    nav::{Cell, Grid, Kind, Line},
    plugin::{Agent, AgentState, Destination, Follows, Journey, NavMap, Position},
};

/// How near a band must be to a cart to stop it.
const ROBBING_REACH: f32 = 1.0;
/// How long a band that has no way to go waits before it thinks again.
const THINKING_TIME: f64 = 1.0;

#[derive(Component, Default)]
#[require(Transient)]
pub(crate) struct Bandit;

#[derive(Component, Clone)]
#[require(Bandit)]
pub(crate) struct Band {
    /// Its place in the level's list.
    pub index: usize,
    pub plan: Patrol,
    pub mood: Mood,
    pub has_loot: bool,
    next_stop: usize,
    /// Until then it neither notices carts nor looks for a piece to break.
    baffled_until: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// Going to stand at `from`, to break the piece that shuts it in.
    Storming {
        piece: Cell,
        from: Cell,
    },
    Breaking {
        piece: Cell,
        until: u32,
    },
}

impl Mood {
    pub fn quarry(self) -> Option<Entity> {
        match self {
            Self::Chasing { cart, .. } | Self::Robbing { cart, .. } => Some(cart),
            _ => None,
        }
    }

    /// Whether a band in this mood would notice a cart.
    pub fn is_watchful(self) -> bool {
        matches!(self, Self::Patrolling | Self::Resting { .. })
    }
}

impl Patrol {
    /// The trips from each stop to the next, round the loop.
    pub fn legs(&self) -> impl Iterator<Item = (Cell, Cell)> {
        self.stops.iter().copied().zip(self.stops.iter().copied().cycle().skip(1))
    }
}

/// For each patrol, the legs of its loop that can be walked on the map as it stands. It leaves the cache alone.
pub(crate) fn patrol_lines(level: &Level, map: &NavMap) -> Vec<Vec<Line>> {
    let lines = |patrol: &Patrol| {
        let mut navigator = map.get(map.tilemap(), &level.kind(patrol.kind.as_ref()))?.navigator().clone();
        let mut line = |(from, to)| navigator.route(from, to).ok().map(|route| Line::new(navigator.grid(), &route));
        Some(patrol.legs().filter_map(&mut line).collect())
    };
    level.patrols.iter().map(|patrol| lines(patrol).unwrap_or_default()).collect()
}

pub(super) fn spawn(world: &mut World, level: &Level) {
    for (index, plan) in level.patrols.iter().enumerate() {
        let (kind, mut map) = (level.kind(plan.kind.as_ref()), world.resource_mut::<NavMap>());
        let tilemap = map.tilemap();
        if let Some(grid) = map.get_mut(tilemap, &kind) {
            plan.legs().for_each(|(from, to)| grid.pin(from, to));
        }
        let (camp, next_stop) = (Position::at(plan.stops[0]), 1 % plan.stops.len());
        let mood = if plan.leaves > 0.0 { Mood::Asleep { until: ticks(plan.leaves) } } else { Mood::Patrolling };
        let band = Band { index, plan: plan.clone(), mood, has_loot: false, next_stop, baffled_until: 0 };
        let mut leader = world.spawn((band, Agent::with_speed(plan.speed as f32), kind.clone(), camp));
        if mood == Mood::Patrolling {
            leader.insert(Destination::new(plan.stops[next_stop]));
        }
        let leader = leader.id();
        let agent = Agent::with_speed((plan.speed * (level.tuning.chase_pace + 1.0)) as f32);
        for rank in 0..plan.bandits - 1 {
            let position = place_beside(world, &kind, plan.stops[0], rank);
            let follows = Follows::new(leader, place_in_ranks(rank, Vec2::new(-0.7, 0.5)));
            world.spawn((Bandit, agent, kind.clone(), position, follows));
        }
    }
}

/// What a band can see and touch.
#[derive(SystemParam)]
pub(super) struct Surroundings<'w, 's> {
    commands: Commands<'w, 's>,
    run: Res<'w, Run>,
    board: ResMut<'w, Board>,
    map: Res<'w, NavMap>,
    carts: Query<'w, 's, (Entity, &'static mut Cart, &'static Position, &'static Kind)>,
    guards: Query<'w, 's, (&'static Position, Has<Captain>), Or<(With<Escort>, With<Captain>)>>,
}

pub(super) fn update_bands(
    mut around: Surroundings,
    mut bands: Query<(Entity, &mut Band, &mut Agent, &Position, &Journey, &Kind)>,
) {
    let mut bands: Vec<_> = bands.iter_mut().collect();
    bands.sort_by_key(|band| band.1.index);
    for (entity, mut band, mut agent, position, journey, kind) in bands {
        let before = band.mood;
        band.mood = around.next_mood(&mut band, kind, position, journey);

        let hurries = band.mood.quarry().is_some() || band.mood == Mood::Retreating;
        let speed = (band.plan.speed * if hurries { around.run.level.tuning.chase_pace } else { 1.0 }) as f32;
        agent.reborrow().map_unchanged(|agent| &mut agent.speed).set_if_neq(speed);
        agent.map_unchanged(|agent| &mut agent.held).set_if_neq(matches!(band.mood, Mood::Robbing { .. }));
        if let Some(goal) = around.goal_of(&band)
            && (journey.goal() != Some(goal) || std::mem::discriminant(&before) != std::mem::discriminant(&band.mood))
        {
            around.commands.entity(entity).insert(Destination::new(goal));
        }
    }
}

impl Surroundings<'_, '_> {
    fn goal_of(&self, band: &Band) -> Option<Cell> {
        match band.mood {
            Mood::Patrolling => Some(band.plan.stops[band.next_stop]),
            Mood::Retreating => Some(band.plan.stops[0]),
            Mood::Storming { from, .. } => Some(from),
            Mood::Chasing { cart, .. } => self.carts.get(cart).ok().map(|cart| cart.2.cell()),
            Mood::Asleep { .. }
            | Mood::Resting { .. }
            | Mood::Robbing { .. }
            | Mood::Hiding { .. }
            | Mood::Breaking { .. } => None,
        }
    }

    fn grid(&self, kind: &Kind) -> &Grid {
        self.map.get(self.map.tilemap(), kind).unwrap_or(&self.map).grid()
    }

    fn next_mood(&mut self, band: &mut Band, kind: &Kind, position: &Position, journey: &Journey) -> Mood {
        let (now, tuning, here) = (self.run.tick, self.run.level.tuning, middle(position, Some(kind)));
        let alert = now >= band.baffled_until;
        if let Some(cart) = self.spot(band, here).filter(|_| alert && band.mood.is_watchful()) {
            return Mood::Chasing { cart, gives_up: self.run.after(tuning.patience) };
        }
        let carry_on = if band.has_loot { Mood::Retreating } else { Mood::Patrolling };
        let arrived = journey.state() == AgentState::Arrived;
        let stuck_short_of = journey.goal().filter(|_| matches!(journey.state(), AgentState::NoRoute(_)));

        match (band.mood, stuck_short_of) {
            (mood @ (Mood::Patrolling | Mood::Retreating | Mood::Chasing { .. }), Some(goal)) if alert => {
                siege::way_through(&self.board, self.grid(kind), position.cell(), goal).unwrap_or_else(|| {
                    band.baffled_until =
                        self.run.after(if mood.quarry().is_some() { tuning.lie_low } else { THINKING_TIME });
                    carry_on
                })
            }
            (Mood::Chasing { cart, .. } | Mood::Robbing { cart, .. }, _) => self.press_on(band, kind, cart, here),
            (Mood::Asleep { until }, _) if now >= until => {
                self.commands.trigger(Happening(Incident::BandWoke, position.cell()));
                Mood::Patrolling
            }
            (Mood::Patrolling, _) if arrived => Mood::Resting { until: self.run.after(band.plan.rest) },
            (Mood::Retreating, _) if arrived => {
                (band.has_loot, band.next_stop) = (false, 0);
                Mood::Hiding { until: self.run.after(tuning.lie_low) }
            }
            (Mood::Resting { until } | Mood::Hiding { until }, _) if now >= until => {
                band.next_stop = (band.next_stop + 1) % band.plan.stops.len();
                Mood::Patrolling
            }
            (Mood::Storming { .. }, Some(_)) => carry_on,
            (Mood::Storming { piece, .. } | Mood::Breaking { piece, .. }, _) if self.board.piece(piece).is_none() => {
                carry_on
            }
            (Mood::Storming { piece, .. }, _) if arrived => {
                Mood::Breaking { piece, until: self.run.after(tuning.breaking) }
            }
            (Mood::Breaking { piece, until }, _) if now >= until => {
                self.board.wreck_piece(&mut self.commands, piece);
                self.commands.trigger(Happening(Incident::Smashed, piece));
                carry_on
            }
            (mood, _) => mood,
        }
    }

    /// The nearest laden cart in sight.
    fn spot(&self, band: &Band, eye: Vec2) -> Option<Entity> {
        let carts =
            self.carts.iter().map(|(entity, cart, position, kind)| (entity, cart, middle(position, Some(kind))));
        carts
            .filter(|(_, cart, at)| cart.has_left && cart.crates > 0 && self.board.in_view(eye, *at, band.plan.sight))
            .min_by_key(|(_, cart, at)| (eye.distance(*at).to_bits(), cart.index))
            .map(|cart| cart.0)
    }

    fn is_outnumbered(&self, band: &Band, here: Vec2) -> bool {
        let tuning = &self.run.level.tuning;
        let near = self.guards.iter().filter(|guard| self.board.in_view(here, guard.0.on_line(), tuning.guard_reach));
        near.map(|(_, is_captain)| if is_captain { tuning.captain_strength } else { 1 }).sum::<u32>()
            > band.plan.bandits
    }

    /// The next step of a chase or a robbery.
    fn press_on(&mut self, band: &mut Band, kind: &Kind, quarry: Entity, here: Vec2) -> Mood {
        if self.is_outnumbered(band, here) {
            return Mood::Retreating;
        }
        let Some((_, cart, position, size)) = self.carts.get(quarry).ok().filter(|cart| cart.1.crates > 0) else {
            return Mood::Patrolling;
        };
        let (now, tuning, there) = (self.run.tick, self.run.level.tuning, middle(position, Some(size)));
        let reach = ROBBING_REACH + size.to_middle() + kind.to_middle();
        let nothing_between = || {
            crate::nav::pieces(here - kind.to_middle(), there).all(|(cell, _)| self.grid(kind).ground(cell).is_open())
        };
        match band.mood {
            Mood::Robbing { until, .. } if now >= until => {
                self.commands.trigger(Happening(Incident::Robbed { convoy: cart.index }, position.cell()));
                if let Ok((_, mut cart, ..)) = self.carts.get_mut(quarry) {
                    cart.crates -= 1;
                }
                band.has_loot = true;
                Mood::Retreating
            }
            Mood::Chasing { .. } if here.distance(there) <= reach && nothing_between() => {
                Mood::Robbing { cart: quarry, until: self.run.after(tuning.robbery) }
            }
            Mood::Chasing { .. } if self.board.in_view(here, there, band.plan.sight) => {
                Mood::Chasing { cart: quarry, gives_up: self.run.after(tuning.patience) }
            }
            Mood::Chasing { gives_up, .. } if now >= gives_up => Mood::Patrolling,
            mood => mood,
        }
    }
}
