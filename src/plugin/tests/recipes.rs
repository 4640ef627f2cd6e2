//! The recipes of `docs/library.md` that no other test follows.

use std::any::TypeId;

use bevy::reflect::{GetPath, ReflectRef};

use super::*;
use crate::nav::{Ground, Question};

#[test]
fn a_system_moves_an_agent_with_the_frame_beside_its_transform() {
    let fly = |frame: MapFrame, mut agents: Query<(&Journey, &mut Transform)>| {
        for (journey, mut transform) in &mut agents {
            if let Some((next, to_world)) = journey.ahead().next().zip(frame.to_world()) {
                transform.translation =
                    transform.translation.move_towards(to_world.transform_point2(next.point).extend(0.0), 2.0);
            }
        }
    };
    let mut game = TestGame::drawn(".../.#.");
    game.app.add_systems(FixedUpdate, fly.after(NavSystems::Move));
    let agent =
        game.world().spawn((Agent { manual: true, ..Agent::with_speed(1.0) }, Destination::new(Cell::new(2, 1)))).id();
    game.until_arrived(agent);
    assert!(game.drawn_at(agent).distance(Vec2::new(32.0, 0.0)) < 4.0);
}

#[test]
fn a_paused_game_asks_previews_and_replans() {
    let mut game = TestGame::drawn("S.G/...");
    let agent = game.walker(1.0);
    replan(game.world());
    let (start, map) = (Cell::default(), game.map().into_inner().single_mut().unwrap());
    assert_eq!(map.cells_within(start, 1.0).len(), 3);
    assert_eq!(map.ask(&Question::new(start, [Cell::new(2, 0), Cell::new(0, 1)])).result.unwrap().cost(), 1.0);

    let mut preview = map.planner().clone();
    let twin = preview.add(start.centre());
    preview.order(twin, Destination::new(Cell::new(2, 0)));
    preview.set(Cell::new(1, 0), Ground::WALL);
    while !preview.is_settled() {
        preview.plan();
    }
    game.set((1, 0), '#');
    replan(game.world());
    assert_eq!(game.get::<Journey>(agent).route().unwrap().cost(), preview.trip(twin).route().unwrap().cost());
}

#[test]
fn the_plugin_runs_in_another_schedule() {
    let mut app = App::new();
    app.add_plugins(NavPlugin::in_schedule(Update)).init_resource::<Time>().init_resource::<Time<Fixed>>();
    spawn_map(app.world_mut(), &Drawing::drawn("..."));
    let agent = app.world_mut().spawn((Agent::with_speed(1.0), Destination::new(Cell::new(2, 0)))).id();
    app.world_mut().resource_mut::<Time>().advance_by(Duration::from_secs(1));
    app.update();
    assert_eq!(app.world().get::<Transform>(agent).unwrap().translation.x, 16.0);
}

#[test]
fn an_inspector_finds_components_and_settings() {
    let mut game = TestGame::drawn("SG");
    let agent = game.walker(3.0);
    let registry = game.world().resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let component = registry.get_type_data::<ReflectComponent>(TypeId::of::<Agent>()).unwrap();
    assert_eq!(component.reflect(game.world().entity(agent)).unwrap().path::<f32>("speed").ok(), Some(&3.0));
    assert!(registry.contains(TypeId::of::<NavSettings>()));
    assert!(
        matches!(NavSettings::default().reflect_ref(), ReflectRef::Struct(fields) if fields.field("algorithm").is_some())
    );
}

/// The example is compiled with the tests. Each step uses only earlier ones, so each step compiles too.
#[test]
fn the_tutorial_shows_the_code_of_its_example_and_no_step_needs_a_later_one() {
    let read = |path: &str| {
        std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap().replace('\r', "")
    };
    let (page, steps) = (read("docs/tutorial.md"), ["map", "cart", "walls", "status", "guards", "saving"]);
    assert!(page.contains(read("examples/tutorial/main.rs").split_once("\n\n").unwrap().1));
    let mut rest = page.as_str();
    for (index, step) in steps.iter().enumerate() {
        let code = read(&format!("examples/tutorial/{step}.rs"));
        rest = rest.split_once(&code).unwrap_or_else(|| panic!("the page lacks {step}.rs, or has it out of turn")).1;
        assert!(steps[index + 1..].iter().all(|later| !code.contains(&format!("{later}::"))), "{step}");
    }
}
