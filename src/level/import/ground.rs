//! From labelled cells to ground: by the user's rules, or by what the file plainly marks.

use super::{Layers, Matcher, Rule};
use crate::level::{Map, Message};

impl Layers {
    /// A map of grass with the rules applied in order.
    pub fn painted(&self, rules: &[Rule]) -> Map {
        // Rules are numbered from 1 and later ones win, so the greatest number on a cell is the rule that holds.
        let last = |label: &Matcher| rules.iter().rposition(|rule| rule.0.accepts(label)).map_or(0, |at| at as u32 + 1);
        let by_part = self.inherited(|label| last(&label.0));
        let (mut chosen, mut has_tile) = (vec![last(&Matcher::All); self.area()], vec![false; self.area()]);
        for span in &self.spans {
            let [owner, tile] = span.parts();
            let rule = by_part[owner].max(by_part[tile]);
            chosen[self.cells(span)].iter_mut().for_each(|cell| *cell = rule.max(*cell));
            if owner != Self::NOTHING && !self.parts[owner].is_object {
                has_tile[self.cells(span)].fill(true);
            }
        }
        let empty = last(&Matcher::Empty);
        self.map_of(|cell| {
            let rule = chosen[cell].max(if has_tile[cell] { 0 } else { empty });
            rule.checked_sub(1).map_or('.', |index| rules[index as usize].1)
        })
    }

    fn map_of(&self, symbol: impl Fn(usize) -> char) -> Map {
        let row = |start| (start..start + self.width()).map(&symbol).collect();
        Map { rows: (0..self.area()).step_by(self.width()).map(row).collect() }
    }

    /// What was left out or changed in reading the file.
    pub fn remarks(&self) -> Vec<String> {
        [&self.doubts[..], &self.notes].concat()
    }

    /// The map by these rules or, with none, by the walls that the file plainly marks, with notes for the user.
    pub fn map(&self, rules: &[Rule]) -> Result<(Map, Vec<String>), Message> {
        if rules.is_empty() {
            return self.plainly_marked();
        }
        let is_known = |matcher: &Matcher| {
            matches!(matcher, Matcher::All | Matcher::Empty)
                || self.labels.iter().any(|label| matcher.accepts(&label.0))
        };
        match rules.iter().find(|rule| !is_known(&rule.0)) {
            Some(rule) => Err(self.ask(&format!("{} matches nothing in this file", rule.0))),
            None => Ok((self.painted(rules), self.remarks())),
        }
    }

    fn plainly_marked(&self) -> Result<(Map, Vec<String>), Message> {
        let walls = self.plain_walls().map_err(|cause| self.ask(&cause))?;
        let note = format!("took as walls: {}. To choose, use --ground or the editor", self.wall_labels());
        Ok((self.map_of(|cell| if walls[cell] { '#' } else { '.' }), [self.remarks(), vec![note]].concat()))
    }
}
