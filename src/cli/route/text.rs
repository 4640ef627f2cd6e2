//! An answer drawn on the map as text.

use std::io::{self, Write};

use super::Assurance;
use crate::{
    level::{Map, printable},
    nav::{Answer, Grid, Line, Source},
};

pub(super) fn print(
    map: &Map,
    grid: &Grid,
    answer: &Answer,
    assurance: Assurance,
    out: &mut impl Write,
) -> io::Result<()> {
    draw(map, grid, answer, out)?;
    match assurance.verified {
        Some(true) => writeln!(out, "verified: Dijkstra's algorithm agrees"),
        Some(false) => writeln!(out, "not the cheapest: Dijkstra's algorithm does better"),
        None if assurance.exact => Ok(()),
        None => writeln!(out, "this search can miss the cheapest route; --verify tells whether it did"),
    }
}

fn draw(map: &Map, grid: &Grid, answer: &Answer, out: &mut impl Write) -> io::Result<()> {
    let route = match &answer.result {
        Ok(route) => route,
        Err(reason) => return writeln!(out, "no route: {reason}"),
    };
    let mut drawn = map.clone();
    route.cells().for_each(|cell| drawn.set(cell, '*'));
    drawn.set(route.start(), 'S');
    drawn.set(route.goal(), 'G');
    for row in &drawn.rows {
        writeln!(out, "{}", printable(&String::from_iter(row)))?;
    }
    let effort = match answer.source {
        Source::Search => format!("{} nodes expanded", answer.expanded),
        Source::Cache => "from the cache".to_owned(),
        Source::Map => "no search needed".to_owned(),
    };
    let (steps, smoothed) = (route.cells().count() - 1, Line::new(grid, route).cost());
    writeln!(out, "cost {:.3} ({smoothed:.3} smoothed), {steps} steps to {}, {effort}", route.cost(), route.goal())
}
