//! A crowd for tests to drive. Every tick is checked for overlaps, walls and arrows.

use super::*;
use crate::nav::{AgentState, Destination, Kind, Terrain, testing::Sketch};

pub(super) const STRIDE: f64 = 4.0 / 60.0;

pub(super) struct Crowd {
    pub sketch: Sketch,
    /// For sizes 1 and 2.
    pub planners: [Planner; 2],
    pub traffic: Traffic,
    pub ids: Vec<BodyId>,
    /// The distance that each has walked.
    pub walked: Vec<f32>,
    pub has_edits: bool,
}

fn place_of(sketch: &Sketch, size: u32, place: Cell) -> crate::nav::Ground {
    Kind::sized(size).unwrap().place(place, |cell| Some((sketch.ground(cell), Terrain::default())))
}

impl Crowd {
    pub fn drawn(picture: &str) -> Self {
        Self::new(Sketch::drawn(picture))
    }

    pub fn new(sketch: Sketch) -> Self {
        let builder = Grid::builder(sketch.rows[0].len() as u32, sketch.rows.len() as u32);
        let builder = builder.movement(sketch.movement).portals(sketch.portals.clone());
        let planners =
            [1, 2].map(|size| Planner::new(builder.clone().build(|place| place_of(&sketch, size, place)).unwrap()));
        Self {
            traffic: Traffic::new(planners[0].grid()),
            sketch,
            planners,
            ids: Vec::new(),
            walked: Vec::new(),
            has_edits: false,
        }
    }

    pub fn add(&mut self, size: u32, at: impl Into<Cell>) -> usize {
        let planner = size as usize - 1;
        let agent = self.planners[planner].add(at.into().centre());
        let id = self.traffic.add(&mut self.planners.each_mut().map(Some), planner, agent, size).unwrap();
        self.traffic.set_gait(id, STRIDE, Stance::GivesWay);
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
        self.traffic.set_gait(self.ids[index], STRIDE, Stance::HoldsGround);
        index
    }

    pub fn set(&mut self, cell: Cell, symbol: char) {
        self.sketch.set(cell, symbol);
        self.has_edits = true;
        for (planner, size) in self.planners.iter_mut().zip(1..) {
            let places = Kind::sized(size).unwrap().places_over(cell);
            planner.set_all(places.map(|place| (place, place_of(&self.sketch, size, place))));
        }
    }

    pub fn body(&self, index: usize) -> &Body {
        self.traffic.body(self.ids[index]).unwrap()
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
        self.traffic.prepare(&mut self.planners.each_mut().map(Some));
        self.planners.iter_mut().for_each(Planner::plan);
        self.traffic.tick(&mut self.planners.each_mut().map(Some));
        let has_edits = std::mem::take(&mut self.has_edits);
        for (index, was) in before.into_iter().enumerate() {
            let body = self.body(index);
            let (cell, motion) = (Cell::containing(body.point), body.point - was);
            assert!(self.planners[body.planner].grid().ground(cell).is_open(), "{index} is in a wall");
            if !has_edits && !body.has_hopped {
                assert!(f64::from(motion.length()) <= body.stride * 2.001, "{index} jumped from {was}");
                assert!(
                    Cell::containing(was) != cell || !self.sketch.is_against_arrow(cell, motion),
                    "{index} at {was}"
                );
            }
            for other in (0..index).map(|other| self.body(other)) {
                let middle = |body: &Body| body.point + (body.size - 1) as f32 / 2.0;
                let gap =
                    (middle(body) - middle(other)).abs().max_element() - (body.size + other.size - 2) as f32 / 2.0;
                assert!(gap >= 0.6, "{} and {} are {gap} apart", body.point, other.point);
            }
            self.walked[index] += if body.has_hopped { 0.0 } else { motion.length() };
        }
    }

    pub fn ticks(&mut self, count: usize) {
        (0..count).for_each(|_| self.tick());
    }

    fn is_at_rest(&self) -> bool {
        use AgentState::{Arrived, AsNearAsPossible, Idle, NoRoute};
        (0..self.ids.len()).all(|index| matches!(self.state(index), Arrived | AsNearAsPossible | Idle | NoRoute(_)))
    }

    /// The ticks until all are at rest, unless that is more than `most`.
    pub fn settles(&mut self, most: usize) -> Option<usize> {
        (1..=most).find(|_| {
            self.tick();
            self.is_at_rest()
        })
    }

    #[track_caller]
    pub fn settle(&mut self, most: usize) -> usize {
        self.settles(most).unwrap_or_else(|| panic!("{}", self.picture()))
    }

    /// The map with a `*` for each body that is at rest, and a list of the others.
    pub fn picture(&self) -> String {
        let (mut sketch, mut lines) = (self.sketch.clone(), Vec::new());
        for index in 0..self.ids.len() {
            let (body, is_resting) =
                (self.body(index), matches!(self.state(index), AgentState::Arrived | AgentState::Idle));
            let letter = if is_resting { '*' } else { char::from(b'A' + lines.len() as u8 % 26) };
            sketch.set(self.cell(index), letter);
            let goal = self.planners[body.planner].trip(body.agent).goal();
            let line =
                format!("{letter} {index}: {:?} at {} for {goal:?}, {:?}", self.state(index), body.point, body.wait);
            lines.extend((!is_resting).then_some(line));
        }
        sketch.rows.iter().map(String::from_iter).chain(lines).collect::<Vec<_>>().join("\n")
    }
}
