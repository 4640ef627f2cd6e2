//! Followers keep a place beside their leader, fall into file where there is no room, and ask for a route when they
//! have no straight line to their place.

use std::collections::VecDeque;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{
    agent::{Agent, Position},
    journey::Journey,
    map::{Membership, NavMap},
    snapshot::{AfterRestore, BeforeSave, SnapshotApp, is_live, own_component},
};
use crate::nav::{AgentState, Cell, Destination, Grid, Reason};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(own_component::<Follows>("follows"))
        .add_plugins(own_component::<Trail>("trail"))
        .mark_derived::<Followers>()
        .add_systems(BeforeSave, note_files)
        .add_systems(AfterRestore, order_files)
        .add_observer(report_lost_leader.run_if(is_live));
}

fn note_files(mut leaders: Query<(Option<&Followers>, &mut Trail), Allow<Disabled>>) {
    leaders
        .iter_mut()
        .for_each(|(followers, mut trail)| trail.file = followers.map(|all| all.0.clone()).unwrap_or_default());
}

/// Bevy lists followers in the order that `Follows` was inserted, which a restore changes.
fn order_files(mut leaders: Query<(&mut Followers, &Trail), Allow<Disabled>>) {
    for (mut followers, trail) in &mut leaders {
        followers.0.sort_by_cached_key(|follower| trail.file.iter().position(|saved| saved == follower));
    }
}

/// A follower further than this from its place asks for a route, which may use a road or a portal.
const STEERING_RANGE: f32 = 3.5;
/// In file, the gap behind the leader and between followers.
const FIRST_GAP: f32 = 1.2;
/// A follower this near to its place, in tiles, has no need to move.
const IN_PLACE: f32 = 1e-3;
const GAP: f32 = 0.7;
const CRUMB_SPACING: f32 = 0.25;

/// Makes an agent keep a place beside another. A [`Destination`] of its own overrides this until
/// it is removed.
#[derive(Component, Reflect, Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
#[reflect(Component)]
#[relationship(relationship_target = Followers)]
#[non_exhaustive]
pub struct Follows {
    /// An agent on the same map that follows nobody.
    #[relationship]
    pub leader: Entity,
    /// In tiles: `x` ahead of the leader and `y` to its right.
    pub place: Vec2,
    /// Caps the distance from which the follower walks straight to its own place.
    pub(crate) most_range: f32,
}

impl Follows {
    /// Keeps `place`: `x` tiles ahead of the leader and `y` to its right.
    pub fn new(leader: Entity, place: Vec2) -> Self {
        Self { leader, place, most_range: f32::MAX }
    }
}

/// Triggered when a follower's leader has been despawned. The follower stops, and loses its [`Follows`].
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LeaderLost {
    /// The follower.
    pub entity: Entity,
    /// The leader that was despawned.
    pub leader: Entity,
}

/// Triggers `LeaderLost`. Bevy removes `Follows` once its leader is gone, so that removal is the signal.
fn report_lost_leader(
    removed: On<Remove, Follows>,
    followers: Query<&Follows, Allow<Disabled>>,
    mut commands: Commands,
) {
    if let Ok(&Follows { leader, .. }) = followers.get(removed.entity)
        && commands.get_entity(leader).is_err()
    {
        let lost = LeaderLost { entity: removed.entity, leader };
        commands.queue(move |world: &mut World| {
            if world.get_entity(lost.entity).is_ok() {
                world.trigger(lost);
            }
        });
    }
}

/// The agents that follow this one, in the order that they fall into file.
#[derive(Component, Reflect, Debug)]
#[reflect(Component)]
#[relationship_target(relationship = Follows)]
#[require(Trail)]
pub struct Followers(Vec<Entity>);

/// Where a leader has just been, newest first.
#[derive(Component, Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Trail {
    crumbs: VecDeque<Vec2>,
    heading: Vec2,
    moving: bool,
    /// The followers in order, as of the last snapshot.
    #[entities]
    file: Vec<Entity>,
}

impl Trail {
    /// The point this far back along the trail, or its end.
    fn behind(&self, mut point: Vec2, mut distance: f32) -> Vec2 {
        for &crumb in &self.crumbs {
            let gap = point.distance(crumb);
            if gap >= distance {
                return point.move_towards(crumb, distance);
            }
            (point, distance) = (crumb, distance - gap);
        }
        point
    }
}

pub(super) type TrailLayers<'w, 's> =
    Query<'w, 's, (&'static Position, &'static Journey, &'static Followers, &'static mut Trail)>;

pub(super) fn lay_trails(mut leaders: TrailLayers) {
    for (position, journey, followers, mut trail) in &mut leaders {
        let here = position.on_line;
        let next = journey.ahead().filter(|next| !next.hop).find_map(|next| (next.point - here).try_normalize());
        trail.moving = journey.state() == AgentState::Moving;
        if let Some(next) = next {
            trail.heading = trail.heading.lerp(next, 0.06).normalize_or(next);
        }
        let gap = trail.crumbs.front().map_or(f32::INFINITY, |crumb| crumb.distance(here));
        if gap > STEERING_RANGE {
            trail.crumbs.clear();
        }
        if gap > CRUMB_SPACING {
            trail.crumbs.push_front(here);
            trail.crumbs.truncate(((FIRST_GAP + GAP * followers.0.len() as f32) / CRUMB_SPACING) as usize + 2);
        }
    }
}

