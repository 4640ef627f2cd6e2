//! What every editor's map is read into: spans of cells, each with the labels of what covers it.

use std::{collections::HashMap, iter::successors, ops::Range, path::PathBuf};

use glam::{I64Vec2, UVec2};

use super::{
    Matcher,
    marking::{Marking, is_named_open, is_walkable, shuts_if_false, truth},
};
use crate::level::{Message, map::MAX_SIDE};

/// The cells that all tiles and objects may cover between them: four layers of the largest map.
const MOST_COVERED: usize = 64 << 20;
/// A span takes memory whatever its length, so each counts as at least this many cells.
const SPAN_COST: usize = 4;
const MOST_LABELS: usize = 500_000;
/// The labels that all spans may carry between them.
const MOST_LABELLINGS: u64 = 256 << 20;
/// A long name counts as one more label for each time that it has this many bytes.
const LABEL_BYTES: usize = 64;

/// The index of a [`Part`].
pub(super) type PartId = usize;

/// A group, layer, object or sort of tile.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a separate fact that the file states")]
pub(super) struct Part {
    /// The group or layer whose labels this part inherits. A parent always comes earlier in the list.
    pub parent: PartId,
    /// Indices into [`Layers::labels`].
    pub labels: Vec<usize>,
    /// The part or its parent is said to be open, as by `collides` set to false or `walkable` set to true.
    pub denies_wall: bool,
    /// The part has a name such as `Shadows` or `ladder`, which disputes a wall that it only inherits.
    pub is_named_open: bool,
    /// The part is a large tile with collision shapes, so it is not plainly a wall outside those.
    pub outgrows_shapes: bool,
    pub is_object: bool,
}

/// Cells side by side in a row, in the editor's own coordinates.
pub(super) struct Span {
    x: i32,
    y: i32,
    length: u32,
    /// The layer or object, and the tile.
    parts: [u32; 2],
}

impl Span {
    pub fn parts(&self) -> [PartId; 2] {
        self.parts.map(|part| part as usize)
    }
}

/// Where a tile's picture is.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct TileImage {
    pub file: PathBuf,
    /// In pixels. `None` for the whole file.
    pub size: Option<UVec2>,
    /// The file is a sheet of tiles from `origin` on, `spacing` apart, and this is the one at `index` in reading order.
    pub(super) origin: UVec2,
    pub(super) spacing: u32,
    pub(super) index: u32,
}

impl TileImage {
    /// The picture's top left pixel, in a file of this width.
    pub fn corner_in(&self, width: u32) -> UVec2 {
        let pitch = self.size.unwrap_or_default().saturating_add(UVec2::splat(self.spacing)).max(UVec2::ONE);
        let columns = (width.saturating_sub(self.origin.x).saturating_add(self.spacing) / pitch.x).max(1);
        self.origin.saturating_add(UVec2::new(self.index % columns, self.index / columns).saturating_mul(pitch))
    }
}

pub(crate) struct Layers {
    /// The editor's coordinates of the map's cells. Nothing outside is kept.
    pub(super) columns: Range<i64>,
    pub(super) rows: Range<i64>,
    pub(super) labels: Vec<(Matcher, Marking)>,
    pub(super) parts: Vec<Part>,
    pub(super) spans: Vec<Span>,
    /// What the user should know about any import of this map.
    pub(super) notes: Vec<String>,
    /// Why the walls cannot be known without asking.
    pub(super) doubts: Vec<String>,
    /// By tile number.
    pub(super) images: HashMap<u32, TileImage>,
    label_index: HashMap<Matcher, usize>,
    labels_spent: usize,
    cells_spent: usize,
}

impl Layers {
    /// The part with no labels: the parent of top-level layers, and the tile of an object that has none.
    pub(super) const NOTHING: PartId = 0;

    /// Layers with no bounds, for an infinite map, whose size is known only once it is drawn.
    pub(super) fn unbounded() -> Self {
        let everywhere = -(1 << 30)..1 << 30;
        Self {
            columns: everywhere.clone(),
            rows: everywhere,
            labels: Vec::new(),
            parts: vec![Part::default()],
            spans: Vec::new(),
            notes: Vec::new(),
            doubts: Vec::new(),
            images: HashMap::new(),
            label_index: HashMap::new(),
            labels_spent: 0,
            cells_spent: 0,
        }
    }

    pub(super) fn sized(width: i64, height: i64) -> Result<Self, Message> {
        let mut layers = Self::unbounded();
        layers.bound(I64Vec2::ZERO, I64Vec2::new(width, height))?;
        Ok(layers)
    }

