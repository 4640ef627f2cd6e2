//! What the rest of a trip costs from each portal to another map, found within the tick's budget.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Aim;
use crate::{
    nav::{Cell, Crossing, FieldsAcrossMaps, Goals, Kind, Place},
    plugin::{NavMap, maps::map::Map},
};

/// What beginning a search costs, in nodes expanded.
const SEARCH_WORK: u64 = 20;

/// All that the costs of a kind's exits depend on.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ExitQuery {
    /// The goals on each map, oldest map first.
    pub goals: Arc<[Goals]>,
    pub crossings: Arc<[Crossing]>,
    /// The sum of the edits to the kind's grids.
    pub edits: u64,
}

impl PartialEq for ExitQuery {
    fn eq(&self, other: &Self) -> bool {
        // Every agent compares its query on every tick, and the list of crossings is nearly always the same one.
        (self.edits, &self.goals) == (other.edits, &other.goals)
            && (Arc::ptr_eq(&self.crossings, &other.crossings) || self.crossings == other.crossings)
    }
}

/// The crossings that begin a cheapest trip, each with the cost from its start to the goal.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Exits {
    pub question: ExitQuery,
    costs: Vec<(Crossing, f64)>,
}

impl Exits {
    pub fn on(&self, map: usize) -> impl Iterator<Item = (Cell, f64)> {
        self.costs.iter().filter(move |exit| exit.0.from.map == map).map(|exit| (exit.0.from.cell, exit.1))
    }

    pub fn cheapest_at(&self, start: Place) -> Option<Crossing> {
        self.costs.iter().filter(|exit| exit.0.from == start).min_by(|a, b| a.1.total_cmp(&b.1)).map(|exit| exit.0)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::plugin) struct ExitSearch {
    kind: Kind,
    query: ExitQuery,
    fields: FieldsAcrossMaps,
}

/// The exits that this pass has found, each once for all agents with the same query.
#[derive(Default)]
pub(super) struct ExitFinder(Vec<(Kind, Arc<Exits>)>);

impl ExitFinder {
    /// Goes on with the map's search, if it has one.
    pub fn resume(&mut self, map: &mut NavMap) {
        let Some(mut search) = map.exit_search.take() else { return };
        let grid = |own: &Map| Some(map.grids[map.index_of(own.tilemap, &search.kind)?].as_ref()?.grid());
        let Some(grids) = map.maps.iter().map(grid).collect::<Option<Vec<_>>>() else { return };
        let (allowed, ExitQuery { goals, crossings, .. }) = (map.budget.before_planning(), &search.query);
        let mut left = allowed;
        let costs = search.fields.advance(&grids, (goals, crossings), &mut left);
        map.budget.charge(allowed - left);
        match costs {
            Some(costs) => self.0.push((search.kind, Arc::new(Exits { question: search.query, costs }))),
            None => map.exit_search = Some(search),
        }
    }

    fn found(&self, kind: &Kind, query: &ExitQuery) -> Option<Arc<Exits>> {
        self.0.iter().find(|found| found.0 == *kind && found.1.question == *query).map(|found| Arc::clone(&found.1))
    }

    /// Brings an agent's exits up to date with `query`, or else has the agent wait its turn with those that it has.
    pub fn update(&mut self, map: &mut NavMap, aim: &mut Aim, kind: &Kind, query: ExitQuery) {
        // A search is finished even if the query has changed since, or a target that keeps moving would get no answer.
        let is_running = |map: &NavMap, query: &ExitQuery| {
            map.exit_search.as_ref().is_some_and(|own| own.kind == *kind && own.query == *query)
        };
        let is_current = aim.exits.as_ref().is_some_and(|exits| exits.question == query);
        let Some(query) = aim
            .asked
            .take()
            .filter(|asked| is_running(map, asked) || self.found(kind, asked).is_some())
            .or((!is_current).then_some(query))
        else {
            aim.waited = 0;
            return;
        };
        if self.found(kind, &query).is_none() && map.exit_search.is_none() && map.budget.before_planning() > 0 {
            let fields = FieldsAcrossMaps::new(&query.goals);
            map.exit_search = Some(ExitSearch { kind: kind.clone(), query: query.clone(), fields });
            map.budget.charge(SEARCH_WORK);
            self.resume(map);
        }
        if let Some(exits) = self.found(kind, &query) {
            (aim.exits, aim.waited) = (Some(exits), 0);
        } else {
            (aim.asked, aim.waited) = (Some(query), aim.waited + 1);
        }
    }
}
