//! A cell of its own for each agent of a group that is to spread out.

use std::cmp::Reverse;

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{
    Aim, Itinerary, Target,
    spots::{Site, pair},
};
use crate::{
    nav::{Cell, Goals, Grid, Kind},
    plugin::{InSnapshot, NavMap, OnMap, Position, maps::locator::Locator},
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
    let mut indices = HashMap::new();
    for (&target, mut aim, position, kind, on, _, has_itinerary) in agents {
        aim.awaits_spot = false;
        let kind = kind.unwrap_or(&plain);
        if aim.is_current() && aim.first_map(target).is_none() {
            // Members pass a stop at different moments, so a group keeps the shape that it had at the first.
            (aim.spot, aim.offset) = (None, aim.offset.filter(|_| has_itinerary));
        }
        let own_map = on.map_or(oldest, |on| on.0);
        let first_map = aim.first_map(target).unwrap_or(own_map);
        let Some((tilemap, middle)) = target.locate(&locator, &Kind::default(), first_map, oldest) else { continue };
        let index = *indices.entry((target.key(), tilemap)).or_insert_with(|| {
            let cells = Goals::any(target.cells_of_subject(&locator, middle));
            groups.push(Group { target, tilemap, middle, cells, members: Vec::new() });
            groups.len() - 1
        });
        groups[index].members.push(Member { aim, kind, point: position.on_line, tilemap: own_map });
    }
    // A group with a member that has no spot goes first, and then the one whose spots were chosen longest ago.
    groups.sort_by_cached_key(|group| group.members.iter().map(|own| own.aim.spot.map(|spot| spot.chosen_for.1)).min());
    for mut group in groups {
        let kinds = group.kinds();
        let edits = |kind: &&Kind| Some(map.grid_when_built(group.tilemap, kind)?.planner.version());
        let chosen_for =
            kinds.iter().map(edits).sum::<Option<_>>().map(|edits| (Cell::containing(group.middle), edits));
        if group.members.iter().all(|member| member.aim.spot.is_some_and(|spot| Some(spot.chosen_for) == chosen_for)) {
            continue;
        }
        match chosen_for.filter(|_| map.budget.before_planning() > 0) {
            Some(chosen_for) => group.assign(&mut map, &kinds, chosen_for),
            None if map.number_of(group.tilemap).is_none() => {}
            None => group.members.iter_mut().for_each(|member| member.aim.awaits_spot = true),
        }
    }
}

impl<'a> Group<'a> {
    /// The members' kinds, widest first.
    fn kinds(&self) -> Vec<&'a Kind> {
        let mut kinds = Vec::new();
        self.members.iter().for_each(|member| kinds.extend((!kinds.contains(&member.kind)).then_some(member.kind)));
        kinds
    }

    /// Gives each member a place, kind by kind.
    fn assign(&mut self, map: &mut NavMap, kinds: &[&Kind], chosen_for: (Cell, u64)) {
        let centroid = self.members.iter().map(|member| member.point).sum::<Vec2>() / self.members.len() as f32;
        for member in self.members.iter_mut().filter(|_| self.target.marches) {
            member.aim.offset.get_or_insert(member.point - centroid);
        }
        let (mut taken, mut work) = (HashSet::new(), 0);
        for &kind in kinds {
            let Some(grid) = map.get(self.tilemap, kind).map(|grid| grid.grid()) else { continue };
            let members: Vec<_> = self.members.iter().filter(|member| member.kind == kind).collect();
            let goal = Cell::containing(self.middle - kind.to_middle());
            let mut site = Site { grid, kind, start: self.start(grid, goal, &members), taken: &mut taken, work: 0 };
            let places = if self.target.marches && self.target.is_exact() {
                keep_shape(&mut site, &members, goal)
            } else {
                self.spread_out(&mut site, &members, goal.centre() - centroid)
            };
            work += site.work;
            for (member, place) in self.members.iter_mut().filter(|member| member.kind == kind).zip(places) {
                member.aim.spot = Some(Spot { place: place.or(site.start).unwrap_or(goal), chosen_for });
            }
        }
        map.budget.charge(work);
    }

    /// The open place that the group gathers round.
    fn start(&self, grid: &Grid, goal: Cell, members: &[&Member]) -> Option<Cell> {
        let is_forgiving = self.target.settles_for_nearest;
        let from = members.iter().find(|member| is_forgiving && member.tilemap == self.tilemap);
        let is_in_reach =
            |place| from.is_none_or(|from| grid.reach_by_walls(Cell::containing(from.point), place) != Some(false));
        let start = grid.nearest(goal, |place| grid.ground(place).is_open() && is_in_reach(place));
        start.filter(|_| is_forgiving || grid.contains(goal))
    }

    /// The places nearest to the goal, which is `shift` from the group's middle. A member keeps its place while that is
    /// still among the nearest.
    fn spread_out(&self, site: &mut Site, members: &[&Member], shift: Vec2) -> Vec<Option<Cell>> {
        let (goals, grid) = (self.target.goals(self.cells.clone(), site.kind), site.grid);
        let searched = if self.target.is_exact() { 0 } else { MOST_SEARCHED };
        let mut nearest = site.claim_nearest(members.len(), searched, |place| goals.is_reached_at(grid, place));
        let mut free: HashSet<_> = nearest.iter().copied().collect();
        let kept = |member: &&Member| member.aim.spot.map(|spot| spot.place).filter(|place| free.remove(place));
        let mut places: Vec<_> = members.iter().map(kept).collect();
        nearest.retain(|place| free.contains(place));

        // Each member wants to keep its offset from the group's middle, so that members' routes do not cross.
        let placeless = (0..members.len()).filter(|&index| places[index].is_none());
        let mut wanted: Vec<_> =
            placeless.map(|index| (index, Cell::containing(members[index].point + shift))).collect();
        pair(&mut wanted, &mut nearest, &mut |index, place| places[index] = Some(place));
        places
    }
}

/// The places at which a marching group has the shape that it left in.
fn keep_shape(site: &mut Site, members: &[&Member], goal: Cell) -> Vec<Option<Cell>> {
    let (offsets, middle) = (members.iter().map(|own| own.aim.offset.unwrap_or_default()), site.start.unwrap_or(goal));
    let wanted: Vec<_> = offsets.clone().map(|offset| Cell::containing(middle.centre() + offset)).collect();
    site.claim_shape(&wanted, offsets.map(Vec2::length).fold(0.0, f32::max))
}
