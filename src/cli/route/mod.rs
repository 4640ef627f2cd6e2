mod json;
mod script;
mod svg;
mod text;

use std::{io::Write, path::PathBuf};

use super::{
    Failure, Verdict,
    level_arg::{LevelArg, may_replace, unwritable},
    method_arg::MethodArg,
};
use crate::{
    level::{Level, write},
    nav::{
        Cell, Navigator, Request, Trace,
        study::{Method, Searcher, reference},
    },
};

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
pub(super) struct Route {
    #[command(flatten)]
    level: LevelArg,
    /// The start: column and row, from 0,0 at the top left
    #[arg(long, value_name = "X,Y", value_parser = cell, allow_hyphen_values = true, requires = "to", required_unless_present = "script")]
    from: Option<Cell>,
    /// The goal
    #[arg(long, value_name = "X,Y", value_parser = cell, allow_hyphen_values = true, requires = "from")]
    to: Option<Cell>,
    /// Run the `route X,Y X,Y` and `set X,Y SYMBOL` lines of a file, or of standard input for -
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to", "svg"])]
    script: Option<PathBuf>,
    /// Search for every request
    #[arg(long)]
    no_cache: bool,
    /// If the goal cannot be reached, go to the nearest cell that can
    #[arg(long)]
    partial: bool,
    /// Print a line of JSON for each route
    #[arg(long)]
    json: bool,
    /// Draw the map, the explored cells and the route in this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Check each answer against the `pathfinding` crate's Dijkstra
    #[arg(long)]
    verify: bool,
    #[command(flatten)]
    method: MethodArg,
}

/// Two whole numbers, however they are spaced or bracketed.
fn cell(text: &str) -> Result<Cell, &'static str> {
    match script::numbers(text).as_deref() {
        Some(&[x, y]) => Ok(Cell::new(x, y)),
        _ => Err("write a cell as X,Y, such as 3,7"),
    }
}

/// A map that is being asked about, as symbols to draw and as a grid to search.
struct Session<'a> {
    options: &'a Route,
    level: Level,
    navigator: Navigator,
    method: Method,
    searcher: Searcher,
}

impl Route {
    pub fn is_script(&self) -> bool {
        self.script.is_some()
    }

    pub fn run(&self, out: &mut impl Write) -> Result<Verdict, Failure> {
        let (method, level) = (self.method.method()?, self.level.read()?);
        let mut session = Session {
            options: self,
            navigator: Navigator::new(level.grid()),
            level,
            method,
            searcher: Searcher::default(),
        };
        match (self.from.zip(self.to), &self.script) {
            (Some((start, goal)), _) => session.route(start, goal, out),
            (None, Some(path)) => script::run(&mut session, path, out),
            (None, None) => Err(Failure::Other("pass --from and --to, or --script".to_owned())),
        }
    }
}

impl Session<'_> {
    fn route(&mut self, start: Cell, goal: Cell, out: &mut impl Write) -> Result<Verdict, Failure> {
        let options = self.options;
        let request = Request { bypass_cache: options.no_cache, partial: options.partial, ..Request::new(start, goal) };
        let answer = if let Some(path) = &options.svg {
            may_replace(path, "an SVG picture", |existing| existing.text.contains("<svg"))?;
            let mut trace = Trace::default();
            let answer = self.searcher.answer(&mut self.navigator, self.method, request, &mut trace);
            let picture = svg::draw(&self.level, self.navigator.grid(), &request, &answer, &trace);
            write::replace(path, &picture).map_err(|error| unwritable(path, &error))?;
            answer
        } else {
            self.searcher.answer(&mut self.navigator, self.method, request, &mut ())
        };

        let grid = self.navigator.grid();
        let verified = options.verify.then(|| match &answer.result {
            Ok(route) => reference::excess(grid, route).is_none(),
            Err(_) => reference::cheapest(grid, start, goal).is_none(),
        });
        let assurance = Assurance { exact: self.method.is_exact(grid), verified };
        if options.json {
            json::print(grid, &request, &answer, assurance, out)?;
        } else {
            text::print(&self.level.map, grid, &answer, assurance, out)?;
        }
        Ok(Verdict::yes_if(verified != Some(false) && answer.result.is_ok_and(|route| route.goal() == goal)))
    }
}

/// How far an answer can be trusted.
#[derive(Clone, Copy, serde::Serialize)]
struct Assurance {
    /// Whether the method always finds the cheapest route on this map.
    exact: bool,
    /// Whether an independent search agreed, if one was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    verified: Option<bool>,
}
