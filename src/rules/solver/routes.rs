//! What some pieces would do to everyone's routes. It is far cheaper than a run, and tells the solver
//! which plans are alike.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    level::{Level, legs},
    nav::{Cell, Kind, Navigator, Portal, Route},
    plugin::NavMap,
    rules::{Board, Piece, Run, Stamped},
};

/// Pieces to place together.
pub(super) type Pieces = Vec<(Cell, Piece)>;

#[derive(Clone, Copy)]
pub(super) struct Trip {
    kind: usize,
    pub start: Cell,
    pub goal: Cell,
    pub is_ours: bool,
}

/// The map at one moment of a run.
pub(super) struct Routes {
    board: Board,
    kinds: Vec<(Kind, Navigator)>,
    pub trips: Vec<Trip>,
}

/// Each trip's rounded cost and the block of its middle cell, to tell which placings give alike routes.
pub(super) type Outline = Vec<Option<(u32, Cell)>>;

impl Routes {
    pub fn of(world: &mut World, level: &Arc<Level>) -> Self {
        let mut routes = Self { board: world.resource::<Board>().clone(), kinds: Vec::new(), trips: Vec::new() };
        let convoys = level.convoys.iter().filter_map(|convoy| {
            Some((level.kind(convoy.kind.as_ref()), (convoy.depot, level.destination(convoy)?), true))
        });
        let patrols = level
            .patrols
            .iter()
            .flat_map(|patrol| legs(&patrol.stops).map(|leg| (level.band_kind(patrol), leg, false)));
        let to_post = |stamped: &Stamped| {
            let convoy = level.home_of(stamped.1.guard()?)?;
            Some((level.kind(convoy.kind.as_ref()).shrunk(), (convoy.depot, stamped.1.cell()?), true))
        };
        let guards: Vec<_> = world.resource::<Run>().plan.iter().filter_map(to_post).collect();
        let mut map = world.resource_mut::<NavMap>();
        for (kind, (start, goal), is_ours) in convoys.chain(guards).chain(patrols) {
            let tilemap = map.tilemap();
            let index = routes.kinds.iter().position(|known| known.0 == kind).unwrap_or(routes.kinds.len());
            if index == routes.kinds.len() {
                routes.kinds.extend(map.grid_for_agents(tilemap, &kind).map(|grid| (kind, grid.navigator().clone())));
            }
            routes.trips.push(Trip { kind: index, start, goal, is_ours });
        }
        routes
    }

    pub fn navigator(&mut self, trip: Trip) -> &mut Navigator {
        &mut self.kinds[trip.kind].1
    }

    pub fn kind(&self, trip: Trip) -> &Kind {
        &self.kinds[trip.kind].0
    }

    /// The outline with these pieces, and the total cost for convoys and guards.
    pub fn with(&self, pieces: &Pieces) -> (Outline, f64) {
        let board = &self.board;
        let tile = |cell: Cell| {
            let piece = pieces.iter().find(|placed| placed.0 == cell).map(|placed| placed.1).or(board.piece(cell));
            board.level.map.get(cell).map(|_| board.footing_with(cell, piece))
        };
        let mut navigators: Vec<_> = self.kinds.iter().map(|kind| kind.1.clone()).collect();
        for ((kind, _), navigator) in self.kinds.iter().zip(&mut navigators) {
            if let [(from, Piece::Stone), (to, _)] = pieces[..] {
                let _ = navigator.set_portals(board.portals().chain([Portal::new(from, to).two_way()]));
            }
            navigator.set_all(
                pieces.iter().flat_map(|piece| kind.places_over(piece.0)).map(|place| (place, kind.place(place, tile))),
            );
        }
        let routes: Vec<_> =
            self.trips.iter().map(|trip| navigators[trip.kind].route(trip.start, trip.goal).ok()).collect();
        let outline = |route: &Route| {
            let middle = route.cells().nth(route.cells().count() / 2).unwrap_or_default();
            (route.cost().round() as u32, Cell::new(middle.x / 4, middle.y / 4))
        };
        let convoys = routes.iter().zip(&self.trips).filter(|(_, trip)| trip.is_ours);
        let cost = convoys.map(|(route, _)| route.as_ref().map_or(1e3, Route::cost)).sum();
        (routes.iter().map(|route| route.as_ref().map(outline)).collect(), cost)
    }
}
