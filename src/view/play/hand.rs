//! What the pointer is on, and what a click there would do.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::Tool;
use crate::{
    rules::{Board, Cart, Command, Escort, GateState, Job, PieceKind, Run},
    view::{Gait, Pointer, Viewport},
};

/// A figure's half width, and how far it stands up from where it is, in tiles.
const CART: Vec2 = Vec2::new(0.65, 0.35);
const GUARD: Vec2 = Vec2::new(0.45, 0.3);
/// A finger hits a figure from this many pixels away, however small the tiles are.
const FINGER_REACH: f32 = 12.0;

#[derive(SystemParam)]
pub(super) struct Hand<'w, 's> {
    pub pointer: Res<'w, Pointer>,
    pub tool: Res<'w, Tool>,
    viewport: Res<'w, Viewport>,
    board: Res<'w, Board>,
    carts: Query<'w, 's, (&'static Cart, &'static Gait)>,
    gates: Query<'w, 's, &'static GateState>,
    escorts: Query<'w, 's, (&'static Escort, &'static Gait)>,
    run: Res<'w, Run>,
}

impl Hand<'_, '_> {
    /// How far a point is from a figure's upright, as a share of the figure's half width. `None` if that is a miss.
    fn gap(&self, point: Vec2, gait: &Gait, figure: Vec2) -> Option<u32> {
        let distance = point.distance(point.clamp(gait.at - Vec2::Y * figure.y, gait.at));
        let is_by_finger = self.pointer.by_touch && self.tool.guard.is_none();
        let reach = if is_by_finger { figure.x.max(FINGER_REACH / self.viewport.tile()).min(0.9) } else { figure.x };
        (distance < reach).then(|| (distance / figure.x).to_bits())
    }

    /// The gap to the cart at a point, and its convoy.
    fn cart_at(&self, point: Vec2) -> Option<(u32, usize)> {
        self.carts.iter().filter_map(|(cart, gait)| Some((self.gap(point, gait, CART)?, cart.index))).min()
    }

    /// The guard who stands at a point, or whose post is there, unless a cart is nearer.
    pub fn guard_at(&self, point: Vec2) -> Option<&Escort> {
        let cell = crate::nav::Cell::containing(point);
        let gap = |escort: &Escort, gait| {
            if escort.job.post() == Some(cell) { Some(0) } else { self.gap(point, gait, GUARD) }
        };
        let near = self.escorts.iter().filter_map(|(escort, gait)| Some((gap(escort, gait)?, escort)));
        let (gap, escort) = near.min_by_key(|near| (near.0, near.1.number))?;
        (self.run.level.orders() != Some(0) && self.cart_at(point).is_none_or(|cart| gap < cart.0)).then_some(escort)
    }

    /// The convoy whose cart is pointed at, unless the pointer is on the guard in hand.
    pub fn pointed_cart(&self) -> Option<usize> {
        let point = self.pointer.point?;
        let is_on_own_guard = self.guard_at(point).is_some_and(|escort| Some(escort.number) == self.tool.guard);
        self.cart_at(point).map(|cart| cart.1).filter(|_| !is_on_own_guard)
    }

    /// The convoy that a click is for: by its cart, its card or a finger's mark.
    pub fn convoy(&self) -> Option<usize> {
        if self.pointer.point.is_some() { self.pointed_cart() } else { self.tool.card.or(self.tool.marked) }
    }

    /// Where a convoy's cart is drawn.
    pub fn place_of(&self, convoy: usize) -> Option<Vec2> {
        self.carts.iter().find(|cart| cart.0.index == convoy).map(|cart| cart.1.at)
    }

    pub fn picked_up(&self) -> Option<&Escort> {
        self.escorts.iter().map(|escort| escort.0).find(|escort| Some(escort.number) == self.tool.guard)
    }

    /// The guard nearest to a point, apart from convoy `except_of`'s. Guards beside a cart come before posted ones.
    fn nearest_guard(&self, point: Vec2, except_of: Option<usize>) -> Option<&Escort> {
        let rank = |(escort, gait): &(&Escort, &Gait)| {
            (escort.job != Job::Beside, gait.at.distance(point).to_bits(), escort.number)
        };
        let others = self.escorts.iter().filter(|escort| Some(escort.0.convoy) != except_of);
        others.min_by_key(rank).map(|nearest| nearest.0)
    }

    /// What a click on a convoy's cart or card would do.
    pub fn command_for(&self, convoy: usize) -> Option<Command> {
        let (cart, gait) = self.carts.iter().find(|cart| cart.0.index == convoy)?;
        // Where carts cannot be held, the Order tool hands over the nearest guard of another convoy.
        let sends_help = self.tool.kind == Some(PieceKind::Order) && !cart.held && self.run.holds_left() == Some(0);
        match self.picked_up().or_else(|| self.nearest_guard(gait.at, Some(convoy)).filter(|_| sends_help)) {
            Some(escort) if escort.convoy == convoy => Some(Command::Recall { guard: escort.number }),
            Some(escort) => Some(Command::HandOver { guard: escort.number, convoy }),
            None if cart.held => Some(Command::Go { convoy }),
            None if self.run.level.stock.is_some_and(|stock| stock.holds == Some(0)) => None,
            None => Some(Command::Hold { convoy }),
        }
    }

    /// Whether a command uses up something that the player has only so much of.
    pub fn spends(&self, command: Command) -> bool {
        command.uses_a_piece() || (matches!(command, Command::Hold { .. }) && self.run.holds_left().is_some())
    }

    /// The guard that a click would pick up.
    pub fn guard_to_pick_up(&self) -> Option<usize> {
        self.guard_at(self.pointer.point?).map(|escort| escort.number).filter(|_| self.picked_up().is_none())
    }

    /// The command that a click would give.
    pub fn intent(&self) -> Option<Command> {
        if self.guard_to_pick_up().is_some() {
            return None;
        }
        if let Some(convoy) = self.convoy() {
            let piece_under = self.pointer.cell().filter(|&at| self.board.piece(at).is_some());
            return self.command_for(convoy).or(piece_under.map(|at| Command::Remove { at }));
        }
        let (point, at) = self.pointer.point.zip(self.pointer.cell())?;
        if let Some(&Escort { number: guard, job, .. }) = self.picked_up() {
            match self.guard_at(point).filter(|pointed| pointed.number == guard) {
                Some(_) => (job != Job::Beside).then_some(Command::Recall { guard }),
                None => Some(Command::Post { guard, at }),
            }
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
