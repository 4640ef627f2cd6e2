//! Penalties on tiles and round entities, summed for each cell and handed to each kind's planner.

use std::collections::BTreeSet;

use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled},
    platform::collections::HashMap,
    prelude::*,
};
use bevy_ecs_tilemap::prelude::*;

use super::{grid::NavGrid, locator::Locator, map::NavMap, tilemap::LayerOf};
use crate::{
    nav::{Cell, Ground, Hazard},
    plugin::{OnMap, Position, snapshot::own_component},
};

pub(in crate::plugin) fn plugin(app: &mut App) {
    app.add_plugins(own_component::<Penalty>("penalty"))
        .add_observer(lift::<Remove, Penalty>)
        .add_observer(lift::<Add, Disabled>)
        .add_observer(|enabled: On<Remove, Disabled>, mut penalties: Query<&mut Penalty, Allow<Disabled>>| {
            penalties.get_mut(enabled.entity).into_iter().for_each(|mut penalty| penalty.set_changed());
        });
}

/// Penalties are summed as integers, with this many to a cost of 1, so that the order of adding does not matter.
const PARTS: f32 = 4096.0;
/// The furthest that a shape reaches from its middle, in tiles.
const WIDEST: f32 = 256.0;

/// What laying a penalty costs, in quarters of a node expanded: on any place, and at the edge of a patch, where the
/// jump tables must be worked out afresh.
const PLACE_WORK: u64 = 1;
const EDGE_WORK: u64 = 48;

/// Makes routes shun the cells round this entity, or this tile. It changes neither speed nor walls.
///
/// A route pays `cost` for each tile that it crosses there, on top of the ground's own. Penalties add up, and count
/// with the ground as at most 100. The shape is centred on the entity's cell, and follows the entity. It lies on the
/// map given by the [`OnMap`](crate::plugin::OnMap) or ancestors of the entity, or else on the oldest map.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[reflect(Component)]
#[non_exhaustive]
pub struct Penalty {
    /// The extra cost of each tile. Crossing a tile of grass costs 1.
    pub cost: f32,
    /// If set, only kinds that are [`fearing`](crate::nav::Kind::fearing) this pay.
    pub hazard: Option<Hazard>,
    reach: Vec2,
    is_round: bool,
}

impl Penalty {
    /// A penalty on the entity's own cell.
    pub fn cell(cost: f32) -> Self {
        Self::rectangle(Vec2::ZERO, cost)
    }

    /// A penalty on the cells whose centres are within this many tiles, up to 256.
    pub fn circle(radius: f32, cost: f32) -> Self {
        Self { is_round: true, ..Self::rectangle(Vec2::splat(radius), cost) }
    }

    /// A penalty on the cells whose centres are within this many tiles along each axis, up to 256.
    pub fn rectangle(reach: Vec2, cost: f32) -> Self {
        Self { cost, hazard: None, reach, is_round: false }
    }

    /// The same penalty, for only the kinds that fear this hazard.
    #[must_use]
    pub fn of(self, hazard: impl Into<Hazard>) -> Self {
        Self { hazard: Some(hazard.into()), ..self }
    }

    fn cells(self, middle: Cell) -> impl Iterator<Item = Cell> {
        let reach = self.reach.max(Vec2::ZERO).min(Vec2::splat(WIDEST));
        let corner = |sign: i32| {
            Cell::new(middle.x.saturating_add(sign * reach.x as i32), middle.y.saturating_add(sign * reach.y as i32))
        };
        Cell::rectangle(corner(-1), corner(1))
            .filter(move |cell| !self.is_round || cell.centre().distance(middle.centre()) <= reach.x)
    }
}

/// A penalty as it was last added to the sums.
#[derive(Clone, Copy, PartialEq)]
struct Laid {
    penalty: Penalty,
    tilemap: Entity,
    middle: Cell,
}

/// The penalties summed for each cell. They follow from the world's components, so a snapshot leaves them out.
#[derive(Default)]
pub(in crate::plugin) struct Penalties {
    laid: EntityHashMap<Laid>,
    sums: HashMap<(Entity, Cell, Option<Hazard>), i64>,
    /// The cells whose new sums have yet to be given to the planners.
    changed: Vec<(Entity, Cell)>,
    /// The maps and their heights, which a tile's cell depends on, when tiles were last read.
    maps: Vec<(Entity, u32)>,
}

impl Penalties {
    fn replace(&mut self, entity: Entity, new: Option<Laid>) {
        if self.laid.get(&entity) == new.as_ref() {
            return;
        }
        let old = self.laid.remove(&entity);
        self.laid.extend(new.map(|new| (entity, new)));
        for (Laid { penalty, tilemap, middle }, sign) in
            [(old, -1), (new, 1)].into_iter().filter_map(|(laid, sign)| Some((laid?, sign)))
        {
            let parts = (penalty.cost.clamp(0.0, *Ground::COSTS.end() as f32) * PARTS) as i64;
            for cell in penalty.cells(middle) {
                let key = (tilemap, cell, penalty.hazard);
                let sum = self.sums.remove(&key).unwrap_or(0) + sign * parts;
                self.sums.extend((sum != 0).then_some((key, sum)));
                self.changed.push((tilemap, cell));
            }
        }
    }

