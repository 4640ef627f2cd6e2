use super::*;
use crate::nav::Portal;

impl TestGame {
    fn send_solid(&mut self, from: impl Into<Cell>, to: impl Into<Cell>) -> Entity {
        let agent = self.send(from, to, 6.0);
        self.world().entity_mut(agent).insert(Solid::default()).id()
    }

    /// Ticks until all have arrived, and panics if two on one map are ever too near.
    pub(super) fn until_all_arrived_apart(&mut self, agents: &[Entity]) {
        for _ in 0..4000 {
            self.frames(1);
            for (index, &agent) in agents.iter().enumerate() {
                let map_of = |agent| self.app.world().get::<OnMap>(agent);
                for &other in agents[..index].iter().filter(|&&other| map_of(other) == map_of(agent)) {
                    assert!(self.point(agent).distance(self.point(other)) >= 0.6, "at {}", self.point(agent));
                }
            }
            if agents.iter().all(|&agent| self.state(agent) == AgentState::Arrived) {
                return;
            }
        }
        panic!("{:?}", agents.iter().map(|&agent| (self.state(agent), self.point(agent))).collect::<Vec<_>>());
    }
}

#[test]
fn a_squad_spawned_on_one_cell_and_sent_to_one_cell_arrives_once_each_on_cells_of_its_own() {
    let mut game = TestGame::new(Drawing::open(24, 12));
    let squad: Vec<_> = (0..30).map(|_| game.send_solid((3, 5), (19, 5))).collect();
    game.until_all_arrived_apart(&squad);
    assert_eq!((game.heard().arrivals.len(), game.heard().displacements.len()), (30, 29));
    assert!(squad.iter().all(|&agent| game.point(agent).distance(Vec2::new(19.0, 5.0)) <= 4.5));
}

#[test]
fn a_guard_in_the_only_door_blocks_until_it_is_gone_and_is_named_once() {
    let releases: [fn(&mut EntityWorldMut); 3] = [
        |guard| _ = guard.remove::<Solid>(),
        |guard| _ = guard.insert(Solid::default()),
        |guard| _ = guard.insert(Position::at(Cell::new(0, 0))),
    ];
    for release in releases {
        let mut game = TestGame::drawn("....#..../........./....#....");
        let guard = (Agent::with_speed(6.0), Position::at(Cell::new(4, 1)), Solid::holding_ground());
        let (guard, walker) = (game.world().spawn(guard).id(), game.send_solid((0, 1), (8, 1)));
        game.world()
            .entity_mut(walker)
            .observe(|event: On<Blocked>, mut heard: ResMut<Heard>| heard.lost.push(event.by));
        for tick in 0..200 {
            game.set((8, 0), ['.', '~'][tick % 2]);
            game.tick();
        }
        assert_eq!((game.state(walker), game.get::<Journey>(walker).waits_for()), (AgentState::Blocked, Some(guard)));
        assert_eq!((game.point(guard), &game.heard().lost[..]), (Vec2::new(4.0, 1.0), &[guard][..]));
        release(&mut game.world().entity_mut(guard));
        game.until_arrived(walker);
    }
}

#[test]
fn two_solid_agents_pass_by_the_one_alcove_of_a_corridor() {
    let mut game = TestGame::drawn("............/########.###");
    let pair = [game.send_solid((0, 0), (11, 0)), game.send_solid((11, 0), (0, 0))];
    game.until_all_arrived_apart(&pair);
    assert_eq!(pair.map(|agent| game.point(agent).x), [11.0, 0.0]);
}

#[test]
fn a_solid_agent_obeys_holds_new_orders_and_cancels_and_frees_its_cell_when_despawned() {
    let mut game = TestGame::drawn("..........");
    let (first, second) = (game.send_solid((5, 0), (9, 0)), game.send_solid((0, 0), (9, 0)));
    game.world().get_mut::<Agent>(first).unwrap().held = true;
    game.ticks(100);
    assert_eq!((game.point(first).x, game.state(second)), (5.0, AgentState::Blocked));
    game.order(second, Destination::new(Cell::new(1, 0)));
    game.until_arrived(second);
    game.world().despawn(first);
    game.order(second, Destination::new(Cell::new(9, 0)));
    game.ticks(55);
    game.world().entity_mut(second).remove::<Destination>();
    game.ticks(30);
    assert!((game.point(second).x - 6.5).abs() < 1e-3 && game.state(second) == AgentState::Idle);
}

