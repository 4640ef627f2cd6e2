//! Commands, the only input to a run: what they are, and what they do.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::NEEDS_RUN;
use crate::{
    nav::{Algorithm, Cell},
    plugin::{Destination, NavSettings, Priority, replan},
    rules::{
        Board, Captain, Cart, CrowdState, Escort, GateState, Incident, IncidentKind, Job, Piece, PieceKind, Refusal,
        Run,
        board::gates,
        judge,
        units::{convoys, posts},
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Command {
    Place {
        at: Cell,
        piece: Piece,
    },
    Remove {
        at: Cell,
    },
    WorkGate {
        at: Cell,
    },
    /// Convoys count from 0, in the level's order.
    Hold {
        convoy: usize,
    },
    Go {
        convoy: usize,
    },
    Captain {
        to: Cell,
    },
    /// Guards count from 0, through the convoys in order.
    Post {
        guard: usize,
        at: Cell,
    },
    /// Sends a guard back from his post to his convoy.
    Recall {
        guard: usize,
    },
    HandOver {
        guard: usize,
        convoy: usize,
    },
    Search {
        with: Algorithm,
    },
    Crowd {
        agents: u32,
    },
}

impl Command {
    /// The cell that the command acts on, if it names one.
    pub fn cell(self) -> Option<Cell> {
        match self {
            Self::Place { at, .. }
            | Self::Remove { at }
            | Self::WorkGate { at }
            | Self::Captain { to: at }
            | Self::Post { at, .. } => Some(at),
            _ => None,
        }
    }

    pub fn guard(self) -> Option<usize> {
        match self {
            Self::Post { guard, .. } | Self::Recall { guard } | Self::HandOver { guard, .. } => Some(guard),
            _ => None,
        }
    }

    /// Whether the command counts towards par.
    pub fn uses_a_piece(self) -> bool {
        matches!(self, Self::Place { .. } | Self::Post { .. } | Self::HandOver { .. })
    }

    /// Whether this command makes an earlier one of the same tick pointless.
    pub fn overrules(self, earlier: Self) -> bool {
        self.undoes(earlier) || (self.guard().is_some() && self.guard() == earlier.guard())
    }

    /// Whether this command and an earlier one of the same tick cancel out.
    pub fn undoes(self, earlier: Self) -> bool {
        match (earlier, self) {
            (Self::Place { at, .. }, Self::Remove { at: again })
            | (Self::WorkGate { at }, Self::WorkGate { at: again }) => at == again,
            (Self::Hold { convoy }, Self::Go { convoy: again })
            | (Self::Go { convoy }, Self::Hold { convoy: again }) => convoy == again,
            (Self::Post { guard, .. }, Self::Recall { guard: again }) => guard == again,
            _ => false,
        }
    }
}

/// Players count convoys and guards from 1.
impl std::fmt::Display for Command {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Place { at, piece: Piece::Sign(arrow) } => write!(f, "Sign ({arrow:?}) at {at}"),
            Self::Place { at, piece } => write!(f, "{piece:?} at {at}"),
            Self::Remove { at } => write!(f, "Take back the piece at {at}"),
            Self::WorkGate { at } => write!(f, "Work the gate at {at}"),
            Self::Hold { convoy } => write!(f, "Hold convoy {}", convoy.saturating_add(1)),
            Self::Go { convoy } => write!(f, "Let convoy {} go", convoy.saturating_add(1)),
            Self::Captain { to } => write!(f, "Send the captain to {to}"),
            Self::Post { guard, at } => write!(f, "Post guard {} at {at}", guard.saturating_add(1)),
            Self::Recall { guard } => write!(f, "Call guard {} back", guard.saturating_add(1)),
            Self::HandOver { guard, convoy } => {
                write!(f, "Hand guard {} to convoy {}", guard.saturating_add(1), convoy.saturating_add(1))
            }
            Self::Search { with } => write!(f, "Search by {}", with.name()),
            Self::Crowd { agents } => write!(f, "Make the crowd {agents}"),
        }
    }
}

