//! The real plugin on a real tilemap, ticked by hand.

use std::time::{Duration, Instant};

use bevy::{
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
    tasks::{ComputeTaskPool, TaskPoolBuilder},
};
use bevy_ecs_tilemap::prelude::*;

use crate::{
    nav::{AgentId, Cell, Grid, Ground, Phase, Planner},
    plugin::{
        Agent, AgentState, Destination, Journey, Membership, NavMap, NavPlugin, NavTilemap, Position, Profile,
        TileGround, tile_pos,
    },
};

pub(super) struct CrowdWorld {
    app: App,
    /// The first map, and its tiles.
    pub tilemap: Entity,
    tiles: TileStorage,
    agents: Vec<Entity>,
}

impl CrowdWorld {
    pub fn new(grid: &Grid) -> Self {
        // One pool thread and the calling thread make the two threads of the benchmark.
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(1).build());
        let mut app = App::new();
        for label in [FixedUpdate.intern(), PostUpdate.intern()] {
            app.edit_schedule(label, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
        }
        app.add_plugins(NavPlugin::default())
            .init_resource::<Time>()
            .init_resource::<Time<Fixed>>()
            .init_resource::<Profile>();
        let (tilemap, tiles) = spawn_map(app.world_mut(), grid);
        Self { app, tilemap, tiles, agents: Vec::new() }
    }

    pub fn add_map(&mut self, grid: &Grid) -> Entity {
        spawn_map(self.ecs(), grid).0
    }

    pub fn ecs(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn planner(&self) -> &Planner {
        self.app.world().resource::<NavMap>().grids().next().expect("the world has a map").planner()
    }

    pub fn add(&mut self, cell: Cell, speed: f32) {
        self.agents.push(self.app.world_mut().spawn((Agent::with_speed(speed), Position::at(cell))).id());
    }

    pub fn id(&self, agent: usize) -> Option<AgentId> {
        let (world, entity) = (self.app.world(), self.agents[agent]);
        world.resource::<NavMap>().find(entity, world.get::<Membership>(entity)?).map(|found| found.1)
    }

    /// The agents that are not moving, with their states, by their numbers, which are also their ids in the planner.
    pub fn those_not_walking(&mut self) -> Vec<(usize, AgentState)> {
        let mut journeys = self.app.world_mut().query::<(Entity, &Membership, &Journey)>();
        let (world, map) = (self.app.world(), self.app.world().resource::<NavMap>());
        let stopped = journeys.iter(world).filter(|agent| agent.2.state() != AgentState::Moving);
        let mut all: Vec<_> = stopped
            .filter_map(|(entity, membership, journey)| {
                Some((map.find(entity, membership)?.1.index(), journey.state()))
            })
            .collect();
        all.sort_unstable_by_key(|agent| agent.0);
        all
    }

    pub fn order(&mut self, agent: usize, goal: Cell) {
        self.app.world_mut().entity_mut(self.agents[agent]).insert(Destination::new(goal));
    }

    pub fn agent(&self, agent: usize) -> EntityRef<'_> {
        self.app.world().entity(self.agents[agent])
    }

    pub fn insert(&mut self, agent: usize, components: impl Bundle) {
        self.app.world_mut().entity_mut(self.agents[agent]).insert(components);
    }

    pub fn spawn(&mut self, components: impl Bundle) -> Entity {
        self.app.world_mut().spawn(components).id()
    }

    /// Ticks until every route is exact and the landmarks are measured.
    pub fn settle(&mut self) {
        self.tick();
        while !(self.planner().is_settled() && self.planner().grid().has_landmarks()) {
            self.tick();
        }
        self.take_phases();
    }

    pub fn set(&mut self, cell: Cell, ground: Ground) {
        if let Some(tile) = self.tiles.get(&tile_pos(cell, self.tiles.size)) {
            self.app.world_mut().entity_mut(tile).insert(TileGround(ground));
        }
    }

    pub fn tick(&mut self) {
        self.app.world_mut().resource_mut::<Time>().advance_by(Duration::from_secs(1) / 60);
        self.app.world_mut().run_schedule(FixedUpdate);
        self.app.world_mut().run_schedule(PostUpdate);
    }

    /// Plays a tick, and returns the milliseconds that it took.
    pub fn timed_tick(&mut self) -> f64 {
        let began = Instant::now();
        self.tick();
        began.elapsed().as_secs_f64() * 1e3
    }

    /// The time that each phase has taken since the last call.
    pub fn take_phases(&mut self) -> [Duration; Phase::ALL.len()] {
        std::mem::take(&mut *self.app.world_mut().resource_mut::<Profile>()).spent
    }
}

fn spawn_map(world: &mut World, grid: &Grid) -> (Entity, TileStorage) {
    let mut tiles = TileStorage::empty(TilemapSize::new(grid.width(), grid.height()));
    for cell in Cell::rectangle(Cell::default(), Cell::new(grid.width() as i32 - 1, grid.height() as i32 - 1)) {
        let place = tile_pos(cell, tiles.size);
        tiles.set(&place, world.spawn((place, TileGround(grid.ground(cell)))).id());
    }
    let shape = (TilemapGridSize::new(16.0, 16.0), TilemapTileSize::new(16.0, 16.0));
    (world.spawn((tiles.clone(), shape, NavTilemap::default())).id(), tiles)
}
