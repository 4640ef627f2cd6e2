//! Where a trip may end, when more than one cell would do.

use std::{cmp::Ordering, sync::Arc};

use super::{OpenList, Queue, estimate::Estimate};
use crate::nav::{Area, Cell, Cost, Grid, Kind, NoRoute, cost, is_view_clear};

/// With more goals than this, or a wider range, a heuristic for each goal would cost more time than it saves.
const MOST_ESTIMATES: usize = 8;
const WIDEST_ESTIMATED: i32 = 64;
/// With a wider range than this, testing sight from every cell in it would cost more than a field saves.
const WIDEST_SEEDED: i32 = 16;
/// Testing a line of sight takes about as long as measuring this many cells of a field.
const SIGHT_WORK: u64 = 8;
/// Further than any two cells are apart.
const ANY_DISTANCE: f64 = 2.0 * Grid::MAX_SIDE as f64;

/// The cells that would do as the end of a trip, for [`Question::to`](crate::nav::Question::to) and
/// [`Planner::order_any`](crate::nav::Planner::order_any). Cloning it is cheap.
///
/// ```
/// use escort::nav::{Cell, Goals, Grid, Ground, Navigator, Question};
///
/// let mut navigator = Navigator::new(Grid::builder(9, 1).build(|_| Ground::GRASS)?);
/// let flee = Question::to(Cell::new(2, 0), Goals::away_from([Cell::new(3, 0)], 4.0));
/// assert_eq!(navigator.ask(&flee).result.unwrap().goal(), Cell::new(7, 0));
/// # Ok::<(), escort::nav::GridError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[must_use]
pub struct Goals {
    /// Sorted.
    cells: Arc<[Cell]>,
    range: Range,
    /// The cells that the walker covers to the right of its place, and below it.
    overhang: i32,
    /// Places that lead off the map, each with the cost of the rest of the trip. Sorted.
    exits: Arc<[(Cell, Cost)]>,
    /// How near to any goal a place in range may be.
    #[serde(default)]
    least: f64,
    /// Whether a trip that can reach no end goes as near to a goal as it can, or a flight as far from the threats.
    #[serde(default)]
    is_best_effort: bool,
    /// Whether the order has goals on other maps.
    #[serde(default)]
    has_others: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
enum Range {
    #[default]
    On,
    Within(f64),
    InSight(f64),
    Beyond(f64),
}

// No distance is ever NaN.
impl Eq for Goals {}

/// An order with no meaning, so that goals can be keys.
impl Ord for Goals {
    fn cmp(&self, other: &Self) -> Ordering {
        let options = |goals: &Self| {
            let (range, tiles) = match goals.range {
                Range::On => (0, 0.0),
                Range::Within(tiles) => (1, tiles),
                Range::InSight(tiles) => (2, tiles),
                Range::Beyond(tiles) => (3, tiles),
            };
            (range, tiles.to_bits(), goals.overhang, goals.least.to_bits(), goals.is_best_effort, goals.has_others)
        };
        // Agents with one set of goals share its list, which may be long.
        let cells = if Arc::ptr_eq(&self.cells, &other.cells) { Ordering::Equal } else { self.cells.cmp(&other.cells) };
        cells.then_with(|| (&self.exits, options(self)).cmp(&(&other.exits, options(other))))
    }
}

impl PartialOrd for Goals {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

fn distance(tiles: f64) -> f64 {
    if tiles.is_nan() { 0.0 } else { tiles.clamp(0.0, ANY_DISTANCE).abs() }
}

impl Goals {
    /// Any of these cells. Those that are walls or off the map are passed over, unless there are no others.
    pub fn any(cells: impl IntoIterator<Item = Cell>) -> Self {
        let mut cells = Vec::from_iter(cells);
        cells.sort_unstable();
        cells.dedup();
        Self { cells: cells.into(), ..Self::default() }
    }

