//! The pointer on the map: what a click would do, what would come of it, and doing it.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    nav::{Arrow, Cell},
    rules::{Board, Cart, Command, CommandCheck, Escort, GateState, Job, Piece, PieceKind, Refusal, Run, Started},
    session::{self, Forecasts, Mode, Session, SessionSystems},
    view::{Action, Canvas, Depth, FrameSystems, Gait, Menu, Notice, Picture, Pointer, Screen, canvas::PIXEL, palette},
};

/// How near to a cart a click must be to hold it, in tiles.
const CART_REACH: f32 = 0.7;
const GUARD_REACH: f32 = 0.55;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Tool>()
        .init_resource::<Hover>()
        .add_observer(take_up_first_tool)
        .add_observer(act_on_mark)
        .add_systems(Update, click.in_set(FrameSystems::Act).run_if(in_state(Screen::Play)))
        .add_systems(
            Update,
            hover
                .after(FrameSystems::Act)
                .after(SessionSystems::Seek)
                .before(SessionSystems::Forecast)
                .run_if(resource_exists::<Run>),
        )
        .add_systems(PostUpdate, draw_hover.in_set(FrameSystems::Paint).run_if(in_state(Menu::None)));
}

/// The piece in hand.
#[derive(Resource)]
pub(in crate::view) struct Tool {
    pub kind: Option<PieceKind>,
    pub arrow: Arrow,
    /// The guard who gets the next order, if one has been picked up.
    pub guard: Option<usize>,
    /// The convoy whose card a finger has marked, to read it.
    pub card: Option<usize>,
}

impl Default for Tool {
    fn default() -> Self {
        Self { kind: None, arrow: Arrow::Right, guard: None, card: None }
    }
}

impl Tool {
    /// Takes up a kind of piece. Taking up the sign that is already in hand turns it.
    pub(super) fn take(&mut self, kind: PieceKind) {
        self.guard = None;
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
            PieceKind::Order => return None,
        })
    }
}

fn take_up_first_tool(_: On<Started>, mut tool: ResMut<Tool>, run: Res<Run>) {
    let is_given = |kind: &PieceKind| kind.given_in(&run.level) != Some(0);
    tool.kind = tool.kind.into_iter().chain(PieceKind::ALL).find(is_given);
    (tool.guard, tool.card) = (None, None);
}

/// What a click would do now.
#[derive(Resource, Default, PartialEq)]
pub(in crate::view) struct Hover {
    command: Option<Command>,
    refusal: Option<Refusal>,
    /// The guard that a click would pick up, in place of giving a command.
    guard: Option<usize>,
}

impl Hover {
    pub(super) fn accepted(&self) -> Option<Command> {
        self.command.filter(|_| self.refusal.is_none())
    }

    /// The word for what a click would do to a piece or a guard, if the click would be allowed.
    pub fn verb(&self) -> Option<&'static str> {
        match self.accepted()? {
            Command::Place { .. } => Some("Place"),
            Command::Remove { .. } => Some("Take back"),
            Command::Post { .. } => Some("Post"),
            Command::Recall { .. } => Some("Call back"),
            _ => None,
        }
    }
}

/// Triggered when a command of the player's is turned down.
#[derive(Event)]
pub(in crate::view) struct Refused;

#[derive(SystemParam)]
struct Hand<'w, 's> {
    pointer: Res<'w, Pointer>,
    tool: Res<'w, Tool>,
    board: Res<'w, Board>,
    carts: Query<'w, 's, (&'static Cart, &'static Gait)>,
    gates: Query<'w, 's, &'static GateState>,
    escorts: Query<'w, 's, (&'static Escort, &'static Gait)>,
    run: Res<'w, Run>,
}

impl Hand<'_, '_> {
    fn cart(&self) -> Option<(&Cart, f32)> {
        let point = self.pointer.point?;
        let carts = self.carts.iter().map(|(cart, gait)| (cart, gait.at.distance(point)));
        carts.filter(|cart| cart.1 < CART_REACH).min_by_key(|cart| (cart.1.to_bits(), cart.0.index))
    }

    /// The guard who is pointed at, or whose post is, unless a cart is nearer.
    fn guard(&self) -> Option<&Escort> {
        let (point, at) = self.pointer.point.zip(self.pointer.cell()).filter(|_| self.run.level.orders() != Some(0))?;
        let gap =
            |escort: &Escort, gait: &Gait| if escort.job.post() == Some(at) { 0.0 } else { gait.at.distance(point) };
        let reach = self.cart().map_or(GUARD_REACH, |cart| cart.1.min(GUARD_REACH));
        let near = self.escorts.iter().map(|(escort, gait)| (escort, gap(escort, gait))).filter(|near| near.1 < reach);
        near.min_by_key(|near| (near.1.to_bits(), near.0.number)).map(|near| near.0)
    }

    fn picked_up(&self) -> Option<&Escort> {
        self.escorts.iter().map(|escort| escort.0).find(|escort| Some(escort.number) == self.tool.guard)
    }

