use super::{scene::*, *};
use crate::nav::{Ground, Kind};

const RED: NavTeam = NavTeam(0);
const BLUE: NavTeam = NavTeam(1);

fn to(x: i32, y: i32) -> Destination {
    Destination::new(Cell::new(x, y))
}

#[test]
fn an_idle_enemy_in_a_corridor_is_never_shoved_and_a_friend_makes_way() {
    for (team, state, cell) in
        [(Some(BLUE), AgentState::Blocked, 9), (Some(RED), AgentState::Arrived, 19), (None, AgentState::Arrived, 19)]
    {
        let mut scene = Scene::drawn("..................../############.#######");
        let (idler, walker) = (scene.add((10, 0), ()), scene.add((0, 0), (RED, to(19, 0))));
        team.inspect(|&team| _ = scene.own(idler).insert(team));
        scene.rest(900);
        assert_eq!((scene.state(walker), scene.cell(walker).0), (state, cell), "{}", scene.picture());
        assert_eq!(scene.walked[0] == 0.0, team == Some(BLUE));
        if team == Some(BLUE) {
            assert_eq!(scene.game.get::<Journey>(walker).waits_for(), Some(idler));
            scene.own(idler).insert(RED);
            scene.rest(900);
            assert_eq!(scene.cell(walker), (19, 0));
        }
    }
}

#[test]
fn a_line_lets_its_friends_through_and_the_enemy_goes_round_or_is_blocked() {
    for (team, length, arrives) in [(RED, 9, true), (BLUE, 9, false), (BLUE, 8, true)] {
        let mut scene = Scene::open(24, 9);
        let line: Vec<_> = (0..length).map(|y| scene.add((12, y), (RED, to(12, y)))).collect();
        let walkers = [1, 2, 3].map(|y| scene.add((0, y), (team, to(23, y))));
        scene.rest(1500);
        for walker in walkers {
            let state = if arrives { AgentState::Arrived } else { AgentState::Blocked };
            assert_eq!((scene.state(walker), scene.cell(walker).0 > 12), (state, arrives), "{}", scene.picture());
        }
        assert!((0..).zip(line).all(|(y, soldier)| scene.cell(soldier) == (12, y)), "{}", scene.picture());
        assert_eq!(scene.walked[..length as usize].iter().all(|&walked| walked == 0.0), team == BLUE);
    }
}

#[test]
fn enemies_who_meet_in_a_corridor_both_stop_and_neither_backs_out_for_the_other() {
    let mut scene = Scene::drawn("..##########../............../..##########..");
    let pair = [scene.add((0, 1), (RED, to(13, 1))), scene.add((13, 1), (BLUE, to(0, 1)))];
    scene.rest(900);
    assert_eq!(pair.map(|own| scene.state(own)), [AgentState::Blocked; 2], "{}", scene.picture());
    assert!(scene.gap(pair[0], pair[1]) < 1.5 && scene.walked.iter().sum::<f32>() < 14.0, "{}", scene.picture());
}

#[test]
fn nobody_swerves_from_a_sentry_until_one_of_their_team_has_seen_him() {
    for (has_scout, solid) in
        [false, true].into_iter().flat_map(|has| [(has, Solid::default()), (has, Solid::holding_ground())])
    {
        let lane = ".".repeat(50);
        let mut scene = Scene::drawn(&format!("{lane}/.{}./{lane}", "#".repeat(48)));
        scene.add((44, 0), (BLUE, solid));
        scene.add((if has_scout { 48 } else { 20 }, if has_scout { 0 } else { 2 }), RED);
        let walker = scene.add((2, 0), (RED, to(49, 1)));
        scene.ticks(120);
        assert_eq!(scene.cell(walker).1, if has_scout { 2 } else { 0 }, "{}", scene.picture());
        scene.rest(2500);
        assert_eq!(scene.cell(walker), (49, 1));
        assert_eq!(scene.walked[2] > 110.0, !has_scout, "{:?}", scene.walked);
    }
}

#[test]
fn a_team_routes_through_a_wall_that_it_has_not_seen_and_still_meets_the_other_team() {
    let mut scene = Scene::drawn("..........#.../.###########../..............");
    let (wall, unaware) = (scene.game.tile(Cell::new(10, 0)), Kind::default().with('?', Ground::GRASS));
    scene.game.world().entity_mut(wall).insert(Terrain::from('?'));
    let sentry = scene.add((6, 2), BLUE);
    let scout = scene.add((0, 0), (RED, unaware.clone(), to(13, 0)));
    scene.ticks(90);
    assert_eq!(scene.cell(scout), (6, 0));
    let tilemap = scene.floors[0];
    let view = |scene: &mut Scene, x| {
        scene.game.map().get_mut(tilemap, &unaware).unwrap().grid().has_line_of_sight(Cell::new(6, 0), Cell::new(x, 0))
    };
    assert_eq!([10, 11].map(|x| view(&mut scene, x)), [true, false]);
    scene.game.world().entity_mut(wall).remove::<Terrain>();
    scene.rest(900);
    assert_eq!((scene.cell(scout), scene.game.get::<Journey>(scout).waits_for()), ((5, 2), Some(sentry)));
}

#[test]
fn two_teams_that_charge_each_other_fight_to_the_last_with_no_long_lull() {
    #[derive(Component, Default)]
    struct Side<const N: u8>;

    let mut scene = Scene::open(40, 20);
    let sets =
        [TargetSet::with::<Side<1>>(), TargetSet::with::<Side<0>>()].map(|set| scene.game.world().spawn(set).id());
    for cell in Cell::rectangle(Cell::new(0, 5), Cell::new(3, 14)) {
        scene.add(cell, (RED, Side::<0>, Target::entity(sets[0]).within(1.5)));
        scene.add((39 - cell.x, cell.y), (BLUE, Side::<1>, Target::entity(sets[1]).within(1.5)));
    }
    scene.ticks(300);
    for fallen in 0..40 {
        let is_in_touch = |scene: &Scene, blue| {
            let is_red = |agent: &&Entity| *scene.game.get::<NavTeam>(**agent) == RED;
            !is_red(&&blue) && scene.agents.iter().filter(is_red).any(|&red| scene.gap(red, blue) <= 2.0)
        };
        let victim = (0..120).find_map(|_| {
            scene.ticks(2);
            scene.agents.iter().position(|&agent| is_in_touch(&scene, agent))
        });
        let victim = victim.unwrap_or_else(|| panic!("a lull after {fallen}\n{}", scene.picture()));
        scene.game.world().despawn(scene.agents.remove(victim));
        scene.ticks(10);
    }
}
