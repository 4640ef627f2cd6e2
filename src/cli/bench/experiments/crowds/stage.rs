//! The real plugin on a real tilemap, ticked by hand.

use std::time::Duration;

use bevy::{
    ecs::schedule::SingleThreadedExecutor,
    prelude::*,
    tasks::{ComputeTaskPool, TaskPoolBuilder},
};
use bevy_ecs_tilemap::prelude::*;

use crate::{
    nav::{AgentId, Cell, Grid, Ground, Phase, Planner},
    plugin::{Agent, Destination, Link, NavMap, NavPlugin, NavTilemap, Position, Profile, TileGround, tile_pos},
};

pub(super) struct Stage {
    app: App,
    tiles: TileStorage,
    agents: Vec<Entity>,
}

impl Stage {
    pub fn new(grid: &Grid) -> Self {
        // With the calling thread, that makes two.
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(1).build());
        let mut app = App::new();
        app.edit_schedule(FixedUpdate, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
        app.add_plugins(NavPlugin::default()).init_resource::<Time>().init_resource::<Profile>();
        let mut tiles = TileStorage::empty(TilemapSize::new(grid.width(), grid.height()));
        for cell in Cell::rectangle(Cell::default(), Cell::new(grid.width() as i32 - 1, grid.height() as i32 - 1)) {
            let place = tile_pos(cell, tiles.size);
            tiles.set(&place, app.world_mut().spawn((place, TileGround(grid.ground(cell)))).id());
        }
        app.world_mut().spawn((tiles.clone(), NavTilemap::default()));
        Self { app, tiles, agents: Vec::new() }
    }

    pub fn planner(&self) -> &Planner {
        self.app.world().resource::<NavMap>().planner()
    }

    pub fn add(&mut self, cell: Cell, speed: f32) {
        self.agents.push(self.app.world_mut().spawn((Agent::with_speed(speed), Position::at(cell))).id());
    }

    pub fn id(&self, agent: usize) -> Option<AgentId> {
        let (world, entity) = (self.app.world(), self.agents[agent]);
        world.resource::<NavMap>().find(entity, world.get::<Link>(entity)?).map(|found| found.1)
    }

    pub fn order(&mut self, agent: usize, goal: Cell) {
        self.app.world_mut().entity_mut(self.agents[agent]).insert(Destination::new(goal));
    }

    pub fn set(&mut self, cell: Cell, ground: Ground) {
        if let Some(tile) = self.tiles.get(&tile_pos(cell, self.tiles.size)) {
            self.app.world_mut().entity_mut(tile).insert(TileGround(ground));
        }
    }

    pub fn tick(&mut self) {
        self.app.world_mut().resource_mut::<Time>().advance_by(Duration::from_secs(1) / 60);
        self.app.world_mut().run_schedule(FixedUpdate);
    }

    /// The time that each phase has taken since the last call.
    pub fn take_phases(&mut self) -> [Duration; Phase::ALL.len()] {
        std::mem::take(&mut *self.app.world_mut().resource_mut::<Profile>()).spent
    }
}
