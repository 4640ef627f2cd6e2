//! Pulls one leg taut: drops every corner that a straight line can skip at no extra cost.

use super::Waypoint;
use crate::nav::Grid;

/// Routes are priced in fixed point and lines in floating point, which differ by this much.
const ROUNDING: f64 = 1.0 + 3e-6;

pub(super) fn pull(grid: &Grid, leg: &[Waypoint]) -> Vec<Waypoint> {
    // The first pass can leave a corner whose new neighbours see each other.
    pull_once(grid, &pull_once(grid, leg))
}

fn pull_once(grid: &Grid, leg: &[Waypoint]) -> Vec<Waypoint> {
    let mut sum = 0.0;
    let add = |waypoint: &Waypoint| {
        sum += waypoint.cost;
        sum
    };
    let costs_so_far: Vec<f64> = leg.iter().map(add).collect();
    let shortcut = |from: usize, to: usize| {
        let cost = grid.drawn_cost(leg[from].point, leg.get(to)?.point)?;
        (cost <= (costs_so_far[to] - costs_so_far[from]) * ROUNDING).then_some((to, cost))
    };

    let last = leg.len() - 1;
    let mut taut = Vec::with_capacity(leg.len());
    taut.push(leg[0]);
    if last > 1
        && let Some((_, cost)) = shortcut(0, last)
    {
        taut.push(Waypoint::walked(leg[last].point, cost));
        return taut;
    }
    let mut anchor = 0;
    while anchor < last {
        // Strides double while they succeed and halve when they fail, so a long clear line takes few checks.
        let (mut reached, mut stride) = ((anchor + 1, leg[anchor + 1].cost), 1);
        while stride > 0 {
            match shortcut(anchor, reached.0 + stride) {
                Some(further) => (reached, stride) = (further, stride * 2),
                None => stride /= 2,
            }
        }
        anchor = reached.0;
        taut.push(Waypoint::walked(leg[anchor].point, reached.1));
    }
    taut
}
