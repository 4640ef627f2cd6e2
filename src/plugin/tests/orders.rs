use super::*;

fn seeker(game: &mut TestGame, target: Target) -> Entity {
    game.world()
        .spawn((Agent { personal_space: 0.0, ..Agent::with_speed(6.0) }, Position::at(Cell::default()), target))
        .id()
}

#[test]
fn an_agent_goes_straight_to_a_world_point_or_as_near_as_a_wall_allows() {
    for (world, tiles) in [((28.0, 12.0), (1.75, 0.25)), ((4.0, 14.0), (0.25, 0.125)), ((39.0, 16.0), (2.19, 0.0))] {
        let mut game = TestGame::drawn("...#/....");
        let agent = seeker(&mut game, Target::point(world.into()));
        let ticks = game.until_arrived(agent);
        assert!(game.point(agent).distance(tiles.into()) < 1e-3, "{}", game.point(agent));
        assert!(ticks <= (Vec2::from(tiles).length() * 10.0) as usize + 1 && game.heard().arrivals == [agent]);
    }
}

#[test]
fn an_agent_follows_an_entity_until_that_is_gone() {
    let mut game = TestGame::drawn("......../........");
    let (hare, flag) = (game.send((3, 0), (7, 1), 3.0), game.world().spawn(Transform::from_xyz(0.0, 0.0, 0.0)).id());
    let hound = seeker(&mut game, Target::entity(hare));
    game.ticks(150);
    assert_eq!(game.get::<Position>(hound).cell(), Cell::new(7, 1));
    assert_eq!(game.heard().arrivals.iter().filter(|&&agent| agent == hound).count(), 1);
    game.world().entity_mut(hound).insert(Target::entity(flag));
    game.ticks(20);
    assert_eq!(game.get::<Journey>(hound).goal(), Some(Cell::new(0, 1)));
    game.world().despawn(flag);
    game.ticks(3);
    assert_eq!((game.state(hound), &game.heard().lost[..]), (AgentState::Idle, &[flag][..]));
}

#[test]
fn a_target_on_another_map_fails_until_it_comes_over() {
    let mut game = TestGame::drawn("....");
    let cellar = spawn_map(game.world(), &Drawing::drawn("...."));
    let rat = game.world().spawn((Agent::with_speed(1.0), Position::at(Cell::new(2, 0)), OnMap(cellar))).id();
    let barrel = game.world().spawn((Transform::default(), ChildOf(cellar))).id();
    let cats = [Target::entity(rat), Target::entity(barrel).within(5.0)].map(|target| seeker(&mut game, target));
    game.frames(60);
    assert_eq!((&game.heard().failures[..], game.heard().arrivals.len()), (&[NoRoute::NoWayToMap; 2][..], 0));
    game.world().entity_mut(rat).remove::<OnMap>();
    game.frames(60);
    assert_eq!(game.heard().arrivals, cats[..1]);
}

#[test]
fn a_destination_outlives_the_target_that_it_replaces() {
    for goal in [Cell::new(1, 0), Cell::new(5, 0)] {
        let mut game = TestGame::drawn("......");
        let agent = seeker(&mut game, Target::point(Vec2::new(80.0, 0.0)));
        game.tick();
        game.world().entity_mut(agent).insert(Destination::new(goal)).remove::<Target>();
        game.until_arrived(agent);
        assert_eq!(game.get::<Position>(agent).cell(), goal);
    }
}

#[test]
fn before_there_is_a_map_questions_are_refused_and_orders_say_why_they_wait() {
    let mut game = TestGame::drawn("..");
    let tilemap = game.tilemap;
    game.world().entity_mut(tilemap).remove::<NavTilemap>();
    let ask = |mut map: ResMut<NavMap>| {
        let expected = map.is_ready().then_some(true);
        assert_eq!(map.single_mut().ok().map(|map| map.can_reach(Cell::new(0, 0), Cell::new(1, 0))), expected);
    };
    game.app.add_systems(FixedUpdate, ask.before(NavSystems::Plan));
    let agent = game.world().spawn((Agent::with_speed(1.0), Destination::new(Cell::new(1, 0)))).id();
    game.frames(2);
    assert_eq!(game.state(agent), AgentState::NoMap);
    game.world().entity_mut(tilemap).insert(NavTilemap::default());
    game.world().run_schedule(PostStartup);
    assert!(game.map().is_ready());
    game.until_arrived(agent);
}

