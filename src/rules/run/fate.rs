//! What a forecast has in store for one convoy, and why.

use std::fmt;

use crate::rules::{Command, Forecast, IncidentKind, Loss, Odds, TimedIncident, seconds};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fate {
    Arrives {
        tick: u32,
    },
    Robbed {
        seen: u32,
        tick: u32,
        odds: Odds,
    },
    /// Late by this many seconds.
    Late(f64),
    CutOff,
    Held,
}

impl Forecast {
    /// How the trip goes that a convoy is on at this tick, or else its last. `None` if the forecast stops first.
    pub fn fate(&self, convoy: usize, now: u32) -> Option<Fate> {
        // Only with no goal does a convoy set out again.
        let last_end = self.history.iter().rfind(|entry| entry.tick < now && entry.incident.ends_trip_of(convoy));
        let from = last_end.filter(|_| self.level.goal.is_none()).map_or(0, |entry| entry.tick + 1);
        let late = |by: Option<f64>| by.map_or(Fate::CutOff, Fate::Late);
        let robbery = self.trip(convoy, from).find(|entry| matches!(entry.incident, IncidentKind::Robbed { .. }));
        if let Some(tick) = robbery.map(|entry| entry.tick) {
            let before = || self.history.iter().rev().filter(|entry| entry.tick <= tick);
            let seen = before().find(|entry| entry.incident == IncidentKind::Spotted { convoy })?.tick;
            let odds = before().find_map(|entry| match entry.incident {
                IncidentKind::Met { convoy: met, odds } if met == Some(convoy) && !odds.guards_win => Some(odds),
                _ => None,
            })?;
            return Some(Fate::Robbed { seen, tick, odds });
        }
        match self.trip(convoy, from).last().map(|entry| (entry.incident, entry.tick)) {
            Some((IncidentKind::Delivered { .. }, tick)) => Some(Fate::Arrives { tick }),
            Some((IncidentKind::Overdue { by, .. }, _)) => Some(late(by)),
            _ => {
                let time = self.outcome.and(self.unfinished.iter().find(|cart| cart.0 == convoy))?.1;
                Some(if self.ends_held(convoy) { Fate::Held } else { late(time) })
            }
        }
    }

    fn ends_held(&self, convoy: usize) -> bool {
        let mut obeyed = self.plan.iter().filter(|&stamped| self.refused.iter().all(|refused| refused.0 != *stamped));
        let orders = [Command::Hold { convoy }, Command::Go { convoy }];
        obeyed.rfind(|stamped| orders.contains(&stamped.1)).is_some_and(|last| last.1 == orders[0])
    }
}

impl Loss {
    /// The same loss, put down to what made a convoy late: a robbery, or having no way to go.
    pub fn root_cause(self, history: &[TimedIncident]) -> Self {
        let had_no_way =
            |convoy| history.iter().any(|entry| entry.incident == IncidentKind::Overdue { convoy, by: None });
        let robberies = history.iter().filter(|entry| matches!(entry.incident, IncidentKind::Robbed { .. }));
        let mut robbed = robberies.filter_map(|entry| entry.incident.convoy());
        let is_still_out = |convoy| !history.iter().any(|entry| entry.incident.ends_trip_of(convoy));
        match self {
            Self::Overdue { convoy } if robbed.any(|own| own == convoy) => Self::Robbed,
            Self::Late { .. } if robbed.any(is_still_out) => Self::Robbed,
            Self::Overdue { convoy } if had_no_way(convoy) => Self::CutOff { convoy },
            loss => loss,
        }
    }
}

impl Fate {
    /// A sentence that explains a robbery. `None` for other fates, whose `Display` says all there is.
    pub fn cause(self) -> Option<String> {
        let Self::Robbed { seen, odds: Odds { guards, bandits, .. }, .. } = self else { return None };
        let (seen, needed) = (seconds(seen), bandits + 1);
        Some(format!(
            "A band of {bandits} sees it at {seen:.1} s. Its guards count as {guards}, and it would take {needed}."
        ))
    }
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Arrives { tick } => write!(f, "Arrives {:.1} s", seconds(tick)),
            Self::Robbed { tick, .. } => write!(f, "Robbed {:.1} s", seconds(tick)),
            Self::Late(by) => write!(f, "{:.1} s late", by.max(0.1)),
            Self::CutOff => f.write_str("Cut off"),
            Self::Held => f.write_str("Held to the end"),
        }
    }
}
