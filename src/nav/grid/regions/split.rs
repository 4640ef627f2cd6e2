//! Finds out whether a new wall has split a region.

use super::{IntervalId, Label, Regions};

/// A flood fill from one side of the new wall, under a temporary label.
struct Flood {
    label: Label,
    intervals: Vec<IntervalId>,
    visited: usize,
    /// Floods that have met share a group.
    group: usize,
}

impl Regions {
    /// Floods from all sides in step, so the work is bounded by the smaller parts, or by the way round the wall.
    pub(super) fn split(&mut self, old: Label, sides: &[IntervalId]) {
        let mut floods = Vec::new();
        for (group, &side) in sides.iter().enumerate() {
            let label = self.new_label();
            self.interval(side).label = label;
            floods.push(Flood { label, intervals: Vec::with_capacity(32), visited: 0, group });
            floods[group].intervals.push(side);
        }
        let last_running = loop {
            let mut running =
                floods.iter().filter(|flood| flood.visited < flood.intervals.len()).map(|flood| flood.group);
            let first = running.next();
            if running.all(|group| Some(group) == first) {
                break first.unwrap_or(floods[0].group);
            }
            (0..floods.len()).for_each(|index| self.spread(old, &mut floods, index));
        };
        for flood in &floods {
            let label = if flood.group == last_running { old } else { floods[flood.group].label };
            for &id in &flood.intervals {
                self.interval(id).label = label;
                self.sizes[old as usize] -= self.interval(id).len();
                self.sizes[label as usize] += self.interval(id).len();
            }
            if label != flood.label {
                self.unused.push(flood.label);
            }
        }
    }

    fn spread(&mut self, old: Label, floods: &mut [Flood], index: usize) {
        let Some(&id) = floods[index].intervals.get(floods[index].visited) else { return };
        floods[index].visited += 1;
        let (interval, own) = (*self.interval(id), floods[index].label);
        self.touching(id.0, interval.start, interval.end).for_each(|next| {
            let label = self.interval(next).label;
            if label == old {
                self.interval(next).label = own;
                floods[index].intervals.push(next);
            } else if label != own
                && let Some(met) = floods.iter().find(|flood| flood.label == label).map(|flood| flood.group)
            {
                let group = floods[index].group;
                floods.iter_mut().filter(|flood| flood.group == met).for_each(|flood| flood.group = group);
            }
        });
    }
}