    /// Any cell whose centre is at least this far from every threat's, in a straight line.
    pub fn away_from(threats: impl IntoIterator<Item = Cell>, tiles: f64) -> Self {
        Self::any(threats).beyond(tiles)
    }

    pub(crate) fn beyond(self, tiles: f64) -> Self {
        Self { range: Range::Beyond(distance(tiles)), ..self }
    }

    /// If no place that would do can be reached, the trip ends at the one that comes closest.
    pub(crate) fn or_best_effort(self) -> Self {
        Self { is_best_effort: true, ..self }
    }

    pub(in crate::nav) fn is_best_effort(&self) -> bool {
        self.is_best_effort
    }

    /// Of the cells in range, only those will do that are at least this far from every goal.
    pub(crate) fn keeping_off(self, tiles: f64) -> Self {
        Self { least: distance(tiles), ..self }
    }

    /// Any cell will do whose centre is at most this far from a goal's, in a straight line. A goal may then be a wall.
    pub fn within(self, tiles: f64) -> Self {
        let range = if self.needs_sight() { Range::InSight } else { Range::Within };
        Self { range: range(distance(tiles)), ..self }
    }

    /// There must also be [a line of sight](Grid::has_line_of_sight) to that goal. Without [`Self::within`], any
    /// distance will do.
    pub fn in_sight(self) -> Self {
        Self { range: Range::InSight(self.radius().unwrap_or(ANY_DISTANCE)), ..self }
    }

    /// On a wide kind's grid, measures from the nearest cell that the walker covers. Such a walker cannot see along a
    /// gap that it could not stand in.
    pub fn for_kind(self, kind: &Kind) -> Self {
        Self { overhang: kind.size() as i32 - 1, ..self }
    }

    /// Also accepts these exits from the map as ends, each with the cost of the trip beyond.
    pub(crate) fn or_exits(self, exits: impl IntoIterator<Item = (Cell, f64)>) -> Self {
        let mut exits: Vec<_> = exits.into_iter().map(|(place, onward)| (place, cost::from_tiles(onward))).collect();
        exits.sort_unstable();
        exits.dedup_by_key(|exit| exit.0);
        Self { exits: exits.into(), ..self }
    }

    /// Notes whether the order has goals on other maps, which decides how a failure with none on this map is named.
    pub(crate) fn with_others(self, has_others: bool) -> Self {
        Self { has_others: has_others && self.cells.is_empty(), ..self }
    }

    /// The cost of the trip beyond `end`: zero unless `end` is an exit.
    pub(in crate::nav) fn onward_from(&self, end: Cell) -> Cost {
        self.exit_at(end).unwrap_or(0)
    }

    fn exit_at(&self, place: Cell) -> Option<Cost> {
        self.exits.binary_search_by_key(&place, |exit| exit.0).ok().map(|index| self.exits[index].1)
    }

    pub(in crate::nav) fn needs_sight(&self) -> bool {
        matches!(self.range, Range::InSight(_))
    }

    /// The one cell that would do, if there is just one.
    pub(in crate::nav) fn only_cell(&self) -> Option<Cell> {
        (self.cells.len() == 1 && self.range == Range::On && self.exits.is_empty() && !self.is_best_effort)
            .then(|| self.cells[0])
    }

    fn radius(&self) -> Option<f64> {
        if let Range::Within(radius) | Range::InSight(radius) = self.range { Some(radius) } else { None }
    }

    /// Whether a route may end at `place`.
    pub(in crate::nav) fn accepts(&self, grid: &Grid, place: Cell) -> bool {
        self.is_reached_at(grid, place) || self.exit_at(place).is_some()
    }

    /// Whether `place` satisfies the goals. An exit does not, since the trip goes on from there.
    pub(crate) fn is_reached_at(&self, grid: &Grid, place: Cell) -> bool {
        self.nearest_in_range(grid, place).is_some() != matches!(self.range, Range::Beyond(_))
            && (self.least == 0.0 || self.distance_from(place) >= self.least)
    }

