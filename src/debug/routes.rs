//! Where everyone is going, and the room that they keep.

use bevy::prelude::*;

use super::{
    Overlay,
    inspector::Selected,
    legend::{Legend, Mark},
    overlay::is_on,
    pen::Pen,
    subject::Subject,
};
use crate::{
    nav::{CLEARANCE, Kind},
    plugin::{Agent, Journey},
    view::{FrameSystems, Gait, palette},
};

/// The most routes that are drawn at once. More would be a tangle.
const MOST_ROUTES: usize = 100;
const SMOOTH: Color = Color::srgb(1.0, 0.15, 0.6);

pub(super) const LEGEND: Legend = &[
    (Mark::Line, palette::INK, "The route of cells"),
    (Mark::Line, SMOOTH, "The line that is walked"),
    (Mark::Diamond, palette::WHITE, "A waypoint"),
    (Mark::Line, palette::VIOLET, "A hop"),
];
pub(super) const FORMATION_LEGEND: Legend = &[
    (Mark::Line, palette::RED, "No line comes nearer"),
    (Mark::Ring, palette::WHITE, "An agent's own room"),
    (Mark::Diamond, palette::NAVY, "A place in formation"),
];

pub(super) fn plugin(app: &mut App) {
    let systems = (draw_routes.run_if(is_on(Overlay::Routes)), draw_formation.run_if(is_on(Overlay::Formation)));
    app.add_systems(PostUpdate, systems.in_set(FrameSystems::Paint));
}

fn draw_routes(
    mut pen: Pen,
    selected: Query<(&Gait, &Journey, Option<&Kind>), With<Selected>>,
    others: Query<(&Gait, &Journey, Option<&Kind>), Without<Selected>>,
) {
    let visible = pen.canvas.visible;
    let in_view = selected.iter().chain(others.iter().filter(|agent| visible.contains(agent.0.at)));
    for ((gait, journey, kind), route) in in_view.filter_map(|agent| Some((agent, agent.1.route()?))).take(MOST_ROUTES)
    {
        let to_middle = kind.map_or(0.0, Kind::to_middle);
        let cells: Vec<_> = route.cells().map(|place| place.centre() + to_middle).collect();
        pen.lines(cells.array_windows().copied().filter(|[from, to]| from.distance(*to) < 1.5), palette::INK);
        let mut from = gait.at;
        for next in journey.ahead() {
            let point = next.point + to_middle;
            pen.lines([[std::mem::replace(&mut from, point), point]], if next.hop { palette::VIOLET } else { SMOOTH });
            if pen.is_close_up() {
                pen.ring(point, 0.1, 4, palette::WHITE);
            }
        }
    }
}

fn draw_formation(mut pen: Pen, subject: Subject, agents: Query<(&Agent, &Gait, &Journey)>) {
    if !pen.is_close_up() {
        return;
    }
    let is_open = |cell| subject.map().is_some_and(|map| map.grid().ground(cell).is_open());
    for cell in pen.cells_in_close_up().filter(|&cell| is_open(cell)) {
        let (around, inset) = (cell.with_neighbours(), 0.5 - CLEARANCE);
        let towards = |side: usize| around[side % 8].centre() - cell.centre();
        for side in [0, 2, 4, 6] {
            let reach = |end: usize| towards(end) * if is_open(around[end % 8]) { 0.5 } else { inset };
            if !is_open(around[side]) {
                pen.path(
                    [side + 2, side + 6].map(|end| cell.centre() + towards(side) * inset + reach(end)),
                    palette::RED,
                );
            } else if is_open(around[(side + 2) % 8]) && !is_open(around[side + 1]) {
                let (corner, arc) = (cell.centre() + towards(side + 1) * 0.5, [side, side + 1, side + 2]);
                pen.path(arc.map(|way| corner - towards(way).normalize() * CLEARANCE), palette::RED);
            }
        }
    }
    for (agent, gait, journey) in &agents {
        pen.ring(gait.at, agent.personal_space, 16, palette::WHITE);
        if let Some(slot) = journey.record().slot {
            pen.ring(slot, 0.2, 4, palette::NAVY);
            pen.lines([[gait.at, slot]], palette::NAVY);
        }
    }
}
