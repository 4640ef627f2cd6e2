//! The pointer on the map: what a click would do, what would come of it, and doing it.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{Forecasts, Mode, Session, rewind};
use crate::{
    nav::{Arrow, Cell},
    rules::{
        self, Board, Cart, Command, Gateway, Happening, Incident, Piece, PieceKind, Referee, Refusal, Run, Started,
    },
    view::{Action, Canvas, Depth, Gait, Menu, Notice, Picture, Pointer, Screen, Stage, canvas::PIXEL, palette},
};

/// How near to a cart a click must be to hold it, in tiles.
const CART_REACH: f32 = 0.7;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Tool>()
        .init_resource::<Hover>()
        .add_observer(take_up_first_tool)
        .add_observer(act_on_mark)
        .add_systems(Update, click.in_set(Stage::Act).run_if(in_state(Screen::Play)))
        .add_systems(Update, hover.after(Stage::Act).run_if(resource_exists::<Run>))
        .add_systems(PostUpdate, draw_hover.in_set(Stage::Paint).run_if(in_state(Menu::None)));
}

/// The piece in hand.
#[derive(Resource)]
pub(in crate::view) struct Tool {
    pub kind: Option<PieceKind>,
    pub arrow: Arrow,
}

impl Default for Tool {
    fn default() -> Self {
        Self { kind: None, arrow: Arrow::Right }
    }
}

impl Tool {
    /// Taking up a sign that is already in hand turns it.
    pub(super) fn take(&mut self, kind: PieceKind) {
        if self.kind.replace(kind) == Some(kind) && kind == PieceKind::Sign {
            self.arrow = Arrow::ALL[(self.arrow as usize + 1) % 4];
        }
    }

    fn piece(&self) -> Option<Piece> {
        Some(match self.kind? {
            PieceKind::Barricade => Piece::Barricade,
            PieceKind::Road => Piece::Road,
            PieceKind::Sign => Piece::Sign(self.arrow),
            PieceKind::Stone => Piece::Stone,
        })
    }
}

fn take_up_first_tool(_: On<Started>, mut tool: ResMut<Tool>, run: Res<Run>) {
    let is_given = |kind: &PieceKind| kind.given_in(&run.level) != Some(0);
    tool.kind = tool.kind.into_iter().chain(PieceKind::ALL).find(is_given);
}

/// What a click would do now.
#[derive(Resource, Default, PartialEq)]
pub(in crate::view) struct Hover {
    command: Option<Command>,
    refusal: Option<Refusal>,
}

impl Hover {
    pub(super) fn accepted(&self) -> Option<Command> {
        self.command.filter(|_| self.refusal.is_none())
    }

    /// What a click would do to a piece, if it would be allowed.
    pub fn verb(&self) -> Option<&'static str> {
        match self.accepted()? {
            Command::Place { .. } => Some("Place"),
            Command::Remove { .. } => Some("Take back"),
            _ => None,
        }
    }
}

/// Triggered when a command of the player's is turned down.
#[derive(Event)]
pub(in crate::view) struct Refused;

#[derive(SystemParam)]
pub(super) struct Hand<'w, 's> {
    pointer: Res<'w, Pointer>,
    tool: Res<'w, Tool>,
    board: Res<'w, Board>,
    carts: Query<'w, 's, (&'static Cart, &'static Gait)>,
    gates: Query<'w, 's, &'static Gateway>,
}

impl Hand<'_, '_> {
    fn intent(&self) -> Option<Command> {
        let (point, at) = self.pointer.point.zip(self.pointer.cell())?;
        let in_reach = self.carts.iter().filter(|cart| cart.1.at.distance(point) < CART_REACH);
        if let Some((cart, _)) = in_reach.min_by_key(|cart| (cart.1.at.distance(point).to_bits(), cart.0.index)) {
            Some(if cart.held { Command::Go { convoy: cart.index } } else { Command::Hold { convoy: cart.index } })
        } else if self.gates.iter().any(|gate| gate.plan.at == at) {
            Some(Command::WorkGate { at })
        } else if self.board.piece(at).is_some() {
            Some(Command::Remove { at })
        } else {
            Some(Command::Place { at, piece: self.tool.piece()? })
        }
    }
}

/// Gives a command for the player, and says why if it is refused. Returns whether it was taken.
pub(super) fn give(world: &mut World, command: Command) -> bool {
    let result = match world.resource::<Session>().mode {
        Mode::Watching => Err("This is a replay. Retry lets you play from its plan.".to_owned()),
        Mode::Playing | Mode::Testing => add_to_plan(world, command).map_err(|refusal| refusal.to_string()),
    };
    if let Err(why) = &result {
        world.trigger(Notice::bad(why).briefly());
        world.trigger(Refused);
    }
    result.is_ok()
}

