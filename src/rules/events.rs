//! What the level does to the map by itself.

use bevy::prelude::*;

use super::{Board, Gateway, Happening, Incident, Run, run::ticks};
use crate::{
    level::{Look, Occurrence},
    nav::Cell,
};

pub(super) fn fire_events(
    mut commands: Commands,
    run: Res<Run>,
    mut board: ResMut<Board>,
    mut gates: Query<&mut Gateway>,
) {
    for event in run.level.events.iter().filter(|event| ticks(event.at) == run.tick) {
        let mut cover = |from, to, look, incident| {
            for cell in Cell::rectangle(from, to) {
                if board.natural(cell).ground.is_open() && run.level.king != Some(cell) {
                    board.cover(&mut commands, cell, look);
                    commands.trigger(Happening(incident, cell));
                }
            }
        };
        match event.what {
            Occurrence::Landslide { from, to } => cover(from, to, Look::Boulders, Incident::RocksFell),
            Occurrence::Flood { from, to } => cover(from, to, Look::Water, Incident::Flooded),
            Occurrence::Clear { from, to } => {
                Cell::rectangle(from, to).for_each(|cell| board.uncover(&mut commands, cell));
            }
            Occurrence::OpenGate(ref name) | Occurrence::ShutGate(ref name) => {
                for mut gate in gates.iter_mut().filter(|gate| gate.plan.name == *name) {
                    gate.should_be_open = matches!(event.what, Occurrence::OpenGate(_));
                }
            }
        }
    }
}
