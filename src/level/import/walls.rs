//! Which cells a file plainly marks as walls, and when that is too unsure to be a result.

use super::{Layers, layers::Span, marking::Marking};

/// What a file's marks say, before any doubt is weighed.
pub(super) struct Marked<'a> {
    pub walls: Vec<bool>,
    /// The spans that are marked as walls and also as open.
    disputed: Vec<&'a Span>,
}

impl Layers {
    pub(super) fn marked(&self) -> Marked<'_> {
        let is_wall = self.inherited(|label| label.1 == Marking::Wall);
        let mut is_disputed = Vec::with_capacity(self.parts.len());
        for part in &self.parts {
            let by_parent = is_disputed.get(part.parent) == Some(&true);
            let by_name = part.is_named_open && is_wall[part.parent];
            is_disputed.push(by_parent || by_name || part.denies_wall || part.outgrows_shapes);
        }
        let (mut walls, mut disputed) = (vec![false; self.area()], Vec::new());
        for span in self.spans.iter().filter(|span| span.parts().iter().any(|&part| is_wall[part])) {
            if span.parts().iter().any(|&part| is_disputed[part]) {
                disputed.push(span);
            } else {
                walls[self.cells(span)].fill(true);
            }
        }
        Marked { walls, disputed }
    }

    /// Whether each cell is a wall, or why the user must say.
    pub(super) fn plain_walls(&self) -> Result<Vec<bool>, String> {
        let Marked { walls, disputed } = self.marked();
        // A doubt about cells that are walls in any case changes nothing.
        let has_open_cell = |span: &&Span| walls[self.cells(span)].contains(&false);
        let open = self.spans.iter().filter(has_open_cell).flat_map(Span::parts);
        let labels = open.flat_map(|part| self.labels_of(part)).map(|label| &self.labels[label]);
        match labels.reduce(|gravest, label| if label.1 > gravest.1 { label } else { gravest }) {
            Some((matcher, Marking::OneSided)) => {
                Err(format!("{matcher} blocks from one side only, which a level cannot keep"))
            }
            Some((matcher, Marking::Undefined)) => Err(format!(
                "{matcher} may mark walls by its class's defaults, and no .tiled-project file that has them could be read"
            )),
            Some((matcher, Marking::Unclear)) => Err(format!("it is not plain whether {matcher} marks walls")),
            _ if disputed.iter().any(has_open_cell) => {
                Err("some cells are marked as walls, and have a name or a property that says they are not".to_owned())
            }
            _ if !walls.contains(&true) => Err("nothing in this file plainly marks walls".to_owned()),
            _ if !self.doubts.is_empty() => Err("this map may have walls that were not read".to_owned()),
            _ => Ok(walls),
        }
    }
}
