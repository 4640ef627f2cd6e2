//! Bands of bandits. A band is one agent that decides, and the rest follow it in formation.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    Board, Captain, Cart, Escort, Happening, Incident, Run, Transient,
    guards::{place_beside, place_in_ranks},
    siege,
};
use crate::{
    level::{Level, Patrol},
    nav::Cell,
    plugin::{Agent, AgentState, Destination, Follows, Journey, NavMap, Position},
};

/// How near a band must be to a cart to stop it.
const ROBBING_REACH: f32 = 1.0;
/// How long a band that has no way to go waits before it thinks again.
const THINKING_TIME: f64 = 1.0;

#[derive(Component, Default)]
#[require(Transient)]
pub(crate) struct Bandit;

#[derive(Component)]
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

pub(super) fn spawn(world: &mut World, level: &Level) {
    for (index, plan) in level.patrols.iter().enumerate() {
        for (from, to) in plan.legs() {
            world.resource_mut::<NavMap>().pin(from, to);
        }
        let (camp, next_stop) = (Position::at(plan.stops[0]), 1 % plan.stops.len());
        let band =
            Band { index, plan: plan.clone(), mood: Mood::Patrolling, has_loot: false, next_stop, baffled_until: 0 };
        let leader = world
            .spawn((band, Agent::with_speed(plan.speed as f32), camp, Destination::new(plan.stops[next_stop])))
            .id();
        let agent = Agent::with_speed((plan.speed * (level.tuning.chase_pace + 1.0)) as f32);
        for rank in 0..plan.bandits - 1 {
            let position = place_beside(world.resource::<NavMap>().grid(), plan.stops[0], rank);
            world.spawn((Bandit, agent, position, Follows::new(leader, place_in_ranks(rank, Vec2::new(-0.7, 0.5)))));
        }
    }
}

/// What a band can see and touch.
#[derive(SystemParam)]
pub(super) struct Surroundings<'w, 's> {
    commands: Commands<'w, 's>,
    run: ResMut<'w, Run>,
    board: ResMut<'w, Board>,
    map: Res<'w, NavMap>,
    carts: Query<'w, 's, (Entity, &'static mut Cart, &'static Position)>,
    guards: Query<'w, 's, (&'static Position, Has<Captain>), Or<(With<Escort>, With<Captain>)>>,
}

pub(super) fn update_bands(
    mut around: Surroundings,
    mut bands: Query<(Entity, &mut Band, &mut Agent, &Position, &Journey)>,
) {
    let mut bands: Vec<_> = bands.iter_mut().collect();
    bands.sort_by_key(|band| band.1.index);
    for (entity, mut band, mut agent, position, journey) in bands {
        let before = band.mood;
        band.mood = around.next_mood(&mut band, position, journey);

        let hurries = band.mood.quarry().is_some() || band.mood == Mood::Retreating;
        agent.speed = (band.plan.speed * if hurries { around.run.level.tuning.chase_pace } else { 1.0 }) as f32;
        agent.held = matches!(band.mood, Mood::Robbing { .. });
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
            Mood::Resting { .. } | Mood::Robbing { .. } | Mood::Hiding { .. } | Mood::Breaking { .. } => None,
        }
    }

    fn next_mood(&mut self, band: &mut Band, position: &Position, journey: &Journey) -> Mood {
        let (now, tuning, here) = (self.run.tick, self.run.level.tuning, position.on_line());
        let alert = now >= band.baffled_until;
        if let Some(cart) = self.spot(band, here).filter(|_| alert && band.mood.is_watchful()) {
            return Mood::Chasing { cart, gives_up: self.run.after(tuning.patience) };
        }
        let carry_on = if band.has_loot { Mood::Retreating } else { Mood::Patrolling };
        let arrived = journey.state() == AgentState::Arrived;
        let stuck_short_of = journey.goal().filter(|_| matches!(journey.state(), AgentState::NoRoute(_)));

        match (band.mood, stuck_short_of) {
            (mood @ (Mood::Patrolling | Mood::Retreating | Mood::Chasing { .. }), Some(goal)) if alert => {
                siege::way_through(&self.board, self.map.grid(), position.cell(), goal).unwrap_or_else(|| {
                    band.baffled_until =
                        self.run.after(if mood.quarry().is_some() { tuning.lie_low } else { THINKING_TIME });
                    carry_on
                })
            }
            (Mood::Chasing { cart, .. } | Mood::Robbing { cart, .. }, _) => self.press_on(band, cart, here),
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
        let seen = self.carts.iter().filter(|(_, cart, position)| {
            cart.has_left && cart.crates > 0 && self.board.in_view(eye, position.on_line(), band.plan.sight)
        });
        seen.min_by_key(|(_, cart, position)| (eye.distance(position.on_line()).to_bits(), cart.index))
            .map(|cart| cart.0)
    }

    fn is_outnumbered(&self, band: &Band, here: Vec2) -> bool {
        let tuning = &self.run.level.tuning;
        let near = self.guards.iter().filter(|guard| self.board.in_view(here, guard.0.on_line(), tuning.guard_reach));
        near.map(|(_, is_captain)| if is_captain { tuning.captain_strength } else { 1 }).sum::<u32>()
            > band.plan.bandits
    }

    /// The next step of a chase or a robbery.
    fn press_on(&mut self, band: &mut Band, quarry: Entity, here: Vec2) -> Mood {
        if self.is_outnumbered(band, here) {
            return Mood::Retreating;
        }
        let Some((_, mut cart, position)) = self.carts.get_mut(quarry).ok().filter(|cart| cart.1.crates > 0) else {
            return Mood::Patrolling;
        };
        let (now, tuning, there) = (self.run.tick, self.run.level.tuning, position.on_line());
        let nothing_between =
            || crate::nav::pieces(here, there).all(|(cell, _)| self.map.grid().ground(cell).is_open());
        match band.mood {
            Mood::Robbing { until, .. } if now >= until => {
                cart.crates -= 1;
                band.has_loot = true;
                self.run.robberies.push((now, position.cell()));
                self.commands.trigger(Happening(Incident::Robbed, position.cell()));
                Mood::Retreating
            }
            Mood::Chasing { .. } if here.distance(there) <= ROBBING_REACH && nothing_between() => {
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
