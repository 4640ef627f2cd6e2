//! Finds out whether a new wall has split a region.

use super::{Label, Regions, RunId};

/// A flood fill from one side of the new wall, under a temporary label.
struct Flood {
    label: Label,
    runs: Vec<RunId>,
    visited: usize,
    /// Floods that have met share a group.
    group: usize,
}

impl Regions {
    /// Floods from all sides in step, so the work is bounded by the smaller parts, or by the way round the wall.
    pub(super) fn split(&mut self, old: Label, sides: &[RunId]) {
        let mut floods = Vec::new();
        for (group, &side) in sides.iter().enumerate() {
            let label = self.new_label();
            self.run(side).label = label;
            floods.push(Flood { label, runs: Vec::with_capacity(32), visited: 0, group });
            floods[group].runs.push(side);
        }
        let last_running = loop {
            let mut running = floods.iter().filter(|flood| flood.visited < flood.runs.len()).map(|flood| flood.group);
            let first = running.next();
            if running.all(|group| Some(group) == first) {
                break first.unwrap_or(floods[0].group);
            }
            (0..floods.len()).for_each(|index| self.spread(old, &mut floods, index));
        };
        for flood in &floods {
            let label = if flood.group == last_running { old } else { floods[flood.group].label };
            for &id in &flood.runs {
                self.run(id).label = label;
                self.sizes[old as usize] -= self.run(id).len();
                self.sizes[label as usize] += self.run(id).len();
            }
            if label != flood.label {
                self.unused.push(flood.label);
            }
        }
    }

    fn spread(&mut self, old: Label, floods: &mut [Flood], index: usize) {
        let Some(&id) = floods[index].runs.get(floods[index].visited) else { return };
        floods[index].visited += 1;
        let (run, own) = (*self.run(id), floods[index].label);
        self.touching(id.0, run.start, run.end).for_each(|next| {
            let label = self.run(next).label;
            if label == old {
                self.run(next).label = own;
                floods[index].runs.push(next);
            } else if label != own
                && let Some(met) = floods.iter().find(|flood| flood.label == label).map(|flood| flood.group)
            {
                let group = floods[index].group;
                floods.iter_mut().filter(|flood| flood.group == met).for_each(|flood| flood.group = group);
            }
        });
    }
}
