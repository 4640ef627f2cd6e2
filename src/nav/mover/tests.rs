//! Crowds on drawn and random maps.

use glam::Vec2;
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg32;

use super::{
    testing::{Crowd, STRIDE, maps},
    *,
};
use crate::nav::{AgentState, Cell, Destination, Movement, Portal, testing::Drawing};

/// Two rooms of 9 x 9, joined by a corridor of this length and width.
fn two_rooms(length: usize, width: usize, movement: Movement) -> Drawing {
    let row = |y| format!(".........{}.........", if (4..4 + width).contains(&y) { "." } else { "#" }.repeat(length));
    Drawing { movement, ..Drawing::drawn(&(0..9).map(row).collect::<Vec<_>>().join("/")) }
}

#[test]
fn a_body_alone_walks_its_smoothed_line_in_the_same_time() {
    let mut crowd = Crowd::drawn("............/....#......./....#..~~.../.......~~.../............");
    let mut ghost = crowd.planners[0].clone();
    let agent = ghost.add(Vec2::ZERO);
    ghost.order(agent, Destination::new(Cell::new(11, 4)));
    ghost.plan();
    crowd.send((0, 0), (11, 4));
    while !ghost.walk(agent, STRIDE).arrived {
        crowd.tick();
        assert!(crowd.body(0).point.distance(ghost.trip(agent).point()) < 0.01);
    }
    assert!(crowd.settle(2) <= 2);
}

#[test]
fn two_streams_cross_a_door_or_a_long_bridge_and_hardly_walk_further_for_it() {
    for (length, movement) in
        [1, 20].into_iter().flat_map(|length| [(length, Movement::Eight), (length, Movement::Four)])
    {
        let mut crowd = Crowd::new(two_rooms(length, 1, movement));
        for cell in Cell::rectangle(Cell::new(0, 2), Cell::new(2, 6)) {
            let far = Cell::new(17 + length as i32 - cell.x, cell.y);
            crowd.send(cell, far);
            crowd.send(far, cell);
        }
        crowd.settle(2200);
        let mean = crowd.walked.iter().sum::<f32>() / 30.0;
        assert!(mean < 1.55 * (length as f32 + 22.0), "{length} {movement:?}: {mean}");
    }
}

#[test]
fn a_stream_that_never_ends_still_lets_the_other_side_cross() {
    let mut crowd = Crowd::new(two_rooms(8, 1, Movement::Eight));
    let stream: Vec<_> = (0..9).flat_map(|y| [crowd.send((7, y), (25, y)), crowd.send((5, y), (24, y))]).collect();
    crowd.ticks(100);
    let lone = crowd.send((20, 0), (0, 0));
    for _ in 0..1500 {
        crowd.tick();
        for &index in stream.iter().filter(|&&index| crowd.cell(index).x > 22).collect::<Vec<_>>() {
            let Body { agent, .. } = *crowd.body(index);
            crowd.mover.remove(crowd.ids[index]);
            crowd.planners[0].place(agent, Vec2::new(3.0, 6.0));
            crowd.ids[index] =
                crowd.mover.add(&mut maps(&mut crowd.planners), 0, agent, 1, &mut super::Piles::default()).unwrap();
            crowd.set_stride(index, STRIDE);
        }
    }
    assert_eq!(crowd.state(lone), AgentState::Arrived);
}

#[test]
fn bodies_back_out_of_a_dead_end_to_get_into_the_right_order() {
    for movement in [Movement::Eight, Movement::Four] {
        let mut crowd = Crowd::new(Drawing { movement, ..Drawing::drawn("...######/........./...######") });
        (5..9).for_each(|x| _ = crowd.send((x, 1), (13 - x, 1)));
        crowd.settle(6000);
        assert_eq!([0, 1, 2, 3].map(|index| crowd.cell(index).x), [8, 7, 6, 5]);
    }
}

#[test]
fn idle_bodies_step_aside_and_those_that_have_arrived_come_back() {
    let mut crowd = Crowd::new(two_rooms(4, 1, Movement::Eight));
    let (idle, arrived) = (crowd.add(1, (10, 4)), crowd.send((12, 4), (12, 4)));
    crowd.ticks(40);
    crowd.send((0, 4), (21, 4));
    crowd.settle(900);
    assert_eq!((crowd.cell(arrived), crowd.cell(2)), (Cell::new(12, 4), Cell::new(21, 4)));
    assert!(crowd.walked[idle] < 7.0, "{}", crowd.walked[idle]);
}

