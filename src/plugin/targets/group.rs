//! A cell of its own for each agent of a group that is to spread out, and one pace for a group that marches.

use std::{cmp::Reverse, collections::HashSet};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Aim, Itinerary, Target};
use crate::{
    nav::{AgentState, Cell, Goals, Kind},
    plugin::{
        agent::{Agent, OnMap, Position},
        journey::Journey,
        locator::Locator,
        map::{Membership, NavMap},
        snapshot::InSnapshot,
    },
};

/// How many places round a target are searched for those in its range or sight.
const MOST_SEARCHED: usize = 4096;
/// However far ahead of its group a member is, it keeps this share of the slowest's speed, so as not to block a door.
const LEAST_PACE: f32 = 0.6;

/// An agent's place in its group.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Spot {
    pub place: Cell,
    /// The target's cell and the count of edits to the group's grids when the place was chosen.
    chosen_for: (Cell, u64),
}

impl Spot {
    /// Has the next pass choose again, and keep this place if it is still among the nearest.
    pub fn outdate(&mut self) {
        self.chosen_for.1 = u64::MAX;
    }
}

struct Member<'a> {
    aim: Mut<'a, Aim>,
    kind: &'a Kind,
    point: Vec2,
    tilemap: Entity,
}

struct Group<'a> {
    target: Target,
    tilemap: Entity,
    middle: Vec2,
    /// The cells that a range is measured from.
    cells: Goals,
    members: Vec<Member<'a>>,
}

pub(super) fn assign_spots(
    mut map: ResMut<NavMap>,
    locator: Locator,
    mut agents: Query<(&Target, &mut Aim, &Position, Option<&Kind>, Option<&OnMap>, &InSnapshot, Has<Itinerary>)>,
) {
    let (plain, oldest, mut groups) = (Kind::default(), map.tilemap(), Vec::<Group>::new());
    let mut agents: Vec<_> = agents.iter_mut().filter(|agent| agent.0.spreads_out).collect();
    agents.sort_unstable_by_key(|agent| (Reverse(agent.3.map_or(1, Kind::size)), agent.5.serial));
    for (&target, mut aim, position, kind, on, _, has_itinerary) in agents {
        let kind = kind.unwrap_or(&plain);
        if aim.is_current() && aim.first_map(target).is_none() {
            // Members pass a stop at different moments, so a group keeps the shape that it had at the first.
            (aim.spot, aim.offset) = (None, aim.offset.filter(|_| has_itinerary));
        }
        let own_map = on.map_or(oldest, |on| on.0);
        let first_map = aim.first_map(target).unwrap_or(own_map);
        let Some((tilemap, middle)) = target.locate(&locator, &Kind::default(), first_map, oldest) else { continue };
        let index = groups.iter().position(|group| (group.target, group.tilemap) == (target, tilemap));
        let index = index.unwrap_or_else(|| {
            let cells = Goals::any(target.cells_of_subject(&locator, middle));
            groups.push(Group { target, tilemap, middle, cells, members: Vec::new() });
            groups.len() - 1
        });
        groups[index].members.push(Member { aim, kind, point: position.on_line, tilemap: own_map });
    }
    for mut group in groups {
        let kinds: HashSet<_> = group.members.iter().map(|member| member.kind).collect();
        let edits = |kind| Some(map.grids[map.index_of(group.tilemap, kind)?].as_ref()?.planner.version());
        let chosen_for = (Cell::containing(group.middle), kinds.into_iter().filter_map(edits).sum());
        if group.members.iter().any(|member| member.aim.spot.is_none_or(|spot| spot.chosen_for != chosen_for)) {
            group.assign(&mut map, chosen_for);
        }
    }
}

