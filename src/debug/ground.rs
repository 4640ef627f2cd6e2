//! The map as the searches see it: ground, regions and the heuristic.

use bevy::prelude::*;

use super::{
    Overlay,
    inspector::Selected,
    legend::{Legend, Mark},
    overlay::{Notes, is_on},
    pen::{Pen, bytes, ramp},
    subject::Subject,
};
use crate::{
    lab::estimates,
    nav::{Algorithm, Cell, Grid},
    plugin::{Journey, NavMap, NavSettings},
    view::{FrameSystems, Pointer, palette},
};

const SOLID: Color = Color::srgba(0.08, 0.04, 0.1, 0.9);
const CHEAP: Color = Color::srgba(0.35, 0.7, 1.0, 0.8);
const PLAIN: Color = Color::srgba(0.9, 0.9, 0.9, 0.7);
const DEAR: Color = Color::srgba(0.85, 0.35, 0.05, 0.85);
const NEAR: Color = Color::hsla(55.0, 1.0, 0.7, 0.92);
const FAR: Color = Color::hsla(265.0, 0.7, 0.3, 0.92);

pub(super) const LEGEND: Legend = &[
    (Mark::Fill, SOLID, "Solid"),
    (Mark::Fill, CHEAP, "Cheaper than grass"),
    (Mark::Fill, PLAIN, "Cost 1"),
    (Mark::Fill, DEAR, "Dearer"),
    (Mark::Arrow, palette::NAVY, "One-way"),
    (Mark::Arrow, palette::VIOLET, "A portal"),
    (Mark::Ring, palette::NAVY, "A penalty for bandits"),
];
pub(super) const HEAT_LEGEND: Legend = &[
    (Mark::Fill, NEAR, "Thought to be near"),
    (Mark::Fill, FAR, "Thought to be far"),
    (Mark::Diamond, palette::INK, "The goal"),
];
pub(super) const REGION_LEGEND: Legend = &[(Mark::Fill, SOLID, "In no region")];

pub(super) fn plugin(app: &mut App) {
    let systems = (
        draw_ground.run_if(is_on(Overlay::Ground)),
        draw_regions.run_if(is_on(Overlay::Regions)),
        draw_heuristic.run_if(is_on(Overlay::Heuristic)),
    );
    app.add_systems(PostUpdate, systems.in_set(FrameSystems::Paint));
}

fn cells(grid: &Grid) -> impl Iterator<Item = Cell> + use<> {
    Cell::rectangle(Cell::default(), Cell::new(grid.width() as i32 - 1, grid.height() as i32 - 1))
}

fn draw_ground(
    (mut pen, mut notes): (Pen, ResMut<Notes>),
    (mut subject, map, pointer): (Subject, Res<NavMap>, Res<Pointer>),
) {
    let (has_changed, Some(grid)) = (subject.has_changed(), subject.map().map(|map| map.grid())) else { return };
    if has_changed {
        let (solid, cheaper, dearer) = (bytes(SOLID), ramp(PLAIN, CHEAP), ramp(PLAIN, DEAR));
        let colour =
            |cost: f64| if cost < 1.0 { cheaper(2.0 - 2.0 * cost as f32) } else { dearer(1.25 - 1.25 / cost as f32) };
        pen.mix_wash(grid, cells(grid).map(|cell| (cell, grid.ground(cell).cost().map_or(solid, colour))));
    }
    pen.show_wash(Overlay::Ground);
    let open = pen.cells_in_close_up().filter(|&cell| grid.ground(cell).is_open()).map(|cell| cell.centre() + 0.5);
    pen.lines(
        open.flat_map(|corner| [[corner, corner - Vec2::X], [corner, corner - Vec2::Y]]),
        palette::INK.with_alpha(0.15),
    );
    for (cell, arrow) in
        pen.cells_in_close_up().filter_map(|cell| Some((cell, grid.ground(cell).arrow()?.vector() * 0.35)))
    {
        pen.arrow(cell.centre() - arrow, cell.centre() + arrow, palette::NAVY);
    }
    for portal in grid.portals() {
        pen.arrow(portal.from.centre(), portal.to.centre(), palette::VIOLET);
        if portal.two_way {
            pen.arrow(portal.to.centre(), portal.from.centre(), palette::VIOLET);
        }
    }
    // Only the bandits' grids have penalties, and those are shown whoever is selected.
    let penalty = |cell| map.grids().map(|kind| kind.grid().penalty(cell)).fold(0.0, f64::max);
    for cell in pen.cells_in_close_up().filter(|&cell| penalty(cell) > 0.0) {
        pen.ring(cell.centre(), 0.3, 16, palette::NAVY);
    }
    let describe = |cell| match (grid.ground(cell).cost(), penalty(cell)) {
        (None, _) => format!("{cell} is solid"),
        (Some(cost), 0.0) => format!("{cell} costs {cost:.2}"),
        (Some(cost), penalty) => format!("{cell} costs {cost:.2}, and bandits count {penalty:.2} more"),
    };
    notes.insert(
        Overlay::Ground,
        pointer.cell().map_or("Point at a cell for its cost.".to_owned(), describe) + &subject.note(),
    );
}

