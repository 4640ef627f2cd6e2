//! Proves that a level has no winning plan, if a convoy cannot arrive in time even in the best case.

use crate::{
    level::{Convoy, Level},
    nav::{Ground, Navigator},
    rules::{PieceKind, TICKS_PER_SECOND},
};

pub(super) fn why_none(level: &Level, most_pieces: u32) -> Option<String> {
    let has =
        |kind: PieceKind, count: u32| most_pieces >= count && kind.given_in(level).is_none_or(|given| given >= count);
    // Stones can open routes, and so can rock and water: they move whoever they land on, and some kinds cross them.
    if has(PieceKind::Stone, 2) || level.events.iter().any(|event| event.what.area().is_some()) {
        return None;
    }
    let mut convoys = (1..).zip(&level.convoys);
    convoys.find_map(|(number, convoy)| {
        let has_stock = PieceKind::ALL.into_iter().any(|kind| kind.given_in(level) != Some(0));
        let limit = if has_stock { format!("with at most {most_pieces} pieces, ") } else { String::new() };
        Some(format!("{limit}convoy {number} {}", fault(level, convoy, has(PieceKind::Road, 1))?))
    })
}

/// Why a convoy cannot arrive in time, even with every gate open and, if the player has roads, one wherever it helps.
fn fault(level: &Level, convoy: &Convoy, has_roads: bool) -> Option<String> {
    let (legend, kind, goal) = (level.legend(), level.kind(convoy.kind.as_ref()), level.destination(convoy)?);
    let (narrow, road) = (kind.shrunk(), (legend.road().ground, '='.into()));
    let cost = |tile| narrow.place(goal, |_| Some(tile)).cost().unwrap_or(f64::INFINITY);
    let best_tile = |cell| {
        let symbol = level.map.get(cell)?;
        let drawn = (legend.ground(Some(symbol)), symbol.into());
        let takes_road = has_roads && drawn.0.is_open() && drawn.0.arrow().is_none();
        Some(if takes_road && cost(road) < cost(drawn) { road } else { drawn })
    };
    let mut navigator = Navigator::new(level.grid_of(|place| kind.place(place, best_tile)));
    if !navigator.can_reach(convoy.depot, goal) {
        return Some("cannot get there, even with every gate open".to_owned());
    }
    let cheapest =
        level.map.cells().filter_map(|cell| navigator.grid().ground(cell).cost()).fold(*Ground::COSTS.end(), f64::min);
    let earliest = convoy.leaves + f64::from(convoy.depot.centre().distance(goal.centre())) * cheapest / convoy.speed;
    let is_late = level.portals.is_empty() && earliest > level.deadline(convoy)? + 2.0 / f64::from(TICKS_PER_SECOND);
    is_late.then(|| format!("would take until {earliest:.1} s even in a straight line on the best ground"))
}
