//! What has happened in a run.

use std::fmt;

use bevy::prelude::*;

use super::{Run, seconds};
use crate::nav::Cell;

/// Something worth showing. The rules do not depend on anyone listening.
#[derive(Event, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Happening(pub Incident, pub Cell);

/// Convoys count from 0, in the level's order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Incident {
    Placed,
    Removed,
    Smashed,
    GateSwung {
        open: bool,
    },
    PlatePressed,
    RocksFell,
    Flooded,
    Cleared,
    Departed {
        convoy: usize,
    },
    Delivered {
        convoy: usize,
        crates: u32,
    },
    Robbed {
        convoy: usize,
    },
    /// Its deadline has passed, with this many seconds still to go or with no way there.
    Overdue {
        convoy: usize,
        by: Option<f64>,
    },
    BandWoke,
    /// Someone came out of a portal. Only the view notices this.
    Hopped,
}

impl Incident {
    pub fn convoy(self) -> Option<usize> {
        match self {
            Self::Departed { convoy }
            | Self::Delivered { convoy, .. }
            | Self::Robbed { convoy }
            | Self::Overdue { convoy, .. } => Some(convoy),
            _ => None,
        }
    }

    pub fn is_a_loss(self) -> bool {
        matches!(self, Self::Robbed { .. } | Self::Overdue { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entry {
    pub tick: u32,
    pub incident: Incident,
    pub cell: Cell,
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let convoy = self.incident.convoy().map_or(String::new(), |convoy| format!("Convoy {} ", convoy + 1));
        let what = match self.incident {
            Incident::Departed { .. } => "sets out",
            Incident::Delivered { .. } => "arrives",
            Incident::Robbed { .. } => "is robbed",
            Incident::Overdue { .. } => "misses its deadline",
            Incident::GateSwung { open: true } => "A gate opens",
            Incident::GateSwung { open: false } => "A gate shuts",
            Incident::PlatePressed => "Someone steps on a plate",
            Incident::RocksFell => "Rock falls",
            Incident::Flooded => "The water rises",
            Incident::Cleared => "The way clears",
            Incident::BandWoke => "A band sets out",
            Incident::Smashed => "Bandits break a piece",
            Incident::Placed | Incident::Removed | Incident::Hopped => "",
        };
        write!(f, "{:.1} s: {convoy}{what}", seconds(self.tick))
    }
}

pub(super) fn record(happening: On<Happening>, mut run: ResMut<Run>) {
    let (Happening(incident, cell), tick) = (*happening, run.tick);
    // A flood is told for each of its cells, and recorded once.
    let is_repeat = matches!(incident, Incident::RocksFell | Incident::Flooded)
        && run.history.last().is_some_and(|last| (last.tick, last.incident) == (tick, incident));
    if !is_repeat && !matches!(incident, Incident::Placed | Incident::Removed | Incident::Hopped) {
        run.history.push(Entry { tick, incident, cell });
    }
}

impl Run {
    pub fn robberies(&self) -> impl Iterator<Item = &Entry> {
        self.history.iter().filter(|entry| matches!(entry.incident, Incident::Robbed { .. }))
    }
}
