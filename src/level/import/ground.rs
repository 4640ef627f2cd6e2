//! From labelled cells to ground: by the user's rules, or by what the file plainly marks.

use std::{cmp::Reverse, collections::HashSet, fmt::Write};

use super::{Layers, Matcher, Rule, layers::Span, marking::Marking};
use crate::level::{Map, Message};

/// A message lists this many candidates of each sort.
const MOST_LISTED: usize = 10;

/// A label that a rule could name.
pub(crate) struct Candidate {
    pub matcher: Matcher,
    /// How many cells carry the label. A cell counts once for each time that it is covered.
    pub cells: usize,
    marking: Marking,
}

impl Candidate {
    pub fn is_plain_wall(&self) -> bool {
        self.marking == Marking::Wall
    }

    pub fn remark(&self) -> &'static str {
        match self.marking {
            Marking::Silent => "",
            Marking::Wall => "marked as wall",
            Marking::Unclear => "may be wall",
            Marking::OneSided => "blocks from one side only",
        }
    }
}

impl Layers {
    /// For each part, the greatest `value` among its own labels and those that it inherits.
    fn inherited<T: Copy + Default + Ord>(&self, value: impl Fn(usize) -> T) -> Vec<T> {
        let mut values: Vec<T> = Vec::with_capacity(self.parts.len());
        for part in &self.parts {
            let parents = values.get(part.parent).copied().unwrap_or_default();
            values.push(part.labels.iter().map(|&label| value(label)).fold(parents, T::max));
        }
        values
    }

    /// For each label, the sum of `count` over the spans that carry it.
    fn tally(&self, count: impl Fn(&Span) -> usize) -> Vec<usize> {
        let (mut by_part, mut by_label) = (vec![0; self.parts.len()], vec![0; self.labels.len()]);
        for span in &self.spans {
            let count = count(span);
            span.parts().into_iter().for_each(|part| by_part[part] += count);
        }
        for (index, part) in self.parts.iter().enumerate().skip(1).rev() {
            by_part[part.parent] += by_part[index];
            let distinct: HashSet<_> = part.labels.iter().collect();
            for &label in distinct {
                by_label[label] += by_part[index];
            }
        }
        by_label
    }

    /// The labels that cover any cell: those that suggest walls first, and then by sort and size.
    pub fn candidates(&self) -> Vec<Candidate> {
        let counted = self.labels.iter().zip(self.tally(|span| self.cells(span).len()));
        let candidates = counted.filter(|counted| counted.1 > 0);
        let mut candidates: Vec<_> = candidates
            .map(|((matcher, marking), cells)| Candidate { matcher: matcher.clone(), cells, marking: *marking })
            .collect();
        candidates.sort_by_cached_key(|candidate| {
            let is_silent = candidate.marking == Marking::Silent;
            (is_silent, candidate.marking, candidate.matcher.sort_order(), Reverse(candidate.cells))
        });
        candidates
    }

    /// A map of grass with the rules applied in order.
    pub fn painted(&self, rules: &[Rule]) -> Map {
        // Rules are numbered from 1 and later ones win, so the greatest number on a cell is the rule that holds.
        let last = |label: &Matcher| rules.iter().rposition(|rule| rule.0.accepts(label)).map_or(0, |at| at as u32 + 1);
        let by_part = self.inherited(|label| last(&self.labels[label].0));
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
        let is_wall = self.inherited(|label| self.labels[label].1 == Marking::Wall);
        let mut is_denied = Vec::with_capacity(self.parts.len());
        for part in &self.parts {
            let by_parent = is_denied.get(part.parent) == Some(&true);
            is_denied.push(by_parent || part.denies_wall || (part.is_named_open && is_wall[part.parent]));
        }
        let (mut walls, mut disputed) = (vec![false; self.area()], Vec::new());
        for span in self.spans.iter().filter(|span| span.parts().iter().any(|&part| is_wall[part])) {
            if span.parts().iter().any(|&part| is_denied[part]) {
                disputed.push(span);
            } else {
                walls[self.cells(span)].fill(true);
            }
        }
        // A doubt about cells that are walls in any case changes nothing.
        let has_open_cell = |span: &Span| walls[self.cells(span)].contains(&false);
        let open = self.tally(|span| has_open_cell(span).into());
        let doubtful = self.labels.iter().zip(open).filter(|(label, open)| label.1 > Marking::Wall && *open > 0);
        match doubtful.map(|found| found.0).max_by_key(|label| label.1) {
            Some((matcher, Marking::OneSided)) => {
                return Err(self.ask(&format!("{matcher} blocks from one side only, which a level cannot keep")));
            }
            Some((matcher, _)) => return Err(self.ask(&format!("it is not plain whether {matcher} marks walls"))),
            None if disputed.into_iter().any(has_open_cell) => {
                return Err(
                    self.ask("some cells are marked as walls, and have a name or a property that says they are not")
                );
            }
            None if !walls.contains(&true) => return Err(self.ask("nothing in this file plainly marks walls")),
            None if !self.doubts.is_empty() => return Err(self.ask("this map may have walls that were not read")),
            None => {}
        }
        let taken: Vec<_> = self.candidates().into_iter().filter(Candidate::is_plain_wall).collect();
        let names: Vec<_> = taken.iter().take(MOST_LISTED).map(|candidate| candidate.matcher.to_string()).collect();
        let more = if taken.len() > names.len() { " and more" } else { "" };
        let note = format!("took as walls: {}{more}. To choose, use --ground or the editor", names.join(", "));
        Ok((self.map_of(|cell| if walls[cell] { '#' } else { '.' }), [self.remarks(), vec![note]].concat()))
    }

    /// An error that asks the user to choose the walls, and lists the candidates as flags to copy.
    fn ask(&self, cause: &str) -> Message {
        let text = self.doubts.iter().fold(cause.to_owned(), |text, doubt| format!("{text}; {doubt}"));
        let mut hint = "say what the walls are with any of these flags, or tick them in the editor:".to_owned();
        let candidates = self.candidates();
        let group = |candidate: &Candidate| (candidate.marking, candidate.matcher.sort_order());
        for sort in candidates.chunk_by(|a, b| group(a) == group(b)) {
            for candidate in sort.iter().take(MOST_LISTED) {
                let (flag, remark) = (candidate.matcher.flag(), candidate.remark());
                let comma = if remark.is_empty() { "" } else { ", " };
                let _ = write!(hint, "\n{flag:<40}  {} cells{comma}{remark}", candidate.cells);
            }
            if sort.len() > MOST_LISTED {
                let _ = write!(hint, "\n  and {} more like these", sort.len() - MOST_LISTED);
            }
        }
        let _ = write!(hint, "\n{:<40}  where no layer has a tile", Matcher::Empty.flag());
        Message { hint: Some(hint), ..Message::error(text) }
    }
}