fn draw_regions(mut pen: Pen, mut notes: ResMut<Notes>, (mut subject, pointer): (Subject, Res<Pointer>)) {
    let (has_changed, Some(grid)) = (subject.has_changed(), subject.map().map(|map| map.grid())) else { return };
    if has_changed {
        let hues: Vec<_> =
            (0..64_u8).map(|index| bytes(Color::hsla(f32::from(index) * 137.5 % 360.0, 0.8, 0.6, 0.75))).collect();
        pen.mix_wash(
            grid,
            cells(grid).map(|cell| (cell, grid.region(cell).map_or(bytes(SOLID), |region| hues[region as usize % 64]))),
        );
    }
    pen.show_wash(Overlay::Regions);
    let under = pointer
        .cell()
        .and_then(|cell| grid.region(cell))
        .map(|region| format!("\nThis is region {region}."))
        .unwrap_or_default();
    notes.insert(Overlay::Regions, format!("One colour for each area that walls enclose. With no portal between two, a request is refused unsearched.{under}{}", subject.note()));
}

fn draw_heuristic(
    (mut pen, mut notes): (Pen, ResMut<Notes>),
    (mut subject, settings, pointer): (Subject, Res<NavSettings>, Res<Pointer>),
    journey: Option<Single<&Journey, With<Selected>>>,
    mut shown: Local<Option<(Cell, Algorithm, bool)>>,
) {
    let (has_changed, Some(grid)) = (subject.has_changed(), subject.map().map(|map| map.grid())) else { return };
    let Some(goal) = journey.and_then(|journey| journey.goal()).filter(|&goal| grid.contains(goal)) else {
        notes.insert(Overlay::Heuristic, "Click an agent that has a goal.".to_owned());
        return;
    };
    let (estimate, subject) =
        (estimates(grid, settings.algorithm, goal), (goal, settings.algorithm, grid.has_landmarks()));
    if shown.replace(subject) != Some(subject) || has_changed {
        let open: Vec<_> =
            cells(grid).filter(|&cell| grid.region(cell).is_some()).map(|cell| (cell, estimate(cell) as f32)).collect();
        // Landmarks put a sealed-off cell absurdly far away, which would flatten the scale.
        let joined = open.iter().filter(|(cell, _)| grid.region(*cell) == grid.region(goal));
        let (furthest, heat) = (joined.map(|cell| cell.1).fold(1.0, f32::max) * 1.2, ramp(NEAR, FAR));
        pen.mix_wash(grid, open.iter().map(|&(cell, left)| (cell, heat((left / furthest * 16.0).floor() / 16.0))));
    }
    pen.show_wash(Overlay::Heuristic);
    pen.ring(goal.centre(), 0.5, 4, palette::INK);
    let under = pointer
        .cell()
        .filter(|&cell| grid.ground(cell).is_open())
        .map(|cell| format!("\nFrom {cell}: at least {:.2}", estimate(cell)));
    let aid = if subject.1 == Algorithm::Auto && !subject.2 { ", while landmarks are measured" } else { "" };
    notes.insert(Overlay::Heuristic, format!("To {goal}{aid}{}", under.unwrap_or_default()));
}
