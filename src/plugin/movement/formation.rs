//! Followers keep a place beside their leader, fall into file where there is no room, and ask for a route when they
//! have no straight line to their place.

use std::collections::VecDeque;

use bevy::{
    ecs::{
        component::{ComponentId, Components},
        entity_disabling::Disabled,
    },
    prelude::*,
};

use crate::{
    nav::{AgentId, AgentState, Cell, Destination, Grid, Planner, Reason, Steering},
    plugin::{
        Agent, Journey, MapPortal, Membership, NavMap, OnMap, Position, SnapshotApp, Target,
        snapshot::{BeforeSave, is_live, own_component},
    },
};

pub(in crate::plugin) fn plugin(app: &mut App) {
    app.add_plugins(own_component::<Follows>("follows"))
        .add_plugins(own_component::<Trail>("trail"))
        .mark_derived::<Followers>()
        .add_systems(BeforeSave, note_files)
        .add_observer(report_lost_leader.run_if(is_live))
        .add_observer(leave_file.run_if(is_live))
        .add_observer(end_other_orders.run_if(is_live));
}

/// A restore changes the order of Bevy's list, so the newest followers must be in the file before a save.
fn note_files(mut leaders: Query<(&Followers, &mut Trail), Allow<Disabled>>) {
    leaders.iter_mut().for_each(|(followers, mut trail)| trail.file = trail.in_file(followers).collect());
}

/// A follower leaves the file at once, so that the file is the same whether or not a save has looked at it since.
fn leave_file(
    removed: On<Remove, Follows>,
    followers: Query<&Follows, Allow<Disabled>>,
    mut trails: Query<&mut Trail, Allow<Disabled>>,
) {
    if let Some(mut trail) = followers.get(removed.entity).ok().and_then(|follows| trails.get_mut(follows.leader).ok())
    {
        trail.file.retain(|&follower| follower != removed.entity);
    }
}

/// `Follows` replaces an earlier order. One that comes in the same bundle stands, and overrides it for now.
fn end_other_orders(
    inserted: On<Insert, Follows>,
    targets: Query<&Target, Allow<Disabled>>,
    components: &Components,
    mut commands: Commands,
) {
    let is_in_bundle = |id: Option<ComponentId>| id.is_some_and(|id| inserted.trigger().components.contains(&id));
    let is_accompanied =
        is_in_bundle(components.component_id::<Target>()) || is_in_bundle(components.component_id::<Destination>());
    if !is_accompanied && !targets.get(inserted.entity).is_ok_and(|target| target.is_implied) {
        commands.entity(inserted.entity).try_remove::<(Target, Destination)>();
    }
}

/// A follower further than this from its place asks for a route, which may use a road or a portal.
const STEERING_RANGE: f32 = 3.5;
/// In file, the gap behind the leader and between followers.
const FIRST_GAP: f32 = 1.2;
const GAP: f32 = 0.7;
/// The gap between solid followers in file, each of which needs cells of its own.
const SOLID_GAP: f32 = 1.1;
/// The share of the way to its new direction that a formation turns in a tick.
const TURNING: f32 = 0.06;
/// Round a solid leader the formation turns slowly enough for followers to keep up, so that none cuts across its way.
const SOLID_TURNING: f32 = 0.025;
const CRUMB_SPACING: f32 = 0.25;

/// Makes an agent keep a place beside another, and replaces any order that it has. A later [`Destination`] or [`Target`]
/// overrides this until that is removed. A follower that needs stairs to reach its leader has a `Target` meanwhile.
#[derive(Component, Reflect, Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
#[reflect(Component)]
#[relationship(relationship_target = Followers)]
#[non_exhaustive]
pub struct Follows {
    /// An agent that follows nobody.
    #[relationship]
    pub leader: Entity,
    /// In tiles: `x` ahead of the leader and `y` to its right.
    pub place: Vec2,
    /// Caps the distance from which the follower walks straight to its own place.
    pub(crate) most_range: f32,
    /// Whether the follower's place stays on the same side of a leader that turns exactly about.
    #[serde(default)]
    pub(crate) ignores_about_turns: bool,
}