    /// How far a place is from the nearest goal or threat.
    fn distance_from(&self, place: Cell) -> f64 {
        let squares = self.cells.iter().map(|&goal| goal.distance_squared(self.facing(place, goal)));
        (squares.min().unwrap_or(i64::MAX) as f64).sqrt()
    }

    /// How badly a place misses the goals. Less is better.
    fn shortfall(&self, place: Cell) -> f64 {
        let distance = self.distance_from(place);
        if let Range::Beyond(_) = self.range { -distance } else { (distance - self.least).abs() }
    }

    /// The nearest goal that is in range of `place`, or the nearest threat that is too near.
    pub(crate) fn nearest_in_range(&self, grid: &Grid, place: Cell) -> Option<Cell> {
        let (before, after) = self.reach();
        let from_left = &self.cells[self.cells.partition_point(|goal| goal.x < place.x - after)..];
        let near = from_left.iter().copied().take_while(|goal| goal.x <= place.x + before);
        let counts = |&goal: &Cell| {
            self.is_in_range(place, goal)
                && (matches!(self.range, Range::Beyond(_)) || grid.contains(goal))
                && (!self.needs_sight() || self.sees(grid, place, goal))
        };
        near.filter(counts).min_by_key(|&goal| goal.distance_squared(self.facing(place, goal)))
    }

    /// The cell of the walker that is nearest to `goal`.
    fn facing(&self, place: Cell, goal: Cell) -> Cell {
        Cell::new(goal.x.clamp(place.x, place.x + self.overhang), goal.y.clamp(place.y, place.y + self.overhang))
    }

    fn is_in_range(&self, place: Cell, goal: Cell) -> bool {
        let apart = || (goal.distance_squared(self.facing(place, goal)) as f64).sqrt();
        match self.range {
            Range::On => place == goal,
            Range::Within(radius) | Range::InSight(radius) => apart() <= radius,
            Range::Beyond(radius) => apart() < radius,
        }
    }

    fn sees(&self, grid: &Grid, place: Cell, goal: Cell) -> bool {
        // A wide kind's grid has places, so a cell is clear if some open place covers it.
        let covering = |cell: Cell| Cell::rectangle(cell, Cell::new(cell.x - self.overhang, cell.y - self.overhang));
        let eye = self.facing(place, goal);
        let is_clear = |cell: Cell| {
            let is_open = || covering(cell).any(|place| grid.ground(place).is_open());
            cell == eye || cell == goal || grid.see_through(cell).unwrap_or_else(is_open)
        };
        is_view_clear(eye.centre(), goal.centre(), is_clear)
    }

    /// Whether a wall at `place` could lie on a line of sight to a goal.
    pub(in crate::nav) fn may_be_hidden_by(&self, place: Cell) -> bool {
        let reach = self.reach().0 + self.overhang;
        self.cells.iter().any(|goal| goal.x.abs_diff(place.x).max(goal.y.abs_diff(place.y)) <= reach as u32)
    }

    /// How many cells before a goal, and how many after, a place can be along an axis and still be in range.
    fn reach(&self) -> (i32, i32) {
        match self.range {
            Range::On => (0, 0),
            Range::Within(radius) | Range::InSight(radius) | Range::Beyond(radius) => {
                (radius as i32 + self.overhang, radius as i32)
            }
        }
    }

    fn on_map(&self, grid: &Grid) -> impl Iterator<Item = Cell> {
        self.cells.iter().copied().filter(|&goal| grid.contains(goal))
    }

    /// The rectangle of the map that holds every place in range of one goal.
    fn area_round(&self, grid: &Grid, goal: Cell) -> Area {
        let corner = |reach: i32| {
            let clamp = |at: i32, side: u32| at.saturating_add(reach).clamp(0, side as i32 - 1);
            Cell::new(clamp(goal.x, grid.width()), clamp(goal.y, grid.height()))
        };
        let (before, after) = self.reach();
        Area::between(corner(-before), corner(after))
    }

