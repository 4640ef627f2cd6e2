//! A cell of its own for each agent of a group that is to spread out.

use std::{cmp::Reverse, collections::HashSet};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Aim, Target};
use crate::{
    nav::{Cell, Goals, Kind},
    plugin::{
        agent::{OnMap, Position},
        locator::Locator,
        map::NavMap,
        snapshot::InSnapshot,
    },
};

/// How many places round a target are searched for those in its range or sight.
const MOST_SEARCHED: usize = 4096;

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
}

struct Group<'a> {
    target: Target,
    tilemap: Entity,
    middle: Vec2,
    members: Vec<Member<'a>>,
}

pub(super) fn assign_spots(
    mut map: ResMut<NavMap>,
    locator: Locator,
    mut agents: Query<(&Target, &mut Aim, &Position, Option<&Kind>, Option<&OnMap>, &InSnapshot)>,
) {
    let (plain, oldest, mut groups) = (Kind::default(), map.tilemap(), Vec::<Group>::new());
    let mut agents: Vec<_> = agents.iter_mut().filter(|agent| agent.0.spreads_out).collect();
    agents.sort_unstable_by_key(|agent| (Reverse(agent.3.map_or(1, Kind::size)), agent.5.serial));
    for (&target, mut aim, position, kind, on, _) in agents {
        let kind = kind.unwrap_or(&plain);
        if aim.is_current() && aim.first_map(target).is_none() {
            aim.spot = None;
        }
        let first_map = aim.first_map(target).unwrap_or(on.map_or(oldest, |on| on.0));
        let Some((tilemap, middle)) = target.locate(&locator, &Kind::default(), first_map, oldest) else { continue };
        let index = groups.iter().position(|group| (group.target, group.tilemap) == (target, tilemap));
        let index = index.unwrap_or_else(|| {
            groups.push(Group { target, tilemap, middle, members: Vec::new() });
            groups.len() - 1
        });
        groups[index].members.push(Member { aim, kind, point: position.on_line });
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
        let (mut taken, mut done) = (HashSet::new(), Vec::new());
        while let Some(kind) = self.members.iter().map(|member| member.kind).find(|kind| !done.contains(kind)) {
            done.push(kind);
            let Some(grid) = map.grid_for_agents(self.tilemap, kind).map(|grid| grid.grid()) else { return };
            let members: Vec<_> = self.members.iter_mut().filter(|member| member.kind == kind).collect();
            let goal = Cell::containing(self.middle - kind.to_middle());
            let claim = |&place: &Cell| {
                let is_free = kind.cells_under(place).all(|cell| !taken.contains(&cell));
                taken.extend(kind.cells_under(place).filter(|_| is_free));
                is_free
            };
            let start = grid.nearest_open(goal).filter(|_| grid.contains(goal));
            let nearest = || start.into_iter().flat_map(|start| grid.spread(start)).map(|found| found.0);
            // Places that suit the rest of the order come first.
            let goals = self.target.goals(Goals::any([Cell::containing(self.middle)]), kind);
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
