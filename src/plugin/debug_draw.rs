//! Gizmos for the grids and the routes.

use bevy::{color::palettes::css, prelude::*};

use super::{Journey, MapFrame, Membership, NavMap, NavSystems, Position};
use crate::nav::{AgentState, Cell, Grid, Kind};

/// Draws each map's walls, costs, arrows, portals and penalties, each agent's line, and who waits for whom.
/// It needs the `debug_draw` feature.
#[derive(Default)]
#[non_exhaustive]
pub struct NavDebugPlugin;

/// What [`NavDebugPlugin`] draws. Change it through Bevy's `GizmoConfigStore`.
#[derive(GizmoConfigGroup, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct NavGizmos {
    /// The kind whose grid is drawn, if any. A kind that no agent uses has no grid.
    pub grid: Option<Kind>,
    /// Whether agents' lines are drawn.
    pub routes: bool,
    /// Whether an arrow leads from each solid agent that waits to the one that it waits for.
    pub waits: bool,
}

impl Default for NavGizmos {
    fn default() -> Self {
        Self { grid: Some(Kind::default()), routes: true, waits: true }
    }
}

impl Plugin for NavDebugPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<NavGizmos>()
            .add_systems(PostUpdate, draw.after(NavSystems::Draw).run_if(|map: Res<NavMap>| map.is_ready()));
    }
}

fn draw(
    mut gizmos: Gizmos<NavGizmos>,
    map: Res<NavMap>,
    frames: MapFrame,
    agents: Query<(Entity, &Membership, &Position, &Journey)>,
) {
    let shown = gizmos.config_ext.clone();
    let mut line = |tilemap, kind: &Kind, ends: [Vec2; 2], colour: Srgba| {
        if let Some(frame) = frames.of(tilemap) {
            let [from, to] = ends.map(|end| frame.to_world().transform_point2(end + kind.to_middle()));
            gizmos.line_2d(from, to, colour);
        }
    };
    for grid in map.grids().filter(|grid| Some(&grid.kind) == shown.grid.as_ref()) {
        draw_grid(grid.grid(), |ends, colour| line(grid.tilemap, &grid.kind, ends, colour));
    }
    for grid in map.grids().filter(|_| shown.grid.is_some()) {
        draw_penalties(grid.grid(), |ends| line(grid.tilemap, &grid.kind, ends, css::ORANGE_RED));
    }
    for (entity, membership, position, journey) in agents.iter().filter(|_| shown.routes) {
        let (Some((grid, _)), mut from) = (map.find(entity, membership), position.on_line) else { continue };
        for next in journey.ahead() {
            let ends = [std::mem::replace(&mut from, next.point), next.point];
            line(grid.tilemap, &grid.kind, ends, if next.hop { css::VIOLET } else { css::DEEP_PINK });
        }
    }
    let middle = |agent| {
        let (_, membership, position, _) = agents.get(agent).ok()?;
        map.find(agent, membership).map(|(grid, _)| (grid.tilemap, position.point() + grid.kind.to_middle()))
    };
    for (entity, _, _, journey) in agents.iter().filter(|_| shown.waits) {
        let Some(((tilemap, from), (_, to))) = journey.waits_for().and_then(|other| middle(entity).zip(middle(other)))
        else {
            continue;
        };
        let colour = if journey.state() == AgentState::Blocked { css::RED } else { css::GOLD };
        let back = (from - to).normalize_or_zero() * 0.25;
        for start in [from, to + back + back.perp() * 0.6, to + back - back.perp() * 0.6] {
            line(tilemap, &Kind::default(), [start, to], colour);
        }
    }
}

/// A cross on a wall, a dash on ground that is cheaper or dearer than grass, and a head on an arrow.
fn draw_grid(grid: &Grid, mut line: impl FnMut([Vec2; 2], Srgba)) {
    for cell in Cell::rectangle(Cell::default(), Cell::new(grid.width() as i32 - 1, grid.height() as i32 - 1)) {
        let (ground, at) = (grid.ground(cell), cell.centre());
        let mut stroke = |reach: Vec2, colour| line([at - reach, at + reach], colour);
        match ground.cost() {
            None => [0.3, -0.3].into_iter().for_each(|y| stroke(Vec2::new(0.3, y), css::RED)),
            Some(..1.0) => stroke(Vec2::X * 0.2, css::DEEP_SKY_BLUE),
            Some(cost) if cost > 1.0 => stroke(Vec2::X * 0.2, css::ORANGE),
            Some(_) => {}
        }
        if let Some(ahead) = ground.arrow().map(|arrow| arrow.vector() * 0.3) {
            for side in [ahead.perp(), -ahead.perp()] {
                line([at + side, at + ahead], css::ROYAL_BLUE);
            }
        }
    }
    for portal in grid.portals() {
        line([portal.from.centre(), portal.to.centre()], css::VIOLET);
    }
}

/// Draws a diamond on each penalised cell, larger for a higher penalty.
fn draw_penalties(grid: &Grid, mut line: impl FnMut([Vec2; 2])) {
    for cell in grid.penalised_cells() {
        let penalty = grid.penalty(cell) as f32;
        let reach = 0.1 + 0.4 * penalty / (penalty + 8.0);
        for way in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            line([way, way.perp()].map(|way| cell.centre() + way * reach));
        }
    }
}
