//! The cells that a shape covers. Here a cell is the unit square whose top left is its coordinates.

use std::ops::Range;

use glam::{DAffine2, DVec2};

use super::{
    Layers,
    layers::{PartId, overlap},
};
use crate::level::Message;

/// Finding where an edge crosses a row, and sorting those places, takes about as long as covering this many cells.
const CROSSING_COST: usize = 32;

/// Removes the rounding error of a rotation, so that an edge through a centre falls the same way as an unturned one.
fn snapped(value: f64) -> f64 {
    (value * 65536.0).round() / 65536.0
}

/// The cells whose centres lie from `start` up to, but not at, `end`.
fn centres(start: f64, end: f64) -> Range<i64> {
    let first_from = |place: f64| (snapped(place) - 0.5).ceil() as i64;
    first_from(start)..first_from(end)
}

/// The cells that the closed interval between `a` and `b` passes through, or the one that a point lies in.
fn crossed(a: f64, b: f64) -> Range<i64> {
    let first = snapped(a.min(b)).floor() as i64;
    first..(snapped(a.max(b)).ceil() as i64).max(first.saturating_add(1))
}

fn x_at([a, b]: [DVec2; 2], y: f64) -> f64 {
    a.x + (b.x - a.x) * ((y - a.y) / (b.y - a.y)).clamp(0.0, 1.0)
}

impl Layers {
    pub(super) fn cover_rectangle(&mut self, start: DVec2, end: DVec2, parts: [PartId; 2]) -> Result<(), Message> {
        self.cover(centres(start.x, end.x), centres(start.y, end.y), parts)
    }

    /// Clips `rows` to the map, and counts them against the limit on work.
    fn rows_to_scan(&mut self, rows: Range<i64>) -> Result<Range<i64>, Message> {
        let rows = overlap(rows, &self.rows);
        let count = if rows.is_empty() { 1 } else { (rows.end - rows.start) as usize };
        self.spend_cells(count.saturating_mul(CROSSING_COST))?;
        Ok(rows)
    }

    /// Fills by the even-odd rule, as Tiled does.
    pub(super) fn cover_polygon(&mut self, corners: &[DVec2], parts: [PartId; 2]) -> Result<(), Message> {
        let mut crossings = Vec::new();
        for (&a, &b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let rows = self.rows_to_scan(centres(a.y.min(b.y), a.y.max(b.y)))?;
            crossings.extend(rows.map(|y| (y, x_at([a, b], y as f64 + 0.5))));
        }
        crossings.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let mut pairs = crossings.as_chunks().0.iter();
        pairs.try_for_each(|&[(y, start), (_, end)]| self.cover(centres(start, end), y..y + 1, parts))
    }

    /// Covers every cell that a polyline passes through, since a line has no inside.
    pub(super) fn cover_polyline(&mut self, points: &[DVec2], parts: [PartId; 2]) -> Result<(), Message> {
        for &[a, b] in points.array_windows() {
            let is_level = snapped(a.y - b.y) == 0.0;
            for y in self.rows_to_scan(crossed(a.y, b.y))? {
                let [start, end] = if is_level { [a.x, b.x] } else { [y, y + 1].map(|y| x_at([a, b], y as f64)) };
                self.cover(crossed(start, end), y..y + 1, parts)?;
            }
        }
        Ok(())
    }

    /// Covers the ellipse that `disc` makes of the unit disc.
    pub(super) fn cover_ellipse(&mut self, disc: DAffine2, parts: [PartId; 2]) -> Result<(), Message> {
        let (centre, across, down) = (disc.translation, disc.matrix2.row(0), disc.matrix2.row(1));
        let reach = down.length();
        for y in self.rows_to_scan(centres(centre.y - reach, centre.y + reach))? {
            let height = (y as f64 + 0.5 - centre.y) / reach;
            let middle = centre.x + across.dot(down) / reach * height;
            let half = across.perp_dot(down).abs() / reach * (1.0 - height * height).max(0.0).sqrt();
            self.cover(centres(middle - half, middle + half), y..y + 1, parts)?;
        }
        Ok(())
    }
}
