//! The level file's fields.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{
    Challenge, Convoy, Crowd, Event, Gate, Goal, KindEntry, Legend, Map, Part, Patrol, Stock, Terrain, Townsfolk,
    Tuning,
    bounded::{at_most, distinct_keys},
    limits::{LONGEST_LIST, MOST_PORTALS},
};
use crate::nav::{Cell, Grid, Ground, Movement, Portal};

/// The newest version of the format that this release reads, and the one that it writes.
pub(super) const VERSION: u32 = 1;

/// A map and everything on it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Level {
    pub version: u32,
    pub name: String,
    /// The line of teaching shown while planning.
    #[serde(default)]
    pub hint: String,
    /// The first step of the help that a player can ask for.
    #[serde(default)]
    pub idea: String,
    /// The help for a long level, a convoy at a time.
    #[serde(default, deserialize_with = "at_most::<LONGEST_LIST, _, _>")]
    pub parts: Vec<Part>,
    /// What the King says when every crate arrives.
    #[serde(default)]
    pub thanks: String,
    #[serde(default)]
    pub movement: Movement,
    pub map: Map,
    #[serde(default, deserialize_with = "distinct_keys")]
    pub terrain: BTreeMap<char, Terrain>,
    #[serde(default, deserialize_with = "distinct_keys")]
    pub kinds: BTreeMap<String, KindEntry>,
    #[serde(default, deserialize_with = "at_most::<MOST_PORTALS, _, _>")]
    pub portals: Vec<Portal>,
    #[serde(default)]
    pub king: Option<Cell>,
    #[serde(default)]
    pub captain: Option<Cell>,
    /// Without a goal the level is a sandbox: it never ends, and its convoys set out again.
    #[serde(default)]
    pub goal: Option<Goal>,
    #[serde(default)]
    pub challenge: Option<Challenge>,
    /// Without a stock the player's pieces are unlimited.
    #[serde(default)]
    pub stock: Option<Stock>,
    #[serde(default, deserialize_with = "at_most::<LONGEST_LIST, _, _>")]
    pub convoys: Vec<Convoy>,
    #[serde(default, deserialize_with = "at_most::<LONGEST_LIST, _, _>")]
    pub patrols: Vec<Patrol>,
    #[serde(default, deserialize_with = "at_most::<LONGEST_LIST, _, _>")]
    pub townsfolk: Vec<Townsfolk>,
    #[serde(default, deserialize_with = "at_most::<LONGEST_LIST, _, _>")]
    pub gates: Vec<Gate>,
    #[serde(default, deserialize_with = "at_most::<LONGEST_LIST, _, _>")]
    pub events: Vec<Event>,
    #[serde(default)]
    pub crowd: Option<Crowd>,
    #[serde(default)]
    pub tuning: Tuning,
}

impl Level {
    /// A sandbox on this map.
    pub fn new(name: impl Into<String>, map: Map) -> Self {
        Self {
            version: VERSION,
            name: name.into(),
            hint: String::new(),
            idea: String::new(),
            parts: Vec::new(),
            thanks: String::new(),
            movement: Movement::default(),
            map,
            terrain: BTreeMap::new(),
            kinds: BTreeMap::new(),
            portals: Vec::new(),
            king: None,
            captain: None,
            goal: None,
            challenge: None,
            stock: None,
            convoys: Vec::new(),
            patrols: Vec::new(),
            townsfolk: Vec::new(),
            gates: Vec::new(),
            events: Vec::new(),
            crowd: None,
            tuning: Tuning::default(),
        }
    }

    /// The level with only what affects play: no name, no words and no challenge.
    pub fn bare(&self) -> Self {
        let [name, hint, idea, thanks] = Default::default();
        Self { name, hint, idea, thanks, parts: Vec::new(), challenge: None, ..self.clone() }
    }

    /// The map as the level starts, with its portals, and with shut gates as walls.
    pub fn grid(&self) -> Grid {
        let mut grid = self.grid_with_gates_open();
        for gate in self.gates.iter().filter(|gate| !gate.open) {
            grid.set(gate.at, Ground::WALL);
        }
        grid
    }

    pub fn grid_with_gates_open(&self) -> Grid {
        let legend = self.legend();
        self.grid_of(|cell| legend.ground(self.map.get(cell)))
    }

    pub fn grid_of(&self, ground_at: impl FnMut(Cell) -> Ground) -> Grid {
        Grid::builder(self.map.width(), self.map.height())
            .movement(self.movement)
            .portals(self.portals.iter().copied())
            .build(ground_at)
            .expect("a checked level's size and portals are in range")
    }

    pub fn legend(&self) -> Legend {
        Legend::new(&self.terrain)
    }

    pub fn destination(&self, convoy: &Convoy) -> Option<Cell> {
        convoy.to.or(self.king)
    }

    /// The time by which a convoy must arrive to count, if there is one.
    pub fn deadline(&self, convoy: &Convoy) -> Option<f64> {
        convoy.by.into_iter().chain(self.goal.map(|goal| goal.seconds)).reduce(f64::min)
    }

    /// The cells that an event changes, as two opposite corners.
    pub fn area_of(&self, event: &Event) -> Option<[Cell; 2]> {
        let gate = || self.gates.iter().find(|gate| Some(gate.name.as_str()) == event.what.gate());
        event.what.area().or_else(|| Some([gate()?.at; 2]))
    }

    /// How many orders the player may give to escorts, or `None` if there is no limit, as in a sandbox with no stock.
    pub fn orders(&self) -> Option<u32> {
        let has_escorts = self.convoys.iter().any(|convoy| convoy.escorts > 0);
        let given = self.stock.map(|stock| stock.orders).or(self.goal.map(|_| 0));
        if has_escorts { given } else { Some(0) }
    }

    /// The numbers of the escorts that a convoy starts with. Escorts count from 0, through the convoys in order.
    pub fn escorts_of(&self, convoy: usize) -> std::ops::Range<usize> {
        let first = self.convoys[..convoy].iter().map(|convoy| convoy.escorts as usize).sum();
        first..first + self.convoys[convoy].escorts as usize
    }

    /// The convoy that an escort starts with.
    pub fn home_of(&self, escort: usize) -> Option<&Convoy> {
        (0..self.convoys.len())
            .find(|&convoy| self.escorts_of(convoy).contains(&escort))
            .map(|home| &self.convoys[home])
    }

    /// The least that any walker could pay for a tile.
    pub fn cheapest_cost(&self) -> f64 {
        let (legend, own) = (self.legend(), self.kinds.values().flat_map(|kind| kind.costs.values().copied()));
        legend.iter().filter_map(|tile| tile.1.ground.cost()).chain(own).fold(1.0, f64::min)
    }

    pub fn has_townsfolk(&self) -> bool {
        !self.townsfolk.is_empty()
    }

    pub fn crates(&self) -> u32 {
        self.convoys.iter().fold(0, |sum, convoy| sum.saturating_add(convoy.crates))
    }
}