#[test]
fn an_agent_that_is_put_off_the_map_or_walled_in_is_told_where_it_was_moved() {
    let mut game = TestGame::drawn("...");
    game.world().spawn((Agent::with_speed(1.0), Transform::from_xyz(160.0, 0.0, 0.0)));
    game.frames(2);
    game.set((2, 0), '#');
    game.frames(2);
    assert_eq!(game.heard().displacements, [(10.0, 2), (2.0, 1)]);
}

#[test]
fn every_component_survives_reflection() {
    let mut game = TestGame::drawn("#..");
    let leader = game.send((1, 0), (2, 0), 1.0);
    let (kind, on) = (Kind::default().with('#', ground('~')), OnMap(game.tilemap));
    let extras = (Target::entity(leader), Follows::new(leader, Vec2::X), DesiredVelocity::default());
    game.world().spawn((Agent::with_speed(1.0), kind, on, extras));
    game.frames(2);
    let (world, mut seen) = (game.app.world(), 0);
    for registration in world.resource::<AppTypeRegistry>().read().iter() {
        let (Some(component), Some(from)) =
            (registration.data::<ReflectComponent>(), registration.data::<ReflectFromReflect>())
        else {
            continue;
        };
        let values = world.iter_entities().filter_map(|entity| component.reflect(entity));
        for value in values.filter(|value| value.reflect_type_path().starts_with("escort")).take(1) {
            assert_ne!(from.from_reflect(&*value.to_dynamic()).unwrap().reflect_partial_eq(value), Some(false));
            seen += 1;
        }
    }
    assert!(seen >= 13, "{seen}");
}

#[test]
fn stopping_within_a_radius_takes_the_cheapest_cell_on_the_map_as_it_stands() {
    let mut game = TestGame::drawn("....#../....#../....#../.......");
    let agent = seeker(&mut game, Target::point(Vec2::new(96.0, 48.0)).within(3.0));
    game.tick();
    assert_eq!(game.get::<Journey>(agent).goal(), Some(Cell::new(3, 0)));
    game.set((3, 0), '#');
    game.until_arrived(agent);
    assert_eq!(game.point(agent), Vec2::new(5.0, 2.0));
    game.world().entity_mut(agent).remove::<Target>();
    game.tick();
    assert_eq!(game.state(agent), AgentState::Idle);
}

#[test]
fn the_route_changes_when_it_is_found_redrawn_or_lost_and_not_by_walking() {
    let mut game = TestGame::drawn("S......G/......../........");
    game.walker(1.0);
    let counts = [None, Some((7, 2)), Some((5, 0)), Some((7, 0))].map(|wall| {
        if let Some(wall) = wall {
            game.set(wall, '#');
        }
        game.ticks(30);
        game.heard().changes
    });
    assert_eq!(counts, [1, 1, 2, 3]);
}

#[test]
fn a_body_that_takes_the_desired_velocity_arrives_in_the_time_that_its_ground_allows() {
    let mut game = TestGame::drawn(".~~./###./....");
    let coast = |mut bodies: Query<(&DesiredVelocity, &mut Transform)>| {
        bodies.iter_mut().for_each(|(velocity, mut body)| body.translation += velocity.0.extend(0.0) / 60.0);
    };
    game.app.add_systems(FixedUpdate, coast.after(NavSystems::Move));
    let body = (
        Agent { manual: true, ..Agent::with_speed(4.0) },
        Transform::from_xyz(0.0, 32.0, 0.0),
        DesiredVelocity::default(),
    );
    let agent = game.world().spawn((body, Destination::new(Cell::new(3, 2)))).id();
    let ticks = game.until_arrived(agent);
    assert!((150..175).contains(&ticks), "{ticks}");
    assert_eq!(game.get::<DesiredVelocity>(agent).0, Vec2::ZERO);
}
