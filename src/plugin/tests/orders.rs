use super::*;

fn seeker(stage: &mut Stage, target: Target) -> Entity {
    stage.world().spawn((Agent { radius: 0.0, ..Agent::with_speed(6.0) }, Position::at(Cell::default()), target)).id()
}

#[test]
fn an_agent_goes_straight_to_a_world_point_or_as_near_as_a_wall_allows() {
    for (world, tiles) in [((28.0, 12.0), (1.75, 0.25)), ((4.0, 14.0), (0.25, 0.125)), ((39.0, 16.0), (2.19, 0.0))] {
        let mut stage = Stage::drawn("...#/....");
        let agent = seeker(&mut stage, Target::point(world.into()));
        let ticks = stage.until_arrived(agent);
        assert!(stage.point(agent).distance(tiles.into()) < 1e-3, "{}", stage.point(agent));
        assert!(ticks <= (Vec2::from(tiles).length() * 10.0) as usize + 1 && stage.heard().arrivals == [agent]);
    }
}

#[test]
fn an_agent_follows_an_entity_until_that_is_gone() {
    let mut stage = Stage::drawn("......../........");
    let (hare, flag) = (stage.send((3, 0), (7, 1), 3.0), stage.world().spawn(Transform::from_xyz(0.0, 0.0, 0.0)).id());
    let hound = seeker(&mut stage, Target::entity(hare));
    stage.ticks(150);
    assert_eq!(stage.get::<Position>(hound).cell(), Cell::new(7, 1));
    stage.world().entity_mut(hound).insert(Target::entity(flag));
    stage.ticks(20);
    assert_eq!(stage.get::<Journey>(hound).goal(), Some(Cell::new(0, 1)));
    stage.world().despawn(flag);
    stage.tick();
    assert_eq!(stage.state(hound), AgentState::Idle);
}

#[test]
fn stopping_within_a_radius_takes_the_cheapest_cell_on_the_map_as_it_stands() {
    let mut stage = Stage::drawn("....#../....#../....#../.......");
    let agent = seeker(&mut stage, Target::point(Vec2::new(96.0, 48.0)).within(3.0));
    stage.tick();
    assert_eq!(stage.get::<Journey>(agent).goal(), Some(Cell::new(3, 0)));
    stage.set((3, 0), '#');
    stage.until_arrived(agent);
    assert_eq!(stage.point(agent), Vec2::new(5.0, 2.0));
    stage.world().entity_mut(agent).remove::<Target>();
    stage.tick();
    assert_eq!(stage.state(agent), AgentState::Idle);
}

#[test]
fn the_route_changes_when_it_is_found_redrawn_or_lost_and_not_by_walking() {
    let mut stage = Stage::drawn("S......G/......../........");
    stage.walker(1.0);
    let counts = [None, Some((7, 2)), Some((5, 0)), Some((7, 0))].map(|wall| {
        if let Some(wall) = wall {
            stage.set(wall, '#');
        }
        stage.ticks(30);
        stage.heard().changes
    });
    assert_eq!(counts, [1, 1, 2, 3]);
}

#[test]
fn a_body_that_takes_the_desired_velocity_arrives_in_the_time_that_its_ground_allows() {
    let mut stage = Stage::drawn(".~~./###./....");
    let coast = |mut bodies: Query<(&DesiredVelocity, &mut Transform)>| {
        bodies.iter_mut().for_each(|(velocity, mut body)| body.translation += velocity.0.extend(0.0) / 60.0);
    };
    stage.app.add_systems(FixedUpdate, coast.after(NavSystems::Move));
    let body = (
        Agent { manual: true, ..Agent::with_speed(4.0) },
        Transform::from_xyz(0.0, 32.0, 0.0),
        DesiredVelocity::default(),
    );
    let agent = stage.world().spawn((body, Destination::new(Cell::new(3, 2)))).id();
    let ticks = stage.until_arrived(agent);
    assert!((150..175).contains(&ticks), "{ticks}");
    assert_eq!(stage.get::<DesiredVelocity>(agent).0, Vec2::ZERO);
}
