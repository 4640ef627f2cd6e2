//! A distance field: each cell's cost to a goal, or to the cheapest of several, by Dijkstra's algorithm run backwards.
//!
//! The field spreads only as far as is asked, a slice at a time. After an edit, only the cells whose route led through
//! the edit are measured again (Ramalingam and Reps, 1996).

mod across_maps;
mod buckets;

use std::collections::BTreeMap;

use super::{
    Cell, Goals, Grid, Route,
    geometry::direction::{Direction, Directions},
    grid::{CellId, Hop, cost::Cost},
    route::{RouteBuilder, Step, stretch::Stretch},
    search::goals::GoalRow,
};
pub(crate) use across_maps::FieldsAcrossMaps;
use buckets::Buckets;

/// A cell's cost, whether it is in the open list, and its first move. The bits are inverted so that
/// zero is "not reached", and a new field is untouched memory.
#[derive(Clone, Copy)]
struct Node(u64);

/// First moves other than the eight directions.
const BY_HOP: u64 = 8;
const AT_GOAL: u64 = 9;
const OPEN: u64 = 16;
const FLAG_BITS: u32 = 5;
const UNREACHED: Cost = Cost::MAX >> FLAG_BITS;

impl Node {
    fn cost(self) -> Cost {
        !self.0 >> FLAG_BITS
    }

    fn first_move(self) -> u64 {
        !self.0 & (OPEN - 1)
    }

    fn is_open(self) -> bool {
        !self.0 & OPEN != 0
    }
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct DistanceField {
    nodes: Vec<u64>,
    /// `None` for a field to one cell.
    goals: Option<Goals>,
    /// Until every place that would do has been put in the field: the next of those.
    unseeded: Option<GoalRow>,
    /// Where each cell whose first move is a hop comes out.
    exits: BTreeMap<CellId, CellId>,
    /// Sorted by exit.
    hops: Vec<Hop>,
    /// Cells whose way to the goal was cut by an edit, and whose children have yet to be cut too.
    cut: Vec<CellId>,
    /// Cells that must look among their neighbours for a new route to the goal.
    orphans: Vec<CellId>,
    /// A filter that spares most cells a search of `hops`: a bit for each hop end, by id modulo the number of bits.
    hop_ends: [u64; 32],
    buckets: Buckets,
    /// The furthest bucket that the field has ever spread to.
    reach: u64,
    bucket_bits: u32,
}

impl DistanceField {
    /// About how many cells are measured in the time that a search expands one node.
    pub const CELLS_PER_EXPANSION: u64 = 20;

    pub fn bytes_for(grid: &Grid) -> usize {
        grid.layout().len() * size_of::<Node>()
    }

    pub fn new(grid: &Grid, goal: Cell) -> Self {
        let mut field = Self::empty(grid);
        field.lower(grid.layout().id(goal), 0, AT_GOAL);
        field
    }

    /// A field to any of some goals, which must not be threats to flee from.
    pub fn to_any(grid: &Grid, goals: Goals) -> Self {
        let mut field = Self::empty(grid);
        goals.exits().iter().for_each(|&(exit, onward)| _ = field.add_end(grid, exit, onward));
        Self { goals: Some(goals), unseeded: Some(GoalRow::default()), ..field }
    }

    /// Lets routes end at a cell, at this cost for the trip beyond. Returns whether that lowered the cell's cost.
    pub fn add_end(&mut self, grid: &Grid, cell: Cell, onward: Cost) -> bool {
        grid.ground(cell).is_open() && self.lower(grid.layout().id(cell), onward, AT_GOAL)
    }

    /// Whether the route from a settled cell ends there.
    pub fn ends_at(&self, grid: &Grid, cell: Cell) -> bool {
        self.node(grid.layout().id(cell)).first_move() == AT_GOAL
    }

    fn empty(grid: &Grid) -> Self {
        let mut field = Self {
            nodes: vec![0; grid.layout().len()],
            goals: None,
            unseeded: None,
            exits: BTreeMap::new(),
            hops: Vec::new(),
            cut: Vec::new(),
            orphans: Vec::new(),
            hop_ends: [0; 32],
            buckets: Buckets::default(),
            reach: 0,
            bucket_bits: (2 * grid.cheapest_half_tile()).max(1).ilog2(),
        };
        field.take_in(grid, []);
        field
    }

