//! The labels that a user can choose among, and the message that offers them as flags.

use std::{cmp::Reverse, fmt::Write};

use super::{
    Layers, Matcher, Rule,
    marking::{Marking, is_ground},
};
use crate::level::Message;

/// A message lists this many candidates of each sort.
const MOST_LISTED: usize = 10;

/// A label that a rule could name.
pub(crate) struct Candidate {
    pub matcher: Matcher,
    /// How many cells a rule with this matcher paints.
    pub cells: usize,
    marking: Marking,
    /// The file says that everything with this label can be walked on.
    is_open: bool,
}

impl Candidate {
    pub fn is_plain_wall(&self) -> bool {
        self.marking == Marking::Wall && !self.is_open
    }

    pub fn remark(&self) -> &'static str {
        match self.marking {
            Marking::Wall if self.is_open => "marked both as wall and as open",
            Marking::OneSided => "blocks from one side only",
            _ if self.is_open => "marked as open",
            Marking::Silent => "",
            _ if self.matcher == Matcher::Footprint => "under the collision shapes",
            Marking::Unclear if self.matcher == Matcher::Shape => "whole tiles, even beyond their shapes",
            Marking::Wall => "marked as wall",
            Marking::Unclear => "may be wall",
            Marking::Undefined => "may be wall by its class's defaults",
        }
    }

    fn could_be_walls(&self) -> bool {
        !self.is_open || matches!(self.marking, Marking::Wall | Marking::OneSided)
    }

    /// Whether the walls could be all the cells that lack this label.
    fn could_be_all_ground(&self) -> bool {
        self.matcher.name().rsplit(['/', '.']).next().is_some_and(is_ground)
    }
}

impl Layers {
    /// The labels that cover any cell: those that suggest walls first, and then by sort and size.
    pub fn candidates(&self) -> Vec<Candidate> {
        let uncounted = |(matcher, marking): &(Matcher, Marking)| Candidate {
            matcher: matcher.clone(),
            cells: 0,
            marking: *marking,
            is_open: true,
        };
        let mut candidates: Vec<_> = self.labels.iter().map(uncounted).collect();
        // With the spans in reading order, a cell is new to a label if it lies past the last that the label covered.
        let (mut spans, mut counted_to) = (Vec::from_iter(&self.spans), vec![0; candidates.len()]);
        spans.sort_by_key(|span| self.cells(span).start);
        for span in spans {
            let (cells, is_open) = (self.cells(span), span.parts().iter().any(|&part| self.parts[part].denies_wall));
            for label in span.parts().into_iter().flat_map(|part| self.labels_of(part)) {
                candidates[label].cells += cells.end.saturating_sub(cells.start.max(counted_to[label]));
                candidates[label].is_open &= is_open;
                counted_to[label] = counted_to[label].max(cells.end);
            }
        }
        // Until a large tile marks it, `footprint` only repeats `shape`.
        candidates.retain(|it| it.cells > 0 && (it.matcher != Matcher::Footprint || it.marking != Marking::Silent));
        candidates.sort_by_key(|candidate| {
            let is_silent = candidate.marking == Marking::Silent;
            (is_silent, candidate.marking, candidate.matcher.sort_order(), Reverse(candidate.cells))
        });
        candidates
    }

    /// The labels that plainly mark walls, as a list for a note.
    pub(super) fn wall_labels(&self) -> String {
        let taken: Vec<_> = self.candidates().into_iter().filter(Candidate::is_plain_wall).collect();
        let names: Vec<_> = taken.iter().take(MOST_LISTED).map(|candidate| candidate.matcher.to_string()).collect();
        names.join(", ") + if taken.len() > names.len() { " and more" } else { "" }
    }

    /// An error that asks the user to choose the walls. Each flag on offer has the number of walls that it makes.
    pub(super) fn ask(&self, cause: &str) -> Message {
        let text = self.doubts.iter().fold(cause.to_owned(), |text, doubt| format!("{text}; {doubt}"));
        let mut hint = "give a flag for each sort of wall, or tick them in the editor:".to_owned();
        let candidates = self.candidates();
        let walls: Vec<_> = candidates.iter().filter(|candidate| candidate.could_be_walls()).collect();
        let group = |candidate: &Candidate| (candidate.marking, candidate.matcher.sort_order());
        for sort in walls.chunk_by(|a, b| group(a) == group(b)) {
            for candidate in sort.iter().take(MOST_LISTED) {
                hint += &offer(&candidate.matcher.flag('#'), candidate.cells, candidate.remark());
            }
            if sort.len() > MOST_LISTED {
                let _ = write!(hint, "\n  and {} more like these", sort.len() - MOST_LISTED);
            }
        }
        let bare = self.painted(&[Rule(Matcher::Empty, '#')]);
        let bare = bare.rows.iter().flatten().filter(|&&symbol| symbol == '#').count();
        if bare > 0 {
            hint += &offer(&Matcher::Empty.flag('#'), bare, "where no layer has a tile");
        }
        let grounds = candidates.iter().filter(|ground| ground.could_be_all_ground() && ground.cells < self.area());
        for ground in grounds.take(MOST_LISTED) {
            let flags = format!("{} {}", Matcher::All.flag('#'), ground.matcher.flag('.'));
            hint += &offer(&flags, self.area() - ground.cells, "if nothing else can be walked on");
        }
        Message { hint: Some(hint), ..Message::error(text) }
    }
}

fn offer(flags: &str, cells: usize, remark: &str) -> String {
    let comma = if remark.is_empty() { "" } else { ", " };
    format!("\n{flags:<40}  {cells} cells{comma}{remark}")
}
