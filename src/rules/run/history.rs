//! What has happened in a run.

use std::fmt;

use bevy::prelude::*;

use crate::{
    nav::Cell,
    rules::{Run, seconds},
};

/// An event in the run that is worth showing, and its cell. No rule depends on an observer of it.
#[derive(Event, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Incident(pub IncidentKind, pub Cell);

/// What happened in an incident. Convoys count from 0, in the level's order.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(crate) enum IncidentKind {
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
    /// A convoy's deadline has passed, with `by` seconds still to go, or `None` if it has no route.
    Overdue {
        convoy: usize,
        by: Option<f64>,
    },
    BandWoke,
    /// A band has seen this convoy, and gives chase.
    Spotted {
        convoy: usize,
    },
    /// A band has come up against guards: at this convoy, or else at a post.
    Met {
        convoy: Option<usize>,
        odds: Odds,
    },
    Posted {
        guard: usize,
    },
    /// A band has driven this guard from his post.
    Forced {
        guard: usize,
    },
    /// Someone came out of a portal. Only the view notices this.
    Hopped,
    /// This convoy has stopped for townsfolk.
    HeldUp {
        convoy: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) struct Odds {
    /// The guards' strength, in escorts.
    pub guards: u32,
    pub bandits: u32,
    /// Guards win a tie at a post, and lose a tie at a cart.
    pub guards_win: bool,
}

impl fmt::Display for Odds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} against {}", self.guards, self.bandits)
    }
}

impl IncidentKind {
    /// The convoy whose trip this incident is part of.
    pub fn convoy(self) -> Option<usize> {
        match self {
            Self::Departed { convoy }
            | Self::Delivered { convoy, .. }
            | Self::Robbed { convoy }
            | Self::Overdue { convoy, .. } => Some(convoy),
            _ => None,
        }
    }

    pub fn ends_trip_of(self, convoy: usize) -> bool {
        matches!(self, Self::Delivered { .. } | Self::Overdue { .. }) && self.convoy() == Some(convoy)
    }

    pub fn is_a_loss(self) -> bool {
        matches!(self, Self::Robbed { .. } | Self::Overdue { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(crate) struct TimedIncident {
    pub tick: u32,
    pub incident: IncidentKind,
    pub cell: Cell,
}

impl fmt::Display for TimedIncident {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let convoy = self.incident.convoy().map_or(String::new(), |convoy| format!("Convoy {} ", convoy + 1));
        let at = format!("{:.1} s: ", seconds(self.tick));
        let what = match self.incident {
            IncidentKind::Spotted { convoy } => return write!(f, "{at}Bandits see convoy {}", convoy + 1),
            IncidentKind::HeldUp { convoy } => return write!(f, "{at}Convoy {} stops for townsfolk", convoy + 1),
            IncidentKind::Posted { guard } => return write!(f, "{at}Guard {} takes his post", guard + 1),
            IncidentKind::Forced { guard } => return write!(f, "{at}Guard {} is driven from his post", guard + 1),
            IncidentKind::Met { convoy, odds } => {
                let what = match (convoy, odds.guards_win) {
                    (None, true) => "A post turns bandits back".to_owned(),
                    (None, false) => "Bandits attack a post".to_owned(),
                    (Some(convoy), true) => format!("Guards drive bandits from convoy {}", convoy + 1),
                    (Some(convoy), false) => format!("Bandits stop convoy {}", convoy + 1),
                };
                return write!(f, "{at}{what}, {odds}");
            }
            IncidentKind::Departed { .. } => "sets out",
            IncidentKind::Delivered { .. } => "arrives",
            IncidentKind::Robbed { .. } => "is robbed",
            IncidentKind::Overdue { .. } => "misses its deadline",
            IncidentKind::GateSwung { open: true } => "A gate opens",
            IncidentKind::GateSwung { open: false } => "A gate shuts",
            IncidentKind::PlatePressed => "Someone steps on a plate",
            IncidentKind::RocksFell => "Rock falls",
            IncidentKind::Flooded => "The water rises",
            IncidentKind::Cleared => "The way clears",
            IncidentKind::BandWoke => "A band sets out",
            IncidentKind::Smashed => "Bandits break a piece",
            IncidentKind::Placed | IncidentKind::Removed | IncidentKind::Hopped => "",
        };
        write!(f, "{at}{convoy}{what}")
    }
}

pub(in crate::rules) fn record(incident: On<Incident>, mut run: ResMut<Run>) {
    let (Incident(incident, cell), tick) = (*incident, run.tick);
    // A flood or landslide triggers an incident for each of its cells, but is recorded once.
    let is_repeat = matches!(incident, IncidentKind::RocksFell | IncidentKind::Flooded)
        && run.history.last().is_some_and(|last| (last.tick, last.incident) == (tick, incident));
    if !is_repeat && !matches!(incident, IncidentKind::Placed | IncidentKind::Removed | IncidentKind::Hopped) {
        run.history.push(TimedIncident { tick, incident, cell });
    }
}

impl Run {
    pub fn robberies(&self) -> impl Iterator<Item = &TimedIncident> {
        self.history.iter().filter(|entry| matches!(entry.incident, IncidentKind::Robbed { .. }))
    }
}
