//! Whether a run meets its level's challenge.

use crate::{
    level::{Challenge, Means},
    rules::{Command, IncidentKind, Outcome, Piece, Run, Stamped, TimedIncident, ticks},
};

impl Challenge {
    /// Whether a plan that meets the challenge may hold this command.
    pub(in crate::rules) fn allows(self, Stamped(tick, command): Stamped) -> bool {
        let means = match command {
            Command::Place { piece: Piece::Barricade, .. } => Means::Barricades,
            Command::Place { piece: Piece::Road, .. } => Means::Roads,
            Command::Place { piece: Piece::Sign(_), .. } => Means::Signs,
            Command::Place { piece: Piece::Stone, .. } => Means::Stones,
            Command::Post { .. } | Command::Recall { .. } | Command::HandOver { .. } => Means::Orders,
            Command::Hold { .. } | Command::Go { .. } => Means::Holds,
            Command::WorkGate { .. } => Means::Gates,
            Command::Captain { .. } => Means::Captain,
            Command::Remove { .. } => return self != Self::AtStart || tick == 0,
            Command::Search { .. } | Command::Crowd { .. } => return true,
        };
        self != Self::Without(means) && (self != Self::AtStart || tick == 0)
    }

    /// Whether a finished run kept to the challenge, whatever it delivered.
    pub(in crate::rules) fn is_kept_by(self, run: &Run) -> bool {
        let has = |test: &dyn Fn(&TimedIncident) -> bool| run.history.iter().any(test);
        match self {
            Self::HomeBy(seconds) => run.home_at() <= ticks(seconds),
            Self::Without(_) | Self::AtStart => run.log.iter().all(|&stamped| self.allows(stamped)),
            Self::Unseen => !has(&|entry| matches!(entry.incident, IncidentKind::Spotted { .. })),
            Self::Rout => has(&|entry| matches!(entry.incident, IncidentKind::Met { odds, .. } if odds.guards_win)),
        }
    }
}

impl Run {
    /// The tick of the latest delivery, or else the present one.
    pub fn home_at(&self) -> u32 {
        let last = self.history.iter().rfind(|entry| matches!(entry.incident, IncidentKind::Delivered { .. }));
        last.map_or(self.tick, |entry| entry.tick)
    }

    pub fn meets_challenge(&self) -> bool {
        matches!(self.outcome, Some(Outcome::Won(stars)) if stars.nothing_lost)
            && self.level.challenge.is_some_and(|challenge| challenge.is_kept_by(self))
    }
}
