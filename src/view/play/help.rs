//! The line of help, which names only what the player could do at this moment.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::Tool;
use crate::{
    rules::{Board, Cart, Command, CommandCheck, Escort, GateState, PieceKind, Run, seconds, ticks},
    session::{Forecasts, Mode, Session},
    view::Pointer,
};

/// A crowd starts by itself, so its level's instructions stay for this many seconds.
const CROWD_READING: f64 = 10.0;

#[derive(SystemParam)]
pub(in crate::view) struct Help<'w, 's> {
    run: Res<'w, Run>,
    board: Res<'w, Board>,
    session: Res<'w, Session>,
    forecasts: Res<'w, Forecasts>,
    pointer: Res<'w, Pointer>,
    tool: Res<'w, Tool>,
    check: CommandCheck<'w, 's>,
    carts: Query<'w, 's, &'static Cart>,
    gates: Query<'w, 's, &'static GateState>,
    escorts: Query<'w, 's, &'static Escort>,
}

impl Help<'_, '_> {
    pub fn line(&self) -> String {
        let (run, session) = (&self.run, &self.session);
        let is_opening = run.is_planning() || (run.level.crowd.is_some() && run.tick < ticks(CROWD_READING));
        let words = match session.mode {
            _ if let Some((tick, _)) = run.lost => {
                return format!("The level was lost at {:.1} s. This is what would have followed.", seconds(tick));
            }
            _ if self.tool.guard.is_some() => {
                "Choose a tile to post him, a cart or its card to send him there, or himself again."
            }
            Mode::Watching => "You are watching a replay.",
            _ if session.is_seeking() && !self.forecasts.can_rewind() => "Playing the run again up to where you were.",
            _ if is_opening && !run.level.hint.is_empty() => &run.level.hint,
            _ if session.running => "",
            Mode::Testing if !self.pointer.by_touch => "You are testing your level. E goes back to the editor.",
            _ => return self.choices().take(2).collect::<Vec<_>>().join(" "),
        };
        words.chars().take(300).collect()
    }

    fn choices(&self) -> impl Iterator<Item = String> {
        let click = if self.pointer.by_touch { "Tap" } else { "Click" };
        let allows = |command| self.check.judge(command).is_ok();
        let has = |kind| self.board.in_stock(kind) != Some(0);
        let piece = self.tool.kind.filter(|&kind| kind != PieceKind::Order && has(kind));
        let captain = if self.pointer.by_touch { "Tap a tile" } else { "Right-click" };
        [
            self.carts.iter().any(|cart| cart.held).then(|| format!("{click} a held cart to let it go.")),
            piece.map(|kind| format!("{click} a tile for a {}.", format!("{kind:?}").to_lowercase())),
            (has(PieceKind::Order) && !self.escorts.is_empty()).then(|| "Drag a guard to a tile or a cart.".to_owned()),
            (self.gates.iter().any(|gate| allows(Command::WorkGate { at: gate.spec.at })))
                .then(|| format!("{click} a gate to work it.")),
            self.run.level.captain.map(|_| format!("{captain} to send the captain.")),
            (self.carts.iter().any(|cart| !cart.held && allows(Command::Hold { convoy: cart.index })))
                .then(|| format!("{click} a cart to hold it.")),
            (self.escorts.iter().any(|escort| escort.job.post().is_some()))
                .then(|| format!("{click} a posted guard twice to call him back.")),
            self.board.pieces().next().map(|_| format!("{click} a piece to take it back.")),
        ]
        .into_iter()
        .flatten()
    }
}
