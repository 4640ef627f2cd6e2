//! What stands still: the King, depots, camps, portals, gates and the player's pieces.

use bevy::prelude::*;

use super::{danger::shade, effects::Effects, flicker, is_annotated};
use crate::{
    level::{Event, Look, Vehicle},
    nav::Cell,
    rules::{Band, Board, GateState, Mood, Piece, Run},
    view::{Canvas, Depth, FrameSystems, Picture, Pointer, palette},
};

pub(super) fn plugin(app: &mut App) {
    let systems = (
        draw_stony_ground,
        draw_places,
        draw_portals,
        draw_gates,
        draw_pieces,
        (explain_gates, explain_places).run_if(is_annotated),
    );
    app.add_systems(PostUpdate, systems.chain().in_set(FrameSystems::Paint));
}

fn draw_places(
    mut canvas: ResMut<Canvas>,
    run: Res<Run>,
    board: Res<Board>,
    time: Res<Time<Real>>,
    effects: Res<Effects>,
) {
    if let Some(king) = run.level.king {
        let cheers = time.elapsed_secs() < effects.cheer_until;
        let (picture, rate) = if cheers { (Picture::CHEERING_KING, 6.0) } else { (Picture::KING, 1.2) };
        // The King sits just behind his cell, so that a cart stops at his feet.
        canvas.picture(Depth::Standing, king.centre() - Vec2::Y * 0.9, picture.frame(flicker(&time, rate, 2)));
    }
    let depots = run
        .level
        .convoys
        .iter()
        .filter(|convoy| run.level.vehicle(convoy) != Vehicle::King)
        .map(|convoy| (convoy.depot, Picture::DEPOT));
    let camps = run.level.patrols.iter().map(|patrol| (patrol.stops[0], Picture::CAMP));
    let is_on_land = |place: &(Cell, Picture)| board.natural(place.0).look != Look::Water;
    for (cell, picture) in depots.chain(camps).filter(is_on_land) {
        // A tent stands back from its cell and lies under every figure, so that it hides nobody who waits there.
        canvas.picture(Depth::Flat, (cell.centre() - Vec2::new(1.0, 0.9)).max(Vec2::splat(-0.1)), picture).scaled(0.8);
    }
    for to in run.level.convoys.iter().filter_map(|convoy| convoy.to) {
        canvas.picture(Depth::Standing, to.centre() - Vec2::Y * 0.9, Picture::PAVILION);
    }
    for plate in run.level.events.iter().filter_map(Event::plate) {
        canvas.picture(Depth::Flat, plate.centre(), Picture::plate(run.pressed.contains(&plate)));
    }
}

fn explain_places(mut canvas: ResMut<Canvas>, run: Res<Run>, time: Res<Time<Virtual>>) {
    for (index, convoy) in run.level.convoys.iter().enumerate().filter(|_| time.is_paused()) {
        if let Some(to) = convoy.to {
            canvas.label(to.centre() - Vec2::Y * 1.6, (index + 1).to_string(), palette::of_convoy(index));
        }
    }
}

fn draw_stony_ground(mut canvas: ResMut<Canvas>, run: Res<Run>, board: Res<Board>, time: Res<Time<Virtual>>) {
    /// With more cells than this in view, the stones are too small to see.
    const MOST_CELLS: f32 = 12_000.0;
    let shown = canvas.visible;
    if shown.size().element_product() < MOST_CELLS && run.level.terrain.values().any(|terrain| terrain.stony) {
        let cells = Cell::rectangle(Cell::containing(shown.min), Cell::containing(shown.max));
        let (stony, clear): (Vec<_>, Vec<_>) =
            cells.filter(|&cell| board.tile(cell).ground.is_open()).partition(|&cell| board.is_stony(cell));
        // Where most ground is stony, highlight the cells that can be built on.
        if time.is_paused() && clear.len() < stony.len() / 2 {
            shade(
                &mut canvas,
                &clear.into_iter().collect(),
                Color::WHITE.with_alpha(0.15),
                Color::WHITE.with_alpha(0.7),
            );
        }
        for cell in stony {
            canvas.picture(
                Depth::Ground,
                cell.centre(),
                Picture::STONY.frame((cell.x * 5 + cell.y * cell.y) as usize % 3),
            );
        }
    }
}

