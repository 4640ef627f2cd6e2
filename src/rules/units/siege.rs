//! Which of the player's pieces a band that is shut in should break.

use crate::{
    nav::{Cell, Grid, Ground, Navigator},
    rules::{Board, Mood, Piece},
};

/// Sends a band to the first piece on the route to `goal` that breaks the fewest pieces. `None` if breaking pieces
/// would not open a route.
pub(in crate::rules) fn way_through(board: &Board, grid: &Grid, here: Cell, goal: Cell) -> Option<Mood> {
    let obstacles: Vec<_> = board
        .pieces()
        .filter(|&(_, piece)| matches!(piece, Piece::Barricade | Piece::Sign(_)))
        .map(|(cell, _)| cell)
        .collect();
    if obstacles.is_empty() {
        return None;
    }
    let mut breached = grid.clone();
    for &cell in &obstacles {
        breached.set(cell, Ground::with_cost(*Ground::COSTS.end())?);
    }
    let cells: Vec<_> = Navigator::new(breached).route(here, goal).ok()?.cells().collect();
    cells.windows(2).find_map(|step| {
        // A diagonal step is also stopped by a barricade beside it, and any step by a sign underfoot.
        let beside = [Cell::new(step[0].x, step[1].y), Cell::new(step[1].x, step[0].y)];
        let motion = step[1].centre() - step[0].centre();
        let hinders = |&cell: &Cell| match board.piece(cell) {
            Some(Piece::Barricade) => step[0].with_neighbours().contains(&cell),
            Some(Piece::Sign(arrow)) => step.contains(&cell) && arrow.vector().dot(motion) < 0.0,
            _ => false,
        };
        let piece = step.iter().copied().chain(beside).find(hinders)?;
        Some(Mood::Storming { piece, from: step[0] })
    })
}