    /// The open places that are in range of one goal, in sight or not.
    fn ends_for(&self, grid: &Grid, goal: Cell) -> impl Iterator<Item = Cell> {
        let places = self.area_round(grid, goal).cells();
        places.filter(move |&place| self.is_in_range(place, goal) && grid.ground(place).is_open())
    }

    /// Whether a distance field to these goals is worth sharing.
    pub(in crate::nav) fn suits_a_field(&self) -> bool {
        !(self.is_best_effort || matches!(self.range, Range::Beyond(_))) && self.reach().1 <= WIDEST_SEEDED
    }

    /// The cost that a distance field has at `place` if a route may end there.
    pub(in crate::nav) fn cost_at_end(&self, grid: &Grid, place: Cell) -> Option<Cost> {
        if self.is_reached_at(grid, place) { Some(0) } else { self.exit_at(place) }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub(in crate::nav) fn exits(&self) -> &[(Cell, Cost)] {
        &self.exits
    }

    /// Visits the places that would do in the next row round one goal, so that a long list can be made in slices.
    /// Returns how many cells that took to test, or `None` once there are no more rows.
    pub(in crate::nav) fn visit_row(&self, grid: &Grid, next: &mut GoalRow, visit: impl FnMut(Cell)) -> Option<u64> {
        let goal = *self.cells.get(next.goal)?;
        let Area { low, high } = self.area_round(grid, goal);
        let y = low.y + next.row;
        *next =
            if y < high.y { GoalRow { row: next.row + 1, ..*next } } else { GoalRow { goal: next.goal + 1, row: 0 } };
        let would_do = |&place: &Cell| {
            grid.contains(goal)
                && self.is_in_range(place, goal)
                && grid.ground(place).is_open()
                && (!self.needs_sight() || self.sees(grid, place, goal))
                && (self.least == 0.0 || self.distance_from(place) >= self.least)
        };
        Cell::rectangle(Cell::new(low.x, y), Cell::new(high.x, y)).filter(would_do).for_each(visit);
        Some((high.x - low.x + 1) as u64 * if self.needs_sight() { SIGHT_WORK } else { 1 })
    }

    /// The places that would do, of those within a few tiles of a goal.
    pub(in crate::nav) fn near_ends(&self, grid: &Grid) -> Vec<Cell> {
        const NEAR: f64 = 8.0;
        let near = match self.range {
            Range::Beyond(_) => return Vec::new(),
            Range::On => self.clone(),
            Range::Within(radius) | Range::InSight(radius) => self.clone().within(radius.min(NEAR)),
        };
        let ends = self.on_map(grid).flat_map(|goal| near.ends_for(grid, goal));
        ends.filter(|&place| self.is_reached_at(grid, place)).collect()
    }

    /// Why there is no route from `start`, if one look at the map tells.
    pub(in crate::nav) fn refusal(&self, grid: &Grid, start: Cell) -> Option<NoRoute> {
        let is_flight = matches!(self.range, Range::Beyond(_));
        let exits = self.exits.iter().map(|exit| exit.0).filter(|&exit| grid.ground(exit).is_open());
        let mut ends = exits.chain(self.on_map(grid).flat_map(|goal| self.ends_for(grid, goal))).peekable();
        let has_no_end = !is_flight && self.exits.is_empty() && self.on_map(grid).next().is_none();
        if has_no_end && self.is_empty() && grid.contains(start) {
            Some(if self.has_others { NoRoute::NoWayToMap } else { NoRoute::NoGoal })
        } else if has_no_end || !grid.contains(start) {
            Some(NoRoute::OutOfBounds)
        } else if !grid.ground(start).is_open() {
            Some(NoRoute::BlockedStart)
        } else if is_flight || self.is_best_effort {
            None
        } else if self.range == Range::On && ends.peek().is_none() {
            Some(NoRoute::BlockedGoal)
        } else {
            let is_unwalled = grid.unwalled_from(start);
            (!ends.any(is_unwalled)).then_some(NoRoute::Unreachable)
        }
    }
}

/// How far [`Goals::visit_row`] has got: a goal, and a row of the places round it.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub(in crate::nav) struct GoalRow {
    goal: usize,
    row: i32,
}

/// The open list that makes the one search loop end at the cheapest of some [`Goals`].
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(in crate::nav) struct TowardsAny {
    pub goals: Goals,
    /// The most that a route may cost.
    pub cap: Option<Cost>,
    pub has_hit_cap: bool,
    /// For each goal and exit: a heuristic, the heuristic's highest value at a valid end, and the cost onward.
    estimates: Vec<(Estimate, Cost, Cost)>,
    /// The cheapest whole trip by an exit so far.
    best_exit: Option<(Cost, Cell)>,
    /// For a best effort: the place that has come closest so far, with its [`Goals::shortfall`].
    closest: Option<(f64, Cell)>,
    queue: Queue,
}

impl OpenList for TowardsAny {
    fn reset(&mut self, grid: &Grid, _: crate::nav::Algorithm, _: Cell, _: Cell) {
        let goals = &self.goals;
        let to_goal = |goal: Cell| {
            let estimate = Estimate::to(grid, goal);
            let slack = goals.ends_for(grid, goal).map(|end| estimate.at(grid, end)).max()?;
            Some((estimate, slack, 0))
        };
        let is_worth_it = goals.cells.len() + goals.exits.len() <= MOST_ESTIMATES
            && goals.reach().1 <= WIDEST_ESTIMATED
            && !matches!(goals.range, Range::Beyond(_));
        self.estimates.clear();
        if is_worth_it {
            let exits = goals.exits.iter().filter(|exit| grid.ground(exit.0).is_open());
            let to_exits = exits.map(|&(exit, onward)| (Estimate::to(grid, exit), 0, onward));
            self.estimates.extend(goals.on_map(grid).filter_map(to_goal).chain(to_exits));
        }
        self.queue.clear();
    }

