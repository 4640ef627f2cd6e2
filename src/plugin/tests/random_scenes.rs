//! Scenes that mix every sort of order, size and edit. Each must come to rest, with every agent where its state says.

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg32;

use super::{scene::*, *};
use crate::nav::{Kind, Movement};

#[derive(Clone, Copy)]
enum Order {
    Idle,
    Cell(usize, Cell),
    /// Within this range of an agent.
    After(Entity, f32),
    Follow,
    /// One whose end is not checked, beyond its being a legal place to rest.
    Other,
}

struct RandomScene {
    scene: Scene,
    rng: Pcg32,
    orders: Vec<Order>,
    /// Whether agents are on teams, and their orders may be to march or to settle for the nearest.
    has_teams: bool,
}

impl RandomScene {
    fn new(seed: u64, has_teams: bool) -> Self {
        let mut rng = Pcg32::seed_from_u64(seed);
        let symbols = ["#", "###=:", "#", "######=:><^v"][seed as usize % 4];
        let floor = |_| {
            let (width, height) = (rng.random_range(4..14), rng.random_range(2..9));
            let mut drawing = Drawing::open(width, height);
            drawing.movement = if seed.is_multiple_of(3) { Movement::Four } else { Movement::Eight };
            let patches = width * height * rng.random_range(0..25) / 100;
            drawing.scatter(&mut rng, symbols, patches, 1);
            drawing.add_portals(&mut rng, usize::from(seed.is_multiple_of(7)));
            (0..2).for_each(|x| (0..2).for_each(|y| drawing.set(Cell::new(x, y), '.')));
            drawing
        };
        let drawings = (0..=usize::from(seed.is_multiple_of(5))).map(floor).collect();
        let mut own = Self { scene: Scene::new(drawings), rng, orders: Vec::new(), has_teams };
        for _ in 0..2 * (own.scene.floors.len() - 1) {
            let [from, to] = [0, 1].map(|floor| (floor, own.open_cell(floor)));
            own.scene.join(from, to);
        }
        let cells =
            own.scene.drawings.iter().flat_map(|drawing| drawing.rows.concat()).filter(|&symbol| symbol != '#').count();
        (0..own.rng.random_range(2..(cells / 6).clamp(3, 10))).for_each(|_| own.add_agent());
        own
    }

    fn open_cell(&mut self, floor: usize) -> Cell {
        let drawing = &self.scene.drawings[floor];
        drawing.grid().nearest_open(drawing.any_cell(&mut self.rng)).unwrap()
    }

    fn add_agent(&mut self) {
        let floor = self.rng.random_range(0..self.scene.floors.len());
        let (at, speed) = (self.open_cell(floor), *[SPEED, SPEED, 3.0, 6.0, 9.0].choose(&mut self.rng).unwrap());
        let agent =
            self.scene.add_on(floor, at, Agent { smooth: self.rng.random_ratio(5, 6), ..Agent::with_speed(speed) });
        match self.rng.random_range(0..12) {
            0 if self.scene.agents.len() == 1 => _ = self.scene.own(agent).insert(Kind::sized(2).unwrap()),
            1 => _ = self.scene.own(agent).insert(Solid::holding_ground()),
            2 => _ = self.scene.own(agent).remove::<Solid>(),
            _ => {}
        }
        if self.has_teams && self.rng.random_ratio(5, 6) {
            self.scene.own(agent).insert(NavTeam(self.rng.random_range(0..2)));
        }
        self.orders.push(Order::Idle);
        self.give_order(self.orders.len() - 1);
    }

    /// An agent goes after older ones only, since a ring of moving goals need never stand still.
    fn give_order(&mut self, index: usize) {
        let (agent, floor) = (self.scene.agents[index], self.rng.random_range(0..self.scene.floors.len()));
        let (own_floor, cell) = (self.scene.floor(agent), self.open_cell(floor));
        let (target, shared) = (self.scene.to(floor, cell), self.scene.to(0, (1, 1)));
        let older = self.scene.agents[..index].choose(&mut self.rng).copied();
        let place = Vec2::new(self.rng.random_range(-4..3) as f32, self.rng.random_range(-3..4) as f32) / 2.0;
        let is_leader = |other: Entity| self.scene.game.app.world().get::<Follows>(other).is_none();
        let leader =
            older.filter(|&other| is_leader(other) && self.scene.game.app.world().get::<Followers>(agent).is_none());
        let (choice, mut own) = (self.rng.random_range(0..14), self.scene.own(agent));
        own.remove::<Follows>();
        self.orders[index] = match (choice, older, leader) {
            (0, ..) => (own.remove::<(Target, Destination)>(), Order::Idle).1,
            (1, ..) if floor == own_floor && floor == 0 => {
                (own.insert(Destination { partial: true, ..Destination::new(cell) }), Order::Other).1
            }
            (2, Some(other), _) => (own.insert(Target::entity(other)), Order::After(other, 0.0)).1,
            (3, Some(other), _) => (own.insert(Target::entity(other).within(2.0)), Order::After(other, 2.0)).1,
            (4 | 5, _, Some(leader)) => (own.insert(Follows::new(leader, place)), Order::Follow).1,
            (6, ..) => (own.insert(shared), Order::Cell(0, Cell::new(1, 1))).1,
            (7, ..) => (own.insert(shared.spread_out()), Order::Other).1,
            (8, ..) => (own.insert(target.within(3.0).in_sight()), Order::Other).1,
            (9, ..) => (own.insert(target.flee(4.0)), Order::Other).1,
            (10, ..) if self.has_teams => (own.insert(shared.together().or_nearest()), Order::Other).1,
            (11, ..) if self.has_teams => {
                (own.insert(Itinerary::new([shared.or_nearest(), target.or_nearest()])), Order::Other).1
            }
            _ => (own.insert(target), Order::Cell(floor, cell)).1,
        };
    }