#[test]
fn a_squad_sent_to_one_cell_gathers_round_it_and_then_stands_still() {
    let mut crowd = Crowd::new(Drawing::open(30, 15));
    (0..30).for_each(|_| _ = crowd.send((2, 7), (22, 7)));
    crowd.settle(1200);
    let furthest = (0..30).map(|index| crowd.cell(index).distance_squared(Cell::new(22, 7))).max();
    assert!(furthest <= Some(16) && (0..30).any(|index| crowd.cell(index) == Cell::new(22, 7)), "{}", crowd.picture());
    let walked = crowd.walked.clone();
    crowd.ticks(200);
    assert!(walked == crowd.walked && walked.iter().sum::<f32>() < 30.0 * 30.0, "{walked:?}");
}

#[test]
fn others_go_round_a_body_that_holds_a_door_or_else_say_who_blocks_them() {
    let mut drawing = two_rooms(1, 1, Movement::Eight);
    drawing.rows.extend(vec![drawing.rows[0].clone(); 20]);
    drawing.set(Cell::new(9, 28), '.');
    let mut crowd = Crowd::new(drawing);
    let (near, walker) = (crowd.hold((9, 4)), crowd.send((0, 4), (18, 4)));
    crowd.settle(1000);
    assert!((52.0..56.0).contains(&crowd.walked[walker]) && crowd.walked[near] < 1e-6, "{:?}", crowd.walked);

    crowd.hold((9, 28));
    let walkers: Vec<_> = (0..9).map(|y| crowd.send((0, y), (17, y))).collect();
    crowd.ticks(400);
    let walked = crowd.walked.clone();
    crowd.ticks(100);
    assert_eq!(walked, crowd.walked);
    for &index in &walkers {
        assert_eq!((crowd.state(index), crowd.body(index).waits_for()), (AgentState::Blocked, Some(crowd.ids[near])));
    }
    crowd.order(near, (12, 20));
    crowd.settle(900);
}

#[test]
fn wide_and_narrow_bodies_share_a_passage() {
    for movement in [Movement::Eight, Movement::Four] {
        let mut crowd = Crowd::new(two_rooms(6, 2, movement));
        for y in [0, 3, 6] {
            let wagons = [crowd.add(2, (0, y)), crowd.add(2, (22, y))];
            crowd.order(wagons[0], (22, y));
            crowd.order(wagons[1], (0, y));
            crowd.send((4, y), (19, y));
            crowd.send((19, y), (4, y));
        }
        crowd.add(1, (11, 4));
        crowd.settle(4000);
    }
}

#[test]
fn two_streams_share_a_two_way_portal() {
    let mut drawing = two_rooms(1, 0, Movement::Eight);
    drawing.portals.push(Portal::new(Cell::new(8, 4), Cell::new(10, 4)).two_way());
    let mut crowd = Crowd::new(drawing);
    (0..9).for_each(|y| _ = [crowd.send((0, y), (18, y)), crowd.send((18, y), (0, y))]);
    crowd.settle(3000);
}

/// One body to ten open cells, each with a goal of its own.
fn random_crowd(seed: u64, symbols: &str) -> (Crowd, Pcg32) {
    let (mut rng, mut drawing) = (Pcg32::seed_from_u64(seed), Drawing::open(24, 18));
    drawing.movement = if seed.is_multiple_of(3) { Movement::Four } else { Movement::Eight };
    drawing.scatter(&mut rng, symbols, 40 + seed as usize % 4 * 15, 1 + seed as i32 % 2);
    drawing.add_portals(&mut rng, seed as usize % 3);
    let (middle, mut crowd) = (drawing.grid().nearest_open(Cell::new(12, 9)).unwrap(), Crowd::new(drawing));
    // Nobody starts or ends where arrows could keep them.
    let mut cells: Vec<_> = crowd.drawing.costs_from(middle).into_iter().map(|found| found.0).collect();
    cells.retain(|&cell| crowd.planners[0].can_reach(cell, middle));
    cells.sort_unstable();
    cells.shuffle(&mut rng);
    for ends in cells.chunks_exact(10).map(<[Cell]>::to_vec).collect::<Vec<_>>() {
        let index = crowd.send(ends[0], ends[1]);
        crowd.set_stride(index, STRIDE * rng.random_range(0.7..2.0));
    }
    (crowd, rng)
}

