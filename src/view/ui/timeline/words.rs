//! What the forecast says.

use crate::rules::{Entry, Forecast, Incident, Loss, Outcome, Stamped, seconds};

pub(super) fn of_command(stamped: Stamped, forecast: &Forecast) -> String {
    let refusal = forecast.refused.iter().find(|refused| refused.0 == stamped);
    let note = refusal.map_or("Drag to move it.".to_owned(), |refused| format!("Refused: {}.", refused.1));
    format!("{:.1} s: {}. {note}", seconds(stamped.0), stamped.1)
}

/// The final score.
pub(super) fn of_outcome(forecast: &Forecast) -> String {
    match forecast.outcome {
        Some(Outcome::Won(_)) => format!("{} of {} crates", forecast.delivered, forecast.level.crates()),
        Some(Outcome::Lost(Loss::Robbed)) => "Lost: robbed".to_owned(),
        Some(Outcome::Lost(Loss::CutOff { .. })) => "Lost: cut off".to_owned(),
        Some(Outcome::Lost(Loss::Held { .. })) => "Lost: held".to_owned(),
        Some(Outcome::Lost(Loss::Late { .. } | Loss::Overdue { .. })) => "Lost: late".to_owned(),
        None => format!("{} by {:.0} s", forecast.delivered, seconds(forecast.end)),
    }
}

/// How a convoy's trip goes on from this tick, and whether all is well with it. There are no words if the run ends first.
pub(in crate::view) fn outlook(forecast: &Forecast, convoy: usize, from: u32) -> (String, bool) {
    let robbery = forecast.trip(convoy, from).find(|entry| matches!(entry.incident, Incident::Robbed { .. }));
    let left = forecast.unfinished.iter().find(|cart| cart.0 == convoy).map(|cart| cart.1);
    let late = |by: Option<f64>| by.map_or("Never arrives".to_owned(), |by| format!("{:.1} s late", by.max(0.1)));
    match (robbery, forecast.trip(convoy, from).last(), forecast.outcome) {
        (Some(robbery), ..) => (format!("Robbed at {:.0} s", seconds(robbery.tick)), false),
        (_, Some(Entry { incident: Incident::Delivered { .. }, tick, .. }), _) => {
            (format!("Arrives at {:.1} s", seconds(*tick)), true)
        }
        (_, Some(Entry { incident: Incident::Overdue { by, .. }, .. }), _) => (late(*by), false),
        (.., Some(_)) if forecast.end >= forecast.horizon => (late(left.flatten()), false),
        _ => (String::new(), true),
    }
}