    fn node(&self, id: CellId) -> Node {
        Node(self.nodes[id as usize])
    }

    /// Notes cells that have changed. [`Self::advance`] repairs the field round them.
    pub fn take_in(&mut self, grid: &Grid, changed: impl IntoIterator<Item = Cell>) {
        // An edit changes what can be seen from far away.
        if let Some(goals) = self.goals.take_if(|goals| goals.needs_sight()) {
            *self = Self::to_any(grid, goals);
            return;
        }
        let (layout, old_hops) = (grid.layout(), std::mem::replace(&mut self.hops, grid.hops().collect()));
        self.hops.sort_unstable_by_key(|hop| (hop.exit, hop.entry));
        self.hop_ends = [0; 32];
        for end in self.hops.iter().flat_map(|hop| [hop.entry, hop.exit]) {
            self.hop_ends[end as usize / 64 % 32] |= 1 << (end % 64);
        }
        let mut suspects: Vec<_> =
            changed.into_iter().flat_map(Cell::with_neighbours).map(|cell| layout.id(cell)).collect();
        if old_hops != self.hops {
            suspects.extend(old_hops.iter().chain(&self.hops).map(|hop| hop.entry));
        }
        for id in suspects {
            let node = self.node(id);
            let holds = |(to, code, cost): (CellId, u64, Cost)| {
                (code, Some(to)) == (node.first_move(), self.next_after(grid, id))
                    && self.node(to).cost() + cost <= node.cost()
            };
            if node.cost() != UNREACHED && node.first_move() != AT_GOAL && !moves_from(grid, id).any(holds) {
                self.cut_off(id);
            } else {
                self.orphans.push(id);
            }
        }
    }

    fn next_after(&self, grid: &Grid, id: CellId) -> Option<CellId> {
        match self.node(id).first_move() {
            BY_HOP => self.exits.get(&id).copied(),
            code => Direction::ALL.get(code as usize).map(|&way| grid.layout().step(id, way)),
        }
    }

    fn cut_off(&mut self, id: CellId) {
        self.nodes[id as usize] = 0;
        self.cut.push(id);
    }

    /// Whether the cost from `cell` is final, for the edits that have been taken in.
    pub fn is_settled(&self, grid: &Grid, cell: Cell) -> bool {
        self.is_settled_to(self.node(grid.layout().id(cell)).cost() >> self.bucket_bits)
    }

    fn is_settled_to(&self, bucket: u64) -> bool {
        self.unseeded.is_none()
            && self.cut.is_empty()
            && self.orphans.is_empty()
            && self.buckets.first().is_none_or(|first| bucket < first)
    }

    /// Works until `cell` is settled, taking each cell that it visits from `budget`.
    pub fn advance(&mut self, grid: &Grid, cell: Cell, budget: &mut u64) {
        self.work_until(grid, budget, |field| field.is_settled(grid, cell));
    }

    /// Like [`Self::advance`], until the field is settled as far as it ever was.
    pub fn recover(&mut self, grid: &Grid, budget: &mut u64) {
        let reach = self.reach;
        self.work_until(grid, budget, |field| field.is_settled_to(reach));
    }

    fn work_until(&mut self, grid: &Grid, budget: &mut u64, is_done: impl Fn(&Self) -> bool) {
        let mut ids = Vec::new();
        self.seed(grid, budget);
        while *budget > 0 {
            if let Some(id) = self.cut.pop() {
                self.cut_children(grid, id);
                *budget -= 1;
            } else if let Some(id) = self.orphans.pop() {
                self.adopt(grid, id);
                *budget -= 1;
            } else if !is_done(self)
                && let Some(bucket) = self.buckets.take_first(&mut ids)
            {
                (*budget, self.reach) = (budget.saturating_sub(ids.len() as u64), self.reach.max(bucket));
                ids.drain(..).for_each(|id| self.expand(grid, id, bucket));
            } else {
                // A large repair must not leave its memory with every field.
                (self.cut, self.orphans) = Default::default();
                return;
            }
        }
    }

