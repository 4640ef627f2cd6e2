//! The timeline's captions.

use crate::rules::{Forecast, Loss, Outcome, Stamped, seconds};

pub(super) fn of_command(stamped: Stamped, forecast: &Forecast) -> String {
    let refusal = forecast.refused.iter().find(|refused| refused.0 == stamped);
    let note =
        refusal.map_or("Drag it, or select it to delete it.".to_owned(), |refused| format!("Refused: {}.", refused.1));
    format!("{:.1} s: {}. {note}", seconds(stamped.0), stamped.1)
}

/// The cause of a loss, in the word that the convoy's card uses.
pub(super) fn of_loss(forecast: &Forecast) -> Option<&'static str> {
    let Some(Outcome::Lost(loss)) = forecast.outcome else { return None };
    Some(match loss.root_cause(&forecast.history) {
        Loss::Robbed => "robbed",
        Loss::CutOff { .. } => "cut off",
        Loss::Held { .. } => "held",
        Loss::Late { .. } | Loss::Overdue { .. } => "late",
    })
}

/// The final score.
pub(super) fn of_outcome(forecast: &Forecast) -> String {
    match (of_loss(forecast), forecast.outcome) {
        (Some(cause), _) => format!("Lost: {cause}"),
        (_, Some(_)) => format!("{} of {} crates", forecast.delivered, forecast.level.crates()),
        _ => format!("{} by {:.0} s", forecast.delivered, seconds(forecast.end)),
    }
}
