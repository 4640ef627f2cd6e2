//! Where everyone is headed, and where they would be after a change. It works on a copy of the
//! planner, so asking never alters the run.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{Board, Cart, Command, Run, seconds};
use crate::{
    nav::{Cell, Ground, Line, Navigator},
    plugin::{Journey, Link, NavMap, Position},
};

/// Carts are answered in a pass or two, unless they queue with a crowd.
const MOST_PASSES: usize = 30;

/// One convoy's way to the King.
pub(crate) struct Prospect {
    pub convoy: usize,
    pub from: Vec2,
    pub journey: Journey,
    /// On the level's clock. `None` if it has no way.
    pub arrival: Option<f64>,
    /// The same, without the change.
    pub arrival_now: Option<f64>,
    /// Whether the change makes a difference to it.
    pub differs: bool,
}

#[derive(Default)]
pub(crate) struct Forecast {
    /// In the level's order.
    pub convoys: Vec<Prospect>,
    /// For each patrol, the legs of its loop that can be walked.
    pub patrols: Vec<Vec<Line>>,
}

#[derive(SystemParam)]
pub(crate) struct Previewer<'w, 's> {
    run: Res<'w, Run>,
    board: Res<'w, Board>,
    map: Res<'w, NavMap>,
    carts: Query<'w, 's, (&'static Cart, &'static Position, &'static Journey, Entity, &'static Link)>,
}

impl Previewer<'_, '_> {
    /// The patrols' loops on the map as it is.
    pub fn patrols(&self) -> Vec<Vec<Line>> {
        if self.run.level.patrols.is_empty() { Vec::new() } else { self.patrols_on(&mut self.map.navigator().clone()) }
    }

    /// What an accepted command would lead to, if it is one that changes a tile.
    pub fn after(&self, command: Command) -> Option<Forecast> {
        let (cell, ground) = self.change_made_by(command)?;
        if self.map.grid().ground(cell) == ground || (self.carts.is_empty() && self.run.level.patrols.is_empty()) {
            return None;
        }
        let mut carts: Vec<_> = self.carts.iter().collect();
        carts.sort_by_key(|cart| cart.0.index);
        let ids: Vec<_> = carts.iter().filter_map(|cart| Some(self.map.find(cart.3, cart.4)?.1)).collect();
        let mut planner = self.map.planner().clone();
        planner.set(cell, ground);
        for _ in 0..MOST_PASSES {
            planner.plan();
            if ids.iter().all(|&id| planner.trip(id).waiting().is_none()) {
                break;
            }
        }
        let prospect = |(cart, position, now, entity, link): (&Cart, &Position, &Journey, Entity, &Link)| {
            let mut journey = now.clone();
            self.map.find(entity, link).into_iter().for_each(|(_, id)| journey.copy_from(planner.trip(id)));
            let arrival_by = |journey| cart.time_to_go(&self.run, journey).map(|time| seconds(self.run.tick) + time);
            let (arrival, arrival_now) = (arrival_by(&journey), arrival_by(now));
            let differs =
                arrival.zip(arrival_now).map_or(arrival != arrival_now, |(new, old)| (new - old).abs() > 0.01);
            Prospect { convoy: cart.index, from: position.on_line(), journey, arrival, arrival_now, differs }
        };
        let convoys = carts.into_iter().map(prospect).collect();
        Some(Forecast { convoys, patrols: self.patrols_on(&mut planner.navigator().clone()) })
    }

    fn change_made_by(&self, command: Command) -> Option<(Cell, Ground)> {
        match command {
            Command::Place { at, piece } => Some((at, self.board.tile_with(at, Some(piece)).ground)),
            Command::Remove { at } => Some((at, self.board.tile_with(at, None).ground)),
            Command::WorkGate { at } if self.board.tile(at).ground.is_open() => Some((at, Ground::WALL)),
            Command::WorkGate { at } => Some((at, self.board.natural(at).ground)),
            _ => None,
        }
    }

    fn patrols_on(&self, navigator: &mut Navigator) -> Vec<Vec<Line>> {
        let mut line = |(from, to)| navigator.route(from, to).ok().map(|route| Line::new(navigator.grid(), &route));
        self.run.level.patrols.iter().map(|patrol| patrol.legs().filter_map(&mut line).collect()).collect()
    }
}