    /// Makes the map as large as what has been drawn.
    pub(super) fn fit(&mut self) -> Result<(), Message> {
        let corners = self.spans.iter().map(|span| {
            let start = I64Vec2::new(span.x.into(), span.y.into());
            (start, start + I64Vec2::new(span.length.into(), 1))
        });
        let bounds = corners.reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)));
        let (start, end) = bounds.ok_or_else(|| Message::error("nothing is painted on this map"))?;
        if start != I64Vec2::ZERO {
            self.notes
                .push(format!("the coordinates are shifted: the editor's cell {},{} is 0,0 here", start.x, start.y));
        }
        self.bound(start, end)
    }

    fn bound(&mut self, start: I64Vec2, end: I64Vec2) -> Result<(), Message> {
        let size = end - start;
        if size.min_element() < 1 || size.max_element() > MAX_SIDE as i64 {
            let limit = format!("outside the limit of 1 to {MAX_SIDE} cells a side");
            return Err(Message::error(format!("the map is {} x {}, {limit}", size.x, size.y)));
        }
        (self.columns, self.rows) = (start.x..end.x, start.y..end.y);
        Ok(())
    }

    /// The picture of the one tile that a matcher names, if the map says where that is.
    pub fn image_of(&self, matcher: &Matcher) -> Option<&TileImage> {
        if let Matcher::Tiles(first, _) = matcher { self.images.get(first) } else { None }
    }

    pub(super) fn width(&self) -> usize {
        (self.columns.end - self.columns.start) as usize
    }

    pub(super) fn area(&self) -> usize {
        self.width() * (self.rows.end - self.rows.start) as usize
    }

    /// The span's cells, as indices in reading order.
    pub(super) fn cells(&self, span: &Span) -> Range<usize> {
        let (x, y) = (i64::from(span.x) - self.columns.start, i64::from(span.y) - self.rows.start);
        let start = y as usize * self.width() + x as usize;
        start..start + span.length as usize
    }

    pub(super) fn add_part(&mut self, parent: PartId) -> PartId {
        self.parts.push(Part { parent, denies_wall: self.parts[parent].denies_wall, ..Part::default() });
        self.parts.len() - 1
    }

    /// Labels a part. A label on [`Self::NOTHING`] covers no cell, but is known to the file, so a rule may name it.
    pub(super) fn label(&mut self, part: PartId, matcher: Matcher, marking: Marking) -> Result<(), Message> {
        self.spend_label(matcher.name())?;
        let index = *self.label_index.entry(matcher.as_printed()).or_insert_with_key(|matcher| {
            self.labels.push((matcher.clone(), Marking::Silent));
            self.labels.len() - 1
        });
        if part != Self::NOTHING {
            self.labels[index].1 = self.labels[index].1.max(marking);
            self.parts[part].labels.push(index);
        }
        Ok(())
    }

    /// Gives a label a graver marking than the one that it has.
    pub(super) fn raise(&mut self, matcher: &Matcher, marking: Marking) {
        if let Some(&index) = self.label_index.get(&matcher.as_printed()) {
            self.labels[index].1 = self.labels[index].1.max(marking);
        }
    }

    fn spend_label(&mut self, name: &str) -> Result<(), Message> {
        self.labels_spent += 1 + name.len() / LABEL_BYTES;
        if self.labels_spent > MOST_LABELS {
            let limit = format!("the limit of {MOST_LABELS} names, properties and sorts of tile");
            return Err(Message::error(format!("the map has more than {limit}")));
        }
        Ok(())
    }

    pub(super) fn name(&mut self, part: PartId, sort: fn(String) -> Matcher, name: &str) -> Result<(), Message> {
        self.parts[part].is_named_open |= part != Self::NOTHING && is_named_open(name);
        if name.is_empty() { Ok(()) } else { self.label(part, sort(name.to_owned()), Marking::of_name(name)) }
    }

    pub(super) fn property(&mut self, part: PartId, name: &str, value: &str) -> Result<(), Message> {
        self.member(part, name, name, value)
    }

    /// Records a property, or a member of a class-typed one, which a rule may name alone or by its whole `path`.
    pub(super) fn member(&mut self, part: PartId, path: &str, name: &str, value: &str) -> Result<(), Message> {
        let is_placed = part != Self::NOTHING;
        let marking = if is_placed { Marking::of_member(path, name) } else { Marking::Silent };
        let truth = truth(value);
        let is_doubtful = match truth {
            Some(truth) => !truth && shuts_if_false(name),
            None => matches!(marking, Marking::Wall | Marking::OneSided) || Marking::of_name(value) == Marking::Wall,
        };
        if is_doubtful {
            self.doubt(part, format!("{path}={value}"))?;
        }
        let Some(truth) = truth else { return self.spend_label(path) };
        self.parts[part].denies_wall |= is_placed && if truth { is_walkable(name) } else { marking == Marking::Wall };
        let holder = if truth { part } else { Self::NOTHING };
        if path != name {
            self.label(holder, Matcher::Property(name.to_owned()), Marking::Silent)?;
        }
        self.label(holder, Matcher::Property(path.to_owned()), marking)
    }

    /// Makes a question of a property that may mark walls without being true, such as `walkable=false` or
    /// `collides=top`. A tile on a layer has that property wherever it lies, so its number is in question too.
    fn doubt(&mut self, part: PartId, statement: String) -> Result<(), Message> {
        if let Some(&first) = self.parts[part].labels.first().filter(|_| !self.parts[part].is_object)
            && let (Matcher::Tiles(..), marking) = &mut self.labels[first]
        {
            *marking = Marking::Unclear;
        }
        self.label(part, Matcher::Property(statement), Marking::Unclear)
    }

    /// The labels of a part, and those that it inherits.
    pub(super) fn labels_of(&self, part: PartId) -> impl Iterator<Item = usize> {
        let line = successors(Some(part), |&part| Some(self.parts[part].parent));
        line.take_while(|&part| part != Self::NOTHING).flat_map(|part| self.parts[part].labels.iter().copied())
    }

    /// For each part, the greatest `value` among its own labels and those that it inherits.
    pub(super) fn inherited<T: Copy + Default + Ord>(&self, value: impl Fn(&(Matcher, Marking)) -> T) -> Vec<T> {
        let by_label: Vec<T> = self.labels.iter().map(value).collect();
        let mut values: Vec<T> = Vec::with_capacity(self.parts.len());
        for part in &self.parts {
            let parents = values.get(part.parent).copied().unwrap_or_default();
            values.push(part.labels.iter().map(|&label| by_label[label]).fold(parents, T::max));
        }
        values
    }

    /// Refuses a map on which it would take too long to count each label's cells.
    pub(super) fn countable(self) -> Result<Self, Message> {
        let mut steps: Vec<u64> = Vec::with_capacity(self.parts.len());
        for part in &self.parts {
            steps.push(steps.get(part.parent).map_or(0, |parents| parents + part.labels.len().max(1) as u64));
        }
        if self.spans.iter().flat_map(Span::parts).map(|part| steps[part]).sum::<u64>() > MOST_LABELLINGS {
            let limit = format!("the limit of {MOST_LABELLINGS} names and properties between them");
            return Err(Message::error(format!("the tiles and objects carry more than {limit}")));
        }
        Ok(self)
    }

    /// Counts work against the limit on cells covered.
    pub(super) fn spend_cells(&mut self, cells: usize) -> Result<(), Message> {
        self.cells_spent = self.cells_spent.saturating_add(cells);
        if self.cells_spent > MOST_COVERED {
            return Err(Message::error(format!(
                "the tiles and objects cover more than the limit of {MOST_COVERED} cells"
            )));
        }
        Ok(())
    }

    /// Covers a rectangle of cells with an owner, which is a layer or an object, and a tile.
    pub(super) fn cover(&mut self, columns: Range<i64>, rows: Range<i64>, parts: [PartId; 2]) -> Result<(), Message> {
        let columns = overlap(columns, &self.columns);
        if columns.is_empty() {
            return Ok(());
        }
        let length = (columns.end - columns.start) as usize;
        for y in overlap(rows, &self.rows) {
            self.spend_cells(length.max(SPAN_COST))?;
            let parts = parts.map(|part| part as u32);
            self.spans.push(Span { x: columns.start as i32, y: y as i32, length: length as u32, parts });
        }
        Ok(())
    }
}

pub(super) fn overlap(range: Range<i64>, bounds: &Range<i64>) -> Range<i64> {
    range.start.max(bounds.start)..range.end.min(bounds.end)
}

/// Each stretch of equal values in rows of `width`: its columns, its row and the value.
pub(super) fn stretches(values: &[u32], width: usize) -> impl Iterator<Item = (Range<i64>, i64, u32)> {
    (0..).zip(values.chunks(width.max(1))).flat_map(|(y, row)| {
        row.chunk_by(|a, b| a == b).scan(0, move |x, stretch| {
            let start = std::mem::replace(x, *x + stretch.len() as i64);
            Some((start..*x, y, stretch[0]))
        })
    })
}
