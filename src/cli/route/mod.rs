mod json;
mod script;
mod svg;
mod text;

use std::{io::Write, path::PathBuf};

use clap::ValueEnum;

use super::{
    Failure, Verdict,
    level_arg::{LevelArg, unwritable},
};
use crate::{
    level::{Level, write},
    nav::{Algorithm, Cell, Navigator, Request},
};

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Algo {
    /// What the game uses
    Auto,
    Astar,
    Jps,
    Dijkstra,
}

#[derive(clap::Args)]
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
    #[arg(long, default_value = "auto", ignore_case = true)]
    algo: Algo,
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
}

impl Route {
    pub fn run(&self, out: &mut impl Write) -> Result<Verdict, Failure> {
        let level = self.level.read()?;
        let mut session = Session { options: self, navigator: Navigator::new(level.grid()), level };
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
        let algorithm = match options.algo {
            Algo::Auto => Algorithm::default(),
            Algo::Astar => Algorithm::AStar,
            Algo::Jps => Algorithm::Jps,
            Algo::Dijkstra => Algorithm::Dijkstra,
        };
        let request = Request {
            algorithm,
            bypass_cache: options.no_cache,
            partial: options.partial,
            ..Request::new(start, goal)
        };
        let answer = if let Some(path) = &options.svg {
            let (answer, trace) = self.navigator.answer_traced(&request);
            let picture = svg::draw(&self.level, self.navigator.grid(), &request, &answer, &trace);
            write::replace(path, &picture).map_err(|error| unwritable(path, &error))?;
            answer
        } else {
            self.navigator.answer(&request)
        };
        if options.json {
            json::print(self.navigator.grid(), &request, &answer, out)?;
        } else {
            text::print(&self.level.map, self.navigator.grid(), &answer, out)?;
        }
        Ok(Verdict::yes_if(answer.result.is_ok_and(|route| route.goal() == goal)))
    }
}