    /// The guard nearest to a point, apart from convoy `except_of`'s. Guards beside a cart come before posted ones.
    fn nearest_guard(&self, point: Vec2, except_of: Option<usize>) -> Option<&Escort> {
        let rank = |(escort, gait): &(&Escort, &Gait)| {
            (escort.job != Job::Beside, gait.at.distance(point).to_bits(), escort.number)
        };
        self.escorts
            .iter()
            .filter(|escort| Some(escort.0.convoy) != except_of)
            .min_by_key(rank)
            .map(|nearest| nearest.0)
    }

    fn command_for(&self, cart: &Cart) -> Command {
        let convoy = cart.index;
        // Where carts cannot be held, the Order tool hands over the nearest guard of another convoy.
        let sends_help = self.tool.kind == Some(PieceKind::Order) && !cart.held && self.run.holds_left() == Some(0);
        let at = self.carts.iter().find(|other| other.0.index == convoy).filter(|_| sends_help).map(|cart| cart.1.at);
        match self.picked_up().or_else(|| self.nearest_guard(at?, Some(convoy))) {
            Some(escort) if escort.convoy == convoy => Command::Recall { guard: escort.number },
            Some(escort) => Command::HandOver { guard: escort.number, convoy },
            None if cart.held => Command::Go { convoy },
            None => Command::Hold { convoy },
        }
    }

    /// The guard that a click would pick up.
    fn guard_to_pick_up(&self) -> Option<usize> {
        self.guard().map(|escort| escort.number).filter(|_| self.picked_up().is_none())
    }

    fn intent(&self) -> Option<Command> {
        let at = self.pointer.cell().filter(|_| self.guard_to_pick_up().is_none())?;
        let cart = self.cart().map(|cart| self.command_for(cart.0));
        if let Some(&Escort { number: guard, job, .. }) = self.picked_up() {
            match self.guard().filter(|pointed| pointed.number == guard) {
                Some(_) => (job != Job::Beside).then_some(Command::Recall { guard }),
                None => cart.or(Some(Command::Post { guard, at })),
            }
        } else if cart.is_some() {
            cart
        } else if self.gates.iter().any(|gate| gate.spec.at == at) {
            Some(Command::WorkGate { at })
        } else if self.board.piece(at).is_some() {
            Some(Command::Remove { at })
        } else if self.tool.kind == Some(PieceKind::Order) {
            self.nearest_guard(at.centre(), None).map(|nearest| Command::Post { guard: nearest.number, at })
        } else {
            Some(Command::Place { at, piece: self.tool.piece()? })
        }
    }
}

fn pick_up(commands: &mut Commands, guard: Option<usize>) {
    commands.queue(move |world: &mut World| world.resource_mut::<Tool>().guard = guard);
}

/// Gives a command for the player, and says why if it is refused. Returns whether it was taken.
pub(super) fn give(world: &mut World, command: Command) -> bool {
    let result = session::give(world, command).map_err(|why| why.to_string());
    if let Err(why) = &result {
        world.trigger(Notice::bad(why).briefly());
        world.trigger(Refused);
    }
    result.is_ok()
}

/// Gives a command that the pointer chose, and clears a finger's mark so that a stray tap cannot undo the command.
fn send(commands: &mut Commands, command: Command) {
    commands.queue(move |world: &mut World| {
        give(world, command);
        world.resource_mut::<Tool>().guard = None;
        let mut pointer = world.resource_mut::<Pointer>();
        pointer.point = pointer.point.filter(|_| !pointer.by_touch);
    });
}

fn mark_card(commands: &mut Commands, convoy: Option<usize>) {
    commands.queue(move |world: &mut World| world.resource_mut::<Tool>().card = convoy);
}

fn act_on_mark(action: On<Action>, mut commands: Commands, hand: Hand, session: Res<Session>) {
    // A finger cannot hover, so while the clock stands the first tap on a card only shows what the card has to say.
    let only_marks = hand.pointer.by_touch && !session.running && hand.picked_up().is_none();
    let command = match *action {
        Action::Convoy(convoy) if only_marks && hand.tool.card != Some(convoy) => {
            return mark_card(&mut commands, Some(convoy));
        }
        Action::Confirm => hand.intent(),
        Action::Convoy(convoy) => {
            hand.carts.iter().find(|cart| cart.0.index == convoy).map(|cart| hand.command_for(cart.0))
        }
        Action::SendCaptain => hand.pointer.cell().map(|to| Command::Captain { to }),
        _ => return mark_card(&mut commands, None),
    };
    if let Some(command) = command {
        send(&mut commands, command);
    }
}

