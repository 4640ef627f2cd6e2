mod json;
mod script;
mod svg;
mod text;

use std::{io::Write, path::PathBuf};

use super::{
    Failure, Verdict,
    level_arg::{LevelArg, write_file},
    method_arg::MethodArg,
};
use crate::{
    lab::{Method, Searcher, reference},
    level::{KindEntry, Level, Tiles},
    nav::{Answer, Cell, Ground, Kind, Navigator, Observer, Question, Request, Trace},
};

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
pub(super) struct Route {
    #[command(flatten)]
    level: LevelArg,
    /// The start: column and row, from 0,0 at the top left
    #[arg(long, value_name = "X,Y", value_parser = cell, allow_hyphen_values = true, requires = "to", required_unless_present = "script")]
    from: Option<Cell>,
    /// The goal; give several for the cheapest of them
    #[arg(long, value_name = "X,Y", value_parser = cell, allow_hyphen_values = true, requires = "from")]
    to: Vec<Cell>,
    /// Stop at the cheapest cell that is at most this many tiles from a goal, which may then be solid.
    /// A wide walker is in range when any cell that it covers is
    #[arg(long, value_name = "TILES", value_parser = radius, allow_negative_numbers = true, conflicts_with = "partial")]
    within: Option<f64>,
    /// Find routes for one of the level's `kinds`; a cell is then the top left of the square that it covers
    #[arg(long, value_name = "NAME")]
    kind: Option<String>,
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
    /// Replace the file of --svg if it exists
    #[arg(long, requires = "svg")]
    force: bool,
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

fn radius(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|&tiles| tiles >= 0.0).ok_or("use a number of tiles, from 0 up")
}

/// A map that is being asked about, as symbols to draw and as a grid to search.
struct Session<'a> {
    options: &'a Route,
    level: Level,
    /// The kind given by `--kind`, with the tiles that its grid is derived from.
    kind: Option<(Kind, Tiles)>,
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
        if self.to.len() > 1 && self.partial {
            return Err(Failure::Other("--partial takes one goal".to_owned()));
        }
        let kind = self.kind.as_deref().map(|name| kind_named(&level, name)).transpose()?;
        let mut session = Session {
            options: self,
            navigator: Navigator::new(kind.as_ref().map_or_else(|| level.grid(), |kind| level.grid_for(kind))),
            kind: kind.map(|kind| (kind, Tiles::of(&level))),
            level,
            method,
            searcher: Searcher::default(),
        };
        if (self.to.len() > 1 || self.within.is_some()) && !method.is_exact(session.navigator.grid()) {
            return Err(Failure::Other(
                "several goals and --within are always searched for exactly: drop --algo and its options".to_owned(),
            ));
        }
        match (self.from, &self.script) {
            (Some(start), _) => session.route(start, &self.to, out),
            (None, Some(path)) => script::run(&mut session, path, out),
            (None, None) => Err(Failure::Other("pass --from and --to, or --script".to_owned())),
        }
    }
}

fn kind_named(level: &Level, name: &str) -> Result<Kind, Failure> {
    level.kinds.get(name).map(KindEntry::kind).ok_or_else(|| {
        let names: Vec<_> = level.kinds.keys().map(|name| format!("{name:?}")).collect();
        let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        Failure::Other(format!("this level has no kind called {name:?}: it has {known}"))
    })
}

impl Session<'_> {
    fn set(&mut self, cell: Cell, symbol: char, ground: Ground) {
        self.level.map.set(cell, symbol);
        let Some((kind, tiles)) = &mut self.kind else { return self.navigator.set(cell, ground) };
        tiles.set(cell, symbol, ground);
        self.navigator.set_all(kind.places_over(cell).map(|place| (place, tiles.place(kind, place))));
    }

    fn answer(&mut self, request: Request, question: Option<&Question>, observer: &mut impl Observer) -> Answer {
        match question {
            Some(question) => self.navigator.ask_observed(question, observer),
            None => self.searcher.answer(&mut self.navigator, self.method, request, observer),
        }
    }

    fn route(&mut self, start: Cell, goals: &[Cell], out: &mut impl Write) -> Result<Verdict, Failure> {
        let options = self.options;
        let request =
            Request { bypass_cache: options.no_cache, partial: options.partial, ..Request::new(start, goals[0]) };
        let question = options.within.into_iter().fold(Question::new(start, goals.iter().copied()), Question::within);
        let question = self.kind.iter().map(|kind| &kind.0).fold(question, Question::for_kind);
        let if_needed = Some(&question).filter(|_| goals.len() > 1 || options.within.is_some());
        let answer = if let Some(path) = &options.svg {
            let mut trace = Trace::default();
            let answer = self.answer(request, if_needed, &mut trace);
            let picture = svg::draw(&self.level, self.navigator.grid(), start, goals, &answer, &trace);
            write_file(path, &picture, options.force)?;
            answer
        } else {
            self.answer(request, if_needed, &mut ())
        };

        let grid = self.navigator.grid();
        let is_whole = answer.result.as_ref().is_ok_and(|route| question.goals.is_reached_at(grid, route.goal()));
        let verified = options.verify.then(|| {
            let best = reference::cheapest_to_any(grid, start, |cell| question.goals.is_reached_at(grid, cell));
            match (&answer.result, best) {
                (Ok(route), Some(best)) => is_whole && !reference::is_dearer(route.cost(), best),
                (Ok(route), None) => reference::excess(grid, route).is_none(),
                (Err(_), best) => best.is_none(),
            }
        });
        let assurance = Assurance { exact: self.method.is_exact(grid), verified };
        if options.json {
            json::print(grid, &answer, is_whole, assurance, out)?;
        } else {
            text::print(&self.level.map, grid, &answer, assurance, out)?;
        }
        Ok(Verdict::yes_if(verified != Some(false) && is_whole))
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
