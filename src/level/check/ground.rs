//! Errors in the map, its terrain, its kinds and its portals.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Checker,
    Step::{Column, Field, Index, Name, Symbol},
    entry,
};
use crate::nav::{Cell, Ground, Kind, Portal};

impl Checker<'_> {
    pub(super) fn ground(&mut self) {
        self.rows();
        for (&symbol, terrain) in &self.level.terrain {
            let path = [Field("terrain"), Symbol(symbol), Field("cost")];
            if symbol == '#' {
                self.note(&path[..2], None, "'#' is always a wall, and has no cost", "give this ground another symbol");
            }
            if symbol.is_control() {
                self.note(&path[..2], None, format!("{symbol:?} cannot be seen in a map"), "use a letter or a sign");
            }
            self.in_range(&path, terrain.cost, Ground::COSTS);
        }
        for (index, portal) in self.level.portals.iter().enumerate() {
            self.on_map(&entry("portals", index, "from"), "a portal", portal.from);
            self.on_map(&entry("portals", index, "to"), "a portal", portal.to);
            self.in_range(&entry("portals", index, "cost"), portal.cost, Portal::COSTS);
        }
    }

    pub(super) fn kinds(&mut self) {
        let known = format!("this level knows {}", self.legend.listing());
        for (rank, kind) in self.level.kinds.values().enumerate() {
            let field = |name| [Field("kinds"), Name(rank), Field(name)];
            self.in_range(&field("size"), kind.size, Kind::SIZES);
            for (&symbol, &cost) in &kind.costs {
                let path = [Field("kinds"), Name(rank), Field("costs"), Symbol(symbol)];
                if symbol == '#' {
                    self.note(&path, None, "'#' is a wall to every kind", "draw what it may cross with another symbol");
                } else if self.legend.get(symbol).is_none() {
                    self.note(&path, None, format!("unknown symbol {symbol:?}"), &known);
                } else if kind.avoids.contains(symbol) {
                    self.note(&path, None, format!("{symbol:?} has a cost, and is avoided too"), "keep one of the two");
                }
                self.in_range(&path, cost, Ground::COSTS);
            }
            // Spaces and commas are how people write a list.
            let is_unknown = |symbol: &char| self.legend.get(*symbol).is_none() && !" ,".contains(*symbol);
            if let Some(symbol) = kind.avoids.chars().find(is_unknown) {
                self.note(&field("avoids"), None, format!("unknown symbol {symbol:?}"), &known);
            }
        }
    }

    fn rows(&mut self) {
        let rows = &self.level.map.rows;
        // The width is the commonest row length, so that a short first row is blamed and not all the others.
        let mut tally = BTreeMap::new();
        for row in rows {
            *tally.entry(row.len()).or_insert(0) += 1;
        }
        let width = rows.iter().rev().map(Vec::len).max_by_key(|length| (*length > 0, tally[length])).unwrap_or(0);
        if width == 0 {
            return self.note(&[Field("map")], None, "the map is empty", "give it at least one row, such as \"....\"");
        }

        let mut unknown = BTreeSet::new();
        for (y, row) in rows.iter().enumerate() {
            if row.len() != width {
                let text = format!("row {y} has {} cells, but the map is {width} wide", row.len());
                self.note(&[Field("map"), Index(y)], None, text, "make every row the same length");
            }
            for (x, &symbol) in row.iter().enumerate() {
                if self.legend.get(symbol).is_none() && unknown.insert(symbol) {
                    let cell = Cell::new(x as i32, y as i32);
                    let hint = format!(
                        "use one of {}, or give it a cost under `terrain` in a .ron level",
                        self.legend.listing()
                    );
                    let text = format!("unknown symbol {symbol:?} at {cell}");
                    self.note(&[Field("map"), Index(y), Column(x)], Some(cell), text, hint);
                }
            }
        }
    }
}
