//! A crowd for tests to drive. Every tick is checked for overlaps, walls and arrows.

use glam::Vec2;

use super::*;
use crate::nav::{AgentState, Cell, Destination, Kind, Planner, Terrain, testing::Drawing};

pub(super) const STRIDE: f64 = 4.0 / 60.0;

#[derive(Clone)]
pub(super) struct Crowd {
    pub drawing: Drawing,
    /// For sizes 1 and 2.
    pub planners: [Planner; 2],
    pub mover: Mover,
    pub ids: Vec<BodyId>,
    /// The distance that each has walked.
    pub walked: Vec<f32>,
    pub has_edits: bool,
}

fn place_of(drawing: &Drawing, size: u32, place: Cell) -> crate::nav::Ground {
    Kind::sized(size).unwrap().place(place, |cell| Some((drawing.ground(cell), Terrain::default())))
}

pub(super) fn maps(planners: &mut [Planner; 2]) -> Maps<'_> {
    let planners = planners.iter_mut().zip(0..).map(|(planner, kind)| Some(MapPlanner { planner, map: 0, kind }));
    Maps { planners: planners.collect(), crossings: &[] }
}

impl Crowd {
    pub fn drawn(picture: &str) -> Self {
        Self::new(Drawing::drawn(picture))
    }

    pub fn new(drawing: Drawing) -> Self {
        let builder = Grid::builder(drawing.rows[0].len() as u32, drawing.rows.len() as u32);
        let builder = builder.movement(drawing.movement).portals(drawing.portals.clone());
        let planners =
            [1, 2].map(|size| Planner::new(builder.clone().build(|place| place_of(&drawing, size, place)).unwrap()));
        Self {
            mover: Mover::new([planners[0].grid()].into_iter()),
            drawing,
            planners,
            ids: Vec::new(),
            walked: Vec::new(),
            has_edits: false,
        }
    }

    pub fn add(&mut self, size: u32, at: impl Into<Cell>) -> usize {
        let planner = size as usize - 1;
        let agent = self.planners[planner].add(at.into().centre());
        let id =
            self.mover.add(&mut maps(&mut self.planners), planner, agent, size, &mut super::Piles::default()).unwrap();
        self.mover.set_conduct(id, Conduct { stride: STRIDE, ..Conduct::default() });
        self.ids.push(id);
        self.walked.push(0.0);
        self.ids.len() - 1
    }

    pub fn order(&mut self, index: usize, to: impl Into<Cell>) {
        let Body { planner, agent, .. } = *self.body(index);
        self.planners[planner].order(agent, Destination::new(to.into()));
    }

    pub fn send(&mut self, from: impl Into<Cell>, to: impl Into<Cell>) -> usize {
        let index = self.add(1, from);
        self.order(index, to);
        index
    }

    pub fn hold(&mut self, at: impl Into<Cell>) -> usize {
        let index = self.add(1, at);
        self.mover.bodies[self.ids[index]].conduct.holds_ground = true;
        index
    }

    pub fn set_stride(&mut self, index: usize, stride: f64) {
        self.mover.bodies[self.ids[index]].conduct.stride = stride;
    }

    pub fn set(&mut self, cell: Cell, symbol: char) {
        self.drawing.set(cell, symbol);
        self.has_edits = true;
        for (planner, size) in self.planners.iter_mut().zip(1..) {
            let places = Kind::sized(size).unwrap().places_over(cell);
            planner.set_all(places.map(|place| (place, place_of(&self.drawing, size, place))));
        }
    }

    pub fn body(&self, index: usize) -> &Body {
        self.mover.body(self.ids[index]).unwrap()
    }

    pub fn cell(&self, index: usize) -> Cell {
        Cell::containing(self.body(index).point)
    }

    pub fn state(&self, index: usize) -> AgentState {
        let body = self.body(index);
        body.state(self.planners[body.planner].trip(body.agent))
    }

    pub fn tick(&mut self) {
        let before: Vec<_> = (0..self.ids.len()).map(|index| self.body(index).point).collect();
        self.mover.prepare(&mut maps(&mut self.planners));
        self.planners.iter_mut().for_each(Planner::plan);
        self.mover.tick(&mut maps(&mut self.planners), crate::nav::NavSettings::default().expansions_per_tick);
        let has_edits = std::mem::take(&mut self.has_edits);
        for (index, was) in before.into_iter().enumerate() {
            let body = self.body(index);
            let (cell, motion) = (Cell::containing(body.point), body.point - was);
            assert!(self.planners[body.planner].grid().ground(cell).is_open(), "{index} is in a wall");
            if !has_edits && !body.has_hopped {
                assert!(f64::from(motion.length()) <= body.conduct.stride * 2.001, "{index} jumped from {was}");
                assert!(
                    Cell::containing(was) != cell || !self.drawing.is_against_arrow(cell, motion),
                    "{index} at {was}"
                );
            }
            for other in (0..index).map(|other| self.body(other)) {
                let middle = |body: &Body| body.point + (body.size - 1) as f32 / 2.0;
                let apart = (middle(body) - middle(other)).abs() - (body.size + other.size - 2) as f32 / 2.0;
                let gap = apart.max(Vec2::ZERO).length();
                assert!(gap >= 0.6, "{} and {} are {gap} apart", body.point, other.point);
            }
            self.walked[index] += if body.has_hopped { 0.0 } else { motion.length() };
        }
    }

    pub fn ticks(&mut self, count: usize) {
        (0..count).for_each(|_| self.tick());
    }

    /// Whether the body has no order, or has done all that its order asks.
    fn is_done(&self, index: usize) -> bool {
        let body = self.body(index);
        let trip = self.planners[body.planner].trip(body.agent);
        let is_taken = |end| self.mover.is_taken(self.ids[index], body.place.at(end));
        match self.state(index) {
            AgentState::Idle => !trip.has_order(),
            AgentState::Arrived | AgentState::AsNearAsPossible => {
                let is_past = |end| Cell::containing(body.point) == end && self.drawing.ground(end).arrow().is_some();
                trip.route_end().is_some_and(|end| body.point == end.centre() || is_past(end) || is_taken(end))
            }
            AgentState::NoRoute(_) => trip
                .goal()
                .is_some_and(|goal| !self.planners[body.planner].navigator().clone().can_reach(body.place.cell, goal)),
            _ => false,
        }
    }

    /// The ticks until each body is on the end of its route or that is taken, unless that is more than `most`.
    pub fn settles(&mut self, most: usize) -> Option<usize> {
        (1..=most).find(|_| {
            self.tick();
            (0..self.ids.len()).all(|index| self.is_done(index))
        })
    }

    #[track_caller]
    pub fn settle(&mut self, most: usize) -> usize {
        self.settles(most).unwrap_or_else(|| panic!("{}", self.picture()))
    }

    /// The map with a `*` for each body that is at rest, and a list of the others.
    pub fn picture(&self) -> String {
        let (mut drawing, mut lines) = (self.drawing.clone(), Vec::new());
        for index in 0..self.ids.len() {
            let (body, is_resting) = (self.body(index), self.is_done(index));
            let letter = if is_resting { '*' } else { char::from(b'A' + lines.len() as u8 % 26) };
            drawing.set(self.cell(index), letter);
            let goal = self.planners[body.planner].trip(body.agent).goal();
            let line = format!(
                "{letter} {index}: {:?} at {} for {goal:?}, {:?}",
                self.state(index),
                body.point,
                body.progress
            );
            lines.extend((!is_resting).then_some(line));
        }
        drawing.rows.iter().map(String::from_iter).chain(lines).collect::<Vec<_>>().join("\n")
    }
}
