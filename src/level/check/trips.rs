//! Warnings about convoys and patrols that cannot get where they are going, or not in time.

use std::{collections::BTreeSet, f64::consts::SQRT_2};

use super::{
    Checker,
    Step::{Field, Index},
    entry,
    warnings::overlap,
};
use crate::{
    level::{Convoy, Event, Gate, Occurrence},
    nav::{Cell, Ground, Kind, Line, Route, Router},
};

/// The maps on which one kind's trips are checked. `open` has every gate open.
struct Ways {
    kind: Kind,
    open: Router,
    /// The map without the gates that never open, and then also without what events shut for good. `None` if unchanged.
    locked: Option<Router>,
    last: Option<Router>,
    /// The gates that nothing opens, by number.
    sealed_gates: Vec<(usize, Cell)>,
    /// The events that shut an area for good: each one's number, time and area.
    closures: Vec<(usize, f64, [Cell; 2])>,
    /// The most that the player's roads could take off a route.
    saving: f64,
}

/// The squares that a walker covers along a route, in blocks with bounding boxes so that an area is tested quickly.
struct Steps {
    squares: Vec<[Cell; 2]>,
    bounds: Vec<[Cell; 2]>,
}

impl Steps {
    const BLOCK: usize = 64;

    fn of(route: &Route, size: i32) -> Self {
        let squares: Vec<_> = route.cells().map(|at| [at, Cell::new(at.x + size - 1, at.y + size - 1)]).collect();
        let join = |[a, b]: [Cell; 2], [c, d]: [Cell; 2]| {
            [Cell::new(a.x.min(c.x), a.y.min(c.y)), Cell::new(b.x.max(d.x), b.y.max(d.y))]
        };
        let bounds = squares.chunks(Self::BLOCK).filter_map(|block| block.iter().copied().reduce(join)).collect();
        Self { squares, bounds }
    }

    fn first_into(&self, area: [Cell; 2]) -> Option<usize> {
        let near = self.bounds.iter().enumerate().filter(|(_, bounds)| overlap(area, **bounds).is_some());
        let mut steps =
            near.flat_map(|(block, _)| block * Self::BLOCK..self.squares.len().min((block + 1) * Self::BLOCK));
        steps.find(|&step| overlap(area, self.squares[step]).is_some())
    }
}

impl<'a> Checker<'a> {
    pub(super) fn trips(&mut self) {
        let (level, mut arrivals) = (self.level, Vec::new());
        let kinds: BTreeSet<_> = level
            .convoys
            .iter()
            .map(|convoy| &convoy.kind)
            .chain(level.patrols.iter().map(|patrol| &patrol.kind))
            .collect();
        let lasting: Vec<_> = self.lasting_events().collect();
        for name in kinds {
            let mut ways = self.ways(level.kind(name.as_ref()), &lasting);
            for (index, convoy) in level.convoys.iter().enumerate().filter(|(_, convoy)| convoy.kind == *name) {
                let earliest = ways.as_mut().map_or(Some(convoy.leaves), |ways| self.convoy(ways, index, convoy));
                arrivals.extend(earliest.map(|time| (time, convoy.crates)));
            }
            for (index, patrol) in level.patrols.iter().enumerate().filter(|(_, patrol)| patrol.kind == *name) {
                let Some(Ways { open, locked, .. }) = &mut ways else { break };
                let (router, count) = (locked.as_mut().unwrap_or(open), patrol.stops.len());
                if let Some(stop) =
                    (1..=count).find(|stop| !router.can_reach(patrol.stops[stop - 1], patrol.stops[stop % count]))
                {
                    let (path, cell) = (
                        [Field("patrols"), Index(index), Field("stops"), Index(stop % count)],
                        patrol.stops[stop % count],
                    );
                    self.note(
                        &path,
                        Some(cell),
                        format!("the stop at {cell} is walled off from the one before"),
                        "open a way, or move it",
                    );
                }
            }
        }

        let Some(goal) = level.goal else { return };
        arrivals.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut delivered = 0;
        let quota_met = arrivals.into_iter().find_map(|(time, crates)| {
            delivered += crates;
            (delivered >= goal.crates).then_some(time)
        });
        if let Some(earliest) = quota_met.filter(|&earliest| earliest > goal.seconds) {
            let text = format!("the time limit cannot be met: the quota takes about {earliest:.0} s at best");
            self.note(&[Field("goal"), Field("seconds")], None, text, "allow more time, or give the player roads");
        }
    }

