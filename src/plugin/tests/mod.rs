//! The real systems, ticked by hand with no window.
#![expect(clippy::float_cmp, reason = "these costs and places are exact")]

mod budget;
mod escorts;
mod formation;
mod groups;
mod kinds;
mod maps;
mod movement;
mod moving;
mod orders;
mod penalties;
mod queue;
mod random_scenes;
mod recipes;
mod rollbacks;
mod scene;
mod sight;
mod snapshots;
mod soak;
mod solid;
mod stairs;
mod targets;
mod teams;
mod tiles;

use std::time::Duration;

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;

use super::{agents::agent::SearchTrace, maps::tilemap::tile_pos, *};
use crate::nav::{
    Cell, NoRoute, Reason,
    testing::{Drawing, ground},
};

#[derive(Resource, Default)]
struct Heard {
    arrivals: Vec<Entity>,
    failures: Vec<NoRoute>,
    changes: usize,
    /// Targets and leaders.
    lost: Vec<Entity>,
    /// From and to, along `x`.
    displacements: Vec<(f32, i32)>,
    refusals: Vec<String>,
}

struct TestGame {
    app: App,
    drawing: Drawing,
    tilemap: Entity,
    /// The cells changed since the last tick.
    edited: Vec<Cell>,
}

/// A layer with no tile where the drawing has a space, and 16 units to a tile.
fn spawn_layer(world: &mut World, drawing: &Drawing) -> Entity {
    let size = TilemapSize::new(drawing.rows[0].len() as u32, drawing.rows.len() as u32);
    let mut storage = TileStorage::empty(size);
    for cell in Cell::rectangle(Cell::default(), Cell::new(size.x as i32 - 1, size.y as i32 - 1)) {
        let (place, symbol) = (tile_pos(cell, size), drawing.rows[cell.y as usize][cell.x as usize]);
        if symbol != ' ' {
            storage.set(&place, world.spawn((place, TileGround(ground(symbol)), Terrain::from(symbol))).id());
        }
    }
    world.spawn((storage, TilemapGridSize::new(16.0, 16.0), TilemapTileSize::new(16.0, 16.0))).id()
}

fn spawn_map(world: &mut World, drawing: &Drawing) -> Entity {
    let tilemap = spawn_layer(world, drawing);
    world.entity_mut(tilemap).insert(NavTilemap::new(drawing.movement, drawing.portals.clone())).id()
}

impl TestGame {
    fn drawn(picture: &str) -> Self {
        Self::new(Drawing::drawn(picture))
    }

    fn new(drawing: Drawing) -> Self {
        let mut app = App::new();
        app.add_plugins(NavPlugin::default())
            .init_resource::<Time>()
            .init_resource::<Time<Fixed>>()
            .init_resource::<Heard>();
        app.add_observer(|event: On<Arrived>, mut heard: ResMut<Heard>| heard.arrivals.push(event.entity));
        app.add_observer(|event: On<RouteFailed>, mut heard: ResMut<Heard>| heard.failures.push(event.reason));
        app.add_observer(|event: On<TargetLost>, mut heard: ResMut<Heard>| heard.lost.push(event.target));
        app.add_observer(|event: On<LeaderLost>, mut heard: ResMut<Heard>| heard.lost.push(event.leader));
        app.add_observer(|event: On<Displaced>, mut heard: ResMut<Heard>| {
            heard.displacements.push((event.from.x, event.to.x));
        });
        app.add_observer(|_: On<RouteChanged>, mut heard: ResMut<Heard>| heard.changes += 1);
        app.add_observer(|event: On<MapRefused>, mut heard: ResMut<Heard>| {
            heard.refusals.push(event.reason.to_string());
        });
        let tilemap = spawn_map(app.world_mut(), &drawing);
        Self { app, drawing, tilemap, edited: Vec::new() }
    }

    fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    fn send(&mut self, from: impl Into<Cell>, to: impl Into<Cell>, speed: f32) -> Entity {
        self.world().spawn((Agent::with_speed(speed), Position::at(from.into()), Destination::new(to.into()))).id()
    }

    /// Sends an agent from S to G.
    fn walker(&mut self, speed: f32) -> Entity {
        self.send(self.drawing.find('S'), self.drawing.find('G'), speed)
    }

    fn order(&mut self, agent: Entity, destination: Destination) {
        self.world().entity_mut(agent).insert(destination);
    }