pub(super) type Leaders<'w, 's> =
    Query<'w, 's, (&'static Membership, &'static Agent, &'static Position, &'static Followers, &'static Trail)>;

/// The agents with no order of their own.
pub(super) type Unordered<'w, 's> = Query<
    'w,
    's,
    (Entity, &'static Membership, &'static Agent, &'static Position, Option<&'static Follows>, &'static mut Journey),
    Without<Destination>,
>;

pub(super) fn keep_formation(mut map: ResMut<NavMap>, leaders: Leaders, mut followers: Unordered) {
    for (entity, membership, agent, position, follows, mut journey) in &mut followers {
        let leader = follows.and_then(|follows| {
            let leader = leaders.get(follows.leader).ok()?;
            let [own, theirs] = [map.find(entity, membership)?.0, map.find(follows.leader, leader.0)?.0];
            // The shift between the places of two kinds of different size that have the same middle.
            (own.tilemap == theirs.tilemap).then(|| (follows, leader, theirs.kind.to_middle() - own.kind.to_middle()))
        });
        let Some((map, id)) = map.find_mut(entity, membership) else { continue };
        let Some((follows, (_, leader, at, file, trail), shift)) = leader else {
            if journey.record().slot.is_some() || journey.goal().is_some() {
                map.planner.cancel(id);
                journey.record_mut().slot = None;
            }
            continue;
        };
        let rank = file.0.iter().position(|&follower| follower == entity).unwrap_or_default();
        // A solid agent's new line starts at its walker, which is some way ahead of it.
        let (is_solid, trip) = (membership.body.is_some(), map.planner.trip(id));
        let follower = if is_solid { trip.point() } else { position.on_line };
        let slot = Slot { grid: map.grid(), leader: at.on_line + shift, trail, follower };
        // Rounding must not decide whether a follower as fast as its leader can keep up.
        let pace = if agent.speed.total_cmp(&leader.speed).is_eq() { 1.001 } else { agent.speed / leader.speed };
        let abreast = slot.abreast(follows.place, pace);
        let in_file = trail.behind(at.on_line, FIRST_GAP + GAP * rank as f32) + shift;
        let leaders_cell = Cell::containing(slot.leader);

        // The range grows with the file, so that a follower at the back can still steer to its own place.
        let range = |own: Vec2| (own.distance(in_file) + FIRST_GAP).max(STEERING_RANGE).min(follows.most_range);
        let places = abreast.map(|own| (own, range(own))).into_iter().chain([(in_file, STEERING_RANGE)]);
        if let Some((point, cost)) = slot.first_in_reach(places) {
            // A solid agent that is steered counts as travelling, and would never make way.
            if !(is_solid && trip.state() == AgentState::Idle && point.distance(follower) < IN_PLACE) {
                map.planner.steer(id, point, cost);
            }
            (journey.record_mut().slot, journey.record_mut().is_own_slot) =
                (Some(point), abreast.is_some_and(|own| own.distance(point) < CRUMB_SPACING));
        } else if journey.goal().is_none_or(|goal| needs_new_goal(&journey, goal, leaders_cell)) {
            map.planner.order_because(id, Destination::new(leaders_cell), Reason::CutOff);
            journey.record_mut().slot = None;
        }
    }
}

fn needs_new_goal(journey: &Journey, goal: Cell, leader: Cell) -> bool {
    let drift = goal.centre().distance(leader.centre());
    // A portal's cost is lost if the route changes halfway through it.
    let in_portal = journey.state() == AgentState::InPortal;
    !in_portal && (drift > STEERING_RANGE || (drift > 0.0 && journey.ahead().next().is_none()))
}

/// One follower's view of its leader.
struct Slot<'a> {
    grid: &'a Grid,
    leader: Vec2,
    trail: &'a Trail,
    follower: Vec2,
}

impl Slot<'_> {
    /// The follower's own place, if there is room there and ahead, on ground where it can keep up.
    fn abreast(&self, place: Vec2, pace: f32) -> Option<Vec2> {
        let heading = self.trail.heading.normalize_or(Vec2::X);
        let point = self.leader + heading * place.x + heading.perp() * place.y;
        self.grid.walk_cost(point, self.leader).or_else(|| self.grid.walk_cost(self.leader, point))?;
        let leaders_cost = self.grid.ground(Cell::containing(self.leader)).cost()?;
        let keeps_up = self.grid.walk_cost(point, point + heading)? <= leaders_cost * f64::from(pace);
        (keeps_up && self.grid.has_room_at(point)).then_some(point)
    }

    /// The first of `places` that is within its range and a straight walk away, with the cost of that walk.
    fn first_in_reach(&self, mut places: impl Iterator<Item = (Vec2, f32)>) -> Option<(Vec2, f64)> {
        let reach = |(point, range): (Vec2, f32)| {
            let in_range = point.distance(self.follower) <= range;
            Some((point, in_range.then(|| self.grid.walk_cost(self.follower, point))??))
        };
        // A follower that is ahead of its place waits for the place to catch up, and does not walk back.
        let waited_for = |(place, range): (Vec2, f32)| {
            let lead = (self.follower - place).dot(self.trail.heading).max(0.0);
            (self.trail.moving && lead < STEERING_RANGE / 2.0)
                .then(|| reach((place + self.trail.heading * lead, range)))?
        };
        places.find_map(|place| waited_for(place).or_else(|| reach(place))).or_else(|| {
            let beside_leader = self.follower.distance(self.leader) < FIRST_GAP;
            let either_way =
                || self.grid.walk_cost(self.leader, self.follower).or(self.grid.walk_cost(self.follower, self.leader));
            (beside_leader && either_way().is_some()).then_some((self.follower, 0.0))
        })
    }
}
