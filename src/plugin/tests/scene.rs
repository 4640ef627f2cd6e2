//! A scene of solid agents on one or more floors, which is checked on every tick for overlaps, walls and jumps.

use std::fmt::Write;

use bevy::ecs::entity_disabling::Disabled;

use super::*;
use crate::nav::Kind;

pub(super) const SPEED: f32 = 4.0;

#[derive(Resource, Default)]
pub(super) struct Blockings(pub Vec<Entity>);

pub(super) struct Scene {
    pub game: TestGame,
    pub floors: Vec<Entity>,
    pub drawings: Vec<Drawing>,
    pub agents: Vec<Entity>,
    /// How far each agent has walked.
    pub walked: Vec<f32>,
}

impl Scene {
    pub fn open(width: usize, height: usize) -> Self {
        Self::new(vec![Drawing::open(width, height)])
    }

    /// Floors are split by spaces. The first two `S` are the ends of stairs, as are the next two, and an `x` has a penalty.
    pub fn drawn(floors: &str) -> Self {
        let mut scene = Self::new(floors.split(' ').map(Drawing::drawn).collect());
        let cells_of = |scene: &Self, symbol| {
            let cells = |drawing: &Drawing| {
                Cell::rectangle(
                    Cell::default(),
                    Cell::new(drawing.rows[0].len() as i32 - 1, drawing.rows.len() as i32 - 1),
                )
            };
            let on_floors = scene.drawings.iter().enumerate().map(|(floor, drawing)| {
                cells(drawing)
                    .filter(|cell| drawing.rows[cell.y as usize][cell.x as usize] == symbol)
                    .map(|cell| (floor, cell))
                    .collect::<Vec<_>>()
            });
            on_floors.collect::<Vec<_>>()
        };
        if let [below, above] = &cells_of(&scene, 'S')[..] {
            below.iter().zip(above).for_each(|(&from, &to)| scene.join(from, to));
        }
        for (_, cell) in cells_of(&scene, 'x').remove(0) {
            let tile = scene.game.tile(cell);
            scene.game.world().entity_mut(tile).insert(Penalty::cell(50.0));
        }
        scene
    }

    pub fn new(drawings: Vec<Drawing>) -> Self {
        let mut game = TestGame::new(drawings[0].clone());
        let mut floors = vec![game.tilemap];
        floors.extend(drawings[1..].iter().map(|drawing| spawn_map(game.world(), drawing)));
        game.app
            .init_resource::<Blockings>()
            .edit_schedule(FixedUpdate, |own| _ = own.set_executor(SingleThreadedExecutor::new()));
        game.app.add_observer(|event: On<Blocked>, mut blocked: ResMut<Blockings>| blocked.0.push(event.entity));
        Self { game, floors, drawings, agents: Vec::new(), walked: Vec::new() }
    }

    pub fn join(&mut self, from: (usize, Cell), to: (usize, Cell)) {
        let stairs = MapPortal::new((self.floors[from.0], from.1), (self.floors[to.0], to.1)).two_way();
        self.game.world().spawn(stairs);
    }

    /// Spawns a solid agent on the lowest floor.
    pub fn add(&mut self, at: impl Into<Cell>, more: impl Bundle) -> Entity {
        self.add_on(0, at, more)
    }

    pub fn add_on(&mut self, floor: usize, at: impl Into<Cell>, more: impl Bundle) -> Entity {
        let own = (Agent::with_speed(SPEED), Solid::default(), Position::at(at.into()), OnMap(self.floors[floor]));
        self.agents.push(self.game.world().spawn(own).insert(more).id());
        self.walked.push(0.0);
        self.agents[self.agents.len() - 1]
    }

    pub fn set_solid(&mut self, agent: Entity, is_solid: bool) {
        if !is_solid {
            self.own(agent).remove::<Solid>();
        }
    }

    pub fn to(&self, floor: usize, cell: impl Into<Cell>) -> Target {
        Target::cell(self.floors[floor], cell.into())
    }

