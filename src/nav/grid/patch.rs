//! The movement rules inside one 3 x 3 block, and the pruning that JPS draws from them.
//!
//! Having stepped into the centre, a search need not go on to a neighbour that the previous cell
//! reaches more cheaply without the centre. Where the two ways tie, it keeps the one that ends in
//! a scanning step (see [`Movement::sweeps`]), so exactly one survives. The argument never assumes
//! uniform ground: walls' forced neighbours, changes of cost and arrows all come out of it.

use std::{array, sync::LazyLock};

use super::{
    Movement,
    cost::{self, Cost},
};
use crate::nav::{Direction, Directions, Ground};

impl Movement {
    /// The directions in which JPS goes cell by cell, scanning to both sides. Other directions take a single scan.
    pub(in crate::nav) fn sweeps(self) -> Directions {
        match self {
            Self::Eight => Directions(!Directions::STRAIGHT.0),
            Self::Four => Directions::only(Direction::North).with(Direction::South),
        }
    }

    /// The two directions that a sweep scans from each cell.
    pub(in crate::nav) fn scans_beside(self, sweep: Direction) -> Directions {
        let beside_north: u8 = if self == Self::Eight { 0b1000_0010 } else { 0b0100_0100 };
        Directions(beside_north.rotate_left(sweep as u32))
    }

    /// The steps that these walls leave, arrows aside.
    pub(super) fn steps_between(self, walls: Directions) -> Directions {
        let open = !walls.0;
        let diagonals = if self == Self::Eight { open.rotate_left(1) & open.rotate_right(1) } else { 0 };
        Directions(open & (Directions::STRAIGHT.0 | diagonals))
    }
}

/// The steps worth taking after arriving in each direction. A step back is never worth taking, so its bit is reused to
/// mean that a jump must halt at this cell.
pub(super) type Onward = [Directions; 8];

/// Most blocks are one ground and some walls, and then only the walls matter.
static BY_WALLS: LazyLock<[[Onward; 256]; 2]> = LazyLock::new(|| {
    [Movement::Eight, Movement::Four].map(|movement| {
        array::from_fn(|walls| {
            let ground = |way| if Directions(walls as u8).has(way) { Ground::WALL } else { Ground::GRASS };
            Patch { centre: Ground::GRASS, around: Direction::ALL.map(ground) }.work_out(movement)
        })
    })
});

/// The cost of an illegal step: two of them, doubled, still do not overflow.
const NEVER: Cost = Cost::MAX / 8;

#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub centre: Ground,
    /// Clockwise from north.
    pub around: [Ground; 8],
}

impl Patch {
    pub const OPEN: Self = Self { centre: Ground::GRASS, around: [Ground::GRASS; 8] };

    #[inline]
    pub fn walls(&self) -> Directions {
        Directions::matching(|way| !self.around[way as usize].is_open())
    }

    /// Whether the whole block is one open ground, with no arrow.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.centre.is_open() && !self.centre.is_one_way() && self.all(|ground| ground == self.centre)
    }

    fn all(&self, test: impl Fn(Ground) -> bool) -> bool {
        self.around.iter().fold(test(self.centre), |all, &ground| all & test(ground))
    }

    /// The legal steps out of an open centre.
    #[inline]
    pub fn steps(&self, movement: Movement) -> Directions {
        let steps = movement.steps_between(self.walls());
        if self.all(|ground| !ground.is_one_way()) {
            return steps;
        }
        Directions::matching(|way| steps.has(way) && self.centre.allows(way) && self.around[way as usize].allows(way))
    }

    /// The steps worth taking out of an open centre, for each direction of arrival.
    #[inline]
    pub fn onward(&self, movement: Movement) -> Onward {
        if !self.centre.is_one_way() && self.all(|ground| (ground == self.centre) | !ground.is_open()) {
            BY_WALLS[movement as usize][usize::from(self.walls().0)]
        } else {
            self.work_out(movement)
        }
    }

    fn work_out(&self, movement: Movement) -> Onward {
        // Each call is compiled for its own direction, which makes every array index a constant.
        let costs = StepCosts::of(self, movement);
        [
            costs.onward::<0>(),
            costs.onward::<1>(),
            costs.onward::<2>(),
            costs.onward::<3>(),
            costs.onward::<4>(),
            costs.onward::<5>(),
            costs.onward::<6>(),
            costs.onward::<7>(),
        ]
    }
}

