//! The mover against an exhaustive search over joint moves, on small maps: whatever can be solved is.

use std::collections::HashSet;

use super::testing::Crowd;
use crate::nav::{AgentState, Cell, Movement, Portal, testing::Drawing};

/// A map of this size for each number below `symbols.len()` to the power of its cells.
fn map(number: usize, [width, height]: [usize; 2], symbols: &[char]) -> Drawing {
    let mut drawing = Drawing::open(width, height);
    let digits = std::iter::successors(Some(number), |rest| Some(rest / symbols.len()));
    drawing.rows.iter_mut().flatten().zip(digits).for_each(|(cell, digit)| *cell = symbols[digit % symbols.len()]);
    drawing
}

/// Whether two bodies can make these moves at once: they end apart, and are never within 0.6 tiles on the way. A hop
/// needs its landing to itself, and nobody follows into its entrance until it is over.
fn are_compatible(drawing: &Drawing, moves: [[Cell; 2]; 2]) -> bool {
    let [[a, to_a], [b, to_b]] = moves;
    let is_hop = |[from, to]: [Cell; 2]| {
        from != to
            && drawing.portals.iter().any(|own| [own.from, own.to] == [from, to] || [own.to, own.from] == [from, to])
    };
    let apart = |share: f32| a.centre().lerp(to_a.centre(), share).distance(b.centre().lerp(to_b.centre(), share));
    let is_diagonal = |[from, to]: [Cell; 2]| from.x != to.x && from.y != to.y;
    let is_lone = |own: [Cell; 2]| is_hop(own) || is_diagonal(own);
    to_a != to_b
        && !(is_lone(moves[0]) && (to_b == a || to_a == b))
        && !(is_lone(moves[1]) && (to_a == b || to_b == a))
        && (moves.into_iter().any(is_hop) || (1..8).all(|eighths| apart(eighths as f32 / 8.0) >= 0.6))
}

/// Every placing that joint moves lead to.
fn reachable(drawing: &Drawing, start: &[Cell]) -> HashSet<Vec<Cell>> {
    let (mut seen, mut open) = (HashSet::from([start.to_vec()]), vec![start.to_vec()]);
    while let Some(placing) = open.pop() {
        let mut partial = vec![Vec::<Cell>::new()];
        for &from in &placing {
            let choices: Vec<_> = drawing.moves(from).into_iter().map(|way| way.0).chain([from]).collect();
            let extended = partial.iter().flat_map(|chosen| {
                let fits = |to: &&Cell| {
                    placing
                        .iter()
                        .zip(chosen)
                        .all(|(&other, &other_to)| are_compatible(drawing, [[from, **to], [other, other_to]]))
                };
                choices.iter().filter(fits).map(|&to| [&chosen[..], &[to]].concat()).collect::<Vec<_>>()
            });
            partial = extended.collect();
        }
        open.extend(partial.into_iter().filter(|next| seen.insert(next.clone())));
    }
    seen
}

/// Every ordered choice of `count` different cells.
fn placings(cells: &[Cell], count: usize) -> Vec<Vec<Cell>> {
    (0..count).fold(vec![Vec::new()], |partial, _| {
        let longer = |chosen: &Vec<Cell>| {
            cells
                .iter()
                .filter(|cell| !chosen.contains(cell))
                .map(|&cell| [&chosen[..], &[cell]].concat())
                .collect::<Vec<_>>()
        };
        partial.iter().flat_map(longer).collect()
    })
}

/// Panics unless all arrive on their goals if they can, and all come to rest and say why if they cannot.
fn check(crowd: &Crowd, goals: &[Cell], is_solvable: bool) {
    let mut crowd = crowd.clone();
    goals.iter().enumerate().for_each(|(index, &goal)| crowd.order(index, goal));
    let has_stopped = |crowd: &Crowd, index| match crowd.state(index) {
        AgentState::Arrived => crowd.cell(index) == goals[index] || !is_solvable,
        state => {
            !is_solvable
                && matches!(state, AgentState::Blocked | AgentState::NoRoute(_))
                && crowd.body(index).is_resting()
        }
    };
    let starts: Vec<_> = (0..goals.len()).map(|index| crowd.cell(index)).collect();
    let mut still = 0;
    let ends = (0..3000).any(|_| {
        crowd.tick();
        still = if (0..goals.len()).all(|index| has_stopped(&crowd, index)) { still + 1 } else { 0 };
        still > if is_solvable { 0 } else { 25 }
    });
    assert!(
        ends,
        "{:?}: {starts:?} to {goals:?}, solvable: {is_solvable}\n{}",
        crowd.drawing.movement,
        crowd.picture()
    );
}

/// Checks one in `every` of the problems on small maps with walls, arrows and a portal. Returns how many could be
/// solved, and how many could not.
fn check_small_maps(every: usize) -> [usize; 2] {
    let walls =
        [([3, 3], 2), ([3, 3], 3), ([4, 2], 3), ([4, 2], 4)].map(|(size, count)| (size, &['.', '#'][..], count, false));
    let stairs = [([5, 2], 2), ([5, 2], 3)].map(|(size, count)| (size, &['.', '#'][..], count, true));
    let arrows = [2, 3].map(|count| ([3, 2], &['.', '#', '>', 'v'][..], count, false));
    let (mut counts, mut skipped) = ([0; 2], 0);
    for (size, symbols, count, has_stairs) in walls.into_iter().chain(stairs).chain(arrows) {
        for (number, movement) in (0..symbols.len().pow((size[0] * size[1]) as u32))
            .flat_map(|number| [(number, Movement::Four), (number, Movement::Eight)])
        {
            let mut drawing = Drawing { movement, ..map(number, size, symbols) };
            drawing.portals.extend(has_stairs.then_some(Portal::new(Cell::new(1, 0), Cell::new(4, 1)).two_way()));
            let corner = Cell::new(size[0] as i32 - 1, size[1] as i32 - 1);
            let cells: Vec<_> =
                Cell::rectangle(Cell::default(), corner).filter(|&cell| drawing.ground(cell).is_open()).collect();
            let all = placings(&cells, count);
            for starts in all.iter().filter(|starts| starts.is_sorted()) {
                let first = (every - skipped % every) % every;
                skipped += all.len();
                if first >= all.len() {
                    continue;
                }
                let (solved, mut crowd) = (reachable(&drawing, starts), Crowd::new(drawing.clone()));
                for &start in starts {
                    let index = crowd.add(1, start);
                    // A step takes three or four ticks, which keeps the test quick.
                    crowd.set_stride(index, if index == 1 && number % 2 == 1 { 0.33 } else { 0.25 });
                }
                for goals in all.iter().skip(first).step_by(every) {
                    check(&crowd, goals, solved.contains(goals));
                    counts[usize::from(!solved.contains(goals))] += 1;
                }
            }
        }
    }
    counts
}

#[test]
fn a_sample_of_small_problems_is_solved_whenever_an_exhaustive_search_can() {
    let counts = check_small_maps(20_011);
    assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
}

#[test]
#[ignore = "takes minutes"]
fn many_more_small_problems_are_solved_whenever_an_exhaustive_search_can() {
    println!("solved, and rightly stopped: {:?}", check_small_maps(499));
}
