//! Choosing a place for each member of a group, in time that grows little faster than the group.

use bevy::platform::collections::HashSet;

use crate::nav::{Cell, Grid, Kind};

/// How far a marcher looks for a free place round the one that it wants, before it takes any that is left.
const NEAR: i32 = 3;
/// Up to this many members choose the nearest place one after another. More are first split in halves.
const FEW: usize = 32;
/// A marching group keeps to the places nearest to its goal on foot: at most this many for each member, or else the
/// second number in all.
const PLACES_PER_MARCHER: usize = 4;
const FEWEST_MARCHING_PLACES: usize = 4096;

/// The places round a group's goal, for its members of one kind.
pub(super) struct Site<'a> {
    pub grid: &'a Grid,
    pub kind: &'a Kind,
    /// The open place nearest to the goal, if there is one.
    pub start: Option<Cell>,
    /// The cells that members of all kinds have been given.
    pub taken: &'a mut HashSet<Cell>,
    /// How many places have been looked at.
    pub work: u64,
}

impl<'a> Site<'a> {
    fn nearest_on_foot(&self) -> impl Iterator<Item = Cell> + use<'a> {
        let grid = self.grid;
        self.start.into_iter().flat_map(|start| grid.spread(start)).map(|found| found.0)
    }

    fn is_free(&self, place: Cell) -> bool {
        self.kind.cells_under(place).all(|cell| !self.taken.contains(&cell))
    }

    /// Takes a place if that is free, and returns whether it was.
    fn claim(&mut self, place: Cell) -> bool {
        let is_free = self.is_free(place);
        self.taken.extend(self.kind.cells_under(place).filter(|_| is_free));
        self.work += 1;
        is_free
    }

    /// Takes the `count` free places nearest on foot. Of the first `searched`, those that `suit` come before the rest.
    pub fn claim_nearest(&mut self, count: usize, searched: usize, suits: impl Fn(Cell) -> bool) -> Vec<Cell> {
        let mut tested = 0;
        let suiting = self.nearest_on_foot().take(searched).inspect(|_| tested += 1).filter(|&place| suits(place));
        let places = suiting.chain(self.nearest_on_foot()).filter(|&place| self.claim(place)).take(count).collect();
        self.work += tested;
        places
    }

    /// Takes the place that each marcher wants, or a free one near that. `None` for a marcher that there is no room for.
    pub fn claim_shape(&mut self, wanted: &[Cell], reach: f32) -> Vec<Option<Cell>> {
        let size = self.kind.size() as usize;
        let side = (2.0 * reach) as usize + 2 * size + 1;
        let count = side.saturating_mul(side).max(wanted.len() * size.pow(2) * 2);
        let most = (wanted.len() * size.pow(2) * PLACES_PER_MARCHER).max(FEWEST_MARCHING_PLACES);
        // A group that is spread thin would need much of the map searched, so any place in reach will do for it.
        let near_goal: Option<HashSet<_>> = (count <= most).then(|| self.nearest_on_foot().take(count).collect());
        self.work += near_goal.as_ref().map_or(0, HashSet::len) as u64;
        let (grid, start) = (self.grid, self.start);
        let is_allowed = |place: &Cell| match &near_goal {
            Some(places) => places.contains(place),
            None => start.is_some_and(|start| grid.reach_by_walls(start, *place) != Some(false)),
        };
        let mut offsets: Vec<_> = Cell::rectangle(Cell::new(-NEAR, -NEAR), Cell::new(NEAR, NEAR)).collect();
        offsets.sort_unstable_by_key(|&offset| (offset.distance_squared(Cell::default()), offset));
        let claim_near = |wanted: &Cell| {
            let round = offsets.iter().map(|offset| Cell::new(wanted.x + offset.x, wanted.y + offset.y));
            round.filter(is_allowed).find(|&place| self.claim(place))
        };
        let mut places: Vec<_> = wanted.iter().map(claim_near).collect();

        let mut placeless: Vec<_> = (0..wanted.len())
            .filter(|&member| places[member].is_none())
            .map(|member| (member, wanted[member]))
            .collect();
        let mut left_over = self.claim_nearest(placeless.len(), 0, |_| true);
        pair(&mut placeless, &mut left_over, &mut |member, place| places[member] = Some(place));
        places
    }
}

/// Gives each member, while there are places, one that is near the place that it wants.
///
/// Both lists are halved along the same axis until they are short, which keeps members in their order across the group.
pub(super) fn pair(members: &mut [(usize, Cell)], places: &mut [Cell], give: &mut impl FnMut(usize, Cell)) {
    let count = members.len().min(places.len());
    let members = &mut members[..count];
    if count <= FEW {
        members.sort_unstable_by_key(|member| member.0);
        for (done, &(member, wanted)) in members.iter().enumerate() {
            let nearest = (done..places.len()).min_by_key(|&at| (places[at].distance_squared(wanted), places[at]));
            places.swap(done, nearest.unwrap_or(done));
            give(member, places[done]);
        }
        return;
    }
    let extent = |along: fn(&Cell) -> i32| places.iter().map(along).max().zip(places.iter().map(along).min());
    let [width, height] = [extent(|cell| cell.x), extent(|cell| cell.y)].map(|ends| ends.map(|(high, low)| high - low));
    let key = |cell: Cell| if width >= height { (cell.x, cell.y) } else { (cell.y, cell.x) };
    members.select_nth_unstable_by_key(count / 2, |&(member, wanted)| (key(wanted), member));
    places.select_nth_unstable_by_key(count / 2, |&place| key(place));
    let (members, places) = (members.split_at_mut(count / 2), places.split_at_mut(count / 2));
    pair(members.0, places.0, give);
    pair(members.1, places.1, give);
}