fn post_guard(game: &mut TestGame, at: (i32, i32)) -> Entity {
    game.world().spawn((Agent::with_speed(6.0), Position::at(at.into()), Solid::holding_ground())).id()
}

#[test]
fn a_solid_follower_at_rest_makes_way_and_takes_its_place_again() {
    let mut game = TestGame::new(Drawing::open(20, 7));
    let leader = game.world().spawn((Agent::with_speed(3.0), Position::at(Cell::new(10, 3)))).id();
    let follows = Follows::new(leader, Vec2::new(-2.1, 0.0));
    let follower =
        game.world().spawn((Agent::with_speed(6.0), Position::at(Cell::new(7, 3)), Solid::default(), follows)).id();
    game.ticks(60);
    let walker = game.send_solid((0, 3), (19, 3));
    game.until_arrived(walker);
    assert!(
        game.state(follower) == AgentState::InFormation && game.point(follower).distance(Vec2::new(7.9, 3.0)) < 0.6
    );
}

#[test]
fn a_goal_that_no_step_leads_out_of_still_leaves_a_place_for_the_second_to_stop() {
    let mut game = TestGame::drawn("..#.");
    game.frames(1);
    let tilemap = game.tilemap;
    game.map().set_portals(tilemap, [Portal::new(Cell::new(1, 0), Cell::new(3, 0))]).unwrap();
    post_guard(&mut game, (3, 0));
    let walker = game.send_solid((0, 0), (3, 0));
    game.until_arrived(walker);
    assert_eq!(game.point(walker).x, 1.0);

    let mut game = TestGame::drawn("....>.");
    let pair = [1, 0].map(|x| game.send_solid((x, 0), (5, 0)));
    game.until_all_arrived_apart(&pair);
    assert_eq!(pair.map(|agent| game.point(agent).x), [5.0, 4.0]);
}

#[test]
fn those_who_cannot_reach_their_goal_gather_near_it_and_go_on_when_it_opens() {
    let mut game = TestGame::drawn(".......####/.......#..#/.......####");
    let pair = [(1, 1), (0, 1)].map(|from| game.send_solid(from, (9, 1)));
    for agent in pair {
        game.order(agent, Destination { partial: true, ..Destination::new(Cell::new(9, 1)) });
    }
    game.ticks(200);
    assert_eq!(pair.map(|agent| game.state(agent)), [AgentState::AsNearAsPossible; 2]);
    assert!(game.heard().arrivals.is_empty() && pair.iter().all(|&agent| game.point(agent).x >= 5.0));
    game.set((7, 1), '.');
    game.until_all_arrived_apart(&pair);
    assert!(pair.iter().all(|&agent| game.point(agent).x >= 8.0));
}

#[test]
fn a_guard_on_a_portals_exit_blocks_and_one_in_a_door_turns_a_partial_order_to_the_next() {
    let mut game = TestGame::new(Drawing {
        portals: vec![Portal::new(Cell::new(2, 0), Cell::new(4, 0))],
        ..Drawing::drawn("...#...")
    });
    let (guard, walker) = (post_guard(&mut game, (4, 0)), game.send_solid((0, 0), (6, 0)));
    game.ticks(100);
    assert_eq!((game.state(walker), game.get::<Journey>(walker).waits_for()), (AgentState::Blocked, Some(guard)));

    let mut game = TestGame::drawn("#.........../............/.##########./............");
    post_guard(&mut game, (0, 2));
    let walker = game.send_solid((0, 3), (0, 0));
    game.order(walker, Destination { partial: true, ..Destination::new(Cell::new(0, 0)) });
    game.ticks(400);
    assert!(game.state(walker) == AgentState::AsNearAsPossible && game.point(walker).y <= 1.0);
}

#[test]
fn others_go_round_an_agent_that_is_stunned_in_mid_step() {
    let mut game = TestGame::new(Drawing::open(12, 5));
    let stunned = game.send_solid((5, 0), (5, 4));
    game.ticks(21);
    game.world().get_mut::<Agent>(stunned).unwrap().speed = 0.0;
    let walker = game.send_solid((0, 2), (11, 2));
    game.until_arrived(walker);
    game.world().get_mut::<Agent>(stunned).unwrap().speed = 6.0;
    game.until_all_arrived_apart(&[stunned, walker]);
}
