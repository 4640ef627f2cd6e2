//! Shows what a click would do and what it would cost, before it is made.

use bevy::prelude::*;

use super::{Refused, hand::Hand};
use crate::{
    nav::Cell,
    rules::{Board, Command, CommandCheck, Piece, Refusal, Run},
    session::{Forecasts, Mode, Session, SessionSystems},
    view::{Canvas, Depth, FrameSystems, Menu, Picture, Pointer, Screen, canvas::PIXEL, palette},
};

/// The seconds for which a cell stays marked after a command there was refused.
const REFUSAL_SHOWN: f32 = 2.5;

pub(super) fn plugin(app: &mut App) {
    let hover = hover.after(FrameSystems::Act).after(SessionSystems::Seek).before(SessionSystems::Forecast);
    app.init_resource::<Hover>()
        .init_resource::<Refusals>()
        .add_observer(|refused: On<Refused>, mut all: ResMut<Refusals>| {
            all.0.extend(refused.0.zip(Some(REFUSAL_SHOWN)));
        })
        .add_systems(Update, hover.run_if(resource_exists::<Run>))
        .add_systems(PostUpdate, (draw_hover, draw_refusals).in_set(FrameSystems::Paint).run_if(in_state(Menu::None)));
}

/// What a click would do now.
#[derive(Resource, Default, PartialEq)]
pub(in crate::view) struct Hover {
    command: Option<Command>,
    refusal: Option<Refusal>,
    /// The guard that a click would pick up, in place of giving a command.
    guard: Option<usize>,
    /// The middle of the cell or the cart that the click is for.
    place: Vec2,
}

impl Hover {
    pub(super) fn accepted(&self) -> Option<Command> {
        self.command.filter(|_| self.refusal.is_none())
    }

    /// The word for what a second tap would do, if that would be allowed.
    pub fn verb(&self) -> Option<&'static str> {
        match self.accepted()? {
            Command::Place { .. } => Some("Place"),
            Command::Remove { .. } => Some("Take back"),
            Command::Post { .. } => Some("Post"),
            Command::Recall { .. } => Some("Call back"),
            Command::HandOver { .. } => Some("Hand over"),
            Command::Hold { .. } => Some("Hold"),
            Command::Go { .. } => Some("Let go"),
            _ => None,
        }
    }
}

fn hover(
    (mut hover, mut forecasts): (ResMut<Hover>, ResMut<Forecasts>),
    hand: Hand,
    check: CommandCheck,
    (run, session, screen): (Res<Run>, Res<Session>, Res<State<Screen>>),
    mut just_clicked: Local<Option<Cell>>,
) {
    // On the cell just clicked, the player wants to see the click's effect, and not that of undoing it.
    let is_clicking = hand.pointer.is_down || hand.pointer.clicked;
    *just_clicked =
        hand.pointer.cell().filter(|&cell| hand.picked_up().is_none() && (is_clicking || Some(cell) == *just_clicked));
    let is_open = run.outcome.is_none() && run.lost.is_none();
    let may_act = *screen == Screen::Play && session.mode != Mode::Watching && is_open;
    let command = hand.intent().filter(|&command| may_act && (just_clicked.is_none() || hand.spends(command)));
    let cart = hand.convoy().and_then(|convoy| hand.place_of(convoy)).filter(|_| command.is_some());
    hover.set_if_neq(Hover {
        command,
        guard: hand.guard_to_pick_up().filter(|_| may_act && just_clicked.is_none()),
        refusal: command.and_then(|command| run.as_revision(command, check.judge(command)).err()),
        place: cart.or(hand.pointer.cell().map(Cell::centre)).unwrap_or_default(),
    });
    forecasts.bypass_change_detection().tried = hover.accepted();
}

fn draw_hover(mut canvas: ResMut<Canvas>, hover: Res<Hover>, pointer: Res<Pointer>, board: Res<Board>, run: Res<Run>) {
    let above = hover.place - Vec2::Y * 0.9;
    if let Some(guard) = hover.guard {
        canvas.label(above, format!("Guard {}: pick him up", guard + 1), palette::SKY);
    }
    let Some(command) = hover.command else { return };
    if let Some(cell) = command.cell() {
        canvas.brackets(
            Depth::Air,
            [cell, cell],
            if hover.refusal.is_some() { palette::CORAL } else { palette::WHITE },
        );
    }
    match hover.refusal {
        // No label for solid ground: the map makes that plain, and the pointer is over it half the time.
        Some(Refusal::Solid(_) | Refusal::NoFooting(_)) => return,
        Some(refusal) => return canvas.label(above, refusal.to_string(), palette::MUTED),
        None => {}
    }
    let words = match command {
        Command::Place { at, piece } => {
            draw_ghost(&mut canvas, at, piece);
            None
        }
        Command::Post { at, .. } => {
            crate::view::scene::draw_watch(&mut canvas, &board, at, false);
            canvas.picture(Depth::Air, at.centre(), Picture::ESCORT).tinted(Color::WHITE.with_alpha(0.75));
            (board.strength_at(at) > 1).then(|| "In a gap he counts as two".to_owned())
        }
        Command::Remove { .. } => Some("Take it back".to_owned()),
        Command::WorkGate { at } if board.tile(at).ground.is_open() => Some("Shut the gate".to_owned()),
        Command::WorkGate { .. } => Some("Open the gate".to_owned()),
        _ => Some(command.to_string()),
    };
    let cost = match command {
        Command::Hold { .. } => run.holds_left().map(|left| format!("Holds left: {left}")),
        Command::HandOver { .. } => Some("It counts as a piece".to_owned()),
        _ => None,
    };
    let again =
        hover.verb().filter(|_| pointer.by_touch && !pointer.is_down).map(|_| "Tap again to confirm".to_owned());
    let lines: Vec<_> = words.into_iter().chain(cost).chain(again).collect();
    if !lines.is_empty() {
        // Lift the label clear of the ground that a guard would watch.
        let lift = if matches!(command, Command::Post { .. }) { 1.8 } else { 0.0 };
        canvas.label(above - Vec2::Y * lift, lines.join("\n"), palette::WHITE);
    }
}

/// The cells where commands were refused, each with the seconds that its mark has left.
#[derive(Resource, Default)]
struct Refusals(Vec<(Cell, f32)>);

fn draw_refusals(mut canvas: ResMut<Canvas>, mut refusals: ResMut<Refusals>, time: Res<Time<Real>>) {
    refusals.0.retain_mut(|(cell, left)| {
        canvas.bold_brackets(*cell, palette::CORAL);
        *left -= time.delta_secs().min(0.25);
        *left > 0.0
    });
}

fn draw_ghost(canvas: &mut Canvas, cell: Cell, piece: Piece) {
    if matches!(piece, Piece::Barricade | Piece::Stone) {
        let picture = if piece == Piece::Stone { Picture::PORTAL } else { Picture::BARRICADE };
        canvas.picture(Depth::Air, cell.centre(), picture).tinted(Color::WHITE.with_alpha(0.75));
    } else {
        canvas.block(Depth::Flat, cell.centre(), Vec2::ONE, palette::CREAM.with_alpha(0.7));
    }
    if let Piece::Sign(arrow) = piece {
        let (ahead, aside) = (arrow.vector() * PIXEL, arrow.vector().perp() * PIXEL);
        for step in -4..=4_i8 {
            let at = cell.centre() + aside * f32::from(step) + ahead * (2.0 - f32::from(step.abs()));
            canvas.block(Depth::Air, at, ahead.abs() * 3.0 + aside.abs(), palette::NAVY);
        }
    }
}
