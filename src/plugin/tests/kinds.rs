use super::*;
use crate::{
    dice::Dice,
    nav::{Grid, Ground, Navigator, testing::assert_close},
};

#[test]
fn a_wagon_goes_round_a_gap_and_is_drawn_at_its_middle() {
    let mut game = TestGame::drawn("...../..#../..#../...../.....");
    let wagon = (Agent::with_speed(9.0), Kind::sized(2).unwrap(), Transform::from_xyz(8.0, 56.0, 0.0));
    let wagon = game.world().spawn((wagon, Destination::new(Cell::new(3, 0)))).id();
    game.frames(1);
    assert_eq!(game.get::<Journey>(wagon).route().unwrap().cost(), 9.0);
    game.frames(70);
    assert_eq!(game.drawn_at(wagon), Vec2::new(56.0, 56.0));
}

#[test]
fn a_kind_has_a_grid_only_while_it_is_used() {
    let (mut game, otter) = (TestGame::drawn("S#G"), Kind::default().with('#', Ground::GRASS));
    let (agent, tilemap) = (game.walker(1.0), game.tilemap);
    game.frames(1);
    assert!(game.map().get(tilemap, &otter).is_none());
    game.world().entity_mut(agent).insert(otter.clone());
    game.frames(700);
    assert!(game.map().get(tilemap, &otter).is_some() && game.state(agent) == AgentState::Arrived);
    game.world().despawn(agent);
    game.frames(700);
    assert_eq!((game.map().get(tilemap, &otter).is_some(), game.stats().requests), (false, 2));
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
        let (dice, mut game) = (&mut Dice::new(seed), TestGame::drawn(&[".".repeat(14).as_str(); 14].join("/")));
        let agents = kinds.clone().map(|kind| {
            let agent = game.send((dice.below(4) as i32, 0), (11, 11), 0.0);
            game.world().entity_mut(agent).insert(kind).id()
        });
        for _ in 0..40 {
            game.set(
                (dice.below(14) as i32, dice.below(14) as i32),
                dice.pick(&['#', '#', '~', '=', '>', '.']).unwrap(),
            );
            game.frames(8);
            let tile = |cell: Cell| {
                let symbol = *game.drawing.rows.get(cell.y as usize)?.get(cell.x as usize)?;
                Some((ground(symbol), Terrain::from(symbol)))
            };
            for (agent, kind) in agents.into_iter().zip(&kinds) {
                let grid = Grid::builder(14, 14).build(|place| kind.place(place, tile)).unwrap();
                let (here, journey) = (game.get::<Position>(agent).cell(), game.get::<Journey>(agent));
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
