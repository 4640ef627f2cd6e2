//! What edits do to agents: they break lines, widen bounds and move those who are walled in.

use std::collections::HashSet;

use super::{AgentId, Host, Planner, Priority, Reason, batch::Batch, trip::PathState};
use crate::nav::{Cell, Cost, Edit, GridError, Ground, Portal, grid::Change};

impl Planner {
    /// Changes one cell. The agents that this affects are dealt with before anyone next walks.
    pub fn set(&mut self, cell: Cell, ground: Ground) {
        self.set_all([(cell, ground)]);
    }

    /// Like [`Self::set`] for each, and quicker.
    pub fn set_all(&mut self, changes: impl IntoIterator<Item = (Cell, Ground)>) {
        let changes = self.navigator.change(changes);
        self.note_changes(changes, false);
    }

    /// Replaces these cells' penalties. See [`Navigator::set_penalties`](crate::nav::Navigator::set_penalties).
    pub fn set_penalties(&mut self, penalties: impl IntoIterator<Item = (Cell, f64)>) {
        let changes = self.navigator.change_penalties(penalties);
        self.note_changes(changes, true);
    }

    /// Like [`Grid::set_see_through`](crate::nav::Grid::set_see_through) for each. Agents whose goals must be in sight
    /// choose again.
    pub fn set_see_through(&mut self, cells: impl IntoIterator<Item = (Cell, Option<bool>)>) {
        let mut changed = Vec::new();
        for (cell, is_see_through) in cells {
            let was_clear = self.grid().is_clear(cell);
            self.navigator.set_see_through(cell, is_see_through);
            changed.extend((self.grid().is_clear(cell) != was_clear).then_some(cell));
        }
        if !changed.is_empty() {
            // Cells that were edited in this tick are skipped, since the next pass checks their effect on sight anyway.
            let edited: HashSet<_> =
                self.edits.iter().filter(|edit| edit.opened || edit.closed).map(|edit| edit.cell).collect();
            changed.retain(|cell| !edited.contains(cell));
        }
        if changed.is_empty() {
            return;
        }
        self.history.start_afresh();
        for agent in self.needing_sight.iter().collect::<Vec<_>>() {
            let goals = self.courses[agent.index()].goals();
            if goals.is_some_and(|goals| changed.iter().any(|&cell| goals.may_be_hidden_by(cell))) {
                self.choose_view_again(agent, true);
            }
        }
    }

    fn note_changes(&mut self, changes: Vec<Change>, is_penalty: bool) {
        self.history.note(&changes);
        self.edits.extend(changes.into_iter().map(|change| Edit { is_penalty, ..change.into() }));
    }

    /// Replaces the portals. An agent inside a portal that is removed is left at the entrance.
    ///
    /// # Errors
    ///
    /// If a portal is out of range. Nothing then changes.
    pub fn set_portals(&mut self, portals: impl IntoIterator<Item = Portal>) -> Result<(), GridError> {
        let edits = self.navigator.edit_portals(portals.into_iter().collect())?;
        if !edits.is_empty() {
            self.history.start_afresh();
            self.forget_ideal();
            self.edits.extend(edits);
        }
        Ok(())
    }

    /// The number of edits so far.
    pub(crate) fn version(&self) -> u64 {
        self.history.version
    }

    /// The cells that were open at the last pass, and have been walled since.
    pub(in crate::nav) fn closed_cells(&self) -> HashSet<Cell> {
        self.edits.iter().filter(|edit| edit.closed && !edit.opened).map(|edit| edit.cell).collect()
    }

    /// Whether the map has changed since the last pass.
    pub(crate) fn has_edits(&self) -> bool {
        !self.edits.is_empty()
    }

    pub(crate) fn invalidate(&mut self, host: Host) {
        if self.history.follow_ideal(self.navigator.grid()) {
            self.forget_ideal();
        }
        if self.edits.is_empty() {
            return;
        }
        let (closed, edits) = (self.closed_cells(), std::mem::take(&mut self.edits));
        self.pins_outdated |= !self.navigator.cache.routes.pinned.is_empty();
        if self.courses.is_empty() {
            return;
        }
        let batch = Batch::new(edits, self.index.scale);
        self.lines.forget(&batch);
        self.intake += batch.edits().len() as u64;
        self.begin_field_repairs();
        self.check_sight(batch.edits());
        for agent in std::mem::take(&mut self.walled_in).iter() {
            self.place(agent, self.walkers[agent.index()].point());
        }
        self.begin_checking(batch, &closed, host);
    }

    fn forget_ideal(&mut self) {
        self.shared.forget_ideal();
        self.lanes.iter_mut().for_each(super::lane::Lane::forget_ideal);
        for (index, course) in self.courses.iter_mut().enumerate() {
            if let PathState::Sound(path) | PathState::Broken(path, _) = &mut course.path_state
                && path.bound.ideal.take().is_some()
            {
                path.bound.widest = Cost::MAX;
                self.improvable.insert(AgentId(index as u32));
                self.changed.insert(AgentId(index as u32));
            }
        }
    }

    /// Reroutes agents whose goals must be in sight, since a wall near a goal changes where it can be seen from.
    fn check_sight(&mut self, edits: &[Edit]) {
        for agent in self.needing_sight.iter().collect::<Vec<_>>() {
            let Some(goals) = self.courses[agent.index()].goals() else { continue };
            let near = || edits.iter().filter(|edit| (edit.opened || edit.closed) && goals.may_be_hidden_by(edit.cell));
            if near().next().is_some() {
                self.choose_view_again(agent, near().any(|edit| edit.opened));
            }
        }
    }

    /// Reroutes an agent if its end no longer has a view of its goal, or if a new view may be nearer.
    fn choose_view_again(&mut self, agent: AgentId, may_have_cleared: bool) {
        let course = &self.courses[agent.index()];
        let (Some(goals), Some(order)) = (&course.goals, course.order) else { return };
        if !goals.accepts(self.grid(), order.cell) {
            self.ask_afresh(agent, Reason::Blocked);
        } else if self.walkers[agent.index()].is_under_way() && may_have_cleared {
            self.forget_bound(agent);
            self.enqueue(agent, Reason::Shortcut, Priority::Low);
        }
    }
}
