//! A short search from a body's lead back to its head, which ranks the steps that the body could take.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{BodyId, Planners, Traffic};
use crate::nav::{
    Cell, Grid, Movement,
    area::Area,
    cost::{self, Cost},
    direction::Direction,
};

/// How many steps a body's lead, its walker in the planner, keeps ahead of the body.
const LEAD: i32 = 5;
/// The search keeps within this many cells of the head.
const REACH: i32 = 8;
const SIDE: i32 = 2 * REACH + 1;
/// The extra cost, in steps, of crossing a body that comes the other way, is parked, or holds its ground.
const ONCOMING: Cost = 1;
const PARKED: Cost = 2;
const HOLDER: Cost = 1000;
/// Other bodies park and leave, so a guide is searched for again after this many ticks.
const LIFE: u64 = 30;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Guide {
    /// The cells from the body's head to its lead.
    way: Vec<Cell>,
    /// The cost to the lead from each neighbour of the first cell and then from that cell, where it is known.
    costs: [Cost; 9],
    expires: u64,
    version: u64,
}

impl Guide {
    /// The cells that follow `cell` on the way.
    pub fn way_from(&self, cell: Cell) -> &[Cell] {
        self.way.iter().position(|&other| other == cell).map_or(&[], |index| &self.way[index + 1..])
    }

    pub fn start(&self) -> Cell {
        self.way[0]
    }

    /// How much a step lowers the cost to the lead, if it does.
    pub fn saving(&self, way: Direction) -> Option<Cost> {
        self.costs[8].checked_sub(self.costs[way as usize]).filter(|&saving| saving > 0)
    }

    /// How much dearer the trip is by a step in this direction, at the cost `step`, than by the best step.
    pub fn regret(&self, way: Direction, step: Cost) -> Cost {
        (self.costs[way as usize].min(self.costs[8] + step) + step).saturating_sub(self.costs[8])
    }
}

impl Traffic {
    /// Sends a body's lead ahead, and makes sure that the body has a guide to the lead. A lead that the search cannot
    /// reach is recalled.
    pub(super) fn refresh_guide(&mut self, planners: Planners, id: BodyId) {
        let body = &self.bodies[id];
        let (here, version, lead) = (body.cell(), body.planner(planners).version(), body.trip(planners).walker.cell());
        let guide = body.guide.as_ref().filter(|guide| guide.way.last() == Some(&lead));
        let is_fresh =
            guide.is_some_and(|guide| guide.start() == here && self.now < guide.expires && guide.version == version);
        let mut ahead = guide.map_or(0, |guide| guide.way_from(here).len() as i32).max(here.steps_to(lead));
        let planner = body.planner_mut(planners);
        let mut at = lead;
        while (ahead < LEAD || (ahead < REACH - 1 && self.holder_on(at, id).is_some()))
            && let Some(step) = planner.next_step(body.agent).filter(|step| !step.hop)
        {
            planner.take_step(body.agent, step);
            ahead += std::mem::replace(&mut at, Cell::containing(step.point)).steps_to(at);
        }
        if is_fresh && at == lead {
            return;
        }
        let way = self.bodies[id].guide.take().map(|guide| guide.way).unwrap_or_default();
        self.bodies[id].guide = self.search(planner.grid(), id, at, way).map(|(way, costs)| Guide {
            way,
            costs,
            expires: self.now + LIFE,
            version,
        });
        if self.bodies[id].guide.is_none() {
            self.recall(planners, id);
        }
    }

    /// A* from the lead to the body's head, run on a little further so that the second-best steps are known too.
    fn search(&self, grid: &Grid, id: BodyId, lead: Cell, mut way: Vec<Cell>) -> Option<(Vec<Cell>, [Cost; 9])> {
        let (body, layout) = (&self.bodies[id], grid.layout());
        let here = body.cell();
        if here.steps_to(lead) >= REACH || !grid.ground(lead).is_open() {
            return None;
        }
        let slot = |cell: Cell| ((cell.y - here.y + REACH) * SIDE + cell.x - here.x + REACH) as usize;
        let (half, tile) = (grid.cheapest_half_tile(), 2 * grid.weighted(here).half_tile());
        let diagonal_extra = if grid.movement() == Movement::Eight { cost::diagonal(half) - half } else { half };
        let estimate = |cell: Cell| {
            let (dx, dy) = (Cost::from(cell.x.abs_diff(here.x)), Cost::from(cell.y.abs_diff(here.y)));
            2 * (dx.max(dy) * half + dx.min(dy) * diagonal_extra)
        };
        let is_against = |step: Vec2| step.dot(lead.centre() - here.centre()) < 0.0;
        let (mut costs, mut onward) = ([Cost::MAX; (SIDE * SIDE) as usize], [Direction::North; (SIDE * SIDE) as usize]);
        let mut open = BinaryHeap::with_capacity(64);
        costs[slot(lead)] = 0;
        open.push(Reverse((estimate(lead), lead)));
        while let Some(Reverse((total, cell))) = open.pop()
            && total <= costs[slot(here)].saturating_add(tile * 2 / 3)
        {
            let (cost, to) = (costs[slot(cell)], layout.id(cell));
            if total > cost + estimate(cell) {
                continue;
            }
            let others = self.cells.others_in(Area::of_place(cell, body.size), id).map(|other| &self.bodies[other]);
            let toll = |other: &super::Body| match other {
                _ if other.is_holding => HOLDER,
                _ if other.is_parked() || other.stride < body.stride * 0.7 => PARKED,
                _ if other.way().first().is_some_and(|next| is_against(next.centre() - other.head)) => ONCOMING,
                _ => 0,
            };
            let cost = cost + tile * others.map(toll).max().unwrap_or(0);
            for way in Direction::ALL {
                let (from, from_id) = (cell.step(way, -1), layout.step(to, way.opposite()));
                if !grid.steps_from(from_id).has(way) || from.steps_to(here) > REACH {
                    continue;
                }
                let mut cost = cost + grid.run_cost(from_id, to, way, 1);
                if way.is_diagonal() && self.holders.any() {
                    let sides = [Cell::new(from.x, cell.y), Cell::new(cell.x, from.y)];
                    cost +=
                        tile * HOLDER * Cost::from(sides.into_iter().any(|side| self.holder_on(side, id).is_some()));
                }
                if cost < costs[slot(from)] {
                    (costs[slot(from)], onward[slot(from)]) = (cost, way);
                    open.push(Reverse((cost + estimate(from), from)));
                }
            }
        }
        (costs[slot(here)] != Cost::MAX).then(|| {
            way.clear();
            way.extend(std::iter::successors(Some(here), |&cell| {
                (cell != lead).then(|| cell.step(onward[slot(cell)], 1))
            }));
            (way, here.with_neighbours().map(|cell| costs[slot(cell)]))
        })
    }
}
