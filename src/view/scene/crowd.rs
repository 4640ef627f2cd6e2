//! A crowd's goals and, from too far to make out its travellers, the streams that they form.

use bevy::prelude::*;

use crate::{
    plugin::{NavMap, Position},
    rules::{CrowdState, Started, Traveller},
    view::{
        Canvas, Depth, FrameSystems, Viewport, Wash,
        palette::{self, GOALS},
    },
};

/// Below this many pixels to a tile, or with more travellers than this in view, they are drawn as streams.
const LEAST_TILE: f32 = 6.0;
const MOST_FIGURES: usize = 6000;
/// The ticks that a traveller's trail takes to fade to a third.
const FADE_TICKS: f32 = 60.0;
/// A stream is at least this many pixels wide.
const LEAST_WIDTH: f32 = 2.0;
/// The brightness of a traveller with a goal of its own, relative to one bound for a shared goal.
const LONE_WEIGHT: f32 = 0.1;
/// The backdrop of the streams. The map shows through far more than the alpha suggests.
const DUSK: Vec4 = Vec4::new(0.08, 0.07, 0.14, 0.92);

/// How many travellers have lately been in a square: for each shared goal's colour, and then for all other goals.
type Density = [f32; GOALS.len() + 1];

pub(super) fn plugin(app: &mut App) {
    let has_crowd = resource_exists::<CrowdState>;
    app.init_resource::<Streams>()
        .add_observer(|_: On<Started>, mut streams: ResMut<Streams>| *streams = default())
        .add_systems(PostUpdate, choose_view.before(FrameSystems::Paint).before(super::units::follow).run_if(has_crowd))
        .add_systems(PostUpdate, (draw_streams, draw_goals).in_set(FrameSystems::Paint).run_if(has_crowd));
}

#[derive(Resource, Default)]
pub(super) struct Streams {
    /// Whether streams are drawn in place of the travellers' figures.
    pub are_shown: bool,
    /// For each square of cells, in reading order.
    densities: Vec<Density>,
    /// The planning pass that the densities are up to date with.
    pass: u64,
}

fn choose_view(
    mut streams: ResMut<Streams>,
    (viewport, canvas): (Res<Viewport>, Res<Canvas>),
    travellers: Query<&Position, With<Traveller>>,
) {
    let mut in_view = travellers.iter().filter(|at| canvas.visible.contains(at.point()));
    // The margin keeps a crowd at the limit from flickering between figures and streams.
    let most = if streams.are_shown { MOST_FIGURES * 3 / 4 } else { MOST_FIGURES };
    streams.are_shown = viewport.tile() < LEAST_TILE || in_view.nth(most).is_some();
    if !streams.are_shown {
        streams.densities.clear();
    }
}

fn draw_streams(
    (mut streams, map, viewport): (ResMut<Streams>, Res<NavMap>, Res<Viewport>),
    (mut canvas, mut wash): (ResMut<Canvas>, Wash),
    travellers: Query<(&Traveller, &Position)>,
) {
    let Some(map) = map.single().ok().filter(|_| streams.are_shown && !travellers.is_empty()) else { return };
    let (grid, pass, side) = (map.grid(), map.planner().stats().passes, (LEAST_WIDTH / viewport.tile()).ceil() as u32);
    let size = UVec2::new(grid.width(), grid.height()).map(|cells| cells.div_ceil(side));
    let count = size.element_product() as usize;
    let ticks = if streams.densities.len() == count { pass.wrapping_sub(streams.pass) } else { u64::MAX };
    if ticks > 0 {
        let kept = (-(ticks as f32) / FADE_TICKS).exp();
        streams.pass = pass;
        streams.densities.resize(count, default());
        // The minimum keeps a density from fading into subnormal floats, which are slow.
        streams.densities.as_flattened_mut().iter_mut().for_each(|density| *density = (*density * kept).max(1e-6));
        for (traveller, at) in &travellers {
            let square = (at.on_line() + 0.5).as_uvec2() / side;
            let (colour, weight) =
                traveller.goal.map_or((GOALS.len(), LONE_WEIGHT), |goal| (usize::from(goal) % GOALS.len(), 1.0));
            if let Some(density) = streams.densities.get_mut((square.y * size.x + square.x) as usize) {
                density[colour] += weight * (1.0 - kept);
            }
        }
        // A larger crowd is dimmed, so that its roads still stand out from its fields.
        let half_bright = (travellers.iter().len() as f32 / count as f32).max(0.08);
        let colours: Vec<_> = GOALS.iter().chain([&palette::MUTED]).map(|colour| colour.to_srgba().to_vec4()).collect();
        wash.paint(size, streams.densities.iter().map(|density| pixel(density, &colours, half_bright)).collect());
    }
    canvas.wash(&wash, size * side, 0);
}

/// A square's pixel, in its commonest colour, since a mixture would make every busy road grey.
fn pixel(density: &Density, colours: &[Vec4], half_bright: f32) -> [u8; 4] {
    let (all, commonest) =
        (density.iter().sum::<f32>(), (0..density.len()).max_by_key(|&colour| density[colour].to_bits()));
    (DUSK.lerp(colours[commonest.unwrap_or(0)], all / (all + half_bright)) * 255.0).to_array().map(|part| part as u8)
}

fn draw_goals(mut canvas: ResMut<Canvas>, (crowd, viewport): (Res<CrowdState>, Res<Viewport>)) {
    let scale = (18.0 / viewport.tile()).max(1.0);
    for (goal, &colour) in crowd.shared_goals.iter().zip(GOALS.iter().cycle()) {
        for (depth, side, colour) in
            [(Depth::Flat, 1.0, palette::INK), (Depth::TrailRim, 0.8, palette::WHITE), (Depth::Trail, 0.6, colour)]
        {
            canvas.block(depth, goal.centre(), Vec2::splat(side * scale), colour).turned(std::f32::consts::FRAC_PI_4);
        }
    }
}