fn draw_portals(mut canvas: ResMut<Canvas>, run: Res<Run>, board: Res<Board>, time: Res<Time<Real>>) {
    if let Some(stone) = board.lone_stone() {
        canvas.picture(Depth::Flat, stone.centre(), Picture::PORTAL).tinted(Color::WHITE.with_alpha(0.6));
        let reach = run.level.tuning.stone_reach as f32;
        let around =
            Cell::rectangle(Cell::containing(stone.centre() - reach), Cell::containing(stone.centre() + reach));
        let takes_one = |&cell: &Cell| {
            cell.centre().distance(stone.centre()) <= reach
                && board.tile(cell).ground.is_open()
                && !board.is_stony(cell)
        };
        shade(&mut canvas, &around.filter(takes_one).collect(), palette::VIOLET.with_alpha(0.2), palette::VIOLET);
    }
    for portal in board.portals() {
        let is_awake = [portal.from, portal.to].iter().all(|&end| board.tile(end).ground.is_open());
        for (end, is_way_in) in [(portal.from, true), (portal.to, portal.two_way)] {
            let picture = Picture::PORTAL.frame(if is_awake { flicker(&time, 8.0, 4) } else { 0 });
            let mark = canvas.picture(Depth::Flat, end.centre(), picture).scaled(if is_way_in { 1.0 } else { 0.75 });
            if !is_awake {
                mark.tinted(palette::BORDER.with_alpha(0.6));
            }
        }
    }
}

fn draw_gates(mut canvas: ResMut<Canvas>, board: Res<Board>, gates: Query<&GateState>) {
    for gate in &gates {
        let Cell { x, y } = gate.spec.at;
        let walls =
            |cells: [(i32, i32); 2]| cells.iter().filter(|&&cell| !board.natural(cell.into()).ground.is_open()).count();
        let picture = Picture::gate(walls([(x, y - 1), (x, y + 1)]) > walls([(x - 1, y), (x + 1, y)]), gate.open);
        canvas.picture(if gate.open { Depth::Flat } else { Depth::Standing }, gate.spec.at.centre(), picture);
    }
}

fn explain_gates(mut canvas: ResMut<Canvas>, run: Res<Run>, pointer: Res<Pointer>, gates: Query<&GateState>) {
    for gate in &gates {
        let (at, wait) = (gate.spec.at, run.until(gate.ready_at).ceil());
        let above = at.centre() - Vec2::Y * 0.7;
        let is_pointed = pointer.is_near(at.centre(), at.centre());
        if gate.open != gate.should_be_open {
            canvas.label(above, "shuts when clear", palette::CREAM);
        } else if gate.spec.cycle.is_some() && is_pointed {
            canvas.label(above, format!("{} in {wait}", if gate.open { "shuts" } else { "opens" }), palette::CREAM);
        } else if gate.spec.cycle.is_some() {
            canvas.picture(Depth::Air, at.centre() + 0.35, Picture::HOURGLASS);
        } else if gate.spec.locked {
            canvas.picture(Depth::Air, at.centre() + 0.35, Picture::PADLOCK);
        } else if wait > 0.0 {
            canvas.label(above, format!("ready in {wait}"), palette::MUTED);
        } else {
            canvas.bold_brackets(at, palette::GOLD);
        }
    }
}

fn draw_pieces(mut canvas: ResMut<Canvas>, board: Res<Board>, bands: Query<&Band>) {
    for (cell, piece) in board.pieces() {
        if piece == Piece::Barricade {
            let is_breaking =
                bands.iter().any(|band| matches!(band.mood, Mood::Breaking { piece, .. } if piece == cell));
            canvas.picture(
                Depth::Standing,
                cell.centre(),
                if is_breaking { Picture::SPLINTERS } else { Picture::BARRICADE },
            );
        } else {
            // Roads and signs are tiles, and would otherwise look like the level's own.
            canvas.brackets(Depth::Flat, [cell, cell], palette::NAVY);
        }
    }
}
