//! One budget for a tick's work on all maps: new grids, groups and exits first, then the planners, then the mover.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    nav::{Host, NavSettings, Planner},
    plugin::NavMap,
};

/// Gives each planner a whole budget, and has a new kind's grid built at once. A stored replay needs every route to
/// come in the tick that it did.
#[derive(Resource)]
pub(crate) struct BudgetForEachGrid;

/// In nodes expanded, as [`NavSettings::expansions_per_tick`] is.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(in crate::plugin) struct Budget {
    whole: u64,
    left: u64,
    /// See [`BudgetForEachGrid`].
    pub is_for_each_grid: bool,
    /// All the work so far that no planner has counted.
    pub work: u64,
    /// Counts the passes in a row in which several planners were busy, so that they take turns to go first.
    turn: u64,
}

impl Budget {
    /// What may still be spent on getting orders ready. A third of the budget is kept for the planners.
    pub fn before_planning(self) -> u64 {
        self.left.saturating_sub(self.whole / 3)
    }

    /// What the mover may spend. It gets a tenth of the budget even if the planners have used it all.
    pub fn for_mover(self) -> u64 {
        self.left.max(self.whole.div_ceil(10))
    }

    /// Runs each planner's pass. Those that are busy take turns to go first, and each leaves a little for the rest.
    pub fn share_out(&mut self, mut planners: Vec<&mut Planner>, settings: NavSettings, host: Host) {
        planners.sort_by_key(|planner| planner.is_settled());
        let mut busy = planners.iter().filter(|planner| !planner.is_settled()).count();
        planners[..busy].rotate_left(self.turn as usize % busy.max(1));
        self.turn = if busy > 1 { self.turn + 1 } else { 0 };
        let (least, mut preparation) = ((self.whole / (4 * busy.max(1) as u64)).max(1), settings.preparation_per_tick);
        for planner in planners {
            (planner.settings, busy) = (settings, busy.saturating_sub(1));
            let mut share = self.left.saturating_sub(least * busy as u64).max(least);
            if self.is_for_each_grid {
                (share, preparation) = (self.whole, settings.preparation_per_tick);
            }
            self.reduce(planner.plan_within(share, &mut preparation, host));
        }
    }

    fn reduce(&mut self, work: u64) {
        self.left = self.left.saturating_sub(work);
    }

    pub fn charge(&mut self, work: u64) {
        self.reduce(work);
        self.work += work;
    }
}

pub(in crate::plugin) fn renew(
    mut map: ResMut<NavMap>,
    settings: Res<NavSettings>,
    each: Option<Res<BudgetForEachGrid>>,
) {
    let whole = settings.expansions_per_tick;
    map.budget = Budget { whole, left: whole, is_for_each_grid: each.is_some(), ..map.budget };
}