/// A command, and the number of ticks that had passed when it was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Stamped(pub u32, pub Command);

/// Carries out a command between two ticks, and inserts it in the plan before the commands still to come.
pub(crate) fn apply(world: &mut World, command: Command) -> Result<(), Refusal> {
    play_script(world);
    obey(world, command)?;
    let mut run = world.resource_mut::<Run>();
    let (place, stamped) = (run.played() - 1, Stamped(run.tick, command));
    run.plan.insert(place, stamped);
    Ok(())
}

/// Checks and carries out a command. Routes are planned at once for a paused game to show, and in a replay alike.
fn obey(world: &mut World, command: Command) -> Result<(), Refusal> {
    judge(world, command)?;
    world.run_system_cached_with(carry_out, command).expect(NEEDS_RUN);
    world.run_system_cached(gates::swing).expect(NEEDS_RUN);
    world.run_system_cached(convoys::release).expect(NEEDS_RUN);
    replan(world);
    Ok(())
}

fn carry_out(
    In(command): In<Command>,
    mut commands: Commands,
    (mut run, mut board, mut settings): (ResMut<Run>, ResMut<Board>, ResMut<NavSettings>),
    mut gates: Query<&mut GateState>,
    mut carts: Query<&mut Cart>,
    (captain, escorts): (Query<Entity, With<Captain>>, Query<&Escort>),
    crowd: Option<ResMut<CrowdState>>,
) {
    let stamped = Stamped(run.tick, command);
    run.log.push(stamped);
    run.pieces_used += u32::from(command.uses_a_piece());
    match command {
        Command::Place { at, piece } => {
            board.set_piece(&mut commands, at, Some(piece));
            commands.trigger(Incident(IncidentKind::Placed, at));
        }
        Command::Remove { at } => {
            board.set_piece(&mut commands, at, None);
            run.pieces_used -= u32::from(run.is_planning());
            commands.trigger(Incident(IncidentKind::Removed, at));
        }
        Command::WorkGate { at } => {
            for mut gate in gates.iter_mut().filter(|gate| gate.spec.at == at) {
                gate.should_be_open = !gate.should_be_open;
                gate.ready_at = if run.is_planning() { 0 } else { run.after(gate.spec.cooldown) };
            }
        }
        Command::Hold { convoy } | Command::Go { convoy } => {
            for mut cart in carts.iter_mut().filter(|cart| cart.index == convoy) {
                cart.held = matches!(command, Command::Hold { .. });
            }
        }
        Command::Captain { to } => {
            let order =
                Destination { priority: Priority::High, partial: true, bypass_cache: true, ..Destination::new(to) };
            for captain in &captain {
                commands.entity(captain).insert(order);
            }
        }
        Command::Post { guard, .. } | Command::Recall { guard } | Command::HandOver { guard, .. } => {
            run.before_orders.retain(|before| before.number != guard);
            run.before_orders.extend(escorts.iter().find(|escort| escort.number == guard));
            board.spent.extend(command.uses_a_piece().then_some(PieceKind::Order));
            let convoy = if let Command::HandOver { convoy, .. } = command { Some(convoy) } else { None };
            command.cell().inspect(|&at| commands.trigger(Incident(IncidentKind::Placed, at)));
            let job = command.cell().map_or(Job::Beside, Job::Running);
            commands.queue(move |world: &mut World| posts::order(world, guard, convoy, job));
        }
        Command::Search { with } => settings.algorithm = with,
        Command::Crowd { agents } => {
            if let Some(mut crowd) = crowd {
                crowd.resize(agents);
            }
        }
    }
}

/// Gives the commands of the plan that are due.
pub(crate) fn play_script(world: &mut World) {
    let next_due = |run: &Run| run.due_commands().next();
    while let Some(due) = next_due(world.resource()) {
        if let Err(refusal) = obey(world, due.1) {
            world.resource_mut::<Run>().refused.push((due, refusal));
        }
    }
}
