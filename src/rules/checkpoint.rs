//! A run saved between two ticks, to go on from in this world or in another that has the same level.

use bevy::prelude::*;

use super::{Band, Bandit, Board, Captain, Cart, Escort, Gateway, Mood, Run, Stamped, run::clear, tilemap};
use crate::plugin::Snapshot;

/// A crowd is not saved.
pub(crate) struct Checkpoint {
    run: Run,
    board: Board,
    navigation: Snapshot,
    gates: Vec<Gateway>,
    roles: Vec<(Entity, Role)>,
}

enum Role {
    Cart(Cart),
    Band(Band),
    Bandit,
    Escort,
    Captain,
}

impl Role {
    fn of(entity: EntityRef) -> Option<Self> {
        let markers = [
            entity.contains::<Bandit>().then_some(Self::Bandit),
            entity.contains::<Escort>().then_some(Self::Escort),
            entity.contains::<Captain>().then_some(Self::Captain),
        ];
        let leader = entity.get().cloned().map(Self::Cart).or_else(|| entity.get().cloned().map(Self::Band));
        leader.or(markers.into_iter().flatten().next())
    }
}

impl Checkpoint {
    /// Take it before any command of its tick, so that it serves every plan that agrees up to there.
    pub fn take(world: &mut World) -> Self {
        let mut units = world.query_filtered::<EntityRef, With<super::Transient>>();
        Self {
            roles: units.iter(world).filter_map(|unit| Some((unit.id(), Role::of(unit)?))).collect(),
            gates: units.iter(world).filter_map(|gate| gate.get().cloned()).collect(),
            navigation: Snapshot::take(world),
            run: world.resource::<Run>().clone(),
            board: world.resource::<Board>().clone(),
        }
    }

    pub fn tick(&self) -> u32 {
        self.run.tick
    }

    /// `plan` must agree with the one that was played on the ticks before this.
    pub fn restore(&self, world: &mut World, plan: &[Stamped]) {
        clear(world);
        tilemap::swap_board(world, self.board.clone(), Vec::new());
        let new = self.navigation.restore(world);
        world.spawn_batch(self.gates.clone());
        for (old, role) in &self.roles {
            let mut entity = world.entity_mut(new[old]);
            match role {
                Role::Cart(cart) => entity.insert(cart.clone()),
                Role::Band(band) => {
                    let mut band = band.clone();
                    if let Mood::Chasing { cart, .. } | Mood::Robbing { cart, .. } = &mut band.mood {
                        *cart = new.get(cart).copied().unwrap_or(Entity::PLACEHOLDER);
                    }
                    entity.insert(band)
                }
                Role::Bandit => entity.insert(Bandit),
                Role::Escort => entity.insert(Escort),
                Role::Captain => entity.insert(Captain),
            };
        }
        world.insert_resource(Run { plan: plan.to_vec(), ..self.run.clone() });
        world.flush();
    }
}