impl Group<'_> {
    /// Gives each member a place, widest kinds first. A member keeps its place while that is still among the nearest.
    fn assign(&mut self, map: &mut NavMap, chosen_for: (Cell, u64)) {
        let centroid = self.members.iter().map(|member| member.point).sum::<Vec2>() / self.members.len() as f32;
        for member in self.members.iter_mut().filter(|_| self.target.marches) {
            member.aim.offset.get_or_insert(member.point - centroid);
        }
        let (mut taken, mut done) = (HashSet::new(), Vec::new());
        while let Some(kind) = self.members.iter().map(|member| member.kind).find(|kind| !done.contains(kind)) {
            done.push(kind);
            let Some(grid) = map.grid_for_agents(self.tilemap, kind).map(|grid| grid.grid()) else { return };
            let members: Vec<_> = self.members.iter_mut().filter(|member| member.kind == kind).collect();
            let goal = Cell::containing(self.middle - kind.to_middle());
            let is_forgiving = self.target.settles_for_nearest;
            let from = members.iter().find(|member| is_forgiving && member.tilemap == self.tilemap);
            let is_in_reach =
                |place| from.is_none_or(|from| grid.reach_by_walls(Cell::containing(from.point), place) != Some(false));
            let start = grid.nearest(goal, |place| grid.ground(place).is_open() && is_in_reach(place));
            let start = start.filter(|_| is_forgiving || grid.contains(goal));
            let nearest = || start.into_iter().flat_map(|start| grid.spread(start)).map(|found| found.0);
            let mut claim = |&place: &Cell| {
                let is_free = kind.cells_under(place).all(|cell| !taken.contains(&cell));
                taken.extend(kind.cells_under(place).filter(|_| is_free));
                is_free
            };
            if self.target.marches && self.target.is_exact() {
                let reach = members.iter().filter_map(|member| member.aim.offset).map(Vec2::length).fold(0.0, f32::max);
                let side = (2.0 * reach) as usize + 2 * kind.size() as usize + 1;
                let mut places: Vec<_> =
                    nearest().take((side * side).max(members.len() * kind.size().pow(2) as usize * 2)).collect();
                for member in members {
                    let wanted =
                        Cell::containing(start.unwrap_or(goal).centre() + member.aim.offset.unwrap_or_default());
                    let mut take_nearest = || {
                        let index = (0..places.len())
                            .min_by_key(|&index| (places[index].distance_squared(wanted), places[index]))?;
                        Some(places.swap_remove(index))
                    };
                    let place = std::iter::from_fn(&mut take_nearest).find(&mut claim).or(start).unwrap_or(goal);
                    member.aim.spot = Some(Spot { place, chosen_for });
                }
                continue;
            }
            // Places that suit the rest of the order come first.
            let goals = self.target.goals(self.cells.clone(), kind);
            let searched = if self.target.is_exact() { 0 } else { MOST_SEARCHED };
            let nearest = nearest().take(searched).filter(|&place| goals.is_reached_at(grid, place)).chain(nearest());
            let mut free: HashSet<_> = nearest.filter(claim).take(members.len()).collect();

            let (kept, placeless): (Vec<_>, Vec<_>) =
                members.into_iter().partition(|member| member.aim.spot.is_some_and(|spot| free.remove(&spot.place)));
            for member in kept {
                member.aim.spot = member.aim.spot.map(|spot| Spot { chosen_for, ..spot });
            }
            for member in placeless {
                // Each member keeps its offset from the group's middle, so that members' routes do not cross.
                let wanted = Cell::containing(goal.centre() + member.point - centroid);
                let place = free.iter().copied().min_by_key(|&place| (place.distance_squared(wanted), place));
                let place = place.or(start).unwrap_or(goal);
                free.remove(&place);
                member.aim.spot = Some(Spot { place, chosen_for });
            }
        }
    }
}

/// Slows the members of each marching group, so that all would arrive with the last of them.
pub(in crate::plugin) fn set_paces(mut agents: Query<(&Target, &Agent, &Journey, &mut Membership)>) {
    let is_marching = |target: &Target, agent: &Agent, journey: &Journey| {
        use AgentState::{InPortal, Moving, Queuing, Waiting};
        target.marches && agent.speed > 0.0 && matches!(journey.state(), InPortal | Moving | Queuing | Waiting)
    };
    // Each group's target, its least speed, and the most seconds that a member still needs.
    let mut groups: Vec<(Target, f32, f32)> = Vec::new();
    for (&target, agent, journey, _) in agents.iter().filter(|own| is_marching(own.0, own.1, own.2)) {
        let is_waiting = journey.state() == AgentState::Waiting;
        let seconds = if is_waiting { f32::MAX } else { journey.remaining_cost() as f32 / agent.speed };
        match groups.iter_mut().find(|group| group.0 == target) {
            Some(group) => *group = (target, group.1.min(agent.speed), group.2.max(seconds)),
            None => groups.push((target, agent.speed, seconds)),
        }
    }
    for (target, _, journey, membership) in &mut agents {
        let group = groups.iter().find(|group| group.0 == *target);
        let pace =
            group.map(|&(_, slowest, seconds)| (journey.remaining_cost() as f32 / seconds).max(LEAST_PACE * slowest));
        membership.map_unchanged(|own| &mut own.pace).set_if_neq(pace);
    }
}
