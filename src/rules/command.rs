//! Commands, the only input to a run: what they are, when they are refused, and what they do.

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::{Deserialize, Serialize};

use super::{
    Board, Captain, Cart, CrowdState, Escort, GateState, Incident, IncidentKind, Job, Piece, PieceKind, Run, convoys,
    gates, middle, posts,
};
use crate::{
    level::limits,
    nav::{Algorithm, CLEARANCE, Cell, Kind},
    plugin::{Destination, NavSettings, Position, Priority, replan},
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("The level is over")]
    Over,
    #[error("That is off the map")]
    OffMap,
    #[error("Nothing can be built on {0}")]
    Solid(&'static str),
    #[error("{0} is there")]
    Taken(&'static str),
    #[error("The ground is too stony to build on")]
    Stony,
    #[error("That is too far from the other stone")]
    OutOfReach,
    #[error("You can hold no more convoys here")]
    NoHolds,
    #[error("Someone is standing there")]
    Occupied,
    #[error("None left: take one back first")]
    OutOfStock,
    #[error("That is as fast as a road already")]
    NoFaster,
    #[error("That is one-way already")]
    OneWay,
    #[error("No piece of yours is there")]
    NoPiece,
    #[error("No gate is there")]
    NoGate,
    #[error("This gate is not yours to work")]
    NotYours,
    #[error("The gate is not ready yet")]
    Cooling,
    #[error("That convoy is not on the road")]
    NoConvoy,
    #[error("You have no captain here")]
    NoCaptain,
    #[error("That guard is not on the road")]
    NoGuard,
    #[error("You have no orders left to give")]
    NoOrders,
    #[error("Nobody can stand on {0}")]
    NoFooting(&'static str),
    #[error("He cannot cross that ground")]
    WrongGround,
    #[error("He is with that convoy already")]
    AlreadyBeside,
    #[error("There is no crowd here, or it cannot be that large")]
    NoCrowd,
}

/// Says whether a command would be accepted, and changes nothing.
#[derive(SystemParam)]
pub(crate) struct CommandCheck<'w, 's> {
    run: Res<'w, Run>,
    board: Res<'w, Board>,
    units: Units<'w, 's>,
    gates: Query<'w, 's, &'static GateState>,
    carts: Query<'w, 's, &'static Cart>,
    escorts: Query<'w, 's, (&'static Escort, &'static Kind)>,
}

fn require(condition: bool, refusal: Refusal) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(refusal) }
}

impl CommandCheck<'_, '_> {
    pub fn judge(&self, command: Command) -> Result<(), Refusal> {
        require(self.run.outcome.is_none(), Refusal::Over)?;
        let level = &self.run.level;
        match command {
            Command::Place { at, piece } => self.judge_placing(at, piece),
            Command::Remove { at } => require(self.board.piece(at).is_some(), Refusal::NoPiece),
            Command::WorkGate { at } => {
                let gate = self.gates.iter().find(|gate| gate.spec.at == at).ok_or(Refusal::NoGate)?;
                require(gate.is_players(), Refusal::NotYours)?;
                require(self.run.tick >= gate.ready_at, Refusal::Cooling)
            }
            Command::Hold { .. } if self.run.holds_left() == Some(0) => Err(Refusal::NoHolds),
            Command::Hold { convoy } | Command::Go { convoy } => {
                require(self.carts.iter().any(|cart| cart.index == convoy), Refusal::NoConvoy)
            }
            Command::Captain { to } => {
                require(level.captain.is_some(), Refusal::NoCaptain)?;
                require(level.map.get(to).is_some(), Refusal::OffMap)
            }
            Command::Post { guard, .. } | Command::Recall { guard } | Command::HandOver { guard, .. } => {
                self.judge_order(guard, command)
            }
            Command::Search { .. } => Ok(()),
            Command::Crowd { agents } => {
                require(level.crowd.is_some() && limits::AGENTS.contains(&agents), Refusal::NoCrowd)
            }
        }
    }

    /// Like [`Self::judge`], for a player's command that takes the place of any that it overrules.
    pub fn judge_revision(&self, command: Command) -> Result<(), Refusal> {
        let frees_an_order = self.run.overruled_by(command).is_some_and(|index| self.run.plan[index].1.uses_a_piece());
        match self.judge(command) {
            _ if self.run.would_undo(command) => Ok(()),
            Err(Refusal::NoOrders) if frees_an_order => Ok(()),
            verdict => verdict,
        }
    }