    fn estimate(&self, grid: &Grid, cell: Cell, _: Cost) -> Cost {
        let by = |(estimate, slack, onward): &(Estimate, Cost, Cost)| {
            estimate.at(grid, cell).saturating_sub(*slack) + onward
        };
        self.estimates.iter().map(by).min().unwrap_or(0)
    }

    fn push(&mut self, cell: Cell, cost: Cost, left: Cost) {
        if self.cap.is_some_and(|cap| cost + left > cap) {
            self.has_hit_cap = true;
            return;
        }
        let by_exit = self.goals.exit_at(cell).map(|onward| (cost + onward, cell));
        self.best_exit = self.best_exit.into_iter().chain(by_exit).min();
        if self.goals.is_best_effort {
            let shortfall = self.goals.shortfall(cell);
            self.closest = self.closest.filter(|best| best.0 <= shortfall).or(Some((shortfall, cell)));
        }
        self.queue.push(cost + left, left, cell);
    }

    fn pop(&mut self) -> Option<Cell> {
        let is_beaten = self.best_exit.is_some_and(|best| self.queue.least().is_some_and(|least| best.0 < least));
        if is_beaten { None } else { self.queue.pop() }
    }

    fn is_goal(&self, grid: &Grid, cell: Cell, _: Cell) -> bool {
        self.goals.is_reached_at(grid, cell)
    }

    fn best_end(&self) -> Option<Cell> {
        self.best_exit.map(|best| best.1).or(self.closest.map(|best| best.1))
    }
}

impl TowardsAny {
    /// Sets the goals and the cap on cost. Call this before each search begins.
    pub fn aim(&mut self, goals: Goals, cap: Option<Cost>) {
        (self.goals, self.cap, self.has_hit_cap, self.best_exit, self.closest) = (goals, cap, false, None, None);
    }
}
