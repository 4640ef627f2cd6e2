//! Checks live routes against the `pathfinding` crate's Dijkstra, on a copy of the map and off the
//! main thread.

use std::f64::consts::FRAC_1_SQRT_2;

use bevy::{
    platform::collections::HashMap,
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};

use super::{
    Overlay,
    legend::{Legend, Mark},
    overlay::{Notes, is_on},
    pen::Pen,
};
use crate::{
    lab::reference,
    nav::{Cell, Grid, Route},
    plugin::{Journey, Membership, NavMap, Position},
    rules::Started,
    view::{FrameSystems, Gait, palette},
};

/// The agents in one batch of checks, times the cells of the map, come to about this many.
const BATCH_CELLS: u32 = 100_000;

pub(super) const LEGEND: Legend =
    &[(Mark::Diamond, palette::WHITE, "Found cheapest"), (Mark::Ring, palette::RED, "Could do better")];

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Audit>()
        .add_observer(|_: On<Started>, mut audit: ResMut<Audit>| *audit = default())
        .add_systems(PostUpdate, verify.in_set(FrameSystems::Paint).run_if(is_on(Overlay::Verifier)));
}

/// The checks of the present run.
#[derive(Resource, Default)]
struct Audit {
    task: Option<Task<Vec<(Entity, Option<f64>)>>>,
    /// Each agent's excess when it was last checked.
    verdicts: HashMap<Entity, Option<f64>>,
    checked: usize,
    faults: usize,
}

/// How much an agent in `here`, with `left` still to pay on `route`, is paying above the cheapest.
/// An edit behind the agent may make the whole route dearer than the cheapest, but costs the agent nothing.
fn excess(grid: &Grid, route: &Route, here: Cell, left: f64) -> Option<f64> {
    let best = reference::cheapest(grid, route.start(), route.goal());
    if best.is_some_and(|best| (best - route.cost()).abs() <= best * 1e-5) {
        return None;
    }
    let off_centre = grid.ground(here).cost()? * FRAC_1_SQRT_2;
    Some(left - reference::cheapest(grid, here, route.goal())?).filter(|&excess| excess > off_centre)
}

fn verify(
    mut pen: Pen,
    mut notes: ResMut<Notes>,
    mut audit: ResMut<Audit>,
    map: Res<NavMap>,
    agents: Query<(Entity, &Position, &Journey, &Gait, &Membership)>,
) {
    if let Some(verdicts) = audit.task.as_mut().and_then(check_ready) {
        audit.task = None;
        audit.checked += verdicts.len();
        audit.faults += verdicts.iter().filter(|verdict| verdict.1.is_some()).count();
        audit.verdicts.extend(verdicts);
    }
    let walking = || {
        agents
            .iter()
            .filter(|agent| agent.2.ahead().next().is_some())
            .filter_map(|agent| Some((agent, agent.2.route()?)))
    };
    let count = walking().count();
    if let Some(plain) = map.single().ok().filter(|_| audit.task.is_none() && count > 0) {
        let size = ((BATCH_CELLS / (plain.grid().width() * plain.grid().height())) as usize).clamp(1, count);
        let turn = walking().chain(walking()).skip(audit.checked % count).take(size);
        let batch: Vec<_> = turn
            .filter_map(|((entity, position, journey, _, membership), route)| {
                Some((
                    entity,
                    map.find(entity, membership)?.0.grid().clone(),
                    route.clone(),
                    position.cell(),
                    journey.remaining_cost(),
                ))
            })
            .collect();
        let check = async move {
            batch.iter().map(|(entity, grid, route, here, left)| (*entity, excess(grid, route, *here, *left))).collect()
        };
        audit.task = Some(AsyncComputeTaskPool::get().spawn(check));
    }

    audit.verdicts.retain(|&entity, verdict| {
        let Some((.., gait, _)) = agents.get(entity).ok().filter(|agent| agent.2.route().is_some()) else {
            return false;
        };
        match *verdict {
            None => pen.ring(gait.at, 0.8, 4, palette::WHITE),
            Some(excess) => {
                pen.ring(gait.at, 0.8, 16, palette::RED);
                pen.canvas.label(gait.at - Vec2::Y, format!("{excess:.1} too dear"), palette::CORAL);
            }
        }
        true
    });
    notes.insert(Overlay::Verifier, format!("{} checks, {} not cheapest", audit.checked, audit.faults));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nav::{Navigator, testing::Drawing};

    #[test]
    fn a_route_that_a_new_shortcut_beats_is_caught_unless_the_agent_is_past_it() {
        let mut drawing = Drawing::drawn("S#G/.#./.#./...");
        let route = Navigator::new(drawing.grid()).route(drawing.find('S'), drawing.find('G')).unwrap();
        assert_eq!(excess(&drawing.grid(), &route, route.start(), 8.0), None);
        drawing.set(Cell::new(1, 0), '.');
        assert_eq!(excess(&drawing.grid(), &route, route.start(), 8.0), Some(6.0));
        assert_eq!(excess(&drawing.grid(), &route, Cell::new(2, 2), 2.0), None);
    }
}