    fn seed(&mut self, grid: &Grid, budget: &mut u64) {
        let Some((mut next, goals)) = self.unseeded.and_then(|next| Some((next, self.goals.clone()?))) else { return };
        while *budget > 0 && self.unseeded.is_some() {
            let work = goals.visit_row(grid, &mut next, |end| _ = self.add_end(grid, end, 0));
            (*budget, self.unseeded) = (budget.saturating_sub(work.unwrap_or(0)), work.map(|_| next));
        }
    }

    #[inline]
    fn may_have_hop(&self, id: CellId) -> bool {
        self.hop_ends[id as usize / 64 % 32] >> (id % 64) & 1 == 1
    }

    fn cut_children(&mut self, grid: &Grid, id: CellId) {
        self.orphans.push(id);
        // The children are gathered as a bit set, since a branch for each neighbour would be unpredictable.
        let before = |way: Direction| grid.layout().step(id, way.opposite());
        for way in Directions::matching(|way| self.node(before(way)).first_move() == way as u64).iter() {
            self.cut_off(before(way));
        }
        for index in self.hops_into(id) {
            let entry = self.hops[index].entry;
            if self.next_after(grid, entry) == Some(id) {
                self.cut_off(entry);
            }
        }
    }

    /// Routes an orphan through its best closed neighbour. Other neighbours offer their routes when they are expanded.
    fn adopt(&mut self, grid: &Grid, id: CellId) {
        if let Some(goals) = &self.goals
            && let Some(onward) = goals.cost_at_end(grid, grid.layout().cell(id))
        {
            self.add_end(grid, grid.layout().cell(id), onward);
        }
        // Most orphans are surrounded by other orphans, and so have no closed neighbour.
        let is_alone = || Direction::ALL.iter().all(|&way| self.node(grid.layout().step(id, way)).is_open());
        if !grid.ground_at(id).is_open() || (is_alone() && !self.may_have_hop(id)) {
            return;
        }
        let closed = moves_from(grid, id).filter(|&(to, ..)| !self.node(to).is_open());
        if let Some((cost, code, to)) = closed.map(|(to, code, cost)| (self.node(to).cost() + cost, code, to)).min()
            && self.lower(id, cost, code)
            && code == BY_HOP
        {
            self.exits.insert(id, to);
        }
    }

    #[inline]
    fn expand(&mut self, grid: &Grid, id: CellId, bucket: Cost) {
        let node = self.node(id);
        if !node.is_open() || node.cost() >> self.bucket_bits != bucket {
            return;
        }
        self.nodes[id as usize] |= OPEN;
        let (cost, ground) = (node.cost(), grid.ground_at(id));
        let before = |way: Direction| grid.layout().step(id, way.opposite());
        let by = |way| cost + ground.half_step(way) + grid.ground_at(before(way)).half_step(way);
        let is_lowered = |way| (by(way) < self.node(before(way)).cost()) & grid.steps_from(before(way)).has(way);
        for way in Directions::matching(is_lowered).iter() {
            self.lower(before(way), by(way), way as u64);
        }
        for index in self.hops_into(id) {
            let hop = self.hops[index];
            if self.lower(hop.entry, cost + hop.cost, BY_HOP) {
                self.exits.insert(hop.entry, id);
            }
        }
    }

    #[inline]
    fn hops_into(&self, exit: CellId) -> std::ops::Range<usize> {
        if !self.may_have_hop(exit) {
            return 0..0;
        }
        let first = self.hops.partition_point(|hop| hop.exit < exit);
        first..first + self.hops[first..].iter().take_while(|hop| hop.exit == exit).count()
    }

    /// Records a cost and first move for a cell if that beats its present cost. Returns whether the cost fell.
    #[inline]
    fn lower(&mut self, id: CellId, cost: Cost, first_move: u64) -> bool {
        let (old, bucket) = (self.node(id), cost >> self.bucket_bits);
        if cost >= old.cost() {
            return false;
        }
        self.nodes[id as usize] = !(cost << FLAG_BITS | OPEN | first_move);
        if !old.is_open() || old.cost() >> self.bucket_bits != bucket {
            self.buckets.push(bucket, id);
        }
        true
    }

