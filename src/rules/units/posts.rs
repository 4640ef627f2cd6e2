//! Orders to escorts: taking a post, leaving one, and going over to another convoy.
//!
//! A posted guard is no agent. His tile is a wall to all but bandits, who pay more for the ground that he watches.

use bevy::prelude::*;

use super::guards;
use crate::{
    level::{Level, Patrol},
    nav::{Cell, Ground, Hazard, Kind, Terrain},
    plugin::{Agent, AgentState, Destination, Follows, Journey, Position, Priority},
    rules::{Band, Board, Captain, Cart, Escort, Incident, IncidentKind, Job, Run, run::refusal::covers},
};

/// How far a posted guard watches, in tiles between centres.
const WATCH: f64 = 2.3;
pub(in crate::rules) const POST: Terrain = Terrain(u32::MAX);
pub(in crate::rules) const GUARDS: Hazard = Hazard(0);

/// A tile that a guard has been sent to.
#[derive(Clone, serde::Serialize)]
pub(crate) struct Post {
    pub guard: usize,
    /// The cells that the guard watches, sorted.
    pub watched: Vec<Cell>,
    /// Whether the guard has arrived. Until then the post has no effect.
    pub is_manned: bool,
}

impl Level {
    /// The kind of a patrol's bandits, which takes account of posts only on a level with orders. Elsewhere bandits
    /// share routes with the carts, and stored replays depend on which of two equal routes that gives them.
    pub fn band_kind(&self, patrol: &Patrol) -> Kind {
        let kind = self.kind(patrol.kind.as_ref());
        if self.orders() == Some(0) { kind } else { kind.with(POST, Ground::GRASS).fearing(GUARDS) }
    }
}

impl Board {
    /// The cells that a guard would watch from this one.
    pub fn watched_from(&self, post: Cell) -> Vec<Cell> {
        let around = Cell::rectangle(Cell::new(post.x - 2, post.y - 2), Cell::new(post.x + 2, post.y + 2));
        let is_seen = |cell: &Cell| self.in_view(post.centre(), cell.centre(), WATCH);
        let mut cells: Vec<_> = around.filter(is_seen).collect();
        cells.sort_unstable();
        cells
    }

    fn is_post_of(&self, guard: usize, cell: Cell) -> bool {
        self.posts().any(|(at, post)| at == cell && post.guard == guard)
    }

    /// The manned posts that watch a cell.
    pub(in crate::rules) fn posts_watching(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        self.posts().filter(move |(_, post)| post.is_manned && post.watched.contains(&cell)).map(|post| post.0)
    }

    /// A band at least this far from a post cannot be on ground that the post watches.
    pub(in crate::rules) const POST_MARGIN: f32 = WATCH as f32 + 0.75;

    /// How many escorts a guard is worth at this post: two in a gap one tile wide, where bandits must come in file.
    pub fn strength_at(&self, Cell { x, y }: Cell) -> u32 {
        let are_shut = |cells: [(i32, i32); 2]| cells.iter().all(|&cell| !self.tile(cell.into()).ground.is_open());
        1 + u32::from(are_shut([(x - 1, y), (x + 1, y)]) || are_shut([(x, y - 1), (x, y + 1)]))
    }
}

/// Gives a guard a new job, and perhaps a new convoy. A guard sent back to a convoy that is gone is despawned.
pub(in crate::rules) fn order(world: &mut World, guard: usize, convoy: Option<usize>, job: Job) {
    world.run_system_cached_with(give_job, (guard, convoy, job)).expect("a run has a board");
}