    fn tile(&self, cell: Cell) -> Entity {
        let storage = self.get::<TileStorage>(self.tilemap);
        storage.get(&tile_pos(cell, storage.size)).unwrap()
    }

    fn set(&mut self, cell: impl Into<Cell>, symbol: char) {
        let cell = cell.into();
        self.drawing.set(cell, symbol);
        self.edited.push(cell);
        let tile = self.tile(cell);
        self.world().entity_mut(tile).insert((TileGround(ground(symbol)), Terrain::from(symbol)));
    }

    /// Adds empty rows at the top of a map.
    fn set_height(&mut self, tilemap: Entity, rows: u32) {
        let old = self.get::<TileStorage>(tilemap);
        let mut taller = TileStorage::empty(TilemapSize::new(old.size.x, rows));
        taller.iter_mut().zip(old.iter()).for_each(|(place, &tile)| *place = tile);
        self.world().entity_mut(tilemap).insert(taller);
    }

    fn get<T: Component>(&self, entity: Entity) -> &T {
        self.app.world().get(entity).unwrap()
    }

    fn point(&self, agent: Entity) -> Vec2 {
        self.get::<Position>(agent).point()
    }

    fn state(&self, agent: Entity) -> AgentState {
        self.get::<Journey>(agent).state()
    }

    fn map(&mut self) -> Mut<'_, NavMap> {
        self.world().resource_mut()
    }

    /// The oldest map's grid for the plain kind.
    fn plain(&mut self) -> &mut NavGrid {
        let map = self.map().into_inner();
        map.get_mut(map.tilemap(), &Kind::default()).unwrap()
    }

    /// The oldest map's grid, with `#` for a wall and `~` for dear ground.
    fn picture(&mut self) -> String {
        let map = self.plain();
        let symbol =
            |x, y| map.grid().ground(Cell::new(x, y)).cost().map_or('#', |cost| if cost > 1.0 { '~' } else { '.' });
        let row = |y| (0..map.grid().width() as i32).map(|x| symbol(x, y)).collect::<String>();
        (0..map.grid().height() as i32).map(row).collect::<Vec<_>>().join("/")
    }

    /// Ticks and draws, with no check against the drawing.
    fn frames(&mut self, count: usize) {
        for _ in 0..count {
            self.world().resource_mut::<Time>().advance_by(Duration::from_secs(1) / 60);
            self.world().run_schedule(FixedUpdate);
            self.world().run_schedule(PostUpdate);
        }
    }

    fn drawn_at(&self, agent: Entity) -> Vec2 {
        self.get::<Transform>(agent).translation.xy()
    }

    fn heard(&self) -> &Heard {
        self.app.world().resource()
    }

    fn stats(&self) -> NavStats {
        *self.app.world().resource()
    }

    fn settings(&mut self) -> Mut<'_, NavSettings> {
        self.world().resource_mut()
    }

    /// Runs one tick, and panics if anyone ends it in a wall or has moved against an arrow.
    fn tick(&mut self) {
        let world = self.app.world_mut();
        let before: Vec<_> = world.query::<(Entity, &Position)>().iter(world).map(|(agent, at)| (agent, *at)).collect();
        world.resource_mut::<Time>().advance_by(Duration::from_secs(1) / 60);
        world.run_schedule(FixedUpdate);

        let edited = std::mem::take(&mut self.edited);
        for (agent, was) in before {
            let now = self.get::<Position>(agent);
            let cell = Cell::containing(now.point());
            assert!(self.drawing.ground(cell).is_open(), "{agent} is in the wall at {cell}");
            // A step across a cell's edge may turn there, and an arrow may appear under someone.
            let within_cell = Cell::containing(was.point()) == cell && !edited.contains(&cell);
            let against = within_cell && self.drawing.is_against_arrow(cell, now.point() - now.previous);
            assert!(!against, "{agent} went against the arrow at {cell}: {was:?} to {now:?}");
        }
    }

    fn ticks(&mut self, count: usize) {
        (0..count).for_each(|_| self.tick());
    }

    /// Returns the number of ticks that it took.
    fn until_arrived(&mut self, agent: Entity) -> usize {
        let arrived = (1..=5000).find(|_| {
            self.tick();
            self.state(agent) == AgentState::Arrived
        });
        arrived.unwrap_or_else(|| panic!("{:?} at {}", self.state(agent), self.point(agent)))
    }
}