/// Turns clicks and drags into commands. `laying` is the last cell of a drag that began by placing a piece, and
/// `grabbed` is the first cell of a drag that began on a guard.
fn click(
    mut commands: Commands,
    hand: Hand,
    check: CommandCheck,
    buttons: Res<ButtonInput<MouseButton>>,
    (mut laying, mut grabbed): (Local<Option<Cell>>, Local<Option<Cell>>),
) {
    if hand.tool.card.is_some() && (hand.pointer.tapped || !hand.pointer.by_touch) {
        mark_card(&mut commands, None);
    }
    // A guard who has been picked up may leave the map with his cart.
    if hand.tool.guard.is_some() && hand.picked_up().is_none() {
        pick_up(&mut commands, None);
    }
    // A click on a card must leave the guard in hand, for the card to take him.
    let is_on_map = hand.pointer.pixel.is_some() || hand.pointer.by_touch;
    if hand.pointer.tapped && is_on_map && (hand.guard_to_pick_up().is_some() || hand.intent().is_none()) {
        *grabbed = hand.pointer.cell().filter(|_| !hand.pointer.by_touch);
        return pick_up(&mut commands, hand.guard_to_pick_up());
    }
    let is_dropped = grabbed.take_if(|_| !hand.pointer.is_down).is_some_and(|from| hand.pointer.cell() != Some(from));
    let mut send = |command| send(&mut commands, command);
    if let Some(to) = hand.pointer.cell().filter(|_| buttons.just_pressed(MouseButton::Right)) {
        send(Command::Captain { to });
    }
    // A command to a cart does not wait for a second tap, since the cart would have moved on by then.
    let is_given = |command| match command {
        _ if is_dropped && hand.picked_up().is_some() => true,
        Command::Place { .. } | Command::Remove { .. } | Command::Post { .. } => hand.pointer.clicked,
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
            crossed.filter(|&command| check.judge(command).is_ok()).for_each(send);
            *laying = Some(at);
        }
        _ => {}
    }
}

fn hover(
    (mut hover, mut forecasts): (ResMut<Hover>, ResMut<Forecasts>),
    hand: Hand,
    check: CommandCheck,
    (run, session, screen): (Res<Run>, Res<Session>, Res<State<Screen>>),
    mut just_clicked: Local<Option<Cell>>,
) {
    // No preview on the cell just clicked: the player wants to see the click's effect, and not that of undoing it.
    let is_clicking = hand.pointer.is_down || hand.pointer.clicked;
    *just_clicked =
        hand.pointer.cell().filter(|&cell| hand.picked_up().is_none() && (is_clicking || Some(cell) == *just_clicked));
    let may_act = *screen == Screen::Play && session.mode != Mode::Watching && run.outcome.is_none();
    let command = hand.intent().filter(|_| may_act && just_clicked.is_none());
    let guard = hand.guard_to_pick_up().filter(|_| may_act && just_clicked.is_none());
    hover.set_if_neq(Hover {
        command,
        guard,
        refusal: command.and_then(|command| run.as_revision(command, check.judge(command)).err()),
    });
    forecasts.bypass_change_detection().tried = hover.accepted();
}

fn draw_hover(mut canvas: ResMut<Canvas>, hover: Res<Hover>, pointer: Res<Pointer>, board: Res<Board>, run: Res<Run>) {
    if let Some((guard, cell)) = hover.guard.zip(pointer.cell()) {
        canvas.label(cell.centre() - Vec2::Y * 0.8, format!("Guard {}: pick him up", guard + 1), palette::SKY);
    }
    let Some((command, cell)) = hover.command.zip(pointer.cell()) else { return };
    let above = cell.centre() - Vec2::Y * 0.8;
    canvas.brackets(Depth::Air, [cell, cell], if hover.refusal.is_some() { palette::CORAL } else { palette::WHITE });
    match hover.refusal {
        // No label for solid ground: the map makes that plain, and the pointer is over it half the time.
        Some(Refusal::Solid(_) | Refusal::NoFooting(_)) => return,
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
        Command::Post { at, .. } => {
            crate::view::scene::draw_watch(&mut canvas, &board, at, false);
            canvas.picture(Depth::Air, at.centre(), Picture::ESCORT).tinted(Color::WHITE.with_alpha(0.75));
            (board.strength_at(at) > 1).then_some("In a gap he counts as two")
        }
        Command::Recall { .. } => Some("Call him back"),
        Command::HandOver { .. } => Some("Hand a guard to this convoy"),
        _ => Some("Let it go"),
    };
    let again = hover.verb().filter(|_| pointer.by_touch).map(|_| "Tap again to confirm".to_owned());
    let holds =
        run.holds_left().filter(|_| matches!(command, Command::Hold { .. })).map(|left| format!("Holds left: {left}"));
    let lines: Vec<_> = verb.map(str::to_owned).into_iter().chain(holds).chain(again).collect();
    if !lines.is_empty() {
        // Lift the label clear of the ground that a guard would watch.
        let lift = if matches!(command, Command::Post { .. }) { 1.8 } else { 0.0 };
        canvas.label(above - Vec2::Y * lift, lines.join("\n"), palette::WHITE);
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