    /// The cost from a settled cell to the goal, if there is a route.
    pub fn cost_from(&self, grid: &Grid, cell: Cell) -> Option<Cost> {
        Some(self.node(grid.layout().id(cell)).cost()).filter(|&cost| cost != UNREACHED)
    }

    pub fn settled_cost(&self, grid: &Grid, cell: Cell) -> Option<Cost> {
        self.cost_from(grid, cell).filter(|cost| self.is_settled_to(cost >> self.bucket_bits))
    }

    /// The route from a settled cell to the goal. Legal if every edit has been taken in.
    pub fn route_from(&self, grid: &Grid, start: Cell) -> Option<Route> {
        self.trace(grid, start, |_| false)
    }

    /// The first [`Stretch`] of the route from a settled cell to the goal.
    pub fn stretch_from(&self, grid: &Grid, start: Cell) -> Option<Route> {
        self.trace(grid, start, |turn| Stretch::ends_at(start, turn))
    }

    fn trace(&self, grid: &Grid, start: Cell, ends_at: impl Fn(Cell) -> bool) -> Option<Route> {
        let (layout, mut left) = (grid.layout(), self.cost_from(grid, start)?);
        let (mut route, mut step, mut id) =
            (RouteBuilder::new(start), Step { cell: start, way: None }, layout.id(start));
        while let Some(next) = self.next_after(grid, id) {
            // Of equally cheap ways, going straight on makes the fewest corners.
            let straight_on = step.way.filter(|&way| {
                let ahead = layout.step(id, way);
                grid.steps_from(id).has(way) && self.node(ahead).cost() + grid.span_cost(id, ahead, way, 1) == left
            });
            if straight_on.is_none() && ends_at(step.cell) {
                break;
            }
            (step, id) = match straight_on.or(Direction::ALL.get(self.node(id).first_move() as usize).copied()) {
                Some(way) => (Step { cell: step.cell.step(way, 1), way: Some(way) }, layout.step(id, way)),
                None => (Step { cell: layout.cell(next), way: None }, next),
            };
            let cost = std::mem::replace(&mut left, self.node(id).cost()) - left;
            route.push(step, grid.ground_at(id), cost);
        }
        Some(route.finish())
    }
}

/// Each legal move: where it leads, its code and its cost.
fn moves_from(grid: &Grid, id: CellId) -> impl Iterator<Item = (CellId, u64, Cost)> {
    let steps = grid.steps_from(id).iter().map(move |way| {
        let to = grid.layout().step(id, way);
        (to, way as u64, grid.span_cost(id, to, way, 1))
    });
    steps.chain(grid.hops_from(id).map(|hop| (hop.exit, BY_HOP, hop.cost)))
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::nav::testing::{Drawing, MIXED, any_symbol, ground};

    #[test]
    fn a_field_is_exact_however_edits_and_slices_interleave() {
        for seed in 0..150 {
            let (mut drawing, mut rng) = Drawing::random(seed, MIXED, seed as usize % 5);
            let (mut grid, goal, mut changed) = (drawing.grid(), drawing.any_cell(&mut rng), Vec::new());
            let mut field = DistanceField::new(&grid, goal);
            for _ in 0..40 {
                let (cell, symbol) = (drawing.any_cell(&mut rng), any_symbol(&mut rng, "....##=~>^"));
                drawing.set(cell, symbol);
                grid.set(cell, ground(symbol));
                changed.push(cell);
                // Advance the field before it is told of the edits, as may happen in a planner.
                let start = drawing.any_cell(&mut rng);
                field.advance(&grid, start, &mut rng.random_range(0..60));
                if field.is_settled(&grid, start) {
                    assert!(field.route_from(&grid, start).is_none_or(|route| route.goal() == goal));
                }
                if rng.random() {
                    continue;
                }
                field.take_in(&grid, changed.drain(..));
                if rng.random() && [start, goal].iter().all(|&end| grid.ground(end).is_open()) {
                    field.advance(&grid, start, &mut { u64::MAX });
                    match (field.route_from(&grid, start), drawing.cheapest(start, goal)) {
                        (Some(route), Ok(best)) => drawing.judge_route(&route, best),
                        (route, best) => assert!(route.is_none() && best.is_err(), "seed {seed}"),
                    }
                }
            }
        }
    }
}