#[test]
fn random_crowds_all_arrive_among_walls_costs_arrows_and_portals() {
    for seed in 0..100 {
        let (mut crowd, _) = random_crowd(seed, if seed % 4 == 3 { "######=:><^v" } else { "######=:" });
        assert!(crowd.settles(6000).is_some(), "seed {seed}\n{}", crowd.picture());
    }
}

#[test]
fn walls_that_come_and_go_never_make_bodies_overlap_and_a_clone_goes_on_alike() {
    for seed in 0..24 {
        let (mut crowd, mut rng) = random_crowd(seed, "##=:");
        let wagon = crowd.add(2, (2, 2));
        crowd.order(wagon, (20, 14));
        let drawing = crowd.drawing.clone();
        for _ in 0..150 {
            let cell = crowd.cell(rng.random_range(0..crowd.ids.len())).with_neighbours()[rng.random_range(0..9)];
            crowd.set(cell, ['#', '>', '~'][rng.random_range(0..3)]);
            crowd.ticks(2);
            if crowd.planners[0].grid().contains(cell) {
                crowd.set(cell, drawing.rows[cell.y as usize][cell.x as usize]);
            }
        }
        let mut twin = crowd.clone();
        let ticks = crowd.settles(6000).unwrap_or_else(|| panic!("seed {seed}\n{}", crowd.picture()));
        assert_eq!((twin.settle(6000), twin.walked), (ticks, crowd.walked));
    }
}

#[test]
fn a_few_who_are_sent_to_one_cell_come_to_rest_whether_or_not_they_can_reach_it() {
    let mut tried = 0;
    for seed in 0..150 {
        let (drawing, mut rng) = Drawing::random(seed, if seed % 2 == 0 { "#" } else { "##=:" }, 0);
        let [goal, start] = [(); 2].map(|()| drawing.any_cell(&mut rng));
        let mut crowd = Crowd::new(drawing);
        let grid = crowd.planners[0].grid();
        if !grid.ground(start).is_open() || grid.spread(start).count() < 30 {
            continue;
        }
        for _ in 0..rng.random_range(2..6) {
            let index = crowd.add(1, start);
            let agent = crowd.body(index).agent;
            crowd.planners[0].order(agent, Destination { partial: true, ..Destination::new(goal) });
        }
        assert!(crowd.settles(4000).is_some(), "seed {seed}\n{}", crowd.picture());
        tried += 1;
    }
    assert!(tried > 50);
}

/// A few bodies on a cramped map. By its seed, they share a start and a goal, share a goal, or share neither.
fn cramped_crowd(seed: u64) -> Option<Crowd> {
    let (drawing, mut rng) = Drawing::random(seed, ["#", "##=:", "###", "######=:><^v"][seed as usize % 4], 0);
    let (shares_start, shares_goal) = [(true, true), (false, true), (false, false)][seed as usize / 4 % 3];
    let start = drawing.any_cell(&mut rng);
    let mut crowd = Crowd::new(drawing);
    if !crowd.planners[0].grid().ground(start).is_open() {
        return None;
    }
    let mut cells: Vec<_> = crowd.planners[0].grid().spread(start).map(|found| found.0).collect();
    cells.retain(|&cell| crowd.planners[0].can_reach(cell, start));
    if cells.len() < 30 {
        return None;
    }
    cells.shuffle(&mut rng);
    let goal = crowd.drawing.any_cell(&mut rng);
    let count = rng.random_range(2..(cells.len() / 8).clamp(6, 14));
    for index in 0..count {
        crowd.add(1, if shares_start { start } else { cells[index] });
        let (agent, to) = (crowd.body(index).agent, if shares_goal { goal } else { cells[count + index] });
        crowd.planners[0].order(agent, Destination { partial: true, ..Destination::new(to) });
        if seed % 5 < 2 {
            crowd.set_stride(index, STRIDE * rng.random_range(0.7..2.0));
        }
    }
    Some(crowd)
}

#[test]
fn cramped_crowds_come_to_rest_whether_or_not_they_can_reach_their_goals() {
    // In these, bodies must shuffle past each other in a corridor.
    let hard = [9573, 11_897, 12_843, 12_967, 16_443, 17_660];
    let crowds: Vec<_> = (0..150).chain(hard).filter_map(|seed| Some((seed, cramped_crowd(seed)?))).collect();
    assert!(crowds.len() > 50 && crowds.iter().filter(|crowd| hard.contains(&crowd.0)).count() == hard.len());
    for (seed, mut crowd) in crowds {
        assert!(crowd.settles(12_000).is_some(), "seed {seed}\n{}", crowd.picture());
    }
}