    /// A kind's maps, or `None` if the player's stones, or a flood that the kind can sail, could open other routes.
    fn ways(&self, kind: Kind, lasting: &[(usize, &Event)]) -> Option<Ways> {
        let level = self.level;
        let cost = |symbol: char, ground| kind.place(Cell::default(), |_| Some((ground, symbol.into()))).cost();
        let floods = level.events.iter().any(|event| matches!(event.what, Occurrence::Flood { .. }));
        if level.stock.is_some_and(|stock| stock.stones >= 2) || (floods && cost('W', Ground::WALL).is_some()) {
            return None;
        }
        let without = |router: &Router, cells: Vec<Cell>| {
            let mut grid = (!cells.is_empty()).then(|| router.grid().clone())?;
            grid.set_all(cells.into_iter().flat_map(|cell| kind.places_over(cell)).map(|place| (place, Ground::WALL)));
            Some(Router::new(grid))
        };
        let open = Router::new(level.grid_of(|place| level.drawn_place(&self.legend, &kind, place)));
        let sealed = level.gates.iter().enumerate().filter(|(_, gate)| self.never_opens(gate));
        let sealed_gates: Vec<_> = sealed.map(|(number, gate)| (number, gate.at)).collect();
        let locked = without(&open, sealed_gates.iter().map(|gate| gate.1).collect());
        let lasting = lasting.iter().filter(|(_, event)| {
            cost('R', Ground::WALL).is_none() || !matches!(event.what, Occurrence::Landslide { .. })
        });
        let closures: Vec<_> =
            lasting.filter_map(|&(number, event)| Some((number, event.at, level.area_of(event)?))).collect();
        let covered: BTreeSet<_> = closures.iter().map(|closure| closure.2).collect();
        let covered = covered
            .into_iter()
            .flat_map(|[from, to]| Cell::rectangle(from, to))
            .filter(|&cell| Some(cell) != level.king);
        let last = without(locked.as_ref().unwrap_or(&open), covered.take(1 << 20).collect());

        // At best, each road is crossed diagonally on the dearest ground, for as long as the walker is over it.
        let dearest = level.map.cells().filter_map(|cell| open.grid().ground(cell).cost()).fold(0.0, f64::max);
        let each =
            SQRT_2 * f64::from(kind.size()) * (dearest - cost('=', self.legend.road().ground).unwrap_or(dearest));
        let saving = each.max(0.0) * f64::from(level.stock.map_or(u32::MAX, |stock| stock.roads));
        Some(Ways { kind, open, locked, last, sealed_gates, closures, saving })
    }

    fn never_opens(&self, gate: &Gate) -> bool {
        let opens_it = |event: &Event| matches!(&event.what, Occurrence::OpenGate(name) if *name == gate.name);
        gate.locked && !gate.open && gate.cycle.is_none() && !self.level.events.iter().any(opens_it)
    }

    /// The timed events that shut cells which nothing opens again.
    fn lasting_events(&self) -> impl Iterator<Item = (usize, &'a Event)> + use<'a> {
        let level = self.level;
        level.events.iter().enumerate().filter(move |(_, event)| {
            let mut later = level.events.iter().filter(|other| other.when.is_some() || other.at >= event.at);
            let is_lasting = match (&event.what, event.what.area()) {
                (Occurrence::ShutGate(name), _) => {
                    level.gates.iter().any(|gate| gate.name == *name && gate.locked && gate.cycle.is_none())
                        && !later.any(|other| other.what == Occurrence::OpenGate(name.clone()))
                }
                (_, Some(area)) if !event.clears() => !later
                    .filter(|other| other.clears())
                    .filter_map(|other| other.what.area())
                    .any(|cleared| overlap(area, cleared).is_some()),
                _ => false,
            };
            is_lasting && event.when.is_none()
        })
    }

    /// Checks one convoy's trip, and returns its earliest time of arrival, if it can arrive.
    fn convoy(&mut self, ways: &mut Ways, index: usize, convoy: &Convoy) -> Option<f64> {
        let (level, depot) = (self.level, convoy.depot);
        let (goal, whom) =
            (level.destination(convoy)?, if convoy.to.is_some() { "its destination" } else { "the King" });
        // With no deadline, the convoy needs only a route that stays open.
        let strictest = ways.last.as_mut().or(ways.locked.as_mut()).unwrap_or(&mut ways.open);
        if level.goal.is_none() && convoy.by.is_none() && strictest.can_reach(depot, goal) {
            return Some(convoy.leaves);
        }
        let Ok(mut route) = ways.open.route(depot, goal) else {
            let text = format!("the depot at {depot} cannot reach {whom}, even with every gate open");
            self.note(&entry("convoys", index, "depot"), Some(depot), text, "open a way, or turn an arrow");
            return None;
        };
        let size = ways.kind.size() as i32;
        match ways.locked.as_mut().map(|locked| locked.route(depot, goal)) {
            Some(Ok(round)) => route = round,
            Some(Err(_)) => {
                let steps = Steps::of(&route, size);
                let (gate, at) = ways
                    .sealed_gates
                    .iter()
                    .copied()
                    .min_by_key(|&(_, at)| steps.first_into([at; 2]).unwrap_or(usize::MAX))?;
                let text = format!("nothing opens this gate, which shuts the depot at {depot} off from {whom}");
                self.note(&entry("gates", gate, "locked"), Some(at), text, "unlock it, or add an `OpenGate` event");
                return None;
            }
            None => {}
        }
        let (grid, saving) = (ways.open.grid(), ways.saving);
        let time = |cost: f64| convoy.leaves + (cost - saving).max(0.0) / convoy.speed;
        if ways.last.as_mut().is_some_and(|last| !last.can_reach(depot, goal)) {
            let steps = Steps::of(&route, size);
            // Nine tenths of the route's cost is a lower bound on the time, since smoothing saves less than a tenth.
            let costs = route.cells().map(|cell| grid.ground(cell).cost().unwrap_or_default() * 0.9);
            let cost_to: Vec<_> = costs.scan(0.0, |sum, cost| Some(std::mem::replace(sum, *sum + cost))).collect();
            let is_too_soon =
                |&&(_, at, area): &&_| steps.first_into(area).is_some_and(|step| time(cost_to[step]) > at);
            if let Some(&(event, _, area)) = ways.closures.iter().find(is_too_soon) {
                let text = format!("this shuts the only way for good, before the convoy from {depot} can pass");
                self.note(
                    &entry("events", event, "what"),
                    Some(area[0]),
                    text,
                    "make it later, undo it with another event, or open another way",
                );
            }
        }
        let earliest = time(Line::new(grid, &route).cost());
        if convoy.by.is_some_and(|by| earliest > by) {
            let text = format!("this deadline cannot be met: the convoy takes until about {earliest:.0} s at best");
            self.note(&entry("convoys", index, "by"), Some(depot), text, "allow more time, or give the player roads");
        }
        Some(earliest)
    }
}
