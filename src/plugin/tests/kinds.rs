use super::*;
use crate::{
    level::dice::Dice,
    nav::{Grid, Ground, Navigator, testing::assert_close},
};

#[test]
fn a_wagon_goes_round_a_gap_and_is_drawn_at_its_middle() {
    let mut stage = Stage::drawn("...../..#../..#../...../.....");
    let wagon = (Agent::with_speed(9.0), Kind::sized(2).unwrap(), Transform::from_xyz(8.0, 56.0, 0.0));
    let wagon = stage.world().spawn((wagon, Destination::new(Cell::new(3, 0)))).id();
    stage.frames(1);
    assert_eq!(stage.get::<Journey>(wagon).route().unwrap().cost(), 9.0);
    stage.frames(70);
    assert_eq!(stage.drawn_at(wagon), Vec2::new(56.0, 56.0));
}

#[test]
fn a_kind_has_a_grid_only_while_it_is_used() {
    let (mut stage, otter) = (Stage::drawn("S#G"), Kind::default().with('#', Ground::GRASS));
    let (agent, tilemap) = (stage.walker(1.0), stage.tilemap);
    stage.frames(1);
    assert!(stage.map().get(tilemap, &otter).is_none());
    stage.world().entity_mut(agent).insert(otter.clone());
    stage.frames(700);
    assert!(stage.map().get(tilemap, &otter).is_some() && stage.state(agent) == AgentState::Arrived);
    stage.world().despawn(agent);
    stage.frames(700);
    assert_eq!((stage.map().get(tilemap, &otter).is_some(), stage.stats().requests), (false, 2));
}

#[test]
fn every_kind_stays_on_a_cheapest_route_through_edits() {
    let kinds = [
        Kind::default(),
        Kind::sized(2).unwrap().with('~', Ground::with_cost(12.0).unwrap()),
        Kind::sized(3).unwrap().with('#', Ground::with_cost(3.0).unwrap()).with('=', Ground::WALL),
    ];
    let mut checked = 0;
    for seed in 0..12 {
        let (dice, mut stage) = (&mut Dice::new(seed), Stage::drawn(&[".".repeat(14).as_str(); 14].join("/")));
        let agents = kinds.clone().map(|kind| {
            let agent = stage.send((dice.below(4) as i32, 0), (11, 11), 0.0);
            stage.world().entity_mut(agent).insert(kind).id()
        });
        for _ in 0..40 {
            stage.set(
                (dice.below(14) as i32, dice.below(14) as i32),
                dice.pick(&['#', '#', '~', '=', '>', '.']).unwrap(),
            );
            stage.frames(8);
            let tile = |cell: Cell| {
                let symbol = *stage.sketch.rows.get(cell.y as usize)?.get(cell.x as usize)?;
                Some((ground(symbol), Terrain::from(symbol)))
            };
            for (agent, kind) in agents.into_iter().zip(&kinds) {
                let grid = Grid::builder(14, 14).build(|place| kind.place(place, tile)).unwrap();
                let (here, journey) = (stage.get::<Position>(agent).cell(), stage.get::<Journey>(agent));
                assert!(grid.ground(here).is_open());
                let cheapest = Navigator::new(grid).route(here, Cell::new(11, 11)).ok().map(|route| route.cost());
                assert_eq!(cheapest.is_some(), journey.route().is_some(), "seed {seed}");
                cheapest.into_iter().zip(journey.route()).for_each(|(best, route)| assert_close(route.cost(), best));
                checked += usize::from(cheapest.is_some());
            }
        }
    }
    assert!(checked > 1000);
}
