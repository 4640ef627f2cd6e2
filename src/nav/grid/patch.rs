//! The movement rules inside one 3 x 3 block, and the pruning that JPS draws from them.
//!
//! Having stepped into the centre, a search need not go on to a neighbour that the previous cell
//! reaches more cheaply without the centre. Where the two ways tie, it keeps the one that ends in
//! a scanning step (see [`Movement::sweeps`]), so exactly one survives. The argument never assumes
//! uniform ground: walls' forced neighbours, changes of cost and arrows all come out of it.

use std::{array, sync::LazyLock};

use super::Movement;
use crate::nav::{
    Cell, Ground,
    cost::Cost,
    direction::{Direction, Directions},
};

impl Movement {
    /// Whether JPS goes this way cell by cell, scanning to both sides, or scans along it in one go.
    pub(in crate::nav) fn sweeps(self, way: Direction) -> bool {
        match self {
            Self::Eight => way.is_diagonal(),
            Self::Four => way.dx() == 0,
        }
    }

    /// The two directions that a sweep scans from each cell: to its right, then to its left.
    pub(in crate::nav) fn scans_beside(self, sweep: Direction) -> [Direction; 2] {
        match self {
            Self::Eight => [sweep.turned(1), sweep.turned(7)],
            Self::Four => [sweep.turned(2), sweep.turned(6)],
        }
    }
}

/// What a 3 x 3 block says about its centre.
#[derive(Clone, Copy, Default)]
pub(super) struct Rules {
    pub steps: Directions,
    pub walls: Directions,
    /// The steps worth taking after arriving in each direction. Turning back never is, so that bit
    /// is free to mean that a jump must halt here all the same.
    pub onward: [Directions; 8],
}

impl Rules {
    pub fn halt_every_jump(&mut self) {
        for way in Direction::ALL {
            self.halt(way);
        }
    }

    fn halt(&mut self, arrival: Direction) {
        self.onward[arrival as usize] = self.onward[arrival as usize].with(arrival.opposite());
    }
}

/// Most blocks are one ground and some walls, and then only the walls matter.
static PLAIN: LazyLock<[[Rules; 256]; 2]> = LazyLock::new(|| {
    [Movement::Eight, Movement::Four].map(|movement| {
        array::from_fn(|walls| {
            let ground = |way| if Directions(walls as u8).has(way) { Ground::WALL } else { Ground::GRASS };
            Patch::new(Ground::GRASS, Direction::ALL.map(ground)).work_out(movement)
        })
    })
});

const CENTRE: Cell = Cell::new(1, 1);
/// The cost of an illegal step: two of them still add up without overflow.
const NEVER: Cost = Cost::MAX / 4;

pub(super) struct Patch {
    centre: Ground,
    around: [Ground; 8],
}

impl Patch {
    pub fn new(centre: Ground, around: [Ground; 8]) -> Self {
        Self { centre, around }
    }

    pub fn rules(&self, movement: Movement) -> Rules {
        let one_ground =
            self.around.iter().fold(true, |all, &ground| all & ((ground == self.centre) | !ground.is_open()));
        if !self.centre.is_open() {
            Rules::default()
        } else if one_ground && self.centre.arrow().is_none() {
            PLAIN[movement as usize][usize::from(self.walls().0)]
        } else {
            self.work_out(movement)
        }
    }

    fn walls(&self) -> Directions {
        Directions::matching(|way| !self.around[way as usize].is_open())
    }

    fn ground(&self, cell: Cell) -> Ground {
        const PLACES: [[usize; 3]; 3] = [[7, 0, 1], [6, 8, 2], [5, 4, 3]];
        let place = PLACES.get(cell.y as usize).and_then(|row| row.get(cell.x as usize));
        place.map_or(Ground::WALL, |&place| self.around.get(place).copied().unwrap_or(self.centre))
    }

    fn step_cost(&self, from: Cell, way: Direction, movement: Movement) -> Cost {
        let to = from.step(way, 1);
        let is_open = |x, y| self.ground(Cell::new(x, y)).is_open();
        let fits =
            !way.is_diagonal() || (movement == Movement::Eight && is_open(from.x, to.y) && is_open(to.x, from.y));
        let (here, there) = (self.ground(from), self.ground(to));
        if fits && here.allows(way) && there.allows(way) { here.half_step(way) + there.half_step(way) } else { NEVER }
    }

    fn work_out(&self, movement: Movement) -> Rules {
        let index = |cell: Cell| (cell.y * 3 + cell.x) as usize;
        let costs: [[Cost; 8]; 9] = array::from_fn(|i| {
            Direction::ALL.map(|way| self.step_cost(Cell::new(i as i32 % 3, i as i32 / 3), way, movement))
        });
        let steps_from = |cell: Cell| Direction::ALL.into_iter().zip(costs[index(cell)]).filter(|step| step.1 < NEVER);
        let out = costs[index(CENTRE)];
        let steps = Directions::matching(|way| out[way as usize] < NEVER);
        let mut rules = Rules { steps, walls: self.walls(), ..Rules::default() };

        for arrival in Direction::ALL {
            let previous = CENTRE.step(arrival, -1);
            let inward = costs[index(previous)][arrival as usize];
            if inward == NEVER {
                continue;
            }
            // The best way to each cell that avoids the centre, ranked by cost and then by the tie rule.
            let mut bypass = [(NEVER, true); 9];
            let mut offer =
                |cell, cost, last| bypass[index(cell)] = bypass[index(cell)].min((cost, movement.sweeps(last)));
            for (first, first_cost) in steps_from(previous).filter(|step| step.0 != arrival) {
                let middle = previous.step(first, 1);
                offer(middle, first_cost, first);
                for (second, second_cost) in steps_from(middle) {
                    offer(middle.step(second, 1), first_cost + second_cost, second);
                }
            }
            let onward = Directions::matching(|way| {
                steps.without(arrival.opposite()).has(way)
                    && (inward + out[way as usize], movement.sweeps(way)) <= bypass[index(CENTRE.step(way, 1))]
            });
            rules.onward[arrival as usize] = onward;
            // A jump is priced by its length, so it cannot run on to ground of another cost.
            if onward.has(arrival) && self.around[arrival as usize].half_tile() != self.centre.half_tile() {
                rules.halt(arrival);
            }
        }
        rules
    }
}
