//! When a command is refused, and why.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::NEEDS_RUN;
use crate::{
    level::limits,
    nav::{CLEARANCE, Cell, Kind},
    plugin::Position,
    rules::{Board, Cart, Command, Escort, GateState, Job, Person, Piece, PieceKind, Run, middle},
};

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

/// Whether the run would accept a command now.
pub(crate) fn judge(world: &mut World, command: Command) -> Result<(), Refusal> {
    let judge = |In(command): In<Command>, check: CommandCheck| check.judge(command);
    world.run_system_cached_with::<_, Result<(), Refusal>, _, _>(judge, command).expect(NEEDS_RUN)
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

    fn judge_order(&self, guard: usize, command: Command) -> Result<(), Refusal> {
        let (escort, kind) = self.escorts.iter().find(|escort| escort.0.number == guard).ok_or(Refusal::NoGuard)?;
        let footing = |cell| match command.cell() {
            Some(at) if at == cell => self.board.footing_without_post(cell, self.board.piece(cell)),
            _ => self.board.footing(cell),
        };
        let (level, can_stand) = (&self.run.level, |place| kind.place(place, |cell| Some(footing(cell))).is_open());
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
                // One tick's orders count as given together, so a post is free if its guard is about to be sent elsewhere.
                let is_leaving =
                    |other| other != guard && self.run.due_commands().any(|due| due.1.guard() == Some(other));
                require(
                    self.board.posts().all(|(cell, post)| cell != at || is_leaving(post.guard)),
                    Refusal::Taken("A post"),
                )?;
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
        // Last, so that `Run::as_revision` can tell that nothing else is wrong.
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

/// Everyone who keeps a wall from going up. Townsfolk are moved aside, or a busy gate would never shut.
pub(in crate::rules) type Units<'w, 's> = Query<'w, 's, (&'static Position, Option<&'static Kind>), Without<Person>>;

/// Whether a wall in `cell` would touch this walker.
pub(in crate::rules) fn covers((position, kind): (&Position, Option<&Kind>), cell: Cell) -> bool {
    let (middle, reach) = (middle(position, kind), kind.map_or(0.0, Kind::to_middle));
    cell.gap_to(cell.centre().clamp(middle - reach, middle + reach)) < CLEARANCE
}

/// Whether a wall could go up in `cell` without touching anyone.
pub(in crate::rules) fn is_clear(cell: Cell, units: &Units) -> bool {
    !units.iter().any(|unit| covers(unit, cell))
}
