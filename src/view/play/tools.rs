//! The piece in hand, and turning clicks, taps and drags into commands.

use bevy::prelude::*;

use super::hand::Hand;
use crate::{
    nav::{Arrow, Cell},
    rules::{Command, CommandCheck, Piece, PieceKind, Refusal, Run, Started},
    session::{self, Session},
    view::{Action, FrameSystems, Notice, Pointer, Screen},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Tool>()
        .add_observer(take_up_first_tool)
        .add_observer(act_on_mark)
        .add_systems(Update, (carry_guard, click).chain().in_set(FrameSystems::Act).run_if(in_state(Screen::Play)));
}

/// The piece in hand.
#[derive(Resource)]
pub(in crate::view) struct Tool {
    pub kind: Option<PieceKind>,
    pub arrow: Arrow,
    /// The guard who gets the next order, if one has been picked up.
    pub guard: Option<usize>,
    /// The convoy that a finger has marked, by its cart or its card.
    pub marked: Option<usize>,
    /// The convoy whose card is under the mouse, or under a guard who is being dragged.
    pub card: Option<usize>,
    /// The cell that the guard in hand is being dragged from.
    dragged_from: Option<Cell>,
}

impl Default for Tool {
    fn default() -> Self {
        Self { kind: None, arrow: Arrow::Right, guard: None, marked: None, card: None, dragged_from: None }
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

    pub(super) fn piece(&self) -> Option<Piece> {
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
    (tool.guard, tool.marked) = (None, None);
}

/// Triggered when a command of the player's is turned down, with the cell that it named.
#[derive(Event)]
pub(in crate::view) struct Refused(pub Option<Cell>);

/// Changes the tool and the pointer once the system that reads them has ended.
fn later(commands: &mut Commands, change: impl FnOnce(&mut Tool, &mut Pointer) + Send + 'static) {
    commands.queue(|world: &mut World| {
        world.resource_scope(|world, mut tool: Mut<Tool>| change(&mut tool, &mut world.resource_mut()));
    });
}

/// Gives a command for the player, and says why if it is refused. Returns whether it was taken.
pub(super) fn give(world: &mut World, command: Command) -> bool {
    let result = session::give(world, command).map_err(|why| why.to_string());
    if let Err(why) = &result {
        world.trigger(Notice::bad(why).briefly());
        world.trigger(Refused(command.cell()));
    }
    result.is_ok()
}

/// Gives a command that the pointer chose, and clears a finger's marks so that a stray tap cannot undo the command.
fn send(commands: &mut Commands, command: Command) {
    commands.queue(move |world: &mut World| _ = give(world, command));
    later(commands, |tool, pointer| {
        (tool.guard, tool.marked) = (None, None);
        pointer.clear_mark();
    });
}

/// Acts on a click on a convoy's cart or card. A finger cannot hover, so where there is something to read or to spend,
/// its first tap only marks the convoy.
fn choose_convoy(commands: &mut Commands, hand: &Hand, convoy: usize, is_for_reading: bool) {
    let command = hand.command_for(convoy);
    let needs_a_look = is_for_reading || command.is_none_or(|command| hand.spends(command));
    if hand.pointer.by_touch && needs_a_look && hand.tool.marked != Some(convoy) {
        later(commands, move |tool, pointer| {
            tool.marked = Some(convoy);
            pointer.clear_mark();
        });
    } else if let Some(command) = command {
        send(commands, command);
    }
}

fn act_on_mark(action: On<Action>, mut commands: Commands, hand: Hand, session: Res<Session>) {
    let command = match *action {
        Action::Convoy(convoy) => return choose_convoy(&mut commands, &hand, convoy, !session.running),
        Action::Confirm => hand.intent(),
        Action::SendCaptain => hand.pointer.cell().map(|to| Command::Captain { to }),
        Action::Take(_) | Action::Fit => None,
        _ => {
            return later(&mut commands, |tool, pointer| {
                tool.marked = None;
                pointer.clear_mark();
            });
        }
    };
    if let Some(command) = command {
        send(&mut commands, command);
    }
}

/// Picks up the guard that a drag begins on, and gives him his order where the drag ends.
fn carry_guard(mut commands: Commands, hand: Hand) {
    if let Some(guard) = hand.pointer.grabbed.and_then(|point| hand.guard_at(point)).map(|escort| escort.number) {
        later(&mut commands, move |tool, pointer| {
            pointer.take_over_drag();
            (tool.guard, tool.marked, tool.dragged_from) = (Some(guard), None, pointer.cell());
        });
    } else if let Some(from) = hand.tool.dragged_from.filter(|_| !hand.pointer.is_down) {
        later(&mut commands, |tool, _| tool.dragged_from = None);
        if let Some(command) = hand.intent().filter(|_| hand.picked_up().is_some() && hand.pointer.cell() != Some(from))
        {
            send(&mut commands, command);
        }
    } else if hand.tool.guard.is_some() && hand.picked_up().is_none() {
        // The guard has left the map with his cart.
        later(&mut commands, |tool, _| tool.guard = None);
    }
}

/// Turns clicks into commands. `laying` is the last cell of a drag that began by placing a piece.
fn click(
    mut commands: Commands,
    hand: Hand,
    check: CommandCheck,
    buttons: Res<ButtonInput<MouseButton>>,
    mut laying: Local<Option<Cell>>,
) {
    let pointer = &hand.pointer;
    if let Some(to) = pointer.cell().filter(|_| buttons.just_pressed(MouseButton::Right)) {
        send(&mut commands, Command::Captain { to });
    }
    if pointer.tapped && (pointer.pixel.is_some() || pointer.by_touch) {
        let guard = hand.guard_to_pick_up();
        if let Some(convoy) = hand.pointed_cart().filter(|_| guard.is_none()) {
            return choose_convoy(&mut commands, &hand, convoy, false);
        }
        later(&mut commands, |tool, _| tool.marked = None);
        if guard.is_some() || pointer.point.is_none() || hand.intent().is_none() {
            let from = pointer.cell().filter(|_| !pointer.by_touch);
            return later(&mut commands, move |tool, pointer| {
                (tool.guard, tool.dragged_from) = (guard, from);
                pointer.point.take_if(|_| pointer.by_touch && guard.is_some());
            });
        }
    }
    let is_given = |command| match command {
        Command::Place { .. } | Command::Remove { .. } | Command::Post { .. } => pointer.clicked,
        _ => pointer.tapped,
    };
    match hand.intent().filter(|_| pointer.point.is_some()) {
        Some(command) if is_given(command) => {
            *laying = pointer.cell().filter(|_| matches!(command, Command::Place { .. }));
            send(&mut commands, command);
        }
        _ if !pointer.is_down => *laying = None,
        _ => {
            let (Some(last), Some(at), Some(piece)) = (*laying, pointer.cell(), hand.tool.piece()) else { return };
            // Where the ground or a piece is in the way, the map shows why. Any other gap is explained.
            let is_plain = |refusal| matches!(refusal, Refusal::Solid(_) | Refusal::Taken(_) | Refusal::NoFaster);
            for (at, _) in crate::nav::pieces(last.centre(), at.centre()).skip(1) {
                if !check.judge(Command::Place { at, piece }).is_err_and(is_plain) {
                    send(&mut commands, Command::Place { at, piece });
                }
            }
            *laying = Some(at);
        }
    }
}