fn give_job(
    In((guard, convoy, job)): In<(usize, Option<usize>, Job)>,
    mut commands: Commands,
    (run, mut board): (Res<Run>, ResMut<Board>),
    mut escorts: Query<(Entity, &mut Escort, Has<Position>)>,
    carts: Query<(Entity, &Cart, &Position)>,
) {
    let cart = |convoy| carts.iter().find(|cart| cart.1.index == convoy);
    let Some((entity, old, is_on_foot)) =
        escorts.iter().find(|escort| escort.1.number == guard).map(|(entity, escort, has)| (entity, *escort, has))
    else {
        return;
    };
    let convoy = convoy.unwrap_or(old.convoy);
    let is_taken = |rank| {
        let mut others = escorts.iter().map(|escort| escort.1).filter(|other| other.number != guard);
        others.any(|other| (other.convoy, other.rank) == (convoy, rank))
    };
    let rank = (0..u32::MAX).find(|&rank| !is_taken(rank)).unwrap_or_default();
    if let Ok((_, mut escort, _)) = escorts.get_mut(entity) {
        *escort = Escort { convoy, rank, job, ..old };
    }
    if let Some(post) = old.job.post().filter(|&post| board.is_post_of(guard, post)) {
        board.set_post(&mut commands, post, None);
    }
    if let Job::Running(post) = job {
        let watched = board.watched_from(post);
        board.set_post(&mut commands, post, Some(Post { guard, watched, is_manned: false }));
    }

    let mut entity = commands.entity(entity);
    entity.remove::<(Follows, Destination)>().insert(guards::agent(&run.level, guard));
    if let Some((_, _, position)) = cart(old.convoy).filter(|_| !is_on_foot) {
        entity.insert(*position);
    }
    match (job.post(), cart(convoy)) {
        (Some(post), _) => {
            _ = entity.insert(Destination { priority: Priority::High, partial: true, ..Destination::new(post) });
        }
        (None, Some((cart, ..))) => _ = entity.insert(guards::follow(&run.level, cart, rank)),
        (None, None) => entity.despawn(),
    }
}

type Escorts<'w, 's> = Query<'w, 's, (Entity, &'static mut Escort, &'static Position, Option<&'static Journey>)>;

fn has_reached(post: Cell, position: &Position, journey: Option<&Journey>) -> bool {
    position.cell() == post && journey.is_some_and(|journey| journey.state() == AgentState::Arrived)
}

/// A guard takes his post once nobody else is on it, and loses it if rock or water covers it.
pub(in crate::rules) fn take_posts(
    mut commands: Commands,
    mut board: ResMut<Board>,
    mut guards: Escorts,
    others: Query<(&Position, Option<&Kind>), Or<(With<Cart>, With<Band>, With<Captain>)>>,
) {
    let mut guards: Vec<_> = guards.iter_mut().filter(|guard| guard.1.job != Job::Beside).collect();
    guards.sort_by_key(|guard| guard.1.number);
    for (entity, mut escort, position, journey) in guards {
        let guard = escort.number;
        match escort.job {
            // Another guard was given this post, and then this guard's own order of that tick was refused.
            Job::Running(at) | Job::Posted(at) if !board.is_post_of(guard, at) => {
                commands.queue(move |world: &mut World| order(world, guard, None, Job::Beside));
            }
            Job::Running(at) if has_reached(at, position, journey) && !others.iter().any(|other| covers(other, at)) => {
                escort.job = Job::Posted(at);
                let watched = board.watched_from(at);
                board.set_post(&mut commands, at, Some(Post { guard, watched, is_manned: true }));
                commands.entity(entity).remove::<(Agent, Destination)>();
                commands.trigger(Incident(IncidentKind::Posted { guard }, at));
            }
            Job::Posted(at) if !board.tile(at).ground.is_open() => {
                commands.queue(move |world: &mut World| order(world, guard, None, Job::Running(at)));
            }
            _ => {}
        }
    }
}

pub(in crate::rules) fn alarm(run: Res<Run>, board: Res<Board>, guards: Escorts) -> u32 {
    let alarm = |(_, escort, position, journey): (_, &Escort, _, _)| match escort.job {
        Job::Running(at) | Job::Posted(at) if !board.is_post_of(escort.number, at) => run.tick,
        Job::Running(at) if has_reached(at, position, journey) => run.tick,
        Job::Posted(at) if !board.tile(at).ground.is_open() => run.tick,
        _ => u32::MAX,
    };
    guards.iter().map(alarm).min().unwrap_or(u32::MAX)
}