impl Follows {
    /// Keeps `place`: `x` tiles ahead of the leader and `y` to its right.
    pub fn new(leader: Entity, place: Vec2) -> Self {
        Self { leader, place, most_range: f32::MAX, ignores_about_turns: false }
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

/// The agents that follow this one.
#[derive(Component, Reflect, Debug)]
#[reflect(Component)]
#[relationship_target(relationship = Follows)]
#[require(Trail)]
pub struct Followers(Vec<Entity>);

/// Where a leader has just been, newest first.
#[derive(Component, Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Trail {
    crumbs: VecDeque<Vec2>,
    /// The way that the leader faces, which turns gradually, and the same without exact about-turns.
    #[serde(default)]
    facing: Option<Vec2>,
    heading: Vec2,
    moving: bool,
    /// The leader's grid and point when the trail was last laid, and its move in that tick.
    #[serde(default)]
    last: Option<(usize, Vec2)>,
    #[serde(default)]
    velocity: Vec2,
    /// The followers in the order that they fall into file. Bevy's own list changes order when `Follows` is inserted again.
    #[entities]
    file: Vec<Entity>,
}

impl Trail {
    /// The followers that are already in file, and then any new ones.
    fn in_file<'a>(&'a self, followers: &'a Followers) -> impl Iterator<Item = Entity> {
        let newcomers = followers.0.iter().filter(|follower| !self.file.contains(follower));
        self.file.iter().filter(|follower| followers.0.contains(follower)).chain(newcomers).copied()
    }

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

pub(in crate::plugin) type TrailLayers<'w, 's> =
    Query<'w, 's, (&'static Membership, &'static Position, &'static Journey, &'static Followers, &'static mut Trail)>;

pub(in crate::plugin) fn lay_trails(mut leaders: TrailLayers) {
    for (membership, position, journey, followers, mut trail) in &mut leaders {
        let here = Cell::tamed(position.on_line);
        let last = trail.last.replace((membership.grid, here));
        let has_left_map = last.is_some_and(|last| last.0 != membership.grid);
        trail.velocity =
            last.map(|last| here - last.1).filter(|way| !has_left_map && way.length() < 1.0).unwrap_or_default();
        if trail.file != followers.0 {
            trail.file = trail.in_file(followers).collect();
        }
        let next = journey.ahead().filter(|next| !next.hop).find_map(|next| (next.point - here).try_normalize());
        trail.moving = journey.state() == AgentState::Moving;
        if let Some(next) = next {
            let turn = |from: Vec2, to: Vec2, share: f32| from.lerp(to, share).normalize_or(to);
            let share = if membership.body.is_some() { SOLID_TURNING } else { TURNING };
            let facing = trail.facing.unwrap_or(trail.heading);
            // Blending with the opposite direction would never begin to turn.
            trail.facing = Some(turn(
                facing,
                if facing.dot(next) < -0.9 { facing.perp() * facing.perp_dot(next).signum() } else { next },
                share,
            ));
            trail.heading = turn(trail.heading, next, TURNING);
        }
        let gap = trail.crumbs.front().map_or(f32::INFINITY, |crumb| crumb.distance(here));
        if gap > STEERING_RANGE || has_left_map {
            trail.crumbs.clear();
        }
        if gap > CRUMB_SPACING || has_left_map {
            trail.crumbs.push_front(here);
            trail
                .crumbs
                .truncate(((FIRST_GAP + 2.0 * SOLID_GAP * followers.0.len() as f32) / CRUMB_SPACING) as usize + 2);
        }
    }
}

pub(in crate::plugin) type Leaders<'w, 's> =
    Query<'w, 's, (&'static Membership, &'static Agent, &'static Position, &'static Followers, &'static Trail)>;

/// The agents with no order of their own.
pub(in crate::plugin) type Unordered<'w, 's> = Query<
    'w,
    's,
    (Entity, &'static Membership, &'static Agent, &'static Position, Option<&'static Follows>, &'static mut Journey),
    Without<Destination>,
>;

pub(in crate::plugin) fn keep_formation(mut map: ResMut<NavMap>, leaders: Leaders, mut followers: Unordered) {
    for (entity, membership, agent, position, follows, mut journey) in &mut followers {
        let leader = follows.and_then(|follows| {
            let leader = leaders.get(follows.leader).ok()?;
            let [own, theirs] = [map.find(entity, membership)?.0, map.find(follows.leader, leader.0)?.0];
            // The shift between the places of two kinds of different size that have the same middle.
            (own.tilemap == theirs.tilemap).then(|| (follows, leader, theirs.kind.to_middle() - own.kind.to_middle()))
        });
        let Some((map, id)) = map.find_mut(entity, membership) else { continue };
        let Some((follows, (leading, leader, at, file, trail), shift)) = leader else {
            if journey.record().slot.is_some() || journey.goal().is_some() {
                map.planner.cancel(id);
                journey.record_mut().stop_steering();
            }
            continue;
        };
        let rank = if trail.file == file.0 {
            file.0.iter().position(|&own| own == entity)
        } else {
            trail.in_file(file).position(|own| own == entity)
        };
        let (is_solid, leaders_point) = (membership.body.is_some(), Cell::tamed(at.on_line));
        let heading = trail.facing.filter(|_| !follows.ignores_about_turns).unwrap_or(trail.heading);
        let slot = Slot {
            grid: map.grid(),
            leader: leaders_point + shift,
            heading,
            is_moving: trail.moving,
            follower: Cell::tamed(position.on_line),
        };
        // Rounding must not decide whether a follower as fast as its leader can keep up.
        let pace = if agent.speed.total_cmp(&leader.speed).is_eq() { 1.001 } else { agent.speed / leader.speed };
        let abreast = slot.abreast(follows.place, pace);
        let width = (map.kind.size() - 1) as f32;
        let clearance = if is_solid && leading.body.is_some() { width + shift } else { 0.0 };
        let gap = if is_solid { SOLID_GAP + width } else { GAP };
        let in_file =
            trail.behind(leaders_point, FIRST_GAP + clearance + gap * rank.unwrap_or_default() as f32) + shift;

        // The range grows with the file, so that a follower at the back can still steer to its own place.
        let range = |own: Vec2| (own.distance(in_file) + FIRST_GAP).max(STEERING_RANGE).min(follows.most_range);
        // Others can push a solid follower about, so its place must not depend on where it stands.
        let (found, fallback) = if is_solid {
            let place = abreast.or(Some(in_file).filter(|&point| slot.grid.has_room_at(point))).unwrap_or(slot.leader);
            // No walk may run along a cell's edge.
            let place = place
                + Vec2::select((place + 0.5).fract().abs().cmplt(Vec2::splat(1e-4)), Vec2::splat(2e-4), Vec2::ZERO);
            (slot.first_in_reach([(place, range(place))].into_iter()), Cell::containing(place))
        } else {
            let places = abreast.map(|own| (own, range(own))).into_iter().chain([(in_file, STEERING_RANGE)]);
            (slot.first_in_reach(places).or_else(|| slot.beside_leader()), Cell::containing(slot.leader))
        };
        if let Some((point, cost)) = found {
            steer((&mut map.planner, id), membership, &mut journey, Steering { point, velocity: trail.velocity }, cost);
            journey.record_mut().is_own_slot = abreast.is_some_and(|own| own.distance(point) < CRUMB_SPACING);
        } else if journey.goal().is_none_or(|goal| needs_new_goal(&journey, goal, fallback)) {
            map.planner.order_because(id, Destination::new(fallback), Reason::CutOff);
            journey.record_mut().stop_steering();
            journey.record_mut().is_rejoining = true;
        }
    }
}

/// Sends an agent straight to a point that is `cost` away, in place of any route.
pub(in crate::plugin) fn steer(
    (planner, id): (&mut Planner, AgentId),
    membership: &Membership,
    journey: &mut Journey,
    steering: Steering,
    cost: f64,
) {
    match membership.body {
        Some(_) if planner.trip(id).has_order() => planner.cancel(id),
        Some(_) => {}
        None => planner.steer(id, steering.point, cost),
    }
    let record = journey.record_mut();
    (record.slot, record.slot_velocity, record.is_rejoining) = (Some(steering.point), steering.velocity, false);
}

/// Gives a follower its leader as a [`Target`] for as long as it needs stairs to get there.
pub(in crate::plugin) fn follow_to_other_maps(
    mut commands: Commands,
    (map, portals): (Res<NavMap>, Query<(), With<MapPortal>>),
    followers: Query<
        (Entity, Option<&Follows>, &Journey, Option<&Target>, Has<Destination>),
        Or<(With<Follows>, With<Target>)>,
    >,
    maps: Query<Option<&OnMap>, With<Agent>>,
) {
    let map_of = |agent| maps.get(agent).ok().map(|on| on.map_or(map.tilemap(), |on| on.0));
    for (entity, follows, journey, target, has_destination) in &followers {
        let is_implied = target.is_some_and(|target| target.is_implied);
        if !is_implied && (follows.is_none() || target.is_some() || has_destination) {
            continue;
        }
        let has_no_way_on_foot = match journey.state() {
            AgentState::NoRoute(_) => !portals.is_empty(),
            AgentState::Waiting => is_implied,
            _ => journey.trip().is_bound_for_exit(),
        };
        let leader = follows.map(|follows| follows.leader).filter(|&leader| map_of(leader).is_some());
        let wanted = leader.filter(|&leader| has_no_way_on_foot || map_of(leader) != map_of(entity));
        match wanted.map(|leader| Target::entity(leader).implied()) {
            wanted if wanted.as_ref() == target => {}
            Some(wanted) => _ = commands.entity(entity).try_insert(wanted),
            None => _ = commands.entity(entity).try_remove::<Target>(),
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
    heading: Vec2,
    is_moving: bool,
    follower: Vec2,
}

impl Slot<'_> {
    /// The follower's own place, if there is room there and ahead, on ground where it can keep up.
    fn abreast(&self, place: Vec2, pace: f32) -> Option<Vec2> {
        let heading = self.heading.normalize_or(Vec2::X);
        let point = self.leader + heading * place.x + heading.perp() * place.y;
        self.grid.walk_cost(point, self.leader).or_else(|| self.grid.walk_cost(self.leader, point))?;
        let leaders_cost = self.grid.ground(Cell::containing(self.leader)).cost()?;
        let keeps_up = self.grid.walk_cost(point, point + heading)? <= leaders_cost * f64::from(pace);
        (keeps_up && self.grid.has_room_at(point)).then_some(point)
    }

    /// The first of `places` that is within its range and a straight walk away, with the cost of that walk.
    fn first_in_reach(&self, mut places: impl Iterator<Item = (Vec2, f32)>) -> Option<(Vec2, f64)> {
        let reach = |(point, range): (Vec2, f32)| {
            // No walk may run along a cell's edge, not even one of no length.
            if !self.is_moving && point.distance(self.follower) < 1e-4 {
                return Some((point, 0.0));
            }
            let in_range = point.distance(self.follower) <= range;
            Some((point, in_range.then(|| self.grid.walk_cost(self.follower, point))??))
        };
        // A follower that is ahead of its place waits for the place to catch up, and does not walk back.
        let waited_for = |(place, range): (Vec2, f32)| {
            let lead = (self.follower - place).dot(self.heading).max(0.0);
            (self.is_moving && lead < STEERING_RANGE / 2.0).then(|| reach((place + self.heading * lead, range)))?
        };
        places.find_map(|place| waited_for(place).or_else(|| reach(place)))
    }

    /// Where the follower stands, if that is beside its leader.
    fn beside_leader(&self) -> Option<(Vec2, f64)> {
        let either_way =
            || self.grid.walk_cost(self.leader, self.follower).or(self.grid.walk_cost(self.follower, self.leader));
        (self.follower.distance(self.leader) < FIRST_GAP && either_way().is_some()).then_some((self.follower, 0.0))
    }
}
