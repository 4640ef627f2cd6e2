//! Coins, dust, rocks and sparks.

use bevy::prelude::*;

use crate::{
    rules::{Incident, IncidentKind, Started},
    session::Session,
    view::{Canvas, Depth, FrameSystems, Picture, Screen, palette},
};

const MOST_PARTICLES: usize = 600;
/// A particle's life, in seconds of real time, so that effects play out in a paused game.
const LIFE: f32 = 0.7;
const CAPTION_LIFE: f32 = 1.8;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Effects>()
        .add_observer(launch)
        .add_observer(|_: On<Started>, mut effects: ResMut<Effects>| *effects = default())
        .add_systems(PostUpdate, draw.in_set(FrameSystems::Paint));
}

#[derive(Resource, Default)]
pub(super) struct Effects {
    particles: Vec<Particle>,
    /// Each caption's start time, position, text and colour.
    captions: Vec<(f32, Vec2, String, Color)>,
    pub cheer_until: f32,
}

struct Particle {
    picture: Picture,
    born: f32,
    from: Vec2,
    velocity: Vec2,
    gravity: f32,
}

fn launch(incident: On<Incident>, mut effects: ResMut<Effects>, time: Res<Time<Real>>, session: Res<Session>) {
    if session.is_seeking() {
        return;
    }
    let (now, at) = (time.elapsed_secs(), incident.1.centre());
    // The picture, how many, how fast they spread, how fast they rise, and gravity.
    let (picture, count, spread, rise, gravity) = match incident.0 {
        IncidentKind::Placed
        | IncidentKind::Removed
        | IncidentKind::GateSwung { .. }
        | IncidentKind::Cleared
        | IncidentKind::Departed { .. }
        | IncidentKind::Posted { .. }
        | IncidentKind::BandWoke => (Picture::DUST, 5, 1.0, 0.2, 0.0),
        IncidentKind::Spotted { .. } | IncidentKind::HeldUp { .. } => return,
        IncidentKind::Met { odds, .. } => {
            let colour = if odds.guards_win { palette::GREEN } else { palette::CORAL };
            effects.captions.push((now, at, odds.to_string(), colour));
            (Picture::SPARKLE, 5, 1.6, 1.0, 3.0)
        }
        IncidentKind::Smashed | IncidentKind::Forced { .. } => (Picture::DUST, 10, 1.8, 1.5, 5.0),
        IncidentKind::RocksFell => (Picture::ROCK, 4, 1.2, 3.0, 12.0),
        IncidentKind::Flooded => (Picture::DROP, 3, 0.8, 2.5, 9.0),
        IncidentKind::Hopped | IncidentKind::PlatePressed => (Picture::SPARKLE, 6, 1.3, 0.6, 0.0),
        IncidentKind::Overdue { .. } => {
            effects.captions.push((now, at, "Too late".to_owned(), palette::CORAL));
            (Picture::DUST, 10, 1.8, 1.5, 5.0)
        }
        IncidentKind::Robbed { .. } => {
            effects.captions.push((now, at, "-1 crate".to_owned(), palette::CORAL));
            (Picture::COIN, 5, 1.5, 3.0, 12.0)
        }
        IncidentKind::Delivered { crates, .. } => {
            effects.captions.push((now, at - Vec2::Y, format!("+{crates}"), palette::GOLD));
            effects.cheer_until = now + CAPTION_LIFE;
            (Picture::COIN, 14, 2.0, 5.0, 14.0)
        }
    };
    for index in 0..count.min(MOST_PARTICLES.saturating_sub(effects.particles.len())) {
        let outward = Vec2::from_angle(index as f32 * 2.4 + at.x + at.y * 3.0) * (0.6 + 0.2 * (index % 3) as f32);
        let velocity = outward * spread - Vec2::Y * rise;
        effects.particles.push(Particle { picture, born: now, from: at + outward * 0.25, velocity, gravity });
    }
}

fn draw(mut canvas: ResMut<Canvas>, mut effects: ResMut<Effects>, time: Res<Time<Real>>, screen: Res<State<Screen>>) {
    let now = time.elapsed_secs();
    effects.particles.retain(|particle| now - particle.born < LIFE);
    effects.captions.retain(|caption| now - caption.0 < CAPTION_LIFE && *screen != Screen::Title);
    for particle in &effects.particles {
        let age = now - particle.born;
        let at = particle.from + particle.velocity * age + Vec2::Y * particle.gravity * age * age / 2.0;
        canvas
            .picture(Depth::Air, at, particle.picture)
            .tinted(Color::WHITE.with_alpha((3.0 * (1.0 - age / LIFE)).min(1.0)));
    }
    for (born, at, words, colour) in &effects.captions {
        canvas.label(*at - Vec2::Y * (0.9 + (now - born) * 0.5), words, *colour);
    }
}