    pub fn own(&mut self, agent: Entity) -> EntityWorldMut<'_> {
        self.game.world().entity_mut(agent)
    }

    pub fn floor(&self, agent: Entity) -> usize {
        self.floors.iter().position(|&floor| floor == self.game.get::<OnMap>(agent).0).unwrap()
    }

    pub fn cell(&self, agent: Entity) -> (i32, i32) {
        self.game.get::<Position>(agent).cell().into()
    }

    pub fn point(&self, agent: Entity) -> Vec2 {
        self.game.point(agent)
    }

    pub fn state(&self, agent: Entity) -> AgentState {
        self.game.state(agent)
    }

    pub fn size(&self, agent: Entity) -> f32 {
        self.game.app.world().get::<Kind>(agent).map_or(1, Kind::size) as f32
    }

    pub fn is_solid(&self, agent: Entity) -> bool {
        self.game.app.world().get_entity(agent).is_ok_and(|own| own.contains::<Solid>() && !own.contains::<Disabled>())
    }

    /// The distance between two agents' nearest cells.
    pub fn gap(&self, a: Entity, b: Entity) -> f32 {
        let apart = self.point(b) - self.point(a);
        (apart - (self.size(a) - 1.0)).max(-apart - (self.size(b) - 1.0)).max(Vec2::ZERO).length()
    }

    pub fn set(&mut self, floor: usize, cell: Cell, symbol: char) {
        self.drawings[floor].set(cell, symbol);
        self.game.tilemap = self.floors[floor];
        self.game.set(cell, symbol);
    }

    /// Returns whether anybody moved.
    pub fn tick(&mut self) -> bool {
        let exists = |index: &usize| self.game.app.world().get_entity(self.agents[*index]).is_ok();
        let before: Vec<_> =
            (0..self.agents.len()).filter(exists).map(|index| (index, self.point(self.agents[index]))).collect();
        let displacements = self.game.heard().displacements.len();
        self.game.world().resource_mut::<Time>().advance_by(Duration::from_secs(1) / 60);
        self.game.world().run_schedule(FixedUpdate);
        let (mut has_moved, is_displaced) = (false, self.game.heard().displacements.len() > displacements);
        for &(index, was) in &before {
            let (agent, position) = (self.agents[index], self.game.get::<Position>(self.agents[index]));
            let (now, floor) = (position.point(), self.floor(agent));
            has_moved |= now.distance(was) > 1e-5;
            assert!(
                self.drawings[floor].ground(Cell::containing(now)).is_open(),
                "{index} is in a wall\n{}",
                self.picture()
            );
            if !self.is_solid(agent) {
                continue;
            }
            let is_hop = position.previous == now && was != now;
            let longest = self.game.get::<Agent>(agent).speed / 60.0 * 2.001;
            assert!(
                is_hop || is_displaced || now.distance(position.previous) <= longest,
                "{index} jumped from {was}\n{}",
                self.picture()
            );
            self.walked[index] += if is_hop { 0.0 } else { now.distance(was) };
            for &other in
                self.agents[..index].iter().filter(|&&other| self.is_solid(other) && self.floor(other) == floor)
            {
                assert!(self.gap(agent, other) >= 0.6, "{index} is too near another\n{}", self.picture());
            }
        }
        has_moved
    }

    pub fn ticks(&mut self, count: usize) {
        (0..count).for_each(|_| _ = self.tick());
    }

    /// The tick after which nobody moved or was on the way for two seconds, unless that is more than `most`.
    pub fn rests(&mut self, most: usize) -> Option<usize> {
        let mut last = 0;
        (1..most + 120).find(|&tick| {
            let is_busy = |scene: &Self, agent| {
                use AgentState::{InPortal, Moving, Queuing, Waiting};
                scene
                    .game
                    .app
                    .world()
                    .get::<Journey>(agent)
                    .is_some_and(|own| matches!(own.state(), InPortal | Moving | Queuing | Waiting))
            };
            if self.tick() || self.agents.iter().any(|&agent| is_busy(self, agent)) {
                last = tick;
            }
            tick >= last + 120
        })?;
        Some(last)
    }

    #[track_caller]
    pub fn rest(&mut self, most: usize) -> usize {
        self.rests(most).unwrap_or_else(|| panic!("no rest\n{}", self.picture()))
    }

    pub fn picture(&self) -> String {
        let (mut drawings, mut text) = (self.drawings.clone(), String::new());
        for (&agent, letter) in self.agents.iter().zip(('A'..='Z').cycle()) {
            let Ok(own) = self.game.app.world().get_entity(agent) else { continue };
            let (floor, size) = (self.floor(agent), self.size(agent));
            let ground = drawings[floor].ground(self.cell(agent).into());
            let order = (own.get::<Target>(), own.get::<Destination>().map(|own| own.cell), own.get::<Follows>());
            let (state, point, solid) = (self.state(agent), self.point(agent), own.get::<Solid>());
            writeln!(
                text,
                "{letter} {agent} {state:?} at {floor} {point} on {ground:?}, size {size}, {solid:?}: {order:?}"
            )
            .unwrap();
            drawings[floor].set(self.cell(agent).into(), letter);
        }
        for drawing in &drawings {
            writeln!(text, "{:?} {:?}", drawing.movement, drawing.portals).unwrap();
            drawing.rows.iter().for_each(|row| writeln!(text, "{}", String::from_iter(row)).unwrap());
        }
        text
    }
}
