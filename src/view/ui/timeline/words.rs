//! The timeline's captions.

use crate::rules::{Forecast, Loss, Outcome, Stamped, seconds};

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