fn add_to_plan(world: &mut World, command: Command) -> Result<(), Refusal> {
    let run = world.resource::<Run>();
    let before = run.plan.clone();
    if run.undone_by(command).is_some() && (run.is_planning() || world.resource::<Forecasts>().can_rewind()) {
        rewind::revise(world, run.plan_with(command));
        command.cell().inspect(|&cell| world.trigger(Happening(Incident::Removed, cell)));
    } else {
        rules::apply(world, command)?;
        world.resource_mut::<Session>().earlier_plans.push(before);
    }
    Ok(())
}

/// Gives a command that the pointer chose. That uses up a finger's mark, or one more tap would undo it unseen.
fn send(commands: &mut Commands, command: Command) {
    commands.queue(move |world: &mut World| {
        give(world, command);
        let mut pointer = world.resource_mut::<Pointer>();
        pointer.point = pointer.point.filter(|_| !pointer.by_touch);
    });
}

fn act_on_mark(action: On<Action>, mut commands: Commands, hand: Hand) {
    let command = match *action {
        Action::Confirm => hand.intent(),
        Action::SendCaptain => hand.pointer.cell().map(|to| Command::Captain { to }),
        _ => None,
    };
    if let Some(command) = command {
        send(&mut commands, command);
    }
}

/// `laying` is the last cell of a drag that began by placing a piece.
fn click(
    mut commands: Commands,
    hand: Hand,
    referee: Referee,
    buttons: Res<ButtonInput<MouseButton>>,
    mut laying: Local<Option<Cell>>,
) {
    let mut send = |command| send(&mut commands, command);
    if let Some(to) = hand.pointer.cell().filter(|_| buttons.just_pressed(MouseButton::Right)) {
        send(Command::Captain { to });
    }
    // Only pieces wait for a second tap: a cart would have moved on by then.
    let is_given = |command| match command {
        Command::Place { .. } | Command::Remove { .. } => hand.pointer.clicked,
        _ => hand.pointer.tapped,
    };
    match hand.intent() {
        Some(command) if is_given(command) => {
            *laying = hand.pointer.cell().filter(|_| matches!(command, Command::Place { .. }));
            send(command);
        }
        _ if !hand.pointer.is_down => *laying = None,
        Some(Command::Place { at, piece }) => {
            let Some(last) = laying.filter(|&last| last != at) else { return };
            let crossed =
                crate::nav::pieces(last.centre(), at.centre()).skip(1).map(|(at, _)| Command::Place { at, piece });
            crossed.filter(|&command| referee.judge(command).is_ok()).for_each(send);
            *laying = Some(at);
        }
        _ => {}
    }
}

pub(super) fn hover(
    mut hover: ResMut<Hover>,
    hand: Hand,
    referee: Referee,
    (run, session, screen): (Res<Run>, Res<Session>, Res<State<Screen>>),
    mut just_clicked: Local<Option<Cell>>,
) {
    // After a click the player wants to see what it did, and not what undoing it would.
    let is_clicking = hand.pointer.is_down || hand.pointer.clicked;
    *just_clicked = hand.pointer.cell().filter(|&cell| is_clicking || Some(cell) == *just_clicked);
    let may_act = *screen == Screen::Play && session.mode != Mode::Watching && run.outcome.is_none();
    let command = hand.intent().filter(|_| may_act && just_clicked.is_none());
    let judged = command.filter(|&command| run.undone_by(command).is_none());
    hover.set_if_neq(Hover { command, refusal: judged.and_then(|command| referee.judge(command).err()) });
}

fn draw_hover(mut canvas: ResMut<Canvas>, hover: Res<Hover>, pointer: Res<Pointer>, board: Res<Board>, run: Res<Run>) {
    let Some((command, cell)) = hover.command.zip(pointer.cell()) else { return };
    let above = cell.centre() - Vec2::Y * 0.8;
    canvas.brackets(Depth::Air, [cell, cell], if hover.refusal.is_some() { palette::CORAL } else { palette::WHITE });
    match hover.refusal {
        // The map says as much, and the pointer is over it half the time.
        Some(Refusal::Solid(_)) => return,
        Some(refusal) => return canvas.label(above, refusal.to_string(), palette::MUTED),
        None => {}
    }
    let verb = match command {
        Command::Place { piece, .. } => {
            draw_ghost(&mut canvas, cell, piece);
            None
        }
        Command::Remove { .. } => Some("Take it back"),
        Command::WorkGate { at } if board.tile(at).ground.is_open() => Some("Shut the gate"),
        Command::WorkGate { .. } => Some("Open the gate"),
        Command::Hold { .. } => Some("Hold this convoy"),
        _ => Some("Let it go"),
    };
    let again = hover.verb().filter(|_| pointer.by_touch).map(|_| "Tap again to confirm".to_owned());
    let holds =
        run.holds_left().filter(|_| matches!(command, Command::Hold { .. })).map(|left| format!("Holds left: {left}"));
    let lines: Vec<_> = verb.map(str::to_owned).into_iter().chain(holds).chain(again).collect();
    if !lines.is_empty() {
        canvas.label(above, lines.join("\n"), palette::WHITE);
    }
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