    fn judge_order(&self, guard: usize, command: Command) -> Result<(), Refusal> {
        let (escort, kind) = self.escorts.iter().find(|escort| escort.0.number == guard).ok_or(Refusal::NoGuard)?;
        let (level, can_stand) =
            (&self.run.level, |cell| kind.place(cell, |cell| Some(self.board.footing(cell))).is_open());
        let is_beside = |convoy| (escort.convoy, escort.job) == (convoy, Job::Beside);
        match command {
            Command::Post { at, .. } => {
                self.judge_site(at)?;
                let tile = self.board.tile(at);
                if !tile.ground.is_open() {
                    require(self.board.piece(at).is_none(), Refusal::Taken("A piece of yours"))?;
                    require(level.gates.iter().all(|gate| gate.at != at), Refusal::Taken("A shut gate"))?;
                    return Err(Refusal::NoFooting(tile.look.name()));
                }
                require(self.board.posts().all(|post| post.0 != at), Refusal::Taken("A post"))?;
                require(can_stand(at), Refusal::WrongGround)?;
            }
            Command::HandOver { convoy, .. } => {
                let cart = self.carts.iter().find(|cart| cart.index == convoy).ok_or(Refusal::NoConvoy)?;
                require(!is_beside(convoy), Refusal::AlreadyBeside)?;
                let mut ends = level.destination(&cart.spec).into_iter().chain([cart.spec.depot]);
                require(ends.any(can_stand), Refusal::WrongGround)?;
            }
            _ => return require(!is_beside(escort.convoy), Refusal::AlreadyBeside),
        }
        // Last, so that `judge_revision` can tell that nothing else is wrong.
        require(self.board.in_stock(PieceKind::Order) != Some(0), Refusal::NoOrders)
    }

    /// Refuses the cells that nothing of the player's may stand on.
    fn judge_site(&self, at: Cell) -> Result<(), Refusal> {
        let level = &self.run.level;
        require(level.map.get(at).is_some(), Refusal::OffMap)?;
        let taken = [
            (level.king == Some(at), "The King"),
            (level.portals.iter().any(|portal| portal.from == at || portal.to == at), "A portal"),
            (level.convoys.iter().any(|convoy| convoy.depot == at), "A depot"),
            (level.convoys.iter().any(|convoy| convoy.to == Some(at)), "A convoy's destination"),
            (level.events.iter().any(|event| event.plate() == Some(at)), "A plate"),
            (level.patrols.iter().any(|patrol| patrol.stops[0] == at), "The bandits' camp"),
        ];
        taken.into_iter().try_for_each(|(is_taken, what)| require(!is_taken, Refusal::Taken(what)))
    }

    fn judge_placing(&self, at: Cell, piece: Piece) -> Result<(), Refusal> {
        let (level, tile) = (&self.run.level, self.board.tile(at));
        require(self.board.piece(at).is_none(), Refusal::Taken("A piece of yours"))?;
        require(level.gates.iter().all(|gate| gate.at != at), Refusal::Taken("A gate"))?;
        self.judge_site(at)?;
        require(tile.ground.is_open(), Refusal::Solid(tile.look.name()))?;
        require(!self.board.is_stony(at), Refusal::Stony)?;
        require(self.board.in_stock(piece.kind()) != Some(0), Refusal::OutOfStock)?;
        if piece == Piece::Barricade {
            return require(is_clear(at, &self.units), Refusal::Occupied);
        }
        if piece == Piece::Stone {
            let gap = self.board.lone_stone().map_or(0.0, |other| other.centre().distance(at.centre()));
            return require(f64::from(gap) <= level.tuning.stone_reach, Refusal::OutOfReach);
        }
        require(tile.ground.arrow().is_none(), Refusal::OneWay)?;
        require(
            piece != Piece::Road || self.board.tile_with(at, Some(piece)).ground.cost() < tile.ground.cost(),
            Refusal::NoFaster,
        )
    }
}

pub(super) type Units<'w, 's> = Query<'w, 's, (&'static Position, Option<&'static Kind>)>;

/// Whether a wall in `cell` would touch this walker.
pub(super) fn covers((position, kind): (&Position, Option<&Kind>), cell: Cell) -> bool {
    let (middle, reach) = (middle(position, kind), kind.map_or(0.0, Kind::to_middle));
    cell.gap_to(cell.centre().clamp(middle - reach, middle + reach)) < CLEARANCE
}

/// Whether a wall could go up in `cell` without touching anyone.
pub(super) fn is_clear(cell: Cell, units: &Units) -> bool {
    !units.iter().any(|unit| covers(unit, cell))
}

/// Carries out a command between two ticks, and inserts it in the plan before the commands still to come.
pub(crate) fn apply(world: &mut World, command: Command) -> Result<(), Refusal> {
    play_script(world);
    obey(world, command)?;
    let mut run = world.resource_mut::<Run>();
    let (place, stamped) = (run.played() - 1, Stamped(run.tick, command));
    run.plan.insert(place, stamped);
    Ok(())
}

const NEEDS_RUN: &str = "commands are only given to a run";

pub(crate) fn judge(world: &mut World, command: Command) -> Result<(), Refusal> {
    let judge = |In(command): In<Command>, check: CommandCheck| check.judge(command);
    world.run_system_cached_with::<_, Result<(), Refusal>, _, _>(judge, command).expect(NEEDS_RUN)
}

pub(crate) fn judge_revision(world: &mut World, command: Command) -> Result<(), Refusal> {
    let judge = |In(command): In<Command>, check: CommandCheck| check.judge_revision(command);
    world.run_system_cached_with::<_, Result<(), Refusal>, _, _>(judge, command).expect(NEEDS_RUN)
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
    let next_due = |run: &Run| run.plan.get(run.played()).copied().filter(|next| next.0 <= run.tick);
    while let Some(due) = next_due(world.resource()) {
        if let Err(refusal) = obey(world, due.1) {
            world.resource_mut::<Run>().refused.push((due, refusal));
        }
    }
}
