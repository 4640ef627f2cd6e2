//! When a run ends, and how it went.

use bevy::prelude::*;

use super::ticks;
use crate::{
    plugin::{AgentState, Journey},
    rules::{Cart, IncidentKind, Run},
};

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(crate) enum Outcome {
    Won(Stars),
    Lost(Loss),
}

/// The second and third stars. Winning earns the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) struct Stars {
    pub nothing_lost: bool,
    pub within_par: bool,
}

impl Outcome {
    pub fn stars(self) -> u8 {
        if let Self::Won(stars) = self { stars.count() } else { 0 }
    }
}

impl Stars {
    pub fn count(self) -> u8 {
        1 + u8::from(self.nothing_lost) + u8::from(self.within_par)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(crate) enum Loss {
    /// Too few crates are left to meet the quota.
    Robbed,
    /// This convoy missed its deadline, and the rest cannot meet the quota.
    Overdue { convoy: usize },
    /// Time ran out with this convoy, which the quota needed, unable to get there.
    CutOff { convoy: usize },
    /// Time ran out with this convoy still held.
    Held { convoy: usize },
    /// Time ran out this many seconds before the quota would have been met.
    Late { by: f64 },
}

/// Marks a run that goes on after it is lost, until every convoy's fate is known.
#[derive(Resource)]
pub(crate) struct PlayOn;

pub(in crate::rules) fn close_tick(
    mut run: ResMut<Run>,
    carts: Query<(&Cart, &Journey)>,
    play_on: Option<Res<PlayOn>>,
) {
    run.tick = run.tick.saturating_add(1);
    let Some(goal) = run.level.goal else { return };
    let on_the_road: u32 = carts.iter().map(|cart| cart.0.crates).sum();
    let is_over = on_the_road == 0 || run.tick >= ticks(goal.seconds);
    let outcome = if let Some((_, loss)) = run.lost {
        Some(Outcome::Lost(loss))
    } else if run.delivered + on_the_road < goal.crates {
        let last_loss = run.history.iter().rfind(|entry| entry.incident.is_a_loss()).map(|entry| entry.incident);
        Some(Outcome::Lost(if let Some(IncidentKind::Overdue { convoy, .. }) = last_loss {
            Loss::Overdue { convoy }
        } else {
            Loss::Robbed
        }))
    } else if !is_over {
        None
    } else if run.delivered >= goal.crates {
        Some(Outcome::Won(Stars {
            nothing_lost: run.delivered == run.level.crates(),
            within_par: run.pieces_used <= goal.par,
        }))
    } else {
        why_short(&run, goal.crates, &carts).map(Outcome::Lost)
    };
    if let Some(Outcome::Lost(loss)) = outcome.filter(|_| play_on.is_some() && !is_over) {
        run.lost = run.lost.or(Some((run.tick, loss)));
    } else {
        run.outcome = outcome;
    }
}

/// Blames the cart that would have completed the quota.
fn why_short(run: &Run, quota: u32, carts: &Query<(&Cart, &Journey)>) -> Option<Loss> {
    let mut outlooks: Vec<_> = carts.iter().map(|(cart, journey)| (cart, cart.time_to_go(run, journey))).collect();
    outlooks.sort_by_key(|(cart, time)| (time.is_none(), cart.held, time.map(f64::to_bits), cart.index));
    let mut total = run.delivered;
    let (cart, time) = outlooks.into_iter().find(|(cart, _)| {
        total += cart.crates;
        total >= quota
    })?;
    Some(match time {
        None => Loss::CutOff { convoy: cart.index },
        Some(_) if cart.held => Loss::Held { convoy: cart.index },
        Some(by) => Loss::Late { by },
    })
}

impl Cart {
    /// The seconds until the cart arrives if nothing stops it, or `None` if it has no route.
    pub fn time_to_go(&self, run: &Run, journey: &Journey) -> Option<f64> {
        let has_way = !matches!(journey.state(), AgentState::NoRoute(_));
        has_way.then(|| run.until(self.leaves_at) + journey.remaining_cost() / self.spec.speed)
    }
}