#[test]
fn a_crowd_files_through_a_door_nearly_one_body_to_a_step() {
    let row = |y| format!("{0}{1}{0}", ".".repeat(16), if y == 5 { '.' } else { '#' });
    let mut crowd = Crowd::drawn(&(0..11).map(row).collect::<Vec<_>>().join("/"));
    for cell in Cell::rectangle(Cell::new(0, 0), Cell::new(5, 10)) {
        crowd.send((2 * cell.x, cell.y), (22 + 2 * cell.x, cell.y));
    }
    let steps = crowd.settle(6000) as f64 * STRIDE - 22.0;
    assert!(steps < 1.5 * crowd.ids.len() as f64, "{steps}");
}

#[test]
fn those_sent_to_a_holder_in_a_door_gather_on_their_own_side() {
    for (count, stride) in (2..9).flat_map(|count| [1.0, 1.5].map(|pace| (count, pace * STRIDE))) {
        let mut crowd = Crowd::drawn("......#..../......#..../.........../......#..../......#....");
        crowd.hold((6, 2));
        for index in 0..count {
            let index = crowd.send((index / 5, index % 5), (6, 2));
            crowd.set_stride(index, stride);
        }
        crowd.settle(2000);
        assert!((1..crowd.ids.len()).all(|index| (3..6).contains(&crowd.cell(index).x)), "{}", crowd.picture());
    }
}

/// The steps that a crowd takes, over those that its bodies would take alone. One that is pushed off its goal counts
/// until it is back.
fn steps_over_alone(mut crowd: Crowd, trips: &[[Cell; 2]], is_smooth: bool) -> f64 {
    let mut alone = 0.0;
    for &[start, goal] in trips {
        let index = crowd.send(start, goal);
        let agent = crowd.body(index).agent;
        crowd.planners[0].set_smoothing(agent, is_smooth);
        alone += crowd.planners[0].route(start, goal).unwrap().cost();
    }
    crowd.settle(30_000);
    assert!(trips.iter().enumerate().all(|(index, trip)| crowd.cell(index) == trip[1]));
    (0..trips.len()).map(|index| crowd.body(index).moved_at).sum::<u64>() as f64 * STRIDE / alone
}

#[test]
#[ignore = "needs the Moving AI multi-agent maps, in the folder that SCENARIOS names"]
fn public_scenarios_take_no_more_steps_than_lacam() {
    let lacam = [
        ("room-32-32-4", &[(50, 1.32), (150, 2.06), (300, 3.87)][..]),
        ("maze-32-32-2", &[(50, 1.38), (150, 1.98), (300, 4.08)]),
        ("room-64-64-8", &[(100, 1.23), (500, 3.09)]),
        ("warehouse-10-20-10-2-1", &[(100, 1.32), (500, 2.12)]),
    ];
    let (folder, mut ratios) = (std::env::var("SCENARIOS").unwrap(), Vec::new());
    for (name, counts) in lacam {
        let read = |end| std::fs::read_to_string(format!("{folder}/{name}{end}")).unwrap();
        let rows: Vec<_> = read(".map").lines().skip(4).map(|row| row.replace(['@', 'T'], "#")).collect();
        let trip = |row: &str| {
            let ends: Vec<_> = row.split('\t').skip(4).take(4).map(|number| number.parse().unwrap()).collect();
            [Cell::new(ends[0], ends[1]), Cell::new(ends[2], ends[3])]
        };
        let trips: Vec<_> = read("-random-1.scen").lines().skip(1).map(trip).collect();
        for &(count, theirs) in counts {
            let [four, eight] = [Movement::Four, Movement::Eight].map(|movement| {
                let crowd = Crowd::new(Drawing { movement, ..Drawing::drawn(&rows.join("/")) });
                steps_over_alone(crowd, &trips[..count], movement == Movement::Eight)
            });
            println!("{name}, {count}: {four:.2}, against {theirs}. With diagonals and smoothing: {eight:.2}");
            ratios.push(four / theirs);
        }
    }
    assert!(ratios.iter().product::<f64>() <= 1.0 && ratios.iter().all(|&ratio| ratio <= 1.25), "{ratios:?}");
}