    fn meddle(&mut self) {
        for _ in 0..self.rng.random_range(0..5) {
            self.scene.ticks(self.rng.random_range(1..30));
            let floor = self.rng.random_range(0..self.scene.floors.len());
            let (cell, index) =
                (self.scene.drawings[floor].any_cell(&mut self.rng), self.rng.random_range(0..self.orders.len()));
            match self.rng.random_range(0..4) {
                0 | 1 if cell.x.max(cell.y) > 1 => {
                    self.scene.set(floor, cell, *['#', '#', '.', '~'].choose(&mut self.rng).unwrap());
                }
                _ => self.give_order(index),
            }
        }
    }

    /// Whether an agent's state is true of where it has come to rest.
    fn is_sound(&self, agent: Entity, order: Order) -> bool {
        let scene = &self.scene;
        let others = || {
            scene
                .agents
                .iter()
                .copied()
                .filter(|&other| other != agent && scene.is_solid(other) && scene.is_solid(agent))
        };
        // Somebody has the place, or stands between.
        let is_crowded_out = || {
            others().any(|other| scene.floor(other) != scene.floor(agent) || scene.gap(agent, other) < 3.0)
                || !scene.drawings[0].portals.is_empty()
        };
        match (scene.state(agent), order) {
            (AgentState::Idle, Order::Idle)
            | (AgentState::InFormation | AgentState::OutOfPlace, Order::Follow)
            | (AgentState::Arrived | AgentState::AsNearAsPossible, Order::Other) => true,
            (AgentState::Blocked, _) => {
                scene.game.app.world().resource::<Blockings>().0.contains(&agent) && others().count() > 0
            }
            (AgentState::NoRoute(_), Order::Cell(0, goal)) if scene.floors.len() == 1 && scene.size(agent) == 1.0 => {
                scene.drawings[0].cheapest(scene.cell(agent).into(), goal).is_err()
            }
            (AgentState::NoRoute(_), _) => !scene.game.heard().failures.is_empty(),
            (AgentState::Arrived, Order::Cell(floor, goal)) => {
                (scene.floor(agent), scene.cell(agent)) == (floor, goal.into()) || is_crowded_out()
            }
            (AgentState::Arrived, Order::After(other, range)) => {
                (scene.floor(agent) == scene.floor(other) && scene.gap(agent, other) <= range + 1.5) || is_crowded_out()
            }
            _ => false,
        }
    }
}

fn fault(seed: u64, has_teams: bool) -> Option<String> {
    let mut own = RandomScene::new(seed, has_teams);
    own.meddle();
    let fault = if own.scene.rests(30_000).is_some() {
        let mut agents = own.scene.agents.iter().zip(&own.orders);
        format!("agent {} is wrong", agents.position(|(&agent, &order)| !own.is_sound(agent, order))?)
    } else {
        "no rest".to_owned()
    };
    Some(format!("seed {seed}: {fault}\n{}", own.scene.picture()))
}

#[test]
fn random_scenes_come_to_rest_and_each_agent_is_where_its_state_says() {
    // Scenes in which agents keep moving each other's goals, or a map is nearly full, are too rare to leave to chance.
    let rare = [1040, 2379, 2615, 19_907, 26_170, 26_396, 28_085, 42_230, 63_180];
    if let Some(fault) = (0..300).chain(rare).find_map(|seed| fault(seed, false)) {
        panic!("{fault}");
    }
}

#[test]
fn random_scenes_with_two_teams_come_to_rest() {
    if let Some(fault) = (0..300).find_map(|seed| fault(seed, true)) {
        panic!("{fault}");
    }
}

#[test]
#[ignore = "takes a quarter of an hour"]
fn a_hundred_thousand_random_scenes_come_to_rest() {
    let faults: Vec<_> =
        (0..100_000).filter_map(|seed| fault(seed, seed % 11 < 4)).inspect(|fault| println!("{fault}")).collect();
    assert_eq!(faults.len(), 0);
}
