//! What a forecast has in store for one convoy, and why.

use std::fmt;

use super::{Forecast, IncidentKind, Odds, seconds};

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
    NeverArrives,
}

impl Forecast {
    /// How a convoy's trip goes on from this tick. `None` if the forecast stops first, or the trip is over.
    pub fn fate(&self, convoy: usize, from: u32) -> Option<Fate> {
        let late = |by: Option<f64>| by.map_or(Fate::NeverArrives, Fate::Late);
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
            _ => self.outcome.and(self.unfinished.iter().find(|cart| cart.0 == convoy)).map(|cart| late(cart.1)),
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
            Self::NeverArrives => f.write_str("Never arrives"),
        }
    }
}
