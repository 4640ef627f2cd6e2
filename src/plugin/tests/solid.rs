use super::*;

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
    let mut game = TestGame::new(Sketch::open(24, 12));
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
    assert_eq!((game.point(second).x, game.state(second)), (7.0, AgentState::Idle));
}
