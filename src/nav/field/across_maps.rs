//! Distance fields on several maps, joined at the portals between those, to find what a trip costs beyond each portal.

use std::collections::BTreeSet;

use super::DistanceField;
use crate::nav::{Cost, Crossing, Goals, Grid, Place, cost};

/// Setting up a field takes as long as measuring one in this many of its cells.
const CELLS_PER_SETUP: u64 = 64;

/// Each map's field spreads until its portals' ends are settled, and offers their costs to the maps that lead there.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct FieldsAcrossMaps {
    /// By map. `None` for a map that no goal or offer has come to.
    fields: Vec<Option<DistanceField>>,
    /// The maps whose fields have new ends.
    unsettled: BTreeSet<usize>,
}

impl FieldsAcrossMaps {
    /// `goals` has an entry for each map.
    pub fn new(goals: &[Goals]) -> Self {
        let unsettled = (0..goals.len()).filter(|&map| !goals[map].is_empty()).collect();
        Self { fields: vec![None; goals.len()], unsettled }
    }

    /// Works until `budget`, in nodes expanded, is spent. Once the fields are settled, returns the crossings that begin
    /// a cheapest trip, each with the cost from its start to the goal.
    ///
    /// If the maps change between two calls, the costs hold for neither the old maps nor the new.
    pub fn advance(
        &mut self,
        grids: &[&Grid],
        (goals, crossings): (&[Goals], &[Crossing]),
        budget: &mut u64,
    ) -> Option<Vec<(Crossing, f64)>> {
        let is_awake = |way: &&Crossing| [way.from, way.to].iter().all(|end| grids[end.map].ground(end.cell).is_open());
        let awake: Vec<_> = crossings.iter().filter(is_awake).collect();
        let mut cells = budget.saturating_mul(DistanceField::CELLS_PER_EXPANSION);
        while let Some(&map) = self.unsettled.first().filter(|_| cells > 0) {
            let field = self.field(map, grids, goals, &mut cells);
            let mut ends = awake.iter().flat_map(|way| [way.from, way.to]).filter(|end| end.map == map);
            let is_settled = ends.all(|end| {
                field.advance(grids[map], end.cell, &mut cells);
                field.is_settled(grids[map], end.cell)
            });
            if is_settled {
                self.unsettled.remove(&map);
                for way in awake.iter().filter(|way| way.to.map == map) {
                    let (Some(cost), from) = (self.cost_by(way, grids), way.from) else { continue };
                    if self.field(from.map, grids, goals, &mut cells).add_end(grids[from.map], from.cell, cost) {
                        self.unsettled.insert(from.map);
                    }
                }
            }
            cells = cells.saturating_sub(awake.len() as u64 / 4);
        }
        *budget = (*budget).min(cells / DistanceField::CELLS_PER_EXPANSION);
        self.unsettled.is_empty().then(|| self.useful_crossings(&awake, grids))
    }

    fn field(&mut self, map: usize, grids: &[&Grid], goals: &[Goals], cells: &mut u64) -> &mut DistanceField {
        self.fields[map].get_or_insert_with(|| {
            *cells = cells.saturating_sub(grids[map].layout().len() as u64 / CELLS_PER_SETUP);
            DistanceField::to_any(grids[map], goals[map].clone())
        })
    }

    fn cost_from(&self, place: Place, grids: &[&Grid]) -> Option<Cost> {
        self.fields[place.map].as_ref()?.cost_from(grids[place.map], place.cell)
    }

    fn cost_by(&self, crossing: &Crossing, grids: &[&Grid]) -> Option<Cost> {
        Some(cost::from_tiles(crossing.cost) + self.cost_from(crossing.to, grids)?)
    }

    fn useful_crossings(&self, crossings: &[&Crossing], grids: &[&Grid]) -> Vec<(Crossing, f64)> {
        let with_cost = |&&way: &&Crossing| {
            let cost = self.cost_by(&way, grids).filter(|&cost| Some(cost) == self.cost_from(way.from, grids))?;
            Some((way, cost::to_tiles(cost)))
        };
        crossings.iter().filter_map(with_cost).collect()
    }
}