    /// The places of a grid that have a penalty, or should have.
    fn places_on(&self, grid: &NavGrid) -> Vec<Cell> {
        let summed = self.sums.keys().filter(|key| key.0 == grid.tilemap).flat_map(|key| grid.kind.places_over(key.1));
        summed.chain(grid.grid().penalised_cells()).collect()
    }

    /// Sets every penalty on a new grid.
    pub fn lay_all(&self, grid: &mut NavGrid) {
        self.queue(grid, self.places_on(grid));
        self.lay(grid, u64::MAX);
    }

    /// A wide walker pays the highest penalty of the cells that it covers.
    fn penalty_at(&self, grid: &NavGrid, place: Cell) -> f64 {
        let sum = |cell| {
            let hazards = grid.kind.fears.iter().copied().map(Some).chain([None]);
            hazards.filter_map(|hazard| self.sums.get(&(grid.tilemap, cell, hazard))).sum::<i64>()
        };
        grid.kind.cells_under(place).map(sum).max().unwrap_or(0) as f64 / f64::from(PARTS)
    }

    /// Queues those of these places whose penalty on the grid is out of date.
    fn queue(&self, grid: &mut NavGrid, mut places: Vec<Cell>) {
        places.retain(|&place| !grid.grid().has_penalty(place, self.penalty_at(grid, place)));
        grid.unlaid.places.extend(places.into_iter().map(|place| (place.y, place.x)));
    }

    /// Lays the queued penalties until `budget`, in nodes expanded, is spent. Returns the work done.
    fn lay(&self, grid: &mut NavGrid, budget: u64) -> u64 {
        let Unlaid { places, next } = &grid.unlaid;
        let (mut laid, mut work) = (Vec::<(Cell, f64)>::new(), 0);
        for &(y, x) in places.range(next..).chain(places.range(..next)) {
            if work / 4 >= budget {
                break;
            }
            let (place, penalty) = (Cell::new(x, y), self.penalty_at(grid, Cell::new(x, y)));
            work += if laid.last() == Some(&(Cell::new(x - 1, y), penalty)) { PLACE_WORK } else { 2 * EDGE_WORK };
            laid.push((place, penalty));
        }
        for (place, _) in &laid {
            grid.unlaid.places.remove(&(place.y, place.x));
            grid.unlaid.next = (place.y, place.x);
        }
        grid.planner.set_penalties(laid);
        work / 4
    }
}

/// The places of one grid, as a row and a column, whose new penalties wait for the budget.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(in crate::plugin) struct Unlaid {
    places: BTreeSet<(i32, i32)>,
    /// Where laying goes on, so that the top of a busy map cannot take the whole budget.
    next: (i32, i32),
}

fn lift<E: EntityEvent, C: Component>(event: On<E, C>, mut map: ResMut<NavMap>) {
    map.penalties.replace(event.event_target(), None);
}

/// Leaves out the tiles that lie where they did, of which there may be very many.
type MayHaveChanged =
    Or<(Changed<Penalty>, Changed<TilePos>, Changed<TilemapId>, Without<TilePos>, With<OnMap>, With<Position>)>;

pub(in crate::plugin) fn lay_penalties(
    map: ResMut<NavMap>,
    locator: Locator,
    (all, changed): (Query<(Entity, &Penalty)>, Query<(Entity, &Penalty), MayHaveChanged>),
    moved_layers: Query<(), Changed<LayerOf>>,
) {
    let (oldest, map) = (map.tilemap(), map.into_inner());
    let maps = || map.maps.iter().map(|map| (map.tilemap, map.tiles.size.y));
    let is_remapped = !(maps().eq(map.penalties.maps.iter().copied()) && moved_layers.is_empty());
    if is_remapped {
        map.penalties.maps = maps().collect();
    }
    for (entity, &penalty) in changed.iter().chain(all.iter().take_while(|_| is_remapped)) {
        let tilemap = locator.map_of(entity, oldest).unwrap_or(oldest);
        let middle = locator.middle_of(entity, tilemap).map(Cell::containing);
        map.penalties.replace(entity, middle.map(|middle| Laid { penalty, tilemap, middle }));
    }
    let changed = std::mem::take(&mut map.penalties.changed);
    let (for_agents, for_questions) = (map.grids.iter_mut().flatten(), map.asked.iter_mut());
    for (grid, is_budgeted) in for_agents.map(|grid| (grid, true)).chain(for_questions.map(|grid| (grid, false))) {
        let places = if std::mem::replace(&mut grid.has_penalties_laid, true) {
            let own = changed.iter().filter(|cell| cell.0 == grid.tilemap);
            own.flat_map(|cell| grid.kind.places_over(cell.1)).collect()
        } else {
            map.penalties.places_on(grid)
        };
        map.penalties.queue(grid, places);
        if grid.unlaid.places.is_empty() {
            continue;
        }
        // A map's first penalties are a part of reading the map.
        if is_budgeted && grid.planner.passes() > 0 {
            map.budget.charge(map.penalties.lay(grid, map.budget.before_planning() / 2 + 1));
        } else {
            map.penalties.lay(grid, u64::MAX);
        }
    }
}
