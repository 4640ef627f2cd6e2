//! An answer as one line of JSON.

use std::io::Write;

use serde::Serialize;

use super::Assurance;
use crate::{
    cli::Failure,
    nav::{Answer, Cell, Grid, Line, NoRoute, Route, Source},
};

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Found,
    Partial,
    #[serde(untagged)]
    Refused(NoRoute),
}

#[derive(Serialize)]
struct Found {
    cost: f64,
    cells: Vec<Cell>,
    smooth: Vec<Vec<[f64; 2]>>,
}

#[derive(Serialize)]
struct Printed {
    status: Status,
    #[serde(flatten)]
    found: Option<Found>,
    expanded: u64,
    cached: bool,
    #[serde(flatten)]
    assurance: Assurance,
}

fn found(grid: &Grid, route: &Route) -> Found {
    let line = Line::new(grid, route);
    Found {
        // Rounded to 7 decimals, since further digits would show only the fixed point's rounding.
        cost: (route.cost() * 1e7).round() / 1e7,
        cells: route.cells().collect(),
        smooth: line.legs().map(|leg| leg.iter().map(|waypoint| waypoint.point.as_dvec2().into()).collect()).collect(),
    }
}

pub(super) fn print(
    grid: &Grid,
    answer: &Answer,
    is_whole: bool,
    assurance: Assurance,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let status = match &answer.result {
        Ok(_) if is_whole => Status::Found,
        Ok(_) => Status::Partial,
        Err(reason) => Status::Refused(*reason),
    };
    let found = answer.result.as_ref().ok().map(|route| found(grid, route));
    serde_json::to_writer(
        &mut *out,
        &Printed { status, found, expanded: answer.expanded, cached: answer.source != Source::Search, assurance },
    )?;
    Ok(writeln!(out)?)
}