/// The cost of each step inside a block. Its outer cells are numbered as directions are.
struct StepCosts<'a> {
    patch: &'a Patch,
    movement: Movement,
    /// The steps into and out of the centre, by the direction of the step.
    inward: [Cost; 8],
    outward: [Cost; 8],
    /// From each outer cell to the next, clockwise and then anticlockwise.
    round: [[Cost; 8]; 2],
    /// From each outer cell to the next but one, both ways round. Only a side's middle cell has such a step.
    across: [[Cost; 8]; 2],
}

/// Clockwise and anticlockwise, in eighths of a circle.
const TURNS: [usize; 2] = [1, 7];

impl<'a> StepCosts<'a> {
    fn of(patch: &'a Patch, movement: Movement) -> Self {
        let halves = |ground: Ground| (ground.allowed(), [ground.half_tile(), cost::diagonal(ground.half_tile())]);
        let (centre, around) = (halves(patch.centre), patch.around.map(halves));
        let step = |from: (Directions, [Cost; 2]), to: (Directions, [Cost; 2]), way: Direction, fits: bool| {
            let length = usize::from(way.is_diagonal());
            if fits & from.0.has(way) & to.0.has(way) { from.1[length] + to.1[length] } else { NEVER }
        };
        let spokes = movement.steps_between(patch.walls());
        let none = [NEVER; 8];
        let mut costs = Self { patch, movement, inward: none, outward: none, round: [none; 2], across: [none; 2] };
        for way in Direction::ALL {
            let (index, back) = (way as usize, way.opposite());
            costs.outward[index] = step(centre, around[index], way, spokes.has(way));
            costs.inward[back as usize] = step(around[index], centre, back, spokes.has(way));
            for (side, turn) in TURNS.into_iter().enumerate() {
                let [next, beyond] = [turn, 2 * turn].map(|eighths| way.turned(eighths) as usize);
                costs.round[side][index] = step(around[index], around[next], round_the_centre(way, turn), true);
                if !way.is_diagonal() {
                    let fits = (movement == Movement::Eight) & patch.around[next].is_open();
                    costs.across[side][index] = step(around[index], around[beyond], way.turned(3 * turn), fits);
                }
            }
        }
        costs
    }

    fn onward<const ARRIVAL: usize>(&self) -> Directions {
        let (arrival, inward) = (Direction::ALL[ARRIVAL], self.inward[ARRIVAL]);
        let rank = |cost: Cost, last: Direction| 2 * cost + Cost::from(self.movement.sweeps().has(last));

        // The best way to each cell in one or two steps that avoid the centre, by cost and then by the tie rule.
        let mut bypass = [Cost::MAX; 8];
        self.each_step_round(arrival.opposite(), |middle, first, way| {
            bypass[middle as usize] = bypass[middle as usize].min(rank(first, way));
            self.each_step_round(middle, |end, second, way| {
                bypass[end as usize] = bypass[end as usize].min(rank(first + second, way));
            });
        });
        let onward = Directions::matching(|way| {
            let through = inward + self.outward[way as usize];
            (through < NEVER) & (rank(through, way) <= bypass[way as usize])
        });
        // A jump is priced by its length, so it cannot run on to ground of another cost.
        let halts = onward.has(arrival) && self.patch.around[ARRIVAL].half_tile() != self.patch.centre.half_tile();
        if halts { onward.with(arrival.opposite()) } else { onward.without(arrival.opposite()) }
    }

    /// Visits each step from one outer cell to another: its end, its cost and its direction.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "measured: it is what turns directions into constants")]
    fn each_step_round(&self, from: Direction, mut visit: impl FnMut(Direction, Cost, Direction)) {
        for (side, turn) in TURNS.into_iter().enumerate() {
            visit(from.turned(turn), self.round[side][from as usize], round_the_centre(from, turn));
            if !from.is_diagonal() {
                visit(from.turned(2 * turn), self.across[side][from as usize], from.turned(3 * turn));
            }
        }
    }
}

/// The direction of the step from one outer cell to the next.
fn round_the_centre(from: Direction, turn: usize) -> Direction {
    from.turned(if from.is_diagonal() { 3 * turn } else { 2 * turn })
}
