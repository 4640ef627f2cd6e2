//! What the level does to the map by itself.

use bevy::prelude::*;

use super::{Board, Gateway, Happening, Incident, Run, run::ticks};
use crate::level::{Area, Look, Occurrence};

pub(super) fn befall(mut commands: Commands, run: Res<Run>, mut board: ResMut<Board>, mut gates: Query<&mut Gateway>) {
    for event in run.level.events.iter().filter(|event| ticks(event.at) == run.tick) {
        let mut cover = |area: &Area, look, incident| {
            for cell in area.cells() {
                if board.natural(cell).ground.is_open() && run.level.king != Some(cell) {
                    board.cover(&mut commands, cell, look);
                    commands.trigger(Happening(incident, cell));
                }
            }
        };
        match &event.what {
            Occurrence::Landslide(area) => cover(area, Look::Boulders, Incident::RocksFell),
            Occurrence::Flood(area) => cover(area, Look::Water, Incident::Flooded),
            Occurrence::Clear(area) => area.cells().for_each(|cell| board.uncover(&mut commands, cell)),
            Occurrence::OpenGate(name) | Occurrence::ShutGate(name) => {
                for mut gate in gates.iter_mut().filter(|gate| gate.plan.name == *name) {
                    gate.should_be_open = matches!(event.what, Occurrence::OpenGate(_));
                }
            }
        }
    }
}
